add_executable(clatter-bench gpu.cpp main.cpp peers.cpp scaling.cpp scans.cpp work.cpp)
set_target_properties(clatter-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(clatter-bench PRIVATE clatter_engine clatter_flags fmt::fmt nlohmann_json::nlohmann_json)

find_package(Jolt QUIET)
if(Jolt_FOUND)
  # The packaged library is Jolt's "Distribution" build. Its headers must see the same switches, and the
  # package's target would add the debug renderer and the profiler in a Release build.
  get_target_property(jolt_library Jolt::Jolt IMPORTED_LOCATION_DISTRIBUTION)
  get_target_property(jolt_includes Jolt::Jolt INTERFACE_INCLUDE_DIRECTORIES)
  get_target_property(jolt_options Jolt::Jolt INTERFACE_COMPILE_OPTIONS)
  get_target_property(jolt_definitions Jolt::Jolt INTERFACE_COMPILE_DEFINITIONS)
  list(FILTER jolt_definitions EXCLUDE REGEX "[<>]")

  add_library(clatter_bench_jolt OBJECT jolt.cpp)
  target_link_libraries(clatter_bench_jolt PRIVATE clatter_flags)
  target_include_directories(clatter_bench_jolt SYSTEM PRIVATE ${jolt_includes})
  target_compile_options(clatter_bench_jolt PRIVATE ${jolt_options})
  target_compile_definitions(clatter_bench_jolt PRIVATE ${jolt_definitions} NDEBUG)
  target_link_libraries(clatter-bench PRIVATE clatter_bench_jolt ${jolt_library})
  target_compile_definitions(clatter-bench PRIVATE CLATTER_HAS_JOLT)
endif()

find_package(Bullet QUIET)
if(BULLET_FOUND)
  target_sources(clatter-bench PRIVATE bullet.cpp)
  target_include_directories(clatter-bench SYSTEM PRIVATE ${BULLET_INCLUDE_DIRS})
  target_link_libraries(clatter-bench PRIVATE ${BULLET_LIBRARIES})
  target_compile_definitions(clatter-bench PRIVATE CLATTER_HAS_BULLET)
endif()

find_package(mujoco QUIET)
if(mujoco_FOUND)
  target_sources(clatter-bench PRIVATE arm.cpp mujoco.cpp)
  target_link_libraries(clatter-bench PRIVATE mujoco::mujoco)
  target_link_options(clatter-bench PRIVATE LINKER:--allow-shlib-undefined) # it brings its own, newer libstdc++
  target_compile_definitions(clatter-bench PRIVATE CLATTER_HAS_MUJOCO)
endif()
clatter_simulate(clatter-bench)

add_executable(clatter-validate validation/main.cpp validation/silo.cpp validation/theory.cpp validation/tosses.cpp)
clatter_unity(clatter-validate)
target_link_libraries(clatter-validate PRIVATE clatter_export clatter_engine clatter_flags fmt::fmt)
