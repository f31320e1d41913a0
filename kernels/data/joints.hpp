// The records of joints and bonds: what the host says of each, and what lasts from frame to frame.
#pragma once

#include "kernels/core/math.hpp"

namespace clatter::kernels {

// These two are in the order of the public enums.
enum class JointType : int { hinge, ball, slider, fixed, distance, bond };
enum class MotorType : int { off, position, velocity, torque };

/// Where a joint lies in the frames of its two bodies. Its coordinate is zero where the two frames coincide, and its
/// axis is their x.
struct JointSeat {
  int bodies[2];  // the first is no_index for the world
  dvec3 anchors[2];
  dquat frames[2];
  double length;  // of a distance joint whose coordinate is zero
};

/// A point of a motor's path.
struct Knot {
  double time;  // in frames
  double target;
};

/// Forces are torques for a hinge or a ball.
struct JointModel {
  JointSeat seat;
  JointType kind;
  int collide;
  int is_rod;     // 1 for a distance joint that keeps its length
  int one_sided;  // 1 for a bond that compression along its axis does not break
  double low, high;
  double stiffness, rest, damping, friction;
  MotorType motor;
  int first_knot, knot_count, smooth;
  double max_force, max_speed, motor_stiffness, motor_damping;
  double break_force, break_torque;
  int mechanism, coupling;  // no_index for a bond, and for one that has been lost
                            // Of all the bodies that it is joined to, however indirectly.
  float span;               // how many joints it is across
  float mass;
  int grounded;  // 1 if they are joined to something that does not yield
};

enum class JointStatus : int { whole, broken, gone };

/// Which of a freedom's laws held its rate in the last substep.
enum class Hold : int { none, low, high, friction, motor };

/// As JointRecord::edited, when it has been given a coordinate.
inline constexpr int placed_joint = 2;

/// Loads are on the second body, in the world's axes, and torques are about the anchor.
struct JointRecord {
  JointStatus status;
  int edited;        // not 0 when its bodies are to be woken
  int follows_path;  // 0 once it has been given a target
  Hold holds[3];
  double target;
  double position;      // a hinge's counts its whole turns
  dvec3 rate;           // in the last substep. A ball's is a vector in the world's axes, and the others have only x
  dvec3 effort;         // of a ball: the torque of its spring, friction and limit then
  double torque_given;  // by a torque motor then
  double inertia;       // that its motor had to move then
  double broken_at;     // in frames
  double time;          // that the three below have been summed over: the frame so far
  dvec3 impulse, angular_impulse;
  double motor_impulse;
  dvec3 force, torque;  // averaged over breaking_time. They stay as they were when it broke
  float required_substeps;
  // Of a bond, in the joint's frame.
  float stiffness;
  vec3 stretch, bend, rest_stretch, rest_bend;
};

}  // namespace clatter::kernels
