// The rules of Jenga, judged from where the blocks are.
#pragma once

#include <array>

#include "game/session.hpp"

namespace clatter::game {

struct Pose {
  Vec3 position{0};
  Quat orientation{1, 0, 0, 0};
};

class Rules {
 public:
  using Level = std::array<std::string, 3>;  // an empty name is a free slot

  /// For the first tower of a scene.
  Rules(const TowerDef& tower, long long seed);

  /// Why the block may not be touched now, or nothing if it may.
  [[nodiscard]] std::optional<std::string> refusal(const std::string& name) const;
  /// Looks at the table after a step. `held` is the body in the player's hand, if any.
  void update(const Session& session, const std::string& held);

  /// Where the block should be laid next.
  [[nodiscard]] Pose free_slot(const Session& session, const std::string& name) const;
  [[nodiscard]] bool in_tower(const std::string& name) const { return homes_.contains(name); }

  [[nodiscard]] const std::vector<Level>& levels() const { return levels_; }
  [[nodiscard]] const TowerDef& tower() const { return tower_; }
  /// The block that is out of the tower and has not been laid yet.
  [[nodiscard]] const std::string& drawn() const { return drawn_; }
  [[nodiscard]] int moves() const { return moves_; }
  [[nodiscard]] bool fallen() const { return fallen_; }

 private:
  struct Home {
    int level, slot;
    Vec3 position;
  };

  /// The highest level that has had all three blocks. The next ones are laid on it.
  [[nodiscard]] int full_level() const;
  [[nodiscard]] Pose slot_pose(const Session& session, int slot, double height) const;
  void take_out(const std::string& name);
  void try_to_lay(const Session& session, const BodyDef& block);

  TowerDef tower_;
  std::vector<Level> levels_;
  std::map<std::string, Home> homes_;
  std::string drawn_;
  int laid_on_top_ = 3;  // of the highest level
  int moves_ = 0;
  int resting_frames_ = 0;
  bool fallen_ = false;
};

}  // namespace clatter::game
