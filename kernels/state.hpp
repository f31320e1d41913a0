// Everything that a kernel can reach: the lasting records, and the working memory of one tick.
// A tick is a run of substeps between two collision passes; a frame has one or more.
#pragma once

#include "kernels/grain_records.hpp"
#include "kernels/lanes.hpp"
#include "kernels/particle_state.hpp"
#include "kernels/records.hpp"

namespace clatter::kernels {

/// What a substep needs to know. It is constant through a tick.
struct Pace {
  float h;                     // seconds
  float impact_step;           // closing by more than this in a substep is an impact
  int substeps;                // in the frame
  int first, last;             // the tick starts at one substep and stops before the other at the latest
  int movers, patches, lists;  // how many take part. Contacts are numbered with the patches first
  int flat_lists;              // which come first among the lists
};

/// Counts and flags. They stay on the device through a frame, and the host reads them once at its end.
struct Control {
  Ladder ladder;
  unsigned tick;  // counts up from 1
  int pair_count;
  int pair_side;     // which of the two buffers of pairs, and of patches, is current
  int pool_used;     // above the capacity when the host has to grow the pool of patches
  int pool_refused;  // see take_places
  int rebuild;       // 1 when the list of pairs is out of date
  int removal;       // 1 when a body has gone and its neighbours have not been told

