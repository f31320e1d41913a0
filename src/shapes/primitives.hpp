// The measures of a shape, and the exact ones of those that are given by a few numbers.
#pragma once

#include "clatter/scene.hpp"
#include "kernels/records.hpp"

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

/// Not for a clump or a mesh.
Geometry geometry_of(const Shape& shape);

/// The coarse model that stands in for a shape, in the body's frame.
Shape collider_for(const Geometry& geometry, Collider collider);

/// Mass and inertia come from the exact shape, so neither the spacing nor the collider changes them.
kernels::BodyModel body_model(const BodyDef& body, const Geometry& shape, const Geometry& collider, double density);

inline constexpr int tower_slots = 3;

}  // namespace clatter::shapes
