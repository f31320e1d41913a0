// The measures of a shape.
#pragma once

#include "clatter/scene.hpp"
#include "kernels/data/state.hpp"

namespace clatter::shapes {

/// All but `centre` and `axes` are in the body's frame, which those two place in the shape's own.
struct Geometry {
  kernels::ShapeKind kind;
  Vec3 half;
  double radius;  // of the bounding sphere
  double volume;
  Vec3 inertia;  // per unit mass
  double thickness;
  Vec3 centre{0};
  Quat axes{1, 0, 0, 0};

  /// The length that tolerances are shares of: the thickness, but not so small for a card or a wire that it would
  /// hold up the whole world.
  [[nodiscard]] double size() const { return std::max(thickness, radius / 4); }
};

/// Boxes and spheres are voxelized by kernels. Every other shape becomes a Solid.
inline bool is_regular(const Shape& shape) {
  return std::holds_alternative<Box>(shape) || std::holds_alternative<Sphere>(shape);
}

/// The coarse model that stands in for a shape, in the body's frame.
Shape collider_for(const Geometry& geometry, Collider collider);

}  // namespace clatter::shapes
