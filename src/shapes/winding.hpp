// Generalized winding numbers (Jacobson et al. 2013), with far triangles summed as dipoles (Barill et al. 2018).
#pragma once

#include "shapes/tree.hpp"

namespace clatter::shapes {

class Winding {
 public:
  /// Those of shells enclose nothing, and are left out.
  explicit Winding(std::vector<kernels::Triangle> triangles);

  /// About 1 inside and 0 outside, also where the surface has gaps or passes through itself.
  [[nodiscard]] double at(const Vec3& point) const;
  [[nodiscard]] bool encloses(const Vec3& point) const { return at(point) > 0.5; }

 private:
  struct Dipole {
    Vec3 centre{0}, area{0};
    double weight = 0;
  };

  std::vector<kernels::Triangle> triangles_;
  std::vector<kernels::BvhNode> nodes_;
  std::vector<Dipole> dipoles_;
};

}  // namespace clatter::shapes
