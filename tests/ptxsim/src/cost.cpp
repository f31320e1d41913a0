// The model. Between two branches a warp's instructions start as soon as their operands are ready, as if ptxas had
// ordered them perfectly, but a load does not pass a store that it might depend on. A phase lasts as long as its
// slowest warp, its busiest scheduler, its load and store unit or its link to the second-level cache needs.
// That cache always hits, instruction fetch is free, and so are spills. No figure has been checked against a GPU.
#include "cost.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "settings.hpp"
#include "warp.hpp"

namespace ptxsim {
namespace {

struct Price {
  double issue, latency;  // in cycles
  bool branches = false;  // IEEE division and square root test for a slow path
};

// clang-format off
constexpr std::array<Price, static_cast<int>(Unit::count)> prices{{
    {0, 0},          // none
    {0, 0},          // move
    {1.5, 5},        // integer
    {3, 9},          // long_integer
    {1, 4},          // single
    {2, 8},          // twice
    {8, 18},         // convert
    {12, 55, true},  // divide
    {30, 130, true}, // divide_twice
    {30, 130},       // divide_integer
    {2, 24},         // shuffle
    {0, 0},          // load, which like the next two is priced by where it goes
    {0, 0},          // store
    {0, 0},          // atomic
    {2, 10, true},   // branch
}};
// clang-format on

constexpr double shared_latency = 29, level_one_latency = 35, level_two_latency = 260;
constexpr double level_two_bytes_per_cycle = 32;  // for one processor
constexpr double block_barrier_cycles = 25;
constexpr double grid_barrier_microseconds = 1.0;
constexpr double launch_microseconds = 2.5, copy_microseconds = 2.5, event_microseconds = 0.5, wait_microseconds = 8;
constexpr int sector_bytes = 32, line_bytes = 128, bank_count = 32;
constexpr std::size_t level_one_and_shared_bytes = 256 * 1024;

/// The distinct pieces of memory that the lanes touch.
struct Pieces {
  Pieces(const Address* addresses, Mask lanes, int bytes) {
    for_lanes(lanes, [&](int lane) {
      const Address piece = addresses[lane] / bytes;
      if ((count == 0 || numbers[count - 1] != piece) && std::ranges::find(*this, piece) == end())
        numbers[count++] = piece;
    });
  }
  [[nodiscard]] const Address* begin() const { return numbers; }
  [[nodiscard]] const Address* end() const { return numbers + count; }

