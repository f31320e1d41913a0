// Loads, stores and atomics, each checked for its alignment and its bounds.
#include <cstring>
#include <utility>

#include "lanewise.hpp"
#include "launch.hpp"
#include "settings.hpp"

namespace ptxsim {
namespace {

constexpr int most_access_bytes = 32;

/// The memory that an address may reach.
struct Reach {
  Space space = Space::global;
  Region* region = nullptr;
  Address start = 0;
  std::size_t size = 0;
  std::byte* data = nullptr;
  std::size_t stride = 0;  // from one lane's copy to the next
};

Reach reach_of(Warp& warp, Address address) {
  const auto whole = [&](Space space, Region* region) {
    return region != nullptr && region->data && region->is_open_to(warp.block.launch.device)
               ? Reach{space, region, region->start, region->size, region->data.get()}
               : Reach{};
  };
  switch (window_number(address)) {
    case window_number(shared_window):
      return whole(Space::shared, &warp.block.shared);
    case window_number(parameter_window):
      return whole(Space::parameter, &warp.block.launch.parameters);
    case window_number(local_window):
      return {Space::local,          nullptr,
              local_window + margin, static_cast<u64>(warp.stack_used()),
              warp.stack.data(),     static_cast<u64>(warp.stack_stride())};
    default:
      return whole(Space::global, heap().find(address));
  }
}

constexpr Address window_of(Space space) {
  return space == Space::shared                              ? shared_window
         : space == Space::parameter                         ? parameter_window
         : space == Space::local || space == Space::argument ? local_window
                                                             : 0;
}

/// An address that the instruction's own state space does not hold, or memory that it may not change.
bool is_forbidden(const Instruction& i, Space space) {
  if (i.space != Space::generic && space != (i.space == Space::argument ? Space::local : i.space)) return true;
  return (space == Space::parameter && i.inputs > 1) || (space == Space::local && i.unit == Unit::atomic);
}

[[noreturn]] void refuse(Warp& warp, const Instruction& i, int lane, Address address, unsigned bytes) {
  const Reach reach = reach_of(warp, address);
  const char* space = reach.space == Space::shared ? "shared" : reach.space == Space::local ? "local" : "parameter";
  const std::string access = text(
      i.unit == Unit::atomic ? "atomic"
      : i.inputs > 1         ? "store"
                             : "load",
      " of ", bytes, " bytes ",
      reach.space == Space::global
          ? heap().describe(address)
          : text("at byte ", static_cast<s64>(address - reach.start), " of ", reach.size, " in ", space, " memory"));
  if (address % bytes != 0) warp.fail(cudaErrorMisalignedAddress, i, lane, "misaligned " + access);
  if (reach.data != nullptr && is_forbidden(i, reach.space))
    warp.fail(cudaErrorInvalidAddressSpace, i, lane, "wrong state space for a " + access);
  warp.fail(cudaErrorIllegalAddress, i, lane, "illegal " + access);
}

/// A store that leaves memory as it was races with nothing. CUB's kernels order their threads by other means.
void check_history(Warp& warp, const Instruction& i, int lane, const Reach& reach, u64 offset, unsigned bytes,
                   bool changed) {
  if (reach.space != Space::global && reach.space != Space::shared) return;
  History& history = reach.region->history;
  if (i.unit != Unit::store && reach.space == Space::global && !history.is_written(offset, bytes))
    report_finding(text("a load of global memory that was never written\n    ", describe(i.place)));
  if (i.unit != Unit::load) history.mark_written(offset, bytes);
  if (warp.block.launch.kernel.from_library) return;
  const Touch now{i.place,    warp.block.number,  warp.block.phase,
                  warp.phase, Launch::grid_phase, static_cast<u16>(warp.number * warp_size + lane),
                  i.ordered};
  if (i.unit != Unit::store) history.read(offset, bytes, now);
  if (changed) history.write(offset, bytes, now);
}

/// Calls visit(lane, bytes in the host's memory) for each active lane. Lanes in the same region are checked together.
template <class Visit>
void for_addresses(Warp& warp, const Instruction& i, Mask lanes, unsigned bytes, Visit visit) {
  alignas(64) Address addresses[warp_size];
  const Address added = window_of(i.space) + i.offset;
  if (i.in[0].wide) {
    for (int lane = 0; lane < warp_size; ++lane) addresses[lane] = warp.cells<u64>(i.in[0])[lane] + added;
  } else {
    for (int lane = 0; lane < warp_size; ++lane)
      addresses[lane] = window_of(i.space) + static_cast<u32>(warp.cells<u32>(i.in[0])[lane] + i.offset);
  }
  static const bool checks_history = settings().races || settings().unwritten;
  while (lanes != 0) {
    const int first = std::countr_zero(lanes);
    const Reach reach = reach_of(warp, addresses[first]);
    const u64 starts = reach.size < bytes ? 0 : reach.size - bytes + 1;
    Mask inside = 0;
    for (int lane = 0; lane < warp_size; ++lane) {
      const bool fits = (addresses[lane] - reach.start < starts) & ((addresses[lane] & (bytes - 1)) == 0);
      inside |= lane_bits[lane] & -static_cast<Mask>(fits);
    }
    inside &= lanes;
    if ((inside & lane_bits[first]) == 0 || is_forbidden(i, reach.space))
      refuse(warp, i, first, addresses[first], bytes);
    const auto place = [&](int lane) { return reach.data + (addresses[lane] - reach.start) + lane * reach.stride; };
    if (checks_history) {
      for_lanes(inside, [&](int lane) {
        std::byte before[most_access_bytes];
        std::memcpy(before, place(lane), bytes);
        visit(lane, place(lane));
        const bool changed = std::memcmp(before, place(lane), bytes) != 0;
        check_history(warp, i, lane, reach, addresses[lane] - reach.start, bytes, changed);
      });
    } else {
      for_lanes(inside, [&](int lane) { visit(lane, place(lane)); });
    }
    if (warp.clock) warp.clock->touch(i, reach.space, addresses, inside, bytes);
    lanes &= ~inside;
  }
}

template <class T, class Register, int count>
void load(Warp& warp, const Instruction& i, Mask lanes) {
  Register* targets[count];
  for (int k = 0; k < count; ++k) targets[k] = warp.cells<Register>(i.out[k]);
  for_addresses(warp, i, lanes, count * sizeof(T), [=](int lane, const std::byte* at) {
    for (int k = 0; k < count; ++k) targets[k][lane] = static_cast<Register>(reinterpret_cast<const T*>(at)[k]);
  });
}

template <class T, class Register, int count>
void store(Warp& warp, const Instruction& i, Mask lanes) {
  const Register* sources[count];
  for (int k = 0; k < count; ++k) sources[k] = warp.cells<Register>(i.in[1 + k]);
  for_addresses(warp, i, lanes, count * sizeof(T), [=](int lane, std::byte* at) {
    for (int k = 0; k < count; ++k) reinterpret_cast<T*>(at)[k] = static_cast<T>(sources[k][lane]);
  });
}

template <class T, class Register>
Handler transfer(bool loads, int count) {
  if (count == 1) return loads ? load<T, Register, 1> : store<T, Register, 1>;
  if (count == 2) return loads ? load<T, Register, 2> : store<T, Register, 2>;
  return loads ? load<T, Register, 4> : store<T, Register, 4>;
}

Handler choose_transfer(Opcode& opcode, Instruction& i) {
  const bool loads = opcode.name == "ld";
  const int count = opcode.take("v2") ? 2 : opcode.take("v4") ? 4 : 1;
  if (count != (loads ? i.outputs : i.inputs - 1)) return nullptr;
  i.unit = loads ? Unit::load : Unit::store;
  if (loads && i.ordered) i.flow = Flow::poll;
  const Operand* values = loads ? i.out.data() : &i.in[1];
  const bool wide = size_of_type(opcode.type()) == 8 || std::any_of(values, values + count, [](Operand value) {
                      return value.bank == registers && value.wide;
                    });
  const std::string_view type = opcode.type() == "f32"             ? "u32"
                                : size_of_type(opcode.type()) == 8 ? "u64"
                                                                   : opcode.type();
  return for_type<u8, s8, u16, s16, u32, s32, u64>(type, [&]<class T>(T) {
    return wide ? transfer<T, u64>(loads, count) : transfer<T, Cell<std::make_unsigned_t<T>>>(loads, count);
  });
}

/// A warp that adds to the grid's barrier sleeps until all have, and so its polling costs nothing.
template <class T, class Operation>
Handler atomic(Operation /*operation*/) {
  return [](Warp& warp, const Instruction& i, Mask lanes) {
    const Source<T> first(warp, i.in[1]), last(warp, i.in[i.inputs - 1]);
    const Address workspace = warp.block.launch.workspace;
    if (workspace != 0 && i.in[0].wide &&
        window_number(warp.cells<u64>(i.in[0])[std::countr_zero(lanes)]) == window_number(workspace)) {
      warp.state = Warp::State::at_grid_barrier;
      warp.barrier = &i;
    }
    for_addresses(warp, i, lanes, sizeof(T), [&](int lane, std::byte* at) {
      T& target = *reinterpret_cast<T*>(at);
      const T old = std::exchange(target, Operation()(target, first[lane], last[lane]));
      if (i.outputs > 0) warp.cells<T>(i.out[0])[lane] = old;
    });
  };
}

template <class T>
Handler choose_atomic(Opcode& opcode) {
  if (opcode.take("add")) return atomic<T>([](T old, T a, T) { return old + a; });
  if (opcode.take("min")) return atomic<T>([](T old, T a, T) { return std::min(old, a); });
  if (opcode.take("max")) return atomic<T>([](T old, T a, T) { return std::max(old, a); });
  if (opcode.take("and")) return atomic<T>([](T old, T a, T) { return old & a; });
  if (opcode.take("or")) return atomic<T>([](T old, T a, T) { return old | a; });
  if (opcode.take("xor")) return atomic<T>([](T old, T a, T) { return old ^ a; });
  if (opcode.take("exch")) return atomic<T>([](T, T a, T) { return a; });
  if (opcode.take("cas")) return atomic<T>([](T old, T expected, T a) { return old == expected ? a : old; });
  return nullptr;
}

}  // namespace

Handler choose_access(Opcode& opcode, Instruction& instruction) {
  const bool is_atomic = opcode.name == "atom" || opcode.name == "red";
  if (opcode.name != "ld" && opcode.name != "st" && !is_atomic) return nullptr;
  if (!opcode.take("param")) {  // which has two meanings, and the parser knows the right one
    instruction.space = opcode.take_any({"global", "const"}) ? Space::global
                        : opcode.take("shared")              ? Space::shared
                        : opcode.take("local")               ? Space::local
                                                             : Space::generic;
  }
  instruction.ordered = opcode.take_any({"volatile", "relaxed", "acquire", "release", "acq_rel"}) || is_atomic;
  opcode.take_any({"cta", "gpu", "sys", "nc", "ca", "cg", "cs"});
  if (!is_atomic) return choose_transfer(opcode, instruction);
  instruction.unit = Unit::atomic;
  instruction.flow = Flow::poll;
  return for_type<u32, s32, u64, s64>(opcode.type(), [&]<class T>(T) { return choose_atomic<T>(opcode); });
}

}  // namespace ptxsim
