// Instructions that make, combine and use predicates.
#include <cmath>

#include "lanewise.hpp"

namespace ptxsim {
namespace {

template <class T>
Handler compare(Opcode& opcode, const Instruction& i) {
  if (opcode.take("eq")) return lanewise(i, [](T a, T b) { return a == b; });
  if (opcode.take("lt")) return lanewise(i, [](T a, T b) { return a < b; });
  if (opcode.take("le")) return lanewise(i, [](T a, T b) { return a <= b; });
  if (opcode.take("gt")) return lanewise(i, [](T a, T b) { return a > b; });
  if (opcode.take("ge")) return lanewise(i, [](T a, T b) { return a >= b; });
  if (opcode.take(std::is_integral_v<T> ? "ne" : "neu")) return lanewise(i, [](T a, T b) { return a != b; });
  if constexpr (std::is_floating_point_v<T>) {
    if (opcode.take("ne")) return lanewise(i, [](T a, T b) { return a < b || a > b; });
    if (opcode.take("equ")) return lanewise(i, [](T a, T b) { return !(a < b || a > b); });
    if (opcode.take("ltu")) return lanewise(i, [](T a, T b) { return !(a >= b); });
    if (opcode.take("leu")) return lanewise(i, [](T a, T b) { return !(a > b); });
    if (opcode.take("gtu")) return lanewise(i, [](T a, T b) { return !(a <= b); });
    if (opcode.take("geu")) return lanewise(i, [](T a, T b) { return !(a < b); });
    if (opcode.take("num")) return lanewise(i, [](T a, T b) { return !std::isunordered(a, b); });
    if (opcode.take("nan")) return lanewise(i, [](T a, T b) { return std::isunordered(a, b); });
  }
  return nullptr;
}

template <class T>
Handler select(const Instruction& i) {
  return lanewise(i, [](T yes, T no, bool condition) { return condition ? yes : no; });
}

template <class Operation>
Handler on_masks(Operation /*operation*/) {
  return [](Warp& warp, const Instruction& i, Mask lanes) {
    warp.set_predicate(i.out[0], Operation()(warp.predicate(i.in[0]), warp.predicate(i.in[i.inputs - 1])), lanes);
  };
}

}  // namespace

Handler choose_comparison(Opcode& opcode, Instruction& instruction) {
  const std::string_view name = opcode.name;
  if (name == "setp") {
    instruction.unit = opcode.type() == "f64" ? Unit::twice : Unit::integer;
    return for_type<u16, s16, u32, s32, u64, s64, float, double>(
        opcode.type(), [&]<class T>(T) { return compare<T>(opcode, instruction); });
  }
  if (name == "selp") return size_of_type(opcode.type()) == 8 ? select<u64>(instruction) : select<u32>(instruction);
  if (opcode.type() != "pred") return nullptr;
  if (name == "and" || name == "mov") return on_masks(std::bit_and());
  if (name == "or") return on_masks(std::bit_or());
  if (name == "xor") return on_masks(std::bit_xor());
  if (name == "not") return on_masks([](Mask a, Mask /*same*/) { return ~a; });
  return nullptr;
}

}  // namespace ptxsim
