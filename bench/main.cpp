// Times the tower on each engine that is at hand, and prints each one's accuracy beside its time.
// The engines take turns, so that a busy machine slows them alike. Only the ratios mean anything elsewhere.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <iostream>

#include "backend/stopwatch.hpp"
#include "bench/work.hpp"

namespace clatter::bench {
namespace {

constexpr int repeats = 5;

class ClatterRunner final : public Runner {
 public:
  ClatterRunner(const Work& work, Backend backend) : world_(work.scene, {backend, 1}) {
    for (const BodyState& state : world_.states()) blocks_.push_back(state.id);
  }

  void step() override { world_.step(); }

  [[nodiscard]] std::vector<std::optional<Vec3>> positions() const override {
    std::vector<std::optional<Vec3>> result(blocks_.size());
    for (const BodyState& state : world_.states()) result[state.id.index - blocks_[0].index] = state.position;
    return result;
  }

 private:
  World world_;
  std::vector<BodyId> blocks_;
};

struct Engine {
  std::string name;
  std::function<std::unique_ptr<Runner>(const Work&)> start;
  bool peer;
};

struct Result {
  std::vector<double> costs;  // ms per simulated second, one for each repeat
  std::vector<double> worst_frames;
  double moved = 0;  // the most that a block ever left its place, in mm; a pulled one aside
};

void measure(const Engine& engine, const Work& work, Result& result) {
  const std::unique_ptr<Runner> runner = engine.start(work);
  const std::vector<std::optional<Vec3>> start = runner->positions();
  std::vector<double> moved(start.size());
  double total = 0;
  double worst = 0;
  for (long frame = 0; frame < std::lround(work.seconds / step_seconds); ++frame) {
    const backend::Stopwatch watch;
    runner->step();
    const double seconds = watch.seconds();
    total += seconds;
    worst = std::max(worst, seconds);
    const std::vector<std::optional<Vec3>> now = runner->positions();
    for (std::size_t i = 0; i < now.size(); ++i)
      moved[i] = now[i] ? std::max(moved[i], glm::distance(now[i].value_or(Vec3()), start[i].value_or(Vec3()))) : 0;
  }
  result.costs.push_back(total * 1e3 / work.seconds);
  result.worst_frames.push_back(worst * 1e3);
  result.moved = std::ranges::max(moved) * 1e3;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

void compare(const Work& work, std::vector<Engine> engines, bool with_peers) {
  std::erase_if(engines, [&](const Engine& engine) { return engine.peer && !with_peers; });
  std::vector<Result> results(engines.size());
  for (int repeat = 0; repeat < repeats; ++repeat) {
    for (std::size_t i = 0; i < engines.size(); ++i) measure(engines[i], work, results[i]);
  }
  for (std::size_t i = 0; i < engines.size(); ++i) {
    std::cout << fmt::format("{:<18}{:<14}{:>10.1f}{:>14.2f}{:>16.2f}{:>11.3f}\n", work.name, engines[i].name,
                             median(results[i].costs), median(results[i].costs) / median(results[0].costs),
                             median(results[i].worst_frames), results[i].moved)
              << std::flush;
  }
}

void run() {
  std::vector<Engine> engines{
      {"Clatter, CPU", [](const Work& work) { return std::make_unique<ClatterRunner>(work, Backend::cpu); }, false}};
  std::cout << "CPU: " << backend_info(Backend::cpu).description << "; one is used\n";
  if (const BackendInfo cuda = backend_info(Backend::cuda); cuda.available) {
    std::cout << "GPU: " << cuda.description << '\n';
    engines.push_back({"Clatter, CUDA",
                       [](const Work& work) { return std::make_unique<ClatterRunner>(work, Backend::cuda); }, false});
  }
#ifdef CLATTER_HAS_JOLT
  engines.push_back({"Jolt", &start_jolt, true});
#else
  std::cout << "Jolt was not found when this was built; scripts/bench installs it\n";
#endif
  std::cout << fmt::format("Sleep is off. Each figure is the median of {} runs.\n\n", repeats)
            << fmt::format("{:<18}{:<14}{:>10}{:>14}{:>16}{:>11}\n", "work", "engine", "ms per s", "x Clatter CPU",
                           "worst frame ms", "moved mm");

  const std::string awake = "world.sleep=false";
  compare({"stand", load_scene("jenga", {awake}), 5}, engines, true);
  compare({"pull centre", load_scene("jenga-pull", {awake}), 4.3}, engines, true);
  compare({"pull side", load_scene("jenga-pull", {awake, "event.0.body=block-6-0", "event.1.body=block-6-0"}), 4.3},
          engines, true);
  compare({"collapse", load_scene("jenga-collapse", {awake}), 3}, engines, false);
  compare({"collapse at 1 mm", load_scene("jenga-collapse", {awake, "world.spacing=0.001"}), 3}, engines, false);
}

}  // namespace
}  // namespace clatter::bench

int main() {
  try {
    clatter::bench::run();
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "clatter-bench: " << error.what() << '\n';
    return 1;
  }
}
