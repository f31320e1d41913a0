#include "game/timeline.hpp"

#include <algorithm>

#include "base/input_file.hpp"
#include "game/saved_game.hpp"

namespace clatter::game {
namespace {

BodyState between(const BodyState& before, BodyState after, double share) {
  after.position = glm::mix(before.position, after.position, share);
  after.orientation = glm::slerp(before.orientation, after.orientation, share);
  after.velocity = glm::mix(before.velocity, after.velocity, share);
  after.angular_velocity = glm::mix(before.angular_velocity, after.angular_velocity, share);
  return after;
}

}  // namespace

Timeline::Timeline(const std::string& file, const RunOptions& options) : file_(file) {
  SavedGame saved(file);
  if (saved.snapshot) {
    world_ = std::make_unique<World>(Scene{}, options);
    world_->restore(*saved.snapshot);
    rules_ = std::move(saved.rules);
    return;
  }
  session_.emplace(Scene{}, options);
  recording_ = std::move(saved.recording);
  seek(0);
}

void Timeline::seek(int step) {
  if (!session_) return;
  head_ = base::naming(file_, [&] { return recording_.seek(*session_, std::exchange(head_, {}), step); });
  rules_ = recording_.rules_at(step);
  edited_ = recording_.is_edit(step);
  posed_ = posed_ || head_->posed;
}

std::optional<int> Timeline::last_frame() const { return head_ ? std::optional(recording_.steps()) : std::nullopt; }

const Recording::Step& Timeline::played() const {
  static const Recording::Step nothing;
  return head_ && head_->step > 0 ? recording_.step(head_->step - 1) : nothing;
}

std::optional<std::string> Timeline::caveat() const {
  if (recording_.is_approximate())
    return "this is an older recording: its snapshots and inputs are true, but the motion between them is approximate";
  if (!posed_) return {};
  return "the recording was made under other physics: the motion is true, but contacts, forces and sound are missing";
}

void Timeline::step() { head_ ? seek(std::min(head_->step + 1, recording_.steps())) : world().step(); }

std::vector<std::vector<BodyState>> Timeline::step(std::span<const double> shares) {
  if (!head_) return world().step(shares);
  const std::vector<BodyState> before = world().states();
  step();
  const std::vector<BodyState> after = world().states();
  std::vector<std::vector<BodyState>> samples(shares.size(), after);
  for (std::size_t i = 0; i < shares.size() && shares[i] < 1 && !edited_; ++i) {
    for (BodyState& state : samples[i]) {
      const auto old = std::ranges::lower_bound(before, state.id, {}, &BodyState::id);
      if (old != before.end() && old->id == state.id) state = between(*old, state, shares[i]);
    }
  }
  return samples;
}

void Timeline::skip_to(long long step) { seek(static_cast<int>(std::min<long long>(step, recording_.steps()))); }

void Timeline::tour(const std::function<void()>& visit) {
  visit();
  for (int step = 1; step <= recording_.steps(); ++step) {
    if (!recording_.is_edit(step)) continue;
    seek(step);
    visit();
  }
  seek(0);
}

}  // namespace clatter::game
