// The command line: arguments in, an exit status out.
#include <csignal>
#include <iostream>

#include "cli/options.hpp"
#include "cli/terminal.hpp"
#include "game/game.hpp"
#include "scene/shape_reader.hpp"

namespace clatter::cli {

namespace {

CLI::Option* add_vary(CLI::App& command, std::vector<std::string>& varied, const char* help) {
  return command.add_option("--vary", varied, help)->allow_extra_args(false)->type_name("KEY=A,B,C");
}

void add_seed(CLI::App& command, std::optional<long long>& seed, const char* help) {
  command.add_option("--seed", seed, help)
      ->check(within(std::numeric_limits<long long>::min(), std::numeric_limits<long long>::max()))
      ->type_name("N");
}

CLI::App* add_sweep(CLI::App& app, SweepArguments& arguments) {
  CLI::App* command = app.add_subcommand("sweep", "Measure cost and error against any scene key");
  add_scene_options(*command, arguments);
  add_seconds(*command, arguments);
  add_vary(*command, arguments.varied, "A key and its values; repeatable (default: five particle spacings)");
  const auto choose = [&](const std::string& names) {
    for (const std::string& name : CLI::detail::split(names, ',')) {
      const Backend kind = backend_named("--backends", name);
      arguments.backends.push_back(kind == Backend::automatic ? backend_info(kind).backend : kind);
    }
  };
  command
      ->add_option_function<std::string>("--backends,--backend", choose,
                                         "Those to run on (default: cpu, and cuda if it works)")
      ->type_name("A,B");
  command->add_option("--repeats", arguments.repeats, "Runs of each setting, of which the median counts (default: 3)")
      ->check(within(1, 1000))
      ->type_name("N");
  command->add_option("--out", arguments.out, "The table; the chart goes beside it as F.svg (default: sweep.csv)")
      ->type_name("F.csv");
  command->footer(
      "Examples:\n  clatter sweep jenga\n  clatter sweep jenga --vary tower.0.levels=6,18,54 --vary "
      "world.sleep=true,false");
  return command;
}

CLI::App* add_advise(CLI::App& app, AdviseArguments& arguments) {
  CLI::App* command = app.add_subcommand("advise", "Try pulling every legal block of a tower, and rank them");
  arguments.scene = game::default_scene;
  add_scene_options(*command, arguments);
  add_number(*command, "--seconds", arguments.seconds, "Run the scene this long first (default: 0)", 0, 1e9, "S");
  add_backend(*command, arguments.backend);
  add_json(*command, arguments.json);
  return command;
}

void add_game_options(CLI::App& command, GameArguments& arguments) {
  arguments.scene = game::default_scene;
  add_scene_options(command, arguments);
  add_backend(command, arguments.backend);
  add_seed(command, arguments.seed, "Of the tower (default: a new one for jenga-game, else the scene's)");
}

CLI::App* add_play(CLI::App& app, PlayArguments& arguments) {
  CLI::App* command = app.add_subcommand("play", "Let the computer play a game against itself, and record it");
  add_game_options(*command, arguments);
  command->add_option("--out", arguments.out, "The recording")->required()->type_name("F.replay");
  command->add_option("--moves", arguments.moves, "Stop after this many (default: at the end of the game)")
      ->check(within(1, 1'000'000))
      ->type_name("N");
  command->footer(
      "Example:\n  clatter play --seed 7 --out game.replay\n  clatter render game.replay --speed 4 --out game.mp4");
  return command;
}

CLI::App* add_view(CLI::App& app, ViewArguments& arguments) {
  CLI::App* command = app.add_subcommand("view", "Open the interactive window, and play Jenga in it");
  add_game_options(*command, arguments);
  add_choice(*command, "--players", arguments.players, game::players_names);
  command->callback([command, &arguments] { arguments.players_given = command->count("--players") > 0; });
  add_look(*command, arguments.look);
  command->add_flag("--mute", arguments.mute, "Start with no sound");
  command->add_flag("--paused", arguments.paused, "Start paused");
  add_path(*command, "--status", arguments.status, "Keep the state of the game in this file, for scripts", "F.json");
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
  add_number(*command, "--start", arguments.start, "Begin at this simulated time (default: where the file does)", 0,
             1e9, "S");
  add_number(*command, "--orbit", arguments.orbit, "Go round the target by this much in a second of film", -3600, 3600,
             "DEGREES");
  add_path(*command, "--follow", arguments.follow, "Keep this body in the middle", "BODY");
  add_path(*command, "--keyframes", arguments.keyframes, "Move the camera and change the speed as this file says",
           "F.toml");
  command->get_option("--follow")->excludes("--target");
  add_path(*command, "--camera", arguments.camera, "Look through this one of the scene's cameras, at its size", "NAME");
  command->get_option("--camera")
      ->excludes("--follow", "--keyframes", "--orbit", "--target", "--yaw", "--pitch", "--distance", "--fov", "--size");
  command->add_flag("--mute", arguments.mute, "Leave the sound out of an MP4");
  command->footer(
      "SCENE may also be a checkpoint or a recording.\n\nExamples:\n"
      "  clatter render game.replay --speed 4 --orbit 10 --out game.mp4\n"
      "  clatter render jenga-game --view load --out loose.png\n"
      "  clatter render jenga-collapse --seconds 2 --speed 0.5 --out fall.mp4");
  return command;
}

CLI::App* add_capture(CLI::App& app, CaptureArguments& arguments) {
  CLI::App* command =
      app.add_subcommand("capture", "Run a scene, and save what its cameras see: colour, depth, ids and normals");
  add_scene_options(*command, arguments);
  command->add_option("--out", arguments.out, "The folder for the files")->required()->type_name("FOLDER");
  add_seconds(*command, arguments);
  add_backend(*command, arguments.backend);
  command->footer(
      "SCENE may also be a checkpoint or a recording.\n\nExample:\n  clatter capture silo --seconds 1 --out seen");
  return command;
}

CLI::App* add_dataset(CLI::App& app, DatasetArguments& arguments) {
  CLI::App* command = app.add_subcommand("dataset", "Drop meshes, and save labelled pictures of them as BOP and COCO");
  add_scene_options(*command, arguments);
  command->get_option("SCENE")->required(false)->description(
      "What they are dropped into (default: a floor). A folder in its place is taken for --meshes");
  command->remove_option(command->get_option("--mesh"));
  command->add_option("--meshes", arguments.meshes, "Folders of meshes, or the files themselves")->type_name("PATH");
  command->add_option("--out", arguments.out, "The folder for the data set; a run that was stopped goes on in it")
      ->required()
      ->type_name("FOLDER");
  command->add_option("--scenes", arguments.scenes, "Heaps (default: 10)")->check(within(1, 1'000'000))->type_name("N");
  command->add_option("--views", arguments.views, "Pictures of each heap (default: 10)")
      ->check(within(1, 1000))
      ->type_name("N");
  command->add_option("--count", arguments.count, "Objects in each heap (default: 8)")
      ->check(within(1, 1000))
      ->type_name("N");
  add_seed(*command, arguments.seed, "Of the heaps and the views (default: the scene's)");
  add_choice(*command, "--units", arguments.units, scene::unit_names);
  command->callback([command, &arguments] { arguments.units_given = command->count("--units") > 0; });
  add_number(*command, "--scale", arguments.scale, "Multiplies the meshes' sizes", 1e-15, 1e15, "X");
  add_backend(*command, arguments.backend);
  command->footer("Example:\n  clatter dataset --meshes scans --scenes 100 --out heaps");
  return command;
}

CLI::App* add_run(CLI::App& app, RunArguments& arguments) {
  CLI::App* command = app.add_subcommand("run", "Simulate a scene with no window");
  add_scene_options(*command, arguments);
  add_seconds(*command, arguments);
  add_json(*command, arguments.json);
  add_path(*command, "--out", arguments.out,
           "Write the run: F.csv, F.glb for Blender, F.pvd for ParaView, or numbered F-%04d.obj", "F");
  command->add_flag("--particles", arguments.particles, "With F.pvd: write the bodies' particles, not their surfaces");
  add_path(*command, "--save", arguments.save, "Save a checkpoint at the end", "F");
  add_number(*command, "--save-every", arguments.save_every, "And after every so many simulated seconds", 1e-3, 1e9,
             "S");
  add_path(*command, "--resume", arguments.resume, "Go on from a checkpoint, in place of SCENE", "F");
  command->get_option("--save-every")->needs("--save");
  command->get_option("--resume")->excludes("SCENE", "--set", "--mesh");
  command->get_option("SCENE")->required(false);
  command->callback([command] {
    if (command->count("SCENE") + command->count("--resume") == 0) throw CLI::RequiredError("SCENE");
  });
  add_path(*command, "--grains", arguments.grains, "Write the grains' positions and velocities", "F.csv");
  add_path(*command, "--contacts", arguments.contacts, "Write every contact and impact between rigid bodies", "F.csv");
  add_path(*command, "--energy", arguments.energy, "Write the energies and the momenta", "F.csv");
  add_path(*command, "--loads", arguments.loads, "Write the forces and torques on planes, static and kinematic bodies",
           "F.csv");
  add_path(*command, "--flows", arguments.flows, "Write what the emitters make and the sinks take", "F.csv");
  add_path(*command, "--joints", arguments.joints, "Write the joints' coordinates, rates and loads", "F.csv");
  add_path(*command, "--chart", arguments.chart, "Draw those loads and flows against time", "F.svg");
  CLI::Option* worlds =
      command->add_option("--worlds", arguments.worlds, "Step this many copies together, each with its own seed")
          ->check(within(1, limits::worlds))
          ->type_name("N")
          ->excludes("--grains", "--contacts", "--energy", "--loads", "--flows", "--joints", "--chart", "--particles",
                     "--save", "--resume");
  add_vary(*command, arguments.varied, "With --worlds: world k takes value k of this key; repeatable")->needs(worlds);
  command
      ->add_option("--fps", arguments.fps,
                   "Frames written per simulated second; it never changes the run (default: 60)")
      ->check(within(0.001, 1e6))
      ->type_name("N");
  add_backend(*command, arguments.backend);
  command->footer(
      "SCENE may also be a checkpoint or a recording.\n\nExamples:\n"
      "  clatter run jenga-pull --out pull.csv\n"
      "  clatter run jenga-collapse --seconds 1 --save fall.clatter\n"
      "  clatter run --resume fall.clatter --seconds 2 --out fall.glb\n"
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

CLI::App* add_inspect(CLI::App& app, InspectArguments& arguments) {
  CLI::App* command = app.add_subcommand("inspect", "Show what the voxelizer makes of a mesh, in the file's own units");
  command->add_option("MESH", arguments.file, "An OBJ, STL, PLY, glTF or GLB file")->required()->type_name("");
  add_number(*command, "--spacing", arguments.spacing, "Between particles (default: chosen for the mesh)", 1e-15, 1e15,
             "LENGTH");
  add_number(*command, "--cells", arguments.cells, "The same, as cells along its longest side", 1, 1e6, "N");
  command->get_option("--cells")->excludes("--spacing");
  add_number(*command, "--thickness", arguments.thickness, "Makes every open part a sheet this thick", 1e-15, 1e15,
             "LENGTH");
  add_json(*command, arguments.json);
  add_path(*command, "--out", arguments.out, "Save a picture", "F.png");
  static constexpr std::array axes{"y", "z", "x"};
  add_choice(*command, "--up", arguments.up, axes);
  add_look(*command, arguments.look);
  command->footer(
      "The options from --up on are for the picture.\n\nExample:\n  clatter inspect bunny.obj --cells 64 --out "
      "bunny.png");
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
  int info_device = current_device;
  ViewArguments view_arguments;
  RenderArguments render_arguments;
  const CLI::App* view_command = add_view(app, view_arguments);
  PlayArguments play_arguments;
  const CLI::App* play_command = add_play(app, play_arguments);
  const CLI::App* render_command = add_render(app, render_arguments);
  CaptureArguments capture_arguments;
  const CLI::App* capture_command = add_capture(app, capture_arguments);
  DatasetArguments dataset_arguments;
  const CLI::App* dataset_command = add_dataset(app, dataset_arguments);
  const CLI::App* run_command = add_run(app, run_arguments);
  const CLI::App* parity_command = add_parity(app, parity_arguments);
  SweepArguments sweep_arguments;
  const CLI::App* sweep_command = add_sweep(app, sweep_arguments);
  AdviseArguments advise_arguments;
  const CLI::App* advise_command = add_advise(app, advise_arguments);
  InspectArguments inspect_arguments;
  const CLI::App* inspect_command = add_inspect(app, inspect_arguments);
  CLI::App* info_command = app.add_subcommand("info", "Show the version, the back ends and the devices");
  add_json(*info_command, info_as_json);
  add_device(*info_command, info_device);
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
    throw InputError(fmt::format("{}; see clatter {}--help", base::printable(error.what()),
                                 chosen.empty() ? "" : chosen[0]->get_name() + " "));
  }
  if (view_command->parsed()) return view(view_arguments);
  if (play_command->parsed()) return play(play_arguments);
  if (render_command->parsed()) return render(render_arguments, render_arguments.timeline(render_arguments.backend));
  if (capture_command->parsed()) return capture(capture_arguments);
  if (dataset_command->parsed()) return make_dataset(dataset_arguments);
  if (run_command->parsed()) return (run_arguments.worlds > 0 ? run_worlds : run)(run_arguments);
  if (sweep_command->parsed()) return sweep(sweep_arguments);
  if (advise_command->parsed()) return advise(advise_arguments);
  if (parity_command->parsed()) return parity(parity_arguments);
  if (inspect_command->parsed()) return inspect(inspect_arguments);
  if (info_command->parsed()) return info(info_as_json, info_device);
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
