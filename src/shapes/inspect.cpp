// What the public API tells about a shape.
#include "base/checks.hpp"
#include "clatter/limits.hpp"
#include "shapes/solid.hpp"

namespace clatter {
namespace {

/// Looks from the corners and the middle of every triangle.
double largest_gap(const shapes::Solid& solid) {
  std::vector<glm::vec3> centres;
  centres.reserve(solid.lattice.size());
  for (const glm::vec3& particle : solid.lattice) centres.push_back(particle * glm::vec3(solid.geometry.half));
  const auto nodes = shapes::tree_over(centres, [](const glm::vec3& centre) { return shapes::Extent{centre, centre}; });
  float largest = 0;
  const auto look_from = [&](const glm::vec3& point) {
    float reach = kernels::runaway;
    kernels::search_tree(nodes.data(), point, reach,
                         [&](int i) { reach = std::min(reach, glm::distance(centres[i], point)); });
    largest = std::max(largest, reach);
  };
  std::vector<bool> seen(solid.surface.vertices.size());
  for (const shapes::Corners& corners : solid.surface.corners) {
    Vec3 middle(0);
    for (const int corner : corners) {
      middle += solid.surface.vertices[corner] / 3.0;
      if (!seen[corner]) look_from(solid.surface.vertices[corner]);
      seen[corner] = true;
    }
    look_from(middle);
  }
  return std::max(largest - solid.lattice_spacing / 2, 0.0);
}

}  // namespace

Inspection inspect(const Shape& shape, std::optional<double> spacing) {
  shapes::check_shape(shape, false);
  if (spacing && !(*spacing > 0 && std::isfinite(*spacing))) throw base::KeyError("spacing", "give a length above 0");
  const auto solid = shapes::solid_of(shape, {spacing}, limits::particles);
  const shapes::Geometry& geometry = solid->geometry;
  std::array moments{geometry.inertia.x, geometry.inertia.y, geometry.inertia.z};
  std::ranges::sort(moments);
  Inspection result{};
  result.low = bounds_of(shape)[0];
  result.high = bounds_of(shape)[1];
  result.volume = geometry.volume;
  result.centroid = geometry.centre;
  result.principal_moments = Vec3(moments[0], moments[1], moments[2]) * geometry.volume;
  result.spacing = solid->spacing;
  result.particles = static_cast<int>(solid->lattice.size());
  result.largest_gap = largest_gap(*solid);
  result.parts = 1;
  result.closed = true;
  if (const auto* mesh = std::get_if<Mesh>(&shape)) {
    const MeshData::Repaired& data = *repaired_of(mesh->data);
    result.triangles = data.triangles;
    result.parts = data.parts;
    result.closed = data.closed;
    result.holes = mesh->thickness ? 0 : data.holes;
    result.sheets = data.sheets + (mesh->thickness ? data.open_parts : 0);
    result.thickness = solid->sheet_thickness;
  }
  return result;
}

}  // namespace clatter
