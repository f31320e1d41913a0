// A shape's probes as one pair sees them, and the first record of each.
#pragma once

#include "kernels/geometry/probe_touch.hpp"
#include "kernels/narrowphase/particle_lists.hpp"

namespace clatter::kernels {

/// Gives an arc its place on its circle: `steps` arcs on from `radial`, which leads from the axis to the circle.
CLATTER_KERNEL void set_arc(const vec3& radial, int steps, vec3& home, vec3& span) {
  constexpr float diagonal = 0.7071067812F;  // exact: the sine and cosine of the angle that an arc spans
  const auto turns = static_cast<unsigned>(steps + probe_parts) % probe_parts;
  vec3 out = turns % 2 == 0 ? radial : (radial + vec3(radial.z, 0, -radial.x)) * diagonal;
  for (unsigned i = 0; i < turns / 2; ++i) out = vec3(out.z, 0, -out.x);
  home = {out.x, home.y, out.z};
  span = vec3(out.z, 0, -out.x) * (2 * arc_tangent);
}

/// In its owner's frame.
struct FoundProbe {
  vec3 home, span, outward;
  float radius, area;
  float length;  // of the span
  ProbeKind kind;
  bool trimmed;  // whether this is only a piece of the shape's slider
};

class ProbeSource {
 public:
  CLATTER_KERNEL ProbeSource(Access<> s, const BodyModel& owner, const BodyModel& field, float slop)
      : owner_(owner),
        set_(s.model().probes.sets[is_simple(owner.kind) ? 0 : owner.probes]),
        probes_(s.model().probes.probes.data() + set_.first_probe),
        slop_(slop),
        corner_radius_(field.kind == ShapeKind::box || field.kind == ShapeKind::cylinder
                           ? lesser(probe_slops * slop, corner_wall_share * 2 * smallest(field.half))
                           : probe_slops * slop) {}

  CLATTER_KERNEL const BodyModel& owner() const { return owner_; }
  CLATTER_KERNEL const ProbeSet& set() const { return set_; }
  CLATTER_KERNEL int count() const { return owner_.kind == ShapeKind::sphere ? 1 : set_.probe_count; }

  /// All the arcs of a circle have the home of its first.
  CLATTER_KERNEL FoundProbe describe(int index) const {
    if (owner_.kind == ShapeKind::sphere)
      return {vec3(0), vec3(0), vec3(0), owner_.half.x, 1, 0, ProbeKind::ball, false};
    const Probe& probe = probes_[index];
    const bool box = owner_.kind == ShapeKind::box;
    const float most = box ? smallest(owner_.half) * probe.radius : probe.radius;
    const float radius = glm::dot(probe.outward, probe.outward) == 0
                             ? most
                             : lesser(probe.kind == ProbeKind::point ? corner_radius_ : probe_slops * slop_, most);
    FoundProbe found{(box ? probe.anchor * owner_.half : probe.anchor) - probe.outward * radius,
                     vec3(0),
                     probe.outward,
                     radius,
                     probe.area,
                     0,
                     probe.kind,
                     false};
    if (probe.kind != ProbeKind::slider && probe.kind != ProbeKind::shaft) return found;
    found.span = (box ? probe.span * owner_.half : probe.span) - probe.outward_span * radius;
    found.length = norm(found.span);
    return found;
  }

  /// Starts the record of a probe that has not looked yet, and is `gap` or more from the field. The caller has to say
  /// where it is `seen`.
  CLATTER_KERNEL void start(const FoundProbe& found, int part, float gap, const ParticleList& list, float turned,
                            ListedProbe& probe) const {
    probe = {};
    probe.kind = found.kind;
    probe.home = found.home;
    probe.span = found.span;
    if (found.kind == ProbeKind::arc) set_arc({found.home.x, 0, 0}, part, probe.home, probe.span);
    probe.length = norm(probe.span);
    probe.centre = probe.home - list.origin;
    probe.radius = probe.core = found.radius;
    if (found.kind != ProbeKind::arc) probe.tip = found.outward * found.radius;
    if (found.kind == ProbeKind::shaft) probe.tip.y = owner_.half.y;
    probe.area = found.area;
    probe.slack = found.kind == ProbeKind::arc ? 0.0F : greater(gap, 0.0F);
    probe.depth = probe.seen_depth = -greater(probe.slack, near_slops * slop_);
    probe.swung = probe.slack > near_slops * slop_ ? -turned * probe.length : runaway;  // a near one looks at once
  }

 private:
  const BodyModel& owner_;
  const ProbeSet& set_;
  const Probe* probes_;
  float slop_;
  float corner_radius_;  // a tip stands out beyond its probe, and must not come through a thin plate
};

}  // namespace clatter::kernels
