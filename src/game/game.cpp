// The game's course, and the keys. The mouse is in mouse.cpp.
#include "game/game.hpp"

#include <algorithm>

namespace clatter::game {

Game::Game(std::string name, const Scene& scene, const RunOptions& options)
    : name_(std::move(name)), options_(options), session_(scene, options) {
  start(scene);
}

void Game::start(const Scene& scene) {
  if (scene.view.wait || original_.view.wait) paused_ = scene.view.wait;
  original_ = scene;
  if (!scene.warnings.empty()) notice_ = scene.warnings[0];
  rules_.reset();
  const bool shaken = std::ranges::any_of(scene.bodies, &BodyDef::is_kinematic);
  if (!scene.towers.empty() && scene.events.empty() && scene.fills.empty() && !shaken &&
      scene.towers[0].collider == Collider::shape)
    rules_.emplace(scene.towers[0], scene.world.seed);
  hand_.reset();
  dragging_.reset();
  history_.clear();
  recording_ = {};
  replay_.reset();
  forget_hint();
  hovered_ = selected_ = "";
  push_ = Vec3(0);
  move_open_ = false;
  ++edits_;
}

void Game::attempt(const std::function<void(Game&)>& action) {
  try {
    action(*this);
  } catch (const InputError& error) {
    notice_ = error.what();
  } catch (const Error& error) {
    notice_ = error.what();
    paused_ = true;
  }
}

void Game::load(const std::string& file_or_name) {
  if (is_saved_game(file_or_name)) {
    open_saved(file_or_name);
    return;
  }
  const Scene scene = load_scene(file_or_name);
  session_ = Session(scene, options_);
  name_ = file_or_name;
  start(scene);
}

void Game::drop_mesh(const std::string& file) {
  check_live();
  Shape shape = Mesh{load_mesh(file)};
  const render::Extent scene = session_.extent();
  const double length = 2 * glm::length(render::half_of(shape));
  const bool fits = length > scene.radius / 10 && length < 2 * scene.radius;
  if (!fits) shape = scaled(shape, 0.6 * scene.radius / length);
  const auto [low, high] = bounds_of(shape);
  const Vec3 gravity = session_.scene().world.gravity;
  const Vec3 up = gravity == Vec3(0) ? Vec3(0, 1, 0) : -glm::normalize(gravity);
  const Session::Saved before = session_.save();
  selected_ =
      session_.add({.shape = shape,
                    .position = scene.centre + up * (scene.radius + glm::distance(low, high) / 2) - (low + high) / 2.0,
                    .material = session_.scene().materials.at(0).name});
  history_.push_back({before, rules_});
  move_open_ = false;
  if (!fits) notice_ = "The mesh was scaled to suit the scene";
  ++edits_;
}

void Game::reset() {
  if (is_saved_game(name_)) {
    open_saved(std::string(name_));
    return;
  }
  Scene scene = original_;  // with the settings that the player has chosen since
  scene.world = session_.scene().world;
  scene.materials = session_.scene().materials;
  scene.pairs = session_.scene().pairs;
  session_ = Session(scene, options_);
  start(scene);
}

void Game::adjust(const std::function<void(Scene&, RunOptions&)>& change) {
  check_live();
  Scene scene = session_.scene();
  RunOptions options = options_;
  change(scene, options);
  session_.rebuild(scene, options);
  options_ = options;
  ++edits_;
}

void Game::set_paused(bool paused) {
  if (paused != paused_) release();
  paused_ = paused;
}

void Game::step() {
  if (const std::optional<int> now = replayed_step()) {
    replay_to(std::min(*now + 1, recording_.steps()));
    return;
  }
  follow_mouse();
  if (hand_ && !hand_->act(session_)) hand_.reset();
  if (const auto body = session_.body(selected_); body && !body->is_static && push_ != Vec3(0)) {
    const BodyId id = session_.id(selected_);
    session_.act(
        {id, Pull{push_ * (careful_speed(body->shape) / 2), step_seconds, strength_for(session_.world(), id)}});
  }
  const std::size_t pocketed = session_.world().pocketed().size();
  recording_.add(session_, rules_, hand_ ? hand_->body() : "", std::exchange(recorded_edits_, edits_) != edits_);
  session_.world().step();
  recording_.add_poses(session_.world());
  empty_pockets(pocketed);
  if (!rules_) return;
  const int moves = rules_->moves();
  rules_->update(session_, hand_ ? hand_->body() : "");
  if (rules_->moves() > moves) move_open_ = false;
}

std::optional<std::string> Game::refusal(const std::string& body) const {
  if (const auto found = session_.body(body); found && found->is_kinematic) return "No hand can move a kinematic body";
  return rules_ && enforced_ ? rules_->refusal(body) : std::nullopt;
}

void Game::remember() {
  check_live();
  forget_hint();
  constexpr std::size_t most_remembered = 200;
  if (history_.size() == most_remembered) history_.erase(history_.begin());
  history_.push_back({session_.save(), rules_});
}

bool Game::begin_move(const std::string& body) {
  check_live();
  if (const auto reason = refusal(body)) {
    notice_ = *reason;
    return false;
  }
  forget_hint();
  // Trying several blocks is all one move. With no game on, each touch can be undone by itself.
  if (!move_open_) remember();
  move_open_ = rules_ && enforced_;
  return true;
}

void Game::undo() {
  check_live();
  if (history_.empty()) {
    notice_ = "There is nothing to undo";
    return;
  }
  forget_hint();
  session_.restore(history_.back().session);
  rules_ = history_.back().rules;
  history_.pop_back();
  hand_.reset();
  dragging_.reset();
  move_open_ = false;
  ++edits_;
}

render::Extent Game::extent() const {
  render::Extent extent = session_.extent();
  if (rules_) extent.centre.y += rules_->tower().block.y;
  return extent;
}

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
  if (!session_.body(selected_)) return;
  remember();
  move_open_ = false;
  session_.world().remove(session_.id(std::exchange(selected_, {})));
  dragging_.reset();
  ++edits_;
}

