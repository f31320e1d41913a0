// An instruction's name, and the choice of code to run for it.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "program.hpp"

namespace ptxsim {

/// In bytes, of a type such as `u32`; zero for any other word.
inline int size_of_type(std::string_view type) {
  if (type.empty() || std::string_view("bsuf").find(type[0]) == std::string_view::npos) return 0;
  const std::string_view bits = type.substr(1);
  return bits == "8" ? 1 : bits == "16" ? 2 : bits == "32" ? 4 : bits == "64" ? 8 : 0;
}

/// Each modifier must be taken by whoever honours it. One that is left over makes the instruction unknown.
struct Opcode {
  explicit Opcode(std::string_view word) : name(word.substr(0, word.find('.'))) {
    for (word.remove_prefix(name.size()); !word.empty();) {
      const std::string_view part = word.substr(1, word.find('.', 1) - 1);
      (size_of_type(part) > 0 || part == "pred" ? types : modifiers).push_back(part);
      word.remove_prefix(part.size() + 1);
    }
  }

  bool take(std::string_view modifier) { return std::erase(modifiers, modifier) > 0; }
  bool take_any(std::initializer_list<std::string_view> choices) {
    return std::ranges::count_if(choices, [&](std::string_view modifier) { return take(modifier); }) > 0;
  }
  [[nodiscard]] std::string_view type() const { return types.empty() ? "" : types.back(); }

  std::string_view name;
  std::vector<std::string_view> types, modifiers;
};

// Each is given an instruction with its operands in place, and returns null for what is not its own.
Handler choose_integer(Opcode& opcode, Instruction& instruction);
Handler choose_real(Opcode& opcode, Instruction& instruction);
Handler choose_comparison(Opcode& opcode, Instruction& instruction);
Handler choose_conversion(Opcode& opcode, Instruction& instruction);
Handler choose_access(Opcode& opcode, Instruction& instruction);
Handler choose_collective(Opcode& opcode, Instruction& instruction);

}  // namespace ptxsim
