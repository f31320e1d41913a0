// Grains as the substep loop has them, eight to a tile. A grain's `index` is its number among those that the user gave,
// and its `rank` is its number when they are sorted by cell. Its `place` in the tiles is near its rank. No result
// depends on the places, or on when they were last dealt out.
#pragma once

#include "kernels/core/lanes.hpp"
#include "kernels/data/grains.hpp"

namespace clatter::kernels {

/// How the lists of neighbours were last made.
struct GrainGrid {
  float slack;      // how far from its anchor a grain may begin a collision step (m)
  float lead_time;  // by which the anchors are ahead of the grains (s)
  float gap;        // grains are neighbours if there is at most this between them at their anchors (m)
  float cells_per_metre;
  unsigned strides[2];  // from a cell's bucket to that of the next along y, and along z

  // Measured first.
  unsigned top_speed;   // the bits of its square
  int low[3], high[3];  // in largest diameters
};

CLATTER_KERNEL dvec3 centre_of(const BallRow& ball) { return {ball.x, ball.y, ball.z}; }

struct alignas(16) GrainTraits {
  float lever, rate;
  float material, mixes;  // as in GrainGroup
};

/// What a grain's contacts fetch of it, beside its centre and radius.
struct GrainMotion {
  Row velocity;          // w: the mass
  Row angular_velocity;  // w: the share of a dashpot that each of its contacts may have
  GrainTraits traits;
  Row travelled;  // in this collision step. w: the radius

  CLATTER_KERNEL float mass() const { return velocity.w; }
};

/// A tile's lists of neighbours lie side by side, in as many rows as the longest needs. Each begins with its `held`
/// neighbours, which have springs and include all that touch. Those are in the order of their indices, so forces are
/// summed in one order whatever else is listed.
struct GrainTile {
  IndexColumn index, rank, group;
  Column live;  // 0 for a grain that has gone, and after the last
  IndexColumn first_row;
  Column neighbours, held;
  Column clearance;  // no neighbour that is not held can touch before they have closed by this (m)
  Column body_contacts;
  IndexColumn first_wrench, last_wrench;
  VectorColumn acceleration, torque;  // of other grains alone until MoveGrains adds the rest
  Column touching;
};

/// The rest offset of a contact that did not touch in the last substep. Its other springs are zero. Any other negative
/// one is that of a bounce that is still going on, and stands for its own size.
inline constexpr float parted = -1;
/// Likewise, of surfaces that touch by their film of cohesion alone.
inline constexpr float bridged = -0.75F;  // exact: a mark

template <class T>
CLATTER_KERNEL T offset_of(const T& stored) {
  return select(T(bridged) < stored, greater(stored, -stored), T(0.0F));
}

/// Eight GrainSprings, but for the rolling ones. Those lie apart, since many worlds need no room for them.
struct SpringTile {
  Column rest_offset;
  VectorColumn stretch;
};

/// What acts on all of a group's grains alike.
struct GrainDrive {
  Row applied;
  Row damping;  // linear, angular
};

/// Eight GrainBodyContacts, with what stays the same through a collision step.
struct BodyContactTile {
  IndexColumn place, solver_body;
  Column moves;  // 1 if the body is awake
  Column turns;  // 1 if the plane turns with it. On a ball it does not, since the surface stays where it is
  Column gap;
  VectorColumn normal, arm;

  Column stiffness, dashpot, friction, rolling_friction, adhesion;
  VectorColumn ground_force, ground_torque;  // on a static body, summed over the substeps
  SpringTile springs;
  VectorColumn roll;
};

/// What a body does to a grain.
struct alignas(32) GrainWrench {
  Row force;  // w: 1 if they touch
  Row torque;
};

/// Eight SoftClusters.
struct ClusterTile {
  IndexColumn members[cell_corners];
  VectorColumn orientation;
  Column orientation_w;
  VectorColumn rest[cell_corners], strain[cell_corners];

  // These are set whenever the places are.
  IndexColumn places[cell_corners];  // a missing member has that of the last one
  Column present[cell_corners];
  Column live, spacing, elastic_rate, yield_strain;
};

CLATTER_KERNEL SoftCluster cluster_at(const ClusterTile* tiles, int index) {
  const Slot<float> at(index);
  const ClusterTile& tile = tiles[at.tile];
  SoftCluster cluster;
  cluster.orientation = quat(at(tile.orientation_w), at(tile.orientation));
  for (int k = 0; k < cell_corners; ++k) {
    cluster.members[k] = *at(tile.members[k]);
    cluster.rest[k] = at(tile.rest[k]);
    cluster.strain[k] = cluster.members[k] >= 0 ? at(tile.strain[k]) : vec3(0);  // the lanes may leave -0
  }
  return cluster;
}

/// SoftSite::clusters for a tile of grains. Only a world with soft bodies has them.
struct SiteTile {
  IndexColumn clusters[cell_corners];
  Column soft;  // 1 for a live grain of a soft body
};

/// What a cluster does to one of its members.
struct ClusterPull {
  Row acceleration;
};

/// The indices with which each lane gathers its own record, counted from the first lane's.
template <class T>
struct OwnRecords {
  int index[Lanes<T>::width];

  CLATTER_KERNEL OwnRecords() {
    for (int lane = 0; lane < Lanes<T>::width; ++lane) index[lane] = lane;
  }
  template <class Record, class Member>
  CLATTER_KERNEL Quad<T> get(const Record* first, Member Record::* part) const {
    return Lanes<T>::gather(first, part, &index[0]);
  }
  template <class Record>
  CLATTER_KERNEL void set(Record* first, Row Record::* part, const Vector<T>& value, const T& last) const {
    Lanes<T>::scatter(first, part, &index[0], quad_of(value, last));
  }
};

}  // namespace clatter::kernels
