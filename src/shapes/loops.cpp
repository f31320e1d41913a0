#include "shapes/loops.hpp"

#include <numbers>

namespace clatter::shapes {

Vec3 around_axis(double radius, double turns, double y) {
  const double quarters = std::floor(4 * turns + 0.5);
  const double angle = (turns - quarters / 4) * 2 * std::numbers::pi;
  double cosine = 1;
  double sine = 1;
  for (int k = 18; k > 0; k -= 2) {
    cosine = 1 - cosine * angle * angle / ((k - 1) * k);
    sine = 1 - sine * angle * angle / (k * (k + 1));
  }
  Vec3 point(radius * cosine, y, -radius * sine * angle);
  for (auto left = static_cast<int>(quarters - 4 * std::floor(quarters / 4)); left > 0; --left)
    point = {point.z, y, -point.x};
  return point;
}

Loop round_loop(double radius, int sides, double y) {
  Loop loop(sides);
  for (int i = 0; i < sides; ++i) loop[i] = around_axis(radius, static_cast<double>(i) / sides, y);
  return loop;
}

Loop at_height(Loop loop, double y) {
  for (Vec3& point : loop) point.y = y;
  return loop;
}

void Skin::add(const Vec3& a, const Vec3& b, const Vec3& c) {
  if (a == b || b == c || c == a) return;
  const auto first = static_cast<int>(triangles_.vertices.size());
  triangles_.vertices.insert(triangles_.vertices.end(), {a, b, c});
  triangles_.corners.push_back({first, first + 1, first + 2});
}

void Skin::add(const Vec3& a, const Vec3& b, const Vec3& c, const Vec3& d) {
  add(a, b, c);
  add(a, c, d);
}

void Skin::join(const Loop& from, const Loop& to) {
  const auto at = [](const Loop& loop, std::size_t i) { return loop[i % loop.size()]; };
  for (std::size_t i = 0, k = 0; i < from.size() || k < to.size();) {
    // The side whose middle comes first is taken, so each is joined to the nearest corner of the other loop.
    const bool from_leads = glm::cross(at(from, i) + at(from, i + 1), at(to, k) + at(to, k + 1)).y >= 0;
    if (k == to.size() || (i < from.size() && from_leads)) {
      add(at(from, i), at(from, i + 1), at(to, k));
      ++i;
    } else {
      add(at(from, i), at(to, k + 1), at(to, k));
      ++k;
    }
  }
}

void Skin::cap(const Loop& loop, bool faces_up) {
  for (std::size_t i = 0; i < loop.size(); ++i) {
    const Vec3& next = loop[(i + 1) % loop.size()];
    add(faces_up ? loop[i] : next, faces_up ? next : loop[i], {0, next.y, 0});
  }
}

}  // namespace clatter::shapes
