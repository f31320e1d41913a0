// Turns the grid's sorted keys into pairs that keep their contacts, and lists each body's pairs in a fixed order.
#pragma once

#include "kernels/broadphase/grid.hpp"

namespace clatter::kernels {

/// Round shapes come first and planes last. Among equals, the smaller body does.
CLATTER_KERNEL bool comes_before(const BodyModel& a, const BodyModel& b) {
  const int rank = traits_of(a.kind).pair_rank;
  const int other_rank = traits_of(b.kind).pair_rank;
  return rank == other_rank ? a.radius < b.radius : rank < other_rank;
}

CLATTER_KERNEL float slop_between(const BodyModel& first, const BodyModel& second) {
  if (second.kind == ShapeKind::plane) return slop_share * first.size;
  const float thin = thin_slop_share * (smallest(first.half) + smallest(second.half));
  return lesser(slop_share * lesser(first.size, second.size), thin);
}

CLATTER_KERNEL Pair new_pair(Access<> s, Key key) {
  const bool swapped = comes_before(s.model().bodies[low_of(key)], s.model().bodies[high_of(key)]);
  Pair pair{};
  pair.key = key;
  pair.first = swapped ? low_of(key) : high_of(key);
  pair.second = swapped ? high_of(key) : low_of(key);
  pair.slop = slop_between(s.model().bodies[pair.first], s.model().bodies[pair.second]);
  pair.built_margin = -1;
  return pair;
}

/// Sorted, these two keys of each pair list every body's pairs together.
CLATTER_KERNEL void key_ends(const Pair& pair, int index, Key* keys) {
  const int end = 2 * index;
  keys[end] = make_key(pair.first, end);
  keys[end + 1] = make_key(pair.second, end + 1);
}

/// Where the pair was before the search, or no_index. Pairs are sorted by their lower body, so those of which it is the
/// lower are the last in its span.
CLATTER_KERNEL int former_place(Access<const Grid, const Pairs> s, Key key) {
  const Span span = s.grid().spans[high_of(key)];
  if (span.first == span.last) return no_index;
  int place = s.grid().ends[span.last - 1] / 2;
  const PairBrief* briefs = s.briefs();
  for (int count = lesser(span.last - span.first, place + 1); count > 1; count -= count / 2)
    place -= count / 2 * static_cast<int>(key <= briefs[place - count / 2].key());
  return briefs[place].key() == key ? place : no_index;
}

CLATTER_KERNEL void adopt_pair(Access<Control, const Bodies, const Grid, Sort, Pairs> s, int index) {
  const Key key = s.sort().sorted[index];
  const int i = former_place(s, key);
  const bool known =
      i != no_index && s.bodies()[high_of(key)].edited < displaced && s.bodies()[low_of(key)].edited < displaced;
  Pair& pair = s.spare_pairs()[index];
  pair = known ? s.pairs()[i] : new_pair(s, key);
  s.spare_briefs()[index] = known ? s.briefs()[i] : PairBrief{pair.first, pair.second, 0, 0};
  for (int k = 0; s.model().particles.enabled != 0 && k < 2; ++k)
    s.spare_lists()[2 * index + k] = known ? s.lists()[2 * i + k] : ParticleList{};
  pair.room = pair.patch_count;
  const int place = pair.room > 0 ? atomic_add(s.control().pool_used, pair.room) : 0;
  for (int k = 0; k < pair.room; ++k) s.spare_pool()[place + k] = s.pool()[pair.first_patch + k];
  pair.first_patch = place;
  key_ends(pair, index, s.sort().keys.data());
}

/// Runs after the sort of the pairs' keys, and leaves the keys of their ends to be sorted.
struct AdoptPairs {
  static constexpr const char* label = "grid";
  template <class Team>
  CLATTER_KERNEL static void run(Team& team, Access<Control, const Bodies, const Grid, Sort, Pairs> s) {
    if (!rebuilding(team, s)) return;
    const int count = team.read(s.control().sort_count);
    team.once([&] { s.control().pool_used = 0; });
    team.for_each(count, Cost::heavy, [&](int i) { adopt_pair(s, i); });
    team.once([&] {
      s.control().pair_side = 1 - s.control().pair_side;
      s.control().pair_count = count;
      s.control().sort_count = 2 * count;
    });
  }
};

/// Takes one of the `count` sorted keys of ends. Every span must be empty at first.
CLATTER_KERNEL void link_end(Access<Grid, const Sort> s, int i, int count) {
  const int body = high_of(s.sort().sorted[i]);
  s.grid().ends[i] = low_of(s.sort().sorted[i]);
  if (i == 0 || high_of(s.sort().sorted[i - 1]) != body) s.grid().spans[body].first = i;
  if (i == count - 1 || high_of(s.sort().sorted[i + 1]) != body) s.grid().spans[body].last = i + 1;
}

struct LinkPairs {
  static constexpr const char* label = "grid";
  template <class Team>
  CLATTER_KERNEL static void run(Team& team, Access<Control, Grid, const Sort> s) {
    if (!rebuilding(team, s)) return;
    const int count = team.read(s.control().sort_count);
    for_bodies(team, s.group(), [&](int body) { s.grid().spans[body] = {0, 0}; });
    team.for_each(count, [&](int i) { link_end(s, i, count); });
    team.once([&] {
      s.control().rebuild = 0;
      s.control().sort_count = 0;
    });
  }
};

}  // namespace clatter::kernels
