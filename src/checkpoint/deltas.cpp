#include "checkpoint/deltas.hpp"

#include <utility>

#include "checkpoint/columns.hpp"

namespace clatter::checkpoint {
namespace {

/// LEB128: seven bits to a byte, the lowest first, with the top bit set in all but the last.
void put(Bytes& bytes, std::uint64_t number) {
  for (; number >= 0x80; number >>= 7U) bytes.push_back(static_cast<std::uint8_t>(number | 0x80U));
  bytes.push_back(static_cast<std::uint8_t>(number));
}

std::uint64_t take(std::span<const std::uint8_t>& bytes) {
  std::uint64_t number = 0;
  for (unsigned shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    const std::uint64_t byte = std::exchange(bytes, bytes.subspan(1)).front();
    number |= (byte & 0x7fU) << shift;
    if (byte < 0x80) return number;
  }
  refuse("a row of poses");
}

/// 0, -1, 1, -2, ... become 0, 1, 2, 3, ...
std::uint64_t zigzag(std::uint64_t number) { return number << 1U ^ -(number >> 63U); }
std::uint64_t unzigzag(std::uint64_t number) { return number >> 1U ^ -(number & 1U); }

}  // namespace

void Deltas::begin(std::size_t size) { last_ = before_ = Row(size); }

std::uint64_t Deltas::expected(std::size_t i) const {
  return 2 * static_cast<std::uint64_t>(last_[i]) - static_cast<std::uint64_t>(before_[i]);
}

void Deltas::remember(Row row, bool first) {
  before_ = std::exchange(last_, std::move(row));
  if (first) before_ = last_;
}

Bytes Deltas::encode(const Row& row) {
  const bool first = last_.empty() || last_.size() != row.size();
  if (first) begin(row.size());
  Bytes bytes{static_cast<std::uint8_t>(first)};
  const auto surprise = [&](std::size_t i) { return static_cast<std::uint64_t>(row[i]) - expected(i); };
  for (std::size_t i = 0; i < row.size();) {
    const std::size_t start = i++;
    put(bytes, zigzag(surprise(start)));
    if (surprise(start) != 0) continue;
    while (i < row.size() && surprise(i) == 0) ++i;
    put(bytes, i - start - 1);
  }
  remember(row, first);
  return bytes;
}

const Deltas::Row& Deltas::decode(std::span<const std::uint8_t> bytes, std::size_t size) {
  const bool first = take(bytes) != 0;
  if (first) begin(size);
  if (last_.size() != size) refuse("a row of poses");
  Row row;
  row.reserve(size);
  while (row.size() < size) {
    const std::uint64_t surprise = unzigzag(take(bytes));
    const std::uint64_t more = surprise == 0 ? take(bytes) : 0;
    if (more >= size - row.size()) refuse("a row of poses");
    for (std::uint64_t k = 0; k <= more; ++k) row.push_back(static_cast<std::int64_t>(expected(row.size()) + surprise));
  }
  if (!bytes.empty()) refuse("a row of poses");
  remember(std::move(row), first);
  return last_;
}

}  // namespace clatter::checkpoint
