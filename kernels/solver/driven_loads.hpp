// The substeps that forces, pulls and servos ask for. Their loads are not weights, and may run in any direction.
#pragma once

#include "kernels/solver/actuators.hpp"
#include "kernels/solver/loads.hpp"

namespace clatter::kernels {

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

/// What is asked for ahead of time, where an action drives one body against another. A servo's force is known only if
/// the other cannot give way; otherwise it comes on no faster than the servo moves.
CLATTER_KERNEL float substeps_for_press(Access<const Bodies, const Scratch> s, const ContactSummary& contact) {
  if (!has_actions(s.model()) || contact.points == 0) return 0;
  float force = 0;
  for (const bool first : {true, false}) {
    const bool yields = s.dynamic(first ? contact.second : contact.first);
    for_actions_of(s, first ? contact.first : contact.second, [&](const Action& action) {
      if (!in_force(action, now_of(s)) || (yields && action.kind != ActionKind::force)) return;
      // Probes that are still apart have no normal.
      const vec3 inwards = contact.normal != vec3(0) ? contact.normal * (first ? -1.0F : 1.0F)
                                                     : action.vector / greater(norm(action.vector), negligible_length);
      force = greater(force, press_of(action, inwards, greater(-contact.depth, 0.0F) + slop_of(s, contact)));
    });
  }
  return lesser(substeps_for_force(s, contact, force), static_cast<float>(most_substeps));
}

/// The force with which the body's actions press it against its contacts (N).
CLATTER_KERNEL vec3 driving_force(Access<const Bodies, const Scratch, const Grid, const Scan, const Contacts> s,
                                  int body) {
  bool driven = false;
  for_actions_of(s, body, [&](const Action& action) { driven = driven || in_force(action, now_of(s)); });
  if (!driven || !s.awake_dynamic(body)) return vec3(0);
  vec3 force = s.model().gravity * s.bodies()[body].load / greater(norm(s.model().gravity), negligible_length);
  for_contacts_of(s, body, [&](int /*number*/, const ContactSummary& contact, bool second) {
    force += contact.normal * (second ? -contact.load : contact.load);
  });
  return -force;
}

/// A force, or a servo near its limit, bears on what it presses as a weight does. Any other force may be that of a jam.
CLATTER_KERNEL float driven_burden(Access<const Bodies, const Scratch, const Grid, const Scan, const Contacts> s,
                                   int body) {
  if (!has_actions(s.model())) return 0;
  const vec3 force = driving_force(s, body);
  const float size = norm(force);
  float limit = 0;
  for_actions_of(s, body, [&](const Action& action) {
    if (size > 0 && in_force(action, now_of(s))) limit += press_of(action, force / size, 0);
  });
  return 2 * size > limit ? limit : 0.0F;
}

/// A contact's part in the square of the substeps that keep a driven body within the tolerance, however many bodies lie
/// between it and its support. By virtual work, that body moves by the contact's sag times its share of the force.
CLATTER_KERNEL Key driven_sag_of(Access<const Bodies, const Scratch> s, const ContactSummary& contact, float force) {
  const float weight = greater(s.bodies()[contact.first].load, s.bodies()[contact.second].load);
  const float load = lesser(contact.load - weight, force);
  if (!(load > 0) || contact.points == 0) return 0;
  const float squared = square(substeps_for_force(s, contact, load)) * (slop_share / sag_share) * (load / force);
  return static_cast<Key>(lesser(squared, square(2.0F * most_substeps)));
}

template <class Team>
CLATTER_KERNEL void sum_driven_sag(
    Team& team, Access<Control, const Bodies, const Scratch, const Grid, const Scan, const Contacts> s,
    int contact_count) {
  if (!has_actions(s.model())) return;
  Control& control = s.control();
  for_bodies(team, s.group(), [&](int body) {
    if (const float force = norm(driving_force(s, body)); force > 0) atomic_max(control.driving_force, bits_of(force));
  });
  const float force = number_of(team.read(control.driving_force));
  team.for_each(force > 0 ? contact_count : 0, [&](int i) {
    if (const Key sag = driven_sag_of(s, s.contacts().summaries[i], force); sag > 0)
      atomic_add(control.driven_sag, sag);
  });
}

}  // namespace clatter::kernels
