// The lane passes, compiled once for each instruction set.
#pragma once

#include "kernels/data/state.hpp"

namespace clatter::backend {

/// Runs member `pass` of kernels::LanePasses over the tiles [begin, end), or over those lists of particles.
using LaneFunction = void (*)(int pass, const kernels::State& state, const kernels::SubstepParams& params, int begin,
                              int end);

void run_lanes_baseline(int pass, const kernels::State& state, const kernels::SubstepParams& params, int begin,
                        int end);
void run_lanes_avx2(int pass, const kernels::State& state, const kernels::SubstepParams& params, int begin, int end);
void run_lanes_avx512(int pass, const kernels::State& state, const kernels::SubstepParams& params, int begin, int end);

}  // namespace clatter::backend
