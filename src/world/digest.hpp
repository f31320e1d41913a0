// The hash of states, and the checksum of files.
#pragma once

#include <cstdint>
#include <span>

namespace clatter::world {

/// FNV-1a, for records that have no padding.
class Digest {
 public:
  template <class T>
  void add(const T& record) {
    for (const std::byte byte : std::as_bytes(std::span(&record, 1)))
      value_ = (value_ ^ std::to_integer<std::uint64_t>(byte)) * prime;
  }
  [[nodiscard]] std::uint64_t value() const { return value_; }

 private:
  static constexpr std::uint64_t prime = 0x100000001b3;
  std::uint64_t value_ = 0xcbf29ce484222325;
};

}  // namespace clatter::world
