// What stands behind a World: its model, its device, and the step that joins them.
#pragma once

#include <functional>

#include "world/storage.hpp"

namespace clatter {

namespace world {

/// Runs some collision steps of these worlds, and leaves each one's `host_control` fresh.
using Launch = std::function<void(const std::vector<World::Engine*>&)>;
/// Launches again those that have not finished their frame. One that cannot go on is left with its `failure` set.
void run_to_frame_end(std::vector<World::Engine*> engines, const Launch& launch);

/// Runs a frame of each of several small worlds in one launch.
class FrameRunner {
 public:
  explicit FrameRunner(backend::Device& device) : device_(device), states_(device), mailboxes_(device) {}

  void run(const std::vector<World::Engine*>& all);
  /// Runs one stage of one collision step, counted from 1, with the loop's arrays where the host can read them.
  void run_stage(World::Engine& engine, int stage);

 private:
  backend::Device& device_;
  backend::Buffer<kernels::State> states_;
  backend::Buffer<kernels::Control> mailboxes_;
};

}  // namespace world

struct World::Engine {
  /// Called after each stage with its label, when the device has finished it and `host_control` is fresh.
  /// `packed` says that the bodies' state is in the tiles.
  using Observer = std::function<void(const char* label, bool packed)>;

  /// The worlds of a batch share a device.
  Engine(const Scene& scene, std::shared_ptr<backend::Device> shared_device, unsigned last_generation = 0);

  /// Sends the model's edits to the device, and voxelizes new shapes there.
  void flush();
  /// Runs one frame. The samples are left in the State's Output.
  void step(std::span<const double> sample_times, const Observer& observer = {});
  /// The parts of `step` around the frame itself, for a batch.
  void begin_step(std::span<const double> sample_times);
  void end_step();
  /// After a launch. Returns whether the frame needs another, and grows the arrays if it stopped for want of room.
  bool prepare_to_go_on();
  /// Whether kernels::Frame can run this world, and it has few enough bodies and pairs for one block of threads.
  [[nodiscard]] bool is_small() const;
  void restore(const model::Model& saved_model, const world::Persistent& persistent, const std::string& saved_failure);
  kernels::Ray cast_ray(const kernels::Ray& ray);

  model::Model model;
  std::shared_ptr<backend::Device> device;
  world::Storage storage;
  std::string failure;  // why the world cannot step, if it cannot

 private:
  class Launcher;

  template <class Stage>
  void launch(int work);
  /// About how many threads a stage can use, going by the last frame.
  [[nodiscard]] int work(bool in_substeps) const;
  void scan(const char* label, int capacity) const;
  void voxelize();
  void run_frame(const Observer& observer);
  void run_logged_frame(const Observer& observer);

  shapes::VoxelPlan voxelized_;  // the part of the model's plan that the device has carried out
  int collision_steps_ahead_ = 1;
  world::FrameRunner frames_{*device};
};

struct Snapshot::Contents {
  model::Model model;
  world::Persistent persistent;
  std::string failure;
};

const Snapshot::Contents& contents_of(const Snapshot& snapshot);
World::Engine& engine_of(const World& world);

}  // namespace clatter
