#include "game/advice.hpp"

#include <algorithm>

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

/// The trials only rank the blocks, and patches run them several times as fast.
Snapshot on_patches(const Snapshot& snapshot) {
  if (contents_of(snapshot).model.settings().contacts != ContactModel::particles) return snapshot;
  return Snapshot(std::make_shared<const Snapshot::Contents>(
      world::without_contacts(contents_of(snapshot), ContactModel::patches)));
}

}  // namespace

Question::Question(const Session& session, const Rules& rules)
    : snapshot(session.world().snapshot()), block_size(rules.tower().block) {
  for (const Rules::Level& level : rules.levels()) {
    for (const std::string& name : level) {
      if (!session.world().find(name)) continue;
      tower.push_back(name);
      if (!rules.refusal(name)) legal.push_back(name);
    }
  }
}

std::vector<Advice> advise(const Question& question, const RunOptions& options,
                           const std::function<bool(int, int)>& go_on) {
  // The tower settles, the block comes out by its own length and a little, and what is left has time to fall.
  constexpr int settling = 6;
  constexpr int pulling = 54;
  constexpr int total = settling + pulling + 18;
  const double speed = 1.1 * question.block_size.x / (pulling * step_seconds);
  // One more world is left alone. The others are held against it, since a tower may be swaying already.
  Batch batch(std::vector<Scene>(question.legal.size() + 1), options);
  const Snapshot start = on_patches(question.snapshot);
  for (std::size_t i = 0; i < batch.size(); ++i) batch[i].restore(start);
  const World& untouched = batch[question.legal.size()];
  std::vector<Advice> ranking;
  ranking.reserve(question.legal.size());
  for (const std::string& name : question.legal) ranking.push_back({name});

  std::map<BodyId, Vec3> places;
  const auto watch = [&](World& world, Advice& advice, int step) {
    if (advice.fell) return;
    const std::optional<BodyId> block = world.find(advice.block);
    compare(world, block, places, question.block_size.y, advice);
    if (advice.fell) world.restore(World({}, {Backend::cpu, 1}).snapshot());  // a collapse is costly, and says no more
    if (advice.fell || !block) return;
    if (step == settling) world.drive(*block, {world.state(*block).orientation * Vec3(speed, 0, 0)});
    if (step == settling + pulling) world.remove(*block);
  };
  for (int step = 1; step <= total && !ranking.empty(); ++step) {
    batch.step();
    for (const BodyState& state : untouched.states()) {
      if (std::ranges::count(question.tower, untouched.name(state.id)) > 0) places[state.id] = state.position;
    }
    for (std::size_t i = 0; i < ranking.size() && step >= settling; ++i) watch(batch[i], ranking[i], step);
    if (!go_on(step, total)) return {};
  }
  std::ranges::stable_sort(ranking, {}, [](const Advice& advice) { return std::pair(advice.fell, advice.moved); });
  return ranking;
}

}  // namespace clatter::game
