// clatter run
#include <fmt/format.h>

#include <iostream>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "io/grain_table.hpp"
#include "io/recorder.hpp"
#include "io/trajectory.hpp"

namespace clatter::cli {
namespace {

struct Outcome {
  long long frames = 0;
  double step_seconds = 0;
  int most_substeps = 0;
};

Outcome simulate(World& world, const RunArguments& arguments, double seconds) {
  Outcome outcome{.frames = std::llround(seconds * arguments.fps)};
  const long long steps = io::steps_for(outcome.frames, arguments.fps);
  Progress progress(steps);
  std::optional<io::TrajectoryWriter> writer;
  std::optional<io::Recorder> recorder;
  if (arguments.out) {
    io::TrajectoryWriter& file = writer.emplace(*arguments.out);
    recorder.emplace(world, arguments.fps, outcome.frames,
                     [&](double time, const std::vector<BodyState>& states) { file.write(world, time, states); });
  }
  std::optional<io::GrainWriter> grains;
  if (arguments.grains) grains.emplace(*arguments.grains).write(world);
  io::Cadence cadence(arguments.fps);
  for (long long step = 1; step <= steps; ++step) {
    if (recorder) {
      outcome.step_seconds += recorder->step();
    } else {
      const backend::Stopwatch watch;
      world.step();
      outcome.step_seconds += watch.seconds();
    }
    outcome.most_substeps = std::max(outcome.most_substeps, world.substeps());
    if (grains && cadence.due(step)) grains->write(world);
    progress.show(step);
  }
  if (writer) writer->commit();
  if (grains) grains->commit();
  return outcome;
}

void print_json(const World& world, const Statistics& statistics, const Outcome& outcome) {
  const nlohmann::ordered_json summary{{"backend", name_of(world.backend())},
                                       {"frames", outcome.frames},
                                       {"seconds", world.time()},
                                       {"bodies", statistics.bodies},
                                       {"asleep", statistics.asleep},
                                       {"particles", statistics.particles},
                                       {"grains", statistics.grains},
                                       {"patches", statistics.patches},
                                       {"memory", statistics.memory},
                                       {"substeps", world.substeps()},
                                       {"most_substeps", outcome.most_substeps},
                                       {"step_seconds", outcome.step_seconds},
                                       {"stage_seconds", statistics.stage_seconds},
                                       {"max_penetration", statistics.max_penetration},
                                       {"hash", fmt::format("{:016x}", world.hash())}};
  std::cout << summary.dump() << '\n';
}

void print_table(const World& world, const Statistics& statistics, const Outcome& outcome) {
  print_row("back end", fmt::format("{} ({})", name_of(world.backend()), backend_info(world.backend()).description));
  print_row("simulated", fmt::format("{:.4g} s, {} frames", world.time(), outcome.frames));
  print_row("bodies", fmt::format("{}, {} asleep", statistics.bodies, statistics.asleep));
  if (statistics.grains > 0) print_row("grains", fmt::format("{}", statistics.grains));
  print_row("particles", fmt::format("{}", statistics.particles));
  print_row("substeps", fmt::format("{} per 1/60 s at the end, {} at most", world.substeps(),
                                    std::max(outcome.most_substeps, world.substeps())));
  print_row("max penetration", fmt::format("{:.4f} mm", statistics.max_penetration * 1e3));
  if (outcome.step_seconds > 0) {
    print_row("stepping", fmt::format("{:.1f} ms, {:.3g} times real time", outcome.step_seconds * 1e3,
                                      world.time() / outcome.step_seconds));
    for (const auto& [stage, seconds] : statistics.stage_seconds)
      print_row("  " + stage, fmt::format("{:.1f} ms", seconds * 1e3));
  }
  print_row("hash", fmt::format("{:016x}", world.hash()));
}

}  // namespace

Status run(const RunArguments& arguments) {
  if (arguments.out) check_extension("--out", *arguments.out, ".csv");
  if (arguments.grains) check_extension("--grains", *arguments.grains, ".csv");
  const Scene scene = arguments.load();
  World world(scene, {arguments.backend, arguments.threads});
  announce_backend(arguments.backend, world);
  const Outcome outcome = simulate(world, arguments, arguments.seconds.value_or(scene.world.duration));
  const Statistics statistics = world.statistics();
  if (statistics.too_soft) {
    std::cerr << "clatter: warning: the loads needed more substeps than are chosen automatically, so bodies sank "
                 "further than usual; "
                 "set world.substeps higher, or bring the masses closer together\n";
  }
  (arguments.json ? print_json : print_table)(world, statistics, outcome);
  return done;
}

}  // namespace clatter::cli
