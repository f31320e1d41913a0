// Waking. Any thread may ask for an island to be woken, and a later phase does it.
#pragma once

#include "kernels/data/access.hpp"

namespace clatter::kernels {

/// Asks for the island of a sleeping body to be woken by the next call of `apply_wake`.
CLATTER_KERNEL void request_wake(Access<Control, Bodies> s, int body) {
  atomic_store(s.bodies()[s.bodies()[body].island].woken, s.control().collision_step);
  atomic_store(s.control().wake_requested, 1);
}

CLATTER_KERNEL void apply_wake(Access<Bodies> s, int index) {
  Body& body = s.bodies()[index];
  if (body.mode != BodyMode::asleep || s.bodies()[body.island].woken != s.control().collision_step) return;
  body.mode = BodyMode::awake;
  body.quiet_frames = 0;
}

/// Returns whether any was asked for.
template <class Team>
CLATTER_KERNEL bool wake_islands(Team& team, Access<Control, Bodies> s) {
  if (team.read(s.control().wake_requested) == 0) return false;
  for_bodies(team, s.group(), [&](int body) { apply_wake(s, body); });
  team.once([&] { s.control().wake_requested = 0; });
  return true;
}

}  // namespace clatter::kernels
