// Long lists as bytes. A value is its numbers (base/numbers.hpp) one after another, little-endian and with no padding.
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

#include "base/numbers.hpp"

namespace clatter::checkpoint {

static_assert(std::endian::native == std::endian::little);

using Bytes = std::vector<std::uint8_t>;

/// Throws InputError, which says that `what` is wrong.
[[noreturn]] void refuse(const std::string& what);

/// Whether a value has taken as many bytes in every release.
template <class T>
constexpr bool has_fixed_size() {
  if constexpr (base::Described<T>) {
    const auto fixed = []<class Field>(const Field& field) {
      if constexpr (base::HasMember<Field>) {
        return !base::AddedLater<Field> && has_fixed_size<std::remove_cvref_t<decltype(T{}.*field.member)>>();
      } else {
        return true;
      }
    };
    return std::apply([&](const auto&... fields) { return (fixed(fields) && ...); }, base::Fields<T>::keys);
  } else if constexpr (std::ranges::range<T>) {
    return has_fixed_size<std::ranges::range_value_t<T>>();
  } else {
    return true;
  }
}

template <class T>
std::size_t stored_size() {
  static_assert(has_fixed_size<T>(), "a record inside a column cannot grow; add a column beside it");
  const T sample{};
  std::size_t size = 0;
  base::for_numbers(sample, [&](auto number) { size += sizeof base::stored_form(number); });
  return size;
}

template <class Range>
using ElementOf = std::remove_cvref_t<std::ranges::range_reference_t<Range>>;

template <class Range>
Bytes bytes_of(const Range& values) {
  Bytes bytes(std::ranges::size(values) * stored_size<ElementOf<Range>>());
  std::size_t place = 0;
  for (const auto& value : values) {
    base::for_numbers(value, [&](auto number) {
      const auto stored = base::stored_form(number);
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
    decltype(base::stored_form(number)) stored{};
    std::memcpy(&stored, &bytes[place], sizeof stored);
    place += sizeof stored;
    if constexpr (std::is_enum_v<Number>) {
      const auto found = std::ranges::find(base::codes_for<Number>, stored);
      if (found == base::codes_for<Number>.end()) refuse(what);
      number = static_cast<Number>(found - base::codes_for<Number>.begin());
    } else {
      if (std::isnan(stored)) refuse(what);
      number = stored;
    }
  };
  for (auto& value : values) base::for_numbers(value, read);
}

template <class T>
std::vector<T> values_in(const Bytes& bytes, const char* what) {
  std::vector<T> values(bytes.size() / stored_size<T>());
  read_bytes(bytes, std::views::all(values), what);
  return values;
}

}  // namespace clatter::checkpoint
