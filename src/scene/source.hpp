// From a file or a built-in name to a parsed TOML document.
#pragma once

#include <toml++/toml.h>

#include <filesystem>

namespace clatter::scene {

std::string read_source(const std::filesystem::path& file_or_name);
toml::table parse_toml(std::string_view text, const std::string& origin);

/// Applies one KEY=VALUE. What it sets remembers where it came from, for messages.
void apply_override(toml::table& document, const std::string& assignment);

}  // namespace clatter::scene
