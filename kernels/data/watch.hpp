// What a run has found wrong with itself. Nothing here acts on the run.
#pragma once

#include "kernels/core/math.hpp"

namespace clatter::kernels {

/// The first time that something was wrong.
struct Alarm {
  Key worst;    // of this collision step: the bits of how bad it is, then a contact, pair or body. Zero for none
  double time;  // in frames; zero until it is raised
  int first, second;
  float amount;  // a depth (m), or a share of the kinetic energy
  int unused;
};

/// Energies are in joules per kilogram of the heaviest body or grain.
struct Watch {
  Alarm overlap, crossing, energy, joint;
  Key total, kinetic, allowance;  // of this frame, in fixed point
  Key baseline;                   // the total when work was last done on the world
  Key most_kinetic;               // since then
  int settled;                    // 0 when work has been done since the baseline was taken
  int strained;                   // 1 once work may have been stored in a soft body
};

}  // namespace clatter::kernels
