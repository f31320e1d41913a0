#include "shapes/voxel_plan.hpp"

#include "clatter/limits.hpp"
#include "kernels/voxelize.hpp"

namespace clatter::shapes {
namespace {

double default_spacing(const Geometry& geometry) {
  if (geometry.kind == kernels::ShapeKind::sphere) return geometry.radius / 3;
  constexpr double most_cells = 64;  // along the longest side of a slab or a wire
  return 2 * std::max(kernels::smallest(geometry.half) / 3, kernels::largest(geometry.half) / most_cells);
}

/// At least two along each axis, however thin the body: one layer of particles could not carry its inertia.
Vec3 cells_for(const Geometry& geometry, double spacing) {
  constexpr double rounding = 1e-6;  // 0.015 / 0.005 is three cells, not four
  return glm::max(glm::ceil(geometry.half * 2.0 / spacing - rounding), 2.0);
}

}  // namespace

std::optional<int> VoxelPlan::add(const Shape& shape, std::optional<double> spacing, bool filled) {
  const Geometry geometry = geometry_of(shape);
  const bool box = geometry.kind == kernels::ShapeKind::box;
  const Vec3 wanted = box || filled ? cells_for(geometry, spacing.value_or(default_spacing(geometry))) : Vec3(2);
  if (kernels::largest(wanted) > limits::particles) return {};
  const glm::ivec3 cells(wanted);
  const auto key = std::tuple(geometry.kind, cells.x, cells.y, cells.z, filled);
  if (const auto found = known_.find(key); found != known_.end()) return found->second;

  const double lattice = filled ? wanted.x * wanted.y * wanted.z : 0;  // a sphere uses about half of this room
  const int edges = box ? 4 * (cells.x + cells.y + cells.z) + kernels::box_edges : 0;
  if (lattice + edges + lattice_particles_ + edge_particles_ > limits::particles) return {};
  const int clusters =
      box ? 4 * (kernels::clusters_along(cells.x) + kernels::clusters_along(cells.y) + kernels::clusters_along(cells.z))
          : 0;
  voxelizations_.push_back({.kind = geometry.kind,
                            .cells = cells,
                            .first_lattice = lattice_particles_,
                            .lattice_count = static_cast<int>(lattice),
                            .first_edge = edge_particles_,
                            .edge_count = edges,
                            .first_cluster = clusters_,
                            .cluster_count = clusters,
                            .spread = {}});
  lattice_particles_ += static_cast<int>(lattice);
  edge_particles_ += edges;
  clusters_ += clusters;
  return known_[key] = static_cast<int>(voxelizations_.size()) - 1;
}

}  // namespace clatter::shapes
