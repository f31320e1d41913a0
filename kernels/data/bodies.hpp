// The records of a body: what never changes, what lasts from frame to frame, and its form in the substep loop.
#pragma once

#include <array>

#include "kernels/core/lanes.hpp"
#include "kernels/data/shape_kinds.hpp"

namespace clatter::kernels {

/// What never changes about a body. Its frame is that of its centre of mass and principal axes.
/// A plane is the half-space y < 0 of its own frame.
struct BodyModel {
  ShapeKind kind = ShapeKind::box;
  int voxelization = 0;
  int material = 0;
  vec3 half{0};            // half extents; a sphere's radius three times
  float radius = 0;        // of the bounding sphere
  float size = 0;          // the length that tolerances are shares of
  int track = no_index;    // of a kinematic body
  int surface = no_index;  // a box's surface particles, if it meets boxes and planes by them
  int probes = no_index;   // of a shape that is not simple
  vec3 middle{0};          // a point inside it
  float middle_depth = 0;  // how far that is from its surface
  float mass = 0;
  float moment = 0;  // the largest principal moment
  vec3 inertia{0};   // principal moments over `moment`
  float linear_damping = 0, angular_damping = 0;
  unsigned colour = 0;              // as Instance has it
  unsigned group = 1, ignores = 0;  // collision groups: one bit, and a set of them
  unsigned assembly = 0;            // bodies that share one pass through each other, unless it is zero
  int may_probe = 0;                // 0 in a world that uses patches alone
  vec3 belt{0};                     // the velocity of its surface against itself
};

/// As BodyModel::ignores, for a body that touches nothing.
inline constexpr unsigned all_groups = ~0U;

/// A soft body is its grains. Its record only sums them up.
enum class BodyMode : int { awake, asleep, fixed, removed, soft };

/// What has been done to a body between two frames.
enum Edit : int {
  retuned = 1,    // its mass or its material has changed
  displaced = 2,  // it has been put somewhere else, so its contacts mean nothing
};

struct Body {
  dvec3 position;
  dquat orientation;
  BodyMode mode;
  vec3 velocity;          // leapfrog: `velocity_time_offset` seconds behind the position
  vec3 angular_momentum;  // over BodyModel::moment, in the world's axes
  vec3 acceleration;      // in the last substep
  vec3 angular_momentum_rate;
  // Of its contacts since the frame began: over its mass and its moment, unless it is static.
  vec3 impulse, angular_impulse;
  float velocity_time_offset;
  float load;               // the weight that it passes down, its own included (N)
  float strain;             // sag of the stack from its top down to here, in sizes, over h^2
  float required_substeps;  // by its load. They count while it sleeps, since it may wake in mid-frame
  int group;                // of a soft body's grains; once it is removed, the pocket that took it, or no_index
  int island;               // while asleep: the lowest body of its island
  int quiet_frames;
  unsigned woken;                // the last collision step that woke the island named after this body
  vec3 quiet_shift, quiet_turn;  // in the present half of its quiet frames
  float burden;  // the greatest weight that bears on it, from any side and through any chain of contacts (N)
  unsigned required_for_depth;  // bits of the substeps that its springs asked for when it was last awake
  int tumbled;                  // 1 once it has fallen freely. Until then it may be part of a structure
  int edited;                   // an Edit, or 0. It holds until the next collision step is over
  int unused;
};

CLATTER_KERNEL bool is_moving(BodyMode mode) { return mode == BodyMode::awake || mode == BodyMode::asleep; }
/// Whether users get its state.
CLATTER_KERNEL bool is_reported(BodyMode mode) { return is_moving(mode) || mode == BodyMode::soft; }

CLATTER_KERNEL vec3 angular_velocity_of(const quat& orientation, const vec3& angular_momentum, const vec3& inertia) {
  return rotate(orientation, rotate(reversed(orientation), angular_momentum) / inertia);
}

CLATTER_KERNEL vec3 angular_velocity_of(const Body& body, const BodyModel& model) {
  return angular_velocity_of(quat(body.orientation), body.angular_momentum, model.inertia);
}

/// The mean force of its contacts over `time`, and their torque. It takes a Body or a Sample.
template <class Record>
CLATTER_KERNEL std::array<dvec3, 2> contact_load(const Record& body, const BodyModel& model, double time) {
  const bool scaled = body.mode != BodyMode::fixed;
  return {dvec3(body.impulse) * ((scaled ? model.mass : 1) / time),
          dvec3(body.angular_impulse) * ((scaled ? model.moment : 1) / time)};
}

/// Whether it has a surface that others can touch. A soft body's is that of its grains.
CLATTER_KERNEL bool is_solid(BodyMode mode) { return is_moving(mode) || mode == BodyMode::fixed; }

/// How far the surface moves per radian, as far as collision can tell: a ball's spin changes nothing.
CLATTER_KERNEL float sweep_radius_of(const BodyModel& model) {
  return model.kind == ShapeKind::sphere ? 0.0F : model.radius;
}

/// Bounds with slack. While every body stays inside its own, the list of pairs is complete.
struct Bounds {
  dvec3 low, high;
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

/// Per body, for one collision step.
struct BodyScratch {
  float motion_margin;  // how far any point of it may travel
  float speed;          // of its fastest point, with `drive`
  float mobility;       // largest eigenvalue of its contacts' weights over its mass matrix
  vec3 angular_velocity;
  float drive;                 // the speed that a pull, a grip or a path may give it
  unsigned neighbour_speed;    // bits of the speed of the fastest body that may strike it
  int listed;                  // how many of its pairs are in `live_ends`
  float support;               // k h^2 of the contacts that hold it up
  float near_support;          // of the nearest of them alone
  float nearest_support;       // the least depth that counts as near
  float load, strain, burden;  // the next estimates of those in Body
  float hung_load;             // the weight that its joints put on it (N)
  float hinge_leverage;        // see solver/hinges.hpp
  int is_new;                  // 1 when it has been placed, and has not been through a frame
  int in_heap;                 // 1 when it lies misaligned on another moving body, and one of the two has tumbled
  int parent;                  // in the union-find of islands
  int stays_awake,
      grounded;    // of the island that it is the root of: 1 when a body is not quiet; when one rests on ground
  Key grain_load;  // in fixed point: the masses of the grains beside it, each over its effective mass at that point
};

/// An awake body's motion since the collision step began. As an offset from a pose in doubles, it can be in floats.
struct Motion {
  Row shift, turn, velocity, angular_velocity;
};

/// Eight awake bodies. Solver body 0 stands in for everything that does not move.
struct SolverBodyTile {
  IndexColumn self, body;  // its index among the solver's bodies, and among the world's
  IndexColumn first_wrench, last_wrench;
  VectorColumn orientation;  // when the collision step began: x, y, z
  Column orientation_w;
  VectorColumn angular_momentum, inertia, inverse_inertia;
  Column inverse_mass, inverse_moment;
  VectorColumn applied;  // gravity and forces, over mass
  Column linear_damping, angular_damping;
  VectorColumn acceleration, angular_momentum_rate, impulse, angular_impulse;
  Column velocity_time_offset, motion_margin, sweep_radius;
  Column pull_limit, pull_speed;  // the limit is an acceleration; zero when nothing pulls
  VectorColumn pull_direction;
  Column grip_force, grip_torque;  // limits, over mass and over moment; zero when nothing grips
  VectorColumn grip_arm, grip_velocity, grip_angular_velocity;
  VectorColumn axis_force, axis_torque;
  Column pushed;  // 1 when there is a torque, or a force acts off its centre
  VectorColumn torque;
  VectorColumn lever[3];  // sum of arm x force component, per component
};

/// Copies what the substep loop needs of a body's model. Forces do not move one that is not `dynamic`.
CLATTER_KERNEL void set_model(SolverBodyTile& tile, const Slot<float>& at, const BodyModel& model, bool dynamic) {
  at.set(tile.inertia, model.inertia);
  at.set(tile.inverse_inertia, 1.0F / model.inertia);
  at.set(tile.inverse_mass, dynamic ? 1 / model.mass : 0.0F);
  at.set(tile.inverse_moment, dynamic ? 1 / model.moment : 0.0F);
  at.set(tile.linear_damping, model.linear_damping);
  at.set(tile.angular_damping, model.angular_damping);
  at.set(tile.sweep_radius, sweep_radius_of(model));
}

/// Sums over a share of a body's lattice, of displacement and of displacement x rest position.
struct ParticleSum {
  vec3 shift;
  mat3 moment;
};
inline constexpr int particle_sums = 32;  // per body: one warp

}  // namespace clatter::kernels
