#include "shapes/weld.hpp"

#include <set>

#include "shapes/tolerances.hpp"

namespace clatter::shapes {
namespace {

void drop_degenerate(Triangles& mesh) {
  std::vector<std::pair<Corners, int>> sorted;
  for (Corners corners : mesh.corners) {
    std::ranges::sort(corners);
    sorted.emplace_back(corners, static_cast<int>(sorted.size()));
  }
  std::ranges::sort(sorted);
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    if (sorted[i].first == sorted[i - 1].first) mesh.corners[sorted[i].second] = {};
  }
  std::erase_if(mesh.corners, [](const Corners& c) { return c[0] == c[1] || c[1] == c[2] || c[2] == c[0]; });
}

/// Two vertices become one if they are within the reach of both. Those that no triangle uses go.
Triangles merged(const Triangles& mesh, const std::vector<double>& reaches, const Extent& extent) {
  PointGrid grid(extent.low, 16 * std::ranges::max(reaches));
  Triangles result;
  std::vector<int> renamed(mesh.vertices.size(), -1);
  std::vector<std::pair<int, double>> listed;  // by point of the grid: the new vertex, and its reach
  result.corners = mesh.corners;
  for (Corners& corners : result.corners) {
    for (int& corner : corners) {
      int& name = renamed[corner];
      const Vec3& point = mesh.vertices[corner];
      if (name < 0 && reaches[corner] > 0) {
        grid.for_near(point, reaches[corner], [&](int i) {
          if (glm::distance(grid.points()[i], point) <= listed[i].second) name = listed[i].first;
        });
      }
      if (name < 0) {
        name = static_cast<int>(result.vertices.size());
        result.vertices.push_back(point);
        if (reaches[corner] > 0) {
          grid.add(point);
          listed.emplace_back(name, reaches[corner]);
        }
      }
      corner = name;
    }
  }
  return result;
}

/// Modulo 2^64, that of the edge the other way is its negative. The mixing is SplitMix64's.
std::uint64_t edge_code(int from, int to) {
  if (from == to) return 0;
  std::uint64_t code = kernels::make_key(std::min(from, to), std::max(from, to));
  code = (code ^ code >> 30U) * 0xbf58476d1ce4e5b9U;
  code = (code ^ code >> 27U) * 0x94d049bb133111ebU;
  code ^= code >> 31U;
  return from < to ? code : -code;
}

/// How many of these triangles it takes, from the first, to enclose something. All of them if they never do.
std::size_t first_solid(std::span<const Corners> triangles, const std::vector<Vec3>& vertices) {
  std::uint64_t border = 0;
  double volume = 0;
  double area = 0;
  for (std::size_t i = 0; i < triangles.size(); ++i) {
    const auto [a, b, c] = triangles[i];
    const Vec3 normal = normal_of(vertices, triangles[i]);
    border += edge_code(a, b) + edge_code(b, c) + edge_code(c, a);
    volume += glm::dot(vertices[a] - vertices[triangles[0][0]], normal) / 6;
    area += glm::length(normal) / 2;
    if (border == 0 && std::abs(volume) > flat_part_share * area * std::sqrt(area)) return i + 1;
  }
  return triangles.size();
}

/// Files list the solids of an assembly one after another. Each gets vertices of its own, or else bricks that share
/// faces and edges would fall apart into single faces. One that is there twice, as for a double-sided surface, goes.
Triangles with_solids_apart(const Triangles& mesh) {
  Triangles result;
  std::set<std::vector<int>> known;
  std::vector<int> renamed(mesh.vertices.size(), -1);
  for (std::span rest(mesh.corners); !rest.empty();) {
    const std::span solid = rest.first(first_solid(rest, mesh.vertices));
    if (solid.size() == mesh.corners.size()) return mesh;
    rest = rest.subspan(solid.size());
    std::vector<int> own;
    for (const Corners& corners : solid) own.insert(own.end(), corners.begin(), corners.end());
    std::ranges::sort(own);
    own.erase(std::ranges::unique(own).begin(), own.end());
    if (!known.insert(own).second) continue;
    for (const int vertex : own) {
      renamed[vertex] = static_cast<int>(result.vertices.size());
      result.vertices.push_back(mesh.vertices[vertex]);
    }
    for (const auto& [a, b, c] : solid) result.corners.push_back({renamed[a], renamed[b], renamed[c]});
  }
  return result;
}

std::vector<HalfEdge> border_of(const Triangles& mesh) {
  std::vector<HalfEdge> border;
  for_edges(half_edges(mesh.corners), [&](std::span<const HalfEdge> edge) {
    if (edge.size() == 1) border.push_back(edge[0]);
  });
  return border;
}

/// A crack is narrow beside the triangles along it, which tells it from a small hole.
std::vector<double> crack_reaches(const Triangles& mesh, const std::vector<HalfEdge>& border, double most) {
  std::vector<double> reaches(mesh.vertices.size());
  for (const HalfEdge& edge : border) reaches[edge.from] = reaches[edge.to] = most;
  for (const Corners& corners : mesh.corners) {
    for (int k = 0; k < 3; ++k) {
      const double length = glm::distance(mesh.vertices[corners.at(k)], mesh.vertices[corners.at((k + 1) % 3)]);
      for (const int end : {corners.at(k), corners.at((k + 1) % 3)}) reaches[end] = std::min(reaches[end], length / 4);
    }
  }
  return reaches;
}

/// Splits border edges at the border vertices that lie on them, one edge of each triangle. Returns whether any did.
bool stitch(Triangles& mesh, const std::vector<HalfEdge>& border, const Extent& extent) {
  std::vector<int> ends;
  for (const HalfEdge& edge : border) ends.insert(ends.end(), {edge.from, edge.to});
  std::ranges::sort(ends);
  ends.erase(std::ranges::unique(ends).begin(), ends.end());
  const std::vector<kernels::BvhNode> nodes = tree_over(
      ends, [&](int vertex) { return Extent{mesh.vertices[vertex] - extent.low, mesh.vertices[vertex] - extent.low}; });

  const std::size_t count = mesh.corners.size();
  const double tolerance = crack_share / 10 * glm::length(extent.size());
  std::vector<bool> split(count);
  long long budget = 100'000'000;  // a soup of long slivers would take quadratic time, and has no seams to find
  for (const HalfEdge& edge : border) {
    if (split[edge.triangle] || budget < 0) continue;
    const Corners corners = mesh.corners[edge.triangle];
    const int apex = corners[0] + corners[1] + corners[2] - edge.from - edge.to;
    const Vec3 start = mesh.vertices[edge.from];
    const Vec3 along = mesh.vertices[edge.to] - start;
    const double length = glm::length(along);
    std::vector<std::pair<double, int>> stops;
    kernels::search_tree(nodes.data(), start + along / 2.0 - extent.low, static_cast<float>(length / 2), [&](int i) {
      --budget;
      const double share = glm::dot(mesh.vertices[ends[i]] - start, along) / (length * length);
      const double off = glm::distance(mesh.vertices[ends[i]], start + along * share);
      if (ends[i] != apex && off < std::min(tolerance, length * std::min(share, 1 - share) / 50))
        stops.emplace_back(share, ends[i]);
    });
    std::erase_if(stops, [&](const auto& stop) { return stop.second == edge.from || stop.second == edge.to; });
    std::ranges::sort(stops);
    int from = edge.from;
    for (const auto& [share, vertex] : stops) mesh.corners.push_back({std::exchange(from, vertex), vertex, apex});
    mesh.corners[edge.triangle] = stops.empty() ? corners : Corners{from, edge.to, apex};
    split[edge.triangle] = !stops.empty();
  }
  return mesh.corners.size() > count;
}

}  // namespace

