// Typed reading of one TOML table. Faults are KeyErrors with the key's whole path.
#pragma once

#include <toml++/toml.h>

#include <filesystem>

#include "base/described.hpp"
#include "clatter/scene.hpp"

namespace clatter::scene {

class Table {
 public:
  /// Refuses any key that is not one of `known`.
  Table(const toml::node& node, std::string path, const std::vector<std::string>& known);

  // Each leaves the value as it is when the key is absent.
  void read(const char* key, double& value) const;
  void read(const char* key, long long& value) const;
  void read(const char* key, int& value) const;
  void read(const char* key, bool& value) const;
  void read(const char* key, std::string& value) const;
  void read(const char* key, Vec3& value) const;
  void read(const char* key, Quat& value) const;
  void read(const char* key, std::pair<std::string, std::string>& value) const;
  /// One name will do for a list of one.
  void read(const char* key, std::vector<std::string>& value) const;
  void read(const char* key, std::filesystem::path& value) const;
  void read(const char* key, std::vector<std::filesystem::path>& value) const;
  void read(const char* key, std::vector<double>& value) const;
  void read(const char* key, std::vector<std::vector<double>>& value) const;

  template <class T>
  void read(const char* key, std::optional<T>& value) const {
    if (has(key)) read(key, value.emplace());
  }

  template <base::Worded Choice>
  void read(const char* key, Choice& value) const {
    const auto words = words_for(value);
    if (has(key)) value = static_cast<Choice>(choice(key, {words.begin(), words.end()}));
  }

  template <class T>
  [[nodiscard]] T require(const char* key, const char* example) const {
    if (!has(key)) fail(key, std::string("it is missing; add a line such as ") + key + " = " + example);
    T value{};
    read(key, value);
    return value;
  }

  /// One of `words`, typed in any case. The first is the default, unless the key is `required`.
  [[nodiscard]] std::string word(const char* key, const std::vector<std::string>& words, bool required) const;
  /// The place among `words` of the one that is typed; by default the first.
  [[nodiscard]] int choice(const char* key, const std::vector<std::string>& words) const;
  /// A list of lists of `width` numbers each, which must be there.
  [[nodiscard]] std::vector<std::vector<double>> rows(const char* key, std::size_t width, const char* example) const;
  /// Refuses keys that mean nothing for `what`.
  void forbid(std::initializer_list<const char*> keys, const std::string& what) const;

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] bool has(const char* key) const { return table_->contains(key); }
  [[nodiscard]] const toml::node* node(const char* key) const { return table_->get(key); }
  [[noreturn]] void fail(const std::string& key, const std::string& problem) const;

 private:
  [[nodiscard]] std::vector<double> numbers(const char* key, const toml::node& from, std::size_t count,
                                            const char* example) const;

  const toml::table* table_;
  std::string path_;
};

/// "file:line" of the key, or of the nearest table around it that is there.
std::string locate(const toml::table& document, std::string_view path, const std::string& origin);

}  // namespace clatter::scene
