// The stage `rays`: the nearest thing along one ray, or along each of many.
#pragma once

#include "kernels/geometry/ray_shapes.hpp"

namespace clatter::kernels {

/// A soft body is hit where its shape at rest would be.
CLATTER_KERNEL RayHit hit_body(Access<const Bodies> s, int index, const dvec3& origin, const dvec3& direction) {
  const Body& body = s.bodies()[index];
  const BodyModel& model = s.model().bodies[index];
  const RayHit hit =
      hit_shape(view_of(s, model), model.radius, rotate(reversed(body.orientation), origin - body.position),
                rotate(reversed(body.orientation), direction));
  return {hit.distance, rotate(body.orientation, hit.normal)};
}

/// Each thread takes a body.
struct CastRay {
  static constexpr const char* label = "rays";
  template <class Team>
  CLATTER_KERNEL static void run(Team& team, Access<const Bodies, Output> s) {
    Ray& ray = s.output().ray[0];
    for_bodies(team, s.group(), [&](int body) {
      if (s.bodies()[body].mode == BodyMode::removed) return;
      const double distance = hit_body(s, body, ray.origin, ray.direction).distance;
      if (distance >= 0 && distance <= ray.reach)
        atomic_min(ray.nearest, make_key(bits_of(magnitude(static_cast<float>(distance))), body));
    });
    team.once([&] {
      if (low_of(ray.nearest) == no_index) return;
      const RayHit hit = hit_body(s, low_of(ray.nearest), ray.origin, ray.direction);
      ray.distance = hit.distance;
      ray.normal = hit.normal;
    });
  }
};

CLATTER_KERNEL void trace(Access<const Bodies, const Grains> s, const RayBundle& bundle, BundledRay& ray) {
  const dvec3 origin = ray.origin;
  const dvec3 direction = ray.direction;
  const auto offer = [&](int target) {
    const RayHit hit = target >= 0 ? hit_body(s, target, origin, direction)
                                   : hit_sphere(origin - s.grains().all[-1 - target].position, direction,
                                                s.grains().all[-1 - target].radius);
    const bool nearer = hit.distance < ray.distance || (hit.distance == ray.distance && target < ray.target);
    if (hit.distance >= 0 && nearer) ray = {origin, hit.normal, hit.distance, target, 0};
    return hit;
  };
  for (int i = 0; i < s.model().plane_count; ++i) offer(s.model().planes[i]);
  if (bundle.nodes != nullptr)
    hit_in_tree(bundle.nodes, origin - bundle.origin, direction, ray.distance,
                [&](int i) { return offer(bundle.targets[i]); });
}

/// Each thread takes a ray.
struct CastRays {
  static constexpr const char* label = "rays";

  template <class Team>
  CLATTER_KERNEL static void run(Team& team, Access<const Bodies, const Grains, Output> s) {
    const RayBundle& bundle = s.output().bundle[0];
    team.for_each(bundle.count, Cost::heavy, [&](int i) { trace(s, bundle, bundle.rays[i]); });
  }
};

}  // namespace clatter::kernels
