// The CPU's sort.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <span>

#include "kernels/core/portable.hpp"

namespace clatter::backend {

/// Overwrites `keys`. They are two small numbers side by side, so only the digits that differ are sorted on.
inline void radix_sort(std::span<kernels::Key> keys, std::span<kernels::Key> sorted) {
  constexpr unsigned digit_bits = 9;
  constexpr std::size_t digits = 1U << digit_bits;
  if (keys.size() < digits / 2) {
    std::sort(sorted.begin(), std::ranges::copy(keys, sorted.begin()).out);
    return;
  }
  kernels::Key differing = 0;
  for (const kernels::Key key : keys) differing |= key ^ keys[0];
  std::span<kernels::Key> from = keys;
  std::span<kernels::Key> to = sorted;
  while (differing != 0) {
    const auto shift = static_cast<unsigned>(std::countr_zero(differing));
    differing &= ~(kernels::Key{digits - 1} << shift);
    std::array<int, digits> places{};
    for (const kernels::Key key : from) ++places[(key >> shift) % digits];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), 0);
    for (const kernels::Key key : from) to[places[(key >> shift) % digits]++] = key;
    std::swap(from, to);
  }
  if (from.data() != sorted.data()) std::ranges::copy(from, sorted.begin());
}

}  // namespace clatter::backend
