#include "shapes/voxel_plan.hpp"

#include "base/checks.hpp"
#include "clatter/limits.hpp"
#include "kernels/geometry/voxelize.hpp"
#include "shapes/tolerances.hpp"

namespace clatter::shapes {
namespace {

int take(int& used, std::size_t count) { return std::exchange(used, used + static_cast<int>(count)); }

/// By Gram-Schmidt on the second moments. The small term on the diagonal is for a lattice that is flat.
void whiten(const std::vector<glm::vec3>& lattice, kernels::Voxelization& shape) {
  const auto count = static_cast<double>(lattice.size());
  Vec3 mean(0);
  for (const glm::vec3& particle : lattice) mean += Vec3(particle) / count;
  glm::dmat3 spread(flat_lattice_spread);
  for (const glm::vec3& particle : lattice)
    spread += glm::outerProduct(Vec3(particle) - mean, Vec3(particle) - mean) / count;
  glm::dmat3 rows(1);
  for (int k = 0; k < 3; ++k) {
    for (int before = 0; before < k; ++before) rows[k] -= rows[before] * glm::dot(rows[k], spread * rows[before]);
    rows[k] /= std::sqrt(glm::dot(rows[k], spread * rows[k]));
  }
  shape.mean = mean;
  shape.whitening = glm::transpose(rows);
}

}  // namespace

double default_spacing(const Geometry& geometry) {
  if (geometry.kind == kernels::ShapeKind::sphere) return geometry.radius / 3;
  return 2 * std::max(kernels::smallest(geometry.half) / 3, kernels::largest(geometry.half) / most_default_cells);
}

Vec3 cells_for(const Geometry& geometry, double spacing) {
  return glm::max(glm::ceil(geometry.half * 2.0 / spacing - cell_rounding), 2.0);
}

long long VoxelPlan::room() const { return limits::particles - counts_.lattice - counts_.edge_particles; }

std::shared_ptr<const Solid> VoxelPlan::solid_for(const Shape& shape, const SolidRequest& request) {
  const auto* mesh = std::get_if<Mesh>(&shape);
  const MeshData data = mesh != nullptr ? mesh->data : MeshData();
  auto key = std::pair(static_cast<const void*>(repaired_of(data)), request.key_for(shape));
  if (const auto found = made_.find(key); found != made_.end()) return found->second.second;
  return made_.emplace(std::move(key), std::pair(data, solid_of(shape, request, room()))).first->second.second;
}

std::shared_ptr<const SoftLattice> VoxelPlan::lattice_for(const std::shared_ptr<const Solid>& solid,
                                                          std::optional<double> spacing) {
  if (!lattices_.contains(solid.get())) lattices_.emplace(solid.get(), soft_lattice_of(solid, spacing));
  return lattices_.at(solid.get());
}

int VoxelPlan::add(const Shape& shape, const SolidRequest& request) {
  return request.is_regular(shape) ? add_regular(shape, request) : add_solid(solid_for(shape, request));
}

int VoxelPlan::add_regular(const Shape& shape, const SolidRequest& request) {
  const Geometry geometry = geometry_of(shape);
  const bool box = geometry.kind == kernels::ShapeKind::box;
  const bool filled = request.moves;
  const Vec3 wanted =
      box || filled ? cells_for(geometry, request.spacing.value_or(default_spacing(geometry))) : Vec3(2);
  if (kernels::largest(wanted) > limits::particles) refuse_particles();
  const glm::ivec3 cells(wanted);
  const auto key = std::tuple(geometry.kind, cells.x, cells.y, cells.z, filled);
  if (const auto found = regular_.find(key); found != regular_.end()) return found->second;

  const double lattice = filled ? wanted.x * wanted.y * wanted.z : 0;  // a sphere uses about half of this room
  const int edges = box ? 4 * (cells.x + cells.y + cells.z) + kernels::box_edges : 0;
  if (lattice + edges > static_cast<double>(room())) refuse_particles();
  kernels::Voxelization& added = voxelizations_.emplace_back();
  added.kind = geometry.kind;
  added.cells = cells;
  added.lattice_count = static_cast<int>(lattice);
  added.edge_count = edges;
  added.cluster_count =
      box ? 4 * (kernels::clusters_along(cells.x) + kernels::clusters_along(cells.y) + kernels::clusters_along(cells.z))
          : 0;
  added.first_lattice = take(counts_.lattice, added.lattice_count);
  added.first_edge = take(counts_.edge_particles, edges);
  added.first_cluster = take(counts_.clusters, added.cluster_count);
  solids_.emplace_back();
  return regular_[key] = counts_.shapes++;
}

int VoxelPlan::add_solid(const std::shared_ptr<const Solid>& solid) {
  if (const auto found = placed_.find(solid.get()); found != placed_.end()) return found->second;
  if (std::ssize(solid->lattice) > room()) refuse_particles();
  constexpr long long most_triangles = 16LL * limits::triangles;
  if (counts_.triangles + std::ssize(solid->triangles) > most_triangles)
    throw base::KeyError("shape", "the world's meshes have too many triangles between them; use fewer sizes of each");
  kernels::Voxelization& added = voxelizations_.emplace_back();
  added.kind = solid->geometry.kind;
  added.cells = glm::ivec3(1);
  added.lattice_count = static_cast<int>(solid->lattice.size());
  added.feature_edge_count = static_cast<int>(solid->feature_edges.size());
  added.first_lattice = take(counts_.lattice, added.lattice_count);
  added.first_feature_edge = take(counts_.feature_edges, added.feature_edge_count);
  added.first_triangle = take(counts_.triangles, solid->triangles.size());
  added.first_edge_node = take(counts_.nodes, solid->edge_nodes.size());
  added.first_triangle_node = take(counts_.nodes, solid->triangle_nodes.size());
  added.spacing = static_cast<float>(solid->spacing);
  added.most_inset = static_cast<float>(most_inset_share * solid->wall);
  added.drawn_radius = static_cast<float>(solid->lattice_spacing / 2);
  whiten(solid->lattice, added);
  solids_.push_back(solid);
  return placed_[solid.get()] = counts_.shapes++;
}

}  // namespace clatter::shapes
