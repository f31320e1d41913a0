// What users schedule: pockets, forces and other actions, and the paths of kinematic bodies.
#pragma once

#include "kernels/core/portable.hpp"
#include "kernels/core/tolerances.hpp"

namespace clatter::kernels {

struct Pocket {
  dvec3 centre;
  double radius;
};

enum class ActionKind : int { force, pull, remove, grip, torque };

struct Action {
  double start, end;  // in frames
  int body;
  ActionKind kind;
  vec3 vector;      // the force, the torque or the velocity
  vec3 point;       // where a force or a grip acts, in the body's frame
  float max_force;  // of a pull or a grip
  int unused;
  vec3 angular_velocity{0};  // of a grip
  float max_torque = 0;
  vec3 axis_force{runaway}, axis_torque{runaway};  // further limits, by axis; a servo is a grip with these alone
};

/// What a batch's arrays ask of a body, until they ask for something else. The host never sees it.
struct Command {
  vec3 force, torque;
  vec3 velocity, angular_velocity, max_force, max_torque;  // of a servo
};

/// A pose of the shape's own frame.
struct Waypoint {
  double time;  // in frames
  dvec3 position;
  dquat orientation;
};

/// How a kinematic body moves. With no waypoints it keeps its velocities.
struct Track {
  int body;
  int first, count;  // of its waypoints
  int loop, smooth;
  float top_speed;  // of any point of the body, anywhere on the path
  dvec3 centre;     // where the body's frame lies in the shape's
  dquat axes;
};

}  // namespace clatter::kernels
