// A sum over a list's particles that has the same bits in GPU threads and in vector lanes of any width.
//
// Particle i goes to partial sum i mod 8, in ascending order. Then sum k takes in sum k + 4, k + 2 and k + 1.
#pragma once

#include "kernels/lanes.hpp"

namespace clatter::kernels {

/// What a list's particles add up to.
template <class T>
struct ParticleTotals {
  Vector<T> force{T(0.0F)}, torque{T(0.0F)};
  T claim{0.0F};
  T depth{-1e15F};  // the greatest

  /// Each member is change(that of this, how two of them combine).
  template <class Change>
  CLATTER_KERNEL auto changed(const Change& change) const {
    const auto sum = [&](const T& value) CLATTER_LAMBDA {
      return change(value, [](const auto& a, const auto& b) CLATTER_LAMBDA { return a + b; });
    };
    using U = decltype(sum(claim));
    return ParticleTotals<U>{{sum(force.x), sum(force.y), sum(force.z)},
                             {sum(torque.x), sum(torque.y), sum(torque.z)},
                             sum(claim),
                             change(depth, [](const U& a, const U& b) CLATTER_LAMBDA { return greater(a, b); })};
  }
  CLATTER_KERNEL void add(const ParticleTotals& other) {
    force += other.force;
    torque += other.torque;
    claim += other.claim;
    depth = greater(depth, other.depth);
  }
};

/// One thread that takes a list with lanes of type T.
template <class T>
struct LaneGroup {
  /// Sums visit(a Slot) over the particles of `tiles` tiles, and calls finish(the totals) once.
  template <class Visit, class Finish>
  CLATTER_KERNEL void sum(int tiles, const Visit& visit, const Finish& finish) const {
    constexpr int width = Lanes<T>::width;
    constexpr int part_count = tile_width / width;
    ParticleTotals<T> parts[part_count];
    for (int tile = 0; tile < tiles; ++tile) {
      for (int part = 0; part < part_count; ++part) parts[part].add(visit(Slot<T>(tile * tile_width + part * width)));
    }
    for (int half = part_count / 2; half > 0; half /= 2) {
      for (int part = 0; part < half; ++part) parts[part].add(parts[part + half]);
    }
    const ParticleTotals<T> folded = parts[0].changed([](const T& value, const auto& combine)
                                                          CLATTER_LAMBDA { return Lanes<T>::fold(value, combine); });
    finish(
        folded.changed([](const T& value, const auto& /*combine*/) CLATTER_LAMBDA { return Lanes<T>::first(value); }));
  }
};

}  // namespace clatter::kernels
