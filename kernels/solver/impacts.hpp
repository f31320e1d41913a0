// Fast first touches, resolved inside the substep by an impulse: Newton restitution and Coulomb friction.
//
// It runs between the kick and the drift, in rounds. In each, every body takes part in its earliest impact only,
// and only if that is its partner's earliest too. So an impact travels down a row of balls, no two impulses
// act on one body at once, and the order of the threads does not matter.
#pragma once

#include "kernels/solver/particle_impacts.hpp"
#include "kernels/solver/patch_impacts.hpp"
#include "kernels/solver/verlet.hpp"

namespace clatter::kernels {

/// Any number of impacts may strike at once a mover that does not recoil.
CLATTER_KERNEL bool recoils(Access<const Solver> s, int mover) {
  const Slot<float> at(mover);
  return at(s.solver().movers[at.tile].inverse_mass) > 0;
}

/// When the mover was last struck in this substep. Nothing can happen to it before then.
CLATTER_KERNEL float struck_at(Access<const Impacts> s, int mover, int substep) {
  return s.impacts().strikes[mover].substep == substep ? s.impacts().strikes[mover].time : 0.0F;
}

/// The earliest impact bids highest; of simultaneous ones the fastest, and then the lowest contact.
CLATTER_KERNEL Key bid_for(float share_of_substep, float speed, int contact) {
  constexpr unsigned time_bits = 12;
  const auto earliness = static_cast<unsigned>((1 - share_of_substep) * ((1U << time_bits) - 1));
  return make_key(earliness << (32 - time_bits) | bits_of(speed) >> time_bits, static_cast<unsigned>(nobody - contact));
}

template <Loop kind>
CLATTER_KERNEL Approach approach_of(Access<const Pairs, Solver> s, const Pace& pace, int contact, float from) {
  if constexpr (has_particles(kind)) {
    if (contact >= pace.patches) return list_approach<kind == Loop::general>(s, pace, contact - pace.patches, from);
  }
  return patch_approach(s, pace, contact);
}

template <Loop kind>
CLATTER_KERNEL Impact find_impact(Access<const Pairs, const Contacts, Solver, const Impacts> s, const Pace& pace,
                                  int substep, int contact) {
  const int own = s.contacts().summaries[contact].mover[0];
  const int field = s.contacts().summaries[contact].mover[1];
  const float from = greater(struck_at(s, own, substep), struck_at(s, field, substep));
  const Approach approach = approach_of<kind>(s, pace, contact, from);
  const float time = greater(approach.time, from);
  if (!(approach.speed > 0) || time >= pace.h) return {};
  const vec3 velocity = vector_of(s.solver().motions[own].velocity) - vector_of(s.solver().motions[field].velocity);
  return {bid_for(time / pace.h, approach.speed, contact),
          approach.normal,
          {approach.arm, approach.arm + approach.between + velocity * time},
          time};
}

/// One side of an impact.
struct Struck {
  int index;
  Slot<float> at;
  MoverTile& tile;
  Mover<float> mover;
  vec3 arm;
  bool yields;

  CLATTER_KERNEL Struck(Access<Solver> s, int mover_index, const vec3& lever)
      : index(mover_index),
        at(mover_index),
        tile(s.solver().movers[at.tile]),
        mover(s, tile, at),
        arm(lever),
        yields(recoils(s, mover_index)) {}

