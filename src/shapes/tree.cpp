#include "shapes/tree.hpp"

#include <span>

namespace clatter::shapes {

std::vector<int> build_tree(const std::vector<Extent>& boxes, std::vector<kernels::BvhNode>& nodes) {
  constexpr int leaf_size = 3;
  std::vector<int> order(boxes.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<glm::vec3> middles(boxes.size());
  std::ranges::transform(boxes, middles.begin(), [](const Extent& box) { return glm::vec3(box.low + box.high); });
  nodes.clear();
  if (!boxes.empty()) nodes.push_back({{}, 0, {}, static_cast<int>(boxes.size())});
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    const int first = nodes[index].first;
    const int count = nodes[index].count;
    const std::span<int> items = std::span(order).subspan(first, count);
    if (count <= leaf_size) {
      std::ranges::sort(items);  // libraries differ in the order that nth_element leaves
      continue;
    }
    Extent spread;
    for (const int item : items) spread.include(middles[item]);
    const int axis = kernels::largest_axis(spread.size());
    std::ranges::nth_element(items, items.begin() + count / 2, {},
                             [&](int item) { return std::pair(middles[item][axis], item); });
    nodes[index] = {{}, static_cast<int>(nodes.size()), {}, 0};
    nodes.push_back({{}, first, {}, count / 2});
    nodes.push_back({{}, first + count / 2, {}, count - count / 2});
  }
  for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
    Extent all;
    for (int i = node->first; i < node->first + (node->count > 0 ? node->count : 2); ++i) {
      all.include(node->count > 0 ? boxes[order[i]].low : Vec3(nodes[i].low));
      all.include(node->count > 0 ? boxes[order[i]].high : Vec3(nodes[i].high));
    }
    node->low = all.low;
    node->high = all.high;
  }
  return order;
}

std::vector<kernels::BvhNode> tree_over(std::vector<kernels::Triangle>& triangles) {
  return tree_over(triangles, [](const kernels::Triangle& triangle) {
    Extent box;
    for (const glm::vec3& corner : {triangle.a, triangle.b, triangle.c}) box.include(corner, triangle.rounding);
    return box;
  });
}

}  // namespace clatter::shapes
