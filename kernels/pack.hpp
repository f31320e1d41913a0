// Copies awake bodies and active patches into tiles for the substep loop, and the results back.
#pragma once

#include "kernels/collide.hpp"

namespace clatter::kernels {

CLATTER_KERNEL int mover_index(const State& s, int body) {
  return s.awake(body) ? 1 + s.offsets[mover_part(s, body)] : 0;
}
CLATTER_KERNEL int wrench_index(const State& s, int body) {
  return s.offsets[wrench_part(s, body)] - s.offsets[wrench_part(s, 0)];
}
CLATTER_KERNEL int patch_index(const State& s, int pair) {
  return s.offsets[patch_part(s, pair)] - s.offsets[patch_part(s, 0)];
}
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
  write_mover(s, index, s.bodies[body], s.models[body], applied_to(s, body), true);
  const Slot<float> at(index);
  MoverTile& tile = s.movers[at.tile];
  int wrench = wrench_index(s, body);
  at.set(tile.body, body);
  at.set(tile.allowance, s.working[body].allowance);
  at.set(tile.first_wrench, wrench);
  for_patches_of(s, body, [&](int pair_index, const Pair& pair, bool second) {
    const int patch = patch_index(s, pair_index);
    const Slot<float> place(patch);
    place.set(s.patches[place.tile].wrench[second == (pair.flipped != 0) ? 0 : 1], wrench);
    s.wrench_patch[wrench++] = patch;
  });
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

CLATTER_KERNEL void write_patch(const State& s, int index, const Pair& pair, const PatchLanes& lanes) {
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
    at.set(tile.depth[i], used ? pair.points[i].depth : far_apart);
    at.set(tile.last_depth[i], used ? pair.points[i].depth - lanes.closing[i] : far_apart);
    at.set(tile.rest_offset[i], used ? pair.points[i].rest_offset : 0.0F);
  }
  at.set(tile.normal, lanes.normal);
  at.set(tile.between, lanes.between);
  at.set(tile.edge, lanes.edge);
  at.set(tile.relaxation, lanes.relaxation);
  at.set(tile.radius, lanes.radius);
  at.set(tile.reach, lanes.reach);
  at.set(tile.rolling_lever, lanes.rolling_lever);
  at.set(tile.rolling_stiffness, lanes.rolling_stiffness);
  at.set(tile.stiffness, pair.stiffness);
  // Half of what the stability bound grants, because friction acts at the centre of pressure, which can wander.
  at.set(tile.shear, 0.5F * static_cast<float>(lanes.count));
  at.set(tile.friction, pair.friction);
  at.set(tile.restitution, pair.restitution);
  at.set(tile.stretch, pair.flipped != 0 ? -pair.stretch : pair.stretch);
  at.set(tile.twist, pair.twist);
  at.set(tile.roll, pair.roll);
  at.set(tile.queued, 0);
}

CLATTER_KERNEL void add_rolling(const State& s, const Pair& pair, PatchLanes& lanes) {
  const float other = particle_radius(s.models[pair.second]);
  const float radius = other > 0 ? lanes.radius * other / (lanes.radius + other) : lanes.radius;
  const auto gyration_squared = [&](int body) {
    const BodyModel& model = s.models[body];
    return s.awake(body) ? smallest(model.inertia) * model.moment / model.mass : runaway;
  };
  lanes.rolling_lever = pair.rolling_friction * radius;
  // The rest of the ball's share of the stability bound.
  lanes.rolling_stiffness = 0.25F * lesser(gyration_squared(pair.first), gyration_squared(pair.second));
}

