// Builds closed surfaces out of loops around the y axis.
#pragma once

#include "clatter/shapes.hpp"

namespace clatter::shapes {

/// The point that is `turns` about +y from +x. It is summed as a series, since the C library's sine may round otherwise
/// on another machine.
Vec3 around_axis(double radius, double turns, double y);

/// Points in the order of turning about +y, each further round than the last, starting near +x.
using Loop = std::vector<Vec3>;

Loop round_loop(double radius, int sides, double y);
Loop at_height(Loop loop, double y);

/// Gathers loose triangles. Welding joins them, and drops those that have shrunk to a line.
class Skin {
 public:
  void add(const Vec3& a, const Vec3& b, const Vec3& c);
  /// Anticlockwise from outside.
  void add(const Vec3& a, const Vec3& b, const Vec3& c, const Vec3& d);
  /// Covers the band between two loops, which need not have as many points. One that goes up faces away from the axis.
  void join(const Loop& from, const Loop& to);
  /// Covers a loop with a fan from the axis.
  void cap(const Loop& loop, bool faces_up);

  [[nodiscard]] Mesh mesh() const { return {MeshData(triangles_)}; }

 private:
  Triangles triangles_;
};

}  // namespace clatter::shapes
