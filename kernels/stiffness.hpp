// Each contact's stiffness, from a bound that keeps leapfrog stable whatever the bodies and contacts are.
//
// Give each point of contact p a weight w_p, and let L_i be the largest eigenvalue of M_i^-1 K_i, where K_i is
// the stiffness matrix that body i would have with a spring of w_p at each of its points. Since
// (a - b)^2 <= (L_a + L_b)(a^2 / L_a + b^2 / L_b), springs of k_p = w_p / (h^2 (L_a + L_b)) give the whole
// system no mode with (omega h)^2 above 1. The weight is the pair's reduced mass, so a grain takes a grain's share.
#pragma once

#include "kernels/springs.hpp"
#include "kernels/summaries.hpp"

namespace clatter::kernels {

/// An upper bound on L. K is the inertia matrix of the weighted points; Gershgorin's discs bound its eigenvalues.
CLATTER_KERNEL float mobility_of(const State& s, int body) {
  const BodyModel& model = s.models[body];
  float total = 0;
  vec3 first_moment(0);
  vec3 squares(0);
  vec3 products(0);  // yz, zx, xy
  for_contacts_of(s, body, [&](int /*number*/, const ContactSummary& contact, bool second) {
    const float weight = contact.weight / model.mass;
    const ArmMoments& arms = contact.arms[second ? 1 : 0];
    total += weight * contact.points;
    first_moment += arms.sum * weight;
    squares += arms.squares * weight;
    products += arms.products * weight;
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

/// k h^2 of one point of the contact (kg).
CLATTER_KERNEL float firmness_of(const State& s, const ContactSummary& contact) {
  return stiffness_number * contact.weight / (s.working[contact.first].mobility + s.working[contact.second].mobility);
}

}  // namespace clatter::kernels
