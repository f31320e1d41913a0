// Small worlds on the GPU: each has a block to itself for its whole frame, and a batch is one launch.
#include <algorithm>

#include "backend/cuda_support.cuh"
#include "backend/cuda_team.cuh"
#include "kernels/frame.hpp"
#include "kernels/stages/all.hpp"

namespace clatter::backend {
namespace {

struct BlockTeam : CudaTeam<false> {
  /// Not inlined, so that the substep loop has the registers to itself.
  template <class Stage>
  __device__ __noinline__ void run_stage(const kernels::State& state) {
    __syncthreads();
    Stage::run(*this, state);
    __syncthreads();
  }
  __device__ __noinline__ void sort(const kernels::Key* keys, kernels::Key* sorted, int count) {
    kernels::sort_by_network(*this, keys, sorted, count);
  }
  __device__ __noinline__ void scan(const int* values, int* sums, int count) {
    kernels::scan_by_chunks(*this, values, sums, count);
  }
  /// A word for each thread. One thread that copied it all would spill a kilobyte of registers.
  __device__ __forceinline__ void copy(kernels::State& target, const kernels::State& source) {
    using Word = kernels::Key;
    static_assert(alignof(kernels::State) == sizeof(Word));
    for_each(static_cast<int>(sizeof(kernels::State) / sizeof(Word)),
             [&](int i) { reinterpret_cast<Word*>(&target)[i] = reinterpret_cast<const Word*>(&source)[i]; });
  }
};

/// The arrays of the substep loop go to shared memory, if they fit.
__device__ __forceinline__ void use_shared(kernels::State& state, char* start, std::size_t room) {
  const kernels::LoopBytes bytes(state);
  if (bytes.total() > room) return;
  state.solver.bodies.start = reinterpret_cast<kernels::SolverBodyTile*>(start);
  state.solver.motions.start = reinterpret_cast<kernels::Motion*>(start + bytes.solver_bodies);
  state.solver.patches.start = reinterpret_cast<kernels::PatchTile*>(start + bytes.solver_bodies + bytes.motions);
  state.solver.wrenches.start =
      reinterpret_cast<kernels::Wrench*>(start + bytes.solver_bodies + bytes.motions + bytes.patches);
}

/// Each block starts with the world of its own number. If there are more, it takes the next as it finishes one, and
/// `taken` counts those; otherwise that is null.
__global__ void __launch_bounds__(block_threads, 1)
    run_worlds(const kernels::State* states, kernels::Control* mailboxes, int count, int* taken, void* workspaces,
               std::size_t shared_bytes) {
  // NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables, bugprone-dynamic-static-initializers): shared
  // memory
  extern __shared__ kernels::Wrench shared[];
  __shared__ kernels::State state;
  __shared__ int world;
  // NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables, bugprone-dynamic-static-initializers)
  BlockTeam team{{workspaces}};
  team.once([&] { world = static_cast<int>(blockIdx.x); });
  while (team.read(world) < count) {
    team.copy(state, states[world]);
    team.once([&] { use_shared(state, reinterpret_cast<char*>(&shared[0]), shared_bytes); });
    kernels::Frame::run(team, state, mailboxes[world]);
    team.once([&] { world = taken != nullptr ? static_cast<int>(gridDim.x) + kernels::atomic_add(*taken, 1) : count; });
  }
}

}  // namespace

void run_frames(const kernels::State* states, kernels::Control* mailboxes, int count, std::size_t loop_bytes,
                Workspaces& workspaces, cudaStream_t stream) {
  // Beyond 48 KiB a kernel has to ask, and what it declares itself counts against the device's limit.
  int device = 0;
  cudaFuncAttributes attributes{};
  check(cudaGetDevice(&device), "asking for the device");
  const int limit = attribute_of(cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
  check(cudaFuncGetAttributes(&attributes, run_worlds), "asking about a kernel");
  const std::size_t room = limit - attributes.sharedSizeBytes;
  check(cudaFuncSetAttribute(run_worlds, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(room)),
        "asking for shared memory");
  const std::size_t bytes = loop_bytes <= room ? loop_bytes : 0;

  // No more blocks than can be resident, since each has workspaces.
  const int processors = attribute_of(cudaDevAttrMultiProcessorCount, device);
  int resident = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, run_worlds, block_threads, bytes), "sizing a launch");
  const int most = std::max(resident * processors, 1);
  const int blocks = std::min(count, most);
  void* const memory = workspaces.reserve(kernels::workspace_bytes<kernels::Frame>(), blocks, most);
  int* const taken = count > blocks ? workspaces.zeroed_counter(stream) : nullptr;
  run_worlds<<<blocks, block_threads, bytes, stream>>>(states, mailboxes, count, taken, memory, bytes);
  check(cudaGetLastError(), "launching a kernel");
}

}  // namespace clatter::backend
