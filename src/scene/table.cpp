#include "scene/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/checks.hpp"
#include "base/text.hpp"

namespace clatter::scene {
namespace {

std::string describe(const toml::node& node) {
  if (const auto* text = node.as_string()) return "the text " + base::quoted(text->get());
  if (const auto* list = node.as_array()) return fmt::format("a list of {}", list->size());
  if (node.is_table()) return "a table";
  if (node.is_boolean()) return "true or false";
  return node.is_number() ? "a number" : "a date or a time";
}

std::optional<double> number_in(const toml::node& node) {
  if (const auto* whole = node.as_integer()) return static_cast<double>(whole->get());
  return node.value_exact<double>();
}

}  // namespace

Table::Table(const toml::node& node, std::string path, const std::vector<std::string>& known)
    : table_(node.as_table()), path_(std::move(path)) {
  if (table_ == nullptr)
    throw base::KeyError(
        path_, "this is " + describe(node) + "; it must be one table of keys, under a heading in single brackets");
  for (const auto& [key, value] : *table_) {
    if (std::ranges::find(known, key.str()) == known.end())
      fail(base::printable(key.str()), "unknown key; " + base::suggestion(key.str(), known));
  }
}

void Table::fail(const std::string& key, const std::string& problem) const {
  throw base::KeyError(path_.empty() ? key : path_ + "." + key, problem);
}

void Table::read(const char* key, double& value) const {
  if (!has(key)) return;
  const std::optional<double> number = number_in(*node(key));
  if (!number)
    fail(key, "this is " + describe(*node(key)) + "; give a plain number with no quotes, in SI units if it has a unit");
  value = *number;
}

void Table::read(const char* key, long long& value) const {
  if (!has(key)) return;
  if (const auto* whole = node(key)->as_integer()) {
    value = whole->get();
    return;
  }
  constexpr double largest_exact = 9e15;
  const std::optional<double> number = number_in(*node(key));
  if (!number || *number != std::floor(*number) || std::abs(*number) > largest_exact)
    fail(key, "give a whole number such as 18, with no quotes");
  value = static_cast<long long>(*number);
}

void Table::read(const char* key, int& value) const {
  long long wide = value;
  read(key, wide);
  if (!std::in_range<int>(wide)) fail(key, fmt::format("{} is far out of range; give a smaller number", wide));
  value = static_cast<int>(wide);
}

void Table::read(const char* key, bool& value) const {
  if (!has(key)) return;
  if (!node(key)->is_boolean())
    fail(key, "this is " + describe(*node(key)) + "; give true or false, in lower case and with no quotes");
  value = node(key)->as_boolean()->get();
}

void Table::read(const char* key, std::string& value) const {
  if (!has(key)) return;
  if (!node(key)->is_string()) fail(key, "this is " + describe(*node(key)) + "; give text in \"quotes\"");
  value = node(key)->as_string()->get();
}

std::vector<double> Table::numbers(const char* key, const toml::node& from, std::size_t count,
                                   const char* example) const {
  const toml::array* list = from.as_array();
  if (list == nullptr || list->size() != count) {
    const bool too_many = list != nullptr && list->size() > count;
    fail(key, fmt::format("this is {}; give {} numbers such as {}{}", describe(from), count, example,
                          too_many ? ", and write decimals with a point" : ""));
  }
  std::vector<double> values;
  for (const toml::node& element : *list) {
    const std::optional<double> number = number_in(element);
    if (!number) fail(key, fmt::format("the list holds {}; give only numbers, such as {}", describe(element), example));
    values.push_back(*number);
  }
  return values;
}

std::vector<std::vector<double>> Table::rows(const char* key, std::size_t width, const char* example) const {
  const toml::array* list = has(key) ? node(key)->as_array() : nullptr;
  if (list == nullptr || !list->is_homogeneous<toml::array>())
    fail(key, fmt::format("give a list of lists, such as {} = [{}, {}]", key, example, example));
  std::vector<std::vector<double>> result;
  for (const toml::node& row : *list) result.push_back(numbers(key, row, width, example));
  return result;
}

void Table::read(const char* key, Vec3& value) const {
  if (!has(key)) return;
  const std::vector<double> v = numbers(key, *node(key), 3, "[0, 0.1, 0]");
  value = {v[0], v[1], v[2]};
}

void Table::read(const char* key, std::vector<std::string>& value) const {
  if (!has(key)) return;
  value.clear();
  const auto take = [&](const toml::node& item) {
    if (!item.is_string()) fail(key, R"(give a list of names in quotes, such as ["fingers"])");
    value.push_back(item.as_string()->get());
  };
  if (const toml::array* list = node(key)->as_array()) {
    for (const toml::node& item : *list) take(item);
  } else {
    take(*node(key));
  }
}

void Table::read(const char* key, std::filesystem::path& value) const {
  if (has(key)) value = require<std::string>(key, "");
}

void Table::read(const char* key, std::vector<std::filesystem::path>& value) const {
  std::vector<std::string> names;
  read(key, names);
  value.insert(value.end(), names.begin(), names.end());
}

void Table::read(const char* key, std::vector<double>& value) const {
  if (!has(key)) return;
  if (!node(key)->is_array())
    fail(key, "this is " + describe(*node(key)) + "; give a list of numbers, such as [-1, 1]");
  value = numbers(key, *node(key), node(key)->as_array()->size(), "[-1, 1]");
}

void Table::read(const char* key, std::vector<std::vector<double>>& value) const {
  if (!has(key)) return;
  const toml::array* list = node(key)->as_array();
  if (list == nullptr || !(list->empty() || list->is_homogeneous<toml::array>()))
    fail(key, "give a list of lists, such as [[0, 0], [1, 0.5]]");
  for (const toml::node& row : *list) value.push_back(numbers(key, row, row.as_array()->size(), "[1, 0.5]"));
}

void Table::read(const char* key, Quat& value) const {
  if (!has(key)) return;
  const std::vector<double> q = numbers(key, *node(key), 4, "[1, 0, 0, 0] (w, x, y, z)");
  value = {q[0], q[1], q[2], q[3]};
}

void Table::read(const char* key, std::pair<std::string, std::string>& value) const {
  if (!has(key)) return;
  const toml::array* list = node(key)->as_array();
  if (list == nullptr || list->size() != 2 || !list->is_homogeneous<std::string>())
    fail(key, R"(give two names, such as ["wood", "steel"])");
  value = {list->get_as<std::string>(0)->get(), list->get_as<std::string>(1)->get()};
}

std::string Table::word(const char* key, const std::vector<std::string>& words, bool required) const {
  std::string typed = words.front();
  if (required) typed = require<std::string>(key, base::quoted(typed).c_str());
  read(key, typed);
  std::string plain = base::lower_case(typed);
  if (std::ranges::find(words, plain) == words.end())
    fail(key, base::quoted(typed) + " is not known; " + base::suggestion(typed, words));
  return plain;
}

int Table::choice(const char* key, const std::vector<std::string>& words) const {
  return static_cast<int>(std::ranges::find(words, word(key, words, false)) - words.begin());
}

void Table::forbid(std::initializer_list<const char*> keys, const std::string& what) const {
  for (const char* key : keys) {
    if (has(key)) fail(key, "this means nothing for " + what + "; leave it out");
  }
}

std::string locate(const toml::table& document, std::string_view path, const std::string& origin) {
  const toml::node* node = &document;
  while (!path.empty()) {
    const toml::node* inner = nullptr;
    std::size_t length = 0;
    if (const toml::array* list = node->as_array()) {
      std::size_t index = 0;
      length = std::from_chars(std::to_address(path.begin()), std::to_address(path.end()), index).ptr -
               std::to_address(path.begin());
      if (length > 0) inner = list->get(index);
    } else if (const toml::table* table = node->as_table()) {
      // A name may hold dots itself, so the longest key that fits is taken.
      for (length = path.size(); length != std::string_view::npos && length > 0; length = path.rfind('.', length - 1)) {
        inner = table->get(path.substr(0, length));
        if (inner != nullptr) break;
      }
    }
    if (inner == nullptr) break;
    node = inner;
    path.remove_prefix(std::min(length + 1, path.size()));
  }
  const toml::source_region& source = node->source();
  if (source.path && *source.path != origin) return *source.path;
  return node == &document || source.begin.line == 0 ? origin : fmt::format("{}:{}", origin, source.begin.line);
}

}  // namespace clatter::scene
