// Waking. Any thread may ask for an island to be woken, and a later phase does it.
#pragma once

#include "kernels/data/access.hpp"

namespace clatter::kernels {

/// Asks for the island of a sleeping body to be woken by the next call of `answer_wake`.
CLATTER_KERNEL void call_wake(Access<Control, Bodies> s, int body) {
  atomic_store(s.bodies()[s.bodies()[body].island].woken, s.control().tick);
  atomic_store(s.control().woke, 1);
}

CLATTER_KERNEL void answer_wake(Access<Bodies> s, int index) {
  Body& body = s.bodies()[index];
  if (body.mode != Mode::asleep || s.bodies()[body.island].woken != s.control().tick) return;
  body.mode = Mode::awake;
  body.quiet_frames = 0;
}

/// Returns whether any was asked for.
template <class Team>
CLATTER_KERNEL bool wake_islands(Team& team, Access<Control, Bodies> s) {
  if (team.read(s.control().woke) == 0) return false;
  for_bodies(team, s.group(), [&](int body) { answer_wake(s, body); });
  team.once([&] { s.control().woke = 0; });
  return true;
}

}  // namespace clatter::kernels
