// Each grain's list of neighbours, and of the planes of rigid bodies near it. Both are made anew in every tick.
#pragma once

#include "kernels/collide.hpp"
#include "kernels/soft.hpp"

namespace clatter::kernels {

/// One of the two sets of lists.
struct GrainSide {
  GrainLists* lists;
  Touch* touches;
  Wall* walls;
};

CLATTER_KERNEL GrainSide grain_side(const State& s, bool current) {
  const GrainState& g = s.grains;
  if ((s.control->grains.side == 0) == current) return {g.lists[0], g.touches[0], g.walls[0]};
  return {g.lists[1], g.touches[1], g.walls[1]};
}

/// Cells that follow each other along x get buckets that do, so a search reads nine runs and not 27 cells.
/// The strides are the R2 sequence's (Roberts 2018): they spread any heap evenly, and keep the nine runs at least 6%
/// of the table apart.
CLATTER_KERNEL int grain_bucket(const State& s, const ivec3& cell) {
  const auto count = static_cast<unsigned>(s.grains.bucket_count);
  const auto stride = [&](Key share) { return static_cast<unsigned>(share * count >> 32U) | 1U; };
  const glm::uvec3 index(cell);
  return static_cast<int>((index.x + index.y * stride(3242174889U) + index.z * stride(2447445414U)) & (count - 1));
}

CLATTER_KERNEL bool is_gone(const State& s, int grain) { return s.grains.groups[s.grains.all[grain].group].gone != 0; }

/// Neighbours in a soft body's lattice are held apart by that.
CLATTER_KERNEL bool are_joined(const State& s, int one, int other) {
  const GrainGroup& group = s.grains.groups[s.grains.all[one].group];
  if (s.grains.all[other].group != s.grains.all[one].group) return false;
  const vec3 between = site_of(s, group, one).rest - site_of(s, group, other).rest;
  return glm::dot(between, between) < square(1.8F * group.spacing);
}

/// Calls visit(other) for each grain within the skin, in an order that depends on the positions alone.
template <class Visit>
CLATTER_KERNEL void for_grains_near(const State& s, int index, Visit visit) {
  const GrainState& g = s.grains;
  const Grain grain = g.all[index];
  const ivec3 home = cell_at(grain.position, g.cell_size);
  const bool soft = g.groups[grain.group].body != nobody;
  // Which ones are near cannot be foreseen, so they are gathered without a branch and visited in batches.
  constexpr int batch = 32;
  int near[batch];
  int count = 0;
  const auto flush = [&] {
    for (int i = 0; i < count; ++i) {
      if (near[i] != index && !(soft && are_joined(s, index, near[i]))) visit(near[i]);
    }
    count = 0;
  };
  const auto search = [&](int first_bucket, int last_bucket) {
    for (int i = g.buckets[first_bucket], last = g.buckets[last_bucket]; i < last; ++i) {
      const int other = low_of(s.sorted[i]);
      const dvec3 between = grain.position - g.all[other].position;
      near[count] = other;
      count += static_cast<int>(glm::dot(between, between) <= square(grain.radius + g.all[other].radius + g.skin));
      if (count == batch) flush();
    }
  };
  for (int k = 0; k < 9; ++k) {
    const int first = grain_bucket(s, home + ivec3(-1, k % 3 - 1, k / 3 - 1));
    search(first, lesser(first + 3, g.bucket_count));
    if (first + 3 > g.bucket_count) search(0, first + 3 - g.bucket_count);
  }
  flush();
}

CLATTER_KERNEL void list_touches(const State& s, int index, GrainLists& lists) {
  constexpr int usual = 24;  // a longer list is searched for twice
  int others[usual];
  int count = 0;
  for_grains_near(s, index, [&](int other) { others[lesser(count++, usual - 1)] = other; });
  const Key place = atomic_add(s.control->grains.touches_found, static_cast<Key>(count));
  if (place + count > s.grains.touch_capacity) return;

  const GrainSide before = grain_side(s, true);
  const GrainLists old = before.lists[index];
  lists.first_touch = static_cast<int>(place);
  const Grain& grain = s.grains.all[index];
  Touch* touches = grain_side(s, false).touches + lists.first_touch;
  const auto add = [&](int other) {
    const float overlap =
        grain.radius + s.grains.all[other].radius - norm(vec3(grain.position - s.grains.all[other].position));
    int found = -1;
    for (int i = old.first_touch; i < old.first_touch + old.touches; ++i)
      found = select(before.touches[i].other == other, i, found);
    touches[lists.touches++] =
        found >= 0 ? before.touches[found] : Touch{other, {greater(overlap, 0.0F), vec3(0), vec3(0)}};
  };
  if (count > usual) for_grains_near(s, index, add);
  for (int i = 0; count <= usual && i < count; ++i) add(others[i]);
}

struct WallWorkspace {
  Wall walls[most_walls];
};

/// A slow grain keeps the walls of static bodies for several ticks, since a mesh's are costly to find.
class WallSearch {
 public:
  CLATTER_KERNEL WallSearch(const State& s, int index, WallWorkspace& workspace)
      : s_(s),
        walls_(&workspace.walls[0]),
        grain_(s.grains.all[index]),
        old_(grain_side(s, true).walls + grain_side(s, true).lists[index].first_wall),
        old_count_(grain_side(s, true).lists[index].walls),
        margin_(s.grains.skin / 2 +
                3 * norm(grain_.velocity) * frame_time / static_cast<float>(s.control->ladder.substeps)) {}

