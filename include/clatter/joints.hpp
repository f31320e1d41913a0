// Joints, motors and glue. A joint's coordinate is an angle in radians for a hinge or a ball, and otherwise a length.
// Its "forces" are then torques.
#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "clatter/shapes.hpp"

namespace clatter {

enum class JointKind : int {
  hinge,     ///< turns about its axis
  ball,      ///< turns any way. Its coordinate is the angle by which its axis has swung
  slider,    ///< slides along its axis
  fixed,     ///< does not move
  distance,  ///< keeps two points apart: a rod, or with limits a rope, or with a stiffness a spring
  bond,      ///< a fixed joint that gives as a contact does. Any number of them may form loops
};

enum class MotorMode : int { off, position, velocity, torque };

struct Motor {
  MotorMode mode = MotorMode::off;
  /// A coordinate, a rate or a force. A position motor by default holds the joint where it is.
  std::optional<double> target{};
  double max_force = std::numeric_limits<double>::infinity();
  double max_speed = std::numeric_limits<double>::infinity();
  /// The gains of a PD controller. With neither, the motor follows its target exactly as far as its force allows.
  double stiffness = 0, damping = 0;
  /// Rows of a time, from when the motor is given, and a target. It holds the first before, and the last after.
  std::vector<std::vector<double>> path{};
  bool smooth = false;  ///< from rest to rest between rows, instead of at a steady rate
};

/// Points and directions are in the world, as the bodies lie when it is added.
struct JointDef {
  std::string name{};  ///< by default "joint", then "joint2", ...
  JointKind kind = JointKind::hinge;
  /// The coordinate is that of the second against the first. One alone is the second, and the world is the first.
  std::vector<std::string> bodies{};
  std::optional<Vec3> anchor{};  ///< by default the second body's position; for a distance joint, the first's
  /// Compression along it does not break a bond.
  std::optional<Vec3> axis{};
  std::optional<Vec3> second_anchor{};  ///< the other end of a distance joint; by default the second body's position
  std::optional<Vec3> second_axis{};    ///< of a ball joint that has already swung
  double position = 0;                  ///< its coordinate now
  std::vector<double> limits{};         ///< the lowest coordinate and the highest, or none
  double stiffness = 0;                 ///< of a spring, per metre or radian
  double rest = 0;                      ///< the coordinate at which that is slack
  double damping = 0;                   ///< force per rate
  double friction = 0;                  ///< a force, whatever the load
  Motor motor{};
  /// Another joint, whose coordinate times `ratio` plus `offset` this one keeps.
  std::string mimic{};
  double ratio = 1, offset = 0;
  double break_force = std::numeric_limits<double>::infinity();
  double break_torque = std::numeric_limits<double>::infinity();
  bool collide = false;  ///< whether its two bodies do
};

/// Bonds each two of the bodies that touch, face to face or as balls do.
struct GlueDef {
  std::vector<std::string> bodies{};  ///< names, in which * stands for any text; planes too
  /// The stress at which it breaks, in pascals.
  double strength = std::numeric_limits<double>::infinity();
  std::optional<double> gap{};  ///< that it bridges; by default 2% of the smaller body's thickness
};

struct JointState {
  std::string name;
  double position, velocity;
  // These three are means over the last step.
  double effort;       ///< of its motor
  Vec3 force, torque;  ///< all that the first body puts on the second through it; the torque is about the anchor
  Vec3 anchor, axis;   ///< the anchor is the second body's
  bool broken;         ///< or removed, by itself or with a body. It then has its last position, and no place
};

/// A joint that has broken.
struct Break {
  double time;
  std::string joint;
  double force, torque;  ///< the sizes of its load
};

}  // namespace clatter
