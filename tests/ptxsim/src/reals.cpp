// Floating-point arithmetic. Only the instructions that IEEE 754 defines exactly are here.
#include <cmath>

#include "lanewise.hpp"

namespace ptxsim {
namespace {

/// A GPU gives one float for every result that is not a number.
inline float canonical(float value) { return value == value ? value : std::bit_cast<float>(0x7fffffff); }
inline double canonical(double value) { return value; }

template <class T>
T least(T a, T b) {
  return canonical(std::isnan(b) || a < b || (a == b && std::signbit(a)) ? a : b);
}
template <class T>
T most(T a, T b) {
  return canonical(std::isnan(b) || a > b || (a == b && !std::signbit(a)) ? a : b);
}

template <class T>
Handler arithmetic(Opcode& opcode, Instruction& i) {
  const std::string_view name = opcode.name;
  const bool rounded = opcode.take("rn");
  i.unit = Unit::move;  // these two become a modifier of the next instruction's operand
  if (name == "neg") return lanewise(i, [](T a) { return -a; });
  if (name == "abs") return lanewise(i, [](T a) { return std::abs(a); });
  i.unit = sizeof(T) == 4 ? Unit::single : Unit::twice;
  if (name == "min") return lanewise(i, [](T a, T b) { return least(a, b); });
  if (name == "max") return lanewise(i, [](T a, T b) { return most(a, b); });
  if (name == "copysign") return lanewise(i, [](T a, T b) { return std::copysign(b, a); });
  if (!rounded) return nullptr;  // ptxas would be free to fuse it with a neighbour
  if (name == "add") return lanewise(i, [](T a, T b) { return canonical(a + b); });
  if (name == "sub") return lanewise(i, [](T a, T b) { return canonical(a - b); });
  if (name == "mul") return lanewise(i, [](T a, T b) { return canonical(a * b); });
  if (name == "fma") return lanewise(i, [](T a, T b, T c) { return canonical(std::fma(a, b, c)); });
  i.unit = sizeof(T) == 4 ? Unit::divide : Unit::divide_twice;
  if (name == "div") return lanewise(i, [](T a, T b) { return canonical(a / b); });
  if (name == "rcp") return lanewise(i, [](T a) { return canonical(1 / a); });
  if (name == "sqrt") return lanewise(i, [](T a) { return canonical(std::sqrt(a)); });
  return nullptr;
}

}  // namespace

Handler choose_real(Opcode& opcode, Instruction& instruction) {
  return for_type<float, double>(opcode.type(), [&]<class T>(T) { return arithmetic<T>(opcode, instruction); });
}

}  // namespace ptxsim
