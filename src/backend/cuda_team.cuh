// The threads of a launch, as a team.
#pragma once

#include <cooperative_groups.h>

#include "backend/team_shapes.hpp"
#include "kernels/core/crew.hpp"
#include "kernels/core/strided_sum.hpp"
#include "kernels/core/team.hpp"
#include "kernels/data/control.hpp"

namespace clatter::backend {

/// The eight threads that take one list of particles, a tile at a time. So a warp takes four lists, and is nearly
/// full even when they are short.
struct ThreadGroup {
  static constexpr unsigned width = kernels::tile_width;
  unsigned lane = threadIdx.x % width;
  unsigned members = ((1U << width) - 1) << (threadIdx.x % warpSize - lane);

  template <class Value, class Visit, class Finish>
  __device__ __forceinline__ void sift(float* least, int tiles, float limit, const Value& value, const Visit& visit,
                                       const Finish& finish) const {
    int count = 0;
    float least_of_all = kernels::runaway;
    // Each thread keeps one tile in eight, so that finding the next takes one vote.
    for (int first = 0; first < tiles; first += width) {
      const auto kept = static_cast<int>(first + lane);
      float own_least = kept < tiles ? least[kept] : kernels::runaway;
      for (unsigned due = vote(own_least < limit); due != 0; due &= due - 1) {
        const int tile = first + __ffs(static_cast<int>(due)) - 1;
        const auto index = static_cast<int>(tile * width + lane);
        const float own = value(kernels::Slot<float>(index));
        const unsigned chosen = vote(own < limit && own >= 0);
        if ((chosen >> lane) % 2 == 1) visit(index, count + __popc(chosen & ((1U << lane) - 1)));
        count += __popc(chosen);
        const float above = least_of(own < limit ? kernels::runaway : own);
        if (tile == kept) least[kept] = own_least = above;
      }
      least_of_all = kernels::lesser(own_least, least_of_all);
    }
    least_of_all = least_of(least_of_all);
    __syncwarp(members);  // `finish` may write what the others have read
    if (lane == 0) finish(count, least_of_all);
  }

  template <class Prepare, class Visit, class Finish>
  __device__ __forceinline__ void sum(int tiles, const Prepare& prepare, const Visit& visit,
                                      const Finish& finish) const {
    kernels::ParticleTotals<float> totals;
    for (int tile = 0; tile < tiles; ++tile) {
      const kernels::Slot<float> at(static_cast<int>(tile * width + lane));
      totals.add(visit(at, prepare(at)));
    }
    for (int half = width / 2; half > 0; half /= 2) {
      totals = totals.changed(
          [&](float own, const auto& combine) { return combine(own, __shfl_xor_sync(members, own, half)); });
    }
    if (lane == 0) finish(totals);
  }

 private:
  /// A bit for each of the group's lanes.
  __device__ __forceinline__ unsigned vote(bool set) const {
    return (__ballot_sync(members, static_cast<int>(set)) & members) >> (threadIdx.x % warpSize - lane);
  }
  __device__ __forceinline__ float least_of(float value) const {
    for (int half = width / 2; half > 0; half /= 2)
      value = kernels::lesser(value, __shfl_xor_sync(members, value, half));
    return value;
  }
};

/// A warp, with the members of kernels::SoloCrew.
struct WarpCrew {
  static constexpr int size = kernels::crew_size;
  static constexpr unsigned members = ~0U;

  template <class Visit>
  __device__ __forceinline__ void each(int count, const Visit& visit) const {
    __syncwarp();
    for (int i = lane(); i < count; i += size) visit(i);
    __syncwarp();
  }

  template <class Visit>
  __device__ __forceinline__ auto once(const Visit& visit) const {
    decltype(visit()) result{};
    each(1, [&](int /*i*/) { result = visit(); });
    return __shfl_sync(members, result, 0);
  }

  template <class Find, class Put>
  __device__ __forceinline__ int deal(int count, const Find& find, const Put& put) const {
    int dealt = 0;
    __syncwarp();
    for (int first = 0; first < count; first += size) {
      decltype(find(0)) item{};
      if (first + lane() < count) item = find(first + lane());
      int through = item.places;  // of this lane and those before it
      for (int step = 1; step < size; step *= 2) {
        const int before = __shfl_up_sync(members, through, step);
        through += lane() >= step ? before : 0;
      }
      if (item.places > 0) put(dealt + through - item.places, item);
      dealt += __shfl_sync(members, through, size - 1);
    }
    __syncwarp();
    return dealt;
  }

  template <class Sum, class Visit>
  __device__ __forceinline__ Sum sum(int count, const Visit& visit) const {
    Sum own;
    each(count, [&](int i) { visit(i, own); });
    for (int half = size / 2; half > 0; half /= 2)
      own.add(shuffled(own, [&](unsigned word) { return __shfl_down_sync(members, word, half); }));
    return shuffled(own, [](unsigned word) { return __shfl_sync(members, word, 0); });
  }

 private:
  __device__ __forceinline__ static int lane() { return static_cast<int>(threadIdx.x % size); }

