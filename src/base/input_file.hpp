// Reads a whole file, or a pipe.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "base/text.hpp"
#include "clatter/errors.hpp"

namespace clatter::base {

/// Throws InputError with the cause, but not the path. `remedy` is for a file over `limit` bytes.
/// `check_start` sees the first 64 KiB, and can refuse a file of another kind before the rest is read.
std::string read_file(const std::filesystem::path& path, long long limit, std::string_view remedy,
                      const std::function<void(std::string_view)>& check_start = {});

/// Returns work(), and names the file in any InputError from it.
template <class Work>
auto naming(const std::filesystem::path& file, const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError(printable(file.string()) + ": " + error.what());
  }
}

}  // namespace clatter::base
