// Instructions in which threads meet: barriers, shuffles and votes. Also those that have nothing to do here.
#include "lanewise.hpp"

namespace ptxsim {
namespace {

void nothing(Warp& /*warp*/, const Instruction& /*instruction*/, Mask /*lanes*/) {}

void trap(Warp& warp, const Instruction& instruction, Mask lanes) {
  warp.fail(cudaErrorLaunchFailure, instruction, std::countr_zero(lanes), "trap");
}

void arrive(Warp& warp, const Instruction& instruction, Mask /*lanes*/) {
  warp.state = Warp::State::at_barrier;
  warp.barrier = &instruction;
}

void pass_warp_barrier(Warp& warp, const Instruction& /*instruction*/, Mask /*lanes*/) { ++warp.phase; }

enum class Shuffle { up, down, butterfly, index };

template <Shuffle mode>
void shuffle(Warp& warp, const Instruction& i, Mask lanes) {
  const Source<u32> values(warp, i.in[0]), distances(warp, i.in[1]), bounds(warp, i.in[2]);
  Mask in_range = 0;
  set_lanes<u32>(warp, i.out[0], lanes, [&](int lane) {
    const int distance = distances[lane] % warp_size, segment = (bounds[lane] >> 8) % warp_size;
    const int bound = (lane & segment) | (bounds[lane] % warp_size & ~segment);
    const int other = mode == Shuffle::up          ? lane - distance
                      : mode == Shuffle::down      ? lane + distance
                      : mode == Shuffle::butterfly ? lane ^ distance
                                                   : (lane & segment) | (distance & ~segment);
    if (mode == Shuffle::up ? other < bound : other > bound) return values[lane];
    in_range |= lane_bits[lane];
    return values[other];
  });
  if (i.outputs == 2) warp.set_predicate(i.out[1], in_range, lanes);
}

/// The operation gets those of a lane's members that vote yes, and all of them.
template <class Operation>
Handler vote(Operation /*operation*/) {
  return [](Warp& warp, const Instruction& i, Mask lanes) {
    const Mask ayes = warp.predicate(i.in[0]) & lanes;
    const Source<Mask> members(warp, i.in[1]);
    set_lanes<std::invoke_result_t<Operation, Mask, Mask>>(
        warp, i.out[0], lanes, [&](int lane) { return Operation()(ayes & members[lane], lanes & members[lane]); });
  };
}

template <class T>
void match_any(Warp& warp, const Instruction& i, Mask lanes) {
  const Source<T> values(warp, i.in[0]);
  const Source<Mask> members(warp, i.in[1]);
  set_lanes<Mask>(warp, i.out[0], lanes, [&](int lane) {
    Mask same = 0;
    for_lanes(lanes & members[lane], [&](int other) { same |= values[other] == values[lane] ? lane_bits[other] : 0; });
    return same;
  });
}

Handler within_warp(Opcode& opcode) {
  if (opcode.name == "shfl") {
    if (opcode.take("up")) return shuffle<Shuffle::up>;
    if (opcode.take("down")) return shuffle<Shuffle::down>;
    if (opcode.take("bfly")) return shuffle<Shuffle::butterfly>;
    if (opcode.take("idx")) return shuffle<Shuffle::index>;
  } else if (opcode.name == "vote") {
    if (opcode.take("ballot")) return vote([](Mask ayes, Mask /*all*/) { return ayes; });
    if (opcode.take("any")) return vote([](Mask ayes, Mask /*all*/) { return ayes != 0; });
    if (opcode.take("all")) return vote([](Mask ayes, Mask all) { return ayes == all; });
  } else if (opcode.name == "match" && opcode.take("any")) {
    return size_of_type(opcode.type()) == 8 ? match_any<u64> : match_any<u32>;
  }
  return opcode.name == "bar" && opcode.take("warp") ? pass_warp_barrier : nullptr;
}

}  // namespace

Handler choose_collective(Opcode& opcode, Instruction& instruction) {
  if (opcode.name == "trap") return trap;
  if (opcode.name == "membar" || opcode.name == "fence" || opcode.name == "nanosleep") {
    opcode.take_any({"cta", "gl", "gpu", "sys", "sc", "acq_rel"});
    return nothing;
  }
  if (opcode.name == "activemask") {
    return [](Warp& warp, const Instruction& i, Mask lanes) {
      set_lanes<Mask>(warp, i.out[0], lanes, [&](int /*lane*/) { return lanes; });
    };
  }
  if (const Handler handler = within_warp(opcode)) {
    instruction.flow = Flow::collective;
    instruction.unit = opcode.name == "shfl" ? Unit::shuffle : Unit::integer;
    return opcode.take("sync") ? handler : nullptr;
  }
  if (opcode.name != "bar" && opcode.name != "barrier") return nullptr;
  instruction.flow = Flow::barrier;
  opcode.take_any({"aligned", "cta"});
  if (opcode.take("sync")) return instruction.inputs == 1 ? arrive : nullptr;
  if (!opcode.take("red") || instruction.inputs != 2) return nullptr;
  if (opcode.take("and")) instruction.reduction = Reduction::all;
  if (opcode.take("popc")) instruction.reduction = Reduction::count;
  opcode.take("or");
  return arrive;
}

}  // namespace ptxsim
