// Reads a whole file, or a pipe.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

namespace clatter::base {

/// Throws InputError with the cause, but not the path. `remedy` is for a file over `limit` bytes.
/// `check_start` sees the first 64 KiB, and can refuse a file of another kind before the rest is read.
std::string read_file(const std::filesystem::path& path, long long limit, std::string_view remedy,
                      const std::function<void(std::string_view)>& check_start = {});

}  // namespace clatter::base
