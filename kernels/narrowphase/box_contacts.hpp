// Contacts of a box with a box or a plane: each side's particles against the other's field.
//
// Between convex shapes no particle inside a face can be deeper than those around it, so only the particles
// on edges are tested. Where an edge leaves the other face between two particles, the contact moves along the
// edge to that place. The result is therefore as exact at a coarse spacing as at a fine one.
#pragma once

#include "kernels/geometry/voxelize.hpp"
#include "kernels/narrowphase/box_normal.hpp"

namespace clatter::kernels {

/// One face of a box (or a plane), seen along the patch's normal.
struct Face {
  vec3 outward, u, v;    // unit axes of the body's frame
  float height;          // along `outward`
  float half_u, half_v;  // how far it reaches
  vec3 ray;              // the normal, leaving the face
  float slant;           // 1 / (ray . outward)

  /// (u, v) of the point under `point`, and how far along the ray `point` lies.
  CLATTER_KERNEL vec3 project(const vec3& point) const {
    const float gap = (glm::dot(point, outward) - height) * slant;
    const vec3 foot = point - ray * gap;
    return {glm::dot(foot, u), glm::dot(foot, v), gap};
  }
  /// The same for the points of a voxelization that is scaled by `half` and placed at `pose`, as one map.
  CLATTER_KERNEL Pose projection(const Pose& pose, const vec3& half) const {
    Face through_origin = *this;
    through_origin.height = 0;
    const auto column = [&](int k) { return through_origin.project(pose.axes[k] * half[k]); };
    return {mat3(column(0), column(1), column(2)), project(pose.position)};
  }
  CLATTER_KERNEL vec3 point_at(float at_u, float at_v) const { return outward * height + u * at_u + v * at_v; }
  /// One bit for each side of the face that a projected point lies beyond.
  CLATTER_KERNEL unsigned beyond(const vec3& p) const {
    return static_cast<unsigned>(p.x > half_u) | static_cast<unsigned>(p.x < -half_u) << 1U |
           static_cast<unsigned>(p.y > half_v) << 2U | static_cast<unsigned>(p.y < -half_v) << 3U;
  }
};

CLATTER_KERNEL Face face_towards(const BodyModel& model, const vec3& ray) {
  const int axis = largest_axis(magnitude(ray));
  const vec3 half = model.kind == ShapeKind::plane ? vec3(runaway, 0, runaway) : model.half;
  const vec3 outward = unit_axis(axis) * sign_of(ray[axis]);
  const vec3 u = unit_axis((axis + 1) % 3);
  const vec3 v = unit_axis((axis + 2) % 3);
  return {outward, u, v, half[axis], glm::dot(half, u), glm::dot(half, v), ray, 1 / glm::dot(ray, outward)};
}

/// Narrows [enter, leave] to where start + t (end - start) lies within +-half.
CLATTER_KERNEL void clip(float start, float end, float half, float& enter, float& leave) {
  if (magnitude(start) > half) enter = greater(enter, (sign_of(start) * half - start) / (end - start));
  if (magnitude(end) > half) leave = lesser(leave, (sign_of(end) * half - start) / (end - start));
}

/// A particle, and where it lies over the face.
struct ClipVertex {
  vec3 particle, projected;
  unsigned beyond;  // Face::beyond, and one more bit if it is too far above

  CLATTER_KERNEL ClipVertex towards(const ClipVertex& other, float share) const {
    return {particle + (other.particle - particle) * share, projected + (other.projected - projected) * share, 0};
  }
};

/// Keeps the first and the last contact along each edge; those between them would add nothing.
class EdgeWalk {
 public:
  CLATTER_KERNEL EdgeWalk(const Face& face, const Pose& pose, const vec3& half, float margin, Manifold& manifold)
      : face_(face), projection_(face.projection(pose, half)), half_(half), margin_(margin), manifold_(manifold) {}

  /// A cluster is straight, so only its two end particles need testing.
  CLATTER_KERNEL void walk(const vec3* particles, int count) {
    const ClipVertex from = vertex_at(particles[0]);
    const ClipVertex to = vertex_at(particles[count - 1]);
    if ((from.beyond | to.beyond) == 0) {
      if (found_ == 0) touch(from);
      touch(to);
    } else if ((from.beyond & to.beyond) == 0) {
      cross_border(from, to);
    }
  }

  CLATTER_KERNEL void end_edge() {
    if (found_ > 1) add(last_);
    found_ = 0;
  }

 private:
  CLATTER_KERNEL ClipVertex vertex_at(const vec3& particle) const {
    const vec3 projected = projection_.apply(particle);
    return {particle, projected, face_.beyond(projected) | static_cast<unsigned>(projected.z > margin_) << 4U};
  }

