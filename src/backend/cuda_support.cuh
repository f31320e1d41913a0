// What the CUDA back end's files share. All of it works on the current device.
#pragma once

#include <cuda_runtime.h>

#include <memory>
#include <vector>

#include "backend/backend.hpp"
#include "backend/cuda_calls.hpp"

namespace clatter::backend {

/// cudaFree waits for the device, so work in flight never loses its memory. Its error has nowhere to go here,
/// and a lasting one shows at the next call.
struct CudaFree {
  void operator()(void* memory) const noexcept { static_cast<void>(cudaFree(memory)); }
};

/// Fails if the driver can neither run nor compile this build's kernels.
cudaError_t load_kernels();

/// The allocator of Thrust's temporary memory. Thrust's own calls cudaMalloc and cudaFree in every algorithm, and
/// so waits for the device. This one keeps its blocks. One stream uses them in order, so a block can be lent again
/// while the kernels that had it are still queued.
class ScratchCache {
 public:
  using value_type = char;

  char* allocate(std::size_t bytes);
  void deallocate(const char* memory, std::size_t bytes) noexcept;

 private:
  struct Block {
    std::unique_ptr<void, CudaFree> memory;
    std::size_t bytes = 0;
    bool lent = false;
  };
  std::vector<Block> blocks_;
};

/// What launches work in, one after another on one stream. If the threads' workspaces were on their stacks, CUDA would
/// reserve one for every thread that the card can hold.
class Workspaces {
 public:
  /// Room for `blocks` blocks. It grows by doubling, up to the `most` that can be resident.
  void* reserve(std::size_t thread_bytes, int blocks, int most);
  /// A counter on the device, which the stream sets to zero.
  int* zeroed_counter(cudaStream_t stream);

 private:
  std::unique_ptr<void, CudaFree> memory_, counter_;
  std::size_t bytes_ = 0;
};

/// The worlds of a launch of kernels::Frame. Both arrays are on the device.
struct Frames {
  const kernels::State* states;
  kernels::Control* mailboxes;
  int count;
};

/// Device::launch_frames.
void run_frames(const Frames& frames, std::size_t loop_bytes, Workspaces& workspaces, cudaStream_t stream);
/// How many blocks `run_frame` can have.
int resident_frame_blocks();
/// Device::launch_frame. It adds the cycles of each of kernels::Stages to `laps`.
void run_frame(const Frames& frame, int blocks, int most_blocks, kernels::Key* laps, Workspaces& workspaces,
               cudaStream_t stream);

/// The cooperative grid of `kernel` that the device can hold, in blocks. It is 1 if the device has no such launch.
int resident_blocks(const void* kernel, std::size_t shared_bytes);
/// One block, or a cooperative grid.
void launch_team(const void* kernel, int blocks, void** arguments, std::size_t shared_bytes, cudaStream_t stream);

// Device::sort and Device::scan, queued on the stream with no wait.
void sort_keys(const kernels::Key* keys, kernels::Key* sorted, Extent extent, ScratchCache& scratch,
               cudaStream_t stream);
/// For a count that is seldom more than zero: one launch, whose work goes by the count.
void sort_live_keys(kernels::Key* keys, kernels::Key* sorted, Extent extent, cudaStream_t stream);
void scan_values(const int* values, int* sums, Extent extent, ScratchCache& scratch, cudaStream_t stream);

}  // namespace clatter::backend
