// 32 threads that execute together.
#pragma once

#include <bit>
#include <vector>

#include "cost.hpp"
#include "fault.hpp"
#include "memory.hpp"
#include "program.hpp"

namespace ptxsim {

struct Block;

template <class Visit>
inline void for_lanes(Mask lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(std::countr_zero(lanes));
}

class Warp {
 public:
  enum class State { running, at_barrier, at_grid_barrier, done };

  Warp(Block& block, int number);

  /// Returns when it has to wait, has polled memory, or has branched so many times.
  void run(int branches);

  template <class T>
  T* cells(Operand operand) const {
    const std::size_t form = sizeof(T) == 8 && operand.bank != registers ? offsetof(Row, wide) : 0;
    return reinterpret_cast<T*>(banks_[operand.bank] + operand.offset + form);
  }
  [[nodiscard]] Mask predicate(Operand operand) const { return *cells<Mask>(operand) ^ (operand.negated ? ~0U : 0U); }
  void set_predicate(Operand operand, Mask value, Mask lanes) const {
    Mask& target = *cells<Mask>(operand);
    target = (target & ~lanes) | (value & lanes);
  }

  /// Where the current function's registers begin, among all of the warp's.
  [[nodiscard]] int first_slot() const { return frames_.back().first_slot; }
  /// The bytes of local memory that each thread has, and how many of them its frames take at present.
  [[nodiscard]] int stack_stride() const { return stack_stride_; }
  [[nodiscard]] int stack_used() const { return frames_.back().first_byte + frames_.back().function->frame_bytes; }

  [[noreturn]] void fail(cudaError_t code, const Instruction& instruction, int lane, const std::string& what) const;

  Block& block;
  const int number;
  State state = State::running;
  Mask alive = 0;
  unsigned phase = 0;                    // calls of __syncwarp passed
  const Instruction* barrier = nullptr;  // the one that it waits at
  std::vector<std::byte> stack;
  std::unique_ptr<WarpClock> clock;  // only for statistics

 private:
  /// Lanes that are at the same instruction.
  struct Path {
    int pc;
    Mask lanes;
    bool waiting = false;  // for other lanes of the warp
  };
  struct Frame {
    const Function* function;
    const Call* call;
    Mask lanes;
    int first_slot, first_byte;
    std::vector<Path> paths;  // by pc
  };
  struct alignas(64) Slot {
    std::byte bytes[slot_bytes];
  };

  /// False if the warp should give way to another.
  bool follow(Path path, int limit);
  [[nodiscard]] bool all_arrived(const Instruction& instruction, Mask lanes) const;
  void park(Path path);
  void enter(const Call& call, Mask lanes);
  void leave();
  void retire(Mask lanes);
  void select_frame();
  void copy_spans(const std::vector<Span>& to, int to_frame, const std::vector<Span>& from, int from_frame, Mask lanes);

  std::array<std::byte*, bank_count> banks_{};
  std::array<Row, special_count> specials_{};
  std::vector<Slot> slots_;
  std::vector<Frame> frames_;
  int stack_stride_;
};

}  // namespace ptxsim
