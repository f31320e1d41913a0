#include "base/input_file.hpp"

#include <fmt/format.h>

#include <fstream>
#include <utility>
#include <vector>

#include "clatter/errors.hpp"

namespace clatter::base {

std::string read_file(const std::filesystem::path& path, long long limit, std::string_view remedy,
                      const std::function<void(std::string_view)>& check_start) {
  const auto check_size = [&](std::uintmax_t size) {
    if (std::cmp_greater(size, limit))
      throw InputError(fmt::format("the file is over the limit of {} MiB; {}", limit / 1024 / 1024, remedy));
  };
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(path, error);
  if (status.type() == std::filesystem::file_type::not_found) throw InputError("there is no such file; check the path");
  if (std::filesystem::is_directory(status)) throw InputError("this is a folder; name a file");
  if (const std::uintmax_t size = std::filesystem::file_size(path, error); !error) check_size(size);

  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  std::vector<char> block(65536);
  while (file) {  // a pipe has no size to ask for
    file.read(block.data(), static_cast<std::streamsize>(block.size()));
    if (check_start && bytes.empty() && file.gcount() > 0)
      check_start({block.data(), static_cast<std::size_t>(file.gcount())});
    bytes.append(block.data(), file.gcount());
    check_size(bytes.size());
  }
  if (!file.eof())
    throw InputError("the file cannot be read: " + std::generic_category().message(errno) + "; check its permissions");
  return bytes;
}

}  // namespace clatter::base
