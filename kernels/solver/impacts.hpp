// Fast first touches, resolved inside the substep by an impulse: Newton restitution and Coulomb friction.
//
// It runs between the kick and the drift, in rounds. In each, every body takes part in its earliest impact only,
// and only if that is its partner's earliest too. So an impact travels down a row of balls, no two impulses
// act on one body at once, and the order of the threads does not matter.
#pragma once

#include "kernels/solver/probe_impacts.hpp"
#include "kernels/solver/particle_impacts.hpp"
#include "kernels/solver/patch_impacts.hpp"
#include "kernels/solver/verlet.hpp"

namespace clatter::kernels {

/// Whether an impulse moves the solver body. If not, it can take any number of impacts in one round.
CLATTER_KERNEL bool recoils(Access<const Solver> s, int solver_body) {
  const Slot<float> at(solver_body);
  return at(s.solver().bodies[at.tile].inverse_mass) > 0;
}

/// When the solver body was last struck in this substep. Nothing can happen to it before then.
CLATTER_KERNEL float struck_at(Access<const Impacts> s, int solver_body, int substep) {
  return s.impacts().slots[solver_body].substep == substep ? s.impacts().slots[solver_body].time : 0.0F;
}

/// The earliest impact has the highest priority. Ties go to the fastest, and then to the contact with the lowest
/// number.
CLATTER_KERNEL Key priority_of(float share_of_substep, float speed, int contact) {
  constexpr unsigned time_bits = 12;
  const auto earliness = static_cast<unsigned>((1 - share_of_substep) * ((1U << time_bits) - 1));
  return make_key(earliness << (32 - time_bits) | bits_of(speed) >> time_bits,
                  static_cast<unsigned>(no_index - contact));
}

template <Loop kind>
CLATTER_KERNEL Approach approach_of(Access<const Pairs, const Contacts, Solver> s, const SubstepParams& params, int contact,
                                    float from) {
  if constexpr (has_particles(kind)) {
    if (contact >= params.patches + params.lists - params.probe_lists) return probe_approach(s, params, contact - params.patches, from);
if (contact >= params.patches) return list_approach(s, params, contact - params.patches, from);
  }
  return patch_approach(s, params, contact);
}

template <Loop kind>
CLATTER_KERNEL Impact find_impact(Access<const Pairs, const Contacts, Solver, const Impacts> s,
                                  const SubstepParams& params, int substep, int contact) {
  const int own = s.contacts().summaries[contact].solver_body[0];
  const int field = s.contacts().summaries[contact].solver_body[1];
  const float from = greater(struck_at(s, own, substep), struck_at(s, field, substep));
  const Approach approach = approach_of<kind>(s, params, contact, from);
  const float time = greater(approach.time, from);
  if (!(approach.speed > 0) || time >= params.h) return {};
  const vec3 velocity = vector_of(s.solver().motions[own].velocity) - vector_of(s.solver().motions[field].velocity);
  return {priority_of(time / params.h, approach.speed, contact),
          approach.normal,
          {approach.arm, approach.arm + approach.between + velocity * time},
          time};
}

/// One side of an impact.
struct ImpactBody {
  int index;
  Slot<float> at;
  SolverBodyTile& tile;
  SolverBody<float> body;
  vec3 arm;
  bool dynamic;

  CLATTER_KERNEL ImpactBody(Access<Solver> s, int solver_body, const vec3& lever)
      : index(solver_body),
        at(solver_body),
        tile(s.solver().bodies[at.tile]),
        body(s, tile, at),
        arm(lever),
        dynamic(recoils(s, solver_body)) {}

  CLATTER_KERNEL vec3 angular_velocity(const vec3& angular_momentum) const {
    return body.axes * ((angular_momentum * body.axes) * at(tile.inverse_inertia));
  }
  CLATTER_KERNEL vec3 point_velocity() const {
    return body.velocity + glm::cross(angular_velocity(body.angular_momentum), arm);
  }
  /// The change of the point's velocity for a unit impulse along each axis.
  CLATTER_KERNEL mat3 response() const {
    mat3 result(at(tile.inverse_mass));
    for (int k = 0; k < 3; ++k)
      result[k] += glm::cross(angular_velocity(glm::cross(arm, unit_axis(k)) * at(tile.inverse_moment)), arm);
    return result;
  }

