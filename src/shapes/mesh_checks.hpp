// Finds damage in a mesh file before the library sees it, which would read some cut-off files without a word.
#pragma once

#include <cstdint>
#include <string>

namespace clatter::shapes {

/// Throws InputError with the cause. Text loses its byte-order mark, and gets plain line ends.
/// `format` is the extension in lower case.
void check_mesh_file(std::string& bytes, const std::string& format);

/// Throws InputError if it is over the limit.
void check_triangle_count(std::uint64_t count);

}  // namespace clatter::shapes
