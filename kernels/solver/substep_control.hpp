// Chooses the substeps of a frame. Springs stiffen with the square of their number, so it follows from how far
// the stacks in the world would sag. That is worked out from weights and supports before anything has sagged.
#pragma once

#include "kernels/solver/stiffness.hpp"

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

/// The body that rests on the other here, or no_index. Its centre must be the higher one too, so that loads cannot be
/// passed round in a circle.
CLATTER_KERNEL int carried_by(Access<const Bodies> s, const ContactSummary& contact) {
  const float lift = -glm::dot(contact.normal, s.model().gravity);
  if (magnitude(lift) <= support_cosine * norm(s.model().gravity)) return no_index;
  const int upper = lift > 0 ? contact.first : contact.second;
  const int lower = lift > 0 ? contact.second : contact.first;
  const bool descends = glm::dot(s.bodies()[lower].position - s.bodies()[upper].position, dvec3(s.model().gravity)) > 0;
  return s.awake_dynamic(upper) && (descends || !s.awake_dynamic(lower)) ? upper : no_index;
}

/// A plane has no seams, and nor has a round body. Others are square if their axes agree within two degrees.
CLATTER_KERNEL bool is_misaligned(Access<const Bodies> s, const ContactSummary& contact) {
  if (is_round(s.model().bodies[contact.first].kind) || s.model().bodies[contact.second].kind == ShapeKind::plane)
    return true;
  const mat3 axes =
      glm::mat3_cast(quat(reversed(s.bodies()[contact.second].orientation) * s.bodies()[contact.first].orientation));
  return lesser(largest(magnitude(axes[0])), largest(magnitude(axes[1]))) < aligned_cosine;
}

CLATTER_KERNEL float allowed_slops_of(Access<> s, const ContactSummary& contact) {
  return lesser(contact.misaligned != 0
                    ? greater(s.control().substep_control.allowed_slops, contact.least_misaligned_slops)
                    : contact.aligned_slops,
                contact.most_allowed_slops);
}

CLATTER_KERNEL float support_from(Access<const Scratch> s, const ContactSummary& contact) {
  return lasting_stiffness * scaled_stiffness_of(s, contact) * contact.points * allowed_slops_of(s, contact);
}

CLATTER_KERNEL bool is_idle(Access<const Scratch> s, const ContactSummary& contact) {
  return contact.depth < s.scratch()[contact.carried].nearest_support;
}

/// What a contact takes of the load of the body that it carries. One that is still apart takes no more than the nearest
/// do, or the floor beside a pin would seem to carry the ball that lies on the pin.
CLATTER_KERNEL float share_of(Access<const Scratch> s, const ContactSummary& contact) {
  return lesser(support_from(s, contact), is_idle(s, contact) ? s.scratch()[contact.carried].near_support : runaway);
}

CLATTER_KERNEL void sum_support(Access<Scratch, const Grid, const Scan, const Contacts> s, int body) {
  BodyScratch& scratch = s.scratch()[body];
  const auto for_supports = [&](const auto& visit) {
    for_contacts_of(s, body, [&](int /*number*/, const ContactSummary& contact, bool /*second*/) {
      if (contact.carried == body && contact.points > 0) visit(contact);
    });
  };
  scratch.nearest_support = -runaway;
  scratch.support = scratch.near_support = 0;
  for_supports([&](const ContactSummary& contact) {
    // Each by its own slop, which for a coin under a hammer is far less than for the floor beside it.
    scratch.nearest_support =
        greater(scratch.nearest_support, lesser(contact.depth, 0.0F) - near_slops * slop_share * size_of(s, contact));
  });
  for_supports([&](const ContactSummary& contact) {
    scratch.near_support += is_idle(s, contact) ? 0.0F : support_from(s, contact);
  });
  for_supports([&](const ContactSummary& contact) { scratch.support += share_of(s, contact); });
}

/// The sag of a body on its own supports, in sizes, over h^2.
CLATTER_KERNEL float own_strain(Access<const Scratch> s, int body, float load) {
  const float support = s.scratch()[body].support;
  return support > 0 ? load / (support * s.model().bodies[body].size) : 0.0F;
}

