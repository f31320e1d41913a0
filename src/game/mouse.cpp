// The part of the game that the mouse plays: picking and dragging.
#include <algorithm>

#include "game/game.hpp"
#include "game/guidance.hpp"

namespace clatter::game {
namespace {

constexpr double click_radius = 9;  // pixels; less of a drag does not show which way it goes

/// Where the ray meets the plane through `anchor` that faces the camera. It stands upright unless the camera looks
/// steeply down, so that dragging up lifts a body straight up.
Vec3 on_plane(const render::Camera& camera, const render::Ray& ray, const Vec3& anchor) {
  constexpr double steep = 50;  // degrees
  const Vec3 normal =
      std::abs(camera.pitch) < steep ? glm::normalize(camera.forward() * Vec3(1, 0, 1)) : camera.forward();
  const double slope = std::max(glm::dot(ray.direction, normal), 0.1);
  return ray.origin + ray.direction * (glm::dot(anchor - ray.origin, normal) / slope);
}

Quat turned_by(const render::Camera& camera, const glm::dvec2& pixels, const Quat& orientation) {
  constexpr double radians_per_pixel = 0.01;
  return glm::angleAxis(pixels.x * radians_per_pixel, camera.upright * Vec3(0, 1, 0)) *
         glm::angleAxis(pixels.y * radians_per_pixel, camera.right()) * orientation;
}

void scale(BodyDef& body, double factor) {
  body.shape = scaled(body.shape, factor);
  if (body.mass) *body.mass *= std::pow(factor, 3);
  if (body.inertia) *body.inertia *= std::pow(factor, 5);
  body.inertia_products *= std::pow(factor, 5);
  if (body.centre_of_mass) *body.centre_of_mass *= factor;
  if (body.collision) body.collision = scaled(*body.collision, factor);
}

}  // namespace

void Game::hover(const render::Camera& camera, const glm::dvec2& pixel) {
  if (dragging_) return;
  const render::Ray ray = camera.ray(pixel);
  const std::optional<RayHit> hit = session_.world().cast_ray(ray.origin, ray.direction);
  hovered_ = hit ? session_.world().name(hit->body) : "";
  if (!session_.body(hovered_)) hovered_.clear();  // a plane
}

void Game::press(const render::Camera& camera, const glm::dvec2& pixel, Drag drag) {
  end_excerpt();
  release();
  hover(camera, pixel);
  selected_ = hovered_;
  push_ = Vec3(0);
  const std::optional<BodyDef> body = session_.body(selected_);
  if (!body || (hand_ && (hand_->carrying() || hand_->body() != selected_))) return;
  // A plain drag in a game is a move, which waits for the pause to end.
  const bool editing = paused_ && !(drag == Drag::pull && is_ruled(selected_));
  if (paused_ && !editing) notice_ = "The game is paused: Space goes on";
  if (editing) {
    check_live();
  } else if (drag == Drag::scale || body->is_static) {
    notice_ = drag == Drag::scale ? "Pause to scale a body" : "Pause to move a static body";
    return;
  } else if (!begin_move(selected_)) {
    return;
  }
  const render::Ray ray = camera.ray(pixel);
  const RayHit grip = session_.world().cast_ray(ray.origin, ray.direction).value_or(RayHit{});
  if (!editing && drag == Drag::pull && selected_ == original_.view.cue) drag = Drag::aim;
  const bool sliding = !editing && drag == Drag::pull && rules_ && is_covered(session_, *rules_, *body);
  dragging_ = {drag, *body, grip, grip.point, pixel, pixel, camera, editing, sliding};
  if (!editing && drag != Drag::aim) hand_.emplace(*body, grip.point);
}

void Game::drag(const render::Camera& camera, const glm::dvec2& pixel) {
  if (!dragging_) return;
  Dragging& now = *dragging_;
  now.camera = camera;
  now.moved = now.moved || glm::distance(pixel, now.pixel) > click_radius;
  if (std::exchange(now.last_pixel, pixel) == pixel || !now.editing || !now.moved || !session_.body(now.start.name))
    return;
  if (!now.edited) begin_edit();
  now.edited = true;
  hand_.reset();
  BodyDef body = now.start;
  const glm::dvec2 moved = pixel - now.pixel;
  if (now.kind == Drag::turn) {
    body.orientation = turned_by(camera, moved, body.orientation);
  } else if (now.kind == Drag::scale) {
    scale(body, std::exp2(std::clamp((moved.x - moved.y) / 200, -3.0, 3.0)));
  } else {
    body.position += on_plane(camera, camera.ray(pixel), now.anchor) - now.grip.point;
  }
  session_.replace(body);
  ++edits_;
}

void Game::follow_mouse() {
  if (!dragging_ || dragging_->editing || !hand_) return;
  Hand& hand = *hand_;
  Dragging& now = *dragging_;
  const std::optional<BodyDef> body = session_.body(hand.body());
  if (!body) return;
  const render::Ray ray = now.camera.ray(now.last_pixel);
  if (now.kind == Drag::turn) {
    hand.aim({now.grip.point, turned_by(now.camera, now.last_pixel - now.pixel, now.start.orientation)}, true);
    return;
  }
  const bool in_play = now.kind == Drag::pull && rules_ && rules_->in_play(body->name);
  if (in_play && !now.moved) return;
  if (now.sliding && !(rules_ && is_covered(session_, *rules_, *body))) {
    now.sliding = false;
    now.anchor = hand.point(*body);
  }
  if (in_play && guide_to_slot(*body, ray)) return;
  const Vec3 held = hand.point(*body);
  if (now.sliding) {
    // In the tower, the hand goes with the block's own sway and asks only for motion one way.
    if (!now.way) now.way = way_out(session_, *body, now.grip, now.camera, now.last_pixel - now.pixel);
    const Vec3 goal = on_line(ray, held, body->orientation * *now.way);
    // A cursor that makes for the top too soon would push a drawn block back in.
    const bool back = rules_ && rules_->drawn() == body->name &&
                      glm::dot((goal - held) * Vec3(1, 0, 1),
                               body->position - rules_->free_slots(session_, body->name)[0].position) < 0;
    hand.aim({back ? held : goal, body->orientation}, true);
    return;
  }
  Vec3 goal = on_plane(now.camera, ray, now.anchor);
  if (in_play && rules_) {
    const Column column(rules_->free_slots(session_, body->name), rules_->tower().block);
    const Vec3 arm = held - body->position;
    goal = column.steer(body->position, column.in_front(goal - arm, ray.origin - arm)) + arm;
  }
  hand.aim({goal, now.start.orientation}, false);
}

bool Game::guide_to_slot(const BodyDef& block, const render::Ray& ray) {
  if (!rules_ || !hand_ || !dragging_ || rules_->drawn() != block.name) return false;
  const std::vector<Pose> slots = rules_->free_slots(session_, block.name);
  const std::optional<int> slot = slot_under(ray, slots, rules_->tower().block);
  const std::optional<int> before = std::exchange(dragging_->slot, slot);
  if (slot && slot != before) hand_->guide(*rules_, block, slots[*slot]);
  if (before && !slot) dragging_->start.orientation = block.orientation;
  return slot.has_value();
}

void Game::reach(const render::Camera& camera, double notches) {
  if (dragging_) dragging_->anchor += camera.forward() * (notches * camera.distance / 100);
}

void Game::release() {
  strike();
  if (!dragging_) return;
  const Dragging last = *dragging_;
  if (paused_) {
    park();
    return;
  }
  const std::optional<BodyDef> block = session_.body(hand_ ? hand_->body() : "");
  if (block && rules_ && rules_->in_play(block->name) && last.kind == Drag::pull) {
    if (last.slot) {
      take_to_top(*block);
      return;
    }
    if (!last.moved && rules_->in_tower(block->name)) feel_.tap(session_, *block, last.grip.point);
  }
  hand_.reset();
  dragging_.reset();
}

void Game::park() {
  if (hand_ && !hand_->carrying() && !(rules_ && rules_->drawn() == hand_->body())) hand_.reset();
  dragging_.reset();
}

}  // namespace clatter::game
