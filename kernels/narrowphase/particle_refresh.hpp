// Keeps each pair's lists of particles up to date. They are made again only when the pair has used up its skin.
#pragma once

#include "kernels/data/numbering.hpp"
#include "kernels/narrowphase/box_normal.hpp"
#include "kernels/narrowphase/pair_motion.hpp"
#include "kernels/narrowphase/particle_lists.hpp"

namespace clatter::kernels {

/// The boxes around the two are at least this far apart.
CLATTER_CALLED float clearance_of(const BodyModel& first, const BodyModel& second, const Pose& pose, float enough) {
  if (second.kind == ShapeKind::plane)
    return pose.position.y - glm::dot(magnitude(vec3(0, 1, 0) * pose.axes), first.half);
  Axis axes[separating_axes];
  const float widest = measure_axes<0, 1, 2, 3, 4, 5>(pose, first.half, second.half, -1, -runaway, &axes[0]);
  if (widest > enough) return widest;
  return measure_axes<6, 7, 8, 9, 10, 11, 12, 13, 14>(pose, first.half, second.half, -1, widest, &axes[0]);
}

/// The skin that the pair wants for this collision step. It follows their motion against each other, so the lists of a
/// tower that falls as a whole stay short. It also has room for a few substeps at the speed that a blow could give.
CLATTER_KERNEL float wanted_skin(Access<const Bodies, const Scratch> s, const Pair& pair, const PairMotion& motion,
                                 float margin) {
  const float neighbour_speed =
      greater(number_of(s.scratch()[pair.first].neighbour_speed), number_of(s.scratch()[pair.second].neighbour_speed));
  const float h = frame_time / static_cast<float>(s.control().substep_control.substeps);
  const float duration = neighbour_speed * frame_time > margin ? margin / neighbour_speed : frame_time;
  vec3 velocity = motion.velocity(s, pair);
  if (s.model().bodies[pair.second].kind == ShapeKind::plane) velocity.x = velocity.z = 0;
  const float speed =
      norm(velocity) + norm(motion.angular_velocity(s, pair)) * sweep_radius_of(s.model().bodies[pair.first]);
  return lesser(near_slops * pair.slop + speed * duration + skin_substeps * h * neighbour_speed,
                greater(margin, near_slops * pair.slop));
}

/// `margin` is how far the two may come against each other in this collision step. Returns false when the pool is full,
/// and when it has left the pair to a crew. It is then called again.
CLATTER_KERNEL bool update_lists(Access<Control, const Bodies, const Scratch, Pairs, Contacts> s, int index,
                                 float margin, ListWorkspace& workspace) {
  Pair& pair = s.pairs()[index];
  ParticleList* lists = s.lists() + 2L * index;
  const PairMotion motion(s, pair);
  const bool empty = lists[0].count + lists[1].count == 0;
  float left = pair.built_margin - motion.moved;
  if (!empty || left <= margin) {
    const float wanted = wanted_skin(s, pair, motion, margin);
    const float skin = skin_headroom * wanted + pair.slop;
    const float tilt = norm(across(rotate(motion.orientation, lists[0].flush_axis), lists[0].normal));
    const bool worn = greater(lists[0].odometer, lists[1].odometer) > most_odometer_slops * pair.slop;
    if (left < wanted || tilt > last_flush_tilt || worn || (!empty && pair.built_margin > oversized_skin * skin)) {
      const Pose pose{glm::mat3_cast(motion.orientation), motion.position};
      const float clearance = clearance_of(s.model().bodies[pair.first], s.model().bodies[pair.second], pose, margin);
      if (clearance > skin) {
        lists[0] = lists[1] = list_for({}, {}, 0);
      } else if (has_probes(s, pair)) {
        s.contacts().relistings[atomic_add(s.control().probe_queues.relistings, 1)] = make_key(index, bits_of(skin));
        return false;
      } else if (!make_lists(s, pair, skin, lists, workspace)) {
        return false;
      }
      motion.remember(pair, left = greater(clearance, skin));
    }
  }
  // The first list takes part even while it is empty, if it has to watch the skin.
  lists[0].active = static_cast<int>(lists[0].count + lists[1].count > 0 || left <= margin);
  lists[1].active = static_cast<int>(lists[1].count > 0);
  pair.clearance = left;
  pair.active = lists[0].active + lists[1].active;
  return true;
}

}  // namespace clatter::kernels
