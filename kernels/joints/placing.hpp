// Reads a joint off its bodies, and moves them to give it another coordinate. Both happen between frames.
#pragma once

#include "kernels/data/bodies.hpp"
#include "kernels/data/output.hpp"
#include "kernels/joints/coordinates.hpp"

namespace clatter::kernels {

struct JointReading {
  double position, velocity;
  dvec3 anchors[2], axis;
};

CLATTER_KERNEL Sample sample_or_world(const Body* bodies, const BodyModel* models, int body) {
  if (body != no_index) return sample_of(bodies[body], models[body]);
  Sample world{};
  world.orientation = {1, 0, 0, 0};
  return world;
}

CLATTER_KERNEL dvec3 velocity_at(const Sample& body, const dvec3& point) {
  return dvec3(body.velocity) + glm::cross(dvec3(body.angular_velocity), point - body.position);
}

/// `before` tells a hinge's whole turns.
CLATTER_CALLED void read_joint(const JointModel& joint, const Body* bodies, const BodyModel* models, double before,
                               JointReading& reading) {
  const Sample one = sample_or_world(bodies, models, joint.seat.bodies[0]);
  const Sample other = sample_or_world(bodies, models, joint.seat.bodies[1]);
  const JointEnd first = end_of(joint.seat, 0, one.position, one.orientation);
  const JointEnd second = end_of(joint.seat, 1, other.position, other.orientation);
  const dvec3 way = first_axis(row_frame_of(joint, first, second));
  const dvec3 velocity = turns(joint.kind) ? dvec3(other.angular_velocity - one.angular_velocity)
                                           : velocity_at(other, second.anchor) - velocity_at(one, second.anchor);
  const bool has_coordinate = joint.kind != JointType::fixed && joint.kind != JointType::bond;
  reading = {gap_of(joint, first, second, gap_near(before)).position,
             has_coordinate ? glm::dot(way, velocity) : 0,
             {first.anchor, second.anchor},
             joint.kind == JointType::ball ? first_axis(first.frame) : way};
}

/// The means over the last frame that it was awake in. All zero for one that was lost before the last frame.
struct JointMeans {
  double effort = 0;
  dvec3 force{0}, torque{0};

  CLATTER_KERNEL explicit JointMeans(const JointRecord& record) {
    if (record.time == 0 || record.status == JointStatus::gone) return;
    effort = record.motor_impulse / record.time;
    force = record.impulse / record.time;
    torque = record.angular_impulse / record.time;
  }
};

/// A world's arrays.
struct JointedWorld {
  const JointTables& tables;
  JointRecord* records;
  Body* bodies;
  const BodyModel* models;
};

/// It starts afresh, as a body that has just been added.
CLATTER_KERNEL void put_body(Body& body, const BodyModel& model, const Sample& state) {
  const unsigned woken = body.woken;
  body = {};
  body.position = state.position;
  body.orientation = normalized(state.orientation);
  body.velocity = state.velocity;
  body.angular_momentum = rotate(
      body.orientation, rotate(reversed(body.orientation), dvec3(state.angular_velocity)) * dvec3(model.inertia));
  body.woken = woken;
  body.edited = displaced;
}

/// Moves all that hangs on a hinge or a slider of a tree as one, so that its other joints stay as they are.
CLATTER_CALLED void move_subtree(const JointedWorld& world, int joint, double position, double velocity) {
  const JointModel& model = world.tables.joints[joint];
  JointRecord& record = world.records[joint];
  const Mechanism& mechanism = world.tables.mechanisms[model.mechanism];
  const Link* const links = world.tables.links.data() + mechanism.first_link;
  const int child = mechanism.grounds + model.coupling;
  const bool is_second = links[child].body == model.seat.bodies[1];
  JointReading now{};
  read_joint(model, world.bodies, world.models, record.position, now);
  const dvec3 axis = is_second ? now.axis : -now.axis;
  const dvec3 turning = turns(model.kind) ? axis : dvec3(0);
  const dvec3 sliding = axis - turning;
  const dquat turn = turns(model.kind) ? turn_about(axis, position - now.position) : dquat(1, 0, 0, 0);
  const Sample parent = sample_or_world(world.bodies, world.models, model.seat.bodies[is_second ? 0 : 1]);
  for (int i = child; i < links[child].end; ++i) {
    Sample body = sample_of(world.bodies[links[i].body], world.models[links[i].body]);
    const auto own_velocity = [&](double rate) {
      return velocity_at(parent, body.position) +
             (sliding + glm::cross(turning, body.position - now.anchors[1])) * rate;
    };
    const dvec3 passing = dvec3(body.velocity) - own_velocity(now.velocity);
    const dvec3 spinning = dvec3(body.angular_velocity - parent.angular_velocity) - turning * now.velocity;
    body.position = now.anchors[1] + rotate(turn, body.position - now.anchors[1]) + sliding * (position - now.position);
    body.orientation = turn * body.orientation;
    body.velocity = rotate(turn, passing) + own_velocity(velocity);
    body.angular_velocity = rotate(turn, spinning) + dvec3(parent.angular_velocity) + turning * velocity;
    put_body(world.bodies[links[i].body], world.models[links[i].body], body);
  }
  record.position = position;
  record.rate = {velocity, 0, 0};
  record.holds[0] = Hold::none;
  record.edited = placed_joint;
}

/// The joints that mimic it follow. Those of a mechanism come after their leaders.
CLATTER_KERNEL void place_joint(const JointedWorld& world, int joint, double position, double velocity) {
  move_subtree(world, joint, position, velocity);
  const Mechanism& mechanism = world.tables.mechanisms[world.tables.joints[joint].mechanism];
  for (int k = 0; k < mechanism.mimics; ++k) {
    const Mimic& mimic = world.tables.mimics[mechanism.first_mimic + k];
    const JointRecord& leader = world.records[world.tables.couplings[mechanism.first_coupling + mimic.leader].joint];
    if (leader.edited == placed_joint)
      move_subtree(world, world.tables.couplings[mechanism.first_coupling + mimic.follower].joint,
                   mimic.ratio * leader.position + mimic.offset, mimic.ratio * leader.rate.x);
  }
}

}  // namespace clatter::kernels
