// Keeps a game in the picture: the tower as it grows, and its blocks as they fall.
#pragma once

#include "game/rules.hpp"

namespace clatter::game {

/// What there is to see.
struct Subject {
  render::Extent extent;
  int levels = 0;
  bool fallen = false;
};

Subject subject_of(const World& world, const Rules& rules);

/// It moves the camera's target and distance, and gives way as soon as anything else does.
class Framer {
 public:
  /// `camera` is the one at the start. With `chosen`, someone has set it, and it moves only for a fall.
  Framer(const render::Camera& camera, bool chosen) : left_(camera), chosen_(chosen) {}

  /// Returns whether the camera is still on its way.
  bool update(render::Camera& camera, const Subject& subject, double seconds);

 private:
  render::Camera left_;  // as it was after the last call
  bool chosen_;
  bool moving_ = false;
  std::optional<Subject> last_;
  std::optional<render::Camera> home_;  // the chosen one, to go back to after a fall
};

}  // namespace clatter::game
