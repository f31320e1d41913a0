#include "game/feel.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "game/hand.hpp"
#include "model/materials.hpp"

namespace clatter::game {

void Feel::tap(Session& session, const BodyDef& block, const Vec3& point) {
  constexpr int steps = 6;
  // Enough for a block that carries its own weight from above, since that rubs on two faces.
  constexpr double frictions = 3;
  constexpr double least_friction = 0.1;
  Vec3 way = block.orientation * Vec3(1, 0, 0);
  if (glm::dot(way, point - block.position) > 0) way = -way;
  const BodyId id = session.id(block.name);
  const double friction = std::max(model::material_in(session.scene(), block.material).friction, least_friction);
  const double speed = careful_speed(block.shape) / 4;
  session.act({id, Tap{{way * speed, steps * step_seconds, frictions * friction * weight_of(session.world(), id)}}});
  tap_ = {block.name, way, speed * steps * step_seconds, steps, block.position};
}

void Feel::before_step(const Session& session, const std::string& held) {
  const std::optional<BodyId> id = session.world().find(held.empty() && tap_ ? tap_->block : held);
  if (!id || !before_ || before_->id != *id) effort_.reset();
  before_ = id ? std::optional(session.world().state(*id)) : std::nullopt;
}

std::optional<std::string> Feel::after_step(const Session& session) {
  const World& world = session.world();
  if (!before_ || !world.contains(before_->id)) {
    *this = {};
    return {};
  }
  // The hand gave whatever momentum gravity and the contacts did not.
  const BodyState now = world.state(before_->id);
  const Vec3 acceleration = (now.velocity - before_->velocity) / step_seconds;
  const double force =
      glm::length(world.mass(now.id) * (acceleration - session.scene().world.gravity) - now.contact_force);
  const double peak = std::max(effort_.value_or(Effort{}).peak, force);
  effort_ = {force, peak, weight_of(world, now.id), strength_for(world, now.id)};
  if (tap_ && tap_->block != world.name(now.id)) tap_.reset();
  if (!tap_ || --tap_->steps_left > 0) return {};

  const Tapping tap = *tap_;
  tap_.reset();
  const double travel = glm::dot(now.position - tap.start, tap.way);
  if (travel < tap.full_travel / 2) return fmt::format("Tight: it did not slide at {:.2f} N", peak);
  return fmt::format("Loose: it slid {:.1f} mm at {:.2f} N", travel * 1e3, force);
}

}  // namespace clatter::game
