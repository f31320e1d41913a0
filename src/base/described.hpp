// How a type says under which keys its members are stored, and an enum under which words or codes its values are.
// What is stored is spelt out beside each member, so renaming or reordering anything in C++ changes no file.
#pragma once

#include <array>
#include <cstdlib>
#include <string_view>
#include <tuple>
#include <utility>

#include "base/checks.hpp"

namespace clatter::base {

/// A key that every file has.
template <class Owner, class Member>
struct Key {
  const char* name;
  Member Owner::* member;
  std::optional<Range> range{};  // that check_fields holds its numbers to
};

/// A key that older files lack. They mean `old`, whatever the member's default is.
template <class Owner, class Member, class Old>
struct LaterKey {
  const char* name;
  Member Owner::* member;
  Old old;
  std::optional<Range> range{};
};

/// A key that older files have and no member needs any more. It is passed over.
struct FormerKey {
  const char* name;
};

/// What a range can apply to: a number or a vector, which may be optional.
template <class T>
concept Numbers = std::is_convertible_v<T, std::optional<double>> || std::is_convertible_v<T, std::optional<Vec3>>;

/// As the old value of a later key: zeros, or an empty list.
struct Blank {};

template <class Owner, class Member>
constexpr Key<Owner, Member> key(const char* name, Member Owner::* member) {
  return {name, member};
}
template <class Owner, Numbers Member>
constexpr Key<Owner, Member> key(const char* name, Member Owner::* member, const Range& range) {
  return {name, member, range};
}
template <class Owner, class Member, class Old>
constexpr LaterKey<Owner, Member, Old> later(const char* name, Member Owner::* member, Old old) {
  return {name, member, old};
}
template <class Owner, Numbers Member, class Old>
constexpr LaterKey<Owner, Member, Old> later(const char* name, Member Owner::* member, Old old, const Range& range) {
  return {name, member, old, range};
}
constexpr FormerKey former(const char* name) { return {name}; }

template <class Field>
concept HasMember = requires(Field field) { field.member; };
template <class Field>
concept AddedLater = requires(Field field) { field.old; };

template <class T>
struct Fields;

template <class T>
concept Described = requires { Fields<T>::keys; };

/// Calls visit(field, member) for each key that has a member, in the order of the list.
template <class T, class Visit>
constexpr void for_fields(T& value, const Visit& visit) {
  const auto one = [&]<class Field>(const Field& field) {
    if constexpr (HasMember<Field>) visit(field, value.*field.member);
  };
  std::apply([&](const auto&... fields) { (one(fields), ...); }, Fields<std::remove_const_t<T>>::keys);
}

/// Throws KeyError for the first member that is outside the range of its key.
template <Described T>
void check_fields(const T& value) {
  for_fields(value, []<class Member>(const auto& field, const Member& member) {
    if constexpr (Numbers<Member>) {
      if (field.range) check_range(field.name, member, *field.range);
    }
  });
}

template <Described T>
constexpr bool has_key(std::string_view name) {
  return std::apply([&](const auto&... fields) { return ((name == fields.name) || ...); }, Fields<T>::keys);
}

namespace completeness {

template <std::size_t>
struct Anything {
  template <class T>
  operator T() const {
    std::abort();  // it is never called, but an optional of a local type wants it defined
  }
};

template <class T, std::size_t... Places>
constexpr bool takes(std::index_sequence<Places...> /*places*/) {
  return requires { T{Anything<Places>()...}; };
}

/// In a list of initializers, an array takes one for each element.
template <class Field>
constexpr std::size_t initializers_of(const Field& field) {
  if constexpr (HasMember<Field>) {
    return []<class Owner, class Member>(Member Owner::* /*member*/) {
      static_assert(std::rank_v<Member> <= 1);
      return std::is_array_v<Member> ? std::extent_v<Member> : 1;
    }(field.member);
  } else {
    return 0;
  }
}

template <class First, class Second>
constexpr bool clash(const First& first, const Second& second) {
  if constexpr (requires { first.member == second.member; }) {
    if (first.member == second.member) return true;
  }
  return std::string_view(first.name) == second.name;
}

/// Whether the keys differ, and name each member of T once.
template <class T, const auto& Keys>
constexpr bool covers() {
  constexpr std::size_t count =
      std::apply([](const auto&... fields) { return (std::size_t{0} + ... + initializers_of(fields)); }, Keys);
  const auto clashes = [](const auto& one) {
    return std::apply([&](const auto&... fields) { return (0 + ... + static_cast<int>(clash(one, fields))); }, Keys);
  };
  return takes<T>(std::make_index_sequence<count>()) && !takes<T>(std::make_index_sequence<count + 1>()) &&
         std::apply([&](const auto&... fields) { return ((clashes(fields) == 1) && ...); }, Keys);
}

}  // namespace completeness

/// `tag` is the type's name in files and in Python. The rest are its keys, which call the type T.
#define CLATTER_FIELDS(Type, tag, ...)                         \
  template <>                                                  \
  struct Fields<Type> {                                        \
    using T = Type;                                            \
    [[maybe_unused]] static constexpr const char* type = tag;  \
    static constexpr auto keys = std::make_tuple(__VA_ARGS__); \
  };                                                           \
  static_assert(completeness::covers<Type, Fields<Type>::keys>(), "each member of " #Type " needs one key of its own")

/// An enum that is stored as a word. Its words_for, in the enum's own namespace, gives a by_enumerator table.
template <class T>
concept Worded = requires(T value) { words_for(value); };

/// What stands for each enumerator, indexed by the enumerator. They must run from 0 with no gap.
template <class Enum, class Stored, std::size_t Count>
consteval std::array<Stored, Count> by_enumerator(const std::pair<Enum, Stored> (&pairs)[Count]) {
  std::array<Stored, Count> table{};
  for (const auto& [enumerator, stored] : pairs) table.at(static_cast<std::size_t>(enumerator)) = stored;
  return table;
}

}  // namespace clatter::base
