#include "shapes/primitives.hpp"

#include <numbers>

namespace clatter::shapes {
namespace {

using kernels::ShapeKind;
using std::numbers::pi;

Geometry measure(const Torus& torus) {
  const double big = torus.radius * torus.radius;
  const double small = torus.tube_radius * torus.tube_radius;
  const double outer = torus.radius + torus.tube_radius;
  const double across = big / 2 + 5 * small / 8;
  return {ShapeKind::torus,
          {outer, torus.tube_radius, outer},
          outer,
          2 * pi * pi * torus.radius * small,
          {across, big + 3 * small / 4, across},
          2 * torus.tube_radius};
}

Geometry measure(const Cylinder& cylinder) {
  const double r = cylinder.radius;
  const double h = cylinder.height;
  const double across = r * r / 4 + h * h / 12;
  return {ShapeKind::cylinder,         {r, h / 2, r},     std::sqrt(r * r + h * h / 4), pi * r * r * h,
          {across, r * r / 2, across}, std::min(2 * r, h)};
}

Geometry measure(const Capsule& capsule) {
  const double r = capsule.radius;
  const double h = capsule.height;
  const double ends = 4 * r / (4 * r + 3 * h);  // their share of the mass
  const double across = (1 - ends) * (r * r / 4 + h * h / 12) + ends * (0.4 * r * r + h * h / 4 + 3 * h * r / 8);
  return {ShapeKind::capsule,
          {r, h / 2 + r, r},
          h / 2 + r,
          pi * r * r * (h + 4 * r / 3),
          {across, r * r * (0.5 - 0.1 * ends), across},
          2 * r};
}

}  // namespace

Geometry geometry_of(const Shape& shape) {
  if (const auto* sphere = std::get_if<Sphere>(&shape)) {
    const double r = sphere->radius;
    return {ShapeKind::sphere, Vec3(r), r, 4 * pi / 3 * r * r * r, Vec3(0.4 * r * r), 2 * r};
  }
  if (const auto* torus = std::get_if<Torus>(&shape)) return measure(*torus);
  if (const auto* cylinder = std::get_if<Cylinder>(&shape)) return measure(*cylinder);
  if (const auto* capsule = std::get_if<Capsule>(&shape)) return measure(*capsule);
  const Vec3 size = std::get<Box>(shape).size;
  const Vec3 squares = size * size / 12.0;
  return {ShapeKind::box,
          size / 2.0,
          kernels::norm(size) / 2,
          size.x * size.y * size.z,
          {squares.y + squares.z, squares.z + squares.x, squares.x + squares.y},
          kernels::smallest(size)};
}

Shape collider_for(const Geometry& geometry, Collider collider) {
  if (collider == Collider::bounding_sphere) return Sphere{geometry.radius};
  const double radius = kernels::smallest(geometry.half);
  const double length = kernels::largest(geometry.half);
  const Vec3 step =
      Vec3(kernels::unit_axis(kernels::largest_axis(geometry.half))) * std::min(2 * length / 3, length - radius);
  return Clump{{{-step, radius}, {Vec3(0), radius}, {step, radius}}};
}

kernels::BodyModel body_model(const BodyDef& body, const Geometry& shape, const Geometry& collider, double density) {
  const double mass = body.mass.value_or(density * shape.volume);
  const Vec3 inertia = body.inertia.value_or(shape.inertia * mass);
  const double moment = kernels::largest(inertia);
  return {.kind = collider.kind,
          .voxelization = 0,
          .material = 0,
          .half = collider.half,
          .radius = static_cast<float>(collider.radius),
          .size = static_cast<float>(collider.size()),
          .mass = static_cast<float>(mass),
          .moment = static_cast<float>(moment),
          .inertia = inertia / moment,
          .linear_damping = 0,
          .angular_damping = 0,
          .colour = 0,
          .track = kernels::nobody,
          .group = 1,
          .ignores = 0};
}

}  // namespace clatter::shapes
