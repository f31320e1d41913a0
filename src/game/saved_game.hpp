// Checkpoints and recordings as files, with the rules that are in them.
#pragma once

#include "game/recording.hpp"

namespace clatter::game {

/// Whether the file is a checkpoint or a recording.
bool is_saved_game(const std::string& file);

/// A checkpoint has a snapshot, and a recording has none.
struct SavedGame {
  /// Throws InputError, naming the file.
  explicit SavedGame(const std::string& file);

  std::optional<Snapshot> snapshot;
  Recording recording;
  std::optional<Rules> rules;  // at the end
};

/// A checkpoint, which any reader of those opens.
void save_game(const World& world, const std::optional<Rules>& rules, const std::filesystem::path& file);

}  // namespace clatter::game
