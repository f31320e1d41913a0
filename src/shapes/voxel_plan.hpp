// Decides which voxelizations a world needs and where their particles go. Kernels then fill in those of boxes and
// spheres; the rest are copied from their solids.
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "shapes/soft_lattice.hpp"

namespace clatter::shapes {

/// Of a box or a sphere, when none is given.
double default_spacing(const Geometry& geometry);
/// At least two along each axis, however thin the body: one layer of particles could not carry its inertia.
Vec3 cells_for(const Geometry& geometry, double spacing);

/// How much of each of the device's arrays is in use.
struct VoxelCounts {
  int shapes = 0, lattice = 0, edge_particles = 0, clusters = 0, feature_edges = 0, triangles = 0, nodes = 0;
};

/// What throws KeyError, as over the limit on particles, leaves the plan as it was.
class VoxelPlan {
 public:
  /// Equal shapes get the same one.
  std::shared_ptr<const Solid> solid_for(const Shape& shape, const SolidRequest& request);
  std::shared_ptr<const SoftLattice> lattice_for(const std::shared_ptr<const Solid>& solid,
                                                 std::optional<double> spacing);

  /// The voxelization for a shape. Boxes with the same numbers of cells share one, and so do spheres.
  int add(const Shape& shape, const SolidRequest& request);

  [[nodiscard]] const std::vector<kernels::Voxelization>& voxelizations() const { return voxelizations_; }
  /// By voxelization; null for a box or a sphere.
  [[nodiscard]] const std::vector<std::shared_ptr<const Solid>>& solids() const { return solids_; }
  [[nodiscard]] const VoxelCounts& counts() const { return counts_; }

 private:
  int add_regular(const Shape& shape, const SolidRequest& request);
  int add_solid(const std::shared_ptr<const Solid>& solid);
  [[nodiscard]] long long room() const;

  std::map<std::tuple<kernels::ShapeKind, int, int, int, bool>, int> regular_;
  // The mesh's data is kept, so that its address stays its own.
  std::map<std::pair<const void*, std::vector<double>>, std::pair<MeshData, std::shared_ptr<const Solid>>> made_;
  std::map<const Solid*, int> placed_;
  std::map<const Solid*, std::shared_ptr<const SoftLattice>> lattices_;
  std::vector<kernels::Voxelization> voxelizations_;
  std::vector<std::shared_ptr<const Solid>> solids_;
  VoxelCounts counts_;
};

}  // namespace clatter::shapes
