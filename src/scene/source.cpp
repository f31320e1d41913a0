#include "scene/source.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/embedded.hpp"
#include "base/envelope.hpp"
#include "base/input_file.hpp"
#include "base/text.hpp"
#include "clatter/errors.hpp"
#include "clatter/limits.hpp"
#include "clatter/scene.hpp"

namespace clatter {

std::vector<std::string> built_in_scenes() {
  std::vector<std::string> names;
  for (const base::EmbeddedFile& file : base::embedded_scenes()) {
    if (file.name.ends_with(".toml")) names.push_back(std::filesystem::path(file.name).stem());
  }
  std::ranges::sort(names);
  return names;
}

namespace scene {
namespace {

constexpr std::string_view size_remedy =
    "describe repeated bodies with [[tower]] or [[fill]], or build the world through the API";

/// The length of the string that starts `text`, quotes included.
std::size_t string_length(std::string_view text) {
  const char quote = text[0];
  const std::string fence(text.starts_with(std::string(3, quote)) ? 3 : 1, quote);
  for (std::size_t i = fence.size(); i < text.size(); ++i) {
    if (fence.size() == 1 && text[i] == '\n') return i;
    if (quote == '"' && text[i] == '\\') {
      ++i;
    } else if (text.substr(i).starts_with(fence)) {
      return fence.size() == 1 ? i + 1 : std::min(text.find_first_not_of(quote, i), text.size());
    }
  }
  return text.size();
}

/// Brackets and dotted keys both nest, and the parser recurses on both.
void check_nesting(std::string_view text, const std::string& origin) {
  int depth = 0;
  int dots = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '#') i = std::min(text.find('\n', i), text.size()) - 1;
    if (c == '"' || c == '\'') i += string_length(text.substr(i)) - 1;
    if (c == '[' || c == '{') ++depth;
    if (c == ']' || c == '}') depth = std::max(depth - 1, 0);
    if (c == '.') ++dots;
    if (c == '\n' || c == ',' || c == '=') dots = 0;
    if (depth + dots > limits::scene_nesting) {
      throw InputError(
          fmt::format("{}:{}: this nests deeper than the limit of {} levels; look for brackets that are not closed",
                      origin, 1 + std::ranges::count(text.substr(0, i), '\n'), limits::scene_nesting));
    }
  }
}

std::string_view line_of(std::string_view text, std::size_t number) {
  for (; number > 1 && text.find('\n') != std::string_view::npos; --number) text.remove_prefix(text.find('\n') + 1);
  text = text.substr(0, text.find('\n'));
  return text.ends_with('\r') ? text.substr(0, text.size() - 1) : text;
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// What people who know other formats, or use a word processor, most often type.
std::string_view remedy_for(std::string_view line, std::string_view description) {
  const auto has = [](std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
  };
  if (has(description, "utf-8")) return "save the file as UTF-8";
  if (has(line, "\r")) return "save the file with LF or CRLF line ends";
  if (has(description, "redefin")) return "give each key and table once";
  line = line.substr(0, line.find('#'));
  if (has(line, "“") || has(line, "”") || has(line, "‘") || has(line, "’")) return "use straight quotes";
  if (has(line, "\u00a0")) return "replace the no-break space with a plain one";
  if (has(line, "−") || has(line, "–")) return "use the plain minus sign, -";
  for (std::size_t i = 1; i < line.size(); ++i) {
    const bool digit_before = is_digit(line[i - 1]);
    const bool digit_after = i + 1 < line.size() && is_digit(line[i + 1]);
    if (line[i] == ',' && digit_before && digit_after && !has(line, "["))
      return "write decimals with a point, as in 0.4";
    if (line[i] == '.' && digit_before != digit_after) return "put a digit on both sides of a decimal point, as in 0.5";
  }
  return "a line is key = value, with numbers bare and without units, words in \"quotes\", true or false in lower "
         "case, and lists as [1, 2, 3]";
}

}  // namespace

std::string read_source(const std::filesystem::path& file_or_name) {
  const std::string origin = base::printable(file_or_name.string());
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(file_or_name, error);
  const bool folder = std::filesystem::is_directory(status);
  if (folder || status.type() == std::filesystem::file_type::not_found) {
    for (const base::EmbeddedFile& file : base::embedded_scenes()) {
      if (file.name == base::lower_case(file_or_name.string()) + ".toml") return std::string(file.text);
    }
    if (folder) throw InputError(origin + ": this is a folder; name a scene file");
    throw InputError(origin + ": there is no such file or built-in scene; check the path, or " +
                     base::suggestion(origin, built_in_scenes()));
  }
  if (base::extension_of(file_or_name) == ".urdf")
    throw InputError(origin + ": this is a robot and not a scene; write a scene with a [[robot]] that has this file");
  if (is_mesh_file(file_or_name))
    throw InputError(
        origin +
        R"(: this is a mesh and not a scene; look at it with clatter inspect, or give a [[body]] shape = "mesh" and this file)");
  return base::naming(file_or_name,
                      [&] { return base::read_file(file_or_name, limits::scene_file_bytes, size_remedy); });
}

toml::table parse_toml(std::string_view text, const std::string& origin) {
  if (text.size() > limits::scene_file_bytes)
    throw InputError(fmt::format("{}: the text is over the limit of {} MiB; {}", origin,
                                 limits::scene_file_bytes / 1024 / 1024, size_remedy));
  if (text.starts_with(base::checkpoint_format.signature))
    throw InputError(origin +
                     ": this is a checkpoint and not a scene; go on from it with clatter run --resume, view or render");
  if (text.starts_with(base::recording_format.signature))
    throw InputError(origin + ": this is a recording and not a scene; clatter run, view and render open one");
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    throw InputError(origin + ":1: the file is in UTF-16; save it as UTF-8");
  if (const std::size_t zero = text.find('\0'); zero != std::string_view::npos) {
    throw InputError(
        fmt::format("{}:{}: the file holds a zero byte, so it is binary or in UTF-16; save it as UTF-8 text", origin,
                    1 + std::ranges::count(text.substr(0, zero), '\n')));
  }
  while (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  check_nesting(text, origin);
  try {
    return toml::parse(text, std::string_view(origin));
  } catch (const toml::parse_error& error) {
    const std::string_view line = line_of(text, error.source().begin.line);
    const std::string description = base::printable(error.description());
    const std::string where = description.find("utf-8") == std::string::npos ? ", in " + base::quoted(line) : "";
    throw InputError(fmt::format("{}:{}: {}{}; {}", origin, error.source().begin.line, description, where,
                                 remedy_for(line, description)));
  }
}

}  // namespace scene
}  // namespace clatter
