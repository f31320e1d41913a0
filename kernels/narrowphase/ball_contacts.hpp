// Contacts of a ball, which is a single particle, with another body's field.
#pragma once

#include "kernels/geometry/distance.hpp"
#include "kernels/narrowphase/manifold.hpp"

namespace clatter::kernels {

CLATTER_KERNEL vec3 nearest_in_box(const vec3& point, const vec3& half) {
  return {clamped(point.x, -half.x, half.x), clamped(point.y, -half.y, half.y), clamped(point.z, -half.z, half.z)};
}

/// Where the ball's centre will be when it first touches the box, or where it is if it will not.
/// Each step goes as far as the field allows, so none can pass the surface.
CLATTER_KERNEL vec3 centre_at_touch(const PairFrame& pair_frame, float radius, const vec3& half) {
  vec3 centre = pair_frame.pose.position;
  float time = 0;
  for (int step = 0; step < ball_advance_steps; ++step) {
    const vec3 out = centre - nearest_in_box(centre, half);
    const float distance = norm(out);
    if (distance - radius <= pair_frame.slop) break;
    const float closing = -glm::dot(out, pair_frame.velocity) / distance;
    if (closing * (pair_frame.horizon - time) <= distance - radius) return pair_frame.pose.position;
    time += (distance - radius) / closing;
    centre = pair_frame.pose.position + pair_frame.velocity * time;
  }
  return centre;
}

/// The ball rolls about a point, or about a line along `manifold.edge`.
CLATTER_KERNEL void touch_pivot(const vec3& centre, const vec3& pivot, float rounding, Manifold& manifold) {
  const vec3 out = across(centre - pivot, manifold.edge);
  const float distance = norm(out);
  manifold.curved = static_cast<int>(distance > 0);
  manifold.normal = distance > 0 ? out / distance : vec3(0, 1, 0);
  manifold.add({vec3(0), pivot, distance - rounding});
}

CLATTER_KERNEL void touch_ball_box(const PairFrame& pair_frame, float radius, const vec3& half, int last_feature,
                                   Manifold& manifold) {
  const vec3 centre = pair_frame.pose.position;
  const vec3 ahead = centre_at_touch(pair_frame, radius, half);
  const vec3 over = magnitude(ahead) - half;
  const vec3 side(sign_of(ahead.x), sign_of(ahead.y), sign_of(ahead.z));
  const int outside = static_cast<int>(over.x > 0) + static_cast<int>(over.y > 0) + static_cast<int>(over.z > 0);
  vec3 surface = nearest_in_box(centre, half);

  if (outside <= 1) {
    // A centre that has been pressed inside keeps the face that it came through.
    const bool kept = outside == 0 && pair_frame.loaded;
    const int axis = kept ? last_feature / 2 : largest_axis(over);
    const bool against = kept ? last_feature % 2 == 1 : side[axis] < 0;
    manifold.feature = 2 * axis + static_cast<int>(against);
    manifold.normal = unit_axis(axis) * (against ? -1.0F : 1.0F);
    surface = across(surface, manifold.normal) + manifold.normal * half[axis];
    manifold.add({vec3(0), surface, glm::dot(centre - surface, manifold.normal) - radius});
    return;
  }

  for (int k = 0; k < 3; ++k) {
    if (over[k] <= 0) {
      manifold.edge = unit_axis(k);
      continue;
    }
    if (grazes(pair_frame, centre[k] * side[k] - half[k] - radius, -pair_frame.velocity[k] * side[k])) return;
    surface[k] = side[k] * half[k];
  }
  const int axis = largest_axis(over);
  manifold.feature = 2 * axis + static_cast<int>(side[axis] < 0);
  touch_pivot(centre, surface, radius, manifold);
}

CLATTER_KERNEL void touch_ball(const BodyModel& ball, const BodyModel& other, const PairFrame& pair_frame,
                               int last_feature, Manifold& manifold) {
  const vec3 centre = pair_frame.pose.position;
  const float radius = ball.half.x;
  manifold.radius = radius;
  manifold.clearance = field_distance(other, centre) - radius;
  if (manifold.clearance > pair_frame.margin) return;
  if (other.kind == ShapeKind::box) {
    touch_ball_box(pair_frame, radius, other.half, last_feature, manifold);
  } else if (other.kind == ShapeKind::sphere) {
    touch_pivot(centre, vec3(0), radius + other.half.x, manifold);
  } else {
    manifold.normal = {0, 1, 0};
    manifold.add({vec3(0), vec3(0), manifold.clearance});
  }
}

}  // namespace clatter::kernels
