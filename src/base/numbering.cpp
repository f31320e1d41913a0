#include "base/numbering.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace clatter::base {

std::optional<Numbering> Numbering::within(const std::filesystem::path& pattern) {
  const std::string name = pattern.filename();
  for (std::size_t start = name.find('%'); start != std::string::npos; start = name.find('%', start + 1)) {
    const std::size_t end = name.find_first_not_of("0123456789", start + 1);
    if (end == std::string::npos || name[end] != 'd' || end - start > 3) continue;
    const auto next = static_cast<unsigned char>(name[end + 1]);
    if ((std::isalpha(next) != 0 || next > 127) && name[start + 1] != '0') continue;
    return Numbering(pattern.parent_path() / name.substr(0, start), name.substr(end + 1),
                     end == start + 1 ? 1 : std::stoi(name.substr(start + 1, end - start - 1)));
  }
  return {};
}

Numbering Numbering::of(const std::filesystem::path& pattern) {
  return within(pattern).value_or(
      Numbering((pattern.parent_path() / pattern.stem()).string() + "-", pattern.extension(), 4));
}

std::filesystem::path Numbering::path(long long number) const {
  return fmt::format("{}{:0{}}{}", before_, number, digits_, after_);
}

std::optional<std::string> Numbering::leftovers(long long count) const {
  long long end = count;
  for (std::error_code error; std::filesystem::exists(path(end), error);) ++end;
  if (end == count) return {};
  const std::string first = printable(path(count).string());
  return (end == count + 1 ? first + " is" : first + " to " + printable(path(end - 1).string()) + " are") +
         " left from a longer series; delete what is left before the series is read as a whole";
}

}  // namespace clatter::base
