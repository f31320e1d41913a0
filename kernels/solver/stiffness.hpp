// Each contact's stiffness, from a bound that keeps leapfrog stable whatever the bodies and contacts are.
//
// Give each point of contact p a weight w_p, and let L_i be the largest eigenvalue of M_i^-1 K_i, where K_i is
// the stiffness matrix that body i would have with a spring of w_p at each of its points. Since
// (a - b)^2 <= (L_a + L_b)(a^2 / L_a + b^2 / L_b), springs of k_p = w_p / (h^2 (L_a + L_b)) give the whole
// system no mode with (omega h)^2 above 1. scaled_stiffness_of then raises that 1 to stiffness_number, which leapfrog
// can take. The weight is the pair's reduced mass, so a grain takes a grain's share.
//
// Few of a list's probes touch, and which do changes. So it adds a plain multiple of the mass matrix to K_i, and keeps
// within that by what its touching probes claim: each its area times its mobility, which bounds its own eigenvalue.
#pragma once

#include "kernels/narrowphase/summaries.hpp"

namespace clatter::kernels {

/// (y, z, x) and (z, x, y).
CLATTER_KERNEL vec3 next_axes(const vec3& v) { return {v.y, v.z, v.x}; }
CLATTER_KERNEL vec3 previous_axes(const vec3& v) { return {v.z, v.x, v.y}; }

/// The largest eigenvalue of a point's inverse mass, times the body's mass: 1 at the centre, and 3.5 on a ball's
/// surface. It holds for all points within `spread` of `arm`.
CLATTER_KERNEL float mobility_at(const BodyModel& model, const vec3& arm, float spread) {
  if (model.kind == ShapeKind::plane || !(model.moment > 0)) return 0;
  const vec3 per_square = (model.mass / model.moment) / model.inertia;
  const vec3 squares = arm * arm;
  // Turning adds a matrix of rank two. These are the mean and the product of its eigenvalues.
  const float mean = glm::dot(squares, next_axes(per_square) + previous_axes(per_square)) / 2;
  const float product =
      (squares.x + squares.y + squares.z) * glm::dot(squares * next_axes(per_square), previous_axes(per_square));
  const float turning = mean + root(greater(square(mean) - product, 0.0F));
  return 1 + (spread > 0 ? square(root(turning) + spread * root(largest(per_square))) : turning);
}

/// What a probe claims of a body, for each unit of its area. Its list has that `share` of the body's L.
CLATTER_KERNEL float claim_at(const BodyModel& model, const vec3& arm, float spread, const vec3& normal, float share) {
  const float mobility = mobility_at(model, arm, spread);
  if (mobility == 0) return 0;
  const vec3 lever = glm::cross(arm, normal);
  return greater(
      mobility, touch_claim_ratio * share * (1 + glm::dot(lever, lever / model.inertia) * (model.mass / model.moment)));
}

/// What a list of probes adds to the L of one of its bodies.
CLATTER_KERNEL float probed_mobility_of(Access<> s, const ContactSummary& contact, int body) {
  return contact.points * probe_mobility * (contact.weight / s.model().bodies[body].mass);
}

/// An upper bound on L. K is the inertia matrix of the weighted points; Gershgorin's discs bound its eigenvalues.
CLATTER_KERNEL float mobility_of(Access<const Scratch, const Grid, const Scan, const Contacts> s, int body) {
  const BodyModel& model = s.model().bodies[body];
  // K's diagonal; for each axis, how turning about the other two is coupled; and how sliding along it is coupled with
  // turning about the previous axis and about the next.
  vec3 sliding(0);
  vec3 turning(0);
  vec3 skew(0);
  vec3 with_previous(0);
  vec3 with_next(0);
  float probed = 0;
  for_contacts_of(s, body, [&](int /*number*/, const ContactSummary& contact, bool second) {
    if (contact.probed != 0) {
      probed += probed_mobility_of(s, contact, body);
      return;
    }
    const ArmMoments& arms = contact.arms[second ? 1 : 0];
    const vec3 weight = arms.stiffness * (contact.weight / model.mass);
    sliding += weight * contact.points;
    turning += next_axes(weight) * previous_axes(arms.squares) + previous_axes(weight) * next_axes(arms.squares);
    skew += weight * arms.products;
    with_previous += weight * next_axes(arms.sum);
    with_next += weight * previous_axes(arms.sum);
  });
  const vec3 gyration_squared = model.inertia * (model.moment / model.mass);
  if (model.kind == ShapeKind::sphere)
    return probed + sliding.x * (1 + square(model.half.x) / smallest(gyration_squared));

  const vec3 scale(1 / root(gyration_squared.x), 1 / root(gyration_squared.y), 1 / root(gyration_squared.z));
  skew = magnitude(skew);
  with_previous = magnitude(with_previous);
  with_next = magnitude(with_next);
  sliding += with_previous * previous_axes(scale) + with_next * next_axes(scale);
  turning = scale * (turning * scale + next_axes(skew) * previous_axes(scale) + previous_axes(skew) * next_axes(scale) +
                     next_axes(with_previous) + previous_axes(with_next));
  return probed + greater(largest(sliding), largest(turning));
}

/// The rolling spring's stiffness over that of one point (m^2).
CLATTER_KERNEL float rolling_stiffness_of(Access<const Bodies> s, int first, int second) {
  const auto gyration_squared = [&](int body) {
    const BodyModel& model = s.model().bodies[body];
    return s.awake_dynamic(body) ? smallest(model.inertia) * model.moment / model.mass : runaway;
  };
  return rolling_stiffness_share * lesser(gyration_squared(first), gyration_squared(second));
}

/// k h^2 of one point of the contact (kg).
CLATTER_KERNEL float scaled_stiffness_of(Access<const Scratch> s, const ContactSummary& contact) {
  return stiffness_number * contact.weight /
         (s.scratch()[contact.first].mobility + s.scratch()[contact.second].mobility);
}

}  // namespace clatter::kernels
