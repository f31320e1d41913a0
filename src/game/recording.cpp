// Recording and playing. The file is in recording_file.cpp.
#include "game/recording.hpp"

#include <algorithm>

namespace clatter::game {
namespace {

constexpr int steps_between_takes = 60;
constexpr std::size_t most_memory = std::size_t{1} << 30U;

}  // namespace

void Recording::add(Session& session, const std::optional<Rules>& rules, const std::string& held, bool edited) {
  if (edited || takes_.empty() || steps() - takes_.back().first >= steps_between_takes) {
    // A snapshot is about a quarter of what the world holds.
    const std::size_t memory = session.world().statistics().memory / 4;
    takes_.push_back({steps(), edited, session.save(), session.time() - session.world().time(), rules, memory});
    for (memory_ += memory; memory_ > most_memory && takes_.size() > 1;) forget_oldest();
    poses_ = {};  // a file may begin at any take
  }
  steps_.push_back({session.take_inputs(), held, {}});
}

void Recording::add_poses(const World& world) {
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
}

bool Recording::is_edit(int step) const {
  const auto take = std::ranges::lower_bound(takes_, step, {}, &Take::first);
  return take != takes_.end() && take->first == step && take->edited;
}

Recording::Playhead Recording::rewind(Session& session, std::optional<Rules>& rules, const Take& take) {
  if (const auto* saved = std::get_if<Session::Saved>(&take.session)) session.restore(*saved);
  if (const auto* bytes = std::get_if<std::string>(&take.session))
    session.restore(snapshot_from_bytes(*bytes), take.time_before);
  rules = take.rules;
  return {take.first, {}, {}};
}

bool Recording::simulate(Session& session, std::optional<Rules>& rules, const Take& take, Playhead& head) const {
  const Step& step = steps_[head.step];
  const bool from_file = std::holds_alternative<std::string>(take.session);
  for (const Input& input : step.inputs) {
    // Under other physics the body may have gone into a pocket.
    if (head.step != take.first && session.world().contains(input.body)) input.apply(session.world());
  }
  try {
    session.world().step();
  } catch (const SimulationError&) {
    if (from_file) return false;
    throw;
  }
  if (rules) rules->update(session, step.held);
  if (!from_file || step.poses.empty()) return true;
  const world::Poses reached = world::poses_of(session.world());
  return reached == head.poses.decode(step.poses, reached.size());
}

Recording::Playhead Recording::seek(Session& session, std::optional<Rules>& rules, std::optional<Playhead> now,
                                    int target) const {
  const Take& take = *std::prev(std::ranges::upper_bound(takes_, target, {}, &Take::first));
  Playhead head =
      now && now->step >= take.first && now->step <= target ? std::move(*now) : rewind(session, rules, take);
  if (!head.posed) {
    while (head.step < target && simulate(session, rules, take, head)) ++head.step;
    if (head.step == target) return head;
    head = rewind(session, rules, take);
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
