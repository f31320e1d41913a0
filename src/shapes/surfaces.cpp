#include "shapes/surfaces.hpp"

#include <fmt/format.h>

#include <map>
#include <queue>

#include "base/checks.hpp"
#include "clatter/limits.hpp"
#include "shapes/weld.hpp"

namespace clatter {
namespace shapes {

using glm::dvec2;

Profile circle(int halvings) {
  Profile points{{0, -1}, {1, 0}, {0, 1}, {-1, 0}, {0, -1}};
  for (int round = 0; round < halvings; ++round) {
    Profile finer{points[0]};
    for (std::size_t i = 1; i < points.size(); ++i)
      finer.insert(finer.end(), {glm::normalize(points[i - 1] + points[i]), points[i]});
    points = std::move(finer);
  }
  return points;
}

void revolve(const Profile& profile, int halvings, const Vec3& centre, Triangles& mesh) {
  const Profile around = circle(halvings);
  const int count = static_cast<int>(around.size()) - 1;
  const auto first = static_cast<int>(mesh.vertices.size());
  const int rings = static_cast<int>(profile.size()) - (profile.front() == profile.back() ? 1 : 0);
  for (int ring = 0; ring < rings; ++ring) {
    for (int i = 0; i < count; ++i)
      mesh.vertices.push_back(centre +
                              Vec3(profile[ring].x * around[i].x, profile[ring].y, profile[ring].x * around[i].y));
  }
  const auto at = [&](int ring, int i) { return first + ring % rings * count + (profile[ring].x > 0 ? i % count : 0); };
  for (int ring = 0; std::cmp_less(ring + 1, profile.size()); ++ring) {
    for (int i = 0; i < count; ++i) {
      if (profile[ring].x > 0) mesh.corners.push_back({at(ring, i), at(ring + 1, i + 1), at(ring, i + 1)});
      if (profile[ring + 1].x > 0) mesh.corners.push_back({at(ring, i), at(ring + 1, i), at(ring + 1, i + 1)});
    }
  }
}

Profile capsule_profile(double radius, double height, int halvings) {
  Profile profile;
  for (const dvec2& point : circle(halvings)) {
    if (point.x < 0) break;
    if (point.y <= 0) profile.push_back(point * radius - dvec2(0, height / 2));
    if (point.y > 0 || (point.y == 0 && height > 0)) profile.push_back(point * radius + dvec2(0, height / 2));
  }
  return profile;
}

namespace {

/// With its corners on the unit sphere.
Triangles unit_tetrahedron() {
  const double ring = std::sqrt(8.0) / 3;
  const double side = std::sqrt(6.0) / 3;
  return {{{0, 1, 0}, {ring, -1.0 / 3, 0}, {-ring / 2, -1.0 / 3, -side}, {-ring / 2, -1.0 / 3, side}},
          {{0, 1, 2}, {0, 2, 3}, {0, 3, 1}, {1, 3, 2}}};
}

/// Adds points on the unit sphere one at a time, each over the middle of the longest edge, and keeps their hull.
class Hull {
 public:
  explicit Hull(const Triangles& start) : vertices_(start.vertices) {
    for (const Corners& corners : start.corners) add(corners[0], corners[1], corners[2]);
  }

  void split_longest() {
    while (!apex_.contains({std::get<1>(longest_.top()), std::get<2>(longest_.top())})) longest_.pop();
    const auto [length, a, b] = longest_.top();
    const auto middle = static_cast<int>(vertices_.size());
    vertices_.push_back(glm::normalize(vertices_[a] + vertices_[b]));
    const int left = remove(a, b);
    const int right = remove(b, a);
    std::vector<std::pair<int, int>> rim{{b, left}, {left, a}, {a, right}, {right, b}};
    while (!rim.empty()) {
      const auto [from, to] = rim.back();
      rim.pop_back();
      const int beyond = apex_.at({to, from});
      const Vec3 normal = glm::normalize(normal_of(vertices_, {to, from, beyond}));
      if (beyond != middle && glm::dot(vertices_[middle] - vertices_[from], normal) > 1e-12) {
        remove(to, from);
        rim.insert(rim.end(), {{from, beyond}, {beyond, to}});
      } else {
        add(from, to, middle);
      }
    }
  }