/// How many times more a slender stack's sag counts for, so that it does not buckle: under even pressure a column is a
/// third as stiff against rocking as on its corners. See most_buckling_index.
/// `own` is the body's own strain, and `above` that of the stack over it. Their ratio tells how many bodies high the
/// stack is, where the load alone could be one heavy body's.
CLATTER_KERNEL float slenderness_of(Access<const Bodies, const Scratch> s, int body, float load, float own,
                                    float above) {
  const BodyModel& model = s.model().bodies[body];
  if ((model.surface == no_index && model.probes == no_index) || s.scratch()[body].in_heap != 0 || !(own > 0) ||
      (above == 0 && model.probes == no_index))
    return 1;
  const vec3 up =
      magnitude(rotate(reversed(quat(s.bodies()[body].orientation)), s.model().gravity / norm(s.model().gravity)));
  const float variance = square(greater(smallest(model.half + unit_axis(largest_axis(up)) * runaway),
                                        model.size * least_footprint_share)) /
                         3;
  const float per_body = sag_share / most_buckling_index * model.size * glm::dot(up, model.half) / variance;
  const float by_load = per_body * load / (model.mass * norm(s.model().gravity));
  // Alone, it tips on a few of its probes, which are softer than all of them.
  if (above == 0) {
    const bool slow = square(2 * s.scratch()[body].speed) < norm(s.model().gravity) * model.size;
    return slow ? greater(per_body * lone_buckling_margin, 1.0F) : 1.0F;
  }
  return greater(lesser(by_load, root(3 * per_body * above / own)), 1.0F);
}

/// Passes loads one body further down. It starts from last frame's, so a standing stack needs one pass.
CLATTER_KERNEL void pass_load_down(Access<const Bodies, Scratch, const Grid, const Scan, const Contacts> s, int body) {
  float load = s.model().bodies[body].mass * norm(s.model().gravity);
  float strain = 0;
  for_contacts_of(s, body, [&](int /*number*/, const ContactSummary& contact, bool /*second*/) {
    const int upper = contact.carried;
    if (upper == no_index || upper == body || contact.points == 0) return;
    load += s.bodies()[upper].load * (share_of(s, contact) / s.scratch()[upper].support);
    strain = greater(strain, s.bodies()[upper].strain);
  });
  const float own = own_strain(s, body, load);
  strain += own * slenderness_of(s, body, load, own, strain);
  s.scratch()[body].load = load;
  s.scratch()[body].strain = strain;
}

/// Returns whether the body's figures still changed enough to matter.
CLATTER_KERNEL bool accept_load(Access<Bodies, const Scratch> s, int index) {
  Body& body = s.bodies()[index];
  const BodyScratch& scratch = s.scratch()[index];
  const bool changed = magnitude(scratch.load - body.load) > load_tolerance * scratch.load ||
                       magnitude(scratch.strain - body.strain) > load_tolerance * scratch.strain;
  body.load = scratch.load;
  body.strain = scratch.strain;
  return changed;
}

CLATTER_KERNEL float substeps_for_load(Access<const Bodies, const Scratch> s, int index) {
  const Body& body = s.bodies()[index];
  return frame_time * root(greater(body.strain / sag_share, own_strain(s, index, body.load) / (slop_share / 2)));
}

/// Pushes, wedges and hanging loads are not weight on a support, so the springs themselves are watched too.
CLATTER_KERNEL float substeps_for_depth(Access<> s, const ContactSummary& contact, int substeps) {
  const float slop =
      slop_share * size_of(s, contact) *
      greater(allowed_slops_of(s, contact), contact.misaligned != 0 ? contact.peak_slops : contact.aligned_peak_slops);
  return static_cast<float>(substeps) *
         root(clamped(contact.depth, 0.0F, contact.compression * contact.pressed_share / lasting_stiffness) / slop);
}

/// Raises the count at once if `required_substeps` asks for that. If fewer would do, it only counts the frame:
/// lower_substeps acts at the start of a later one, since margins have already been set for this count.
/// With `eager`, a count that is far too high starts down with the next frame. On particles, a tower that topples
/// asks for many substeps while it stands on an edge, and could not fall in real time with them.
CLATTER_KERNEL void raise_substeps(SubstepControl& substep_control, float required_substeps, bool eager) {
  required_substeps =
      greater(required_substeps, lesser(substep_control.required_for_depth[0], substep_control.required_for_depth[1]));
  if (substep_control.exceeded < too_soft_frames)
    substep_control.exceeded = required_substeps > most_substeps ? substep_control.exceeded + 1 : 0;
  substep_control.substeps = greater(substep_control.substeps, substep_level_for(required_substeps));
  const bool calm = substep_level_for(required_substeps * substep_hysteresis) < substep_control.substeps;
  substep_control.calm_frames = calm ? substep_control.calm_frames + 1 : 0;
  substep_control.calm_required =
      calm ? greater(substep_control.calm_required, required_substeps * substep_hysteresis) : 0.0F;
  if (!eager || required_substeps * far_too_many_substeps > static_cast<float>(substep_control.substeps)) return;
  substep_control.calm_frames = calm_frames_to_lower;
  substep_control.calm_required = substep_step_down * static_cast<float>(substep_control.substeps);
}

