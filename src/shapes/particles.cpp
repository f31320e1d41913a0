// Places a solid's particles: the feature edges that make a mesh's contacts, and the lattice over any surface.
#include "shapes/solid.hpp"
#include "shapes/tolerances.hpp"

namespace clatter::shapes {
namespace {

using kernels::FeatureEdge;

std::vector<Vec3> unit_normals(const Triangles& surface) {
  std::vector<Vec3> normals;
  normals.reserve(surface.corners.size());
  for (const Corners& corners : surface.corners) {
    const Vec3 normal = normal_of(surface.vertices, corners);
    normals.push_back(normal == Vec3(0) ? normal : glm::normalize(normal));
  }
  return normals;
}

/// For each vertex, the step that rises by 1 above all its solid faces, by least squares. Zero on a sheet.
std::vector<Vec3> outward_steps(const Solid& solid, const std::vector<Vec3>& normals) {
  std::vector<glm::dmat3> squares(solid.surface.vertices.size(), glm::dmat3(0));
  std::vector<Vec3> steps(squares.size(), Vec3(0));
  for (std::size_t i = 0; i < normals.size(); ++i) {
    if (solid.roles[i] == Role::sheet) continue;
    for (const int corner : solid.surface.corners[i]) {
      squares[corner] += glm::outerProduct(normals[i], normals[i]);
      steps[corner] += normals[i];
    }
  }
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (glm::length(steps[i]) < 1e-9) {
      steps[i] = Vec3(0);
      continue;
    }
    const double nudge = (squares[i][0][0] + squares[i][1][1] + squares[i][2][2]) / 100;  // towards the mean normal
    steps[i] = glm::inverse(squares[i] + glm::dmat3(nudge)) * (steps[i] + glm::normalize(steps[i]) * nudge);
    steps[i] *= std::min(1.0, longest_outward_step / glm::length(steps[i]));
  }
  return steps;
}

/// The cosine of the angle by which the surface turns at an edge; 1 where it is flat or hollow.
double crease_of(const Solid& solid, const std::vector<Vec3>& normals, std::span<const HalfEdge> edge) {
  if (edge.size() != 2) return -1;
  const Corners& other = solid.surface.corners[edge[1].triangle];
  const Vec3 beyond = solid.surface.vertices[other[0] + other[1] + other[2] - edge[0].from - edge[0].to];
  const bool convex = glm::dot(beyond - solid.surface.vertices[edge[0].from], normals[edge[0].triangle]) < 0;
  return convex || solid.roles[edge[0].triangle] == Role::sheet
             ? glm::dot(normals[edge[0].triangle], normals[edge[1].triangle])
             : 1;
}

enum Rank : char { none, ridge, corner };

/// Every corner, and each vertex on a ridge that the particles within one spacing leave standing proud.
std::vector<int> proud_vertices(const Solid& solid, const std::vector<Rank>& ranks, const std::vector<Vec3>& facing) {
  const std::vector<Vec3>& vertices = solid.surface.vertices;
  PointGrid taken(-solid.geometry.half, 2 * std::max(solid.spacing, solid.geometry.radius * 1e-6));
  std::vector<int> kept;
  for (const Rank rank : {corner, ridge}) {
    for (int vertex = 0; std::cmp_less(vertex, vertices.size()); ++vertex) {
      if (ranks[vertex] != rank) continue;
      bool covered = false;
      const double tolerance = glm::length(facing[vertex]) * solid.spacing / proud_vertex_divisor;
      const auto look = [&](int other) {
        covered = covered || std::abs(glm::dot(vertices[vertex] - taken.points()[other], facing[vertex])) <= tolerance;
      };
      if (rank == ridge) taken.for_near(vertices[vertex], solid.spacing, look);
      if (covered) continue;
      taken.add(vertices[vertex]);
      kept.push_back(vertex);
    }
  }
  return kept;
}

}  // namespace

