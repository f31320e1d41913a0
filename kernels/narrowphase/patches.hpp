// A patch: a few particles that span a contact and include the deepest, and the springs at them.
#pragma once

#include "kernels/data/access.hpp"
#include "kernels/narrowphase/manifold.hpp"

namespace clatter::kernels {

CLATTER_KERNEL int owner_of(const Patch& patch) { return select(patch.flipped != 0, patch.second, patch.first); }
CLATTER_KERNEL int field_of(const Patch& patch) { return select(patch.flipped != 0, patch.first, patch.second); }
CLATTER_KERNEL vec3 particle_of(const Patch& patch, int i) {
  return (patch.flipped != 0 ? patch.points[i].on_second : patch.points[i].on_first) + patch.lift;
}
CLATTER_KERNEL vec3 surface_of(const Patch& patch, int i) {
  return patch.flipped != 0 ? patch.points[i].on_first : patch.points[i].on_second;
}
CLATTER_KERNEL float compression_of(const PatchPoint& point) { return greater(point.depth - point.rest_offset, 0.0F); }

/// The most that any of the patch's springs is compressed.
CLATTER_KERNEL float compression_of(const Patch& patch) {
  float most = 0;
  for (int i = 0; i < patch.count; ++i) most = greater(most, compression_of(patch.points[i]));
  return most;
}

CLATTER_KERNEL float depth_of(const Patch& patch) {
  float deepest = -runaway;
  for (int i = 0; i < patch.count; ++i) deepest = greater(deepest, patch.points[i].depth);
  return deepest;
}

/// Depths are a thousandth of a body's size or less, so they are taken from the poses in double precision.
CLATTER_KERNEL void measure_depths(Access<const Bodies> s, Patch& patch) {
  if (patch.count == 0) return;
  const Body& owner = s.bodies()[owner_of(patch)];
  const Body& field = s.bodies()[field_of(patch)];
  dvec3 normal(patch.normal);
  if (patch.curved != 0) normal /= norm(normal);
  const dvec3 world_normal = rotate(field.orientation, normal);
  const dvec3 owner_normal = rotate(reversed(owner.orientation), world_normal);
  const double rounding = static_cast<double>(patch.radius) + particle_radius(s.model().bodies[patch.second]);
  const double base = rounding - glm::dot(world_normal, owner.position - field.position);
  for (int i = 0; i < patch.count; ++i) {
    const double apart =
        glm::dot(owner_normal, dvec3(particle_of(patch, i))) - glm::dot(normal, dvec3(surface_of(patch, i)));
    patch.points[i].depth = static_cast<float>(base - apart);
  }
}

CLATTER_KERNEL int nearest_point(const Patch& patch, const vec3& on_first, float& distance_squared) {
  int nearest = 0;
  distance_squared = runaway;
  for (int i = 0; i < patch.count; ++i) {
    const vec3 between = patch.points[i].on_first - on_first;
    if (glm::dot(between, between) < distance_squared) {
      distance_squared = glm::dot(between, between);
      nearest = i;
    }
  }
  return nearest;
}

CLATTER_KERNEL vec3 on_first(const Manifold& manifold, int i) {
  return manifold.flipped != 0 ? manifold.items[i].surface : manifold.items[i].particle;
}

/// On a long thin face the points farthest apart leave out a corner, and the body rolls off them. So the last point is
/// `farthest` only if no other with a gap under `most_gap` adds twice as much area to the patch's three.
CLATTER_KERNEL int last_point_of(const Manifold& manifold, const Patch& patch, int farthest, float most_gap) {
  const auto spanned = [&](const vec3& point) {
    float sum = 0;
    for (int i = 0; i < 3; ++i)
      sum += norm(glm::cross(patch.points[i].on_first - point, patch.points[(i + 1) % 3].on_first - point));
    return sum;
  };
  const float inside = spanned(patch.points[0].on_first);
  const float sliver = sliver_slops * patch.slop * norm(patch.points[1].on_first - patch.points[0].on_first);
  float best = 2 * (spanned(on_first(manifold, farthest)) - inside) + sliver;
  int last = farthest;
  for (int i = 0; i < manifold.count; ++i) {
    const float added = manifold.items[i].gap < most_gap ? spanned(on_first(manifold, i)) - inside : 0.0F;
    last = select(added > best, i, last);
    best = greater(added, best);
  }
  return last;
}

/// Takes the deepest contact, and then each time the one farthest from those taken.
/// Touching counts for more than being near, and so does having been in the old patch.
CLATTER_KERNEL void keep_points(const Manifold& manifold, const Patch& old, float slop, Patch& patch) {
  int next = 0;
  for (int i = 1; i < manifold.count; ++i) {
    if (manifold.items[i].gap < manifold.items[next].gap) next = i;
  }
  const float least_gap = manifold.items[next].gap;
  float merit[most_contacts];
  float spacing[most_contacts];  // squared distance to the nearest point taken
  for (int i = 0; i < manifold.count; ++i) {
    float distance_squared = 0;
    nearest_point(old, on_first(manifold, i), distance_squared);
    merit[i] =
        (distance_squared < square(same_point_slops * slop) ? 2.0F : 1.0F) / (slop + manifold.items[i].gap - least_gap);
    spacing[i] = runaway;
  }
  while (next >= 0) {
    const Contact taken = manifold.items[next];
    patch.points[patch.count++] = {on_first(manifold, next), manifold.flipped != 0 ? taken.particle : taken.surface, 0,
                                   0};
    if (patch.count == patch_points) return;
    next = -1;
    float best = 0;
    for (int i = 0; i < manifold.count; ++i) {
      const vec3 between = manifold.items[i].particle - taken.particle;
      spacing[i] = lesser(spacing[i], glm::dot(between, between));
      if (spacing[i] > square(slop) && spacing[i] * merit[i] > best) {
        best = spacing[i] * merit[i];
        next = i;
      }
    }
    if (manifold.sampled && patch.count == 3 && next >= 0)
      next = last_point_of(manifold, patch, next, least_gap + slop);
  }
}

/// Hands the old springs on to the new points. No new spring is more compressed than the old ones were:
/// overlap beyond that was found late, and becomes a rest offset instead of firing the bodies apart.
CLATTER_KERNEL void inherit_springs(const Patch& old, Patch& patch) {
  const float most = compression_of(old);
  for (int i = 0; i < patch.count; ++i) {
    PatchPoint& point = patch.points[i];
    float distance_squared = 0;
    const float inherited =
        old.count == 0 ? 0.0F : old.points[nearest_point(old, point.on_first, distance_squared)].rest_offset;
    point.rest_offset = lesser(greater(inherited, point.depth - most), greater(point.depth, 0.0F));
  }
  if (most > 0 && patch.count > 0) return;
  patch.stretch = patch.roll = vec3(0);
  patch.twist = 0;
}

}  // namespace clatter::kernels
