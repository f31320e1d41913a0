// What the window shows about the game. It is a copy, so it can be read while the world steps.
#pragma once

#include "game/game.hpp"

namespace clatter::game {

struct BodyReport {
  BodyState state;
  double mass;
  Vec3 momentum, angular_momentum;  // zero for a static body
};

struct Report {
  std::string scene, hovered, selected, held, drawn;
  double time = 0;
  std::vector<Advice> hint;
  bool thinking = false, waiting = false, has_cue = false;
  bool paused = false, can_undo = false;
  bool has_rules = false, enforced = false, fallen = false, carrying = false;
  int moves = 0, levels = 0, substeps = 0, recorded_steps = 0;
  std::optional<int> replayed_step;
  bool approximate_recording = false;
  Backend backend = Backend::cpu;
  WorldDef settings;
  MaterialDef material;  // the scene's first
  std::optional<BodyReport> selection;
};

Report report_on(const Game& game);

/// The figures that take a look at every body, and are therefore taken less often.
struct Gauges {
  double kinetic = 0, potential = 0;  // joules; potential is zero at the origin
  Statistics statistics{};
};

Gauges gauges_of(const Session& session);

}  // namespace clatter::game