  template <class Record, class Shuffle>
  __device__ __forceinline__ static Record shuffled(const Record& record, const Shuffle& shuffle) {
    auto words = std::bit_cast<std::array<unsigned, sizeof(Record) / sizeof(unsigned)>>(record);
    for (unsigned& word : words) word = shuffle(word);
    return std::bit_cast<Record>(words);
  }
};

/// The whole grid, or each block by itself.
///
/// Neighbouring warps of a loop are on different blocks, so that a short loop has all the processors' caches and links.
class CudaTeam {
 public:
  /// `workspaces` has one for each thread of the launch. `blocks` is 1, or those of a cooperative grid.
  __device__ __forceinline__ CudaTeam(void* workspaces, unsigned blocks)
      : workspaces_(workspaces), blocks_(static_cast<int>(blocks)) {}

  __device__ __forceinline__ void barrier() const {
    if (blocks_ == 1) {
      __syncthreads();
    } else {
      cooperative_groups::this_grid().sync();
    }
  }
  __device__ __forceinline__ bool diverges(int count) const { return count > warps() * WarpCrew::size; }
  __device__ __forceinline__ bool narrow_for(int count) {
    if (blocks_ == 1 || count > most_for_one_block) return true;
    blocks_ = 1;
    narrowed_ = true;
    return blockIdx.x == 0;
  }
  __device__ __forceinline__ void widen() {
    if (!narrowed_) return;
    narrowed_ = false;
    blocks_ = static_cast<int>(gridDim.x);
    barrier();
  }

  template <class Visit>
  __device__ __forceinline__ void for_each(int count, const Visit& visit) {
    deal(count, WarpCrew::size, visit);
  }
  /// Heavy elements branch, and a warp takes its lanes' branches one after another. So if there are warps to spare,
  /// each takes as few elements as it can.
  template <class Visit>
  __device__ __forceinline__ void for_each(int count, kernels::Cost cost, const Visit& visit) {
    const bool thinly = cost == kernels::Cost::heavy && count < warps() * WarpCrew::size;
    deal(count, thinly ? (count + warps() - 1) / warps() : WarpCrew::size, visit);
  }
  template <class Workspace, class Visit>
  __device__ __forceinline__ void for_each_with(int count, const Visit& visit) {
    for_each(count, kernels::Cost::heavy,
             [&](int i) { visit(i, static_cast<Workspace*>(workspaces_)[blockIdx.x * blockDim.x + threadIdx.x]); });
  }
  template <class Visit>
  __device__ __forceinline__ void for_crews(int count, kernels::Cost /*cost*/, const Visit& visit) {
    for (int i = warp(); i < count; i += warps()) visit(WarpCrew(), i);
    barrier();
  }
  /// A crew's workspace takes the place of those of its threads, which are `Own`.
  template <class Workspace, class Own, class Visit>
  __device__ __forceinline__ void for_crews_with(int count, const Visit& visit) {
    static_assert(sizeof(Workspace) <= WarpCrew::size * sizeof(Own));
    Own* const first =
        static_cast<Own*>(workspaces_) + (blockIdx.x * blockDim.x + threadIdx.x) / WarpCrew::size * WarpCrew::size;
    for_crews(count, kernels::Cost::heavy,
              [&](const WarpCrew& crew, int i) { visit(crew, i, *reinterpret_cast<Workspace*>(first)); });
  }
  template <class Pass, class Access>
  __device__ __forceinline__ void for_lanes(int count, Access s, const kernels::SubstepParams& params) {
    for_each(kernels::tiles_for(count) * kernels::tile_width, [&](int i) { Pass::template run<float>(s, params, i); });
  }
  template <class Pass, class Access>
  __device__ __forceinline__ void for_lists(int first, int last, Access s, const kernels::SubstepParams& params) {
    for_each((last - first) * kernels::tile_width,
             [&](int i) { Pass::run(ThreadGroup(), s, params, first + i / kernels::tile_width); });
  }
  template <class Visit>
  __device__ __forceinline__ void once(const Visit& visit) {
    for_each(1, [&](int /*i*/) { visit(); });
  }
  template <class T>
  __device__ __forceinline__ T read(const T& value) {
    return value;
  }

 private:
  __device__ __forceinline__ int warps() const { return blocks_ * static_cast<int>(blockDim.x / WarpCrew::size); }
  __device__ __forceinline__ int warp() const {
    return static_cast<int>(threadIdx.x / WarpCrew::size * blocks_ + (blocks_ == 1 ? 0 : blockIdx.x));
  }

  /// Only the first `lanes` threads of each warp take elements.
  template <class Visit>
  __device__ __forceinline__ void deal(int count, int lanes, const Visit& visit) {
    const auto lane = static_cast<int>(threadIdx.x % WarpCrew::size);
    for (int i = lane < lanes ? warp() * lanes + lane : count; i < count; i += warps() * WarpCrew::size) visit(i);
    barrier();
  }

  void* workspaces_;
  int blocks_;
  bool narrowed_ = false;
};

}  // namespace clatter::backend
