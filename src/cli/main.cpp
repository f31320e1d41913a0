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
  command
      .add_option("SCENE", arguments.scene,
                  fmt::format("A TOML file, or a built-in scene: {}", fmt::join(built_in_scenes(), ", ")))
      ->required()
      ->type_name("");
  command
      .add_option_function<double>(
          "--seconds", [&](double seconds) { arguments.seconds = seconds; },
          "Simulated time (default: the scene's duration, else 5)")
      ->check(within(0.0, 1e9))
      ->type_name("S");
  command.add_option("--threads", arguments.threads, "CPU threads, at most (default: all that are usable)")
      ->check(within(1, 4096))
      ->type_name("N");
  command.add_option("--set", arguments.overrides, "Override a scene key, such as tower.0.levels=30; repeatable")
      ->allow_extra_args(false)
      ->type_name("KEY=VALUE");
  command.add_flag("--json", arguments.json, "Print the summary as one JSON object, and nothing else, on stdout");
}

CLI::App* add_run(CLI::App& app, RunArguments& arguments) {
  CLI::App* command = app.add_subcommand("run", "Simulate a scene with no window");
  add_scene_options(*command, arguments);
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
  command
      ->add_option_function<std::string>(
          "--backend", [&](const std::string& name) { arguments.backend = backend_named("--backend", name); },
          "auto, cpu or cuda; for checking, emulated or baseline (default: auto)")
      ->type_name("NAME");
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
  const CLI::App* run_command = add_run(app, run_arguments);
  const CLI::App* parity_command = add_parity(app, parity_arguments);
  CLI::App* info_command = app.add_subcommand("info", "Show the version, the back ends and the devices");
  info_command->add_flag("--json", info_as_json, "Print it as one JSON object");
  app.footer("Start with: clatter run jenga-pull\nExit status: 0 done; 1 the run failed; 2 bad arguments or input.");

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
    report(failed, "interrupted; nothing was written");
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
