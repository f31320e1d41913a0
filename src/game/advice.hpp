// Which block to take: each one is tried in a world of its own.
#pragma once

#include <functional>
#include <stop_token>

#include "game/rules.hpp"

namespace clatter::game {

struct Advice {
  std::string block;
  double moved = 0;  // the furthest that any other block went, in metres
  double force = 0;  // the most that the pull took, in newtons
  bool fell = false;
  bool rehearsed = false;  // the whole move was made, by the hand and on the world's own contacts

  bool operator==(const Advice&) const = default;
};

/// What the trials need. It shares nothing with the table, so they can run on another thread.
struct Question {
  Question(const Session& session, Rules game);

  Session::Saved table;
  Rules rules;
  std::vector<std::string> legal;  // the likeliest first
};

/// Pulls blocks out, on patches.
class Trials {
 public:
  /// It gets the steps done and their total, and may return false to give up with no advice.
  using GoOn = std::function<bool(int, int)>;

  Trials(const Question& question, const RunOptions& options);
  std::vector<Advice> run(std::span<const std::string> blocks, const GoOn& go_on);

 private:
  const Question& question_;
  RunOptions options_;
  Snapshot start_;
  std::vector<std::map<BodyId, Vec3>> places_;  // by step, of a tower that is left alone
};

/// Whether the hand can take the block out and lay it on top, and leave the tower standing.
bool rehearse(const Question& question, const std::string& block, const std::stop_token& stop);

/// The best first.
void rank(std::vector<Advice>& ranking);

}  // namespace clatter::game
