// One run of a kernel: its blocks, their barriers, and the order in which warps take turns.
#pragma once

#include <vector_types.h>

#include <deque>
#include <list>

#include "settings.hpp"
#include "warp.hpp"

namespace ptxsim {

struct Shape {
  dim3 grid, block;
  std::size_t dynamic_shared;
  bool cooperative;

  [[nodiscard]] int threads() const { return static_cast<int>(block.x * block.y * block.z); }
  [[nodiscard]] unsigned blocks() const { return grid.x * grid.y * grid.z; }
};

/// How many blocks fit on one processor.
int occupancy(const Kernel& kernel, int threads, std::size_t dynamic_shared);

class Launch;

struct Block {
  Block(Launch& launch, unsigned number);

  Launch& launch;
  const unsigned number;
  Region shared;
  BlockClock clock;
  std::deque<Warp> warps;
  unsigned phase = 0;  // barriers passed
};

class Launch {
 public:
  Launch(Kernel& kernel, const Shape& shape, void** arguments);
  Launch(const Launch&) = delete;
  ~Launch();

  /// Throws a Fault.
  void run();

  /// Numbers the stretches between grid barriers, through all launches.
  static inline unsigned grid_phase = 0;

  Kernel& kernel;
  const Shape shape;
  const int device = current_device();
  Region parameters;
  Address workspace = 0;  // where cooperative groups keep their barrier
  GridClock clock;

 private:
  void start_blocks();
  void settle(Block& block);
  void release_barrier(Block& block);
  void release_grid();

  std::list<Block> blocks_;
  std::vector<Warp*> ready_, at_grid_barrier_;
  unsigned started_ = 0;
};

}  // namespace ptxsim
