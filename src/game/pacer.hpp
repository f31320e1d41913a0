// Runs the game's steps beside the window, so that the window never waits for a slow one.
#pragma once

#include <future>

#include "game/game.hpp"

namespace clatter::game {

/// Turns time on the clock into whole steps of 1/60 s.
class StepClock {
 public:
  /// Adds time on the clock. What cannot be caught up with soon is dropped: the world then runs slower than the clock.
  void advance(double seconds, double speed) {
    owed_ = std::min(owed_ + seconds * speed / step_seconds, most_owed * std::max(speed, 1.0));
  }
  int take() {
    const auto steps = static_cast<int>(owed_);
    owed_ -= steps;
    return steps;
  }
  /// How far it is from the last step to the next.
  [[nodiscard]] double fraction() const { return std::min(owed_, 1.0); }

 private:
  static constexpr double most_owed = 15;
  double owed_ = 0;
};

class Pacer {
 public:
  /// Nothing else may touch the game until `finish` has given a number.
  /// `skipping` is for a replay that runs faster than life.
  void start(Game& game, int steps, bool skipping);
  /// The steps taken since `start`, or nothing if they are still running after a short wait.
  std::optional<int> finish();
  [[nodiscard]] bool busy() const { return running_.valid(); }

 private:
  std::future<int> running_;
};

}  // namespace clatter::game
