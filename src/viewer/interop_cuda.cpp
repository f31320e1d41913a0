// Every call that joins CUDA and OpenGL.
#include <cuda_gl_interop.h>
#include <cuda_runtime_api.h>

#include <algorithm>
#include <array>

#include "clatter/errors.hpp"
#include "viewer/interop.hpp"

namespace clatter::viewer {
namespace {

constexpr int engine_device = 0;

void check(cudaError_t result, const char* call) {
  if (result == cudaSuccess) return;
  static_cast<void>(cudaGetLastError());  // so that the engine's next call does not take it for its own
  throw DeviceError(std::string(call) + " was refused: " + cudaGetErrorString(result));
}

class CudaInterop final : public Interop {
 public:
  void* enrol(unsigned buffer) override {
    cudaGraphicsResource_t resource = nullptr;
    check(cudaGraphicsGLRegisterBuffer(&resource, buffer, cudaGraphicsRegisterFlagsWriteDiscard), "sharing a buffer");
    return resource;
  }

  void withdraw(void* resource) noexcept override {
    if (cudaGraphicsUnregisterResource(static_cast<cudaGraphicsResource_t>(resource)) != cudaSuccess)
      static_cast<void>(cudaGetLastError());
  }

  std::span<std::byte> map(void* resource) override {
    auto* handle = static_cast<cudaGraphicsResource_t>(resource);
    check(cudaGraphicsMapResources(1, &handle, nullptr), "mapping a buffer");
    void* memory = nullptr;
    std::size_t bytes = 0;
    cudaError_t result = cudaGraphicsResourceGetMappedPointer(&memory, &bytes, handle);
    // Mapping orders earlier drawing before later work in its own stream only, and the engine has another.
    if (result == cudaSuccess) result = cudaStreamSynchronize(nullptr);
    if (result != cudaSuccess) unmap(resource);
    check(result, "finding a mapped buffer");
    return {static_cast<std::byte*>(memory), bytes};
  }

  void unmap(void* resource) override {
    auto* handle = static_cast<cudaGraphicsResource_t>(resource);
    check(cudaGraphicsUnmapResources(1, &handle, nullptr), "unmapping a buffer");
  }
};

}  // namespace

std::unique_ptr<Interop> open_cuda_interop() {
  std::array<int, 16> devices{};
  unsigned count = 0;
  check(cudaGLGetDevices(&count, devices.data(), devices.size(), cudaGLDeviceListAll), "finding the GPU that draws");
  if (std::ranges::count(std::span(devices).first(std::min<std::size_t>(count, devices.size())), engine_device) == 0) {
    throw DeviceError("another GPU draws the picture; choose it with CUDA_VISIBLE_DEVICES");
  }
  check(cudaSetDevice(engine_device), "selecting the GPU");
  return std::make_unique<CudaInterop>();
}

}  // namespace clatter::viewer
