// What the window shows about the game. It is a copy, so it can be read while the world steps.
#pragma once

#include "game/game.hpp"

namespace clatter::game {

struct BodyReport {
  BodyState state;
  double mass;
  Vec3 momentum, angular_momentum;  // zero for a static body
};

/// A block of the hint, and the middles of its four upright faces.
struct Candidate {
  Advice advice;
  Vec3 centre;
  std::array<Vec3, 4> faces;

  bool operator==(const Candidate&) const = default;
};

struct Report {
  std::string scene, hovered, selected, held;
  double time = 0;
  std::optional<Tally> tally;
  std::vector<Candidate> hint;  // the best few
  int untried = 0;              // blocks, for the hint or the computer
  bool thinking = false, waiting = false, has_cue = false;
  bool paused = false, can_undo = false, at_rest = false;
  bool carrying = false, over_slot = false, in_excerpt = false;
  std::optional<Effort> effort;
  std::vector<Vec3> slots;  // the free ones, while a block is out
  int levels = 0, substeps = 0, recorded_steps = 0;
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
