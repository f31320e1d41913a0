// A sort and a scan by the team of a launch, whose work goes by a count that only the device knows.
#pragma once

#include "kernels/core/math.hpp"
#include "kernels/core/team.hpp"

namespace clatter::kernels {

/// How many elements a crew sorts or scans by itself.
inline constexpr int run_length = 256;
/// How many sorted runs become one between two barriers.
inline constexpr int merged_runs = 4;

CLATTER_KERNEL int runs_in(int count) { return (count + run_length - 1) / run_length; }

/// Where key `i` goes when its run is merged with those beside it. Equal keys keep their order.
CLATTER_KERNEL int merged_place(const Key* keys, int count, unsigned length, int i) {
  const Key key = keys[i];
  const auto own_first = static_cast<int>(static_cast<unsigned>(i) & ~(length - 1));
  auto first = static_cast<int>(static_cast<unsigned>(i) & ~(merged_runs * length - 1));
  int place = first + i - own_first;
  for (int k = 0; k < merged_runs && first < count; ++k) {
    const int size = lesser(static_cast<int>(length), count - first);
    const Key* run = keys + first;
    const bool earlier = first < own_first;
    if (first != own_first)
      place += partition_point(size, [&](int j) { return earlier ? run[j] <= key : run[j] < key; });
    first += size;
  }
  return place;
}

/// A merge sort, which overwrites `keys`. A crew calls sort_run(source, target, count) for at most `run_length` keys,
/// and the two places may be the same.
template <class Team, class SortRun>
CLATTER_KERNEL void sort_by_merging(Team& team, Key* keys, Key* sorted, int count, const SortRun& sort_run) {
  if (count == 0) return;
  int passes = 0;
  for (int runs = runs_in(count); runs > 1; runs = (runs + merged_runs - 1) / merged_runs) ++passes;
  Key* from = passes % 2 == 0 ? sorted : keys;
  team.for_crews(runs_in(count), Cost::heavy, [&](const auto& /*crew*/, int run) {
    const int first = run * run_length;
    sort_run(keys + first, from + first, lesser(count - first, int{run_length}));
  });
  for (unsigned length = run_length; passes-- > 0; length *= merged_runs) {
    Key* const to = from == keys ? sorted : keys;
    team.for_each(count, [&](int i) { to[merged_place(from, count, length, i)] = from[i]; });
    from = to;
  }
}

struct IntegerSum {
  int value = 0;

  CLATTER_KERNEL void add(const IntegerSum& other) { value += other.value; }
};

/// Exclusive sums of values that are not negative. `totals` is scratch memory, with a place for each run.
template <class Team>
// NOLINTNEXTLINE(readability-non-const-parameter): a generic lambda writes the sums
CLATTER_KERNEL void scan_by_runs(Team& team, const int* values, int* sums, int count, Key* totals) {
  if (count > run_length) {
    team.for_crews(runs_in(count) - 1, Cost::light, [&](const auto& crew, int run) {
      const auto total = crew.template sum<IntegerSum>(
          run_length, [&](int i, IntegerSum& sum) { sum.value += values[run * run_length + i]; });
      crew.each(1, [&](int /*i*/) { totals[run] = total.value; });
    });
  }
  team.for_crews(runs_in(count), Cost::light, [&](const auto& crew, int run) {
    const int first = run * run_length;
    const auto before =
        crew.template sum<IntegerSum>(run, [&](int i, IntegerSum& sum) { sum.value += low_of(totals[i]); });
    struct Item {
      int places, index;  // one place more than its value, since a crew passes over an item with none
    };
    crew.deal(
        lesser(count - first, int{run_length}), [&](int i) { return Item{values[first + i] + 1, i}; },
        [&](int place, const Item& item) { sums[first + item.index] = before.value + place - item.index; });
  });
}

}  // namespace clatter::kernels
