// The impulses of one impact, or of several that happen at once: Newton restitution and Coulomb friction.
#pragma once

#include "kernels/narrowphase/materials.hpp"
#include "kernels/narrowphase/summaries.hpp"
#include "kernels/solver/impact_body.hpp"

namespace clatter::kernels {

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
  return impulse;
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

using ImpulseData = Access<Control, const Bodies, const Contacts, Solver, Impacts>;

/// The two sides of a contact's impact.
struct ImpactSides {
  ImpactBody own, field;

  CLATTER_KERNEL ImpactSides(ImpulseData s, int contact)
      : own(s, s.impacts().meetings[contact].solver_body[0], s.impacts().found[contact], 0),
        field(s, s.impacts().meetings[contact].solver_body[1], s.impacts().found[contact], 1) {}
};

CLATTER_KERNEL unsigned held_of(ImpulseData s, const ImpactBody& side) {
  return side.dynamic ? s.impacts().slots[side.index].held : 0;
}

/// Its mechanism then answers and moves it; see joints/blows.hpp.
CLATTER_KERNEL bool is_link(ImpulseData s, const ImpactBody& side) { return s.impacts().slots[side.index].leader != 0; }

/// Newton's law with friction can add energy (Kane 1984). Then only as much of the impulses acts as adds none.
CLATTER_KERNEL float lossless_share(float work, float cost) {
  return cost > greater(work, 0.0F) ? greater(work, 0.0F) / cost : 1.0F;
}

/// Whether a blow along `direction` presses the body against something fixed that it has struck in this substep.
CLATTER_KERNEL bool is_backed(ImpulseData s, const ImpactBody& side, int substep, const vec3& direction) {
  if (!side.dynamic) return false;
  const ImpactSlot& slot = s.impacts().slots[side.index];
  return slot.substep == substep && glm::dot(slot.backing, direction) > backing_cosine;
}

/// Of impacts that are solved together, each frees what it must, and a body stays held only where none has. So each has
/// a side that gives way, even if a gripped body strikes the floor and another body at once.
CLATTER_KERNEL void hold_sides(ImpulseData s, int contact) {
  for (const int body : s.impacts().meetings[contact].solver_body) {
    if (recoils(s, body)) s.impacts().slots[body].held = all_held;
  }
}

/// Finds the velocity at the touch, and frees the freedoms that this impact does not leave held.
///
/// A light body that is squeezed passes on only a little momentum in each round. So in the `last_rounds` it stands for
/// what backs it, and the hammer stops instead of driving it in.
CLATTER_CALLED void prepare_impact(ImpulseData s, const SubstepParams& params, int substep, int contact,
                                   bool last_rounds) {
  Impact& impact = s.impacts().found[contact];
  const auto [own, field] = ImpactSides(s, contact);
  // Leapfrog's velocity is that of mid-substep. Restitution needs the one at the touch.
  const auto falling = static_cast<float>(static_cast<int>(own.dynamic) - static_cast<int>(field.dynamic));
  impact.velocity =
      own.point_velocity() - field.point_velocity() + s.model().gravity * (falling * (impact.time - params.h / 2));
  if (s.model().has_belts != 0) impact.velocity += across(belt_of(s, s.contacts().summaries[contact]), impact.normal);
  const float restitution = s.contacts().summaries[contact].restitution;
  const float change = greater(-glm::dot(impact.velocity, impact.normal), 0.0F) * (1 + restitution);
  const auto hold = [&](const ImpactBody& side, const ImpactBody& other, float sign) {
    if (!side.dynamic) return;
    ImpactSlot& slot = s.impacts().slots[side.index];
    slot.velocity_change = slot.turning_change = vec3(0);
    slot.is_propped = 0;
    const bool yields = other.dynamic && !other.is_gripped();
    slot.held &=
        yields && side.is_gripped() ? side.held_against(change / other.at(other.tile.inverse_mass), params.h) : 0;
    if (!yields || !last_rounds || !is_backed(s, side, substep, impact.normal * sign) ||
        is_backed(s, other, substep, impact.normal * -sign))
      return;
    const vec3 against_backing = (slot.backing_velocity - other.point_velocity()) * sign;
    if (glm::dot(against_backing, impact.normal) > -impact.speed / 2) return;
    slot.held = all_held;
    slot.is_propped = 1;
    impact.velocity = against_backing;
  };
  hold(own, field, 1);
  hold(field, own, -1);
  impact.target = greater(-glm::dot(impact.velocity, impact.normal), 0.0F) * restitution;
  impact.mass = 1 / (own.at(own.tile.inverse_mass) + field.at(field.tile.inverse_mass));
  impact.impulse = vec3(0);
}

CLATTER_CALLED void find_response(ImpulseData s, int contact) {
  Impact& impact = s.impacts().found[contact];
  const auto [own, field] = ImpactSides(s, contact);
  const auto of_side = [&](const ImpactBody& side) {
    return is_link(s, side) ? mat3(0) : side.response(held_of(s, side));
  };
  impact.response = (of_side(own) + of_side(field)) * impact.mass;
}

/// What all the impulses so far have added to the impact's velocity.
CLATTER_KERNEL vec3 change_at(ImpulseData s, int contact) {
  const auto of_side = [&](int side) {
    const int body = s.impacts().meetings[contact].solver_body[side];
    if (!recoils(s, body)) return vec3(0);
    return s.impacts().slots[body].velocity_change +
           glm::cross(s.impacts().slots[body].turning_change, s.impacts().found[contact].arm[side]);
  };
  return of_side(0) - of_side(1);
}

CLATTER_CALLED void count_in(ImpulseData s, int contact, vec3 impulse) {
  for (int side = 0; side < 2; ++side, impulse = -impulse) {
    const ImpactBody one(s, s.impacts().meetings[contact].solver_body[side], s.impacts().found[contact], side);
    if (!one.dynamic) continue;
    ImpactSlot& slot = s.impacts().slots[one.index];
    slot.velocity_change += one.velocity_change(impulse, slot.held);
    slot.turning_change += one.turning_change(impulse, slot.held);
  }
}

/// Gives the impact the impulse that it needs, with the others' as they are. Returns by how much its velocity changes.
CLATTER_CALLED float solve_impact(ImpulseData s, int contact, bool alone) {
  Impact& impact = s.impacts().found[contact];
  const vec3 velocity =
      alone ? impact.velocity
            : impact.velocity + change_at(s, contact) - impact.response * (impact.impulse / impact.mass);
  const float change = impact.target - glm::dot(velocity, impact.normal);
  const vec3 impulse = change > 0 ? impulse_for(impact.response, velocity, impact.normal, change,
                                                s.contacts().summaries[contact].friction) *
                                        impact.mass
                                  : vec3(0);
  const vec3 added = impulse - impact.impulse;
  impact.impulse = impulse;
  if (!alone) count_in(s, contact, added);
  return norm(impact.response * (added / impact.mass));
}

/// Counts an impulse towards the contact force of the body on that side, or of the one that it stands in for.
CLATTER_KERNEL void book_impulse(ImpulseData s, const ImpactBody& side, int body, const vec3& impulse) {
  const vec3 moment = glm::cross(side.arm, impulse);
  if (!side.dynamic) {
    s.impacts().reactions[body].add(impulse, moment);
  } else if (const ImpactSlot& slot = s.impacts().slots[side.index]; slot.is_propped != 0) {
    const vec3 between = vec3(s.bodies()[body].position - s.bodies()[slot.backer].position) + side.body.shift;
    s.impacts().reactions[slot.backer].add(impulse, moment + glm::cross(between, impulse));
  } else {
    SolverBodyTile& tile = side.tile;
    side.at.set(tile.impulse, side.at(tile.impulse) + impulse * side.at(tile.inverse_mass));
    side.at.set(tile.angular_impulse, side.at(tile.angular_impulse) + moment * side.at(tile.inverse_moment));
  }
}

CLATTER_CALLED void apply_impact(ImpulseData s, const SubstepParams& params, int substep, int contact, float share,
                                 float time) {
  const Impact& impact = s.impacts().found[contact];
  auto [own, field] = ImpactSides(s, contact);
  const vec3 impulse = impact.impulse * share;
  if (s.group().log_capacity > 0)
    log_impact(s, params, substep, contact, impact, own.body.shift + own.body.velocity * time, impulse);
  const int owner = owner_of(s.contacts().summaries[contact]);
  const int field_body = field_of(s.contacts().summaries[contact]);
  book_impulse(s, own, owner, impulse);
  book_impulse(s, field, field_body, -impulse);
  const auto back = [&](const ImpactBody& side, const ImpactBody& other, int other_body, const vec3& direction) {
    if (!side.dynamic) return;
    ImpactSlot& slot = s.impacts().slots[side.index];
    if (slot.substep != substep) slot.backing = vec3(0);
    if (other.dynamic && !is_backed(s, other, substep, direction)) return;
    slot.backing = direction;
    slot.backer = other.dynamic ? s.impacts().slots[other.index].backer : other_body;
    slot.backing_velocity = other.dynamic ? s.impacts().slots[other.index].backing_velocity : other.point_velocity();
  };
  back(own, field, field_body, -impact.normal);
  back(field, own, owner, impact.normal);
  const auto strike = [&](ImpactBody& side, const vec3& blow) {
    if (is_link(s, side)) return;
    side.receive(blow, held_of(s, side), time);
    side.store(s, substep, time);
  };
  strike(own, impulse);
  strike(field, -impulse);
}

/// A body knocked far beyond its margin has no contacts out there yet. So for the rest of the substep both stay where
/// they are, or ride with a kinematic one.
CLATTER_CALLED void wait_if_overshot(ImpulseData s, const SubstepParams& params, int substep, int contact) {
  auto [own, field] = ImpactSides(s, contact);
  if (!own.overshoots(params.h) && !field.overshoots(params.h)) return;
  const auto wait = [&](ImpactBody& side, const ImpactBody& other) {
    if (!side.dynamic || is_link(s, side)) return;
    side.rewind(side.body.velocity - (other.dynamic ? vec3(0) : other.point_velocity()),
                side.angular_velocity(side.body.angular_momentum), params.h - s.impacts().slots[side.index].time);
    side.store(s, substep, params.h);
  };
  wait(own, field);
  wait(field, own);
  atomic_store(s.control().margin_exceeded, 1);
}

/// Resolves the impacts that are linked from that of `first`, by Gauss-Seidel if there are several.
CLATTER_KERNEL void resolve_together(ImpulseData s, const SubstepParams& params, int substep, int first,
                                     bool last_rounds) {
  Array<Impact>& found = s.impacts().found;
  if (last_rounds) found[first].next = no_index;
  const bool alone = found[first].next == no_index;
  for (int i = first; i != no_index; i = found[i].next) hold_sides(s, i);
  for (int i = first; i != no_index; i = found[i].next) prepare_impact(s, params, substep, i, last_rounds);
  for (int i = first; i != no_index; i = found[i].next) find_response(s, i);
  for (int sweep = 0; sweep < joint_impact_sweeps; ++sweep) {
    float change = 0;
    for (int i = first; i != no_index; i = found[i].next) change = greater(change, solve_impact(s, i, alone));
    if (alone || change <= joint_impact_tolerance * found[first].speed) break;
  }

  float work = 0;
  float cost = 0;
  for (int i = first; i != no_index; i = found[i].next) {
    const vec3 impulse = found[i].impulse / found[first].mass;
    work -= 2 * glm::dot(impulse, found[i].velocity);
    cost += glm::dot(impulse, alone ? found[i].response * impulse : change_at(s, i));
  }
  const float share = lossless_share(work, cost);
  for (int i = first; i != no_index; i = found[i].next) apply_impact(s, params, substep, i, share, found[first].time);
  for (int i = first; i != no_index; i = found[i].next) wait_if_overshot(s, params, substep, i);
}

}  // namespace clatter::kernels
