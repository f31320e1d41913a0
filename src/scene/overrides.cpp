// KEY=VALUE on top of a parsed scene. The result is then read and checked like any file.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "base/text.hpp"
#include "clatter/errors.hpp"
#include "clatter/limits.hpp"
#include "scene/source.hpp"

namespace clatter::scene {
namespace {

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

/// A table whose "value" is the text as TOML, or as a word if it is not: a shell strips the quotes.
toml::table parse_value(std::string_view text, const std::string& origin) {
  try {
    toml::table parsed = parse_toml("value = " + std::string(text), origin);
    if (parsed.size() == 1) return parsed;
  } catch (const InputError&) {
    if (text.starts_with('[') || text.starts_with('{')) throw;
  }
  toml::table word = parse_toml("value = ''", origin);
  word.get_as<std::string>("value")->get() = text;
  return word;
}

/// An element is named by its number from 0, or by its `name`.
std::size_t element_of(const toml::array& array, std::string_view part, const std::string& origin) {
  std::size_t index = 0;
  const char* const end = std::to_address(part.end());
  if (const auto read = std::from_chars(std::to_address(part.begin()), end, index);
      read.ec == std::errc() && read.ptr == end && index < array.size())
    return index;
  for (index = 0; index < array.size(); ++index) {
    if (const toml::table* table = array[index].as_table(); table != nullptr && (*table)["name"] == part) return index;
  }
  throw InputError(
      fmt::format("{}: the list has no element {}; it has {}, so give a number from 0 or a name, as in tower.0.levels",
                  origin, base::quoted(part), array.size()));
}

}  // namespace

void apply_override(toml::table& document, const std::string& assignment) {
  const std::string origin = "--set " + base::quoted(assignment);
  const std::size_t equals = assignment.find('=');
  std::string_view key = trimmed(std::string_view(assignment).substr(0, equals));
  if (equals == std::string::npos || key.empty() || std::ranges::count(key, '.') > limits::scene_nesting) {
    throw InputError(origin + ": write it as KEY=VALUE, such as world.spacing=0.0025");
  }
  toml::table parsed = parse_value(trimmed(std::string_view(assignment).substr(equals + 1)), origin);

  toml::node* node = &document;
  for (bool last = false; !last;) {
    const std::string_view part = key.substr(0, key.find('.'));
    last = part.size() == key.size();
    key.remove_prefix(std::min(part.size() + 1, key.size()));
    if (toml::array* array = node->as_array()) {
      const std::size_t index = element_of(*array, part, origin);
      if (last) array->replace(array->cbegin() + static_cast<std::ptrdiff_t>(index), std::move(*parsed.get("value")));
      node = array->get(index);
    } else if (toml::table* table = node->as_table()) {
      if (last) {
        table->insert_or_assign(part, std::move(*parsed.get("value")));
      } else if (!table->contains(part)) {
        // A new material that nothing uses would hide a misspelt name.
        if (node == document.get("material"))
          throw InputError(origin + ": the scene has no material " + base::quoted(part) + "; name one that it has");
        table->insert(part, std::move(*parse_value("{}", origin).get("value")));
      }
      node = table->get(part);
    } else {
      throw InputError(origin + ": the key before " + base::quoted(part) + " holds a single value; leave the rest off");
    }
  }
}

}  // namespace clatter::scene