CLATTER_KERNEL void pack_patch(const State& s, const Pace& pace, int pair_index) {
  Pair& pair = s.pairs()[pair_index];
  set_stiffness(pair, firmness_of(s, pair) / square(pace.h));
  const Body& owner = s.bodies[owner_of(pair)];
  const Body& field = s.bodies[field_of(pair)];
  PatchLanes lanes;
  lanes.mover[0] = mover_index(s, owner_of(pair));
  lanes.mover[1] = mover_index(s, field_of(pair));
  lanes.normal = rotate(quat(field.orientation), pair.normal);
  lanes.between = vec3(owner.position - field.position);
  lanes.count = pair.count;
  lanes.relaxation = pace.h / (pace.h + relaxation_time * root(s.models[pair.first].size));
  lanes.radius = particle_radius(s.models[pair.first]);
  if (pair.curved != 0) {
    lanes.edge = rotate(quat(field.orientation), pair.edge);
    lanes.reach = greater(lanes.radius + particle_radius(s.models[pair.second]) - pair.points[0].depth, 0.0F);
  }
  if (lanes.radius > 0 && pair.rolling_friction > 0) add_rolling(s, pair, lanes);

  const Motion& own = s.motions[lanes.mover[0]];
  const Motion& other = s.motions[lanes.mover[1]];
  const vec3 passing = vector_of(own.velocity) - vector_of(other.velocity) -
                       glm::cross(vector_of(other.angular_velocity), lanes.between);
  const vec3 lever = glm::cross(lanes.normal, vector_of(own.angular_velocity) - vector_of(other.angular_velocity));
  const mat3 axes = glm::mat3_cast(quat(owner.orientation));
  for (int i = 0; i < pair.count; ++i) {
    lanes.arm[i] = axes * particle_of(pair, i);
    lanes.closing[i] = -(glm::dot(lanes.normal, passing) + glm::dot(lever, lanes.arm[i])) * pace.h;
  }
  write_patch(s, patch_index(s, pair_index), pair, lanes);
}

/// Runs after the scan.
struct Pack {
  static constexpr const char* label = "patches";
  template <class Team>
  CLATTER_KERNEL static void run(Team& team, const State& s) {
    Control& control = *s.control;
    if (team.read(control.halted) != 0) return;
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
    const int count = team.read(control.pair_count);
    team.for_each(count + tiles_for(pace.patches) * tile_width - pace.patches, Cost::heavy, [&](int i) {
      if (i >= count) write_patch(s, pace.patches + i - count, Pair{}, PatchLanes{});
      if (i < count && s.pairs()[i].active != 0) pack_patch(s, pace, i);
    });
  }
};

/// The body as the substep loop has it now. `elapsed` is the time since the frame began.
CLATTER_KERNEL Body current_body(const State& s, int index, float elapsed) {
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
  body.impulse = at(tile.impulse);
  body.lag = at(tile.lag);
  return body;
}

CLATTER_KERNEL void unpack_body(const State& s, int index, float elapsed) {
  if (!is_moving(s.bodies[index].mode)) return;
  const Body body = current_body(s, index, elapsed);
  s.bodies[index] = body;
  const vec3 total =
      magnitude(vec3(body.position)) + magnitude(body.velocity) + magnitude(body.spin / s.models[index].inertia);
  if (!(total.x + total.y + total.z + magnitude(static_cast<float>(body.orientation.w)) < runaway))
    atomic_min(s.control->broken, index);
}

CLATTER_KERNEL void unpack_patch(const State& s, int pair_index) {
  Pair& pair = s.pairs()[pair_index];
  const Slot<float> at(patch_index(s, pair_index));
  const PatchTile& tile = s.patches[at.tile];
  for (int i = 0; i < pair.count; ++i) pair.points[i].rest_offset = at(tile.rest_offset[i]);
  pair.stretch = pair.flipped != 0 ? -at(tile.stretch) : at(tile.stretch);
  pair.twist = at(tile.twist);
  pair.roll = at(tile.roll);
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
    team.for_each(s.body_count, [&](int body) { unpack_body(s, body, static_cast<float>(substep) * pace.h); });
    team.for_each(team.read(control.pair_count), [&](int i) {
      Pair& pair = s.pairs()[i];
      if (pair.active == 0) return;
      unpack_patch(s, i);
      if (!frame_ends) return;
      measure_depths(s, pair);
      atomic_max(control.pressed, bits_of(need_for_pressure(s, pair, pace.substeps)));
    });
    team.once([&] {
      ++control.tick;
      control.halted = static_cast<int>(frame_ends || control.broken != nobody);
      control.finished = static_cast<int>(frame_ends);
      if (!frame_ends) return;
      control.ladder.pressed[1] = control.ladder.pressed[0];
      control.ladder.pressed[0] = number_of(control.pressed);
    });
  }
};

}  // namespace clatter::kernels
