// Copies an awake body into its tile for the substep loop.
#pragma once

#include "kernels/narrowphase/summaries.hpp"
#include "kernels/solver/actuators.hpp"

namespace clatter::kernels {

CLATTER_KERNEL void write_solver_body(Access<Solver, Impacts> s, int index, const Body& body, const BodyModel& model,
                                      const Applied& applied, bool dynamic) {
  const Slot<float> at(index);
  SolverBodyTile& tile = s.solver().bodies[at.tile];
  const quat orientation(body.orientation);
  set_model(tile, at, model, dynamic);
  const float inverse_mass = at(tile.inverse_mass);
  const float pull_speed = norm(applied.pull);
  at.set(tile.self, index);
  at.set(tile.orientation, vec3(orientation.x, orientation.y, orientation.z));
  at.set(tile.orientation_w, orientation.w);
  at.set(tile.angular_momentum, body.angular_momentum);
  at.set(tile.applied, dynamic ? s.model().gravity + applied.force * inverse_mass : vec3(0));
  at.set(tile.acceleration, body.acceleration);
  at.set(tile.angular_momentum_rate, body.angular_momentum_rate);
  at.set(tile.impulse, body.impulse);
  at.set(tile.angular_impulse, body.angular_impulse);
  at.set(tile.velocity_time_offset, body.velocity_time_offset);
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
  s.solver().motions[index] = {row_of(vec3(0)), row_of(quat(1, 0, 0, 0)), row_of(body.velocity),
                               row_of(angular_velocity_of(body, model))};
  s.impacts().slots[index] = {};
  s.impacts().slots[index].substep = -1;
}

/// Solver body 0, and those that fill up the last tile.
CLATTER_KERNEL void pack_still_body(Access<Solver, Impacts> s, int index) {
  Body body{};
  body.orientation = {1, 0, 0, 0};
  BodyModel model{};
  model.inertia = vec3(1);
  write_solver_body(s, index, body, model, Applied{}, false);
  const Slot<float> at(index);
  SolverBodyTile& tile = s.solver().bodies[at.tile];
  at.set(tile.body, no_index);
  at.set(tile.first_wrench, 0);
  at.set(tile.last_wrench, 0);
  at.set(tile.motion_margin, runaway);
}

CLATTER_KERNEL void pack_body(
    Access<const Bodies, const Scratch, const Grid, const Scan, Contacts, Solver, Impacts, Grains> s, int body) {
  const int index = solver_index(s, body);
  write_solver_body(s, index, s.bodies()[body], s.model().bodies[body], applied_to(s, body), !s.kinematic(body));
  if (s.kinematic(body)) s.impacts().reactions[body] = {};
  const Slot<float> at(index);
  SolverBodyTile& tile = s.solver().bodies[at.tile];
  int wrench = wrench_index(s, body);
  at.set(tile.body, body);
  at.set(tile.motion_margin, s.model().bodies[body].ignores == all_groups ? runaway : s.scratch()[body].motion_margin);
  at.set(tile.first_wrench, wrench);
  for_contacts_of(s, body, [&](int number, const ContactSummary& /*contact*/, bool second) {
    s.contacts().wrenches[2 * number + static_cast<int>(second)] = wrench;
    s.solver().wrench_contact[wrench++] = number;
  });
  if (s.scratch()[body].grain_load > 0) {
    s.solver().wrench_contact[wrench++] = -1;
    s.grains().pushes[index] = {};
  }
  at.set(tile.last_wrench, wrench);
}

}  // namespace clatter::kernels
