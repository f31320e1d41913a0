// Copies awake bodies and active contacts into tiles for the substep loop.
#pragma once

#include "kernels/collide.hpp"
#include "kernels/pack_patches.hpp"
#include "kernels/particle_pack.hpp"

namespace clatter::kernels {

CLATTER_KERNEL Pace pace_of(const State& s) {
  const Control& control = *s.control;
  const int substeps = control.ladder.substeps;
  const float h = frame_time / static_cast<float>(substeps);
  const int next_action =
      static_cast<int>(std::ceil((number_of(control.next_action) - s.frame - time_tolerance) * substeps));
  const int patches = contact_index(s, control.pair_count);
  return {.h = h,
          .impact_step = h * greater(impact_speed, impact_substeps * h * norm(s.gravity)),
          .substeps = substeps,
          .first = control.substep,
          .last = clamped(next_action, control.substep + 1, substeps),
          .movers = 1 + s.offsets[mover_part(s, s.body_count)],
          .patches = patches,
          .lists = contact_index(s, slot_count(s, control.pair_count)) - patches,
          .flat_lists = s.particles.enabled != 0 ? contact_index(s, 2 * control.pair_count) - patches : 0};
}

CLATTER_KERNEL void write_mover(const State& s, int index, const Body& body, const BodyModel& model,
                                const Applied& applied, bool moves) {
  const Slot<float> at(index);
  MoverTile& tile = s.movers[at.tile];
  const quat orientation(body.orientation);
  const float inverse_mass = moves ? 1 / model.mass : 0.0F;
  const float pull_speed = norm(applied.pull);
  at.set(tile.self, index);
  at.set(tile.orientation, vec3(orientation.x, orientation.y, orientation.z));
  at.set(tile.orientation_w, orientation.w);
  at.set(tile.spin, body.spin);
  at.set(tile.inertia, model.inertia);
  at.set(tile.inverse_inertia, 1.0F / model.inertia);
  at.set(tile.inverse_mass, inverse_mass);
  at.set(tile.inverse_moment, moves ? 1 / model.moment : 0.0F);
  at.set(tile.applied, moves ? s.gravity + applied.force * inverse_mass : vec3(0));
  at.set(tile.linear_damping, model.linear_damping);
  at.set(tile.angular_damping, model.angular_damping);
  at.set(tile.acceleration, body.acceleration);
  at.set(tile.spin_rate, body.spin_rate);
  at.set(tile.impulse, body.impulse);
  at.set(tile.lag, body.lag);
  at.set(tile.sweep, sweep_of(model));
  at.set(tile.pull_limit, lesser(applied.max_force * inverse_mass, square(runaway)));
  at.set(tile.pull_speed, pull_speed);
  at.set(tile.pull_direction, pull_speed > 0 ? applied.pull / pull_speed : vec3(0));
  at.set(tile.grip_force, lesser(applied.grip.max_force * inverse_mass, runaway));
  at.set(tile.grip_torque, lesser(applied.grip.max_torque * at(tile.inverse_moment), runaway));
  at.set(tile.grip_arm, applied.grip.point);
  at.set(tile.grip_velocity, applied.grip.vector);
  at.set(tile.grip_angular_velocity, applied.grip.angular_velocity);
  at.set(tile.axis_force, applied.grip.axis_force * inverse_mass);
  at.set(tile.axis_torque, applied.grip.axis_torque * at(tile.inverse_moment));
  at.set(tile.torque, applied.torque);
  at.set(tile.pushed, applied.off_centre ? 1.0F : 0.0F);
  for (int k = 0; k < 3; ++k) at.set(tile.lever[k], applied.lever[k]);
  s.motions[index] = {row_of(vec3(0)), row_of(quat(1, 0, 0, 0)), row_of(body.velocity),
                      row_of(angular_velocity_of(body, model))};
  s.strikes[index] = {0, -1, 0};
}

/// Mover 0, and those that fill up the last tile.
CLATTER_KERNEL void pack_still_mover(const State& s, int index) {
  Body body{};
  body.orientation = {1, 0, 0, 0};
  BodyModel model{};
  model.inertia = vec3(1);
  write_mover(s, index, body, model, Applied{}, false);
  const Slot<float> at(index);
  MoverTile& tile = s.movers[at.tile];
  at.set(tile.body, nobody);
  at.set(tile.first_wrench, 0);
  at.set(tile.last_wrench, 0);
  at.set(tile.allowance, runaway);
}

CLATTER_KERNEL void pack_mover(const State& s, const Pace& pace, int body) {
  const int index = mover_index(s, body);
  write_mover(s, index, s.bodies[body], s.models[body], applied_to(s, body), !s.kinematic(body));
  if (s.kinematic(body)) s.blows[s.models[body].track] = {};
  const Slot<float> at(index);
  MoverTile& tile = s.movers[at.tile];
  int wrench = wrench_index(s, body);
  at.set(tile.body, body);
  at.set(tile.allowance, s.working[body].allowance);
  at.set(tile.first_wrench, wrench);
  for_contacts_of(s, body, [&](int number, const ContactSummary& contact, bool second) {
    const bool patch = number < pace.patches;
    const Slot<float> place(patch ? number : number - pace.patches);
    IndexColumn* sides = patch ? &s.patches[place.tile].wrench[0] : &s.particles.packed[place.tile].wrench[0];
    place.set(sides[second == (contact.flipped != 0) ? 0 : 1], wrench);
    s.wrench_contact[wrench++] = number;
  });
  if (s.working[body].grain_load > 0) {
    s.wrench_contact[wrench++] = -1;
    s.grains.pushes[index] = {};
  }
  at.set(tile.last_wrench, wrench);
}

/// Runs after the scan.
struct Pack {
  static constexpr const char* label = "patches";
  template <class Team>
  CLATTER_KERNEL static void run(Team& team, const State& s) {
    Control& control = *s.control;
    if (team.read(control.halted) != 0) return;
    const int pair_count = team.read(control.pair_count);
    team.for_each(pair_count, [&](int i) { summarise_pair(s, i); });
    team.for_each(s.body_count, Cost::heavy, [&](int body) {
      if (s.yields(body))
        s.working[body].mobility = mobility_of(s, body) * (1 + lesser(grain_load_of(s, body), 1.0F) / 2);
    });
    if (s.fixed_substeps == 0 && team.read(control.substep) == 0)
      choose_substeps(team, s, contact_index(s, slot_count(s, pair_count)));
    team.once([&] {
      control.pace = pace_of(s);
      control.scan_count = 0;
    });
    const Pace pace = team.read(control.pace);
    team.for_each(s.body_count + tile_width, Cost::heavy, [&](int i) {
      const int spare = pace.movers + (i - s.body_count) - 1;
      if (i == s.body_count) pack_still_mover(s, 0);
      if (i > s.body_count && spare < tiles_for(pace.movers) * tile_width) pack_still_mover(s, spare);
      if (i < s.body_count && s.awake(i)) pack_mover(s, pace, i);
    });
    team.for_each(tiles_for(pace.patches) * tile_width, Cost::heavy, [&](int i) {
      if (i < pace.patches) pack_patch(s, pace, i);
      if (i >= pace.patches) write_patch(s, i, Patch{}, PatchLanes{});
    });
    if (pace.lists == 0) return;
    team.for_each(tiles_for(pace.lists) * tile_width, Cost::heavy, [&](int i) {
      if (i < pace.lists) pack_list(s, pace, i);
      if (i >= pace.lists) write_list(s, pace.patches + i, i, ParticleList{}, ListLanes{});
    });
  }
};

}  // namespace clatter::kernels
