#include "shapes/soft_lattice.hpp"

#include <fmt/format.h>

#include "base/checks.hpp"
#include "clatter/limits.hpp"
#include "shapes/tolerances.hpp"
#include "shapes/winding.hpp"

namespace clatter::shapes {
namespace {

glm::ivec3 corner_of(int k) { return glm::ivec3(k, k / 2, k / 4) % 2; }

/// Where the grain of a cell goes, if it has one. Those that would stick out move in until they touch the surface.
std::optional<Vec3> settle(const Solid& solid, const Winding& winding, Vec3 point, double radius) {
  const auto reach = static_cast<float>(radius);
  kernels::Nearest near = kernels::nearest_on(solid.view(), point, reach);
  const bool inside = solid.geometry.kind == kernels::ShapeKind::mesh ? winding.encloses(point) : near.distance < 0;
  const bool thin = solid.wall < 2 * radius;  // no cell's centre need lie in it
  if (!inside && !(thin && near.distance < reach)) return {};
  const double depth = thin ? solid.wall / 2 : radius;
  for (int round = 0;
       round < 2 && near.found() && near.distance > -settled_grain_share * depth && (!inside || near.distance < 0);
       ++round) {
    point -= Vec3(near.normal) * (near.distance + depth);
    near = kernels::nearest_on(solid.view(), point, reach);
  }
  return point;
}

void join_clusters(SoftLattice& lattice, const std::vector<glm::ivec3>& cells) {
  std::unordered_map<std::uint64_t, int> numbers;
  for (int grain = 0; std::cmp_less(grain, cells.size()); ++grain) {
    for (int k = 0; k < kernels::cell_corners; ++k) {
      const auto [entry, fresh] =
          numbers.try_emplace(PointGrid::key_of(cells[grain] + corner_of(k)), lattice.clusters.size());
      if (fresh) std::ranges::fill(lattice.clusters.emplace_back().members, -1);
      lattice.clusters[entry->second].members[k] = grain;
      lattice.sites[grain].clusters[k] = entry->second;
    }
  }
  for (kernels::SoftCluster& cluster : lattice.clusters) {
    Vec3 mean(0);
    const auto count = static_cast<double>(kernels::cell_corners - std::ranges::count(cluster.members, -1));
    for (const int member : cluster.members) mean += member >= 0 ? Vec3(lattice.sites[member].rest) / count : Vec3(0);
    for (int k = 0; k < kernels::cell_corners; ++k) {
      if (cluster.members[k] >= 0) cluster.rest[k] = Vec3(lattice.sites[cluster.members[k]].rest) - mean;
    }
  }
}

/// An edge is halved if it is too long, whichever triangle it is seen from, so the skin has no cracks.
std::vector<Vertex> subdivided(std::vector<Vertex> waiting, double longest) {
  std::vector<Vertex> done;
  while (!waiting.empty()) {
    std::array<Vertex, 3> corners{waiting.end()[-3], waiting.end()[-2], waiting.end()[-1]};
    waiting.resize(waiting.size() - 3);
    const auto side = [&](int k) { return glm::distance(corners.at(k).position, corners.at((k + 1) % 3).position); };
    while (side(0) < std::max(side(1), side(2))) std::ranges::rotate(corners, corners.begin() + 1);
    if (side(0) <= longest) {
      done.insert(done.end(), corners.begin(), corners.end());
      continue;
    }
    Vertex middle = corners[0];
    middle.position = (corners[0].position + corners[1].position) * 0.5F;
    middle.normal = (corners[0].normal + corners[1].normal) * 0.5F;
    waiting.insert(waiting.end(), {corners[0], middle, corners[2], middle, corners[1], corners[2]});
  }
  return done;
}

/// Weights fall to zero at the fifth nearest grain, so they do not jump where the nearest four change.
void bind(Vertex& vertex, const PointGrid& grid, double spacing) {
  constexpr std::size_t wanted = 5;
  const Vec3 point(vertex.position);
  std::vector<std::pair<double, int>> near;
  for (int cells = 2; near.size() < std::min(wanted, grid.points().size()); cells *= 2) {
    near.clear();
    grid.for_near(point, cells * spacing,
                  [&](int i) { near.emplace_back(glm::distance(grid.points()[i], point) + spacing / 10, i); });
  }
  std::ranges::sort(near);
  near.resize(wanted, near.back());
  for (int k = 0; k < 4; ++k) {
    vertex.grains[k] = near[k].second;
    vertex.weights[k] = static_cast<float>(spacing / near[k].first - spacing / near.back().first + 1e-4);
  }
  vertex.weights /= glm::dot(vertex.weights, glm::vec4(1));
  for (int k = 0; k < 4; ++k) vertex.position -= glm::vec4(grid.points()[vertex.grains[k]], 0) * vertex.weights[k];
}

/// The cells that a soft body's grains are placed in.
struct SoftGrid {
  SoftGrid(const Solid& solid, std::optional<double> given_spacing) : extent(extent_of(solid.surface)) {
    const double length = kernels::largest(extent.size());
    const double wanted = given_spacing.value_or(std::clamp(solid.geometry.thickness / 4, length / 24, length / 8));
    counts = glm::max(glm::round(extent.size() / wanted), 1.0);
    if (counts.x * counts.y * counts.z > limits::grains)
      throw base::KeyError(
          "world.spacing",
          fmt::format("a soft body would be over the limit of {} grains; use a larger spacing", limits::grains));
    const Vec3 cell = glm::clamp(extent.size() / counts, least_soft_cell_share * std::min(wanted, length), length);
    spacing = (cell.x + cell.y + cell.z) / 3;
    radius = kernels::smallest(cell) / 2;
  }

