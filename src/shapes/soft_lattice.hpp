// The grains and clusters of a soft body, and the skin that is drawn over them.
#pragma once

#include "kernels/data/grains.hpp"
#include "shapes/solid.hpp"

namespace clatter::shapes {

/// Grains and clusters are numbered from 0.
struct SoftLattice {
  std::shared_ptr<const Solid> solid;
  double spacing = 0, radius = 0;
  std::vector<kernels::SoftSite> sites;
  std::vector<kernels::SoftCluster> clusters;

  /// Made when they are first asked for.
  [[nodiscard]] Vertices skin() const;
  /// Of the skin; null if the shape has none.
  [[nodiscard]] std::shared_ptr<const Paint> paint() const;

 private:
  mutable std::once_flag drawn_;
  mutable Vertices skin_;
  mutable std::shared_ptr<const Paint> paint_;
};

// Each of these throws KeyError if the lattice would have more cells than there may be grains.
/// The most grains that it can have.
long long soft_cell_count(const Solid& solid, std::optional<double> spacing);
/// It looks at every cell, but takes no memory.
long long soft_grain_count(const Solid& solid, std::optional<double> spacing);
std::shared_ptr<const SoftLattice> soft_lattice_of(const std::shared_ptr<const Solid>& solid,
                                                   std::optional<double> spacing);

}  // namespace clatter::shapes
