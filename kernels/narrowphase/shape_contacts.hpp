// Contacts between shapes of any kind, concave or not: one's particles against the other's field.
//
// A round shape is the particles along its core, so one direction finds everything. Shapes with edges are tested
// both ways. Their particles are small and touch the surface from inside: the centre of one then stays outside the
// other body under load, and the way to the nearest point is a sound normal even where faces are flush.
#pragma once

#include "kernels/geometry/distance.hpp"
#include "kernels/geometry/voxelize.hpp"
#include "kernels/narrowphase/candidates.hpp"

namespace clatter::kernels {

/// Edge e runs along axis e / 4. The first four hold all the corners.
CLATTER_KERNEL FeatureEdge box_edge(const vec3& half, int edge) {
  const vec3 along = unit_axis(edge / 4);
  const vec3 middle = unit_axis((edge / 4 + 1) % 3) * (edge % 2 == 0 ? -1.0F : 1.0F) +
                      unit_axis((edge / 4 + 2) % 3) * (edge % 4 < 2 ? -1.0F : 1.0F);
  return {{(middle - along) * half, (middle + along) * half},
          {middle - along, middle + along},
          0,
          edge < 4 ? FeatureEdge::line : FeatureEdge::edge};
}

/// The nodes that are still to be visited in a tree of feature edges, and in the search of one branch of it.
struct EdgeWorkspace {
  int tree[deepest_tree], branch[deepest_tree];
  Planes planes;  // of one particle
};

/// One direction of the search. It works in the field's frame.
class ParticleSearch {
 public:
  /// `flipped` says that the owner of the particles is the pair's second body.
  CLATTER_KERNEL ParticleSearch(Access<> s, const BodyModel& owner, const BodyModel& other, const PairFrame& pair_frame,
                                bool flipped, Candidates& found, Planes& planes)
      : own_(view_of(s, owner)),
        field_(view_of(s, other)),
        pair_frame_(pair_frame),
        flipped_(flipped),
        pose_(flipped ? pair_frame.pose.inverse() : pair_frame.pose),
        found_(found),
        planes_(planes),
        field_radius_(other.radius) {
    const Voxelization& shape = s.model().voxelizations[owner.voxelization];
    const bool box = owner.kind == ShapeKind::box;
    step_ = box ? largest(owner.half * 2.0F / vec3(shape.cells)) : shape.spacing;
    if (other.kind == ShapeKind::plane) return;
    step_ = lesser(step_, other.size / 2);
    inset_ = lesser(inset_slops * pair_frame.slop, box ? smallest(owner.half) : shape.most_inset);
  }

  /// Returns how far apart the two are at least, as far as these particles can tell.
  CLATTER_KERNEL float run(EdgeWorkspace& stacks) {
    if (own_.kind == ShapeKind::sphere) touch_particle(pose_.position, own_.half.x, vec3(0));
    if (own_.kind == ShapeKind::box) {
      for (int edge = 0; edge < box_edges; ++edge) walk(box_edge(own_.half, edge));
    }
    if (is_simple(own_.kind)) return clearance_;

    int* const stack = &stacks.tree[0];
    stack[0] = 0;
    for (int top = 1; top-- > 0;) {
      const BvhNode& node = own_.edge_nodes[stack[top]];
      const float radius = norm(node.high - node.low) / 2;
      const Nearest near = look_from(pose_.apply((node.low + node.high) * 0.5F), radius);
      if (near.distance - radius > pair_frame_.margin) continue;
      // Of a branch of the tree that is far away for its size, only the foremost particle can touch in this collision
      // step.
      if (own_.kind == ShapeKind::mesh && near.found() && near.distance > far_branch_radii * radius) {
        clearance_ = lesser(clearance_, near.distance - radius);
        walk(own_.feature_edges[foremost(stack[top], -(near.normal * pose_.axes), &stacks.branch[0])]);
        continue;
      }
      for (int i = 0; i < node.count; ++i) walk(own_.feature_edges[node.first + i]);
      if (node.count > 0) continue;
      stack[top++] = node.first + 1;
      stack[top++] = node.first;
    }
    return clearance_;
  }

 private:
  /// A feature edge as it lies in the field's frame. A circle is start + u cos + v sin, and a line start + u t.
  struct Path {
    const FeatureEdge& feature;
    vec3 start, u, v;
    float radius;
    float speed;  // its length, or more
  };

