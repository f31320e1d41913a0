// Whole frames in one launch. Small worlds have a block each, and a larger one has a cooperative grid.
#include <algorithm>
#include <array>

#include "backend/cuda_sort.cuh"
#include "backend/cuda_support.cuh"
#include "kernels/frame.hpp"
#include "kernels/stages/all.hpp"

namespace clatter::backend {
namespace {

struct Job {
  Frames frames;
  /// Each team starts with the world of its own number. If there are more, it takes the next as it finishes one, and
  /// this counts those; otherwise it is null.
  int* taken;
  void* workspaces;
  std::size_t loop_room;  // in shared memory
  kernels::Key* laps;     // cycles by stage. Null unless the whole grid is one team
};

// What would otherwise have to be saved on the stack around each stage is kept in shared memory.
// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables, bugprone-dynamic-static-initializers)
__shared__ Job job;
__shared__ kernels::State state;
__shared__ int world;
__shared__ long long lap_start;
/// For the arrays of the substep loop. A sort takes it too, since no collision step needs those of the one before.
extern __shared__ kernels::Wrench shared[];
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables, bugprone-dynamic-static-initializers)

/// A word for each thread. One thread that copied it all would take a register for each.
template <class Record>
__device__ __forceinline__ void copy_by_words(CudaTeam& team, Record& target, const Record& source) {
  using Word = kernels::Key;
  static_assert(alignof(Record) == sizeof(Word));
  team.for_each(static_cast<int>(sizeof(Record) / sizeof(Word)),
                [&](int i) { reinterpret_cast<Word*>(&target)[i] = reinterpret_cast<const Word*>(&source)[i]; });
}

__device__ __forceinline__ CudaTeam whole_team() { return {job.workspaces, job.laps != nullptr ? gridDim.x : 1}; }

/// The time of a sort or a scan counts towards the stage after it.
template <class Stage>
__device__ __noinline__ void run_apart() {
  CudaTeam team = whole_team();
  team.barrier();
  Stage::run(team, state);
  if (job.laps == nullptr || blockIdx.x + threadIdx.x > 0) return;
  const long long now = clock64();
  kernels::atomic_add(job.laps[kernels::Stages::index_of<Stage>()], static_cast<kernels::Key>(now - lap_start));
  lap_start = now;
}

/// The team of kernels::Frame. All that it does is a call, since whatever the kernel itself keeps in registers is
/// missing from those of the substep loop.
struct FrameTeam {
  template <class Stage>
  __device__ __forceinline__ static void run_stage(const kernels::State& /*the one in shared memory*/) {
    run_apart<Stage>();
  }
  __device__ __noinline__ static void sort(kernels::Key* keys, kernels::Key* sorted, int count) {
    CudaTeam team = whole_team();
    sort_in_team(team, keys, sorted, count, &shared[0]);
  }
  __device__ __noinline__ static void scan(const int* values, int* sums, int count, kernels::Key* scratch) {
    CudaTeam team = whole_team();
    kernels::scan_by_runs(team, values, sums, count, scratch);
  }
  __device__ __noinline__ static void copy(kernels::Control& target, const kernels::Control& source) {
    CudaTeam team = whole_team();
    copy_by_words(team, target, source);
  }
  template <class T>
  __device__ __forceinline__ static T read(const T& value) {
    return value;
  }
};

/// The arrays of the substep loop go to shared memory as far as they fit, and first those that are read out of order.
__device__ __forceinline__ void use_shared(std::size_t room) {
  const kernels::LoopBytes bytes(state);
  std::size_t used = 0;
  const auto place = [&]<class T>(kernels::Array<T>& array, std::size_t size) {
    if (used + size > room || room == 0) return;
    array.start = reinterpret_cast<T*>(reinterpret_cast<char*>(&shared[0]) + used);
    used += size;
  };
  place(state.solver.motions, bytes.motions);
  place(state.solver.wrenches, bytes.wrenches);
  place(state.solver.bodies, bytes.solver_bodies);
  place(state.solver.patches, bytes.patches);
}

__device__ __noinline__ void load_world() {
  CudaTeam block(nullptr, 1);
  copy_by_words(block, state, job.frames.states[world]);
  block.once([&] { use_shared(job.loop_room); });
}

__device__ __noinline__ void take_next_world() {
  CudaTeam(nullptr, 1).once([&] {
    world = job.taken != nullptr ? static_cast<int>(gridDim.x) + kernels::atomic_add(*job.taken, 1) : job.frames.count;
  });
}

__global__ void __launch_bounds__(block_threads, 1) run_worlds(const __grid_constant__ Job given) {
  CudaTeam(nullptr, 1).once([&] {
    job = given;
    world = job.laps != nullptr ? 0 : static_cast<int>(blockIdx.x);
    lap_start = clock64();
  });
  for (FrameTeam team; world < job.frames.count; take_next_world()) {
    load_world();
    kernels::Frame::run<true>(team, state, job.frames.mailboxes[world]);
  }
}

template <class Stage>
struct WorkspaceBytes {
  static constexpr std::size_t value = kernels::workspace_bytes<Stage>();
};
constexpr std::size_t workspace_bytes = std::ranges::max(kernels::Stages::table<WorkspaceBytes>());

const void* kernel() { return reinterpret_cast<const void*>(&run_worlds); }

/// A processor's shared memory.
struct SharedMemory {
  std::size_t bytes;
  std::size_t overhead;  // of each block: what the kernel declares, and CUDA's own
};

/// Beyond 48 KiB a kernel has to ask, and what it declares itself counts against the device's limit.
SharedMemory ask_for_shared_memory(int device) {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, kernel()), "asking about a kernel");
  const int room =
      attribute_of(cudaDevAttrMaxSharedMemoryPerBlockOptin, device) - static_cast<int>(attributes.sharedSizeBytes);
  check(cudaFuncSetAttribute(kernel(), cudaFuncAttributeMaxDynamicSharedMemorySize, room), "asking for shared memory");
  const std::size_t all = attribute_of(cudaDevAttrMaxSharedMemoryPerMultiprocessor, device);
  return {all, all - room};
}

}  // namespace

