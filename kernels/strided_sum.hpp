// A sum over a list's particles that has the same bits in a warp and in vector lanes of any width.
//
// Particle i goes to partial sum i mod 32, in ascending order. Then sum k takes in sum k + 16, k + 8, ... k + 1.
#pragma once

#include "kernels/lanes.hpp"

namespace clatter::kernels {

inline constexpr int warp_width = 32;

/// What a list's particles add up to.
template <class T>
struct ParticleTotals {
  Vector<T> force{T(0.0F)}, torque{T(0.0F)};
  T claim{0.0F};
  T depth{-1e15F};  // the greatest

  /// Each member becomes reduce(the member of this, that of `other`, how two of them combine).
  template <class Reduce>
  CLATTER_KERNEL void reduce_with(const ParticleTotals& other, const Reduce& reduce) {
    const auto plus = [](T a, T b) { return a + b; };
    for (int k = 0; k < 3; ++k) {
      force[k] = reduce(force[k], other.force[k], plus);
      torque[k] = reduce(torque[k], other.torque[k], plus);
    }
    claim = reduce(claim, other.claim, plus);
    depth = reduce(depth, other.depth, [](T a, T b) { return greater(a, b); });
  }
};

/// One thread that stands in for a warp, with lanes of type T.
template <class T>
struct LaneGroup {
  using Lane = T;

  /// Calls visit(i, totals) for the lanes from each i below `count`, and then finish(the totals as floats) once.
  template <class Visit, class Finish>
  CLATTER_KERNEL void sum(int count, const Visit& visit, const Finish& finish) const {
    constexpr int width = Lanes<T>::width;
    constexpr int part_count = warp_width / width;
    ParticleTotals<T> parts[part_count];
    for (int part = 0; part < part_count; ++part) {
      for (int i = part * width; i < count; i += warp_width) visit(i, parts[part]);
    }
    for (int half = part_count / 2; half > 0; half /= 2) {
      for (int part = 0; part < half; ++part)
        parts[part].reduce_with(parts[part + half], [](T a, T b, const auto& combine) { return combine(a, b); });
    }
    ParticleTotals<T>& all = parts[0];
    all.reduce_with(all, [](T a, T /*same*/, const auto& combine) { return Lanes<T>::fold(a, combine); });
    const auto first = [](const Vector<T>& v) {
      return vec3(Lanes<T>::first(v.x), Lanes<T>::first(v.y), Lanes<T>::first(v.z));
    };
    finish(ParticleTotals<float>{first(all.force), first(all.torque), Lanes<T>::first(all.claim),
                                 Lanes<T>::first(all.depth)});
  }
};

}  // namespace clatter::kernels
