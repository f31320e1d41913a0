// The runtime API: the device, and errors.
#include <climits>
#include <string_view>
#include <utility>

#include "context.hpp"
#include "program.hpp"
#include "settings.hpp"

namespace ptxsim {
namespace {

void require_device(int device) {
  require(device >= 0 && device < std::ssize(settings().devices), cudaErrorInvalidDevice, "there is no such device");
}

int attribute(cudaDeviceAttr which, const Profile& device) {
  switch (which) {
    case cudaDevAttrCooperativeLaunch:
      return 1;
    case cudaDevAttrMultiProcessorCount:
      return device.processors;
    case cudaDevAttrComputeCapabilityMajor:
      return device.capability / 10;
    case cudaDevAttrComputeCapabilityMinor:
      return device.capability % 10;
    case cudaDevAttrMaxSharedMemoryPerBlock:
      return default_shared_limit;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin:
      return device.shared_per_block;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor:
      return device.shared_per_processor;
    case cudaDevAttrMaxThreadsPerBlock:
      return most_block_threads;
    case cudaDevAttrMaxThreadsPerMultiProcessor:
      return device.threads_per_processor;
    case cudaDevAttrMaxGridDimX:
      return INT_MAX;
    case cudaDevAttrWarpSize:
      return warp_size;
    default:
      give_up("unknown device attribute ", which);
  }
}

struct ErrorWords {
  cudaError_t code;
  const char* name;
  const char* meaning;
};

#define WORDS(code, meaning) \
  ErrorWords { code, #code, meaning }
const ErrorWords& words_for(cudaError_t code) {
  static constexpr ErrorWords known[] = {
      WORDS(cudaErrorUnknown, "unknown error"),
      WORDS(cudaSuccess, "no error"),
      WORDS(cudaErrorInvalidValue, "invalid argument"),
      WORDS(cudaErrorMemoryAllocation, "out of memory"),
      WORDS(cudaErrorInitializationError, "initialization error"),
      WORDS(cudaErrorInsufficientDriver, "CUDA driver version is insufficient for CUDA runtime version"),
      WORDS(cudaErrorInvalidConfiguration, "invalid configuration argument"),
      WORDS(cudaErrorInvalidDeviceFunction, "invalid device function"),
      WORDS(cudaErrorInvalidDevice, "invalid device ordinal"),
      WORDS(cudaErrorNoKernelImageForDevice, "no kernel image is available for execution on the device"),
      WORDS(cudaErrorInvalidResourceHandle, "invalid resource handle"),
      WORDS(cudaErrorNotReady, "device not ready"),
      WORDS(cudaErrorIllegalAddress, "an illegal memory access was encountered"),
      WORDS(cudaErrorLaunchOutOfResources, "too many resources requested for launch"),
      WORDS(cudaErrorLaunchTimeout, "the launch timed out and was terminated"),
      WORDS(cudaErrorIllegalInstruction, "an illegal instruction was encountered"),
      WORDS(cudaErrorMisalignedAddress, "misaligned address"),
      WORDS(cudaErrorInvalidAddressSpace, "operation not supported on global/shared address space"),
      WORDS(cudaErrorLaunchFailure, "unspecified launch failure"),
      WORDS(cudaErrorCooperativeLaunchTooLarge, "too many blocks in cooperative launch"),
      WORDS(cudaErrorNotSupported, "operation not supported"),
  };
  for (const ErrorWords& words : known) {
    if (words.code == code) return words;
  }
  return known[0];
}
#undef WORDS

cudaError_t no_graphics() { return last_error() = cudaErrorNotSupported; }

}  // namespace

extern "C" {

const char* cudaGetErrorName(cudaError_t code) { return words_for(code).name; }
const char* cudaGetErrorString(cudaError_t code) { return words_for(code).meaning; }
cudaError_t cudaPeekAtLastError() { return last_error(); }
cudaError_t cudaGetLastError() { return std::exchange(last_error(), context().sticky); }

cudaError_t cudaDriverGetVersion(int* version) {
  *version = settings().driver;
  return cudaSuccess;
}
cudaError_t cudaGetDeviceCount(int* count) {
  return entry_point([&] { *count = static_cast<int>(settings().devices.size()); });
}
cudaError_t cudaGetDevice(int* device) {
  return entry_point([&] { *device = current_device(); });
}
cudaError_t cudaSetDevice(int device) {
  return entry_point([&] {
    require_device(device);
    context().devices_used.insert(current_device() = device);
  });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr which, int device) {
  return entry_point([&] {
    require_device(device);
    *value = attribute(which, settings().devices[device]);
  });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return entry_point([&] {
    require_device(device);
    *properties = {};
    const Profile& profile = settings().devices[device];
    std::string_view(profile.name).copy(&properties->name[0], sizeof(properties->name) - 1);
    properties->totalGlobalMem = profile.memory;
    properties->major = attribute(cudaDevAttrComputeCapabilityMajor, profile);
    properties->minor = attribute(cudaDevAttrComputeCapabilityMinor, profile);
    properties->multiProcessorCount = profile.processors;
    properties->warpSize = warp_size;
  });
}

// Sharing with OpenGL is refused, as it is under WSL2.
cudaError_t cudaGLGetDevices(unsigned*, int*, unsigned, int) { return no_graphics(); }
cudaError_t cudaGraphicsGLRegisterBuffer(cudaGraphicsResource_t*, unsigned, unsigned) { return no_graphics(); }
cudaError_t cudaGraphicsUnregisterResource(cudaGraphicsResource_t) { return no_graphics(); }
cudaError_t cudaGraphicsMapResources(int, cudaGraphicsResource_t*, cudaStream_t) { return no_graphics(); }
cudaError_t cudaGraphicsUnmapResources(int, cudaGraphicsResource_t*, cudaStream_t) { return no_graphics(); }
cudaError_t cudaGraphicsResourceGetMappedPointer(void**, size_t*, cudaGraphicsResource_t) { return no_graphics(); }

}  // extern "C"

}  // namespace ptxsim
