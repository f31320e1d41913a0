// Every call that joins CUDA and OpenGL.
#include <cuda_gl_interop.h>
#include <cuda_runtime_api.h>

#include <algorithm>
#include <array>

#include "backend/cuda_calls.hpp"
#include "clatter/errors.hpp"
#include "render/interop.hpp"

namespace clatter::render {
namespace {

using backend::OnDevice;

void check(cudaError_t result, const char* call) {
  if (result == cudaSuccess) return;
  static_cast<void>(cudaGetLastError());  // so that the engine's next call does not take it for its own
  throw DeviceError(std::string(call) + " was refused: " + cudaGetErrorString(result));
}

class CudaInterop final : public Interop {
 public:
  explicit CudaInterop(int device) : device_(device) {}

  void* register_buffer(unsigned buffer) override {
    const OnDevice on(device_);
    cudaGraphicsResource_t resource = nullptr;
    check(cudaGraphicsGLRegisterBuffer(&resource, buffer, cudaGraphicsRegisterFlagsWriteDiscard), "sharing a buffer");
    return resource;
  }

  void unregister_buffer(void* resource) noexcept override {
    const OnDevice on(device_, std::nothrow);
    if (cudaGraphicsUnregisterResource(static_cast<cudaGraphicsResource_t>(resource)) != cudaSuccess)
      static_cast<void>(cudaGetLastError());
  }

  std::span<std::byte> map(void* resource) override {
    const OnDevice on(device_);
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
    const OnDevice on(device_);
    auto* handle = static_cast<cudaGraphicsResource_t>(resource);
    check(cudaGraphicsUnmapResources(1, &handle, nullptr), "unmapping a buffer");
  }

 private:
  int device_;
};

}  // namespace

std::unique_ptr<Interop> open_cuda_interop(int device) {
  const OnDevice on(device);
  std::array<int, 16> devices{};
  unsigned count = 0;
  check(cudaGLGetDevices(&count, devices.data(), devices.size(), cudaGLDeviceListAll), "finding the GPU that draws");
  if (std::ranges::count(std::span(devices).first(std::min<std::size_t>(count, devices.size())), device) == 0) {
    throw DeviceError("the world is on device " + std::to_string(device) + " and device " + std::to_string(devices[0]) +
                      " draws the picture; choose that one with --device");
  }
  return std::make_unique<CudaInterop>(device);
}

}  // namespace clatter::render
