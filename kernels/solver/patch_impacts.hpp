// What a patch tells the impact pass: when, where and how fast it first touches in this substep.
#pragma once

#include "kernels/solver/patch_forces.hpp"

namespace clatter::kernels {

/// The points that will touch in this substep act as one, at their mean, weighted by how deep they would go.
CLATTER_KERNEL Approach flat_approach(const SubstepParams& params, const PatchTile& patch, const Slot<float>& at,
                                      const Placement<float>& now, const vec3& velocity, const vec3& angular_velocity) {
  Approach approach{.time = params.h, .normal = now.normal};
  const vec3 lever = rotate(reversed(now.turn), glm::cross(now.normal, angular_velocity));
  float total = 0;
  for (int i = 0; i < patch_points; ++i) {
    const float overlap = now.depth[i] - at(patch.rest_offset[i]);
    const float speed = -glm::dot(now.normal, velocity) - glm::dot(lever, at(patch.arm[i]) + now.slide);
    const float weight = lesser(overlap, 0.0F) + speed * params.h;
    if (weight <= 0 || speed * params.h <= impact_step(params, greater(overlap, 0.0F))) continue;
    total += weight;
    approach.speed += speed * weight;
    approach.arm += at(patch.arm[i]) * weight;
    approach.time = lesser(approach.time, -overlap / speed);
  }
  if (total == 0) return {};
  approach.speed /= total;
  approach.arm = rotate(now.turn, approach.arm / total + now.slide) - now.normal * at(patch.radius);
  return approach;
}

/// A ball's centre moves in a line past the pivot, so the time and the normal of the touch are exact.
CLATTER_KERNEL Approach curved_approach(const SubstepParams& params, const PatchTile& patch, const Slot<float>& at,
                                        const Placement<float>& now, const vec3& passing) {
  const float overlap = now.depth[0] - at(patch.rest_offset[0]);
  const vec3 out = now.normal * now.reach;
  const vec3 velocity = across(passing, now.edge);
  const float closing = -glm::dot(out, velocity);
  const float excess = greater(-overlap, 0.0F) * (2 * now.reach + overlap);  // reach^2 less its value at the touch
  const float discriminant = square(closing) - glm::dot(velocity, velocity) * excess;
  if (closing <= 0 || discriminant <= 0) return {};
  const float time = excess / (closing + root(discriminant));
  const vec3 at_touch = out + velocity * time;
  const vec3 normal = at_touch / norm(at_touch);
  const float speed = -glm::dot(normal, velocity);
  if (time >= params.h || speed * params.h <= impact_step(params, greater(overlap, 0.0F))) return {};
  return {speed, time, normal, -normal * at(patch.radius)};
}

CLATTER_KERNEL Approach patch_approach(Access<Solver> s, const SubstepParams& params, int index) {
  const Slot<float> at(index);
  PatchTile& patch = s.solver().patches[at.tile];
  const Placement<float> now = place_patch(s, patch, at);
  // An impulse has moved the body to where it would have started the substep; that is no motion for a dashpot.
  for (int i = 0; i < patch_points; ++i) at.set(patch.last_depth[i], now.depth[i]);

  const Motion& own = s.solver().motions[*at(patch.solver_body[0])];
  const Motion& field = s.solver().motions[*at(patch.solver_body[1])];
  const vec3 field_angular_velocity = vector_of(field.angular_velocity);
  const vec3 passing = vector_of(own.velocity) - vector_of(field.velocity) -
                       glm::cross(field_angular_velocity, now.between - now.normal * now.reach);
  Approach approach =
      is_kind(at(patch.kind), PatchKind::pivot)
          ? curved_approach(params, patch, at, now, passing)
          : flat_approach(params, patch, at, now, passing, vector_of(own.angular_velocity) - field_angular_velocity);
  approach.between = now.between;
  return approach;
}

}  // namespace clatter::kernels
