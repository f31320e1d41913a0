// Chooses the substeps of a frame. Springs stiffen with the square of their number, so it follows from how far
// the stacks in the world would sag. That is worked out from weights and supports before anything has sagged.
#pragma once

#include "kernels/solver/stiffness.hpp"

namespace clatter::kernels {

/// The lowest of 32, 40, 48, 56, 64, 80, 96, ... that is at least `need`: four to each doubling.
CLATTER_KERNEL int rung_for(float need) {
  int rung = fewest_substeps;
  for (int step = rung / 4; rung < most_substeps && static_cast<float>(rung) < need; rung += step) {
    if (rung == 8 * step) step *= 2;
  }
  return rung;
}

CLATTER_KERNEL float need_for_speed(const BodyModel& model, float speed, float spin) {
  const float turning = model.kind == ShapeKind::sphere ? 0.0F : spin / turn_per_substep;
  return lesser(greater(speed / (travel_per_substep * model.size), turning) * frame_time,
                static_cast<float>(most_substeps_for_speed));
}

/// The body that rests on the other here, or nobody. Centres must go down too, so no load runs in a circle.
CLATTER_KERNEL int carried_by(Access<const Bodies> s, const ContactSummary& contact) {
  const float lift = -glm::dot(contact.normal, s.model().gravity);
  if (magnitude(lift) <= support_cosine * norm(s.model().gravity)) return nobody;
  const int upper = lift > 0 ? contact.first : contact.second;
  const int lower = lift > 0 ? contact.second : contact.first;
  const bool descends = glm::dot(s.bodies()[lower].position - s.bodies()[upper].position, dvec3(s.model().gravity)) > 0;
  return s.awake_dynamic(upper) && (descends || !s.awake_dynamic(lower)) ? upper : nobody;
}

/// A plane has no seams, and nor has a round body. Others are square if their axes agree within two degrees.
CLATTER_KERNEL bool is_askew(Access<const Bodies> s, const ContactSummary& contact) {
  if (is_round(s.model().bodies[contact.first].kind) || s.model().bodies[contact.second].kind == ShapeKind::plane)
    return true;
  const mat3 axes =
      glm::mat3_cast(quat(reversed(s.bodies()[contact.second].orientation) * s.bodies()[contact.first].orientation));
  return lesser(largest(magnitude(axes[0])), largest(magnitude(axes[1]))) < aligned_cosine;
}

CLATTER_KERNEL float leeway_of(Access<> s, const ContactSummary& contact) {
  return lesser(contact.askew != 0 ? s.control().ladder.leeway : 1.0F, contact.most_leeway);
}

CLATTER_KERNEL float support_from(Access<const Scratch> s, const ContactSummary& contact) {
  return lasting_stiffness * firmness_of(s, contact) * contact.points * leeway_of(s, contact);
}

CLATTER_KERNEL void sum_support(Access<Scratch, const Grid, const Scan, const Contacts> s, int body) {
  float support = 0;
  for_contacts_of(s, body, [&](int /*number*/, const ContactSummary& contact, bool /*second*/) {
    if (contact.carried == body) support += support_from(s, contact);
  });
  s.scratch()[body].support = support;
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
  if (model.surface == nobody || s.scratch()[body].jumbled != 0 || !(own > 0 && above > 0)) return 1;
  const vec3 up =
      magnitude(rotate(reversed(quat(s.bodies()[body].orientation)), s.model().gravity / norm(s.model().gravity)));
  const float variance = square(greater(smallest(model.half + unit_axis(largest_axis(up)) * runaway),
                                        model.size * least_footprint_share)) /
                         3;
  const float per_body = sag_share / most_buckling_index * model.size * glm::dot(up, model.half) / variance;
  const float by_load = per_body * load / (model.mass * norm(s.model().gravity));
  return greater(lesser(by_load, root(3 * per_body * above / own)), 1.0F);
}

/// Passes loads one body further down. It starts from last frame's, so a standing stack needs one pass.
CLATTER_KERNEL void pass_load_down(Access<const Bodies, Scratch, const Grid, const Scan, const Contacts> s, int body) {
  float load = s.model().bodies[body].mass * norm(s.model().gravity);
  float strain = 0;
  for_contacts_of(s, body, [&](int /*number*/, const ContactSummary& contact, bool /*second*/) {
    const int upper = contact.carried;
    if (upper == nobody || upper == body) return;
    load += s.bodies()[upper].load * (support_from(s, contact) / s.scratch()[upper].support);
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
  const Working& working = s.scratch()[index];
  const bool changed = magnitude(working.load - body.load) > load_tolerance * working.load ||
                       magnitude(working.strain - body.strain) > load_tolerance * working.strain;
  body.load = working.load;
  body.strain = working.strain;
  return changed;
}

CLATTER_KERNEL float need_for_load(Access<const Bodies, const Scratch> s, int index) {
  const Body& body = s.bodies()[index];
  return frame_time * root(greater(body.strain / sag_share, own_strain(s, index, body.load) / (slop_share / 2)));
}

/// Pushes, wedges and hanging loads are not weight on a support, so the springs themselves are watched too.
CLATTER_KERNEL float need_for_pressure(Access<> s, const ContactSummary& contact, int substeps) {
  const float slop =
      slop_share * s.model().bodies[contact.first].size * greater(leeway_of(s, contact), contact.peak_leeway);
  return static_cast<float>(substeps) *
         root(clamped(contact.depth, 0.0F, contact.compression / lasting_stiffness) / slop);
}

/// Goes up at once. Going down waits for the start of a frame, since margins have been set for this count.
/// With `eager`, a count that is far too high starts down with the next frame. On particles, a tower that topples
/// asks for many substeps while it stands on an edge, and could not fall in real time with them.
CLATTER_KERNEL void climb(Ladder& ladder, float need, bool eager) {
  need = greater(need, lesser(ladder.pressed[0], ladder.pressed[1]));
  if (ladder.exceeded < too_soft_frames) ladder.exceeded = need > most_substeps ? ladder.exceeded + 1 : 0;
  ladder.substeps = greater(ladder.substeps, rung_for(need));
  const bool calm = rung_for(need * substep_hysteresis) < ladder.substeps;
  ladder.calm_frames = calm ? ladder.calm_frames + 1 : 0;
  ladder.calm_need = calm ? greater(ladder.calm_need, need * substep_hysteresis) : 0.0F;
  if (!eager || need * far_too_many_substeps > static_cast<float>(ladder.substeps)) return;
  ladder.calm_frames = calm_frames_to_lower;
  ladder.calm_need = substep_step_down * static_cast<float>(ladder.substeps);
}

CLATTER_KERNEL void descend(Ladder& ladder) {
  if (ladder.calm_frames < calm_frames_to_lower) return;
  ladder.substeps = rung_for(ladder.calm_need);
  ladder.calm_frames = 0;
  ladder.calm_need = 0;
}

template <class Team>
CLATTER_KERNEL void choose_substeps(Team& team, Access<Control, Bodies, Scratch, const Grid, const Scan, Contacts> s,
                                    int contact_count) {
  Control& control = s.control();
  team.for_each(contact_count, [&](int i) {
    ContactSummary& contact = s.contacts().summaries[i];
    contact.carried = carried_by(s, contact);
    contact.askew = static_cast<int>(is_askew(s, contact));
    if (contact.askew == 0 || contact.points == 0 || !s.awake(contact.first) || !s.awake(contact.second)) return;
    atomic_add(control.askew, 1);
    atomic_store(s.scratch()[contact.first].jumbled, 1);
    atomic_store(s.scratch()[contact.second].jumbled, 1);
  });
  team.for_each(contact_count + 1, [&](int i) {
    if (i == contact_count) {
      control.ladder.leeway = lesser(1 + static_cast<float>(control.askew) / askew_per_slop, most_leeway);
    } else if (s.scratch()[s.contacts().summaries[i].first].jumbled +
                   s.scratch()[s.contacts().summaries[i].second].jumbled >
               0) {
      s.contacts().summaries[i].askew = 1;  // some bodies in a heap lie square by chance
    }
  });
  // A taller stack gets there over several frames.
  const float leeway = team.read(control.ladder.leeway);
  const int most_passes = 2 + static_cast<int>(most_load_passes / (leeway * square(leeway)));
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
    if (s.awake(body)) s.bodies()[body].need = need_for_load(s, body);
    if (is_moving(s.bodies()[body].mode)) atomic_max(control.need, bits_of(s.bodies()[body].need));
  });
  team.once([&] {
    climb(control.ladder, greater(number_of(control.need), static_cast<float>(s.model().least_substeps)),
          s.model().particles.enabled != 0);
  });
}

}  // namespace clatter::kernels
