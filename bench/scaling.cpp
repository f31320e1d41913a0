// Clatter against itself: with threads, bodies, resolution and sleep.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "bench/timing.hpp"
#include "bench/work.hpp"

namespace clatter::bench {
namespace {

constexpr RunOptions one_thread{Backend::cpu, 1};

/// The first one's time over the second's. They take turns, so that a busy machine slows them alike.
template <class Steps>
double ratio_of(Steps& first, Steps& second, double seconds) {
  constexpr long turn = 6;
  glm::dvec2 total(0);
  for (long frame = 0; frame < std::lround(seconds / step_seconds); frame += turn) {
    total.x += time_steps(first, turn);
    total.y += time_steps(second, turn);
  }
  return total.x / total.y;
}

void measure_threads() {
  const RunOptions two_threads{Backend::cpu, 2};
  for (const Work& work : {heap_work(Kind::rings, 500, 5), heap_work(Kind::blocks, 4096, 11)}) {
    World one(work.scene, one_thread);
    World two(work.scene, two_threads);
    print("speed on two threads over one, " + work.name, fmt::format("{:.2f}", ratio_of(one, two, work.seconds)));
  }
  const std::vector<Scene> towers(64, tower_work("", "jenga", 0).scene);
  Batch one(towers, one_thread);
  Batch two(towers, two_threads);
  print("speed on two threads over one, 64 towers", fmt::format("{:.2f}", ratio_of(one, two, 1)));
}

void measure_bodies() {
  constexpr int layers = 8;
  const Work few = heap_work(Kind::blocks, layers * 12 * 12, 12);
  const Work many = heap_work(Kind::blocks, layers * 38 * 38, 38);
  World small(few.scene, one_thread);
  World large(many.scene, one_thread);
  const double time = ratio_of(large, small, 2);
  print(fmt::format("{} over {}, as deep", many.name, few.name),
        fmt::format("{:.1f} in time, {:.1f} in memory", time,
                    static_cast<double>(large.statistics().memory) / static_cast<double>(small.statistics().memory)));
}

void measure_resolution() {
  for (const char* scene : {"jenga-pull", "jenga-collapse"}) {
    World fine(tower_work("", scene, 0, {"world.spacing=0.002"}).scene, one_thread);
    World coarse(tower_work("", scene, 0, {"world.spacing=0.005"}).scene, one_thread);
    constexpr double at_rest = 0.4;  // before the scenes' events
    ratio_of(fine, coarse, at_rest);
    const double loaded = static_cast<double>(fine.statistics().contact_particles) /
                          static_cast<double>(coarse.statistics().contact_particles);
    print(fmt::format("{} at 2 mm over 5 mm", scene),
          fmt::format("{:.1f} in time, {:.1f} in loaded particles", ratio_of(fine, coarse, 2), loaded));
  }
}

/// Each step's time is the least of a few runs, since a busy machine makes any one of them late.
void measure_collapse() {
  Scene scene = tower_work("", "jenga-game", 0).scene;
  scene.events = load_scene("jenga-collapse").events;
  std::vector<double> times(std::lround(3 / step_seconds), std::numeric_limits<double>::infinity());
  for (int repeat = 0; repeat < 3; ++repeat) {
    World world(scene, one_thread);
    for (double& time : times) time = std::min(time, time_steps(world, 1));
  }
  constexpr std::ptrdiff_t window = 15;
  double slowest = 0;
  for (auto first = times.begin(); first + window <= times.end(); ++first)
    slowest = std::max(slowest, std::accumulate(first, first + window, 0.0) / window);
  print("a step of the game's tower as it falls",
        fmt::format("median {:.1f} ms, over the slowest quarter second {:.1f}, slowest {:.1f}", median(times) * 1e3,
                    slowest * 1e3, std::ranges::max(times) * 1e3));
}

void measure_sleep() {
  Work work = heap_work(Kind::blocks, 500, 7);
  World awake(work.scene, one_thread);
  work.scene.world.sleep = true;
  World asleep(work.scene, one_thread);
  constexpr double longest = 30;
  while (asleep.time() < longest && asleep.statistics().asleep < std::ssize(work.scene.bodies)) {
    asleep.step();
    awake.step();
  }
  print(fmt::format("time asleep over awake, {} ({} sleep at {:.1f} s)", work.name, asleep.statistics().asleep,
                    asleep.time()),
        fmt::format("{:.2f}%", 100 * ratio_of(asleep, awake, 1)));
}

}  // namespace

void measure_scaling() {
  measure_threads();
  measure_bodies();
  measure_sleep();
}

void measure_particles() {
  measure_resolution();
  measure_collapse();
}

}  // namespace clatter::bench
