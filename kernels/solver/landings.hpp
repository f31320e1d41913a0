// A heavy body that lands on a light one loads it faster than the springs could ask for more substeps.
#pragma once

#include "kernels/solver/loads.hpp"

namespace clatter::kernels {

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

}  // namespace clatter::kernels
