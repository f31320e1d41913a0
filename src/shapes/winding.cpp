#include "shapes/winding.hpp"

#include <numbers>

#include "shapes/tolerances.hpp"

namespace clatter::shapes {
namespace {

using std::numbers::pi;

/// Within 0.005. The library's atan2 may round otherwise on another machine.
double rough_atan2(double y, double x) {
  if (std::abs(y) > std::abs(x)) return std::copysign(pi / 2, y) - x * y / (y * y + 0.28 * x * x);
  if (x == 0) return 0;
  return x * y / (x * x + 0.28 * y * y) + (x < 0 ? std::copysign(pi, y) : 0);
}

/// After Van Oosterom and Strackee (1983).
double solid_angle(const Vec3& a, const Vec3& b, const Vec3& c) {
  const Vec3 lengths(glm::length(a), glm::length(b), glm::length(c));
  return 2 * rough_atan2(glm::dot(a, glm::cross(b, c)),
                         lengths.x * lengths.y * lengths.z +
                             glm::dot(lengths, Vec3(glm::dot(b, c), glm::dot(c, a), glm::dot(a, b))));
}

}  // namespace

Winding::Winding(std::vector<kernels::Triangle> triangles) : triangles_(std::move(triangles)) {
  std::erase_if(triangles_, [](const kernels::Triangle& triangle) { return triangle.rounding > 0; });
  nodes_ = tree_over(triangles_);
  dipoles_.resize(nodes_.size());
  for (std::size_t index = nodes_.size(); index-- > 0;) {
    const kernels::BvhNode& node = nodes_[index];
    Dipole& sum = dipoles_[index];
    const auto add = [&](const Dipole& part) {
      sum = {sum.centre + part.centre * part.weight, sum.area + part.area, sum.weight + part.weight};
    };
    for (int i = 0; i < node.count; ++i) {
      const kernels::Triangle& triangle = triangles_[node.first + i];
      const Vec3 area = glm::cross(Vec3(triangle.b - triangle.a), Vec3(triangle.c - triangle.a)) / 2.0;
      add({Vec3(triangle.a + triangle.b + triangle.c) / 3.0, area, glm::length(area)});
    }
    for (int i = 0; node.count == 0 && i < 2; ++i) add(dipoles_[node.first + i]);
    sum.centre = sum.weight > 0 ? sum.centre / sum.weight : Vec3(node.low);
  }
}

double Winding::at(const Vec3& point) const {
  double angle = 0;
  std::array<int, kernels::deepest_tree> stack{};
  for (int top = nodes_.empty() ? 0 : 1; top-- > 0;) {
    const kernels::BvhNode& node = nodes_[stack.at(top)];
    const Dipole& dipole = dipoles_[stack.at(top)];
    const double distance = glm::distance(dipole.centre, point);
    if (distance > dipole_diagonals * glm::distance(node.low, node.high)) {
      angle += glm::dot(dipole.centre - point, dipole.area) / (distance * distance * distance);
      continue;
    }
    for (int i = 0; i < node.count; ++i) {
      const kernels::Triangle& triangle = triangles_[node.first + i];
      angle += solid_angle(Vec3(triangle.a) - point, Vec3(triangle.b) - point, Vec3(triangle.c) - point);
    }
    for (int i = 0; node.count == 0 && i < 2; ++i) stack.at(top++) = node.first + i;
  }
  return angle / (4 * pi);
}

}  // namespace clatter::shapes
