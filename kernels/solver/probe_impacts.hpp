// What a list of probes tells the impact pass: when, where and how fast it first touches in this substep.
#pragma once

#include "kernels/solver/particle_impacts.hpp"
#include "kernels/solver/probe_looks.hpp"

namespace clatter::kernels {

/// The part of a body's angular velocity that moves its surface. Spin about an axis of symmetry does not.
CLATTER_KERNEL vec3 turning_of(ShapeKind kind, const vec3& angular_velocity, const vec3& axis) {
  if (kind == ShapeKind::sphere) return vec3(0);
  return traits_of(kind).revolved ? across(angular_velocity, axis) : angular_velocity;
}

/// The owner's true path through the field, on which both bodies turn. On a straight line, the rim of a rolling wheel
/// would run into the floor.
class ProbePaths {
 public:
  /// A probe at a time. `overlap` is that beyond its rest offset.
  struct Place {
    float time, overlap, speed;
    vec3 normal;
    vec3 point;  // from the list's origin
  };

  CLATTER_KERNEL ProbePaths(Access<const Pairs, const Contacts, const Solver> s, const SubstepParams& params, int index,
                            const ListPlacement<float>& now)
      : params_(params), view_(view_of(s, params, index, now)), records_(s.probes().records.data()) {
    const Slot<float> at(index);
    const ListTile& tile = s.solver().lists[at.tile];
    const Motion& own = s.solver().motions[*at(tile.solver_body[0])];
    const Motion& other = s.solver().motions[*at(tile.solver_body[1])];
    const quat back = reversed(now.orientation);
    own_arm_ = rotate(back, now.arm[0]);
    field_arm_ = rotate(back, now.arm[1]);
    velocity_ = rotate(back, vector_of(own.velocity) - vector_of(other.velocity));
    own_turning_ = turning_of(view_.owner.kind, rotate(back, vector_of(own.angular_velocity)), now.axes[1]);
    field_turning_ = turning_of(view_.field.kind(), rotate(back, vector_of(other.angular_velocity)), vec3(0, 1, 0));
  }

  CLATTER_KERNEL const ProbeView& view() const { return view_; }

  /// Whether the probe strikes in this substep, from `from` on; `place` is then its touch. One that would never get
  /// much
  /// deeper only grazes, as it does at a seam, and is left to its spring. `proven` is the normal of one that has
  /// been found to strike.
  CLATTER_KERNEL bool strikes(int index, int part, float from, const vec3& proven, Place& place) const {
    const ListedProbe& probe = records_[index];
    const vec3 velocity = velocity_at(view_.pose, view_.pose.axes * probe.centre);
    const float travel = (norm(velocity) + norm(own_turning_ - field_turning_) * probe.length) * params_.h;
    if (view_.pose.travel_of(probe) + travel < lesser(probe.slack, -probe.seen_depth)) return false;
    place = {from, view_.pose.depth_of(probe) - probe.rest_offset, -glm::dot(probe.normal, velocity), probe.normal,
             view_.pose.axes * probe.centre - probe.normal * probe.radius};
    place.overlap += place.speed * from;
    if (probe.normal == vec3(0)) {
      if (probe.kind == ProbeKind::ball && part > 0) return false;
      place = at(index, from);
    }
    const float compression = greater(place.overlap, 0.0F);
    const auto fast = [&] {
      return place.speed * params_.h > impact_step(params_, lesser(compression, most_ringing_slops * view_.pose.slop));
    };
    if (!fast() || lesser(place.overlap, 0.0F) + place.speed * (params_.h - from) <= 0) return false;
    if (glm::dot(place.normal, proven) > parallel_cosine && travel < probe.core + view_.pose.slop) {
      place.time += greater(-place.overlap, 0.0F) / place.speed;
      return true;
    }
    if (!reach(index, place, 0, params_.h) || !fast()) return false;
    Place further = place;
    return reach(index, further, compression + grazing_slops * view_.pose.slop, frame_time) &&
           further.speed > place.speed * grazing_speed_share;
  }

 private:
  CLATTER_KERNEL static ProbeView view_of(Access<const Pairs, const Solver> s, const SubstepParams& params, int index,
                                          const ListPlacement<float>& now) {
    const Slot<float> at(index);
    const ListTile& tile = s.solver().lists[at.tile];
    const ProbeFrame& frame = s.solver().probe_frames[index];
    const float step = (norm(now.velocity) + norm(now.angular_velocity) * at(tile.reach)) * params.h;
    return {{{now.axes[0], now.axes[1], now.axes[2]},
             at(s.solver().probe_lists[at.tile].first_place) + now.shift * at(tile.relevant),
             s.lists()[frame.list],
             look_steps * frame.slop + 2 * step,
             frame.slop,
             frame.turned,
             frame.one_sided != 0},
            ProbeField(s, s.model().bodies[frame.field], frame.slop),
            s.model().bodies[frame.owner]};
  }

