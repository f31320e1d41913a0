// Reads a whole file, or a pipe.
#pragma once

#include <filesystem>
#include <string>

namespace clatter::io {

/// Throws InputError with the cause, but not the path. `remedy` is for a file over `limit` bytes.
std::string read_file(const std::filesystem::path& path, long long limit, std::string_view remedy);

}  // namespace clatter::io
