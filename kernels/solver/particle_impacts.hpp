// What a list of particles tells the impact pass: when, where and how fast it first touches in this substep.
#pragma once

#include "kernels/geometry/particle_field.hpp"
#include "kernels/solver/particle_motion.hpp"
#include "kernels/solver/springs.hpp"

namespace clatter::kernels {

/// A particle on the straight line that it is taking through the field.

struct ParticlePath {
  const BoxField<float>& field;
  vec3 centre, span, velocity;
  float radius, offset;

  /// Where it is at a time. `overlap` is that beyond its rest offset.
  struct Place {
    float time, overlap, speed;
    FieldSample<float> sample;
    float slide;
  };
  CLATTER_KERNEL Place at(float time) const {
    const ParticleTouch<float> touch = touch_of(field, centre + velocity * time, span, radius);
    const FieldSample<float>& sample = touch.sample;
    return {time, radius - sample.distance - offset, -glm::dot(sample.normal, velocity), sample, touch.slide};
  }

  /// Goes on by Newton's method to where the overlap is `target`. On a convex field no step can pass that place.
  /// Returns false if it turns away first, or is later than `latest`.
  CLATTER_KERNEL bool reach(Place& place, float target, float tolerance, float latest) const {
    for (int step = 0; step < advance_steps && target - tolerance > place.overlap; ++step) {
      if (place.speed * (latest - place.time) <= target - place.overlap) return false;
      place = at(place.time + (target - place.overlap) / place.speed);
    }
    return place.speed > 0;
  }
};

/// Whether the particle strikes in this substep; `place` is then its touch. One that would never get a slop deeper
/// only grazes, as it does at a seam between two flush bodies, and is left to its spring.

CLATTER_KERNEL bool strikes(const SubstepParams& params, const ParticlePath& path, float slop,
                            ParticlePath::Place& place) {
  const float compression = greater(place.overlap, 0.0F);
  const auto fast = [&] { return place.speed * params.h > impact_step(params, compression); };
  if (!fast() || lesser(place.overlap, 0.0F) + place.speed * (params.h - place.time) <= 0) return false;

  // Most touches are with a face, along which the first look holds.
  const float deep = compression + slop;
  auto further = path.at(place.time + (deep - place.overlap) / place.speed);
  if (further.overlap > deep - slop * equal_depth_slops) {
    place.time += greater(-place.overlap, 0.0F) / place.speed;
    return true;
  }
  if (!path.reach(further, deep, slop * equal_depth_slops, frame_time) ||
      !path.reach(place, 0, slop * equal_depth_slops, params.h))
    return false;
  return fast() && further.speed > place.speed * grazing_speed_share;
}

/// The particles that will touch in this substep act as one. Where their normals differ, those of the earliest go
/// first, and the others wait for the next round.
///
/// A face that lands flat is struck in its middle. One that is tilted, or slaps down, is struck at the edge that would
/// go deepest: an impulse further in could not be taken back when that edge struck too, and would throw the body up.
class Touches {
 public:
  /// `depth` is how deep it would go, in slops.
  CLATTER_KERNEL void add(float area, float depth, float time, float speed, const vec3& normal, const vec3& arm) {
    if (total_ > 0 && glm::dot(normal, sum_.normal) < similar_cosine * norm(sum_.normal)) {
      if (time >= sum_.time) return;
      *this = {};
    }
    if (!(total_ > 0)) first_depth_ = depth;
    const float weight = area * depth;
    const float deeper = depth - first_depth_;
    sum_.time = total_ > 0 ? lesser(sum_.time, time) : time;
    total_ += weight;
    sum_.speed += speed * weight;
    sum_.normal += normal * weight;
    sum_.arm += arm * weight;
    deepest_ = greater(deeper, deepest_);
    depths_ += deeper * weight;
    squares_ += square(deeper) * weight;
    products_ += arm * (deeper * weight);
  }

