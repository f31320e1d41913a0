// Forces, torques, pulls, grips and removals. A collision step ends wherever one starts or stops, so each holds for
// whole collision steps.
#pragma once

#include "kernels/data/numbering.hpp"
#include "kernels/solver/wake.hpp"

namespace clatter::kernels {

CLATTER_KERNEL bool has_come(double time, double now) { return time <= now + time_tolerance; }
CLATTER_KERNEL bool in_force(const Action& action, double now) {
  return has_come(action.start, now) && !has_come(action.end, now);
}

template <class Visit>
CLATTER_KERNEL void for_actions_of(Access<> s, int body, Visit visit) {
  int i = partition_point(s.model().action_count, [&](int k) { return s.model().actions[k].body < body; });
  for (; i < s.model().action_count && s.model().actions[i].body == body; ++i) visit(s.model().actions[i]);
  if (s.model().commands.start == nullptr) return;
  const Command& command = s.model().commands[body];
  for (const ActionKind kind : {ActionKind::force, ActionKind::torque, ActionKind::grip}) {
    const bool servo = kind == ActionKind::grip;
    const vec3 load = kind == ActionKind::force ? command.force : command.torque;
    if ((servo ? command.max_force + command.max_torque : load) == vec3(0)) continue;
    visit(Action{0, runaway, body, kind, servo ? command.velocity : load, vec3(0), unlimited, 0,
                 command.angular_velocity, unlimited, command.max_force, command.max_torque});
  }
}

/// Carries out removals, wakes what is acted on, and returns the speed that a pull will give the body.
CLATTER_KERNEL float start_actions(Access<Control, Bodies> s, int index) {
  Body& body = s.bodies()[index];
  const double now = now_of(s);
  float speed = 0;
  for_actions_of(s, index, [&](const Action& action) {
    const double next = has_come(action.start, now) ? action.end : action.start;
    if (!has_come(next, now) && body.mode != BodyMode::fixed) atomic_min(s.control().next_action, bits_of(next));
    if (!has_come(s.group().frame + 1, next) && body.mode == BodyMode::fixed)
      atomic_store(s.control().substep_control.resting, 0);
    if (!in_force(action, now) || body.mode == BodyMode::removed) return;
    if (body.mode == BodyMode::asleep) request_wake(s, index);
    body.quiet_frames = 0;
    note_work(s.control(), s.model().grains.cluster_count > 0);
    if (action.kind == ActionKind::pull || action.kind == ActionKind::grip) speed = norm(action.vector);
    if (action.kind == ActionKind::remove) {
      body.mode = BodyMode::removed;
      body.group = no_index;
      atomic_store(s.control().removal, 1);
    }
  });
  for (int i = 0; i < s.model().pocket_count && s.awake_dynamic(index); ++i) {
    if (norm(body.position - s.model().pockets[i].centre) >= s.model().pockets[i].radius) continue;
    body.mode = BodyMode::removed;
    body.group = i;
    atomic_store(s.control().removal, 1);
    atomic_store(s.control().pocketed, 1);
    note_work(s.control(), false);
  }
  return speed;
}

/// A static body that is to go ends the collision step only if something is near it. This runs once the pairs are
/// known.
CLATTER_KERNEL void await_removal(Access<Control, const Bodies, const Grid> s, const Action& action) {
  const Span span = s.grid().spans[action.body];
  if (s.bodies()[action.body].mode == BodyMode::fixed && span.first < span.last)
    atomic_min(s.control().next_action, bits_of(action.start));
}

/// The sum of what acts on a body in this collision step. Forces add up; of several pulls or grips, the latest holds.
struct Applied {
  vec3 force{0}, torque{0};
  mat3 lever{0};
  vec3 pull{0};
  float max_force = 0;
  bool off_centre = false;
  Action grip{};  // with its point in the world's axes
};

CLATTER_KERNEL Applied applied_to(Access<const Bodies> s, int body) {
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
    const vec3 arm = rotate(quat(s.bodies()[body].orientation), action.point);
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
