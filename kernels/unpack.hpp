// Copies the results of the substep loop back into the lasting records.
#pragma once

#include "kernels/grain_forces.hpp"
#include "kernels/pack_patches.hpp"
#include "kernels/particle_pack.hpp"

namespace clatter::kernels {

/// The body as the substep loop has it now. `elapsed` is the time since the frame began.
CLATTER_KERNEL Body current_body(const State& s, int index, float elapsed) {
  if (s.bodies[index].mode == Mode::soft) return summed_up(s, index, elapsed);
  Body body = s.bodies[index];
  if (body.mode == Mode::asleep) body.impulse = s.gravity * -elapsed;  // its contacts carry its weight
  if (body.mode != Mode::awake) return body;
  const int mover = mover_index(s, index);
  const Slot<float> at(mover);
  const MoverTile& tile = s.movers[at.tile];
  const Motion& motion = s.motions[mover];
  body.position += dvec3(vector_of(motion.shift));
  body.orientation = normalized(dquat(rotation_of(motion.turn)) * body.orientation);
  body.velocity = vector_of(motion.velocity);
  body.spin = at(tile.spin);
  body.acceleration = at(tile.acceleration);
  body.spin_rate = at(tile.spin_rate);
  body.impulse = s.kinematic(index) ? at(tile.impulse) + blows_on(s, index) : at(tile.impulse);
  body.lag = at(tile.lag);
  return body;
}

CLATTER_KERNEL void unpack_body(const State& s, int index, float elapsed) {
  if (s.bodies[index].mode == Mode::soft) unpack_soft_body(s, index, elapsed);
  if (!is_moving(s.bodies[index].mode)) return;
  const Body body = current_body(s, index, elapsed);
  s.bodies[index] = body;
  const vec3 total =
      magnitude(vec3(body.position)) + magnitude(body.velocity) + magnitude(body.spin / s.models[index].inertia);
  if (!(total.x + total.y + total.z + magnitude(static_cast<float>(body.orientation.w)) < runaway))
    atomic_min(s.control->broken, index);
}

struct Unpack {
  static constexpr const char* label = "patches";
  template <class Team>
  CLATTER_KERNEL static void run(Team& team, const State& s) {
    Control& control = *s.control;
    if (team.read(control.halted) != 0) return;
    const Pace pace = team.read(control.pace);
    const int substep = team.read(control.substep);
    const bool frame_ends = substep == pace.substeps;
    if (s.grains.count > 0) team.for_each(s.grains.count, [&](int grain) { unpack_grain(s, grain); });
    team.for_each(s.body_count, [&](int body) { unpack_body(s, body, static_cast<float>(substep) * pace.h); });
    team.for_each(pace.patches + pace.lists, [&](int i) {
      i < pace.patches ? unpack_patch(s, i, frame_ends) : unpack_list(s, pace, i - pace.patches, frame_ends);
      if (frame_ends) atomic_max(control.pressed, bits_of(need_for_pressure(s, s.summaries[i], pace.substeps)));
    });
    team.once([&] {
      ++control.tick;
      control.ladder.resting = static_cast<int>(pace.movers == 1 && s.grains.count == 0);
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
