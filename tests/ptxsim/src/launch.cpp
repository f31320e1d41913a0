#include "launch.hpp"

#include <algorithm>
#include <cstring>
#include <random>
#include <utility>

#include "settings.hpp"

namespace ptxsim {
namespace {

constexpr int warps_for(int threads) { return round_up(threads, warp_size) / warp_size; }

/// A launch is taken to hang once its warps have had so many turns with no barrier passed and no block finished.
constexpr long most_idle_turns = 20'000'000;

unsigned random_below(std::size_t count) {
  static std::mt19937 random(settings().seed);
  return random() % count;
}

void reduce(Block& block, const Instruction& barrier, int threads) {
  int ayes = 0;
  for (const Warp& warp : block.warps) ayes += std::popcount(warp.predicate(barrier.in[1]) & warp.alive);
  const bool holds = barrier.reduction == Reduction::all ? ayes == threads : ayes > 0;
  for (const Warp& warp : block.warps) {
    if (barrier.reduction == Reduction::count) {
      std::fill_n(warp.cells<std::uint32_t>(barrier.out[0]), warp_size, ayes);
    } else {
      warp.set_predicate(barrier.out[0], holds ? ~0U : 0U, warp.alive);
    }
  }
}

}  // namespace

int occupancy(const Kernel& kernel, int threads, std::size_t dynamic_shared) {
  const Profile& device = current_profile();
  if (threads <= 0 || threads > kernel.most_threads || std::cmp_greater(dynamic_shared, kernel.dynamic_shared_limit))
    return 0;
  constexpr int partitions = 4, register_unit = 256, shared_unit = 128;
  const int warp_registers = round_up(kernel.registers * warp_size, register_unit);
  const int warps = std::min(registers_per_processor / partitions / warp_registers * partitions,
                             device.threads_per_processor / warp_size);
  const int shared = kernel.static_shared + static_cast<int>(dynamic_shared) + device.reserved_shared();
  return std::min({warps / warps_for(threads), device.blocks_per_processor,
                   device.shared_per_processor / round_up(std::max(shared, 1), shared_unit)});
}

Block::Block(Launch& launch, unsigned number)
    : launch(launch),
      number(number),
      shared(shared_window + margin, launch.kernel.static_shared + launch.shape.dynamic_shared),
      clock(launch.clock, shared.size) {
  for (int i = 0; i < warps_for(launch.shape.threads()); ++i) warps.emplace_back(*this, i);
}

Launch::Launch(Kernel& kernel, const Shape& shape, void** arguments)
    : kernel(kernel),
      shape(shape),
      parameters(parameter_window + margin, kernel.parameter_bytes),
      clock(kernel, shape.blocks(), occupancy(kernel, shape.threads(), shape.dynamic_shared), shape.cooperative) {
  for (const Span& span : kernel.entry->parameters) std::memcpy(&parameters.data[span.offset], *arguments++, span.size);
  if (!shape.cooperative) return;
  Region* region = heap().allocate(2 * sizeof(unsigned));
  if (region == nullptr) throw Fault{cudaErrorMemoryAllocation, "there is no room for the grid's barrier"};
  std::memset(region->data.get(), 0, region->size);
  region->history.mark_written(0, region->size);
  workspace = region->start;
}

Launch::~Launch() { heap().release(workspace); }

void Launch::run() {
  ++grid_phase;
  start_blocks();
  for (long idle_turns = 0; !ready_.empty();) {
    const unsigned choice = random_below(ready_.size());
    Warp& warp = *ready_[choice];
    warp.run(1 << random_below(10));
    if (warp.state == Warp::State::running) {
      if (++idle_turns > most_idle_turns) throw Fault{cudaErrorLaunchTimeout, "the kernel hangs in a loop"};
      continue;
    }
    idle_turns = 0;
    ready_[choice] = ready_.back();
    ready_.pop_back();
    if (warp.state != Warp::State::at_grid_barrier) {
      settle(warp.block);
    } else if (at_grid_barrier_.push_back(&warp); at_grid_barrier_.size() == shape.blocks()) {
      release_grid();
    }
  }
  if (!at_grid_barrier_.empty()) {
    const Warp& warp = *at_grid_barrier_.front();
    warp.fail(cudaErrorLaunchTimeout, *warp.barrier, 0,
              text("deadlock: only ", at_grid_barrier_.size(), " of ", shape.blocks(), " blocks reach a grid barrier"));
  }
  clock.finish();
}

/// Blocks start in order, as CUB's scan relies on. For statistics they run one by one, so that none spins on another.
void Launch::start_blocks() {
  const std::size_t together = shape.cooperative ? shape.blocks() : settings().stats ? 1 : 4;
  while (blocks_.size() < together && started_ < shape.blocks()) {
    for (Warp& warp : blocks_.emplace_back(*this, started_++).warps) ready_.push_back(&warp);
  }
}

void Launch::settle(Block& block) {
  const auto count = [&](Warp::State state) { return std::ranges::count(block.warps, state, &Warp::state); };
  if (count(Warp::State::running) + count(Warp::State::at_grid_barrier) > 0) return;
  if (count(Warp::State::at_barrier) > 0) {
    release_barrier(block);
    return;
  }
  block.clock.finish();
  blocks_.remove_if([&](const Block& other) { return &other == &block; });
  start_blocks();
}

void Launch::release_barrier(Block& block) {
  const Warp& first = *std::ranges::find(block.warps, Warp::State::at_barrier, &Warp::state);
  const Instruction& barrier = *first.barrier;
  int present = 0;
  for (const Warp& warp : block.warps) {
    present += std::popcount(warp.alive);
    if (warp.state == Warp::State::at_barrier && warp.barrier != &barrier) {
      warp.fail(cudaErrorLaunchFailure, *warp.barrier, 0,
                text("divergent barrier: other threads wait at ", describe(barrier.place)));
    }
  }
  if (present != shape.threads())
    first.fail(cudaErrorLaunchFailure, barrier, 0, "divergent barrier: other threads of the block have exited");

  if (barrier.outputs > 0) reduce(block, barrier, present);
  ++block.phase;
  block.clock.pass_barrier(barrier.place);
  for (Warp& warp : block.warps) {
    warp.state = Warp::State::running;
    ready_.push_back(&warp);
  }
}

void Launch::release_grid() {
  ++grid_phase;
  const Instruction& barrier = *at_grid_barrier_.front()->barrier;
  for (Warp* warp : at_grid_barrier_) {
    if (warp->barrier != &barrier) {
      warp->fail(cudaErrorLaunchFailure, *warp->barrier, 0,
                 text("divergent grid barrier: other blocks wait at ", describe(barrier.place)));
    }
    warp->block.clock.reach_grid_barrier();
    warp->state = Warp::State::running;
    ready_.push_back(warp);
  }
  at_grid_barrier_.clear();
  clock.pass_barrier(barrier.place);
}

}  // namespace ptxsim
