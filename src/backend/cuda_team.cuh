// The threads of a launch, as a team.
#pragma once

#include <cooperative_groups.h>

#include "kernels/state.hpp"

namespace clatter::backend {

/// The whole grid, or each block by itself.
template <bool whole_grid>
struct CudaTeam {
  template <class Visit>
  __device__ __forceinline__ void for_each(int count, const Visit& visit) {
    const auto threads = static_cast<int>((whole_grid ? gridDim.x : 1) * blockDim.x);
    for (auto i = static_cast<int>((whole_grid ? blockIdx.x : 0) * blockDim.x + threadIdx.x); i < count; i += threads)
      visit(i);
    if (!whole_grid || gridDim.x == 1) {
      __syncthreads();
    } else {
      cooperative_groups::this_grid().sync();
    }
  }
  template <class Visit>
  __device__ __forceinline__ void for_each(int count, kernels::Cost /*cost*/, const Visit& visit) {
    for_each(count, visit);
  }
  template <class Pass>
  __device__ __forceinline__ void for_lanes(int count, const kernels::State& state, const kernels::Pace& pace) {
    for_each(kernels::tiles_for(count) * kernels::tile_width,
             [&](int i) { Pass::template run<float>(state, pace, i); });
  }
  template <class Visit>
  __device__ __forceinline__ void once(const Visit& visit) {
    for_each(1, [&](int /*i*/) { visit(); });
  }
  template <class T>
  __device__ __forceinline__ T read(const T& value) {
    return value;
  }
};

}  // namespace clatter::backend
