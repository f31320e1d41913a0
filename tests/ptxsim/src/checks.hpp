// The two optional checks, for races and for reads of what was never written. They report, and the run goes on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace ptxsim {

struct Place;

/// Who touched a word, and between which barriers.
struct Touch {
  const Place* place = nullptr;
  std::uint32_t block = 0, block_phase = 0, warp_phase = 0;
  std::uint32_t grid_phase = 0;  // numbered through all launches, from 1
  std::uint16_t thread = 0;
  bool atomic = false;
};

/// What has happened to a region of memory.
class History {
 public:
  explicit History(std::size_t bytes);

  /// Does not check for races: for copies, and for kernels that order their threads by other means than barriers.
  void mark_written(std::size_t first, std::size_t bytes);
  [[nodiscard]] bool is_written(std::size_t first, std::size_t bytes) const;
  void copy_written(std::size_t first, const History& source, std::size_t source_first, std::size_t bytes);

  void read(std::size_t first, std::size_t bytes, const Touch& now);
  void write(std::size_t first, std::size_t bytes, const Touch& now);

 private:
  struct Word {
    Touch write, read, other_read;
  };
  std::vector<bool> written_;  // by byte
  std::vector<Word> words_;
};

/// Prints it the first time that it is seen. Any finding makes the program's exit status 1.
void report_finding(const std::string& what);
bool any_findings();

}  // namespace ptxsim
