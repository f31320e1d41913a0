// The stage `bounds`: what a tick begins with.
#pragma once

#include "kernels/broadphase/margins.hpp"
#include "kernels/solver/actuators.hpp"
#include "kernels/solver/kinematic.hpp"
#include "kernels/solver/substep_control.hpp"

namespace clatter::kernels {

/// Starts the body's actions, and finds its speed.
CLATTER_KERNEL void gauge_body(Access<Control, Bodies, Scratch> s, int index) {
  Body& body = s.bodies()[index];
  const BodyModel& model = s.model().bodies[index];
  if (s.control().substep == 0) body.impulse = vec3(0);
  const float pull = start_actions(s, index) + path_speed(s, index, s.group().frame);
  s.scratch()[index] = {};
  if (body.mode != Mode::awake && pull == 0) return;
  const float spin = norm(angular_velocity_of(body, model));
  const float speed = norm(body.velocity) + pull + spin * sweep_of(model);
  s.scratch()[index].speed = speed;
  atomic_max(s.control().top_speed, bits_of(speed));
  atomic_max(s.control().need, bits_of(need_for_speed(model, speed, spin)));
}

/// Whatever slept against a body that has gone must find out whether it still stands.
CLATTER_KERNEL void wake_bereft(Access<Control, Bodies, const Pairs> s, int index) {
  const Pair& pair = s.pairs()[index];
  const bool first_gone = s.bodies()[pair.first].mode == Mode::removed;
  const int left = first_gone ? pair.second : pair.first;
  if (s.bodies()[left].mode != Mode::asleep || !(first_gone || s.bodies()[pair.second].mode == Mode::removed)) return;
  for_contacts_of_pair(s, index, [&](const ContactSummary& /*contact*/) { call_wake(s, left); });
}

/// A frame in which everything sleeps and nothing is due. It looks at no pair, and takes no substep.
template <class Team>
CLATTER_KERNEL void sleep_through_frame(Team& team, Access<Control, Bodies, Output> s) {
  for_bodies(team, s.group(), [&](int index) {
    Body& body = s.bodies()[index];
    if (body.mode == Mode::asleep) body.impulse = s.model().gravity * -frame_time;  // its contacts carry its weight
    for (int k = 0; k < s.output().sample_count; ++k) {
      Sample& sample = s.output().samples[k * s.group().body_count + index];
      sample = sample_of(body, s.model().bodies[index]);
      sample.impulse *= static_cast<float>(s.output().sample_times[k]);
    }
  });
  team.once([&] {
    ++s.control().tick;
    s.control().halted = s.control().finished = 1;
  });
}

/// Running this twice does what running it once does, so a tick can start again after the buffers have grown.
struct BeginTick {
  static constexpr const char* label = "bounds";
  template <class Team>
  CLATTER_KERNEL static void run(Team& team, Access<Control, Bodies, Scratch, Grid, Sort, const Pairs, Output> s) {
    Control& control = s.control();
    if (team.read(control.halted) != 0) return;
    team.once([&] {
      if (control.substep == 0 && s.model().fixed_substeps == 0) descend(control.ladder);
      control.next_action = bits_of(s.group().frame + 1);
      control.pairs_found = 0;
      control.top_speed = control.need = control.pressed = 0;
      control.unsettled = control.spent = control.drowsy = control.askew = 0;
    });
    for_bodies(team, s.group(), [&](int body) { gauge_body(s, body); });
    if (team.read(control.removal) != 0) for_pairs(team, s.group(), [&](int i) { wake_bereft(s, i); });
    const bool woke = wake_islands(team, s);
    team.once([&] {
      control.rebuild |= control.removal;
      control.removal = 0;
      if (woke || control.rebuild != 0 || !has_come(s.group().frame + 1, number_of(control.next_action)))
        control.ladder.resting = 0;
      if (control.substep == 0 && s.model().fixed_substeps == 0) {
        control.ladder.substeps =
            greater(control.ladder.substeps,
                    rung_for(greater(number_of(control.need), static_cast<float>(s.model().least_substeps))));
      }
    });
    if (team.read(control.ladder.resting) != 0 && team.read(control.substep) == 0) {
      sleep_through_frame(team, s);
      return;
    }
    if (is_heap(team.read(control.ladder))) for_pairs(team, s.group(), [&](int i) { threaten(s, s.pairs()[i]); });
    for_bodies(team, s.group(), [&](int body) { grant_allowance(s, body); });
    if (team.read(control.rebuild) == 0) return;
    team.once([&] {
      control.ladder.resting = 0;
      control.sort_count = s.group().body_count;
      control.grid_levels = 0;
    });
    for_bodies(team, s.group(), [&](int body) {
      s.grid().bounds[body] = padded_bounds(s.bodies()[body], s.model().bodies[body], s.scratch()[body].allowance);
      place_in_grid(s, body);
    });
  }
};

}  // namespace clatter::kernels
