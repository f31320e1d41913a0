// Kinematic bodies. They are solver bodies of no inverse mass, and each substep gives them the velocities that end it
// on their path. So errors do not add up, and friction sees their true speed.
#pragma once

#include <numbers>

#include "kernels/data/numbering.hpp"

namespace clatter::kernels {

/// (1 - cos(pi x)) / 2 for x from 0 to 1, within 1e-11, by the sine's series.
CLATTER_KERNEL double eased(double share) {
  const double angle = (share - 0.5) * std::numbers::pi;
  double sum = 1;
  for (int k = 14; k > 0; k -= 2) sum = 1 - sum * square(angle) / (k * (k + 1));
  return (1 + angle * sum) / 2;
}

/// Turns at a steady rate, within 0.01%, with no trigonometry: it halves the arc until a chord will do.
CLATTER_KERNEL dquat turned_towards(dquat from, dquat to, double share) {
  if (glm::dot(from, to) < 0) to = -to;
  for (int i = 0; i < most_arc_halvings && glm::dot(from, to) < chord_cosine; ++i) {
    const dquat middle = normalized(from + to);
    share *= 2;
    if (share < 1) {
      to = middle;
    } else {
      from = middle;
      share -= 1;
    }
  }
  return normalized(from * (1 - share) + to * share);
}

/// The pose of the body's own frame.
CLATTER_KERNEL Waypoint pose_on(const Track& track, const Waypoint* points, double time) {
  const double length = points[track.count - 1].time - points[0].time;
  if (track.loop != 0) time -= length * std::floor((time - points[0].time) / length);
  const int next = 1 + partition_point(track.count - 2, [&](int k) { return points[k + 1].time < time; });
  const Waypoint& from = points[next - 1];
  const Waypoint& to = points[next];
  double share = clamped((time - from.time) / (to.time - from.time), 0.0, 1.0);
  if (track.smooth != 0 && share > 0 && share < 1) share = eased(share);
  const dquat orientation = turned_towards(from.orientation, to.orientation, share);
  return {time, from.position + (to.position - from.position) * share + rotate(orientation, track.centre),
          orientation * track.axes};
}

/// The speed that its path may give the body without warning.
CLATTER_KERNEL float path_speed(Access<> s, int body, double now) {
  if (!s.kinematic(body)) return 0;
  const Track& track = s.model().tracks[s.model().bodies[body].track];
  const bool ahead =
      track.count > 0 && (track.loop != 0 || now < s.model().waypoints[track.first + track.count - 1].time);
  return ahead ? track.top_speed : 0.0F;
}

/// Stands in for the kick. It also sums the contact forces, which move nothing but are reported.
CLATTER_CALLED void steer(Access<const Bodies, const Scan, Solver> s, float h, double substep_end, int number) {
  const Track& track = s.model().tracks[number];
  if (!s.awake(track.body) || s.model().bodies[track.body].track != number) return;
  const int solver_body = solver_index(s, track.body);
  const Slot<float> at(solver_body);
  SolverBodyTile& tile = s.solver().bodies[at.tile];
  const std::array<vec4, 2> sums = Lanes<float>::sum(s.solver().wrenches.data(), &Wrench::force, &Wrench::torque,
                                                     at(tile.first_wrench), at(tile.last_wrench));
  const BodyModel& model = s.model().bodies[track.body];
  at.set(tile.impulse, at(tile.impulse) + vec3(sums[0]) * (h / model.mass));
  at.set(tile.angular_impulse, at(tile.angular_impulse) + vec3(sums[1]) * (h / model.moment));
  if (track.count == 0) return;

  const Body& body = s.bodies()[track.body];
  Motion& motion = s.solver().motions[solver_body];
  const Waypoint target = pose_on(track, s.model().waypoints.data() + track.first, substep_end);
  const dquat turn = target.orientation * reversed(dquat(rotation_of(motion.turn)) * body.orientation);
  const vec3 angular_velocity = vec3(dvec3(turn.x, turn.y, turn.z)) * ((turn.w < 0 ? -2.0F : 2.0F) / h);
  motion.velocity = row_of(vec3(target.position - body.position - dvec3(vector_of(motion.shift))) / h);
  at.set(tile.angular_momentum, angular_velocity);  // its principal moments are all alike
}

}  // namespace clatter::kernels
