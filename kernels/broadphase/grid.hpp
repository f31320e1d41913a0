// The broad phase: a hashed uniform grid for each class of size, with cells that double from level to level.
// A body lives in the one cell that holds its centre, at the first level whose cells are as large as it is.
#pragma once

#include "kernels/broadphase/joined.hpp"
#include "kernels/core/batched.hpp"
#include "kernels/data/access.hpp"

namespace clatter::kernels {

inline constexpr int grid_level_count = 64;

CLATTER_KERNEL bool in_grid(Access<const Bodies> s, int body) {
  return is_solid(s.bodies()[body].mode) && s.model().bodies[body].kind != ShapeKind::plane;
}

CLATTER_KERNEL Bounds bounds_of(const Body& body, const BodyModel& model, float margin) {
  vec3 extent = model.half;
  if (model.kind != ShapeKind::sphere) {
    extent = extent_of(glm::mat3_cast(quat(body.orientation)), model.half);
    for (int k = 0; k < 3; ++k) extent[k] = lesser(extent[k], model.radius);
  }
  const dvec3 reach(extent + margin);
  return {body.position - reach, body.position + reach};
}

/// With no branch: in a heap the answer cannot be guessed.
CLATTER_KERNEL int in_order(const dvec3& low, const dvec3& high) {
  return static_cast<int>(low.x <= high.x) + static_cast<int>(low.y <= high.y) + static_cast<int>(low.z <= high.z);
}
CLATTER_KERNEL bool contains(const Bounds& outer, const Bounds& inner) {
  return in_order(outer.low, inner.low) + in_order(inner.high, outer.high) == 6;
}
CLATTER_KERNEL bool overlap(const Bounds& a, const Bounds& b) {
  return in_order(a.low, b.high) + in_order(b.low, a.high) == 6;
}

/// Pads a body's bounds all round, and further in the direction in which it is going.
CLATTER_KERNEL Bounds padded_bounds(const Body& body, const BodyModel& model, float motion_margin) {
  const float padding = body.mode == BodyMode::fixed ? 0.0F : padding_share * model.size;
  Bounds bounds = bounds_of(body, model, motion_margin + padding);
  for (int k = 0; k < 3; ++k) {
    const float ahead = clamped(body.velocity[k] * (frame_time / 2), -model.radius, model.radius);
    bounds.low[k] += lesser(ahead, 0.0F);
    bounds.high[k] += greater(ahead, 0.0F);
  }
  return bounds;
}

/// Far-off places share the outermost cells, which costs time there and loses nothing.
CLATTER_KERNEL ivec3 cell_at(const dvec3& point, double cell_size) {
  const auto index = [&](double x) {
    return static_cast<int>(std::floor(clamped(x / cell_size, -outermost_cell, outermost_cell)));
  };
  return {index(point.x), index(point.y), index(point.z)};
}

/// Spatial hash after Teschner et al. (2003), with a final mix because the table's size is a power of two.
CLATTER_KERNEL int bucket_of(Access<> s, const Cell& cell) {
  const glm::uvec3 index(cell.index);
  unsigned hash = index.x * 73856093U + index.y * 19349663U + index.z * 83492791U + static_cast<unsigned>(cell.level);
  hash = (hash ^ (hash >> 15U)) * 2654435761U;
  return static_cast<int>((hash ^ (hash >> 16U)) & static_cast<unsigned>(s.model().bucket_count - 1));
}

CLATTER_KERNEL double cell_size_at(Access<> s, int level) {
  return s.model().cell_size * static_cast<double>(Key{1} << static_cast<unsigned>(level));
}

CLATTER_KERNEL Cell cell_of(Access<> s, const Bounds& bounds) {
  const double extent = largest(bounds.high - bounds.low);
  int level = 0;
  while (level < grid_level_count - 1 && cell_size_at(s, level) < extent) ++level;
  return {cell_at((bounds.low + bounds.high) * 0.5, cell_size_at(s, level)), level};
}

/// Never in the opposite order to the coordinates.
CLATTER_KERNEL unsigned sweep_key(double x) {
  constexpr unsigned sign = 0x80000000U;
  const unsigned bits = bits_of(static_cast<float>(x) + 0.0F);
  return bits >= sign ? ~bits : bits | sign;
}

/// Gives the body its sort key. One that is not in the grid sorts after every bucket.
CLATTER_KERNEL void place_in_grid(Access<Control, const Bodies, Grid, Sort> s, int body) {
  s.grid().cells[body] = {};
  if (s.model().search != BroadPhaseKind::grid) {
    s.sort().keys[body] = make_key(in_grid(s, body) ? sweep_key(s.grid().bounds[body].low.x) : ~0U, body);
    return;
  }
  if (!in_grid(s, body)) {
    s.sort().keys[body] = make_key(s.model().bucket_count, body);
    return;
  }
  const Cell cell = cell_of(s, s.grid().bounds[body]);
  s.grid().cells[body] = cell;
  s.sort().keys[body] = make_key(bucket_of(s, cell), body);
  atomic_or(s.control().grid_levels, Key{1} << static_cast<unsigned>(cell.level));
}

CLATTER_KERNEL bool may_touch(Access<const Bodies> s, int a, int b) {
  const unsigned ignored = (s.model().bodies[a].group & s.model().bodies[b].ignores) |
                           (s.model().bodies[b].group & s.model().bodies[a].ignores);
  const unsigned assembly = s.model().bodies[a].assembly;
  return ignored == 0 && (assembly == 0 || assembly != s.model().bodies[b].assembly) && (s.dynamic(a) || s.dynamic(b));
}

/// Takes the bodies that one has found. It counts every pair, and stores those that fit.
class PairReport {
 public:
  CLATTER_KERNEL PairReport(Access<Control, const Bodies, const Joints, Sort> s, int body)
      : s_(s), body_(body), others_(Put{s, body, &within_limit_}) {}

