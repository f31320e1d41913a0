// Two ways to find what is near a point: a tree of boxes, and a hash of cells.
#pragma once

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "clatter/shapes.hpp"
#include "kernels/geometry/distance.hpp"

namespace clatter::shapes {

struct Extent {
  Vec3 low{std::numeric_limits<double>::infinity()}, high{-std::numeric_limits<double>::infinity()};

  void include(const Vec3& point, double radius = 0) {
    low = glm::min(low, point - radius);
    high = glm::max(high, point + radius);
  }
  [[nodiscard]] Vec3 size() const { return high - low; }
};

/// Splits in halves along the longest side, and returns the order in which the leaves hold the boxes.
std::vector<int> build_tree(const std::vector<Extent>& boxes, std::vector<kernels::BvhNode>& nodes);

/// Puts the items in the order of the leaves.
template <class Item, class ExtentOf>
std::vector<kernels::BvhNode> tree_over(std::vector<Item>& items, const ExtentOf& extent_of) {
  std::vector<Extent> boxes(items.size());
  std::ranges::transform(items, boxes.begin(), extent_of);
  std::vector<kernels::BvhNode> nodes;
  std::vector<Item> ordered;
  ordered.reserve(items.size());
  for (const int index : build_tree(boxes, nodes)) ordered.push_back(items[index]);
  items = std::move(ordered);
  return nodes;
}

std::vector<kernels::BvhNode> tree_over(std::vector<kernels::Triangle>& triangles);

/// Numbers points in the order in which they are added.
class PointGrid {
 public:
  PointGrid(const Vec3& origin, double cell_size) : origin_(origin), cell_size_(cell_size) {}

  int add(const Vec3& point) {
    const auto index = static_cast<int>(points_.size());
    const auto [cell, fresh] = last_.try_emplace(key_of(cell_of(point)), index);
    earlier_.push_back(fresh ? -1 : std::exchange(cell->second, index));
    points_.push_back(point);
    return index;
  }

  template <class Visit>
  void for_near(const Vec3& point, double radius, const Visit& visit) const {
    const glm::ivec3 low = cell_of(point - radius);
    const glm::ivec3 span = cell_of(point + radius) - low + 1;
    for (int k = 0; k < span.x * span.y * span.z; ++k) {
      const auto cell = last_.find(key_of(low + glm::ivec3(k % span.x, k / span.x % span.y, k / span.x / span.y)));
      for (int i = cell == last_.end() ? -1 : cell->second; i >= 0; i = earlier_[i]) {
        if (glm::dot(points_[i] - point, points_[i] - point) <= radius * radius) visit(i);
      }
    }
  }

  [[nodiscard]] glm::ivec3 cell_of(const Vec3& point) const { return {glm::floor((point - origin_) / cell_size_)}; }
  /// Distinct for two million cells each way.
  static std::uint64_t key_of(const glm::ivec3& cell) {
    const auto part = [](int index) { return static_cast<std::uint64_t>(index) & 0x1fffffU; };
    return part(cell.x) | part(cell.y) << 21U | part(cell.z) << 42U;
  }
  [[nodiscard]] const std::vector<Vec3>& points() const { return points_; }

 private:
  Vec3 origin_;
  double cell_size_;
  std::vector<Vec3> points_;
  std::vector<int> earlier_;  // in the same cell
  std::unordered_map<std::uint64_t, int> last_;
};

}  // namespace clatter::shapes
