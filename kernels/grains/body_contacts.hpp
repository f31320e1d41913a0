// The planes of rigid bodies near a grain.
#pragma once

#include "kernels/broadphase/grid.hpp"
#include "kernels/data/numbering.hpp"
#include "kernels/geometry/distance.hpp"
#include "kernels/grains/soft.hpp"
#include "kernels/solver/wake.hpp"

namespace clatter::kernels {

struct BodyContactWorkspace {
  GrainBodyContact body_contacts[most_body_contacts];
};

/// Widens the bounds round all bodies that can move.
CLATTER_KERNEL void note_mover(Access<Control, const Bodies, const Grid> s, int body) {
  if (!is_moving(s.bodies()[body].mode)) return;
  for (int k = 0; k < 3; ++k) {
    atomic_min(s.control().grains.movers_low[k], sweep_key(s.grid().bounds[body].low[k]));
    atomic_max(s.control().grains.movers_high[k], sweep_key(s.grid().bounds[body].high[k]));
  }
}

CLATTER_KERNEL bool is_among_movers(Access<> s, const Bounds& bounds) {
  const GrainControl& control = s.control().grains;
  for (int k = 0; k < 3; ++k) {
    if (sweep_key(bounds.high[k]) < control.movers_low[k] || sweep_key(bounds.low[k]) > control.movers_high[k])
      return false;
  }
  return true;
}

CLATTER_KERNEL Bounds bounds_around(const dvec3& centre, double reach) { return {centre - reach, centre + reach}; }

/// Whether a grain's contacts with static bodies are good for this much travel.
CLATTER_KERNEL bool is_covered(Access<> s, const GrainLists& lists, float margin) {
  return lists.covered >= margin && s.control().grains.stale == 0;
}

/// Overlap that a contact is found with is eased apart.
CLATTER_KERNEL GrainSprings first_springs(float gap) { return {gap < 0 ? -gap : parted, vec3(0), vec3(0)}; }

/// A slow grain keeps its contacts with static bodies for several collision steps, since a mesh's are costly to find.
class BodyContactSearch {
 public:
  using Data = Access<Control, const Bodies, const Scratch, const Grid, Grains>;

  CLATTER_KERNEL BodyContactSearch(Data s, int index, float margin, BodyContactWorkspace& workspace)
      : s_(s),
        index_(index),
        contacts_(&workspace.body_contacts[0]),
        grain_(s.grains().all[index]),
        old_(s.grain_side().body_contacts.data() + s.grain_side().lists[index].first_body_contact),
        old_count_(s.grain_side().lists[index].body_contacts),
        margin_(margin) {}

  CLATTER_KERNEL void run(GrainLists& lists) {
    keeps_static_ = is_covered(s_, lists, margin_);
    if (!keeps_static_) margin_ += s_.model().grains.skin * static_body_headroom;
    clear_ = margin_ + (keeps_static_ || old_count_ > 0 ? 0.0F : s_.model().grains.skin * free_grain_headroom);
    for (int i = 0; keeps_static_ && i < old_count_; ++i) {
      if (s_.bodies()[old_[i].body].mode == BodyMode::fixed) add(old_[i]);
    }
    const Bounds bounds = bounds_around(grain_.position, grain_.radius + clear_);
    for (int i = 0; !keeps_static_ && i < s_.model().plane_count; ++i) look_at(s_.model().planes[i]);
    if (!keeps_static_ || is_among_movers(s_, bounds)) {
      for_neighbours(s_, bounds, 0, no_index, [&](int body) {
        look_at(body);
        return true;
      });
    }
    if (!keeps_static_) lists.covered = count_ == 0 ? clear_ : margin_;
    if (count_ == 0) return;
    const Key place = atomic_add(s_.control().grains.body_contacts_found, static_cast<Key>(count_));
    if (place + count_ > s_.group().body_contact_capacity) return;
    lists.first_body_contact = static_cast<int>(place);
    lists.body_contacts = count_;
    for (int i = 0; i < count_; ++i) s_.spare_grain_side().body_contacts[lists.first_body_contact + i] = contacts_[i];
  }