std::vector<HalfEdge> half_edges(const std::vector<Corners>& triangles) {
  std::vector<HalfEdge> edges;
  edges.reserve(3 * triangles.size());
  for (std::size_t i = 0; i < triangles.size(); ++i) {
    for (int k = 0; k < 3; ++k) {
      const int from = triangles[i].at(k);
      const int to = triangles[i].at((k + 1) % 3);
      edges.push_back({kernels::make_key(std::min(from, to), std::max(from, to)), static_cast<int>(i), from, to});
    }
  }
  std::ranges::sort(edges, {}, [](const HalfEdge& edge) { return std::pair(edge.key, edge.triangle); });
  return edges;
}

Extent extent_of(const Triangles& mesh) {
  Extent extent;
  for (const Corners& corners : mesh.corners) {
    for (const int corner : corners) extent.include(mesh.vertices[corner]);
  }
  return extent;
}

Triangles welded(const Triangles& mesh) {
  const Extent extent = extent_of(mesh);
  const double diagonal = glm::length(extent.size());
  if (mesh.corners.empty() || diagonal == 0) return {};
  Triangles result = with_solids_apart(merged(mesh, std::vector(mesh.vertices.size(), weld_share * diagonal), extent));
  drop_degenerate(result);
  std::vector<HalfEdge> border = border_of(result);
  if (border.empty()) return result;
  result = merged(result, crack_reaches(result, border, crack_share * diagonal), extent);
  drop_degenerate(result);
  for (int side = 0; side < 3; ++side) {
    border = border_of(result);
    if (border.empty() || !stitch(result, border, extent)) break;
    drop_degenerate(result);
  }
  return result;
}

}  // namespace clatter::shapes
