// Where one probe meets a field: it slides to the nearest place of its span, and keeps the side that it came from.
#pragma once

#include "kernels/geometry/probe_field.hpp"

namespace clatter::kernels {

/// The tangent of a quarter of the angle that one arc of a circle spans.
inline constexpr float arc_tangent = 0.1989123674F;  // exact: for probe_parts arcs

/// The line or arc that a probe's centre can slide along, from -1 to 1. An arc goes by the tangent of half its angle.
struct Rail {
  vec3 home, along{0};
  vec3 inward{0};  // zero for a line

  CLATTER_KERNEL bool bends() const { return inward != vec3(0); }
  CLATTER_KERNEL float scale(float t) const { return bends() ? 1 / (1 + square(arc_tangent * t)) : 1.0F; }
  CLATTER_KERNEL vec3 at(float t) const { return home + (along + inward * t) * (t * scale(t)); }
  /// Its length is that of `along`.
  CLATTER_KERNEL vec3 tangent(float t) const {
    return bends() ? (along * (1 - square(arc_tangent * t)) + inward * (2 * t)) * scale(t) : along;
  }
};

/// In the owner's frame.
CLATTER_KERNEL Rail rail_of(const ListedProbe& probe) {
  if (probe.kind != ProbeKind::arc) return {probe.home, probe.span};
  return {probe.home, probe.span, vec3(probe.home.x, 0, probe.home.z) * (-2 * square(arc_tangent))};
}

struct ProbeTouch {
  Nearest near;  // of its centre
  float slide = 0;
  float bulge = 0;  // at a dip between the span's ends: the radius of the curve that it rolls on. Else zero
};

/// The search along one span, which is given in the field's frame.
class DipSearch {
 public:
  /// Only a dip that is nearer than `wanted` has to be found.
  CLATTER_KERNEL DipSearch(const ProbeField& field, const Rail& span, float limit, float wanted, float slop)
      : field_(field),
        span_(span),
        length_(norm(span.along)),
        limit_(limit),
        wanted_(wanted),
        least_dip_(least_dip_slops * slop) {}

  /// A slider stays at home unless the distance has a dip within `furthest` spans. Then it goes as near to that as it
  /// can, so that the dip passes from one slider to the next with no jump. `last` is where it was.
  CLATTER_KERNEL ProbeTouch run(const ProbeTouch& last, float furthest) const {
    // An arc that has followed one dip to its end starts from home, since a rod crosses a rim twice.
    const float resumed = span_.bends() ? 0.0F : last.slide;
    Place from = place_at(last.bulge > 0 && span_.bends() ? lowest_along(last.near.normal) : resumed);
    if (!from.near.found()) return {{from.near.distance - length_ * (1 + magnitude(from.t)), vec3(0)}};
    if (last.bulge > 0 && magnitude(from.slope) < dip_slope * length_ && (!span_.bends() || own_dip(from) > least_dip_))
      return touch_at(from, square(length_) / last.bulge);

    // Round a dip the distance lies above its tangent, so a line that is level, or far enough away, need not be
    // searched.
    const float gain = magnitude(from.slope) * (1 + magnitude(from.t));
    if (from.t == 0 && !span_.bends() && (gain < least_dip_ / 2 || from.near.distance - gain > wanted_))
      return {from.near};
    const Place start = from;
    const float way = from.slope < 0 ? 1.0F : -1.0F;
    // In short steps, since one could pass over both the dip and the rise behind it.

    const float ahead = from.t * way < 1 ? way : furthest * way;
    Place to = place_at(from.t * way < 0 ? 0.0F : ahead);
    while (to.slope * way < 0 && to.t * way < furthest && to.near.distance < from.near.distance) {
      from = to;
      to = place_at(lesser(to.t * way + 1, furthest) * way);
    }
    const float dip = (to.slope - from.slope) / (to.t - from.t);
    if (!(to.slope * way > 0 && dip > least_dip_)) return {start.t == 0 ? start.near : place_at(0).near};
    return close_in(from, to, dip);
  }

 private:
  struct Place {
    float t;
    Nearest near;
    float slope;
  };

  CLATTER_KERNEL Place place_at(float t) const {
    const Nearest near = field_.at(span_.at(t), limit_ + length_ * (1 + magnitude(t)));
    return {t, near, glm::dot(near.normal, span_.tangent(t))};
  }

  /// What an arc's own curvature adds to the distance's second derivative.
  CLATTER_KERNEL float own_dip(const Place& place) const {
    return 2 * glm::dot(place.near.normal,
                        span_.inward - span_.along * (2 * square(arc_tangent) * place.t * span_.scale(place.t)) -
                            span_.inward * (2 * (1 - span_.scale(place.t))));
  }

  /// Where an arc is lowest over a plane.
  CLATTER_KERNEL float lowest_along(const vec3& normal) const {
    const float slope = glm::dot(normal, span_.along);
    const float bend = glm::dot(normal, span_.inward);
    const float divisor = bend + root(square(bend) + square(arc_tangent * slope));
    return divisor > magnitude(slope) ? -slope / divisor : -sign_of(slope);
  }

