// The particles' force pass: each listed particle looks up its depth and normal, and has its own spring, dashpot and
// friction. As in forces.hpp, forces are worked out as lengths.
#pragma once

#include "kernels/core/strided_sum.hpp"
#include "kernels/geometry/particle_field.hpp"
#include "kernels/solver/friction.hpp"
#include "kernels/solver/springs.hpp"

namespace clatter::kernels {

/// What all of a list's particles share in a substep, in every lane.
template <class T>
struct ListView {
  const ListTile& tile;
  Slot<float> at;
  float nearness;  // 1 over the gap from which a particle's claim begins

  CLATTER_KERNEL T operator()(const Column& column) const { return T(at(column)); }
  CLATTER_KERNEL Vector<T> operator()(const VectorColumn& v) const { return {T(at(v.x)), T(at(v.y)), T(at(v.z))}; }
  CLATTER_KERNEL BoxField<T> box() const { return {(*this)(tile.low), (*this)(tile.high)}; }
  CLATTER_KERNEL Vector<T> to_field(const Vector<T>& v) const {
    return (*this)(tile.axes[0]) * v.x + (*this)(tile.axes[1]) * v.y + (*this)(tile.axes[2]) * v.z;
  }
  /// How far the owner's point has come against the field in the last substep.
  CLATTER_KERNEL Vector<T> motion_at(const Vector<T>& point) const {
    return (*this)(tile.motion) + glm::cross((*this)(tile.angular_motion), point);
  }
};

/// Keeps the particles' forces as they were when the list's stiffness has changed.
template <class T>
CLATTER_KERNEL void soften(const ListView<T>& list, ParticleTile& tile, const Slot<T>& at) {
  const T ratio = list(list.tile.softening);
  at.set(tile.rest_offset, offset_after_softening(at(tile.depth), at(tile.rest_offset), ratio, list(list.tile.slop)));
  at.set(tile.stretch, at(tile.stretch) * ratio);
}

/// The particle's force along the normal. Of the totals it fills in the depth and the claim.
template <class T>
CLATTER_KERNEL T push_back(const SubstepParams& params, const ListView<T>& list, T depth, T closed, ParticleTile& tile,
                           const Slot<T>& at, ParticleTotals<T>& totals) {
  const T zero(0.0F);
  const T offset = at(tile.rest_offset);
  const T compression = greater(depth - offset, zero);
  totals.depth = depth;
  // The claim grows smoothly as the particle nears. A jump would soften the list, and could set the bodies chattering.
  totals.claim = at(tile.claim) * clamped(T(1.0F) + (depth - offset) * T(list.nearness), zero, T(1.0F));
  at.set(tile.depth, depth);
  at.set(tile.rest_offset, relaxed_offset(params, depth, offset, list(list.tile.relaxation), T(runaway)));
  return spring_force(compression, closed);
}

/// The field of a flat list is one face. Its normal is a constant, which halves the work.
/// Components are taken in the cyclic order that puts the normal's axis second.
class FlatField {
 public:
  CLATTER_KERNEL FlatField(const ListTile& packed, const Slot<float>& place)
      : n_(*place(packed.face_axis)),
        u_(n_ == 0 ? 2 : n_ - 1),
        v_(n_ == 2 ? 0 : n_ + 1),
        sign_(place(packed.normal[n_])),
        height_(sign_ > 0 ? place(packed.high[n_]) : place(packed.low[n_])) {
    for (int k = 0; k < 3; ++k) axes_[k] = read(place, packed.axes[k]);
    low_ = read(place, packed.low);
    high_ = read(place, packed.high);
    const vec3 turn = read(place, packed.angular_motion);
    motion_ = read(place, packed.motion) + vec3(-turn.z, 0, turn.x) * height_;
    turn_ = turn;
  }

  template <class T>
  struct Touch {
    glm::vec<2, T> point;
    T depth;
  };

  template <class T>
  CLATTER_KERNEL Touch<T> look_up(const ListView<T>& /*list*/, const ParticleTile& tile, const Slot<T>& at) const {
    using Flat = glm::vec<2, T>;
    const Vector<T> centre = at(tile.centre);
    const auto along = [&](int k, float sign) CLATTER_LAMBDA {
      return centre.x * T(axes_[0][k] * sign) + centre.y * T(axes_[1][k] * sign) + centre.z * T(axes_[2][k] * sign);
    };
    const Flat over(along(0, 1), along(2, 1));
    const Flat point(clamped(over.x, T(low_.x), T(high_.x)), clamped(over.y, T(low_.z), T(high_.z)));
    const T radius = at(tile.radius);
    // Beyond the face's border, the sphere curves away from it.
    const T drop = glm::dot(over - point, over - point) * (T(0.5F) / radius);
    return {point, (radius + T(height_ * sign_) - along(1, sign_)) - drop};
  }

