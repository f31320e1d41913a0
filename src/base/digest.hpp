// The hash of states, and the checksum of files.
#pragma once

#include <cstdint>
#include <span>

#include "base/numbers.hpp"

namespace clatter::base {

/// FNV-1a over a value's numbers, so it does not depend on the layout of any struct.
class Digest {
 public:
  template <class T>
  [[gnu::flatten]] void add(const T& value) {
    for_numbers(value, [&](auto number) {
      const auto stored = stored_form(number);
      for (const std::byte byte : std::as_bytes(std::span(&stored, 1)))
        value_ = (value_ ^ std::to_integer<std::uint64_t>(byte)) * prime;
    });
  }
  [[nodiscard]] std::uint64_t value() const { return value_; }

 private:
  static constexpr std::uint64_t prime = 0x100000001b3;
  std::uint64_t value_ = 0xcbf29ce484222325;
};

}  // namespace clatter::base
