// Small worlds on the GPU: each is one block, and its whole frame is one launch.
#include "backend/cuda_support.cuh"
#include "backend/cuda_team.cuh"
#include "kernels/frame.hpp"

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
  __device__ __forceinline__ void scan(const int* values, int* sums, int count) {
    kernels::scan_by_chunks(*this, values, sums, count);
  }
};

__global__ void __launch_bounds__(block_threads, 1)
    run_world(const kernels::State* states, kernels::Control* mailboxes, std::size_t shared_bytes) {
  // NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables, bugprone-dynamic-static-initializers): shared
  // memory
  extern __shared__ kernels::Wrench shared[];
  __shared__ kernels::State state;
  // NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables, bugprone-dynamic-static-initializers)
  BlockTeam team;
  team.once([&] {
    state = states[blockIdx.x];
    const kernels::LoopBytes bytes(state);
    if (bytes.total() > shared_bytes) return;
    char* const start = reinterpret_cast<char*>(&shared[0]);
    state.movers = reinterpret_cast<kernels::MoverTile*>(start);
    state.motions = reinterpret_cast<kernels::Motion*>(start + bytes.movers);
    state.patches = reinterpret_cast<kernels::PatchTile*>(start + bytes.movers + bytes.motions);
    state.wrenches = reinterpret_cast<kernels::Wrench*>(start + bytes.movers + bytes.motions + bytes.patches);
  });
  kernels::Frame::run(team, state, mailboxes[blockIdx.x]);
}

}  // namespace

void run_frames(const kernels::State* states, kernels::Control* mailboxes, int count, std::size_t loop_bytes,
                cudaStream_t stream) {
  // Beyond 48 KiB a kernel has to ask, and what it declares itself counts against the device's limit.
  int device = 0;
  int limit = 0;
  cudaFuncAttributes attributes{};
  check(cudaGetDevice(&device), "asking for the device");
  check(cudaDeviceGetAttribute(&limit, cudaDevAttrMaxSharedMemoryPerBlockOptin, device), "asking about the device");
  check(cudaFuncGetAttributes(&attributes, run_world), "asking about a kernel");
  const std::size_t room = limit - attributes.sharedSizeBytes;
  check(cudaFuncSetAttribute(run_world, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(room)),
        "asking for shared memory");
  const std::size_t bytes = loop_bytes <= room ? loop_bytes : 0;
  run_world<<<count, block_threads, bytes, stream>>>(states, mailboxes, bytes);
  check(cudaGetLastError(), "launching a kernel");
}

}  // namespace clatter::backend
