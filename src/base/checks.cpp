#include "base/checks.hpp"

#include <fmt/format.h>

#include <glm/geometric.hpp>

namespace clatter::base {

void check_range(const std::string& key, double value, const Range& range) {
  if (value >= range.low && value <= range.high) return;
  throw KeyError(key, fmt::format("{} is out of range; give a number from {:g} to {:g}{}", value, range.low, range.high,
                                  range.unit));
}

void check_range(const std::string& key, const Vec3& value, const Range& range) {
  for (int k = 0; k < 3; ++k) check_range(key, value[k], range);
}

void check_rotation(const Quat& orientation) {
  const double size_squared = glm::dot(orientation, orientation);
  if (!std::isfinite(size_squared) || size_squared < 1e-100)
    throw KeyError("orientation", "it is not a rotation; give a quaternion [w, x, y, z] such as [1, 0, 0, 0]");
}

Vec3 checked_direction(const std::string& key, const Vec3& direction) {
  check_range(key, direction, {-1e30, 1e30, ""});
  const double size = glm::length(direction);
  if (size < 1e-100) throw KeyError(key, "it is zero, and so has no direction; give one such as [0, 1, 0]");
  return direction / size;
}

}  // namespace clatter::base
