// Boxes and spheres: their exact mass properties.
#pragma once

#include "clatter/scene.hpp"
#include "kernels/records.hpp"

namespace clatter::shapes {

struct Geometry {
  kernels::ShapeKind kind;
  Vec3 half;
  double radius;  // of the bounding sphere
  double volume;
  Vec3 inertia;  // per unit mass
};

Geometry geometry_of(const Shape& shape);

/// Mass and inertia come from the exact shape, so the spacing never changes them.
kernels::BodyModel body_model(const BodyDef& body, double density);

inline constexpr int tower_slots = 3;

}  // namespace clatter::shapes
