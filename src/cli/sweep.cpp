// clatter sweep
#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <ranges>

#include "base/output_file.hpp"
#include "cli/closed_forms.hpp"
#include "cli/sweep_report.hpp"
#include "cli/terminal.hpp"
#include "kernels/core/math.hpp"

namespace clatter::cli {
namespace {

constexpr int warm_up_steps = 10;

/// The thickness of the first body that moves.
double size_in(const Scene& scene) {
  const Scene whole = expanded(scene);
  const auto body = std::ranges::find(whole.bodies, false, &BodyDef::is_static);
  if (body == whole.bodies.end()) return whole.grains.empty() ? 0.015 : 2 * whole.grains[0].grains[0].radius;
  const auto [low, high] = bounds_of(body->shape);
  return kernels::smallest(high - low) > 0 ? kernels::smallest(high - low) : glm::distance(low, high) / 10;
}

Variation resolutions_for(const Scene& scene) {
  std::string text = "world.spacing=";
  for (const double cells : {1.0, 1.5, 2.0, 3.0, 5.0}) text += fmt::format("{:.3g},", size_in(scene) / cells);
  return Variation(text + fmt::format("{:.3g}", size_in(scene) / 7.5));
}

std::vector<SweepRow> plan(const std::vector<Variation>& variations, const std::vector<Backend>& backends) {
  constexpr std::size_t most_rows = 10'000;
  std::vector<SweepRow> rows;
  rows.reserve(backends.size());
  for (const Backend backend : backends) rows.push_back({{}, backend});
  for (const Variation& variation : variations) {
    if (rows.size() * variation.values.size() > most_rows)
      throw InputError("--vary: this is over the limit of 10,000 settings; give fewer values");
    std::vector<SweepRow> more;
    for (const SweepRow& row : rows) {
      for (const std::string& value : variation.values) more.emplace_back(row).values.push_back(value);
    }
    rows = std::move(more);
  }
  return rows;
}

double distance_between(const SweepRow& one, const SweepRow& other) {
  double most = 0;
  for (const auto& [name, place] : one.ends) most = std::max(most, glm::distance(place, other.ends.at(name)));
  return most;
}

class Sweeper {
 public:
  Sweeper(const SweepArguments& arguments, const Scene& scene)
      : arguments_(arguments),
        steps_(std::max(std::llround(arguments.seconds.value_or(scene.world.duration) * scene.world.step_rate), 1LL)),
        sweep_{{arguments.varied.begin(), arguments.varied.end()}} {
    if (sweep_.variations.empty()) sweep_.variations.push_back(resolutions_for(scene));
    std::vector<Backend> backends = arguments.backends;
    if (backends.empty()) backends = {Backend::cpu};
    if (arguments.backends.empty() && backend_info(Backend::automatic, arguments.device).backend == Backend::cuda)
      backends.push_back(Backend::cuda);
    if (arguments.device != current_device && std::ranges::count(backends, Backend::cuda) > 0)
      static_cast<void>(World({}, arguments.options(Backend::cuda)));  // a wrong GPU is a fault in the command
    planned_ = plan(sweep_.variations, backends);
  }

  /// The files are written again after each row, so whatever stops the sweep leaves the finished rows behind.
  Status run() {
    check_keys();
    Progress progress((std::ssize(planned_) * arguments_.repeats + 1) * steps_);
    for (SweepRow row : planned_) {
      try {
        measure(row, progress);
      } catch (const Error& error) {
        row.failure = error.what();
      } catch (const std::bad_alloc&) {
        row.failure = "out of memory";
      }
      sweep_.rows.push_back(std::move(row));
      save();
    }
    find_errors(progress);
    save();
    return std::ranges::count(sweep_.rows, "", &SweepRow::failure) > 0 ? done : failed;
  }

  [[nodiscard]] const Sweep& sweep() const { return sweep_; }

 private:
  [[nodiscard]] Scene scene_for(const SweepRow& row) const {
    std::vector<std::string> more(row.values.size());
    for (std::size_t i = 0; i < more.size(); ++i) more[i] = sweep_.variations[i].key + "=" + row.values[i];
    return arguments_.load(more);
  }