  Address numbers[warp_size];
  int count = 0;
};

int shared_wavefronts(const Address* addresses, Mask lanes, unsigned bytes) {
  const int width = std::max<int>(bytes, 4);
  std::array<int, bank_count> conflicts{};
  for (const Address piece : Pieces(addresses, lanes, width)) ++conflicts[piece * width / 4 % bank_count];
  return std::ranges::max(conflicts);
}

void add_work(Phase& sum, const Phase& part) {
  sum.instructions += part.instructions;
  sum.lanes += part.lanes;
}

}  // namespace

double Counts::microseconds() const {
  return kernel_cycles / cycles_per_microsecond + launches * launch_microseconds + copies * copy_microseconds +
         events * event_microseconds + waits * wait_microseconds;
}

Counts& counts() {
  static auto* const only = new Counts;
  return *only;
}

GridClock::GridClock(const Kernel& kernel, unsigned blocks, int occupancy, bool cooperative)
    : totals(counts().kernels[kernel.name]),
      blocks(blocks),
      cooperative(cooperative),
      sharing(std::min<int>(occupancy, (blocks - 1) / current_profile().processors + 1)) {
  totals.registers = kernel.registers;
  totals.occupancy = occupancy;
  totals.blocks += blocks;
  ++totals.launches;
  ++counts().launches;
}

void GridClock::add_block(const Length& length, const Phase& work) {
  longest_.cover(length);
  block_cycles_ += length.cycles;
  add_work(work_, work);
}

void GridClock::pass_barrier(const Place* place) {
  if (place != nullptr) {
    longest_.cycles += grid_barrier_microseconds * cycles_per_microsecond;
    ++totals.grid_barriers;
  }
  Phase& phase = totals.phases[place];
  ++phase.passes;
  phase.cycles += longest_.cycles;
  add_work(phase, std::exchange(work_, {}));
  total_.add(std::exchange(longest_, {}));
}

void GridClock::finish() {
  if (cooperative) {
    pass_barrier(nullptr);
  } else {
    total_ = longest_;
    total_.cycles = std::max(total_.cycles, block_cycles_ / (current_profile().processors * sharing));
  }
  totals.critical.add(total_);
  counts().kernel_cycles += total_.cycles;
}

BlockClock::BlockClock(GridClock& grid, std::size_t shared_bytes) : grid_(grid) {
  if (!settings().stats) return;
  grid.totals.shared_bytes = shared_bytes;
  const std::size_t share = level_one_and_shared_bytes / grid.sharing;
  cache_.resize((share - std::min(shared_bytes, share - line_bytes)) / sector_bytes);
}

bool BlockClock::cached(Address sector) {
  constexpr Address scatter = 2654435761;
  return std::exchange(cache_[(sector + (sector >> 24) * scatter) % cache_.size()], sector) == sector;
}

void BlockClock::end_phase(const Place* place, double barrier_cycles) {
  Length length;
  for (const WarpClock* warp : warps_)
    length.cover({std::max(warp->issued_, warp->latest_start_) - now_, warp->instructions_});
  const double busiest = std::max(
      {std::ranges::max(scheduler_cycles_), wavefronts_, missed_sectors_ * sector_bytes / level_two_bytes_per_cycle});
  length.cycles = std::max(length.cycles, busiest * grid_.sharing) + barrier_cycles;
  now_ += length.cycles;
  unreported_.add(length);
  add_work(unreported_work_, work_);
  if (!grid_.cooperative) {
    Phase& phase = grid_.totals.phases[place];
    phase.passes += 1.0 / grid_.blocks;
    phase.cycles += length.cycles / grid_.blocks;
    add_work(phase, work_);
  }
  for (WarpClock* warp : warps_) {
    warp->floor_ = warp->issued_ = now_;
    warp->instructions_ = 0;
  }
  work_ = {};
  scheduler_cycles_ = {};
  wavefronts_ = missed_sectors_ = 0;
}

void BlockClock::report() { grid_.add_block(std::exchange(unreported_, {}), std::exchange(unreported_work_, {})); }

void BlockClock::pass_barrier(const Place* place) {
  if (warps_.empty()) return;
  grid_.totals.block_barriers += 1.0 / grid_.blocks;
  end_phase(place, block_barrier_cycles);
}

void BlockClock::reach_grid_barrier() {
  report();
  std::ranges::fill(cache_, 0);  // the barrier's acquire empties it
}

void BlockClock::finish() {
  if (warps_.empty()) return;
  end_phase(nullptr, 0);
  report();
}

WarpClock::WarpClock(BlockClock& block, int number, int slots)
    : block_(block), totals_(block.grid_.totals), scheduler_(number % 4), ready_(slots) {
  block.warps_.push_back(this);
}

void WarpClock::touch(const Instruction& instruction, Space space, const Address* addresses, Mask lanes,
                      unsigned bytes) {
  if (space == Space::parameter || instruction.space == Space::argument) return;  // constants, and registers
  double wavefronts = 0, latency = level_one_latency;
  if (space == Space::shared) {
    wavefronts = shared_wavefronts(addresses, lanes, bytes);
    latency = shared_latency;
    ++totals_.shared_requests;
    totals_.shared_wavefronts += wavefronts;
  } else if (space == Space::local) {
    wavefronts = Pieces(addresses, lanes, 1).count * std::max(1U, bytes / 4);  // lanes are interleaved by words
    totals_.local_bytes += std::popcount(lanes) * bytes;
  } else {
    const Pieces sectors(addresses, lanes, sector_bytes);
    const bool passes_through = instruction.ordered || instruction.unit == Unit::store;
    const auto missed =
        std::ranges::count_if(sectors, [&](Address sector) { return !block_.cached(sector) || passes_through; });
    wavefronts = Pieces(addresses, lanes, line_bytes).count;
    if (missed > 0) latency = level_two_latency;
    ++totals_.global_requests;
    totals_.global_sectors += sectors.count;
    totals_.level_two_sectors += missed;
    block_.missed_sectors_ += missed;
  }
  if (instruction.unit == Unit::atomic) totals_.atomics += std::popcount(lanes);
  block_.wavefronts_ += wavefronts;
  memory_issue_ += std::max(wavefronts, 2.0);
  memory_latency_ = std::max(memory_latency_, latency + wavefronts);
}

void WarpClock::issue(const Instruction& instruction, Mask lanes, int first_slot) {
  const Price& price = prices[static_cast<int>(instruction.unit)];
  double* ready = ready_.data() + first_slot;
  double start = floor_;
  const auto wait_for = [&](Operand operand) {
    if (operand.bank == registers) start = std::max(start, ready[operand.offset / slot_bytes]);
  };
  if (instruction.guarded) wait_for(instruction.guard);
  for (int i = 0; i < instruction.inputs; ++i) wait_for(instruction.in[i]);
  if (memory_latency_ > 0) {
    const bool same_base = instruction.in[0].offset == store_base_;
    if (instruction.unit != Unit::store) {
      start = std::max(start, same_base ? last_other_store_ : last_store_);
    } else {
      if (!same_base) last_other_store_ = last_store_;
      last_store_ = std::max(last_store_, start);
      store_base_ = instruction.in[0].offset;
    }
  }
  const double cycles = price.issue + std::exchange(memory_issue_, 0);
  const double finish = start + price.latency + std::exchange(memory_latency_, 0);
  for (int i = 0; i < instruction.outputs; ++i) ready[instruction.out[i].offset / slot_bytes] = finish;
  if (cycles > 0) latest_start_ = std::max(latest_start_, start);
  issued_ += cycles;
  block_.scheduler_cycles_[scheduler_] += price.issue + (cycles > price.issue ? 1 : 0);
  if (price.branches) floor_ = issued_ = std::max(issued_ - cycles, latest_start_) + price.latency;
  if (instruction.unit == Unit::none) return;
  ++instructions_;
  ++totals_.instructions;
  ++totals_.by_unit[static_cast<int>(instruction.unit)];
  totals_.lanes += std::popcount(lanes);
  add_work(block_.work_, {.instructions = 1, .lanes = static_cast<double>(std::popcount(lanes))});
}

}  // namespace ptxsim
