#include "shapes/probes.hpp"


#include "kernels/geometry/probe_touch.hpp"
#include "shapes/surfaces.hpp"

namespace clatter::shapes {
namespace {

using kernels::FeatureEdge;
using kernels::Probe;
using kernels::ProbeKind;

Probe probe_at(ProbeKind kind, const Vec3& anchor, const Vec3& outward, double radius, double area) {
  return {anchor, static_cast<float>(radius), outward, static_cast<float>(area), glm::vec3(0), kind, glm::vec3(0)};
}

/// An odd number, so that what lies across the middle of the edge is not shared by two.
void cover_edge(const FeatureEdge& edge, double spacing, double radius, double area, std::vector<Probe>& probes) {
  const int count = 2 * static_cast<int>(glm::distance(edge.ends[0], edge.ends[1]) / spacing / 2) + 1;
  const auto pieces = static_cast<float>(count);
  for (int i = 0; i < count; ++i) {
    const float share = (static_cast<float>(i) + 0.5F) / pieces;
    Probe& slider = probes.emplace_back(probe_at(ProbeKind::slider, glm::mix(edge.ends[0], edge.ends[1], share), glm::mix(edge.outward[0], edge.outward[1], share), radius, area));
    slider.span = (edge.ends[1] - edge.ends[0]) / (2 * pieces);
    slider.outward_span = (edge.outward[1] - edge.outward[0]) / (2 * pieces);
  }
}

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
      probes.push_back(probe_at(ProbeKind::face, {point.x * mean, side * half.y, point.y * mean}, {0, side, 0}, std::min(radius, half.x - mean), face_area * (2 * ring + 1) / (rings * rings * count)));
  }
}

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
      probes.push_back(probe_at(ProbeKind::face, Vec3(triangle.a) + (u * i + v * j) / static_cast<double>(count), sheet ? glm::vec3(0) : triangle.normal, sheet ? triangle.rounding : radius, area / (count * count)));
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
    if (kernels::nearest_on(solid.view(), probe.anchor - probe.outward * probe.radius, limit).distance < -probe.radius * least_fit_share) break;
  }
}

void cover_mesh(const Solid& solid, double spacing, double radius, std::vector<Probe>& probes) {
  const double edge_spacing = std::min(spacing, 2 * kernels::largest(solid.geometry.half) / edge_probe_cells);
  for (const FeatureEdge& feature : solid.feature_edges) {
    const double own = feature.radius > 0 ? feature.radius : radius;
    if (feature.kind == FeatureEdge::edge) cover_edge(feature, edge_spacing, own, edge_probe_area, probes);
    if (feature.kind == FeatureEdge::line) probes.push_back(probe_at(ProbeKind::point, feature.ends[0], feature.outward[0], own, edge_probe_area));
  }
  cover_faces(solid, spacing, radius, probes);
  for (Probe& probe : probes) fit(solid, probe);
}

void cover_primitive(const Solid& solid, double radius, std::vector<Probe>& probes) { const double along_axis = 2 * std::max(solid.geometry.half.x, solid.geometry.half.y / edge_probe_cells);
 for (const FeatureEdge& feature : solid.feature_edges) { const bool rim = feature.outward[0] != glm::vec3(0);
    if (feature.kind == FeatureEdge::circle) {
      probes.push_back(probe_at(ProbeKind::arc, feature.ends[0], feature.outward[0], rim ? radius : feature.radius, rim ? rim_probe_area : 1));
      if (rim) cover_disc(solid.geometry.half, feature.outward[0].y, radius, probes);
    } else if (feature.kind == FeatureEdge::shaft) {
      const auto first = std::ssize(probes);
cover_edge(feature, along_axis, feature.radius, edge_probe_area, probes);
for (Probe& probe : std::span(probes).subspan(first)) probe.kind = ProbeKind::shaft;
    } else {
      probes.push_back(probe_at(ProbeKind::ball, feature.ends[0], Vec3(0), feature.radius, 1));
      if (feature.ends[0] == feature.ends[1]) continue;
      probes.push_back(probe_at(ProbeKind::ball, feature.ends[1], Vec3(0), feature.radius, 1));
      cover_edge(feature, along_axis, feature.radius, 1, probes);
    }
  }
}

void plant_tree(Probes& set) {
  constexpr int leaf_size = 8;
  set.nodes = tree_over(set.probes, [](const Probe& probe) {
    Extent box;
    const double radius = probe.outward == glm::vec3(0) ? probe.radius : 0;
    for (const float end : {-1.0F, 1.0F}) {
      if (probe.kind == ProbeKind::arc) box.include({probe.anchor.x * end, probe.anchor.y, probe.anchor.x * end}, radius);
      box.include(probe.anchor + probe.span * end, radius);
    }
    return box;
  }, leaf_size);
}

Probes cover(const Solid& solid, std::optional<double> spacing) {
  Probes set;
  const bool mesh = solid.geometry.kind == kernels::ShapeKind::mesh;
  const double wall = mesh ? solid.wall : solid.geometry.thickness;
  const double radius = std::min(most_inset_share * wall, kernels::probe_slops * kernels::slop_share * solid.geometry.size());
  set.record.wall = static_cast<float>(wall);
  if (mesh) {
    cover_mesh(solid, spacing.value_or(2 * kernels::largest(solid.geometry.half) / face_probe_cells), radius, set.probes);
    sample_field(solid, set);
  } else {
    cover_primitive(solid, radius, set.probes);
  }
  plant_tree(set);
{int k[6]={}; long tr=0; for(auto&p:set.probes)k[(int)p.kind]++; for(auto&b:set.bricks)tr+=__builtin_popcountll(b.trusted); if(getenv("DBG"))printf("tri %zu pts %d face %d slid %d size %.1f wall %.1f cell %.2f bricks %zu trusted %.2f\n",solid.triangles.size(),k[0],k[1],k[3],solid.geometry.size()*1e3,wall*1e3,set.record.field.cell*1e3,set.bricks.size(),tr/64./set.bricks.size());} //DBG
  return set;
}

}  // namespace

std::shared_ptr<const Probes> probes_of(const std::shared_ptr<const Solid>& solid, std::optional<double> spacing) {
  std::call_once(solid->probed, [&] { solid->probes = std::make_shared<const Probes>(cover(*solid, spacing)); });
  return solid->probes;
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
      if (corner[axis] < 0) cover_edge({{corner, next}, {corner, next}, 0, FeatureEdge::edge}, 2.0 / cells, radius, edge_probe_area / 2, set.probes);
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