  CLATTER_KERNEL Approach<float> approach(const ListPlacement<float>& now) const {
    if (!(total_ > 0)) return {};
    // The line of least squares of place against depth leads from their mean to that edge.
    const float depth = depths_ / total_;
    const vec3 mean = sum_.arm / total_;
    const vec3 slope = (products_ / total_ - mean * depth) /
                       (greater(squares_ / total_ - square(depth), 0.0F) + square(equal_depth_slops));
    return {sum_.speed / total_, sum_.time, rotate(now.orientation, sum_.normal / norm(sum_.normal)),
            now.arm[0] + rotate(now.orientation, mean + slope * (deepest_ - depth)), now.arm[1] - now.arm[0]};
  }

 private:
  Approach<float> sum_;
  float total_ = 0;
  float first_depth_ = 0;  // the rest are taken from it, so that they lose no digits
  float deepest_ = 0, depths_ = 0, squares_ = 0;
  vec3 products_{0};
};

CLATTER_KERNEL Approach<float> approach_in(Access<const Pairs> s, const SubstepParams& params, const ListTile& tile,
                                           const Slot<float>& at, const ListPlacement<float>& now,
                                           const BoxField<float>& field, float from) {
  const mat3 axes(now.axes[0], now.axes[1], now.axes[2]);
  const float slop = at(tile.slop);
  const float step = (norm(now.velocity) + norm(now.angular_velocity) * at(tile.reach)) * params.h;
  if (step <= params.impact_step) return {};
  const float reach = at(tile.travelled) + now.travel(tile, at) + step;
  if (at(tile.depth) + reach < -slop) return {};
  const ParticleTile* tiles = s.tiles() + *at(tile.first_tile);
  Touches touches;
  for (int i = 0; i < *at(tile.tile_count) * tile_width; ++i) {
    const Slot<float> lane(i);
    const ParticleTile& particles = tiles[lane.tile];
    const float radius = lane(particles.radius);
    const float offset = lane(particles.rest_offset);
    if (lane(particles.depth) + reach < offset || lane(particles.area) == 0) continue;
    const vec3 centre = axes * lane(particles.centre);
    const vec3 span = axes * lane(particles.span);
    const vec3 velocity = now.velocity + glm::cross(now.angular_velocity, centre + span * lane(particles.slide));
    const float last_speed = -glm::dot(lane(particles.normal), velocity);
    const bool buried = lane(particles.depth) > radius;
    if ((buried || lane(particles.depth) > -slop) && last_speed * params.h <= params.impact_step / 2) continue;

    const ParticlePath path{field, centre, span, velocity, radius, offset};
    auto place = path.at(from);
    if (buried) {  // the field may know another side by now
      place = {
          from, lane(particles.depth) - offset, last_speed, {0, lane(particles.normal), centre}, lane(particles.slide)};
      if (last_speed * params.h <= impact_step(params, greater(place.overlap, 0.0F))) continue;
    } else if (!strikes(params, path, slop, place)) {
      continue;
    }
    if (magnitude(place.slide) == 1) continue;  // a fixed particle is there, and would count twice

    const vec3 touching = centre + span * place.slide - place.sample.normal * radius;
    touches.add(lane(particles.area), place.speed * (params.h - place.time) / slop, place.time, place.speed,
                place.sample.normal, touching);
  }
  return touches.approach(now);
}

/// Nothing counts before `from`, when one of the two was last struck. That moved it back along its new path, perhaps
/// into the other.

CLATTER_KERNEL Approach<float> list_approach(Access<const Pairs, const Solver> s, const SubstepParams& params,
                                             int index, float from) {
  const Slot<float> at(index);
  const ListTile& tile = s.solver().lists[at.tile];
  if (*at(tile.tile_count) == 0 || from >= params.h) return {};
  const ListPlacement<float> now(s, tile, at);
  const BoxField<float> box{at(tile.first_low) - now.shift, at(tile.first_high) - now.shift};

  return approach_in(s, params, tile, at, now, box, from);
}

}  // namespace clatter::kernels
