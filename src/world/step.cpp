// Drives the pipeline from the host, and grows the buffers when a collision step runs out of room.
#include <fmt/format.h>

#include "base/text.hpp"
#include "clatter/errors.hpp"
#include "kernels/pipeline.hpp"
#include "kernels/stages/all.hpp"
#include "world/engine.hpp"
#include "world/warnings.hpp"

namespace clatter {

/// Launches a given number of collision steps, one stage at a time.
class World::Engine::Launcher {
 public:
  static constexpr bool rigid_only = false;

  /// With `in_block`, each stage is run by kernels::Frame, so that an observer sees what a small world really does.
  Launcher(Engine& engine, const Observer& observer, int collision_steps, bool in_block)
      : engine_(engine),
        storage_(engine.storage),
        observer_(observer),
        collision_steps_(collision_steps),
        in_block_(in_block) {}

  bool another_collision_step() { return collision_steps_-- > 0; }

  template <class Stage>
  void stage() {
    const bool loops = std::string_view(Stage::label) == kernels::Substeps<kernels::Loop::plain>::label;
    if (in_block_) {
      engine_.frames_.run_stage(engine_, ++stages_);
    } else {
      // A crew takes each pair that needs new lists of probes, as some of them do in each collision step.
      const int crews = std::is_same_v<Stage, kernels::UpdateContacts>
                            ? std::min(storage_.host_control.params.probe_lists / 4, 1 << 24)
                            : 0;
      engine_.launch<Stage>(std::max(engine_.work(loops), crews * kernels::crew_size));
      if (observer_) storage_.host_control = storage_.device_control();
    }
    if (observer_) observer_(Stage::label, loops || std::is_same_v<Stage, kernels::Pack>);
  }
  void sort(const char* label, int most) const {
    const kernels::State& state = storage_.state;
    if (!in_block_)
      engine_.device->sort(label, state.sort.keys.start, state.sort.sorted.start,
                           {&state.group.control.start->sort_count, most});
  }
  void scan(const char* label, int most) const {
    if (!in_block_) engine_.scan(label, most);
  }

