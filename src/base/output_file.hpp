// A file that appears whole or not at all.
#pragma once

#include <filesystem>
#include <string>

namespace clatter::base {

class OutputFile {
 public:
  /// Throws InputError if the file could not be written there. An existing file is left alone until `commit`.
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile(OutputFile&&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  OutputFile& operator=(OutputFile&&) = delete;
  ~OutputFile();

  void write(std::string_view text);
  // These two are for a file that is filled out of order, or is only scratch and never committed.
  void write_at(std::uint64_t place, std::string_view bytes);
  [[nodiscard]] std::string read_at(std::uint64_t place, std::size_t count);
  /// For another process to write to instead.
  [[nodiscard]] int descriptor() const { return descriptor_; }
  void commit();

 private:
  [[nodiscard]] std::filesystem::path unused_name() const;
  [[nodiscard]] std::string complaint() const;
  void drain();

  std::filesystem::path path_;
  std::filesystem::path temporary_;  // empty while the file has no name
  int descriptor_ = -1;
  std::string buffer_;
  std::uint64_t drained_ = 0;
};

}  // namespace clatter::base