  CLATTER_KERNEL void cross_border(const ClipVertex& from, const ClipVertex& to) {
    float enter = 0;
    float leave = 1;
    clip(from.projected.x, to.projected.x, face_.half_u, enter, leave);
    clip(from.projected.y, to.projected.y, face_.half_v, enter, leave);
    if (enter > leave) return;
    touch(from.towards(to, enter));
    touch(from.towards(to, leave));
  }

  CLATTER_KERNEL void touch(const ClipVertex& vertex) {
    if (vertex.projected.z > margin_) return;
    if (found_++ == 0) add(vertex);
    last_ = vertex;
  }

  CLATTER_KERNEL void add(const ClipVertex& vertex) {
    manifold_.add(
        {vertex.particle * half_, face_.point_at(vertex.projected.x, vertex.projected.y), vertex.projected.z});
  }

  Face face_;
  Pose projection_;
  vec3 half_;
  float margin_;
  Manifold& manifold_;
  int found_ = 0;
  ClipVertex last_{};
};

/// Tests the particles around the owner's nearest face, and then the corners of the other's.
/// `pose` takes the owner's frame to the other's, in which `manifold.normal` is given.
CLATTER_KERNEL void touch_faces(Access<> s, const BodyModel& owner, const BodyModel& other, const Pose& pose,
                                const PairFrame& pair_frame, Manifold& manifold) {
  const Face exact = face_towards(other, manifold.normal);
  const Face own = face_towards(owner, -(manifold.normal * pose.axes));
  Face face = exact;  // a little wider, so that an edge flush with its border counts as inside
  face.half_u += pair_frame.slop * face_border_slops;
  face.half_v += pair_frame.slop * face_border_slops;

  const int own_axis = largest_axis(magnitude(own.outward));
  const unsigned own_bit = face_bit(own_axis, own.outward[own_axis] > 0);
  const Voxelization& shape = s.model().voxelizations[owner.voxelization];
  EdgeWalk walk(face, pose, owner.half, pair_frame.margin, manifold);
  int edge = -1;
  for (int c = 0; c < shape.cluster_count; ++c) {
    const Cluster& cluster = s.model().clusters[shape.first_cluster + c];
    if ((cluster.faces & own_bit) == 0) continue;
    if (cluster.edge != edge) walk.end_edge();
    edge = cluster.edge;
    walk.walk(s.model().edge_particles.data() + cluster.first, cluster.count);
  }
  walk.end_edge();

  if (other.kind == ShapeKind::plane) return;
  const Pose back = pose.inverse();
  for (int corner = 0; corner < 4; ++corner) {
    const vec3 particle =
        exact.point_at(corner % 2 == 0 ? -exact.half_u : exact.half_u, corner < 2 ? -exact.half_v : exact.half_v);
    const vec3 projected = own.project(back.apply(particle));
    if (own.beyond(projected) == 0 && projected.z <= pair_frame.margin)
      manifold.add({own.point_at(projected.x, projected.y), particle, projected.z});
  }
}

CLATTER_KERNEL void touch_plane(Access<> s, const BodyModel& box, const BodyModel& plane, const PairFrame& pair_frame,
                                Manifold& manifold) {
  manifold.normal = {0, 1, 0};
  manifold.clearance =
      pair_frame.pose.position.y - glm::dot(magnitude(manifold.normal * pair_frame.pose.axes), box.half);
  if (manifold.clearance <= pair_frame.margin) touch_faces(s, box, plane, pair_frame.pose, pair_frame, manifold);
}

CLATTER_KERNEL void touch_boxes(Access<> s, const BodyModel& first, const BodyModel& second,
                                const PairFrame& pair_frame, int last_feature, Axis (&axes)[separating_axes],
                                Manifold& manifold) {
  const BoxNormal chosen = choose_box_normal(pair_frame, first.half, second.half, last_feature, axes);
  manifold.clearance = chosen.clearance;
  if (!chosen.found) return;
  const Axis& axis = chosen.axis;

  // Look at them where they will first touch: a fast body may not yet be over the face that it will hit.
  Pose pose = pair_frame.pose;
  const float closing = -glm::dot(axis.normal, pair_frame.velocity);
  if (axis.gap > pair_frame.slop && closing * pair_frame.horizon > axis.gap)
    pose.position += pair_frame.velocity * (axis.gap / closing);

  // The field is that of the body whose face lies squarer to the normal.
  const vec3 first_normal = -(axis.normal * pose.axes);
  const int index = axis.feature / 2;
  const bool flipped = index < 6 ? index >= 3 : largest(magnitude(first_normal)) > largest(magnitude(axis.normal));
  manifold.feature = axis.feature;
  manifold.flipped = static_cast<int>(flipped);
  manifold.normal = flipped ? first_normal : axis.normal;
  if (flipped && index < 6) manifold.normal = unit_axis(index - 3) * sign_of(first_normal[index - 3]);
  touch_faces(s, flipped ? second : first, flipped ? first : second, flipped ? pose.inverse() : pose, pair_frame,
              manifold);
}

}  // namespace clatter::kernels
