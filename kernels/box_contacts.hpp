// Contacts of a box with a box or a plane: each side's particles against the other's field.
//
// Between convex shapes no particle inside a face can be deeper than those around it, so only the particles
// on edges are tested. Where an edge leaves the other face between two particles, the contact moves along the
// edge to that place. The result is therefore as exact at a coarse spacing as at a fine one.
#pragma once

#include "kernels/box_normal.hpp"
#include "kernels/voxelize.hpp"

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

/// Keeps the first and the last contact along each edge; those between them would add nothing.
class EdgeWalk {
 public:
  CLATTER_KERNEL EdgeWalk(const Face& face, float margin, Contacts& contacts)
      : face_(face), margin_(margin), contacts_(contacts) {}

  CLATTER_KERNEL void step(const vec3& from, const vec3& to, const vec3& seen_from, const vec3& seen_to) {
    if (seen_from.z > margin_ && seen_to.z > margin_) return;
    const unsigned from_beyond = face_.beyond(seen_from);
    const unsigned to_beyond = face_.beyond(seen_to);
    if ((from_beyond & to_beyond) != 0) return;
    if ((from_beyond | to_beyond) == 0) {
      if (found_ == 0) touch(from, seen_from);
      touch(to, seen_to);
      return;
    }
    float enter = 0;
    float leave = 1;
    clip(seen_from.x, seen_to.x, face_.half_u, enter, leave);
    clip(seen_from.y, seen_to.y, face_.half_v, enter, leave);
    if (enter > leave) return;
    touch(from + (to - from) * enter, seen_from + (seen_to - seen_from) * enter);
    touch(from + (to - from) * leave, seen_from + (seen_to - seen_from) * leave);
  }

  CLATTER_KERNEL void end_edge() {
    if (found_ > 1) contacts_.add({last_, face_.point_at(last_seen_.x, last_seen_.y), last_seen_.z});
    found_ = 0;
  }

 private:
  CLATTER_KERNEL void touch(const vec3& particle, const vec3& seen) {
    if (seen.z > margin_) return;
    if (found_++ == 0) contacts_.add({particle, face_.point_at(seen.x, seen.y), seen.z});
    last_ = particle;
    last_seen_ = seen;
  }

  const Face& face_;
  float margin_;
  Contacts& contacts_;
  int found_ = 0;
  vec3 last_{0}, last_seen_{0};
};

/// Tests the particles around the owner's nearest face, and then the corners of the other's.
/// `pose` takes the owner's frame to the other's, in which `contacts.normal` is given.
CLATTER_KERNEL void touch_faces(const State& s, const BodyModel& owner, const BodyModel& other, const Pose& pose,
                                const Encounter& encounter, Contacts& contacts) {
  const Face exact = face_towards(other, contacts.normal);
  const Face own = face_towards(owner, -(contacts.normal * pose.axes));
  Face face = exact;  // a little wider, so that an edge flush with its border counts as inside
  face.half_u += encounter.slop / 4;
  face.half_v += encounter.slop / 4;

  const int own_axis = largest_axis(magnitude(own.outward));
  const unsigned own_bit = face_bit(own_axis, own.outward[own_axis] > 0);
  const Voxelization& shape = s.voxelizations[owner.voxelization];
  EdgeWalk walk(face, encounter.margin, contacts);
  int edge = -1;
  for (int c = 0; c < shape.cluster_count; ++c) {
    const Cluster& cluster = s.clusters[shape.first_cluster + c];
    if ((cluster.faces & own_bit) == 0) continue;
    const float reach = norm(cluster.span * owner.half) + encounter.margin;
    if (field_distance(other, pose.apply(cluster.centre * owner.half)) > reach) continue;
    if (cluster.edge != edge) walk.end_edge();
    edge = cluster.edge;
    vec3 from = s.edge_particles[cluster.first] * owner.half;
    vec3 seen_from = face.project(pose.apply(from));
    for (int i = 1; i < cluster.count; ++i) {
      const vec3 to = s.edge_particles[cluster.first + i] * owner.half;
      const vec3 seen_to = face.project(pose.apply(to));
      walk.step(from, to, seen_from, seen_to);
      from = to;
      seen_from = seen_to;
    }
  }
  walk.end_edge();

  if (other.kind == ShapeKind::plane) return;
  const Pose back = pose.inverse();
  for (int corner = 0; corner < 4; ++corner) {
    const vec3 particle =
        exact.point_at(corner % 2 == 0 ? -exact.half_u : exact.half_u, corner < 2 ? -exact.half_v : exact.half_v);
    const vec3 seen = own.project(back.apply(particle));
    if (own.beyond(seen) == 0 && seen.z <= encounter.margin)
      contacts.add({own.point_at(seen.x, seen.y), particle, seen.z});
  }
}

CLATTER_KERNEL void touch_plane(const State& s, const BodyModel& box, const BodyModel& plane,
                                const Encounter& encounter, Contacts& contacts) {
  contacts.normal = {0, 1, 0};
  contacts.clearance = encounter.pose.position.y - glm::dot(magnitude(contacts.normal * encounter.pose.axes), box.half);
  if (contacts.clearance <= encounter.margin) touch_faces(s, box, plane, encounter.pose, encounter, contacts);
}

CLATTER_KERNEL void touch_boxes(const State& s, const BodyModel& first, const BodyModel& second,
                                const Encounter& encounter, int last_feature, Contacts& contacts) {
  const BoxNormal chosen = choose_box_normal(encounter, first.half, second.half, last_feature);
  contacts.clearance = chosen.clearance;
  if (!chosen.found) return;
  const Axis& axis = chosen.axis;

  // Look at them where they will first touch: a fast body may not yet be over the face that it will hit.
  Pose pose = encounter.pose;
  const float closing = -glm::dot(axis.normal, encounter.velocity);
  if (axis.gap > encounter.slop && closing * encounter.horizon > axis.gap)
    pose.position += encounter.velocity * (axis.gap / closing);

  // The field is that of the body whose face lies squarer to the normal.
  const vec3 first_normal = -(axis.normal * pose.axes);
  const int index = axis.feature / 2;
  const bool flipped = index < 6 ? index >= 3 : largest(magnitude(first_normal)) > largest(magnitude(axis.normal));
  contacts.feature = axis.feature;
  contacts.flipped = static_cast<int>(flipped);
  contacts.normal = flipped ? first_normal : axis.normal;
  if (flipped && index < 6) contacts.normal = unit_axis(index - 3) * sign_of(first_normal[index - 3]);
  touch_faces(s, flipped ? second : first, flipped ? first : second, flipped ? pose.inverse() : pose, encounter,
              contacts);
}

}  // namespace clatter::kernels