  template <class T>
  CLATTER_KERNEL ParticleTotals<T> press(const SubstepParams& params, const ListView<T>& list, const Touch<T>& touch,
                                         ParticleTile& tile, const Slot<T>& at, bool& strikes) const {
    using Flat = glm::vec<2, T>;
    const auto& [point, depth] = touch;
    const T closed = T(-motion_.y * sign_) + point.y * T(turn_.x * sign_) - point.x * T(turn_.z * sign_);
    if (rarely(any(T(params.impact_step) < closed)) && any(may_strike(params, depth - at(tile.rest_offset), closed)))
      strikes = true;

    ParticleTotals<T> totals;
    const T push = push_back(params, list, depth, closed, tile, at, totals);
    const Flat stretch(at(tile.stretch[u_]), at(tile.stretch[v_]));
    const T twist(turn_.y * particle_shear);
    const Flat slid(T(motion_.x * particle_shear) + point.y * twist, T(motion_.z * particle_shear) - point.x * twist);
    const auto friction = friction_of(stretch, slid, slid * T(dashpot), list(list.tile.friction) * push);
    const Flat drag = friction.force() * at(tile.area);
    at.set(tile.stretch[u_], friction.stretch.x);
    at.set(tile.stretch[v_], friction.stretch.y);
    const T load = push * at(tile.area);
    totals.force = {drag.x, load, drag.y};
    totals.torque = {point.y * load, point.y * drag.x - point.x * drag.y, point.x * load};  // `finish` has the rest
    return totals;
  }

  CLATTER_KERNEL void finish(const ParticleTotals<float>& totals, ListTile& packed, const Slot<float>& place) const {
    const vec3& force = totals.force;
    write(place, packed.force, {force.x, force.y * sign_, force.z});
    write(place, packed.torque,
          {height_ * force.z - totals.torque.x * sign_, totals.torque.y, totals.torque.z * sign_ - height_ * force.x});
  }

 private:
  CLATTER_KERNEL vec3 read(const Slot<float>& place, const VectorColumn& column) const {
    return {place(column[u_]), place(column[n_]), place(column[v_])};
  }
  CLATTER_KERNEL void write(const Slot<float>& place, VectorColumn& column, const vec3& value) const {
    place.set(column[u_], value.x);
    place.set(column[n_], value.y);
    place.set(column[v_], value.z);
  }

  int n_, u_, v_;
  float sign_, height_;
  vec3 axes_[3]{}, low_{0}, high_{0}, motion_{0}, turn_{0};  // motion_: of the face's point under the origin
};

/// Any other list of a box's particles, against another box.
class CurvedField {
 public:
  CLATTER_KERNEL CurvedField(const ListTile& packed, const Slot<float>& place)
      : fixed_tiles_(*place(packed.fixed_tiles)) {}

  /// FlatField looks its next particles up while it presses these. That gains little here, where most of a long list is
  /// far from the field, so `press` does both.
  template <class T>
  CLATTER_KERNEL static int look_up(const ListView<T>& /*list*/, ParticleTile& /*tile*/, const Slot<T>& /*at*/) {
    return 0;
  }

