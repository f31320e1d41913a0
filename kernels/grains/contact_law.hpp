// A grain's contact: linear springs and dashpots with sliding and rolling friction, as in discrete element codes
// (Cundall and Strack 1979).
#pragma once

#include "kernels/data/grain_tiles.hpp"
#include "kernels/solver/friction.hpp"

namespace clatter::kernels {

/// Two surfaces, as the grain's side sees them.
template <class T>
struct GrainContactInput {
  Vector<T> normal;
  T depth;
  Vector<T> velocity, angular_velocity;
  T stiffness, dashpot, friction, rolling_friction, rolling_radius;
};

template <class T>
struct Reaction {
  Vector<T> force, torque;  // the torque is of rolling alone
};

/// Advances the springs by a substep. In a lane that is not `touching` they are let go, and nothing acts.
template <class T, class Mask>
CLATTER_KERNEL Reaction<T> react(const GrainContactInput<T>& input, Mask touching, float seconds, SpringTile& springs,
                                 const Slot<T>& at) {
  const T zero(0.0F);
  const Vector<T> none(zero);
  const T h(seconds);
  const T rest_offset = clamped(at(springs.rest_offset) - T(separation_speed * seconds), zero, input.depth);
  at.set(springs.rest_offset, select(touching, rest_offset, T(parted)));
  const T push = greater(
      input.stiffness * (input.depth - rest_offset) - input.dashpot * glm::dot(input.velocity, input.normal), zero);
  const T faint = push * T(faint_force_share);
  const Vector<T> slip = across(input.velocity, input.normal) * T(grain_shear);
  const auto sliding =
      friction_of<Slips::often>(across(at(springs.stretch), input.normal), slip * (input.stiffness * h),
                                slip * (input.dashpot * T(0.5F)), input.friction * push);
  at.set(springs.stretch, select(touching, flushed(sliding.stretch, faint), none));
  const Vector<T> force = select(touching, input.normal * push + sliding.force(), none);

  const auto rolls = touching && zero < input.rolling_friction && zero < input.rolling_radius;
  if (!any(rolls)) {
    at.set(springs.roll, none);
    return {force, none};
  }
  // In units of force, whose square stays a normal float for the finest dust.
  const Vector<T> rolled = input.angular_velocity * (T(grain_rolling_stiffness) * input.rolling_radius);
  const auto rolling = friction_of<Slips::often>(at(springs.roll), rolled * (input.stiffness * h),
                                                 rolled * (input.dashpot * T(0.5F)), input.rolling_friction * push);
  at.set(springs.roll, select(rolls, flushed(rolling.stretch, faint), none));
  return {force, select(rolls, rolling.trial * (rolling.scale * input.rolling_radius), none)};
}

template <class T>
CLATTER_KERNEL void let_go(SpringTile& springs, const Slot<T>& at) {
  springs.set(at, SpringLanes<T>{T(parted), Vector<T>(T(0.0F)), Vector<T>(T(0.0F))});
}

template <class T>
CLATTER_KERNEL T dashpot_share(T touching) {
  return T(full_dashpots) / greater(touching, T(full_dashpots));
}

/// What another ball is subtracted from, to give the vector from its centre to this one's and minus the sum of their
/// radii.
CLATTER_KERNEL DoubleRow origin_of(const DoubleRow& ball) { return {ball.x, ball.y, ball.z, -ball.w}; }

/// Takes such a difference. Both grains get the same answer.
template <class T>
CLATTER_KERNEL auto balls_touch(const Quad<T>& apart) {
  return glm::dot(vector_of(apart), vector_of(apart)) < square(apart.w);
}

}  // namespace clatter::kernels
