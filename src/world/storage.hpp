// A world's memory on its device: it sizes, fills and reads the arrays of the State.
#pragma once

#include "backend/arrays.hpp"
#include "model/saved.hpp"

namespace clatter::world {

struct PersistentGrains {
  model::NewGrains records;
  std::vector<kernels::GrainGroup> groups;
  std::vector<kernels::GrainLists> lists;
  std::vector<kernels::GrainPair> neighbours;
  std::vector<kernels::GrainBodyContact> body_contacts;
};

struct PersistentLists {
  std::vector<kernels::ParticleList> lists;  // two for each pair; none in a world with no surface particles
  std::vector<kernels::ParticleTile> tiles;
  // As in kernels::ProbePool. Only the records of probes that are not dormant mean anything.
  std::vector<kernels::ProbeTile> probe_tiles;
  std::vector<float> next_timers;
  std::vector<kernels::ListedProbe> records;

  [[nodiscard]] kernels::ProbePool probes() { return {{probe_tiles.data()}, {next_timers.data()}, {records.data()}}; }
  /// Calls visit(entry, its record or null) for each of a list's probes.
  template <class Visit>
  void for_probes(const kernels::ParticleList& list, const Visit& visit) const {
    const kernels::ProbePool pool = const_cast<PersistentLists*>(this)->probes();  // it is only read
    for (int k = 0, i = list.first_tile * kernels::tile_width; k < list.count; ++k, ++i)
      visit(pool.entry(i), pool.dormant(i) ? nullptr : &records[i]);
  }
};

/// Which step group each body is in. It is empty for a world that is one group.
struct Grouping {
  std::vector<int> group_of;  // no_index for a body that does not move, or has been added since the last step
  std::vector<model::Clock> clocks;
};

/// What a step group has in place of its world's tables, in its own numbers.
struct Roster {
  std::vector<kernels::BodyModel> bodies;
  std::vector<int> planes;
  std::vector<int> places;  // as in kernels::Output
};

/// A copy of what lasts from frame to frame.
struct Persistent {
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
  PersistentGrains grains;
  PersistentLists particles;
  Grouping grouping{};
  std::vector<kernels::Command> commands{};
  std::vector<kernels::JointRecord> joints{};
};

kernels::Control first_control();
int buckets_for(std::size_t bodies);

class Storage {
 public:
  explicit Storage(backend::Device& owner);

  /// Brings the device up to date with the model's edits. Shapes are voxelized by the caller.
  void apply(const model::Model& model, const model::Changes& changes);
  /// Makes room for the shapes that come after `done`, and copies those that the host has prepared.
  void write_shapes(const shapes::VoxelPlan& plan, const shapes::VoxelCounts& done);
  /// Before another model's surface particles are sent.
  void forget_surfaces() { sent_ = {}; }
  void set_sample_times(std::span<const double> shares);
  /// Only write_states needs them, so they are sent when it first does.
  void write_offsets(const model::Model& model);

  /// Gives every body a Command that does nothing, unless they have them already.
  void reserve_commands();
  /// Sends the tables unless it has them already, and makes room for the substep loop.
  void write_mechanisms(const std::shared_ptr<const model::JointTables>& tables);
  [[nodiscard]] bool has_mechanisms(const std::shared_ptr<const model::JointTables>& tables) const {
    return joint_tables_ == tables;
  }
  /// As it was before its first frame, but for its bodies and their spans.
  void rewind();

  // These make it a part of another storage's world.
  /// Takes that one's settings, shapes and materials, which may have moved since the last frame.
  void share(const Storage& whole);
  void write_roster(const Roster& roster);
  void write_actions(std::span<const kernels::Action> actions);
  void write_routes(std::span<const model::Route> routes);

  /// Whether a collision step has stopped for want of room.
  [[nodiscard]] bool overflowed() const;
  /// Gives it that room.
  void grow();
  void reserve_pairs(int capacity);
  void reserve_pool(int capacity);
  void reserve_tiles(int capacity);
  /// Counted in tiles too.
  void reserve_probes(int capacity);
  /// Keeps the current lists.
  void reserve_grain_lists(kernels::Key kept_count, kernels::Key neighbour_count, kernels::Key body_contact_count);
  void reserve_log(int capacity);
  void reserve_tally(std::size_t count);

