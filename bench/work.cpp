#include "bench/work.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "shapes/scatter.hpp"

namespace clatter::bench {
namespace {

Vec3 on_circle(double radius, int step, int steps) {
  const double angle = 2 * std::numbers::pi * step / steps;
  return Vec3(std::cos(angle), 0, std::sin(angle)) * radius;
}

double reach_of(const Shape& shape, const Pose& pose, const Vec3& direction) {
  const Vec3 own = glm::conjugate(pose.orientation) * direction;
  if (const auto* ring = std::get_if<Torus>(&shape)) return ring->radius * std::hypot(own.x, own.z) + ring->tube_radius;
  return glm::dot(glm::abs(own), std::get<Box>(shape).size / 2.0);
}

/// The least along the 15 axes that can separate two boxes.
double box_overlap(const Shape& box, const Pose& a, const Pose& b) {
  const glm::dmat3 one = glm::mat3_cast(a.orientation);
  const glm::dmat3 other = glm::mat3_cast(b.orientation);
  std::vector<Vec3> axes{one[0], one[1], one[2], other[0], other[1], other[2]};
  for (int k = 0; k < 9; ++k) axes.push_back(glm::cross(one[k / 3], other[k % 3]));
  double least = std::numeric_limits<double>::infinity();
  for (const Vec3& axis : axes) {
    if (glm::length(axis) < 1e-6) continue;
    const Vec3 unit = glm::normalize(axis);
    least = std::min(
        least, reach_of(box, a, unit) + reach_of(box, b, unit) - std::abs(glm::dot(a.position - b.position, unit)));
  }
  return least;
}

/// Follows one ring's core in the other's frame, and counts how often it passes through the hole.
double ring_overlap(const Torus& ring, const Pose& a, const Pose& b) {
  constexpr int steps = 96;
  const auto seen = [&](int step) {
    const Vec3 point =
        glm::conjugate(b.orientation) * (a.orientation * on_circle(ring.radius, step, steps) + a.position - b.position);
    return glm::dvec2(std::hypot(point.x, point.z) - ring.radius, point.y);
  };
  double nearest = std::numeric_limits<double>::infinity();
  int crossings = 0;
  for (int step = 0; step < steps; ++step) {
    const glm::dvec2 here = seen(step);
    nearest = std::min(nearest, glm::length(here));
    if (here.x < 0) crossings += static_cast<int>(here.y > 0) - static_cast<int>(seen((step + 1) % steps).y > 0);
  }
  return 2 * ring.tube_radius - (crossings != 0 ? 0 : nearest);
}

}  // namespace

Work tower_work(const std::string& name, const std::string& scene, double seconds, std::vector<std::string> overrides) {
  overrides.emplace_back("world.sleep=false");
  return {name, Kind::tower, expanded(load_scene(scene, overrides)), seconds};
}

Work heap_work(Kind kind, int count, int side) {
  const bool rings = kind == Kind::rings;
  const double pitch = rings ? 0.11 : 0.085;
  const double half_width = side * pitch / 2 + (rings ? 0.025 : 0.0325);
  Scene scene{.world = {.sleep = false}, .materials = {{.name = "wood", .density = 650, .friction = 0.4}}};
  scene.world.contacts = ContactModel::patches;
  scene.planes.push_back({.material = "wood"});
  for (const Vec3& normal : {Vec3(1, 0, 0), Vec3(-1, 0, 0), Vec3(0, 0, 1), Vec3(0, 0, -1)})
    scene.planes.push_back({.point = normal * -half_width, .normal = normal, .material = "wood"});
  shapes::Random random(1);
  for (int i = 0; i < count; ++i) {
    const glm::ivec3 place(i % side, i / side / side, i / side % side);
    const Vec3 middle((side - 1) / 2.0, -0.6, (side - 1) / 2.0);
    scene.bodies.push_back({.shape = rings ? Shape(Torus{0.04, 0.012}) : Shape(Box{{0.075, 0.015, 0.025}}),
                            .position = (Vec3(place) - middle) * pitch + random.in_ball() * Vec3(0.002, 0, 0.002),
                            .orientation = random.rotation(),
                            .material = "wood"});
  }
  return {fmt::format("{} {}", count, rings ? "rings" : "blocks"), kind, scene, 3};
}

std::vector<std::array<Vec3, 2>> chords_of(const Torus& ring) {
  constexpr int count = 12;
  // As far outside the core at their ends as inside it at their middles.
  const double radius = 2 * ring.radius / (1 + std::cos(std::numbers::pi / count));
  std::vector<std::array<Vec3, 2>> chords;
  chords.reserve(count);
  for (int i = 0; i < count; ++i) chords.push_back({on_circle(radius, i, count), on_circle(radius, i + 1, count)});
  return chords;
}

std::vector<BodyDef> bodies_for_peer(const Work& work) {
  std::vector<BodyDef> bodies = work.scene.bodies;
  for (BodyDef& body : bodies) {
    body.orientation = glm::normalize(body.orientation);
    if (work.kind == Kind::tower)
      body.position.y -= 1e-6 * std::ceil(body.position.y / std::get<Box>(body.shape).size.y);
  }
  return bodies;
}

double deepest_overlap(const Work& work, const Poses& poses) {
  const Shape& shape = work.scene.bodies.at(0).shape;
  const auto* ring = std::get_if<Torus>(&shape);
  const auto [low, high] = bounds_of(shape);
  const double reach = glm::distance(low, high);
  std::vector<Pose> sorted;
  for (const std::optional<Pose>& pose : poses) {
    if (pose) sorted.push_back(*pose);
  }
  std::ranges::sort(sorted, {}, [](const Pose& pose) { return pose.position.x; });
  double deepest = 0;
  for (auto a = sorted.begin(); a != sorted.end(); ++a) {
    for (const PlaneDef& plane : work.scene.planes)
      deepest =
          std::max(deepest, reach_of(shape, *a, plane.normal) - glm::dot(a->position - plane.point, plane.normal));
    for (auto b = a + 1; b != sorted.end() && b->position.x < a->position.x + reach; ++b) {
      if (glm::distance(a->position, b->position) > reach) continue;
      deepest = std::max(deepest, ring != nullptr ? ring_overlap(*ring, *a, *b) : box_overlap(shape, *a, *b));
    }
  }
  return deepest;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

}  // namespace clatter::bench
