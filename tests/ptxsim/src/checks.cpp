#include "checks.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "fault.hpp"
#include "program.hpp"
#include "settings.hpp"

namespace ptxsim {
namespace {

std::set<std::string>& findings() {
  static auto* const only = new std::set<std::string>;
  return *only;
}

bool concurrent(const Touch& before, const Touch& now) {
  if (before.grid_phase != now.grid_phase) return false;
  if (before.block != now.block) return true;
  if (before.block_phase != now.block_phase || before.thread == now.thread) return false;
  return before.thread / warp_size != now.thread / warp_size || before.warp_phase == now.warp_phase;
}

void compare(const char* kind, const Touch& before, const Touch& now) {
  if (!concurrent(before, now) || (before.atomic && now.atomic)) return;
  static std::set<std::tuple<const char*, const Place*, const Place*>> seen;
  if (!seen.emplace(kind, before.place, now.place).second) return;
  report_finding(
      text("race: ", kind, " with no barrier between\n    ", describe(before.place), "\n    ", describe(now.place)));
}

}  // namespace

History::History(std::size_t bytes)
    : written_(settings().unwritten ? bytes : 0), words_(settings().races ? bytes / 4 : 0) {}

void History::mark_written(std::size_t first, std::size_t bytes) {
  if (!written_.empty()) std::fill_n(written_.begin() + first, bytes, true);
}

bool History::is_written(std::size_t first, std::size_t bytes) const {
  return written_.empty() || std::all_of(written_.begin() + first, written_.begin() + first + bytes, std::identity());
}

void History::copy_written(std::size_t first, const History& source, std::size_t source_first, std::size_t bytes) {
  if (!written_.empty()) std::copy_n(source.written_.begin() + source_first, bytes, written_.begin() + first);
}

void History::read(std::size_t first, std::size_t bytes, const Touch& now) {
  for (std::size_t i = first / 4; i < std::min(first / 4 + bytes / 4, words_.size()); ++i) {
    Word& word = words_[i];
    compare("a write and then a read", word.write, now);
    if (concurrent(word.read, now) && !word.read.atomic) word.other_read = word.read;
    word.read = now;
  }
}

void History::write(std::size_t first, std::size_t bytes, const Touch& now) {
  for (std::size_t i = first / 4; i < std::min(first / 4 + bytes / 4, words_.size()); ++i) {
    Word& word = words_[i];
    compare("two writes", word.write, now);
    compare("a read and then a write", word.read, now);
    compare("a read and then a write", word.other_read, now);
    word.write = now;
  }
}

void report_finding(const std::string& what) {
  if (findings().insert(what).second) std::fprintf(stderr, "ptxsim: %s\n", what.c_str());
}

bool any_findings() { return !findings().empty(); }

}  // namespace ptxsim
