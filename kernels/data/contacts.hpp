// The records of pairs and patches, and the summary that the solver has of any contact.
#pragma once

#include "kernels/core/lanes.hpp"
#include "kernels/data/bodies.hpp"

namespace clatter::kernels {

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
  int active;  // how many of its patches take part in this collision step

  vec3 built_position;  // of the first in the second's frame, when the patches were built
  quat built_orientation;
  float built_margin;  // negative until then
  float clearance;     // they were at least this far apart
  unsigned refreshed;  // the last collision step that looked at them

  int patch_count;
  int first_patch, room;  // in the pool. Threads take places as they come, so no result may depend on them
  int unused;
};

/// What the loops over all pairs need of one. It only saves work, so it is not kept in checkpoints.
struct alignas(16) PairBrief {
  int first, second;
  float slack;  // while this is above their margins, a look at the pair would find that it still has no contact
  float lever;  // how far a turn of the second by a radian can move the first, as the second sees it

  CLATTER_KERNEL Key key() const { return make_key(lesser(first, second), greater(first, second)); }
};

/// How a body has moved in the last collision step.
struct alignas(32) Sweep {
  vec3 shift;
  float angle;
  float turning;  // how far that has moved its surface
  float travel;   // of its middle
  float depth;    // of its middle. It may have gone through something if it has come further
  BodyMode mode;
};

/// A contact is `misaligned` 0 when its bodies are square to each other, as in a tower; this in a heap; and
/// otherwise 1.
inline constexpr int heaped = 2;

/// The contacts of a pair that share a normal. A convex pair has one patch at most.
struct Patch {
  int first, second;  // as in the pair
  int active;         // 1 when it is near enough to take part in this collision step
  int misaligned;
  float weight;  // its share in each body's stiffness (kg); see solver/stiffness.hpp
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

  float stiffness;                   // of one point (N/m)
  vec3 stretch;                      // friction force on the first body, over `stiffness`
  float twist;                       // likewise about the normal
  vec3 roll;                         // rolling torque on the first body, over `stiffness`
  vec3 ground_force, ground_torque;  // on a static body: the means of the last collision step, which hold in sleep
};

struct ContactMaterial {
  float friction, restitution, rolling_friction, cohesion;
};

/// Replaces the mixing rules for two materials. A negative value leaves that rule in force.
struct MaterialOverride {
  Key materials;  // lower, higher
  ContactMaterial material;
};

/// Sums over a contact's points, from a body's centre and in its axes.
struct ArmMoments {
  vec3 sum{0}, squares{0}, products{0};  // products: yz, zx, xy
  vec3 stiffness{1};                     // of the points along each axis, at most, over that along the normal
};

/// A patch or a list of particles: where two bodies touch, or soon may, along one normal.
struct ContactSummary {
  int first = 0, second = 0;     // as in the pair
  int flipped = 0;               // 1 when the particles are the second's and the field is the first's
  float points = 0;              // how many equal springs it counts as
  float weight = 0;              // each one's share in each body's stiffness (kg)
  float most_allowed_slops = 1;  // how far it may sink, even in a heap
  float peak_slops = 1;          // how far its deepest point may always sink
  float aligned_slops = 1, aligned_peak_slops = 1;  // those two, while its bodies are square to each other
  float least_misaligned_slops = 1;                 // how far it may sink while they are not, even outside a heap
  float pressed_share = 1;                          // of its load: what more substeps could relieve
  float friction = 0, restitution = 0;
  float depth = 0, compression = 0;  // the greatest
  float load = 0;                    // the force of its springs (N)
  int misaligned = 0;
  int on_face = 0;         // 1 when it has enough points for a face
  int probed = 0;          // 1 for a list of probes, which has no `arms`
  int carried = no_index;  // the body that rests on the other here
  vec3 normal{0};          // from the second body to the first, in the world's axes
  ArmMoments arms[2]{};    // of the first and the second
};

/// What one contact does to one body.
struct alignas(32) Wrench {
  Row force, torque;
};

/// How a patch's normal and points follow the bodies through a collision step.
enum class PatchKind : int {
  flat,   // the normal turns with the field's body, and the points with the other
  pivot,  // a ball rolls about a point, or about a line along `edge`
  rim,    // a circle rolls on a face, and `edge` holds its bend
};

/// Eight patches, in the world's axes as they were when the collision step began.
/// Side 0 owns the particles, and side 1 the field.
struct PatchTile {
  IndexColumn solver_body[2], wrench[2];
  VectorColumn normal, between;  // between: from the centre of side 1 to that of side 0
  VectorColumn arm[patch_points];
  Column depth[patch_points], last_depth[patch_points], rest_offset[patch_points];
  Column stiffness, shear, friction, radius;  // shear: tangential over normal stiffness; radius: of the particle
  Column lever_share;                         // the lever of even pressure over that of its points
  Column relaxation;                          // share of the way that a rest offset relaxes in a substep
  VectorColumn stretch;
  Column twist;
  Column kind;   // a PatchKind, as a float so that lanes can compare it
  Column reach;  // from the pivot to the ball's centre; zero for the other kinds
  Column rolling_lever, rolling_stiffness;
  VectorColumn edge, roll;
  Column ground;      // 1 + the side that is static, or 0
  VectorColumn belt;  // what conveyor surfaces add to the velocity of side 0 against side 1
};

CLATTER_KERNEL int owner_of(const ContactSummary& contact) {
  return contact.flipped != 0 ? contact.second : contact.first;
}
CLATTER_KERNEL int field_of(const ContactSummary& contact) {
  return contact.flipped != 0 ? contact.first : contact.second;
}

}  // namespace clatter::kernels
