// The step: which stages run, and in what order.
#include <fmt/format.h>

#include "clatter/errors.hpp"
#include "kernels/stages.hpp"
#include "world/engine.hpp"
#include "world/words.hpp"

namespace clatter {

using namespace kernels;  // NOLINT(google-build-using-namespace): the stages are this file's vocabulary

/// One collision pass and the substeps that it covers. Each stage finds out on the device whether it has work:
/// the grid is searched only when a body has left its bounds, and ticks queued past the frame's end do nothing.
void World::Engine::tick(const Observer& observer) {
  const State& state = storage.state;
  run<BeginTick>(observer);
  sort(state.body_count);
  run<FindPairs>(observer);
  sort(state.pair_capacity);
  run<AdoptPairs>(observer);
  sort(2 * state.pair_capacity);
  run<LinkPairs>(observer);
  run<UpdatePatches>(observer);
  scan(Pack::label, 2 * state.body_count + state.pair_capacity + 1);
  run<Pack>(observer, true);
  if (model.settings().shape_matching == ShapeMatching::closed) {
    run<Substeps<false>>(observer, true);
  } else {
    run<Substeps<true>>(observer, true);
  }
  run<Unpack>(observer);
}

/// Queues as many ticks as the last frame took, and more if that was too few. Results do not depend on the guess.
void World::Engine::run_frame(const Observer& observer) {
  Control& control = storage.host_control;
  const unsigned first_tick = control.tick;
  control.substep = control.finished = 0;
  for (int ticks = device->queues() && !observer ? ticks_ahead_ : 1;
       control.finished == 0 && control.broken == nobody;) {
    control.halted = 0;
    storage.control.write(control);
    for (int i = 0; i < ticks; ++i) tick(observer);
    run<Islands>(observer);
    control = storage.control.at(0);
    if (control.pairs_found > static_cast<Key>(storage.state.pair_capacity)) {
      grow_pairs();
    } else if (device->queues() && !observer) {
      ticks *= 2;
    }
  }
  const auto taken = static_cast<int>(control.tick - first_tick);
  ticks_ahead_ = taken == 1 ? 1 : taken + 1 + taken / 4;
  storage.placed = storage.state.body_count;
}

void World::Engine::grow_pairs() {
  const Key found = storage.host_control.pairs_found;
  const Key limit = storage.state.pair_limit;
  if (found > limit) {
    throw SimulationError(
        fmt::format("in frame {} more than {} pairs of bodies are near each other, which is over the limit; "
                    "see whether many of them are in the same place",
                    model.frame() + 1, limit));
  }
  storage.reserve_pairs(static_cast<int>(std::min(found + found / 4, limit)));
}

void World::Engine::step(std::span<const double> sample_times, const Observer& observer) {
  if (!failure.empty()) throw SimulationError(failure);
  flush();
  storage.set_sample_times(sample_times);
  try {
    run_frame(observer);
    if (const int broken = storage.host_control.broken; broken != nobody) {
      throw SimulationError(
          fmt::format("the state of body {} stopped being finite in frame {} (at {:.4f} s); check the forces and "
                      "speeds in the scene",
                      world::quoted(model.entries()[broken].name), model.frame() + 1,
                      static_cast<double>(model.frame() + 1) / frame_rate));
    }
  } catch (const std::exception& error) {
    failure = error.what();  // the frame is half done
    throw;
  }
  std::vector<int> gone = model.due_for_removal();
  if (!gone.empty()) {
    const std::vector<Body> bodies = storage.read_bodies();
    std::erase_if(gone, [&](int index) { return bodies[index].mode != Mode::removed; });
  }
  model.end_frame(gone);
}

World::Engine::Engine(const Scene& scene, const RunOptions& options)
    : model(scene), device(backend::open(options.backend, options.threads)), storage(*device) {
  flush();
}

void World::Engine::flush() {
  try {
    voxelize();
    storage.apply(model, model.take_changes());
  } catch (const std::exception& error) {
    failure = error.what();
    throw;
  }
}

void World::Engine::voxelize() {
  const shapes::VoxelPlan& plan = model.voxels();
  const std::size_t first = voxelized_.voxelizations().size();
  if (first == plan.voxelizations().size()) return;
  storage.reserve_shapes(plan, voxelized_);
  storage.voxelizations.write(std::span(plan.voxelizations()).subspan(first), first);
  for (std::size_t i = first; i < plan.voxelizations().size(); ++i) {
    const int rows = lattice_rows(plan.voxelizations()[i]);
    storage.reserve_tally(rows + 1);
    storage.state.new_voxelization = static_cast<int>(i);
    launch<CountVoxels>(rows);
    scan(CountVoxels::label, rows + 1);
    launch<FillVoxels>(rows);
  }
  voxelized_ = plan;
}

void World::Engine::restore(const world::Model& saved_model, const world::Lasting& lasting,
                            const std::string& saved_failure) {
  const auto same = [](const Voxelization& a, const Voxelization& b) {
    return a.kind == b.kind && a.cells == b.cells && a.lattice_count == b.lattice_count;
  };
  if (!std::ranges::equal(voxelized_.voxelizations(), saved_model.voxels().voxelizations(), same)) voxelized_ = {};
  failure = "a snapshot could not be restored";
  model = saved_model;
  voxelize();
  storage.write(model, lasting);
  failure = saved_failure;
}

Ray World::Engine::cast_ray(const Ray& ray) {
  flush();
  storage.ray.write(ray);
  launch<CastRay>(storage.state.body_count);
  return storage.ray.at(0);
}

template <class Stage>
void World::Engine::launch(int work) {
  device->launch(Stage::label, Stages::index_of<Stage>(), storage.state, work);
}

template <class Stage>
void World::Engine::run(const Observer& observer, bool packed) {
  const int sums = std::is_same_v<Stage, Substeps<true>> ? particle_sums : 1;
  launch<Stage>(std::max(storage.state.body_count * sums, storage.host_control.pair_count));
  if (!observer) return;
  storage.host_control = storage.control.at(0);
  observer(Stage::label, packed);
}

void World::Engine::sort(int capacity) const {
  const State& state = storage.state;
  device->sort(FindPairs::label, state.keys, state.sorted, {&state.control->sort_count, capacity});
}

void World::Engine::scan(const char* label, int capacity) const {
  const State& state = storage.state;
  device->scan(label, state.tally, state.offsets, {&state.control->scan_count, capacity});
}

}  // namespace clatter
