// The two stages around the broad phase: what a tick begins with, and the contacts that it will use.
#pragma once

#include "kernels/actions.hpp"
#include "kernels/deep_overlap.hpp"
#include "kernels/ladder.hpp"
#include "kernels/paths.hpp"
#include "kernels/rest.hpp"

namespace clatter::kernels {

/// Starts the body's actions, and finds its speed.
CLATTER_KERNEL void gauge_body(const State& s, int index) {
  Body& body = s.bodies[index];
  const BodyModel& model = s.models[index];
  if (s.control->substep == 0) body.impulse = vec3(0);
  const float pull = start_actions(s, index) + path_speed(s, index, s.frame);
  s.working[index] = {};
  if (body.mode != Mode::awake && pull == 0) return;
  const float spin = norm(angular_velocity_of(body, model));
  const float speed = norm(body.velocity) + pull + spin * sweep_of(model);
  s.working[index].speed = speed;
  atomic_max(s.control->top_speed, bits_of(speed));
  atomic_max(s.control->need, bits_of(need_for_speed(model, speed, spin)));
}

/// Whatever slept against a body that has gone must find out whether it still stands.
CLATTER_KERNEL void wake_bereft(const State& s, int index) {
  const Pair& pair = s.pairs()[index];
  const bool first_gone = s.bodies[pair.first].mode == Mode::removed;
  const int left = first_gone ? pair.second : pair.first;
  if (s.bodies[left].mode != Mode::asleep || !(first_gone || s.bodies[pair.second].mode == Mode::removed)) return;
  for_contacts_of_pair(s, index, [&](const ContactSummary& /*contact*/) { call_wake(s, left); });
}

CLATTER_KERNEL void threaten(const State& s, const Pair& pair) {
  atomic_max(s.working[pair.first].threat, bits_of(s.working[pair.second].speed));
  atomic_max(s.working[pair.second].threat, bits_of(s.working[pair.first].speed));
}

/// A body gets room to be struck: in a heap by its fastest neighbour, and otherwise by the fastest body of all.
/// Where all is quiet margins stay small, and with them the number of idle patches. On top comes room for a few
/// substeps at its own speed.
CLATTER_KERNEL void grant_allowance(const State& s, int index) {
  if (!is_moving(s.bodies[index].mode)) return;
  const BodyModel& model = s.models[index];
  Working& working = s.working[index];
  const float h = frame_time / static_cast<float>(s.control->ladder.substeps);
  const bool heap = is_heap(s.control->ladder);
  const float threat = heap ? greater(working.speed, number_of(working.threat)) : number_of(s.control->top_speed);
  float shared = clamped(2 * threat * frame_time, slop_share * model.size, allowance_share * model.size);
  if (s.grains.count > 0) shared = lesser(allowance_share * model.size, s.grains.skin / 2);
  const float speed = working.speed + h * norm(s.gravity);
  const float own = lesser(speed * frame_time / ticks_for_speed, most_speed_allowance * shared);
  const float struck = heap ? lesser(threat / 2 * frame_time / ticks_for_speed, most_struck_allowance * shared) : 0.0F;
  const float allowance = shared + greater(3 * h * speed, greater(own, struck));
  working.allowance = allowance;
  working.threat = bits_of(threat);
  if (atomic_load(s.control->rebuild) != 0) return;
  if (!contains(s.bounds[index], bounds_of(s.bodies[index], model, allowance))) atomic_store(s.control->rebuild, 1);
}

template <class Team>
CLATTER_KERNEL bool wake_islands(Team& team, const State& s) {
  if (team.read(s.control->woke) == 0) return false;
  team.for_each(s.body_count, [&](int body) { answer_wake(s, body); });
  team.once([&] { s.control->woke = 0; });
  return true;
}

/// Running this twice does what running it once does, so a tick can start again after the buffers have grown.
struct BeginTick {
  static constexpr const char* label = "bounds";
  template <class Team>
  CLATTER_KERNEL static void run(Team& team, const State& s) {
    Control& control = *s.control;
    if (team.read(control.halted) != 0) return;
    team.once([&] {
      if (control.substep == 0 && s.fixed_substeps == 0) descend(control.ladder);
      control.next_action = bits_of(s.frame + 1);
      control.pairs_found = 0;
      control.top_speed = control.need = control.pressed = 0;
      control.unsettled = control.spent = control.drowsy = control.askew = 0;
    });
    team.for_each(s.body_count, [&](int body) { gauge_body(s, body); });
    if (team.read(control.removal) != 0)
      team.for_each(team.read(control.pair_count), [&](int i) { wake_bereft(s, i); });
    const bool woke = wake_islands(team, s);
    team.once([&] {
      control.rebuild |= control.removal;
      control.removal = 0;
      if (woke || control.rebuild != 0 || !has_come(s.frame + 1, number_of(control.next_action)))
        control.ladder.resting = 0;
      if (control.substep == 0 && s.fixed_substeps == 0) {
        control.ladder.substeps = greater(
            control.ladder.substeps, rung_for(greater(number_of(control.need), static_cast<float>(s.least_substeps))));
      }
    });
    if (team.read(control.ladder.resting) != 0 && team.read(control.substep) == 0) {
      sleep_through_frame(team, s);
      return;
    }
    if (is_heap(team.read(control.ladder)))
      team.for_each(team.read(control.pair_count), [&](int i) { threaten(s, s.pairs()[i]); });
    team.for_each(s.body_count, [&](int body) { grant_allowance(s, body); });
    if (team.read(control.rebuild) == 0) return;
    team.once([&] {
      control.ladder.resting = 0;
      control.sort_count = s.body_count;
      control.grid_levels = 0;
    });
    team.for_each(s.body_count, [&](int body) {
      s.bounds[body] = padded_bounds(s.bodies[body], s.models[body], s.working[body].allowance);
      place_in_grid(s, body);
    });
  }
};

/// Decides which of the pair's contacts take part in this tick, and wakes a sleeper that one touches.
CLATTER_KERNEL void refresh_pair(const State& s, int index, PairWorkspace& workspace) {
  Pair& pair = s.pairs()[index];
  if (pair.refreshed == s.control->tick) return;
  pair.active = 0;
  const Mode first = s.bodies[pair.first].mode;
  const Mode second = s.bodies[pair.second].mode;
  const bool awake = first == Mode::awake || second == Mode::awake;
  if (!awake && pair.built_margin >= 0) return;  // a new pair may be a static body added beside a sleeper
  const float margin = s.working[pair.first].allowance + s.working[pair.second].allowance;
  if (!(has_lists(s, pair) ? update_lists_or_patches(s, pair, s.lists() + 2L * index, margin, workspace)
                           : update_patches(s, pair, margin, workspace.patches)))
    return;
  pair.refreshed = s.control->tick;
  if (pair.active == 0) return;
  if (first == Mode::asleep) call_wake(s, pair.first);
  if (second == Mode::asleep) call_wake(s, pair.second);
}

CLATTER_KERNEL void tally_pair(const State& s, int index) {
  const Pair& pair = s.pairs()[index];
  for (int run = 0; run < slot_count(s, 1); ++run) s.tally[contact_part(s, run * s.control->pair_count + index)] = 0;
  s.tally[contact_part(s, contact_slot(s, pair, index))] = pair.active;
}

/// Grains push on a body through one more wrench, after those of its contacts.
CLATTER_KERNEL void tally_body(const State& s, int body) {
  int wrenches = 0;
  if (s.awake(body)) {
    const Span span = s.spans[body];
    int listed = span.first;
    for (int i = span.first; i < span.last; ++i) {  // with no branch, since which pairs are active cannot be guessed
      int end = s.ends[i];
      if (s.particles.enabled != 0) end = 2 * contact_slot(s, s.pairs()[end / 2], end / 2) + end % 2;
      const int active = s.tally[contact_part(s, end / 2)];
      s.live_ends[listed] = end;
      listed += static_cast<int>(active > 0);
      wrenches += active;
    }
    s.working[body].listed = listed - span.first;
    wrenches += static_cast<int>(s.working[body].grain_load > 0);
  }
  s.tally[mover_part(s, body)] = static_cast<int>(s.awake(body));
  s.tally[wrench_part(s, body)] = wrenches;
}

struct UpdateContacts {
  static constexpr const char* label = "contacts";
  using Workspace = PairWorkspace;
  template <class Team>
  CLATTER_KERNEL static void run(Team& team, const State& s) {
    Control& control = *s.control;
    if (team.read(control.halted) != 0) return;
    const int count = team.read(control.pair_count);
    if (s.particles.enabled != 0) {
      compact_lists(team, s);
      team.once([] {});  // it may only have read how many tiles are used, which the next phase changes
    }
    for (bool again = true; again; again = wake_islands(team, s)) {
      team.template for_each_with<Workspace>(count, [&](int i, Workspace& workspace) {
        refresh_pair(s, i, workspace);
        tally_pair(s, i);
      });
      if (team.read(control.pool_used) > s.pool_capacity ||
          team.read(control.particles.used) > s.particles.tile_capacity) {
        team.once([&] { control.halted = 1; });  // the host grows the pool, and the tick starts again
        return;
      }
    }
    team.for_each(s.body_count + 1, [&](int body) {
      if (body < s.body_count) {
        tally_body(s, body);
      } else {
        control.scan_count = tally_length(s, count);
        s.tally[tally_length(s, count) - 1] = 0;
      }
    });
  }
};

}  // namespace clatter::kernels
