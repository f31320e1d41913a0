#include "game/session.hpp"

#include <algorithm>

#include "world/engine.hpp"

namespace clatter::game {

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

void Input::apply(World& world) const {
  if (const auto* pull = std::get_if<Pull>(&what)) world.drive(body, *pull);
  if (const auto* grip = std::get_if<Grip>(&what)) world.grip(body, *grip);
  if (const auto* tap = std::get_if<Tap>(&what)) world.drive(body, tap->pull);
  if (const auto* force = std::get_if<Force>(&what))
    world.push(body, force->force, world.centre_of_mass(world.state(body)), force->duration);
}

sound::Sounds sounds_of(const sound::Hearing& hearing, const World& world, std::span<const Input> inputs) {
  sound::Sounds sounds = hearing.hear(world);
  for (const Input& input : inputs) {
    constexpr double finger_lead = 10;  // a finger comes in this much faster than it then pushes; by trial
    const auto* tap = std::get_if<Tap>(&input.what);
    if (tap == nullptr) continue;
    if (const auto knock = hearing.touch(world, input.body, finger_lead * glm::length(tap->pull.velocity)))
      sounds.push_back(*knock);
  }
  return sounds;
}

Session::Session(const Scene& scene, const RunOptions& options)
    : scene_(with_named_materials(expanded(scene))), world_(scene_, options) {
  keep_bodies_apart();
}

void Session::keep_bodies_apart() {
  scene_.grains.clear();
  scene_.joints.clear();
  bodies_.clear();
  for (BodyDef& body : std::exchange(scene_.bodies, {})) bodies_.emplace(body.name, body);
}

std::optional<BodyDef> Session::body(const std::string& name) const {
  const auto found = bodies_.find(name);
  if (found == bodies_.end() || !world_.find(name)) return {};
  BodyDef body = found->second;
  const BodyState state = world_.state(id(name));
  body.position = state.position;
  body.orientation = state.orientation;
  body.velocity = state.velocity;
  body.angular_velocity = state.angular_velocity;
  if (body.path) {
    const Scene now = world_.scene();
    body.path = std::ranges::find(now.bodies, name, &BodyDef::name)->path;
  }
  return body;
}

bool Session::has_balls() const {
  return std::ranges::any_of(bodies_, [](const auto& entry) { return render::is_ball(entry.second); });
}

bool Session::at_rest() const {
  return engine_of(world_).model.actions().empty() && grain_count(world_) == 0 &&
         std::ranges::all_of(world_.states(), &BodyState::asleep);
}

render::Extent Session::extent(const std::string& name) const {
  const std::optional<BodyDef> one = body(name);
  return render::extent_of(one ? Scene{.world = scene().world, .bodies = {*one}} : world_.scene());
}

void Session::step() {
  world_.step();
  while (!engine_of(world_).model.begins_beats(1)) world_.step();
}

void Session::act(const Input& input) {
  input.apply(world_);
  inputs_.push_back(input);
}

std::string Session::add(const BodyDef& body) {
  std::string name = world_.name(world_.add(body));
  (bodies_[name] = body).name = name;
  return name;
}

void Session::replace(const BodyDef& body) {
  BodyDef trial = body;
  trial.name.clear();
  world_.remove(world_.add(trial));  // if the world refuses it, the old one is still there
  const std::vector<EventDef> events = events_ahead(body.name);
  const std::vector<JointDef> joints = world_.joint_names().empty() ? std::vector<JointDef>() : world_.scene().joints;
  world_.remove(id(body.name));
  add(body);
  for (const JointDef& joint : joints) {
    const bool holds =
        std::ranges::any_of(joint.bodies, [&](const std::string& name) { return !std::isinf(world_.mass(id(name))); });
    if (holds && body.stiffness == 1 && std::ranges::count(joint.bodies, body.name) > 0) world_.add(joint);
  }
  for (EventDef event : events) {
    event.time += world_.time();
    world_.add(event);
  }
}

std::vector<EventDef> Session::events_ahead(const std::string& only_for) const {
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

void Session::rebuild(const Scene& scene, const RunOptions& options) {
  Scene now = scene;
  now.events = events_ahead();
  now.grains = world_.grains();
  now.joints = world_.scene().joints;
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

void Session::restore(const Snapshot& snapshot, double time_before) {
  world_.restore(snapshot);
  const Scene scene = world_.scene();
  scene_ = with_named_materials(scene);
  if (scene_.materials.size() > scene.materials.size()) world_.add(scene_.materials.back());
  keep_bodies_apart();
  time_before_ = time_before;
  inputs_.clear();
}

void Session::restore(const Saved& saved) {
  world_.restore(saved.snapshot);
  scene_ = saved.scene;
  bodies_ = saved.bodies;
  time_before_ = saved.time_before;
  inputs_.clear();
}

}  // namespace clatter::game
