find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NB_SUPPRESS_WARNINGS src/arrays.cpp src/batch.cpp src/batch_arrays.cpp src/calls.cpp src/dataset.cpp src/joints.cpp src/module.cpp src/render.cpp src/world.cpp)
target_link_libraries(_core PRIVATE clatter_dataset clatter_game $<TARGET_NAME_IF_EXISTS:clatter_render> fmt::fmt nlohmann_json::nlohmann_json)
clatter_unity(_core)
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)

if(SKBUILD)
  install(TARGETS _core DESTINATION clatter)
  return()
endif()

# The tests' time goes into the engine, and this halves the build of the bindings.
target_compile_options(_core PRIVATE -O0)
target_compile_options(nanobind-static PRIVATE -O0)
clatter_unity(nanobind-static)

# For the tests: with this folder on PYTHONPATH, the package can be imported where it was built.
set(package ${CMAKE_CURRENT_BINARY_DIR}/clatter)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/clatter clatter/*.*)
foreach(file IN LISTS files)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/clatter/${file} ${package}/${file} SYMBOLIC)
endforeach()
