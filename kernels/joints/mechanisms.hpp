// One substep of a mechanism. It runs between the kick and the drift, and changes the links' velocities so that the
// drift keeps the joints closed. One thread has the whole mechanism.
#pragma once

#include "kernels/joints/breaking.hpp"
#include "kernels/joints/rows.hpp"
#include "kernels/joints/tension.hpp"

namespace clatter::kernels {

/// Solves until every row is on its piece.
CLATTER_CALLED void solve_with_laws(Linkage m) {
  for (int pass = 1;; ++pass) {
    clear_pushes(m);
    solve(m, true);
    if (pass == most_joint_passes) return;
    bool moved = false;
    m.for_rows([&](JointRow& row) {
      if ((moved && pass > free_joint_passes) || !move_along_law(row)) return;
      moved = true;
      if (row.piece.hold != Hold::none) m.state().jolted = 1;
    });
    if (const int conflict = find_conflict(m); !moved && conflict != no_index) {
      moved = settle_conflict(m, conflict);
      if (!moved) solve(m, true);
    }
    if (!moved) return;
    factor(m);
  }
}

/// Leaves each link's `carried` as the impulse that its parent has given it in the last solve: whatever the momentum of
/// its subtree has gained, less what has been pushed.
CLATTER_CALLED void find_reactions(Linkage m) {
  LinkState* const links = m.link_states();
  const int grounds = m.shape().grounds;
  for (int i = grounds; i < m.shape().links; ++i) {
    LinkState& link = links[i];
    link.carried =
        wrench_at(link.centre, link.inertia * link.change.angular(), link.change.velocity_at(link.centre) * link.mass);
    link.carried.add(link.pushed, -1);
  }
  for (int i = m.shape().links - 1; i >= grounds; --i) links[m.links()[i].parent].carried.add(links[i].carried, 1);
}

/// On the joint's second body, by the last solve.
CLATTER_KERNEL Spatial reaction_of(Linkage m, int number) {
  Spatial impulse{};
  if (number < m.tree_couplings()) {
    impulse.add(m.link_states()[m.shape().grounds + number].carried, m.sign_of(number));
    return impulse;
  }
  const CouplingState& coupling = m.coupling_states()[number];
  for (int k = coupling.first_row; k < coupling.first_row + coupling.rows; ++k)
    impulse.add(m.rows()[k].axis, m.rows()[k].impulse_change);
  return impulse;
}

/// Keeps the last solve, whose reactions have been found. Returns the turn of the fastest link in a substep times the
/// largest change of such a turn, which is about the error that is left.
CLATTER_CALLED double keep_solve(Linkage m, double h) {
  for (int c = 0; c < m.shape().couplings; ++c) m.coupling_states()[c].impulse.add(reaction_of(m, c), 1);
  m.for_rows([](JointRow& row) {
    row.rate += row.rate_change;
    row.impulse += row.impulse_change;
  });
  double fastest = 0;
  double change = 0;
  for (int i = m.shape().grounds; i < m.shape().links; ++i) {
    LinkState& link = m.link_states()[i];
    link.total.add(link.change, 1);
    const dvec3 turning = link.angular_velocity + link.total.angular();
    const dvec3 sliding = link.change.velocity_at(link.centre) * (1 / m.state().reach);
    fastest = greater(fastest, glm::dot(turning, turning));
    change = greater(change, glm::dot(link.change.angular(), link.change.angular()) + glm::dot(sliding, sliding));
  }
  return root(greater(fastest, change) * change) * h * h;
}

CLATTER_KERNEL JointLoad load_at(const CouplingState& coupling, const Spatial& impulse) {
  return {impulse.linear(), impulse.moment_about(coupling.anchor)};
}

/// Breaks the joint that is furthest beyond its strength, if one is. With `blow` that is by the last solve, which takes
/// no time, and otherwise by those that have been kept.
CLATTER_CALLED bool break_weakest(Linkage m, double h, double now, bool blow) {
  const auto load_of = [&](int c) {
    const CouplingState& coupling = m.coupling_states()[c];
    const JointRecord& record = m.record_of(m.couplings()[c]);
    const JointLoad impulse = load_at(coupling, blow ? reaction_of(m, c) : coupling.impulse);
    const double time = blow ? 0 : m.state().kick_time;
    return JointLoad{record.force + gain_of(record.force, impulse.force, time, h),
                     record.torque + gain_of(record.torque, impulse.torque, time, h)};
  };
  int weakest = no_index;
  double most = 1;
  for (int c = 0; c < m.shape().couplings; ++c) {
    const Coupling& coupling = m.couplings()[c];
    if (!m.is_whole(coupling) || !can_break(m.model_of(coupling))) continue;
    const double overload = overload_of(m.model_of(coupling), load_of(c));
    if (overload <= most) continue;
    most = overload;
    weakest = c;
  }
  if (weakest == no_index) return false;
  JointRecord& record = m.record_of(m.couplings()[weakest]);
  const JointLoad load = load_of(weakest);
  record.force = load.force;
  record.torque = load.torque;
  break_joint(m.data(), record, now);
  return true;
}

/// Adds a change of twist to the link's body.
CLATTER_KERNEL void speed_up(LinkageData s, const LinkState& link, int body, const Spatial& change, float rate) {
  const Slot<float> at(link.solver_body);
  SolverBodyTile& tile = s.solver().bodies[at.tile];
  Motion& motion = s.solver().motions[link.solver_body];
  const vec3 velocity(change.velocity_at(link.centre));
  const vec3 momentum(link.inertia * change.angular() * (1.0 / s.model().bodies[body].moment));
  motion.velocity = row_of(flushed(vector_of(motion.velocity) + velocity, faint_velocity));
  motion.angular_velocity = row_of(vector_of(motion.angular_velocity) + vec3(change.angular()));
  at.set(tile.angular_momentum, flushed(at(tile.angular_momentum) + momentum, faint_rotation));
  at.set(tile.acceleration, rate > 0 ? at(tile.acceleration) + velocity * rate : vec3(0));
  at.set(tile.angular_momentum_rate, rate > 0 ? at(tile.angular_momentum_rate) + momentum * rate : vec3(0));
}

/// What the next substep starts from.
CLATTER_CALLED void remember_rows(Linkage m, int number) {
  const JointModel& model = m.model_of(m.couplings()[number]);
  JointRecord& record = m.record_of(m.couplings()[number]);
  const CouplingState& now = m.coupling_states()[number];
  const int laws = law_count(model);
  record.rate = dvec3(0);
  record.effort = dvec3(0);
  for (int k = 0; k < laws; ++k) {
    const JointRow& row = m.rows()[now.first_row + k];
    const dvec3 direction = laws == 3 ? now.axes[k] : dvec3(1, 0, 0);
    record.holds[k] = row.piece.hold;
    record.rate += direction * row.rate;
    if (laws == 3) record.effort += direction * (row.impulse / m.state().kick_time);
    if (k == 0) record.inertia = row.inertia;
  }
}

/// The alarm has the share by which it is open, and then the joint.
CLATTER_KERNEL void watch_joint(LinkageData s, int joint, const Gap& gap, double stretch) {
  const JointSeat& seat = s.model().joints.joints[joint].seat;
  const double size = s.model().bodies[seat.bodies[s.dynamic(seat.bodies[1]) ? 1 : 0]].radius;
  const double open = greater(greater(largest(magnitude(gap.linear)), stretch), largest(magnitude(gap.angular)) * size);
  if (open > alarming_joint_share * size)
    atomic_max(s.control().watch.joint.worst, make_key(bits_of(static_cast<float>(open / size)), joint));
}

CLATTER_CALLED void record_joint(Linkage m, int number, double h, double time) {
  const Coupling& coupling = m.couplings()[number];
  const JointModel& model = m.model_of(coupling);
  JointRecord& record = m.record_of(coupling);
  const CouplingState& now = m.coupling_states()[number];
  const double kick_time = m.state().kick_time;
  record.position = now.gap.position;
  add_load(record, load_at(now, now.impulse), kick_time, h);
  remember_rows(m, number);
  record.torque_given = 0;
  if (model.motor == MotorType::torque) {
    record.torque_given =
        clamped(target_of(m.data().model(), model, record, time, h).value, -model.max_force, model.max_force);
    record.motor_impulse += record.torque_given * kick_time;
  } else if (model.motor != MotorType::off) {
    record.motor_impulse += motor_impulse_of(m.rows()[now.first_row]);
  }
  watch_joint(m.data(), coupling.joint, now.gap, model.is_rod != 0 ? magnitude(now.gap.position) : 0);
}

/// The first joint keeps what the mechanism needs, and the collision step ends if it does not have that.
CLATTER_CALLED void require_substeps(Linkage m) {
  const LinkageData s = m.data();
  float required = substeps_for_tension(m);
  for (int i = m.shape().grounds; i < m.shape().links; ++i) {
    const dvec3 turning = m.link_states()[i].angular_velocity + m.link_states()[i].total.angular();
    if (glm::dot(turning, turning) * square(frame_time / turn_per_substep) >
        square(greater(required, fewest_substeps / 2.0F)))
      required = greater(
          required, lesser<float>(static_cast<float>(norm(turning)) * (frame_time / turn_per_substep), most_substeps));
  }
  const Coupling* first = m.couplings();
  while (first->joint == no_index) ++first;
  float& kept = m.record_of(*first).required_substeps;
  kept = greater(kept, required);
  const int substeps = s.control().substep_control.substeps;
  if (s.model().fixed_substeps == 0 && required > static_cast<float>(substeps) && 2 * substeps <= most_substeps)
    atomic_store(s.control().margin_exceeded, 1);
}

CLATTER_CALLED void step_mechanism(Linkage m, const SubstepParams& params, int substep) {
  if (m.state().leader == 0) return;
  const double h = params.h;
  const double time = time_of(m.data(), params, substep);
  if (substep > params.first) m.state().kick_time = h;
  for (bool broke = true; broke; broke = break_weakest(m, h, time, false)) {
    m.state().jolted = 0;
    set_up(m, h, time);
    factor(m);
    for (int k = 0; k < most_joint_solves; ++k) {
      foresee(m, h);
      solve_with_laws(m);
      find_reactions(m);
      if (keep_solve(m, h) < settled_joint_turn) break;
    }
  }
  // Velocities are reported half a substep on. A jolt does not last, so they are then left as they are.
  const auto rate = static_cast<float>(m.state().jolted != 0 ? 0 : 1 / m.state().kick_time);
  for (int i = m.shape().grounds; i < m.shape().links; ++i) {
    const LinkState& link = m.link_states()[i];
    if (link.moves != 0) speed_up(m.data(), link, m.links()[i].body, link.total, rate);
  }
  for (int c = 0; c < m.shape().couplings; ++c) {
    if (m.is_whole(m.couplings()[c])) record_joint(m, c, h, time);
  }
  require_substeps(m);
}

}  // namespace clatter::kernels
