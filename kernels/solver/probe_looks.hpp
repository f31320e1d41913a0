// The pass in which the probes that are due look at the field, one to a thread.
#pragma once

#include "kernels/narrowphase/probe_source.hpp"
#include "kernels/solver/stiffness.hpp"

namespace clatter::kernels {

/// How a list's probes lie against the field at some time.
struct ProbePose {
  mat3 axes;
  vec3 origin;  // of the list, from its base
  const ParticleList& list;
  float range, slop, turned;
  bool one_sided;

  CLATTER_KERNEL vec3 centre_of(const ListedProbe& probe) const { return origin + axes * probe.centre; }
  CLATTER_KERNEL vec3 to_field(const vec3& point) const { return list.base + (origin + axes * (point - list.origin)); }
  /// By the plane that it last saw.
  CLATTER_KERNEL float depth_of(const ListedProbe& probe) const {
    return probe.seen_depth - glm::dot(probe.normal, centre_of(probe) - probe.seen);
  }
  /// Since it last looked.
  CLATTER_KERNEL float travel_of(const ListedProbe& probe) const {
    return norm(centre_of(probe) - probe.seen) + (probe.swung + turned * probe.length);
  }
  /// Its depth, or more where it may be nearer to something that it has not seen.
  CLATTER_KERNEL float reach_of(const ListedProbe& probe) const {
    return greater(depth_of(probe), lesser(travel_of(probe) - probe.slack, -claim_gap_slops * slop));
  }
  CLATTER_KERNEL ProbeLook look_of(const ListedProbe& probe) const {
    const Rail own = rail_of(probe);
    return {{to_field(own.home), axes * own.along, axes * own.inward},
            probe.kind,
            probe.core,
            range,
            slop,
            {{probe.core - depth_of(probe), probe.normal}, probe.slide, probe.radius - probe.core},
            one_sided ? axes * probe.tip / probe.core : vec3(0),
            {probe.home.y, probe.span.y, probe.tip.y}};
  }
};

/// As the substep began.
CLATTER_KERNEL ProbePose pose_of(Access<const Pairs> s, const ProbeFrame& frame) {
  return {{vector_of(frame.x_axis), vector_of(frame.y_axis), vector_of(frame.z_axis)},
          {frame.x_axis.w, frame.y_axis.w, frame.z_axis.w},
          s.lists()[frame.list],
          look_steps * frame.slop + look_steps * frame.step,
          frame.slop,
          frame.turned,
          frame.one_sided != 0};
}

/// A list of probes, and the field that they look at.
struct ProbeView {
  ProbePose pose;
  ProbeField field;
  const BodyModel& owner;

  /// Returns how far a dormant probe can come before it is near. If that is no more than `step`, it gets its record.
  CLATTER_KERNEL float rouse(Access<Pairs> s, int at, float step) const {
    const ProbeEntry entry = s.probes().entry(at);
    const float gap =
        field.bound(pose.list.base + (pose.origin + pose.axes * entry.centre), entry.radius + 2 * pose.range) -
        entry.radius;
    if (gap - near_slops * pose.slop > step) return gap - near_slops * pose.slop;
    ListedProbe& probe = s.probes().records[at];
    const ProbeSource source(s, owner, field.model(), pose.slop);
    source.start(source.describe(entry.id / probe_parts), 0, gap, pose.list, pose.turned, probe);
    probe.seen = pose.centre_of(probe);

    s.probes().end_dormancy(at);
    return 0;
  }
};

CLATTER_KERNEL void reset_timer(ProbePool& pool, ProbeFrame& frame, int probe, float timer) {
  pool.set_timer(probe, timer);
  atomic_store(pool.next_timers[probe / tile_width], 0.0F);
  atomic_store(frame.looked, 1);
}

/// The looks of one probe, with all its parts.
class Looker {
 public:
  CLATTER_KERNEL Looker(Access<Pairs> s, ProbeFrame& frame, const ProbeView& view, int first)
      : frame_(frame), view_(view), parts_(&s.probes().records[first]), pool_(s.probes()), first_(first) {}