CLATTER_KERNEL void lower_substeps(SubstepControl& substep_control) {
  if (substep_control.calm_frames < calm_frames_to_lower) return;
  substep_control.substeps = substep_level_for(substep_control.calm_required);
  substep_control.calm_frames = 0;
  substep_control.calm_required = 0;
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
  const float sag = s.model().bodies[upper].mass * norm(s.model().gravity) / support_from(s, contact);
  return frame_time * root(sag / (slop_share * size_of(s, contact))) / 2;
}

/// Whether the two are apart, and fast enough to meet in this frame.
CLATTER_KERNEL bool may_meet(Access<const Scratch> s, const ContactSummary& contact) {
  return contact.depth < -near_slops * slop_share * size_of(s, contact) &&
         -contact.depth < (s.scratch()[contact.first].speed + s.scratch()[contact.second].speed) * frame_time;
}

/// A landing in mid-frame cannot wait for the next. Doubling the count keeps the time exact.
template <class Team>
CLATTER_KERNEL void split_substeps(Team& team, Access<Control, const Bodies, const Scratch, const Contacts> s,
                                   int contact_count) {
  Control& control = s.control();
  team.for_each(contact_count, [&](int i) {
    if (const float required = substeps_for_landing(s, s.contacts().summaries[i]); required > 0)
      atomic_max(control.required_for_load, bits_of(required));
  });
  team.once([&] {
    int& substeps = control.substep_control.substeps;
    for (; static_cast<float>(substeps) < number_of(control.required_for_load) && 2 * substeps <= most_substeps;
         substeps *= 2)
      control.substep *= 2;
    control.required_for_load = 0;
  });
}

CLATTER_KERNEL void classify_contact(Access<Control, const Bodies, Scratch> s, ContactSummary& contact) {
  contact.carried = carried_by(s, contact);
  contact.misaligned = static_cast<int>(is_misaligned(s, contact));
  // While probes are apart their depth is only a bound, so it cannot tell which support is the nearest.
  if (contact.probed != 0 && may_meet(s, contact))
    atomic_max(s.control().required_substeps, bits_of(substeps_for_landing(s, contact)));
  if (contact.misaligned == 0 || contact.points == 0 || !s.awake(contact.first) || !s.awake(contact.second)) return;
  atomic_add(s.control().misaligned, 1);
  atomic_store(s.scratch()[contact.first].in_heap, 1);
  atomic_store(s.scratch()[contact.second].in_heap, 1);
}

template <class Team>
CLATTER_KERNEL void choose_substeps(Team& team, Access<Control, Bodies, Scratch, const Grid, const Scan, Contacts> s,
                                    int contact_count) {
  Control& control = s.control();
  team.for_each(contact_count, [&](int i) { classify_contact(s, s.contacts().summaries[i]); });
  team.for_each(contact_count + 1, [&](int i) {
    if (i == contact_count) {
      control.substep_control.allowed_slops =
          lesser(1 + static_cast<float>(control.misaligned) / misaligned_per_slop, most_allowed_slops);
    } else if (s.scratch()[s.contacts().summaries[i].first].in_heap +
                   s.scratch()[s.contacts().summaries[i].second].in_heap >
               0) {
      s.contacts().summaries[i].misaligned = 1;  // some bodies in a heap lie square by chance
    } else {
      s.contacts().summaries[i].least_misaligned_slops = 1;
    }
  });

  // A taller stack gets there over several frames.
  const float allowed_slops = team.read(control.substep_control.allowed_slops);
  const int most_passes = 2 + static_cast<int>(most_load_passes / (allowed_slops * square(allowed_slops)));
  for_bodies(team, s.group(), [&](int body) {
    if (s.awake(body)) sum_support(s, body);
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
  for_bodies(team, s.group(), [&](int body) {
    if (s.awake(body)) s.bodies()[body].required_substeps = substeps_for_load(s, body);
    if (is_moving(s.bodies()[body].mode))
      atomic_max(control.required_substeps, bits_of(s.bodies()[body].required_substeps));
  });
  team.once([&] {
    raise_substeps(control.substep_control,
                   greater(number_of(control.required_substeps), static_cast<float>(s.model().least_substeps)),
                   s.model().particles.enabled != 0 && control.lively != 0);
  });
}

}  // namespace clatter::kernels
