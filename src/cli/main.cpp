// The command line: arguments in, an exit status out.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <csignal>
#include <iostream>

#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "world/words.hpp"

namespace clatter::cli {

Scene SceneArguments::load() const {
  Scene loaded = load_scene(scene, overrides);
  if (loaded.bodies.empty() && loaded.towers.empty())
    throw InputError(world::printable(scene) + ": the scene has no bodies; add a [[body]] or a [[tower]]");
  return loaded;
}

void announce_backend(Backend asked_for, const World& world) {
  if (asked_for != Backend::automatic || world.backend() != Backend::cpu) return;
  std::cerr << "clatter: running on the CPU, since " << backend_info(Backend::cuda).description << '\n';
}

namespace {

/// Stricter than CLI11's own range, which lets "nan" through.
template <class Number>
CLI::Validator within(Number low, Number high) {
  const auto check = [=](const std::string& text) {
    Number value{};
    const char* const end = std::to_address(text.end());
    const auto read = std::from_chars(text.data(), end, value);
    if (read.ec == std::errc() && read.ptr == end && value >= low && value <= high) return std::string();
    return fmt::format("{} will not do; give a {} from {} to {}", world::quoted(text),
                       std::is_integral_v<Number> ? "whole number" : "number", low, high);
  };
  return {check, ""};
}

Backend backend_named(const std::string& option, const std::string& name) {
  std::vector<std::string> names;
  for (const Backend kind : {Backend::automatic, Backend::cpu, Backend::cuda, Backend::emulated, Backend::baseline}) {
    if (name_of(kind) == world::lower_case(name)) return kind;
    names.emplace_back(name_of(kind));
  }
  throw InputError(option + ": there is no back end " + world::quoted(name) + "; " + world::suggestion(name, names));
}

void add_scene_options(CLI::App& command, SceneArguments& arguments) {
  const std::string fallback = arguments.scene.empty() ? "" : " (default: " + arguments.scene + ")";
  command
      .add_option("SCENE", arguments.scene,
                  fmt::format("A TOML file, or a built-in scene: {}{}", fmt::join(built_in_scenes(), ", "), fallback))
      ->required(fallback.empty())
      ->type_name("");
  command.add_option("--threads", arguments.threads, "CPU threads, at most (default: all that are usable)")
      ->check(within(1, 4096))
      ->type_name("N");
  command.add_option("--set", arguments.overrides, "Override a scene key, such as tower.0.levels=30; repeatable")
      ->allow_extra_args(false)
      ->type_name("KEY=VALUE");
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

/// An option that takes one of `names`, which are in the order of the enumeration.
template <class Choice>
void add_choice(CLI::App& command, const std::string& option, Choice& choice, std::span<const char* const> names) {
  const std::vector<std::string> known(names.begin(), names.end());
  const auto choose = [=, &choice](const std::string& name) {
    const auto found = std::ranges::find(known, world::lower_case(name));
    if (found == known.end())
      throw InputError(option + ": " + world::quoted(name) + " is not known; " + world::suggestion(name, known));
    choice = static_cast<Choice>(found - known.begin());
  };
  command
      .add_option_function<std::string>(
          option, choose, fmt::format("{} (default: {})", fmt::join(known, ", "), known.at(static_cast<int>(choice))))
      ->type_name("NAME");
}

void add_look(CLI::App& command, viewer::Look& look) {
  add_choice(command, "--view", look.view, viewer::view_names);
  add_choice(command, "--quality", look.quality, viewer::quality_names);
  const auto set_size = [&](const std::string& text) {
    const std::vector<std::string> sides = CLI::detail::split(world::lower_case(text), 'x');
    const auto wrong = [](const std::string& side) { return !within(16, 8192)(side).empty(); };
    if (sides.size() != 2 || std::ranges::any_of(sides, wrong))
      throw InputError("--size: give it as 1280x720, with sides from 16 to 8192");
    look.size = {std::stoi(sides[0]), std::stoi(sides[1])};
  };
  command.add_option_function<std::string>("--size", set_size, "In pixels (default: 1280x720)")->type_name("WxH");
  add_number(command, "--yaw", look.yaw, "Of the camera about y, from +z (default: 35)", -360, 360, "DEGREES");
  add_number(command, "--pitch", look.pitch, "Of the camera above the level (default: 16)", -89, 89, "DEGREES");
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

CLI::App* add_view(CLI::App& app, ViewArguments& arguments) {
  CLI::App* command = app.add_subcommand("view", "Open the interactive window, and play Jenga in it");
  arguments.scene = "jenga-game";
  add_scene_options(*command, arguments);
  add_backend(*command, arguments.backend);
  add_look(*command, arguments.look);
  command->add_flag("--paused", arguments.paused, "Start paused");
  command
      ->add_option_function<std::string>(
          "--status", [&](const std::string& path) { arguments.status = path; },
          "Keep the state of the game in this file, for scripts")
      ->type_name("F.json");
  command->footer("Press H in the window for the controls.");
  return command;
}

CLI::App* add_render(CLI::App& app, RenderArguments& arguments) {
  CLI::App* command = app.add_subcommand("render", "Draw a picture or a film, with no display");
  add_scene_options(*command, arguments);
  command
      ->add_option("--out", arguments.out,
                   "F.png for the end of the run, F-%04d.png for every frame, or F.mp4 or F.gif through ffmpeg")
      ->required()
      ->type_name("F");
  add_seconds(*command, arguments);
  command->add_option("--fps", arguments.fps, "Frames per second of film (default: 30)")
      ->check(within(0.001, 1000.0))
      ->type_name("N");
  command
      ->add_option("--speed", arguments.speed, "Simulated seconds per second of film; 0.25 is slow motion (default: 1)")
      ->check(within(0.001, 1000.0))
      ->type_name("X");
  add_backend(*command, arguments.backend);
  add_look(*command, arguments.look);
  command->footer(
      "Examples:\n"
      "  clatter render jenga-game --view load --out loose.png\n"
      "  clatter render jenga-collapse --seconds 2 --speed 0.5 --out fall.mp4");
  return command;
}

CLI::App* add_run(CLI::App& app, RunArguments& arguments) {
  CLI::App* command = app.add_subcommand("run", "Simulate a scene with no window");
  add_scene_options(*command, arguments);
  add_seconds(*command, arguments);
  add_json(*command, arguments.json);
  command
      ->add_option_function<std::string>(
          "--out", [&](const std::string& path) { arguments.out = path; },
          "Write the trajectory; the file appears whole or not at all")
      ->type_name("F.csv");
  command
      ->add_option("--fps", arguments.fps,
                   "Frames written per simulated second; it never changes the run (default: 60)")
      ->check(within(0.001, 1e6))
      ->type_name("N");
  add_backend(*command, arguments.backend);
  command->footer(
      "Examples:\n"
      "  clatter run jenga-pull --out pull.csv\n"
      "  clatter run jenga --seconds 60 --set world.sleep=false --set tower.0.levels=30 --json");
  return command;
}

CLI::App* add_parity(CLI::App& app, ParityArguments& arguments) {
  CLI::App* command =
      app.add_subcommand("parity", "Run a scene on two back ends, and check that every frame is the same bits");
  add_scene_options(*command, arguments);
  add_seconds(*command, arguments);
  add_json(*command, arguments.json);
  const auto choose = [&](const std::string& names) {
    const std::size_t comma = names.find(',');
    if (comma == std::string::npos) throw InputError("--backends: name two, as in cpu,cuda");
    arguments.backends = {backend_named("--backends", names.substr(0, comma)),
                          backend_named("--backends", names.substr(comma + 1))};
  };
  command
      ->add_option_function<std::string>("--backends", choose,
                                         "The two to compare (default: cpu,cuda, or cpu,emulated with no GPU)")
      ->type_name("A,B");
  command->add_flag("--every-stage", arguments.every_stage,
                    "Compare after each stage of each frame, not only at its end");
  command->footer(
      "When they differ, it names the first frame, stage and body, and exits with 1.\n\nExample:\n  clatter parity "
      "jenga-collapse");
  return command;
}

Status dispatch(int count, char** words) {
  CLI::App app("Clatter: a particle-based rigid body simulator for the GPU and the CPU", "clatter");
  app.set_version_flag("--version", std::string(version()));
  app.get_formatter()->column_width(24);
  app.require_subcommand(0, 1);
  RunArguments run_arguments;
  ParityArguments parity_arguments;
  bool info_as_json = false;
  ViewArguments view_arguments;
  RenderArguments render_arguments;
  const CLI::App* view_command = add_view(app, view_arguments);
  const CLI::App* render_command = add_render(app, render_arguments);
  const CLI::App* run_command = add_run(app, run_arguments);
  const CLI::App* parity_command = add_parity(app, parity_arguments);
  CLI::App* info_command = app.add_subcommand("info", "Show the version, the back ends and the devices");
  add_json(*info_command, info_as_json);
  app.footer(
      "Start with: clatter view, or clatter run jenga-pull\nExit status: 0 done; 1 the run failed; 2 bad arguments or "
      "input.");

  try {
    app.parse(count, words);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return done;
  } catch (const CLI::ParseError& error) {
    const std::vector<CLI::App*> chosen = app.get_subcommands();
    throw InputError(fmt::format("{}; see clatter {}--help", world::printable(error.what()),
                                 chosen.empty() ? "" : chosen[0]->get_name() + " "));
  }
  if (view_command->parsed()) return view(view_arguments);
  if (render_command->parsed()) return render(render_arguments);
  if (run_command->parsed()) return run(run_arguments);
  if (parity_command->parsed()) return parity(parity_arguments);
  if (info_command->parsed()) return info(info_as_json);
  std::cerr << app.help();
  return bad_input;
}

Status report(Status status, const char* message) {
  std::cerr << "clatter: " << message << '\n';
  return status;
}

}  // namespace
}  // namespace clatter::cli

int main(int count, char** words) {
  using namespace clatter::cli;                      // NOLINT(google-build-using-namespace)
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));  // a file size limit is then an error like a full disk
  try {
    const Status status = dispatch(count, words);
    return std::cout.flush() ? status : report(failed, "the summary could not be written to stdout");
  } catch (const Interrupted& stop) {
    report(failed, "interrupted; no file was left half written");
    static_cast<void>(std::raise(stop.signal));  // so that a shell's loop stops too
    return failed;
  } catch (const clatter::InputError& error) {
    return report(bad_input, error.what());
  } catch (const std::bad_alloc&) {
    return report(failed, "out of memory; use fewer bodies, or a larger world.spacing");
  } catch (const std::exception& error) {
    return report(failed, error.what());
  }
}
