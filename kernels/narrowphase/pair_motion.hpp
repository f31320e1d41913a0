// How a pair's first body lies and moves, as its second sees it. Both contact models refresh a pair by this.
#pragma once

#include "kernels/data/access.hpp"

namespace clatter::kernels {

struct PairMotion {
  quat back;  // from the world's axes to the second's
  vec3 position;
  quat orientation;
  float moved;  // by any point of the first, since the pair's contacts were built

  CLATTER_KERNEL PairMotion(Access<const Bodies> s, const Pair& pair) {
    const Body& first = s.bodies()[pair.first];
    const Body& second = s.bodies()[pair.second];
    back = reversed(quat(second.orientation));
    position = vec3(rotate(reversed(second.orientation), first.position - second.position));
    if (s.model().bodies[pair.second].kind == ShapeKind::plane) position.x = position.z = 0;
    orientation = back * quat(first.orientation);
    moved = norm(position - pair.built_position) +
            angle_between(pair.built_orientation, orientation) * sweep_radius_of(s.model().bodies[pair.first]);
  }

  /// Of the first's centre.
  CLATTER_KERNEL vec3 velocity(Access<const Bodies, const Scratch> s, const Pair& pair) const {
    const Body& first = s.bodies()[pair.first];
    const Body& second = s.bodies()[pair.second];
    const vec3 carried = glm::cross(s.scratch()[pair.second].angular_velocity, vec3(first.position - second.position));
    return rotate(back, first.velocity - (second.velocity + carried));
  }
  CLATTER_KERNEL vec3 angular_velocity(Access<const Scratch> s, const Pair& pair) const {
    return rotate(back, s.scratch()[pair.first].angular_velocity - s.scratch()[pair.second].angular_velocity);
  }

  /// Notes that the pair's contacts have now been built, for whatever is within `margin`.
  CLATTER_KERNEL void remember(Pair& pair, float margin) const {
    pair.built_position = position;
    pair.built_orientation = orientation;
    pair.built_margin = margin;
  }
};

}  // namespace clatter::kernels
