// A crew shares one element's work: it is a warp of the GPU, or one thread of the CPU that gives the same bits.
#pragma once

#include <new>

#include "kernels/core/portable.hpp"

namespace clatter::kernels {

inline constexpr int crew_size = 32;

/// All of a crew make each call together, and after it each sees what the others wrote. Outside the calls they all
/// work out the same values, and write nothing.
struct SoloCrew {
  template <class Visit>
  CLATTER_KERNEL void each(int count, const Visit& visit) const {
    for (int i = 0; i < count; ++i) visit(i);
  }

  /// visit() on one thread. All get what it returns.
  template <class Visit>
  CLATTER_KERNEL auto once(const Visit& visit) const {
    return visit();
  }

  /// Deals out places in the order of i. find(i) gives an item with a number of `places`, and if that is not zero,
  /// put(its first place, item) follows. Returns how many were dealt.
  template <class Find, class Put>
  CLATTER_KERNEL int deal(int count, const Find& find, const Put& put) const {
    int dealt = 0;
    for (int first = 0; first < count; first += crew_size) {
      // Whether an item is kept cannot be foreseen. In one loop, each wrong guess would wait for that item's loads.
      decltype(find(0)) kept[crew_size + 1];
      int kept_count = 0;
      for (int i = first; i < count && i < first + crew_size; ++i) {
        kept[kept_count] = find(i);
        kept_count += static_cast<int>(kept[kept_count].places > 0);
      }
      for (int k = 0; k < kept_count; dealt += kept[k++].places) put(dealt, kept[k]);
    }
    return dealt;
  }

  /// visit(i, partial sum i mod crew_size), in ascending order. Then sum k takes in sum k + 16, k + 8 and so on, by
  /// its `add`. Adding a Sum as it is constructed must change no bit.
  template <class Sum, class Visit>
  CLATTER_KERNEL Sum sum(int count, const Visit& visit) const {
    alignas(Sum) unsigned char room[crew_size * sizeof(Sum)];  // a short list does not pay for clearing them all
    Sum* const parts = new (&room[0]) Sum;
    for (int i = 0; i < count; ++i) visit(i, i < crew_size ? *new (parts + i) Sum : parts[i % crew_size]);
    for (int half = crew_size / 2; half > 0; half /= 2) {
      for (int k = 0; k < half && k + half < count; ++k) parts[k].add(parts[k + half]);
    }
    return parts[0];
  }
};

}  // namespace clatter::kernels
