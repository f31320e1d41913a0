// The normal of a patch between two boxes.
//
// A particle alone cannot tell it: where faces are flush, as all over a tower, the face nearest to a particle
// is often not the one that carries it. So the normal is chosen for the pair, among the 15 axes that can
// separate two boxes, as the one that keeps them apart for longest.
#pragma once

#include "kernels/narrowphase/manifold.hpp"

namespace clatter::kernels {

inline constexpr int separating_axes = 15;  // the second's faces, the first's faces, then pairs of edges

struct Axis {
  vec3 normal;  // in the second's frame, towards the first
  float gap;
  int feature;  // 2 x axis + (1 if the normal is against the axis)
};

/// Everything follows from the nine cosines between the boxes' edges (Gottschalk et al. 1996).
template <int index>
CLATTER_KERNEL Axis measure_axis(const Pose& pose, const mat3& cosines, const vec3& first_half, const vec3& second_half,
                                 int kept) {
  constexpr int i = index % 3;
  constexpr int j = (index / 3 + 1) % 3;
  vec3 direction = index < 3 ? unit_axis(i) : pose.axes[i];
  float reach = 0;
  float scale = 1;  // NOLINT(misc-const-correctness): only a pair of edges changes it
  if constexpr (index < 3) {
    reach = second_half[i] + glm::dot(vec3(cosines[0][i], cosines[1][i], cosines[2][i]), first_half);
  } else if constexpr (index < 6) {
    reach = first_half[i] + glm::dot(cosines[i], second_half);
  } else {
    constexpr int u = (j + 1) % 3;
    constexpr int v = (j + 2) % 3;
    direction[j] = 0;
    direction[u] = pose.axes[i][v];
    direction[v] = -pose.axes[i][u];
    const float sine_squared = square(direction[u]) + square(direction[v]);
    if (sine_squared < parallel_edges_sine_squared) return {vec3(0), -runaway, 2 * index};
    scale = 1 / root(sine_squared);
    reach = (cosines[i][v] * second_half[u] + cosines[i][u] * second_half[v]) +
            (cosines[(i + 2) % 3][j] * first_half[(i + 1) % 3] + cosines[(i + 1) % 3][j] * first_half[(i + 2) % 3]);
  }
  const float along = glm::dot(direction, pose.position);
  // A patch keeps its side, so that one thin body cannot be pressed out through the back of another.
  const bool against = index < 6 && kept >= 0 && kept / 2 == index ? kept % 2 == 1 : along < 0;
  const auto sign = static_cast<float>(1 - 2 * static_cast<int>(against));
  return {direction * (sign * scale), (along * sign - reach) * scale, 2 * index + static_cast<int>(against)};
}

/// Measures these axes, and returns the widest gap so far.
template <int... index>
CLATTER_KERNEL float measure_axes(const Pose& pose, const vec3& first_half, const vec3& second_half, int kept,
                                  float widest, Axis* axes) {
  const mat3 cosines(magnitude(pose.axes[0]), magnitude(pose.axes[1]), magnitude(pose.axes[2]));
  ((axes[index] = measure_axis<index>(pose, cosines, first_half, second_half, kept)), ...);
  ((widest = greater(widest, axes[index].gap)), ...);
  return widest;
}

/// Ties go to last time's axis, then to the larger body's faces, then to the smaller one's.
CLATTER_KERNEL float preference(int index, int last_feature) {
  const int rank = static_cast<int>(index < 3) + static_cast<int>(index < 6);
  return axis_preference_slops * static_cast<float>(last_feature >= 0 && last_feature / 2 == index ? rank + 2 : rank);
}

struct BoxNormal {
  bool found;
  Axis axis;
  float clearance;
};

/// `last_feature` is that of the pair's patch, or -1 when it has none. `axes` is room to work in.
CLATTER_KERNEL BoxNormal choose_box_normal(const PairFrame& pair_frame, const vec3& first_half, const vec3& second_half,
                                           int last_feature, Axis (&axes)[separating_axes]) {
  const int kept = pair_frame.loaded ? last_feature : -1;
  float widest = measure_axes<0, 1, 2, 3, 4, 5>(pair_frame.pose, first_half, second_half, kept, -runaway, &axes[0]);
  if (widest > pair_frame.margin) return {false, axes[0], widest};
  widest =
      measure_axes<6, 7, 8, 9, 10, 11, 12, 13, 14>(pair_frame.pose, first_half, second_half, kept, widest, &axes[0]);
  if (widest > pair_frame.margin) return {false, axes[0], widest};

  const float closed = lesser(widest, 0.0F) - pair_frame.slop;
  int best = 0;
  float best_life = -1;
  float best_gap = 0;
  for (int i = 0; i < separating_axes; ++i) {
    if (axes[i].gap < closed) continue;
    const float gap = axes[i].gap + preference(i, last_feature) * pair_frame.slop;
    const float travel = greater(-glm::dot(axes[i].normal, pair_frame.velocity), 0.0F) * pair_frame.horizon;
    const float life = gap - travel >= closed ? 1.0F : (gap - closed) / travel;
    if (life > best_life || (life == best_life && gap - travel > best_gap)) {
      best = i;
      best_life = life;
      best_gap = gap - travel;
    }
  }

  for (const Axis& other : axes) {
    if (grazes(pair_frame, other.gap, -glm::dot(other.normal, pair_frame.velocity)) &&
        magnitude(glm::dot(other.normal, axes[best].normal)) < other_face_cosine) {
      return {false, axes[best], widest};
    }
  }
  return {true, axes[best], widest};
}

}  // namespace clatter::kernels
