#include "backend/cuda_calls.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>

#include "clatter/errors.hpp"

namespace clatter::backend {
namespace {

/// The process in which CUDA was started, or 0.
std::atomic<pid_t>& starter() {
  static std::atomic<pid_t> process = 0;
  return process;
}

std::string release(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

}  // namespace

bool forked_from_cuda() { return starter() != 0 && starter() != getpid(); }

cudaError_t start_cuda(int& devices) {
  if (forked_from_cuda()) return cudaErrorInitializationError;
  const cudaError_t result = cudaGetDeviceCount(&devices);
  if (result == cudaSuccess) starter() = getpid();
  return result;
}

std::string explain(cudaError_t result, int driver, int toolkit) {
  const std::string old_driver =
      fmt::format("the NVIDIA driver is for CUDA {}, and this build was made with {}; update the driver, or ",
                  release(driver), release(toolkit));
  switch (result) {
    case cudaErrorInsufficientDriver:
    case cudaErrorCallRequiresNewerDriver:
      if (driver == 0) return "no NVIDIA driver is installed";
      return old_driver + fmt::format("build with a CUDA Toolkit no newer than {}", release(driver));
    case cudaErrorUnsupportedPtxVersion:  // within a major release, an older driver still runs machine code
      return old_driver + "build with -DCMAKE_CUDA_ARCHITECTURES=native, so that the driver has nothing to compile";
    case cudaErrorNoKernelImageForDevice:
      return "this build has no kernels for that card; build with -DCMAKE_CUDA_ARCHITECTURES=native, and a CUDA "
             "Toolkit that knows the card";
    case cudaErrorInitializationError:  // another library may have started it, which forked_from_cuda cannot know
      return fmt::format(
          "{} forked from one that had started CUDA, which does not survive a fork; start workers with \"spawn\", or "
          "fork before anything uses CUDA",
          forked_from_cuda() ? "this process was" : "CUDA does not start, most likely as this process was");
    default:
      return fmt::format("{} ({})", cudaGetErrorString(result), cudaGetErrorName(result));
  }
}

std::string explain(cudaError_t result) {
  int driver = 0;  // stays zero when there is none
  if (!forked_from_cuda()) static_cast<void>(cudaDriverGetVersion(&driver));
  return explain(result, driver, CUDART_VERSION);
}

void check(cudaError_t result, const char* doing) {
  if (result == cudaSuccess) return;
  static_cast<void>(cudaGetLastError());  // or the next launch would report it again
  throw DeviceError(
      fmt::format("CUDA failed while {}: {}. The cpu back end gives the same results.", doing, explain(result)));
}

void* allocate_bytes(std::size_t bytes, const char* doing) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes), doing);
  return memory;
}

int attribute_of(cudaDeviceAttr which, int device) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, device), "asking about the device");
  return value;
}

OnDevice::OnDevice(int device, std::nothrow_t /*tag*/) noexcept
    : result_(forked_from_cuda() ? cudaErrorInitializationError : cudaGetDevice(&callers_)) {
  if (result_ != cudaSuccess || callers_ == device) return;
  result_ = cudaSetDevice(device);
  moved_ = true;
}

OnDevice::~OnDevice() {
  if (moved_ && cudaSetDevice(callers_) != cudaSuccess) static_cast<void>(cudaGetLastError());
}

}  // namespace clatter::backend
