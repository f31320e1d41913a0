// Foresees how far each stack would sag, by passing weights down through the supports.
#pragma once

#include "kernels/solver/hinges.hpp"
#include "kernels/solver/stiffness.hpp"

namespace clatter::kernels {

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

/// The world's tolerance over the default.
CLATTER_KERNEL float laxity_of(Access<> s) { return s.model().tolerance / sag_share; }

CLATTER_KERNEL float slop_of(Access<> s, const ContactSummary& contact) { return slop_share * size_of(s, contact); }

/// A wide tolerance does not widen what the contact's shapes allow.
CLATTER_KERNEL float allowed_slops_of(Access<> s, const ContactSummary& contact) {
  const float heap = contact.misaligned == heaped ? s.control().substep_control.allowed_slops : 1.0F;
  const float wanted = contact.misaligned != 0 ? greater(heap, contact.least_misaligned_slops) : contact.aligned_slops;
  return lesser(wanted * laxity_of(s), contact.most_allowed_slops * lesser(laxity_of(s), 1.0F));
}

CLATTER_KERNEL float support_from(Access<const Scratch> s, const ContactSummary& contact) {
  return lasting_stiffness * scaled_stiffness_of(s, contact) * contact.points * allowed_slops_of(s, contact);
}

/// The count at which the force would sink the contact as far as it may.
CLATTER_KERNEL float substeps_for_force(Access<const Scratch> s, const ContactSummary& contact, float force) {
  return frame_time * root(force / (support_from(s, contact) * slop_of(s, contact)));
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
        greater(scratch.nearest_support, lesser(contact.depth, 0.0F) - near_slops * slop_of(s, contact));
  });
  for_supports([&](const ContactSummary& contact) {
    scratch.near_support += is_idle(s, contact) ? 0.0F : support_from(s, contact);
  });
  for_supports([&](const ContactSummary& contact) { scratch.support += share_of(s, contact); });
}

/// Only a body that was placed, and still stands where it was, can be part of an arch. Where many of those meet at
/// points and edges, they are a heap that has been saved as a scene.
CLATTER_KERNEL void find_hinge(Access<const Bodies, Scratch, const Grid, const Scan, const Pairs, const Contacts> s,
                               int body) {
  const BodyModel& model = s.model().bodies[body];
  BodyScratch& scratch = s.scratch()[body];
  const bool stands = s.bodies()[body].tumbled == 0 && scratch.in_heap == 0 && scratch.drive == 0 &&
                      scratch.speed < still_speed * model.size + number_of(s.control().carrier_speed) &&
                      s.control().propped < most_propped_contacts;
  if (!stands) return;
  const vec3 axis = thrust_axis(s, body);
  if (!is_link(s, body, axis)) return;
  scratch.is_new = static_cast<int>(s.bodies()[body].load == 0);
  if (s.bodies()[body].load > 2 * model.mass * norm(s.model().gravity))
    scratch.hinge_leverage = hinge_leverage(thrust_on(s, body, axis), model.size);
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
  const float per_body = s.model().tolerance / most_buckling_index * model.size * glm::dot(up, model.half) / variance;
  const float by_load = per_body * load / (model.mass * norm(s.model().gravity));
  // Alone, it tips on a few of its probes, which are softer than all of them.
  if (above == 0) {
    const bool slow = square(2 * s.scratch()[body].speed) < norm(s.model().gravity) * model.size;
    return slow ? greater(per_body * lone_buckling_margin, 1.0F) : 1.0F;
  }
  return greater(lesser(by_load, root(3 * per_body * above / own)), 1.0F);
}

/// The same for a joint that is nearly a hinge. See most_hinge_index.
CLATTER_KERNEL float hinge_factor_of(Access<const Scratch> s, int body, float load, float own, float above) {
  const float leverage = s.scratch()[body].hinge_leverage;
  if (leverage == 0 || !(own > 0)) return 1;
  const BodyModel& model = s.model().bodies[body];
  const float bodies_high = lesser(load / (model.mass * norm(s.model().gravity)), 1 + 2 * above / own);
  return sag_share / most_hinge_index * model.size * leverage * bodies_high;
}

/// Passes loads one body further down. It starts from last frame's, so a standing stack needs one pass.
CLATTER_KERNEL void pass_load_down(Access<const Bodies, Scratch, const Grid, const Scan, const Contacts> s, int body) {
  float load = s.model().bodies[body].mass * norm(s.model().gravity) + s.scratch()[body].hung_load;
  float strain = 0;
  for_contacts_of(s, body, [&](int /*number*/, const ContactSummary& contact, bool /*second*/) {
    const int upper = contact.carried;
    if (upper == no_index || upper == body || contact.points == 0) return;
    load += s.bodies()[upper].load * (share_of(s, contact) / s.scratch()[upper].support);
    strain = greater(strain, s.bodies()[upper].strain);
  });
  const float own = own_strain(s, body, load);
  strain += own * greater(slenderness_of(s, body, load, own, strain), hinge_factor_of(s, body, load, own, strain));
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

}  // namespace clatter::kernels
