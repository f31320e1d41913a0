// Works a hint out on a thread of its own, and gives its best answer so far.
#pragma once

#include <future>
#include <mutex>
#include <thread>

#include "game/advice.hpp"

namespace clatter::game {

struct Counsel {
  std::vector<Advice> ranking;  // the best first
  int untried = 0;
  bool finished = false;
};

/// The best few that leave the tower standing.
std::span<const Advice> candidates_in(const Counsel& counsel);

/// The likeliest blocks are tried first, a few at a time. Then the best are rehearsed, until one of them holds.
class Adviser {
 public:
  Adviser(Question question, const RunOptions& options);

  /// If there is a newer one than last time. With `wait`, the last. It throws what the trials threw.
  std::optional<Counsel> collect(bool wait);

 private:
  void think(const Question& question, const RunOptions& options, const std::stop_token& stop);
  void publish(const Counsel& counsel);

  std::mutex lock_;
  std::optional<Counsel> newest_;
  std::future<void> done_;
  std::jthread thread_;  // last, so that it ends first
};

}  // namespace clatter::game
