// The part of the game that looks ahead: hints, and the computer's moves.
#include <algorithm>

#include "game/game.hpp"

namespace clatter::game {

void Game::start_adviser(const Rules& rules) {
  RunOptions options = options_;
  options.backend = session_.world().backend();
  forget_hint();
  Question question(session_, rules);
  hint_.untried = static_cast<int>(question.legal.size());
  adviser_ = std::make_unique<Adviser>(std::move(question), options);
}

void Game::forget_hint() {
  adviser_.reset();
  hint_ = {};
}

void Game::ask_for_hint() {
  check_live();
  if (!rules_ || rules_->tally().over() || !rules_->drawn().empty() || hand_) {
    notice_ = "A hint needs a standing tower, with no block out of it or in the hand";
  } else if (rules_->tally().computers_turn()) {
    notice_ = "It is the computer's turn";
  } else {
    start_adviser(*rules_);
  }
}

void Game::think(bool patient) {
  if (replay_) return;
  const bool computers_turn = rules_ && rules_->tally().computers_turn();
  if (rules_ && computers_turn && !paused_ && !adviser_) play_computer(*rules_);
  try {
    if (const std::optional<Counsel> counsel = adviser_ ? adviser_->collect(patient) : std::nullopt) {
      hint_ = *counsel;
      if (!candidates_in(hint_).empty()) selected_ = hint_.ranking[0].block;
      if (hint_.finished) adviser_.reset();
      if (hint_.finished && candidates_in(hint_).empty() && !computers_turn) notice_ = "No block is safe to take";
    }
  } catch (...) {
    forget_hint();
    throw;
  }
  if (rules_ && rules_->fallen() && rules_->tally().enforced && !fall_shown_ && !paused_) replay_fall();
}

void Game::play_computer(Rules& rules) {
  constexpr int patience = 90;  // steps, for a tower that still sways
  constexpr int most_carries = 3;
  if ((hand_ && hand_->carrying()) || (!hand_ && !at_rest() && steps_untouched_ < patience)) return;
  if (attempt_.move != rules.moves()) attempt_ = {rules.moves()};
  std::string name = rules.drawn();
  if (name.empty()) {
    if (!hint_.finished) {
      start_adviser(rules);
      return;
    }
    // A block that would not come out is not tried again.
    const auto best =
        std::ranges::find_if(hint_.ranking, [&](const Advice& one) { return !attempt_.blocks.contains(one.block); });
    if (best != hint_.ranking.end()) attempt_.blocks.insert(name = best->block);
  } else if (++attempt_.carries > most_carries) {
    name.clear();
  }
  forget_hint();
  rules.touch();
  if (const std::optional<BodyDef> block = session_.body(name)) {
    selected_ = name;
    take_to_top(*block);
  } else {
    rules.concede();
    ++edits_;  // so that it is recorded
  }
}

}  // namespace clatter::game
