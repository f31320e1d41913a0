// Help for messages about names that users type.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace clatter::base {

/// In double quotes, shortened, and with control characters escaped so that it cannot drive a terminal.
std::string quoted(std::string_view text);
std::string printable(std::string_view text);
std::string lower_case(std::string_view text);
/// With its dot, in lower case.
std::string extension_of(const std::filesystem::path& path);

/// 'did you mean "x"?' when one of `known` is close to `word`, and otherwise a list of a few of them.
std::string suggestion(std::string_view word, const std::vector<std::string>& known);

}  // namespace clatter::base