 private:
  CLATTER_CALLED void look_at(int index) {
    const Body& body = s_.bodies()[index];
    if (body.mode == BodyMode::removed || (body.mode == BodyMode::fixed && keeps_static_)) return;
    if (s_.model().bodies[index].ignores % 2 == 1) return;  // grains are in the first group
    const vec3 arm(grain_.position - body.position);
    if (body.edited != displaced && keep_deep_contacts(index, arm)) return;
    const BodyModel& model = s_.model().bodies[index];
    const vec3 centre(rotate(reversed(body.orientation), grain_.position - body.position));
    const float limit = grain_.radius + margin_ + s_.scratch()[index].motion_margin;
    const bool measures = body.mode == BodyMode::fixed && clear_ > margin_;
    const float sight = measures ? grain_.radius + clear_ : limit;
    if (field_distance(model, centre) > sight) return;
    Planes planes;
    planes.tolerance = grain_.radius / hidden_plane_divisor;
    if (measures) {  // the same search finds the first plane, if there is one
      const Nearest near = nearest_on(view_of(s_, model), centre, sight);
      clear_ = clamped(near.distance - grain_.radius, margin_, clear_);
      if (near.distance >= limit) return;
      if (near.distance > -limit) planes.items[planes.count++] = near;
    }
    gather_planes(view_of(s_, model), centre, limit, planes);
    for (int i = 0; i < planes.count; ++i) {
      const float gap = planes.items[i].distance - grain_.radius;
      add(inherit({index, gap, rotate(quat(body.orientation), planes.items[i].normal), arm, first_springs(gap)}));
    }
    if (planes.count > 0 && s_.grains().groups[grain_.group].body != no_index && model.kind != ShapeKind::plane)
      look_between(index, centre, planes.items[0]);
  }

  /// A pin or an edge would wedge itself between a soft body's grains. So the surface is closed by spheres half way to
  /// the neighbours, and in the middle of each four. The grain stands in for the one that the body is nearest to.
  CLATTER_CALLED void look_between(int index, vec3 centre, Nearest own) {
    const Body& body = s_.bodies()[index];
    const SoftSite& site = site_of(s_, s_.grains().groups[grain_.group], index_);
    const quat back = reversed(quat(body.orientation));
    Nearest best{runaway, vec3(0)};

    const auto offer = [&](const vec3& shift) {
      const vec3 turned_shift = rotate(back, shift);
      const Nearest near = nearest_on(view_of(s_, s_.model().bodies[index]), centre + turned_shift, own.distance);

      if (near.distance <= 0 || near.distance >= lesser(best.distance, own.distance - grain_.radius * between_share) ||
          glm::dot(near.normal, own.normal) > settled_cosine)
        return;
      best = near;
    };
    for (int k = 0; k < cell_corners; ++k) {
      const Slot<float> at(site.clusters[k]);
      vec3 sum(0);
      int members = 0;
      for (int other = 0; other < cell_corners; ++other) {
        const int member = *at(s_.grains().clusters[at.tile].members[other]);
        if (member < 0) continue;
        const vec3 shift(s_.grains().all[member].position - grain_.position);
        sum += shift;
        ++members;
        const unsigned apart = static_cast<unsigned>(other) ^ static_cast<unsigned>(k);
        // Four clusters share each neighbour. The one in which the grain comes first along the other two axes tries it.
        if (apart != 0 && (apart & (apart - 1)) == 0 && (static_cast<unsigned>(k) & ~apart) == 0) offer(shift * 0.5F);
      }
      if (members > 2 && members < cell_corners) offer(sum / static_cast<float>(members));
    }
    if (!best.found()) return;
    const float gap = best.distance - grain_.radius;
    add(inherit({index, gap, rotate(quat(body.orientation), best.normal), vec3(grain_.position - body.position),
                 first_springs(gap)}));
  }

  /// A grain that a blow has driven far in keeps its side, and cannot come out behind a thin wall.
  CLATTER_KERNEL bool keep_deep_contacts(int body, const vec3& arm) {
    bool deep = false;
    for (int i = 0; i < old_count_; ++i)
      deep = deep ||
             (old_[i].body == body && old_[i].gap + greater(old_[i].springs.rest_offset, 0.0F) < -grain_.radius / 2);
    for (int i = 0; deep && i < old_count_; ++i) {
      if (old_[i].body == body) add({body, old_[i].gap, old_[i].normal, arm, old_[i].springs});
    }
    return deep;
  }

