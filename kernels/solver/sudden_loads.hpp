// Loads that may come on within a frame, faster than the springs could ask for more substeps.
#pragma once

#include "kernels/solver/actuators.hpp"
#include "kernels/solver/loads.hpp"

namespace clatter::kernels {

/// The count at which the force would sink the contact as far as it may.
CLATTER_KERNEL float substeps_for_force(Access<const Scratch> s, const ContactSummary& contact, float force) {
  return frame_time * root(force / (support_from(s, contact) * slop_of(s, contact)));
}

/// What a heavy body asks for if it may land here on a light one, whatever else seems to support it. Until it has
/// landed, half of what its weight needs will do.
CLATTER_KERNEL float substeps_for_landing(Access<const Bodies, const Scratch> s, const ContactSummary& contact) {
  if (contact.points == 0 || !s.awake_dynamic(contact.first) || !s.awake_dynamic(contact.second)) return 0;
  const float one = s.model().bodies[contact.first].mass;
  const float other = s.model().bodies[contact.second].mass;
  if (greater(one, other) < sudden_load_ratio * lesser(one, other)) return 0;
  const int heavier = one > other ? contact.first : contact.second;
  const int upper = contact.normal == vec3(0) ? heavier : carried_by(s, contact);
  if (upper == no_index) return 0;
  return substeps_for_force(s, contact, s.model().bodies[upper].mass * norm(s.model().gravity)) / 2;
}

/// Whether the two are apart, and fast enough to meet in this frame.
CLATTER_KERNEL bool may_meet(Access<const Scratch> s, const ContactSummary& contact) {
  return contact.depth < -near_slops * slop_of(s, contact) &&
         -contact.depth < (s.scratch()[contact.first].speed + s.scratch()[contact.second].speed) * frame_time;
}

/// The force with which the action can press its body along `inwards`, if it would take it `gap` further in a frame.
/// A body that is driven at a slant may slide instead, and no stiffness stops one that is driven with no limit.
CLATTER_KERNEL float press_of(const Action& action, const vec3& inwards, float gap) {
  const float along = glm::dot(action.vector, inwards);
  if (action.kind == ActionKind::force) return greater(along, 0.0F);
  if (action.kind != ActionKind::pull && action.kind != ActionKind::grip) return 0;
  if (along * frame_time <= gap || along < similar_cosine * norm(action.vector)) return 0;
  const float limit = lesser(action.max_force, glm::dot(magnitude(action.vector) / along, action.axis_force));
  return limit < runaway / 2 ? limit : 0.0F;
}

/// What a force or a servo asks for if it drives a body against one that cannot give way.
CLATTER_KERNEL float substeps_for_press(Access<const Bodies, const Scratch> s, const ContactSummary& contact) {
  if (s.model().action_count == 0 || contact.points == 0 || s.dynamic(contact.first) == s.dynamic(contact.second))
    return 0;
  const bool first = s.dynamic(contact.first);
  float force = 0;
  for_actions_of(s, first ? contact.first : contact.second, [&](const Action& action) {
    if (!in_force(action, now_of(s))) return;
    // Probes that are still apart have no normal.
    const vec3 inwards = contact.normal != vec3(0) ? contact.normal * (first ? -1.0F : 1.0F)
                                                   : action.vector / greater(norm(action.vector), negligible_length);
    force += press_of(action, inwards, greater(-contact.depth, 0.0F) + slop_of(s, contact));
  });
  return lesser(substeps_for_force(s, contact, force), static_cast<float>(most_substeps));
}

}  // namespace clatter::kernels
