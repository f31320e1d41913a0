// The part of the game that looks back: replays, and files of recordings and checkpoints.
#include <algorithm>
#include <ranges>

#include "base/input_file.hpp"
#include "base/output_file.hpp"
#include "game/game.hpp"
#include "game/saved_game.hpp"

namespace clatter::game {

void Game::open_saved(const std::string& file) {
  SavedGame saved(file);
  Session session(Scene{}, options_);
  base::naming(file, [&] {
    if (saved.snapshot) session.restore(*saved.snapshot, 0);
    if (!saved.snapshot) saved.recording.seek(session, {}, saved.recording.steps());
  });
  session_ = std::move(session);
  name_ = file;
  Scene scene = session_.world().scene();
  scene.view.wait = false;
  start(scene);
  from_file_ = true;
  recording_ = std::move(saved.recording);
  rules_ = std::move(saved.rules);
  fall_shown_ = rules_ && rules_->fallen();
  if (rules_ && rules_->in_play(rules_->drawn()) && !rules_->state().let_go_at) selected_ = rules_->drawn();
  if (const std::optional<BodyDef> held = session_.body(selected_)) hand_.emplace(*held, held->position);
  if (recording_.steps() > 0) toggle_replay();
  if (recording_.is_approximate())
    notice_ =
        "This is an older recording: its snapshots and inputs are true, but the motion between them is approximate";
}

void Game::save_recording(const std::filesystem::path& file) const {
  if (recording_.steps() == 0) throw InputError("Nothing has been played yet");
  base::OutputFile output(file);
  output.write(recording_.bytes());
  output.commit();
}

void Game::check_live() {
  end_excerpt();
  if (replay_) throw InputError("This is a replay: V goes back to the game");
}

void Game::toggle_replay() {
  if (!replay_) {
    scrub(0);
    paused_ = false;
  } else {
    leave_replay();
  }
}

void Game::leave_replay() {
  if (!replay_) return;
  session_.restore(replay_->live.session);
  rules_ = replay_->live.rules;
  paused_ = replay_->was_paused;
  hand_ = replay_->hand;
  replay_.reset();
  ++edits_;
}

void Game::scrub(int step) {
  if (recording_.steps() == 0) throw InputError("Nothing has been played yet");
  if (!replay_) {
    forget_hint();
    park();
    push_ = Vec3(0);
    feel_ = {};
    replay_ = {{session_.save(), rules_}, paused_, std::exchange(hand_, {})};
  }
  replay_->until.reset();
  paused_ = true;
  ++edits_;
  replay_to(std::clamp(step, 0, recording_.steps()));
}

void Game::jump(bool forward) {
  constexpr int just_begun = 30;  // steps; from so near a move's start, back means the move before
  const std::vector<int> moves = recording_.moves();
  const int now = replayed_step().value_or(recording_.steps());
  const bool playing = replay_ && !paused_;
  const auto next = std::ranges::upper_bound(moves, forward ? now : now - (playing ? just_begun : 1));
  scrub(forward ? *std::min(next, moves.end() - 1) : *(std::max(next, moves.begin() + 1) - 1));
  paused_ = !playing || replayed_step() == recording_.steps();
}

void Game::skip(int steps) {
  if (const std::optional<int> now = replayed_step()) replay_to(std::min(*now + steps, recording_.steps()), true);
}

void Game::replay_fall() {
  // In steps from when the second block was out, by which time the tower has been going over for a while.
  constexpr int before = 45;
  constexpr int after = 55;
  constexpr int watched_live = 130;
  const std::optional<int> fall = recording_.fall();
  if (!fall || (recording_.steps() < *fall + watched_live && !at_rest())) return;
  fall_shown_ = true;
  scrub(*fall - before);
  if (replay_) replay_->until = std::min(*fall + after, recording_.steps());
  paused_ = false;
}

void Game::end_excerpt() {
  if (in_excerpt()) leave_replay();
}

void Game::replay_to(int step, bool quickly) {
  if (!replay_) return;
  const int from = replayed_step().value_or(0);
  replay_->head = recording_.seek(session_, std::exchange(replay_->head, {}), step, quickly);
  rules_ = recording_.rules_at(step);
  if (step == recording_.steps()) paused_ = true;
  if (std::ranges::any_of(std::views::iota(std::min(from + 1, step), step + 1),
                          [&](int i) { return recording_.is_edit(i); }))
    ++edits_;
  if (replay_->until && step >= *replay_->until) leave_replay();
}

}  // namespace clatter::game
