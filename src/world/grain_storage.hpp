// The grains' memory on the device.
#pragma once

#include "backend/buffer.hpp"
#include "model/grain_model.hpp"

namespace clatter::world {

/// The part that lasts from frame to frame.
struct LastingGrains {
  model::NewGrains records;
  std::vector<kernels::GrainGroup> groups;
  std::vector<kernels::GrainLists> lists;
  std::vector<kernels::Touch> touches;
  std::vector<kernels::Wall> walls;
};

struct GrainStorage {
  GrainStorage(backend::Device& owner, kernels::GrainState& grain_state, const kernels::GrainControl& host_control)
      : device(owner), state(grain_state), control(host_control) {}

  void append(const model::GrainModel& model, const model::NewGrains& added);
  /// Keeps the current lists.
  void reserve_lists(kernels::Key touch_count, kernels::Key wall_count);
  [[nodiscard]] LastingGrains read() const;
  /// The control record must be the one that goes with them.
  void write(const model::GrainModel& model, const LastingGrains& lasting);

  template <class T>
  using Buffer = backend::Buffer<T>;
  template <class T>
  using Sides = std::array<Buffer<T>, 2>;

  backend::Device& device;
  kernels::GrainState& state;
  const kernels::GrainControl& control;
  int site_count = 0;

  Buffer<kernels::Grain> all{device};
  Buffer<kernels::GrainGroup> groups{device};
  Buffer<kernels::GrainMix> mixes{device};
  Buffer<kernels::SoftSite> sites{device};
  Buffer<kernels::SoftCluster> clusters{device};
  Sides<kernels::GrainLists> lists = backend::two_buffers<kernels::GrainLists>(device);
  Sides<kernels::Touch> touches = backend::two_buffers<kernels::Touch>(device);
  Sides<kernels::Wall> walls = backend::two_buffers<kernels::Wall>(device);
  Buffer<int> buckets{device};
  Buffer<kernels::GrainStep> steps{device};
  Buffer<kernels::GrainPush> pushes{device};
  Buffer<glm::vec3> pulls{device};
};

}  // namespace clatter::world
