// The records of the impact pass.
#pragma once

#include "kernels/core/fixed_point.hpp"

namespace clatter::kernels {

struct Impact {
  Key priority;  // zero for none
  vec3 normal;
  vec3 arm[2];
  float time;  // into the substep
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
};

/// The impulses on a kinematic body in this collision step, over its mass. Many may strike it at once.
using KinematicImpulse = FixedSum<32, 100'000'000>;

}  // namespace clatter::kernels
