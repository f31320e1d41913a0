// The convex hull of points, by Quickhull (Barber, Dobkin and Huhdanpaa 1996). The points are rounded to a fine grid,
// on which every test is exact: so coplanar points cannot upset it, and every machine makes the same triangles.
#include "shapes/hull.hpp"

#include <fmt/format.h>

#include "base/checks.hpp"
#include "clatter/limits.hpp"
#include "shapes/tolerances.hpp"

namespace clatter {
namespace shapes {
namespace {

using GridPoint = glm::vec<3, long long>;
__extension__ using Height = __int128;

/// Along the longest side. Derived: a cross product then fits 64 bits.
constexpr double hull_grid_steps = 1U << 30U;
/// A point that is no further outside is left there. Derived: welding would merge so small a feature.
constexpr double hull_tolerance = weld_share * hull_grid_steps;

class QuickHull {
 public:
  explicit QuickHull(std::vector<GridPoint> points) : points_(std::move(points)), face_from_(points_.size()) {
    start();
    for (std::size_t face = 0; face < faces_.size(); ++face) {
      if (!faces_[face].outside.empty()) grow(static_cast<int>(face));
    }
  }

  [[nodiscard]] std::vector<Corners> corners() const {
    std::vector<Corners> all;
    for (const Face& face : faces_) {
      if (!face.gone) all.push_back(face.corners);
    }
    return all;
  }

 private:
  struct Face {
    Corners corners;
    Corners neighbours;  // beyond the edge that starts at each corner
    GridPoint normal;
    std::vector<int> outside{};
    bool gone = false;
  };

  [[nodiscard]] Face face_of(const Corners& corners, const Corners& neighbours) const {
    const GridPoint u = points_[corners[1]] - points_[corners[0]];
    const GridPoint v = points_[corners[2]] - points_[corners[0]];
    return {corners, neighbours, {u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x}};
  }

  /// Times the length of the face's normal.
  [[nodiscard]] Height height(const Face& face, int point) const {
    const GridPoint arm = points_[point] - points_[face.corners[0]];
    return Height{arm.x} * face.normal.x + Height{arm.y} * face.normal.y + Height{arm.z} * face.normal.z;
  }

  [[nodiscard]] bool is_outside(const Face& face, int point) const {
    const Height above = height(face, point);
    return above > 0 && static_cast<double>(above) > hull_tolerance * glm::length(Vec3(face.normal));
  }

  /// From a large tetrahedron.
  void start() {
    std::vector<int> all(points_.size());
    std::iota(all.begin(), all.end(), 0);
    const auto furthest = [&](const auto& measure) { return *std::ranges::max_element(all, {}, measure); };
    const int a = furthest([&](int i) { return points_[i].x; });
    int b = furthest([&](int i) { return glm::length(Vec3(points_[i] - points_[a])); });
    int c = furthest([&](int i) { return glm::length(Vec3(face_of({a, b, i}, {}).normal)); });
    const Face base = face_of({a, b, c}, {});
    const int d = furthest([&](int i) { return std::max(height(base, i), -height(base, i)); });
    if (height(base, d) > 0) std::swap(b, c);
    if (!is_outside(face_of({a, c, b}, {}), d))
      throw base::KeyError("points", "the points lie in one plane, so their hull has no inside; add one that does not");
    faces_ = {face_of({a, b, c}, {1, 2, 3}), face_of({b, a, d}, {0, 3, 2}), face_of({c, b, d}, {0, 1, 3}),
              face_of({a, c, d}, {0, 2, 1})};
    share_out(all, 0);
  }

  /// Gives each point to a face, from `first` on, that it lies outside.
  void share_out(const std::vector<int>& points, int first) {
    for (const int point : points) {
      const auto face =
          std::find_if(faces_.begin() + first, faces_.end(), [&](const Face& one) { return is_outside(one, point); });
      if (face != faces_.end()) face->outside.push_back(point);
    }
  }

  /// Takes away the faces that the furthest point outside `seed` sees, and joins it to the rim that they leave.
  void grow(int seed) {
    const int apex =
        *std::ranges::max_element(faces_[seed].outside, {}, [&](int point) { return height(faces_[seed], point); });
    const auto first = static_cast<int>(faces_.size());
    std::vector<int> seen{seed};
    faces_[seed].gone = true;
    for (std::size_t i = 0; i < seen.size(); ++i) {
      for (int k = 0; k < 3; ++k) {
        const int next = faces_[seen[i]].neighbours.at(k);
        if (faces_[next].gone) continue;
        faces_[next].gone = height(faces_[next], apex) > 0;
        if (faces_[next].gone) {
          seen.push_back(next);
        } else {
          join(faces_[seen[i]].corners.at(k), faces_[seen[i]].corners.at((k + 1) % 3), apex, next);
        }
      }
    }
    for (int face = first; std::cmp_less(face, faces_.size()); ++face) {
      const int next = face_from_[faces_[face].corners[1]];
      faces_[face].neighbours[1] = next;
      faces_[next].neighbours[2] = face;
    }
    for (const int face : seen) share_out(std::exchange(faces_[face].outside, {}), first);
  }

  void join(int from, int to, int apex, int beyond) {
    face_from_[from] = static_cast<int>(faces_.size());
    Face& other = faces_[beyond];
    other.neighbours.at(std::ranges::find(other.corners, to) - other.corners.begin()) = face_from_[from];
    faces_.push_back(face_of({from, to, apex}, {beyond, 0, 0}));
  }

  std::vector<GridPoint> points_;
  std::vector<int> face_from_;  // by point of the latest rim: the new face whose first corner it is
  std::vector<Face> faces_;
};

}  // namespace

std::vector<Corners> hull_corners(const std::vector<Vec3>& points) {
  Extent extent;
  for (const Vec3& point : points) extent.include(point);
  const double length = std::max(kernels::largest(extent.size()), std::numeric_limits<double>::min());
  std::vector<GridPoint> rounded;
  rounded.reserve(points.size());
  for (const Vec3& point : points) rounded.emplace_back((point - extent.low) / length * hull_grid_steps + 0.5);
  return QuickHull(std::move(rounded)).corners();
}

}  // namespace shapes

Mesh hull(const std::vector<Vec3>& points) {
  if (points.size() < 4 || points.size() > limits::vertices)
    throw base::KeyError("points", fmt::format("a hull needs from 4 to {} points [x, y, z]", limits::vertices));
  for (const Vec3& point : points) base::check_range("points", point, {-1e14, 1e14, ""});
  return {MeshData(Triangles{points, shapes::hull_corners(points)})};
}

}  // namespace clatter
