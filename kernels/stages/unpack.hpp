// The second half of the stage `patches`: copies the results of the substep loop back into the persistent records.
#pragma once

#include "kernels/grains/forces.hpp"
#include "kernels/output/samples.hpp"
#include "kernels/solver/pack_lists.hpp"
#include "kernels/solver/pack_patches.hpp"
#include "kernels/solver/substep_control.hpp"

namespace clatter::kernels {

CLATTER_KERNEL void unpack_body(Access<Control, Bodies, const Scan, const Solver, const Impacts, Grains> s, int index,
                                float elapsed) {
  if (s.bodies()[index].mode == Mode::soft) unpack_soft_body(s, index, elapsed);
  if (!is_moving(s.bodies()[index].mode)) return;
  const Body body = current_body(s, index, elapsed);
  s.bodies()[index] = body;
  const vec3 total = magnitude(vec3(body.position)) + magnitude(body.velocity) +
                     magnitude(body.spin / s.model().bodies[index].inertia);
  if (!(total.x + total.y + total.z + magnitude(static_cast<float>(body.orientation.w)) < runaway))
    atomic_min(s.control().broken, index);
}

struct Unpack {
  static constexpr const char* label = "patches";
  template <class Team>
  CLATTER_KERNEL static void run(
      Team& team, Access<Control, Bodies, const Scan, Pairs, Contacts, const Solver, const Impacts, Grains> s) {
    Control& control = s.control();
    if (team.read(control.halted) != 0) return;
    const Pace pace = team.read(control.pace);
    const int substep = team.read(control.substep);
    const bool frame_ends = substep == pace.substeps;
    if (s.model().grains.count > 0) team.for_each(s.model().grains.count, [&](int grain) { unpack_grain(s, grain); });
    for_bodies(team, s.group(), [&](int body) { unpack_body(s, body, static_cast<float>(substep) * pace.h); });
    team.for_each(pace.patches + pace.lists, [&](int i) {
      i < pace.patches ? unpack_patch(s, i, frame_ends) : unpack_list(s, pace, i - pace.patches, frame_ends);
      if (frame_ends)
        atomic_max(control.pressed, bits_of(need_for_pressure(s, s.contacts().summaries[i], pace.substeps)));
    });
    team.once([&] {
      ++control.tick;
      control.ladder.resting = static_cast<int>(pace.movers == 1 && s.model().grains.count == 0);
      control.grains.lag = pace.h / 2;
      control.grains.listed = 0;
      control.halted = static_cast<int>(frame_ends || control.broken != nobody);
      control.finished = static_cast<int>(frame_ends);
      if (!frame_ends) return;
      control.ladder.pressed[1] = control.ladder.pressed[0];
      control.ladder.pressed[0] = number_of(control.pressed);
    });
  }
};

}  // namespace clatter::kernels
