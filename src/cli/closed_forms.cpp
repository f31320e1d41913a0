#include "cli/closed_forms.hpp"

#include <algorithm>
#include <cmath>

#include "model/materials.hpp"

namespace clatter::cli {
namespace {

/// Between a material and itself.
double friction_of(const Scene& scene, const std::string& material) {
  for (const PairDef& pair : scene.pairs) {
    if (pair.first == material && pair.second == material && pair.friction) return *pair.friction;
  }
  return model::material_in(scene, material).friction;
}

/// Of the points of a rectangle from its centre, given its half sides.
double mean_radius(double a, double b) {
  const double diagonal = std::hypot(a, b);
  return (2 * diagonal + a * a / b * std::asinh(b / a) + b * b / a * std::asinh(a / b)) / 6;
}

}  // namespace

PullGauge::PullGauge(const Scene& scene, const World& world) {
  const Vec3& gravity = scene.world.gravity;
  if (scene.towers.size() != 1 || scene.events.empty() || gravity.x != 0 || gravity.z != 0) return;
  const TowerDef& tower = scene.towers[0];
  const EventDef& event = scene.events[0];
  const auto* pull = std::get_if<Pull>(&event.action);
  const std::vector<BodyDef> blocks = blocks_of(tower, scene.world.seed, 0);
  const auto block = std::ranges::find(blocks, event.body, &BodyDef::name);
  if (pull == nullptr || block == blocks.end() || tower.variation > 0 || tower.collider != Collider::shape ||
      world.states().size() != blocks.size())
    return;
  const auto level = static_cast<int>(block - blocks.begin()) / 3;
  const double speed = glm::length(pull->velocity);
  if (level == 0 || !(std::abs(glm::dot(pull->velocity, block->orientation * Vec3(1, 0, 0))) > 0.999 * speed)) return;

  // From when it slides to when it has left half of the first block under it.
  constexpr double settling = 3 * step_seconds;
  start_ = event.time + settling;
  end_ = event.time + std::min(pull->duration, tower.block.z / 2 / speed);
  if (std::ranges::count_if(scene.events, [&](const EventDef& other) { return other.time < end_; }) > 1) return;
  block_ = world.find(event.body).value_or(BodyId());
  direction_ = pull->velocity / speed;
  const double force =
      friction_of(scene, tower.material) * world.mass(block_) * -gravity.y * (2 * (tower.levels - 1 - level) + 1);
  if (force < pull->max_force) theory_ = force;
}

void PullGauge::watch(const World& world) {
  if (theory_ <= 0 || world.time() <= start_ || world.time() > end_ || !world.contains(block_)) return;
  sum_ -= glm::dot(world.state(block_).contact_force, direction_);
  ++steps_;
}

std::optional<double> PullGauge::error() const {
  return steps_ > 0 ? std::optional(sum_ / steps_ / theory_ - 1) : std::nullopt;
}

std::optional<double> twist_error(const Scene& scene, const RunOptions& options) {
  const Scene whole = expanded(scene);
  const auto box = std::ranges::find_if(whole.bodies, [](const BodyDef& body) {
    return std::holds_alternative<Box>(body.shape) && !body.is_static && !body.is_kinematic && body.stiffness == 1 &&
           body.collider == Collider::shape;
  });
  if (box == whole.bodies.end()) return {};
  std::array sides{std::get<Box>(box->shape).size.x, std::get<Box>(box->shape).size.y,
                   std::get<Box>(box->shape).size.z};
  std::ranges::sort(sides);
  const double gravity = glm::length(scene.world.gravity);
  const double friction = friction_of(scene, box->material);
  const double braking =
      friction * gravity * mean_radius(sides[1] / 2, sides[2] / 2) * 12 / (sides[1] * sides[1] + sides[2] * sides[2]);
  if (!(braking > 0)) return {};

  constexpr int steps = 6;  // to settle, and as many to measure; it would stop after three times as many
  Scene trial{
      .world = scene.world, .materials = {{.name = "box", .friction = friction}}, .planes = {{.material = "box"}}};
  trial.world.gravity = {0, -gravity, 0};
  trial.world.linear_damping = trial.world.angular_damping = 0;
  World world(trial, options);
  const BodyId id = world.add(BodyDef{.shape = Box{{sides[2], sides[0], sides[1]}},
                                      .position = {0, sides[0] / 2, 0},
                                      .angular_velocity = {0, braking * 3 * steps * step_seconds, 0},
                                      .material = "box"});
  const auto spin_after_steps = [&] {
    for (int step = 0; step < steps; ++step) world.step();
    return world.state(id).angular_velocity.y;
  };
  const double before = spin_after_steps();
  return (before - spin_after_steps()) / (steps * step_seconds * braking) - 1;
}

}  // namespace clatter::cli
