// Copies awake bodies and active patches into tiles for the substep loop.
#pragma once

#include "kernels/collide.hpp"

namespace clatter::kernels {

/// The side of a patch that does not move writes here, beyond the wrenches that anyone reads.
CLATTER_KERNEL int idle_wrench(const State& s, int patch) { return wrench_index(s, s.body_count) + patch; }

CLATTER_KERNEL Pace pace_of(const State& s) {
  const Control& control = *s.control;
  const int substeps = control.ladder.substeps;
  const float h = frame_time / static_cast<float>(substeps);
  const int next_action =
      static_cast<int>(std::ceil((number_of(control.next_action) - s.frame - time_tolerance) * substeps));
  return {.h = h,
          .impact_step = h * greater(impact_speed, impact_substeps * h * norm(s.gravity)),
          .substeps = substeps,
          .first = control.substep,
          .last = clamped(next_action, control.substep + 1, substeps),
          .movers = 1 + s.offsets[mover_part(s, s.body_count)],
          .patches = patch_index(s, control.pair_count)};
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
  at.set(tile.first_wrench, 0);
  at.set(tile.last_wrench, 0);
  at.set(tile.allowance, runaway);
}

CLATTER_KERNEL void pack_mover(const State& s, int body) {
  const int index = mover_index(s, body);
  write_mover(s, index, s.bodies[body], s.models[body], applied_to(s, body), !s.kinematic(body));
  if (s.kinematic(body)) s.blows[s.models[body].track] = {};
  const Slot<float> at(index);
  MoverTile& tile = s.movers[at.tile];
  int wrench = wrench_index(s, body);
  at.set(tile.body, body);
  at.set(tile.allowance, s.working[body].allowance);
  at.set(tile.first_wrench, wrench);
  for_patches_of(s, body, [&](int number, const Patch& patch, bool second) {
    const Slot<float> place(number);
    place.set(s.patches[place.tile].wrench[second == (patch.flipped != 0) ? 0 : 1], wrench);
    s.wrench_patch[wrench++] = number;
  });
  if (s.working[body].grain_load > 0) {
    s.wrench_patch[wrench++] = -1;
    s.grains.pushes[index] = {};
  }
  at.set(tile.last_wrench, wrench);
}

/// What is left out makes a patch that does nothing, as those that fill up the last tile must.
struct PatchLanes {
  int mover[2] = {0, 0};
  vec3 normal{0}, between{0}, edge{0};
  int count = 0;
  vec3 arm[patch_points];
  float closing[patch_points];  // in the last substep
  float relaxation = 0, radius = 0, reach = 0, rolling_lever = 0, rolling_stiffness = 0;
};

CLATTER_KERNEL void write_patch(const State& s, int index, const Patch& patch, const PatchLanes& lanes) {
  constexpr float far_apart = -1e9F;
  const Slot<float> at(index);
  PatchTile& tile = s.patches[at.tile];
  for (int side = 0; side < 2; ++side) {
    at.set(tile.mover[side], lanes.mover[side]);
    if (lanes.mover[side] == 0) at.set(tile.wrench[side], idle_wrench(s, index));
  }
  for (int i = 0; i < patch_points; ++i) {
    const bool used = i < lanes.count;
    at.set(tile.arm[i], used ? lanes.arm[i] : vec3(0));
    at.set(tile.depth[i], used ? patch.points[i].depth : far_apart);
    at.set(tile.last_depth[i], used ? patch.points[i].depth - lanes.closing[i] : far_apart);
    at.set(tile.rest_offset[i], used ? patch.points[i].rest_offset : 0.0F);
  }
  at.set(tile.normal, lanes.normal);
  at.set(tile.between, lanes.between);
  at.set(tile.edge, lanes.edge);
  at.set(tile.relaxation, lanes.relaxation);
  at.set(tile.radius, lanes.radius);
  at.set(tile.reach, lanes.reach);
  at.set(tile.rolling_lever, lanes.rolling_lever);
  at.set(tile.rolling_stiffness, lanes.rolling_stiffness);
  at.set(tile.stiffness, patch.stiffness);
  // Half of what the stability bound grants, because friction acts at the centre of pressure, which can wander.
  at.set(tile.shear, 0.5F * static_cast<float>(lanes.count));
  at.set(tile.friction, patch.friction);
  at.set(tile.restitution, patch.restitution);
  at.set(tile.stretch, patch.flipped != 0 ? -patch.stretch : patch.stretch);
  at.set(tile.twist, patch.twist);
  at.set(tile.roll, patch.roll);
  at.set(tile.queued, 0);
}

CLATTER_KERNEL void add_rolling(const State& s, const Patch& patch, PatchLanes& lanes) {
  const float other = particle_radius(s.models[patch.second]);
  const float own = patch.radius + glm::dot(patch.bend, patch.bend);
  const float radius = other > 0 ? own * other / (own + other) : own;
  const auto gyration_squared = [&](int body) {
    const BodyModel& model = s.models[body];
    return s.yields(body) ? smallest(model.inertia) * model.moment / model.mass : runaway;
  };
  lanes.rolling_lever = patch.rolling_friction * radius;
  // The rest of the ball's share of the stability bound.
  lanes.rolling_stiffness = 0.25F * lesser(gyration_squared(patch.first), gyration_squared(patch.second));
}

CLATTER_KERNEL void pack_patch(const State& s, const Pace& pace, int index) {
  Patch& patch = s.patch(index);
  set_stiffness(patch, firmness_of(s, patch) / square(pace.h));
  const Body& owner = s.bodies[owner_of(patch)];
  const Body& field = s.bodies[field_of(patch)];
  PatchLanes lanes;
  lanes.mover[0] = mover_index(s, owner_of(patch));
  lanes.mover[1] = mover_index(s, field_of(patch));
  lanes.normal = rotate(quat(field.orientation), patch.normal);
  lanes.between = vec3(owner.position - field.position);
  lanes.count = patch.count;
  lanes.relaxation = pace.h / (pace.h + relaxation_time * root(s.models[patch.first].size));
  lanes.radius = patch.radius;
  if (patch.bend != vec3(0)) {
    lanes.edge = rotate(quat(owner.orientation), patch.bend);
    lanes.reach = -1;
  }
  if (patch.curved != 0) {
    lanes.edge = rotate(quat(field.orientation), patch.edge);
    lanes.reach = greater(lanes.radius + particle_radius(s.models[patch.second]) - patch.points[0].depth, 0.0F);
  }
  if (patch.rolling_friction > 0) add_rolling(s, patch, lanes);

  const Motion& own = s.motions[lanes.mover[0]];
  const Motion& other = s.motions[lanes.mover[1]];
  const vec3 passing = vector_of(own.velocity) - vector_of(other.velocity) -
                       glm::cross(vector_of(other.angular_velocity), lanes.between);
  const vec3 lever = glm::cross(lanes.normal, vector_of(own.angular_velocity) - vector_of(other.angular_velocity));
  const mat3 axes = glm::mat3_cast(quat(owner.orientation));
  for (int i = 0; i < patch.count; ++i) {
    lanes.arm[i] = axes * particle_of(patch, i);
    lanes.closing[i] = -(glm::dot(lanes.normal, passing) + glm::dot(lever, lanes.arm[i])) * pace.h;
  }
  write_patch(s, index, patch, lanes);
}

CLATTER_KERNEL void list_patches(const State& s, int pair_index) {
  int number = patch_index(s, pair_index);
  if (number == patch_index(s, pair_index + 1)) return;
  const Pair& pair = s.pairs()[pair_index];
  for (int i = pair.first_patch; i < pair.first_patch + pair.patch_count; ++i) {
    if (s.pool()[i].active != 0) s.active[number++] = i;
  }
}

/// Runs after the scan.
struct Pack {
  static constexpr const char* label = "patches";
  template <class Team>
  CLATTER_KERNEL static void run(Team& team, const State& s) {
    Control& control = *s.control;
    if (team.read(control.halted) != 0) return;
    const int pair_count = team.read(control.pair_count);
    team.for_each(pair_count, [&](int i) { list_patches(s, i); });
    team.for_each(s.body_count, Cost::heavy, [&](int body) {
      if (s.yields(body))
        s.working[body].mobility = mobility_of(s, body) * (1 + lesser(grain_load_of(s, body), 1.0F) / 2);
    });
    if (s.fixed_substeps == 0 && team.read(control.substep) == 0) choose_substeps(team, s, patch_index(s, pair_count));
    team.once([&] {
      control.pace = pace_of(s);
      control.scan_count = 0;
    });
    const Pace pace = team.read(control.pace);
    team.for_each(s.body_count + tile_width, Cost::heavy, [&](int i) {
      const int spare = pace.movers + (i - s.body_count) - 1;
      if (i == s.body_count) pack_still_mover(s, 0);
      if (i > s.body_count && spare < tiles_for(pace.movers) * tile_width) pack_still_mover(s, spare);
      if (i < s.body_count && s.awake(i)) pack_mover(s, i);
    });
    team.for_each(tiles_for(pace.patches) * tile_width, Cost::heavy, [&](int i) {
      if (i < pace.patches) pack_patch(s, pace, i);
      if (i >= pace.patches) write_patch(s, i, Patch{}, PatchLanes{});
    });
  }
};

}  // namespace clatter::kernels
