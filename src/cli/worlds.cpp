// clatter run --worlds, and clatter advise
#include <fmt/format.h>

#include <iostream>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "export/recorder.hpp"
#include "export/trajectory.hpp"
#include "game/advice.hpp"

namespace clatter::cli {
namespace {

/// World k has the scene's seed plus k, and value k of each variation, going round again if there are fewer.
std::vector<Scene> scenes_of(const RunArguments& arguments, const Scene& plain) {
  const std::vector<Variation> variations(arguments.varied.begin(), arguments.varied.end());
  const bool seeds_given = std::ranges::count(variations, "world.seed", &Variation::key) > 0;
  std::map<std::vector<std::string>, Scene> loaded{{{}, plain}};
  std::vector<Scene> scenes;
  for (int k = 0; k < arguments.worlds; ++k) {
    std::vector<std::string> more;
    more.reserve(variations.size());
    for (const Variation& variation : variations)
      more.push_back(variation.key + "=" + variation.values[k % variation.values.size()]);
    if (!loaded.contains(more)) loaded.emplace(more, arguments.load(more));
    long long& seed = scenes.emplace_back(loaded.at(more)).world.seed;
    if (!seeds_given) seed = static_cast<long long>(static_cast<unsigned long long>(seed) + k);
  }
  return scenes;
}

void print_summary(Batch& batch, bool json, long long frames, double step_seconds) {
  Statistics all = batch[0].statistics();
  std::vector<std::string> hashes;
  int substeps = 0;
  auto warnings = nlohmann::ordered_json::array();
  for (std::size_t k = 0; k < batch.size(); ++k) {
    const Statistics one = k == 0 ? Statistics{} : batch[k].statistics();
    all.bodies += one.bodies;
    all.particles += one.particles;
    all.max_penetration = std::max(all.max_penetration, one.max_penetration);
    substeps = std::max(substeps, batch[k].substeps());
    for (const Warning& warning : batch[k].warnings()) {
      warn(fmt::format("in world {}, {}", k, warning.message));
      warnings.push_back({{"world", k},
                          {"kind", warning.kind},
                          {"time", warning.time},
                          {"bodies", warning.bodies},
                          {"message", warning.message}});
    }
    hashes.push_back(fmt::format("{:016x}", batch[k].hash()));
  }
  if (json) {
    std::cout << nlohmann::ordered_json{{"backend", name_of(batch[0].backend())},
                                        {"worlds", batch.size()},
                                        {"frames", frames},
                                        {"seconds", batch[0].time()},
                                        {"bodies", all.bodies},
                                        {"particles", all.particles},
                                        {"substeps", substeps},
                                        {"memory", all.memory},
                                        {"step_seconds", step_seconds},
                                        {"stage_seconds", all.stage_seconds},
                                        {"max_penetration", all.max_penetration},
                                        {"warnings", warnings},
                                        {"hash", hashes[0]},
                                        {"hashes", hashes}}
                     .dump()
              << '\n';
    return;
  }
  print_row("back end", std::string(name_of(batch[0].backend())));
  print_row("simulated", fmt::format("{:.4g} s in each of {} worlds", batch[0].time(), batch.size()));
  print_row("bodies", fmt::format("{}", all.bodies));
  print_row("max penetration", fmt::format("{:.4f} mm", all.max_penetration * 1e3));
  if (step_seconds > 0)
    print_row("stepping",
              fmt::format("{:.1f} ms, {:.3g} times real time", step_seconds * 1e3, batch[0].time() / step_seconds));
}

}  // namespace

Status run_worlds(const RunArguments& arguments) {
  if (arguments.out) check_extension("--out", *arguments.out, ".csv");
  const Scene scene = arguments.load();
  Batch batch(scenes_of(arguments, scene), arguments.options(arguments.backend));
  announce_backend(arguments.backend, batch[0]);
  std::optional<exports::TrajectoryWriter> writer;
  if (arguments.out) writer.emplace(*arguments.out, true);
  const auto write = [&] {
    for (std::size_t k = 0; writer && k < batch.size(); ++k)
      writer->write(batch[k], batch[k].time(), batch[k].states(), k);
  };

  const long long frames = std::llround(arguments.seconds.value_or(scene.world.duration) * arguments.fps);
  const exports::Pace pace{arguments.fps, batch[0].step_time()};
  const long long steps = exports::steps_for(frames, pace);
  double seconds = 0;
  {
    Progress progress(steps, pace.step_time);
    exports::Cadence cadence(pace);
    write();
    for (long long step = 1; step <= steps; ++step) {
      const base::Stopwatch watch;
      batch.step();
      seconds += watch.seconds();
      if (cadence.due(step)) write();
      progress.show(step);
    }
    if (writer) writer->commit();
  }
  print_summary(batch, arguments.json, frames, seconds);
  return done;
}

Status advise(const AdviseArguments& arguments) {
  const Scene scene = arguments.load();
  if (scene.towers.empty())
    throw InputError(base::printable(arguments.scene) + ": the scene has no tower; add a [[tower]], or use jenga-game");
  const RunOptions options = arguments.options(arguments.backend);
  game::Session session(scene, options);
  announce_backend(arguments.backend, session.world());
  game::Rules rules(scene.towers[0], scene.world.seed);
  while (session.time() + step_seconds / 2 < arguments.seconds.value_or(0)) {
    session.step();
    rules.update(session, "");
  }
  if (rules.fallen()) throw SimulationError("the tower has already fallen; give fewer --seconds");
  std::optional<Progress> progress;
  const game::Question question(session, rules);
  const std::vector<game::Advice> ranking =
      game::Trials(question, options).run(question.legal, [&](int step, int total) {
        (progress ? *progress : progress.emplace(total)).show(step);
        return true;
      });
  progress.reset();

  auto list = nlohmann::ordered_json::array();
  std::string text = ranking.empty() ? "No block may be taken."
                                     : fmt::format("{:<18}{:>16}{:>10}", "block", "tower moves, mm", "pull, N");
  for (const game::Advice& advice : ranking) {
    list.push_back({{"block", advice.block}, {"moved", advice.moved}, {"force", advice.force}, {"fell", advice.fell}});
    text += fmt::format("\n{:<18}{:>16}{:>10.2f}", base::printable(advice.block),
                        advice.fell ? "it falls" : fmt::format("{:.4f}", advice.moved * 1e3), advice.force);
  }
  std::cout << (arguments.json ? nlohmann::ordered_json{{"ranking", list}}.dump() : text) << '\n';
  return done;
}

}  // namespace clatter::cli
