// Every shape's signed distance field: the nearest point of its surface. Each is exact, however thin a wall
// is. A mesh's is a search of its triangles, which takes memory for the surface alone.
#pragma once

#include <numbers>

#include "kernels/data/access.hpp"

namespace clatter::kernels {

/// A shape, with whatever describes it beyond its half extents.
struct ShapeView {
  ShapeKind kind;
  vec3 half;
  const FeatureEdge* feature_edges;
  const BvhNode* edge_nodes;
  const Triangle* triangles;
  const BvhNode* triangle_nodes;
};

CLATTER_KERNEL ShapeView view_of(Access<> s, const BodyModel& model) {
  if (is_simple(model.kind)) return {model.kind, model.half, nullptr, nullptr, nullptr, nullptr};
  const Voxelization& shape = s.model().voxelizations[model.voxelization];
  return {model.kind,
          model.half,
          s.model().feature_edges.data() + shape.first_feature_edge,
          s.model().nodes.data() + shape.first_edge_node,
          s.model().triangles.data() + shape.first_triangle,
          s.model().nodes.data() + shape.first_triangle_node};
}

struct Nearest {
  float distance;  // negative inside
  vec3 normal;     // outward; zero when nothing lies within the search's limit

  CLATTER_KERNEL bool found() const { return glm::dot(normal, normal) > 0; }
};

/// A particle in a hollow touches it in several places. Each later one lies in front of the earlier ones' planes.
struct Planes {
  int count = 0;
  float tolerance = 0;
  Nearest items[most_planes];

