#include "game/guidance.hpp"

#include <algorithm>

namespace clatter::game {

Vec3 on_line(const render::Ray& ray, const Vec3& point, const Vec3& axis) {
  const double cosine = glm::dot(ray.direction, axis);
  const Vec3 between = ray.origin - point;
  return point + axis * ((glm::dot(between, axis) - cosine * glm::dot(between, ray.direction)) /
                         std::max(1 - cosine * cosine, 0.02));
}

bool is_covered(const Session& session, const Rules& rules, const BodyDef& block) {
  const Vec3 size = rules.tower().block;
  const Quat back = glm::conjugate(block.orientation);
  const double margin = size.z / 4;
  return rules.in_play(block.name) && lies_flat(block) &&
         std::ranges::any_of(session.world().states(), [&](const BodyState& other) {
           const Vec3 between = back * (other.position - block.position);
           const glm::dmat3 axes = glm::mat3_cast(back * other.orientation);
           const Vec3 reach = (size + glm::abs(axes[0]) * size.x + glm::abs(axes[2]) * size.z) / 2.0 + margin;
           const double above = other.position.y - block.position.y;
           return above > size.y / 2 && above < 1.5 * size.y && std::abs(between.x) < reach.x &&
                  std::abs(between.z) < reach.z;
         });
}

Vec3 way_out(const Session& session, const BodyDef& block, const RayHit& grip, const render::Camera& camera,
             const glm::dvec2& pixels) {
  const Vec3 size = 2.0 * render::half_of(block.shape);
  const std::vector<BodyState> others = session.world().states();
  const auto is_open = [&](const Vec3& side) {
    return std::ranges::none_of(others, [&](const BodyState& other) {
      const Vec3 between = glm::conjugate(block.orientation) * (other.position - block.position);
      const double aside = glm::dot(between, side);
      return std::abs(between.y) < size.y / 2 && std::abs(between.x) < size.x && aside > size.z / 2 &&
             aside < 3 * size.z;
    });
  };
  // From a low camera both ways look nearly level, so the face that was pressed has a head start.
  constexpr double head_start = 0.3;  // radians; by trial
  const auto angle_to = [&](const Vec3& own) {
    const Vec3 way = block.orientation * own;
    const glm::dvec2 seen = camera.project(grip.point + way * size.z) - camera.project(grip.point);
    const double angle = std::atan2(std::abs(seen.x * pixels.y - seen.y * pixels.x), glm::dot(seen, pixels));
    return angle - (std::abs(glm::dot(way, grip.normal)) > 0.9 ? head_start : 0);
  };
  std::vector<Vec3> ways{{1, 0, 0}, {-1, 0, 0}};
  std::ranges::copy_if(std::array{Vec3(0, 0, 1), Vec3(0, 0, -1)}, std::back_inserter(ways), is_open);
  return std::ranges::min(ways, {}, angle_to);
}

std::optional<int> slot_under(const render::Ray& ray, std::span<const Pose> slots, const Vec3& block_size) {
  std::optional<int> nearest;
  double least = 0.6 * block_size.x;
  for (int i = 0; i < std::ssize(slots); ++i) {
    Vec3 over = slots[i].position;
    over.y = std::clamp(on_line(ray, over, {0, 1, 0}).y, over.y, over.y + 3 * block_size.y);
    const double distance = glm::length(glm::cross(over - ray.origin, ray.direction));
    if (distance >= least) continue;
    least = distance;
    nearest = i;
  }
  return nearest;
}

Column::Column(std::span<const Pose> slots, const Vec3& block_size)
    : axis_(slots[0].position),
      radius_(clearance_share * block_size.x),
      block_height_(block_size.y),
      clear_height_(axis_.y + hover_share * block_size.y) {}

Vec3 Column::on_wall(const Vec3& way, double height) const {
  return Vec3(axis_.x, height, axis_.z) + glm::normalize(way) * radius_;
}

Vec3 Column::in_front(const Vec3& goal, const Vec3& eye) const {
  const Vec3 out = outward(goal);
  if (goal.y >= clear_height_ || glm::length(out) >= radius_) return goal;
  if (glm::length(outward(eye)) < 2 * radius_) return on_wall(out, goal.y);
  const Vec3 way = (eye - goal) / glm::length((eye - goal) * Vec3(1, 0, 1));
  const double along = glm::dot(out, way);
  return goal + way * (std::sqrt(along * along + radius_ * radius_ - glm::dot(out, out)) - along);
}

Vec3 Column::steer(const Vec3& here, Vec3 goal) const {
  constexpr double slack = 0.9;  // of the radius, which still clears the corners
  const Vec3 from = outward(here);
  const bool clear = here.y > clear_height_ - block_height_ / 2;
  if (glm::length(from) < slack * radius_) {
    if (clear) return {goal.x, std::max(goal.y, clear_height_), goal.z};
    const bool on_top = here.y > axis_.y - block_height_ / 2;
    return on_top ? Vec3(here.x, clear_height_, here.z) : on_wall(from, here.y);
  }
  if (clear && goal.y >= clear_height_) return goal;
  if (glm::length(outward(goal)) < radius_) goal = on_wall(outward(goal), goal.y);
  const Vec3 to = outward(goal);
  const double angle = std::atan2(glm::cross(from, to).y, glm::dot(from, to));
  constexpr double most_turn = 0.5;  // radians: a chord of this angle stays within the slack
  if (std::abs(angle) <= most_turn) return goal;
  const double share = most_turn / std::abs(angle);
  const double reach = std::max(glm::mix(glm::length(from), glm::length(to), share), radius_);
  return Vec3(axis_.x, glm::mix(here.y, goal.y, share), axis_.z) +
         glm::angleAxis(angle * share, Vec3(0, 1, 0)) * glm::normalize(from) * reach;
}

std::optional<Pose> landing_of(const Session& session, const BodyDef& box) {
  const Vec3 gravity = session.scene().world.gravity;
  if (gravity == Vec3(0)) return {};
  const Vec3 down = glm::normalize(gravity);
  const Vec3 half = render::half_of(box.shape);
  const Vec3 own_down = glm::conjugate(box.orientation) * down;
  std::optional<double> least;
  // The rays start inside it, so that they do not meet it.
  for (const double along : {-0.95, -0.5, 0.0, 0.5, 0.95}) {
    for (const double across : {-0.9, 0.9}) {
      const Vec3 start = half * Vec3(along, 0, across);
      const std::optional<RayHit> hit = session.world().cast_ray(box.position + box.orientation * start, down);
      if (!hit) continue;
      const Vec3 exits = (half - glm::sign(own_down) * start) / glm::max(glm::abs(own_down), 1e-9);
      const double fall = hit->distance - std::min({exits.x, exits.y, exits.z});
      least = std::min(least.value_or(fall), fall);
    }
  }
  if (!least) return {};
  return Pose{box.position + down * *least, box.orientation};
}

}  // namespace clatter::game
