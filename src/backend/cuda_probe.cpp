// Whether a GPU can be used, and why not.
#include <fmt/format.h>

#include <map>
#include <mutex>

#include "backend/cuda_support.cuh"

namespace clatter::backend {
namespace {

BackendInfo refusal(cudaError_t result, const std::string& where = "") {
  if (!forked_from_cuda()) static_cast<void>(cudaGetLastError());
  return {Backend::cuda, false, where + explain(result)};
}

BackendInfo try_device(int device, int count) {
  cudaDeviceProp properties{};
  cudaError_t result = cudaGetDeviceProperties(&properties, device);
  if (result != cudaSuccess) return refusal(result);
  const std::string name = fmt::format("{}{}, compute capability {}.{}",
                                       count > 1 ? fmt::format("device {} of 0 to {}: ", device, count - 1) : "",
                                       &properties.name[0], properties.major, properties.minor);
  const OnDevice on(device, std::nothrow);
  result = on.result() == cudaSuccess ? load_kernels() : on.result();
  if (result != cudaSuccess) return refusal(result, "on " + name + ", ");
  constexpr unsigned mebibyte_bits = 20;
  return {Backend::cuda, true, fmt::format("{}, {} MiB", name, properties.totalGlobalMem >> mebibyte_bits)};
}

}  // namespace

BackendInfo probe_cuda(int device) {
  int count = 0;
  cudaError_t result = start_cuda(count);
  if (result == cudaSuccess && device == current_device) result = cudaGetDevice(&device);
  if (result != cudaSuccess) return refusal(result);
  if (device >= count) {
    return {Backend::cuda, false, fmt::format("there is no device {}; CUDA sees {}, numbered from 0", device, count)};
  }

  // Asking takes milliseconds, and every new world asks. A refusal is not kept: the card may only be busy.
  static std::mutex lock;
  static std::map<int, BackendInfo> usable;
  const std::scoped_lock held(lock);
  if (const auto known = usable.find(device); known != usable.end()) return known->second;
  BackendInfo info = try_device(device, count);
  if (info.available) usable.emplace(device, info);
  return info;
}

}  // namespace clatter::backend
