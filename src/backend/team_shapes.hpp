// How CUDA divides its threads among worlds and phases, which `emulated` copies.
#pragma once

#include <algorithm>

#include "backend/backend.hpp"

namespace clatter::backend {

/// How many small worlds share a processor, in blocks of that share of `block_threads`. A processor has registers for
/// no more threads, and a small world leaves most of them idle in most phases. `fitting` is how many worlds' substep
/// loops fit in its shared memory: four that do not fit are no quicker than two that do.
constexpr int worlds_per_processor(int worlds, int processors, std::size_t fitting) {
  if (worlds <= processors) return 1;
  return worlds <= 2 * processors || fitting < 4 ? 2 : 4;
}

/// The blocks of a launch that runs one world's whole frame. It takes a processor for every two warps of work, since
/// eight warps would wait for the processor's link to memory.
constexpr int blocks_for_frame(int work, int most) {
  constexpr int block_work = 64;
  return work <= block_threads ? 1 : std::min((work + block_work - 1) / block_work, most);
}

/// For `narrow_for`: the longest loop that one block of a grid takes alone.
inline constexpr int most_for_one_block = 64;

}  // namespace clatter::backend
