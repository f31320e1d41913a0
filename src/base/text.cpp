#include "base/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace clatter::base {
namespace {

constexpr std::size_t longest_shown = 80;

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t above = row[j];
      row[j] = std::min({above + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)});
      diagonal = above;
    }
  }
  return row.back();
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  for (const char c : text) {
    const auto code = static_cast<unsigned char>(c);
    result += code < ' ' || c == '\x7f' ? fmt::format("\\x{:02x}", code) : std::string(1, c);
  }
  return result;
}

std::string quoted(std::string_view text) {
  std::size_t end = std::min(text.size(), longest_shown);
  while (end > 0 && end < text.size() && (static_cast<unsigned char>(text[end]) & 0xc0U) == 0x80U)
    --end;  // inside a character
  return '"' + printable(text.substr(0, end)) + (end < text.size() ? "...\"" : "\"");
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return result;
}

std::string extension_of(const std::filesystem::path& path) { return lower_case(path.extension().string()); }

std::string suggestion(std::string_view word, const std::vector<std::string>& known) {
  if (known.empty()) return "there are none";
  const std::string typed = lower_case(word.substr(0, longest_shown));
  const std::string* nearest = nullptr;
  std::size_t least = 2 + typed.size() / 3;
  for (const std::string& name : known) {
    const std::size_t distance = edit_distance(typed, lower_case(name.substr(0, longest_shown)));
    if (distance < least) {
      least = distance;
      nearest = &name;
    }
  }
  if (nearest != nullptr) return "did you mean " + base::quoted(*nearest) + "?";
  constexpr std::size_t most_listed = 16;
  std::string list = known.size() == 1 ? "use " : "use one of ";
  for (std::size_t i = 0; i < std::min(known.size(), most_listed); ++i)
    list += (i == 0 ? "" : ", ") + base::quoted(known[i]);
  return known.size() > most_listed ? list + ", ..." : list;
}

}  // namespace clatter::base
