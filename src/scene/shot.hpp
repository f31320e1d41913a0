// The shot file of graphics courses: balls on a billiard table, and one blow.
#pragma once

#include "clatter/scene.hpp"

namespace clatter::scene {

/// By the extension; a .txt is one if its first line with anything on it is not TOML's.
bool is_shot(const std::filesystem::path& file, std::string_view text);

/// Overrides that start with "shot." change the table and the balls. The others act on the scene that it becomes.
Scene parse_shot(std::string_view text, const std::string& origin, const std::vector<std::string>& overrides);

}  // namespace clatter::scene
