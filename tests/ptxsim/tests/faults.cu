// Programs with one planted fault each. The argument names the one to run; the program prints CUDA's verdict.
#include <cooperative_groups.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>

namespace {

__global__ void store(int* values, int index) { values[index] = 1; }
__global__ void load(int* values) { values[0] = values[1]; }

__global__ void store_shared(int* values, int index) {
  extern __shared__ int shared[];  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables): shared memory
  shared[index] = 1;
  __syncthreads();
  values[0] = shared[0];
}

__global__ void store_local(int* values, int index) {
  volatile int local[16];
  local[index] = 1;
  values[0] = local[index / 2];
}

__global__ void some_wait(int* values, int waiting) {
  if (threadIdx.x < waiting) __syncthreads();
  values[threadIdx.x] = 1;
}

__global__ void some_wait_for_grid(int waiting) {
  if (blockIdx.x < waiting) cooperative_groups::this_grid().sync();
}

__global__ void spin(const volatile int* flag) {
  while (*flag != 1) continue;
}

/// Between warps, with the barrier left out.
__global__ void pass_on(int* values) {
  __shared__ int shared[256];
  shared[threadIdx.x] = threadIdx.x;
  values[threadIdx.x] = shared[(threadIdx.x + 32) % 256];
}

/// Within a warp: a shuffle does not order memory, as __syncwarp does.
__global__ void pass_on_after_shuffle(int* values) {
  __shared__ int shared[32];
  shared[threadIdx.x] = threadIdx.x;
  const unsigned other = __shfl_xor_sync(~0U, threadIdx.x, 1);
  values[threadIdx.x] = shared[other];
}

__global__ void estimate(float* values) { values[0] = __sinf(values[0]); }

void launch_together(int blocks, int waiting) {
  void* arguments[] = {&waiting};
  cudaLaunchCooperativeKernel(some_wait_for_grid, dim3(blocks), dim3(1024), arguments);
}

void print_sum(const int* values, int count) {
  int copy[256];
  long sum = 0;
  cudaMemcpy(copy, values, count * sizeof(int), cudaMemcpyDeviceToHost);
  for (int i = 0; i < count; ++i) sum += static_cast<long>(copy[i]) * (i + 1);
  std::printf("sum %ld\n", sum);
}

void launch_on_a_stream_of_device_0(int* values) {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaSetDevice(1);
  store<<<1, 1, 0, stream>>>(values, 0);
}

void go_on_in_a_child() {
  if (fork() == 0) return;
  wait(nullptr);
  std::_Exit(0);
}

}  // namespace

int main(int /*count*/, char** arguments) {
  constexpr auto shared_limit = cudaFuncAttributeMaxDynamicSharedMemorySize;
  constexpr int kib = 1024;
  int host[257] = {};
  int* values = nullptr;
  cudaMalloc(&values, 256 * sizeof(int));
  const std::map<std::string, std::function<void()>> programs = {
      {"none", [&] { store<<<1, 1>>>(values, 255); }},
      {"past-end", [&] { store<<<1, 1>>>(values, 256); }},
      {"before-start", [&] { store<<<1, 1>>>(values, -1); }},
      {"misaligned", [&] { store<<<1, 1>>>(reinterpret_cast<int*>(reinterpret_cast<char*>(values) + 2), 0); }},
      {"freed", [&] { cudaFree(values), store<<<1, 1>>>(values, 0); }},
      {"freed-twice", [&] { cudaFree(values), cudaFree(values); }},
      {"host-pointer", [&] { store<<<1, 1>>>(host, 0); }},
      {"device-pointer", [&] { *static_cast<volatile int*>(values) = 1; }},
      {"long-copy", [&] { cudaMemcpy(values, host, sizeof(host), cudaMemcpyHostToDevice); }},
      {"past-shared", [&] { store_shared<<<1, 1, 64>>>(values, 16); }},
      {"past-local", [&] { store_local<<<1, 1>>>(values, 16); }},
      {"shared-unasked", [&] { store_shared<<<1, 1, 49 * kib>>>(values, 0); }},
      {"shared-asked",
       [&] {
         cudaFuncSetAttribute(store_shared, shared_limit, 100 * kib), store_shared<<<1, 1, 100 * kib>>>(values, 0);
       }},
      {"empty-grid", [&] { store<<<0, 1>>>(values, 0); }},
      {"divergent-lanes", [&] { some_wait<<<1, 64>>>(values, 7); }},
      {"divergent-warps", [&] { some_wait<<<1, 64>>>(values, 32); }},
      {"divergent-blocks", [&] { launch_together(3, 2); }},
      {"not-cooperative", [&] { some_wait_for_grid<<<2, 32>>>(2); }},
      {"not-resident", [&] { launch_together(2 * 132 + 1, 0); }},
      {"endless", [&] { spin<<<1, 1>>>(values); }},
      {"race", [&] { pass_on<<<1, 256>>>(values), print_sum(values, 256); }},
      {"race-with-shuffle", [&] { pass_on_after_shuffle<<<1, 32>>>(values); }},
      {"other-devices-memory", [&] { cudaSetDevice(1), store<<<1, 1>>>(values, 0); }},
      {"other-devices-stream", [&] { launch_on_a_stream_of_device_0(values); }},
      {"forked", go_on_in_a_child},
      {"unwritten", [&] { load<<<1, 1>>>(values), print_sum(values, 1); }},
      {"unknown-instruction", [&] { estimate<<<1, 1>>>(reinterpret_cast<float*>(values)); }},
  };
  programs.at(arguments[1])();
  const cudaError_t at_once = cudaGetLastError();
  std::printf("verdict %s\n", cudaGetErrorName(at_once != cudaSuccess ? at_once : cudaDeviceSynchronize()));
}
