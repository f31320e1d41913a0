// The player's hand: it grips a point of a body, and steers it with limited strength.
#pragma once

#include <deque>

#include "game/rules.hpp"

namespace clatter::game {

/// On Earth, since a hand is as strong on the Moon.
double weight_of(const World& world, BodyId body);
/// The most force that a player puts on a body: enough for a loaded block, and not for lifting the tower.
double strength_for(const World& world, BodyId body);
/// The speed of a careful hand on a body of this shape.
double careful_speed(const Shape& shape);

/// As it would in a tower, and not on its side or leaning.
bool lies_flat(const BodyDef& block);

/// How far from the tower's axis a block's centre must be to turn and rise, in its lengths.
inline constexpr double clearance_share = 1.45;
/// After this many steps a hand gives up carrying a block.
inline constexpr int longest_carry = 900;
/// How high a block is held over its slot, in its heights.
inline constexpr double hover_share = 1.6;

class Hand {
 public:
  /// `point` is where on the body, in the world.
  Hand(const BodyDef& body, const Vec3& point);

  [[nodiscard]] const std::string& body() const { return body_; }
  [[nodiscard]] Vec3 point(const BodyDef& body) const { return body.position + body.orientation * own_point_; }
  [[nodiscard]] const Pose& target() const { return target_; }
  [[nodiscard]] bool carrying() const { return carrying_; }

  /// Where the gripped point should go, and how the body should lie. A careful hand moves slowly.
  void aim(const Pose& target, bool careful);
  /// Takes the block out of the tower if it is still in it, and holds it over the slot.
  void guide(const Rules& rules, const BodyDef& block, Pose slot);
  /// The same, and then lays it down and lets go.
  void carry(const Rules& rules, const BodyDef& block, const Pose& slot);

  /// Grips the body for the next step. Returns false when the hand has let go.
  bool act(Session& session);

 private:
  struct Waypoint {
    Pose pose;
    bool careful;
    double tolerance;
  };

  std::string body_;
  Vec3 own_point_;
  Pose target_;
  bool careful_ = true;
  bool carrying_ = false;
  std::deque<Waypoint> path_;
  int stuck_frames_ = 0, carried_frames_ = 0;
  Vec3 velocity_{0};
};

}  // namespace clatter::game
