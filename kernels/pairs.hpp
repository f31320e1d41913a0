// Turns the grid's sorted keys into pairs that keep their contacts, and lists each body's pairs in a fixed order.
#pragma once

#include "kernels/grid.hpp"

namespace clatter::kernels {

CLATTER_KERNEL Surface surface_between(const State& s, int one, int other) {
  const Surface a = s.surfaces[one];
  const Surface b = s.surfaces[other];
  Surface mixed{root(a.friction * b.friction), greater(a.restitution, b.restitution),
                greater(a.rolling_friction, b.rolling_friction)};
  const Key key = make_key(lesser(one, other), greater(one, other));
  const int i = partition_point(s.override_count, [&](int k) { return s.overrides[k].materials < key; });
  if (i == s.override_count || s.overrides[i].materials != key) return mixed;
  const Surface given = s.overrides[i].surface;
  if (given.friction >= 0) mixed.friction = given.friction;
  if (given.restitution >= 0) mixed.restitution = given.restitution;
  if (given.rolling_friction >= 0) mixed.rolling_friction = given.rolling_friction;
  return mixed;
}

/// Round shapes come first and planes last. Among equals, the smaller body does.
CLATTER_KERNEL bool comes_before(const BodyModel& a, const BodyModel& b) {
  const auto rank = [](ShapeKind kind) {
    if (kind == ShapeKind::box || kind == ShapeKind::cylinder) kind = ShapeKind::mesh;
    return kind == ShapeKind::plane ? nobody : static_cast<int>(kind);
  };
  return rank(a.kind) == rank(b.kind) ? a.radius < b.radius : rank(a.kind) < rank(b.kind);
}

CLATTER_KERNEL float slop_between(const BodyModel& first, const BodyModel& second) {
  if (second.kind == ShapeKind::plane) return slop_share * first.size;
  const float thin =
      0.2F * (smallest(first.half) + smallest(second.half));  // two sheets must still see each other's edges
  return lesser(slop_share * lesser(first.size, second.size), thin);
}

CLATTER_KERNEL Pair new_pair(const State& s, Key key) {
  const bool swapped = comes_before(s.models[low_of(key)], s.models[high_of(key)]);
  Pair pair{};
  pair.key = key;
  pair.first = swapped ? low_of(key) : high_of(key);
  pair.second = swapped ? high_of(key) : low_of(key);
  pair.slop = slop_between(s.models[pair.first], s.models[pair.second]);
  pair.built_margin = -1;
  return pair;
}

CLATTER_KERNEL void adopt_pair(const State& s, int index) {
  const Key key = s.sorted[index];
  const Pair* old = s.pairs();
  const int old_count = s.control->pair_count;
  const int i = partition_point(old_count, [&](int k) { return old[k].key < key; });
  Pair& pair = s.spare_pairs()[index];
  const bool known = i < old_count && old[i].key == key;
  pair = known ? old[i] : new_pair(s, key);
  for (int k = 0; s.particles.enabled != 0 && k < 2; ++k)
    s.spare_lists()[2 * index + k] = known ? s.lists()[2 * i + k] : ParticleList{};
  pair.room = pair.patch_count;
  const int place = pair.room > 0 ? atomic_add(s.control->pool_used, pair.room) : 0;
  for (int k = 0; k < pair.room; ++k) s.spare_pool()[place + k] = s.pool()[pair.first_patch + k];
  pair.first_patch = place;
  const int end = 2 * index;
  s.keys[end] = make_key(pair.first, end);
  s.keys[end + 1] = make_key(pair.second, end + 1);
}

/// Runs after the sort of the pairs' keys, and leaves the keys of their ends to be sorted.
struct AdoptPairs {
  static constexpr const char* label = "grid";
  template <class Team>
  CLATTER_KERNEL static void run(Team& team, const State& s) {
    if (!rebuilding(team, s)) return;
    const int count = team.read(s.control->sort_count);
    team.once([&] { s.control->pool_used = 0; });
    team.for_each(count, Cost::heavy, [&](int i) { adopt_pair(s, i); });
    team.once([&] {
      s.control->pair_side = 1 - s.control->pair_side;
      s.control->pair_count = count;
      s.control->sort_count = 2 * count;
    });
  }
};

struct LinkPairs {
  static constexpr const char* label = "grid";
  template <class Team>
  CLATTER_KERNEL static void run(Team& team, const State& s) {
    if (!rebuilding(team, s)) return;
    const int count = team.read(s.control->sort_count);
    team.for_each(s.body_count, [&](int body) { s.spans[body] = {0, 0}; });
    team.for_each(count, [&](int i) {
      const int body = high_of(s.sorted[i]);
      s.ends[i] = low_of(s.sorted[i]);
      if (i == 0 || high_of(s.sorted[i - 1]) != body) s.spans[body].first = i;
      if (i == count - 1 || high_of(s.sorted[i + 1]) != body) s.spans[body].last = i + 1;
    });
    team.once([&] {
      s.control->rebuild = 0;
      s.control->sort_count = 0;
    });
  }
};

}  // namespace clatter::kernels
