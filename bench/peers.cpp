// Times the same work on each engine that is at hand, on one thread, and prints each one's accuracy beside its time.
// The engines take turns frame by frame, so that a busy machine slows them alike. Only the ratios carry over.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iostream>

#include "base/stopwatch.hpp"
#include "bench/work.hpp"

namespace clatter::bench {
namespace {

class ClatterRunner final : public Runner {
 public:
  explicit ClatterRunner(const Scene& scene) : world_(scene, {Backend::cpu, 1}), start_(world_.states()) {}

  void step() override { world_.step(); }

  [[nodiscard]] Poses poses() const override {
    Poses result(start_.size());
    for (const BodyState& state : world_.states())
      result[state.id.index - start_[0].id.index] = {state.position, state.orientation};
    return result;
  }

 private:
  World world_;
  std::vector<BodyState> start_;
};

std::unique_ptr<Runner> start_clatter(const Work& work, ContactModel contacts) {
  Scene scene = work.scene;
  scene.world.contacts = contacts;
  return std::make_unique<ClatterRunner>(scene);
}

struct Entrant {
  const char* name;
  std::function<std::unique_ptr<Runner>(const Work&)> start;
  bool takes_meshes = false;
  std::unique_ptr<Runner> runner{};
  std::vector<double> seconds{};  // one for each repeat
  std::vector<double> moved{};    // the furthest that each body has been from its start
  Poses before_last_turn{};
};

std::vector<Entrant> entrants() {
  std::vector<Entrant> all;
  all.push_back({"patches", [](const Work& work) { return start_clatter(work, ContactModel::patches); }});
  all.push_back({"particles", [](const Work& work) { return start_clatter(work, ContactModel::particles); }, true});
#ifdef CLATTER_HAS_JOLT
  all.push_back({"Jolt", &start_jolt});
#endif
#ifdef CLATTER_HAS_BULLET
  all.push_back({"Bullet", &start_bullet, true});
#endif
#ifdef CLATTER_HAS_MUJOCO
  all.push_back({"MuJoCo", &start_mujoco});
#endif
  return all;
}

void take_turn(Entrant& entrant, const Work& work, long frames) {
  entrant.before_last_turn = entrant.runner->poses();
  for (long frame = 0; frame < frames; ++frame) {
    const base::Stopwatch watch;
    entrant.runner->step();
    entrant.seconds.back() += watch.seconds();
    const Poses now = entrant.runner->poses();
    entrant.moved.resize(now.size());
    for (std::size_t i = 0; i < now.size(); ++i) {
      const std::optional<Pose>& pose = now[i];
      entrant.moved[i] =
          pose ? std::max(entrant.moved[i], glm::distance(pose->position, work.scene.bodies[i].position)) : 0;
    }
  }
}

double error_of(const Entrant& entrant, const Work& work) {
  if (work.kind == Kind::tower) return std::ranges::max(entrant.moved);
  const Poses poses = entrant.runner->poses();
  if (work.kind != Kind::scans) return deepest_overlap(work, poses);
  std::vector<double> moved;
  moved.reserve(poses.size());
  for (std::size_t i = 0; i < poses.size(); ++i)
    moved.push_back(
        glm::distance(poses[i].value_or(Pose{}).position, entrant.before_last_turn[i].value_or(Pose{}).position));
  return median(moved);
}

void compare(Work work, int repeats) {
  constexpr long turn = 6;  // frames: enough for the caches to fill
  std::vector<Entrant> all = entrants();
  for (int repeat = 0; repeat < repeats; ++repeat) {
    if (work.kind == Kind::scans) turn_scans(work, repeat + 1);
    for (Entrant& entrant : all) {
      const bool takes_it = work.kind != Kind::scans || entrant.takes_meshes;
      entrant.runner = takes_it ? entrant.start(work) : nullptr;
      entrant.seconds.push_back(0);
    }
    std::erase_if(all, [](const Entrant& entrant) { return !entrant.runner; });
    for (long left = std::lround(work.seconds / step_seconds); left > 0; left -= turn) {
      for (Entrant& entrant : all) take_turn(entrant, work, std::min(left, turn));
    }
  }
  for (const Entrant& entrant : all) {
    const double error = error_of(entrant, work);
    std::cout << fmt::format("{:<14}{:<10}{:>10.1f}{:>12.2f}{:>13.3f}\n", work.name, entrant.name,
                             median(entrant.seconds) * 1e3 / work.seconds,
                             median(entrant.seconds) / median(all[0].seconds), error * 1e3)
              << std::flush;
  }
}

void print_heading(const char* error) {
  std::cout << fmt::format("{:<14}{:<10}{:>10}{:>12}{:>13}\n", "work", "engine", "ms per s", "x the first", error);
}

}  // namespace

void compare_towers() {
  constexpr int repeats = 5;
  print_heading("moved, mm");
  compare(tower_work("stand", "jenga", 5), repeats);
  compare(tower_work("pull centre", "jenga-pull", 4.3), repeats);
  compare(tower_work("pull side", "jenga-pull", 4.3, {"event.0.body=block-6-0", "event.1.body=block-6-0"}), repeats);
}

void compare_scans() {
  const char* const folder = std::getenv("CLATTER_SCANS");  // NOLINT(concurrency-mt-unsafe): there is one thread
  if (folder == nullptr) throw InputError("name the folder of scans in CLATTER_SCANS");
  print_heading("creep, mm");
  for (const int cuts : {1, 4}) compare(scans_work(folder, cuts), 15);
}

void compare_heaps() {
  print_heading("overlap, mm");
  compare(heap_work(Kind::rings, 500, 5), 1);
  compare(heap_work(Kind::blocks, 4096, 11), 1);
}

}  // namespace clatter::bench
