// The loads on static bodies. A contact sums its wrench on one through a collision step, and then adds that to the
// body's Reaction. A sleeper's contacts go on with the means that they last had.
#pragma once

#include "kernels/data/numbering.hpp"

namespace clatter::kernels {

/// For the `ground` of a contact's tile. It clears the sum.
CLATTER_KERNEL float begin_reaction(Access<const Scan, Solver> s, int contact, const int (&solver_body)[2]) {
  if ((solver_body[0] == 0) == (solver_body[1] == 0)) return 0;
  s.solver().wrenches[idle_wrench(s, contact)] = {};
  return solver_body[0] == 0 ? 1 : 2;
}

/// Leaves a contact's wrench on one side. That on a static body is added to those of the substeps before.
template <class Tile, class T>
CLATTER_KERNEL void put_wrench(Access<Solver> s, const Tile& tile, const Slot<T>& at, int side, Vector<T> force,
                               Vector<T> torque) {
  Wrench* const wrenches = s.solver().wrenches.data();
  if (const auto summed = at(tile.ground) == T(static_cast<float>(side + 1)); any(summed)) {
    force = select(summed, force + at.vector(wrenches, &Wrench::force, tile.wrench[side]), force);
    torque = select(summed, torque + at.vector(wrenches, &Wrench::torque, tile.wrench[side]), torque);
  }
  at.put(wrenches, tile.wrench[side], force, torque);
}

/// Of the collision step that has just run (s).
CLATTER_KERNEL float time_taken(Access<> s) {
  const SubstepParams& params = s.control().params;
  return step_time_of(s.model()) *
         (static_cast<float>(s.control().substep - params.first) / static_cast<float>(params.substeps));
}

CLATTER_KERNEL void end_reaction(Access<const Scan, Pairs, const Contacts, const Solver, Impacts> s,
                                 const SubstepParams& params, int number) {
  const Meeting& meeting = s.impacts().meetings[number];
  if (meeting.solver_body[0] != 0 && meeting.solver_body[1] != 0) return;
  const ContactSummary& contact = s.contacts().summaries[number];
  const Wrench& sum = s.solver().wrenches[idle_wrench(s, number)];
  s.impacts().reactions[meeting.solver_body[0] == 0 ? owner_of(contact) : field_of(contact)].add(
      vector_of(sum.force) * params.h, vector_of(sum.torque) * params.h);
  const auto keep = [&](auto& record) {
    const auto substeps = static_cast<float>(s.control().substep - params.first);
    record.ground_force = vector_of(sum.force) / substeps;
    record.ground_torque = vector_of(sum.torque) / substeps;
  };
  const int place = s.contacts().places[number];
  number < params.patches ? keep(s.pool()[place]) : keep(s.lists()[place]);
}

/// The static body of a pair whose other one sleeps, or else no_index.
CLATTER_KERNEL int bed_of(int first, BodyMode first_mode, int second, BodyMode second_mode) {
  const bool on_first = first_mode == BodyMode::fixed && second_mode == BodyMode::asleep;
  const bool on_second = second_mode == BodyMode::fixed && first_mode == BodyMode::asleep;
  return on_first || on_second ? first + (second - first) * static_cast<int>(on_second) : no_index;
}

/// `lists` are the pair's two, or null in a world with none.
CLATTER_KERNEL void add_sleeping_load(const Pair& pair, const Patch* pool, const ParticleList* lists, float time,
                                      Reaction& reaction) {
  const auto add = [&](const auto& record) {
    if (record.active != 0) reaction.add(record.ground_force * time, record.ground_torque * time);
  };
  for (int k = 0; k < pair.patch_count; ++k) add(pool[pair.first_patch + k]);
  for (int k = 0; pair.patch_count == 0 && lists != nullptr && k < 2; ++k) add(lists[k]);
}

CLATTER_KERNEL void report_reaction(const Reaction& reaction, Body& body) {
  body.impulse = reaction.linear.value();
  body.angular_impulse = reaction.angular.value();
}

}  // namespace clatter::kernels
