// A world's memory on its device, and the State that points into it.
#pragma once

#include "model/model.hpp"
#include "world/grain_storage.hpp"
#include "world/particle_storage.hpp"

namespace clatter::world {

/// The part of the device's memory that lasts from frame to frame.
struct Lasting {
  kernels::Control control;
  std::vector<kernels::Body> bodies;
  std::vector<kernels::Bounds> bounds;
  std::vector<kernels::Pair> pairs;
  std::vector<kernels::Span> spans;
  std::vector<int> ends;
  std::vector<kernels::Patch> pool;
  std::vector<kernels::Cell> cells;
  std::vector<kernels::Key> residents;
  std::vector<int> buckets;
  LastingGrains grains;
  LastingLists particles;
};

kernels::Control first_control();
int buckets_for(std::size_t bodies);

struct Storage {
  explicit Storage(backend::Device& owner);

  /// Brings the device up to date with the model's edits. Shapes are voxelized by the caller.
  void apply(const model::Model& model, const model::Changes& changes);
  void reserve_pairs(int capacity);
  void reserve_pool(int capacity);
  void reserve_log(int capacity);
  /// Makes room for the shapes that come after `done`, and copies those that the host has prepared.
  void write_shapes(const shapes::VoxelPlan& plan, const shapes::VoxelCounts& done);
  /// Whether a tick has stopped for want of room.
  [[nodiscard]] bool overflowed() const;
  void reserve_tally(std::size_t count);
  void set_sample_times(std::span<const double> shares);
  /// Only write_states needs them, so they are sent when it first does.
  void write_offsets(const model::Model& model);

  [[nodiscard]] std::vector<kernels::Body> read_bodies() const { return bodies.read(state.body_count); }
  [[nodiscard]] std::vector<kernels::Pair> read_pairs() const {
    return pair_buffers.at(host_control.pair_side).read(host_control.pair_count);
  }
  [[nodiscard]] std::vector<kernels::Patch> read_pool() const {
    return pools.at(host_control.pair_side).read(std::min(host_control.pool_used, host_control.pool_refused));
  }
  [[nodiscard]] Lasting read() const;
  void write(const model::Model& model, const Lasting& lasting);

  template <class T>
  using Buffer = backend::Buffer<T>;

  backend::Device& device;
  kernels::State state{};
  kernels::Control host_control{};  // as last read; written back at the start of a frame
  int placed = 0;                   // bodies that have bounds and a span; those added since the last step have none

  Buffer<kernels::Voxelization> voxelizations{device};
  Buffer<glm::vec3> lattice{device}, edge_particles{device};
  Buffer<kernels::Cluster> clusters{device};
  Buffer<kernels::Strut> struts{device};
  Buffer<kernels::Facet> facets{device};
  Buffer<kernels::Node> nodes{device};
  Buffer<kernels::BodyModel> models{device};
  Buffer<int> planes{device};
  Buffer<kernels::Pocket> pockets{device};
  Buffer<kernels::Surface> surfaces{device};
  Buffer<kernels::SurfaceOverride> overrides{device};
  Buffer<kernels::Action> actions{device};
  Buffer<kernels::Track> tracks{device};
  Buffer<kernels::Waypoint> waypoints{device};
  Buffer<kernels::Offset> shape_offsets{device};

  Buffer<kernels::Control> control{device};
  Buffer<kernels::Body> bodies{device};
  Buffer<kernels::Bounds> bounds{device};
  std::array<Buffer<kernels::Pair>, 2> pair_buffers = backend::two_buffers<kernels::Pair>(device);
  std::array<Buffer<kernels::Patch>, 2> pools = backend::two_buffers<kernels::Patch>(device);
  Buffer<kernels::Span> spans{device};
  Buffer<int> ends{device};

  Buffer<kernels::Working> working{device};
  Buffer<kernels::Cell> cells{device};
  Buffer<int> live_ends{device}, buckets{device}, tally{device}, offsets{device}, active{device},
      wrench_contact{device}, queues{device};
  Buffer<kernels::Key> keys{device}, sorted{device}, residents{device};
  Buffer<kernels::ContactSummary> summaries{device};
  Buffer<kernels::Motion> motions{device};
  Buffer<kernels::MoverTile> movers{device};
  Buffer<kernels::PatchTile> patches{device};
  Buffer<kernels::Wrench> wrenches{device};
  Buffer<kernels::Impact> impacts{device};
  Buffer<kernels::Strike> strikes{device};
  Buffer<kernels::Blows> blows{device};
  Buffer<kernels::LoggedImpact> log{device};
  Buffer<kernels::ParticleSum> particle_sums{device};
  Buffer<double> sample_times{device};
  Buffer<kernels::Sample> before{device}, samples{device};
  Buffer<kernels::Ray> ray{device};
  Buffer<std::byte> drawn{device};
  ParticleStorage particles{device, state.particles, host_control};
  GrainStorage grains{device, state.grains, host_control.grains};

 private:
  void reserve_bodies(const model::Model& model);
  void reserve_contacts();
  void write_tables(const model::Model& model);
  void write_tracks(const model::Model& model);
};

}  // namespace clatter::world
