// Chooses the substeps of a frame. Springs stiffen with the square of their number, so it follows from how far
// the stacks in the world would sag. That is worked out from weights and supports before anything has sagged.
#pragma once

#include "kernels/solver/driven_loads.hpp"
#include "kernels/solver/landings.hpp"

namespace clatter::kernels {

/// The lowest of 32, 40, 48, 56, 64, 80, 96, ... that is at least `required_substeps`: four to each doubling.
CLATTER_KERNEL int substep_level_for(float required_substeps) {
  int level = fewest_substeps;
  for (int step = level / 4; level < most_substeps && static_cast<float>(level) < required_substeps; level += step) {
    if (level == 8 * step) step *= 2;
  }
  return level;
}

CLATTER_KERNEL float substeps_for_speed(const BodyModel& model, float speed, float angular_velocity) {
  const float turning = model.kind == ShapeKind::sphere ? 0.0F : angular_velocity / turn_per_substep;
  const float for_accuracy = lesser(greater(speed / (travel_per_substep * model.size), turning) * frame_time,
                                    static_cast<float>(most_substeps_for_speed));
  if (model.probes == no_index || model.kind == ShapeKind::sphere || model.kind == ShapeKind::box) return for_accuracy;
  return greater(for_accuracy, lesser(speed * frame_time / (most_probe_travel * model.size), most_substeps_for_probes));
}

/// Pushes, wedges and hanging loads are not weight on a support, so the springs themselves are watched too.
CLATTER_KERNEL float substeps_for_depth(Access<> s, const ContactSummary& contact) {
  const float peak = contact.misaligned != 0 ? contact.peak_slops : contact.aligned_peak_slops;
  const float slop = slop_of(s, contact) * greater(allowed_slops_of(s, contact), peak * lesser(laxity_of(s), 1.0F));
  return substeps_per_beat(s) *
         root(clamped(contact.depth, 0.0F, contact.compression * contact.pressed_share / lasting_stiffness) / slop);
}

/// Raises the count at once if `required_substeps` asks for that. If fewer would do, it only counts the frame:
/// lower_substeps acts at the start of a later one, since margins have already been set for this count.
/// With `eager`, a count that is far too high starts down with the next frame. On particles, a tower that topples
/// asks for many substeps while it stands on an edge, and could not fall in real time with them.
CLATTER_KERNEL void raise_substeps(SubstepControl& substep_control, float required_substeps, bool eager, bool beat) {
  required_substeps =
      greater(required_substeps, lesser(substep_control.required_for_depth[0], substep_control.required_for_depth[1]));
  if (substep_control.exceeded < too_soft_frames)
    substep_control.exceeded =
        required_substeps > most_substeps ? substep_control.exceeded + static_cast<int>(beat) : 0;
  substep_control.substeps = greater(substep_control.substeps, substep_level_for(required_substeps));
  const bool calm = substep_level_for(required_substeps * substep_hysteresis) < substep_control.substeps;
  substep_control.calm_frames = calm ? substep_control.calm_frames + static_cast<int>(beat) : 0;
  substep_control.calm_required =
      calm ? greater(substep_control.calm_required, required_substeps * substep_hysteresis) : 0.0F;
  if (!eager || !beat || required_substeps * far_too_many_substeps > static_cast<float>(substep_control.substeps))
    return;
  substep_control.calm_frames = calm_frames_to_lower;
  substep_control.calm_required = substep_step_down * static_cast<float>(substep_control.substeps);
}

CLATTER_KERNEL void lower_substeps(SubstepControl& substep_control) {
  if (substep_control.calm_frames < calm_frames_to_lower) return;
  substep_control.substeps = substep_level_for(substep_control.calm_required);
  substep_control.calm_frames = 0;
  substep_control.calm_required = 0;
}

/// A landing in mid-frame cannot wait for the next. Doubling the count keeps the time exact.
template <class Team>
CLATTER_KERNEL void split_substeps(Team& team, Access<Control, const Bodies, const Scratch, const Contacts> s,
                                   int contact_count) {
  Control& control = s.control();
  team.for_each(contact_count, [&](int i) {
    const ContactSummary& contact = s.contacts().summaries[i];
    if (const float required = greater(substeps_for_landing(s, contact), substeps_for_press(s, contact)); required > 0)
      atomic_max(control.required_for_load, bits_of(required));
  });
  team.once([&] {
    int& substeps = control.substep_control.substeps;
    for (; static_cast<float>(substeps) < number_of(control.required_for_load) && 2 * substeps <= most_substeps;
         substeps *= 2) {
      control.substep *= 2;
      control.frame_substeps *= 2;
    }
    control.required_for_load = 0;
  });
}

CLATTER_KERNEL bool has_tumbled(Access<const Bodies> s, int body) { return s.bodies()[body].tumbled != 0; }

CLATTER_KERNEL void classify_contact(Access<Control, const Bodies, Scratch> s, ContactSummary& contact) {
  contact.carried = carried_by(s, contact);
  contact.misaligned = static_cast<int>(is_misaligned(s, contact));
  if (const float required = substeps_for_press(s, contact); required > 0)
    atomic_max(s.control().required_substeps, bits_of(required));
  // While probes are apart their depth is only a bound, so it cannot tell which support is the nearest.
  if (contact.probed != 0 && may_meet(s, contact))
    atomic_max(s.control().required_substeps, bits_of(substeps_for_landing(s, contact)));
  if (contact.misaligned == 0 || contact.points == 0 || !s.awake(contact.first) || !s.awake(contact.second)) return;
  if (!has_tumbled(s, contact.first) && !has_tumbled(s, contact.second)) {
    if (contact.load > 0 && contact.on_face == 0) atomic_add(s.control().propped, 1);
    return;
  }
  atomic_add(s.control().misaligned, 1);
  atomic_store(s.scratch()[contact.first].in_heap, 1);
  atomic_store(s.scratch()[contact.second].in_heap, 1);
}

/// Some bodies in a heap lie square by chance, and some by themselves.
CLATTER_KERNEL void find_heaped(Access<const Bodies, const Scratch> s, ContactSummary& contact) {
  const auto is_loose = [&](int body) { return has_tumbled(s, body) || !s.dynamic(body); };
  const bool in_heap = s.scratch()[contact.first].in_heap + s.scratch()[contact.second].in_heap > 0;
  if (!in_heap) contact.least_misaligned_slops = 1;
  if (in_heap || (contact.misaligned != 0 && is_loose(contact.first) && is_loose(contact.second)))
    contact.misaligned = heaped;
}

/// Gravity comes on at once for bodies that have just been placed, and would set a delicate structure rocking until it
/// fell. So a chain's first frame is stiffer, and shows where its thrust runs.
CLATTER_KERNEL void stiffen_first_frame(SubstepControl& substep_control, float required_substeps) {
  const int substeps = substep_level_for(required_substeps);
  if (substeps <= substep_control.substeps) return;
  substep_control.calm_frames = calm_frames_to_lower;
  substep_control.calm_required = static_cast<float>(substep_control.substeps);
  substep_control.substeps = substeps;
}

CLATTER_KERNEL void require_for_load(Access<Control, Bodies, const Scratch> s, int index) {
  Body& body = s.bodies()[index];
  if (s.awake(index)) body.required_substeps = substeps_for_load(s, index);
  if (is_moving(body.mode)) atomic_max(s.control().required_substeps, bits_of(body.required_substeps));
  if (s.scratch()[index].is_new != 0 && body.strain > 2 * own_strain(s, index, body.load))
    atomic_max(s.control().required_for_load, bits_of(first_frame_ratio * body.required_substeps));
}

template <class Team>
CLATTER_KERNEL void choose_substeps(Team& team,
                                    Access<Control, Bodies, Scratch, const Grid, const Scan, const Pairs, Contacts> s,
                                    int contact_count) {
  Control& control = s.control();
  team.for_each(contact_count, [&](int i) { classify_contact(s, s.contacts().summaries[i]); });
  team.for_each(contact_count + 1, [&](int i) {
    if (i == contact_count) {
      control.substep_control.allowed_slops =
          lesser(1 + static_cast<float>(control.misaligned) / misaligned_per_slop, most_allowed_slops);
    } else {
      find_heaped(s, s.contacts().summaries[i]);
    }
  });

  // A taller stack gets there over several frames.
  const float allowed_slops = team.read(control.substep_control.allowed_slops);
  const int most_passes = 2 + static_cast<int>(most_load_passes / (allowed_slops * square(allowed_slops)));
  for_bodies(team, s.group(), [&](int body) {
    if (!s.awake(body)) return;
    sum_support(s, body);
    find_hinge(s, body);
  });
  for (int pass = 1; pass <= most_passes; ++pass) {
    for_bodies(team, s.group(), [&](int body) {
      if (s.awake(body)) pass_load_down(s, body);
    });
    for_bodies(team, s.group(), [&](int body) {
      if (s.awake(body) && accept_load(s, body)) atomic_max(control.unsettled, pass);
    });
    if (team.read(control.unsettled) < pass) break;
  }
  for_bodies(team, s.group(), [&](int body) { require_for_load(s, body); });
  sum_driven_sag(team, s, contact_count);
  team.once([&] {
    const float required = greater(number_of(control.required_substeps), root(static_cast<float>(control.driven_sag)));
    raise_substeps(control.substep_control, greater(required, static_cast<float>(s.model().least_substeps)),
                   control.lively != 0, on_beat(s));
    stiffen_first_frame(control.substep_control, number_of(control.required_for_load));
    control.required_for_load = 0;
  });
}

}  // namespace clatter::kernels
