// A record as a run of numbers, in an order that does not depend on how it lies in memory: a vector's are x, y, z; a
// quaternion's x, y, z, w; a record's are in the order of its keys; and an enum's is its code.
#pragma once

#include <ranges>

#include "base/described.hpp"

namespace clatter::base {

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
    for_fields(value, [&](const auto& /*field*/, auto& member) { for_numbers(member, visit); });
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

}  // namespace clatter::base
