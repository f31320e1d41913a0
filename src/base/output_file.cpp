#include "base/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <random>

#include "base/text.hpp"
#include "clatter/errors.hpp"

namespace clatter::base {
namespace {

constexpr std::size_t buffer_bytes = std::size_t{1} << 16U;
constexpr mode_t everyone_reads_and_writes = 0666;  // less the umask

/// Where a symbolic link leads, even if nothing is there yet, so that the link itself survives.
std::filesystem::path followed(std::filesystem::path path) {
  constexpr int most_links = 40;
  std::error_code error;
  for (int i = 0; i < most_links && std::filesystem::is_symlink(path, error); ++i)
    path = path.parent_path() / std::filesystem::read_symlink(path, error);
  return path;
}

std::string link_to(int descriptor) { return fmt::format("/proc/self/fd/{}", descriptor); }

}  // namespace

OutputFile::OutputFile(const std::filesystem::path& path) : path_(followed(path)) {
  struct stat old{};
  const bool exists = stat(path_.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode))
    throw InputError(printable(path_.string()) + ": this is not an ordinary file; name one to write");
  if (exists ? access(path_.c_str(), W_OK) != 0 : errno != ENOENT)
    throw InputError(complaint() + "; choose another file");

  // A file with no name goes away by itself, even after a kill. Not every file system can make one.
  const std::filesystem::path folder = path_.has_parent_path() ? path_.parent_path() : ".";
  if (access("/proc/self/fd", F_OK) == 0)
    descriptor_ = open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, everyone_reads_and_writes);
  if (descriptor_ < 0) {
    temporary_ = unused_name();
    descriptor_ = open(temporary_.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, everyone_reads_and_writes);
  }
  if (descriptor_ < 0) throw InputError(complaint() + "; choose a folder that exists and that you may write to");
  if (exists) fchmod(descriptor_, old.st_mode & ACCESSPERMS);
}

OutputFile::~OutputFile() {
  close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

std::filesystem::path OutputFile::unused_name() const {
  std::random_device random;
  return path_.parent_path() / fmt::format(".clatter-{:08x}{:08x}.part", random(), random());
}

std::string OutputFile::complaint() const {
  const std::string reason = std::generic_category().message(errno);
  return printable(path_.string()) + ": it cannot be written: " + reason;
}

void OutputFile::write(std::string_view text) {
  buffer_ += text;
  if (buffer_.size() >= buffer_bytes) drain();
}

void OutputFile::drain() {
  write_at(drained_, buffer_);
  drained_ += buffer_.size();
  buffer_.clear();
}

void OutputFile::write_at(std::uint64_t place, std::string_view bytes) {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t written = pwrite(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(place + done));
    if (written < 0 && errno != EINTR) throw Error(complaint() + "; make room, or write less");
    done += std::max<ssize_t>(written, 0);
  }
}

std::string OutputFile::read_at(std::uint64_t place, std::size_t count) {
  drain();
  std::string bytes(count, '\0');
  for (std::size_t done = 0; done < count;) {
    const ssize_t found = pread(descriptor_, &bytes[done], count - done, static_cast<off_t>(place + done));
    if (found == 0 || (found < 0 && errno != EINTR)) throw Error(complaint());
    done += std::max<ssize_t>(found, 0);
  }
  return bytes;
}

void OutputFile::commit() {
  drain();
  if (fsync(descriptor_) != 0) throw Error(complaint());
  if (temporary_.empty()) {
    const std::filesystem::path name = unused_name();
    if (linkat(AT_FDCWD, link_to(descriptor_).c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) != 0)
      throw Error(complaint());
    temporary_ = name;
  }
  if (rename(temporary_.c_str(), path_.c_str()) != 0) throw Error(complaint());
  temporary_.clear();
}

}  // namespace clatter::base
