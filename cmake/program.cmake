# The program: its commands, and the exports.
find_package(CLI11 REQUIRED)

add_executable(clatter
  src/cli/closed_forms.cpp
  src/cli/commands.cpp
  src/cli/info.cpp
  src/cli/inspect.cpp
  src/cli/main.cpp
  src/cli/options.cpp
  src/cli/outputs.cpp
  src/cli/parity.cpp
  src/cli/render.cpp
  src/cli/run.cpp
  src/cli/sweep.cpp
  src/cli/sweep_report.cpp
  src/cli/terminal.cpp
  src/cli/view.cpp
  src/cli/worlds.cpp
  src/export/cast.cpp
  src/export/gltf.cpp
  src/export/gltf_model.cpp
  src/export/obj.cpp
  src/export/vtk.cpp)
target_link_libraries(clatter PRIVATE clatter_charts clatter_game $<TARGET_NAME_IF_EXISTS:clatter_drawing> $<TARGET_NAME_IF_EXISTS:clatter_window>
                      CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
clatter_simulate(clatter)
