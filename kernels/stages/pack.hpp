// The first half of the stage `patches`: chooses stiffness and substeps, and sets the substep loop up.
#pragma once

#include "kernels/joints/upkeep.hpp"
#include "kernels/solver/pack_bodies.hpp"
#include "kernels/solver/pack_lists.hpp"
#include "kernels/solver/pack_patches.hpp"
#include "kernels/solver/substep_control.hpp"

namespace clatter::kernels {

CLATTER_KERNEL SubstepParams substep_params_of(Access<const Scan> s) {
  const Control& control = s.control();
  const int substeps = control.frame_substeps;
  const float h = step_time_of(s.model()) / static_cast<float>(substeps);
  const int next_action =
      static_cast<int>(std::ceil((number_of(control.next_action) - s.group().frame - time_tolerance) * substeps));
  const int patches = contact_index(s, control.pair_count);
  const float gravity = norm(s.model().gravity);
  const float slowest = clamped(gravity * impact_fall_time, least_impact_speed, impact_speed);
  return {.h = h,
          .impact_step = h * greater(slowest, impact_substeps * h * gravity),
          .substeps = substeps,
          .first = control.substep,
          .last = clamped(next_action, control.substep + 1, substeps),
          .bodies = 1 + s.scan().offsets[body_part(s, s.group().body_count)],
          .patches = patches,
          .lists = contact_index(s, slot_count(s, control.pair_count)) - patches,
          .flat_lists = s.model().particles.enabled != 0 ? contact_index(s, 2 * control.pair_count) - patches : 0,
          .probe_lists = s.model().probes.enabled != 0
                             ? contact_index(s, 4 * control.pair_count) - contact_index(s, 3 * control.pair_count)
                             : 0};
}

/// A short frame's share of the count is rounded up. The least count is for the sake of springs, so with none it is
/// rounded down if the rules allow.
CLATTER_KERNEL int substeps_in_frame(Access<const Scan> s) {
  const Control& control = s.control();
  const int rate = s.model().step_rate;
  const int per_second = control.substep_control.substeps * frame_rate;
  const bool springs =
      contact_index(s, slot_count(s, control.pair_count)) + s.model().joints.bond_count + s.model().grains.count > 0;
  const int fewer = per_second / rate;
  const bool will_do = !springs && s.model().fixed_substeps == 0 &&
                       static_cast<float>(fewer * rate) > number_of(control.required_substeps) * frame_rate;
  return will_do ? fewer : (per_second - 1) / rate + 1;
}

CLATTER_KERNEL void weigh_contacts(
    Access<const Bodies, Scratch, const Grid, const Scan, const Contacts, const Joints> s, int body) {
  if (!s.awake_dynamic(body)) return;
  s.scratch()[body].mobility = mobility_of(s, body) * (1 + lesser(grain_load_of(s, body), 1.0F) / 2);
  if (s.model().probes.enabled != 0) s.scratch()[body].burden = greater(next_burden(s, body), driven_burden(s, body));
  if (s.model().joints.count > 0) weigh_joints(s, body);
}

using PackData = Access<Control, Bodies, Scratch, const Grid, const Scan, Pairs, Contacts, Solver, Impacts, Grains,
                        Joints, Linkages>;

template <class Team>
CLATTER_KERNEL void pack_tiles(Team& team, PackData s, const SubstepParams params) {
  team.for_each(s.group().body_count + tile_width, Cost::heavy, [&](int i) {
    const int spare = params.bodies + (i - s.group().body_count) - 1;
    if (i == s.group().body_count) pack_still_body(s, 0);
    if (i > s.group().body_count && spare < tiles_for(params.bodies) * tile_width) pack_still_body(s, spare);
    if (i >= s.group().body_count) return;
    if (s.awake(i)) pack_body(s, i);
    if (params.first == 0 && s.bodies()[i].mode == BodyMode::fixed) s.impacts().reactions[i] = {};
  });
  const auto fetch = [&](int i) {
    if (i < params.patches) fetch_patch(s, i);
  };
  team.for_each(tiles_for(params.patches) * tile_width, Cost::heavy, fetching(fetch, [&](int i) {
                  if (i < params.patches) pack_patch(s, params, i);
                  if (i >= params.patches) write_patch(s, params.lists + i, i, Patch{}, PatchLanes{});
                }));
  if (params.lists == 0) return;
  team.for_each(tiles_for(params.lists) * tile_width, Cost::heavy, [&](int i) {
    if (params.probe_lists > 0) clear_probe_lane(s, i);
    if (i < params.lists) pack_list(s, params, i);
    if (i >= params.lists) write_list(s, params.patches + i, i, ParticleList{}, ListLanes{});
  });
}

/// Runs after the scan.
struct Pack {
  static constexpr const char* label = "patches";
  template <class Team>
  CLATTER_KERNEL static void run(Team& team, PackData s) {
    Control& control = s.control();
    if (team.read(control.halted) != 0) return;
    const int pair_count = team.read(control.pair_count);
    const auto fetch_pair = [&](int i) {
      if (i < pair_count) prefetch(s.pool() + s.pairs()[i].first_patch);
    };
    team.for_each(greater(pair_count, s.model().action_count),
                  choosing([&](int i) { return i < s.model().action_count || takes_part(s, i); },
                           fetching(fetch_pair, [&](int i) {
                             if (i < pair_count) summarise_pair(s, i);
                             if (i < s.model().action_count) await_removal(s, s.model().actions[i]);
                           })));
    for_bodies(team, s.group(), Cost::heavy, [&](int body) { weigh_contacts(s, body); });
    if (s.model().joints.count > 0)
      team.for_each(s.model().joints.count, [&](int joint) { require_for_joint(s, joint); });
    if (s.model().fixed_substeps == 0) {
      const int contacts = contact_index(s, slot_count(s, pair_count));
      team.read(control.substep) == 0 ? choose_substeps(team, s, contacts) : split_substeps(team, s, contacts);
    }
    team.once([&] {
      if (control.substep == 0) control.frame_substeps = substeps_in_frame(s);
      control.params = substep_params_of(s);
      control.scan_count = 0;
      control.probe_queues.pressing = 0;
    });
    pack_tiles(team, s, team.read(control.params));
    if (s.model().joints.count > 0) pack_joints(team, s, team.read(control.params));
  }
};

}  // namespace clatter::kernels