  CLATTER_KERNEL static quat turn_by(const vec3& angle) { return normalized(quat(1, angle * 0.5F)); }

  CLATTER_KERNEL vec3 velocity_at(const ProbePose& pose, const vec3& point) const {
    return velocity_ + glm::cross(own_turning_, pose.axes * (own_arm_ * view_.pose.axes) + point) -
           glm::cross(field_turning_, field_arm_ + (pose.origin - view_.pose.origin) + point);
  }

  CLATTER_CALLED Place at(int index, float time) const {
    const ListedProbe& probe = records_[index];
    const quat own = turn_by(own_turning_ * time);
    const quat back = turn_by(field_turning_ * -time);
    const vec3 moved = velocity_ * time + swing(own, own_arm_);
    ProbePose pose = view_.pose;
    pose.origin += moved + swing(back, field_arm_ + moved);
    pose.axes = glm::mat3_cast(back * own) * view_.pose.axes;
    const ProbeLook look = pose.look_of(probe);
    const ProbeTouch touch =
        probe.kind == ProbeKind::ball && traits_of(view_.field.kind()).most_planes > 1 && probe.normal != vec3(0)
            ? same_plane(look)
            : look.run(view_.field);
    const vec3 centre = pose.axes * (rail_of(probe).at(touch.slide) - pose.list.origin);
    const vec3& normal = touch.near.normal;
    const float speed = -glm::dot(normal, velocity_at(pose, centre) + swing(back, velocity_));
    return {time, probe.core - touch.near.distance - probe.rest_offset, speed, rotate(reversed(back), normal),
            rotate(reversed(back), centre - normal * probe.core) + swing(own, own_arm_)};
  }

  /// Of the places where a ball touches, the one that is most like its last.
  CLATTER_CALLED ProbeTouch same_plane(const ProbeLook& look) const {
    Planes planes;
    look.gather(view_.field, planes);
    Nearest best{look.radius + look.range, vec3(0)};
    for (int i = 0; i < planes.count; ++i) {
      if (glm::dot(planes.items[i].normal - best.normal, look.last.near.normal) > 0) best = planes.items[i];
    }
    return {best};
  }

  /// Goes on by Newton's method to where the overlap is `target`. Returns false if it turns away first, or is later
  /// than `latest`.
  CLATTER_KERNEL bool reach(int index, Place& place, float target, float latest) const {
    for (int step = 0; step < advance_steps && target - view_.pose.slop * equal_depth_slops > place.overlap; ++step) {
      if (place.speed * (latest - place.time) <= target - place.overlap) return false;
      place = at(index, place.time + (target - place.overlap) / place.speed);
    }
    return place.speed > 0;
  }

  const SubstepParams& params_;
  ProbeView view_;
  const ListedProbe* records_;
  // In the field's axes as the substep begins.
  vec3 own_arm_{0}, field_arm_{0};  // from each body's centre to the list's origin
  vec3 velocity_{0};                // of one centre against the other
  vec3 own_turning_{0}, field_turning_{0};
};

/// Nothing counts before `from`, when one of the two was last struck.
CLATTER_KERNEL Approach<float> probe_approach(Access<Pairs, const Contacts, const Solver> s,
                                              const SubstepParams& params, int index, float from) {
  const Slot<float> at(index);
  const ListTile& tile = s.solver().lists[at.tile];
  const ProbeListTile& probes = s.solver().probe_lists[at.tile];
  if (*at(tile.tile_count) == 0 || from >= params.h) return {};
  const ListPlacement<float> now(s, tile, at);
  const float step = (norm(now.velocity) + norm(now.angular_velocity) * at(tile.reach)) * params.h;
  const float odometer = at(probes.odometer) + now.travel(tile, at) + step;
  if (step <= params.impact_step ||
      (*at(probes.first_push) == *at(probes.last_push) && odometer < at(probes.next_timer)))
    return {};

  const ProbePaths paths(s, params, index, now);
  const ProbePool& pool = s.probes();
  Touches touches;
  vec3 proven(0);
  const int first = *at(tile.first_tile) * tile_width;
  for (int i = first; i < first + *at(tile.tile_count) * tile_width; ++i) {
    if (odometer < pool.timer(i) || (pool.dormant(i) && paths.view().rouse(s, i, step) > 0)) continue;
    ProbePaths::Place place{};
    if (pool.records[i].area == 0 || !paths.strikes(i, pool.id(i) % probe_parts, from, proven, place)) continue;
    proven = place.normal;
    touches.add(pool.records[i].area, place.speed * (params.h - place.time) / at(tile.slop), place.time, place.speed,
                place.normal, place.point);
  }
  return touches.approach(now);
}

}  // namespace clatter::kernels
