// Euler's method, the midpoint method and Runge-Kutta 4, for bodies that have nothing near them.
// In contact every body takes leapfrog, which alone is stable on springs this stiff.
#pragma once

#include "kernels/solver/verlet.hpp"

namespace clatter::kernels {

CLATTER_KERNEL bool in_flight(Access<const Solver> s, int index) {
  const Slot<float> at(index);
  const MoverTile& tile = s.solver().movers[at.tile];
  return s.model().method != Method::verlet && *at(tile.first_wrench) == *at(tile.last_wrench) &&
         at(tile.pull_limit) + at(tile.grip_force) + at(tile.pushed) == 0;
}

/// A state since the substep began, or its rate of change.
struct Flight {
  dvec3 shift, velocity, spin;
  dquat turn;

  CLATTER_KERNEL Flight after(const Flight& rate, double time) const {
    return {shift + rate.shift * time, velocity + rate.velocity * time, spin + rate.spin * time,
            turn + rate.turn * time};
  }
};

CLATTER_KERNEL void fly(Access<Control, Solver> s, const Pace& pace, int index) {
  const Slot<float> at(index);
  MoverTile& tile = s.solver().movers[at.tile];
  Mover<float> mover(s, tile, at);
  const dquat start = normalized(dquat(mover.turn) * dquat(at(tile.orientation_w), dvec3(at(tile.orientation))));
  const auto angular_velocity = [&](const Flight& now) {
    const dquat orientation = normalized(now.turn) * start;
    return rotate(orientation, rotate(reversed(orientation), now.spin) * dvec3(at(tile.inverse_inertia)));
  };
  const auto rate_at = [&](const Flight& now) {
    return Flight{now.velocity, dvec3(at(tile.applied)) - now.velocity * static_cast<double>(at(tile.linear_damping)),
                  now.spin * -static_cast<double>(at(tile.angular_damping)),
                  dquat(0, angular_velocity(now) / 2.0) * now.turn};
  };

  // These methods keep the velocities at the time of the position, where leapfrog has left them behind.
  const double h = pace.h;
  const Flight from{dvec3(0),
                    dvec3(mover.velocity + at(tile.acceleration) * at(tile.lag)),
                    dvec3(mover.spin + at(tile.spin_rate) * at(tile.lag)),
                    {1, 0, 0, 0}};
  const Flight first = rate_at(from);
  Flight to = from.after(first, h);
  if (s.model().method != Method::euler) {
    const Flight second = rate_at(from.after(first, h / 2));
    to = from.after(second, h);
    if (s.model().method == Method::rk4) {
      const Flight third = rate_at(from.after(second, h / 2));
      to =
          from.after(first, h / 6).after(second, h / 3).after(third, h / 3).after(rate_at(from.after(third, h)), h / 6);
    }
  }

  at.set(tile.spin, flushed(vec3(to.spin), faint_spin));
  at.set(tile.lag, 0.0F);
  s.solver().motions[index].velocity = row_of(flushed(vec3(to.velocity), faint_velocity));
  s.solver().motions[index].angular_velocity = row_of(vec3(angular_velocity(to)));
  move(s, tile, at, mover, vec3(to.shift), vec3(dvec3(to.turn.x, to.turn.y, to.turn.z) / to.turn.w));
}

}  // namespace clatter::kernels