void run_frames(const Frames& frames, std::size_t loop_bytes, Workspaces& workspaces, cudaStream_t stream) {
  int device = 0;
  check(cudaGetDevice(&device), "asking for the device");
  const int processors = attribute_of(cudaDevAttrMultiProcessorCount, device);
  const SharedMemory memory = ask_for_shared_memory(device);
  const int sharing = worlds_per_processor(frames.count, processors, memory.bytes / (loop_bytes + memory.overhead));
  const int threads = block_threads / sharing;
  const std::size_t loop_room = std::min(loop_bytes, memory.bytes / sharing - memory.overhead);
  const std::size_t bytes = std::max(loop_room, sort_bytes(threads));

  // No more blocks than can be resident, since each has workspaces.
  const int blocks = std::min(frames.count, sharing * processors);
  const Job given{.frames = frames,
                  .taken = frames.count > blocks ? workspaces.zeroed_counter(stream) : nullptr,
                  .workspaces = workspaces.reserve(workspace_bytes, (blocks + sharing - 1) / sharing, processors),
                  .loop_room = loop_room,
                  .laps = nullptr};
  run_worlds<<<blocks, threads, bytes, stream>>>(given);
  check(cudaGetLastError(), "launching a kernel");
}

int resident_frame_blocks() { return resident_blocks(kernel(), sort_bytes(block_threads)); }

void run_frame(const Frames& frame, int blocks, int most_blocks, kernels::Key* laps, Workspaces& workspaces,
               cudaStream_t stream) {
  Job given{.frames = frame,
            .taken = nullptr,
            .workspaces = workspaces.reserve(workspace_bytes, blocks, most_blocks),
            .loop_room = 0,
            .laps = laps};
  std::array<void*, 1> arguments{&given};
  launch_team(kernel(), blocks, arguments.data(), sort_bytes(block_threads), stream);
}

}  // namespace clatter::backend
