// Where a ray enters each kind of shape, in that shape's frame. A shape that it starts inside is not hit.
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

/// Keeps the nearer of the two.
CLATTER_KERNEL void offer_hit(RayHit& best, const RayHit& hit) {
  if (hit.distance >= 0 && (best.distance < 0 || hit.distance < best.distance)) best = hit;
}

/// The side of a cylinder whose axis runs from `from` to `to`.
CLATTER_KERNEL RayHit hit_tube(const dvec3& origin, const dvec3& direction, const dvec3& from, const dvec3& to,
                               double radius) {
  const double length = norm(to - from);
  const dvec3 axis = (to - from) / greater<double>(length, negligible_length);
  const double sine = norm(across(direction, axis));
  if (length == 0 || sine == 0) return {};
  const RayHit flat = hit_sphere(across(origin - from, axis), across(direction, axis) / sine, radius);
  const double height = glm::dot(origin - from + direction * (flat.distance / sine), axis);
  return height >= 0 && height <= length ? RayHit{flat.distance / sine, flat.normal} : RayHit{};
}

CLATTER_KERNEL RayHit hit_cylinder(const dvec3& origin, const dvec3& direction, const dvec3& half) {
  RayHit hit = hit_tube(origin, direction, {0, -half.y, 0}, {0, half.y, 0}, half.x);
  if (direction.y == 0) return hit;
  const dvec3 normal(0, direction.y < 0 ? 1 : -1, 0);
  const double distance = (normal.y * half.y - origin.y) / direction.y;
  if (norm(across(origin + direction * distance, normal)) <= half.x) offer_hit(hit, {distance, normal});
  return hit;
}

CLATTER_CALLED RayHit hit_capsule(dvec3 origin, dvec3 direction, dvec3 from, dvec3 to, double radius) {
  RayHit hit = hit_tube(origin, direction, from, to, radius);
  offer_hit(hit, hit_sphere(origin - from, direction, radius));
  offer_hit(hit, hit_sphere(origin - to, direction, radius));
  return hit;
}

/// Two triangles work their shared edge out alike, so no ray slips between them. The normal is the triangle's own,
/// unless it is rounded.
CLATTER_KERNEL RayHit hit_triangle(const Triangle& triangle, const dvec3& origin, const dvec3& direction) {
  const double facing = glm::dot(dvec3(triangle.normal), direction) > 0 && triangle.rounding > 0 ? -1 : 1;
  const dvec3 normal = dvec3(triangle.normal) * facing;
  const dvec3 start = origin - normal * double{triangle.rounding};
  const dvec3 a = dvec3(triangle.a) - start;
  const dvec3 b = dvec3(triangle.b) - start;
  const dvec3 c = dvec3(triangle.c) - start;
  const dvec3 shares(glm::dot(direction, glm::cross(b, c)), glm::dot(direction, glm::cross(c, a)),
                     glm::dot(direction, glm::cross(a, b)));
  if (const double sum = shares.x + shares.y + shares.z; sum != 0 && (smallest(shares) >= 0 || largest(shares) <= 0))
    return {glm::dot(a * shares.x + b * shares.y + c * shares.z, direction) / sum, normal};
  RayHit hit;
  if (triangle.rounding == 0) return hit;
  offer_hit(hit, hit_capsule(origin, direction, triangle.a, triangle.b, triangle.rounding));
  offer_hit(hit, hit_capsule(origin, direction, triangle.b, triangle.c, triangle.rounding));
  offer_hit(hit, hit_capsule(origin, direction, triangle.c, triangle.a, triangle.rounding));
  return hit;
}

/// The nearest of hit_of(item) among the items of a tree, no further than `most`.
template <class HitOf>
CLATTER_KERNEL RayHit hit_in_tree(const BvhNode* nodes, const dvec3& origin, const dvec3& direction, double most,
                                  const HitOf& hit_of) {
  dvec3 slopes;
  for (int k = 0; k < 3; ++k) slopes[k] = direction[k] != 0 ? 1 / direction[k] : square(double{runaway});
  const double padding = float_rounding * norm(dvec3(nodes->high - nodes->low));
  const auto apart = [&](int index) {
    const dvec3 low = (dvec3(nodes[index].low) - padding - origin) * slopes;
    const dvec3 high = (dvec3(nodes[index].high) + padding - origin) * slopes;
    const double enter =
        greater(greater(lesser(low.x, high.x), lesser(low.y, high.y)), greater(lesser(low.z, high.z), 0.0));
    const double leave = lesser(lesser(greater(low.x, high.x), greater(low.y, high.y)), greater(low.z, high.z));
    return square(static_cast<float>(enter <= leave ? lesser<double>(enter, runaway) : 2.0 * runaway));
  };
  RayHit best;
  auto reach = static_cast<float>(lesser<double>(most, runaway));
  walk_tree(nodes, apart, reach, [&](int item) {
    offer_hit(best, hit_of(item));
    if (best.distance >= 0) reach = lesser(reach, static_cast<float>(best.distance));
  });
  return best;
}

CLATTER_CALLED RayHit hit_shape(const ShapeView& view, float radius, dvec3 origin, dvec3 direction) {
  const dvec3 half = view.half;
  if (view.kind == ShapeKind::plane) return direction.y < 0 ? RayHit{-origin.y / direction.y, {0, 1, 0}} : RayHit{};
  if (view.kind == ShapeKind::box) return hit_box(origin, direction, half);
  if (view.kind == ShapeKind::sphere) return hit_sphere(origin, direction, half.x);
  if (view.kind == ShapeKind::cylinder) return hit_cylinder(origin, direction, half);
  if (view.kind == ShapeKind::torus) return hit_field(view, radius, origin, direction);
  RayHit hit;
  if (view.kind == ShapeKind::capsule) {
    hit = hit_capsule(origin, direction, {0, half.x - half.y, 0}, {0, half.y - half.x, 0}, half.x);
  } else if (view.kind == ShapeKind::clump) {
    hit = hit_in_tree(view.edge_nodes, origin, direction, runaway, [&](int i) {
      return hit_sphere(origin - dvec3(view.feature_edges[i].ends[0]), direction, view.feature_edges[i].radius);
    });
  } else {
    hit = hit_in_tree(view.triangle_nodes, origin, direction, runaway,
                      [&](int i) { return hit_triangle(view.triangles[i], origin, direction); });
  }
  // It may have met the far side from within, or a part that lies in another.
  const float limit = view.kind == ShapeKind::mesh ? radius * ray_touch_share : radius;
  const bool inside = glm::dot(hit.normal, direction) > 0 ||
                      (hit.distance >= 0 && norm(origin) < radius && nearest_on(view, origin, limit).distance < 0);
  return inside ? RayHit{} : hit;
}

}  // namespace clatter::kernels
