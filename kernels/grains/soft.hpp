// A soft body as a whole: what acts on all its grains, and the rigid motion that they add up to.
#pragma once

#include "kernels/core/polar.hpp"
#include "kernels/solver/actuators.hpp"

namespace clatter::kernels {

CLATTER_KERNEL bool is_gone(Access<const Grains> s, int grain) {
  return s.grains().all[grain].gone != 0 || s.grains().groups[s.grains().all[grain].group].gone != 0;
}

CLATTER_KERNEL const SoftSite& site_of(Access<> s, const GrainGroup& group, int grain) {
  return s.model().grains.sites[group.first_site + grain - group.first];
}

/// Forces, pulls and grips act on all of a soft body's grains alike. The last two reach their speed in about a frame.
CLATTER_KERNEL void begin_group(Access<const Bodies> s, GrainGroup& group) {
  group.applied = s.model().gravity;
  if (group.body == no_index || group.gone != 0) return;
  const Body& body = s.bodies()[group.body];
  group.gone = static_cast<int>(body.mode == BodyMode::removed);
  const Applied applied = applied_to(s, group.body);
  const float mass = s.model().bodies[group.body].mass;
  group.applied += applied.force / mass;
  const auto needed = [&](const vec3& velocity) {
    return (velocity - body.velocity) / frame_time - group.applied - group.resistance;
  };
  if (applied.grip.max_force > 0) {
    const vec3 push = within_axes(needed(applied.grip.vector), applied.grip.axis_force / mass);
    group.applied += push * scale_within(lesser(applied.grip.max_force / mass, runaway), glm::dot(push, push));
  }
  if (applied.max_force > 0) {
    const vec3 direction = applied.pull / norm(applied.pull);
    const float limit = lesser(applied.max_force / mass, runaway);
    group.applied += direction * clamped(glm::dot(needed(applied.pull), direction), -limit, limit);
  }
}

/// The rigid motion that fits the body's grains best, `elapsed` seconds into the frame.
CLATTER_KERNEL Body summed_up(Access<const Bodies, const Grains> s, int index, float elapsed) {
  Body body = s.bodies()[index];
  const SubstepParams& params = s.control().params;
  const float time = elapsed - static_cast<float>(params.first) * params.h;
  if (time <= 0) return body;
  const GrainGroup& group = s.grains().groups[body.group];
  dvec3 shift(0);
  dvec3 rest(0);
  dvec3 velocity(0);
  dvec3 acceleration(0);
  dvec3 turning(0);
  dmat3 moment(0);
  const double share = 1.0 / group.count;
  for (int i = group.first; i < group.first + group.count; ++i) {
    const int own = s.grains().places[i];
    const Slot<float> at(own);
    const dvec3 grain_velocity(vector_of(s.grains().motions[own].velocity));
    const dvec3 place = (centre_of(s.grains().balls[own]) - body.position) * share;
    const dvec3 site(site_of(s, group, i).rest);
    shift += place;
    rest += site * share;
    velocity += grain_velocity * share;
    acceleration += dvec3(at(s.grains().tiles[at.tile].acceleration)) * share;
    turning += glm::cross(place, grain_velocity);
    moment += dmat3(place * site.x, place * site.y, place * site.z);
  }
  const dquat rotation = polar_rotation(moment - dmat3(shift * rest.x, shift * rest.y, shift * rest.z));
  body.orientation = glm::dot(rotation, body.orientation) < 0 ? -rotation : rotation;
  body.position += shift - rotate(rotation, rest);
  body.impulse +=
      vec3(velocity) - body.velocity - group.applied * (time + s.control().grains.velocity_time_offset - params.h / 2);
  body.velocity = vec3(velocity);
  const vec3 before = body.angular_momentum;
  body.angular_momentum =
      vec3(turning - glm::cross(shift, velocity)) * (s.model().bodies[index].mass / s.model().bodies[index].moment);
  body.angular_impulse += body.angular_momentum - before;
  body.acceleration = vec3(acceleration);
  body.velocity_time_offset = params.h / 2;
  return body;
}

CLATTER_KERNEL void unpack_soft_body(Access<Bodies, Grains> s, int index, float elapsed) {
  const Body body = summed_up(s, index, elapsed);
  const SubstepParams& params = s.control().params;
  s.grains().groups[body.group].resistance =
      (body.impulse - s.bodies()[index].impulse) / (elapsed - static_cast<float>(params.first) * params.h);
  s.bodies()[index] = body;
}

}  // namespace clatter::kernels
