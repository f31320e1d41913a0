// Correct programs, whose answers the host works out for itself. The project's tests run Thrust's kernels.
#include <cooperative_groups.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <numeric>
#include <random>
#include <vector>

namespace {

template <class T>
T* upload(const std::vector<T>& values) {
  T* memory = nullptr;
  cudaMalloc(&memory, values.size() * sizeof(T));
  cudaMemcpy(memory, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
  return memory;
}

template <class T>
bool holds(const T* memory, const std::vector<T>& expected) {
  std::vector<T> found(expected.size());
  return cudaMemcpy(found.data(), memory, found.size() * sizeof(T), cudaMemcpyDeviceToHost) == cudaSuccess &&
         std::memcmp(found.data(), expected.data(), found.size() * sizeof(T)) == 0;
}

constexpr unsigned whole_warp = ~0U;

/// The lowest set bit, and each kind of shuffle and vote. Each has a row of 64 answers.
__global__ void confer(unsigned* rows) {
  const unsigned thread = threadIdx.x;
  const unsigned own = thread * thread;
  unsigned sum = own;
  for (int distance = 4; distance > 0; distance /= 2) sum += __shfl_xor_sync(whole_warp, sum, distance, 8);
  const unsigned answers[] = {static_cast<unsigned>(__ffs(static_cast<int>(own))),
                              sum,
                              __shfl_sync(whole_warp, own, 3, 16),
                              __shfl_up_sync(whole_warp, own, 2),
                              __shfl_down_sync(whole_warp, own, 2),
                              __ballot_sync(whole_warp, thread % 4 == 1),
                              static_cast<unsigned>(__any_sync(whole_warp, thread == 40)),
                              static_cast<unsigned>(__all_sync(whole_warp, thread != 40)),
                              thread % 2 == 0 ? __ballot_sync(0x55555555, true) : 0,
                              __match_any_sync(whole_warp, thread / 4),
                              static_cast<unsigned>(__syncthreads_count(thread < 41)),
                              static_cast<unsigned>(__syncthreads_and(thread < 41)),
                              static_cast<unsigned>(__syncthreads_or(thread == 41))};
  for (const unsigned answer : answers) rows[thread] = answer, rows += 64;
}

__global__ void swap_within_warp(unsigned* values) {
  __shared__ unsigned shared[64];
  shared[threadIdx.x] = values[threadIdx.x];
  __syncwarp();
  values[threadIdx.x] = shared[threadIdx.x ^ 1];
}

bool warps_confer() {
  constexpr unsigned threads = 64;
  std::vector<unsigned> rows(13 * threads);
  unsigned* memory = upload(rows);
  confer<<<1, threads>>>(memory);
  for (unsigned thread = 0; thread < threads; ++thread) {
    const unsigned lane = thread % 32;
    const auto square = [](unsigned of) { return of * of; };
    unsigned sum = 0;
    for (unsigned i = 0; i < 8; ++i) sum += square(thread / 8 * 8 + i);
    const unsigned answers[] = {static_cast<unsigned>(__builtin_ffs(static_cast<int>(square(thread)))),
                                sum,
                                square(thread / 16 * 16 + 3),
                                square(lane < 2 ? thread : thread - 2),
                                square(lane < 30 ? thread + 2 : thread),
                                0x22222222,
                                thread / 32,
                                1 - thread / 32,
                                thread % 2 == 0 ? 0x55555555U : 0,
                                0xfU << lane / 4 * 4,
                                41,
                                0,
                                1};
    for (unsigned row = 0; row < std::size(answers); ++row) rows[row * threads + thread] = answers[row];
  }
  return holds(memory, rows);
}

bool warps_wait() {
  std::vector<unsigned> values(64);
  std::iota(values.begin(), values.end(), 0);
  unsigned* memory = upload(values);
  swap_within_warp<<<1, 64>>>(memory);
  for (unsigned& value : values) value ^= 1;
  return holds(memory, values);
}

__global__ void pass_round(int* values, int rounds) {
  const auto grid = cooperative_groups::this_grid();
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  for (int round = 0; round < rounds; ++round) {
    const int next = values[(thread + 100) % (gridDim.x * blockDim.x)];
    grid.sync();
    values[thread] = next;
    grid.sync();
  }
}

bool grid_waits() {
  std::vector<int> values(4 * 96);
  std::iota(values.begin(), values.end(), 0);
  const int* memory = upload(values);
  int rounds = 3;
  void* arguments[] = {static_cast<void*>(&memory), &rounds};
  cudaLaunchCooperativeKernel(pass_round, dim3(4), dim3(96), arguments);
  std::ranges::rotate(values, values.begin() + 300);
  return holds(memory, values);
}

struct Mixed {
  float single;
  int whole;
  double twice;
};

// A call that is not inlined, an array in local memory, and loops that diverge.
__host__ __device__ __noinline__ Mixed mix(Mixed in) {
  float table[17];
  for (int i = 0; i < 17; ++i) table[i] = in.single / static_cast<float>(i + 3);
  for (int i = 0; i < (in.whole & 7); ++i) in.single = sqrtf(fabsf(in.single * table[(in.whole + i) & 15] - 0.1F));
  in.twice = sqrt(fabs(in.twice)) / (in.single + 1.5) + floor(in.twice) + static_cast<float>(in.twice * 1e-41);
  in.whole = in.whole / 7 + in.whole % (3 + (in.whole & 3)) + (in.whole >> 5) + static_cast<int>(in.twice);
  return in;
}

__global__ void mix_all(Mixed* values) { values[threadIdx.x] = mix(values[threadIdx.x]); }

bool calculates() {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> real(-1000, 1000);
  std::vector<Mixed> values(1000);
  for (Mixed& value : values) value = {static_cast<float>(real(random)), static_cast<int>(random()) / 2, real(random)};
  Mixed* memory = upload(values);
  mix_all<<<1, 1000>>>(memory);
  std::ranges::transform(values, values.begin(), mix);
  return holds(memory, values);
}

}  // namespace

int main() {
  const std::pair<const char*, bool> results[] = {{"arithmetic", calculates()},
                                                  {"grid barrier", grid_waits()},
                                                  {"shuffles and votes", warps_confer()},
                                                  {"warp barrier", warps_wait()}};
  for (const auto& [name, right] : results) std::printf("%s: %s\n", name, right ? "right" : "WRONG");
  return std::ranges::all_of(results, [](const auto& result) { return result.second; }) ? 0 : 1;
}
