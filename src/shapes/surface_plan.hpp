// Decides which sets of surface particles a world needs. Bodies of one shape share one.
#pragma once

#include <map>

#include "shapes/probes.hpp"
#include "shapes/surface_particles.hpp"

namespace clatter::shapes {

class SurfacePlan {
 public:
  /// The number of the box's surface. Throws KeyError, and changes nothing, over the limit on particles.
  int add_box(const Geometry& geometry, const SolidRequest& request);
  /// Likewise, the number of the shape's probes.
  int add_probes(const std::shared_ptr<const Solid>& solid, const SolidRequest& request);
  /// A world needs probes too once it has a ball that is much larger than a box.
  void note(kernels::ShapeKind kind, float radius);

  [[nodiscard]] const std::vector<std::shared_ptr<const SurfaceParticles>>& surfaces() const { return surfaces_; }
  /// Unless there are none, those of boxes come first.
  [[nodiscard]] const std::vector<std::shared_ptr<const Probes>>& probes() const { return probes_; }

 private:
  void check_room(double count) const;
  int keep(SurfaceParticles surface);

  std::map<std::array<double, 6>, int> boxes_;  // by cells and half extents
  std::map<const Probes*, int> numbers_;
  std::vector<std::shared_ptr<const Probes>> probes_;
  std::vector<std::shared_ptr<const SurfaceParticles>> surfaces_;
  std::size_t particles_ = 0;
  float largest_ball_ = 0, smallest_box_ = kernels::runaway;
};

}  // namespace clatter::shapes
