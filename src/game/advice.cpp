#include "game/advice.hpp"

#include <algorithm>

#include "game/hand.hpp"
#include "world/saved.hpp"

namespace clatter::game {

namespace {

/// `places` are where the tower's blocks would be if none were pulled.
void compare(const World& world, std::optional<BodyId> pulled, const std::map<BodyId, Vec3>& places, double height,
             Advice& advice) {
  for (const BodyState& state : world.states()) {
    if (state.id == pulled) advice.force = std::max(advice.force, glm::length(state.contact_force * Vec3(1, 0, 1)));
    if (state.id == pulled || !places.contains(state.id)) continue;
    advice.moved = std::max(advice.moved, glm::distance(state.position, places.at(state.id)));
    advice.fell = advice.fell || places.at(state.id).y - state.position.y > height / 2;
  }
}

std::map<BodyId, Vec3> places_of_tower(const World& world, const Rules& rules) {
  std::map<BodyId, Vec3> places;
  for (const BodyState& state : world.states()) {
    if (rules.in_tower(world.name(state.id))) places[state.id] = state.position;
  }
  return places;
}

/// About how many of its world's steps make one of the game's.
long world_steps_in(const Snapshot& snapshot) {
  return std::lround(contents_of(snapshot).model.step_rate() * step_seconds);
}

void take_steps(Batch& batch, long count) {
  for (long k = 0; k < count; ++k) batch.step();
}

/// The trials only rank the blocks, and patches run them several times as fast. The tower has to settle on those
/// first, since the trials would otherwise measure how it does so.
Snapshot on_patches(const Snapshot& snapshot) {
  if (contents_of(snapshot).model.settings().contacts != ContactModel::particles) return snapshot;
  World world({}, {Backend::cpu, 1});
  world.restore(Snapshot(std::make_shared<const Snapshot::Contents>(
      world::without_contacts(contents_of(snapshot), ContactModel::patches))));
  constexpr int settling = 90;  // steps; by trial
  for (int step = 0; step < settling * world_steps_in(snapshot); ++step) world.step();
  return world.snapshot();
}

}  // namespace

Question::Question(const Session& session, Rules game) : table(session.save()), rules(std::move(game)) {
  std::vector<Instance> instances(instance_count(session.world()));
  write_instances(session.world(), Vec3(0), instances, Memory::host);
  std::multimap<std::pair<bool, float>, std::string> by_promise;
  for (const Rules::Level& level : rules.levels()) {
    for (int slot = 0; slot < 3; ++slot) {
      const std::string& name = level.at(slot);
      if (!session.world().find(name) || rules.refusal(name)) continue;
      const bool needed = slot == 1 ? level[0].empty() || level[2].empty() : level[1].empty();
      by_promise.emplace(std::pair(needed, instances.at(session.id(name).index).load), name);
    }
  }
  for (const auto& [promise, name] : by_promise) legal.push_back(name);
}

Trials::Trials(const Question& question, const RunOptions& options)
    : question_(question), options_(options), start_(on_patches(question.table.snapshot)) {}

std::vector<Advice> Trials::run(std::span<const std::string> blocks, const GoOn& go_on) {
  // The tower settles, the block comes out by its own length and a little, and what is left has time to fall.
  constexpr int settling = 6;
  constexpr int pulling = 54;
  constexpr int total = settling + pulling + 18;
  const Vec3 size = question_.rules.tower().block;
  const double speed = 1.1 * size.x / (pulling * step_seconds);
  // At first one more world is left alone. The others are held against it, since a tower may be swaying already.
  const bool first = std::ssize(places_) < total;
  if (first) places_.clear();
  Batch batch(std::vector<Scene>(blocks.size() + (first ? 1 : 0)), options_);
  for (std::size_t i = 0; i < batch.size(); ++i) batch[i].restore(start_);
  std::vector<Advice> ranking;
  ranking.reserve(blocks.size());
  for (const std::string& name : blocks) ranking.push_back({name});

  const auto watch = [&](World& world, Advice& advice, int step) {
    if (advice.fell) return;
    const std::optional<BodyId> block = world.find(advice.block);
    compare(world, block, places_.at(step - 1), size.y, advice);
    if (advice.fell) world.restore(World({}, {Backend::cpu, 1}).snapshot());  // a collapse is costly, and says no more
    if (advice.fell || !block) return;
    if (step == settling) world.drive(*block, {world.state(*block).orientation * Vec3(speed, 0, 0)});
    if (step == settling + pulling) world.remove(*block);
  };
  for (int step = 1; step <= total && !ranking.empty(); ++step) {
    take_steps(batch, world_steps_in(start_));
    if (first) places_.push_back(places_of_tower(batch[blocks.size()], question_.rules));
    for (std::size_t i = 0; i < ranking.size() && step >= settling; ++i) watch(batch[i], ranking[i], step);
    if (!go_on(step, total)) return {};
  }
  rank(ranking);
  return ranking;
}

bool rehearse(const Question& question, const std::string& block, const std::stop_token& stop) {
  Session session({}, {Backend::cpu, 1});
  session.restore(question.table);
  Rules rules = question.rules;
  const std::optional<BodyDef> body = session.body(block);
  if (!body) return false;
  std::optional<Hand> hand(std::in_place, *body, body->position);
  hand->carry(rules, *body, rules.free_slots(session, block).at(0));
  constexpr int watched = 75;  // steps after the hand has let go
  for (int idle = 0; idle < watched;) {
    if (stop.stop_requested() || rules.tally().over()) return false;
    if (hand && !hand->act(session)) hand.reset();
    idle += hand ? 0 : 1;
    session.step();
    rules.update(session, hand ? block : "");
  }
  return !rules.tally().over() && rules.moves() > question.rules.moves() && rules.drawn().empty();
}

void rank(std::vector<Advice>& ranking) {
  std::ranges::stable_sort(
      ranking, {}, [](const Advice& advice) { return std::tuple(advice.fell, !advice.rehearsed, advice.moved); });
}

}  // namespace clatter::game