  /// By the secant method, kept inside the bracket. Beside an edge, a line's slope times its distance is linear.
  CLATTER_KERNEL ProbeTouch close_in(Place best, Place other, float dip) const {
    const auto excess = [&](const Place& at) {
      return span_.bends() ? at.slope : at.slope * magnitude(at.near.distance);
    };
    float before_t = other.t;
    float before_excess = excess(other);
    for (int step = 0; step < dip_steps && magnitude(best.slope) >= dip_slope * length_; ++step) {
      if (lesser(best.t, other.t) >= 1 || greater(best.t, other.t) <= -1) break;
      const float rise = excess(best) - before_excess;
      float t = rise != 0 ? best.t - excess(best) * (best.t - before_t) / rise : best.t;
      if (!((t - best.t) * (other.t - t) > 0) || step % 4 == 3) t = (best.t + other.t) / 2;
      const Place next = place_at(t);
      if (next.t != best.t) dip = (next.slope - best.slope) / (next.t - best.t);
      before_t = best.t;
      before_excess = excess(best);
      if ((next.slope < 0) != (best.slope < 0)) other = best;
      best = next;
    }
    if (magnitude(best.t) >= 1) {
      // An edge that points at the field is left to its corner.
      const Place end = place_at(sign_of(best.t));
      return magnitude(end.slope) < steep_dip_slope * length_ ? ProbeTouch{end.near, end.t}
                                                              : ProbeTouch{place_at(0).near};
    }
    if (magnitude(best.slope) >= dip_slope * length_) {  // the field has a crease here
      const vec3 square_on = across(best.near.normal, span_.tangent(best.t) / length_);
      if (norm(square_on) < piercing_sine) return {place_at(0).near};
      best.near.normal = square_on / norm(square_on);
    }
    return touch_at(best, dip);
  }

  CLATTER_KERNEL ProbeTouch touch_at(const Place& place, float dip) const {
    if (magnitude(place.t) >= 1) return {place.near, place.t};
    if (span_.bends() && own_dip(place) > least_dip_) dip = own_dip(place);
    return {place.near, place.t, square(length_) / greater(dip, length_ / most_bulge_spans)};
  }

  const ProbeField& field_;
  const Rail& span_;
  float length_, limit_, wanted_, least_dip_;
};

/// All that a look needs of one probe, in the field's frame.
struct ProbeLook {
  Rail span;
  ProbeKind kind;
  float radius;
  float range;  // beyond its radius, within which it wants a normal
  float slop;
  ProbeTouch last;  // with the distance that its plane predicts
  vec3 facing;      // of a one-sided probe: its tip over its radius. Else zero
  vec3 shaft;       // of one: the y of its home and of its span, and that of the cylinder's end

  CLATTER_CALLED ProbeTouch plain(const ProbeField& field, vec3 lift) const {
    if (span.along == vec3(0)) return {field.at(span.home + lift, radius + range, radius + near_slops * slop)};
    const Rail lifted{span.home + lift, span.along, span.inward};
    const DipSearch search(field, lifted, radius + range, radius + greater(range - look_steps * slop, 0.0F) + slop / 2,
                           slop);
    ProbeTouch touch;
    for (float furthest = 2;; furthest = arc_search_spans) {
      touch = search.run(last, furthest);
      const bool springs_in =
          span.bends() && magnitude(touch.slide) == 1 && last.slide == 0 && touch.near.distance < radius;
      if (!springs_in || furthest == arc_search_spans) break;
    }
    if (kind != ProbeKind::shaft || !touch.near.found()) return touch;
    // Its sphere stands out at the cylinder's ends, and must not touch there. What is nearer to an end than to the side
    // has come in through that end.
    const float rise = glm::dot(touch.near.normal, span.along) / shaft.y;
    const float to_end = shaft.z - magnitude(shaft.x + shaft.y * touch.slide - rise * radius);
    if (to_end > probe_slops * slop + greater(radius - touch.near.distance, 0.0F)) return touch;
    return {{greater(touch.near.distance - norm(span.along), radius + slop), vec3(0)}};
  }

  /// How far it has to go back along its last normal to be clear, or zero if it is well outside.
  CLATTER_KERNEL float burial(const Nearest& near) const {
    return near.found() && near.distance < radius / 2 ? greater(radius, slop) - near.distance : 0.0F;
  }

  /// Whether what it sees from where it is may be believed, though its last plane says that it is buried.
  CLATTER_KERNEL bool believes(const Nearest& near) const {
    const float cosine = glm::dot(near.normal, last.near.normal);
    return cosine > settled_cosine || (near.found() && near.distance > radius - slop && cosine > came_through_cosine);
  }

  /// A probe that has been pressed into the field looks from the place outside that it would be pushed back to. So it
  /// is not pushed out through another face, or on through a wall, however thin that is.
  CLATTER_KERNEL ProbeTouch from_own_side(const ProbeField& field) const {
    ProbeTouch touch = plain(field, vec3(0));
    if (burial(last.near) == 0 || believes(touch.near)) return touch;
    Nearest plane = last.near;
    for (int step = 0; step < side_steps; ++step) {
      const vec3 lift = plane.normal * burial(plane);
      touch = plain(field, lift);
      touch.near.distance -= touch.near.found() ? glm::dot(lift, touch.near.normal) : 0.0F;
      if (lift == vec3(0) || glm::dot(touch.near.normal, plane.normal) > settled_cosine) break;
      plane = touch.near;
    }
    return touch;
  }

  CLATTER_KERNEL ProbeTouch run(const ProbeField& field) const {
    const ProbeTouch touch = from_own_side(field);
    if (facing == vec3(0) || !touch.near.found() || -glm::dot(touch.near.normal, facing) > least_facing) return touch;
    return {{greater(touch.near.distance, radius + slop), vec3(0)}};
  }

  /// For a ball, which touches a hollow in several places.
  CLATTER_KERNEL void gather(const ProbeField& field, Planes& planes) const {
    const vec3 lift = last.near.normal * burial(last.near);
    planes.count = 0;
    planes.tolerance = slop * hidden_plane_slops;
    gather_planes(field.view(), span.home + lift, radius + range, planes);
    for (int i = 0; i < planes.count; ++i) planes.items[i].distance -= glm::dot(lift, planes.items[i].normal);
  }
};

}  // namespace clatter::kernels
