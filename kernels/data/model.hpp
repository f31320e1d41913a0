// What is in a world. The host writes it between frames, and no stage of a step changes it.
#pragma once

#include "kernels/core/array.hpp"
#include "kernels/data/actions.hpp"
#include "kernels/data/bodies.hpp"
#include "kernels/data/contacts.hpp"
#include "kernels/data/grains.hpp"
#include "kernels/data/mechanisms.hpp"
#include "kernels/data/particles.hpp"
#include "kernels/data/probes.hpp"
#include "kernels/data/shapes.hpp"

namespace clatter::kernels {

/// How pairs are found.
enum class BroadPhaseKind : int { grid, sweep_and_prune, all_pairs };

/// For bodies in free flight.
enum class IntegratorKind : int { verlet, euler, midpoint, rk4 };

struct ParticleModel {
  int enabled;  // 1 when some body has surface particles or probes
  Array<ParticleSurface> surfaces;
  Array<SurfaceParticle> particles;
  Array<SurfaceCluster> clusters;
  Array<int> cells;
};

struct ProbeModel {
  int enabled;  // 1 when some body has probes. The first set is then that of boxes
  Array<ProbeSet> sets;
  Array<Probe> probes;
  Array<ProbeNode> nodes;
  Array<BrickSite> sites;
  Array<Brick> bricks;
};

struct GrainModel {
  int count, group_count, cluster_count, bucket_count, material_count;
  float skin;  // a collision step ends when a grain has travelled half of it
  float largest_diameter;
  int rolls;   // 1 when some mix has rolling friction
  int sticks;  // or adhesion
  Array<GrainMix> mixes;
  Array<SoftSite> sites;
  int sink_count;
  Array<Sink> sinks;
};

struct Model {
  vec3 gravity;
  float heaviest;            // the mass of the heaviest body that moves, or 1
  float least_middle_depth;  // of any body that moves
  float tolerance;           // how far a structure may sink, in sizes
  int step_rate;             // frames a second
  int fixed_substeps;        // zero to choose them
  int least_substeps;        // that the grains need
  int sleep;
  int has_belts;
  int match_by_lattice;  // 1 for shape matching particle by particle
  IntegratorKind method;
  BroadPhaseKind search;
  int bucket_count;  // of the grid
  double cell_size;  // of its level 0
  int plane_count, action_count, override_count, pocket_count, track_count;

  int new_voxelization;  // the one that the `voxelize` stage fills in
  Array<Voxelization> voxelizations;
  Array<vec3> lattice, edge_particles;
  Array<Cluster> clusters;
  Array<FeatureEdge> feature_edges;
  Array<Triangle> triangles;
  Array<BvhNode> nodes;

  Array<BodyModel> bodies;
  Array<int> planes;
  Array<Pocket> pockets;
  Array<ContactMaterial> materials;
  Array<MaterialOverride> overrides;
  Array<Action> actions;    // sorted by body, then by start
  Array<Command> commands;  // by body; null until a batch has given one
  Array<Track> tracks;
  Array<Waypoint> waypoints;
  ParticleModel particles;
  ProbeModel probes;
  GrainModel grains;
  JointTables joints;
};

CLATTER_KERNEL bool has_actions(const Model& model) {
  return model.action_count > 0 || model.commands.start != nullptr;
}

CLATTER_KERNEL float step_time_of(const Model& model) { return 1.0F / static_cast<float>(model.step_rate); }

/// How many beats have begun before that frame. A beat lasts frame_time, and begins with the first frame that may.
CLATTER_KERNEL long long beats_before(long long frame, int step_rate) {
  return frame == 0 ? 0 : (frame - 1) * frame_rate / step_rate + 1;
}

/// Whether a beat begins with the frame. What waits for some time counts those, and so does not depend on the step
/// rate.
CLATTER_KERNEL bool is_beat(long long frame, int step_rate) {
  return step_rate == frame_rate || beats_before(frame + 1, step_rate) > beats_before(frame, step_rate);
}

}  // namespace clatter::kernels
