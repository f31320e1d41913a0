// Coulomb friction as a spring and a dashpot that slip at a limit. Patches, particles and grains all use it, for
// sliding and for rolling.
#pragma once

#include "kernels/core/math.hpp"

namespace clatter::kernels {

/// What a friction force, and its spring's stretch, are scaled by to stay within `limit`.
template <class T>
CLATTER_KERNEL T slip_scale(T limit, T force_squared) {
  const T zero(0.0F);
  const T sticking = select(zero < limit, T(1.0F), zero);
  const auto slips = zero < limit && square(limit) < force_squared;
  return any(slips) ? select(slips, scale_within(limit, force_squared), sticking) : sticking;
}

template <class T, class V>
struct Friction {
  V stretch;  // for the next substep
  V trial;    // the force if nothing slipped
  T scale;

  CLATTER_KERNEL V force() const { return trial * scale; }
};

/// Most contacts of bodies stick, so a branch saves them a root and a division. Which grains slip cannot be foreseen,
/// and there the branch costs more than it saves.
enum class Slips { seldom, often };

/// `slid` is how far this substep stretches the spring, and `damping` the dashpot's force. All are in the units of
/// `limit`. V has two or three components.
template <Slips slips = Slips::seldom, class T, class V>
CLATTER_KERNEL Friction<T, V> friction_of(const V& stretch, const V& slid, const V& damping, T limit) {
  const V stretched = stretch - slid;
  const V trial = stretched - damping;
  const T trial_squared = glm::dot(trial, trial);
  const T scale = slips == Slips::often ? scale_within(limit, trial_squared) : slip_scale(limit, trial_squared);
  return {stretched * scale, trial, scale};
}

}  // namespace clatter::kernels
