// The planes of rigid bodies near a grain.
#pragma once

#include "kernels/broadphase/grid.hpp"
#include "kernels/data/numbering.hpp"
#include "kernels/geometry/distance.hpp"
#include "kernels/solver/wake.hpp"

namespace clatter::kernels {

struct WallWorkspace {
  Wall walls[most_walls];
};

/// A slow grain keeps the walls of static bodies for several ticks, since a mesh's are costly to find.
class WallSearch {
 public:
  using Data = Access<Control, const Bodies, const Scratch, const Grid, Grains>;

  CLATTER_KERNEL WallSearch(Data s, int index, WallWorkspace& workspace)
      : s_(s),
        walls_(&workspace.walls[0]),
        grain_(s.grains().all[index]),
        old_(s.grain_side().walls.data() + s.grain_side().lists[index].first_wall),
        old_count_(s.grain_side().lists[index].walls),
        margin_(s.model().grains.skin / 2 + margin_substeps * norm(grain_.velocity) * frame_time /
                                                static_cast<float>(s.control().ladder.substeps)) {}

  CLATTER_KERNEL void run(GrainLists& lists) {
    keeps_static_ = lists.covered >= margin_ && s_.control().grains.stale == 0;
    if (!keeps_static_) lists.covered = margin_ += s_.model().grains.skin * static_wall_headroom;
    for (int i = 0; keeps_static_ && i < old_count_; ++i) {
      if (s_.bodies()[old_[i].body].mode == Mode::fixed) add(old_[i]);
    }
    for (int i = 0; i < s_.model().plane_count; ++i) look_at(s_.model().planes[i]);
    const double reach = grain_.radius + margin_;
    for_neighbours(s_, {grain_.position - reach, grain_.position + reach}, 0, nobody, [&](int body) {
      look_at(body);
      return true;
    });
    if (count_ == 0) return;
    const Key place = atomic_add(s_.control().grains.walls_found, static_cast<Key>(count_));
    if (place + count_ > s_.group().wall_capacity) return;
    lists.first_wall = static_cast<int>(place);
    lists.walls = count_;
    for (int i = 0; i < count_; ++i) s_.spare_grain_side().walls[lists.first_wall + i] = walls_[i];
  }

 private:
  CLATTER_CALLED void look_at(int index) {
    const Body& body = s_.bodies()[index];
    if (body.mode == Mode::removed || (body.mode == Mode::fixed && keeps_static_)) return;
    if (s_.model().bodies[index].ignores % 2 == 1) return;  // grains are in the first group
    const vec3 arm(grain_.position - body.position);
    if (keep_deep_walls(index, arm)) return;
    const BodyModel& model = s_.model().bodies[index];
    const vec3 centre(rotate(reversed(body.orientation), grain_.position - body.position));
    const float limit = grain_.radius + margin_ + s_.scratch()[index].allowance;
    if (field_distance(model, centre) > limit) return;
    Planes planes;
    planes.tolerance = grain_.radius / hidden_wall_divisor;
    gather_planes(form_of(s_, model), centre, limit, planes);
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
    float best = same_wall_cosine;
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

  Data s_;
  Wall* walls_;
  Grain grain_;
  const Wall* old_;
  int old_count_;
  float margin_;
  bool keeps_static_ = false;
  int count_ = 0;
};

/// Wakes the bodies beside a grain. Their stability bound has to cover it too.
CLATTER_KERNEL void weigh_on_walls(Access<Control, Bodies, Scratch, const Grains> s, int index) {
  const Grain& grain = s.grains().all[index];
  const GrainSide& side = s.grain_side();
  for (int i = 0; i < side.lists[index].walls; ++i) {
    const Wall& wall = side.walls[side.lists[index].first_wall + i];
    if (!is_moving(s.bodies()[wall.body].mode)) continue;
    if (s.bodies()[wall.body].mode == Mode::asleep) call_wake(s, wall.body);
    const BodyModel& model = s.model().bodies[wall.body];
    const vec3 arm = wall.arm - wall.normal * (grain.radius + wall.gap);
    const float load = grain.mass * (1 / model.mass + glm::dot(arm, arm) / (model.moment * smallest(model.inertia)));
    const float felt = s.kinematic(wall.body) ? 0.0F : lesser(load, most_grain_load);
    atomic_add(s.scratch()[wall.body].grain_load, static_cast<Key>(felt * grain_load_unit) + 1);
  }
}

}  // namespace clatter::kernels
