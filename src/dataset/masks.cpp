#include "dataset/masks.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace clatter::dataset {
namespace {

class Bounds {
 public:
  void include(const glm::ivec2& pixel) {
    low_ = glm::min(low_, pixel);
    high_ = glm::max(high_, pixel);
  }
  [[nodiscard]] Rectangle rectangle() const {
    return low_.x > high_.x ? Rectangle{-1, -1, -1, -1}
                            : Rectangle{low_.x, low_.y, high_.x - low_.x + 1, high_.y - low_.y + 1};
  }

 private:
  glm::ivec2 low_{std::numeric_limits<int>::max()}, high_{std::numeric_limits<int>::min()};
};

/// Calls visit(pixel) for each within the limits whose middle sees the triangle. Its corners are in homogeneous pixel
/// coordinates, so one may lie behind the camera.
template <class Visit>
void for_pixels_of(const std::array<Vec3, 3>& corners, const glm::dvec2& low, const glm::dvec2& high,
                   const Visit& visit) {
  glm::dvec2 first = high;
  glm::dvec2 last = low;
  for (const Vec3& corner : corners) {
    first = corner.z > 0 ? glm::min(first, glm::dvec2(corner) / corner.z) : low;
    last = corner.z > 0 ? glm::max(last, glm::dvec2(corner) / corner.z) : high;
  }
  const double facing = glm::dot(corners[0], glm::cross(corners[1], corners[2]));
  if (facing == 0 || std::max({corners[0].z, corners[1].z, corners[2].z}) <= 0) return;
  const glm::dmat3 edges = glm::dmat3(glm::cross(corners[1], corners[2]), glm::cross(corners[2], corners[0]),
                                      glm::cross(corners[0], corners[1])) /
                           facing;
  const glm::ivec2 from = glm::ceil(glm::max(first, low));
  const glm::ivec2 to = glm::floor(glm::min(last, high));
  for (int y = from.y; y <= to.y; ++y) {
    for (int x = from.x; x <= to.x; ++x) {
      const Vec3 shares = Vec3(x, y, 1) * edges;
      if (std::min({shares.x, shares.y, shares.z}) >= 0) visit(glm::ivec2(x, y));
    }
  }
}

}  // namespace

Masks::Masks(const Capture& capture, int id, const Triangles& triangles, const glm::dmat4& to_camera)
    : visible(capture.ids.size()), whole(capture.ids.size()) {
  constexpr std::uint8_t set = 255;
  const glm::ivec2 size(capture.width, capture.height);
  std::vector<bool> covered(9 * capture.ids.size());
  Bounds all;
  const auto cover = [&](const glm::ivec2& pixel) {
    auto flag = covered[static_cast<std::size_t>(pixel.y + size.y) * 3 * size.x + pixel.x + size.x];
    if (flag) return;
    flag = true;
    ++whole_count;
    all.include(pixel);
    if (pixel != glm::clamp(pixel, glm::ivec2(0), size - 1)) return;
    const std::size_t place = static_cast<std::size_t>(pixel.y) * size.x + pixel.x;
    whole[place] = set;
    valid_count += std::isfinite(capture.depth[place]) ? 1 : 0;
  };
  std::vector<Vec3> points(triangles.vertices.size());
  std::ranges::transform(triangles.vertices, points.begin(), [&](const Vec3& vertex) {
    return capture.intrinsics * Vec3(to_camera * glm::dvec4(vertex, 1));
  });
  for (const auto& [a, b, c] : triangles.corners)
    for_pixels_of({points[a], points[b], points[c]}, -size, 2 * size - 1, cover);
  Bounds seen;
  for (int place = 0; std::cmp_less(place, visible.size()); ++place) {
    if (capture.ids[place] != id) continue;
    visible[place] = set;
    ++visible_count;
    seen.include({place % size.x, place / size.x});
    cover({place % size.x, place / size.x});  // the driver rounds otherwise
  }
  whole_box = all.rectangle();
  visible_box = seen.rectangle();
}

std::vector<int> run_lengths(const std::vector<std::uint8_t>& mask, int width, int height) {
  std::vector<int> runs{0};
  for (int x = 0; x < width; ++x) {
    for (int y = 0; y < height; ++y) {
      if ((mask[static_cast<std::size_t>(y) * width + x] != 0) == (runs.size() % 2 == 1)) runs.push_back(0);
      ++runs.back();
    }
  }
  return runs;
}

}  // namespace clatter::dataset
