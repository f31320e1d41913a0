// A kernel, decoded and ready to run.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

namespace ptxsim {

constexpr int round_up(int value, int unit) { return (value + unit - 1) / unit * unit; }

inline constexpr int warp_size = 32;
using Mask = std::uint32_t;  // a bit for each lane

/// A line of source, and the one that it was inlined into.
struct Place {
  const std::string* file;
  int line, column;
  const Place* caller;

  [[nodiscard]] bool in_library() const { return file->find("/include/") != std::string::npos; }
};
std::string describe(const Place* place);

/// A register takes one slot, or two if it has 64 bits. A predicate is a Mask at the start of its slot.
inline constexpr int slot_bytes = 4 * warp_size;

/// A constant or a special register. It is kept in both widths, so that any instruction can read it.
struct alignas(64) Row {
  std::array<std::uint32_t, warp_size> narrow;
  std::array<std::uint64_t, warp_size> wide;

  void set(int lane, std::uint64_t value) { narrow[lane] = wide[lane] = value; }
  void fill(std::uint64_t value) {
    narrow.fill(value);
    wide.fill(value);
  }
};

// clang-format off
enum Special {
  tid_x, tid_y, tid_z, ntid_x, ntid_y, ntid_z, ctaid_x, ctaid_y, ctaid_z, nctaid_x, nctaid_y, nctaid_z,
  laneid, warpid, lanemask_lt, lanemask_le, lanemask_gt, lanemask_ge, workspace_high, workspace_low, cycle_count,
  frame_start, dynamic_shared_start, special_count
};
// clang-format on

enum Bank : unsigned { registers, constants, specials, bank_count };

struct Operand {
  unsigned offset : 28 = 0;  // in bytes; until registers are allocated, a register's number
  Bank bank : 2 = registers;
  bool wide : 1 = false;
  bool negated : 1 = false;
};

enum class Space : std::uint8_t { generic, global, shared, local, parameter, argument };

/// What an instruction does to the order of execution.
enum class Flow : std::uint8_t { next, poll, collective, barrier, jump, call, leave, exit };

/// What it costs.
// clang-format off
enum class Unit : std::uint8_t {
  none, move, integer, long_integer, single, twice, convert, divide, divide_twice, divide_integer, shuffle, load, store,
  atomic, branch, count
};
// clang-format on

/// What a barrier with a result makes of its threads' predicates.
enum class Reduction : std::uint8_t { any, all, count };

class Warp;
struct Instruction;
using Handler = void (*)(Warp&, const Instruction&, Mask);

struct Instruction {
  Handler run = nullptr;
  Flow flow = Flow::next;
  Unit unit = Unit::integer;
  Space space = Space::generic;
  Reduction reduction = Reduction::any;
  bool guarded = false;
  bool ordered = false;  // an atomic, or a volatile access
  std::uint8_t outputs = 0, inputs = 0;
  Operand guard{};
  std::array<Operand, 4> out{};
  std::array<Operand, 5> in{};  // an address comes first, and a collective's member mask last
  int target = 0;               // a jump's instruction, or a call's index in Function::calls
  std::int64_t offset = 0;      // added to the address
  const Place* place = nullptr;
};

/// Bytes in a thread's frame.
struct Span {
  int offset, size;
};

struct Function;
struct Call {
  const Function* callee;
  std::vector<Span> arguments, results;
};

struct Function {
  std::vector<Instruction> code;
  std::vector<Call> calls;
  std::vector<Span> parameters, results;
  int slots = 0, frame_bytes = 0;
  int deepest_slots = 0, deepest_frame_bytes = 0;  // with those of the functions that it calls
};

struct Kernel {
  std::string name;
  int target = 0;  // of its PTX: 90 is compute_90
  const Function* entry = nullptr;
  std::map<std::string, Function, std::less<>> functions{};
  std::vector<Row> constants{};
  std::deque<Place> places{};
  int parameter_bytes = 0, static_shared = 0, most_threads = 0, registers = 0;
  int dynamic_shared_limit = 0;
  bool from_library = false;  // CUB's, which Thrust launches
};

}  // namespace ptxsim
