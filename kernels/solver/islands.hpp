// Islands of touching bodies, and sleep. An island sleeps when all of it has been quiet and it rests on
// something static; one that floats free never does, since it may be drifting however slowly.
#pragma once

#include "kernels/data/access.hpp"
#include "kernels/narrowphase/materials.hpp"

namespace clatter::kernels {

/// Union-find in which a parent is always the lower body, so the root is the same in any order of threads.
CLATTER_KERNEL int find_root(Access<Scratch> s, int body) {
  for (int parent = atomic_load(s.scratch()[body].parent); parent != body;) {
    const int above = atomic_load(s.scratch()[parent].parent);
    if (above != parent) atomic_min(s.scratch()[body].parent, above);
    body = parent;
    parent = above;
  }
  return body;
}

CLATTER_KERNEL void join(Access<Scratch> s, int a, int b) {
  while (true) {
    a = find_root(s, a);
    b = find_root(s, b);
    if (a == b || atomic_replace(s.scratch()[greater(a, b)].parent, greater(a, b), lesser(a, b))) return;
  }
}

/// How far any point of the body moves in a small shift and turn. A rod's hardly do in a turn about its axis.
CLATTER_KERNEL float travel_of(const Body& body, const BodyModel& model, const vec3& shift, const vec3& turn) {
  const vec3 own = rotate(reversed(quat(body.orientation)), turn);
  const vec3 arms = glm::dot(model.half, model.half) - model.half * model.half;
  return norm(shift) + lesser(root(glm::dot(own * own, arms)), norm(turn) * model.radius);
}

/// It goes by how far the body has come, and not by its speed at one instant, in which its springs ring.
CLATTER_KERNEL void count_quiet_frames(Access<Control, Bodies, Scratch> s, int index) {
  Body& body = s.bodies()[index];
  const BodyModel& model = s.model().bodies[index];
  constexpr int half = quiet_frames_to_sleep / 2;
  constexpr float half_time = half * frame_time;
  const float travel = travel_of(body, model, body.quiet_shift, body.quiet_turn);
  // Grains and kinematic bodies never sleep.
  const bool quiet =
      travel < quiet_speed_share * half_time * model.size &&
      travel_of(body, model, body.velocity, angular_velocity_of(body, model)) < ringing_speed_share * model.size &&
      s.scratch()[index].grain_load == 0 && !s.kinematic(index);
  // The first half leaves time to settle. What still moves in the second may be gathering speed, as on a gentle slope.
  const float steady =
      half_time * lesser(steady_speed_share * model.size,
                         greater(steady_fall_time * norm(s.model().gravity), least_steady_share * model.size));
  const bool ready = body.quiet_frames == quiet_frames_to_sleep;  // and waiting for the rest of its island
  body.quiet_frames = quiet ? lesser(body.quiet_frames + 1, quiet_frames_to_sleep) : 0;
  if (body.quiet_frames == quiet_frames_to_sleep && travel > steady) body.quiet_frames = half;
  if (body.quiet_frames == 0 || body.quiet_frames == half || (!ready && body.quiet_frames == quiet_frames_to_sleep))
    body.quiet_shift = body.quiet_turn = vec3(0);
  s.scratch()[index].parent = index;
  if (body.quiet_frames == quiet_frames_to_sleep) atomic_store(s.control().any_quiet, 1);
}

/// Only a contact that carries a force grounds an island. A conveyor keeps it awake.
CLATTER_KERNEL void ground(Access<const Bodies, Scratch> s, const ContactSummary& contact) {
  if (contact.compression == 0) return;
  const bool grounds = s.awake(contact.first) != s.awake(contact.second);
  const bool runs = belt_of(s, contact) != vec3(0);
  if (!grounds && !runs) return;
  BodyScratch& island = s.scratch()[find_root(s, s.awake(contact.first) ? contact.first : contact.second)];
  atomic_store(runs ? island.stays_awake : island.grounded, 1);
}

CLATTER_KERNEL void fall_asleep(Access<Bodies, Scratch> s, int index) {
  const int island = find_root(s, index);
  if (s.scratch()[island].stays_awake != 0 || s.scratch()[island].grounded == 0) return;
  Body& body = s.bodies()[index];
  body.mode = BodyMode::asleep;
  body.island = island;
  body.velocity = body.angular_momentum = body.acceleration = body.angular_momentum_rate = vec3(0);
  body.quiet_shift = body.quiet_turn = vec3(0);
  body.velocity_time_offset = 0;
  if (s.model().joints.joined_count == 0) return;
  // Joints may carry part of its weight, or add to it. What its contacts leave unbalanced is kept, for the reports.
  body.acceleration = body.impulse / step_time_of(s.model()) + s.model().gravity;
  body.angular_momentum_rate = body.angular_impulse / step_time_of(s.model());
}

/// join_more(team) joins the islands that touch in other ways.
template <class Team, class JoinMore>
CLATTER_KERNEL void put_islands_to_sleep(Team& team, Access<Control, Bodies, Scratch, const Contacts> s,
                                         const JoinMore& join_more) {
  const auto for_awake = [&](auto visit) {
    for_bodies(team, s.group(), [&](int body) {
      if (s.awake(body)) visit(body);
    });
  };
  const auto for_contacts = [&](auto visit) {
    team.for_each(team.read(s.control().params.patches) + team.read(s.control().params.lists),
                  [&](int i) { visit(s.contacts().summaries[i]); });
  };
  for_awake([&](int body) { count_quiet_frames(s, body); });
  if (team.read(s.control().any_quiet) == 0) return;
  for_contacts([&](const ContactSummary& contact) {
    if (s.awake(contact.first) && s.awake(contact.second)) join(s, contact.first, contact.second);
  });
  join_more(team);
  for_contacts([&](const ContactSummary& contact) { ground(s, contact); });
  for_awake([&](int body) {
    if (s.bodies()[body].quiet_frames < quiet_frames_to_sleep)
      atomic_store(s.scratch()[find_root(s, body)].stays_awake, 1);
  });
  for_awake([&](int body) { fall_asleep(s, body); });
}

}  // namespace clatter::kernels
