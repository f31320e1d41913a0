// One side of an impact: how it gives way to an impulse, and what a servo or a backing takes of that.
#pragma once

#include "kernels/solver/springs.hpp"
#include "kernels/solver/verlet.hpp"

namespace clatter::kernels {

/// Whether an impulse moves the solver body. If not, it can take any number of impacts in one round.
CLATTER_KERNEL bool recoils(Access<const Solver> s, int solver_body) {
  const Slot<float> at(solver_body);
  return at(s.solver().bodies[at.tile].inverse_mass) > 0;
}

/// As ImpactSlot::held.
inline constexpr unsigned all_held = 63;

struct ImpactBody {
  int index;
  Slot<float> at;
  SolverBodyTile& tile;
  SolverBody<float> body;
  vec3 arm;
  bool dynamic;
  vec3 ahead{0};  // the Gibbs vector by which its axes have been turned on from the substep's start

  /// Its inertia is taken as it lies when the arm does. Otherwise a blow across a rod would seem to spin it about its
  /// axis too, and would come out too weak.
  CLATTER_KERNEL ImpactBody(Access<Solver> s, int solver_body, const Impact& impact, int side)
      : index(solver_body),
        at(solver_body),
        tile(s.solver().bodies[at.tile]),
        body(s, tile, at),
        arm(impact.arm[side]),
        dynamic(recoils(s, solver_body)) {
    if (impact.arm_time == 0 || !dynamic) return;
    const vec3 angle = angular_velocity(body.angular_momentum) * impact.arm_time;
    if (norm(angle) > 2 * turn_per_substep) return;  // the rewinding could not undo a larger turn
    ahead = angle / 2.0F;
    const quat turn = normalized(quat(1, ahead));
    for (int k = 0; k < 3; ++k) body.axes[k] = rotate(turn, body.axes[k]);
  }

  CLATTER_KERNEL vec3 angular_velocity(const vec3& angular_momentum) const {
    return body.axes * ((angular_momentum * body.axes) * at(tile.inverse_inertia));
  }
  CLATTER_KERNEL vec3 point_velocity() const {
    return body.velocity + glm::cross(angular_velocity(body.angular_momentum), arm);
  }
  CLATTER_KERNEL bool is_gripped() const { return at(tile.grip_force) > 0; }

  /// The freedoms in which its servo can take an impulse of this size within one substep.
  CLATTER_KERNEL unsigned held_against(float impulse, float h) const {
    const float force = impulse * at(tile.inverse_mass) / h;
    const float torque = impulse * norm(arm - at(tile.grip_arm)) * at(tile.inverse_moment) / h;
    unsigned held = 0;
    for (int k = 0; k < 3; ++k) {
      held |= static_cast<unsigned>(lesser(at(tile.axis_force)[k], at(tile.grip_force)) > force)
              << static_cast<unsigned>(k);
      held |= static_cast<unsigned>(lesser(at(tile.axis_torque)[k], at(tile.grip_torque)) > torque)
              << static_cast<unsigned>(k + 3);
    }
    return held == all_held || at(tile.grip_arm) == vec3(0) ? held : 0;
  }

  CLATTER_KERNEL static vec3 free_axes(unsigned held) { return {1 - held % 2, 1 - held / 2 % 2, 1 - held / 4 % 2}; }
  CLATTER_KERNEL vec3 velocity_change(const vec3& impulse, unsigned held) const {
    return impulse * free_axes(held) * at(tile.inverse_mass);
  }
  CLATTER_KERNEL vec3 turning_change(const vec3& impulse, unsigned held) const {
    const vec3 torque = glm::cross(arm, impulse) * at(tile.inverse_moment);
    if (held / 8 == 0) return angular_velocity(torque);
    // Its inertia about the axes that are free.
    const vec3 free = free_axes(held / 8);
    const mat3 inertia =
        mat3(body.axes[0] * at(tile.inertia.x), body.axes[1] * at(tile.inertia.y), body.axes[2] * at(tile.inertia.z)) *
        glm::transpose(body.axes);
    return solve_symmetric(vec3(inertia[0][0], inertia[1][1], inertia[2][2]),
                           vec3(inertia[1][2], inertia[2][0], inertia[0][1]) * mixed_products(free, free),
                           torque * free);
  }

  /// The change of the point's velocity for a unit impulse along each axis.
  CLATTER_KERNEL mat3 response(unsigned held) const {
    mat3 result;
    for (int k = 0; k < 3; ++k)
      result[k] = velocity_change(unit_axis(k), held) + glm::cross(turning_change(unit_axis(k), held), arm);
    return result;
  }

  /// Changes the velocities at `time`, and moves the body so that the whole substep's drift ends where it should.
  CLATTER_KERNEL void receive(const vec3& impulse, unsigned held, float time) {
    if (!dynamic) return;
    const vec3 change = velocity_change(impulse, held);
    const vec3 turning = turning_change(impulse, held);
    body.velocity += change;
    body.angular_momentum += held / 8 == 0 ? glm::cross(arm, impulse) * at(tile.inverse_moment)
                                           : body.axes * ((turning * body.axes) * at(tile.inertia));

    if (ahead != vec3(0)) body.turn = turned(body.turn, ahead);
    rewind(change, ahead != vec3(0) ? angular_velocity(body.angular_momentum) : turning, time);
  }

  CLATTER_KERNEL void rewind(const vec3& velocity, const vec3& turning, float time) {
    body.shift -= velocity * time;
    body.turn = turned(body.turn, turning * (-time / 2));
  }

  CLATTER_KERNEL bool overshoots(float h) const {
    return dynamic &&
           travel_after(body, at(tile.sweep_radius), body.velocity * h, angular_velocity(body.angular_momentum) * h) >
               overshoot_margins * at(tile.motion_margin);
  }

  CLATTER_KERNEL void store(Access<Solver, Impacts> s, int substep, float time) {
    if (!dynamic) return;
    // Rewinding turns it under its angular momentum. If that then leans towards a needle's axis, it is far more energy.
    const auto energy_of = [&](const vec3& own) { return glm::dot(own, own * at(tile.inverse_inertia)); };
    const float before = energy_of(body.angular_momentum * body.axes);
    const mat3 axes = glm::mat3_cast(body.turn * quat(at(tile.orientation_w), at(tile.orientation)));
    if (energy_of(body.angular_momentum * axes) > before * most_rewound_energy) {
      body.angular_momentum = axes * (body.angular_momentum * body.axes);
      body.axes = axes;
    }
    at.set(tile.angular_momentum, body.angular_momentum);
    s.solver().motions[index] = {row_of(body.shift), row_of(body.turn), row_of(body.velocity),
                                 row_of(angular_velocity(body.angular_momentum))};
    s.impacts().slots[index].substep = substep;
    s.impacts().slots[index].time = time;
  }
};

}  // namespace clatter::kernels
