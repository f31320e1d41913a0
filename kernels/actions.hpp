// Forces, torques, pulls, grips and removals. A tick ends wherever one starts or stops, so each holds for whole ticks.
#pragma once

#include "kernels/state.hpp"

namespace clatter::kernels {

/// Times are written in decimal seconds, and 0.1 s must count as frame 6 although 0.1 x 60 is not 6.
inline constexpr double time_tolerance = 1e-7;

CLATTER_KERNEL bool has_come(double time, double now) { return time <= now + time_tolerance; }
CLATTER_KERNEL bool in_force(const Action& action, double now) {
  return has_come(action.start, now) && !has_come(action.end, now);
}

template <class Visit>
CLATTER_KERNEL void for_actions_of(const State& s, int body, Visit visit) {
  int i = partition_point(s.action_count, [&](int k) { return s.actions[k].body < body; });
  for (; i < s.action_count && s.actions[i].body == body; ++i) visit(s.actions[i]);
}

/// Asks for the island of a sleeping body to be woken by the next call of `answer_wake`.
CLATTER_KERNEL void call_wake(const State& s, int body) {
  atomic_store(s.bodies[s.bodies[body].island].woken, s.control->tick);
  atomic_store(s.control->woke, 1);
}

CLATTER_KERNEL void answer_wake(const State& s, int index) {
  Body& body = s.bodies[index];
  if (body.mode != Mode::asleep || s.bodies[body.island].woken != s.control->tick) return;
  body.mode = Mode::awake;
  body.quiet_frames = 0;
}

/// Carries out removals, wakes what is acted on, and returns the speed that a pull will give the body.
CLATTER_KERNEL float start_actions(const State& s, int index) {
  Body& body = s.bodies[index];
  const double now = now_of(s);
  float speed = 0;
  for_actions_of(s, index, [&](const Action& action) {
    const double next = has_come(action.start, now) ? action.end : action.start;
    if (!has_come(next, now)) atomic_min(s.control->next_action, bits_of(next));
    if (!in_force(action, now) || body.mode == Mode::removed) return;
    if (body.mode == Mode::asleep) call_wake(s, index);
    body.quiet_frames = 0;
    if (action.kind == ActionKind::pull || action.kind == ActionKind::grip) speed = norm(action.vector);
    if (action.kind == ActionKind::remove) {
      body.mode = Mode::removed;
      body.group = nobody;
      atomic_store(s.control->removal, 1);
    }
  });
  for (int i = 0; i < s.pocket_count && s.yields(index); ++i) {
    if (norm(body.position - s.pockets[i].centre) >= s.pockets[i].radius) continue;
    body.mode = Mode::removed;
    body.group = i;
    atomic_store(s.control->removal, 1);
    atomic_store(s.control->pocketed, 1);
  }
  return speed;
}

/// The sum of what acts on a body in this tick. Forces add up; of several pulls or grips, the latest holds.
struct Applied {
  vec3 force{0}, torque{0};
  mat3 lever{0};
  vec3 pull{0};
  float max_force = 0;
  bool off_centre = false;
  Action grip{};  // with its point in the world's axes
};

CLATTER_KERNEL Applied applied_to(const State& s, int body) {
  Applied applied;
  const double now = now_of(s);
  for_actions_of(s, body, [&](const Action& action) {
    if (!in_force(action, now)) return;
    if (action.kind == ActionKind::pull) {
      applied.pull = action.vector;
      applied.max_force = action.max_force;
      return;
    }
    if (action.kind == ActionKind::torque) {
      applied.torque += action.vector;
      applied.off_centre = true;
      return;
    }
    const vec3 arm = rotate(quat(s.bodies[body].orientation), action.point);
    if (action.kind == ActionKind::grip) {
      applied.grip = action;
      applied.grip.point = arm;
      return;
    }
    applied.force += action.vector;
    applied.lever += mat3(arm * action.vector.x, arm * action.vector.y, arm * action.vector.z);
    applied.off_centre = applied.off_centre || glm::dot(arm, arm) > 0;
  });
  return applied;
}

}  // namespace clatter::kernels
