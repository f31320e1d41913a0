// What stands behind a World: its model, its device, and the step that joins them.
#pragma once

#include "kernels/stages/all.hpp"
#include "world/exchange.hpp"
#include "world/groups.hpp"

namespace clatter {

struct World::Engine {
  /// The worlds of a batch share a device.
  Engine(const Scene& scene, std::shared_ptr<backend::Device> shared_device, unsigned last_generation = 0);

  /// Sends the model's edits to the device, and voxelizes new shapes there.
  void flush();
  /// Does that, and brings the contacts in `storage` up to date too.
  void gather();
  /// Does that, and brings the mechanisms up to date too.
  void link_up();
  /// Gives the emitters the places that they need for the next frame, and returns all grains if they need any.
  std::vector<kernels::Grain> make_room();

  /// Runs one frame.
  void step(std::span<const double> sample_times, const world::Group::Observer& observer = {});
  /// The parts of `step` around the frame itself, for a batch. The first returns the groups that are to run.
  const std::vector<world::Group*>& begin_step(std::span<const double> sample_times);
  void end_step(std::span<const double> sample_times);
  void restore(const model::Model& saved_model, const world::Persistent& persistent, const std::string& saved_failure);

  template <class Stage>
  void launch(int work) {
    device->launch(Stage::label, kernels::Stages::index_of<Stage>(), storage.state, work);
  }

  model::Model model;
  std::shared_ptr<backend::Device> device;
  world::Groups groups{model, *device};
  world::Storage& storage = groups.storage();
  std::string failure;    // why the world cannot step, if it cannot
  bool as_built = false;  // a batch sets it, and any lasting edit clears it
  world::Exchanger exchanger{*device};
  // Of the last frame.
  std::vector<kernels::Sample> samples;  // by time, then by body
  std::vector<kernels::LoggedImpact> impacts;

 private:
  void voxelize();
  void emit();
  void check_on(const world::Group& group);
  void take_samples(std::span<const double> sample_times);
  void take_impacts(const world::Group& group);
  void take_lost_joints();
  void count_frame(bool pocketed);

  shapes::VoxelPlan voxelized_;  // the part of the model's plan that the device has carried out
  world::Scheduler scheduler_{*device};
};

struct Snapshot::Contents {
  model::Model model;
  world::Persistent persistent;
  std::string failure;
};

const Snapshot::Contents& contents_of(const Snapshot& snapshot);
World::Engine& engine_of(const World& world);

}  // namespace clatter
