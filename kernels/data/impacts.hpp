// The records of the impact pass.
#pragma once

#include "kernels/core/fixed_point.hpp"

namespace clatter::kernels {

/// What every round asks of a contact. It is kept apart from the rest, so that a large heap's fit in the cache.
struct Meeting {
  int solver_body[2];  // of the particles' body and the field's
  int queued;          // 1 while it waits for the impact pass
  int striking;        // 1 while it has an impact in this round
};

struct Impact {
  Key priority;  // zero for none
  vec3 normal;
  vec3 arm[2];
  float arm_time;  // when they lie so: at the touch for probes, and otherwise as the substep begins
  float time;      // into the substep
  float speed;
  // While it is being solved.
  int next;      // the contact that is solved after it, or no_index
  float mass;    // the reduced mass. The response is over that, which keeps the solve near 1
  float target;  // the speed at which they part
  vec3 velocity, impulse;
  mat3 response;
};

struct LoggedImpact {
  double time;  // in frames
  dvec3 point;
  vec3 normal, impulse;  // on the first body
  int first, second;
};

struct ImpactSlot {
  Key priority;  // the best of this round
  int substep;   // of its last impact
  float time;
  // While its impacts are being solved.
  unsigned held;  // a bit for each axis along which, and then about which, it does not give way
  vec3 velocity_change, turning_change;
  // Set by its last impact of the substep, if that was with something fixed, or with what is itself so backed.
  vec3 backing;  // the normal into the backing. Else zero
  vec3 backing_velocity;
  int backer;      // the static or kinematic body that takes the load in the end
  int is_propped;  // 1 while it stands in for that one
  // Of a link, and otherwise zero. A mechanism takes one impact at a time, so its links share the priority of one.
  int leader, mechanism, link;
};

/// The impulse on a body that does not yield, and its moment about that body's centre. Many threads add to it at once.
struct Reaction {
  WideSum linear, angular;

  CLATTER_KERNEL void add(const vec3& impulse, const vec3& moment) {
    linear.add(impulse);
    angular.add(moment);
  }
};

}  // namespace clatter::kernels