  [[nodiscard]] int cell_count() const { return static_cast<int>(counts.x * counts.y * counts.z); }

  /// Calls visit(cell, the place of its grain) for each cell that has one.
  template <class Visit>
  void for_grains(const Solid& solid, const Visit& visit) const {
    const Vec3 pitch = (extent.size() - 2 * radius) / glm::max(counts - 1.0, 1.0);
    const Winding winding(solid.triangles);
    const glm::ivec3 last(counts);
    for (int i = 0; i < cell_count(); ++i) {
      const glm::ivec3 index(i % last.x, i / last.x % last.y, i / last.x / last.y);
      const Vec3 middle = (extent.low + extent.high) / 2.0 + (Vec3(index) - (counts - 1.0) / 2.0) * pitch;
      if (const std::optional<Vec3> place = settle(solid, winding, middle, radius)) visit(index, *place);
    }
  }

  Extent extent;
  Vec3 counts{};
  double spacing = 0, radius = 0;
};

}  // namespace

long long soft_cell_count(const Solid& solid, std::optional<double> spacing) {
  return SoftGrid(solid, spacing).cell_count();
}

long long soft_grain_count(const Solid& solid, std::optional<double> spacing) {
  long long count = 0;
  SoftGrid(solid, spacing).for_grains(solid, [&](const glm::ivec3& /*cell*/, const Vec3& /*place*/) { ++count; });
  return count;
}

std::shared_ptr<const SoftLattice> soft_lattice_of(const std::shared_ptr<const Solid>& solid,
                                                   std::optional<double> spacing) {
  const SoftGrid grid(*solid, spacing);
  auto lattice = std::make_shared<SoftLattice>();
  lattice->solid = solid;
  lattice->spacing = grid.spacing;
  lattice->radius = grid.radius;
  std::vector<glm::ivec3> cells;
  grid.for_grains(*solid, [&](const glm::ivec3& cell, const Vec3& place) {
    cells.push_back(cell);
    lattice->sites.push_back({place, {}});
  });
  if (cells.size() < 2)
    throw base::KeyError("world.spacing", "a soft body would have fewer than two grains; use a smaller spacing");
  join_clusters(*lattice, cells);
  return lattice;
}

Vertices SoftLattice::skin() const {
  std::call_once(drawn_, [&] {
    PointGrid grid(Vec3(0), 2 * spacing);
    for (const kernels::SoftSite& site : sites) grid.add(site.rest);
    std::vector<Vertex> vertices = subdivided(*solid->vertices(), spacing);
    if (solid->paintwork) {
      std::vector<Vec3> corners(vertices.size());
      std::ranges::transform(vertices, corners.begin(), [](const Vertex& vertex) { return Vec3(vertex.position); });
      paint_ = solid->paint_at(std::move(corners));
    }
    for (Vertex& vertex : vertices) bind(vertex, grid, spacing);
    skin_ = std::make_shared<const std::vector<Vertex>>(std::move(vertices));
  });
  return skin_;
}

std::shared_ptr<const Paint> SoftLattice::paint() const {
  static_cast<void>(skin());
  return paint_;
}

}  // namespace clatter::shapes
