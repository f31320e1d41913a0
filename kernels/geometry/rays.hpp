// The nearest body along a ray. A body that the ray starts inside is not hit.
#pragma once

#include "kernels/geometry/distance.hpp"

namespace clatter::kernels {

struct RayHit {
  double distance = -1;  // negative for a miss
  dvec3 normal{0};
};

CLATTER_KERNEL RayHit hit_sphere(const dvec3& origin, const dvec3& direction, double radius) {
  const dvec3 closest = across(origin, direction);
  const double inside = square(radius) - glm::dot(closest, closest);
  if (inside < 0) return {};
  const double distance = -glm::dot(origin, direction) - root(inside);
  return {distance, (origin + direction * distance) / radius};
}

CLATTER_KERNEL RayHit hit_box(const dvec3& origin, const dvec3& direction, const dvec3& half) {
  RayHit hit;
  double leave = runaway;
  for (int k = 0; k < 3; ++k) {
    if (direction[k] == 0) {
      if (magnitude(origin[k]) > half[k]) return {};
      continue;
    }
    const double side = direction[k] < 0 ? 1 : -1;
    const double enter = (side * half[k] - origin[k]) / direction[k];
    if (enter > hit.distance) hit.normal = dvec3(unit_axis(k)) * side;
    hit.distance = greater(enter, hit.distance);
    leave = lesser(leave, (-side * half[k] - origin[k]) / direction[k]);
  }
  return hit.distance <= leave ? hit : RayHit{};
}

/// Goes along the ray as far as the field allows each time.
CLATTER_KERNEL RayHit hit_field(const ShapeView& view, float radius, const dvec3& origin, const dvec3& direction) {
  const float touch = ray_touch_share * radius;
  const double middle = -glm::dot(origin, direction);
  if (norm(across(origin, direction)) > radius) return {};
  double distance = greater(middle - ray_start_radii * radius, 0.0);
  for (int step = 0; step < ray_steps && distance < middle + radius; ++step) {
    const Nearest near = nearest_on(view, vec3(origin + direction * distance), radius * ray_look_share);
    if (near.distance < touch) return distance > 0 ? RayHit{distance + near.distance, dvec3(near.normal)} : RayHit{};
    distance += near.distance;
  }
  return {};
}

/// A soft body is hit where its shape at rest would be.
CLATTER_KERNEL RayHit hit_body(Access<const Bodies, const Output> s, int index) {
  const Body& body = s.bodies()[index];
  const BodyModel& model = s.model().bodies[index];
  const dvec3 origin = rotate(reversed(body.orientation), s.output().ray[0].origin - body.position);
  const dvec3 direction = rotate(reversed(body.orientation), s.output().ray[0].direction);
  RayHit hit;
  if (model.kind == ShapeKind::box) hit = hit_box(origin, direction, dvec3(model.half));
  if (model.kind == ShapeKind::sphere) hit = hit_sphere(origin, direction, model.half.x);
  if (model.kind == ShapeKind::plane && direction.y < 0) hit = {-origin.y / direction.y, {0, 1, 0}};
  if (!is_simple(model.kind)) hit = hit_field(view_of(s, model), model.radius, origin, direction);
  return {hit.distance, rotate(body.orientation, hit.normal)};
}

struct CastRay {
  static constexpr const char* label = "rays";
  template <class Team>
  CLATTER_KERNEL static void run(Team& team, Access<const Bodies, Output> s) {
    Ray& ray = s.output().ray[0];
    for_bodies(team, s.group(), [&](int body) {
      if (s.bodies()[body].mode == BodyMode::removed) return;
      const double distance = hit_body(s, body).distance;
      if (distance >= 0 && distance <= ray.reach)
        atomic_min(ray.nearest, make_key(bits_of(magnitude(static_cast<float>(distance))), body));
    });
    team.once([&] {
      if (low_of(ray.nearest) == no_index) return;
      const RayHit hit = hit_body(s, low_of(ray.nearest));
      ray.distance = hit.distance;
      ray.normal = hit.normal;
    });
  }
};

}  // namespace clatter::kernels
