// Where the mouse means a block to go: out of the tower, round it, and over a slot.
#pragma once

#include "game/hand.hpp"

namespace clatter::game {

/// The point of the line that is nearest to the ray. One seen end-on is taken as if it were not quite.
Vec3 on_line(const render::Ray& ray, const Vec3& point, const Vec3& axis);

/// Whether a block of the level above is over it, or nearly.
bool is_covered(const Session& session, const Rules& rules, const BodyDef& block);

/// Along which of its own axes a drag of `pixels` means the block to slide: its length, or out at a side where it has
/// no neighbour. `grip` is where it was pressed.
Vec3 way_out(const Session& session, const BodyDef& block, const RayHit& grip, const render::Camera& camera,
             const glm::dvec2& pixels);

/// The place among `slots` of the one that the ray points at or over.
std::optional<int> slot_under(const render::Ray& ray, std::span<const Pose> slots, const Vec3& block_size);

/// The space round a tower that a block's centre has to keep out of.
class Column {
 public:
  /// `slots` are the free ones.
  Column(std::span<const Pose> slots, const Vec3& block_size);

  /// `goal`, or if that is inside, the place in front that is seen from `eye` in its stead.
  [[nodiscard]] Vec3 in_front(const Vec3& goal, const Vec3& eye) const;
  /// Where to head for from `here`, so as to come to `goal` without touching the tower.
  [[nodiscard]] Vec3 steer(const Vec3& here, Vec3 goal) const;

 private:
  [[nodiscard]] Vec3 outward(const Vec3& point) const { return (point - axis_) * Vec3(1, 0, 1) + Vec3(1e-12, 0, 0); }
  [[nodiscard]] Vec3 on_wall(const Vec3& way, double height) const;

  Vec3 axis_;  // at the height of the slots
  double radius_, block_height_, clear_height_;
};

/// Where the box would come down if it were let go.
std::optional<Pose> landing_of(const Session& session, const BodyDef& box);

}  // namespace clatter::game
