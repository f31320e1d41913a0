// The progress bar, and stopping cleanly on Ctrl-C.
#pragma once

#include <exception>

#include "base/stopwatch.hpp"
#include "clatter/world.hpp"

namespace clatter::cli {

/// Thrown out of a long loop, so that destructors remove what was half written.
struct Interrupted : std::exception {
  explicit Interrupted(int number) : signal(number) {}
  int signal;
};

/// While it lives, signals that would end the program are put off until the next `show`.
/// The bar is drawn on stderr, and only if that is a terminal.
class Progress {
 public:
  explicit Progress(long long steps, double step_time = step_seconds);
  Progress(const Progress&) = delete;
  Progress(Progress&&) = delete;
  Progress& operator=(const Progress&) = delete;
  Progress& operator=(Progress&&) = delete;
  ~Progress();

  /// Throws Interrupted if a signal has come.
  void show(long long step);

 private:
  long long steps_;
  double step_time_;
  bool visible_;
  double drawn_at_ = 0;
  base::Stopwatch watch_;
};

}  // namespace clatter::cli
