// The game's course. What the player and the computer do is in mouse.cpp, keys.cpp and thinking.cpp.
#include "game/game.hpp"

#include <algorithm>
#include <random>

#include "game/framer.hpp"
#include "game/saved_game.hpp"

namespace clatter::game {

namespace {

/// Those that the player has chosen in the panel.
Scene with_chosen_settings(Scene scene, const Session& session) {
  scene.world = session.scene().world;
  scene.materials = session.scene().materials;
  scene.pairs = session.scene().pairs;
  return scene;
}

}  // namespace

long long random_seed() {
  std::random_device random;
  return std::uniform_int_distribution(1, 999'999)(random);
}

Game::Game(std::string name, const Scene& scene, const RunOptions& options)
    : name_(std::move(name)), options_(options), session_(scene, options) {
  start(scene);
}

void Game::start(const Scene& scene) {
  if (scene.view.wait || original_.view.wait) paused_ = scene.view.wait;
  original_ = scene;
  if (!scene.warnings.empty()) notice_ = scene.warnings[0];
  const Tally before = rules_ ? rules_->tally() : Tally{};
  rules_.reset();
  const bool shaken = std::ranges::any_of(scene.bodies, &BodyDef::is_kinematic);
  if (!scene.towers.empty() && scene.events.empty() && scene.fills.empty() && !shaken &&
      scene.towers[0].collider == Collider::shape) {
    rules_.emplace(scene.towers[0], scene.world.seed, before.players);
    rules_->enforce(before.enforced);
  }
  from_file_ = fall_shown_ = false;
  steps_untouched_ = 0;
  thrown_.clear();
  feel_ = {};
  attempt_ = {};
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
  if (rules_) rules_->make_practice();
  move_open_ = false;
  if (!fits) notice_ = "The mesh was scaled to suit the scene";
  ++edits_;
}

void Game::reset() {
  if (from_file_ && rules_) {
    new_game(rules_->tally().seed, rules_->tally().players);
    return;
  }
  if (from_file_) {
    open_saved(std::string(name_));
    return;
  }
  const Scene scene = with_chosen_settings(original_, session_);
  session_ = Session(scene, options_);
  start(scene);
}

void Game::new_game(long long seed, Players players) {
  if (!rules_) throw InputError("This scene is no game of Jenga; choose jenga-game");
  Scene scene = original_;
  if (scene.towers.empty()) {  // a saved game has its blocks as bodies
    std::erase_if(scene.bodies, [](const BodyDef& body) { return !body.is_static; });
    scene.towers = {rules_->tower()};
  }
  scene = with_chosen_settings(scene, session_);
  scene.world.seed = seed;
  session_ = Session(scene, options_);
  rules_.emplace(scene.towers[0], seed, players);
  start(scene);
  paused_ = false;
}

void Game::adjust(const std::function<void(Scene&, RunOptions&)>& change) {
  check_live();
  Scene scene = session_.scene();
  RunOptions options = options_;
  change(scene, options);
  session_.rebuild(scene, options);
  options_ = options;
  forget_hint();
  if (rules_) rules_->make_practice();
  ++edits_;
}

void Game::set_paused(bool paused) {
  if (!paused && dragging_ && dragging_->editing) dragging_.reset();
  paused_ = paused;
}

void Game::enforce_rules(bool enforced) {
  check_live();
  if (rules_) rules_->enforce(enforced);
  forget_hint();
  ++edits_;
}

void Game::listen(bool listening) {
  if (listening == hearing_.has_value()) return;
  hearing_.reset();
  if (listening) hearing_.emplace();
  session_.world().record_impacts(listening);
}

void Game::prepare_hearing() {
  if (hearing_) hearing_->prepare(session_.world(), std::exchange(heard_edits_, edits_) != edits_);
}

void Game::hear(int step) {
  if (hearing_) sounds_.push_back(sounds_of(*hearing_, session_.world(), recording_.step(step).inputs));
}

bool Game::at_rest() const {
  return !replay_ && !hand_ && push_ == Vec3(0) && recorded_edits_ == edits_ && !feel_.tapping() && session_.at_rest();
}

void Game::step() {
  prepare_hearing();
  if (const std::optional<int> now = replayed_step()) {
    replay_to(std::min(*now + 1, recording_.steps()));
    if (replay_ && replay_->head && !replay_->head->posed && replay_->head->step > *now) hear(*now);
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
  const std::string held = hand_ ? hand_->body() : "";
  steps_untouched_ = hand_ ? 0 : steps_untouched_ + 1;
  recording_.add(session_, rules_, held, std::exchange(recorded_edits_, edits_) != edits_);
  feel_.before_step(session_, held);
  session_.step();
  if (const std::optional<std::string> felt = feel_.after_step(session_)) notice_ = *felt;
  if (rules_) judge(*rules_, held);
  recording_.add_poses(session_.world(), rules_);
  hear(recording_.steps() - 1);
  empty_pockets(pocketed);
  fetch_balls();
}

void Game::judge(Rules& rules, const std::string& held) {
  const Tally before = rules.tally();
  rules.update(session_, held);
  const Tally& now = rules.tally();
  if (now != before) forget_hint();
  if (now.moves > before.moves) move_open_ = false;
  if (now.over() && hand_ && hand_->carrying()) hand_.reset();
  if (now.drops != before.drops && !now.over())
    notice_ = "The block was dropped. That costs a point, and a third drop loses the game";
}

std::optional<std::string> Game::refusal(const std::string& body) const {
  if (const auto found = session_.body(body); found && found->is_kinematic) return "No hand can move a kinematic body";
  if (!rules_ || !by_the_rules()) return {};
  return rules_->tally().computers_turn() ? "It is the computer's turn" : rules_->refusal(body);
}

void Game::remember() {
  check_live();
  forget_hint();
  constexpr std::size_t most_remembered = 200;
  if (history_.size() == most_remembered) history_.erase(history_.begin());
  history_.push_back({session_.save(), rules_});
}

void Game::begin_edit() {
  if (rules_ && rules_->tally().players == Players::computer && rules_->tally().computers_turn())
    throw InputError("It is the computer's turn");
  remember();
  move_open_ = false;
  if (!rules_) return;
  rules_->touch();
  rules_->make_practice();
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
  move_open_ = by_the_rules();
  if (rules_) rules_->touch();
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
  const bool enforced = rules_ && rules_->tally().enforced;
  rules_ = history_.back().rules;
  if (rules_) {
    rules_->enforce(enforced);
    rules_->make_practice();
  }
  history_.pop_back();
  hand_.reset();
  dragging_.reset();
  fall_shown_ = rules_ && rules_->fallen();
  feel_ = {};
  attempt_ = {};
  move_open_ = false;
  ++edits_;
}

render::Extent Game::extent() const {
  if (rules_ && session_.world().frame() > 0) return subject_of(session_.world(), *rules_).extent;
  render::Extent extent = session_.extent();
  if (rules_) extent.centre.y += rules_->tower().block.y;
  return extent;
}

}  // namespace clatter::game
