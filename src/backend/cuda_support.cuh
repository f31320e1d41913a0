// What the two CUDA files share.
#pragma once

#include <cuda_runtime.h>

#include <memory>
#include <string>

#include "backend/backend.hpp"
#include "clatter/errors.hpp"

namespace clatter::backend {

inline void check(cudaError_t result, const char* doing) {
  if (result == cudaSuccess) return;
  static_cast<void>(cudaGetLastError());  // or the next launch would report it again
  throw DeviceError(std::string("CUDA failed while ") + doing + ": " + cudaGetErrorString(result) +
                    ". The cpu back end gives the same results.");
}

/// cudaFree waits for the device, so work in flight never loses its memory. Its error has nowhere to go here,
/// and a lasting one shows at the next call.
struct CudaFree {
  void operator()(void* memory) const noexcept { static_cast<void>(cudaFree(memory)); }
};

/// Device::launch_frames, on the current device.
void run_frames(const kernels::State* states, kernels::Control* mailboxes, int count, std::size_t loop_bytes,
                cudaStream_t stream);

/// CUB's sort and scan, with scratch memory that is kept from call to call.
/// They run at capacity, since the count is on the device; what lies beyond it is filled with neutral values first.
class CudaPrimitives {
 public:
  void sort(kernels::Key* keys, kernels::Key* sorted, Extent extent, cudaStream_t stream);
  void scan(int* values, int* sums, Extent extent, cudaStream_t stream);

 private:
  void* scratch(std::size_t bytes);

  std::unique_ptr<void, CudaFree> scratch_;
  std::size_t scratch_bytes_ = 0;
};

}  // namespace clatter::backend
