// The GPU's frames: their times, and what they ask of the device.
#include <algorithm>
#include <cmath>

#include "bench/timing.hpp"
#include "bench/work.hpp"
#include "kernels/data/state.hpp"
#include "world/engine.hpp"

namespace clatter::bench {
namespace {

/// How much there is to do. A rehearsal takes the same path with little work, on the emulated back end.
struct Plan {
  RunOptions options;
  long frames;  // of each measurement
  int towers, blocks, side, grains;
  double collapse_start;  // seconds into the scene
  double most_seconds;    // a measurement takes no further frame after this long
};

constexpr Plan on_a_card{{Backend::cuda}, 60, 4096, 110'000, 105, 1'000'000, 0.5, 10};
constexpr Plan rehearsed{{Backend::emulated}, 2, 3, 100, 5, 200, 0, 10};

/// The first frame is left out, since the arrays grow in it.
template <class Steps>
std::string cost_of_frames(Steps& steps, const World& world, long frames, const Plan& plan) {
  steps.step();
  backend::Device::Traffic& traffic = engine_of(world).device->traffic;
  traffic = {};
  const base::Stopwatch watch;
  double slowest = 0;
  double taken = 0;
  for (long frame = 0; frame < frames && watch.seconds() < plan.most_seconds; ++frame, ++taken)
    slowest = std::max(slowest, time_steps(steps, 1));
  return fmt::format("{:.3f} ms, at most {:.3f}; {:.1f} launches and {:.1f} waits; {} frames",
                     watch.seconds() * 1e3 / taken, slowest * 1e3, static_cast<double>(traffic.launches) / taken,
                     static_cast<double>(traffic.waits) / taken, taken);
}

void measure_world(const std::string& what, const Scene& scene, long frames, const Plan& plan) {
  World world(scene, plan.options);
  print(what, cost_of_frames(world, world, frames, plan));
}

void measure_towers(const std::string& contacts, const Plan& plan) {
  Scene scene = tower_work("", "jenga-collapse", 0, {"world.contacts=\"" + contacts + '"'}).scene;
  World falling(scene, {Backend::cpu, 1});
  time_steps(falling, std::lround(plan.collapse_start / step_seconds));
  const Snapshot start = falling.snapshot();
  World one(scene, plan.options);
  one.restore(start);
  print("one tower collapsing, " + contacts, cost_of_frames(one, one, plan.frames, plan));

  scene.events.clear();
  measure_world("one tower standing, " + contacts, scene, plan.frames, plan);
  const base::Stopwatch watch;
  Batch many(std::vector<Scene>(plan.towers, scene), plan.options);
  const backend::Device::Traffic made = engine_of(many[0]).device->traffic;
  print(fmt::format("making {} towers, {}", plan.towers, contacts),
        fmt::format("{:.2f} s; {} allocations and {} waits", watch.seconds(), made.allocations, made.waits));
  print(fmt::format("{} towers standing, {}", plan.towers, contacts), cost_of_frames(many, many[0], plan.frames, plan));
  for (std::size_t i = 0; i < many.size(); ++i) many[i].restore(start);
  print(fmt::format("{} towers collapsing, {}", plan.towers, contacts),
        cost_of_frames(many, many[0], plan.frames, plan));
}

void measure_heap(const std::string& name, ContactModel contacts, const Plan& plan) {
  Work heap = heap_work(Kind::blocks, plan.blocks, plan.side);
  heap.scene.world.contacts = contacts;
  measure_world(heap.name + " falling into a heap, " + name, heap.scene, 2 * plan.frames, plan);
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
    static_cast<void>(to.at(0));  // which waits for it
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

void measure_gpu(bool rehearsal) {
  const Plan& plan = rehearsal ? rehearsed : on_a_card;
  if (rehearsal) std::cout << "A rehearsal: these figures say nothing about a GPU.\n";
  std::cout << "Times and counts are for a frame, and of the mean unless they say otherwise.\n";
  for (const char* name : {"hourglass", "jelly"}) measure_world(name, load_scene(name), plan.frames, plan);
  measure_towers("auto", plan);
  measure_heap("auto", ContactModel::automatic, plan);
  measure_grains(plan.options, plan.grains, std::max(plan.frames / 6, 1L));
  measure_towers("particles", plan);
  measure_heap("particles", ContactModel::particles, plan);
}

}  // namespace clatter::bench
