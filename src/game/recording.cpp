// Recording and playing. The file is in recording_file.cpp.
#include "game/recording.hpp"

#include <algorithm>
#include <set>

#include "clatter/drawing.hpp"
#include "world/engine.hpp"

namespace clatter::game {
namespace {

constexpr int steps_between_takes = 60;
constexpr std::size_t most_memory = std::size_t{1} << 30U;

}  // namespace

void Recording::add(Session& session, const std::optional<Rules>& rules, const std::string& held, bool edited) {
  // A step's poses must be as many as those of the take before it.
  engine_of(session.world()).make_room();
  const std::size_t grains = grain_count(session.world());
  const bool grown = std::exchange(grains_, grains) != grains;
  if (edited || grown || takes_.empty() || steps() - takes_.back().first >= steps_between_takes) {
    // A snapshot is about a quarter of what the world holds.
    const std::size_t memory = session.world().statistics().memory / 4;
    takes_.push_back({steps(), edited, session.save(), session.time() - session.world().time(), memory, grown});
    for (memory_ += memory; memory_ > most_memory && takes_.size() > 1;) forget_oldest();
    poses_ = {};  // a file may begin at any take
  }
  judge(rules, edited);
  steps_.push_back({session.take_inputs(), held, {}});
}

void Recording::judge(const std::optional<Rules>& rules, bool edited) {
  if (!rules) return;
  if (!verdicts_.empty()) {
    const Rules::State& last = verdicts_.back().rules;
    if (!edited && last.tally == rules->tally() && last.let_go_at.has_value() == rules->state().let_go_at.has_value())
      return;
    if (verdicts_.back().step == steps()) verdicts_.pop_back();
  }
  verdicts_.push_back({steps(), rules->state()});
}

std::optional<Rules> Recording::rules_at(int step) const {
  const auto after = std::ranges::upper_bound(verdicts_, step, {}, &Verdict::step);
  return after == verdicts_.begin() ? std::nullopt : std::optional(Rules(std::prev(after)->rules));
}

std::vector<int> Recording::moves() const {
  std::set<int> marks{0, steps()};
  for (int i = 1; verdicts_.empty() && i < steps(); ++i) {
    if (!steps_[i].held.empty() && steps_[i].held != steps_[i - 1].held) marks.insert(i);
  }
  for (std::size_t i = 1; i < verdicts_.size(); ++i) {
    if (verdicts_[i].rules.tally.moves != verdicts_[i - 1].rules.tally.moves) marks.insert(verdicts_[i].step);
  }
  return {marks.begin(), marks.end()};
}

std::optional<int> Recording::fall() const {
  const auto fell = [&](std::size_t i) { return verdicts_[i].rules.tally.ending == Ending::fell; };
  for (std::size_t i = verdicts_.size(); i-- > 1;) {
    if (fell(i) && !fell(i - 1)) return verdicts_[i].step;
  }
  return {};
}

void Recording::add_poses(const World& world, const std::optional<Rules>& rules) {
  judge(rules, false);
  steps_.back().poses = poses_.encode(world::poses_of(world));
  takes_.back().memory += steps_.back().poses.capacity();
  memory_ += steps_.back().poses.capacity();
}

void Recording::forget_oldest() {
  memory_ -= takes_.front().memory;
  takes_.pop_front();
  const int gone = takes_.front().first;
  steps_.erase(steps_.begin(), steps_.begin() + gone);
  for (Take& take : takes_) take.first -= gone;
  for (Verdict& verdict : verdicts_) verdict.step -= gone;
  while (verdicts_.size() > 1 && verdicts_[1].step <= 0) verdicts_.erase(verdicts_.begin());
}

bool Recording::is_edit(int step) const {
  const auto take = std::ranges::lower_bound(takes_, step, {}, &Take::first);
  return take != takes_.end() && take->first == step && take->edited;
}

Recording::Playhead Recording::rewind(Session& session, const Take& take) {
  if (const auto* saved = std::get_if<Session::Saved>(&take.session)) session.restore(*saved);
  if (const auto* bytes = std::get_if<std::string>(&take.session))
    session.restore(snapshot_from_bytes(*bytes), take.time_before);
  return {take.first, {}, {}};
}

bool Recording::simulate(Session& session, const Take& take, Playhead& head) const {
  const Step& step = steps_[head.step];
  const bool from_file = std::holds_alternative<std::string>(take.session);
  for (const Input& input : step.inputs) {
    // Under other physics the body may have gone into a pocket.
    if (!head.has_inputs && session.world().contains(input.body)) input.apply(session.world());
  }
  head.has_inputs = false;
  try {
    session.step();
  } catch (const SimulationError&) {
    if (from_file) return false;
    throw;
  }
  if (!from_file || step.poses.empty()) return true;
  const world::Poses reached = world::poses_of(session.world());
  return reached == head.poses.decode(step.poses, reached.size());
}

Recording::Playhead Recording::seek(Session& session, std::optional<Playhead> now, int target, bool quickly) const {
  const Take& take = *std::prev(std::ranges::upper_bound(takes_, target, {}, &Take::first));
  quickly = quickly && !approximate_;
  // The simulation runs on into a take that follows from it, so that no step's impacts are missed.
  const int lead = !take.edited && !quickly && now && !now->posed ? 1 : 0;
  Playhead head =
      now && now->step >= take.first - lead && now->step <= target ? std::move(*now) : rewind(session, take);
  if (!head.posed) {
    while (!quickly && head.step < target && simulate(session, take, head)) ++head.step;
    if (head.step == target) return head;
    head = rewind(session, take);
  }
  world::PosedWorld& posed = head.posed ? *head.posed : head.posed.emplace(session.world());
  for (; head.step < target; ++head.step) {
    const std::vector<std::uint8_t>& poses = steps_[head.step].poses;
    poses.empty() ? posed.wait() : posed.step_to(head.poses.decode(poses, posed.size()));
  }
  session.world().restore(posed.snapshot());
  return head;
}

}  // namespace clatter::game
