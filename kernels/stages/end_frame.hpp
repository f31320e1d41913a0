// The stage `islands`: puts islands to sleep, and reports what the host needs to form the next frame's step groups.
#pragma once

#include "kernels/joints/upkeep.hpp"
#include "kernels/solver/islands.hpp"
#include "kernels/solver/reactions.hpp"

namespace clatter::kernels {

/// Takes a moving body into the group's whereabouts.
CLATTER_KERNEL void note_whereabouts(Whereabouts& whereabouts, const Body& body, const BodyModel& model) {
  const auto raise = [](auto& most, auto value) {
    if (atomic_load(most) < value) atomic_max(most, value);
  };
  const double room = territory_radii * model.radius;
  for (int k = 0; k < 3; ++k) {
    raise(whereabouts.below[k], rank_of(room - body.position[k]));
    raise(whereabouts.above[k], rank_of(room + body.position[k]));
  }
  if (body.mode == BodyMode::awake)
    raise(whereabouts.top_speed, bits_of(norm(body.velocity) + norm(angular_velocity_of(body, model)) * model.radius));
}

struct EndFrame {
  static constexpr const char* label = "islands";
  template <class Team>
  CLATTER_KERNEL static void run(Team& team,
                                 Access<Control, Bodies, Scratch, const Contacts, const Impacts, Output> s) {
    if (team.read(s.control().finished) == 0) return;
    const bool slept_through = team.read(s.control().substep) == 0;
    if (s.model().sleep != 0 && !slept_through && on_beat(s)) put_islands_to_sleep(team, s, JoinedIslands{s});
    if (slept_through && s.output().places.start == nullptr) return;
    team.once([&] { s.control().whereabouts = {}; });
    for_bodies(team, s.group(), [&](int index) {
      Body& body = s.bodies()[index];
      if (body.mode == BodyMode::fixed && !slept_through) report_reaction(s.impacts().reactions[index], body);
      // A world with joints is never split.
      if (is_moving(body.mode) && s.model().joints.count == 0)
        note_whereabouts(s.control().whereabouts, body, s.model().bodies[index]);
      if (s.output().places.start != nullptr && s.output().places[index] != no_index)
        s.output().world_bodies[s.output().places[index]] = body;
    });
  }
};

}  // namespace clatter::kernels
