// What lasts from frame to frame. Records are hashed and compared as bytes, so none may have padding.
#pragma once

#include "kernels/constants.hpp"
#include "kernels/math.hpp"

#ifndef __CUDACC__
#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wpadded"
#endif

namespace clatter::kernels {

inline constexpr int nobody = 0x7fffffff;

enum class ShapeKind : int { box, sphere, plane, clump, torus, capsule, cylinder, mesh };

/// The particles of a shape, in coordinates from -1 to 1 that each body scales by its half extents.
struct Voxelization {
  ShapeKind kind;
  ivec3 cells;
  int first_lattice, lattice_count;  // particles that fill the volume and carry the mass
  int first_edge, edge_count;        // particles of radius zero along sharp edges
  int first_cluster, cluster_count;
  Key spread[3];  // sum of (coordinate x cells)^2 over the lattice

  // The shapes after `plane` are prepared on the host, at their true size. Their lattice covers the surface alone.
  int first_strut, strut_count, first_strut_node;
  int first_facet, first_facet_node;
  float spacing, most_inset;
  float drawn_radius;
  vec3 mean;       // of the lattice
  mat3 whitening;  // takes the lattice, less its mean, to second moments of 1
};

/// A line of contact particles. They are placed along it as they are needed, and between two of them if that is
/// where the other body is nearest.
struct Strut {
  enum Kind : int {
    line,    // with equal ends, a single particle
    edge,    // a line whose ends are other struts
    circle,  // about the y axis, through ends[0]
    shaft,   // a cylinder's axis, whose ends are not round
  };
  vec3 ends[2];
  vec3 outward[2];  // a particle of radius r at end - r x outward touches the faces there from inside
  float radius;     // where `outward` is zero
  Kind kind;
};

/// A triangle of a solid, anticlockwise from outside; or of a shell, which reaches `rounding` to both sides.
struct Facet {
  vec3 a, b, c;
  float rounding;
  vec3 normal;
};

/// Of a tree of boxes over struts or facets. With a count of zero, its children are at `first` and `first + 1`.
struct Node {
  vec3 low;
  int first;
  vec3 high;
  int count;
};

/// A run of neighbouring particles on one edge. It shares its last particle with the next run.
struct Cluster {
  vec3 centre;
  vec3 span;  // from the centre to the last particle
  int first, count;
  int edge;
  unsigned faces;  // bit 2 x axis + (1 if positive) for the two faces that meet at the edge
};

/// What never changes about a body. Its frame is that of its centre of mass and principal axes.
/// A plane is the half-space y < 0 of its own frame.
struct BodyModel {
  ShapeKind kind = ShapeKind::box;
  int voxelization = 0;
  int material = 0;
  vec3 half{0};      // half extents; a sphere's radius three times
  float radius = 0;  // of the bounding sphere
  float size = 0;    // the length that tolerances are shares of
  float mass = 0;
  float moment = 0;  // the largest principal moment
  vec3 inertia{0};   // principal moments over `moment`
  float linear_damping = 0, angular_damping = 0;
  unsigned colour = 0;              // as Instance has it
  int track = nobody;               // of a kinematic body
  unsigned group = 1, ignores = 0;  // collision groups: one bit, and a set of them
  int surface = nobody;             // its surface particles, if it collides by them
};

/// A soft body is its grains. Its record only sums them up.
enum class Mode : int { awake, asleep, fixed, removed, soft };

struct Body {
  dvec3 position;
  dquat orientation;
  vec3 velocity;      // leapfrog: `lag` seconds behind the position
  vec3 spin;          // angular momentum over BodyModel::moment, in the world frame
  vec3 acceleration;  // in the last substep
  vec3 spin_rate;
  vec3 impulse;  // contact impulse over mass, since the frame began
  float lag;
  float load;    // the weight that it passes down, its own included (N)
  float strain;  // sag of the stack from its top down to here, in sizes, over h^2
  float need;    // substeps that its load asks for; it keeps them while asleep, since it may wake in mid-frame
  int group;     // of a soft body's grains; once it is removed, the pocket that took it, or nobody
  Mode mode;
  int island;  // while asleep: the lowest body of its island
  int quiet_frames;
  unsigned woken;  // the last tick that woke the island named after this body
};

/// Bounds with slack. While every body stays inside its own, the list of pairs is complete.
struct Bounds {
  dvec3 low, high;
};

/// Two points, one of each surface, that press on each other. A ball gives its centre.
struct PatchPoint {
  vec3 on_first, on_second;  // each in its body's frame
  float depth;               // negative while apart
  float rest_offset;         // the depth at which its spring is slack
};

/// Two bodies whose bounds overlap. `first` is the rounder or the smaller.
struct Pair {
  Key key;  // lower body, higher body
  int first, second;
  float slop;
  int active;  // how many of its patches take part in this tick

