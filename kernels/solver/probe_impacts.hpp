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
      : params_(params),
        start_(pose_of(s, params, index, now)),
        field_(s, s.model().bodies[field_of(s.contacts().summaries[params.patches + index])], start_.slop),
        tiles_(s.tiles() + start_.list.first_tile) {
    const ContactSummary& contact = s.contacts().summaries[params.patches + index];
    const Motion& own = s.solver().motions[contact.solver_body[0]];
    const Motion& other = s.solver().motions[contact.solver_body[1]];
    const quat back = reversed(now.orientation);
    turned_ = Slot<float>(index)(s.solver().lists[index / tile_width].turned);
    own_arm_ = rotate(back, now.arm[0]);
    field_arm_ = rotate(back, now.arm[1]);
    velocity_ = rotate(back, vector_of(own.velocity) - vector_of(other.velocity));
    own_turning_ = turning_of(s.model().bodies[owner_of(contact)].kind, rotate(back, vector_of(own.angular_velocity)),
                              now.axes[1]);
    field_turning_ = turning_of(field_.kind(), rotate(back, vector_of(other.angular_velocity)), vec3(0, 1, 0));
  }

  /// Whether the probe strikes in this substep, from `from` on; `place` is then its touch. One that would never get
  /// much
  /// deeper only grazes, as it does at a seam, and is left to its spring. `proven` is the normal of one that has
  /// been found to strike.
  CLATTER_KERNEL bool strikes(int index, float from, const vec3& proven, Place& place) const {
    const ListedParticle probe = listed_particle(tiles_, index);
    const vec3 velocity = velocity_at(start_, start_.axes * probe.centre);
    const float travel = (norm(velocity) + norm(own_turning_ - field_turning_) * norm(probe.span)) * params_.h;
    if (norm(start_.centre_of(probe) - probe.seen) + probe.swung + turned_ * norm(probe.span) + travel < probe.slack)
      return false;
    place = {from, start_.depth_of(probe) - probe.rest_offset, -glm::dot(probe.normal, velocity), probe.normal,
             start_.axes * probe.centre - probe.normal * probe.radius};
    place.overlap += place.speed * from;
    if (probe.normal == vec3(0)) {
      if (probe.kind == ProbeKind::ball && probe.id % probe_parts > 0) return false;
      place = at(index, from);
    }
    const float compression = greater(place.overlap, 0.0F);
    const auto fast = [&] {
      return place.speed * params_.h > impact_step(params_, lesser(compression, most_ringing_slops * start_.slop));
    };
    if (!fast() || lesser(place.overlap, 0.0F) + place.speed * (params_.h - from) <= 0) return false;
    if (glm::dot(place.normal, proven) > parallel_cosine && travel < probe.core + start_.slop) {
      place.time += greater(-place.overlap, 0.0F) / place.speed;
      return true;
    }
    if (!reach(index, place, 0, params_.h) || !fast()) return false;
    Place further = place;
    return reach(index, further, compression + grazing_slops * start_.slop, frame_time) &&
           further.speed > place.speed * grazing_speed_share;
  }

 private:
  CLATTER_KERNEL static ProbePose pose_of(Access<const Pairs, const Contacts, const Solver> s,
                                          const SubstepParams& params, int index, const ListPlacement<float>& now) {
    const Slot<float> at(index);
    const ListTile& tile = s.solver().lists[at.tile];
    const float step = (norm(now.velocity) + norm(now.angular_velocity) * at(tile.reach)) * params.h;
    return {{now.axes[0], now.axes[1], now.axes[2]},
            at(tile.first_place) + now.shift * at(tile.relevant),
            s.lists()[s.contacts().places[params.patches + index]],
            look_steps * at(tile.slop) + 2 * step,
            at(tile.slop),
            is_one_sided(s, s.contacts().summaries[params.patches + index])};
  }

  CLATTER_KERNEL static quat turn_by(const vec3& angle) { return normalized(quat(1, angle * 0.5F)); }

  CLATTER_KERNEL vec3 velocity_at(const ProbePose& pose, const vec3& point) const {
    return velocity_ + glm::cross(own_turning_, pose.axes * (own_arm_ * start_.axes) + point) -
           glm::cross(field_turning_, field_arm_ + (pose.origin - start_.origin) + point);
  }

  CLATTER_CALLED Place at(int index, float time) const {
    const ListedParticle probe = listed_particle(tiles_, index);
    const quat own = turn_by(own_turning_ * time);
    const quat back = turn_by(field_turning_ * -time);
    const vec3 moved = velocity_ * time + swing(own, own_arm_);
    ProbePose pose = start_;
    pose.origin += moved + swing(back, field_arm_ + moved);
    pose.axes = glm::mat3_cast(back * own) * start_.axes;
    const ProbeLook look = pose.look_of(probe);
    const ProbeTouch touch =
        probe.kind == ProbeKind::ball && traits_of(field_.kind()).most_planes > 1 && probe.normal != vec3(0)
            ? same_plane(look)
            : look.run(field_);
    const vec3 centre = pose.axes * (rail_of(probe).at(touch.slide) - pose.list.origin);
    const vec3& normal = touch.near.normal;
    const float speed = -glm::dot(normal, velocity_at(pose, centre) + swing(back, velocity_));
    return {time, probe.core - touch.near.distance - probe.rest_offset, speed, rotate(reversed(back), normal),
            rotate(reversed(back), centre - normal * probe.core) + swing(own, own_arm_)};
  }

  /// Of the places where a ball touches, the one that is most like its last.
  CLATTER_CALLED ProbeTouch same_plane(const ProbeLook& look) const {
    Planes planes;
    look.gather(field_, planes);
    Nearest best{look.radius + look.range, vec3(0)};
    for (int i = 0; i < planes.count; ++i) {
      if (glm::dot(planes.items[i].normal - best.normal, look.last.near.normal) > 0) best = planes.items[i];
    }
    return {best};
  }

  /// Goes on by Newton's method to where the overlap is `target`. Returns false if it turns away first, or is later
  /// than `latest`.
  CLATTER_KERNEL bool reach(int index, Place& place, float target, float latest) const {
    for (int step = 0; step < advance_steps && target - start_.slop * equal_depth_slops > place.overlap; ++step) {
      if (place.speed * (latest - place.time) <= target - place.overlap) return false;
      place = at(index, place.time + (target - place.overlap) / place.speed);
    }
    return place.speed > 0;
  }

  const SubstepParams& params_;
  ProbePose start_;
  ProbeField field_;
  const ParticleTile* tiles_;
  float turned_ = 0;
  // In the field's axes as the substep begins.
  vec3 own_arm_{0}, field_arm_{0};  // from each body's centre to the list's origin
  vec3 velocity_{0};                // of one centre against the other
  vec3 own_turning_{0}, field_turning_{0};
};

