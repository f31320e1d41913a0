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

std::string tower_name(const TowerDef& tower, int number) {
  if (!tower.name.empty()) return tower.name;
  return number == 0 ? "block" : "block" + std::to_string(number + 1);
}

BodyDef tower_block(const TowerDef& tower, const std::string& name, int index) {
  const int level = index / tower_slots;
  const int slot = index % tower_slots;
  const double aside = (slot - 1) * (tower.block.z + tower.gap);
  const double height = (level + 0.5) * tower.block.y;
  const bool along_x = level % 2 == 0;
  return {.name = name + "-" + std::to_string(level) + "-" + std::to_string(slot),
          .shape = Box{tower.block},
          .position = tower.position + (along_x ? Vec3(0, height, aside) : Vec3(aside, height, 0)),
          .orientation = along_x ? Quat(1, 0, 0, 0) : Quat(1, 0, -1, 0),  // a quarter turn takes its x to +z
          .material = tower.material};
}

}  // namespace clatter::shapes