  void scan(const char* label, int capacity) const;
  void upload_control() const { arrays.set(state.group.control, 0, host_control); }
  /// Waits for the device.
  [[nodiscard]] kernels::Control device_control() const { return arrays.at(state.group.control, 0); }
  [[nodiscard]] std::vector<kernels::Body> read_bodies() const {
    return arrays.read(state.bodies, state.group.body_count);
  }
  [[nodiscard]] std::vector<kernels::JointRecord> read_joints() const {
    return arrays.read(state.joints, state.model.joints.count);
  }
  [[nodiscard]] std::vector<kernels::Pair> read_pairs() const {
    return arrays.read(state.pairs.pairs[host_control.pair_side], host_control.pair_count);
  }
  [[nodiscard]] std::vector<kernels::Patch> read_pool() const {
    return arrays.read(state.pairs.pools[host_control.pair_side],
                       std::min(host_control.pool_used, host_control.pool_refused));
  }
  [[nodiscard]] std::vector<kernels::Voxelization> read_shapes(const model::Model& model) const {
    return arrays.read(state.model.voxelizations, model.voxels().voxelizations().size());
  }
  [[nodiscard]] std::vector<kernels::ParticleList> read_lists() const;
  [[nodiscard]] PersistentLists read_persistent_lists() const;
  [[nodiscard]] std::vector<kernels::Grain> read_grains() const {
    return arrays.read(state.grains.all, state.model.grains.count);
  }
  [[nodiscard]] std::vector<kernels::SoftCluster> read_clusters() const;
  /// Its neighbours are those that touch, so it does not depend on when the lists were last made.
  [[nodiscard]] PersistentGrains read_persistent_grains() const;
  [[nodiscard]] Persistent read() const;
  void write(const model::Model& model, const Persistent& persistent);
  /// For the model that it already has, and for the rigid bodies alone.
  void write_records(const Persistent& persistent);

  backend::Device& device;
  backend::Arrays arrays{device};
  kernels::State state{};
  kernels::Control host_control{};                      // as last read; written back at the start of a frame
  kernels::Array<kernels::Body> starts{};               // the bodies as they began, in a batch
  kernels::Array<kernels::JointRecord> joint_starts{};  // likewise
  int placed = 0;  // bodies that have bounds and a span; those added since the last step have none
  backend::Buffer<std::byte> drawn{device};  // what a renderer has asked for, on its way to the host
  struct RayArrays {
    kernels::Array<kernels::BundledRay> rays;
    kernels::Array<kernels::BvhNode> nodes;
    kernels::Array<int> targets;
  } rays{};

 private:
  void reserve_bodies(std::size_t count);
  void reserve_contacts();
  void write_tables(const model::Model& model);

  // In storage_particles.cpp.
  /// Sends those that the device does not have yet.
  void write_surfaces(const shapes::SurfacePlan& plan);
  void reserve_lists(int capacity);
  void write_lists(const PersistentLists& persistent);

  // In storage_grains.cpp.
  void append_grains(const model::GrainModel& grains, const model::NewGrains& added);
  void write_mixes(const std::vector<kernels::GrainMix>& mixes);
  void append_clusters(std::span<const kernels::SoftCluster> added);
  [[nodiscard]] bool grains_overflowed() const;
  void grow_grain_lists();
  /// Returns the control record that goes with them.
  kernels::GrainControl write_grains(const model::GrainModel& grains, const Persistent& persistent);

  struct Sent {
    int surfaces = 0, particles = 0, clusters = 0, cells = 0;
    int sets = 0, probes = 0, nodes = 0, sites = 0, bricks = 0;
  } sent_;
  std::shared_ptr<const model::JointTables> joint_tables_;
  bool has_lists_ = false;
  int site_count_ = 0;
};

}  // namespace clatter::world