/// Nothing counts before `from`, when one of the two was last struck.
CLATTER_KERNEL Approach probe_approach(Access<const Pairs, const Contacts, const Solver> s, const SubstepParams& params,
                                       int index, float from) {
  const Slot<float> at(index);
  const ListTile& tile = s.solver().lists[at.tile];
  if (*at(tile.tile_count) == 0 || from >= params.h) return {};
  const ListPlacement<float> now(s, tile, at);
  const float step = (norm(now.velocity) + norm(now.angular_velocity) * at(tile.reach)) * params.h;
  const float reach = at(tile.travelled) + now.travel(tile, at) + step;
  if (step <= params.impact_step || at(tile.depth) + reach < -at(tile.slop)) return {};

  const ProbePaths paths(s, params, index, now);
  const ParticleTile* tiles = s.tiles() + *at(tile.first_tile);
  Touches touches;
  const float odometer = at(tile.odometer) + now.travel(tile, at) + step;
  vec3 proven(0);
  for (int i = 0; i < *at(tile.tile_count) * tile_width; ++i) {
    const Slot<float> lane(i);
    if (lane(tiles[lane.tile].area) == 0 || odometer < lane(tiles[lane.tile].rests_until)) continue;

    ProbePaths::Place place{};
    if (!paths.strikes(i, from, proven, place)) continue;
    proven = place.normal;
    touches.add(lane(tiles[lane.tile].area) * place.speed * (params.h - place.time) / params.impact_step, place.time,
                place.speed, place.normal, place.point);
  }
  return touches.approach(now);
}

}  // namespace clatter::kernels
