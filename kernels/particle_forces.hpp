// The particles' force pass: each listed particle looks up its depth and normal, and has its own spring, dashpot and
// friction. A list is one warp's work, or one run of vector lanes. As in forces.hpp, forces are worked out as lengths.
#pragma once

#include "kernels/particle_field.hpp"
#include "kernels/springs.hpp"
#include "kernels/strided_sum.hpp"

namespace clatter::kernels {

/// What all of a list's particles share in a substep, in every lane.
template <class T>
struct ListView {
  Vector<T> axes[3], velocity, angular_velocity;
  T friction, relaxation;
  float softening, slop, travelled, step;

  CLATTER_KERNEL ListView(const ListTile& tile, const Slot<float>& at)
      : axes{spread(at(tile.axes[0])), spread(at(tile.axes[1])), spread(at(tile.axes[2]))},
        velocity(spread(at(tile.velocity))),
        angular_velocity(spread(at(tile.angular_velocity))),
        friction(at(tile.friction)),
        relaxation(at(tile.relaxation)),
        softening(at(tile.softening)),
        slop(at(tile.slop)),
        travelled(at(tile.travelled)),
        step(at(tile.step)) {}

  CLATTER_KERNEL static Vector<T> spread(const vec3& v) { return {T(v.x), T(v.y), T(v.z)}; }
  CLATTER_KERNEL Vector<T> to_field(const Vector<T>& v) const { return axes[0] * v.x + axes[1] * v.y + axes[2] * v.z; }
  CLATTER_KERNEL Vector<T> velocity_at(const Vector<T>& point) const {
    return velocity + glm::cross(angular_velocity, point);
  }
};

/// Keeps the particles' forces as they were when the list's stiffness has changed.
template <class T>
CLATTER_KERNEL void soften(ParticleTile& tile, const Slot<T>& at, T ratio, T slop) {
  at.set(tile.rest_offset, offset_after_softening(at(tile.depth), at(tile.rest_offset), ratio, slop));
  at.set(tile.stretch, at(tile.stretch) * ratio);
}

/// Returns whether one of the particles may be about to strike.
template <class T>
CLATTER_KERNEL bool press(const Pace& pace, const ListView<T>& list, const ParticleTouch<T>& touch, ParticleTile& tile,
                          const Slot<T>& at, ParticleTotals<T>& totals) {
  const T zero(0.0F);
  const Vector<T>& normal = touch.sample.normal;
  const Vector<T> moved = list.velocity_at(touch.sample.point) * T(pace.h);
  const T opened = glm::dot(moved, normal);
  const T offset = at(tile.rest_offset);
  const T overlap = touch.depth - offset;
  const T compression = greater(overlap, zero);
  const bool strikes = any(may_strike(pace, overlap, -opened));
  const T reached = touch.depth - lesser(offset, zero);
  totals.depth = greater(totals.depth, reached);
  at.set(tile.depth, touch.depth);
  at.set(tile.normal, normal);
  const auto touches = zero < reached;
  if (!any(touches)) {
    at.set(tile.rest_offset, zero);
    at.set(tile.stretch, Vector<T>(zero));
    return strikes;
  }

  const T push = spring_force(compression, -opened);
  at.set(tile.rest_offset, select(touches, relaxed_offset(pace, touch.depth, offset, list.relaxation), zero));

  const Vector<T> slid = (moved - normal * opened) * T(particle_shear);
  const Vector<T> stretch = across(at(tile.stretch), normal) - slid;
  Vector<T> drag = stretch - slid * T(dashpot);
  const T limit = list.friction * push;
  const T drag_squared = glm::dot(drag, drag);
  T scale = select(zero < limit, T(1.0F), zero);
  const auto slips = zero < limit && square(limit) < drag_squared;
  if (any(slips)) scale = select(slips, scale_within(limit, drag_squared), scale);
  at.set(tile.stretch, flushed(stretch * scale, T(faint_length)));

  const T area = at(tile.area);
  const Vector<T> force = normal * (push * area) + drag * (scale * area);
  totals.force += force;
  totals.torque += glm::cross(touch.sample.point, force);
  totals.claim += select(zero < compression, at(tile.claim), zero);
  return strikes;
}

/// With `costly`, it takes the lists whose field is a mesh, and otherwise those of boxes and planes.
template <bool costly>
struct ParticleForces {
  static constexpr bool in_lanes = !costly;

  template <class Group>
  CLATTER_KERNEL static void run(const Group& group, const State& s, const Pace& pace, int index) {
    using T = typename Group::Lane;
    const Slot<float> place(index);
    ListTile& packed = s.particles.packed[place.tile];
    if (place(packed.due) == 0 || (*place(packed.mesh) != nobody) != costly) return;
    const ListView<T> list(packed, place);
    const BoxField<T> box{list.spread(place(packed.low)), list.spread(place(packed.high))};
    const auto field = [&] {
      if constexpr (costly) {
        return shape_in(s, s.models[*place(packed.mesh)], box);
      } else {
        return box;
      }
    }();
    ParticleTile* const tiles = s.tiles() + *place(packed.first_tile);
    const int slider_tile = *place(packed.slider_tile);
    bool strikes = false;
    group.sum(
        *place(packed.tile_count) * tile_width,
        [&](int i, ParticleTotals<T>& totals) {
          const Slot<T> at(i);
          ParticleTile& tile = tiles[at.tile];
          if (list.softening != 1) soften(tile, at, T(list.softening), T(list.slop));
          if (is_far(list, tile, at, totals)) return;
          const ParticleTouch<T> touch = look_up(pace, list, field, tile, at, at.tile >= slider_tile);
          strikes = press(pace, list, touch, tile, at, totals) || strikes;
        },
        [&](const ParticleTotals<float>& totals) {
          place.set(packed.force, totals.force);
          place.set(packed.torque, totals.torque);
          place.set(packed.claim, totals.claim);
          place.set(packed.depth, totals.depth);
        });
    if (strikes) queue_impact(s, 0, pace.patches + index);
  }

 private:
  /// A costly field is not asked about a particle that cannot have reached it. Its depth is then only a bound.
  template <class T>
  CLATTER_KERNEL static bool is_far(const ListView<T>& list, ParticleTile& tile, const Slot<T>& at,
                                    ParticleTotals<T>& totals) {
    if constexpr (costly) {
      if (at(tile.radius) < 0) return true;
      const float bound = at(tile.depth) + list.travelled;
      if (bound + list.step >= lesser(at(tile.rest_offset), 0.0F)) return false;
      at.set(tile.depth, bound);
      totals.depth = greater(totals.depth, bound);
      return true;
    } else {
      return false;
    }
  }

  template <class T, class Field>
  CLATTER_KERNEL static ParticleTouch<T> look_up(const Pace& pace, const ListView<T>& list, const Field& field,
                                                 ParticleTile& tile, const Slot<T>& at, bool sliders) {
    const Vector<T> centre = list.to_field(at(tile.centre));
    const T radius = at(tile.radius);
    const T look = greater(at(tile.depth), -at(tile.depth)) + T(4 * (list.slop + list.step));
    ParticleTouch<T> touch = sliders ? touch_sliding(field, centre, list.to_field(at(tile.span)), radius, look)
                                     : touch_fixed(field, centre, radius, look);
    if (sliders) at.set(tile.slide, touch.slide);
    keep_side(touch, radius, at(tile.depth), at(tile.normal),
              [&] { return glm::dot(list.velocity_at(centre), at(tile.normal)) * T(-pace.h); });
    return touch;
  }
};

}  // namespace clatter::kernels
