// clatter run
#include <fmt/format.h>

#include <iostream>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "cli/outputs.hpp"
#include "cli/terminal.hpp"
#include "game/saved_game.hpp"

namespace clatter::cli {
namespace {

struct Outcome {
  long long frames = 0;
  double step_seconds = 0, simulated = 0, end = 0;
  int most_substeps = 0;
};

/// Those from `first` on. Returns how many there are.
std::size_t print_warnings(const World& world, std::size_t first) {
  const std::vector<Warning> warnings = world.warnings();
  for (const Warning& warning : std::span(warnings).subspan(std::min(first, warnings.size()))) warn(warning.message);
  return warnings.size();
}

Outcome simulate(game::Timeline& timeline, const RunArguments& arguments) {
  const World& world = timeline.world();
  const double seconds = seconds_to_run(arguments, timeline, 0);
  const exports::Pace pace{arguments.fps, timeline.step_time()};
  const long long first_step = timeline.frame();
  const long long first_frame = exports::frame_after(first_step, pace) - 1;
  Outcome outcome{.frames = std::llround(seconds * arguments.fps)};
  long long steps = std::max(exports::steps_for(first_frame + outcome.frames, pace) - first_step, 0LL);
  if (timeline.last_frame()) {  // it cannot go on to a last frame that lies beyond its end
    steps = std::llround(seconds / pace.step_time);
    outcome.frames = exports::frame_after(steps, pace) - 1;
  }
  const long long between_saves = std::max(std::llround(arguments.save_every.value_or(1e9) / pace.step_time), 1LL);
  Progress progress(steps, pace.step_time);
  Outputs outputs(timeline, arguments, first_frame + outcome.frames);
  std::size_t warned = print_warnings(world, 0);
  for (long long step = 1; step <= steps; ++step) {
    outcome.step_seconds += outputs.step();
    warned = print_warnings(world, warned);
    outcome.most_substeps = std::max(outcome.most_substeps, world.substeps());
    if (arguments.save && step % between_saves == 0 && step < steps)
      game::save_game(world, timeline.rules(), *arguments.save);
    progress.show(step);
  }
  outcome.simulated = static_cast<double>(steps) * pace.step_time;
  if (arguments.save) game::save_game(world, timeline.rules(), *arguments.save);
  outputs.commit();
  outcome.end = timeline.time();
  warn(timeline.caveat());
  return outcome;
}

void print_summary_as_json(const World& world, const Statistics& statistics, const Outcome& outcome) {
  auto pocketed = nlohmann::ordered_json::array();
  for (const Pocketed& drop : world.pocketed())
    pocketed.push_back({{"time", drop.time}, {"body", drop.body}, {"pocket", drop.pocket}});
  auto warnings = nlohmann::ordered_json::array();
  for (const Warning& warning : statistics.warnings)
    warnings.push_back(
        {{"kind", warning.kind}, {"time", warning.time}, {"bodies", warning.bodies}, {"message", warning.message}});
  auto flows = nlohmann::ordered_json::array();
  for (const Flow& flow : world.flows())
    flows.push_back(
        {{"name", flow.name}, {"kind", flow.is_sink ? "sink" : "emitter"}, {"count", flow.count}, {"mass", flow.mass}});
  auto breaks = nlohmann::ordered_json::array();
  for (const Break& one : world.breaks())
    breaks.push_back({{"time", one.time}, {"joint", one.joint}, {"force", one.force}, {"torque", one.torque}});
  const nlohmann::ordered_json summary{{"backend", name_of(world.backend())},
                                       {"frames", outcome.frames},
                                       {"seconds", outcome.end},
                                       {"bodies", statistics.bodies},
                                       {"asleep", statistics.asleep},
                                       {"particles", statistics.particles},
                                       {"grains", statistics.grains},
                                       {"patches", statistics.patches},
                                       {"contact_particles", statistics.contact_particles},
                                       {"memory", statistics.memory},
                                       {"substeps", world.substeps()},
                                       {"most_substeps", outcome.most_substeps},
                                       {"step_groups", statistics.step_groups},
                                       {"step_seconds", outcome.step_seconds},
                                       {"stage_seconds", statistics.stage_seconds},
                                       {"max_penetration", statistics.max_penetration},
                                       {"pocketed", pocketed},
                                       {"flows", flows},
                                       {"joints", world.joint_names().size()},
                                       {"breaks", breaks},
                                       {"warnings", warnings},
                                       {"hash", fmt::format("{:016x}", world.hash())}};
  std::cout << summary.dump() << '\n';
}

void print_summary(const World& world, const Statistics& statistics, const Outcome& outcome) {
  print_row("back end",
            fmt::format("{} ({})", name_of(world.backend()),
                        backend_info(world.backend(), world.device().value_or(current_device)).description));
  print_row("simulated", fmt::format("{:.4g} s, {} frames", outcome.end, outcome.frames));
  print_row("bodies", fmt::format("{}, {} asleep", statistics.bodies, statistics.asleep));
  if (statistics.grains > 0) print_row("grains", fmt::format("{}", statistics.grains));
  const std::vector<Break> breaks = world.breaks();
  if (const std::size_t joints = world.joint_names().size(); joints + breaks.size() > 0)
    print_row("joints", fmt::format("{} whole, {} broken", joints, breaks.size()));
  if (!breaks.empty())
    print_row("first break", fmt::format("{}, at {:.4f} s", base::printable(breaks[0].joint), breaks[0].time));
  print_row("particles", fmt::format("{}", statistics.particles));
  print_row("loaded particles", fmt::format("{}", statistics.contact_particles));
  print_row("substeps", fmt::format("{} per 1/60 s at the end, {} at most", world.substeps(),
                                    std::max(outcome.most_substeps, world.substeps())));
  print_row("max penetration", fmt::format("{:.4f} mm", statistics.max_penetration * 1e3));
  if (outcome.step_seconds > 0) {
    print_row("stepping", fmt::format("{:.1f} ms, {:.3g} times real time", outcome.step_seconds * 1e3,
                                      outcome.simulated / outcome.step_seconds));
    for (const auto& [stage, seconds] : statistics.stage_seconds)
      print_row("  " + stage, fmt::format("{:.1f} ms", seconds * 1e3));
  }
  for (const Pocketed& drop : world.pocketed())
    print_row("pocketed", fmt::format("{} in {}, at {:.2f} s", base::printable(drop.body), base::printable(drop.pocket),
                                      drop.time));
  for (const Flow& flow : world.flows())
    print_row(flow.is_sink ? "taken" : "emitted",
              fmt::format("{} grains, {:.4g} kg, by {}", flow.count, flow.mass, base::printable(flow.name)));
  for (const Warning& warning : statistics.warnings) print_row("warning", warning.message);
  print_row("hash", fmt::format("{:016x}", world.hash()));
}

}  // namespace

Status run(const RunArguments& arguments) {
  Outputs::check(arguments);
  game::Timeline timeline = arguments.resume ? game::Timeline(*arguments.resume, arguments.options(arguments.backend))
                                             : arguments.timeline(arguments.backend);
  if (arguments.resume && timeline.last_frame())
    throw InputError("--resume: this is a recording and not a checkpoint; give it as SCENE to play it");
  const World& world = timeline.world();
  announce_backend(arguments.backend, world);
  const Outcome outcome = simulate(timeline, arguments);
  const Statistics statistics = world.statistics();

  (arguments.json ? print_summary_as_json : print_summary)(world, statistics, outcome);
  return done;
}

}  // namespace clatter::cli
