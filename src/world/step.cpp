// A world's frame as the host sees it: edits go in, its step groups run, and their results come out.
#include <fmt/format.h>

#include "base/text.hpp"
#include "clatter/errors.hpp"
#include "kernels/solver/actuators.hpp"
#include "kernels/stages/all.hpp"
#include "world/engine.hpp"
#include "world/warnings.hpp"

namespace clatter {

const std::vector<world::Group*>& World::Engine::begin_step(std::span<const double> sample_times) {
  if (!failure.empty()) throw SimulationError(failure);
  link_up();
  try {
    emit();
    return groups.begin_frame(sample_times);
  } catch (const std::exception& error) {
    failure = error.what();  // the groups are half formed
    throw;
  }
}

void World::Engine::step(std::span<const double> sample_times, const world::Group::Observer& observer) {
  const std::vector<world::Group*>& running = begin_step(sample_times);
  try {
    if (observer || running.size() == 1) {
      for (world::Group* group : running) group->run_frame(scheduler_, observer);
    } else {
      scheduler_.run(running, backend::Timed::by_stage);
    }
  } catch (const std::exception& error) {
    failure = error.what();  // the frame is half done
    throw;
  }
  end_step(sample_times);
}

void World::Engine::check_on(const world::Group& group) {
  failure = group.failure;
  if (const int runaway_body = group.storage.host_control.runaway_body; runaway_body != kernels::no_index) {
    failure = fmt::format(
        "the state of {} {} stopped being finite in frame {} (at {:.4f} s); check the forces and speeds in the scene",
        runaway_body < group.storage.state.group.body_count ? "body" : "grains",
        base::quoted(model.name_of(group.in_world(runaway_body))), model.frame() + 1,
        static_cast<double>(model.frame() + 1) / model.step_rate());
  }
  if (!failure.empty()) throw SimulationError(failure);
}

void World::Engine::take_samples(std::span<const double> sample_times) {
  const std::size_t count = model.bodies().size();
  samples.clear();
  if (sample_times.empty()) return;
  if (!groups.is_split()) {
    samples = storage.arrays.read(storage.state.output.samples, sample_times.size() * count);
    return;
  }
  const std::vector<kernels::Body> bodies = storage.read_bodies();
  for (const double share : sample_times) {
    for (std::size_t i = 0; i < count; ++i)
      samples.push_back(kernels::resting_sample(bodies[i], model.bodies()[i], storage.state.model.gravity,
                                                kernels::step_time_of(storage.state.model), share));
  }
  for (const world::Group* group : groups.running()) {
    const std::size_t members = group->members.size();
    const std::vector<kernels::Sample> own =
        group->storage.arrays.read(group->storage.state.output.samples, sample_times.size() * members);
    for (std::size_t i = 0; i < own.size(); ++i) samples[i / members * count + group->members[i % members]] = own[i];
  }
}

void World::Engine::take_impacts(const world::Group& group) {
  const world::Storage& own = group.storage;
  for (kernels::LoggedImpact impact :
       own.arrays.read(own.state.impacts.log, std::min(own.host_control.logged, own.state.group.log_capacity))) {
    impact.first = group.in_world(impact.first);
    impact.second = group.in_world(impact.second);
    impacts.push_back(impact);
  }
}

void World::Engine::take_lost_joints() {
  const std::vector<kernels::JointRecord> records = storage.read_joints();
  for (int i = 0; std::cmp_less(i, records.size()); ++i) {
    if (records[i].status != kernels::JointStatus::whole && model.joints()[i].whole) model.lose_joint(i);
  }
}

void World::Engine::count_frame(bool pocketed) {
  if (!pocketed && !model.removal_is_due()) {
    model.end_frame({});
    return;
  }
  std::vector<kernels::Body> bodies = storage.read_bodies();
  // A group removes a static body in time only if it is near it.
  model::Changes fixtures{.added = {}, .removed = {}, .tables = false, .actions = false, .tracks = false};
  for (const kernels::Action& action : model.actions()) {
    if (bodies[action.body].mode != kernels::BodyMode::fixed ||
        kernels::has_come(static_cast<double>(model.frame() + 1), action.start))
      continue;
    bodies[action.body].mode = kernels::BodyMode::removed;
    bodies[action.body].group = kernels::no_index;
    fixtures.removed.push_back(action.body);
  }
  model.end_frame(bodies);
  groups.forget_removed();
  groups.apply(fixtures);
}

void World::Engine::end_step(std::span<const double> sample_times) {
  impacts.clear();
  bool pocketed = false;
  for (world::Group* group : groups.running()) {
    group->storage.placed = group->storage.state.group.body_count;
    check_on(*group);
    world::take_warnings(*group, model);
    take_impacts(*group);
    pocketed = pocketed || group->storage.host_control.pocketed != 0;
  }
  if (const auto bodies = groups.trespass()) world::warn_of_trespass(bodies->first, bodies->second, model);
  if (storage.host_control.joints_lost != 0) take_lost_joints();
  take_samples(sample_times);
  count_frame(pocketed);
}

World::Engine::Engine(const Scene& scene, std::shared_ptr<backend::Device> shared_device, unsigned last_generation)
    : model(scene, nullptr, last_generation), device(std::move(shared_device)) {
  flush();
}

void World::Engine::flush() {
  try {
    voxelize();
    const model::Changes changes = model.take_changes();
    as_built = as_built && !changes.is_lasting();
    groups.apply(changes);
  } catch (const std::exception& error) {
    failure = error.what();
    throw;
  }
}

void World::Engine::link_up() {
  flush();
  if (!model.joints().empty()) storage.write_mechanisms(model.joint_tables());
}

void World::Engine::gather() {
  flush();
  groups.gather();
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
    storage.scan(kernels::CountVoxels::label, rows + 1);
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
  as_built = false;
  failure = "a snapshot could not be restored";
  const unsigned last_generation = model.last_generation();
  model = saved_model;
  model.skip_generations(last_generation);
  voxelize();
  groups.write(persistent);
  impacts.clear();
  failure = saved_failure;
}

std::vector<kernels::Grain> World::Engine::make_room() {
  if (!model.is_emitting()) return {};
  flush();
  std::vector<kernels::Grain> grains = storage.read_grains();
  if (!model.make_room(grains)) return grains;
  flush();
  return storage.read_grains();
}

void World::Engine::emit() {
  std::vector<kernels::Grain> grains = make_room();
  if (grains.empty()) return;
  const std::span<const kernels::Grain> changed = model.emit(grains, storage.read_bodies());
  if (changed.empty()) return;
  storage.arrays.write(storage.state.grains.all, changed, changed.data() - grains.data());
  storage.host_control.grains.neighbours_hold = storage.host_control.watch.settled = 0;
}

}  // namespace clatter
