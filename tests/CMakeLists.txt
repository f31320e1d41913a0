find_package(GTest REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
include(GoogleTest)

add_library(clatter_test_support STATIC meshes.cpp support.cpp)
target_link_libraries(clatter_test_support PUBLIC clatter_engine clatter_flags GTest::gtest_main)

add_executable(clatter-tests
  backend/device_test.cpp
  backend/parity_test.cpp
  io/io_test.cpp
  kernels/collision_test.cpp
  kernels/polar_test.cpp
  physics/billiards_test.cpp
  physics/flight_test.cpp
  physics/friction_test.cpp
  physics/grains_test.cpp
  physics/impacts_test.cpp
  physics/motion_test.cpp
  physics/shapes_test.cpp
  physics/stacks_test.cpp
  scene/scene_test.cpp
  scene/shot_test.cpp
  shapes/mesh_test.cpp
  viewer/camera_test.cpp
  viewer/game_test.cpp
  viewer/interop_test.cpp
  world/batch_test.cpp
  world/drawing_test.cpp
  world/world_test.cpp)
target_link_libraries(clatter-tests PRIVATE clatter_test_support clatter_game Eigen3::Eigen fmt::fmt)
if(assimp_FOUND)
  target_sources(clatter-tests PRIVATE shapes/mesh_file_test.cpp)
endif()

add_executable(clatter-cli-tests cli/cli_test.cpp cli/program.cpp cli/sweep_test.cpp)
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
gtest_discover_tests(clatter-tests NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST PROPERTIES LABELS engine TIMEOUT 600)
gtest_discover_tests(clatter-cli-tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600)

# The examples in the manual: the first block of the given language on a page.
function(clatter_example page language output)
  set(path ${PROJECT_SOURCE_DIR}/docs/${page})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} text)
  string(REGEX MATCH "```${language}\n([^`]*)```" block "${text}")
  file(CONFIGURE OUTPUT ${output} CONTENT "@CMAKE_MATCH_1@" @ONLY)
endfunction()

clatter_example(api.md cpp example.cpp)
add_executable(clatter-example ${CMAKE_CURRENT_BINARY_DIR}/example.cpp)
target_link_libraries(clatter-example PRIVATE clatter::clatter)
add_test(NAME Manual.TheProgramRuns COMMAND clatter-example)
set_tests_properties(Manual.TheProgramRuns PROPERTIES PASS_REGULAR_EXPRESSION "block-6-1 came out after 1\\.6")

clatter_example(scenes.md toml example.toml)
add_test(NAME Manual.TheSceneRuns COMMAND clatter run example.toml --seconds 2.1 --json)
set_tests_properties(Manual.TheSceneRuns PROPERTIES PASS_REGULAR_EXPRESSION "\"bodies\":30,")

clatter_example(shapes.md toml shapes.toml)
add_test(NAME Manual.TheShapesRun COMMAND clatter run shapes.toml --seconds 0.2 --json)
set_tests_properties(Manual.TheShapesRun PROPERTIES PASS_REGULAR_EXPRESSION "\"grains\":200,")
