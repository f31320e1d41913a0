// Volume, centre and inertia, summed exactly over pieces.
#pragma once

#include "clatter/shapes.hpp"

namespace clatter::shapes {

struct Moments {
  double volume = 0;
  Vec3 first{0};
  glm::dmat3 second{0};

  /// The signed tetrahedron between the triangle and the origin.
  void add_cone(const Vec3& a, const Vec3& b, const Vec3& c);
  void add_plate(const Vec3& a, const Vec3& b, const Vec3& c, double thickness);
  /// A thin one, whose cross-section has that area.
  void add_rod(const Vec3& from, const Vec3& to, double area);
  void add(const Moments& other, double factor);
  void add_clump(const Clump& clump, const Vec3& origin);

  [[nodiscard]] Vec3 centre() const { return first / volume; }
  /// About the centre, per unit mass.
  [[nodiscard]] glm::dmat3 inertia() const;
};

/// The rotation whose columns are the tensor's principal axes. One that is nearly diagonal keeps its own.
Quat principal_axes(const glm::dmat3& tensor);
/// The tensor's diagonal in those axes.
Vec3 moments_about(const glm::dmat3& tensor, const Quat& axes);

}  // namespace clatter::shapes
