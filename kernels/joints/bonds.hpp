// Bonds: welds that are springs, with the contacts' law and a share of their stiffness. Each is worked out alone, so
// they may be of any number and form any loops.
#pragma once

#include "kernels/broadphase/joined.hpp"
#include "kernels/joints/breaking.hpp"
#include "kernels/joints/coordinates.hpp"
#include "kernels/solver/loads.hpp"
#include "kernels/solver/springs.hpp"

namespace clatter::kernels {

/// A bond's figures that come from its dynamic bodies.
struct BondScale {
  float weight = 0;  // as a contact's, for all its points together
  float lever_squared = runaway;
  float size = runaway;

  CLATTER_KERNEL BondScale(Access<const Bodies> s, const JointSeat& seat) {
    float inverse_mass = 0;
    for (const int body : seat.bodies) {
      if (body == no_index || !s.dynamic(body)) continue;
      const BodyModel& model = s.model().bodies[body];
      inverse_mass += 1 / model.mass;
      lever_squared = lesser(lever_squared, bond_turning_share * smallest(model.inertia) * model.moment / model.mass);
      size = lesser(size, model.size);
    }
    weight = bond_points / inverse_mass;
  }
};

/// What its bonds add to the body's L; see solver/stiffness.hpp.
CLATTER_KERNEL float bonded_mobility_of(Access<const Bodies, const Joints> s, int body) {
  const BodyModel& model = s.model().bodies[body];
  float mobility = 0;
  for_joints_of(s, body, [&](int joint, int side) {
    const JointModel& bond = s.model().joints.joints[joint];
    if (bond.kind != JointType::bond) return;
    const BondScale scale(s, bond.seat);
    const float turning = scale.lever_squared * model.mass / (model.moment * smallest(model.inertia));
    mobility += scale.weight / model.mass * (mobility_at(model, bond.seat.anchors[side], 0) + turning);
  });
  return mobility;
}

CLATTER_KERNEL bool is_awake(Access<const Bodies> s, const JointSeat& seat) {
  return s.awake(seat.bodies[1]) || (seat.bodies[0] != no_index && s.awake(seat.bodies[0]));
}

/// k h^2 (kg).
CLATTER_KERNEL float scaled_stiffness_of(Access<const Scratch> s, const JointSeat& seat, const BondScale& scale) {
  const float first = seat.bodies[0] != no_index ? s.scratch()[seat.bodies[0]].mobility : 0.0F;
  return stiffness_number * scale.weight / (first + s.scratch()[seat.bodies[1]].mobility);
}

/// The bonds across a glued body together stretch by the tolerance at the most, and turn by as many radians. A new one
/// is taken to carry a column as long as that.
CLATTER_KERNEL float substeps_for_bond(Access<const Bodies, const Scratch> s, const JointModel& model,
                                       const JointRecord& record) {
  const BondScale scale(s, model.seat);
  const bool is_new = record.stiffness == 0;
  const float force =
      is_new ? scale.weight / 2 * model.span * norm(s.model().gravity) : static_cast<float>(norm(record.force));
  const float load = greater(force, static_cast<float>(norm(record.torque)) * scale.size / scale.lever_squared);
  const float allowed = s.model().tolerance * scale.size / greater(model.span, 2.0F);
  const float required =
      frame_time * root(load / (lasting_stiffness * scaled_stiffness_of(s, model.seat, scale) * allowed));
  return can_break(model) ? greater(required, breakable_bond_substeps) : required;
}

CLATTER_KERNEL void pack_bond(Access<const Bodies, const Scratch, const Scan, Joints, Linkages> s,
                              const SubstepParams& params, int joint) {
  const JointSeat& seat = s.model().joints.joints[joint].seat;
  JointRecord& record = s.joints()[joint];
  BondState& bond = s.linkages().bonds[joint];
  bond = {};
  if (record.status != JointStatus::whole || !is_awake(s, seat)) return;
  JointEnd ends[2] = {{seat.anchors[0], seat.frames[0]}, {}};
  for (int side = 0; side < 2; ++side) {
    if (seat.bodies[side] == no_index) continue;
    const Body& body = s.bodies()[seat.bodies[side]];
    ends[side] = end_of(seat, side, body.position, body.orientation);
    bond.solver_bodies[side] = solver_index(s, seat.bodies[side]);
    bond.arms[side] = ends[side].anchor - body.position;
  }
  const BondScale scale(s, seat);
  const dquat twist = ends[1].frame * reversed(ends[0].frame);
  bond.gap = ends[1].anchor - ends[0].anchor;
  bond.frame = ends[0].frame;
  bond.twist = twist.w < 0 ? -twist : twist;
  bond.lever = root(scale.lever_squared);
  bond.relaxation = relaxation_of(scale.size, params.h);

  // The force stays as it was, but a softer spring may store only a little more.
  const float stiffness = scaled_stiffness_of(s, seat, scale) / square(params.h);
  const auto keep_force = [&](const vec3& now, vec3& rest) {
    const vec3 added = (now - rest) * (record.stiffness / stiffness - 1);
    rest -=
        added * (record.stiffness > stiffness ? scale_within(slop_share * scale.size, glm::dot(added, added)) : 1.0F);
  };
  keep_force(record.stretch, record.rest_stretch);
  keep_force(record.bend, record.rest_bend);
  record.stiffness = stiffness;
}

/// The contacts' viscoelastic spring, as a vector. Returns its force as a length.
CLATTER_KERNEL vec3 bond_spring(const vec3& now, vec3& last, vec3& rest, float relaxation) {
  const vec3 stretch = now - rest;
  const vec3 pull = stretch + (now - last) * dashpot;
  last = now;
  rest = flushed(rest + (stretch * (1 / lasting_stiffness - 1) - rest) * relaxation, faint_length);
  return -pull;
}

CLATTER_CALLED void stretch_bond(Access<Control, const Solver, Joints, Linkages> s, const SubstepParams& params,
                                 int substep, int joint) {
  JointRecord& record = s.joints()[joint];
  BondState& bond = s.linkages().bonds[joint];
  if (record.status != JointStatus::whole || bond.solver_bodies[0] + bond.solver_bodies[1] == 0) return;
  const Motion& first = s.solver().motions[bond.solver_bodies[0]];
  const Motion& second = s.solver().motions[bond.solver_bodies[1]];
  const vec3 swung[2] = {swing(rotation_of(first.turn), bond.arms[0]), swing(rotation_of(second.turn), bond.arms[1])};
  const vec3 gap = bond.gap + ((vector_of(second.shift) - vector_of(first.shift)) + (swung[1] - swung[0]));
  const quat twist = reversed(rotation_of(first.turn)) * rotation_of(second.turn) * bond.twist;
  const quat frame = rotation_of(first.turn) * bond.frame;
  const vec3 bend =
      rotate(reversed(bond.frame), vec3(twist.x, twist.y, twist.z)) * ((twist.w < 0 ? -2.0F : 2.0F) * bond.lever);

  const vec3 force =
      rotate(frame, bond_spring(rotate(reversed(frame), gap), record.stretch, record.rest_stretch, bond.relaxation)) *
      record.stiffness;
  const vec3 torque = rotate(frame, bond_spring(bend, record.bend, record.rest_bend, bond.relaxation)) *
                      (record.stiffness * bond.lever);
  bond.force = force;
  bond.torques[0] = -(torque + glm::cross(bond.arms[0] + swung[0] + gap, force));
  bond.torques[1] = torque + glm::cross(bond.arms[1] + swung[1], force);
  add_load(record, {force * params.h, torque * params.h}, params.h, params.h);

  const JointModel& model = s.model().joints.joints[joint];
  if (!can_break(model)) return;
  const dvec3 axis = model.one_sided != 0 ? first_axis(dquat(frame)) : dvec3(0);
  if (overload_of(model, {record.force - axis * greater(glm::dot(record.force, axis), 0.0), record.torque}) > 1)
    break_joint(s, record, time_of(s, params, substep));
}

/// Adds the body's bonds to what the kick applies.
CLATTER_CALLED void gather_bonds(Access<const Bodies, const Scan, Solver, const Joints, const Linkages> s, int place) {
  const JoinedBody& joined = s.model().joints.joined[place];
  if (joined.has_bonds == 0 || !s.awake_dynamic(joined.body)) return;
  vec3 force(0);
  vec3 torque = s.linkages().bonded[place].torque;
  for_joints_of(s, joined, [&](int joint, int side) {
    if (s.model().joints.joints[joint].kind != JointType::bond) return;
    const BondState& bond = s.linkages().bonds[joint];
    force += side == 0 ? -bond.force : bond.force;
    torque += bond.torques[side];
  });
  const Slot<float> at(solver_index(s, joined.body));
  SolverBodyTile& tile = s.solver().bodies[at.tile];
  at.set(tile.applied, s.linkages().bonded[place].applied + force * at(tile.inverse_mass));
  at.set(tile.torque, torque);
}

}  // namespace clatter::kernels
