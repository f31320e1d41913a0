// Sort and scan. CUB takes long to compile, so it has this file to itself.
#include <algorithm>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "backend/cuda_support.cuh"

namespace clatter::backend {
namespace {

template <class T>
__global__ void fill_beyond(T* values, Extent extent, T value) {
  const auto i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i >= *extent.count && i < extent.capacity) values[i] = value;
}

template <class T>
void pad(T* values, Extent extent, T value, cudaStream_t stream) {
  fill_beyond<<<(extent.capacity + block_threads - 1) / block_threads, block_threads, 0, stream>>>(values, extent,
                                                                                                   value);
  check(cudaGetLastError(), "padding an array");
}

}  // namespace

void* CudaPrimitives::scratch(std::size_t bytes) {
  bytes = std::max<std::size_t>(bytes, 1);  // to CUB, a null pointer asks for the size
  if (bytes > scratch_bytes_) {
    void* memory = nullptr;
    check(cudaMalloc(&memory, bytes), "allocating scratch memory");
    scratch_.reset(memory);
    scratch_bytes_ = bytes;
  }
  return scratch_.get();
}

void CudaPrimitives::sort(kernels::Key* keys, kernels::Key* sorted, Extent extent, cudaStream_t stream) {
  if (extent.capacity == 0) return;
  pad(keys, extent, ~kernels::Key{0}, stream);
  constexpr int key_bits = 64;
  std::size_t bytes = 0;
  check(cub::DeviceRadixSort::SortKeys(nullptr, bytes, keys, sorted, extent.capacity, 0, key_bits, stream),
        "sizing a sort");
  void* memory = scratch(bytes);
  check(cub::DeviceRadixSort::SortKeys(memory, bytes, keys, sorted, extent.capacity, 0, key_bits, stream), "sorting");
}

void CudaPrimitives::scan(int* values, int* sums, Extent extent, cudaStream_t stream) {
  if (extent.capacity == 0) return;
  pad(values, extent, 0, stream);
  std::size_t bytes = 0;
  check(cub::DeviceScan::ExclusiveSum(nullptr, bytes, values, sums, extent.capacity, stream), "sizing a scan");
  void* memory = scratch(bytes);
  check(cub::DeviceScan::ExclusiveSum(memory, bytes, values, sums, extent.capacity, stream), "scanning");
}

}  // namespace clatter::backend
