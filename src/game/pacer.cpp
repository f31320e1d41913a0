#include "game/pacer.hpp"

namespace clatter::game {

using namespace std::chrono_literals;

void Pacer::start(Game& game, int steps, bool skipping) {
  if (steps == 0) return;
  running_ = std::async(std::launch::async, [&game, steps, skipping] {
    // After this long the player's input gets its turn, and the other steps are dropped.
    const auto deadline = std::chrono::steady_clock::now() + 50ms;
    int taken = 0;
    game.attempt([&](Game& same) {
      if (skipping) same.skip(taken = steps);
      // A replay pauses at its end, and an excerpt goes back to the game at another speed.
      const auto mode = [&] { return std::pair(same.paused(), same.in_excerpt()); };
      for (const auto first = mode(); taken < steps && mode() == first && std::chrono::steady_clock::now() < deadline;
           ++taken)
        same.step();
    });
    return taken;
  });
}

std::optional<int> Pacer::finish() {
  if (!running_.valid()) return 0;
  return running_.wait_for(4ms) == std::future_status::ready ? std::optional(running_.get()) : std::nullopt;
}

}  // namespace clatter::game
