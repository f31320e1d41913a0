// Sorts a shape's probes into a tree whose leaves are full and all at one depth, so that a crew can take it by levels.
#include "shapes/probes.hpp"
#include "shapes/tree.hpp"

namespace clatter::shapes {
namespace {

Extent box_round(const kernels::Probe& probe) {
  Extent box;
  const double radius = probe.outward == glm::vec3(0) ? probe.radius : 0;
  for (const float end : {-1.0F, 1.0F}) {
    if (probe.kind == kernels::ProbeKind::arc)
      box.include({probe.anchor.x * end, probe.anchor.y, probe.anchor.x * end}, radius);
    box.include(probe.anchor + probe.span * end, radius);
  }
  return box;
}

/// Each run of `size` is split along its longest side, and so on down to the leaves.
std::vector<int> order_of(const std::vector<kernels::Probe>& probes, std::size_t size) {
  std::vector<int> order(probes.size());
  std::iota(order.begin(), order.end(), 0);
  for (; size >= kernels::leaf_probes; size /= 2) {
    for (std::size_t first = 0; first < order.size(); first += size) {
      const std::span<int> run = std::span(order).subspan(first, std::min(size, order.size() - first));
      if (size == kernels::leaf_probes)
        std::ranges::sort(run);  // libraries differ in the order that nth_element leaves
      if (size == kernels::leaf_probes || run.size() <= size / 2) continue;
      Extent spread;
      for (const int probe : run) spread.include(probes[probe].anchor);
      const int axis = kernels::largest_axis(spread.size());
      std::ranges::nth_element(run, run.begin() + static_cast<std::ptrdiff_t>(size / 2), {},
                               [&](int probe) { return std::pair(probes[probe].anchor[axis], probe); });
    }
  }
  return order;
}

}  // namespace

void plant_tree(Probes& set) {
  using kernels::leaf_probes;
  using kernels::node_children;
  std::size_t first_leaf = 0;
  std::size_t leaves = node_children;
  for (; leaves * leaf_probes < set.probes.size(); leaves *= node_children) first_leaf += leaves;
  set.record.first_leaf = static_cast<int>(first_leaf);
  set.record.probe_count = static_cast<int>(set.probes.size());

  std::vector<Extent> boxes(first_leaf + leaves);
  const auto include = [&](std::size_t node, const Extent& box) {
    boxes[node] = {glm::min(boxes[node].low, box.low), glm::max(boxes[node].high, box.high)};
  };
  std::vector<kernels::Probe> ordered;
  for (const int probe : order_of(set.probes, leaves * leaf_probes)) {
    include(first_leaf + ordered.size() / leaf_probes, box_round(set.probes[probe]));
    ordered.push_back(set.probes[probe]);
  }
  set.probes = std::move(ordered);
  for (std::size_t node = boxes.size() - 1; node >= node_children; --node)
    include(node / node_children - 1, boxes[node]);
  for (const Extent& box : boxes) {
    set.nodes.push_back(box.size().x >= 0 ? kernels::ProbeNode{(box.low + box.high) / 2.0, box.size() / 2.0}
                                          : kernels::ProbeNode{glm::vec3(0), glm::vec3(-1)});
  }
}

}  // namespace clatter::shapes
