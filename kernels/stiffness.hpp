// Each patch's stiffness, from a bound that keeps leapfrog stable whatever the bodies and contacts are.
//
// Give each point of patch p a weight w_p, and let L_i be the largest eigenvalue of M_i^-1 K_i, where K_i is
// the stiffness matrix that body i would have with a spring of w_p at each of its points. Since
// (a - b)^2 <= (L_a + L_b)(a^2 / L_a + b^2 / L_b), springs of k_p = w_p / (h^2 (L_a + L_b)) give the whole
// system no mode with (omega h)^2 above 1. The weight is the pair's reduced mass, so a grain takes a grain's share.
#pragma once

#include "kernels/pairs.hpp"
#include "kernels/patches.hpp"

namespace clatter::kernels {

/// An upper bound on L. K is the inertia matrix of the weighted points; Gershgorin's discs bound its eigenvalues.
CLATTER_KERNEL float mobility_of(const State& s, int body) {
  const BodyModel& model = s.models[body];
  float total = 0;
  vec3 first_moment(0);
  vec3 squares(0);
  vec3 products(0);  // yz, zx, xy
  for_patches_of(s, body, [&](int /*index*/, const Patch& patch, bool second) {
    const float weight = patch.weight / model.mass;
    for (int i = 0; i < patch.count; ++i) {
      const vec3 arm = second ? patch.points[i].on_second : patch.points[i].on_first;
      const vec3 weighted = arm * weight;
      total += weight;
      first_moment += weighted;
      squares += weighted * arm;
      products += vec3(weighted.y * arm.z, weighted.z * arm.x, weighted.x * arm.y);
    }
  });
  const vec3 gyration_squared = model.inertia * (model.moment / model.mass);
  if (model.kind == ShapeKind::sphere) return total * (1 + square(model.half.x) / smallest(gyration_squared));

  const vec3 scale(1 / root(gyration_squared.x), 1 / root(gyration_squared.y), 1 / root(gyration_squared.z));
  const vec3 offset = magnitude(first_moment);
  const vec3 skew = magnitude(products);
  float bound = 0;
  for (int k = 0; k < 3; ++k) {
    const int u = (k + 1) % 3;
    const int v = (k + 2) % 3;
    const float sliding = total + offset[u] * scale[v] + offset[v] * scale[u];
    const float turning = scale[k] * ((squares[u] + squares[v]) * scale[k] + skew[u] * scale[v] + skew[v] * scale[u] +
                                      offset[u] + offset[v]);
    bound = greater(bound, greater(sliding, turning));
  }
  return bound;
}

/// k h^2 of one point of the patch (kg).
CLATTER_KERNEL float firmness_of(const State& s, const Patch& patch) {
  return stiffness_number * patch.weight / (s.working[patch.first].mobility + s.working[patch.second].mobility);
}

/// Changes the stiffness and leaves the force as it was, so that a loaded tower feels no kick.
CLATTER_KERNEL void set_stiffness(Patch& patch, float stiffness) {
  if (stiffness == patch.stiffness) return;
  const float ratio = patch.stiffness / stiffness;
  for (int i = 0; i < patch.count; ++i) {
    PatchPoint& point = patch.points[i];
    const float compression = compression_of(point);
    // A softer spring stores more energy at the same force; the slop bounds what that can add.
    if (compression > 0)
      point.rest_offset = greater(point.depth - compression * ratio, lesser(point.rest_offset, -patch.slop));
  }
  patch.stretch *= ratio;
  patch.twist *= ratio;
  patch.roll *= ratio;
  patch.stiffness = stiffness;
}

}  // namespace clatter::kernels
