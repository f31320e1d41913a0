cmake_minimum_required(VERSION 3.25)
project(clatter VERSION 0.1.0 DESCRIPTION "A particle-based rigid body simulator" LANGUAGES CXX)

option(CLATTER_CUDA "Build the CUDA back end if the CUDA Toolkit is there" ON)
option(CLATTER_GRAPHICS "Build view and render if their libraries are there" ON)
option(CLATTER_PROGRAM "Build the program, and the library that is installed with it" ${PROJECT_IS_TOP_LEVEL})
option(CLATTER_PYTHON "Build the Python module" OFF)
option(CLATTER_FUZZ "Build the libFuzzer targets; it needs clang" OFF)
option(CLATTER_TESTS "Build the tests" OFF)
option(CLATTER_SIMULATE_ALL "Run even the slow CUDA tests on the simulated GPU" OFF)
option(CLATTER_BENCH "Build the benchmark" OFF)
option(CLATTER_WERROR "Treat warnings as errors" OFF)
set(CLATTER_SANITIZE "" CACHE STRING "What to pass to -fsanitize=, such as address,undefined or thread")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

foreach(package fmt glm nlohmann_json TBB tomlplusplus xsimd)
  find_package(${package} QUIET)
  if(NOT ${package}_FOUND)
    message(FATAL_ERROR "${package} is missing. On Debian or Ubuntu, this installs all that the library needs:\n"
                        "  sudo apt install libfmt-dev libglm-dev libtbb-dev libtomlplusplus-dev libxsimd-dev nlohmann-json3-dev")
  endif()
endforeach()

include(cmake/flags.cmake)
include(cmake/embed.cmake)

file(GLOB scene_files CONFIGURE_DEPENDS scenes/*.toml)
clatter_embed(${PROJECT_BINARY_DIR}/embedded_scenes.cpp embedded_scenes ${scene_files})

add_library(clatter_engine STATIC
  src/backend/cpu.cpp
  src/backend/emulated.cpp
  src/backend/open.cpp
  src/backend/threads.cpp
  src/io/checkpoint.cpp
  src/io/codec.cpp
  src/io/deltas.cpp
  src/io/envelope.cpp
  src/io/input_file.cpp
  src/io/numbering.cpp
  src/io/output_file.cpp
  src/io/recorder.cpp
  src/io/tables.cpp
  src/io/trajectory.cpp
  src/scene/overrides.cpp
  src/scene/reader.cpp
  src/scene/shape_reader.cpp
  src/scene/shot.cpp
  src/scene/source.cpp
  src/scene/table.cpp
  src/shapes/caps.cpp
  src/shapes/inspect.cpp
  src/shapes/mass.cpp
  src/shapes/mesh_checks.cpp
  src/shapes/mesh_file.cpp
  src/shapes/particles.cpp
  src/shapes/primitives.cpp
  src/shapes/repair.cpp
  src/shapes/scatter.cpp
  src/shapes/soft_lattice.cpp
  src/shapes/solid.cpp
  src/shapes/surface_particles.cpp
  src/shapes/surface_plan.cpp
  src/shapes/surfaces.cpp
  src/shapes/tower.cpp
  src/shapes/tree.cpp
  src/shapes/voxel_plan.cpp
  src/shapes/weld.cpp
  src/shapes/winding.cpp
  src/world/batch.cpp
  src/world/checks.cpp
  src/world/drawing.cpp
  src/world/grain_model.cpp
  src/world/grain_storage.cpp
  src/world/layout.cpp
  src/world/model.cpp
  src/world/parity.cpp
  src/world/particle_storage.cpp
  src/world/poses.cpp
  src/world/readout.cpp
  src/world/route.cpp
  src/world/saved.cpp
  src/world/saved_solver.cpp
  src/world/schedule.cpp
  src/world/step.cpp
  src/world/storage.cpp
  src/world/words.cpp
  src/world/world.cpp
  ${PROJECT_BINARY_DIR}/embedded_scenes.cpp)
add_library(clatter::clatter ALIAS clatter_engine)
set_target_properties(clatter_engine PROPERTIES OUTPUT_NAME clatter)
target_compile_features(clatter_engine PUBLIC cxx_std_20)
target_include_directories(clatter_engine PUBLIC include)
target_link_libraries(clatter_engine PUBLIC glm::glm PRIVATE clatter_flags fmt::fmt nlohmann_json::nlohmann_json TBB::tbb tomlplusplus::tomlplusplus)
set_source_files_properties(src/backend/open.cpp PROPERTIES COMPILE_DEFINITIONS CLATTER_VERSION="${PROJECT_VERSION}")
set_source_files_properties(src/backend/threads.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread)

find_package(assimp QUIET)
if(assimp_FOUND)
  target_link_libraries(clatter_engine PRIVATE assimp::assimp)
  set_source_files_properties(src/shapes/mesh_file.cpp PROPERTIES COMPILE_DEFINITIONS CLATTER_HAS_ASSIMP)
else()
  message(STATUS "assimp is missing: building without mesh files")
endif()

# The hot passes are built once for each instruction set, and chosen at run time.
function(clatter_lanes name)
  add_library(clatter_lanes_${name} OBJECT src/backend/cpu_lanes.cpp)
  target_link_libraries(clatter_lanes_${name} PRIVATE clatter_flags xsimd)
  target_compile_definitions(clatter_lanes_${name} PRIVATE CLATTER_RUN_LANES=run_lanes_${name})
  target_compile_options(clatter_lanes_${name} PRIVATE ${ARGN})
  target_sources(clatter_engine PRIVATE $<TARGET_OBJECTS:clatter_lanes_${name}>)
endfunction()
clatter_lanes(baseline)
if(clatter_x86)
  clatter_lanes(avx2 -mavx2)
  target_compile_definitions(clatter_engine PRIVATE CLATTER_HAS_AVX2)
endif()

if(CLATTER_CUDA)
  include(cmake/cuda.cmake)
endif()
include(cmake/simulator.cmake)

# Apart from the engine, which may not call the C library's logarithms.
add_library(clatter_charts STATIC EXCLUDE_FROM_ALL src/io/chart.cpp)
target_link_libraries(clatter_charts PRIVATE clatter_engine clatter_flags fmt::fmt)

if(CLATTER_PROGRAM OR CLATTER_PYTHON)
  include(cmake/viewer.cmake)
endif()
if(CLATTER_PROGRAM)
  include(cmake/program.cmake)
  include(cmake/install.cmake)
endif()
if(CLATTER_PYTHON)
  add_subdirectory(python)
endif()
if(CLATTER_FUZZ OR CLATTER_TESTS)
  add_subdirectory(tests/fuzz)
endif()
if(CLATTER_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(CLATTER_BENCH)
  add_subdirectory(bench)
endif()
