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
  T push;  // along the normal; `press` sets it for the other two
};

template <class T>
CLATTER_KERNEL void press(GrainContact<T>& contact, float h, SpringTile& springs, const Slot<T>& at) {
  const T zero(0.0F);
  const T rest_offset = clamped(at(springs.rest_offset) - T(separation_speed * h), zero, contact.depth);
  at.set(springs.rest_offset, select(contact.touching, rest_offset, T(parted)));
  contact.push = greater(
      contact.stiffness * (contact.depth - rest_offset) - contact.dashpot * glm::dot(contact.velocity, contact.normal),
      zero);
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
  return select(contact.touching, contact.normal * contact.push + sliding.force(), none);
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