  CLATTER_KERNEL GrainBodyContact inherit(GrainBodyContact contact) const {
    if (s_.bodies()[contact.body].edited == displaced) return contact;
    float best = same_plane_cosine;
    for (int i = 0; i < old_count_; ++i) {
      const float cosine = glm::dot(old_[i].normal, contact.normal);
      if (old_[i].body != contact.body || cosine <= best) continue;
      best = cosine;
      contact.springs = old_[i].springs;
    }
    return contact;
  }

  /// When there is no room, the farthest gives way.
  CLATTER_KERNEL void add(const GrainBodyContact& contact) {
    if (count_ < most_body_contacts) {
      contacts_[count_++] = contact;
      return;
    }
    int farthest = 0;
    for (int i = 1; i < count_; ++i) {
      if (contacts_[i].gap > contacts_[farthest].gap) farthest = i;
    }
    if (contact.gap < contacts_[farthest].gap) contacts_[farthest] = contact;
  }

  Data s_;
  int index_;
  GrainBodyContact* contacts_;
  Grain grain_;
  const GrainBodyContact* old_;
  int old_count_;
  float margin_;
  float clear_ = 0;  // as far as has been seen, no static body is nearer than this, unless one is within the margin
  bool keeps_static_ = false;
  int count_ = 0;
};

/// Makes the list of the grain at a place, and tells each of its contacts whose it is. Its margin has room for
/// `lead_time` at its own speed.
CLATTER_KERNEL void list_body_contacts(BodyContactSearch::Data s, int place, float lead_time,
                                       BodyContactWorkspace& workspace) {
  const Slot<float> at(place);
  GrainTile& tile = s.grains().tiles[at.tile];
  const int index = *at(tile.index);
  const GrainLists& old = s.grain_side().lists[index];
  GrainLists lists{0, 0, 0, 0, old.covered, 1};
  GrainMotion& motion = s.grains().motions[place];
  const float margin = s.model().grains.skin / 2 + norm(vector_of(motion.velocity)) * lead_time;
  const BallRow& ball = s.grains().balls[place];
  const bool alone = old.body_contacts == 0 && is_covered(s, old, margin) &&
                     !is_among_movers(s, bounds_around(centre_of(ball), static_cast<float>(ball.radius) + margin));
  if (!alone && at(tile.live) > 0) BodyContactSearch(s, index, margin, workspace).run(lists);
  s.spare_grain_side().lists[index] = lists;
  motion.travelled = {0, 0, 0, motion.travelled.w};
  const int last = lists.first_body_contact + lists.body_contacts;
  at.set(tile.clearance, -1.0F);
  at.set(tile.first_wrench, lists.first_body_contact);
  at.set(tile.last_wrench, last);
  at.set(tile.body_contacts, static_cast<float>(lists.body_contacts));
  for (int i = lists.first_body_contact; i < last; ++i) {
    const Slot<float> own(i);
    own.set(s.grains().body_contacts[own.tile].place, place);
  }
}

/// Wakes the body of a contact. Its stability bound has to cover the grain too.
CLATTER_KERNEL void load_body(Access<Control, Bodies, Scratch, const Grains> s, int index) {
  const GrainBodyContact& contact = s.grain_side().body_contacts[index];
  if (!is_moving(s.bodies()[contact.body].mode)) return;
  if (s.bodies()[contact.body].mode == BodyMode::asleep) request_wake(s, contact.body);
  const Slot<float> at(index);
  const GrainMotion& grain = s.grains().motions[*at(s.grains().body_contacts[at.tile].place)];
  const BodyModel& model = s.model().bodies[contact.body];
  // The grain presses along the normal, and rubs across it. A pin turns easily about its axis, but is not pressed so.
  const quat back = reversed(quat(s.bodies()[contact.body].orientation));
  const vec3 arm = rotate(back, contact.arm - contact.normal * grain.traits.lever);
  const vec3 pressed = glm::cross(arm, rotate(back, contact.normal));
  const vec3 turning = (pressed * pressed + (glm::dot(arm, arm) - arm * arm) * grain_shear) / model.inertia;
  const float load = grain.mass() * (1 / model.mass + (turning.x + turning.y + turning.z) / model.moment);
  const float felt = s.kinematic(contact.body) ? 0.0F : lesser(load, most_grain_load);
  atomic_add(s.scratch()[contact.body].grain_load, static_cast<Key>(felt * grain_load_unit) + 1);
}

}  // namespace clatter::kernels
