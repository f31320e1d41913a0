// Fast first touches, resolved inside the substep by an impulse: Newton restitution and Coulomb friction.
//
// It runs between the kick and the drift, in rounds. In each, every body takes part in its earliest impact only,
// and only if that is its partner's earliest too. So an impact travels down a row of balls, no two impulses
// act on one body at once, and the order of the threads does not matter. Impacts at the same instant are solved
// together, so they keep their symmetry.
#pragma once

#include "kernels/core/batched.hpp"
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

/// For a link it gives the leader of its mechanism.
template <class Visit>
CLATTER_KERNEL void for_dynamic_bodies_of(Access<const Solver, const Impacts> s, int contact, Visit visit) {
  for (const int solver_body : s.impacts().meetings[contact].solver_body) {
    const int leader = s.impacts().slots[solver_body].leader;
    if (recoils(s, solver_body)) visit(leader != 0 ? leader : solver_body);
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

/// The time into the substep before which nothing can happen to the contact.
CLATTER_KERNEL float free_from(Access<const Impacts> s, int contact, int substep) {
  const Meeting& meeting = s.impacts().meetings[contact];
  return greater(struck_at(s, meeting.solver_body[0], substep), struck_at(s, meeting.solver_body[1], substep));
}

/// Makes an impact of an approach that has some speed, and bids for its bodies.
CLATTER_KERNEL void bid(Access<const Solver, Impacts> s, const SubstepParams& params, int contact,
                        const Approach<float>& approach) {
  const float time = greater(approach.time, free_from(s, contact, params.substep));
  if (time >= params.h) return;
  Meeting& meeting = s.impacts().meetings[contact];
  const vec3 velocity = vector_of(s.solver().motions[meeting.solver_body[0]].velocity) -
                        vector_of(s.solver().motions[meeting.solver_body[1]].velocity);
  Impact& impact = s.impacts().found[contact];
  impact.priority = priority_of(time / params.h, approach.speed, contact);
  impact.normal = approach.normal;
  impact.arm[0] = approach.arm;
  impact.arm[1] = approach.arm + approach.between + velocity * time;
  impact.time = time;
  impact.arm_time = contact >= params.patches + params.first_probe_list() ? time : 0.0F;
  impact.speed = approach.speed;
  meeting.striking = 1;
  for_dynamic_bodies_of(s, contact,
                        [&](int solver_body) { atomic_max(s.impacts().slots[solver_body].priority, impact.priority); });
}

/// The search of a queue that holds nothing but patches.
struct ProposePatches {
  template <class T>
  CLATTER_KERNEL static void run(Access<Solver, Impacts> s, const SubstepParams& params, int index) {
    const int count = lesser(s.control().queued[params.queue] - index, int{Lanes<T>::width});
    if (count <= 0) return;
    const int* contacts = s.impacts().queues[params.queue].data() + index;
    for (int k = 0; k < count; ++k) s.impacts().meetings[contacts[k]].queued = 0;
    const Approach<T> all = patch_approach(s, params, Picked<T, PatchTile>(contacts, count));
    Lanes<T>::for_each_set(T(0.0F) < all.speed, [&](int k) CLATTER_LAMBDA {
      const auto one = [&](const Vector<T>& v) CLATTER_LAMBDA {
        return vec3(Lanes<T>::at(v.x, k), Lanes<T>::at(v.y, k), Lanes<T>::at(v.z, k));
      };
      if (k < count)
        bid(s, params, contacts[k],
            {Lanes<T>::at(all.speed, k), Lanes<T>::at(all.time, k), one(all.normal), one(all.arm), one(all.between)});
    });
  }
};

CLATTER_KERNEL void propose_impact(Access<Pairs, const Contacts, Solver, Impacts> s, const SubstepParams& params,
                                   int index) {
  const int contact = s.impacts().queues[params.queue][index];
  if (contact < params.patches) {
    ProposePatches::run<float>(s, params, index);
    return;
  }
  s.impacts().meetings[contact].queued = 0;
  const int list = contact - params.patches;
  const float from = free_from(s, contact, params.substep);
  const Approach<float> approach =
      list < params.first_probe_list() ? list_approach(s, params, list, from) : probe_approach(s, params, list, from);
  if (approach.speed > 0) bid(s, params, contact, approach);
}

CLATTER_KERNEL bool is_on_link(Access<const Impacts> s, int contact) {
  const Meeting& meeting = s.impacts().meetings[contact];
  return s.impacts().slots[meeting.solver_body[0]].leader + s.impacts().slots[meeting.solver_body[1]].leader != 0;
}

/// What stands in for LinkedImpacts in a world with no joints.
struct FreeImpacts {
  static constexpr bool has_links = false;
};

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
      any = any || s.impacts().meetings[i].solver_body[0] == solver_body ||
            s.impacts().meetings[i].solver_body[1] == solver_body;
    return any;
  };
  const auto offer = [&](int contact) {
    if (contact == winner || s.impacts().meetings[contact].striking == 0 || count == most_joint_impacts) return;
    if ((found[contact].time - found[winner].time) * found[contact].speed >
        simultaneous_slops * slop_share * size_of(s, s.contacts().summaries[contact]))
      return;
    bool free = !is_on_link(s, contact);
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
template <class Links>
CLATTER_KERNEL void resolve_if_first(Access<Control, const Bodies, Contacts, Solver, Impacts> s, const Links& links,
                                     const SubstepParams& params, int substep, int round, int contact) {
  if (s.impacts().meetings[contact].striking == 0) return;
  const int next_queue = 1 - round % 2;
  bool won = true;
  for_dynamic_bodies_of(s, contact, [&](int solver_body) {
    won = won && s.impacts().slots[solver_body].priority == s.impacts().found[contact].priority;
  });
  if (!won) {
    queue_impact(s, next_queue, contact);
    return;
  }
  const bool linked = Links::has_links && is_on_link(s, contact);
  if (!linked) {
    join_simultaneous(s, contact);
    resolve_together(s, params, substep, contact, round >= impact_rounds);
  }
  if constexpr (Links::has_links) {
    if (linked) links.resolve(params, substep, contact);
  }
  auto queue = batched<int>([&](const int* contacts, int count) {
    const int first = atomic_add(s.control().queued[next_queue], count);
    for (int i = 0; i < count; ++i) s.impacts().queues[next_queue][first + i] = contacts[i];
  });
  const auto queue_own = [&](int solver_body) {
    for_contacts_on(s, solver_body, [&](int other) { queue.add(other, mark_queued(s, other)); });
  };
  const auto queue_all = [&](int solver_body) {
    if constexpr (Links::has_links) {
      if (s.impacts().slots[solver_body].leader != 0) {
        links.for_links(solver_body, queue_own);
        return;
      }
    }
    queue_own(solver_body);
  };
  for (int i = contact; i != no_index; i = s.impacts().found[i].next) for_dynamic_bodies_of(s, i, queue_all);
  queue.flush();
}

template <Loop kind, class Team, class Links = FreeImpacts>
CLATTER_KERNEL void resolve_impacts(Team& team, Access<Control, const Bodies, Pairs, Contacts, Solver, Impacts> s,
                                    const SubstepParams& params, int substep, const Links& links = {}) {
  constexpr int rounds = impact_rounds + backed_rounds;
  for (int round = 0; round <= rounds; ++round) {
    const int queue = round % 2;
    const int* contacts = s.impacts().queues[queue].data();
    const int count = team.read(s.control().queued[queue]);
    if (count == 0) break;
    SubstepParams search = params;
    search.substep = substep;
    search.queue = queue;
    if constexpr (has_particles(kind)) {
      team.for_each(count, Cost::heavy, [&](int i) { propose_impact(s, search, i); });
    } else {
      team.template for_lanes<ProposePatches>(count, s, search);
    }
    if (!team.narrow_for(count)) break;
    if (round < rounds) {
      team.for_each(count, Cost::heavy,
                    [&](int i) { resolve_if_first(s, links, params, substep, round, contacts[i]); });
    }
    team.for_each(count, [&](int i) {
      if (i == 0) s.control().queued[queue] = 0;
      if (s.impacts().meetings[contacts[i]].striking == 0) return;
      s.impacts().meetings[contacts[i]].striking = 0;
      for_dynamic_bodies_of(s, contacts[i],
                            [&](int solver_body) { atomic_store(s.impacts().slots[solver_body].priority, Key{0}); });
    });
  }
  team.widen();
}

}  // namespace clatter::kernels