  CLATTER_KERNEL vec3 angular_velocity(const vec3& spin) const {
    return mover.axes * ((spin * mover.axes) * at(tile.inverse_inertia));
  }
  CLATTER_KERNEL vec3 point_velocity() const { return mover.velocity + glm::cross(angular_velocity(mover.spin), arm); }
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
    const vec3 spin_change = glm::cross(arm, impulse) * at(tile.inverse_moment);
    mover.velocity += change;
    mover.spin += spin_change;
    if (yields) at.set(tile.impulse, at(tile.impulse) + change);
    if (!yields && index != 0) {
      const BodyModel& model = s.model().bodies[*at(tile.body)];
      s.impacts().blows[model.track].add(impulse / model.mass);
    }
    rewind(change, angular_velocity(spin_change), time);
  }
  CLATTER_KERNEL void rewind(const vec3& velocity, const vec3& spin, float time) {
    mover.shift -= velocity * time;
    mover.turn = turned(mover.turn, spin * (-time / 2));
  }
  CLATTER_KERNEL bool overshoots(float h) const {
    return yields && travel_after(mover, at(tile.sweep), mover.velocity * h, angular_velocity(mover.spin) * h) >
                         overshoot_margins * at(tile.allowance);
  }
  CLATTER_KERNEL void store(Access<Solver, Impacts> s, int substep, float time) const {
    if (!yields) return;
    at.set(tile.spin, mover.spin);
    s.solver().motions[index] = {row_of(mover.shift), row_of(mover.turn), row_of(mover.velocity),
                                 row_of(angular_velocity(mover.spin))};
    s.impacts().strikes[index].substep = substep;
    s.impacts().strikes[index].time = time;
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

/// `shift` is how far the particles' body has come in this tick.
CLATTER_KERNEL void log_impact(Access<Control, const Bodies, const Contacts, Impacts> s, const Pace& pace, int substep,
                               int index, const Impact& impact, const vec3& shift, const vec3& impulse) {
  const int place = atomic_add(s.control().logged, 1);
  if (place >= s.group().log_capacity) return;
  const ContactSummary& contact = s.contacts().summaries[index];
  const float sign = contact.flipped != 0 ? -1.0F : 1.0F;
  s.impacts().log[place] = {s.group().frame + (substep + static_cast<double>(impact.time / pace.h)) / pace.substeps,
                            s.bodies()[owner_of(contact)].position + dvec3(shift + impact.arm[0]),
                            impact.normal * sign,
                            impulse * sign,
                            contact.first,
                            contact.second};
}

CLATTER_KERNEL void resolve_impact(Access<Control, const Bodies, const Contacts, Solver, Impacts> s, const Pace& pace,
                                   int substep, int index, const Impact& impact) {
  const ContactSummary& contact = s.contacts().summaries[index];
  Struck own(s, contact.mover[0], impact.arm[0]);
  Struck field(s, contact.mover[1], impact.arm[1]);

  // Leapfrog's velocity is that of mid-substep. Restitution needs the one at the touch.
  const auto falling = static_cast<float>(static_cast<int>(own.yields) - static_cast<int>(field.yields));
  const vec3 velocity =
      own.point_velocity() - field.point_velocity() + s.model().gravity * (falling * (impact.time - pace.h / 2));
  const float change = greater(-glm::dot(velocity, impact.normal), 0.0F) * (1 + contact.restitution);
  const float mass = 1 / (own.at(own.tile.inverse_mass) + field.at(field.tile.inverse_mass));  // keeps the solve near 1
  const vec3 impulse =
      impulse_for((own.response() + field.response()) * mass, velocity, impact.normal, change, contact.friction) * mass;
  if (s.group().log_capacity > 0)
    log_impact(s, pace, substep, index, impact, own.mover.shift + own.mover.velocity * impact.time, impulse);
  own.receive(s, impulse, impact.time);
  field.receive(s, -impulse, impact.time);

  // A body knocked far beyond its allowance has no contacts out there yet. Both wait out the substep.
  const bool waits = own.overshoots(pace.h) || field.overshoots(pace.h);
  if (waits) {
    own.rewind(own.mover.velocity, own.angular_velocity(own.mover.spin), pace.h - impact.time);
    field.rewind(field.mover.velocity, field.angular_velocity(field.mover.spin), pace.h - impact.time);
    atomic_store(s.control().spent, 1);
  }
  own.store(s, substep, waits ? pace.h : impact.time);
  field.store(s, substep, waits ? pace.h : impact.time);
}

template <class Visit>
CLATTER_KERNEL void for_movers_of(Access<const Contacts, const Solver> s, int contact, Visit visit) {
  for (const int mover : s.contacts().summaries[contact].mover) {
    if (recoils(s, mover)) visit(mover);
  }
}

template <Loop kind>
CLATTER_KERNEL void bid_for_impact(Access<const Pairs, Contacts, Solver, Impacts> s, const Pace& pace, int substep,
                                   int contact, Impact& impact) {
  s.contacts().summaries[contact].queued = 0;
  impact = find_impact<kind>(s, pace, substep, contact);
  if (impact.bid != 0)
    for_movers_of(s, contact, [&](int mover) { atomic_max(s.impacts().strikes[mover].bid, impact.bid); });
}

/// A winner strikes, and queues every contact of its bodies; a loser queues itself.
CLATTER_KERNEL void settle_bid(Access<Control, const Bodies, Contacts, Solver, Impacts> s, const Pace& pace,
                               int substep, int contact, const Impact& impact, int next_queue) {
  if (impact.bid == 0) return;
  bool won = true;
  for_movers_of(s, contact, [&](int mover) { won = won && s.impacts().strikes[mover].bid == impact.bid; });
  if (!won) {
    queue_impact(s, next_queue, contact);
    return;
  }
  resolve_impact(s, pace, substep, contact, impact);
  for_movers_of(s, contact, [&](int mover) {
    const Slot<float> at(mover);
    const MoverTile& tile = s.solver().movers[at.tile];
    for (int i = *at(tile.first_wrench); i < *at(tile.last_wrench); ++i) {
      if (s.solver().wrench_contact[i] >= 0) queue_impact(s, next_queue, s.solver().wrench_contact[i]);
    }
  });
}

template <Loop kind, class Team>
CLATTER_KERNEL void resolve_impacts(Team& team, Access<Control, const Bodies, const Pairs, Contacts, Solver, Impacts> s,
                                    const Pace& pace, int substep) {
  for (int round = 0; round <= impact_rounds; ++round) {
    const int queue = round % 2;
    const int* contacts = s.impacts().queues[queue].data();
    const int count = team.read(s.control().queued[queue]);
    if (count == 0) return;
    team.for_each(count, Cost::heavy,
                  [&](int i) { bid_for_impact<kind>(s, pace, substep, contacts[i], s.impacts().found[i]); });
    if (round < impact_rounds) {
      team.for_each(count, Cost::heavy,
                    [&](int i) { settle_bid(s, pace, substep, contacts[i], s.impacts().found[i], 1 - queue); });
    }
    team.for_each(count, [&](int i) {
      if (i == 0) s.control().queued[queue] = 0;
      if (s.impacts().found[i].bid != 0)
        for_movers_of(s, contacts[i], [&](int mover) { atomic_store(s.impacts().strikes[mover].bid, Key{0}); });
    });
  }
}

}  // namespace clatter::kernels
