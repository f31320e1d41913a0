#include "base/envelope.hpp"

#include <fmt/format.h>

#include <bit>
#include <cstring>
#include <fstream>

#include "base/digest.hpp"
#include "base/input_file.hpp"
#include "clatter/errors.hpp"
#include "clatter/limits.hpp"

namespace clatter::base {
namespace {

static_assert(std::endian::native == std::endian::little);
constexpr std::size_t version_at = 8;
constexpr std::size_t length_at = 12;
constexpr std::size_t contents_at = 20;
constexpr std::size_t checksum_bytes = 8;

template <class T>
void append(std::string& bytes, T value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <class T>
T number_at(std::string_view bytes, std::size_t place) {
  T value{};
  std::memcpy(&value, &bytes[place], sizeof value);
  return value;
}

std::uint64_t checksum_of(std::string_view bytes) {
  Digest digest;
  for (const char byte : bytes) digest.add(byte);
  return digest.value();
}

[[noreturn]] void refuse_damaged(const Format& format, const std::string& how) {
  throw InputError(fmt::format("the {} is damaged: {}; copy it again, or use an earlier one", format.name, how));
}

void check_header(const Format& format, std::string_view bytes) {
  if (bytes.empty()) refuse_damaged(format, "it is empty");
  if (!bytes.starts_with(format.signature.substr(0, 4)))
    throw InputError(fmt::format("this is not a {}; name one that Clatter has saved", format.name));
  if (bytes.size() < contents_at + checksum_bytes) refuse_damaged(format, "it is cut short");
  if (!bytes.starts_with(format.signature))
    refuse_damaged(format, "its first bytes were changed, as by a transfer as text");
}

}  // namespace

std::string sealed(const Format& format, std::string_view contents) {
  std::string bytes(format.signature);
  append(bytes, format.version);
  append<std::uint64_t>(bytes, contents.size());
  bytes += contents;
  append(bytes, checksum_of(bytes));
  return bytes;
}

std::string read_sealed(const Format& format, const std::filesystem::path& file) {
  return read_file(file, limits::checkpoint_bytes, "Clatter cannot have saved it",
                   [&](std::string_view start) { check_header(format, start); });
}

std::string_view unsealed(const Format& format, std::string_view bytes) {
  check_header(format, bytes);
  const auto length = number_at<std::uint64_t>(bytes, length_at);
  const std::size_t found = bytes.size() - contents_at - checksum_bytes;
  if (found < length) refuse_damaged(format, fmt::format("it is cut short by {} bytes", length - found));
  if (found > length) refuse_damaged(format, fmt::format("it has {} bytes too many", found - length));
  if (const auto version = number_at<std::uint32_t>(bytes, version_at); version > format.version) {
    throw InputError(fmt::format("the {} is of version {}, which is newer than this Clatter's {}; update Clatter",
                                 format.name, version, format.version));
  }
  if (checksum_of(bytes.substr(0, contents_at + length)) != number_at<std::uint64_t>(bytes, contents_at + length))
    refuse_damaged(format, "its checksum does not match");
  return bytes.substr(contents_at, length);
}

bool is_in_format(const Format& format, const std::filesystem::path& file) {
  std::error_code error;
  std::string start(4, ' ');
  if (std::filesystem::is_regular_file(file, error)) std::ifstream(file, std::ios::binary).read(start.data(), 4);
  return format.signature.starts_with(start);
}

}  // namespace clatter::base
