// What the measurements of Clatter against itself share.
#pragma once

#include <fmt/format.h>

#include <iostream>

#include "base/stopwatch.hpp"

namespace clatter::bench {

/// Of a world or a batch, in seconds.
template <class Steps>
double time_steps(Steps& steps, long frames) {
  const base::Stopwatch watch;
  for (long frame = 0; frame < frames; ++frame) steps.step();
  return watch.seconds();
}

inline void print(const std::string& what, const std::string& figure) {
  std::cout << fmt::format("{:<62}{}\n", what, figure) << std::flush;
}

}  // namespace clatter::bench
