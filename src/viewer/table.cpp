#include "viewer/table.hpp"

#include <algorithm>

namespace clatter::viewer {

Vec3 half_of(const Shape& shape) {
  const auto [low, high] = bounds_of(shape);
  return (high - low) / 2.0;
}

namespace {

/// Gives the default material a name, so that it can be edited like any other.
Scene with_named_materials(Scene scene) {
  const std::string name = "(default)";
  if (std::ranges::count(scene.materials, name, &MaterialDef::name) == 0) scene.materials.push_back({name});
  const auto fill = [&](std::string& material) { material = material.empty() ? name : material; };
  for (BodyDef& body : scene.bodies) fill(body.material);
  for (PlaneDef& plane : scene.planes) fill(plane.material);
  for (GrainsDef& grains : scene.grains) fill(grains.material);
  for (PairDef& pair : scene.pairs) {
    fill(pair.first);
    fill(pair.second);
  }
  return scene;
}

}  // namespace

Table::Table(const Scene& scene, const RunOptions& options)
    : scene_(with_named_materials(expanded(scene))), world_(scene_, options) {
  scene_.grains.clear();
  for (BodyDef& body : std::exchange(scene_.bodies, {})) bodies_.emplace(body.name, body);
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
  return std::ranges::any_of(bodies_, [](const auto& entry) {
    return std::holds_alternative<Sphere>(entry.second.shape) || entry.second.collider == Collider::bounding_sphere;
  });
}

Extent Table::extent(const std::string& name) const {
  Vec3 low(std::numeric_limits<double>::infinity());
  Vec3 high = -low;
  const auto include = [&](const Vec3& centre, const Vec3& reach) {
    low = glm::min(low, centre - reach);
    high = glm::max(high, centre + reach);
  };
  const auto include_body = [&](const Vec3& position, const Quat& orientation, const Shape& shape) {
    const auto [own_low, own_high] = bounds_of(shape);
    const Vec3 half = (own_high - own_low) / 2.0;
    const glm::dmat3 axes = glm::mat3_cast(orientation);
    const Vec3 reach = glm::abs(axes[0]) * half.x + glm::abs(axes[1]) * half.y + glm::abs(axes[2]) * half.z;
    // A block's room to turn keeps a tower from filling the picture.
    include(position + orientation * (own_low + half),
            std::holds_alternative<Box>(shape) && half.x < 30 * half.y ? Vec3(glm::length(half)) : reach);
  };
  if (const auto one = body(name)) {
    include_body(one->position, one->orientation, one->shape);
    return {(low + high) / 2.0, glm::distance(low, high) / 2};
  }
  for (const BodyState& state : world_.states())
    include_body(state.position, state.orientation, shape(world_.name(state.id)));
  for (const GrainsDef& group : world_.grains()) {
    for (const Grain& grain : group.grains) include(grain.position, Vec3(grain.radius));
  }
  // What holds them is part of the picture, unless it would dwarf them.
  const double largest = low.x > high.x ? std::numeric_limits<double>::infinity() : 3 * glm::distance(low, high);
  for (const auto& [other, body] : bodies_) {
    if (body.is_static && world_.find(other) && glm::length(half_of(body.shape)) < largest)
      include_body(body.position, glm::normalize(body.orientation), body.shape);
  }
  for (const PlaneDef& plane : scene_.planes) {
    if (plane.drawn_size != Vec3(0) && glm::length(plane.drawn_size) < 2 * largest)
      include(plane.point, plane.drawn_size / 2.0);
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
  now.grains = world_.grains();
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