  CLATTER_KERNEL bool hide(const Nearest& other) const {
    for (int i = 0; i < count; ++i) {
      if (items[i].distance - other.distance * glm::dot(other.normal, items[i].normal) <= tolerance) return true;
    }
    return false;
  }
};

CLATTER_KERNEL vec3 positive_part(const vec3& v) {
  return {greater(v.x, 0.0F), greater(v.y, 0.0F), greater(v.z, 0.0F)};
}

CLATTER_KERNEL float box_distance(const vec3& point, const vec3& half) {
  const vec3 over = magnitude(point) - half;
  return norm(positive_part(over)) + lesser(largest(over), 0.0F);
}

/// For a surface that lies `radius` around a core, from whose nearest point `out` leads here.
CLATTER_KERNEL Nearest around(const vec3& out, float radius) {
  const float length = norm(out);
  return {length - radius, length > 0 ? out * (1 / length) : vec3(0, 1, 0)};
}

/// The unit vector from the y axis towards the point.
CLATTER_KERNEL vec3 radial_of(const vec3& point) {
  const float length = root(square(point.x) + square(point.z));
  return length > 0 ? vec3(point.x, 0, point.z) * (1 / length) : vec3(1, 0, 0);
}

CLATTER_KERNEL Nearest nearest_on_box(const vec3& point, const vec3& half) {
  const vec3 over = magnitude(point) - half;
  const vec3 side(sign_of(point.x), sign_of(point.y), sign_of(point.z));
  if (largest(over) > 0) return around(positive_part(over) * side, 0);
  return {largest(over), unit_axis(largest_axis(over)) * side};
}

CLATTER_KERNEL Nearest nearest_on_cylinder(const vec3& point, const vec3& half) {
  const vec3 radial = radial_of(point);
  const Nearest flat = nearest_on_box({glm::dot(point, radial), point.y, 0}, {half.x, half.y, runaway});
  return {flat.distance, radial * flat.normal.x + vec3(0, flat.normal.y, 0)};
}

/// A ball that sits in the hole rests on three points, a third of a turn apart.
CLATTER_KERNEL Nearest nearest_on_torus(const vec3& point, const vec3& half, int rank) {
  vec3 radial = radial_of(point);
  constexpr float sine = 0.8660254F;  // exact: of a third of a turn
  if (rank > 0) radial = radial * -0.5F + vec3(-radial.z, 0, radial.x) * (rank == 1 ? sine : -sine);
  return around(point - radial * (half.x - half.y), half.y);
}

/// `height` is that of the point over the triangle's plane. Only an edge that the point lies beyond can be nearest.
CLATTER_KERNEL Nearest nearest_on_triangle(const Triangle& triangle, const vec3& point, float height) {
  vec3 out(0);
  float least = runaway;
  const auto try_edge = [&](const vec3& start, const vec3& end) {
    const vec3 edge = end - start;
    const vec3 from = point - start;
    if (glm::dot(glm::cross(edge, from), triangle.normal) > 0) return;
    const vec3 off =
        from - edge * clamped(glm::dot(from, edge) / greater(glm::dot(edge, edge), negligible_square), 0.0F, 1.0F);
    if (glm::dot(off, off) >= least) return;
    least = glm::dot(off, off);
    out = off;
  };
  try_edge(triangle.a, triangle.b);
  try_edge(triangle.b, triangle.c);
  try_edge(triangle.c, triangle.a);
  const Nearest near =
      least == runaway || least == 0 ? Nearest{magnitude(height), triangle.normal * sign_of(height)} : around(out, 0);
  if (triangle.rounding > 0) return {near.distance - triangle.rounding, near.normal};
  return height < 0 ? Nearest{-near.distance, -near.normal} : near;
}

/// Trees are split in halves, so this covers any count that an int holds.
inline constexpr int deepest_tree = 32;

/// Calls visit(item) for the items of each leaf within `reach`, nearer boxes first. apart(number) is the square of the
/// distance to a node. `visit` may lower `reach`. It keeps no stack, which a GPU thread has little room for.
template <class Apart, class Visit>
CLATTER_KERNEL void walk_tree(const BvhNode* nodes, const Apart& apart, const float& reach, const Visit& visit) {
  int index = 0;
  int parent = 0;
  unsigned waiting = 0;  // a bit for each level, from this one up: whether the sibling is still to be searched
  for (;;) {
    for (float distance = apart(index); !(distance > square(reach));) {
      const BvhNode& node = nodes[index];
      for (int i = 0; i < node.count; ++i) visit(node.first + i);
      if (node.count > 0) break;
      const float left = apart(node.first);
      const float right = apart(node.first + 1);
      waiting = 2 * waiting + static_cast<unsigned>(!(greater(left, right) > square(reach)));
      parent = index;
      index = node.first + static_cast<int>(left >= right);
      distance = lesser(left, right);
    }
    if (waiting == 0) return;
    for (; waiting % 2 == 0; waiting /= 2) {
      index = parent;
      parent = (parent - 1) / 2;
    }
    --waiting;
    index += 2 * (index % 2) - 1;
  }
}

/// The same around a point.
template <class Visit>
CLATTER_KERNEL void search_tree(const BvhNode* nodes, const vec3& point, const float& reach, const Visit& visit) {
  const auto apart = [&](int index) {
    const vec3 out = positive_part(nodes[index].low - point) + positive_part(point - nodes[index].high);
    return glm::dot(out, out);
  };
  walk_tree(nodes, apart, reach, visit);
}

/// The angle that a triangle spans round one of its points, within a few degrees.
CLATTER_KERNEL float angle_at(const Triangle& triangle, const vec3& point, float tolerance) {
  constexpr float half_turn = std::numbers::pi_v<float>;
  const auto at_corner = [&](const vec3& corner, const vec3& one, const vec3& other) {
    const float cosine = glm::dot(one - corner, other - corner) / (norm(one - corner) * norm(other - corner));
    const float acute = root(2 * greater(1 - magnitude(cosine), 0.0F)) * (1 + (1 - magnitude(cosine)) / 9);
    return cosine < 0 ? half_turn - acute : acute;
  };
  if (norm(point - triangle.a) <= tolerance) return at_corner(triangle.a, triangle.b, triangle.c);
  if (norm(point - triangle.b) <= tolerance) return at_corner(triangle.b, triangle.c, triangle.a);
  return norm(point - triangle.c) <= tolerance ? at_corner(triangle.c, triangle.a, triangle.b) : half_turn;
}

/// Whether a point is outside, whose nearest is `foot` on an edge or a corner: by the normals that meet there, weighted
/// by their angles (Baerentzen and Aanaes 2005). Beside a sharp tip, the most squarely facing triangle can be a far
/// one.
CLATTER_KERNEL bool is_outside(const ShapeView& view, const vec3& point, const vec3& foot) {
  const float reach = nearest_triangle_tie * norm(point - foot) + float_rounding * largest(magnitude(foot));
  float vote = 0;
  search_tree(view.triangle_nodes, foot, reach, [&](int i) {
    const Triangle& triangle = view.triangles[i];
    if (triangle.rounding > 0 ||
        magnitude(nearest_on_triangle(triangle, foot, glm::dot(foot - triangle.a, triangle.normal)).distance) > reach)
      return;
    vote += angle_at(triangle, foot, reach) * glm::dot(point - foot, triangle.normal);
  });
  return vote > 0;
}

/// Where triangles share the nearest edge or corner, the one that faces the point most squarely tells inside from out.
/// With an `accuracy` below 1 it is much quicker, and the true distance may be that share of the one found.
CLATTER_CALLED Nearest nearest_on_mesh(const ShapeView& view, vec3 point, float limit, const Planes* known,
                                       float accuracy = 1) {
  Nearest best{limit, vec3(0)};
  float reach = limit;
  bool doubtful = false;
  search_tree(view.triangle_nodes, point, reach, [&](int i) {
    const Triangle& triangle = view.triangles[i];
    const float height = glm::dot(point - triangle.a, triangle.normal);
    if (magnitude(height) - triangle.rounding > reach) return;
    const Nearest near = nearest_on_triangle(triangle, point, height);
    const float squareness = magnitude(glm::dot(near.normal, triangle.normal));
    const float score = (triangle.rounding > 0 ? greater(near.distance, 0.0F) : magnitude(near.distance)) *
                        (1 + nearest_triangle_tie * (1 - squareness));
    // Once the point is known to be outside, a triangle that it lies behind is the far side of a wall.
    if (score > reach || (known != nullptr && (near.distance < 0 || known->hide(near)))) return;
    if (score == reach && near.distance >= best.distance) return;
    reach = score * accuracy;
    best = near;
    doubtful = near.distance < 0 && triangle.rounding == 0 && squareness < settled_cosine;
  });
  if (doubtful && is_outside(view, point, point - best.normal * best.distance)) return {-best.distance, -best.normal};
  return best;
}

CLATTER_CALLED Nearest nearest_on_clump(const ShapeView& view, vec3 point, float limit, const Planes* known) {
  Nearest best{limit, vec3(0)};
  float reach = limit;
  search_tree(view.edge_nodes, point, reach, [&](int i) {
    const Nearest near = around(point - view.feature_edges[i].ends[0], view.feature_edges[i].radius);
    if (near.distance >= best.distance || (known != nullptr && known->hide(near))) return;
    reach = greater(near.distance, 0.0F);
    best = near;
  });
  return best;
}

/// The nearest point that the `known` planes do not hide; it is null if there are none. Only a mesh or a clump gives
/// up at `limit`.
CLATTER_KERNEL Nearest nearest_on(const ShapeView& view, const vec3& point, float limit,
                                  const Planes* known = nullptr) {
  const vec3& half = view.half;
  switch (view.kind) {
    case ShapeKind::torus:
      return nearest_on_torus(point, half, known != nullptr ? known->count : 0);
    case ShapeKind::plane:
      return {point.y, {0, 1, 0}};
    case ShapeKind::box:
      return nearest_on_box(point, half);
    case ShapeKind::sphere:
      return around(point, half.x);
    case ShapeKind::capsule:
      return around(point - vec3(0, clamped(point.y, half.x - half.y, half.y - half.x), 0), half.x);
    case ShapeKind::cylinder:
      return nearest_on_cylinder(point, half);
    case ShapeKind::clump:
      return nearest_on_clump(view, point, limit, known);
    case ShapeKind::mesh:
      break;
  }
  return nearest_on_mesh(view, point, limit, known);
}

/// Adds the planes within `limit` of the point that `planes` still lacks.
CLATTER_CALLED void gather_planes(const ShapeView& view, vec3 point, float limit, Planes& planes) {
  while (planes.count < traits_of(view.kind).most_planes) {
    const Nearest near = nearest_on(view, point, limit, planes.count > 0 ? &planes : nullptr);
    if (near.distance >= limit || planes.hide(near)) return;
    planes.items[planes.count++] = near;
  }
}

/// The distance from a point in the frame of a box, a ball or a plane to its surface; negative inside.
/// Any other shape counts as the box around it.
CLATTER_KERNEL float field_distance(const BodyModel& model, const vec3& point) {
  if (model.kind == ShapeKind::plane) return point.y;
  if (model.kind == ShapeKind::sphere) return norm(point) - model.half.x;
  return box_distance(point, model.half);
}

}  // namespace clatter::kernels
