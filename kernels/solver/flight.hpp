// Euler's method, the midpoint method and Runge-Kutta 4, for bodies that have nothing near them.
// In contact every body takes leapfrog, which alone is stable on springs this stiff.
#pragma once

#include "kernels/solver/verlet.hpp"

namespace clatter::kernels {

CLATTER_KERNEL bool in_flight(Access<const Solver> s, int index) {
  const Slot<float> at(index);
  const SolverBodyTile& tile = s.solver().bodies[at.tile];
  return s.model().method != IntegratorKind::verlet && *at(tile.first_wrench) == *at(tile.last_wrench) &&
         at(tile.pull_limit) + at(tile.grip_force) + at(tile.pushed) == 0;
}

/// A state since the substep began, or its rate of change.
struct Flight {
  dvec3 shift, velocity, angular_momentum;
  dquat turn;

  CLATTER_KERNEL Flight after(const Flight& rate, double time) const {
    return {shift + rate.shift * time, velocity + rate.velocity * time, angular_momentum + rate.angular_momentum * time,
            turn + rate.turn * time};
  }
};

CLATTER_KERNEL void fly(Access<Control, Solver> s, const SubstepParams& params, int index) {
  const Slot<float> at(index);
  SolverBodyTile& tile = s.solver().bodies[at.tile];
  SolverBody<float> body(s, tile, at);
  const dquat start = normalized(dquat(body.turn) * dquat(at(tile.orientation_w), dvec3(at(tile.orientation))));
  const auto angular_velocity = [&](const Flight& now) {
    const dquat orientation = normalized(now.turn) * start;
    return rotate(orientation, rotate(reversed(orientation), now.angular_momentum) * dvec3(at(tile.inverse_inertia)));
  };
  const auto rate_at = [&](const Flight& now) {
    return Flight{now.velocity, dvec3(at(tile.applied)) - now.velocity * static_cast<double>(at(tile.linear_damping)),
                  now.angular_momentum * -static_cast<double>(at(tile.angular_damping)),
                  dquat(0, angular_velocity(now) / 2.0) * now.turn};
  };

  // These methods keep the velocities at the time of the position, where leapfrog has left them behind.
  const double h = params.h;
  const Flight from{dvec3(0),
                    dvec3(body.velocity + at(tile.acceleration) * at(tile.velocity_time_offset)),
                    dvec3(body.angular_momentum + at(tile.angular_momentum_rate) * at(tile.velocity_time_offset)),
                    {1, 0, 0, 0}};
  const Flight first = rate_at(from);
  Flight to = from.after(first, h);
  if (s.model().method != IntegratorKind::euler) {
    const Flight second = rate_at(from.after(first, h / 2));
    to = from.after(second, h);
    if (s.model().method == IntegratorKind::rk4) {
      const Flight third = rate_at(from.after(second, h / 2));
      to =
          from.after(first, h / 6).after(second, h / 3).after(third, h / 3).after(rate_at(from.after(third, h)), h / 6);
    }
  }

  at.set(tile.angular_momentum, flushed(vec3(to.angular_momentum), faint_rotation));
  at.set(tile.velocity_time_offset, 0.0F);
  s.solver().motions[index].velocity = row_of(flushed(vec3(to.velocity), faint_velocity));
  s.solver().motions[index].angular_velocity = row_of(vec3(angular_velocity(to)));
  move(s, tile, at, body, vec3(to.shift), vec3(dvec3(to.turn.x, to.turn.y, to.turn.z) / to.turn.w));
}

}  // namespace clatter::kernels
