// Fast first touches, resolved inside the substep by an impulse: Newton restitution and Coulomb friction.
//
// It runs between the kick and the drift, in rounds. In each, every body takes part in its earliest impact only,
// and only if that is its partner's earliest too. So an impact travels down a row of balls, no two impulses
// act on one body at once, and the order of the threads does not matter. Impacts at the same instant are solved
// together, so they keep their symmetry.
#pragma once

#include "kernels/solver/impulses.hpp"
#include "kernels/solver/particle_impacts.hpp"
#include "kernels/solver/patch_impacts.hpp"
#include "kernels/solver/probe_impacts.hpp"
#include "kernels/solver/verlet.hpp"

namespace clatter::kernels {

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
CLATTER_KERNEL Approach approach_of(Access<Pairs, const Contacts, Solver> s, const SubstepParams& params, int contact,
                                    float from) {
  if constexpr (has_particles(kind)) {
    if (contact >= params.patches + params.first_probe_list())
      return probe_approach(s, params, contact - params.patches, from);
    if (contact >= params.patches) return list_approach(s, params, contact - params.patches, from);
  }
  return patch_approach(s, params, contact);
}

template <Loop kind>
CLATTER_KERNEL bool find_impact(Access<Pairs, const Contacts, Solver, Impacts> s, const SubstepParams& params,
                                int substep, int contact) {
  Impact& impact = s.impacts().found[contact];
  const int own = s.contacts().summaries[contact].solver_body[0];
  const int field = s.contacts().summaries[contact].solver_body[1];
  const float from = greater(struck_at(s, own, substep), struck_at(s, field, substep));
  const Approach approach = approach_of<kind>(s, params, contact, from);
  const float time = greater(approach.time, from);
  if (!(approach.speed > 0) || time >= params.h) return false;
  const vec3 velocity = vector_of(s.solver().motions[own].velocity) - vector_of(s.solver().motions[field].velocity);
  impact.priority = priority_of(time / params.h, approach.speed, contact);
  impact.normal = approach.normal;
  impact.arm[0] = approach.arm;
  impact.arm[1] = approach.arm + approach.between + velocity * time;
  impact.time = time;
  impact.arm_time = contact >= params.patches + params.first_probe_list() ? time : 0.0F;
  impact.speed = approach.speed;
  return true;
}

template <class Visit>
CLATTER_KERNEL void for_dynamic_bodies_of(Access<const Contacts, const Solver> s, int contact, Visit visit) {
  for (const int solver_body : s.contacts().summaries[contact].solver_body) {
    if (recoils(s, solver_body)) visit(solver_body);
  }
}

template <class Visit>
CLATTER_KERNEL void for_contacts_on(Access<const Solver> s, int solver_body, const Visit& visit) {
  const Slot<float> at(solver_body);
  const SolverBodyTile& tile = s.solver().bodies[at.tile];
  for (int i = *at(tile.first_wrench); i < *at(tile.last_wrench); ++i) {
    if (s.solver().wrench_contact[i] >= 0) visit(s.solver().wrench_contact[i]);
  }
}

template <Loop kind>
CLATTER_KERNEL void propose_impact(Access<Pairs, Contacts, Solver, Impacts> s, const SubstepParams& params, int substep,
                                   int contact) {
  ContactSummary& summary = s.contacts().summaries[contact];
  summary.queued = 0;
  summary.striking = static_cast<int>(find_impact<kind>(s, params, substep, contact));
  if (summary.striking != 0)
    for_dynamic_bodies_of(s, contact, [&](int solver_body) {
      atomic_max(s.impacts().slots[solver_body].priority, s.impacts().found[contact].priority);
    });
}

/// Adds to the winner's list the impacts of its two bodies that happen at the same time. A third body comes with its
/// own earliest impact, so no other thread can have it.
CLATTER_KERNEL void join_simultaneous(Access<const Contacts, const Solver, Impacts> s, int winner) {
  Array<Impact>& found = s.impacts().found;
  found[winner].next = no_index;
  int last = winner;
  int count = 1;
  const auto joined = [&](int solver_body) {
    bool any = false;
    for (int i = winner; i != no_index; i = found[i].next)
      any = any || s.contacts().summaries[i].solver_body[0] == solver_body ||
            s.contacts().summaries[i].solver_body[1] == solver_body;
    return any;
  };
  const auto offer = [&](int contact) {
    const ContactSummary& summary = s.contacts().summaries[contact];
    if (contact == winner || summary.striking == 0 || count == most_joint_impacts) return;
    if ((found[contact].time - found[winner].time) * found[contact].speed >
        simultaneous_slops * slop_share * size_of(s, summary))
      return;
    bool free = true;
    for (int i = winner; i != no_index; i = found[i].next) free = free && i != contact;
    for_dynamic_bodies_of(s, contact, [&](int solver_body) {
      free = free && (s.impacts().slots[solver_body].priority == found[contact].priority || joined(solver_body));
    });
    if (!free) return;
    found[contact].next = no_index;
    last = found[last].next = contact;
    ++count;
  };
  for_dynamic_bodies_of(s, winner, [&](int solver_body) { for_contacts_on(s, solver_body, offer); });
}

/// An impact that has the highest priority on both its bodies is resolved, and queues all their contacts for the next
/// round. Any other queues itself again.
CLATTER_KERNEL void resolve_if_first(Access<Control, const Bodies, Contacts, Solver, Impacts> s,
                                     const SubstepParams& params, int substep, int round, int contact) {
  if (s.contacts().summaries[contact].striking == 0) return;
  const int next_queue = 1 - round % 2;
  bool won = true;
  for_dynamic_bodies_of(s, contact, [&](int solver_body) {
    won = won && s.impacts().slots[solver_body].priority == s.impacts().found[contact].priority;
  });
  if (!won) {
    queue_impact(s, next_queue, contact);
    return;
  }
  join_simultaneous(s, contact);
  resolve_together(s, params, substep, contact, round >= impact_rounds);
  const auto queue_all = [&](int solver_body) {
    for_contacts_on(s, solver_body, [&](int other) { queue_impact(s, next_queue, other); });
  };
  for (int i = contact; i != no_index; i = s.impacts().found[i].next) for_dynamic_bodies_of(s, i, queue_all);
}

template <Loop kind, class Team>
CLATTER_KERNEL void resolve_impacts(Team& team, Access<Control, const Bodies, Pairs, Contacts, Solver, Impacts> s,
                                    const SubstepParams& params, int substep) {
  constexpr int rounds = impact_rounds + backed_rounds;
  for (int round = 0; round <= rounds; ++round) {
    const int queue = round % 2;
    const int* contacts = s.impacts().queues[queue].data();
    const int count = team.read(s.control().queued[queue]);
    if (count == 0) break;
    team.for_each(count, Cost::heavy, [&](int i) { propose_impact<kind>(s, params, substep, contacts[i]); });
    if (!team.narrow_for(count)) break;
    if (round < rounds) {
      team.for_each(count, Cost::heavy, [&](int i) { resolve_if_first(s, params, substep, round, contacts[i]); });
    }
    team.for_each(count, [&](int i) {
      if (i == 0) s.control().queued[queue] = 0;
      if (s.contacts().summaries[contacts[i]].striking == 0) return;
      s.contacts().summaries[contacts[i]].striking = 0;
      for_dynamic_bodies_of(s, contacts[i],
                            [&](int solver_body) { atomic_store(s.impacts().slots[solver_body].priority, Key{0}); });
    });
  }
  team.widen();
}

}  // namespace clatter::kernels
