// Sort and scan. Thrust takes long to compile, so it has this file to itself.
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/system/cuda/execution_policy.h>
#include <thrust/system_error.h>
#include <thrust/tabulate.h>

#include <algorithm>
#include <array>

#include "backend/cuda_sort.cuh"
#include "backend/cuda_support.cuh"

namespace clatter::backend {
namespace {

/// An array as far as its count, and a neutral value beyond. The count is on the device, and to fetch it would be a
/// wait, so the algorithms run over the whole capacity.
template <class T>
struct Padded {
  const T* values;
  const int* count;
  T neutral;

  __host__ __device__ T operator()(int i) const { return i < *count ? values[i] : neutral; }
};

/// Gives `work` the policy that neither waits nor allocates, and turns Thrust's errors into ours.
template <class Work>
void with_thrust(const char* doing, ScratchCache& scratch, cudaStream_t stream, const Work& work) {
  try {
    work(thrust::cuda::par_nosync(scratch).on(stream));
  } catch (const thrust::system_error& error) {
    check(static_cast<cudaError_t>(error.code().value()), doing);
    throw;
  }
}

__global__ void __launch_bounds__(block_threads) sort_live(kernels::Key* keys, kernels::Key* sorted, const int* count) {
  // NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables, bugprone-dynamic-static-initializers): shared
  __shared__ RunSorter::TempStorage shared[block_threads / WarpCrew::size];
  CudaTeam team(nullptr, gridDim.x);
  sort_in_team(team, keys, sorted, *count, &shared[0]);
}

}  // namespace

char* ScratchCache::allocate(std::size_t bytes) {
  const auto spare = std::ranges::find(blocks_, false, &Block::lent);
  Block& block = spare != blocks_.end() ? *spare : blocks_.emplace_back();
  if (bytes > block.bytes) {
    block = {};  // first, so that the old and the new need not both fit
    block.memory.reset(allocate_bytes(bytes, "allocating scratch memory"));
    block.bytes = bytes;
  }
  block.lent = true;
  return static_cast<char*>(block.memory.get());
}

void ScratchCache::deallocate(const char* memory, std::size_t /*bytes*/) noexcept {
  for (Block& block : blocks_) block.lent = block.lent && block.memory.get() != memory;
}

void sort_keys(const kernels::Key* keys, kernels::Key* sorted, Extent extent, ScratchCache& scratch,
               cudaStream_t stream) {
  if (extent.capacity == 0) return;
  with_thrust("sorting", scratch, stream, [&](const auto& policy) {
    thrust::tabulate(policy, sorted, sorted + extent.capacity,
                     Padded<kernels::Key>{keys, extent.count, ~kernels::Key{0}});
    thrust::sort(policy, sorted, sorted + extent.capacity);
  });
}

void sort_live_keys(kernels::Key* keys, kernels::Key* sorted, Extent extent, cudaStream_t stream) {
  const auto* kernel = reinterpret_cast<const void*>(&sort_live);
  std::array<void*, 3> arguments{static_cast<void*>(&keys), static_cast<void*>(&sorted),
                                 static_cast<void*>(&extent.count)};
  launch_team(kernel, blocks_for(extent.capacity, resident_blocks(kernel, 0)), arguments.data(), 0, stream);
}

void scan_values(const int* values, int* sums, Extent extent, ScratchCache& scratch, cudaStream_t stream) {
  if (extent.capacity == 0) return;
  const auto padded =
      thrust::make_transform_iterator(thrust::counting_iterator<int>(0), Padded<int>{values, extent.count, 0});
  with_thrust("scanning", scratch, stream,
              [&](const auto& policy) { thrust::exclusive_scan(policy, padded, padded + extent.capacity, sums, 0); });
}

}  // namespace clatter::backend
