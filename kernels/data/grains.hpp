// Grains: spheres that are not bodies, kept small so that there can be very many. A soft body is made of them.
#pragma once

#include "kernels/core/fixed_point.hpp"

namespace clatter::kernels {

/// In the order in which they were given, and as they were when the last collision step ended.
struct Grain {
  dvec3 position;
  vec3 velocity, angular_velocity;  // leapfrog: GrainControl::velocity_time_offset behind the position
  float radius, mass;
  int group;
  int touching;    // contacts in the last substep
  int gone = 0;    // 0 while it is in the world; `unborn`; or 1 + the number of the sink that took it
  int serial = 0;  // how many its emitter had made before it
};

/// A place that waits for an emitter to fill it.
inline constexpr int unborn = -1;

/// A box that takes the loose grains whose centres come into it.
struct Sink {
  dvec3 low, high;
};

/// The grains of one heap or of one soft body, or some of the places of an emitter.
struct GrainGroup {
  int first, count;
  int body;  // the soft body, or no_index
  int gone;  // 1 once that has been removed
  int material;
  int mixes;   // its row in GrainModel::mixes
  float rate;  // of a contact's spring: sqrt(k / m)
  float linear_damping, angular_damping;
  vec3 applied;  // acceleration in this collision step, gravity included

  int after_lead;  // how many groups before it lies the first of its emitter, whose name it goes by
  int first_site;  // the rest is for a soft body
  float spacing;
  float elastic_rate;  // sqrt(k / m) of the pull towards the matched shape
  float yield_strain;
  vec3 resistance;  // mean acceleration by contacts in the last collision step
};

/// A soft body's grains do not turn.
CLATTER_KERNEL float lever_of(const Grain& grain, const GrainGroup& group) {
  return group.body == no_index ? grain.radius : 0.0F;
}

/// How a group's material meets another. It is fetched as one Row.
struct alignas(16) GrainMix {
  float friction, rolling_friction;
  float damping;   // as a share of critical
  float adhesion;  // the force that parts them, over the rolling radius (N/m)
};

/// What a contact remembers. Forces are those on the grain that keeps the record.
struct GrainSprings {
  float rest_offset;   // see `parted`
  vec3 stretch, roll;  // a force, and a torque over the rolling radius
};

/// Two grains that touch. Both keep their own copy and work it out alike, so no force has to be passed between threads.
struct GrainPair {
  int other;
  GrainSprings springs;
};

/// A plane of a rigid body near a grain, as they were when the collision step began.
struct GrainBodyContact {
  int body;
  float gap;
  vec3 normal, arm;  // arm: from the body's centre to the grain's
  GrainSprings springs;
};

/// Where a grain's contacts are. Threads take places as they come, so no result may depend on them. The neighbours are
/// GrainPairs, and mean something only while the grain has no place in the tiles.
struct GrainLists {
  int first_neighbour, neighbours, first_body_contact, body_contacts;
  float covered;  // within this distance it has a contact with every static body
  int known;      // 0 until its first search, in which any overlap that it was given with becomes a rest offset
};

inline constexpr int cell_corners = 8;

/// The grains around one point of a soft body's lattice. Each grain is in eight such clusters.
struct SoftCluster {
  int members[cell_corners];  // -1 beyond the surface
  quat orientation;
  vec3 rest[cell_corners];    // from their mean; plastic flow moves them
  vec3 strain[cell_corners];  // how far they were from there in the last substep
};

/// One for each grain of a soft body.
struct SoftSite {
  vec3 rest;                   // in the body's frame
  int clusters[cell_corners];  // the one in which it is member k
};

/// What grains do to a rigid body, over its mass and moment.
struct GrainPush {
  FixedSum<20, 1'000'000'000> force, torque;
};

}  // namespace clatter::kernels