 private:
  Engine& engine_;
  world::Storage& storage_;
  const Observer& observer_;
  int collision_steps_;
  bool in_block_;
  int stages_ = 0;
};

/// Queues as many collision steps as the last frame took, and more if that was too few. Results do not depend on the
/// guess.
void World::Engine::run_frame(const Observer& observer) {
  kernels::Control& control = storage.host_control;
  const bool in_block = device->queues() && is_small() && backend::blocks_for(work(true), 2) == 1;
  if (in_block && !observer) {
    frames_.run({this});
    return;
  }
  const unsigned first_collision_step = control.collision_step;
  const bool ahead = device->queues() && !observer;
  int collision_steps = ahead ? collision_steps_ahead_ : 1;
  world::run_to_frame_end({this}, [&](const std::vector<Engine*>& /*this_one*/) {
    storage.upload_control();
    Launcher launcher(*this, observer, collision_steps, in_block);
    kernels::run_frame(launcher, storage.state.model, storage.state.group);
    control = storage.device_control();
    if (ahead && !storage.overflowed()) collision_steps *= 2;
  });
  const auto taken = static_cast<int>(control.collision_step - first_collision_step);
  collision_steps_ahead_ = taken == 1 ? 1 : taken + 1 + taken / 4;
}

int World::Engine::work(bool in_substeps) const {
  const kernels::State& state = storage.state;
  const kernels::Control& control = storage.host_control;
  const int elements = std::max({state.group.body_count, control.pair_count, state.model.grains.count});
  if (!in_substeps) return elements;
  const int sums = state.model.match_by_lattice != 0 ? state.group.body_count * kernels::particle_sums : 0;
  return std::max({elements, sums, std::min(control.params.lists, 1 << 24) * kernels::tile_width});
}

bool World::Engine::is_small() const {
  return kernels::is_rigid_only(storage.state.model) && storage.state.group.log_capacity == 0 &&
         backend::blocks_for(work(false), 2) == 1;
}

/// Impacts are logged inside the substep loop, which cannot stop and start again. So a frame whose log was too short is
/// run again whole.
void World::Engine::run_logged_frame(const Observer& observer) {
  const world::Persistent start = storage.read();
  run_frame(observer);
  if (!failure.empty() || storage.host_control.logged <= storage.state.group.log_capacity) return;
  storage.reserve_log(2 * storage.host_control.logged);
  storage.write(model, start);
  run_frame({});
}

bool World::Engine::prepare_to_go_on() {
  const kernels::Control& control = storage.host_control;
  const auto check = [&](kernels::Key found, kernels::Key limit, const char* what) {
    if (found <= limit || !failure.empty()) return;
    failure = fmt::format(
        "in frame {} more than {} pairs of {} are near each other, which is over the limit; "
        "see whether many of them are in the same place",
        model.frame() + 1, limit, what);
  };
  if (storage.overflowed()) {
    check(control.pairs_found, storage.state.group.pair_limit, "bodies");
    check(control.grains.neighbours_found, storage.state.group.neighbour_limit, "grains");
    if (failure.empty()) storage.grow();
  }
  return failure.empty() && control.finished == 0 && control.runaway_body == kernels::no_index;
}

void world::run_to_frame_end(std::vector<World::Engine*> engines, const Launch& launch) {
  while (!engines.empty()) {
    for (World::Engine* engine : engines) engine->storage.host_control.halted = 0;
    launch(engines);
    std::erase_if(engines, [](World::Engine* engine) { return !engine->prepare_to_go_on(); });
  }
}

void World::Engine::begin_step(std::span<const double> sample_times) {
  if (!failure.empty()) throw SimulationError(failure);
  flush();
  storage.set_sample_times(sample_times);
  kernels::Control& control = storage.host_control;
  control.substep = control.finished = control.pocketed = control.logged = 0;
}

void World::Engine::step(std::span<const double> sample_times, const Observer& observer) {
  begin_step(sample_times);
  try {
    storage.state.group.log_capacity > 0 ? run_logged_frame(observer) : run_frame(observer);
  } catch (const std::exception& error) {
    failure = error.what();  // the frame is half done
    throw;
  }
  end_step();
}

void World::Engine::end_step() {
  storage.placed = storage.state.group.body_count;
  if (const int runaway_body = storage.host_control.runaway_body; runaway_body != kernels::no_index) {
    failure = fmt::format(
        "the state of {} {} stopped being finite in frame {} (at {:.4f} s); check the forces and speeds in the scene",
        runaway_body < storage.state.group.body_count ? "body" : "grains", base::quoted(model.name_of(runaway_body)),
        model.frame() + 1, static_cast<double>(model.frame() + 1) / kernels::frame_rate);
  }
  if (!failure.empty()) throw SimulationError(failure);
  world::take_warnings(storage.host_control, model);
  const bool any_gone = storage.host_control.pocketed != 0 || model.removal_is_due();
  model.end_frame(any_gone ? storage.read_bodies() : std::vector<kernels::Body>());
}

World::Engine::Engine(const Scene& scene, std::shared_ptr<backend::Device> shared_device, unsigned last_generation)
    : model(scene, nullptr, last_generation), device(std::move(shared_device)), storage(*device) {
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
  storage.write_shapes(plan, voxelized_.counts());
  for (std::size_t i = first; i < plan.voxelizations().size(); ++i) {
    if (plan.solids()[i]) continue;
    const int rows = kernels::lattice_rows(plan.voxelizations()[i]);
    storage.reserve_tally(rows + 1);
    storage.state.model.new_voxelization = static_cast<int>(i);
    launch<kernels::CountVoxels>(rows);
    scan(kernels::CountVoxels::label, rows + 1);
    launch<kernels::FillVoxels>(rows);
  }
  voxelized_ = plan;
}

void World::Engine::restore(const model::Model& saved_model, const world::Persistent& persistent,
                            const std::string& saved_failure) {
  const auto same = [](const kernels::Voxelization& a, const kernels::Voxelization& b) {
    return a.kind == b.kind && a.cells == b.cells && a.lattice_count == b.lattice_count;
  };
  if (!std::ranges::equal(voxelized_.voxelizations(), saved_model.voxels().voxelizations(), same) ||
      voxelized_.solids() != saved_model.voxels().solids())
    voxelized_ = {};
  storage.forget_surfaces();
  failure = "a snapshot could not be restored";
  const unsigned last_generation = model.last_generation();
  model = saved_model;
  model.skip_generations(last_generation);
  voxelize();
  storage.write(model, persistent);
  failure = saved_failure;
}

kernels::Ray World::Engine::cast_ray(const kernels::Ray& ray) {
  flush();
  storage.arrays.set(storage.state.output.ray, 0, ray);
  launch<kernels::CastRay>(storage.state.group.body_count);
  return storage.arrays.at(storage.state.output.ray, 0);
}

template <class Stage>
void World::Engine::launch(int work) {
  device->launch(Stage::label, kernels::Stages::index_of<Stage>(), storage.state, work);
}

void World::Engine::scan(const char* label, int capacity) const {
  const kernels::State& state = storage.state;
  device->scan(label, state.scan.tally.start, state.scan.offsets.start,
               {&state.group.control.start->scan_count, capacity});
}

}  // namespace clatter
