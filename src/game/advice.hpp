// Which block to take: every legal one is tried at once, each in a world of its own.
#pragma once

#include <functional>

#include "game/rules.hpp"

namespace clatter::game {

struct Advice {
  std::string block;
  double moved = 0;  // the furthest that any other block went, in metres
  double force = 0;  // the most that the pull took, in newtons
  bool fell = false;
};

/// What the trials need. It shares nothing with the table, so they can run on another thread.
struct Question {
  Question(const Session& session, const Rules& rules);

  Snapshot snapshot;
  Vec3 block_size;
  std::vector<std::string> tower, legal;
};

/// The best first. `go_on` gets the steps done and their total, and may return false to give up with no advice.
std::vector<Advice> advise(const Question& question, const RunOptions& options,
                           const std::function<bool(int, int)>& go_on);

}  // namespace clatter::game
