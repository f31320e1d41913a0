// Where a joint is: its coordinate, and how far it is from closed.
#pragma once

#include "kernels/core/angles.hpp"
#include "kernels/data/mechanisms.hpp"

namespace clatter::kernels {

/// One end of a joint, in the world's axes.
struct JointEnd {
  dvec3 anchor;
  dquat frame;
};

CLATTER_KERNEL JointEnd end_of(const JointSeat& seat, int side, const dvec3& centre, const dquat& orientation) {
  return {centre + rotate(orientation, seat.anchors[side]), orientation * seat.frames[side]};
}

/// Where the rotation takes the x axis.
CLATTER_KERNEL dvec3 first_axis(const dquat& q) {
  return {1 - 2 * (q.y * q.y + q.z * q.z), 2 * (q.x * q.y + q.w * q.z), 2 * (q.x * q.z - q.w * q.y)};
}

/// The shortest turn that takes x to the unit vector.
CLATTER_KERNEL dquat frame_along(const dvec3& axis) {
  // Going by way of -x keeps it exact for an axis that points backwards.
  if (axis.x < 0) return normalized(dquat(1 - axis.x, 0, axis.z, -axis.y)) * dquat(0, 0, 0, 1);
  return normalized(dquat(1 + axis.x, 0, -axis.z, axis.y));
}

/// For gap_of, when no more is known than about where a hinge is.
CLATTER_KERNEL Gap gap_near(double position) { return {dvec3(0), dvec3(0), position, {0, 0}}; }

/// It takes the least work if `before` is nearly the same.
CLATTER_KERNEL double hinge_angle(const glm::dvec2& half, const Gap& before) {
  const double cosine = glm::dot(half, before.half_turn);
  if (cosine > 0)
    return before.position + 2 * angle_from(half.y * before.half_turn.x - half.x * before.half_turn.y, cosine);
  return wound_near(2 * angle_from(half.x < 0 ? -half.y : half.y, magnitude(half.x)), before.position);
}

/// What the joint leaves free is zero in the two vectors.
CLATTER_KERNEL Gap gap_of(const JointModel& model, const JointEnd& first, const JointEnd& second, const Gap& before) {
  if (model.kind == JointType::distance) {
    const double position = norm(second.anchor - first.anchor) - model.seat.length;
    return {dvec3(0), dvec3(0), position};
  }
  const dquat back = reversed(first.frame);
  const dvec3 linear = rotate(back, second.anchor - first.anchor);
  const dquat turn = back * second.frame;
  const double sign = turn.w < 0 ? -1 : 1;
  if (model.kind == JointType::hinge) {
    const dvec3 axis = first_axis(turn);
    return {linear, {0, -axis.z, axis.y}, hinge_angle({turn.w, turn.x}, before), {turn.w, turn.x}};
  }
  if (model.kind == JointType::ball)
    return {linear, dvec3(0),
            2 * angle_from(root(square(turn.y) + square(turn.z)), root(square(turn.w) + square(turn.x)))};
  if (model.kind == JointType::slider) return {{0, linear.y, linear.z}, axis_part(turn) * (2 * sign), linear.x};
  return {linear, axis_part(turn) * (2 * sign), 0};
}

/// Axes whose first is the one that the coordinate grows along, or about.
CLATTER_KERNEL dquat row_frame_of(const JointModel& model, const JointEnd& first, const JointEnd& second) {
  if (model.kind != JointType::distance && model.kind != JointType::ball) return first.frame;
  const bool ball = model.kind == JointType::ball;
  const dvec3 way = ball ? glm::cross(first_axis(first.frame), first_axis(second.frame)) : second.anchor - first.anchor;
  const double size = norm(way);
  return size > least_swing * (ball ? 1 : model.seat.length) ? frame_along(way / size) : first.frame;
}

CLATTER_KERNEL bool turns(JointType kind) { return kind == JointType::hinge || kind == JointType::ball; }

/// A joint's six freedoms are numbered so that those which it leaves free come first, and that of its coordinate first
/// of all. This gives the axis, from 0 to 2 for turning and from 3 to 5 for sliding.
CLATTER_KERNEL int freedom_of(JointType kind, int number) { return turns(kind) ? number : (number + 3) % 6; }

CLATTER_KERNEL int freedom_count(JointType kind) {
  if (kind == JointType::distance) return 6;
  return kind == JointType::ball ? 3 : static_cast<int>(kind != JointType::fixed);
}

}  // namespace clatter::kernels
