#include "shapes/probes.hpp"

#include "kernels/geometry/probe_touch.hpp"
#include "shapes/surfaces.hpp"
#include "shapes/tolerances.hpp"

namespace clatter::shapes {
namespace {

using kernels::FeatureEdge;
using kernels::Probe;
using kernels::ProbeKind;

/// Rings of equal width, each at its mean radius and with its own area. The rim's arcs stand for the outermost strip.
void cover_disc(const Vec3& half, double side, double radius, std::vector<Probe>& probes) {
  constexpr int rings = 4;
  constexpr double rim_area = kernels::probe_parts * rim_probe_area;
  constexpr double face_area = 64;
  const double width = half.x * std::sqrt(face_area / (face_area + rim_area)) / rings;
  for (int ring = 0; ring < rings; ++ring) {
    const std::vector<glm::dvec2> points = circle(ring < 2 ? 1 : 2);
    const auto count = static_cast<double>(points.size() - 1);
    const double mean = width * (ring * ring + ring + 1.0 / 3) / (ring + 0.5);
    for (const glm::dvec2& point : std::span(points).subspan(1))
      probes.push_back(probe_at(ProbeKind::face, {point.x * mean, side * half.y, point.y * mean}, {0, side, 0},
                                std::min(radius, half.x - mean), face_area * (2 * ring + 1) / (rings * rings * count)));
  }
}

void cover_primitive(const Solid& solid, double radius, std::vector<Probe>& probes) {
  const double along_axis = 2 * std::max(solid.geometry.half.x, solid.geometry.half.y / edge_probe_cells);
  for (const FeatureEdge& feature : solid.feature_edges) {
    const bool rim = feature.outward[0] != glm::vec3(0);
    if (feature.kind == FeatureEdge::circle) {
      probes.push_back(probe_at(ProbeKind::arc, feature.ends[0], feature.outward[0], rim ? radius : feature.radius,
                                rim ? rim_probe_area : 1));
      if (rim) cover_disc(solid.geometry.half, feature.outward[0].y, radius, probes);
    } else if (feature.kind == FeatureEdge::shaft) {
      const auto first = std::ssize(probes);
      cover_edge(feature, along_axis, feature.radius, shaft_probe_area, probes);
      for (Probe& probe : std::span(probes).subspan(first)) probe.kind = ProbeKind::shaft;
    } else {
      probes.push_back(probe_at(ProbeKind::ball, feature.ends[0], Vec3(0), feature.radius, 1));
      if (feature.ends[0] == feature.ends[1]) continue;
      probes.push_back(probe_at(ProbeKind::ball, feature.ends[1], Vec3(0), feature.radius, 1));
      cover_edge(feature, along_axis, feature.radius, 1, probes);
    }
  }
}

Probes cover(const Solid& solid, const SolidRequest& request) {
  Probes set;
  const bool mesh = solid.geometry.kind == kernels::ShapeKind::mesh;
  const double wall = mesh ? solid.wall : solid.geometry.thickness;
  const double radius =
      std::min(most_inset_share * wall, kernels::probe_slops * kernels::slop_share * solid.geometry.size());
  set.record.wall = static_cast<float>(wall);
  if (mesh) {
    cover_mesh(solid, request, radius, set);
    sample_field(solid, set);
  } else {
    cover_primitive(solid, radius, set.probes);
  }
  plant_tree(set);
  return set;
}

}  // namespace

Probe probe_at(ProbeKind kind, const Vec3& anchor, const Vec3& outward, double radius, double area) {
  return {anchor, static_cast<float>(radius), outward, static_cast<float>(area), glm::vec3(0), kind, glm::vec3(0)};
}

void cover_edge(const FeatureEdge& edge, double spacing, double radius, double area, std::vector<Probe>& probes) {
  const int count = 2 * static_cast<int>(glm::distance(edge.ends[0], edge.ends[1]) / spacing / 2) + 1;
  const auto pieces = static_cast<float>(count);
  for (int i = 0; i < count; ++i) {
    const float share = (static_cast<float>(i) + 0.5F) / pieces;
    Probe& slider = probes.emplace_back(probe_at(ProbeKind::slider, glm::mix(edge.ends[0], edge.ends[1], share),
                                                 glm::mix(edge.outward[0], edge.outward[1], share), radius, area));
    slider.span = (edge.ends[1] - edge.ends[0]) / (2 * pieces);
    slider.outward_span = (edge.outward[1] - edge.outward[0]) / (2 * pieces);
  }
}

std::shared_ptr<const Probes> probes_of(const std::shared_ptr<const Solid>& solid, const SolidRequest& request) {
  const std::size_t use = request.moves ? 1 : 0;
  std::call_once(solid->probed.at(use),
                 [&] { solid->probes.at(use) = std::make_shared<const Probes>(cover(*solid, request)); });
  return solid->probes.at(use);
}

Probes probes_of_boxes() {
  constexpr int cells = 5;
  constexpr double radius = 2 * most_inset_share;
  Probes set;
  for (int i = 0; i < 8; ++i) {
    const Vec3 corner = Vec3(glm::ivec3(i, i / 2, i / 4) % 2) * 2.0 - 1.0;
    set.probes.push_back(probe_at(ProbeKind::point, corner, corner, radius, edge_probe_area));
    for (int axis = 0; axis < 3; ++axis) {
      const Vec3 next = corner + Vec3(kernels::unit_axis(axis)) * 2.0;
      if (corner[axis] < 0)
        cover_edge({{corner, next}, {corner, next}, 0, FeatureEdge::edge}, 2.0 / cells, radius, edge_probe_area / 2,
                   set.probes);
    }
  }
  for (int face = 0; face < 6; ++face) {
    const Vec3 outward = Vec3(kernels::unit_axis(face / 2)) * (face % 2 == 0 ? -1.0 : 1.0);
    for (int i = 0; i < cells * cells; ++i) {
      Vec3 anchor = outward;
      const int row = i / cells;
      anchor[(face / 2 + 1) % 3] = (2.0 * (i % cells) + 1) / cells - 1;
      anchor[(face / 2 + 2) % 3] = (2.0 * row + 1) / cells - 1;
      set.probes.push_back(probe_at(ProbeKind::face, anchor, outward, 1.0 / cells, 1));
    }
  }
  plant_tree(set);
  return set;
}

}  // namespace clatter::shapes