  [[nodiscard]] Triangles triangles() const {
    Triangles mesh{vertices_, {}};
    for (const auto& [edge, apex] : apex_) {
      if (edge.first < edge.second && edge.first < apex) mesh.corners.push_back({edge.first, edge.second, apex});
    }
    return mesh;
  }

 private:
  void add(int a, int b, int c) {
    for (const Corners& turn : {Corners{a, b, c}, Corners{b, c, a}, Corners{c, a, b}}) {
      apex_[{turn[0], turn[1]}] = turn[2];
      if (turn[0] < turn[1]) longest_.emplace(glm::distance(vertices_[turn[0]], vertices_[turn[1]]), turn[0], turn[1]);
    }
  }
  /// Returns the third corner of the triangle.
  int remove(int a, int b) {
    const int c = apex_.at({a, b});
    for (const auto& edge : {std::pair(a, b), std::pair(b, c), std::pair(c, a)}) apex_.erase(edge);
    return c;
  }

  std::vector<Vec3> vertices_;
  std::map<std::pair<int, int>, int> apex_;  // by directed edge
  std::priority_queue<std::tuple<double, int, int>> longest_;
};

}  // namespace

}  // namespace shapes

Mesh tetrahedron(double edge) {
  base::check_length("edge", edge);
  static const MeshData unit(shapes::unit_tetrahedron());
  return {unit, edge * std::sqrt(6.0) / 4};
}

Mesh tessellated_sphere(double radius, int triangles) {
  constexpr int most = limits::triangles / 16;
  base::check_length("radius", radius);
  if (triangles < 4 || triangles > most || triangles % 2 != 0)
    throw base::KeyError(
        "triangles", fmt::format("a closed surface cannot have {}; give an even number from 4 to {}", triangles, most));
  Triangles start = shapes::unit_tetrahedron();
  if (triangles >= 8) shapes::revolve({{0, -1}, {1, 0}, {0, 1}}, 0, Vec3(0), start = {});
  shapes::Hull hull(start);
  for (auto count = static_cast<int>(start.corners.size()); count < triangles; count += 2) hull.split_longest();
  return {MeshData(hull.triangles()), radius};
}

Mesh lathe(const std::vector<glm::dvec2>& profile) {
  constexpr std::size_t most = 10'000;
  const auto sound = [](const glm::dvec2& point) { return point.x >= 0 && point.x < 1e6 && std::abs(point.y) < 1e6; };
  const auto off_axis = [](const glm::dvec2& point) { return point.x > 0; };
  if (profile.size() > most || !std::ranges::all_of(profile, sound) || std::ranges::none_of(profile, off_axis) ||
      std::ranges::count(profile, profile[0]) == std::ssize(profile)) {
    throw base::KeyError(
        "profile",
        fmt::format("give from 2 to {} different points [radius, y], with no radius below 0 and one above", most));
  }
  Triangles mesh;
  shapes::revolve(profile, 3, Vec3(0), mesh);
  // The profile may run either way, and a surface that faced inwards would be taken for a vessel.
  double volume = 0;  // in units of pi / 3, by frustums
  for (std::size_t i = 1; i < profile.size(); ++i) {
    const glm::dvec2 from = profile[i - 1];
    const glm::dvec2 to = profile[i];
    volume += (from.x * from.x + from.x * to.x + to.x * to.x) * (to.y - from.y);
  }
  for (shapes::Corners& corners : mesh.corners) {
    if (volume < 0) std::swap(corners[1], corners[2]);
  }
  return {MeshData(mesh)};
}

}  // namespace clatter
