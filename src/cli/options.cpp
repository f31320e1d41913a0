#include "cli/options.hpp"

namespace clatter::cli {

Backend backend_named(const std::string& option, const std::string& name) {
  std::vector<std::string> names;
  for (const Backend kind : {Backend::automatic, Backend::cpu, Backend::cuda, Backend::emulated, Backend::baseline}) {
    if (name_of(kind) == base::lower_case(name)) return kind;
    names.emplace_back(name_of(kind));
  }
  throw InputError(option + ": there is no back end " + base::quoted(name) + "; " + base::suggestion(name, names));
}

void add_scene_options(CLI::App& command, SceneArguments& arguments) {
  const std::string fallback = arguments.scene.empty() ? "" : " (default: " + arguments.scene + ")";
  command
      .add_option("SCENE", arguments.scene,
                  fmt::format("A scene file, or a built-in scene: {}{}", fmt::join(built_in_scenes(), ", "), fallback))
      ->required(fallback.empty())
      ->type_name("");
  command.add_option("--threads", arguments.threads, "CPU threads, at most (default: all that are usable)")
      ->check(within(1, 4096))
      ->type_name("N");
  add_device(command, arguments.device);
  command.add_option("--set", arguments.overrides, "Override a scene key, such as tower.0.levels=30; repeatable")
      ->allow_extra_args(false)
      ->type_name("KEY=VALUE");
  add_path(command, "--mesh", arguments.mesh,
           "Put this mesh in place of the scene's first moving one, at the same size", "FILE");
}

void add_number(CLI::App& command, const char* name, std::optional<double>& value, const char* help, double low,
                double high, const char* unit) {
  command.add_option_function<double>(
             name, [&](double given) { value = given; }, help)
      ->check(within(low, high))
      ->type_name(unit);
}

void add_seconds(CLI::App& command, SceneArguments& arguments) {
  add_number(command, "--seconds", arguments.seconds, "Simulated time (default: the scene's duration, else 5)", 0, 1e9,
             "S");
}

void add_json(CLI::App& command, bool& json) {
  command.add_flag("--json", json, "Print the result as one JSON object, and nothing else, on stdout");
}

void add_backend(CLI::App& command, Backend& backend) {
  command
      .add_option_function<std::string>(
          "--backend", [&](const std::string& name) { backend = backend_named("--backend", name); },
          "auto, cpu or cuda; for checking, emulated or baseline (default: auto)")
      ->type_name("NAME");
}

void add_device(CLI::App& command, int& device) {
  command.add_option("--device", device, "The GPU, as CUDA numbers them (default: 0)")
      ->check(within(0, 4096))
      ->type_name("N");
}

void add_path(CLI::App& command, const char* name, std::optional<std::string>& path, const char* help,
              const char* example) {
  command.add_option_function<std::string>(
             name, [&](const std::string& given) { path = given; }, help)
      ->type_name(example);
}

void add_look(CLI::App& command, render::Look& look) {
  add_choice(command, "--view", look.view, render::view_names);
  add_choice(command, "--quality", look.quality, render::quality_names);
  const auto set_size = [&](const std::string& text) {
    const std::vector<std::string> sides = CLI::detail::split(base::lower_case(text), 'x');
    const auto wrong = [](const std::string& side) { return !within(16, 8192)(side).empty(); };
    if (sides.size() != 2 || std::ranges::any_of(sides, wrong))
      throw InputError("--size: give it as 1280x720, with sides from 16 to 8192");
    look.size = {std::stoi(sides[0]), std::stoi(sides[1])};
  };
  command.add_option_function<std::string>("--size", set_size, "In pixels (default: 1280x720)")->type_name("WxH");
  add_number(command, "--yaw", look.yaw, "Of the camera about y, from +z (default: 35)", -360, 360, "DEGREES");
  add_number(command, "--pitch", look.pitch, "Of the camera above the level (default: 16)", -89, 89, "DEGREES");
  add_number(command, "--fov", look.fov, "The field of view, from top to bottom (default: 32)", 1, 150, "DEGREES");
  add_number(command, "--distance", look.distance, "Of the camera from its target (default: so that all is seen)", 1e-5,
             1e8, "METRES");
  command
      .add_option_function<std::vector<double>>(
          "--target", [&](const std::vector<double>& v) { look.target = Vec3(v.at(0), v.at(1), v.at(2)); },
          "What the camera looks at (default: the middle of the scene)")
      ->delimiter(',')
      ->expected(3)
      ->allow_extra_args(false)
      ->check(within(-1e9, 1e9))
      ->type_name("X,Y,Z");
}

}  // namespace clatter::cli
