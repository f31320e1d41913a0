#include "shapes/voronoi.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <random>

#include "base/checks.hpp"
#include "shapes/compound.hpp"
#include "shapes/kinds.hpp"
#include "shapes/mass.hpp"
#include "shapes/repair.hpp"

namespace clatter::shapes {
namespace {

constexpr int site_candidates = 4;     // the furthest from the others is taken, which spares most slivers; by trial
constexpr double crumb_share = 0.05;   // of a cell: a smaller part stays with the largest; by trial
constexpr double most_cut_work = 2e7;  // triangles times cells, which takes some seconds

constexpr std::size_t longest_cut = 20000;  // vertices; most ears are found at once
constexpr double in_line_share = 1e-13;     // of the area of a cut: rounding

/// Faces that start flush would slide into each other once they had parted.
constexpr double shard_gap_share = 0.02;  // of the thickness, or of half the way between two sites; by trial

/// A closed line of vertices in a plane.
struct CutLoop {
  std::vector<int> corners;
  double area;  // negative for a hole
};

bool encloses(const CutLoop& loop, const Vec3& point, const std::vector<Vec3>& vertices, const Vec3& normal) {
  const Vec3 across = glm::cross(normal, vertices[loop.corners[0]] + vertices[loop.corners[1]] - 2.0 * point);
  bool inside = false;
  for (std::size_t i = 0; i < loop.corners.size(); ++i) {
    const Vec3 from = vertices[loop.corners[i]] - point;
    const Vec3 to = vertices[loop.corners[(i + 1) % loop.corners.size()]] - point;
    const bool rises = glm::dot(to, across) > 0;
    if ((glm::dot(from, across) > 0) != rises && (glm::dot(glm::cross(from, to), normal) > 0) == rises)
      inside = !inside;
  }
  return inside;
}

/// Leads the outer loop round the hole, by way of their two nearest corners.
void bridge(CutLoop& outer, const CutLoop& hole, const std::vector<Vec3>& vertices) {
  std::tuple<double, std::size_t, std::size_t> best{std::numeric_limits<double>::infinity(), 0, 0};
  for (std::size_t i = 0; i < outer.corners.size(); ++i) {
    for (std::size_t k = 0; k < hole.corners.size(); ++k)
      best = std::min(best, {glm::distance(vertices[outer.corners[i]], vertices[hole.corners[k]]), i, k});
  }
  const auto [distance, at, from] = best;
  std::vector<int> detour{outer.corners[at]};
  for (std::size_t k = 0; k <= hole.corners.size(); ++k)
    detour.push_back(hole.corners[(from + k) % hole.corners.size()]);
  outer.corners.insert(outer.corners.begin() + static_cast<std::ptrdiff_t>(at), detour.begin(), detour.end());
}

/// `next` leads round each loop of the cut, anticlockwise about the normal.
void cap_cut(std::map<int, int> next, const Vec3& normal, Triangles& mesh) {
  std::vector<CutLoop> loops;
  while (!next.empty()) {
    CutLoop loop{{}, 0};
    for (auto at = next.begin(); at != next.end();) {
      const auto [from, to] = *at;
      next.erase(at);
      loop.corners.push_back(from);
      loop.area += glm::dot(normal_of(mesh.vertices, {loop.corners[0], from, to}), normal);
      at = next.find(to);
    }
    if (loop.corners.size() > 2) loops.push_back(std::move(loop));
  }
  std::ranges::stable_sort(loops, {}, &CutLoop::area);
  for (auto loop = loops.begin(); loop != loops.end(); ++loop) {
    const auto holds = [&](const CutLoop& outer) {
      return outer.area > -loop->area && encloses(outer, mesh.vertices[loop->corners[0]], mesh.vertices, normal);
    };
    if (const auto outer = loop->area < 0 ? std::find_if(loop + 1, loops.end(), holds) : loops.end();
        outer != loops.end()) {
      bridge(*outer, *loop, mesh.vertices);
    } else {
      std::ranges::copy(cap_over(loop->corners, mesh.vertices, longest_cut, in_line_share),
                        std::back_inserter(mesh.corners));
    }
  }
}

/// The part of a closed mesh that is behind a plane, closed again.
Triangles behind(const Triangles& mesh, const Vec3& point, const Vec3& normal) {
  Triangles part;
  std::vector<double> heights;
  std::vector<int> kept;
  for (const Vec3& vertex : mesh.vertices) {
    heights.push_back(glm::dot(vertex - point, normal));
    kept.push_back(static_cast<int>(part.vertices.size()));
    if (heights.back() <= 0) part.vertices.push_back(vertex);
  }
  std::map<std::pair<int, int>, int> crossings;
  const auto crossing = [&](int in, int out) {
    const auto [found, fresh] = crossings.try_emplace({in, out}, static_cast<int>(part.vertices.size()));
    if (fresh)
      part.vertices.push_back(
          glm::mix(mesh.vertices[in], mesh.vertices[out], heights[in] / (heights[in] - heights[out])));
    return found->second;
  };
  std::map<int, int> next;
  std::vector<int> polygon;
  for (const Corners& corners : mesh.corners) {
    polygon.clear();
    int leaves = -1;
    int enters = -1;
    for (int k = 0; k < 3; ++k) {
      const int from = corners.at(k);
      const int to = corners.at((k + 1) % 3);
      if (heights[from] <= 0) polygon.push_back(kept[from]);
      if (heights[from] <= 0 && heights[to] > 0) polygon.push_back(leaves = crossing(from, to));
      if (heights[from] > 0 && heights[to] <= 0) polygon.push_back(enters = crossing(to, from));
    }
    for (std::size_t k = 2; k < polygon.size(); ++k) part.corners.push_back({polygon[0], polygon[k - 1], polygon[k]});
    if (leaves >= 0) next[enters] = leaves;
  }
  cap_cut(std::move(next), normal, part);
  return part;
}

/// By the triangles that a ray along x goes out through, less those that it comes in through.
bool holds_point(const Triangles& mesh, const Vec3& point) {
  int depth = 0;
  for (const auto& [i, j, k] : mesh.corners) {
    const Vec3 a = mesh.vertices[i] - point;
    const Vec3 b = mesh.vertices[j] - point;
    const Vec3 c = mesh.vertices[k] - point;
    const Vec3 weights(b.y * c.z - b.z * c.y, c.y * a.z - c.z * a.y, a.y * b.z - a.z * b.y);
    const double ahead = glm::dot(weights, Vec3(a.x, b.x, c.x));
    depth += static_cast<int>(kernels::smallest(weights) > 0 && ahead > 0) -
             static_cast<int>(kernels::largest(weights) < 0 && ahead < 0);
  }
  return depth > 0;
}

std::vector<Vec3> sites_in(const Triangles& mesh, const std::array<Vec3, 2>& bounds, int count, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  const auto draw = [&] {
    constexpr int most_tries = 1000;  // after which a place beside a thin wall will do
    Vec3 point{};
    for (int k = 0; k == 0 || (k < most_tries && !holds_point(mesh, point)); ++k) {
      for (int axis = 0; axis < 3; ++axis)
        point[axis] = glm::mix(bounds[0][axis], bounds[1][axis], static_cast<double>(random() >> 11U) * 0x1p-53);
    }
    return point;
  };
  std::vector<Vec3> sites{draw()};
  while (std::ssize(sites) < count) {
    std::array<Vec3, site_candidates> candidates{};
    std::ranges::generate(candidates, draw);
    sites.push_back(std::ranges::max(candidates, {}, [&](const Vec3& candidate) {
      return glm::distance(
          candidate, std::ranges::min(sites, {}, [&](const Vec3& site) { return glm::distance(candidate, site); }));
    }));
  }
  return sites;
}

Triangles cell_of(Triangles mesh, const Vec3& site, std::vector<Vec3> sites, double crack) {
  std::ranges::stable_sort(sites, {}, [&](const Vec3& other) { return glm::distance(site, other); });
  for (const Vec3& other : sites) {
    if (other == site) continue;
    const Vec3 middle = (site + other - glm::normalize(other - site) * crack) / 2.0;
    const auto is_beyond = [&](const Vec3& vertex) { return glm::dot(vertex - middle, other - site) > 0; };
    if (std::ranges::any_of(mesh.vertices, is_beyond)) mesh = behind(mesh, middle, glm::normalize(other - site));
  }
  return mesh;
}

double crack_for(const Triangles& mesh, const std::vector<Vec3>& sites) {
  Moments moments;
  double area = 0;
  for (const auto& [a, b, c] : mesh.corners) {
    moments.add_cone(mesh.vertices[a], mesh.vertices[b], mesh.vertices[c]);
    area += glm::length(glm::cross(mesh.vertices[b] - mesh.vertices[a], mesh.vertices[c] - mesh.vertices[a])) / 2;
  }
  double size = 2 * moments.volume / area;
  for (std::size_t i = 0; i < sites.size(); ++i) {
    for (std::size_t k = 0; k < i; ++k) size = std::min(size, glm::distance(sites[i], sites[k]) / 2);
  }
  return shard_gap_share * size;
}

/// Each part that hangs together is a shard, but hollows and crumbs stay with the largest.
void add_shards(const Triangles& cell, std::vector<Shard>& shards) {
  std::vector<int> parents(cell.vertices.size());
  std::iota(parents.begin(), parents.end(), 0);
  const auto root_of = [&](int vertex) {
    while (parents[vertex] != vertex) vertex = parents[vertex] = parents[parents[vertex]];
    return vertex;
  };
  for (const auto& [a, b, c] : cell.corners) {
    parents[root_of(a)] = root_of(c);
    parents[root_of(b)] = root_of(c);
  }
  std::map<int, std::pair<Moments, std::vector<Corners>>> parts;
  for (const auto& [a, b, c] : cell.corners) {
    auto& [moments, corners] = parts[root_of(a)];
    moments.add_cone(cell.vertices[a], cell.vertices[b], cell.vertices[c]);
    corners.push_back({a, b, c});
  }
  if (parts.empty()) return;
  auto& largest =
      std::ranges::max_element(parts, {}, [](const auto& part) { return part.second.first.volume; })->second;
  std::erase_if(parts, [&](const auto& part) {
    if (&part.second == &largest || part.second.first.volume > crumb_share * largest.first.volume) return false;
    largest.first.add(part.second.first, 1);
    std::ranges::copy(part.second.second, std::back_inserter(largest.second));
    return true;
  });
  for (const auto& [root, part] : parts)
    shards.push_back({{cell.vertices, part.second}, part.first.volume, part.first.centre()});
}

}  // namespace

Triangles surface_triangles(const Shape& shape) {
  const auto* mesh = std::get_if<Mesh>(&shape);
  if (mesh == nullptr) return triangles_of(shape, Facets::fine);
  const MeshData::Repaired& data = *repaired_of(mesh->data);
  const glm::dmat3 placement = placement_of(*mesh);
  Triangles surface;
  for (const Vec3& vertex : data.mesh.vertices) surface.vertices.push_back(placement * vertex);
  for (std::size_t i = 0; i < data.roles.size(); ++i) {
    if (data.roles[i] != Role::buried && data.roles[i] != Role::absent) surface.corners.push_back(data.mesh.corners[i]);
  }
  return surface;
}

Shards shards_of(const Shape& shape, int count, std::uint64_t seed) {
  const auto* given = std::get_if<Mesh>(&shape);
  const MeshData::Repaired* data = given != nullptr ? repaired_of(given->data) : nullptr;
  if (data != nullptr && (data->sheets > 0 || (given->thickness && data->open_parts > 0)))
    throw base::KeyError("pieces",
                         "a sheet has no inside to cut; give a closed shape, such as a lathe whose profile goes round "
                         "both sides of its wall");
  const Triangles mesh = surface_triangles(shape);
  if (static_cast<double>(mesh.corners.size()) * count > most_cut_work)
    throw base::KeyError(
        "pieces", fmt::format("{} pieces times {} triangles is over the limit of {:.0f}; use fewer of either", count,
                              mesh.corners.size(), most_cut_work));
  const std::vector<Vec3> sites = sites_in(mesh, bounds_of(shape), count, seed);
  Shards shards{{}, crack_for(mesh, sites)};
  for (const Vec3& site : sites) add_shards(cell_of(mesh, site, sites, shards.crack), shards.all);
  return shards;
}

}  // namespace clatter::shapes
