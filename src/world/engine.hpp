// What stands behind a World: its model, its device, and the step that joins them.
#pragma once

#include <functional>

#include "world/storage.hpp"

namespace clatter {

struct World::Engine {
  /// Called after each stage with its label, when the device has finished it and `host_control` is fresh.
  /// `packed` says that the bodies' state is in the tiles.
  using Observer = std::function<void(const char* label, bool packed)>;

  Engine(const Scene& scene, const RunOptions& options);

  /// Sends the model's edits to the device, and voxelizes new shapes there.
  void flush();
  /// Runs one frame. The samples are left in `storage.samples`.
  void step(std::span<const double> sample_times, const Observer& observer = {});
  void restore(const world::Model& saved_model, const world::Lasting& lasting, const std::string& saved_failure);
  kernels::Ray cast_ray(const kernels::Ray& ray);

  world::Model model;
  std::unique_ptr<backend::Device> device;
  world::Storage storage;
  std::string failure;  // why the world cannot step, if it cannot

 private:
  template <class Stage>
  void launch(int work);
  template <class Stage>
  void run(const Observer& observer, bool packed = false);
  void sort(int capacity, const char* label = "grid") const;
  void scan(const char* label, int capacity) const;
  void voxelize();
  void tick(const Observer& observer);
  void run_frame(const Observer& observer);
  void run_logged_frame(const Observer& observer);
  void grow();

  shapes::VoxelPlan voxelized_;  // the part of the model's plan that the device has carried out
  int ticks_ahead_ = 1;
};

World::Engine& engine_of(const World& world);

}  // namespace clatter
