// The substep loop. It is one launch, and runs until the frame ends, an action is due or the contacts run out.
#pragma once

#include "kernels/impacts.hpp"
#include "kernels/samples.hpp"
#include "kernels/shape_match.hpp"

namespace clatter::kernels {

/// The loop is built apart for each of these, so that a plain world does not pay in registers for the others.
enum class Loop : int { plain, with_grains, by_particles };

template <Loop kind>
struct Substeps {
  static constexpr const char* label = "substeps";
  template <class Team>
  CLATTER_KERNEL static void run(Team& team, const State& s) {
    constexpr bool per_particle = kind == Loop::by_particles;
    Control& control = *s.control;
    if (team.read(control.halted) != 0) return;
    const Pace pace = team.read(control.pace);
    Sampler<Team> sampler(team, s, pace);
    int substep = pace.first;
    for (bool going = true; going; going = ++substep < pace.last && team.read(control.spent) == 0) {
      sampler.before(substep);
      if constexpr (kind != Loop::plain) {
        if (s.grains.count > 0) step_grains(team, s, pace, substep);
      }
      team.template for_lanes<Forces>(pace.patches, s, pace);
      if (!per_particle && team.read(control.queued[0]) == 0) {
        team.template for_lanes<KickAndDrift>(pace.movers, s, pace);
      } else {
        team.template for_lanes<Kick>(pace.movers, s, pace);
        resolve_impacts(team, s, pace, substep);
        if constexpr (per_particle) {
          match_by_particles(team, s, pace);
        } else {
          team.template for_lanes<Drift>(pace.movers, s, pace);
        }
      }
      sampler.after(substep);
    }
    team.once([&] { control.substep = substep; });
  }
};

}  // namespace clatter::kernels