  CLATTER_KERNEL void run(GrainLists& lists) {
    keeps_static_ = lists.covered >= margin_ && s_.control->grains.stale == 0;
    if (!keeps_static_) lists.covered = margin_ += s_.grains.skin / 4;
    for (int i = 0; keeps_static_ && i < old_count_; ++i) {
      if (s_.bodies[old_[i].body].mode == Mode::fixed) add(old_[i]);
    }
    for (int i = 0; i < s_.plane_count; ++i) look_at(s_.planes[i]);
    const double reach = grain_.radius + margin_;
    for_neighbours(s_, {grain_.position - reach, grain_.position + reach}, 0, nobody, [&](int body) {
      look_at(body);
      return true;
    });
    if (count_ == 0) return;
    const Key place = atomic_add(s_.control->grains.walls_found, static_cast<Key>(count_));
    if (place + count_ > s_.grains.wall_capacity) return;
    lists.first_wall = static_cast<int>(place);
    lists.walls = count_;
    for (int i = 0; i < count_; ++i) grain_side(s_, false).walls[lists.first_wall + i] = walls_[i];
  }

 private:
  CLATTER_CALLED void look_at(int index) {
    const Body& body = s_.bodies[index];
    if (body.mode == Mode::removed || (body.mode == Mode::fixed && keeps_static_)) return;
    if (s_.models[index].ignores % 2 == 1) return;  // grains are in the first group
    const vec3 arm(grain_.position - body.position);
    if (keep_deep_walls(index, arm)) return;
    const BodyModel& model = s_.models[index];
    const vec3 centre(rotate(reversed(body.orientation), grain_.position - body.position));
    const float limit = grain_.radius + margin_ + s_.working[index].allowance;
    if (field_distance(model, centre) > limit) return;
    Planes planes;
    planes.tolerance = grain_.radius / 100;
    gather_planes(form_of(s_, model), centre, limit, Planes::most, planes);
    for (int i = 0; i < planes.count; ++i) {
      const float gap = planes.items[i].distance - grain_.radius;
      add(inherit({index,
                   gap,
                   rotate(quat(body.orientation), planes.items[i].normal),
                   arm,
                   {greater(-gap, 0.0F), vec3(0), vec3(0)}}));
    }
  }

  /// A grain that a blow has driven far in keeps its side, and cannot come out behind a thin wall.
  CLATTER_KERNEL bool keep_deep_walls(int body, const vec3& arm) {
    bool deep = false;
    for (int i = 0; i < old_count_; ++i)
      deep = deep || (old_[i].body == body && old_[i].gap + old_[i].springs.rest_offset < -grain_.radius / 2);
    for (int i = 0; deep && i < old_count_; ++i) {
      if (old_[i].body == body) add({body, old_[i].gap, old_[i].normal, arm, old_[i].springs});
    }
    return deep;
  }

  CLATTER_KERNEL Wall inherit(Wall wall) const {
    float best = 0.8F;  // cosine
    for (int i = 0; i < old_count_; ++i) {
      const float cosine = glm::dot(old_[i].normal, wall.normal);
      if (old_[i].body != wall.body || cosine <= best) continue;
      best = cosine;
      wall.springs = old_[i].springs;
    }
    return wall;
  }

