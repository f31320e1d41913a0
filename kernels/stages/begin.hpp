// The stage `bounds`: what a collision step begins with.
#pragma once

#include "kernels/broadphase/margins.hpp"
#include "kernels/joints/upkeep.hpp"
#include "kernels/solver/actuators.hpp"
#include "kernels/solver/kinematic.hpp"
#include "kernels/solver/substep_control.hpp"

namespace clatter::kernels {

/// Starts the body's actions, and finds its speed.
CLATTER_KERNEL void measure_speed(Access<Control, Bodies, Scratch> s, int index) {
  Body& body = s.bodies()[index];
  const BodyModel& model = s.model().bodies[index];
  if (s.control().substep == 0 && body.mode != BodyMode::fixed) body.impulse = body.angular_impulse = vec3(0);
  if (body.edited != 0 && body.mode == BodyMode::asleep) request_wake(s, index);
  if (s.model().has_belts != 0 && model.belt != vec3(0) && is_solid(body.mode))
    note_work(s.control(), s.model().grains.cluster_count > 0);
  const float pull = start_actions(s, index) + path_speed(s, index, s.group().frame);
  // When a collision step starts again, the pairs may no longer be those that its neighbours' speeds came from.
  const unsigned neighbour_speed =
      s.control().begun == s.control().collision_step ? s.scratch()[index].neighbour_speed : 0;
  s.scratch()[index] = {};
  s.scratch()[index].neighbour_speed = neighbour_speed;
  if (body.mode != BodyMode::awake && pull == 0) return;
  s.scratch()[index].angular_velocity = angular_velocity_of(body, model);
  const float angular_velocity = norm(s.scratch()[index].angular_velocity);
  const float speed = norm(body.velocity) + pull + angular_velocity * sweep_radius_of(model);
  s.scratch()[index].speed = speed;
  s.scratch()[index].drive = pull;
  const float gravity = norm(s.model().gravity);
  const bool flies = norm(body.acceleration - s.model().gravity) <= gravity / 2 && body.velocity_time_offset > 0;
  if (flies && square(speed) > 2 * gravity * tumble_fall_share * model.size) body.tumbled = 1;
  if (pull > 0) body.tumbled = 0;  // it is being placed
  if (speed > 0 && s.kinematic(index)) {
    note_work(s.control(), s.model().grains.cluster_count > 0);
    atomic_max(s.control().carrier_speed, bits_of(speed - pull));
  }
  atomic_max(s.control().top_speed, bits_of(speed));
  if ((model.surface != no_index || model.probes != no_index) &&
      square(speed) > 2 * gravity * lively_fall_share * model.size)
    atomic_store(s.control().lively, 1);
  atomic_max(s.control().required_substeps, bits_of(substeps_for_speed(model, speed, angular_velocity)));
}

/// Whatever slept against a body that has gone or been edited must find out whether it still stands.
CLATTER_KERNEL void wake_neighbours(Access<Control, Bodies, Pairs> s, int index) {
  const Pair& pair = s.pairs()[index];
  const auto changed = [&](int body) {
    return s.bodies()[body].mode == BodyMode::removed || s.bodies()[body].edited != 0;
  };
  if (!changed(pair.first) && !changed(pair.second)) return;
  const bool edited = s.bodies()[pair.first].edited + s.bodies()[pair.second].edited != 0;
  for (int k = 0; edited && k < pair.patch_count; ++k) set_material(s, s.pool()[pair.first_patch + k]);
  for (const int body : {pair.first, pair.second}) {
    if (s.bodies()[body].mode == BodyMode::asleep)
      for_contacts_of_pair(s, index, [&](const ContactSummary& /*contact*/) { request_wake(s, body); });
  }
}

/// A frame in which everything sleeps and nothing is due. It looks at no pair, and takes no substep.
template <class Team>
CLATTER_KERNEL void sleep_through_frame(Team& team, Access<Control, Bodies, Output> s) {
  for_bodies(team, s.group(), [&](int index) {
    Body& body = s.bodies()[index];
    if (body.mode == BodyMode::asleep) carry_asleep(body, s.model().gravity, step_time_of(s.model()));
    for (int k = 0; k < s.output().sample_count; ++k) {
      s.output().samples[k * s.group().body_count + index] = resting_sample(
          body, s.model().bodies[index], s.model().gravity, step_time_of(s.model()), s.output().sample_times[k]);
    }
  });
  team.once([&] {
    ++s.control().collision_step;
    s.control().halted = s.control().finished = 1;
  });
}

/// Running this twice does what running it once does, so a collision step can start again after the buffers have grown.
struct BeginCollisionStep {
  static constexpr const char* label = "bounds";
  template <class Team>
  CLATTER_KERNEL static void run(Team& team, Access<Control, Bodies, Scratch, Grid, Sort, Pairs, Joints, Output> s) {
    Control& control = s.control();
    if (team.read(control.halted) != 0) return;
    team.once([&] {
      if (control.substep == 0 && s.model().fixed_substeps == 0 && on_beat(s)) lower_substeps(control.substep_control);
      control.next_action = bits_of(s.group().frame + 1);
      control.pairs_found = control.driven_sag = control.driving_force = 0;
      control.top_speed = control.carrier_speed = control.required_substeps = control.required_for_depth = 0;
      control.unsettled = control.margin_exceeded = control.any_quiet = control.misaligned = control.propped =
          control.lively = 0;
    });
    for_bodies(team, s.group(), [&](int body) { measure_speed(s, body); });
    if (team.read(control.removal) != 0) for_pairs(team, s.group(), [&](int i) { wake_neighbours(s, i); });
    if (s.model().joints.count > 0) team.for_each(s.model().joints.count, [&](int joint) { begin_joint(s, joint); });
    const bool wake_requested = wake_islands(team, s);
    team.once([&] {
      control.rebuild |= control.removal;
      control.removal = 0;
      if (wake_requested || control.rebuild != 0 || !has_come(s.group().frame + 1, number_of(control.next_action)))
        control.substep_control.resting = 0;
      if (control.substep == 0 && s.model().fixed_substeps == 0) {
        control.substep_control.substeps = greater(
            control.substep_control.substeps, substep_level_for(greater(number_of(control.required_substeps),
                                                                        static_cast<float>(s.model().least_substeps))));
      }
    });
    if (team.read(control.substep_control.resting) != 0 && team.read(control.substep) == 0) {
      sleep_through_frame(team, s);
      return;
    }
    if (is_heap(team.read(control.substep_control)) && team.read(control.begun) != control.collision_step)
      for_pairs(team, s.group(), [&](int i) { spread_speed(s, s.briefs()[i]); });
    for_bodies(team, s.group(), [&](int body) { set_motion_margin(s, body); });
    team.once([&] { control.begun = control.collision_step; });
    if (team.read(control.rebuild) == 0) return;
    team.once([&] {
      control.substep_control.resting = 0;
      control.sort_count = s.group().body_count;
      control.grid_levels = 0;
    });
    for_bodies(team, s.group(), [&](int body) {
      s.grid().bounds[body] = padded_bounds(s.bodies()[body], s.model().bodies[body], s.scratch()[body].motion_margin);
      place_in_grid(s, body);
    });
  }
};

}  // namespace clatter::kernels
