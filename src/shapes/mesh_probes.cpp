// Chooses a mesh's probes: on its corners and ridges, which can touch first, and on its large faces.
#include "shapes/probes.hpp"
#include "shapes/tolerances.hpp"
#include "shapes/weld.hpp"

namespace clatter::shapes {
namespace {

using kernels::FeatureEdge;
using kernels::Probe;
using kernels::ProbeKind;

/// Cuts each large triangle into equal ones, and puts a probe in the middle of each.
void cover_faces(const Solid& solid, double spacing, double radius, std::vector<Probe>& probes) {
  for (const kernels::Triangle& triangle : solid.triangles) {
    const Vec3 u = Vec3(triangle.b) - Vec3(triangle.a);
    const Vec3 v = Vec3(triangle.c) - Vec3(triangle.a);
    const double area = glm::length(glm::cross(u, v)) / (2 * spacing * spacing);
    if (area < least_probed_area) continue;
    const auto count = static_cast<int>(std::ceil(std::sqrt(area) - cell_rounding));
    const bool sheet = triangle.rounding > 0;
    const auto add = [&](double i, double j) {
      probes.push_back(probe_at(ProbeKind::face, Vec3(triangle.a) + (u * i + v * j) / static_cast<double>(count),
                                sheet ? glm::vec3(0) : triangle.normal, sheet ? triangle.rounding : radius,
                                area / (count * count)));
    };
    for (int i = 0; i < count; ++i) {
      for (int j = 0; i + j < count; ++j) {
        add(i + 1.0 / 3, j + 1.0 / 3);
        if (i + j + 1 < count) add(i + 2.0 / 3, j + 2.0 / 3);
      }
    }
  }
}

/// At a thin rim, the step inwards can come out of the far side. The probe is then made smaller until it fits.
void fit(const Solid& solid, Probe& probe) {
  constexpr int most_halvings = 6;
  for (int i = 0; i < most_halvings && probe.outward != glm::vec3(0); ++i, probe.radius /= 2) {
    const float limit = 2 * probe.radius * (1 + glm::length(probe.outward));
    if (kernels::nearest_on(solid.view(), probe.anchor - probe.outward * probe.radius, limit).distance <
        -probe.radius * least_fit_share)
      break;
  }
}

/// A sheet with no thickness has no room for probes. Those on its ridges go behind it, as if it were a solid's surface,
/// and are one-sided. Those on its border stay as they are.
std::vector<FeatureEdge> ridges_of_sheet(const Solid& solid) {
  const std::vector<Vec3>& vertices = solid.surface.vertices;
  const auto normal = [&](int triangle) { return normal_of(vertices, solid.surface.corners[triangle]); };
  std::vector<FeatureEdge> ridges;
  std::vector<Vec3> sums(vertices.size(), Vec3(0));
  std::vector<double> lengths(vertices.size());
  std::vector<int> counts(vertices.size());
  std::vector<bool> on_border(vertices.size());
  for_edges(half_edges(solid.surface.corners), [&](std::span<const HalfEdge> edge) {
    const Vec3& from = vertices[edge[0].from];
    const Vec3& to = vertices[edge[0].to];
    if (edge.size() != 2) {
      ridges.push_back(
          {{from, to}, {Vec3(0), Vec3(0)}, static_cast<float>(solid.sheet_thickness / 2), FeatureEdge::edge});
      on_border[edge[0].from] = on_border[edge[0].to] = true;
      return;
    }
    if (normal(edge[0].triangle) == Vec3(0) || normal(edge[1].triangle) == Vec3(0)) return;
    const Vec3 one = glm::normalize(normal(edge[0].triangle));
    const Vec3 other = glm::normalize(normal(edge[1].triangle));
    if (glm::dot(one, other) >= flat_edge_cosine) return;
    const Corners& beyond = solid.surface.corners[edge[1].triangle];
    const bool convex =
        glm::dot(vertices[beyond[0] + beyond[1] + beyond[2] - edge[0].from - edge[0].to] - from, one) < 0;
    if (!convex && solid.roles[edge[0].triangle] != Role::sheet) return;
    const Vec3 outward =
        (one + other) * ((convex ? 1 : -1) / std::max(1 + glm::dot(one, other), 1 / longest_outward_step));
    ridges.push_back({{from, to}, {outward, outward}, 0, FeatureEdge::edge});
    for (const int end : {edge[0].from, edge[0].to}) {
      sums[end] += outward * (1 - glm::dot(one, other));
      lengths[end] += glm::length(outward) * (1 - glm::dot(one, other));
      counts[end] += 1;
    }
  });
  for (std::size_t i = 0; i < vertices.size(); ++i) {
    const Vec3& vertex = vertices[i];
    if (on_border[i]) {
      ridges.push_back(
          {{vertex, vertex}, {Vec3(0), Vec3(0)}, static_cast<float>(solid.sheet_thickness / 2), FeatureEdge::line});
    } else if (counts[i] > 0 && glm::length(sums[i]) > lengths[i] / 2) {  // a saddle is left to its edges
      // It lies as far behind the sheet as the nearest of the faces allows.
      const Vec3 outward = glm::normalize(sums[i]);
      const auto step = static_cast<float>(solid.geometry.size() * kernels::slop_share);
      const double depth =
          kernels::nearest_on(solid.view(), vertex - outward * static_cast<double>(step), 2 * step).distance +
          solid.sheet_thickness / 2;
      const Vec3 scaled = outward / std::max(std::abs(depth) / step, 1 / longest_outward_step);
      ridges.push_back({{vertex, vertex}, {scaled, scaled}, 0, FeatureEdge::line});
    }
  }
  return ridges;
}

/// A fine mesh has far more vertices and ridges than its shape needs. A point is left out if one nearby stands as high
/// along its normal, within the tolerance. Sharp places come first, and there "nearby" is nearer.
std::vector<Probe> thinned(const Solid& solid, double tolerance, std::vector<Probe> points) {
  const double furthest = thinning_reach * tolerance;
  std::ranges::stable_sort(points, std::greater<>(), [](const Probe& probe) { return glm::length(probe.outward); });
  PointGrid taken(-solid.geometry.half, furthest);
  std::vector<Probe> kept;
  for (const Probe& point : points) {
    const double sharpness = glm::length(point.outward);
    bool covered = false;
    taken.for_near(point.anchor, sharpness > 0 && sharpness < sharp_step ? furthest : furthest / 3, [&](int other) {
      const Vec3 between = point.anchor - kept[other].anchor;
      const auto level = [&](const Vec3& outward) {
        return std::abs(glm::dot(between, outward)) <= tolerance * glm::length(outward);
      };
      covered = covered || (glm::dot(point.outward, kept[other].outward) >= 0 && level(point.outward));
    });
    if (covered) continue;
    taken.add(point.anchor);
    kept.push_back(point);
  }
  return kept;
}

}  // namespace

void cover_mesh(const Solid& solid, const SolidRequest& request, double radius, Probes& set) {
  const double length = 2 * kernels::largest(solid.geometry.half);
  const double spacing = request.moves && request.spacing ? *request.spacing : length / face_probe_cells;
  const bool one_sided = solid.sheet_thickness > 0 && solid.sheet_thickness < one_sided_share * length;
  const bool fine = !one_sided && solid.triangles.size() >= least_sampled_triangles;
  // What meets a static mesh is often far smaller than it, so there the size of its triangles counts too.
  const double facet = std::sqrt(2 * solid.area / static_cast<double>(solid.triangles.size()));
  const double fineness =
      std::min(thinning_share * solid.geometry.radius, request.moves ? length : thinning_wall_share * facet);
  const double tolerance = std::min(fineness, thinning_wall_share * solid.wall);
  const double point_spacing = thinning_reach * fineness / 3;
  set.record.one_sided = static_cast<int>(one_sided);

  std::vector<Probe> points;
  for (const FeatureEdge& feature : one_sided ? ridges_of_sheet(solid) : solid.feature_edges) {
    const double own = feature.radius > 0 ? feature.radius : radius;
    if (feature.kind == FeatureEdge::line) {
      points.push_back(probe_at(ProbeKind::point, feature.ends[0], feature.outward[0], own, edge_probe_area));
      continue;
    }
    const double edge = glm::distance(feature.ends[0], feature.ends[1]);
    const bool sharp =
        feature.radius > 0 || std::min(glm::length(feature.outward[0]), glm::length(feature.outward[1])) >= sharp_step;
    if (!fine || (sharp && edge > 2 * point_spacing)) {
      cover_edge(feature, std::min(spacing, length / edge_probe_cells), own, edge_probe_area, set.probes);
    } else if (edge > point_spacing) {
      const auto first = std::ssize(points);
      cover_edge(feature, point_spacing, own, edge_probe_area, points);
      for (Probe& point : std::span(points).subspan(first))
        point = probe_at(ProbeKind::point, point.anchor, point.outward, own, edge_probe_area);
    }
  }
  std::ranges::copy(fine ? thinned(solid, tolerance, std::move(points)) : points, std::back_inserter(set.probes));
  if (one_sided) return;
  cover_faces(solid, spacing, radius, set.probes);
  for (Probe& probe : set.probes) fit(solid, probe);
}

}  // namespace clatter::shapes
