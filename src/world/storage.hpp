// A world's memory on its device, and the State that points into it.
#pragma once

#include "backend/buffer.hpp"
#include "world/model.hpp"

namespace clatter::world {

/// The part of the device's memory that lasts from frame to frame.
struct Lasting {
  kernels::Control control;
  std::vector<kernels::Body> bodies;
  std::vector<kernels::Bounds> bounds;
  std::vector<kernels::Pair> pairs;
  std::vector<kernels::Span> spans;
  std::vector<int> ends;
};

struct Storage {
  explicit Storage(backend::Device& owner);

  /// Brings the device up to date with the model's edits. Shapes are voxelized by the caller.
  void apply(const Model& model, const Changes& changes);
  void reserve_pairs(int capacity);
  void reserve_shapes(const shapes::VoxelPlan& plan, const shapes::VoxelPlan& done);
  void reserve_tally(std::size_t count);
  void set_sample_times(std::span<const double> shares);

  [[nodiscard]] std::vector<kernels::Body> read_bodies() const { return bodies.read(state.body_count); }
  [[nodiscard]] std::vector<kernels::Pair> read_pairs() const {
    return pair_buffers.at(host_control.pair_side).read(host_control.pair_count);
  }
  [[nodiscard]] Lasting read() const;
  void write(const Model& model, const Lasting& lasting);

  template <class T>
  using Buffer = backend::Buffer<T>;

  backend::Device& device;
  kernels::State state{};
  kernels::Control host_control{};  // as last read; written back at the start of a frame
  int placed = 0;                   // bodies that have bounds and a span; those added since the last step have none

  Buffer<kernels::Voxelization> voxelizations{device};
  Buffer<glm::vec3> lattice{device}, edge_particles{device};
  Buffer<kernels::Cluster> clusters{device};
  Buffer<kernels::BodyModel> models{device};
  Buffer<int> planes{device};
  Buffer<kernels::Surface> surfaces{device};
  Buffer<kernels::SurfaceOverride> overrides{device};
  Buffer<kernels::Action> actions{device};

  Buffer<kernels::Control> control{device};
  Buffer<kernels::Body> bodies{device};
  Buffer<kernels::Bounds> bounds{device};
  std::array<Buffer<kernels::Pair>, 2> pair_buffers{Buffer<kernels::Pair>(device), Buffer<kernels::Pair>(device)};
  Buffer<kernels::Span> spans{device};
  Buffer<int> ends{device};

  Buffer<kernels::Working> working{device};
  Buffer<kernels::Cell> cells{device};
  Buffer<int> buckets{device}, tally{device}, offsets{device}, wrench_patch{device}, queues{device};
  Buffer<kernels::Key> keys{device}, sorted{device};
  Buffer<kernels::Motion> motions{device};
  Buffer<kernels::MoverTile> movers{device};
  Buffer<kernels::PatchTile> patches{device};
  Buffer<kernels::Wrench> wrenches{device};
  Buffer<kernels::Impact> impacts{device};
  Buffer<kernels::Strike> strikes{device};
  Buffer<kernels::ParticleSum> particle_sums{device};
  Buffer<double> sample_times{device};
  Buffer<kernels::Sample> before{device}, samples{device};
  Buffer<kernels::Ray> ray{device};
  Buffer<std::byte> drawn{device};

 private:
  void reserve_bodies(const Model& model);
  void write_tables(const Model& model);
};

}  // namespace clatter::world
