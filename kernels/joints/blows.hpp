// Impacts on links. The impulse meets the whole mechanism, so a light finger on a heavy arm stops that arm.
#pragma once

#include "kernels/joints/mechanisms.hpp"
#include "kernels/solver/impacts.hpp"

namespace clatter::kernels {

using BlowData = Access<Control, const Bodies, const Contacts, Solver, Impacts, Joints, Linkages>;

CLATTER_KERNEL const ImpactSlot& slot_of(BlowData s, int contact, int side) {
  return s.impacts().slots[s.impacts().meetings[contact].solver_body[side]];
}

/// Calls visit(linkage) for the one or two that the contact is on.
template <class Visit>
CLATTER_KERNEL void for_linkages_of(BlowData s, int contact, const Visit& visit) {
  for (int side = 0; side < 2; ++side) {
    const ImpactSlot& slot = slot_of(s, contact, side);
    if (slot.leader != 0 && (side == 0 || slot.leader != slot_of(s, contact, 0).leader))
      visit(Linkage(s, slot.mechanism));
  }
}

/// Solves for an impulse on the contact's first side and its opposite on the other. Returns what the links add to the
/// velocity of the one against the other.
CLATTER_CALLED vec3 answer_blow(BlowData s, int contact, vec3 impulse) {
  const auto for_links = [&](const auto& visit) {
    for (int side = 0; side < 2; ++side) {
      const ImpactSlot& slot = slot_of(s, contact, side);
      if (slot.leader == 0) continue;
      visit(Linkage(s, slot.mechanism).link_states()[slot.link], dvec3(s.impacts().found[contact].arm[side]),
            side == 0 ? 1.0 : -1.0);
    }
  };
  for_linkages_of(s, contact, [](Linkage m) { clear_pushes(m); });
  for_links([&](LinkState& link, const dvec3& arm, double sign) {
    link.pushed.add(wrench_at(link.centre + arm, dvec3(0), impulse), sign);
  });
  for_linkages_of(s, contact, [](Linkage m) { solve(m, false); });
  dvec3 change(0);
  for_links([&](const LinkState& link, const dvec3& arm, double sign) {
    change += link.change.velocity_at(link.centre + arm) * sign;
  });
  return change;
}

/// Joints may leave the point no way to move in some direction. It gets a little, so that the impulse there is finite.
CLATTER_CALLED void add_linked_response(BlowData s, int contact) {
  Impact& impact = s.impacts().found[contact];
  for (int k = 0; k < 3; ++k) impact.response[k] += answer_blow(s, contact, unit_axis(k) * impact.mass);
  const float give = impact.response[0][0] + impact.response[1][1] + impact.response[2][2];
  if (!(give > 0)) return;
  impact.response /= give;
  const vec3& normal = impact.normal;
  const float excess = lesser(glm::dot(normal, impact.response * normal), least_linked_give);
  impact.response += mat3(least_linked_give) - mat3(normal * normal.x, normal * normal.y, normal * normal.z) * excess;
  impact.mass /= give;
}

/// Lets go of what cannot hold against the last solve, or breaks it. Returns whether it did.
CLATTER_CALLED bool give_way(Linkage m, const SubstepParams& params, int substep) {
  bool gave = false;
  m.for_rows([&](JointRow& row) {
    if (row.has_law == 0 || (row.piece.hold == Hold::none && row.piece.drag <= row.law.drag)) return;
    gave = move_along_law(row) || gave;
  });
  if (!gave) {
    find_reactions(m);
    const double time = time_of(m.data(), params, substep);
    if (!break_weakest(m, params.h, time, true)) return false;
    set_up(m, params.h, time);
  }
  factor(m);
  return true;
}

/// As ImpactBody::receive and store do for a free body.
CLATTER_CALLED void take_blow(Linkage m, const SubstepParams& params, int substep, float time) {
  const LinkageData s = m.data();
  for (int c = 0; c < m.shape().couplings; ++c) {
    if (m.is_whole(m.couplings()[c]))
      add_load(m.record_of(m.couplings()[c]), load_at(m.coupling_states()[c], reaction_of(m, c)), 0, params.h);
  }
  keep_solve(m, params.h);
  for (int c = 0; c < m.shape().couplings; ++c) {
    if (m.is_whole(m.couplings()[c])) remember_rows(m, c);
  }
  for (int i = m.shape().grounds; i < m.shape().links; ++i) {
    const LinkState& link = m.link_states()[i];
    if (link.moves == 0) continue;
    speed_up(s, link, m.links()[i].body, link.change, 0);
    Motion& motion = s.solver().motions[link.solver_body];
    motion.shift = row_of(vector_of(motion.shift) - vec3(link.change.velocity_at(link.centre)) * time);
    motion.turn = row_of(turned(rotation_of(motion.turn), vec3(link.change.angular()) * (-time / 2)));
    ImpactSlot& slot = s.impacts().slots[link.solver_body];
    slot.substep = substep;
    slot.time = time;
  }
  require_substeps(m);
}

CLATTER_CALLED void resolve_blow(BlowData s, const SubstepParams& params, int substep, int contact) {
  Impact& impact = s.impacts().found[contact];
  impact.next = no_index;
  hold_sides(s, contact);
  bool gave = true;
  for (int pass = 0; gave && pass < most_joint_passes; ++pass) {
    prepare_impact(s, params, substep, contact, false);
    find_response(s, contact);
    add_linked_response(s, contact);
    if (impact.response[0][0] > 0) solve_impact(s, contact, true);
    const vec3 impulse = impact.impulse / impact.mass;
    impact.impulse *=
        lossless_share(-2 * glm::dot(impulse, impact.velocity), glm::dot(impulse, impact.response * impulse));
    answer_blow(s, contact, impact.impulse);
    gave = false;
    for_linkages_of(s, contact, [&](Linkage m) { gave = give_way(m, params, substep) || gave; });
  }
  if (gave) return;
  apply_impact(s, params, substep, contact, 1, impact.time);
  for_linkages_of(s, contact, [&](Linkage m) { take_blow(m, params, substep, impact.time); });
  wait_if_overshot(s, params, substep, contact);
}

/// What resolve_impacts asks of a world with joints.
struct LinkedImpacts {
  static constexpr bool has_links = true;
  BlowData s;

  CLATTER_KERNEL void resolve(const SubstepParams& params, int substep, int contact) const {
    resolve_blow(s, params, substep, contact);
  }

  /// Calls visit(solver body) for each link of the mechanism of that leader.
  template <class Visit>
  CLATTER_KERNEL void for_links(int leader, const Visit& visit) const {
    const Linkage m(s, s.impacts().slots[leader].mechanism);
    for (int i = m.shape().grounds; i < m.shape().links; ++i) visit(m.link_states()[i].solver_body);
  }
};

}  // namespace clatter::kernels
