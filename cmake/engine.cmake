# clatter_engine: the library behind include/clatter.

# The stages take long to compile, so the files that hold them come first and stay apart.
add_library(clatter_stages OBJECT src/backend/cpu.cpp src/backend/emulated.cpp)
target_link_libraries(clatter_stages PRIVATE clatter_flags)
set_source_files_properties(src/backend/emulated.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)

clatter_folder(checkpoint OBJECT COLD)
target_link_libraries(clatter_checkpoint PRIVATE nlohmann_json::nlohmann_json)
clatter_folder(shapes OBJECT)
clatter_folder(world OBJECT COLD)
clatter_folder(model OBJECT COLD)
clatter_folder(scene OBJECT COLD)
target_link_libraries(clatter_scene PRIVATE tomlplusplus::tomlplusplus)
clatter_folder(base OBJECT COLD)
target_link_libraries(clatter_base PRIVATE TBB::tbb)

file(GLOB scene_files CONFIGURE_DEPENDS scenes/*.toml scenes/*.urdf)
clatter_embed(${PROJECT_BINARY_DIR}/embedded_scenes.cpp embedded_scenes ${scene_files})

add_library(clatter_engine STATIC src/backend/open.cpp ${PROJECT_BINARY_DIR}/embedded_scenes.cpp)
foreach(part stages checkpoint shapes world model scene base)
  target_sources(clatter_engine PRIVATE $<TARGET_OBJECTS:clatter_${part}>)
endforeach()
add_library(clatter::clatter ALIAS clatter_engine)
set_target_properties(clatter_engine PROPERTIES OUTPUT_NAME clatter)
target_compile_features(clatter_engine PUBLIC cxx_std_20)
target_include_directories(clatter_engine PUBLIC include)
target_link_libraries(clatter_engine PUBLIC glm::glm PRIVATE clatter_flags fmt::fmt TBB::tbb tomlplusplus::tomlplusplus)
set_source_files_properties(src/backend/open.cpp PROPERTIES COMPILE_DEFINITIONS CLATTER_VERSION="${PROJECT_VERSION}")
set_source_files_properties(src/base/threads.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread)

target_link_libraries(clatter_shapes PRIVATE nlohmann_json::nlohmann_json)
find_package(assimp QUIET)
if(assimp_FOUND)
  target_link_libraries(clatter_engine PRIVATE assimp::assimp)
  target_link_libraries(clatter_shapes PRIVATE assimp::assimp)
  target_compile_definitions(clatter_shapes PRIVATE CLATTER_HAS_ASSIMP)
else()
  message(STATUS "assimp is missing: building without glTF files")
endif()

find_package(urdfdom QUIET)
find_package(console_bridge QUIET)
find_package(tinyxml2 QUIET)
if(urdfdom_FOUND AND console_bridge_FOUND AND tinyxml2_FOUND)
  set(urdf_libraries urdfdom::urdfdom_model console_bridge::console_bridge tinyxml2::tinyxml2)
  target_link_libraries(clatter_engine PRIVATE ${urdf_libraries})
  target_link_libraries(clatter_scene PRIVATE ${urdf_libraries})
  target_compile_definitions(clatter_scene PRIVATE CLATTER_HAS_URDF)
else()
  message(STATUS "urdfdom or TinyXML-2 is missing: building without URDF files")
endif()

# The hot passes are built once for each instruction set, and chosen at run time.
function(clatter_lanes name source)
  add_library(clatter_lanes_${name} OBJECT src/backend/${source})
  target_link_libraries(clatter_lanes_${name} PRIVATE clatter_flags xsimd)
  target_compile_definitions(clatter_lanes_${name} PRIVATE CLATTER_RUN_LANES=run_lanes_${name})
  target_compile_options(clatter_lanes_${name} PRIVATE ${ARGN})
  target_sources(clatter_engine PRIVATE $<TARGET_OBJECTS:clatter_lanes_${name}>)
endfunction()
clatter_lanes(baseline cpu_lanes.cpp)
if(clatter_x86)
  clatter_lanes(avx2 cpu_lanes.cpp -mavx2)
  clatter_lanes(avx512 cpu_two_tiles.cpp)
  # A file's own flags come last, and to clang a later -mno-fma would turn AVX-512 off. g++ 12 takes the undefined
  # registers in its own intrinsics for uninitialised variables.
  set_source_files_properties(src/backend/cpu_two_tiles.cpp PROPERTIES COMPILE_OPTIONS
    "-mavx512dq;-Wno-uninitialized;$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>")
  target_compile_definitions(clatter_stages PRIVATE CLATTER_HAS_AVX2)
endif()

# Apart from the engine, which may not call the C library's logarithms.
clatter_folder(export STATIC COLD)
target_link_libraries(clatter_export PRIVATE clatter_engine nlohmann_json::nlohmann_json)
