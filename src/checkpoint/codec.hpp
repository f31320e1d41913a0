// Described types to MessagePack and back, as maps by their keys. A map must have every key but those declared as
// added later, and no other, so nothing is made up and nothing is lost in silence.
#pragma once

#include <nlohmann/json.hpp>

#include "checkpoint/columns.hpp"
#include "clatter/errors.hpp"
#include "model/fields.hpp"

namespace clatter::checkpoint {

using Document = nlohmann::json;

std::string packed(const Document& document);
/// Throws InputError.
Document unpacked(std::string_view bytes);

Document document_of(const MeshData& mesh);
MeshData mesh_of(const Document& document);

/// Apart from other faults, since a sound file of a later release may have one.
class UnknownKey : public InputError {
 public:
  using InputError::InputError;
};

[[noreturn]] void refuse_missing(const char* type, const char* name);
[[noreturn]] void refuse_unknown(const char* type, const std::string& name);
[[noreturn]] void refuse_file(const char* format, const char* cause);

/// Returns read(). Any fault that it finds becomes an InputError about the whole file, which is a `format`.
template <class Read>
auto reading(const char* format, const Read& read) {
  try {
    return read();
  } catch (const UnknownKey&) {
    throw;
  } catch (const InputError& error) {
    refuse_file(format, error.what());
  } catch (const Document::exception& error) {
    refuse_file(format, error.what());
  }
}

/// The key of the number of rows, beside the columns.
inline constexpr const char* rows_key = "#";

class Encoder {
 public:
  /// Each mesh once, however many bodies have it.
  Document meshes = Document::array();

  template <class T>
  Document operator()(const T& value) {
    if constexpr (base::Described<T>) {
      Document map = Document::object();
      base::for_fields(value, [&](const auto& field, const auto& member) { map[field.name] = (*this)(member); });
      return map;
    } else if constexpr (base::Worded<T>) {
      return words_for(value).at(static_cast<std::size_t>(value));
    } else if constexpr (std::is_array_v<T>) {
      Document list = Document::array();
      for (const auto& element : value) list.push_back((*this)(element));
      return list;
    } else {
      static_assert(!std::is_enum_v<T>, "outside a column, an enum needs words_for");
      return value;
    }
  }
  Document operator()(const Bytes& bytes) { return Document::binary(bytes); }
  Document operator()(const Vec3& v) { return {v.x, v.y, v.z}; }
  Document operator()(const Quat& q) { return {q.w, q.x, q.y, q.z}; }
  Document operator()(const MeshData& mesh) {
    const auto [place, fresh] = numbers_.try_emplace(repaired_of(mesh), meshes.size());
    if (fresh) meshes.push_back(document_of(mesh));
    return place->second;
  }
  template <class T>
  Document operator()(const std::optional<T>& value) {
    return value ? (*this)(*value) : Document();
  }
  template <class... Kinds>
  Document operator()(const std::variant<Kinds...>& value) {
    Document map = Document::object();
    std::visit([&]<class T>(const T& held) { map[base::Fields<T>::type] = (*this)(held); }, value);
    return map;
  }
  template <class T>
  Document operator()(const std::vector<T>& values) {
    Document result = base::in_columns<T> ? Document::object() : Document::array();
    if constexpr (base::in_columns<T>) {
      const T sample{};
      base::for_fields(sample, [&](const auto& field, const auto& /*member*/) {
        result[field.name] = Document::binary(checkpoint::bytes_of(values | std::views::transform(field.member)));
      });
      result[rows_key] = values.size();
    } else {
      for (const T& value : values) result.push_back((*this)(value));
    }
    return result;
  }

 private:
  std::map<const void*, std::size_t> numbers_;
};

/// Throws InputError, or Document::exception for a value of the wrong type.
class Decoder {
 public:
  std::vector<MeshData> meshes;