/// Only what sticks out can touch first: ridges and their corners.
void place_feature_edges(Solid& solid) {
  const std::vector<Vec3>& vertices = solid.surface.vertices;
  const std::vector<Vec3> normals = unit_normals(solid.surface);
  const std::vector<Vec3> outward = outward_steps(solid, normals);
  const auto add = [&](int from, int to, bool sheet) {
    const double step = sheet || outward[from] == Vec3(0) ? 0 : 1;
    solid.feature_edges.push_back({{vertices[from], vertices[to]},
                                   {outward[from] * step, outward[to] * step},
                                   static_cast<float>(sheet ? solid.sheet_thickness / 2 : 0),
                                   from == to ? FeatureEdge::line : FeatureEdge::edge});
  };

  std::vector<Rank> ranks(vertices.size(), none);
  std::vector<Vec3> facing(vertices.size(), Vec3(0));
  std::vector<bool> on_sheet(vertices.size());
  for_edges(half_edges(solid.surface.corners), [&](std::span<const HalfEdge> edge) {
    const double cosine = crease_of(solid, normals, edge);
    if (cosine >= flat_edge_cosine) return;
    const bool sheet = solid.roles[edge[0].triangle] == Role::sheet;
    const double length = glm::distance(vertices[edge[0].from], vertices[edge[0].to]) / solid.spacing;
    const bool kept = cosine < sharp_edge_cosine || length >= 4 || length * std::sqrt(1 - cosine * cosine) >= 0.5;
    if (kept) add(edge[0].from, edge[0].to, sheet);
    for (const int end : {edge[0].from, edge[0].to}) {
      ranks[end] = std::max(ranks[end], kept ? corner : ridge);
      facing[end] += normals[edge[0].triangle];
      on_sheet[end] = on_sheet[end] || sheet;
    }
  });

  for (const int vertex : proud_vertices(solid, ranks, facing)) add(vertex, vertex, on_sheet[vertex]);
}

void place_lattice(Solid& solid) {
  const double spacing = solid.lattice_spacing;
  const Vec3 origin = -glm::ceil(solid.geometry.half * 2.0 / spacing - cell_rounding) * (spacing / 2);
  const PointGrid grid(origin, spacing);
  std::unordered_map<std::uint64_t, std::size_t> places;
  std::vector<Vec3> points;
  const auto offer = [&](const Vec3& point) {
    const glm::ivec3 cell = grid.cell_of(point);
    const auto [place, fresh] = places.try_emplace(PointGrid::key_of(cell), points.size());
    if (fresh) points.push_back(point);
    const Vec3 middle = origin + (Vec3(cell) + 0.5) * spacing;
    if (glm::distance(point, middle) < glm::distance(points[place->second], middle)) points[place->second] = point;
  };

  const std::vector<Vec3> normals = unit_normals(solid.surface);
  for (std::size_t i = 0; i < normals.size(); ++i) {
    Corners corners = solid.surface.corners[i];
    const auto at = [&](int k) { return solid.surface.vertices[corners.at(k)]; };
    while (glm::distance(at(0), at(1)) < std::max(glm::distance(at(1), at(2)), glm::distance(at(2), at(0))))
      std::ranges::rotate(corners, corners.begin() + 1);
    // Rows run along the longest side, so a sliver costs its length and no more.
    const Vec3 inset = normals[i] * (solid.roles[i] == Role::sheet ? 0 : std::min(spacing, solid.wall) / 2);
    const double length = glm::distance(at(0), at(1));
    const int rows =
        1 + static_cast<int>(2 * glm::length(normal_of(solid.surface.vertices, corners)) / (length * spacing));
    for (int row = 0; row < rows; ++row) {
      const double height = (row + 1.0 / 3) / rows;
      const int count = 1 + static_cast<int>(2 * length * (1 - height) / spacing);
      for (int k = 0; k < count; ++k) offer(glm::mix(glm::mix(at(0), at(1), (k + 0.5) / count), at(2), height) - inset);
    }
  }

  // However coarse the spacing, the particles must span the body to carry its inertia.
  constexpr std::size_t fewest = 8;
  const bool few = points.size() < fewest;
  for (int k = 0; few && std::cmp_less(k, fewest); ++k)
    points.push_back((Vec3(glm::ivec3(k, k / 2, k / 4) % 2) - 0.5) * solid.geometry.half);
  for (const Vec3& point : points) solid.lattice.emplace_back(point / solid.geometry.half);
}

std::vector<Vertex> shaded(const Triangles& surface) {
  constexpr double crease = 0.85;  // cosine
  constexpr std::size_t busiest = 256;
  const std::vector<Vec3> normals = unit_normals(surface);
  std::vector<std::vector<int>> around(surface.vertices.size());
  for (int i = 0; std::cmp_less(i, normals.size()); ++i) {
    for (const int corner : surface.corners[i]) {
      if (around[corner].size() < busiest) around[corner].push_back(i);
    }
  }
  std::vector<Vertex> vertices;
  vertices.reserve(3 * normals.size());
  for (std::size_t i = 0; i < normals.size(); ++i) {
    if (normals[i] == Vec3(0)) continue;
    for (const int corner : surface.corners[i]) {
      Vec3 sum = normals[i] * 1e-3;
      for (const int other : around[corner])
        sum += glm::dot(normals[other], normals[i]) > crease ? normals[other] : Vec3(0);
      vertices.push_back({{surface.vertices[corner], 1}, {glm::normalize(sum), 0}, glm::ivec4(0), glm::vec4(0)});
    }
  }
  return vertices;
}

}  // namespace clatter::shapes
