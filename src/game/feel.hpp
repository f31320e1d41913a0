// What the player's fingers feel: the force in the hand, and whether a tapped block gives.
#pragma once

#include "game/session.hpp"

namespace clatter::game {

/// In newtons.
struct Effort {
  double force = 0, peak = 0;
  double weight = 0;    // of the held body, on Earth
  double strength = 0;  // the most that the hand can give
};

class Feel {
 public:
  /// Pushes the block lightly along its length, from the end that is nearer to `point`.
  void tap(Session& session, const BodyDef& block, const Vec3& point);

  /// `held` is the body in the hand, if any.
  void before_step(const Session& session, const std::string& held);
  /// Says what a tap found, when it is over.
  std::optional<std::string> after_step(const Session& session);

  [[nodiscard]] bool tapping() const { return tap_.has_value(); }
  /// In the last step.
  [[nodiscard]] const std::optional<Effort>& effort() const { return effort_; }

 private:
  struct Tapping {
    std::string block;
    Vec3 way;
    double full_travel;
    int steps_left;
    Vec3 start;
  };

  std::optional<Tapping> tap_;
  std::optional<BodyState> before_;
  std::optional<Effort> effort_;
};

}  // namespace clatter::game
