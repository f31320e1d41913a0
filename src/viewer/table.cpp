#include "viewer/table.hpp"

#include <algorithm>

namespace clatter::viewer {

Vec3 half_of(const Shape& shape) {
  const auto* sphere = std::get_if<Sphere>(&shape);
  return sphere != nullptr ? Vec3(sphere->radius) : std::get<Box>(shape).size / 2.0;
}

namespace {

/// Gives the default material a name, so that it can be edited like any other.
Scene with_named_materials(Scene scene) {
  const std::string name = "(default)";
  if (std::ranges::count(scene.materials, name, &MaterialDef::name) == 0) scene.materials.push_back({name});
  const auto fill = [&](std::string& material) { material = material.empty() ? name : material; };
  for (BodyDef& body : scene.bodies) fill(body.material);
  for (PlaneDef& plane : scene.planes) fill(plane.material);
  for (TowerDef& tower : scene.towers) fill(tower.material);
  for (PairDef& pair : scene.pairs) {
    fill(pair.first);
    fill(pair.second);
  }
  return scene;
}

}  // namespace

Table::Table(Scene scene, const RunOptions& options)
    : scene_(with_named_materials(std::move(scene))), world_(scene_, options) {
  // A new world numbers its planes first, then its bodies, then its towers' blocks. That gives the unnamed their names.
  std::vector<BodyDef> bodies = std::exchange(scene_.bodies, {});
  for (int number = 0; const TowerDef& tower : std::exchange(scene_.towers, {})) {
    std::ranges::move(blocks_of(tower, scene_.world.seed, number++), std::back_inserter(bodies));
  }
  int index = 0;
  for (PlaneDef& plane : scene_.planes) plane.name = world_.name({index++, 1});
  for (BodyDef& body : bodies) {
    body.name = world_.name({index++, 1});
    bodies_.emplace(body.name, body);
  }
}

std::optional<BodyDef> Table::body(const std::string& name) const {
  const auto found = bodies_.find(name);
  if (found == bodies_.end() || !world_.find(name)) return {};
  BodyDef body = found->second;
  const BodyState state = world_.state(id(name));
  body.position = state.position;
  body.orientation = state.orientation;
  body.velocity = state.velocity;
  body.angular_velocity = state.angular_velocity;
  return body;
}

bool Table::has_balls() const {
  return std::ranges::any_of(bodies_,
                             [](const auto& entry) { return std::holds_alternative<Sphere>(entry.second.shape); });
}

Extent Table::extent(const std::string& name) const {
  Vec3 low(std::numeric_limits<double>::infinity());
  Vec3 high = -low;
  const auto include = [&](const Vec3& position, const Shape& shape) {
    const double radius = std::holds_alternative<Sphere>(shape) ? half_of(shape).x : glm::length(half_of(shape));
    low = glm::min(low, position - radius);
    high = glm::max(high, position + radius);
  };
  if (const auto one = body(name)) {
    include(one->position, one->shape);
  } else {
    for (const BodyState& state : world_.states()) include(state.position, shape(world_.name(state.id)));
  }
  if (low.x > high.x) {
    for (const auto& [other, body] : bodies_) include(body.position, body.shape);
  }
  return low.x > high.x ? Extent{} : Extent{(low + high) / 2.0, glm::distance(low, high) / 2};
}

std::string Table::add(const BodyDef& body) {
  std::string name = world_.name(world_.add(body));
  (bodies_[name] = body).name = name;
  return name;
}

void Table::replace(const BodyDef& body) {
  BodyDef trial = body;
  trial.name.clear();
  world_.remove(world_.add(trial));  // if the world refuses it, the old one is still there
  const std::vector<EventDef> events = events_ahead(body.name);
  world_.remove(id(body.name));
  add(body);
  for (EventDef event : events) {
    event.time += world_.time();
    world_.add(event);
  }
}

std::vector<EventDef> Table::events_ahead(const std::string& only_for) const {
  std::vector<EventDef> ahead;
  for (EventDef event : scene_.events) {
    if (!world_.find(event.body) || (!only_for.empty() && event.body != only_for)) continue;
    const double elapsed = std::max(time() - event.time, 0.0);
    event.time = std::max(event.time - time(), 0.0);
    const auto lasts = [&]<class Action>(Action& action) {
      if constexpr (std::is_same_v<Action, Remove>) {
        return true;
      } else {
        action.duration -= elapsed;
        return action.duration > 0;
      }
    };
    if (std::visit(lasts, event.action)) ahead.push_back(event);
  }
  return ahead;
}

void Table::rebuild(const Scene& scene, const RunOptions& options) {
  Scene now = scene;
  now.events = events_ahead();
  std::erase_if(now.planes, [&](const PlaneDef& plane) { return !world_.find(plane.name); });
  for (const auto& [name, ignored] : bodies_) {
    if (const auto current = body(name)) now.bodies.push_back(*current);
  }
  // In their old order, so that each keeps its grain.
  std::ranges::sort(now.bodies, {}, [&](const BodyDef& body) { return id(body.name); });
  World world(now, options);
  time_before_ = time();
  world_ = std::move(world);
  scene_ = scene;
}

void Table::restore(const Saved& saved) {
  world_.restore(saved.snapshot);
  scene_ = saved.scene;
  bodies_ = saved.bodies;
  time_before_ = saved.time_before;
}

}  // namespace clatter::viewer
