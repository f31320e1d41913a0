// A series of rows of whole numbers, each stored as what it adds to the straight line through the two before it.
// What rests or moves steadily then costs almost nothing. docs/files.md has the bytes.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace clatter::checkpoint {

/// One object either encodes a series or decodes it.
class Deltas {
 public:
  using Row = std::vector<std::int64_t>;

  /// Decoding can begin at the first row that an object encodes, and can also run on into it.
  std::vector<std::uint8_t> encode(const Row& row);
  /// Throws InputError unless the bytes hold `size` numbers.
  const Row& decode(std::span<const std::uint8_t> bytes, std::size_t size);

 private:
  void begin(std::size_t size);
  /// Unsigned, so that any numbers wrap round and come back.
  [[nodiscard]] std::uint64_t expected(std::size_t i) const;
  void remember(Row row, bool first);

  Row last_, before_;
};

}  // namespace clatter::checkpoint
