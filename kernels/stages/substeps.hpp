// The substep loop. It is one launch, and runs until the frame ends, an action is due or the contacts run out.
#pragma once

#include "kernels/grains/forces.hpp"
#include "kernels/output/samples.hpp"
#include "kernels/solver/impacts.hpp"
#include "kernels/solver/kinematic.hpp"
#include "kernels/solver/particle_forces.hpp"
#include "kernels/solver/shape_match.hpp"

namespace clatter::kernels {

/// For per-particle shape matching, and for the other integrators.
template <class Team>
CLATTER_KERNEL void move_one_by_one(Team& team, Access<Control, const Bodies, const Pairs, Contacts, Solver, Impacts> s,
                                    const Pace& pace, int substep) {
  team.for_each(pace.movers - 1,
                [&](int i) { in_flight(s, 1 + i) ? fly(s, pace, 1 + i) : Kick::run<float>(s, pace, 1 + i); });
  resolve_impacts<Loop::general>(team, s, pace, substep);
  if (s.model().by_particles != 0) {
    match_by_particles(team, s, pace);
    return;
  }
  team.for_each(pace.movers - 1, [&](int i) {
    if (!in_flight(s, 1 + i)) Drift::run<float>(s, pace, 1 + i);
  });
}

template <Loop kind, class Team>
CLATTER_KERNEL void press_particles(Team& team, Access<Control, Pairs, Contacts, Solver, Impacts> s, const Pace& pace) {
  team.template for_lanes<PlaceLists>(pace.lists, s, pace);
  if (pace.flat_lists > 0) team.template for_lists<FaceForces>(0, pace.flat_lists, s, pace);
  if (pace.lists > pace.flat_lists) team.template for_lists<FieldForces<false>>(pace.flat_lists, pace.lists, s, pace);
  if constexpr (kind == Loop::general) {
    if (s.model().particles.meshes != 0)
      team.template for_lists<FieldForces<true>>(pace.flat_lists, pace.lists, s, pace);
  }
  team.template for_lanes<ListWrenches>(pace.lists, s, pace);
}

template <Loop kind>
struct Substeps {
  static constexpr const char* label = "substeps";
  template <class Team>
  CLATTER_KERNEL static void run(
      Team& team,
      Access<Control, const Bodies, const Scratch, const Scan, Pairs, Contacts, Solver, Impacts, Grains, Output> s) {
    Control& control = s.control();
    if (team.read(control.halted) != 0) return;
    const Pace pace = team.read(control.pace);
    Sampler<Team> sampler(team, s, pace);
    int substep = pace.first;
    for (bool going = true; going; going = ++substep < pace.last && team.read(control.spent) == 0) {
      sampler.before(substep);
      if constexpr (has_grains(kind)) {
        if (s.model().grains.count > 0) step_grains(team, s, pace, substep);
      }
      if constexpr (has_particles(kind)) {
        if (pace.lists > 0) press_particles<kind>(team, s, pace);
      }
      // With neither kind of contact, this is still the barrier between a read of `spent` and the next write.
      if (pace.patches > 0 || pace.lists == 0) team.template for_lanes<Forces>(pace.patches, s, pace);
      if (s.model().track_count > 0) {
        team.for_each(s.model().track_count, [&](int track) {
          steer(s, pace.h, s.group().frame + static_cast<double>(substep + 1) / pace.substeps, track);
        });
      }
      if constexpr (kind == Loop::general) {
        move_one_by_one(team, s, pace, substep);
      } else if (team.read(control.queued[0]) == 0) {
        team.template for_lanes<KickAndDrift>(pace.movers, s, pace);
      } else {
        team.template for_lanes<Kick>(pace.movers, s, pace);
        resolve_impacts<kind>(team, s, pace, substep);
        team.template for_lanes<Drift>(pace.movers, s, pace);
      }
      sampler.after(substep);
    }
    team.once([&] { control.substep = substep; });
  }
};

}  // namespace clatter::kernels