  /// A fault in every setting is a fault in the command.
  void check_keys() const {
    for (const SweepRow& row : planned_) {
      try {
        static_cast<void>(scene_for(row));
        return;
      } catch (const InputError&) {
        if (&row == &planned_.back()) throw;
      }
    }
  }

  SweepRow run_once(SweepRow row, const Scene& scene, Progress& progress) {
    World world(scene, arguments_.options(row.backend));
    const Snapshot start = world.snapshot();
    for (int step = 0; step < std::min<long long>(warm_up_steps, steps_); ++step) world.step();
    world.restore(start);
    const Statistics warm = world.statistics();
    PullGauge pull(scene, world);
    for (long long step = 0; step < steps_; ++step) {
      const base::Stopwatch watch;
      world.step();
      row.step_seconds += watch.seconds();
      row.substeps = std::max(row.substeps, world.substeps());
      pull.watch(world);
      progress.show(++done_);
    }
    row.pull_error = pull.error();
    row.on_particles = scene.world.contacts == ContactModel::particles;
    row.seconds = world.time();
    row.statistics = world.statistics();
    for (const auto& [stage, seconds] : warm.stage_seconds) row.statistics.stage_seconds[stage] -= seconds;
    row.contacts = world.contacts().size();
    for (const BodyState& state : world.states()) row.ends[world.name(state.id)] = state.position;
    return row;
  }

  void measure(SweepRow& row, Progress& progress) {
    const Scene scene = scene_for(row);
    std::vector<SweepRow> runs;
    runs.reserve(arguments_.repeats);
    for (int repeat = 0; repeat < arguments_.repeats; ++repeat) runs.push_back(run_once(row, scene, progress));
    std::ranges::sort(runs, {}, &SweepRow::step_seconds);
    row = runs[runs.size() / 2];
    row.twist_error = twist_error(scene, arguments_.options(row.backend));
  }

  /// The finest run collides by particles if any does, and has the most of them, and then the most substeps. It is run
  /// once more with everything that moves pushed by a millionth, to see whether its end means anything.
  void find_errors(Progress& progress) {
    const SweepRow finest = std::ranges::max(sweep_.rows, {}, [](const SweepRow& row) {
      return std::tuple(row.on_particles, row.statistics.particles, row.substeps);
    });
    if (finest.ends.empty()) return;
    Scene scene = expanded(scene_for(finest));
    const double size = size_in(scene);
    for (BodyDef& body : scene.bodies)
      body.velocity += body.is_static ? Vec3(0) : (body.velocity + Vec3(size, 0, size / 2)) * 1e-6;
    const auto same_bodies = [&](const SweepRow& row) {
      return std::ranges::equal(std::views::keys(row.ends), std::views::keys(finest.ends));
    };
    const SweepRow pushed = run_once({finest.values, finest.backend}, scene, progress);
    sweep_.chaotic = !same_bodies(pushed) || distance_between(finest, pushed) > size / 100;
    for (SweepRow& row : sweep_.rows) {
      if (!sweep_.chaotic && same_bodies(row)) row.error = distance_between(row, finest);
    }
  }

  void save() const {
    base::OutputFile table(arguments_.out);
    base::OutputFile chart(std::filesystem::path(arguments_.out).replace_extension(".svg"));
    table.write(sweep_.csv());
    chart.write(sweep_.svg());
    table.commit();
    chart.commit();
  }

  const SweepArguments& arguments_;
  long long steps_;
  long long done_ = 0;
  Sweep sweep_;
  std::vector<SweepRow> planned_;
};

}  // namespace

Status sweep(const SweepArguments& arguments) {
  check_extension("--out", arguments.out, ".csv");
  static_cast<void>(base::OutputFile(arguments.out));
  Sweeper sweeper(arguments, arguments.load());
  try {
    const Status status = sweeper.run();
    std::cout << sweeper.sweep().table();
    return status;
  } catch (const Interrupted&) {
    std::cout << sweeper.sweep().table() << std::flush;
    throw;
  }
}

}  // namespace clatter::cli