  template <class T>
  void operator()(const Document& from, T& value) const {
    if constexpr (base::Described<T>) {
      check_keys<T>(from, false);
      base::for_fields(value, [&](const auto& field, auto& member) {
        from.contains(field.name) ? (*this)(from[field.name], member) : set_old(field, member);
      });
    } else if constexpr (base::Worded<T>) {
      const auto words = words_for(value);
      const auto found = std::ranges::find(words, from.get<std::string>());
      if (found == words.end()) refuse("the setting " + from.get<std::string>());
      value = static_cast<T>(found - words.begin());
    } else if constexpr (std::is_array_v<T>) {
      check_length(from, std::size(value));
      for (std::size_t i = 0; i < std::size(value); ++i) (*this)(from[i], value[i]);
    } else {
      if (std::is_integral_v<T> && from.is_number_float()) refuse("a count");
      from.get_to(value);
      if constexpr (std::is_floating_point_v<T>) {
        if (std::isnan(value)) refuse("a number");
      }
    }
  }
  void operator()(const Document& from, Bytes& bytes) const { bytes = from.get_binary(); }
  void operator()(const Document& from, Vec3& v) const {
    check_length(from, 3);
    v = {from[0], from[1], from[2]};
  }
  void operator()(const Document& from, Quat& q) const {
    check_length(from, 4);
    std::tie(q.w, q.x, q.y, q.z) = from.get<std::tuple<double, double, double, double>>();
  }
  void operator()(const Document& from, MeshData& mesh) const {
    if (!from.is_number_unsigned() || from >= meshes.size()) refuse("a mesh's number");
    mesh = meshes[from.get<std::size_t>()];
  }
  template <class T>
  void operator()(const Document& from, std::optional<T>& value) const {
    value.reset();
    if (!from.is_null()) (*this)(from, value.emplace());
  }
  template <class... Kinds>
  void operator()(const Document& from, std::variant<Kinds...>& value) const {
    const auto take = [&]<class T>(std::type_identity<T>) {
      if (from.contains(base::Fields<T>::type)) (*this)(from[base::Fields<T>::type], value.template emplace<T>());
      return from.contains(base::Fields<T>::type);
    };
    if (from.size() != 1 || !(take(std::type_identity<Kinds>()) || ...)) refuse("a kind of shape or action");
  }
  template <class T>
  void operator()(const Document& from, std::vector<T>& values) const {
    if constexpr (base::in_columns<T>) {
      read_columns(from, values);
    } else {
      if (!from.is_array()) refuse("a list");
      values.clear();
      for (const Document& element : from) (*this)(element, values.emplace_back());
    }
  }

 private:
  static void check_length(const Document& from, std::size_t length) {
    if (!from.is_array() || from.size() != length) refuse("a list of numbers");
  }

  template <class T>
  static void check_keys(const Document& from, bool columns) {
    if (!from.is_object()) refuse(base::Fields<T>::type);
    for (const auto& item : from.items()) {
      if (!base::has_key<T>(item.key()) && !(columns && item.key() == rows_key))
        refuse_unknown(base::Fields<T>::type, item.key());
    }
  }

  /// Gives a member whose key is missing the value that older files mean.
  template <class Owner, class Member>
  static void set_old(const base::Key<Owner, Member>& field, Member& /*member*/) {
    refuse_missing(base::Fields<Owner>::type, field.name);
  }
  template <class Owner, class Member, class Old>
  static void set_old(const base::LaterKey<Owner, Member, Old>& field, Member& member) {
    if constexpr (std::is_array_v<Member>) {
      for (auto& element : member) assign(element, field.old);
    } else {
      assign(member, field.old);
    }
  }
  template <class T, class Old>
  static void assign(T& value, const Old& old) {
    if constexpr (std::is_same_v<Old, base::Blank>) {
      value = T{};
    } else {
      value = old;
    }
  }

  template <class T>
  void read_columns(const Document& from, std::vector<T>& values) const {
    check_keys<T>(from, true);
    std::size_t count = 0;
    (*this)(from.at(rows_key), count);
    // No room is made until a column has borne the count out.
    const auto is_long_enough = [&](const Document& column) {
      return column.is_binary() && column.get_binary().size() >= count;
    };
    if (std::none_of(from.begin(), from.end(), is_long_enough)) refuse(base::Fields<T>::type);
    values.assign(count, T{});
    T sample{};
    base::for_fields(sample, [&](const auto& field, auto& member) {
      if (from.contains(field.name)) {
        read_bytes(from[field.name].get_binary(), values | std::views::transform(field.member), field.name);
        return;
      }
      set_old(field, member);  // it refuses even a list with no rows
      for (T& value : values) set_old(field, value.*field.member);
    });
  }
};

}  // namespace clatter::checkpoint