  int substep;      // within the frame
  int halted;       // 1 when the rest of the queued ticks must do nothing
  int finished;     // 1 when the frame is complete
  int broken;       // the first body whose state ran away, or nobody
  Key pairs_found;  // above the capacity when the host has to grow the buffers
  Key grid_levels;  // bit n is set when a body lives in the cells of level n
  Key next_action;  // bits of the time at which an action next starts or ends
  int sort_count, scan_count;
  unsigned top_speed, need, pressed;  // bits of maxima over the bodies
  int woke, unsettled, drowsy, askew;
  Pace pace;
  int spent;      // 1 when a body has used up its allowance
  int queued[2];  // lengths of the two impact queues
  int pocketed;   // 1 when a pocket has taken a body in this frame
  int logged;     // impacts in this frame; above the capacity when the log is too short
  ParticleControl particles;
  GrainControl grains;
};

/// Where a body lives in the grid.
struct Cell {
  ivec3 index;
  int level;
};

/// A body's part in the pair list: `ends[first..last)` holds 2 x pair + (1 if it is the second).
struct Span {
  int first, last;
};

/// Per body, for one tick.
struct Working {
  float allowance;  // how far any point of it may travel
  float speed;      // of its fastest point
  unsigned threat;  // bits of the speed of the fastest body that may strike it
  int listed;       // how many of its pairs are in `live_ends`
  float mobility;   // largest eigenvalue of its contacts' weights over its mass matrix
  float support;    // k h^2 of the contacts that hold it up
  float load, strain;
  int jumbled;                     // 1 when it lies askew on another moving body
  int parent, restless, grounded;  // islands
  Key grain_load;  // in fixed point: the mass of the grains beside it, over its own mass as they feel it
};

/// An awake body's motion since the tick began. Offsets from a double-precision pose keep floats exact enough.
struct Motion {
  Row shift, turn, velocity, angular_velocity;
};

/// Sums over a contact's points, from a body's centre and in its axes.
struct ArmMoments {
  vec3 sum{0}, squares{0}, products{0};  // products: yz, zx, xy
  vec3 stiffness{1};                     // of the points along each axis, at most, over that along the normal
};

/// A patch or a list of particles: where two bodies touch, or soon may, along one normal.
struct ContactSummary {
  int first = 0, second = 0;  // as in the pair
  int flipped = 0;            // 1 when the particles are the second's and the field is the first's
  float points = 0;           // how many equal springs it counts as
  float weight = 0;           // each one's claim on each body's stiffness (kg)
  float most_leeway = 1;
  float peak_leeway = 1;  // the least that its deepest point gets
  float friction = 0, restitution = 0;
  float depth = 0, compression = 0;  // the greatest
  float load = 0;                    // the force of its springs (N)
  int askew = 0;
  int carried = nobody;  // the body that rests on the other here
  vec3 normal{0};        // from the second body to the first, in the world's axes
  ArmMoments arms[2]{};  // of the first and the second
  int mover[2]{};        // of the particles' body and the field's
  int queued = 0;        // 1 while it waits for the impact pass
};

/// What one contact does to one body.
struct alignas(32) Wrench {
  Row force, torque;
};

/// Eight awake bodies. Mover 0 stands in for everything that does not move.
struct MoverTile {
  IndexColumn self, body, first_wrench, last_wrench;
  VectorColumn orientation;  // when the tick began: x, y, z
  Column orientation_w;
  VectorColumn spin, inertia, inverse_inertia;
  Column inverse_mass, inverse_moment;
  VectorColumn applied;  // gravity and forces, over mass
  Column linear_damping, angular_damping;
  VectorColumn acceleration, spin_rate, impulse;
  Column lag, allowance, sweep;   // sweep: how far its surface moves per radian
  Column pull_limit, pull_speed;  // the limit is an acceleration; zero when nothing pulls
  VectorColumn pull_direction;
  Column grip_force, grip_torque;  // limits, over mass and over moment; zero when nothing grips
  VectorColumn grip_arm, grip_velocity, grip_angular_velocity;
  VectorColumn axis_force, axis_torque;
  Column pushed;  // 1 when there is a torque, or a force acts off its centre
  VectorColumn torque;
  VectorColumn lever[3];  // sum of arm x force component, per component
};

/// Eight patches, in the world's axes as they were when the tick began.
/// Side 0 owns the particles, and side 1 the field.
struct PatchTile {
  IndexColumn mover[2], wrench[2];
  VectorColumn normal, between;  // between: from the centre of side 1 to that of side 0
  VectorColumn arm[patch_points];
  Column depth[patch_points], last_depth[patch_points], rest_offset[patch_points];
  Column stiffness, shear, friction, radius;  // shear: tangential over normal stiffness; radius: of the particle
  Column lever_share;                         // the lever of even pressure over that of its points
  Column relaxation;                          // share of the way that a rest offset relaxes in a substep
  VectorColumn stretch;
  Column twist;
  Column reach;  // of a curved patch: from its pivot to the ball's centre; -1 when `edge` holds a bend; else zero
  Column rolling_lever, rolling_stiffness;
  VectorColumn edge, roll;
};

struct Impact {
  Key bid;  // zero for none
  vec3 normal;
  vec3 arm[2];
  float time;  // into the substep
};

struct LoggedImpact {
  double time;  // in frames
  dvec3 point;
  vec3 normal, impulse;  // on the first body
  int first, second;
};

struct Strike {
  Key bid;      // the best of this round
  int substep;  // of its last impact
  float time;
};

/// The impulses on a kinematic body in this tick, over its mass and in fixed point, since many may strike it at once.
struct Blows {
  Key sum[3];
};

/// A body at an instant.
struct Sample {
  dvec3 position;
  dquat orientation;
  vec3 velocity, angular_velocity, impulse;
  Mode mode;
};

/// Sums over a share of a body's lattice, of displacement and of displacement x rest offset.
struct ParticleSum {
  vec3 shift;
  mat3 moment;
};
inline constexpr int particle_sums = 32;  // per body: one warp

struct Ray {
  dvec3 origin, direction;
  double reach;
  Key nearest;  // bits of the distance, then the body
  double distance;
  dvec3 normal;
};

/// Where a body's frame lies in its shape's.
struct Offset {
  vec3 centre;
  quat axes;
};

/// Where a renderer wants its data.
struct Drawing {
  const Offset* offsets;
  dvec3 origin;
  void* target;
  int count;
  int bodies;  // whose particles are counted
  int placed;  // bodies whose bounds and spans are valid
};

/// How pairs are found.
enum class Search : int { grid, sweep_and_prune, all_pairs };

/// For bodies in free flight.
enum class Method : int { verlet, euler, midpoint, rk4 };

/// The substep loop is built apart for each of these, so that a plain world does not pay in registers for the others.
enum class Loop : int { plain, with_particles, with_grains, general };

constexpr bool has_particles(Loop loop) { return loop == Loop::with_particles || loop == Loop::general; }
constexpr bool has_grains(Loop loop) { return loop == Loop::with_grains || loop == Loop::general; }

/// The one argument of every launch.
struct State {
  vec3 gravity;
  int fixed_substeps;  // zero to choose them
  int sleep;
  int by_particles;
  Method method;
  Search search;
  double frame;      // frames completed
  double cell_size;  // of level 0
  int body_count, plane_count, action_count, override_count, sample_count, pocket_count, track_count;
  int log_capacity;  // zero for no log
  int pair_capacity, pool_capacity, bucket_count;
  int least_substeps;  // that the grains need
  Key pair_limit;
  int new_voxelization;
  int only_stage;  // for Frame: 0 to run it whole, else the one stage of its first tick to run, counted from 1
  Drawing drawing;

  Voxelization* voxelizations;
  vec3* lattice;
  vec3* edge_particles;
  Cluster* clusters;
  const Strut* struts;
  const Facet* facets;
  const Node* nodes;
  const BodyModel* models;
  const int* planes;
  const Pocket* pockets;
  const Surface* surfaces;
  const SurfaceOverride* overrides;
  const Action* actions;  // sorted by body, then by start
  const Track* tracks;
  const Waypoint* waypoints;

