// The part of the game that the mouse plays: picking and dragging.
#include <algorithm>

#include "game/game.hpp"

namespace clatter::game {
namespace {

/// Where the ray meets the plane through `anchor` that faces the camera. It stands upright unless the camera looks
/// steeply down, so that dragging up lifts a body straight up.
Vec3 on_plane(const render::Camera& camera, const render::Ray& ray, const Vec3& anchor) {
  constexpr double steep = 50;  // degrees
  const Vec3 normal =
      std::abs(camera.pitch) < steep ? glm::normalize(camera.forward() * Vec3(1, 0, 1)) : camera.forward();
  const double slope = std::max(glm::dot(ray.direction, normal), 0.1);
  return ray.origin + ray.direction * (glm::dot(anchor - ray.origin, normal) / slope);
}

/// The point of the line that is nearest to the ray. One seen end-on is taken as if it were not quite.
Vec3 on_line(const render::Ray& ray, const Vec3& point, const Vec3& axis) {
  const double cosine = glm::dot(ray.direction, axis);
  const Vec3 between = ray.origin - point;
  return point + axis * ((glm::dot(between, axis) - cosine * glm::dot(between, ray.direction)) /
                         std::max(1 - cosine * cosine, 0.02));
}

Quat turned_by(const render::Camera& camera, const glm::dvec2& pixels, const Quat& orientation) {
  constexpr double radians_per_pixel = 0.01;
  return glm::angleAxis(pixels.x * radians_per_pixel, Vec3(0, 1, 0)) *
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

bool Game::covered(const std::string& body) const {
  if (!rules_ || rules_->fallen() || !(rules_->in_tower(body) || rules_->drawn() == body)) return false;
  const Vec3 size = rules_->tower().block;
  const Vec3 position = session_.world().state(session_.id(body)).position;
  // Is any block of the level above it within reach?
  return std::ranges::any_of(session_.world().states(), [&](const BodyState& other) {
    const Vec3 between = other.position - position;
    return between.y > size.y / 2 && between.y < 1.5 * size.y && std::hypot(between.x, between.z) < 0.9 * size.x;
  });
}

void Game::press(const render::Camera& camera, const glm::dvec2& pixel, Drag drag) {
  release();
  hover(camera, pixel);
  selected_ = hovered_;
  push_ = Vec3(0);
  const std::optional<BodyDef> body = session_.body(selected_);
  if (!body || hand_) return;
  if (paused_) {
    remember();
    move_open_ = false;
  } else if (drag == Drag::scale || body->is_static) {
    notice_ = drag == Drag::scale ? "Pause to scale a body" : "Pause to move a static body";
    return;
  } else if (!begin_move(selected_)) {
    return;
  }
  const render::Ray ray = camera.ray(pixel);
  const Vec3 point = session_.world().cast_ray(ray.origin, ray.direction).value_or(RayHit{}).point;
  if (!paused_ && drag == Drag::pull && selected_ == original_.view.cue) drag = Drag::aim;
  dragging_ = {drag, *body, point, point, pixel, pixel, camera, !paused_ && drag == Drag::pull && covered(selected_)};
  if (!paused_ && drag != Drag::aim) hand_.emplace(*body, point);
}

void Game::drag(const render::Camera& camera, const glm::dvec2& pixel) {
  if (!dragging_) return;
  Dragging& now = *dragging_;
  now.camera = camera;
  if (std::exchange(now.last_pixel, pixel) == pixel || !paused_ || !session_.body(now.start.name)) return;
  BodyDef body = now.start;
  const glm::dvec2 moved = pixel - now.pixel;
  if (now.kind == Drag::turn) {
    body.orientation = turned_by(camera, moved, body.orientation);
  } else if (now.kind == Drag::scale) {
    scale(body, std::exp2(std::clamp((moved.x - moved.y) / 200, -3.0, 3.0)));
  } else {
    body.position += on_plane(camera, camera.ray(pixel), now.anchor) - now.point;
  }
  session_.replace(body);
  ++edits_;
}

void Game::follow_mouse() {
  if (!dragging_ || !hand_) return;
  const std::optional<BodyDef> body = session_.body(hand_->body());
  if (!body) return;
  Dragging& now = *dragging_;
  const render::Ray ray = now.camera.ray(now.last_pixel);
  if (now.kind == Drag::turn) {
    hand_->aim({now.point, turned_by(now.camera, now.last_pixel - now.pixel, now.start.orientation)}, true);
    return;
  }
  if (now.guided && !covered(body->name)) {
    now.guided = false;
    now.anchor = hand_->point(*body);
  }
  // In the tower, the hand goes with the block's own sway and asks only for motion along it.
  hand_->aim(now.guided ? Pose{on_line(ray, hand_->point(*body), body->orientation * Vec3(1, 0, 0)), body->orientation}
                        : Pose{on_plane(now.camera, ray, now.anchor), now.start.orientation},
             now.guided);
}

void Game::reach(const render::Camera& camera, double notches) {
  if (dragging_) dragging_->anchor += camera.forward() * (notches * camera.distance / 100);
}

void Game::release() {
  strike();
  if (hand_ && !hand_->carrying()) hand_.reset();
  dragging_.reset();
}

}  // namespace clatter::game
