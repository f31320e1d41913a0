find_package(GTest REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
include(GoogleTest)

add_library(clatter_test_support STATIC meshes.cpp support.cpp)
target_link_libraries(clatter_test_support PUBLIC clatter_engine clatter_flags GTest::gtest_main)

add_executable(clatter-tests
  backend/device_test.cpp
  backend/parity_test.cpp
  fuzz/readers_test.cpp
  io/checkpoint_test.cpp
  io/io_test.cpp
  kernels/collision_test.cpp
  kernels/polar_test.cpp
  physics/billiards_test.cpp
  physics/flight_test.cpp
  physics/friction_test.cpp
  physics/grains_test.cpp
  physics/impacts_test.cpp
  physics/motion_test.cpp
  physics/particles_test.cpp
  physics/robotics_test.cpp
  physics/shapes_test.cpp
  physics/stacks_test.cpp
  scene/scene_test.cpp
  scene/shot_test.cpp
  shapes/mesh_test.cpp
  viewer/camera_test.cpp
  viewer/game_test.cpp
  viewer/interop_test.cpp
  viewer/replay_test.cpp
  world/batch_test.cpp
  world/drawing_test.cpp
  world/world_test.cpp)
target_link_libraries(clatter-tests PRIVATE clatter_test_support clatter_charts clatter_game clatter_readers Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json)
target_compile_definitions(clatter-tests PRIVATE CLATTER_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
if(assimp_FOUND)
  target_sources(clatter-tests PRIVATE shapes/mesh_file_test.cpp)
endif()

add_executable(clatter-cli-tests cli/cli_test.cpp cli/program.cpp cli/resume_test.cpp cli/sweep_test.cpp)
target_link_libraries(clatter-cli-tests PRIVATE clatter_test_support nlohmann_json::nlohmann_json)
target_compile_definitions(clatter-cli-tests PRIVATE CLATTER_PROGRAM="$<TARGET_FILE:clatter>")
add_dependencies(clatter-cli-tests clatter)
if(TARGET clatter_drawing)
  target_sources(clatter-cli-tests PRIVATE cli/render_test.cpp viewer/gpu_drawing_test.cpp)
  target_link_libraries(clatter-cli-tests PRIVATE clatter_drawing)
endif()
if(TARGET clatter_window)
  target_sources(clatter-cli-tests PRIVATE cli/window_test.cpp)
endif()

foreach(target clatter_test_support clatter-tests clatter-cli-tests)
  target_compile_options(${target} PRIVATE -O0) # the time goes into the engine, and this halves the build
endforeach()
set(discovery NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600)
gtest_discover_tests(clatter-tests TEST_FILTER "-*/cuda" ${discovery} LABELS engine)
gtest_discover_tests(clatter-cli-tests TEST_FILTER "-*/cuda" ${discovery})
foreach(target clatter-tests clatter-cli-tests)
  gtest_discover_tests(${target} TEST_FILTER "*/cuda" ${discovery} LABELS gpu)
endforeach()
if(TARGET ptxsim)
  include(simulated.cmake)
endif()

# The manual's C++ programs. python/tests/test_manual.py runs its other examples.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/api.md)
file(READ ${PROJECT_SOURCE_DIR}/docs/api.md page)
set(number 0)
while(page MATCHES "```cpp\n([^`]*// prints: ([^\n]*)\n[^`]*)```(.*)")
  math(EXPR number "${number} + 1")
  set(printed "${CMAKE_MATCH_2}")
  set(page "${CMAKE_MATCH_3}")
  file(CONFIGURE OUTPUT example-${number}.cpp CONTENT "@CMAKE_MATCH_1@" @ONLY)
  add_executable(clatter-example-${number} ${CMAKE_CURRENT_BINARY_DIR}/example-${number}.cpp)
  target_link_libraries(clatter-example-${number} PRIVATE clatter_shared)
  target_include_directories(clatter-example-${number} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  add_test(NAME Manual.Program${number} COMMAND clatter-example-${number})
  set_tests_properties(Manual.Program${number} PROPERTIES PASS_REGULAR_EXPRESSION "${printed}")
endwhile()

if(CLATTER_PYTHON)
  file(GLOB python_tests CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/python/tests/test_*.py)
  foreach(file IN LISTS python_tests)
    get_filename_component(name ${file} NAME_WE)
    add_test(NAME Python.${name} COMMAND ${Python_EXECUTABLE} -m pytest --quiet -p no:cacheprovider ${file})
    set_tests_properties(Python.${name} PROPERTIES TIMEOUT 900 ENVIRONMENT_MODIFICATION
                         "PYTHONPATH=set:${PROJECT_BINARY_DIR}/python;PATH=path_list_prepend:${PROJECT_BINARY_DIR}")
  endforeach()
endif()
