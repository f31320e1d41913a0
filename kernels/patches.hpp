// Keeps each pair's patch up to date: a few particles that span the contact and include the deepest.
// A patch is rebuilt only when its bodies have moved against each other.
#pragma once

#include "kernels/actions.hpp"
#include "kernels/ball_contacts.hpp"
#include "kernels/box_contacts.hpp"

namespace clatter::kernels {

CLATTER_KERNEL int owner_of(const Pair& pair) { return pair.flipped != 0 ? pair.second : pair.first; }
CLATTER_KERNEL int field_of(const Pair& pair) { return pair.flipped != 0 ? pair.first : pair.second; }
CLATTER_KERNEL vec3 particle_of(const Pair& pair, int i) {
  return pair.flipped != 0 ? pair.points[i].on_second : pair.points[i].on_first;
}
CLATTER_KERNEL vec3 surface_of(const Pair& pair, int i) {
  return pair.flipped != 0 ? pair.points[i].on_first : pair.points[i].on_second;
}
CLATTER_KERNEL float compression_of(const PatchPoint& point) { return greater(point.depth - point.rest_offset, 0.0F); }

/// The most that any of the patch's springs is compressed.
CLATTER_KERNEL float compression_of(const Pair& pair) {
  float most = 0;
  for (int i = 0; i < pair.count; ++i) most = greater(most, compression_of(pair.points[i]));
  return most;
}

CLATTER_KERNEL float depth_of(const Pair& pair) {
  float deepest = -runaway;
  for (int i = 0; i < pair.count; ++i) deepest = greater(deepest, pair.points[i].depth);
  return deepest;
}

/// Depths are a thousandth of a body's size or less, so they are taken from the poses in double precision.
CLATTER_KERNEL void measure_depths(const State& s, Pair& pair) {
  if (pair.count == 0) return;
  const Body& owner = s.bodies[owner_of(pair)];
  const Body& field = s.bodies[field_of(pair)];
  dvec3 normal(pair.normal);
  if (pair.curved != 0) normal /= norm(normal);
  const dvec3 world_normal = rotate(field.orientation, normal);
  const dvec3 owner_normal = rotate(reversed(owner.orientation), world_normal);
  const double rounding =
      static_cast<double>(particle_radius(s.models[pair.first])) + particle_radius(s.models[pair.second]);
  const double base = rounding - glm::dot(world_normal, owner.position - field.position);
  for (int i = 0; i < pair.count; ++i) {
    const double apart =
        glm::dot(owner_normal, dvec3(particle_of(pair, i))) - glm::dot(normal, dvec3(surface_of(pair, i)));
    pair.points[i].depth = static_cast<float>(base - apart);
  }
}

CLATTER_KERNEL int nearest_point(const Pair& pair, const vec3& on_first, float& distance_squared) {
  int nearest = 0;
  distance_squared = runaway;
  for (int i = 0; i < pair.count; ++i) {
    const vec3 between = pair.points[i].on_first - on_first;
    if (glm::dot(between, between) < distance_squared) {
      distance_squared = glm::dot(between, between);
      nearest = i;
    }
  }
  return nearest;
}

CLATTER_KERNEL vec3 on_first(const Contacts& contacts, int i) {
  return contacts.flipped != 0 ? contacts.items[i].surface : contacts.items[i].particle;
}

/// Takes the deepest contact, and then each time the one farthest from those taken.
/// Touching counts for more than being near, and so does having been in the old patch.
CLATTER_KERNEL void keep_points(const Contacts& contacts, const Pair& old, float slop, Pair& pair) {
  int next = 0;
  for (int i = 1; i < contacts.count; ++i) {
    if (contacts.items[i].gap < contacts.items[next].gap) next = i;
  }
  const float least_gap = contacts.items[next].gap;
  float merit[most_contacts];
  float spacing[most_contacts];  // squared distance to the nearest point taken
  for (int i = 0; i < contacts.count; ++i) {
    float distance_squared = 0;
    nearest_point(old, on_first(contacts, i), distance_squared);
    merit[i] = (distance_squared < square(4 * slop) ? 2.0F : 1.0F) / (slop + contacts.items[i].gap - least_gap);
    spacing[i] = runaway;
  }
  while (next >= 0) {
    const Contact taken = contacts.items[next];
    pair.points[pair.count++] = {on_first(contacts, next), contacts.flipped != 0 ? taken.particle : taken.surface, 0,
                                 0};
    if (pair.count == patch_points) return;
    next = -1;
    float best = 0;
    for (int i = 0; i < contacts.count; ++i) {
      const vec3 between = contacts.items[i].particle - taken.particle;
      spacing[i] = lesser(spacing[i], glm::dot(between, between));
      if (spacing[i] > square(slop) && spacing[i] * merit[i] > best) {
        best = spacing[i] * merit[i];
        next = i;
      }
    }
  }
}

/// Hands the old springs on to the new points. No new spring is more compressed than the old ones were:
/// overlap beyond that was found late, and becomes a rest offset instead of firing the bodies apart.
CLATTER_KERNEL void inherit_springs(const Pair& old, Pair& pair) {
  const float most = compression_of(old);
  for (int i = 0; i < pair.count; ++i) {
    PatchPoint& point = pair.points[i];
    float distance_squared = 0;
    const float inherited =
        old.count == 0 ? 0.0F : old.points[nearest_point(old, point.on_first, distance_squared)].rest_offset;
    point.rest_offset = lesser(greater(inherited, point.depth - most), greater(point.depth, 0.0F));
  }
  if (most > 0 && pair.count > 0) return;
  pair.stretch = pair.roll = vec3(0);
  pair.twist = 0;
}

CLATTER_KERNEL void rebuild_patch(const State& s, Pair& pair, const Encounter& encounter) {
  const BodyModel& first = s.models[pair.first];
  const BodyModel& second = s.models[pair.second];
  const int last_feature = pair.count > 0 ? pair.feature : -1;
  Contacts contacts;
  if (first.kind == ShapeKind::sphere) {
    touch_ball(first, second, encounter, last_feature, contacts);
  } else if (second.kind == ShapeKind::plane) {
    touch_plane(s, first, second, encounter, contacts);
  } else {
    touch_boxes(s, first, second, encounter, last_feature, contacts);
  }
  pair.built_margin = encounter.margin;
  pair.clearance = contacts.clearance;
  if (contacts.count == 0 && pair.count == 0) return;

  const Pair old = pair;
  pair.count = 0;
  pair.flipped = contacts.flipped;
  pair.feature = contacts.feature;
  pair.curved = contacts.curved;
  pair.normal = contacts.normal;
  pair.edge = contacts.edge;
  if (contacts.count > 0) keep_points(contacts, old, encounter.slop, pair);
  measure_depths(s, pair);
  inherit_springs(old, pair);
}

/// Rebuilds the patch unless it, or the knowledge that there is none, still covers `margin`.
CLATTER_KERNEL void update_patch(const State& s, Pair& pair, float margin) {
  const Body& first = s.bodies[pair.first];
  const Body& second = s.bodies[pair.second];
  const BodyModel& first_model = s.models[pair.first];
  const BodyModel& second_model = s.models[pair.second];
  const vec3 between(first.position - second.position);
  const quat back = reversed(quat(second.orientation));
  vec3 position(rotate(reversed(second.orientation), first.position - second.position));
  if (second_model.kind == ShapeKind::plane) position.x = position.z = 0;
  const quat orientation = back * quat(first.orientation);

  const quat change = orientation * reversed(pair.built_orientation);
  const float moved =
      norm(position - pair.built_position) + 2 * norm(vec3(change.x, change.y, change.z)) * sweep_of(first_model);
  const float slop = pair.slop;
  measure_depths(s, pair);
  if (pair.built_margin >= 0) {
    if (pair.count == 0 && pair.clearance - moved > margin) return;
    const bool ball = first_model.kind == ShapeKind::sphere;  // as quick to rebuild as to check
    if (!ball && moved < slop && moved + margin <= pair.built_margin) return;
  }

  const vec3 carried = second.velocity + glm::cross(angular_velocity_of(second, second_model), between);
  const vec3 velocity = rotate(back, first.velocity - carried);
  const float speed = norm(velocity);
  constexpr float headroom = 1.25F;  // so that a slightly larger margin next time needs no rebuild
  pair.built_position = position;
  pair.built_orientation = orientation;
  rebuild_patch(s, pair,
                {.pose = {glm::mat3_cast(orientation), position},
                 .velocity = velocity,
                 .horizon = speed * frame_time > margin ? margin / speed : frame_time,
                 .margin = headroom * margin + slop,
                 .slop = slop,
                 .loaded = compression_of(pair) > 0});
}

/// Decides whether the pair takes part in this tick, and wakes a sleeper that it touches.
CLATTER_KERNEL void refresh_pair(const State& s, Pair& pair) {
  if (pair.refreshed == s.control->tick) return;
  pair.active = 0;
  const Mode first = s.bodies[pair.first].mode;
  const Mode second = s.bodies[pair.second].mode;
  const bool awake = first == Mode::awake || second == Mode::awake;
  if (!awake && pair.built_margin >= 0) return;  // a new pair may be a static body added beside a sleeper
  pair.refreshed = s.control->tick;
  const float margin = s.working[pair.first].allowance + s.working[pair.second].allowance;
  update_patch(s, pair, margin);
  if (depth_of(pair) < -margin) return;
  pair.active = 1;
  if (first == Mode::asleep) call_wake(s, pair.first);
  if (second == Mode::asleep) call_wake(s, pair.second);
}

}  // namespace clatter::kernels
