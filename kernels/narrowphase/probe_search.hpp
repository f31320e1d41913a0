// Finds the probes of one body that are within a skin of another's field.
#pragma once

#include "kernels/geometry/probe_touch.hpp"
#include "kernels/narrowphase/particle_search.hpp"

namespace clatter::kernels {

/// Gives an arc its place on its circle: `steps` arcs on from `radial`, which leads from the axis to the circle.
CLATTER_KERNEL void set_arc(const vec3& radial, int steps, ListedParticle& arc) {
  constexpr float diagonal = 0.7071067812F;  // exact: the sine and cosine of the angle that an arc spans
  const auto turns = static_cast<unsigned>(steps + probe_parts) % probe_parts;
  vec3 out = turns % 2 == 0 ? radial : (radial + vec3(radial.z, 0, -radial.x)) * diagonal;
  for (unsigned i = 0; i < turns / 2; ++i) out = vec3(out.z, 0, -out.x);
  arc.home = {out.x, arc.home.y, out.z};
  arc.span = vec3(out.z, 0, -out.x) * (2 * arc_tangent);
}

/// Whether the second body's probes press too. A round shape's own find all, but for a ridge between two sliders.
CLATTER_KERNEL bool probes_both_ways(ShapeKind first, ShapeKind second) {
  if (second == ShapeKind::plane || first == ShapeKind::sphere || first == ShapeKind::clump) return false;
  return !is_round(first) || second == ShapeKind::mesh;
}

/// A probe as one pair sees it, in its owner's frame.
struct FoundProbe {
  vec3 home, span, outward;
  float radius, area;
  ProbeKind kind;
  int id;     // of its first part
  int parts;  // how many entries it takes in the list
  float gap;  // at least
};

class ProbeSearch {
 public:
  CLATTER_KERNEL ProbeSearch(Access<const Bodies> s, const Pair& pair, bool back, float skin)
      : s_(s),
        own_(s.model().bodies[back ? pair.second : pair.first]),
        other_(s.model().bodies[back ? pair.first : pair.second]),
        field_(s, other_, pair.slop),
        back_(back),
        skin_(skin),
        slop_(pair.slop) {
    const RelativePose pose(s.bodies()[back ? pair.second : pair.first], s.bodies()[back ? pair.first : pair.second]);
    axes_ = pose.axes();
    position_ = vec3(pose.position);
    if (other_.kind == ShapeKind::plane) position_.x = position_.z = 0;
    target_ = vec3(rotate(reversed(pose.orientation), -pose.position));
  }

  CLATTER_KERNEL const ProbeField& field() const { return field_; }
  CLATTER_KERNEL const mat3& axes() const { return axes_; }
  CLATTER_KERNEL float skin() const { return skin_; }
  CLATTER_KERNEL const BodyModel& owner() const { return own_; }
  CLATTER_KERNEL bool one_sided() const {
    return own_.probes != no_index && s_.model().probes.sets[own_.probes].one_sided != 0;
  }
  CLATTER_KERNEL vec3 to_field(const vec3& point) const {
    return other_.kind == ShapeKind::plane ? position_ + axes_ * point : axes_ * (point - target_);
  }

  /// Calls visit(probe) for each, in the order of their ids. `stack` has room for deepest_tree.
  template <class Visit>
  CLATTER_KERNEL void run(int* stack, const Visit& visit) const {
    const bool ball = own_.kind == ShapeKind::sphere;
    stack[0] = 0;
    for (int top = 1; top-- > 0;) {
      const BvhNode node =
          ball ? BvhNode{-own_.half, 0, own_.half, 1} : s_.model().probes.nodes[set().first_node + stack[top]];
      if (!may_reach((node.low + node.high) * (scale() * 0.5F), (node.high - node.low) * (scale() * 0.5F))) continue;
      for (int i = node.first; i < node.first + node.count; ++i) {
        if (FoundProbe found{}; describe(i, found) && measure(found)) visit(found);
      }
      if (node.count > 0) continue;
      stack[top++] = node.first + 1;
      stack[top++] = node.first;
    }
  }

