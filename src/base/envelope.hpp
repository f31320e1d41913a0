// What checkpoints and recordings are wrapped in. It is the same in every version of their formats.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace clatter::base {

struct Format {
  std::string_view signature;  // 8 bytes, which a transfer as text would change, as with PNG's
  const char* name;
  std::uint32_t version;
};
inline constexpr Format checkpoint_format{
    "\x89"
    "CLT\r\n\x1a\n",
    "checkpoint", 2};
inline constexpr Format recording_format{
    "\x89"
    "CLR\r\n\x1a\n",
    "recording", 2};

/// The signature, the version (4 bytes), the length (8), the contents, and FNV-1a of all that (8); little-endian.
std::string sealed(const Format& format, std::string_view contents);
/// All its bytes, for `unsealed`. Throws InputError, at once for a file of another kind.
std::string read_sealed(const Format& format, const std::filesystem::path& file);
/// The contents. Throws InputError, with the reason, unless they are whole and of a version that is known.
std::string_view unsealed(const Format& format, std::string_view bytes);

/// By the first bytes of an ordinary file.
bool is_in_format(const Format& format, const std::filesystem::path& file);

}  // namespace clatter::base
