// The threads of a launch, as a team.
#pragma once

#include <cooperative_groups.h>

#include "kernels/core/strided_sum.hpp"
#include "kernels/core/team.hpp"
#include "kernels/data/control.hpp"

namespace clatter::backend {

/// The eight threads that take one list of particles, a tile at a time. So a warp takes four lists, and is nearly
/// full even when they are short.
struct ThreadGroup {
  template <class Visit>
  __device__ __forceinline__ void each(int tiles, const Visit& visit) const {
    for (int tile = 0; tile < tiles; ++tile)
      visit(kernels::Slot<float>(tile * kernels::tile_width + static_cast<int>(threadIdx.x % kernels::tile_width)));
  }

  template <class Prepare, class Visit, class Finish>
  __device__ __forceinline__ void sum(int tiles, const Prepare& prepare, const Visit& visit,
                                      const Finish& finish) const {
    constexpr unsigned width = kernels::tile_width;
    const unsigned lane = threadIdx.x % width;
    const unsigned members = ((1U << width) - 1) << (threadIdx.x % warpSize - lane);
    kernels::ParticleTotals<float> totals;
    for (int tile = 0; tile < tiles; ++tile) {
      const kernels::Slot<float> at(static_cast<int>(tile * width + lane));
      totals.add(visit(at, prepare(at)));
    }
    for (int half = width / 2; half > 0; half /= 2) {
      totals = totals.changed(
          [&](float own, const auto& combine) { return combine(own, __shfl_xor_sync(members, own, half)); });
    }
    if (lane == 0) finish(totals);
  }
};

/// The whole grid, or each block by itself.
template <bool whole_grid>
struct CudaTeam {
  void* workspaces;  // one for each thread of the launch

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
  template <class Workspace, class Visit>
  __device__ __forceinline__ void for_each_with(int count, const Visit& visit) {
    for_each(count,
             [&](int i) { visit(i, static_cast<Workspace*>(workspaces)[blockIdx.x * blockDim.x + threadIdx.x]); });
  }
  template <class Pass, class Access>
  __device__ __forceinline__ void for_lanes(int count, Access s, const kernels::SubstepParams& params) {
    for_each(kernels::tiles_for(count) * kernels::tile_width, [&](int i) { Pass::template run<float>(s, params, i); });
  }
  template <class Pass, class Access>
  __device__ __forceinline__ void for_lists(int first, int last, Access s, const kernels::SubstepParams& params) {
    for_each((last - first) * kernels::tile_width,
             [&](int i) { Pass::run(ThreadGroup(), s, params, first + i / kernels::tile_width); });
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
