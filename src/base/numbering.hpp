// The names of a series of files.
#pragma once

#include <filesystem>
#include <optional>

namespace clatter::base {

class Numbering {
 public:
  /// If the file's name has a %d or a %04d. One that runs on into a word, as in 50%done, is text unless it has the 0.
  static std::optional<Numbering> within(const std::filesystem::path& pattern);
  /// The same, but a name with neither gets -%04d before its extension.
  static Numbering of(const std::filesystem::path& pattern);

  [[nodiscard]] std::filesystem::path path(long long number) const;
  /// A warning if files of an older and longer series follow the first `count`.
  [[nodiscard]] std::optional<std::string> leftovers(long long count) const;

 private:
  Numbering(std::string before, std::string after, int digits)
      : before_(std::move(before)), after_(std::move(after)), digits_(digits) {}

  std::string before_, after_;
  int digits_;
};

}  // namespace clatter::base
