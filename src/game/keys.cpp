// The part of the game that the keys play.
#include "game/game.hpp"

namespace clatter::game {

void Game::push(const Vec3& direction, bool lengthwise) {
  push_ = Vec3(0);
  const std::optional<BodyDef> body = session_.body(selected_);
  if (direction == Vec3(0) || !body || !begin_move(selected_)) return;
  push_ = direction;
  if (!lengthwise) return;
  const Vec3 half = render::half_of(body->shape);
  Vec3 axis(0);
  axis[half.x >= half.y && half.x >= half.z ? 0 : 2 - static_cast<int>(half.y >= half.z)] = direction.x;
  push_ = body->orientation * axis;
}

void Game::remove() {
  check_live();
  if (!session_.body(selected_)) return;
  if (is_ruled(selected_)) {
    notice_ = "A block leaves the tower only by hand. Clear \"Play by the rules\" to remove one";
    return;
  }
  begin_edit();
  session_.world().remove(session_.id(std::exchange(selected_, {})));
  dragging_.reset();
  ++edits_;
}

void Game::carry() {
  check_live();
  if (!rules_ || rules_->tally().over()) {
    notice_ = rules_ ? "The game is over: N starts a new one" : "There is no tower to lay it on";
    return;
  }
  const std::optional<BodyDef> block = session_.body(rules_->drawn().empty() ? selected_ : rules_->drawn());
  if (!block || (block->name != rules_->drawn() && !rules_->in_tower(block->name))) {
    notice_ = "Click a block of the tower first";
    return;
  }
  if (begin_move(block->name)) take_to_top(*block);
}

void Game::take_to_top(const BodyDef& block) {
  if (!rules_) return;
  if (!hand_ || hand_->body() != block.name) hand_.emplace(block, block.position);
  const int slot = dragging_ ? dragging_->slot.value_or(0) : 0;
  hand_->carry(*rules_, block, rules_->free_slots(session_, block.name).at(slot));
  dragging_.reset();
}

void Game::launch(const render::Ray& ray) {
  if (waiting()) {
    paused_ = false;
    return;
  }
  const std::optional<BodyDef> body = session_.body(hand_ ? hand_->body() : selected_);
  if (!body || body->is_static || !begin_move(body->name)) return;
  hand_.reset();
  dragging_.reset();
  const BodyId id = session_.id(body->name);
  const Vec3 velocity = glm::normalize(ray.direction + Vec3(0, 0.5, 0)) * (25 * careful_speed(body->shape));
  session_.act({id, Force{(velocity - body->velocity) * (session_.world().mass(id) / step_seconds), step_seconds}});
}

void Game::throw_ball(const render::Camera& camera, const glm::dvec2& pixel) {
  check_live();
  const render::Ray ray = camera.ray(pixel);
  const double radius = rules_ ? rules_->tower().block.z * 0.8 : camera.distance / 40;
  const Vec3 start = ray.origin + ray.direction * (camera.distance / 3);
  const double distance = session_.world()
                              .cast_ray(start, ray.direction, 3 * camera.distance)
                              .value_or(RayHit{{}, camera.distance, {}, {}})
                              .distance;
  const double speed = 25 * std::sqrt(radius);  // 3.5 m/s at a real tower
  begin_edit();
  // Aimed high by what it will fall on the way.
  const std::string ball =
      session_.add({.shape = Sphere{radius},
                    .position = start,
                    .velocity = ray.direction * speed - session_.scene().world.gravity * (distance / speed / 2),
                    .material = session_.scene().materials.at(0).name,
                    .mass = 2500 * 4.19 * radius * radius * radius});  // a glass marble
  if (rules_) thrown_[ball] = {camera.target, 4 * std::max(camera.distance, distance)};
  ++edits_;
}

void Game::fetch_balls() {
  for (const auto& [ball, table] : thrown_) {
    const std::optional<BodyId> id = session_.world().find(ball);
    if (!id || glm::distance(session_.world().state(*id).position, table.centre) < table.radius) continue;
    session_.world().remove(*id);
    ++edits_;
  }
}

}  // namespace clatter::game
