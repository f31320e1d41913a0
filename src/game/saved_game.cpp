#include "game/saved_game.hpp"

#include "base/envelope.hpp"
#include "base/input_file.hpp"
#include "base/output_file.hpp"
#include "checkpoint/annexed.hpp"
#include "checkpoint/codec.hpp"
#include "game/rules_keys.hpp"

namespace clatter::game {

bool is_saved_game(const std::string& file) {
  return base::is_in_format(base::checkpoint_format, file) || base::is_in_format(base::recording_format, file);
}

SavedGame::SavedGame(const std::string& file) {
  base::naming(file, [&] {
    if (base::is_in_format(base::recording_format, file)) {
      recording = Recording(base::read_sealed(base::recording_format, file));
      rules = recording.rules_at(recording.steps());
      return;
    }
    const auto stored = checkpoint::Annexed::from_bytes(base::read_sealed(base::checkpoint_format, file));
    snapshot = stored.snapshot;
    if (stored.game.is_null()) return;
    checkpoint::reading(base::checkpoint_format.name, [&] {
      Rules::State state;
      checkpoint::Decoder()(stored.game, state);
      rules.emplace(std::move(state));
    });
  });
}

void save_game(const World& world, const std::optional<Rules>& rules, const std::filesystem::path& file) {
  base::OutputFile output(file);
  output.write(
      checkpoint::Annexed{world.snapshot(), rules ? checkpoint::Encoder()(rules->state()) : checkpoint::Document()}
          .bytes());
  output.commit();
}

}  // namespace clatter::game