  /// `asked` has a bit for each part that is due.
  CLATTER_KERNEL void run(unsigned asked) const {
    const int count = parts_of(parts_->kind, view_.field.kind());
    const bool together = parts_->kind == ProbeKind::ball && count > 1;
    for (int i = 0; asked >> static_cast<unsigned>(i) != 0; ++i) {
      if ((asked >> static_cast<unsigned>(i)) % 2 == 0 || !has_to_look(i)) continue;
      if (together) {
        look_with_ball();
        asked = all_parts;
        break;
      }
      look_with(parts_[i]);
    }
    if (parts_->kind == ProbeKind::arc && turn_arcs()) asked = all_parts;
    for (int i = 0; i < count; ++i) {
      if ((asked >> static_cast<unsigned>(i)) % 2 == 1 && pool_.timer(first_ + i) != no_timer) set_timer(i);
    }
  }

 private:
  static constexpr unsigned all_parts = (1U << static_cast<unsigned>(probe_parts)) - 1;

  /// A timer goes by the fastest probe of the list, so this one may not have come far.
  CLATTER_KERNEL bool has_to_look(int i) const {
    const ListedProbe& probe = parts_[i];
    const float allowed = probe.slack - frame_.step - claim_gap_slops * frame_.slop;
    return pool_.timer(first_ + i) == no_timer ||
           view_.pose.travel_of(probe) > (probe.normal == vec3(0) ? allowed : greater(allowed, frame_.look_travel));
  }

  /// One whose springs may still hold something goes on pressing.
  CLATTER_KERNEL void set_timer(int i) const {
    ListedProbe& probe = parts_[i];
    const float gap = claim_gap_slops * frame_.slop;  // beyond which it does nothing
    const float way = -view_.pose.reach_of(probe) - gap;
    const bool rests = way > resting_steps * frame_.step && probe.depth <= -gap && probe.rest_offset >= 0;
    if (rests) probe.depth = view_.pose.depth_of(probe);
    reset_timer(pool_, frame_, first_ + i, rests ? frame_.odometer + way : 0.0F);
  }

  CLATTER_KERNEL void remember(ListedProbe& probe, const ProbeTouch& touch) const {
    const ProbePose& pose = view_.pose;
    const Rail rail = rail_of(probe);
    probe.centre = rail.at(touch.slide) - pose.list.origin;
    const vec3 in_line = pose.centre_of(probe) + touch.near.normal * touch.bulge;
    // Until its next look a slider rolls as a larger sphere would. As a point it would tip over, and be lifted for
    // free.
    if (touch.bulge > 0)
      probe.centre += across(touch.near.normal * pose.axes, rail.tangent(touch.slide) / probe.length) * touch.bulge;
    probe.radius = probe.core + touch.bulge;
    probe.slide = touch.slide;

    probe.seen = pose.centre_of(probe);
    probe.seen_depth = probe.core - touch.near.distance;
    // An edge that lies across a round body rolls on the curve that its bulge already stands for.
    const bool crosses = touch.bulge > 0 && !rail.bends();
    probe.curve = crosses ? vec3(0) : view_.field.curve_at(pose.list.base + in_line, touch.near.normal);
    probe.normal = touch.near.normal + probe.curve * glm::dot(probe.curve, probe.seen - in_line);
    probe.swung = -pose.turned * probe.length;
    // An arc or a slider that is at home may have a nearer place on its span.
    const bool unsure = touch.near.found() && touch.bulge == 0;
    probe.slack = greater(greater(-probe.seen_depth - (unsure ? probe.length : 0.0F), -probe.seen_depth / 2), 0.0F);
    if (probe.length == 0 && view_.field.kind() == ShapeKind::plane) probe.slack = runaway;  // it has seen all there is
    if (touch.near.found()) weigh(probe);
  }

  /// A sphere that does not look again may roll onto any of its points.
  CLATTER_KERNEL void weigh(ListedProbe& probe) const {
    const ProbePose& pose = view_.pose;
    const bool tipped = probe.tip != vec3(0) && probe.length == 0;
    const bool rolls = !tipped && (probe.slack == runaway || probe.kind == ProbeKind::ball);
    const vec3 normal = probe.normal * pose.axes;
    const vec3 offset = tipped || rolls ? probe.tip : normal * -probe.radius;
    probe.own_mobility = claim_at(view_.owner, pose.list.origin + probe.centre + offset, rolls ? probe.radius : 0.0F,
                                  normal, frame_.own_share);
    probe.field_mobility =
        claim_at(view_.field.model(), pose.list.base + probe.seen + probe.normal * (probe.seen_depth - probe.radius), 0,
                 probe.normal, frame_.field_share);
  }

