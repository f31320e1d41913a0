// Samples a fine mesh's distance field in a narrow band round its surface.
#include "base/threads.hpp"
#include "kernels/geometry/probe_field.hpp"
#include "shapes/hull.hpp"
#include "shapes/probes.hpp"
#include "shapes/tolerances.hpp"
#include "shapes/tree.hpp"

namespace clatter::shapes {
namespace {

using kernels::brick_cells;
using kernels::brick_side;

glm::ivec3 index_in(int number, const glm::ivec3& counts) {
  return {number % counts.x, number / counts.x % counts.y, number / (counts.x * counts.y)};
}

template <class Visit>
void in_parallel(int count, const Visit& visit) {
  base::Threads threads(0);
  threads.enter([&] {
    threads.split(count, 1, base::Threads::Shares::balanced, [&](int begin, int end) {
      for (int i = begin; i < end; ++i) visit(i);
    });
  });
}

/// Each search starts from the last, since no distance changes faster than the point moves.
class Sampler {
 public:
  Sampler(const Solid& solid, const glm::vec3& point, float distance)
      : view_(solid.view()), point_(point), distance_(distance), rounding_(static_cast<float>(solid.sheet_thickness)) {}

  float at(const glm::vec3& point) {
    const float limit = 1.01F * (std::abs(distance_) + glm::distance(point, point_) + rounding_);
    point_ = point;
    return distance_ = kernels::nearest_on_mesh(view_, point, limit, nullptr).distance;
  }

 private:
  kernels::ShapeView view_;
  glm::vec3 point_;
  float distance_, rounding_;
};

/// The hull of a mesh's probes. It only gives directions, so it need not hold the whole mesh.
class RoughHull {
 public:
  RoughHull(const std::vector<kernels::Probe>& probes, double thickness) {
    std::vector<Vec3> points(probes.size());
    std::ranges::transform(probes, points.begin(), &kernels::Probe::anchor);
    const Vec3 first = points.empty() ? Vec3(0) : points.front();
    points.push_back(first);
    for (int axis = 0; axis < 3; ++axis)
      points.push_back(first + Vec3(kernels::unit_axis(axis)) * thickness);  // it may be flat
    for (const Corners& corners : hull_corners(points)) {
      if (const Vec3 normal = normal_of(points, corners); normal != Vec3(0))
        triangles_.push_back({points[corners[0]], points[corners[1]], points[corners[2]], 0, glm::normalize(normal)});
    }
    nodes_ = tree_over(triangles_);
  }

  [[nodiscard]] glm::vec3 normal_at(const glm::vec3& point) const {
    const kernels::ShapeView view{kernels::ShapeKind::mesh, {}, nullptr, nullptr, triangles_.data(), nodes_.data()};
    return kernels::nearest_on_mesh(view, point, kernels::runaway, nullptr).normal;
  }

 private:
  std::vector<kernels::Triangle> triangles_;
  std::vector<kernels::BvhNode> nodes_;
};

/// How far the mesh reaches along a direction, or up to `excess` more.
float support_of(const Solid& solid, const glm::vec3& direction, float excess) {
  const auto reach_of = [&](int index) {
    const kernels::BvhNode& node = solid.triangle_nodes[index];
    return std::pair(glm::dot(glm::max(node.low * direction, node.high * direction), glm::vec3(1)), index);
  };
  float most = -kernels::runaway;
  for (std::vector waiting{reach_of(0)}; !waiting.empty();) {
    const auto [reach, index] = waiting.back();
    waiting.pop_back();
    if (reach <= most + excess) continue;
    const kernels::BvhNode& node = solid.triangle_nodes[index];
    for (int i = node.first; i < node.first + node.count; ++i) {
      const kernels::Triangle& triangle = solid.triangles[i];
      for (const glm::vec3& corner : {triangle.a, triangle.b, triangle.c})
        most = std::max(most, glm::dot(corner, direction) + triangle.rounding);
    }
    if (node.count > 0) continue;
    const auto [nearer, further] = std::minmax({reach_of(node.first), reach_of(node.first + 1)});
    waiting.insert(waiting.end(), {nearer, further});
  }
  return most + excess;
}

void fill(const kernels::SampledField& field, const glm::vec3& low, Sampler sampler, kernels::Brick& brick) {
  for (int i = 0; i < brick_side * brick_side * brick_side; ++i)
    brick.distances[i] = sampler.at(low + glm::vec3(index_in(i, glm::ivec3(brick_side))) * field.cell);
  // Interpolation is furthest off in the middle of a cell.
  for (int i = 0; i < brick_cells * brick_cells * brick_cells; ++i) {
    const glm::ivec3 cell = index_in(i, glm::ivec3(brick_cells));
    const float guess = kernels::interpolated(brick, cell, glm::vec3(0.5F)).distance;
    if (guess < -field.cell) continue;
    const float tolerance = std::max(field.tolerance, static_cast<float>(far_field_share) * (guess - field.cell));
    if (std::abs(sampler.at(low + (glm::vec3(cell) + 0.5F) * field.cell) - guess) <= tolerance)
      brick.trusted |= kernels::Key{1} << kernels::bit_of_cell(cell);
  }
}

}  // namespace

void sample_field(const Solid& solid, Probes& probes) {
  if (solid.triangles.size() < least_sampled_triangles) return;
  kernels::SampledField& field = probes.record.field;
  field.cell = static_cast<float>(std::sqrt(solid.area / sampled_cells));
  field.cell = std::max(field.cell, static_cast<float>(2 * kernels::largest(solid.geometry.half) / most_sampled_cells));
  field.tolerance = static_cast<float>(sampled_slops * kernels::slop_share * solid.geometry.size());
  const float side = brick_cells * field.cell;
  field.sites = glm::ivec3(glm::ceil(solid.geometry.half * (2.0 / side))) + 2;
  field.low = glm::vec3(field.sites) * (-side / 2);
  field.per_cell = 1 / field.cell;
  field.last_cell = field.sites * brick_cells - 1;

  const auto middle_of = [&](int site) { return field.low + (glm::vec3(index_in(site, field.sites)) + 0.5F) * side; };
  const int count = field.sites.x * field.sites.y * field.sites.z;
  probes.sites.resize(count);
  const RoughHull hull(probes.probes, field.cell);
  in_parallel(count, [&](int site) {
    const glm::vec3 normal = hull.normal_at(middle_of(site));
    probes.sites[site] = {normal, support_of(solid, normal, field.cell * static_cast<float>(support_cells)),
                          kernels::no_index,
                          kernels::nearest_on_mesh(solid.view(), middle_of(site), kernels::runaway, nullptr).distance};
  });
  std::vector<int> banded;
  for (int site = 0; site < count; ++site) {
    if (std::abs(probes.sites[site].distance) > band_bricks * side) continue;
    probes.sites[site].brick = static_cast<int>(banded.size());
    banded.push_back(site);
  }
  probes.bricks.resize(banded.size());
  in_parallel(static_cast<int>(banded.size()), [&](int i) {
    const glm::vec3 middle = middle_of(banded[i]);
    fill(field, middle - side / 2, Sampler(solid, middle, probes.sites[banded[i]].distance), probes.bricks[i]);
  });
}

}  // namespace clatter::shapes
