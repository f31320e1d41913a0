// Joins loose triangles into a surface whose neighbours share their edges.
#pragma once

#include <span>

#include "shapes/tree.hpp"

namespace clatter::shapes {

using Corners = std::array<int, 3>;

/// One side of one triangle.
struct HalfEdge {
  std::uint64_t key;  // its two vertices, the lower first
  int triangle;
  int from, to;
};

/// Sorted, so that those of one edge follow each other.
std::vector<HalfEdge> half_edges(const std::vector<Corners>& triangles);

/// Calls visit(the half edges of one edge) for each edge.
template <class Visit>
void for_edges(std::span<const HalfEdge> edges, const Visit& visit) {
  for (std::size_t first = 0, last = 0; first < edges.size(); first = last) {
    while (last < edges.size() && edges[last].key == edges[first].key) ++last;
    visit(edges.subspan(first, last - first));
  }
}

/// Its length is twice the area.
inline Vec3 normal_of(const std::vector<Vec3>& vertices, const Corners& corners) {
  return glm::cross(vertices[corners[1]] - vertices[corners[0]], vertices[corners[2]] - vertices[corners[0]]);
}

Extent extent_of(const Triangles& mesh);

/// Merges vertices that coincide, closes cracks and T-junctions, and drops triangles that are there twice.
/// Closed solids that come one after another are not joined.
Triangles welded(const Triangles& mesh);

}  // namespace clatter::shapes
