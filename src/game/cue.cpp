// The part of the game that is billiards.
#include <algorithm>

#include "game/game.hpp"

namespace clatter::game {

std::optional<std::pair<Vec3, Vec3>> Game::aim() const {
  if (!dragging_ || dragging_->kind != Drag::aim) return {};
  const std::optional<BodyDef> ball = session_.body(dragging_->start.name);
  if (!ball) return {};
  // Measured in the level plane from where the drag began, so that a plain click strikes nothing.
  const auto on_cloth = [&](const glm::dvec2& pixel) {
    const render::Ray ray = dragging_->camera.ray(pixel);
    return ray.origin + ray.direction * ((ball->position.y - ray.origin.y) / std::min(ray.direction.y, -0.05));
  };
  const Vec3 pulled = (on_cloth(dragging_->pixel) - on_cloth(dragging_->last_pixel)) * Vec3(1, 0, 1);
  return std::pair(ball->position, ball->position + pulled * 3.0);
}

void Game::strike() {
  constexpr double speed_per_length = 5;  // of the line; a hard break is 10 m/s
  constexpr double fastest = 12;
  const auto line = aim();
  std::optional<BodyDef> ball = session_.body(original_.view.cue);
  if (!line || !ball || line->first == line->second) return;
  const Vec3 way = line->second - line->first;
  ball->velocity = way * std::min(speed_per_length, fastest / glm::length(way));
  session_.replace(*ball);
  ++edits_;
}

void Game::empty_pockets(std::size_t known) {
  const std::vector<Pocketed> drops = session_.world().pocketed();
  for (const Pocketed& drop : std::span(drops).subspan(known)) {
    notice_ = drop.body + " dropped into " + drop.pocket;
    const auto first = std::ranges::find(original_.bodies, drop.body, &BodyDef::name);
    if (drop.body != original_.view.cue || first == original_.bodies.end()) continue;
    BodyDef ball = *first;
    ball.velocity = ball.angular_velocity = Vec3(0);
    session_.add(ball);
    ++edits_;
  }
}

}  // namespace clatter::game
