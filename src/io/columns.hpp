// Long lists as bytes. A value is its numbers one after another, little-endian and with no padding: a vector's are x,
// y, z; a quaternion's x, y, z, w; a record's are in the order of its keys; and an enum's is its code.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <glm/gtc/quaternion.hpp>
#include <ranges>
#include <string>
#include <vector>

#include "io/described.hpp"

namespace clatter::io {

static_assert(std::endian::native == std::endian::little);

using Bytes = std::vector<std::uint8_t>;

/// Throws InputError, which says that `what` is wrong.
[[noreturn]] void refuse(const std::string& what);

/// Lists of these are stored as one array of bytes for each key.
template <class T>
inline constexpr bool in_columns = false;

#define CLATTER_COLUMNS(Type, ...)               \
  template <>                                    \
  inline constexpr bool in_columns<Type> = true; \
  CLATTER_FIELDS(Type, __VA_ARGS__)

/// An enum in a column gives itself a by_enumerator table here. The type of its codes is the one that is stored.
template <class Enum>
inline constexpr std::nullptr_t codes_for{};

/// Calls visit(number) for each number or enum in the value, in the order in which they are stored.
template <class T, class Visit>
void for_numbers(T& value, const Visit& visit) {
  using Plain = std::remove_const_t<T>;
  if constexpr (std::is_arithmetic_v<Plain> || std::is_enum_v<Plain>) {
    static_assert(!std::is_same_v<Plain, bool>, "not every byte is a bool; use an int");
    visit(value);
  } else if constexpr (Described<Plain>) {
    for_fields(value, [&]<class Field>(const Field& /*field*/, auto& member) {
      static_assert(!AddedLater<Field>, "a record inside a column cannot grow; add a column beside it");
      for_numbers(member, visit);
    });
  } else if constexpr (std::ranges::range<Plain>) {
    static_assert(std::is_trivially_copyable_v<Plain>, "the values of a column must be of one length");
    for (auto& element : value) for_numbers(element, visit);
  } else {
    static_assert(Plain::length() >= 3);
    visit(value.x);
    visit(value.y);
    visit(value.z);
    if constexpr (Plain::length() == 4) visit(value.w);
  }
}

template <class Number>
auto stored_form(Number number) {
  if constexpr (std::is_enum_v<Number>) {
    return codes_for<Number>.at(static_cast<std::size_t>(number));
  } else {
    return number;
  }
}

template <class T>
std::size_t stored_size() {
  const T sample{};
  std::size_t size = 0;
  for_numbers(sample, [&](auto number) { size += sizeof stored_form(number); });
  return size;
}

template <class Range>
using ElementOf = std::remove_cvref_t<std::ranges::range_reference_t<Range>>;

template <class Range>
Bytes bytes_of(const Range& values) {
  Bytes bytes(std::ranges::size(values) * stored_size<ElementOf<Range>>());
  std::size_t place = 0;
  for (const auto& value : values) {
    for_numbers(value, [&](auto number) {
      const auto stored = stored_form(number);
      std::memcpy(&bytes[place], &stored, sizeof stored);
      place += sizeof stored;
    });
  }
  return bytes;
}

/// Throws InputError, about `what`, unless the bytes fill the values exactly and hold no NaN and no unknown code.
template <class Range>
void read_bytes(const Bytes& bytes, const Range& values, const char* what) {
  if (bytes.size() != std::ranges::size(values) * stored_size<ElementOf<Range>>()) refuse(what);
  std::size_t place = 0;
  const auto read = [&]<class Number>(Number& number) {
    decltype(stored_form(number)) stored{};
    std::memcpy(&stored, &bytes[place], sizeof stored);
    place += sizeof stored;
    if constexpr (std::is_enum_v<Number>) {
      const auto found = std::ranges::find(codes_for<Number>, stored);
      if (found == codes_for<Number>.end()) refuse(what);
      number = static_cast<Number>(found - codes_for<Number>.begin());
    } else {
      if (std::isnan(stored)) refuse(what);
      number = stored;
    }
  };
  for (auto& value : values) for_numbers(value, read);
}

template <class T>
std::vector<T> values_in(const Bytes& bytes, const char* what) {
  std::vector<T> values(bytes.size() / stored_size<T>());
  read_bytes(bytes, std::views::all(values), what);
  return values;
}

}  // namespace clatter::io
