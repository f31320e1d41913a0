// Moves, and conversions between types and between state spaces.
#include <cmath>
#include <limits>

#include "lanewise.hpp"

namespace ptxsim {
namespace {

template <class T>
void move_plus_offset(Warp& warp, const Instruction& i, Mask lanes) {
  const Source<T> source(warp, i.in[0]);
  const auto offset = static_cast<T>(i.offset);
  set_lanes<T>(warp, i.out[0], lanes, [&](int lane) { return source[lane] + offset; });
}

template <class Whole, class Half>
Handler move(const Instruction& i) {
  constexpr int shift = 8 * sizeof(Half);
  if (i.inputs == 1 && i.outputs == 1) return move_plus_offset<Whole>;
  if (i.outputs != 2) return lanewise(i, [](Half low, Half high) { return Whole{high} << shift | low; });
  return [](Warp& warp, const Instruction& split, Mask lanes) {
    const Source<Whole> source(warp, split.in[0]);
    for (const int part : {0, 1})
      set_lanes<Half>(warp, split.out[part], lanes, [&](int lane) { return Half(source[lane] >> part * shift); });
  };
}

Handler change_space(Opcode& opcode, Instruction& instruction) {
  if (opcode.type() != "u64") return nullptr;
  const Address start = opcode.take("shared")  ? shared_window
                        : opcode.take("local") ? local_window
                        : opcode.take("param") ? parameter_window
                                               : 0;
  opcode.take_any({"global", "const"});
  instruction.offset = static_cast<s64>(opcode.take("to") ? -start : start);
  return move_plus_offset<u64>;
}

/// Unlike the host's, a GPU's conversion saturates.
template <class To, class From>
To truncated(From value) {
  using Limits = std::numeric_limits<To>;
  if (std::isnan(value)) return sizeof(From) == 8 || sizeof(To) == 8 ? To(u64{1} << (8 * sizeof(To) - 1)) : 0;
  if (value >= static_cast<From>(Limits::max())) return Limits::max();
  return value <= static_cast<From>(Limits::min()) ? Limits::min() : static_cast<To>(value);
}

template <class To, class From>
Handler convert(Opcode& opcode, Instruction& i) {
  constexpr bool from_real = std::is_floating_point_v<From>, to_real = std::is_floating_point_v<To>;
  i.unit = from_real || to_real ? Unit::convert : Unit::move;
  if (i.out[0].wide != (sizeof(To) == 8)) return nullptr;
  if constexpr (!from_real && !to_real && sizeof(From) < 8) {  // the source may lie in a wider register
    if (i.in[0].wide) return lanewise(i, [](u64 a) { return static_cast<To>(static_cast<From>(a)); });
  }
  if (i.in[0].bank == registers && i.in[0].wide != (sizeof(From) == 8)) return nullptr;
  if constexpr (from_real && !to_real) {
    if (opcode.take("rzi")) return lanewise(i, [](From a) { return truncated<To>(a); });
    if (opcode.take("rmi")) return lanewise(i, [](From a) { return truncated<To>(std::floor(a)); });
    if (opcode.take("rpi")) return lanewise(i, [](From a) { return truncated<To>(std::ceil(a)); });
    return opcode.take("rni") ? lanewise(i, [](From a) { return truncated<To>(std::nearbyint(a)); }) : nullptr;
  } else if constexpr (from_real && std::is_same_v<To, From>) {
    if (opcode.take("rzi")) return lanewise(i, [](From a) { return std::trunc(a); });
    if (opcode.take("rmi")) return lanewise(i, [](From a) { return std::floor(a); });
    if (opcode.take("rpi")) return lanewise(i, [](From a) { return std::ceil(a); });
    return opcode.take("rni") ? lanewise(i, [](From a) { return std::nearbyint(a); }) : nullptr;
  } else {
    opcode.take("rn");
    return lanewise(i, [](From a) { return static_cast<To>(a); });
  }
}

}  // namespace

Handler choose_conversion(Opcode& opcode, Instruction& instruction) {
  if (opcode.name == "cvt" && opcode.types.size() == 2) {
    return for_type<u16, s16, u32, s32, u64, s64, float, double>(opcode.types[0], [&]<class To>(To) {
      return for_type<u8, s8, u16, s16, u32, s32, u64, s64, float, double>(
          opcode.types[1], [&]<class From>(From) { return convert<To, From>(opcode, instruction); });
    });
  }
  if ((opcode.name != "mov" && opcode.name != "cvta") || opcode.type() == "pred") return nullptr;
  instruction.unit = Unit::move;
  if (opcode.name == "cvta") return change_space(opcode, instruction);
  return size_of_type(opcode.type()) == 8 ? move<u64, u32>(instruction) : move<u32, u16>(instruction);
}

}  // namespace ptxsim
