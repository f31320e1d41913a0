// The substep loop. It is one launch, and runs until the frame ends, an action is due or the contacts run out.
#pragma once

#include "kernels/grains/step.hpp"
#include "kernels/joints/blows.hpp"
#include "kernels/joints/bonds.hpp"
#include "kernels/output/samples.hpp"
#include "kernels/solver/impacts.hpp"
#include "kernels/solver/kinematic.hpp"
#include "kernels/solver/particle_forces.hpp"
#include "kernels/solver/probe_forces.hpp"
#include "kernels/solver/probe_looks.hpp"
#include "kernels/solver/probe_queues.hpp"
#include "kernels/solver/shape_match.hpp"

namespace clatter::kernels {

using MotionData = Access<Control, const Bodies, Pairs, Contacts, Solver, Impacts, Joints, Linkages>;

/// What comes between the kick and the drift.
template <Loop kind, class Team>
CLATTER_KERNEL void constrain(Team& team, MotionData s, const SubstepParams& params, int substep) {
  if constexpr (has_joints(kind)) {
    if (const int count = s.model().joints.mechanism_count; count > 0)
      team.for_each(count, Cost::heavy, [&](int i) { step_mechanism(Linkage(s, i), params, substep); });
    resolve_impacts<kind>(team, s, params, substep, LinkedImpacts{s});
  } else {
    resolve_impacts<kind>(team, s, params, substep);
  }
}

/// For per-particle shape matching, and for the other integrators.
template <class Team>
CLATTER_KERNEL void move_one_by_one(Team& team, MotionData s, const SubstepParams& params, int substep) {
  team.for_each(params.bodies - 1,
                [&](int i) { in_flight(s, 1 + i) ? fly(s, params, 1 + i) : Kick::run<float>(s, params, 1 + i); });
  constrain<Loop::general>(team, s, params, substep);
  if (s.model().match_by_lattice != 0) {
    match_by_particles(team, s, params);
    return;
  }
  team.for_each(params.bodies - 1, [&](int i) {
    if (!in_flight(s, 1 + i)) Drift::run<float>(s, params, 1 + i);
  });
}

template <Loop kind, class Team>
CLATTER_KERNEL void move_bodies(Team& team, MotionData s, const SubstepParams& params, int substep) {
  if constexpr (kind == Loop::general) {
    if (s.model().match_by_lattice != 0 || s.model().method != IntegratorKind::verlet) {
      move_one_by_one(team, s, params, substep);
      return;
    }
  }
  if ((!has_joints(kind) || s.model().joints.mechanism_count == 0) && team.read(s.control().queued[0]) == 0) {
    team.template for_lanes<KickAndDrift>(params.bodies, s, params);
    return;
  }
  team.template for_lanes<Kick>(params.bodies, s, params);
  constrain<kind>(team, s, params, substep);
  team.template for_lanes<Drift>(params.bodies, s, params);
}

template <class Team>
CLATTER_KERNEL void press_probes(Team& team, Access<Control, Pairs, Contacts, Solver, Impacts> s,
                                 const SubstepParams& params) {
  const ProbeQueues& queues = s.control().probe_queues;
  team.template for_lists<AskByTimers>(params.first_probe_list(), params.lists, s, params);
  team.template for_lanes<AskByDrift>(team.read(queues.pressing), s, params);
  if (const int looks = team.read(queues.looks); looks > 0) {
    team.for_each(looks, Cost::heavy, [&](int i) { take_look(s, s.solver().looks[i]); });
    team.template for_lists<StartPressing>(params.first_probe_list(), params.lists, s, params);
  }
  team.template for_lanes<ProbeForces>(team.read(queues.pressing), s, params);
}

template <class Team>
CLATTER_KERNEL void press_particles(Team& team, Access<Control, Pairs, Contacts, Solver, Impacts> s,
                                    const SubstepParams& params) {
  team.template for_lanes<PlaceLists>(params.lists, s, params);
  if (params.flat_lists > 0) team.template for_lists<FaceForces>(0, params.flat_lists, s, params);
  if (params.first_probe_list() > params.flat_lists)
    team.template for_lists<BoxForces>(params.flat_lists, params.first_probe_list(), s, params);
  if (params.probe_lists > 0) press_probes(team, s, params);
  team.template for_lanes<ListWrenches>(params.lists, s, params);
}

template <class Team>
CLATTER_KERNEL void steer_tracks(Team& team, Access<const Bodies, const Scan, Solver> s, const SubstepParams& params,
                                 int substep) {
  if (s.model().track_count == 0) return;
  team.for_each(s.model().track_count, [&](int track) {
    steer(s, params.h, s.group().frame + static_cast<double>(substep + 1) / params.substeps, track);
  });
}

template <class Team>
CLATTER_KERNEL void pull_bonds(Team& team, Access<Control, const Bodies, const Scan, Solver, Joints, Linkages> s,
                               const SubstepParams& params, int substep) {
  const JointTables& tables = s.model().joints;
  if (tables.bond_count == 0) return;
  team.for_each(tables.bond_count, [&](int i) { stretch_bond(s, params, substep, tables.bonds[i]); });
  team.for_each(tables.joined_count, [&](int place) { gather_bonds(s, place); });
}

template <Loop kind>
struct Substeps {
  static constexpr const char* label = "substeps";
  template <class Team>
  CLATTER_KERNEL static void run(Team& team, Access<Control, const Bodies, const Scratch, const Scan, Pairs, Contacts,
                                                    Solver, Impacts, Grains, Joints, Linkages, Output>
                                                 s) {
    Control& control = s.control();
    if (team.read(control.halted) != 0) return;
    const SubstepParams params = team.read(control.params);
    Sampler<Team> sampler(team, s, params);
    int substep = params.first;
    for (bool going = true; going; going = ++substep < params.last && team.read(control.margin_exceeded) == 0) {
      sampler.before(substep);
      if constexpr (has_grains(kind)) {
        if (s.model().grains.count > 0) step_grains(team, s, params, substep);
      }
      if constexpr (has_particles(kind)) {
        if (params.lists > 0) press_particles(team, s, params);
      }
      // With neither kind of contact, this is still the barrier between a read of `margin_exceeded` and the next write.
      if (params.patches > 0 || params.lists == 0) team.template for_lanes<Forces>(params.patches, s, params);
      if constexpr (has_joints(kind)) pull_bonds(team, s, params, substep);
      steer_tracks(team, s, params, substep);
      move_bodies<kind>(team, s, params, substep);
      sampler.after(substep);
    }
    team.once([&] { control.substep = substep; });
  }
};

}  // namespace clatter::kernels
