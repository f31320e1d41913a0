// Decides which voxelizations a world needs and where their particles go. Kernels then fill them in.
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "shapes/primitives.hpp"

namespace clatter::shapes {

class VoxelPlan {
 public:
  /// The voxelization for a shape; shapes with the same numbers of cells share one. A static body's is not `filled`.
  /// Returns nothing, and changes nothing, if it would take the world over the limit on particles.
  std::optional<int> add(const Shape& shape, std::optional<double> spacing, bool filled);

  [[nodiscard]] const std::vector<kernels::Voxelization>& voxelizations() const { return voxelizations_; }
  [[nodiscard]] int lattice_particles() const { return lattice_particles_; }
  [[nodiscard]] int edge_particles() const { return edge_particles_; }
  [[nodiscard]] int clusters() const { return clusters_; }

 private:
  std::map<std::tuple<kernels::ShapeKind, int, int, int, bool>, int> known_;
  std::vector<kernels::Voxelization> voxelizations_;
  int lattice_particles_ = 0;
  int edge_particles_ = 0;
  int clusters_ = 0;
};

}  // namespace clatter::shapes
