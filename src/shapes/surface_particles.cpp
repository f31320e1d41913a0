#include "shapes/surface_particles.hpp"

#include "kernels/narrowphase/particle_search.hpp"

namespace clatter::shapes {
namespace {

using kernels::SurfaceParticle;

using Layers = std::array<std::vector<SurfaceParticle>, kernels::layer_count>;

/// The particles on the two sides of a wall stay apart.
double edge_radius(const Geometry& geometry, double spacing, double wall) {
  const double slop = kernels::slop_share * geometry.size();
  return std::min(std::clamp(spacing * kernels::edge_radius_share, 2 * slop, 4 * slop), wall / 4);
}

SurfaceParticle particle_at(const Vec3& anchor, const Vec3& outward, double radius, double area) {
  return {anchor, static_cast<float>(radius), outward, static_cast<float>(area), glm::vec3(0)};
}

SurfaceParticle slider_between(const SurfaceParticle& from, const SurfaceParticle& to) {
  const float radius = std::min(from.radius, to.radius);
  const glm::vec3 outward = (from.outward + to.outward) / 2.0F;
  return {(centre_of(from) + centre_of(to)) / 2.0F + outward * radius, radius, outward, std::max(from.area, to.area),
          (centre_of(to) - centre_of(from)) / 2.0F};
}

/// Cells of four spacings hold 16 particles of a face. A long, thin shape that lies at a slant gets larger ones, so
/// that the empty cells take less room than the particles.
glm::ivec3 grid_for(const Vec3& half, double spacing, std::size_t count) {
  for (double size = 4 * spacing;; size *= 1.25) {
    const Vec3 cells = glm::max(glm::round(half * 2.0 / size), 2.0);
    if (cells.x * cells.y * cells.z <= 4.0 * static_cast<double>(count) + 8) return cells;
  }
}

SurfaceParticles clustered(const Layers& layers, const Vec3& half, double spacing, double wall) {
  SurfaceParticles surface;
  kernels::ParticleSurface& record = surface.record;
  record.half = half;
  record.spacing = static_cast<float>(spacing);
  record.wall = static_cast<float>(wall);
  record.fixed_count = static_cast<int>(layers[kernels::corner_layer].size() + layers[kernels::face_layer].size());
  record.cells = grid_for(half, spacing, record.fixed_count);
  const glm::ivec3 cells = record.cells;

  std::vector<std::pair<int, const SurfaceParticle*>> by_cell;
  for (int layer = 0; layer < kernels::layer_count; ++layer) {
    for (const SurfaceParticle& particle : layers.at(layer)) {
      const glm::ivec3 cell =
          glm::clamp((Vec3(particle.anchor) / half + 1.0) * Vec3(cells) / 2.0, Vec3(0), Vec3(cells - 1));
      by_cell.emplace_back(((layer * cells.z + cell.z) * cells.y + cell.y) * cells.x + cell.x, &particle);
    }
  }
  std::ranges::stable_sort(by_cell, {}, [](const auto& entry) { return entry.first; });

  surface.cells.assign(std::size_t{kernels::layer_count} * cells.x * cells.y * cells.z, -1);
  Extent box;
  for (const auto& [cell, particle] : by_cell) {
    if (surface.cells[cell] < 0) {
      surface.cells[cell] = static_cast<int>(surface.clusters.size());
      surface.clusters.push_back({{}, {}, static_cast<int>(surface.particles.size()), 0});
      box = {};
    }
    surface.particles.push_back(*particle);
    for (const double end : {-1, 1})
      box.include(Vec3(centre_of(*particle)) + Vec3(particle->span) * end, particle->radius);
    box.include(particle->anchor);  // so that the box can be stretched as the anchors are
    kernels::SurfaceCluster& cluster = surface.clusters.back();
    cluster = {(box.low + box.high) / 2.0, box.size() / 2.0, cluster.first, cluster.count + 1};
    record.reach =
        std::max(record.reach, particle->radius * (1 + glm::length(particle->outward)) + glm::length(particle->span));
  }
  return surface;
}

class BoxLattice {
 public:
  BoxLattice(const Geometry& box, const glm::ivec3& cells)
      : half_(box.half),
        cells_(cells),
        cell_(box.half * 2.0 / Vec3(cells)),
        edge_radius_(edge_radius(box, spacing(), box.thickness)) {}

  [[nodiscard]] double spacing() const { return kernels::largest(cell_); }

  void add(const glm::ivec3& point, Layers& layers) const {
    const SurfaceParticle particle = at(point);
    const auto faces = static_cast<int>(glm::dot(particle.outward, particle.outward));
    layers[faces == 3 ? kernels::corner_layer : kernels::face_layer].push_back(particle);
    for (int axis = 0; axis < 3; ++axis) {
      const bool along_edge = faces - static_cast<int>(particle.outward[axis] != 0) == 2;
      if (along_edge && point[axis] < cells_[axis])
        layers[kernels::slider_layer].push_back(
            slider_between(particle, at(point + glm::ivec3(kernels::unit_axis(axis)))));
    }
  }

 private:
  /// Its area is the trapezoid rule's weight on the largest of its faces.
  [[nodiscard]] SurfaceParticle at(const glm::ivec3& point) const {
    const Vec3 outward = Vec3(glm::equal(point, cells_)) - Vec3(glm::equal(point, glm::ivec3(0)));
    const Vec3 sides = cell_ * (1.0 - glm::abs(outward) / 2.0) / spacing();
    const Vec3 areas = Vec3(sides.y * sides.z, sides.z * sides.x, sides.x * sides.y) * glm::abs(outward);
    const bool on_face = glm::dot(outward, outward) == 1;
    const double radius = on_face ? std::max(kernels::smallest(cell_) / 2, edge_radius_) : edge_radius_;
    return particle_at(Vec3(point) * cell_ - half_, outward, radius, kernels::largest(areas));
  }

  Vec3 half_;
  glm::ivec3 cells_;
  Vec3 cell_;
  double edge_radius_;
};

}  // namespace

SurfaceParticles cover_box(const Geometry& box, const glm::ivec3& cells) {
  const BoxLattice lattice(box, cells);
  Layers layers;
  for (int z = 0; z <= cells.z; ++z) {
    for (int y = 0; y <= cells.y; ++y) {
      const bool on_face = z == 0 || z == cells.z || y == 0 || y == cells.y;
      for (int x = 0; x <= cells.x; x += on_face ? 1 : cells.x) lattice.add({x, y, z}, layers);
    }
  }
  return clustered(layers, box.half, lattice.spacing(), box.thickness);
}

}  // namespace clatter::shapes
