// Decides which sets of surface particles a world needs. Bodies of one shape share one.
#pragma once

#include <map>

#include "shapes/surface_particles.hpp"

namespace clatter::shapes {

class SurfacePlan {
 public:
  /// The number of the shape's surface, or kernels::no_index for a round shape. `solid` is null for a box.
  /// Throws KeyError, and changes nothing, over the limit on particles.
  int add(const Geometry& geometry, const std::shared_ptr<const Solid>& solid, const SolidRequest& request);

  [[nodiscard]] const std::vector<std::shared_ptr<const SurfaceParticles>>& surfaces() const { return surfaces_; }
  [[nodiscard]] bool has_meshes() const { return !meshes_.empty(); }

 private:
  int add_box(const Geometry& geometry, const SolidRequest& request);
  void check_room(double count) const;
  int keep(SurfaceParticles surface);

  std::map<std::array<double, 6>, int> boxes_;  // by cells and half extents
  std::map<std::shared_ptr<const Solid>, int> meshes_;
  std::vector<std::shared_ptr<const SurfaceParticles>> surfaces_;
  std::size_t particles_ = 0;
};

}  // namespace clatter::shapes