  Control* control;
  Body* bodies;
  Bounds* bounds;
  Pair* pair_buffers[2];
  Patch* pools[2];
  Span* spans;
  int* ends;

  Working* working;
  int* live_ends;  // as `ends`, but only those with contacts in this tick, and by contact_slot
  Cell* cells;
  int* buckets;
  Key* residents;  // bucket, body; sorted
  Key* keys;
  Key* sorted;
  int* tally;
  int* offsets;  // exclusive sums of `tally`
  int* active;   // where this tick's contacts are: in the pool of patches, or among the lists
  ContactSummary* summaries;
  Motion* motions;
  MoverTile* movers;
  PatchTile* patches;
  Wrench* wrenches;
  int* wrench_contact;
  int* queues[2];
  Impact* impacts;
  Strike* strikes;
  Blows* blows;  // by track
  LoggedImpact* log;
  ParticleSum* particle_sums;
  const double* sample_times;  // shares of the frame, ascending
  Sample* before;
  Sample* samples;
  Ray* ray;
  ParticleState particles;
  GrainState grains;

  CLATTER_KERNEL Pair* pairs() const { return control->pair_side == 0 ? pair_buffers[0] : pair_buffers[1]; }
  CLATTER_KERNEL Pair* spare_pairs() const { return control->pair_side == 0 ? pair_buffers[1] : pair_buffers[0]; }
  CLATTER_KERNEL Patch* pool() const { return control->pair_side == 0 ? pools[0] : pools[1]; }
  CLATTER_KERNEL Patch* spare_pool() const { return control->pair_side == 0 ? pools[1] : pools[0]; }
  CLATTER_KERNEL ParticleList* lists() const {
    return control->pair_side == 0 ? particles.list_buffers[0] : particles.list_buffers[1];
  }
  CLATTER_KERNEL ParticleList* spare_lists() const {
    return control->pair_side == 0 ? particles.list_buffers[1] : particles.list_buffers[0];
  }
  CLATTER_KERNEL ParticleTile* tiles() const {
    return control->particles.side == 0 ? particles.pools[0] : particles.pools[1];
  }
  CLATTER_KERNEL ParticleTile* spare_tiles() const {
    return control->particles.side == 0 ? particles.pools[1] : particles.pools[0];
  }
  /// By its number among those that take part in this tick.
  CLATTER_KERNEL Patch& patch(int index) const { return pool()[active[index]]; }
  CLATTER_KERNEL bool awake(int body) const { return bodies[body].mode == Mode::awake; }
  CLATTER_KERNEL bool kinematic(int body) const { return models[body].track != nobody; }
  /// Whether forces move it in this tick.
  CLATTER_KERNEL bool yields(int body) const { return awake(body) && !kinematic(body); }
};

constexpr int list_capacity(const State& s) { return s.particles.enabled != 0 ? 2 * s.pair_capacity : 0; }
constexpr int contact_capacity(const State& s) { return s.pool_capacity + list_capacity(s); }
/// Two for each contact and one for each body's grains; then one for each lane, which sides that do not move write to.
constexpr int wrench_capacity(const State& s) { return 3 * contact_capacity(s) + tile_width + s.body_count; }

/// The arrays that the substep loop works on. Every tick writes them afresh, so they can live in shared memory.
struct LoopBytes {
  std::size_t movers, motions, patches, wrenches;

