#include "shapes/primitives.hpp"

#include <numbers>

namespace clatter::shapes {

Geometry geometry_of(const Shape& shape) {
  if (const auto* sphere = std::get_if<Sphere>(&shape)) {
    const double r = sphere->radius;
    return {kernels::ShapeKind::sphere, Vec3(r), r, 4 * std::numbers::pi / 3 * r * r * r, Vec3(0.4 * r * r)};
  }
  const Vec3 size = std::get<Box>(shape).size;
  const Vec3 squares = size * size / 12.0;
  return {kernels::ShapeKind::box,
          size / 2.0,
          kernels::norm(size) / 2,
          size.x * size.y * size.z,
          {squares.y + squares.z, squares.z + squares.x, squares.x + squares.y}};
}

kernels::BodyModel body_model(const BodyDef& body, double density) {
  const Geometry geometry = geometry_of(body.shape);
  const double mass = body.mass.value_or(density * geometry.volume);
  const Vec3 inertia = body.inertia.value_or(geometry.inertia * mass);
  const double moment = kernels::largest(inertia);
  // The thickness, but not so small for a card or a wire that it would hold up the whole world.
  const double size = std::max(2 * kernels::smallest(geometry.half), geometry.radius / 4);
  return {.kind = geometry.kind,
          .voxelization = 0,
          .material = 0,
          .half = geometry.half,
          .radius = static_cast<float>(geometry.radius),
          .size = static_cast<float>(size),
          .mass = static_cast<float>(mass),
          .moment = static_cast<float>(moment),
          .inertia = inertia / moment};
}

}  // namespace clatter::shapes
