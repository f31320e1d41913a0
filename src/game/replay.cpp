// The part of the game that looks back: replays, and files of recordings and checkpoints.
#include <algorithm>

#include "base/envelope.hpp"
#include "base/output_file.hpp"
#include "base/text.hpp"
#include "game/game.hpp"

namespace clatter::game {

bool Game::is_saved_game(const std::string& file) {
  return base::is_in_format(base::checkpoint_format, file) || base::is_in_format(base::recording_format, file);
}

void Game::open_saved(const std::string& file) {
  Session session(Scene{}, options_);
  Recording recording;
  try {
    if (base::is_in_format(base::checkpoint_format, file)) {
      session.restore(snapshot_from_bytes(base::read_sealed(base::checkpoint_format, file)), 0);
    } else {
      std::optional<Rules> none;
      recording = Recording(base::read_sealed(base::recording_format, file));
      recording.seek(session, none, {}, recording.steps());
    }
  } catch (const InputError& error) {
    throw InputError(base::printable(file) + ": " + error.what());
  }
  session_ = std::move(session);
  name_ = file;
  Scene scene = session_.world().scene();
  scene.view.wait = false;
  start(scene);
  recording_ = std::move(recording);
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

void Game::check_live() const {
  if (replay_) throw InputError("This is a replay: V goes back to the game");
}

void Game::toggle_replay() {
  if (!replay_) {
    scrub(0);
    paused_ = false;
    return;
  }
  session_.restore(replay_->live.session);
  rules_ = replay_->live.rules;
  paused_ = replay_->was_paused;
  replay_.reset();
  ++edits_;
}

void Game::scrub(int step) {
  if (recording_.steps() == 0) throw InputError("Nothing has been played yet");
  if (!replay_) {
    forget_hint();
    hand_.reset();
    dragging_.reset();
    push_ = Vec3(0);
    replay_ = {{session_.save(), rules_}, paused_, {}};
  }
  paused_ = true;
  ++edits_;
  replay_to(std::clamp(step, 0, recording_.steps()));
}

void Game::replay_to(int step) {
  if (!replay_) return;
  replay_->head = recording_.seek(session_, rules_, std::exchange(replay_->head, {}), step);
  if (step == recording_.steps()) paused_ = true;
  if (recording_.is_edit(step)) ++edits_;
}

}  // namespace clatter::game
