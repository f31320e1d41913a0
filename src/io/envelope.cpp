#include "io/envelope.hpp"

#include <fmt/format.h>

#include <bit>
#include <cstring>
#include <fstream>

#include "clatter/errors.hpp"
#include "world/digest.hpp"

namespace clatter::io {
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
  world::Digest digest;
  for (const char byte : bytes) digest.add(byte);
  return digest.value();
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

std::string_view unsealed(const Format& format, std::string_view bytes) {
  const auto damaged = [&](const std::string& how) {
    return InputError(fmt::format("the {} is damaged: {}; copy it again, or use an earlier one", format.name, how));
  };
  if (bytes.empty()) throw damaged("it is empty");
  if (!bytes.starts_with(format.signature.substr(0, 4)))
    throw InputError(fmt::format("this is not a {}; name one that Clatter has saved", format.name));
  if (bytes.size() < contents_at + checksum_bytes) throw damaged("it is cut short");
  if (!bytes.starts_with(format.signature)) throw damaged("its first bytes were changed, as by a transfer as text");
  const auto length = number_at<std::uint64_t>(bytes, length_at);
  const std::size_t found = bytes.size() - contents_at - checksum_bytes;
  if (found < length) throw damaged(fmt::format("it is cut short by {} bytes", length - found));
  if (found > length) throw damaged(fmt::format("it has {} bytes too many", found - length));
  if (const auto version = number_at<std::uint32_t>(bytes, version_at); version > format.version) {
    throw InputError(fmt::format("the {} is of version {}, which is newer than this Clatter's {}; update Clatter",
                                 format.name, version, format.version));
  }
  if (checksum_of(bytes.substr(0, contents_at + length)) != number_at<std::uint64_t>(bytes, contents_at + length))
    throw damaged("its checksum does not match");
  return bytes.substr(contents_at, length);
}

bool is_in_format(const Format& format, const std::filesystem::path& file) {
  std::error_code error;
  std::string start(4, ' ');
  if (std::filesystem::is_regular_file(file, error)) std::ifstream(file, std::ios::binary).read(start.data(), 4);
  return format.signature.starts_with(start);
}

}  // namespace clatter::io