  CLATTER_CALLED void look_with(ListedProbe& probe) const {
    remember(probe, view_.pose.look_of(probe).run(view_.field));
  }

  /// Each plane goes to the part that had the most similar one, so that its springs stay with it.
  CLATTER_CALLED void look_with_ball() const {
    const int parts = traits_of(view_.field.kind()).most_planes;
    int deepest = 0;
    for (int i = 1; i < parts; ++i) deepest = select(parts_[i].depth > parts_[deepest].depth, i, deepest);
    Planes planes;
    view_.pose.look_of(parts_[deepest]).gather(view_.field, planes);

    int plane_of[most_planes] = {-1, -1, -1, -1};
    unsigned placed = 0;
    for (int round = 0; round < planes.count; ++round) {
      float best = -runaway;
      int best_part = 0;
      int best_plane = 0;
      for (int k = 0; k < parts * planes.count; ++k) {
        if (plane_of[k % parts] >= 0 || (placed >> static_cast<unsigned>(k / parts)) % 2 == 1) continue;
        const float cosine = glm::dot(parts_[k % parts].normal, planes.items[k / parts].normal);
        best_part = select(cosine > best, k % parts, best_part);
        best_plane = select(cosine > best, k / parts, best_plane);
        best = greater(cosine, best);
      }
      plane_of[best_part] = best_plane;
      placed |= 1U << static_cast<unsigned>(best_plane);
    }
    for (int i = 0; i < parts; ++i) {
      ProbeTouch touch{{parts_[i].core + view_.pose.range, vec3(0)}};
      if (plane_of[i] >= 0) touch.near = planes.items[plane_of[i]];
      remember(parts_[i], touch);
    }
  }

  /// Turns a circle's arcs along with its deepest contact, and returns whether it did. So a wheel stays on one of them,
  /// and has no joints.
  CLATTER_KERNEL bool turn_arcs() const {
    int leader = -1;
    for (int i = 0; i < probe_parts; ++i) {
      if (parts_[i].radius != parts_[i].core && (leader < 0 || parts_[i].seen_depth > parts_[leader].seen_depth))
        leader = i;
    }
    if (leader < 0 || magnitude(parts_[leader].slide) < 0.5F) return false;
    const float slide = parts_[leader].slide;
    // A torus's core, and a cylinder's rims, lie one probe's radius inside the shape's own.
    const vec3 radial = radial_of(rail_of(parts_[leader]).at(slide)) * (view_.owner.half.x - parts_->core);
    for (int i = 0; i < probe_parts; ++i) {
      ListedProbe& arc = parts_[i];
      set_arc(radial, i - leader, arc.home, arc.span);
      arc.slide = arc.radius > arc.core ? clamped(arc.slide - slide, -1.0F, 1.0F) : 0.0F;
      if (i != leader) arc.swung += magnitude(slide) * arc.length;
    }
    return true;
  }

  ProbeFrame& frame_;
  const ProbeView& view_;
  ListedProbe* parts_;
  ProbePool& pool_;
  int first_;
};

CLATTER_KERNEL void take_look(Access<Pairs, Solver> s, Key look) {
  ProbeFrame& frame = s.solver().probe_frames[high_of(look)];
  const int first = low_of(look);
  const ProbeView view{pose_of(s, frame), ProbeField(s, s.model().bodies[frame.field], frame.slop),
                       s.model().bodies[frame.owner]};
  ProbePool& pool = s.probes();
  const auto asked = static_cast<unsigned>(pool.asked(first));
  pool.asked(first) = 0;
  if (const float way = pool.dormant(first) ? view.rouse(s, first, frame.step) : 0.0F; way > 0) {
    reset_timer(pool, frame, first, frame.odometer + way);
    return;
  }
  Looker(s, frame, view, first).run(asked);
}

}  // namespace clatter::kernels