  /// Changes the velocities at `time`, and moves the body so that the whole substep's drift ends where it should.
  CLATTER_KERNEL void receive(Access<Impacts> s, const vec3& impulse, float time) {
    const vec3 change = impulse * at(tile.inverse_mass);
    const vec3 momentum_change = glm::cross(arm, impulse) * at(tile.inverse_moment);
    body.velocity += change;
    body.angular_momentum += momentum_change;
    if (dynamic) at.set(tile.impulse, at(tile.impulse) + change);
    if (!dynamic && index != 0) {
      const BodyModel& model = s.model().bodies[*at(tile.body)];
      s.impacts().kinematic_impulses[model.track].add(impulse / model.mass);
    }
    rewind(change, angular_velocity(momentum_change), time);
  }
  CLATTER_KERNEL void rewind(const vec3& velocity, const vec3& turning, float time) {
    body.shift -= velocity * time;
    body.turn = turned(body.turn, turning * (-time / 2));
  }
  CLATTER_KERNEL bool overshoots(float h) const {
    return dynamic &&
           travel_after(body, at(tile.sweep_radius), body.velocity * h, angular_velocity(body.angular_momentum) * h) >
               overshoot_margins * at(tile.motion_margin);
  }
  CLATTER_KERNEL void store(Access<Solver, Impacts> s, int substep, float time) const {
    if (!dynamic) return;
    at.set(tile.angular_momentum, body.angular_momentum);
    s.solver().motions[index] = {row_of(body.shift), row_of(body.turn), row_of(body.velocity),
                                 row_of(angular_velocity(body.angular_momentum))};
    s.impacts().slots[index].substep = substep;
    s.impacts().slots[index].time = time;
  }
};

/// The impulse that changes the normal velocity by `change`, and stops the slip if friction allows.
/// `response` gives the change of `velocity` per unit of impulse.
CLATTER_KERNEL vec3 impulse_for(const mat3& response, const vec3& velocity, const vec3& normal, float change,
                                float friction) {
  const vec3 diagonal(response[0][0], response[1][1], response[2][2]);
  vec3 impulse = solve_symmetric(diagonal, vec3(response[1][2], response[2][0], response[0][1]),
                                 normal * change - across(velocity, normal));
  float push = glm::dot(impulse, normal);
  vec3 drag = impulse - normal * push;
  if (push < 0 || glm::dot(drag, drag) > square(friction * push)) {
    // It slides. Projected iterations turn the drag against the slip that is left.
    const vec3 along = response * normal;
    const float give = glm::dot(along, normal);
    const float rate = 1 / (diagonal.x + diagonal.y + diagonal.z - give);
    push = change / give;
    for (int i = 0; i < impact_friction_iterations; ++i) {
      drag -= across(velocity + along * push + response * drag, normal) * rate;
      drag *= scale_within(friction * push, glm::dot(drag, drag));
      push = greater((change - glm::dot(along, drag)) / give, 0.0F);
    }
    impulse = normal * push + drag * scale_within(friction * push, glm::dot(drag, drag));
  }
  // Newton's law with friction can add energy (Kane 1984). Then only as much of the impulse acts as adds none.
  const float work = -2 * glm::dot(impulse, velocity);
  const float cost = glm::dot(impulse, response * impulse);
  return cost > work ? impulse * (greater(work, 0.0F) / cost) : impulse;
}

/// `shift` is how far the particles' body has come in this collision step.
CLATTER_KERNEL void log_impact(Access<Control, const Bodies, const Contacts, Impacts> s, const SubstepParams& params,
                               int substep, int index, const Impact& impact, const vec3& shift, const vec3& impulse) {
  const int place = atomic_add(s.control().logged, 1);
  if (place >= s.group().log_capacity) return;
  const ContactSummary& contact = s.contacts().summaries[index];
  const float sign = contact.flipped != 0 ? -1.0F : 1.0F;
  s.impacts().log[place] = {s.group().frame + (substep + static_cast<double>(impact.time / params.h)) / params.substeps,
                            s.bodies()[owner_of(contact)].position + dvec3(shift + impact.arm[0]),
                            impact.normal * sign,
                            impulse * sign,
                            contact.first,
                            contact.second};
}

CLATTER_KERNEL void resolve_impact(Access<Control, const Bodies, const Contacts, Solver, Impacts> s,
                                   const SubstepParams& params, int substep, int index, const Impact& impact) {
  const ContactSummary& contact = s.contacts().summaries[index];
  ImpactBody own(s, contact.solver_body[0], impact.arm[0]);
  ImpactBody field(s, contact.solver_body[1], impact.arm[1]);

  // Leapfrog's velocity is that of mid-substep. Restitution needs the one at the touch.
  const auto falling = static_cast<float>(static_cast<int>(own.dynamic) - static_cast<int>(field.dynamic));
  const vec3 velocity =
      own.point_velocity() - field.point_velocity() + s.model().gravity * (falling * (impact.time - params.h / 2));
  const float change = greater(-glm::dot(velocity, impact.normal), 0.0F) * (1 + contact.restitution);
  const float mass = 1 / (own.at(own.tile.inverse_mass) + field.at(field.tile.inverse_mass));  // keeps the solve near 1
  const vec3 impulse =
      impulse_for((own.response() + field.response()) * mass, velocity, impact.normal, change, contact.friction) * mass;
  if (s.group().log_capacity > 0)
    log_impact(s, params, substep, index, impact, own.body.shift + own.body.velocity * impact.time, impulse);
  own.receive(s, impulse, impact.time);
  field.receive(s, -impulse, impact.time);

  // A body knocked far beyond its margin has no contacts out there yet. Both stay where they are for the rest of the
  // substep.
  const bool waits = own.overshoots(params.h) || field.overshoots(params.h);
  if (waits) {
    own.rewind(own.body.velocity, own.angular_velocity(own.body.angular_momentum), params.h - impact.time);
    field.rewind(field.body.velocity, field.angular_velocity(field.body.angular_momentum), params.h - impact.time);
    atomic_store(s.control().margin_exceeded, 1);
  }
  own.store(s, substep, waits ? params.h : impact.time);
  field.store(s, substep, waits ? params.h : impact.time);
}

template <class Visit>
CLATTER_KERNEL void for_dynamic_bodies_of(Access<const Contacts, const Solver> s, int contact, Visit visit) {
  for (const int solver_body : s.contacts().summaries[contact].solver_body) {
    if (recoils(s, solver_body)) visit(solver_body);
  }
}

template <Loop kind>
CLATTER_KERNEL void propose_impact(Access<const Pairs, Contacts, Solver, Impacts> s, const SubstepParams& params,
                                   int substep, int contact, Impact& impact) {
  s.contacts().summaries[contact].queued = 0;
  impact = find_impact<kind>(s, params, substep, contact);
  if (impact.priority != 0)
    for_dynamic_bodies_of(
        s, contact, [&](int solver_body) { atomic_max(s.impacts().slots[solver_body].priority, impact.priority); });
}

/// An impact that has the highest priority on both its bodies is resolved, and queues all their contacts for the next
/// round. Any other queues itself again.
CLATTER_KERNEL void resolve_if_first(Access<Control, const Bodies, Contacts, Solver, Impacts> s,
                                     const SubstepParams& params, int substep, int contact, const Impact& impact,
                                     int next_queue) {
  if (impact.priority == 0) return;
  bool won = true;
  for_dynamic_bodies_of(
      s, contact, [&](int solver_body) { won = won && s.impacts().slots[solver_body].priority == impact.priority; });
  if (!won) {
    queue_impact(s, next_queue, contact);
    return;
  }
  resolve_impact(s, params, substep, contact, impact);
  for_dynamic_bodies_of(s, contact, [&](int solver_body) {
    const Slot<float> at(solver_body);
    const SolverBodyTile& tile = s.solver().bodies[at.tile];
    for (int i = *at(tile.first_wrench); i < *at(tile.last_wrench); ++i) {
      if (s.solver().wrench_contact[i] >= 0) queue_impact(s, next_queue, s.solver().wrench_contact[i]);
    }
  });
}

template <Loop kind, class Team>
CLATTER_KERNEL void resolve_impacts(Team& team, Access<Control, const Bodies, const Pairs, Contacts, Solver, Impacts> s,
                                    const SubstepParams& params, int substep) {
  for (int round = 0; round <= impact_rounds; ++round) {
    const int queue = round % 2;
    const int* contacts = s.impacts().queues[queue].data();
    const int count = team.read(s.control().queued[queue]);
    if (count == 0) return;
    team.for_each(count, Cost::heavy,
                  [&](int i) { propose_impact<kind>(s, params, substep, contacts[i], s.impacts().found[i]); });
    if (round < impact_rounds) {
      team.for_each(count, Cost::heavy,
                    [&](int i) { resolve_if_first(s, params, substep, contacts[i], s.impacts().found[i], 1 - queue); });
    }
    team.for_each(count, [&](int i) {
      if (i == 0) s.control().queued[queue] = 0;
      if (s.impacts().found[i].priority != 0)
        for_dynamic_bodies_of(s, contacts[i],
                              [&](int solver_body) { atomic_store(s.impacts().slots[solver_body].priority, Key{0}); });
    });
  }
}

}  // namespace clatter::kernels