  vec3 built_position;  // of the first in the second's frame, when the patches were built
  quat built_orientation;
  float built_margin;  // negative until then
  float clearance;     // they were at least this far apart
  unsigned refreshed;  // the last tick that looked at them

  int patch_count;
  int first_patch, room;  // in the pool. Threads take places as they come, so no result may depend on them
  int unused;
};

/// The contacts of a pair that share a normal. A convex pair has one patch at most.
struct Patch {
  int first, second;  // as in the pair
  int active;         // 1 when it is near enough to take part in this tick
  int askew;          // 0 when its bodies are square to each other, as in a tower
  float weight;       // its claim on each body's stiffness (kg)
  float friction, restitution, rolling_friction;
  float slop;

  int count;     // of points
  int flipped;   // 1 when the particles are the second's and the field is the first's
  int feature;   // which face or pair of edges gave the normal
  int curved;    // 1 when a ball meets a ball, an edge or a corner
  vec3 normal;   // out of the field's body, in its frame
  vec3 edge;     // direction of the edge that a ball meets, else zero
  vec3 bend;     // where a circle rolls: its tangent x sqrt(radius of curvature), in the particles' frame
  vec3 lift;     // from a point to the centre of its particle
  float radius;  // of the particles
  PatchPoint points[patch_points];

  float stiffness;  // of one point (N/m)
  vec3 stretch;     // friction force on the first body, over `stiffness`
  float twist;      // likewise about the normal
  vec3 roll;        // rolling torque on the first body, over `stiffness`
};

struct Surface {
  float friction, restitution, rolling_friction;
};

/// Replaces the mixing rules for two materials. A negative value leaves that rule in force.
struct SurfaceOverride {
  Key materials;  // lower, higher
  Surface surface;
  int unused;
};

struct Pocket {
  dvec3 centre;
  double radius;
};

enum class ActionKind : int { force, pull, remove, grip, torque };

struct Action {
  double start, end;  // in frames
  int body;
  ActionKind kind;
  vec3 vector;      // the force, the torque or the velocity
  vec3 point;       // where a force or a grip acts, in the body's frame
  float max_force;  // of a pull or a grip
  int unused;
  vec3 angular_velocity{0};  // of a grip
  float max_torque = 0;
  vec3 axis_force{runaway}, axis_torque{runaway};  // further limits, by axis; a servo is a grip with these alone
};

/// A pose of the shape's own frame.
struct Waypoint {
  double time;  // in frames
  dvec3 position;
  dquat orientation;
};

/// How a kinematic body moves. With no waypoints it keeps its velocities.
struct Track {
  int body;
  int first, count;  // of its waypoints
  int loop, smooth;
  float top_speed;  // of any point of the body, anywhere on the path
  dvec3 centre;     // where the body's frame lies in the shape's
  dquat axes;
};

/// The choice of substeps per frame.
struct Ladder {
  int substeps;
  int calm_frames;   // in a row, in which fewer would have done
  float calm_need;   // the most that those frames needed
  float pressed[2];  // substeps that the deepest spring asked for at the end of the last two frames
  float leeway;      // how many times further than the others an askew patch may sink
  int exceeded;      // frames in a row for which the top has not been enough; it stays once at too_soft_frames
  int resting;       // 1 when nothing was awake in the last tick, and no new pair has been found since
};

}  // namespace clatter::kernels

#ifndef __CUDACC__
#pragma GCC diagnostic pop
#endif