  struct Probe {
    float t;
    vec3 point, direction;
    Nearest near;
    float gap, slope;
  };

  /// One look-up can reject all the particles within `radius` of the point. The distance is never too large, and
  /// the normal is rough, or zero.
  CLATTER_KERNEL Nearest look_from(const vec3& centre, float radius) {
    Nearest near{centre.y, {0, 1, 0}};
    if (field_.kind != ShapeKind::plane) near = {box_distance(centre, field_.half), vec3(0)};
    if (near.distance - radius <= pair_frame_.margin && radius < field_radius_) {
      const float limit = radius + rough_look_margins * pair_frame_.margin;
      near = field_.kind == ShapeKind::mesh ? nearest_on_mesh(field_, centre, limit, nullptr, rough_accuracy)
                                            : nearest_on(field_, centre, limit);
      if (field_.kind == ShapeKind::mesh && near.found()) near.distance *= rough_accuracy;
    }
    if (near.distance - radius > pair_frame_.margin) clearance_ = lesser(clearance_, near.distance - radius);
    return near;
  }

  /// The feature edge under a node that reaches furthest in a direction of the owner's frame.
  CLATTER_KERNEL int foremost(int root_node, const vec3& direction, int* stack) const {
    stack[0] = root_node;
    int best = 0;
    float furthest = -runaway;
    for (int top = 1; top-- > 0;) {
      const BvhNode& node = own_.edge_nodes[stack[top]];
      if (glm::dot(node.low, direction) + glm::dot(node.high - node.low, positive_part(direction)) <= furthest)
        continue;
      for (int i = node.first; i < node.first + node.count; ++i) {
        if (own_.feature_edges[i].kind == FeatureEdge::edge && furthest > -runaway)
          continue;  // its ends are particles too
        const float reach = own_.feature_edges[i].kind == FeatureEdge::edge
                                ? -runaway / 2
                                : glm::dot(own_.feature_edges[i].ends[0], direction);
        best = select(reach > furthest, i, best);
        furthest = greater(reach, furthest);
      }
      if (node.count > 0) continue;
      stack[top++] = node.first + 1;
      stack[top++] = node.first;
    }
    return best;
  }

  /// `outward` is that of the particle's own surface, which must not face away from the other.
  CLATTER_KERNEL void add(const vec3& centre, float radius, const vec3& normal, float gap, const vec3& outward,
                          const vec3& bend) {
    const float facing = glm::dot(outward, normal);
    if (gap > pair_frame_.margin ||
        (facing > 0 && square(facing) > facing_away_cosine_squared * glm::dot(outward, outward)))
      return;
    if (flipped_) {
      found_.add({pair_frame_.pose.apply(centre - normal * (radius + gap)), -(pair_frame_.pose.axes * normal), bend,
                  gap, radius, 1});
    } else {
      found_.add({centre - normal * radius, normal, bend, gap, radius, 0});
    }
  }

  CLATTER_KERNEL vec3 velocity_at(const vec3& point) const {
    if (!flipped_) return pair_frame_.velocity + glm::cross(pair_frame_.angular_velocity, point - pose_.position);
    return -(pose_.axes * pair_frame_.velocity) - glm::cross(pose_.axes * pair_frame_.angular_velocity, point);
  }

  /// A fast particle is looked at where it will first touch, or pass: the planes here might block a free path.
  CLATTER_CALLED void touch_particle(vec3 centre, float radius, vec3 outward) {
    const float limit = radius + pair_frame_.margin;
    Nearest near = nearest_on(field_, centre, limit);
    clearance_ = lesser(clearance_, near.distance - radius);
    if (near.distance >= limit) return;

    const vec3 velocity = own_.kind == ShapeKind::sphere ? pair_frame_.velocity : velocity_at(centre);
    float time = 0;
    for (int step = 0; step < advance_steps && near.distance - radius > pair_frame_.slop; ++step) {
      const float closing = -glm::dot(near.normal, velocity);
      if (closing * (pair_frame_.horizon - time) <= near.distance - radius) break;
      const float later = time + (near.distance - radius) / closing;
      const Nearest next = nearest_on(field_, centre + velocity * later, limit + pair_frame_.margin);
      if (!next.found() || next.distance - radius - glm::dot(next.normal, velocity) * later < 0) break;
      time = later;
      near = next;
    }

    Planes& planes = planes_;
    planes.count = 0;
    planes.tolerance = pair_frame_.slop * hidden_plane_slops;
    planes.items[planes.count++] = near;
    if (is_round(own_.kind)) gather_planes(field_, centre + velocity * time, limit, planes);
    for (int i = 0; i < planes.count; ++i) {
      const Nearest& plane = planes.items[i];
      const float gap = plane.distance - radius - glm::dot(plane.normal, velocity) * time;
      if (time == 0 || gap > -pair_frame_.slop) add(centre, radius, plane.normal, gap, outward, vec3(0));
    }
  }

