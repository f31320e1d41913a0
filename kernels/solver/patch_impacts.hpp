// What patches tell the impact pass: when, where and how fast each first touches in this substep.
#pragma once

#include "kernels/solver/patch_forces.hpp"

namespace clatter::kernels {

/// The points that will touch in this substep act as one, at their mean, weighted by how deep they would go.
template <class T>
CLATTER_KERNEL Approach<T> flat_approach(const SubstepParams& params, const PatchTile& patch,
                                         const Picked<T, PatchTile>& at, const Placement<T>& now,
                                         const Vector<T>& velocity, const Vector<T>& angular_velocity) {
  const T zero(0.0F);
  const T h(params.h);
  Approach<T> approach{.time = h, .normal = now.normal};
  const Vector<T> lever = rotate(reversed(now.turn), glm::cross(now.normal, angular_velocity));
  T total = zero;
  for (int i = 0; i < patch_points; ++i) {
    const Vector<T> arm = at(patch.arm[i]);
    const T overlap = now.depth[i] - at(patch.rest_offset[i]);
    const T speed = -glm::dot(now.normal, velocity) - glm::dot(lever, arm + now.slide);
    const T reach = lesser(overlap, zero) + speed * h;
    const auto strikes = zero < reach && impact_step(params, greater(overlap, zero)) < speed * h;
    const T weight = select(strikes, reach, zero);
    total += weight;
    approach.speed += speed * weight;
    approach.arm += arm * weight;
    approach.time = select(strikes, lesser(approach.time, -overlap / select(strikes, speed, h)), approach.time);
  }
  if (!any(zero < total)) return approach;
  total = select(zero < total, total, h);
  approach.speed = approach.speed / total;
  const Vector<T> mean(approach.arm.x / total, approach.arm.y / total, approach.arm.z / total);
  approach.arm = rotate(now.turn, mean + now.slide) - now.normal * at(patch.radius);
  return approach;
}

/// A ball's centre moves in a line past the pivot, so the time and the normal of the touch are exact.
template <class T>
CLATTER_KERNEL Approach<T> curved_approach(const SubstepParams& params, const PatchTile& patch,
                                           const Picked<T, PatchTile>& at, const Placement<T>& now,
                                           const Vector<T>& passing) {
  const T zero(0.0F);
  const T h(params.h);
  const T overlap = now.depth[0] - at(patch.rest_offset[0]);
  const Vector<T> out = now.normal * now.reach;
  const Vector<T> velocity = across(passing, now.edge);
  const T closing = -glm::dot(out, velocity);
  // The square of the reach, less its value at the touch.
  const T excess = greater(-overlap, zero) * (T(2.0F) * now.reach + overlap);
  const T discriminant = square(closing) - glm::dot(velocity, velocity) * excess;
  const auto touches = zero < closing && zero < discriminant;
  if (!any(touches)) return {};
  const T time = excess / select(touches, closing + root(greater(discriminant, zero)), h);
  const Vector<T> at_touch = out + velocity * time;
  const T length = select(touches, norm(at_touch), h);
  const Vector<T> normal(at_touch.x / length, at_touch.y / length, at_touch.z / length);
  const T speed = -glm::dot(normal, velocity);
  const auto strikes = touches && time < h && impact_step(params, greater(overlap, zero)) < speed * h;
  return {select(strikes, speed, zero), time, normal, -normal * at(patch.radius)};
}

template <class T>
CLATTER_KERNEL Approach<T> patch_approach(Access<Solver> s, const SubstepParams& params,
                                          const Picked<T, PatchTile>& at) {
  PatchTile& patch = s.solver().patches[0];
  const Placement<T> now = place_patch(s, patch, at);
  const Motion* motions = s.solver().motions.data();
  const Vector<T> field_turning = at.vector(motions, &Motion::angular_velocity, patch.solver_body[1]);
  const Vector<T> turning = at.vector(motions, &Motion::angular_velocity, patch.solver_body[0]) - field_turning;
  const Vector<T> passing = at.vector(motions, &Motion::velocity, patch.solver_body[0]) -
                            at.vector(motions, &Motion::velocity, patch.solver_body[1]) -
                            glm::cross(field_turning, now.between - now.normal * now.reach);
  Approach<T> approach = flat_approach(params, patch, at, now, passing, turning);
  if (const auto curved = is_kind(at(patch.kind), PatchKind::pivot); any(curved)) {
    const Approach<T> ball = curved_approach(params, patch, at, now, passing);
    approach.speed = select(curved, ball.speed, approach.speed);
    approach.time = select(curved, ball.time, approach.time);
    approach.normal = select(curved, ball.normal, approach.normal);
    approach.arm = select(curved, ball.arm, approach.arm);
  }
  approach.between = now.between;
  // An impulse has moved the body to where it would have started the substep; that is no motion for a dashpot.
  for (int i = 0; i < patch_points; ++i) at.set(patch.last_depth[i], now.depth[i]);
  return approach;
}

}  // namespace clatter::kernels
