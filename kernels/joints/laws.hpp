// What acts on a freedom: spring, damper, friction, motor and limits. Together they are a falling staircase of impulse
// against rate, and the solver moves along it piece by piece.
#pragma once

#include "kernels/joints/coordinates.hpp"
#include "kernels/solver/kinematic.hpp"

namespace clatter::kernels {

/// In place of a limit, of a rate or of an impulse.
inline constexpr double boundless = unlimited;

CLATTER_KERNEL Law no_law() { return {0, 0, 0, 0, 0, 0, -boundless, boundless}; }

/// The rate that closes a gap, which is an angle if it `turns`.
CLATTER_KERNEL double closing_rate(double gap, double h, bool turns) {
  const double most = turns ? joint_closing_spin : joint_closing_speed;
  return clamped(-gap / greater(joint_closing_time, h), -most, most);
}

/// The sloping or level piece that begins at `rate`, and runs upwards from it or downwards.
CLATTER_KERNEL Piece piece_from(const Law& law, double rate, bool upwards) {
  Piece piece{Hold::none, 0, law.push, law.drag, law.low, law.high};
  const auto is_above = [&](double corner) {
    const bool above = upwards ? rate >= corner : rate > corner;
    above ? piece.least = greater(piece.least, corner) : piece.most = lesser(piece.most, corner);
    return above;
  };
  if (law.friction > 0) piece.push += is_above(0) ? -law.friction : law.friction;
  if (!(law.motor_most > 0)) return piece;
  const double width = law.motor_drag > 0 ? law.motor_most / law.motor_drag : 0;
  if (!is_above(law.motor_rate - width)) {
    piece.push += law.motor_most;
  } else if (is_above(law.motor_rate + width)) {
    piece.push -= law.motor_most;
  } else {
    piece.push += law.motor_drag * law.motor_rate;
    piece.drag += law.motor_drag;
  }
  return piece;
}

/// What holds a freedom that has exactly this rate, if anything does.
CLATTER_KERNEL Hold hold_at(const Law& law, double rate) {
  if (law.motor_most > 0 && law.motor_drag == 0 && rate == law.motor_rate) return Hold::motor;
  if (rate == law.low) return Hold::low;
  if (rate == law.high) return Hold::high;
  return law.friction > 0 && rate == 0 ? Hold::friction : Hold::none;
}

/// The upright piece at that rate, or else the one that runs on from it.
CLATTER_KERNEL Piece piece_at(const Law& law, double rate, bool upwards) {
  const Hold hold = hold_at(law, rate);
  if (hold == Hold::none) return piece_from(law, rate, upwards);
  const Piece above = piece_from(law, rate, true);
  const Piece below = piece_from(law, rate, false);
  return {hold,
          rate,
          0,
          0,
          rate >= law.high ? -boundless : above.push - above.drag * rate,
          rate <= law.low ? boundless : below.push - below.drag * rate};
}

/// A guess from the last substep. Most laws have only one piece between their limits, and the row is not yet held.
CLATTER_KERNEL void guess_piece(JointRow& row, Hold held, double rate) {
  const Law& law = row.law;
  if (held == Hold::none && law.friction + law.motor_most == 0 && law.low < rate && rate < law.high) {
    row.piece.push = law.push;
    row.piece.drag = law.drag;
    row.piece.least = law.low;
    row.piece.most = law.high;
    return;
  }
  const bool rigid_motor = law.motor_most > 0 && law.motor_drag == 0;
  if (rigid_motor && (held == Hold::motor || law.motor_most > runaway)) {
    rate = law.motor_rate;
  } else if (held == Hold::low || held == Hold::high) {
    rate = held == Hold::low ? law.low : law.high;
    if (magnitude(rate) > joint_closing_spin) rate = 0;  // it has been put somewhere else
  } else if (held == Hold::friction) {
    rate = 0;
  }
  row.piece = piece_at(law, clamped(rate, law.low, law.high), true);
}

/// Moves the row to the next piece if the last solve has left it off its own, and returns whether it did.
CLATTER_KERNEL bool move_along_law(JointRow& row) {
  if (row.has_law == 0) return false;
  const Piece piece = row.piece;
  const bool held = piece.hold != Hold::none;
  const double value = held ? row.impulse + row.impulse_change : row.rate + row.rate_change;
  const double rounding = joint_rate_rounding * (held ? row.inertia : 1);
  const bool over = value > piece.most + rounding;
  if (!over && !(value < piece.least - rounding)) return false;
  row.piece = held ? piece_from(row.law, piece.rate, !over) : piece_at(row.law, over ? piece.most : piece.least, over);
  return true;
}

/// A motor's target, and how fast its path changes that.
struct Target {
  double value, rate;
};

/// `time` is in frames.
CLATTER_KERNEL Target target_of(const Model& world, const JointModel& model, const JointRecord& record, double time,
                                double h) {
  if (record.follows_path == 0 || model.knot_count == 0) return {record.target, 0};
  const Knot* knots = world.joints.knots.data() + model.first_knot;
  const auto at = [&](double when) {
    const int next = partition_point(model.knot_count, [&](int k) { return knots[k].time <= when; });
    if (next == 0 || next == model.knot_count) return knots[greater(next - 1, 0)].target;
    const Knot& from = knots[next - 1];
    const double share = (when - from.time) / (knots[next].time - from.time);
    return from.target + (knots[next].target - from.target) * (model.smooth != 0 ? eased(share) : share);
  };
  const double now = at(time);
  return {now, (at(time + h * world.step_rate) - now) / h};
}

/// The rate at which a position motor with no stiffness goes for its target. It brakes with half its force.
CLATTER_KERNEL double approach_rate(const JointModel& model, const JointRecord& record, const Target& target,
                                    double position) {
  const double error = clamped(target.value, model.low, model.high) - position;
  double speed = magnitude(error) / motor_response_time;
  if (square(speed) * record.inertia > model.max_force * magnitude(error))
    speed = root(model.max_force * magnitude(error) / record.inertia);
  return target.rate + (error < 0 ? -speed : speed);
}

/// Adds the motor to the law of a joint's coordinate. The impulses are those of `time`.
CLATTER_KERNEL void add_motor(const JointModel& model, const JointRecord& record, const Target& target, double position,
                              double h, double time, Law& law) {
  if (model.motor == MotorType::torque) {
    // The kick reaches half a substep back, to when the last target still held.
    const double torque = clamped(target.value, -model.max_force, model.max_force);
    law.push += record.follows_path != 0 ? torque * time : record.torque_given * (time - h / 2) + torque * (h / 2);
    return;
  }
  law.motor_most = model.max_force * time;
  const double stiffness = model.motor == MotorType::position ? model.motor_stiffness : 0;
  if (stiffness > 0) {  // as the joint's own spring is
    law.motor_drag = (stiffness * h / 4 + model.motor_damping) * time;
    law.motor_rate =
        (stiffness * (target.value - position + record.rate.x * h / 4) + model.motor_damping * target.rate) * time /
        law.motor_drag;
    return;
  }
  const double rate =
      model.motor == MotorType::position ? approach_rate(model, record, target, position) : target.value;
  law.motor_drag = model.motor_damping * time;
  law.motor_rate = clamped(rate, -model.max_speed, model.max_speed);
  if (law.motor_drag == 0) law.motor_rate = clamped(law.motor_rate, law.low, law.high);
}

/// The spring acts at a quarter of the last position, half of this one and a quarter of the next (Newmark). That is
/// stable at any stiffness, and loses no energy. The damper acts on the mean of the last rate and the new one, or more
/// on the new one where it is so strong that the mean would ring.
CLATTER_KERNEL void set_passive_law(const JointModel& model, double inertia, double stretch, double last_rate, double h,
                                    double time, Law& law) {
  const double early_damping = lesser(model.damping / 2, inertia / h);
  law = no_law();
  law.push = (model.stiffness * (last_rate * h / 4 - stretch) - early_damping * last_rate) * time;
  law.drag = (model.stiffness * h / 4 + model.damping - early_damping) * time;
  law.friction = model.friction * time;
}

/// A limit stops the joint dead, in the substep in which it would pass.
CLATTER_KERNEL void add_limits(const JointModel& model, double position, double h, Law& law) {
  const bool turning = turns(model.kind);
  if (model.low > -boundless)
    law.low = position > model.low ? (model.low - position) / h : closing_rate(position - model.low, h, turning);
  if (model.high < boundless)
    law.high = position < model.high ? (model.high - position) / h : closing_rate(position - model.high, h, turning);
  if (model.low == model.high) law.low = law.high = closing_rate(position - model.low, h, turning);
}

/// The motor's own part of the row's impulse.
CLATTER_KERNEL double motor_impulse_of(const JointRow& row) {
  const Law& law = row.law;
  if (law.motor_drag > 0) return clamped(law.motor_drag * (law.motor_rate - row.rate), -law.motor_most, law.motor_most);
  if (row.piece.hold != Hold::motor) return row.rate < law.motor_rate ? law.motor_most : -law.motor_most;
  const double rest = row.impulse - (law.push - law.drag * row.piece.rate);
  const double friction =
      row.piece.rate == 0 ? clamped(rest, -law.friction, law.friction) : (row.piece.rate > 0 ? -1 : 1) * law.friction;
  return clamped(rest - friction, -law.motor_most, law.motor_most);
}

}  // namespace clatter::kernels
