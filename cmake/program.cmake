# The program.
find_package(CLI11 QUIET)
if(NOT CLI11_FOUND AND SKBUILD)
  message(WARNING "CLI11 (libcli11-dev) is missing: installing the module without the clatter command")
  return()
endif()
find_package(CLI11 REQUIRED)

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.cpp)
add_executable(clatter ${cli_sources})
clatter_unity(clatter)
# Not -O0: the linker keeps the first copy of a template that it meets, so the libraries would run the slow ones too.
target_compile_options(clatter PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(clatter PRIVATE clatter_dataset clatter_export clatter_game $<TARGET_NAME_IF_EXISTS:clatter_render> $<TARGET_NAME_IF_EXISTS:clatter_viewer>
                      clatter_flags CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
clatter_simulate(clatter)
if(SKBUILD)
  install(TARGETS clatter DESTINATION ${SKBUILD_SCRIPTS_DIR})
endif()