  constexpr explicit LoopBytes(const State& s)
      : movers(sizeof(MoverTile) * tiles_for(s.body_count + 1)),
        motions(sizeof(Motion) * tile_width * tiles_for(s.body_count + 1)),
        patches(sizeof(PatchTile) * tiles_for(s.pool_capacity)),
        wrenches(sizeof(Wrench) * wrench_capacity(s)) {}
  [[nodiscard]] constexpr std::size_t total() const { return movers + motions + patches + wrenches; }
};

/// What one element of a loop costs. The CPU uses it to tell whether the loop pays for threads.
enum class Cost : int { light, heavy };

/// A stage is a struct with a `label` and a `run(team, state)`, which every thread of the team executes.
/// The team has these members; each but `read` ends with a barrier.
///
///   for_each(count, [cost,] f)        f(i) for each i, in any order
///   for_lanes<Pass>(count, s, pace)   Pass::run<T>(s, pace, i) over whole tiles, with the back end's lane type
///   for_lists<Pass>(a, b, s, pace)    Pass::run(group, s, pace, i) for the lists of particles from a to before b.
///                                     The group is a LaneGroup, or eight threads that do the same
///   once(f)                           f() on one thread
///   read(value)                       a value that steers the team. The very next phase must not change it,
///                                     because a slow thread may still be reading.

CLATTER_KERNEL bool is_moving(Mode mode) { return mode == Mode::awake || mode == Mode::asleep; }
/// Whether forces can move it, awake or not.
CLATTER_KERNEL bool is_dynamic(const State& s, int body) {
  return is_moving(s.bodies[body].mode) && !s.kinematic(body);
}
/// Whether users get its state.
CLATTER_KERNEL bool is_reported(Mode mode) { return is_moving(mode) || mode == Mode::soft; }

CLATTER_KERNEL vec3 angular_velocity_of(const quat& orientation, const vec3& spin, const vec3& inertia) {
  return rotate(orientation, rotate(reversed(orientation), spin) / inertia);
}

CLATTER_KERNEL vec3 angular_velocity_of(const Body& body, const BodyModel& model) {
  return angular_velocity_of(quat(body.orientation), body.spin, model.inertia);
}

/// Brings leapfrog's velocities up to the time of the position.
CLATTER_KERNEL Sample sample_of(const Body& body, const BodyModel& model) {
  const vec3 spin = body.spin + body.spin_rate * body.lag;
  return {.position = body.position,
          .orientation = body.orientation,
          .velocity = body.velocity + body.acceleration * body.lag,
          .angular_velocity = angular_velocity_of(quat(body.orientation), spin, model.inertia),
          .impulse = body.impulse,
          .mode = body.mode};
}

/// How far the surface moves per radian, as far as collision can tell: a ball's spin changes nothing.
CLATTER_KERNEL float sweep_of(const BodyModel& model) { return model.kind == ShapeKind::sphere ? 0.0F : model.radius; }

CLATTER_KERNEL int owner_of(const ContactSummary& contact) {
  return contact.flipped != 0 ? contact.second : contact.first;
}
CLATTER_KERNEL int field_of(const ContactSummary& contact) {
  return contact.flipped != 0 ? contact.first : contact.second;
}

/// Round shapes have no surface particles: their patches are exact, and particles would make them bumpy.
CLATTER_KERNEL bool has_lists(const BodyModel* models, const Pair& pair) {
  return models[pair.first].surface != nobody &&
         (models[pair.second].surface != nobody || models[pair.second].kind == ShapeKind::plane);
}
CLATTER_KERNEL bool has_lists(const State& s, const Pair& pair) {
  return s.particles.enabled != 0 && has_lists(s.models, pair);
}
/// A pair that lies deep in each other has patches, and empty lists, until it has been eased apart.
CLATTER_KERNEL bool uses_particles(const State& s, const Pair& pair) {
  return has_lists(s, pair) && pair.patch_count == 0;
}

// One scan numbers the movers, their wrenches and the contacts. These are the three parts of its array.
// The last has a slot for each pair's patches. In a world with particles, two more runs of slots follow: for flat
// lists, and for the others. So contacts of one kind are numbered together, and fill the lanes together.
CLATTER_KERNEL int mover_part(const State& /*s*/, int body) { return body; }
CLATTER_KERNEL int wrench_part(const State& s, int body) { return s.body_count + body; }
CLATTER_KERNEL int contact_part(const State& s, int slot) { return 2 * s.body_count + slot; }
CLATTER_KERNEL int contact_slot(const State& s, const Pair& pair, int index) {
  if (!uses_particles(s, pair)) return index;
  return (s.lists()[2 * index].flat != 0 ? 1 : 2) * s.control->pair_count + index;  // NOLINT(*-implicit-widening-*)
}
constexpr int slot_count(const State& s, int pairs) { return s.particles.enabled != 0 ? 3 * pairs : pairs; }
constexpr int tally_length(const State& s, int pairs) { return 2 * s.body_count + slot_count(s, pairs) + 1; }

CLATTER_KERNEL int mover_index(const State& s, int body) {
  return s.awake(body) ? 1 + s.offsets[mover_part(s, body)] : 0;
}
CLATTER_KERNEL int wrench_index(const State& s, int body) {
  return s.offsets[wrench_part(s, body)] - s.offsets[wrench_part(s, 0)];
}
/// The number of the slot's first contact among those that take part in this tick.
CLATTER_KERNEL int contact_index(const State& s, int slot) {
  return s.offsets[contact_part(s, slot)] - s.offsets[contact_part(s, 0)];
}
/// The side of a contact that does not move writes here, beyond the wrenches that anyone reads.
CLATTER_KERNEL int idle_wrench(const State& s, int contact) { return wrench_index(s, s.body_count) + contact; }

inline constexpr float grain_load_unit = 65536;

CLATTER_KERNEL float grain_load_of(const State& s, int body) {
  return static_cast<float>(s.working[body].grain_load) / grain_load_unit;
}

/// The time at which the current tick begins, in frames.
CLATTER_KERNEL double now_of(const State& s) {
  return s.frame + static_cast<double>(s.control->substep) / s.control->ladder.substeps;
}

}  // namespace clatter::kernels