  /// Returns false if the probe with that index takes no part in this pair.
  CLATTER_KERNEL bool describe(int index, FoundProbe& found) const {
    const Probe probe = own_.kind == ShapeKind::sphere
                            ? Probe{vec3(0), own_.half.x, vec3(0), 1, vec3(0), ProbeKind::ball, vec3(0)}
                            : s_.model().probes.probes[set().first_probe + index];
    if (!takes_part(probe.kind)) return false;
    const float most = own_.kind == ShapeKind::box ? smallest(own_.half) * probe.radius : probe.radius;
    const float radius = probe.outward == vec3(0) ? most : lesser(probe_slops * slop_, most);
    found = {probe.anchor * scale() - probe.outward * radius,
             probe.span * scale() - probe.outward_span * radius,
             probe.outward,
             radius,
             probe.area,
             probe.kind,
             index * probe_parts,
             parts_of(probe.kind, other_.kind),
             runaway};
    return probe.kind != ProbeKind::slider || trim(found);
  }

 private:
  CLATTER_KERNEL const ProbeSet& set() const { return s_.model().probes.sets[is_simple(own_.kind) ? 0 : own_.probes]; }
  CLATTER_KERNEL vec3 scale() const { return own_.kind == ShapeKind::box ? own_.half : vec3(1); }

  CLATTER_KERNEL bool takes_part(ProbeKind kind) const {
    if (kind == ProbeKind::shaft)
      return other_.kind == ShapeKind::mesh || (!back_ && other_.kind == ShapeKind::cylinder);  // a box has edges
    if (kind == ProbeKind::slider) return other_.kind != ShapeKind::plane;
    return kind != ProbeKind::face || !back_;
  }

  /// Whether anything in this box of the owner's frame can be within the skin.
  CLATTER_KERNEL bool may_reach(const vec3& middle, const vec3& half) const {
    const vec3 centre = to_field(middle);
    const vec3 extent = magnitude(axes_[0]) * half.x + magnitude(axes_[1]) * half.y + magnitude(axes_[2]) * half.z;
    if (other_.kind == ShapeKind::plane) return centre.y - extent.y < skin_;
    if (largest(magnitude(centre) - extent - other_.half) > skin_ ||
        box_distance(target_ - middle, half) > other_.radius + skin_)
      return false;
    const float reach = norm(half) + skin_;
    return reach > other_.radius || field_.bound(centre, reach) < reach;
  }

  /// Cuts a slider's span down to what can come near the other body. Returns false if none of it can.
  CLATTER_KERNEL bool trim(FoundProbe& probe) const {
    const float reach = other_.radius + probe.radius + skin_;
    const float length = norm(probe.span);
    if (length < reach) return true;
    const float middle = glm::dot(target_ - probe.home, probe.span) / length;
    const float low = greater(middle - reach, -length);
    const float high = lesser(middle + reach, length);
    probe.home += probe.span * ((low + high) / (2 * length));
    probe.span *= (high - low) / (2 * length);
    return low < high;
  }

  CLATTER_KERNEL float gap_of(const vec3& home, float reach) const {
    return field_.bound(to_field(home), reach + skin_) - reach;
  }

  /// Finds its gap, and returns whether that is within the skin.
  CLATTER_KERNEL bool measure(FoundProbe& found) const {
    const float radius = found.radius;
    if (found.kind != ProbeKind::arc) {
      found.gap = gap_of(found.home, radius + norm(found.span));
      return found.gap < skin_;
    }

    ListedParticle arc;
    arc.home = found.home;
    for (int i = 0; i < probe_parts && found.gap >= skin_; ++i) {
      set_arc({found.home.x, 0, 0}, i, arc);
      found.gap = gap_of(arc.home, radius + 2 * arc_tangent * found.home.x);
    }
    return found.gap < skin_;
  }

  Access<const Bodies> s_;
  const BodyModel& own_;
  const BodyModel& other_;
  ProbeField field_;
  bool back_;
  float skin_, slop_;
  mat3 axes_{1};
  vec3 position_{0};  // of the owner, in the field's frame
  vec3 target_{0};    // the field's centre, in the owner's
};

}  // namespace clatter::kernels
