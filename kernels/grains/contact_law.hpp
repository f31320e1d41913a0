// A grain's contact: linear springs and dashpots with sliding and rolling friction, as in discrete element codes
// (Cundall and Strack 1979).
#pragma once

#include "kernels/data/grain_tiles.hpp"
#include "kernels/solver/friction.hpp"

namespace clatter::kernels {

/// Two surfaces, as the grain's side sees them. The functions below each advance one of its springs by a substep. In a
/// lane that is not `touching` they let the spring go, and nothing acts.
template <class T>
struct GrainContact {
  decltype(T() < T()) touching;
  Vector<T> normal;
  T depth;
  Vector<T> velocity, angular_velocity;
  T stiffness, dashpot, friction, rolling_friction, rolling_radius;
  T adhesion;
  T step_squared;   // (omega h)^2 of its spring
  T most_forgiven;  // of the overlap with which a bounce begins
  T push;           // along the normal; `press` sets it for the other two
};

/// The dashpot, over the reduced mass, that damps a spring of that rate by that share of critical. It acts on the
/// velocity of half a substep ago, which makes it as strong as one 1 / sqrt(1 - dashpot x h) times its size.
template <class T>
CLATTER_KERNEL T dashpot_rate(const T& damping, const T& rate, float h) {
  const T step = rate * T(h);
  const T y = damping * step * (T(1.0F) - T(first_substep_damping) * step);
  return y * (root(T(1.0F) + y * y) - y) * T(2 / h);
}

/// A bounce lasts some six substeps, so it would depend on how far into one it began and ended. Therefore the overlap
/// of its first is forgiven until it has died down, and its last acts for only the share that keeps the energy.
/// Surfaces that cohere have a film, in which they pull on each other and do not press.
template <class T>
CLATTER_KERNEL void press(GrainContact<T>& contact, float h, SpringTile& springs, const Slot<T>& at) {
  const T zero(0.0F);
  const T closing = -glm::dot(contact.velocity, contact.normal);
  const T closed = closing * T(h);
  const T last = at(springs.rest_offset);
  const T depth = contact.depth - select(zero < contact.adhesion, contact.rolling_radius * T(film_share), zero);
  const auto presses = contact.touching && T(-negligible_length) < depth;
  const T eased = lesser(T(separation_speed * h), (last + T(separation_speed * h)) * T(grain_easing_share));
  T offset = clamped(last - eased, zero, greater(depth, zero));
  T stored = offset;
  if (const auto young = presses && last < zero; any(young)) {
    const T forgiven = clamped(select(T(bridged) < last, -last, lesser(closed, contact.most_forgiven)), zero, depth);
    const T stored_energy = contact.step_squared * square(depth - forgiven);
    const auto brisk = T(square(least_grain_bounce * h)) < square(closed) + stored_energy &&
                       stored_energy * T(lasting_energy_share) < square(closed);
    offset = select(young && (brisk || T(bridged) < last), forgiven, offset);
    stored = select(young && brisk, greater(-offset, T(parted / 2)), offset);
  }
  at.set(springs.rest_offset, select(presses, stored, select(contact.touching, T(bridged), T(parted))));
  const T compression = depth - offset;
  contact.push = select(presses, greater(contact.stiffness * compression + contact.dashpot * closing, zero), zero);
  const T before = compression - closed;
  const T span = contact.step_squared * compression - (closed + closed);
  if (const auto ends = presses && before < span && closed < zero; any(ends))
    contact.push = select(ends, contact.push * (before / select(ends, span, T(1.0F))), contact.push);
}

/// Returns the whole force.
template <class T>
CLATTER_KERNEL Vector<T> slide(const GrainContact<T>& contact, float h, SpringTile& springs, const Slot<T>& at) {
  const Vector<T> none(T(0.0F));
  const Vector<T> slip = across(contact.velocity, contact.normal) * T(grain_shear);
  const auto sliding =
      friction_of<Slips::often>(across(at(springs.stretch), contact.normal), slip * (contact.stiffness * T(h)),
                                slip * (contact.dashpot * T(0.5F)), contact.friction * contact.push);
  at.set(springs.stretch,
         select(contact.touching, flushed(sliding.stretch, contact.push * T(faint_force_share)), none));
  return select(contact.touching, contact.normal * (contact.push - contact.adhesion) + sliding.force(), none);
}

/// Returns the torque against rolling.
template <class T>
CLATTER_KERNEL Vector<T> roll(const GrainContact<T>& contact, float h, VectorColumn& spring, const Slot<T>& at) {
  const Vector<T> none(T(0.0F));
  const auto rolls = contact.touching && T(0.0F) < lesser(contact.rolling_friction, contact.rolling_radius);
  if (!any(rolls)) {
    at.set(spring, none);
    return none;
  }
  // In units of force, whose square stays a normal float for the finest dust.
  const Vector<T> rolled = contact.angular_velocity * (T(grain_rolling_stiffness) * contact.rolling_radius);
  const auto rolling =
      friction_of<Slips::often>(at(spring), rolled * (contact.stiffness * T(h)), rolled * (contact.dashpot * T(0.5F)),
                                contact.rolling_friction * contact.push);
  at.set(spring, select(rolls, flushed(rolling.stretch, contact.push * T(faint_force_share)), none));
  return select(rolls, rolling.trial * (rolling.scale * contact.rolling_radius), none);
}

template <class T>
CLATTER_KERNEL void let_go(SpringTile& springs, const Slot<T>& at) {
  at.set(springs.rest_offset, T(parted));
  at.set(springs.stretch, Vector<T>(T(0.0F)));
}

template <class T>
CLATTER_KERNEL T dashpot_share(T touching) {
  return T(full_dashpots) / greater(touching, T(full_dashpots));
}

/// Takes what Lanes::apart gives. Both grains get the same answer.
template <class T>
CLATTER_KERNEL auto balls_touch(const Quad<T>& apart) {
  return glm::dot(vector_of(apart), vector_of(apart)) < square(apart.w);
}

}  // namespace clatter::kernels
