// The rules of Jenga, judged from where the blocks are.
#pragma once

#include <array>

#include "base/described.hpp"
#include "game/session.hpp"

namespace clatter::game {

struct Pose {
  Vec3 position{0};
  Quat orientation{1, 0, 0, 0};
};

/// In `computer` the user moves first, and in `demo` the computer plays itself.
enum class Players : int { solo, two, computer, demo };
inline constexpr std::array players_names{"solo", "two", "computer", "demo"};
constexpr auto words_for(Players /*any*/) { return players_names; }

enum class Ending : int { none, fell, dropped, conceded };
constexpr auto words_for(Ending /*any*/) { return std::array{"none", "fell", "dropped", "conceded"}; }

inline constexpr int most_drops = 3;

/// How a game stands. Players are 0 and 1.
struct Tally {
  long long seed = 1;
  Players players = Players::solo;
  int moves = 0;
  std::array<int, 2> drops{};
  int toucher = 0;      // the last to have touched the tower, who answers for it
  std::string drawn{};  // the block that is out of the tower and has not been laid yet
  Ending ending = Ending::none;
  bool enforced = true;
  bool practice = false;  // something was undone or edited, so the score does not count

  [[nodiscard]] bool over() const { return ending != Ending::none; }
  [[nodiscard]] int turn() const { return players == Players::solo ? 0 : moves % 2; }
  [[nodiscard]] bool is_computer(int player) const {
    return players == Players::demo || (players == Players::computer && player == 1);
  }
  [[nodiscard]] bool computers_turn() const { return enforced && !over() && is_computer(turn()); }
  [[nodiscard]] int score() const { return moves - drops[0] - drops[1]; }
  [[nodiscard]] std::optional<int> winner() const {
    return over() && players != Players::solo ? std::optional(1 - toucher) : std::nullopt;
  }
  bool operator==(const Tally&) const = default;
};

class Rules {
 public:
  using Level = std::array<std::string, 3>;  // an empty name is a free slot

  struct Home {
    std::string block;
    int level = 0, slot = 0;
    Vec3 position{0};
  };
  /// All that there is to save.
  struct State {
    TowerDef tower;
    Tally tally{};
    int levels = 0;
    int laid_on_top = 3;  // of the highest level
    std::vector<Home> homes{};
    std::optional<double> let_go_at{};  // the greatest height of the drawn block since a hand held it
  };

  /// For the first tower of a scene.
  Rules(const TowerDef& tower, long long seed, Players players = Players::solo);
  /// Throws InputError for a state that no game can be in.
  explicit Rules(State state);

  /// Why the block may not be touched now, or nothing if it may.
  [[nodiscard]] std::optional<std::string> refusal(const std::string& name) const;
  /// Looks at the table after a step. `held` is the body in the player's hand, if any.
  void update(const Session& session, const std::string& held);
  /// Whoever's turn it is has touched the tower.
  void touch();
  void concede();
  void enforce(bool enforced);
  void make_practice();

  /// Where the block may be laid next; the best for the tower's balance comes first.
  [[nodiscard]] std::vector<Pose> free_slots(const Session& session, const std::string& name) const;
  /// Those for the drawn block, or none unless one is out and the game is on.
  [[nodiscard]] std::vector<Pose> awaiting_slots(const Session& session) const;
  [[nodiscard]] bool in_tower(const std::string& name) const;
  /// Whether it is a block of a game that is still on.
  [[nodiscard]] bool in_play(const std::string& name) const;

  [[nodiscard]] const State& state() const { return state_; }
  [[nodiscard]] std::vector<Level> levels() const;
  [[nodiscard]] const TowerDef& tower() const { return state_.tower; }
  [[nodiscard]] const Tally& tally() const { return state_.tally; }
  [[nodiscard]] const std::string& drawn() const { return tally().drawn; }
  [[nodiscard]] int moves() const { return tally().moves; }
  [[nodiscard]] bool fallen() const { return tally().ending == Ending::fell; }

 private:
  /// The highest level that has had all three blocks. The next ones are laid on it.
  [[nodiscard]] int full_level() const { return state_.levels - (state_.laid_on_top == 3 ? 1 : 2); }
  [[nodiscard]] bool is_free(int slot) const;
  [[nodiscard]] Pose slot_pose(const Session& session, int slot, double height) const;
  void find_blocks_out(const Session& session);
  void try_to_lay(const Session& session, const BodyDef& block);

  State state_;
  int resting_frames_ = 0;
};

}  // namespace clatter::game