  /// When there is no room, the farthest gives way.
  CLATTER_KERNEL void add(const Wall& wall) {
    if (count_ < most_walls) {
      walls_[count_++] = wall;
      return;
    }
    int farthest = 0;
    for (int i = 1; i < count_; ++i) {
      if (walls_[i].gap > walls_[farthest].gap) farthest = i;
    }
    if (wall.gap < walls_[farthest].gap) walls_[farthest] = wall;
  }

  const State& s_;
  Wall* walls_;
  Grain grain_;
  const Wall* old_;
  int old_count_;
  float margin_;
  bool keeps_static_ = false;
  int count_ = 0;
};

/// Wakes the bodies beside a grain. Their stability bound has to cover it too.
CLATTER_KERNEL void weigh_on_walls(const State& s, int index) {
  const Grain& grain = s.grains.all[index];
  const GrainSide side = grain_side(s, true);
  for (int i = 0; i < side.lists[index].walls; ++i) {
    const Wall& wall = side.walls[side.lists[index].first_wall + i];
    if (!is_moving(s.bodies[wall.body].mode)) continue;
    if (s.bodies[wall.body].mode == Mode::asleep) call_wake(s, wall.body);
    const BodyModel& model = s.models[wall.body];
    const vec3 arm = wall.arm - wall.normal * (grain.radius + wall.gap);
    const float load = grain.mass * (1 / model.mass + glm::dot(arm, arm) / (model.moment * smallest(model.inertia)));
    const float felt = s.kinematic(wall.body) ? 0.0F : lesser(load, 1e6F);
    atomic_add(s.working[wall.body].grain_load, static_cast<Key>(felt * grain_load_unit) + 1);
  }
}

/// Leaves the grains' keys to be sorted.
struct PlaceGrains {
  static constexpr const char* label = "grains";
  template <class Team>
  CLATTER_KERNEL static void run(Team& team, const State& s) {
    if (team.read(s.control->halted) != 0 || team.read(s.control->grains.listed) != 0) return;
    const GrainState& g = s.grains;
    team.for_each(g.group_count, [&](int group) {
      begin_group(s, g.groups[group]);
      if (group > 0) return;
      s.control->sort_count = g.count;
      s.control->grains.touches_found = s.control->grains.walls_found = 0;
    });
    team.for_each(g.count, [&](int i) {
      s.keys[i] =
          make_key(is_gone(s, i) ? g.bucket_count : grain_bucket(s, cell_at(g.all[i].position, g.cell_size)), i);
      g.steps[i].travelled = vec3(0);
    });
  }
};

template <class Team>
CLATTER_KERNEL void make_lists(Team& team, const State& s) {
  Control& control = *s.control;
  const GrainState& g = s.grains;
  team.for_each(g.count + 1, [&](int i) {
    const int last = i < g.count ? high_of(s.sorted[i]) : g.bucket_count;
    for (int bucket = i == 0 ? 0 : high_of(s.sorted[i - 1]) + 1; bucket <= last; ++bucket) g.buckets[bucket] = i;
  });
  team.template for_each_with<WallWorkspace>(g.count, [&](int i, WallWorkspace& workspace) {
    GrainLists lists{0, 0, 0, 0, grain_side(s, true).lists[i].covered};
    if (!is_gone(s, i) && atomic_load(control.grains.touches_found) <= g.touch_limit) {
      list_touches(s, i, lists);
      WallSearch(s, i, workspace).run(lists);
    }
    grain_side(s, false).lists[i] = lists;
  });
  team.once([&] {
    GrainControl& grains = control.grains;
    control.sort_count = 0;
    control.halted = static_cast<int>(grains.touches_found > g.touch_capacity || grains.walls_found > g.wall_capacity);
    if (control.halted != 0) return;  // the host grows the lists, and the tick starts again
    grains.side = 1 - grains.side;
    grains.stale = 0;
    grains.listed = 1;
    grains.touches = grains.touches_found;
    grains.walls = grains.walls_found;
  });
}

struct ListGrains {
  static constexpr const char* label = "grains";
  using Workspace = WallWorkspace;
  template <class Team>
  CLATTER_KERNEL static void run(Team& team, const State& s) {
    if (team.read(s.control->halted) != 0) return;
    if (team.read(s.control->grains.listed) == 0) make_lists(team, s);
    if (team.read(s.control->halted) != 0) return;
    team.for_each(s.grains.count, [&](int i) { weigh_on_walls(s, i); });
    wake_islands(team, s);
  }
};

}  // namespace clatter::kernels
