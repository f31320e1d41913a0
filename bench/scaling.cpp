// Clatter against itself: with threads, bodies, resolution and sleep, and on the GPU.
#include <fmt/format.h>

#include <cmath>
#include <iostream>
#include <numeric>

#include "base/stopwatch.hpp"
#include "bench/work.hpp"
#include "kernels/data/state.hpp"
#include "world/engine.hpp"

namespace clatter::bench {
namespace {

constexpr RunOptions one_thread{Backend::cpu, 1};

template <class Steps>
double time_steps(Steps& steps, long frames) {
  const base::Stopwatch watch;
  for (long frame = 0; frame < frames; ++frame) steps.step();
  return watch.seconds();
}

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

void print(const std::string& what, const std::string& figure) {
  std::cout << fmt::format("{:<62}{}\n", what, figure) << std::flush;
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

/// Bytes a second, read and written.
double copy_bandwidth(backend::Device& device, std::size_t bytes) {
  backend::Buffer<std::byte> from(device);
  backend::Buffer<std::byte> to(device);
  from.assign(std::vector<std::byte>(bytes));
  to.reserve(bytes);
  std::vector<double> times;
  for (int repeat = 0; repeat < 5; ++repeat) {
    const base::Stopwatch watch;
    device.copy(to.data(), from.data(), bytes);
    times.push_back(watch.seconds());
  }
  return 2 * static_cast<double>(bytes) / median(times);
}

/// A settling bed of grains, 40 deep. A substep reads and writes each grain and each record of a touch at least once.
void measure_grains(const RunOptions& options, int count, long frames) {
  constexpr double radius = 0.002;
  const auto side = static_cast<int>(std::ceil(std::sqrt(count / 40.0)));
  Scene scene{.bins = {{.size = Vec3(2 * radius * (side + 1))}}, .grains = {{}}};
  for (int i = 0; i < count; ++i) {
    const glm::ivec3 place(i % side, i / side / side, i / side % side);
    scene.grains[0].grains.push_back(
        {.position = (Vec3(place) + Vec3(0.5 - side / 2.0, 0.5, 0.5 - side / 2.0)) * (2 * radius), .radius = radius});
  }
  World world(scene, options);
  world.step();
  const double before = world.statistics().stage_seconds["substeps"];
  time_steps(world, frames);
  Statistics statistics = world.statistics();
  const World::Engine& engine = engine_of(world);
  const std::size_t bytes =
      2 * (count * (sizeof(kernels::BallRow) + sizeof(kernels::GrainMotion)) +
           engine.storage.read_persistent_grains().neighbours.size() * sizeof(kernels::GrainPair));
  const double rate =
      static_cast<double>(bytes * world.substeps() * frames) / (statistics.stage_seconds["substeps"] - before);
  print(fmt::format("{} grains", count),
        fmt::format("{:.3f} GB; substeps at {:.0f}% of the copy bandwidth",
                    static_cast<double>(statistics.memory) / 1e9, 100 * rate / copy_bandwidth(*engine.device, bytes)));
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

/// A rehearsal takes the same path with little work, on the emulated back end.
void measure_gpu(bool rehearsal) {
  const RunOptions options{rehearsal ? Backend::emulated : Backend::cuda};
  if (rehearsal) std::cout << "A rehearsal: these figures say nothing about a GPU.\n";
  const long frames = rehearsal ? 2 : 60;
  const auto per_frame = [&](auto& steps, long count) {
    steps.step();
    return fmt::format("{:.3f} ms a frame", time_steps(steps, count) * 1e3 / static_cast<double>(count));
  };
  const Scene tower = tower_work("", "jenga", 0).scene;
  World one(tower, options);
  print("one tower", per_frame(one, frames));
  {
    Batch many(std::vector<Scene>(rehearsal ? 3 : 4096, tower), options);
    print(fmt::format("{} towers", many.size()), per_frame(many, frames));
  }
  const Work heap = rehearsal ? heap_work(Kind::blocks, 100, 5) : heap_work(Kind::blocks, 110'000, 105);
  World blocks(heap.scene, options);
  print(heap.name + " falling into a heap", per_frame(blocks, 2 * frames));
  measure_grains(options, rehearsal ? 200 : 1'000'000, rehearsal ? 1 : 10);
}

}  // namespace clatter::bench