  CLATTER_KERNEL Probe probe(const Path& path, float t) const {
    Probe here{.t = t, .point = path.start + path.u * t, .direction = path.v, .near = {}, .gap = 0, .slope = 0};
    if (path.feature.kind == FeatureEdge::circle) {  // each half by the tangent of half the angle
      const float tangent = t < 0.5F ? 4 * t - 1 : 4 * t - 3;
      const float scale = (t < 0.5F ? 1.0F : -1.0F) / (1 + square(tangent));
      const float cosine = (1 - square(tangent)) * scale;
      const float sine = 2 * tangent * scale;
      here.point = path.start + (path.u * cosine + path.v * sine) * (path.speed / 8);
      here.direction = path.v * cosine - path.u * sine;
    }
    here.near = nearest_on(field_, here.point, path.radius + pair_frame_.margin + 2 * step_);
    here.gap = here.near.distance - path.radius;
    here.slope = glm::dot(here.near.normal, here.direction);
    return here;
  }

  /// Closes in on the place between two particles where the slope is `target`. Where the field turns a corner
  /// there, the normal is the blend of those on both sides that is square to the feature edge.
  CLATTER_KERNEL Probe refine(const Path& path, Probe low, Probe high, float target) const {
    const auto excess = [&](const Probe& at) { return (at.slope - target) * magnitude(at.near.distance); };
    for (int step = 0; step < refine_steps; ++step) {
      const float rise = excess(high) - excess(low);
      const float share =
          step % 3 == 2 || rise <= 0 ? 0.5F : clamped(-excess(low) / rise, least_refine_share, most_refine_share);
      const Probe middle = probe(path, low.t + (high.t - low.t) * share);
      if (magnitude(middle.slope - target) < level_slope) return middle;
      (middle.slope < target ? low : high) = middle;
    }
    Probe best = low.gap < high.gap ? low : high;
    const float share = (target - low.slope) / (high.slope - low.slope);
    best.near.normal = low.near.normal + (high.near.normal - low.near.normal) * share;
    return best;
  }

  CLATTER_KERNEL vec3 outward_at(const Path& path, const Probe& at) const {
    const FeatureEdge& feature = path.feature;
    if (feature.kind != FeatureEdge::circle)
      return pose_.axes * (feature.outward[0] + (feature.outward[1] - feature.outward[0]) * at.t);
    return (at.point - path.start) * (feature.outward[0].x * 8 / path.speed) + pose_.axes[1] * feature.outward[0].y;
  }

  /// The cosine by which a circle stands on its rim, as a wheel does; zero for a line.
  CLATTER_KERNEL static float uprightness(const Path& path, const Probe& at) {
    if (path.feature.kind != FeatureEdge::circle) return 0;
    return glm::dot(path.start - at.point, at.near.normal) * (8 / path.speed);
  }

  CLATTER_KERNEL void touch_between(const Path& path, const Probe& from, const Probe& to) {
    const bool lies = uprightness(path, from) < upright_cosine;
    const bool circle = path.feature.kind == FeatureEdge::circle;
    const bool from_flat = magnitude(from.slope) < flat_slope;
    const bool to_flat = magnitude(to.slope) < flat_slope;
    if (to_flat && (lies || field_.kind == ShapeKind::mesh))
      add(to.point, path.radius, to.near.normal, to.gap, outward_at(path, to), vec3(0));
    if (path.feature.kind == FeatureEdge::shaft && (from_flat || to_flat) && from.slope * to.slope >= 0) return;

    const float tolerance = circle && !lies ? 0.0F : level_slope;
    const bool leaves = from_flat && to.slope > 2 * flat_slope && from.slope > -tolerance;
    const bool enters = to_flat && from.slope < -2 * flat_slope && to.slope < tolerance;
    const bool border = lies && (leaves || enters);  // of a face that the feature edge lies on
    if (!border && !(from.slope < 0 && to.slope >= 0 && (circle || !from_flat || !to_flat))) return;

    const Probe at = refine(path, from, to, border ? select(leaves, flat_slope, -flat_slope) : 0.0F);
    const vec3 sideways = across(at.near.normal, at.direction);
    if (glm::dot(sideways, sideways) < piercing_sine_squared) return;
    const vec3 normal = border ? select(leaves, from.near.normal, to.near.normal) : sideways / norm(sideways);
    const float cosine = uprightness(path, at);
    const bool rolls = cosine >= upright_cosine && !is_round(field_.kind);
    add(at.point, path.radius, normal, at.gap, outward_at(path, at),
        rolls ? (at.direction * pose_.axes) * root(path.speed / (8 * cosine)) : vec3(0));
  }

