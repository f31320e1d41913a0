// The part of the game that looks back: replays, and files of recordings and checkpoints.
#include <algorithm>

#include "io/envelope.hpp"
#include "io/input_file.hpp"
#include "io/output_file.hpp"
#include "viewer/game.hpp"
#include "world/words.hpp"

namespace clatter::viewer {

bool Game::is_saved_game(const std::string& file) {
  return io::is_in_format(io::checkpoint_format, file) || io::is_in_format(io::recording_format, file);
}

void Game::open_saved(const std::string& file) {
  Table table(Scene{}, options_);
  Recording recording;
  try {
    const std::string bytes = io::read_file(file, limits::checkpoint_bytes, "Clatter cannot have saved it");
    if (io::is_in_format(io::checkpoint_format, file)) {
      table.restore(snapshot_from_bytes(bytes), 0);
    } else {
      std::optional<Rules> none;
      recording = Recording(bytes);
      recording.seek(table, none, {}, recording.steps());
    }
  } catch (const InputError& error) {
    throw InputError(world::printable(file) + ": " + error.what());
  }
  table_ = std::move(table);
  name_ = file;
  Scene scene = table_.world().scene();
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
  io::OutputFile output(file);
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
  table_.restore(replay_->live.table);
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
    replay_ = {{table_.save(), rules_}, paused_, {}};
  }
  paused_ = true;
  ++edits_;
  replay_to(std::clamp(step, 0, recording_.steps()));
}

void Game::replay_to(int step) {
  if (!replay_) return;
  replay_->head = recording_.seek(table_, rules_, std::exchange(replay_->head, {}), step);
  if (step == recording_.steps()) paused_ = true;
  if (recording_.is_edit(step)) ++edits_;
}

}  // namespace clatter::viewer
