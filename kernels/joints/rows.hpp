// Sets a mechanism up for a substep: reads its links, and makes the rows of its joints and hands.
#pragma once

#include "kernels/core/polar.hpp"
#include "kernels/joints/loops.hpp"

namespace clatter::kernels {

CLATTER_CALLED void read_link(Linkage m, int number) {
  const LinkageData s = m.data();
  LinkState& link = m.link_states()[number];
  const int body = m.links()[number].body;
  const Motion& motion = s.solver().motions[link.solver_body];
  link.change = {};
  link.total = {};
  link.velocity = vector_of(motion.velocity);
  link.angular_velocity = vector_of(motion.angular_velocity);
  if (body == no_index) {
    link.centre = -m.state().origin;
    link.orientation = {1, 0, 0, 0};
    return;
  }
  const dquat turn(rotation_of(motion.turn));  // of unit length but for a float's rounding, which a Newton step mends
  const dquat orientation = turn * s.bodies()[body].orientation * ((3 - glm::dot(turn, turn)) / 2);
  link.centre = s.bodies()[body].position - m.state().origin + dvec3(vector_of(motion.shift));
  link.orientation = {orientation.w, orientation.x, orientation.y, orientation.z};
  if (number < m.shape().grounds) return;
  const BodyModel& model = s.model().bodies[body];
  const dmat3 axes = glm::mat3_cast(orientation);
  const dvec3 moments = dvec3(model.inertia) * static_cast<double>(model.moment);
  link.mass = model.mass;
  link.inertia = dmat3(axes[0] * moments.x, axes[1] * moments.y, axes[2] * moments.z) * glm::transpose(axes);
}

/// Where the drift would take the link, with the velocities that it has so far.
CLATTER_CALLED void foresee_link(Linkage m, int number, double h) {
  LinkState& link = m.link_states()[number];
  if (link.solver_body == 0) {
    link.next_centre = link.centre;
    link.next_orientation = link.orientation;
    return;
  }
  const dvec3 step = rotate(reversed(link.orientation), link.angular_velocity + link.total.angular()) * h;
  const dvec3 inertia(m.data().model().bodies[m.links()[number].body].inertia);
  link.next_centre = link.centre + (link.velocity + link.total.velocity_at(link.centre)) * h;
  const dvec3 gibbs = polar_of_drift(inertia, step);
  const double cosine = 1 / root(1 + glm::dot(gibbs, gibbs));
  link.next_orientation = link.orientation * dquat(1, gibbs) * cosine;
}

CLATTER_KERNEL Spatial unit_twist(const CouplingState& coupling, int freedom, double sign) {
  const dvec3 axis = coupling.axes[freedom % 3] * sign;
  return freedom < 3 ? spatial(axis, glm::cross(coupling.anchor, axis)) : spatial(dvec3(0), axis);
}

CLATTER_KERNEL Spatial unit_wrench(const dvec3& point, const dmat3& axes, int freedom) {
  return freedom < 3 ? spatial(axes[freedom], dvec3(0)) : wrench_at(point, dvec3(0), axes[freedom - 3]);
}

CLATTER_KERNEL void clear_row(JointRow& row) {
  row.has_law = 0;
  row.rate = row.impulse = 0;
  row.piece = {Hold::none, 0, 0, 0, -boundless, boundless};
}

/// It is held at a rate of zero. Its `inertia` is about what its links would have if they were free.
CLATTER_CALLED JointRow& add_loop_row(Linkage m, int first, int second, const dvec3& point, const dmat3& axes,
                                      int freedom) {
  JointRow& row = m.loop_rows()[m.state().loop_rows++];
  clear_row(row);
  row.axis = unit_wrench(point, axes, freedom);
  row.lever = {};
  row.links[0] = first;
  row.links[1] = second;
  row.links[2] = row.links[3] = 0;
  row.piece.hold = Hold::motor;
  row.inertia = m.state().mass * (freedom < 3 ? square(m.state().reach) : 1);
  return row;
}

/// A ball joint has the same spring and damper about each axis. Its friction is shared among them by the way that it is
/// turning, or else being turned.
CLATTER_CALLED void give_ball_law(Linkage m, int number, int axis, double h, JointRow& row) {
  const Coupling& coupling = m.couplings()[number];
  const JointModel& model = m.model_of(coupling);
  const JointRecord& record = m.record_of(coupling);
  const CouplingState& now = m.coupling_states()[number];
  const dvec3 direction = now.axes[axis];
  double stretch = 0;
  if (model.stiffness > 0)
    stretch = glm::dot(direction, rotation_vector(m.link_states()[coupling.links[1]].orientation *
                                                  model.seat.frames[1] * reversed(now.frame)));
  const double rate = glm::dot(record.rate, direction);
  set_passive_law(model, record.inertia, stretch, rate, h, m.state().kick_time, row.law);
  const dvec3 way = record.rate * record.inertia - record.effort * h;
  if (model.friction > 0 && way != dvec3(0))
    row.law.friction *= greater(magnitude(glm::dot(way, direction)) / norm(way), least_ball_friction);
  if (axis == 0) add_limits(model, now.gap.position, h, row.law);
  guess_piece(row, record.holds[axis], rate);
}

CLATTER_KERNEL bool has_law(const JointModel& model) {
  return model.motor != MotorType::off || model.stiffness + model.damping + model.friction > 0 ||
         model.low > -boundless || model.high < boundless;
}

/// `time` is that of the substep's start, in frames.
CLATTER_CALLED void give_law(Linkage m, int number, double h, double time, JointRow& row) {
  const Coupling& coupling = m.couplings()[number];
  const JointModel& model = m.model_of(coupling);
  const JointRecord& record = m.record_of(coupling);
  const double position = m.coupling_states()[number].gap.position;
  set_passive_law(model, record.inertia, position - model.rest, record.rate.x, h, m.state().kick_time, row.law);
  add_limits(model, position, h, row.law);
  if (model.motor != MotorType::off)
    add_motor(model, record, target_of(m.data().model(), model, record, time, h), position, h, m.state().kick_time,
              row.law);
  guess_piece(row, model.is_rod != 0 ? Hold::low : record.holds[0], record.rate.x);
}

CLATTER_CALLED void place_coupling(Linkage m, int number) {
  const Coupling& coupling = m.couplings()[number];
  CouplingState& now = m.coupling_states()[number];
  const LinkState& one = m.link_states()[coupling.links[0]];
  const LinkState& other = m.link_states()[coupling.links[1]];
  now.closing = {};
  now.impulse = {};
  if (!m.is_whole(coupling)) {
    now.anchor = other.centre;
    now.axes = dmat3(1);
    return;
  }
  const JointModel& model = m.model_of(coupling);
  const JointEnd first = end_of(model.seat, 0, one.centre, one.orientation);
  const JointEnd second = end_of(model.seat, 1, other.centre, other.orientation);
  now.frame = first.frame;
  now.anchor = second.anchor;
  now.axes = glm::mat3_cast(row_frame_of(model, first, second));
  now.gap = gap_of(model, first, second, gap_near(m.record_of(coupling).position));
}

/// How many of a joint's first freedoms have a law.
CLATTER_KERNEL int law_count(const JointModel& model) {
  if (!has_law(model)) return 0;
  return model.kind == JointType::ball ? 3 : 1;
}

/// In the tree a joint has a row for each freedom, and in a loop one for each that it takes away or has a law on.
CLATTER_CALLED void make_rows(Linkage m, int number, double h, double time) {
  const Coupling& coupling = m.couplings()[number];
  CouplingState& now = m.coupling_states()[number];
  const bool whole = m.is_whole(coupling);
  const JointType kind = whole ? m.model_of(coupling).kind : JointType::distance;
  const int laws = whole ? law_count(m.model_of(coupling)) : 0;
  if (number < m.tree_couplings()) {
    now.first_row = coupling.first_row;
    now.rows = freedom_count(kind);
    for (int k = 0; k < now.rows; ++k) {
      JointRow& row = m.rows()[now.first_row + k];
      clear_row(row);
      row.axis = unit_twist(now, freedom_of(kind, k), m.sign_of(number));
    }
  } else {
    now.first_row = m.shape().tree_rows + m.state().loop_rows;
    now.rows = laws + 6 - freedom_count(kind);
    for (int k = 0; k < 6; ++k) {
      if (k < laws || k >= freedom_count(kind))
        add_loop_row(m, coupling.links[0], coupling.links[1], now.anchor, now.axes, freedom_of(kind, k));
    }
  }
  for (int k = 0; k < laws; ++k) {
    JointRow& row = m.rows()[now.first_row + k];
    row.has_law = 1;
    kind == JointType::ball ? give_ball_law(m, number, k, h, row) : give_law(m, number, h, time, row);
  }
}

CLATTER_KERNEL bool is_whole(Linkage m, const Mimic& mimic) {
  return m.is_whole(m.couplings()[mimic.follower]) && m.is_whole(m.couplings()[mimic.leader]);
}

CLATTER_CALLED void make_mimic_row(Linkage m, const Mimic& mimic, double h) {
  const Coupling& follower = m.couplings()[mimic.follower];
  const Coupling& leader = m.couplings()[mimic.leader];
  const CouplingState& own = m.coupling_states()[mimic.follower];
  const CouplingState& other = m.coupling_states()[mimic.leader];
  const JointType kind = m.model_of(follower).kind;
  JointRow& row = add_loop_row(m, follower.links[0], follower.links[1], own.anchor, own.axes, freedom_of(kind, 0));
  row.links[2] = leader.links[0];
  row.links[3] = leader.links[1];
  row.lever.add(unit_wrench(other.anchor, other.axes, freedom_of(m.model_of(leader).kind, 0)), -mimic.ratio);
  row.piece.rate = closing_rate(own.gap.position - mimic.ratio * other.gap.position - mimic.offset, h, turns(kind));
}

/// A hand's row keeps its own rate up to date, since it is linear in the velocities.
CLATTER_CALLED void add_hand_row(Linkage m, int link, const dvec3& point, const dmat3& axes, int freedom, double rate,
                                 double most) {
  if (!(most > 0)) return;
  const LinkState& held = m.link_states()[link];
  JointRow& row = add_loop_row(m, 0, link, point, axes, freedom);
  const double limit = row.inertia * most_hand_acceleration / (freedom < 3 ? m.state().reach : 1);
  row.has_law = 1;
  row.rate = power_of(row.axis, twist_at(held.centre, held.angular_velocity, held.velocity));
  row.law = no_law();
  row.law.motor_rate = rate;
  row.law.motor_drag = hand_masses * row.inertia;
  row.law.motor_most = lesser(most, limit) * m.state().kick_time;
  row.piece = piece_from(row.law, rate, true);
}

/// A grip's limits are on the sizes of its force and its torque. Here each axis has the most that keeps within them.
CLATTER_CALLED void make_hand_rows(Linkage m, const Hand& hand) {
  const LinkState& link = m.link_states()[hand.link];
  if (const double speed = norm(dvec3(hand.pull)); hand.pull_force > 0 && speed > 0)
    add_hand_row(m, hand.link, link.centre, glm::mat3_cast(frame_along(dvec3(hand.pull) / speed)), 3, speed,
                 hand.pull_force);
  const Action& grip = hand.grip;
  const dvec3 point =
      link.centre + dvec3(rotate(rotation_of(m.data().solver().motions[link.solver_body].turn), grip.point));
  for (int k = 0; k < 3 && grip.max_force > 0; ++k) {
    add_hand_row(m, hand.link, point, dmat3(1), k, grip.angular_velocity[k],
                 lesser<double>(grip.max_torque / std::numbers::sqrt3, grip.axis_torque[k]));
    add_hand_row(m, hand.link, point, dmat3(1), 3 + k, grip.vector[k],
                 lesser<double>(grip.max_force / std::numbers::sqrt3, grip.axis_force[k]));
  }
}

/// The loop rows come in the order: joints, mimic joints, hands.
CLATTER_CALLED void set_up(Linkage m, double h, double time) {
  m.state().loop_rows = 0;
  for (int i = 0; i < m.shape().links; ++i) read_link(m, i);
  for (int c = 0; c < m.shape().couplings; ++c) {
    place_coupling(m, c);
    make_rows(m, c, h, time);
  }
  const Mimic* const mimics = m.data().model().joints.mimics.data() + m.shape().first_mimic;
  for (int k = 0; k < m.shape().mimics; ++k) {
    if (is_whole(m, mimics[k])) make_mimic_row(m, mimics[k], h);
  }
  for (int k = 0; k < m.state().hand_count; ++k) make_hand_rows(m, m.state().hands[k]);
}

/// The change of rate that brings a gap from `next` to where it should be, in the world's axes.
CLATTER_KERNEL dvec3 closing_of(const dquat& frame, const dvec3& now, const dvec3& next, double h, bool turning) {
  const dvec3 wanted = within_axes(now * (-1 / greater(joint_closing_time, h)),
                                   dvec3(turning ? joint_closing_spin : joint_closing_speed));
  return rotate(frame, wanted - (next - now) * (1 / h));
}

/// Finds a joint's rates from where its links would be after the drift. With the rows' axes as they are before it, that
/// is the method SHAKE, which keeps the energy.
CLATTER_CALLED void foresee_coupling(Linkage m, int number, double h) {
  const Coupling& coupling = m.couplings()[number];
  if (!m.is_whole(coupling)) return;
  const JointModel& model = m.model_of(coupling);
  CouplingState& now = m.coupling_states()[number];
  const LinkState& one = m.link_states()[coupling.links[0]];
  const LinkState& other = m.link_states()[coupling.links[1]];
  const Gap next = gap_of(model, end_of(model.seat, 0, one.next_centre, one.next_orientation),
                          end_of(model.seat, 1, other.next_centre, other.next_orientation), now.gap);
  const dvec3 linear = closing_of(now.frame, now.gap.linear, next.linear, h, false);
  const dvec3 angular = closing_of(now.frame, now.gap.angular, next.angular, h, true);
  now.closing = twist_at(now.anchor, angular, linear);
  now.rate = (next.position - now.gap.position) / h;

  JointRow* const rows = m.rows() + now.first_row;
  const int laws = law_count(model);
  if (laws > 0) rows[0].rate = now.rate;
  if (laws == 3) {
    const dvec3 turning =
        (other.angular_velocity + other.total.angular()) - (one.angular_velocity + one.total.angular());
    const bool near_limit = rows[0].law.high * h < now.gap.position;  // and so has a direction of swing
    for (int k = near_limit ? 1 : 0; k < 3; ++k) rows[k].rate = glm::dot(turning, now.axes[k]);
  }
  for (int k = laws; number >= m.tree_couplings() && k < now.rows; ++k)
    rows[k].rate = -power_of(rows[k].axis, now.closing);
}

CLATTER_CALLED void foresee(Linkage m, double h) {
  for (int i = 0; i < m.shape().links; ++i) foresee_link(m, i, h);
  int row = 0;
  for (int c = 0; c < m.shape().couplings; ++c) {
    foresee_coupling(m, c, h);
    if (c >= m.tree_couplings()) row += m.coupling_states()[c].rows;
  }
  const Mimic* const mimics = m.data().model().joints.mimics.data() + m.shape().first_mimic;
  for (int k = 0; k < m.shape().mimics; ++k) {
    if (is_whole(m, mimics[k]))
      m.loop_rows()[row++].rate =
          m.coupling_states()[mimics[k].follower].rate - mimics[k].ratio * m.coupling_states()[mimics[k].leader].rate;
  }
}

}  // namespace clatter::kernels
