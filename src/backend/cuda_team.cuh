// The threads of a launch, as a team.
#pragma once

#include <cooperative_groups.h>

#include "kernels/state.hpp"
#include "kernels/strided_sum.hpp"

namespace clatter::backend {

/// A warp, as the group that takes one list of particles.
struct WarpGroup {
  using Lane = float;

  template <class Visit, class Finish>
  __device__ __forceinline__ void sum(int count, const Visit& visit, const Finish& finish) const {
    const auto lane = static_cast<int>(threadIdx.x % kernels::warp_width);
    kernels::ParticleTotals<float> totals;
    for (int i = lane; i < count; i += kernels::warp_width) visit(i, totals);
    for (int half = kernels::warp_width / 2; half > 0; half /= 2) {
      totals.reduce_with(totals, [&](float own, float /*same*/, const auto& combine) {
        return combine(own, __shfl_xor_sync(~0U, own, half));
      });
    }
    if (lane == 0) finish(totals);
  }
};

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
  template <class Pass>
  __device__ __forceinline__ void for_lists(const kernels::State& state, const kernels::Pace& pace) {
    for_each(pace.lists * kernels::warp_width,
             [&](int i) { Pass::run(WarpGroup(), state, pace, i / kernels::warp_width); });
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