  /// Returns false once there are more than the world may have.
  CLATTER_KERNEL bool add(int other) {
    const bool touches = may_touch(s_, body_, other);
    others_.add(other, s_.model().joints.count > 0 && touches ? !are_joined(s_, body_, other) : touches);
    return within_limit_;
  }
  CLATTER_KERNEL void flush() { others_.flush(); }

 private:
  struct Put {
    Access<Control, Sort> s;
    int body;
    bool* within_limit;

    CLATTER_KERNEL void operator()(const int* others, int count) const {
      const Key first = atomic_add(s.control().pairs_found, static_cast<Key>(count));
      *within_limit = first <= s.group().pair_limit;
      for (int i = 0; i < count && first + i < static_cast<Key>(s.group().pair_capacity); ++i)
        s.sort().keys[static_cast<int>(first) + i] = make_key(lesser(body, others[i]), greater(body, others[i]));
    }
  };

  Access<const Bodies, const Joints> s_;
  int body_;
  bool within_limit_ = true;
  Batched<int, Put> others_;
};

/// Calls visit(body) for those below `below` that live in the cell and overlap `bounds`, until it returns false.
template <class Visit>
CLATTER_KERNEL bool for_residents(Access<const Grid> s, const Cell& cell, const Bounds& bounds, int below,
                                  Visit visit) {
  const int bucket = bucket_of(s, cell);
  const Key end = make_key(bucket, below);
  for (int i = s.grid().buckets[bucket]; i < s.group().body_count && s.grid().residents[i] < end; ++i) {
    const int body = low_of(s.grid().residents[i]);
    if (!overlap(bounds, s.grid().bounds[body])) continue;
    if (s.grid().cells[body].level == cell.level && s.grid().cells[body].index == cell.index && !visit(body))
      return false;
  }
  return true;
}

template <class Visit>
CLATTER_KERNEL bool for_level(Access<const Grid> s, const Bounds& bounds, int level, int below, Visit visit) {
  const double size = cell_size_at(s, level);
  const ivec3 low = cell_at(bounds.low - size / 2, size);
  const ivec3 high = cell_at(bounds.high + size / 2, size);
  for (int z = low.z; z <= high.z; ++z) {
    for (int y = low.y; y <= high.y; ++y) {
      for (int x = low.x; x <= high.x; ++x) {
        if (!for_residents(s, {{x, y, z}, level}, bounds, below, visit)) return false;
      }
    }
  }
  return true;
}

/// Calls visit(body) for those from `first_level` on whose bounds overlap `bounds`, until it returns false.
/// On that level itself it stops before body `below`.
template <class Visit>
CLATTER_KERNEL void for_neighbours(Access<const Bodies, const Grid> s, const Bounds& bounds, int first_level, int below,
                                   Visit visit) {
  for (int body = 0; s.model().search != BroadPhaseKind::grid && body < s.group().body_count; ++body) {
    if (in_grid(s, body) && overlap(bounds, s.grid().bounds[body]) && !visit(body)) return;
  }
  for (int level = first_level; level < grid_level_count; ++level) {
    const Key levels = s.control().grid_levels >> static_cast<unsigned>(level);
    if (levels == 0) return;
    if (levels % 2 == 1 && !for_level(s, bounds, level, level == first_level ? below : no_index, visit)) return;
  }
}

CLATTER_KERNEL void search_planes(Access<const Bodies, const Grid> s, int body, PairReport& report) {
  const Bounds bounds = s.grid().bounds[body];
  for (int i = 0; i < s.model().plane_count; ++i) {
    const Body& plane = s.bodies()[s.model().planes[i]];
    if (plane.mode == BodyMode::removed) continue;
    const dvec3 normal = rotate(plane.orientation, dvec3(0, 1, 0));
    const double height = glm::dot((bounds.low + bounds.high) * 0.5 - plane.position, normal);
    if (height <= glm::dot((bounds.high - bounds.low) * 0.5, magnitude(normal))) report.add(s.model().planes[i]);
  }
}

/// Each pair is found once: by its finer body, or within a level by the higher one.
CLATTER_KERNEL void search_grid(Access<const Bodies, const Grid> s, int body, PairReport& report) {
  for_neighbours(s, s.grid().bounds[body], s.grid().cells[body].level, body,
                 [&](int other) { return report.add(other); });
}

/// The other two broad phases, for comparison. Each looks at the bodies that are sorted after this one along x;
/// sweep and prune stops at the first that starts beyond it.
CLATTER_KERNEL void search_line(Access<const Grid, const Sort> s, int place, PairReport& report) {
  const int body = low_of(s.sort().sorted[place]);
  const Key last =
      make_key(s.model().search == BroadPhaseKind::all_pairs ? ~0U - 1 : sweep_key(s.grid().bounds[body].high.x), ~0U);
  for (int i = place + 1; i < s.group().body_count && s.sort().sorted[i] <= last; ++i) {
    const int other = low_of(s.sort().sorted[i]);
    if (overlap(s.grid().bounds[body], s.grid().bounds[other]) && !report.add(other)) return;
  }
}

/// Bodies search in their sorted order, so that those of a cell find their neighbours in the cache.
CLATTER_KERNEL void find_pairs(Access<Control, const Bodies, const Joints, const Grid, Sort> s, int place) {
  const int body = low_of(s.sort().sorted[place]);
  if (!in_grid(s, body)) return;
  PairReport report(s, body);
  search_planes(s, body, report);
  s.model().search == BroadPhaseKind::grid ? search_grid(s, body, report) : search_line(s, place, report);
  report.flush();
}

/// Takes one of the sorted keys of bodies. Every bucket must start beyond them at first.
CLATTER_KERNEL void list_resident(Access<Grid, const Sort> s, int i) {
  s.grid().residents[i] = s.sort().sorted[i];
  const int bucket = high_of(s.sort().sorted[i]);
  if (s.model().search == BroadPhaseKind::grid && bucket < s.model().bucket_count &&
      (i == 0 || high_of(s.sort().sorted[i - 1]) != bucket))
    s.grid().buckets[bucket] = i;
}

template <class Team>
CLATTER_KERNEL bool rebuilding(Team& team, Access<> s) {
  return team.read(s.control().halted) == 0 && team.read(s.control().rebuild) != 0;
}

/// Runs after the sort of the bodies' keys, and leaves the pairs' keys to be sorted.
struct FindPairs {
  static constexpr const char* label = "grid";
  template <class Team>
  CLATTER_KERNEL static void run(Team& team, Access<Control, const Bodies, const Joints, Grid, Sort> s) {
    if (!rebuilding(team, s)) return;
    team.for_each(s.model().bucket_count, [&](int bucket) { s.grid().buckets[bucket] = s.group().body_count; });
    for_bodies(team, s.group(), [&](int i) { list_resident(s, i); });
    for_bodies(team, s.group(), Cost::heavy, [&](int i) { find_pairs(s, i); });
    team.once([&] {
      Control& control = s.control();
      const bool fits = control.pairs_found <= static_cast<Key>(s.group().pair_capacity);
      control.halted = fits ? 0 : 1;  // the host grows the buffers, and the collision step starts again
      control.sort_count = fits ? static_cast<int>(control.pairs_found) : 0;
    });
  }
};

}  // namespace clatter::kernels
