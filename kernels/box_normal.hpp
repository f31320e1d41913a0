// The normal of a patch between two boxes.
//
// A particle alone cannot tell it: where faces are flush, as all over a tower, the face nearest to a particle
// is often not the one that carries it. So the normal is chosen for the pair, among the 15 axes that can
// separate two boxes, as the one that keeps them apart for longest.
#pragma once

#include "kernels/field.hpp"

namespace clatter::kernels {

inline constexpr int separating_axes = 15;  // the second's faces, the first's faces, then pairs of edges

struct Axis {
  vec3 normal;  // in the second's frame, towards the first
  float gap;
  int feature;  // 2 x axis + (1 if the normal is against the axis)
};

CLATTER_KERNEL Axis measure_axis(const Encounter& encounter, const vec3& first_half, const vec3& second_half, int index,
                                 int kept) {
  const Pose& pose = encounter.pose;
  vec3 direction = index < 3 ? unit_axis(index) : pose.axes[index % 3];
  if (index >= 6) {
    direction = glm::cross(direction, unit_axis(index / 3 - 2));
    const float length = norm(direction);
    constexpr float parallel = 1e-3F;  // below this sine the direction is noise, and the faces' axes cover the case
    if (length < parallel) return {vec3(0), -runaway, 2 * index};
    direction *= 1 / length;
  }
  const float along = glm::dot(direction, pose.position);
  // A patch keeps its side, so that one thin body cannot be pressed out through the back of another.
  const bool against = kept >= 0 && kept / 2 == index && index < 6 ? kept % 2 == 1 : along < 0;
  const float sign = against ? -1.0F : 1.0F;
  const float reach =
      glm::dot(magnitude(direction), second_half) + glm::dot(magnitude(direction * pose.axes), first_half);
  return {direction * sign, along * sign - reach, 2 * index + static_cast<int>(against)};
}

/// Ties go to last time's axis, then to the larger body's faces, then to the smaller one's.
CLATTER_KERNEL float preference(int index, int last_feature) {
  constexpr float step = 0.05F;  // of the slop
  const int rank = static_cast<int>(index < 3) + static_cast<int>(index < 6);
  return step * static_cast<float>(last_feature >= 0 && last_feature / 2 == index ? rank + 2 : rank);
}

struct BoxNormal {
  bool found;
  Axis axis;
  float clearance;
};

/// `last_feature` is that of the pair's patch, or -1 when it has none.
CLATTER_KERNEL BoxNormal choose_box_normal(const Encounter& encounter, const vec3& first_half, const vec3& second_half,
                                           int last_feature) {
  Axis axes[separating_axes];
  float widest = -runaway;
  for (int i = 0; i < separating_axes; ++i) {
    axes[i] = measure_axis(encounter, first_half, second_half, i, encounter.loaded ? last_feature : -1);
    widest = greater(widest, axes[i].gap);
    if (widest > encounter.margin) return {false, axes[i], widest};
  }

  const float closed = lesser(widest, 0.0F) - encounter.slop;
  int best = 0;
  float best_life = -1;
  float best_gap = 0;
  for (int i = 0; i < separating_axes; ++i) {
    if (axes[i].gap < closed) continue;
    const float gap = axes[i].gap + preference(i, last_feature) * encounter.slop;
    const float travel = greater(-glm::dot(axes[i].normal, encounter.velocity), 0.0F) * encounter.horizon;
    const float life = gap - travel >= closed ? 1.0F : (gap - closed) / travel;
    if (life > best_life || (life == best_life && gap - travel > best_gap)) {
      best = i;
      best_life = life;
      best_gap = gap - travel;
    }
  }

  constexpr float distinct = 0.7F;  // cosine of 45 degrees
  for (const Axis& other : axes) {
    if (grazes(encounter, other.gap, -glm::dot(other.normal, encounter.velocity)) &&
        magnitude(glm::dot(other.normal, axes[best].normal)) < distinct) {
      return {false, axes[best], widest};
    }
  }
  return {true, axes[best], widest};
}

}  // namespace clatter::kernels
