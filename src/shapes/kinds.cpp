#include "shapes/kinds.hpp"

#include <fmt/format.h>

#include <numbers>

#include "clatter/limits.hpp"
#include "shapes/solid.hpp"
#include "shapes/surfaces.hpp"

namespace clatter {
namespace shapes {
namespace {

using base::KeyError;
using kernels::FeatureEdge;
using kernels::ShapeKind;
using std::numbers::pi;

Triangles revolved(const Profile& profile, int halvings) {
  Triangles mesh;
  revolve(profile, halvings, Vec3(0), mesh);
  return mesh;
}

/// A core with a round surface at `radius` from it.
FeatureEdge core(const glm::vec3& from, const glm::vec3& to, float radius, FeatureEdge::Kind kind) {
  return {{from, to}, {glm::vec3(0), glm::vec3(0)}, radius, kind};
}

// Each primitive needs an `exact`, and a `surface` with 4 x 2^halvings facets to a turn. It needs a `check_more` only
// if its keys' ranges do not say all.

void check_more(const Primitive auto& /*shape*/, bool /*in_metres*/) {}

// --- Box ---

Exact exact(const Box& box) {
  const Vec3 size = box.size;
  const Vec3 squares = size * size / 12.0;
  return {{.kind = ShapeKind::box,
           .half = size / 2.0,
           .radius = kernels::norm(size) / 2,
           .volume = size.x * size.y * size.z,
           .inertia = {squares.y + squares.z, squares.z + squares.x, squares.x + squares.y},
           .thickness = kernels::smallest(size)}};
}

Triangles surface(const Box& box, int /*halvings*/) {
  Triangles mesh;
  for (int i = 0; i < 8; ++i) mesh.vertices.push_back((Vec3(glm::ivec3(i, i / 2, i / 4) % 2) - 0.5) * box.size);
  mesh.corners = {{0, 2, 3}, {0, 3, 1}, {4, 5, 7}, {4, 7, 6}, {0, 1, 5}, {0, 5, 4},
                  {2, 6, 7}, {2, 7, 3}, {0, 4, 6}, {0, 6, 2}, {1, 3, 7}, {1, 7, 5}};
  return mesh;
}

// --- Sphere ---

Exact exact(const Sphere& sphere) {
  const double r = sphere.radius;
  return {{ShapeKind::sphere, Vec3(r), r, 4 * pi / 3 * r * r * r, Vec3(0.4 * r * r), 2 * r}};
}

Triangles surface(const Sphere& sphere, int halvings) {
  return revolved(capsule_profile(sphere.radius, 0, halvings), halvings);
}

// --- Torus ---

Exact exact(const Torus& torus) {
  const double big = torus.radius * torus.radius;
  const double small = torus.tube_radius * torus.tube_radius;
  const double outer = torus.radius + torus.tube_radius;
  const double across = big / 2 + 5 * small / 8;
  const Geometry geometry{.kind = ShapeKind::torus,
                          .half = {outer, torus.tube_radius, outer},
                          .radius = outer,
                          .volume = 2 * pi * pi * torus.radius * small,
                          .inertia = {across, big + 3 * small / 4, across},
                          .thickness = 2 * torus.tube_radius};
  const glm::vec3 half = geometry.half;
  const glm::vec3 on_core(half.x - half.y, 0, 0);
  return {geometry, {core(on_core, on_core, half.y, FeatureEdge::circle)}};
}

Triangles surface(const Torus& torus, int halvings) {
  Profile profile = circle(halvings - 1);
  for (glm::dvec2& point : profile) point = point * torus.tube_radius + glm::dvec2(torus.radius, 0);
  return revolved(profile, halvings);
}

void check_more(const Torus& torus, bool /*in_metres*/) {
  if (torus.tube_radius >= torus.radius)
    throw KeyError("tube_radius",
                   "the ring would have no hole; give less than its radius, which runs to the middle of the tube");
}

// --- Cylinder ---

Exact exact(const Cylinder& cylinder) {
  const double r = cylinder.radius;
  const double h = cylinder.height;
  const double across = r * r / 4 + h * h / 12;
  const Geometry geometry{.kind = ShapeKind::cylinder,
                          .half = {r, h / 2, r},
                          .radius = std::sqrt(r * r + h * h / 4),
                          .volume = pi * r * r * h,
                          .inertia = {across, r * r / 2, across},
                          .thickness = std::min(2 * r, h)};
  const glm::vec3 half = geometry.half;
  const glm::vec3 up(0, 1, 0);
  const auto rim = [&](const glm::vec3& out) {
    return FeatureEdge{{out * half, out * half}, {out, out}, 0, FeatureEdge::circle};
  };
  return {geometry, {core(-up * half.y, up * half.y, half.x, FeatureEdge::shaft), rim({1, -1, 0}), rim({1, 1, 0})}};
}

Triangles surface(const Cylinder& cylinder, int /*halvings*/) {
  const double y = cylinder.height / 2;
  return revolved({{0, -y}, {cylinder.radius, -y}, {cylinder.radius, y}, {0, y}}, 4);
}

// --- Capsule ---

Exact exact(const Capsule& capsule) {
  const double r = capsule.radius;
  const double h = capsule.height;
  const double ends = 4 * r / (4 * r + 3 * h);  // their share of the mass
  const double across = (1 - ends) * (r * r / 4 + h * h / 12) + ends * (0.4 * r * r + h * h / 4 + 3 * h * r / 8);
  const Geometry geometry{.kind = ShapeKind::capsule,
                          .half = {r, h / 2 + r, r},
                          .radius = h / 2 + r,
                          .volume = pi * r * r * (h + 4 * r / 3),
                          .inertia = {across, r * r * (0.5 - 0.1 * ends), across},
                          .thickness = 2 * r};
  const glm::vec3 half = geometry.half;
  const glm::vec3 up(0, 1, 0);
  return {geometry, {core(up * (half.x - half.y), up * (half.y - half.x), half.x, FeatureEdge::line)}};
}

Triangles surface(const Capsule& capsule, int halvings) {
  return revolved(capsule_profile(capsule.radius, capsule.height, halvings), halvings);
}

// --- Clump ---

std::nullopt_t exact(const Clump& /*clump*/) { return std::nullopt; }

Triangles surface(const Clump& clump, int halvings) {
  Triangles mesh;
  if (clump.spheres.size() > 50) --halvings;
  for (const Clump::Ball& ball : clump.spheres)
    revolve(capsule_profile(ball.radius, 0, halvings), halvings, ball.centre, mesh);
  return mesh;
}

void check_more(const Clump& clump, bool /*in_metres*/) {
  if (clump.spheres.empty() || clump.spheres.size() > limits::clump_spheres)
    throw KeyError("spheres",
                   fmt::format("give from 1 to {} spheres, each as [x, y, z, radius]", limits::clump_spheres));
  for (const Clump::Ball& ball : clump.spheres) {
    base::check_range("spheres", ball.centre, {-base::ranges::length.high, base::ranges::length.high, " m"});
    base::check_length("spheres", ball.radius);
  }
}

Extent box_around(const Clump& clump) {
  Extent extent;
  for (const Clump::Ball& ball : clump.spheres) extent.include(ball.centre, ball.radius);
  return extent;
}

void scale(Clump& clump, double factor) {
  for (Clump::Ball& ball : clump.spheres) ball = {ball.centre * factor, ball.radius * factor};
}

// --- Mesh ---

std::nullopt_t exact(const Mesh& /*mesh*/) { return std::nullopt; }

Triangles surface(const Mesh& /*mesh*/, int /*halvings*/) { return {}; }

void check_more(const Mesh& mesh, bool in_metres) {
  constexpr base::Range length = base::ranges::length;
  const MeshData::Repaired* data = repaired_of(mesh.data);
  if (data == nullptr) throw KeyError("shape", "the mesh is empty; make its data with load_mesh, or from triangles");
  const double size = kernels::largest(data->extent.size()) * mesh.scale;
  if (in_metres && (size < length.low || size > length.high))
    throw KeyError("scale",
                   fmt::format("the mesh would be {:g} m long; set units or scale so that it is from {:g} to {:g} m",
                               size, length.low, length.high));
  base::check_range("thickness", mesh.thickness, {size * 1e-5, size, in_metres ? " m" : ""});
}

Extent box_around(const Mesh& mesh) {
  check_shape(mesh, false);
  Extent extent;
  extent.include(placement_of(mesh) * repaired_of(mesh.data)->extent.low);
  extent.include(placement_of(mesh) * repaired_of(mesh.data)->extent.high);
  return extent;
}

void scale(Mesh& mesh, double factor) {
  mesh.scale *= factor;
  if (mesh.thickness) *mesh.thickness *= factor;
}

// --- What follows for every primitive ---

Extent box_around(const Primitive auto& shape) {
  const Vec3 half = exact(shape).geometry.half;
  return {-half, half};
}

void scale(Primitive auto& shape, double factor) {
  base::for_fields(shape, [&](const auto& /*field*/, auto& length) { length *= factor; });
}

}  // namespace

void check_shape(const Shape& shape, bool in_metres) {
  std::visit(
      [&](const auto& kind) {
        base::check_fields(kind);
        check_more(kind, in_metres);
      },
      shape);
}

std::optional<Exact> exact_measures_of(const Shape& shape) {
  return std::visit([](const auto& kind) { return std::optional<Exact>(exact(kind)); }, shape);
}

Geometry geometry_of(const Shape& shape) {
  if (std::optional<Exact> view = exact_measures_of(shape)) return view->geometry;
  throw Error("a clump or a mesh has no closed form");
}

Triangles triangles_of(const Shape& shape, Facets facets) {
  return std::visit([&](const auto& kind) { return surface(kind, facets == Facets::fine ? 4 : 3); }, shape);
}

}  // namespace shapes

std::array<Vec3, 2> bounds_of(const Shape& shape) {
  const shapes::Extent extent = std::visit([](const auto& kind) { return shapes::box_around(kind); }, shape);
  return {extent.low, extent.high};
}

Shape scaled(const Shape& shape, double factor) {
  Shape result = shape;
  std::visit([&](auto& kind) { shapes::scale(kind, factor); }, result);
  return result;
}

}  // namespace clatter
