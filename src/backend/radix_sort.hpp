// The CPU's sort.
#pragma once

#include <algorithm>
#include <bit>
#include <span>
#include <vector>

#include "base/threads.hpp"
#include "kernels/core/portable.hpp"

namespace clatter::backend {

/// The bits that are left to sort on. Keys are two small numbers side by side, and often come in the order of the
/// lower one.
inline kernels::Key unsorted_bits(std::span<const kernels::Key> keys) {
  kernels::Key differing = 0;
  int descents = 0;
  for (std::size_t i = 1; i < keys.size(); ++i) {
    differing |= keys[i] ^ keys[0];
    descents += static_cast<int>(static_cast<unsigned>(keys[i]) < static_cast<unsigned>(keys[i - 1]));
  }
  return descents > 0 ? differing : differing >> 32U << 32U;
}

/// A stable sort by one digit. Each thread counts the digits of its share, and then puts that share in its places.
inline void sort_by_digit(base::Threads& threads, std::span<const kernels::Key> from, std::span<kernels::Key> to,
                          unsigned shift, unsigned bits) {
  constexpr std::size_t least_share = 8192;  // by trial
  const std::size_t digits = std::size_t{1} << bits;
  const std::size_t shares = std::clamp<std::size_t>(from.size() / least_share, 1, threads.count());
  std::vector<int> places(shares * digits);
  const auto for_keys = [&](const auto& visit) {
    threads.split(static_cast<int>(shares), 1, base::Threads::Shares::fixed, [&](int begin, int end) {
      for (std::size_t share = begin; std::cmp_less(share, end); ++share) {
        int* const own = &places[share * digits];
        const std::size_t first = from.size() * share / shares;
        for (const kernels::Key key : from.subspan(first, from.size() * (share + 1) / shares - first))
          visit(key, own[(key >> shift) & (digits - 1)]);
      }
    });
  };
  for_keys([](kernels::Key /*key*/, int& count) { ++count; });
  int before = 0;
  for (std::size_t digit = 0; digit < digits; ++digit) {
    for (std::size_t share = 0; share < shares; ++share)
      before += std::exchange(places[share * digits + digit], before);
  }
  for_keys([&](kernels::Key key, int& place) { to[place++] = key; });
}

/// Overwrites `keys`.
inline void radix_sort(base::Threads& threads, std::span<kernels::Key> keys, std::span<kernels::Key> sorted) {
  constexpr std::size_t least_keys = 256;  // these two by trial
  constexpr unsigned most_bits = 14;
  if (keys.size() < least_keys) {
    std::sort(sorted.begin(), std::ranges::copy(keys, sorted.begin()).out);
    return;
  }
  const unsigned widest = std::min<unsigned>(std::bit_width(keys.size()), most_bits);
  std::span<kernels::Key> from = keys;
  std::span<kernels::Key> to = sorted;
  for (kernels::Key left = unsorted_bits(keys); left != 0; std::swap(from, to)) {
    const auto shift = static_cast<unsigned>(std::countr_zero(left));
    const kernels::Key digit = (left >> shift) & ((kernels::Key{1} << widest) - 1);
    left ^= digit << shift;
    sort_by_digit(threads, from, to, shift, std::bit_width(digit));
  }
  if (from.data() != sorted.data()) std::ranges::copy(from, sorted.begin());
}

}  // namespace clatter::backend