void Game::carry() {
  if (!rules_ || rules_->fallen()) {
    notice_ = "There is no tower to lay it on";
    return;
  }
  const std::optional<BodyDef> block = session_.body(rules_->drawn().empty() ? selected_ : rules_->drawn());
  if (!block || (block->name != rules_->drawn() && !rules_->in_tower(block->name))) {
    notice_ = "Click a block of the tower first";
    return;
  }
  if (!begin_move(block->name) || !rules_) return;
  if (!hand_ || hand_->body() != block->name) hand_.emplace(*block, block->position);
  hand_->carry(session_, *rules_, *block);
  dragging_.reset();
}

void Game::ask_for_hint() {
  check_live();
  if (!rules_ || rules_->fallen() || !rules_->drawn().empty()) {
    notice_ = "A hint needs a standing tower, with no block out of it";
    return;
  }
  Question asked(session_, *rules_);
  forget_hint();
  std::packaged_task task([question = std::move(asked), options = options_](const std::stop_token& stop) {
    return advise(question, options, [&](int /*done*/, int /*total*/) { return !stop.stop_requested(); });
  });
  answer_ = task.get_future();
  adviser_ = std::jthread(std::move(task));
}

void Game::collect_hint() {
  if (!answer_.valid() || answer_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
  hint_ = std::exchange(answer_, {}).get();
  if (!hint_.empty()) selected_ = hint_[0].block;
}

void Game::forget_hint() {
  adviser_ = {};
  answer_ = {};
  hint_.clear();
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
  const render::Ray ray = camera.ray(pixel);
  const double radius = rules_ ? rules_->tower().block.z * 0.8 : camera.distance / 40;
  const Vec3 start = ray.origin + ray.direction * (camera.distance / 3);
  const double distance = session_.world()
                              .cast_ray(start, ray.direction, 3 * camera.distance)
                              .value_or(RayHit{{}, camera.distance, {}, {}})
                              .distance;
  const double speed = 25 * std::sqrt(radius);  // 3.5 m/s at a real tower
  remember();
  move_open_ = false;
  // Aimed high by what it will fall on the way.
  session_.add({.shape = Sphere{radius},
                .position = start,
                .velocity = ray.direction * speed - session_.scene().world.gravity * (distance / speed / 2),
                .material = session_.scene().materials.at(0).name,
                .mass = 2500 * 4.19 * radius * radius * radius});  // a glass marble
  ++edits_;
}

}  // namespace clatter::game
