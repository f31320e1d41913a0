// The runtime API: kernels. The names with two underscores are those that nvcc's generated code calls.
#include <utility>

#include "context.hpp"
#include "launch.hpp"
#include "module.hpp"
#include "report.hpp"
#include "settings.hpp"

namespace ptxsim {
namespace {

struct Registered {
  std::string name;
  std::map<int, std::unique_ptr<Kernel>> kernels;  // by device, loaded when it is first needed
};

std::map<const void*, Registered>& registered() {
  static auto* const only = new std::map<const void*, Registered>;
  return *only;
}

Kernel& kernel_at(const void* stub) {
  const auto found = registered().find(stub);
  require(found != registered().end(), cudaErrorInvalidDeviceFunction, "that is not a kernel");
  context().devices_used.insert(current_device());
  std::unique_ptr<Kernel>& kernel = found->second.kernels[current_device()];
  if (!kernel) kernel = load_kernel(found->second.name);
  require(kernel != nullptr, cudaErrorNoKernelImageForDevice, "all of the build's PTX is for newer devices");
  return *kernel;
}

void check_shape(const Kernel& kernel, const Shape& shape) {
  const auto within = [](dim3 size, dim3 most) {
    return size.x - 1 < most.x && size.y - 1 < most.y && size.z - 1 < most.z;
  };
  require(within(shape.grid, {INT_MAX, 65535, 65535}) && within(shape.block, {1024, 1024, 64}) &&
              shape.threads() <= most_block_threads,
          cudaErrorInvalidConfiguration, "the grid or the block is empty or too large");
  require(shape.threads() <= kernel.most_threads, cudaErrorInvalidValue,
          "the block exceeds the kernel's launch bounds");
  require(kernel.parameter_bytes <= most_parameter_bytes, cudaErrorInvalidValue, "the parameters are too large");
  require(std::cmp_less_equal(shape.dynamic_shared, kernel.dynamic_shared_limit), cudaErrorInvalidValue,
          "more dynamic shared memory than the kernel has asked for");
  const unsigned resident = occupancy(kernel, shape.threads(), shape.dynamic_shared) * current_profile().processors;
  require(resident > 0, cudaErrorLaunchOutOfResources, "a block needs more registers than a processor has");
  require(!shape.cooperative || shape.blocks() <= resident, cudaErrorCooperativeLaunchTooLarge,
          "the blocks cannot all be resident");
}

cudaError_t launch(const void* stub, const Shape& shape, void** arguments, cudaStream_t stream) {
  return entry_point([&] {
    Kernel& kernel = kernel_at(stub);
    check_shape(kernel, shape);
    require(context().stream(stream).device == current_device(), cudaErrorInvalidResourceHandle,
            "the stream is another device's");
    ++context().stream(stream).queued;
    if (context().pending != cudaSuccess) return;
    try {
      Launch(kernel, shape, arguments).run();
    } catch (const Fault& fault) {
      std::fprintf(stderr, "ptxsim: %s in %s: %s\n", cudaGetErrorName(fault.code), short_name(kernel.name).c_str(),
                   fault.what.c_str());
      context().pending = fault.code;
    }
  });
}

struct Configuration {
  dim3 grid, block;
  size_t shared;
  cudaStream_t stream;
};

std::vector<Configuration>& configurations() {
  thread_local std::vector<Configuration> pushed;
  return pushed;
}

}  // namespace

extern "C" {

void** __cudaRegisterFatBinary(void* binary) { return static_cast<void**>(binary); }
void __cudaRegisterFatBinaryEnd(void**) {}
void __cudaUnregisterFatBinary(void**) {}
char __cudaInitModule(void**) { return 1; }
void __cudaRegisterVar(void**, char*, char*, const char*, int, size_t, int, int) {}
void __cudaRegisterFunction(void**, const char* stub, char*, const char* name, int, uint3*, uint3*, dim3*, dim3*,
                            int*) {
  registered()[stub].name = name;
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream) {
  configurations().push_back({grid, block, shared, stream});
  return 0;
}
cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared, cudaStream_t* stream) {
  const Configuration& last = configurations().back();
  std::tie(*grid, *block, *shared, *stream) = std::tie(last.grid, last.block, last.shared, last.stream);
  configurations().pop_back();
  return cudaSuccess;
}
// A kernel's handle is its stub. CUDA 12.0 has no cudaKernel_t to call it by.
cudaError_t __cudaGetKernel(const void** handle, const void* stub) {
  *handle = stub;
  return cudaSuccess;
}
cudaError_t __cudaLaunchKernel(const void* stub, dim3 grid, dim3 block, void** arguments, size_t shared,
                               cudaStream_t stream) {
  return launch(stub, {grid, block, shared, false}, arguments, stream);
}

cudaError_t cudaLaunchKernel(const void* stub, dim3 grid, dim3 block, void** arguments, size_t shared,
                             cudaStream_t stream) {
  return launch(stub, {grid, block, shared, false}, arguments, stream);
}
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* stub, void** arguments) {
  if (config->numAttrs > 0) give_up("a launch with attributes");
  return cudaLaunchKernel(stub, config->gridDim, config->blockDim, arguments, config->dynamicSmemBytes, config->stream);
}
cudaError_t cudaLaunchCooperativeKernel(const void* stub, dim3 grid, dim3 block, void** arguments, size_t shared,
                                        cudaStream_t stream) {
  return launch(stub, {grid, block, shared, true}, arguments, stream);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* stub) {
  return entry_point([&] {
    const Kernel& kernel = kernel_at(stub);
    *attributes = {};
    attributes->sharedSizeBytes = kernel.static_shared;
    attributes->localSizeBytes = kernel.entry->deepest_frame_bytes;
    attributes->maxThreadsPerBlock = kernel.most_threads;
    attributes->numRegs = kernel.registers;
    attributes->ptxVersion = kernel.target;
    attributes->binaryVersion = current_profile().capability;
    attributes->maxDynamicSharedSizeBytes = kernel.dynamic_shared_limit;
  });
}

cudaError_t cudaFuncSetAttribute(const void* stub, cudaFuncAttribute which, int value) {
  return entry_point([&] {
    Kernel& kernel = kernel_at(stub);
    if (which == cudaFuncAttributePreferredSharedMemoryCarveout) return;
    if (which != cudaFuncAttributeMaxDynamicSharedMemorySize) give_up("unknown kernel attribute ", which);
    require(value >= 0 && value <= current_profile().shared_per_block - kernel.static_shared, cudaErrorInvalidValue,
            "more shared memory than a block may have");
    kernel.dynamic_shared_limit = value;
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* stub, int threads, size_t shared) {
  return entry_point([&] { *blocks = occupancy(kernel_at(stub), threads, shared); });
}
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* stub, int threads,
                                                                   size_t shared, unsigned /*flags*/) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, stub, threads, shared);
}

}  // extern "C"

}  // namespace ptxsim
