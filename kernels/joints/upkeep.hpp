// What joints do once in a collision step: waking, asking for substeps, setting the substep loop up, and islands.
#pragma once

#include "kernels/joints/bonds.hpp"
#include "kernels/joints/tree.hpp"
#include "kernels/solver/actuators.hpp"
#include "kernels/solver/islands.hpp"
#include "kernels/solver/wake.hpp"

namespace clatter::kernels {

/// Whether its motor has somewhere to go, now or later.
CLATTER_KERNEL bool is_driving(Access<> s, const JointModel& model, const JointRecord& record) {
  if (model.motor == MotorType::off) return false;
  const bool ahead = record.follows_path != 0 && model.knot_count > 0 &&
                     now_of(s) < s.model().joints.knots[model.first_knot + model.knot_count - 1].time;
  if (ahead) return true;
  const double target = target_of(s.model(), model, record, now_of(s), frame_time).value;
  if (model.motor != MotorType::position) return target != 0;
  return model.motor_stiffness == 0 &&
         magnitude(clamped(target, model.low, model.high) - record.position) > motor_rest_error;
}

/// Joined bodies sleep and wake together. A joint goes with either of its bodies.
CLATTER_KERNEL void begin_joint(Access<Control, Bodies, Joints> s, int joint) {
  JointRecord& record = s.joints()[joint];
  if (record.status != JointStatus::whole && record.edited == 0) return;
  const JointModel& model = s.model().joints.joints[joint];
  const bool driving = record.status == JointStatus::whole && is_driving(s, model, record);
  bool stirs = driving || record.edited != 0;
  for (const int body : model.seat.bodies) {
    if (body == no_index) continue;
    const BodyMode mode = s.bodies()[body].mode;
    stirs = stirs || mode == BodyMode::awake || mode == BodyMode::removed;
    if (mode != BodyMode::removed || record.status != JointStatus::whole) continue;
    record.status = JointStatus::gone;
    atomic_store(s.control().joints_lost, 1);
  }
  for (const int body : model.seat.bodies) {
    if (body != no_index && stirs && s.bodies()[body].mode == BodyMode::asleep) request_wake(s, body);
    if (body != no_index && (driving || record.edited != 0) && s.dynamic(body))
      atomic_store(s.bodies()[body].quiet_frames, 0);
  }
  if (record.edited != 0 || model.motor != MotorType::off || model.stiffness > 0)
    note_work(s.control(), s.model().grains.cluster_count > 0);
  record.edited = 0;
}

/// Adds what its joints do to the figures that a body has from its contacts. Until a joint has been through a frame, it
/// is taken to put on the body all the weight that it is joined to.
CLATTER_KERNEL void weigh_joints(Access<const Bodies, Scratch, const Joints> s, int body) {
  BodyScratch& scratch = s.scratch()[body];
  scratch.mobility += bonded_mobility_of(s, body);
  const vec3 gravity = s.model().gravity;
  vec3 force(0);
  float unknown = 0;
  for_joints_of(s, body, [&](int joint, int side) {
    const JointRecord& record = s.joints()[joint];
    const JointModel& model = s.model().joints.joints[joint];
    if (record.time > 0) force += vec3(record.impulse / record.time) * (side == 0 ? -1.0F : 1.0F);
    if (record.time == 0 && model.grounded == 0 && model.kind != JointType::bond) unknown = model.mass * norm(gravity);
  });
  scratch.hung_load = greater(glm::dot(force, gravity) / greater(norm(gravity), negligible_length), unknown);
  scratch.burden = greater(scratch.burden, norm(force));
}

/// A new frame also starts the sums of its loads again.
CLATTER_KERNEL void require_for_joint(Access<Control, const Bodies, const Scratch, Joints> s, int joint) {
  JointRecord& record = s.joints()[joint];
  const JointModel& model = s.model().joints.joints[joint];
  if (record.status == JointStatus::gone) return;
  const bool awake = is_awake(s, model.seat);
  const bool begins = s.control().substep == 0;
  if (model.kind == JointType::bond && awake && begins) {
    // A blow is over by the next frame, so a bond asks only for what it has needed twice running.
    const float required = record.status == JointStatus::whole ? substeps_for_bond(s, model, record) : 0.0F;
    const float before = record.stiffness == 0 ? required : record.required_substeps;
    record.required_substeps = required;
    atomic_max(s.control().required_substeps, bits_of(lesser(required, before)));
  } else if (s.model().fixed_substeps == 0 && (begins || model.kind != JointType::bond)) {
    atomic_max(begins ? s.control().required_substeps : s.control().required_for_load,
               bits_of(record.required_substeps));
    if (begins && (awake || record.status != JointStatus::whole)) record.required_substeps = 0;
  }
  if (!awake || !begins) return;
  record.impulse = record.angular_impulse = dvec3(0);
  record.motor_impulse = record.time = 0;
}

/// The kick would take the link for a free body, so the mechanism takes its pull and its grip over.
CLATTER_KERNEL void take_hand(Linkage m, int link) {
  const Slot<float> at(m.link_states()[link].solver_body);
  SolverBodyTile& tile = m.data().solver().bodies[at.tile];
  MechanismState& state = m.state();
  if (at(tile.pull_limit) + at(tile.grip_force) == 0 || state.hand_count == most_hands) return;
  const Applied applied = applied_to(m.data(), m.links()[link].body);
  state.hands[state.hand_count++] = {link, applied.grip, applied.pull, applied.max_force};
  at.set(tile.pull_limit, 0.0F);
  at.set(tile.grip_force, 0.0F);
}

using JointPackData = Access<Control, const Bodies, const Scratch, const Scan, Solver, Impacts, Joints, Linkages>;

CLATTER_KERNEL void pack_mechanism(JointPackData s, const SubstepParams& params, int number) {
  const Linkage m(s, number);
  MechanismState& state = m.state();
  state.leader = state.hand_count = 0;
  state.mass = state.reach = 0;
  state.taut_share = -1;
  for (int i = 0; i < m.shape().links; ++i) {
    const int body = m.links()[i].body;
    LinkState& link = m.link_states()[i];
    link.solver_body = body != no_index ? solver_index(s, body) : 0;
    link.moves = static_cast<int>(i >= m.shape().grounds && link.solver_body != 0);
    link.carried = {};
    if (link.moves == 0) continue;
    if (state.leader == 0) {
      state.leader = link.solver_body;
      state.origin = s.bodies()[body].position;
      state.kick_time = s.bodies()[body].velocity_time_offset + params.h / 2;
    }
    state.mass += s.model().bodies[body].mass;
    state.reach = greater(state.reach, norm(s.bodies()[body].position - state.origin) + s.model().bodies[body].radius);
    ImpactSlot& slot = s.impacts().slots[link.solver_body];
    slot.leader = state.leader;
    slot.mechanism = number;
    slot.link = i;
    take_hand(m, i);
  }
}

/// Being `pushed` also keeps it from the integrators for free flight.
CLATTER_KERNEL void pack_joined(JointPackData s, int place) {
  const JoinedBody& joined = s.model().joints.joined[place];
  if (!s.awake_dynamic(joined.body) || (joined.has_bonds == 0 && s.model().method == IntegratorKind::verlet)) return;
  const Slot<float> at(solver_index(s, joined.body));
  SolverBodyTile& tile = s.solver().bodies[at.tile];
  s.linkages().bonded[place] = {at(tile.applied), at(tile.torque)};
  at.set(tile.pushed, 1.0F);
}

/// Runs after the bodies have been packed.
template <class Team>
CLATTER_KERNEL void pack_joints(Team& team, JointPackData s, const SubstepParams& params) {
  const JointTables& tables = s.model().joints;
  team.for_each(greater(tables.joined_count, tables.bond_count), Cost::heavy, [&](int i) {
    if (i < tables.mechanism_count) pack_mechanism(s, params, i);
    if (i < tables.bond_count) pack_bond(s, params, tables.bonds[i]);
    if (i < tables.joined_count) pack_joined(s, i);
  });
}

/// Calls visit(body, other body) for each joint of a body that is awake.
template <class Visit>
CLATTER_KERNEL void for_ends_of_joined(Access<const Bodies> s, int place, const Visit& visit) {
  const JointTables& tables = s.model().joints;
  const JoinedBody& joined = tables.joined[place];
  for (int i = joined.first; i < joined.last && s.awake(joined.body); ++i)
    visit(joined.body, tables.joints[tables.ends[i] / 2].seat.bodies[1 - tables.ends[i] % 2]);
}

/// Joins the islands of joined bodies, and grounds those that are joined to something static. Nothing sleeps in a frame
/// in which a joint was lost.
struct JoinedIslands {
  Access<const Bodies, Scratch> s;

  template <class Team>
  CLATTER_KERNEL void operator()(Team& team) const {
    const int count = s.model().joints.joined_count;
    if (count == 0) return;
    team.for_each(count, [&](int place) {
      for_ends_of_joined(s, place, [&](int body, int other) {
        if (other != no_index && s.awake(other)) join(s, body, other);
      });
    });
    team.for_each(count, [&](int place) {
      for_ends_of_joined(s, place, [&](int body, int other) {
        BodyScratch& island = s.scratch()[find_root(s, body)];
        if (other == no_index || !s.awake(other)) atomic_store(island.grounded, 1);
        if (s.control().joints_lost != 0) atomic_store(island.stays_awake, 1);
      });
    });
  }
};

}  // namespace clatter::kernels
