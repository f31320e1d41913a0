// A sum over a list's particles that has the same bits in GPU threads and in vector lanes of any width.
//
// Particle i goes to partial sum i mod 8, in ascending order. Then sum k takes in sum k + 4, k + 2 and k + 1.
#pragma once

#include "kernels/core/lanes.hpp"

namespace clatter::kernels {

/// What a list's particles add up to.
template <class T>
struct ParticleTotals {
  Vector<T> force{T(0.0F)}, torque{T(0.0F)};
  T claim{0.0F};

  T depth{-runaway};  // the greatest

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
  /// Goes through the tiles whose `least` is below `limit`, and has value(at) for each of their Slots. It calls
  /// visit(index, how many came before it) for the values that are from zero to below the limit, and makes `least` that
  /// of those above. Then it calls finish(their count, the least of all) once.
  template <class Value, class Visit, class Finish>
  CLATTER_KERNEL void sift(float* least, int tiles, float limit, const Value& value, const Visit& visit,
                           const Finish& finish) const {
    int count = 0;
    float least_of_all = runaway;
    for (int tile = 0; tile < tiles; ++tile) {
      if (least[tile] < limit) {
        T above(runaway);
        for (int i = tile * tile_width; i < (tile + 1) * tile_width; i += Lanes<T>::width) {
          const T own = value(Slot<T>(i));
          above = lesser(above, select(own < T(limit), T(runaway), own));
          Lanes<T>::for_each_set(own < T(limit) && greater(own, T(0.0F)) == own,
                                 [&](int lane) CLATTER_LAMBDA { visit(i + lane, count++); });
        }
        least[tile] =
            Lanes<T>::first(Lanes<T>::fold(above, [](const T& a, const T& b) CLATTER_LAMBDA { return lesser(a, b); }));
      }
      least_of_all = lesser(least[tile], least_of_all);
    }
    finish(count, least_of_all);
  }

  /// Sums visit(at, prepare(at)) over the Slots of `tiles` tiles, and calls finish(the totals) once.
  /// Each is a long chain of dependent steps, so the next Slot is prepared before this one is visited.
  template <class Prepare, class Visit, class Finish>
  CLATTER_KERNEL void sum(int tiles, const Prepare& prepare, const Visit& visit, const Finish& finish) const {
    constexpr int width = Lanes<T>::width;
    constexpr int part_count = tile_width / width;
    ParticleTotals<T> parts[part_count];
    const int count = tiles * tile_width;
    auto next = prepare(Slot<T>(0));
    for (int i = 0; i < count; i += width) {
      const auto prepared = next;
      if (i + width < count) next = prepare(Slot<T>(i + width));
      parts[part_count == 1 ? 0 : i / width % part_count].add(visit(Slot<T>(i), prepared));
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
