// Boxes and spheres: their exact mass properties, and the towers built from them.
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

/// The tower's name, or the default for the world's `number`th tower (from 0).
std::string tower_name(const TowerDef& tower, int number);
BodyDef tower_block(const TowerDef& tower, const std::string& name, int index);

}  // namespace clatter::shapes