  /// The field is not asked about a particle that cannot have reached it. That one's depth is then only a bound.
  template <class T>
  CLATTER_KERNEL ParticleTotals<T> press(const SubstepParams& params, const ListView<T>& list, int /*nothing*/,
                                         ParticleTile& tile, const Slot<T>& at, bool& strikes) const {
    const T zero(0.0F);
    const T bound = select(zero < at(tile.radius), at(tile.depth) + list(list.tile.travelled), at(tile.depth));
    const auto near = -list(list.tile.slop) < bound + list(list.tile.step) || at(tile.rest_offset) < zero;
    ParticleTotals<T> totals;
    if (!any(near)) {
      at.set(tile.depth, totals.depth = bound);
      return totals;
    }
    const ParticleTouch<T> touch = look_in(list.box(), list, tile, at);
    const T depth = select(near, touch.depth, bound);
    const Vector<T>& normal = touch.sample.normal;
    const Vector<T> moved = list.motion_at(touch.sample.point);
    const T opened = glm::dot(moved, normal);
    if (any(near && may_strike(params, depth - at(tile.rest_offset), -opened))) strikes = true;
    at.set(tile.normal, select(near, normal, at(tile.normal)));
    at.set(tile.slide, select(near, touch.slide, at(tile.slide)));
    const T push = push_back(params, list, depth, -opened, tile, at, totals);
    if (!any(zero < push)) {
      at.set(tile.stretch, Vector<T>(zero));
      return totals;
    }
    const Vector<T> slid = (moved - normal * opened) * T(particle_shear);
    const auto friction =
        friction_of(across(at(tile.stretch), normal), slid, slid * T(dashpot), list(list.tile.friction) * push);
    at.set(tile.stretch, flushed(friction.stretch, T(faint_length)));
    totals.force = (normal * push + friction.force()) * at(tile.area);
    totals.torque = glm::cross(touch.sample.point, totals.force);
    return totals;
  }

  CLATTER_KERNEL static void finish(const ParticleTotals<float>& totals, ListTile& packed, const Slot<float>& place) {
    place.set(packed.force, totals.force);
    place.set(packed.torque, totals.torque);
  }

 private:
  template <class T>
  CLATTER_KERNEL ParticleTouch<T> look_in(const BoxField<T>& field, const ListView<T>& list, const ParticleTile& tile,
                                          const Slot<T>& at) const {
    const Vector<T> centre = list.to_field(at(tile.centre));
    const T radius = at(tile.radius);
    const T last_depth = at(tile.depth);

    ParticleTouch<T> touch;
    if (at.tile < fixed_tiles_) {
      touch = touch_fixed(field, centre, radius);
    } else {
      touch = touch_sliding(field, centre, list.to_field(at(tile.span)), radius);
    }
    keep_side(
        touch, radius, last_depth, list(list.tile.step), [&]() CLATTER_LAMBDA { return at(tile.normal); },
        [&]() CLATTER_LAMBDA { return list.motion_at(centre); });
    return touch;
  }

  int fixed_tiles_;
};

template <class Group, class Field>
CLATTER_KERNEL void press_list(const Group& group, const Field& field,
                               Access<Control, Pairs, Contacts, Solver, Impacts> s, const SubstepParams& params,
                               int index) {
  const Slot<float> place(index);
  ListTile& packed = s.solver().lists[place.tile];
  ParticleTile* const tiles = s.tiles() + *place(packed.first_tile);
  const bool softens = place(packed.softening) != 1;
  const float nearness = (1 / claim_gap_slops) / place(packed.slop);
  bool strikes = false;
  group.sum(
      *place(packed.tile_count),
      [&]<class T>(const Slot<T>& at)
          CLATTER_LAMBDA { return field.look_up(ListView<T>{packed, place, nearness}, tiles[at.tile], at); },
      [&]<class T>(const Slot<T>& at, const auto& touch) CLATTER_LAMBDA {
        const ListView<T> list{packed, place, nearness};
        if (rarely(softens)) soften(list, tiles[at.tile], at);
        return field.press(params, list, touch, tiles[at.tile], at, strikes);
      },
      [&](const ParticleTotals<float>& totals) CLATTER_LAMBDA {
        field.finish(totals, packed, place);
        place.set(packed.claim, totals.claim);
        place.set(packed.depth, totals.depth);
      });
  if (strikes) queue_impact(s, 0, params.patches + index);
}

struct FaceForces {
  static constexpr bool in_lanes = true;

  template <class Group>
  CLATTER_KERNEL static void run(const Group& group, Access<Control, Pairs, Contacts, Solver, Impacts> s,
                                 const SubstepParams& params, int index) {
    const Slot<float> place(index);
    const ListTile& packed = s.solver().lists[place.tile];
    if (place(packed.due) != 0) press_list(group, FlatField(packed, place), s, params, index);
  }
};

struct BoxForces {
  static constexpr bool in_lanes = true;

  template <class Group>
  CLATTER_KERNEL static void run(const Group& group, Access<Control, Pairs, Contacts, Solver, Impacts> s,
                                 const SubstepParams& params, int index) {
    const Slot<float> place(index);
    const ListTile& packed = s.solver().lists[place.tile];
    if (place(packed.due) != 0) press_list(group, CurvedField(packed, place), s, params, index);
  }
};

}  // namespace clatter::kernels
