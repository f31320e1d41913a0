// Described types to MessagePack and back, as maps by the names of their fields. A field that a file lacks keeps its
// default, so adding one needs no new version of the format.
#pragma once

#include <cstring>
#include <nlohmann/json.hpp>

#include "clatter/errors.hpp"
#include "io/fields.hpp"

namespace clatter::io {

using Document = nlohmann::json;

std::string packed(const Document& document);
/// Throws InputError.
Document unpacked(std::string_view bytes);

/// Throws InputError, which says that `what` is wrong.
[[noreturn]] void refuse(const std::string& what);

Document document_of(const MeshData& mesh);
MeshData mesh_of(const Document& document);

/// Lists of these are stored as one array of bytes for each field.
template <class T>
inline constexpr bool in_columns = false;

template <class T>
concept Tuple = requires { T::length(); };  // GLM's vectors and quaternions

template <class T>
bool holds_nan(const T& value) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::isnan(value);
  } else if constexpr (Tuple<T>) {
    return glm::any(glm::isnan(value));
  } else if constexpr (std::is_array_v<T>) {
    return std::ranges::any_of(value, &holds_nan<std::remove_extent_t<T>>);
  } else if constexpr (Described<T>) {
    return std::apply([](const auto&... members) { return (holds_nan(members) || ...); }, Fields<T>::of(value));
  } else {
    return false;
  }
}

class Encoder {
 public:
  /// Each mesh once, however many bodies have it.
  Document meshes = Document::array();

  template <class T>
  Document operator()(const T& value) {
    if constexpr (Described<T>) {
      Document map = Document::object();
      for_fields(value, [&](const std::string& name, const auto& member) { map[name] = (*this)(member); });
      return map;
    } else if constexpr (Worded<T>) {
      return words_for(value).at(static_cast<std::size_t>(value));
    } else {
      return value;
    }
  }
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
    std::visit([&]<class T>(const T& held) { map[Fields<T>::type] = (*this)(held); }, value);
    return map;
  }
  template <class T>
  Document operator()(const std::vector<T>& values) {
    Document result = in_columns<T> ? Document::object() : Document::array();
    if constexpr (in_columns<T>) {
      const T sample{};
      for_fields(sample, [&](const std::string& name, const auto& member) {
        const std::ptrdiff_t offset = reinterpret_cast<const char*>(&member) - reinterpret_cast<const char*>(&sample);
        std::vector<std::uint8_t> column(values.size() * sizeof member);
        for (std::size_t i = 0; i < values.size(); ++i)
          std::memcpy(&column[i * sizeof member], reinterpret_cast<const char*>(&values[i]) + offset, sizeof member);
        result[name] = Document::binary(std::move(column));
      });
      result["#"] = values.size();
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
    if constexpr (Described<T>) {
      if (!from.is_object()) refuse(Fields<T>::type);
      for_fields(value, [&](const std::string& name, auto& member) {
        if (const auto found = from.find(name); found != from.end()) (*this)(*found, member);
      });
    } else if constexpr (Worded<T>) {
      const auto words = words_for(value);
      const auto found = std::ranges::find(words, from.get<std::string>());
      if (found == words.end()) refuse("a setting");
      value = static_cast<T>(found - words.begin());
    } else {
      if (std::is_integral_v<T> && from.is_number_float()) refuse("a count");
      from.get_to(value);
      if (holds_nan(value)) refuse("a number");
    }
  }
  void operator()(const Document& from, Vec3& v) const { v = {from.at(0), from.at(1), from.at(2)}; }
  void operator()(const Document& from, Quat& q) const { q = {from.at(0), from.at(1), from.at(2), from.at(3)}; }
  void operator()(const Document& from, MeshData& mesh) const {
    if (!from.is_number_unsigned() || from >= meshes.size()) refuse("a mesh's number");
    mesh = meshes[from.get<std::size_t>()];
  }
  template <class T>
  void operator()(const Document& from, std::optional<T>& value) const {
    if (!from.is_null()) (*this)(from, value.emplace());
  }
  template <class... Kinds>
  void operator()(const Document& from, std::variant<Kinds...>& value) const {
    const auto take = [&]<class T>(std::type_identity<T>) {
      if (from.contains(Fields<T>::type)) (*this)(from[Fields<T>::type], value.template emplace<T>());
      return from.contains(Fields<T>::type);
    };
    if (!(take(std::type_identity<Kinds>()) || ...)) refuse("a kind of shape or action");
  }
  template <class T>
  void operator()(const Document& from, std::vector<T>& values) const {
    if constexpr (in_columns<T>) {
      read_columns(from, values);
    } else {
      if (!from.is_array()) refuse("a list");
      for (const Document& element : from) (*this)(element, values.emplace_back());
    }
  }

 private:
  template <class T>
  void read_columns(const Document& from, std::vector<T>& values) const {
    std::size_t count = 0;
    (*this)(from.at("#"), count);
    const T sample{};
    for_fields(sample, [&](const std::string& name, const auto& member) {
      if (!from.contains(name)) return;
      const std::vector<std::uint8_t>& column = from[name].get_binary();
      if (column.size() % sizeof member != 0 || column.size() / sizeof member != count) refuse(name);
      values.resize(count);
      const std::ptrdiff_t offset = reinterpret_cast<const char*>(&member) - reinterpret_cast<const char*>(&sample);
      for (std::size_t i = 0; i < count; ++i)
        std::memcpy(reinterpret_cast<char*>(&values[i]) + offset, &column[i * sizeof member], sizeof member);
    });
    if (values.size() != count || std::ranges::any_of(values, &holds_nan<T>)) refuse(Fields<T>::type);
  }
};

}  // namespace clatter::io