  CLATTER_CALLED void walk(const FeatureEdge& feature) {
    if (feature.kind == FeatureEdge::shaft && field_.kind != ShapeKind::cylinder)
      return;  // any other has edges to test
    if (feature.kind == FeatureEdge::edge && field_.kind == ShapeKind::plane) return;
    const vec3 low = feature.ends[0] - feature.outward[0] * inset_;
    const vec3 high = feature.ends[1] - feature.outward[1] * inset_;
    const float radius = feature.outward[0] == vec3(0) ? feature.radius : inset_;
    Path path{feature, pose_.apply(low), pose_.axes * (high - low), vec3(0), radius, norm(high - low)};
    float step = step_;
    if (feature.kind == FeatureEdge::circle) {
      path.start = pose_.position + pose_.axes[1] * low.y;
      path.u = pose_.axes[0];
      path.v = pose_.axes[2];
      path.speed = 8 * low.x;
      step = lesser(step, path.speed / least_circle_steps);
    } else {
      if (path.speed > 0 &&
          look_from(path.start + path.u * 0.5F, path.speed / 2 + radius).distance - (path.speed / 2 + radius) >
              pair_frame_.margin)
        return;
      for (int end = 0; feature.kind == FeatureEdge::line && end < (path.speed > 0 ? 2 : 1); ++end)
        touch_particle(end == 0 ? path.start : path.start + path.u, radius, pose_.axes * feature.outward[end]);
      if (path.speed == 0 || field_.kind == ShapeKind::plane) return;
      path.v = path.u / path.speed;
    }

    march(path, step);
  }

  /// Goes from particle to particle, and skips those that the field says are far.
  CLATTER_KERNEL void march(const Path& path, float step) {
    step = greater(step, path.speed / most_edge_steps);
    for (Probe from = probe(path, 0); from.t < 1;) {
      const float t = lesser(from.t + greater(step, from.gap - pair_frame_.margin) / path.speed, 1.0F);
      const Probe to = probe(path, t);
      const float least = (from.gap + to.gap - (t - from.t) * path.speed) / 2;
      clearance_ = lesser(clearance_, least);
      if (least < pair_frame_.margin && from.near.found() && to.near.found()) touch_between(path, from, to);
      from = to;
    }
  }

  ShapeView own_, field_;
  const PairFrame& pair_frame_;
  bool flipped_;
  Pose pose_;  // of the owner
  Candidates& found_;
  Planes& planes_;

  float field_radius_;
  float step_ = 0, inset_ = 0;
  float clearance_ = runaway;
};

/// Called, so that the two directions use the same stack.
CLATTER_CALLED float search_one_way(Access<> s, const BodyModel& owner, const BodyModel& other,
                                    const PairFrame& pair_frame, bool flipped, Candidates& found,
                                    EdgeWorkspace& stacks) {
  return ParticleSearch(s, owner, other, pair_frame, flipped, found, stacks.planes).run(stacks);
}

/// Returns how far apart the two are at least.
CLATTER_KERNEL float touch_shapes(Access<> s, const BodyModel& first, const BodyModel& second,
                                  const PairFrame& pair_frame, Candidates& found, EdgeWorkspace& stacks) {
  const float apart = field_distance(second, pair_frame.pose.position) - first.radius;
  if (apart > pair_frame.margin) return apart;
  const float clearance = search_one_way(s, first, second, pair_frame, false, found, stacks);
  if (is_round(first.kind) || second.kind == ShapeKind::plane) return clearance;
  return lesser(clearance, search_one_way(s, second, first, pair_frame, true, found, stacks));
}

}  // namespace clatter::kernels
