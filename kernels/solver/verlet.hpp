// The body pass: gather a body's forces in a fixed order, kick, drift and match the shape in closed form.
//
// Angular momentum is the state. Were the spin taken from the matched positions, a free body would lose energy.
#pragma once

#include "kernels/core/polar.hpp"
#include "kernels/data/access.hpp"

namespace clatter::kernels {

template <class T>
struct SolverBody {
  Vector<T> shift, velocity, angular_momentum;
  Rotation<T> turn;
  glm::mat<3, 3, T> axes;  // as they are now

  CLATTER_KERNEL SolverBody(Access<const Solver> s, const SolverBodyTile& tile, const Slot<T>& at)
      : shift(at.vector(s.solver().motions.data(), &Motion::shift, tile.self)),
        velocity(at.vector(s.solver().motions.data(), &Motion::velocity, tile.self)),
        angular_momentum(at(tile.angular_momentum)),
        turn(at.rotation(s.solver().motions.data(), &Motion::turn, tile.self)),
        axes(glm::mat3_cast(turn * Rotation<T>(at(tile.orientation_w), at(tile.orientation)))) {}

  /// The angular velocity in its own axes.
  CLATTER_KERNEL Vector<T> own_angular_velocity(const SolverBodyTile& tile, const Slot<T>& at) const {
    return (angular_momentum * axes) * at(tile.inverse_inertia);
  }
};

/// Adds what a hand does to bring the body to its motion within `time`: a limited force at the gripped point,
/// and a limited torque about it. Returns the acceleration and the rate of spin with that added.
template <class T>
CLATTER_KERNEL std::array<Vector<T>, 2> with_grip(const SolverBodyTile& tile, const Slot<T>& at,
                                                  const SolverBody<T>& body, T time, const Vector<T>& acceleration,
                                                  const Vector<T>& angular_momentum_rate) {
  const Vector<T> arm = rotate(body.turn, at(tile.grip_arm));
  const Vector<T> torque_limits = at(tile.axis_torque);
  Vector<T> angular_velocity =
      body.axes * body.own_angular_velocity(tile, at);  // about an axis that is left free, as it is
  for (int k = 0; k < 3; ++k)
    angular_velocity[k] = select(T(0.0F) < torque_limits[k], at(tile.grip_angular_velocity)[k], angular_velocity[k]);
  const T rate = T(1.0F) / time;
  Vector<T> push = (at(tile.grip_velocity) - glm::cross(angular_velocity, arm) - body.velocity) * rate - acceleration;
  push = within_axes(push, at(tile.axis_force));
  push *= scale_within(at(tile.grip_force), glm::dot(push, push));
  const Vector<T> levered =
      angular_momentum_rate + glm::cross(arm, push) * (at(tile.inverse_moment) / at(tile.inverse_mass));
  const Vector<T> wanted_momentum = body.axes * ((angular_velocity * body.axes) * at(tile.inertia));
  const Vector<T> twist = within_axes((wanted_momentum - body.angular_momentum) * rate - levered, torque_limits);
  return {acceleration + push, levered + twist * scale_within(at(tile.grip_torque), glm::dot(twist, twist))};
}

template <class T>
CLATTER_KERNEL void kick(Access<Solver> s, const SubstepParams& params, SolverBodyTile& tile, const Slot<T>& at,
                         SolverBody<T>& body) {
  const std::array<Quad<T>, 2> sums = Lanes<T>::sum(s.solver().wrenches.data(), &Wrench::force, &Wrench::torque,
                                                    at(tile.first_wrench), at(tile.last_wrench));
  const Vector<T> contact = Vector<T>(sums[0].x, sums[0].y, sums[0].z) * at(tile.inverse_mass);
  Vector<T> torque(sums[1].x, sums[1].y, sums[1].z);
  at.set(tile.angular_impulse, at(tile.angular_impulse) + torque * (at(tile.inverse_moment) * T(params.h)));
  Vector<T> acceleration = contact + at(tile.applied);
  const T time = at(tile.velocity_time_offset) + T(params.h / 2);  // h, unless the body is new or h has changed

  const auto pushed = T(0.0F) < at(tile.pushed);
  if (any(pushed)) {
    const Vector<T> x = rotate(body.turn, at(tile.lever[0]));
    const Vector<T> y = rotate(body.turn, at(tile.lever[1]));
    const Vector<T> z = rotate(body.turn, at(tile.lever[2]));
    torque = select(pushed, torque + at(tile.torque) + Vector<T>(z.y - y.z, x.z - z.x, y.x - x.y), torque);
  }
  Vector<T> angular_momentum_rate = torque * at(tile.inverse_moment);
  const auto gripped = T(0.0F) < at(tile.grip_force);
  if (any(gripped)) {
    const std::array<Vector<T>, 2> held = with_grip(tile, at, body, time, acceleration, angular_momentum_rate);
    acceleration = select(gripped, held[0], acceleration);
    angular_momentum_rate = select(gripped, held[1], angular_momentum_rate);
  }
  const auto damped = T(0.0F) < at(tile.linear_damping) + at(tile.angular_damping);
  if (any(damped)) {
    acceleration =
        select(damped, damped_rate(body.velocity, acceleration, at(tile.linear_damping), time), acceleration);
    angular_momentum_rate =
        select(damped, damped_rate(body.angular_momentum, angular_momentum_rate, at(tile.angular_damping), time),
               angular_momentum_rate);
  }
  Vector<T> velocity = body.velocity + acceleration * time;
  const T limit = at(tile.pull_limit);
  const auto pulled = T(0.0F) < limit;
  if (any(pulled)) {
    const Vector<T> direction = at(tile.pull_direction);
    const T wanted = (at(tile.pull_speed) - glm::dot(velocity, direction)) / time;
    const T given = clamped(wanted, -limit, limit);
    velocity = select(pulled, velocity + direction * (given * time), velocity);
    const auto held = pulled && given == wanted;
    acceleration =
        select(held, across(acceleration, direction), select(pulled, acceleration + direction * given, acceleration));
  }

  body.velocity = flushed(velocity, T(faint_velocity));
  body.angular_momentum = flushed(body.angular_momentum + angular_momentum_rate * time, T(faint_rotation));
  at.set(tile.angular_momentum, body.angular_momentum);
  at.set(tile.acceleration, acceleration);
  at.set(tile.angular_momentum_rate, angular_momentum_rate);
  at.set(tile.impulse, at(tile.impulse) + contact * T(params.h));
  at.set(tile.velocity_time_offset, T(params.h / 2));
  at.put(s.solver().motions.data(), &Motion::velocity, tile.self, body.velocity);
  at.put(s.solver().motions.data(), &Motion::angular_velocity, tile.self,
         body.axes * body.own_angular_velocity(tile, at));
}

/// How far any point of the body has come in this collision step, if it moves on by `shift` and turns on by `step`.
template <class T>
CLATTER_KERNEL T travel_after(const SolverBody<T>& body, T sweep_radius, const Vector<T>& shift,
                              const Vector<T>& step) {
  const Vector<T> turned_so_far(body.turn.x, body.turn.y, body.turn.z);
  return norm(body.shift + shift) + sweep_radius * norm(turned_so_far + turned_so_far + step);
}

/// Moves the body, and ends the collision step if another substep like this one would take it beyond its margin.
template <class T>
CLATTER_KERNEL void move(Access<Control, Solver> s, const SolverBodyTile& tile, const Slot<T>& at, SolverBody<T>& body,
                         const Vector<T>& shift, const Vector<T>& gibbs) {
  // A Gibbs vector is half its angle.
  const T travel = travel_after(body, at(tile.sweep_radius), shift + shift, gibbs * T(4.0F));
  if (any(at(tile.motion_margin) < travel)) atomic_store(s.control().margin_exceeded, 1);
  at.put(s.solver().motions.data(), &Motion::shift, tile.self, body.shift + shift);
  at.put(s.solver().motions.data(), &Motion::turn, tile.self, turned(body.turn, gibbs));
}

/// A rigid body's particles move linearly in their rest positions, so shape matching needs no loop over them.
template <class T>
CLATTER_KERNEL void drift(Access<Control, Solver> s, const SubstepParams& params, SolverBodyTile& tile,
                          const Slot<T>& at, SolverBody<T>& body) {
  const Vector<T> momentum = body.angular_momentum * body.axes;
  const Vector<T> turning = momentum * at(tile.inverse_inertia);
  Vector<T> step = turning * T(params.h);
  const T angle_squared = glm::dot(step, step);
  if (rarely(any(T(1.0F) < angle_squared)))
    step *= scale_within(T(1.0F), angle_squared);  // beyond a radian it has no solution
  const Vector<T> gibbs = polar_of_drift(at(tile.inertia), step);
  move(s, tile, at, body, body.velocity * T(params.h), body.axes * gibbs);

  // Friction has to see the angular velocity of mid-substep. Off a principal axis that is not the kick's.
  const auto resolved = angle_squared < T(most_resolved_turn * most_resolved_turn);
  const Vector<T> middle =
      select(resolved, turning + glm::cross(momentum, step) * at(tile.inverse_inertia) * T(0.5F), turning);
  at.put(s.solver().motions.data(), &Motion::angular_velocity, tile.self, body.axes * middle);

  // A needle that turns too fast to follow would gain energy without bound. It loses angular momentum instead.
  const auto unresolved = T(most_resolved_turn * most_resolved_turn) < angle_squared;
  if (!rarely(any(unresolved))) return;
  const Vector<T> after = rotate(reversed(normalized(Rotation<T>(T(1.0F), gibbs))), momentum);
  const T kept = lesser(
      glm::dot(momentum, turning) / greater(glm::dot(after, after * at(tile.inverse_inertia)), T(negligible_square)),
      T(1.0F));
  at.set(tile.angular_momentum, select(unresolved && kept < T(1 - unresolved_energy_share),
                                       body.angular_momentum * root(kept), body.angular_momentum));
}

/// The two halves run apart when impacts or per-particle shape matching come between them.
template <bool kicks, bool drifts>
struct Verlet {
  using Tile = SolverBodyTile;

  template <class T>
  CLATTER_KERNEL static void run(Access<Control, Solver> s, const SubstepParams& params, int index) {
    const Slot<T> at(index);
    SolverBodyTile& tile = s.solver().bodies[at.tile];
    SolverBody<T> body(s, tile, at);
    if constexpr (kicks) kick(s, params, tile, at, body);
    if constexpr (drifts) drift(s, params, tile, at, body);
  }
};

using Kick = Verlet<true, false>;
using Drift = Verlet<false, true>;
using KickAndDrift = Verlet<true, true>;

}  // namespace clatter::kernels
