// Calling CUDA: on the right GPU, and with errors that say what to do.
#pragma once

#include <cuda_runtime_api.h>

#include <new>
#include <string>

namespace clatter::backend {

/// Throws DeviceError unless the call succeeded.
void check(cudaError_t result, const char* doing);
/// On the current device.
void* allocate_bytes(std::size_t bytes, const char* doing);
int attribute_of(cudaDeviceAttr which, int device);

/// The cause of an error, and its cure if there is one. The versions are CUDA's own: 12040 is 12.4.
std::string explain(cudaError_t result, int driver, int toolkit);
/// The same, for this machine's driver and this build's toolkit.
std::string explain(cudaError_t result);

/// Whether this process is a fork of one in which Clatter had started CUDA. No call is safe then.
bool forked_from_cuda();
/// Starts CUDA, if that has not been done, and counts its devices.
cudaError_t start_cuda(int& devices);

/// Makes a GPU the calling thread's current device while it lives, and then gives the caller's own back.
class OnDevice {
 public:
  explicit OnDevice(int device) : OnDevice(device, std::nothrow) { check(result_, "selecting the device"); }
  OnDevice(int device, std::nothrow_t /*tag*/) noexcept;
  OnDevice(const OnDevice&) = delete;
  OnDevice(OnDevice&&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
  OnDevice& operator=(OnDevice&&) = delete;
  ~OnDevice();

  [[nodiscard]] cudaError_t result() const { return result_; }

 private:
  int callers_ = 0;
  bool moved_ = false;
  cudaError_t result_;
};

}  // namespace clatter::backend
