#include "game/framer.hpp"

namespace clatter::game {

Subject subject_of(const World& world, const Rules& rules) {
  const Vec3 block = rules.tower().block;
  const int levels = rules.state().levels;
  std::vector<BodyState> states = rules.fallen() ? world.states() : std::vector<BodyState>();
  std::erase_if(states, [&](const BodyState& state) { return !rules.in_tower(world.name(state.id)); });
  if (states.empty()) {
    // With room to draw a block at the side, and to lift it over the top.
    const Vec3 half(0.9 * block.x, (levels - 1) * block.y / 2 + 0.55 * block.x, 0.9 * block.x);
    return {{rules.tower().position + Vec3(0, (levels / 2.0 + 1) * block.y, 0), glm::length(half)}, levels, false};
  }
  // By the mean distance, so that one block that skids away does not take the camera with it.
  const auto count = static_cast<double>(states.size());
  render::Extent heap{Vec3(0), block.x};
  for (const BodyState& state : states) heap.centre += state.position / count;
  for (const BodyState& state : states) heap.radius += 1.3 * glm::distance(state.position, heap.centre) / count;
  return {heap, levels, true};
}

bool Framer::update(render::Camera& camera, const Subject& subject, double seconds) {
  const Subject before = std::exchange(last_, subject).value_or(subject);
  if (camera.target != left_.target || camera.distance != left_.distance) {
    chosen_ = true;
    moving_ = false;
    home_.reset();
  }
  if (subject.fallen && !before.fallen && chosen_ && !home_) home_ = camera;
  if (subject.fallen != before.fallen) moving_ = true;
  if (subject.levels != before.levels && !chosen_) moving_ = true;

  render::Camera goal = camera;
  goal.frame(subject.extent);
  if (home_ && !subject.fallen) goal = *home_;
  constexpr double lag = 0.3;       // s
  constexpr double arrived = 2e-4;  // of the distance, which is less than a pixel
  const bool away = moving_ && glm::distance(camera.target, goal.target) + std::abs(camera.distance - goal.distance) >
                                   arrived * goal.distance;
  if (away) {
    const double share = 1 - std::exp(-seconds / lag);
    camera.target = glm::mix(camera.target, goal.target, share);
    camera.distance = glm::mix(camera.distance, goal.distance, share);
  }
  moving_ = away || (moving_ && subject.fallen);
  left_ = camera;
  return away;
}

}  // namespace clatter::game
