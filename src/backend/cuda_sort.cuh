// The sort of a team on the GPU. CUB sorts each run within a warp.
#pragma once

#include <cub/warp/warp_merge_sort.cuh>

#include "backend/cuda_team.cuh"
#include "kernels/core/sort_and_scan.hpp"

namespace clatter::backend {

inline constexpr int keys_per_lane = kernels::run_length / WarpCrew::size;
using RunSorter = cub::WarpMergeSort<kernels::Key, keys_per_lane>;

/// The shared memory that a block of so many threads sorts in.
constexpr std::size_t sort_bytes(int threads) { return sizeof(RunSorter::TempStorage) * (threads / WarpCrew::size); }

__device__ __forceinline__ void sort_in_team(CudaTeam& team, kernels::Key* keys, kernels::Key* sorted, int count,
                                             void* shared) {
  using kernels::Key;
  kernels::sort_by_merging(team, keys, sorted, count, [&](const Key* source, Key* target, int length) {
    const int first = static_cast<int>(threadIdx.x % WarpCrew::size) * keys_per_lane;
    Key own[keys_per_lane];
    for (int k = 0; k < keys_per_lane; ++k) own[k] = first + k < length ? source[first + k] : ~Key{0};
    __syncwarp();  // the warp's last run has left the shared memory
    RunSorter(static_cast<RunSorter::TempStorage*>(shared)[threadIdx.x / WarpCrew::size]).Sort(own, [](Key a, Key b) {
      return a < b;
    });
    for (int k = 0; k < keys_per_lane; ++k) {
      if (first + k < length) target[first + k] = own[k];
    }
  });
}

}  // namespace clatter::backend
