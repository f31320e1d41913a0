// The probes' force pass. Each presses on the plane that it last saw, by the same law as a box's particles.
#pragma once

#include "kernels/solver/probe_looks.hpp"

namespace clatter::kernels {

class SeenField {
 public:
  CLATTER_KERNEL SeenField(const ListTile& packed, const Slot<float>& place, float h)
      : h_(h), rolls_(place(packed.rolling_friction) > 0) {
    if (!rolls_) return;
    const quat orientation(place(packed.orientation_w), place(packed.orientation));
    roller_arm_ = rotate(reversed(orientation), place(packed.arm[*place(packed.roller)]));
  }

  template <class T>
  CLATTER_KERNEL static int look_up(const ListView<T>& /*list*/, ParticleTile& /*tile*/, const Slot<T>& /*at*/) {
    return 0;
  }

  template <class T>
  CLATTER_KERNEL ParticleTotals<T> press(const SubstepParams& params, const ListView<T>& list, int /*nothing*/,
                                         ParticleTile& tile, const Slot<T>& at, bool& strikes) const {
    const T zero(0.0F);
    const T slop = list(list.tile.slop);
    const T gap = slop * T(claim_gap_slops);  // beyond which it does nothing
    const auto stirring = is_stirring(list, tile, at);
    ParticleTotals<T> totals;
    totals.depth = list(list.tile.odometer) - at(tile.rests_until) - gap;
    if (!any(stirring)) return totals;

    const Vector<T> centre = list.to_field(at(tile.centre));
    const Vector<T> drift = origin_of(list) + centre - at(tile.seen);
    const Vector<T> normal = at(tile.normal);
    const T depth = select(stirring, at(tile.seen_depth) - glm::dot(normal, drift), at(tile.depth));
    // The list's depth tells when it is next due, so what the probe has not seen counts too.
    const T room = at(tile.slack) - (norm(drift) + at(tile.swung) + list(list.tile.turned) * norm(at(tile.span)));
    const T reach = select(stirring, greater(depth, lesser(-room, -gap)), totals.depth);
    const auto near =
        stirring && (-gap < depth + list(list.tile.step) || at(tile.rest_offset) < zero || -gap < at(tile.depth));
    at.set(tile.rests_until,
           select(stirring, select(near, zero, list(list.tile.odometer) - reach - gap), at(tile.rests_until)));
    if (!any(near)) {
      at.set(tile.depth, depth);
      totals.depth = reach;
      return totals;
    }

    at.set(tile.rest_offset,
           offset_after_jump(params, depth, at(tile.depth), at(tile.rest_offset), slop * T(look_jump_slops)));
    const Vector<T> point = centre - normal * (at(tile.radius) - depth);
    const T opened = glm::dot(list.motion_at(point), normal);
    if (any(near && may_strike(params, lesser(depth - at(tile.rest_offset), slop * T(most_ringing_slops)), -opened)))
      strikes = true;
    const T push = push_back(params, list, depth, -opened, tile, at, totals);
    totals.depth = reach;
    if (!any(zero < push)) {
      at.set(tile.stretch, Vector<T>(zero));
      return totals;
    }

    const T limit = list(list.tile.friction) * push;
    // With friction at the sphere's surface, a pointed top would roll away.
    const Vector<T> tip = at(tile.tip);
    const Vector<T> rubs = select(zero < glm::dot(tip, tip) && glm::dot(at(tile.span), at(tile.span)) == zero,
                                  centre + list.to_field(tip), point);
    // The velocities are those of half a substep ago, and so must the arm be, or a wobbling coin gains energy.
    const Rotation<T> orientation(list(list.tile.orientation_w), list(list.tile.orientation));
    const Vector<T> rubbed = list(list.tile.arm[0]) + rotate(orientation, rubs);
    const Vector<T> back = select(zero < glm::dot(at(tile.stretch), at(tile.stretch)),
                                  rotate(reversed(orientation), at(tile.rubbed) - rubbed) * T(0.5F), Vector<T>(zero));
    at.set(tile.rubbed, select(zero < push, rubbed, at(tile.rubbed)));
    const Vector<T> slid = across(list.motion_at(rubs + back), normal) * T(particle_shear);
    const auto friction = friction_of(across(at(tile.stretch), normal), slid, slid * T(dashpot), limit);
    at.set(tile.stretch, flushed(friction.stretch, T(faint_length)));
    totals.force = (normal * push + friction.force()) * at(tile.area);
    // As on a patch, a sphere's own footprint resists spin about the normal.
    const T core = greater(at(tile.core), zero);
    const T most = limit * core * T(footprint_share);
    const T twist =
        clamped(glm::dot(list(list.tile.angular_motion), normal) * square(core) * T(-footprint_dashpot), -most, most);
    totals.torque =
        (glm::cross(point, normal * push) + glm::cross(rubs, friction.force()) + normal * twist) * at(tile.area);
    if (rolls_) {
      const T height = glm::dot(normal, point + Vector<T>(T(roller_arm_.x), T(roller_arm_.y), T(roller_arm_.z)));
      // A coin that wobbles is low, but rolls on its rim.
      totals.rolling =
          greater(greater(height, -height), lesser(at(tile.radius), list(list.tile.rim_radius))) * push * at(tile.area);
    }
    return totals;
  }

  /// The list has one rolling spring.
  CLATTER_KERNEL void finish(const ParticleTotals<float>& totals, ListTile& packed, const Slot<float>& place) const {
    vec3 torque = totals.torque;
    // A stiffness that changed as a body rocked would keep it rocking. So only a claim that is far too high fades.
    const float claimed = place(packed.claimed);
    const float needed = greater(totals.claim, least_claim) * lasting_claim_ratio;
    if (claimed > needed)
      place.set(packed.claimed, needed + (claimed - needed) / (1 + h_ * claimed / (excess_claim_time * needed)));
    if (rolls_) {
      const float area = greater(place(packed.claimed), lesser(totals.claim, place(packed.area)));
      const mat3 axes = *place(packed.lighter) == 0
                            ? mat3(place(packed.axes[0]), place(packed.axes[1]), place(packed.axes[2]))
                            : mat3(1);
      const vec3 rolled = axes * ((place(packed.angular_motion) * axes) * place(packed.rolling_stiffness));
      const auto rolling = friction_of(place(packed.roll), rolled, rolled * dashpot,
                                       place(packed.rolling_friction) * totals.rolling / area);
      place.set(packed.roll, flushed(rolling.stretch, faint_roll));
      torque += rolling.force() * area;
    }
    place.set(packed.force, totals.force);
    place.set(packed.torque, torque);
  }

 private:
  float h_;
  bool rolls_;
  vec3 roller_arm_{0};  // from the roller's centre to the list's origin
};

struct ProbeForces {
  static constexpr bool in_lanes = true;
  template <class Group>
  CLATTER_KERNEL static void run(const Group& group, Access<Control, Pairs, Contacts, Solver, Impacts> s,
                                 const SubstepParams& params, int index) {
    const Slot<float> place(index);
    const ListTile& packed = s.solver().lists[place.tile];
    if (place(packed.due) != 0) press_list(group, SeenField(packed, place, params.h), s, params, index);
  }
};

}  // namespace clatter::kernels
