#include "shapes/geometry.hpp"

namespace clatter::shapes {

Shape collider_for(const Geometry& geometry, Collider collider) {
  if (collider == Collider::bounding_sphere) return Sphere{geometry.radius};
  const double radius = kernels::smallest(geometry.half);
  const double length = kernels::largest(geometry.half);
  const Vec3 step =
      Vec3(kernels::unit_axis(kernels::largest_axis(geometry.half))) * std::min(2 * length / 3, length - radius);
  return Clump{{{-step, radius}, {Vec3(0), radius}, {step, radius}}};
}

}  // namespace clatter::shapes
