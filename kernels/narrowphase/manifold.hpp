// What a search for contacts takes and gives.
#pragma once

#include "kernels/data/bodies.hpp"

namespace clatter::kernels {

/// The radius of a body's contact particles: a ball is one particle, and those on edges are points.
CLATTER_KERNEL float particle_radius(const BodyModel& model) {
  return model.kind == ShapeKind::sphere ? model.half.x : 0.0F;
}

/// Takes one body's frame to another's.
struct Pose {
  mat3 axes;
  vec3 position;

  CLATTER_KERNEL vec3 apply(const vec3& point) const { return position + axes * point; }
  CLATTER_KERNEL Pose inverse() const {
    const mat3 back = glm::transpose(axes);
    return {back, -(back * position)};
  }
};

/// Two bodies as the second one sees them.
struct PairFrame {
  Pose pose;      // of the first
  vec3 velocity;  // of the first's centre
  vec3 angular_velocity;
  float horizon;  // seconds for which the contacts will be used, at this velocity
  float margin;   // make contacts up to this far apart
  float slop;
  bool loaded;  // their patch carries a force
};

/// A particle near the other body's surface, and the point of that surface under it.
struct Contact {
  vec3 particle, surface;  // each in its own body's frame
  float gap;
};

struct Manifold {
  Contact* items;  // room for most_contacts
  int count = 0;
  int flipped = 0, feature = 0, curved = 0;  // as in Patch
  float clearance = 0;
  float radius = 0;
  vec3 normal{0}, edge{0}, bend{0}, lift{0};
  bool sampled = false;  // they lie all along edges, and not just at the corners of the area

  CLATTER_KERNEL void add(const Contact& contact) { items[count++] = contact; }
};

/// A gap that starts and stays within the slop is one surface sliding flush past another. It is no
/// obstacle: this is what lets a body cross a seam between two others without catching on it.
CLATTER_KERNEL bool grazes(const PairFrame& pair_frame, float gap, float closing) {
  return !pair_frame.loaded && magnitude(gap) < pair_frame.slop &&
         gap - closing * pair_frame.horizon > -pair_frame.slop;
}

}  // namespace clatter::kernels
