#include "game/rules.hpp"

#include <algorithm>

namespace clatter::game {
namespace {

constexpr int frames_to_rest = 12;

double level_distance(const Vec3& a, const Vec3& b) { return std::hypot(a.x - b.x, a.z - b.z); }

}  // namespace

Rules::Rules(const TowerDef& tower, long long seed) : tower_(tower), levels_(tower.levels) {
  for (int i = 0; const BodyDef& block : blocks_of(tower, seed, 0)) {
    levels_[i / 3].at(i % 3) = block.name;
    homes_[block.name] = {i / 3, i % 3, block.position};
    ++i;
  }
}

int Rules::full_level() const { return static_cast<int>(levels_.size()) - (laid_on_top_ == 3 ? 1 : 2); }

std::optional<std::string> Rules::refusal(const std::string& name) const {
  const auto home = homes_.find(name);
  if (fallen_ || home == homes_.end()) return {};
  if (!drawn_.empty()) return "Lay the block that you have drawn on top first";
  if (home->second.level >= full_level()) return "Take a block from below the highest full level";
  return {};
}

void Rules::take_out(const std::string& name) {
  const Home home = homes_.at(name);
  levels_[home.level].at(home.slot).clear();
  homes_.erase(name);
}

void Rules::update(const Session& session, const std::string& held) {
  if (fallen_) return;
  std::map<std::string, Vec3> positions;
  for (const BodyState& state : session.world().states())
    positions.emplace(session.world().name(state.id), state.position);
  std::vector<std::string> gone;
  std::vector<std::string> out;
  for (const auto& [name, home] : homes_) {
    const auto found = positions.find(name);
    if (found == positions.end()) {
      gone.push_back(name);
    } else if (level_distance(found->second, home.position) > 0.6 * tower_.block.x ||
               std::abs(found->second.y - home.position.y) > 0.8 * tower_.block.y) {
      out.push_back(name);
    }
  }
  for (const std::string& name : gone) take_out(name);
  if (!positions.contains(drawn_)) drawn_.clear();
  // One block may be out, however it got there. A second means that the tower is coming down.
  if (out.size() + (drawn_.empty() ? 0 : 1) > 1) {
    fallen_ = true;
  } else if (!out.empty()) {
    drawn_ = out[0];
    take_out(drawn_);
  }
  const std::optional<BodyDef> block = session.body(drawn_);
  const bool resting = block && drawn_ != held && glm::length(block->velocity) < tower_.block.y / 2;
  resting_frames_ = resting ? resting_frames_ + 1 : 0;
  if (block && !fallen_ && resting_frames_ >= frames_to_rest) try_to_lay(session, *block);
}

Pose Rules::slot_pose(const Session& session, int slot, double height) const {
  // The level below gives the place and the tilt. Its tallest block is the one that counts.
  Pose below{tower_.position + Vec3(0, (full_level() + 0.5) * tower_.block.y, 0)};
  std::vector<BodyDef> blocks;
  for (const std::string& name : levels_[full_level()]) {
    if (const auto block = session.body(name)) blocks.push_back(*block);
  }
  double top = tower_.block.y / 2;
  if (!blocks.empty()) {
    below = {Vec3(0), blocks[blocks.size() / 2].orientation};
    for (const BodyDef& block : blocks) below.position += block.position / static_cast<double>(blocks.size());
    top = 0;
  }
  const Vec3 tilted = below.orientation * Vec3(0, 1, 0);
  const Vec3 up = tilted.y < 0 ? -tilted : tilted;
  for (const BodyDef& block : blocks)
    top = std::max(top, glm::dot(block.position - below.position, up) + render::half_of(block.shape).y);

  Vec3 across = below.orientation * Vec3(1, 0, 0);
  if (across.x + across.z < 0) across = -across;            // slots count along +x or +z
  const double pitch = tower_.block.z * 1.04 + tower_.gap;  // a hand needs a little more room than a machine
  return {below.position + up * (top + height / 2) + across * ((slot - 1) * pitch),
          glm::quat_cast(glm::dmat3(glm::cross(up, across), up, across))};
}

Pose Rules::free_slot(const Session& session, const std::string& name) const {
  int slot = 1;  // the centre first, which keeps the tower in balance
  if (laid_on_top_ < 3 && !levels_.back()[1].empty()) slot = levels_.back()[0].empty() ? 0 : 2;
  return slot_pose(session, slot, 2 * render::half_of(session.shape(name)).y);
}

void Rules::try_to_lay(const Session& session, const BodyDef& block) {
  for (int slot = 0; slot < 3; ++slot) {
    const Pose pose = slot_pose(session, slot, tower_.block.y);
    const Vec3 offset = glm::conjugate(pose.orientation) * (block.position - pose.position);
    const bool crosswise =
        std::abs(glm::dot(block.orientation * Vec3(1, 0, 0), pose.orientation * Vec3(1, 0, 0))) > 0.9;
    const bool free = laid_on_top_ == 3 || levels_.back().at(slot).empty();
    if (!free || !crosswise || glm::any(glm::greaterThan(glm::abs(offset), tower_.block * Vec3(0.3, 0.25, 0.53))))
      continue;
    if (laid_on_top_ == 3) levels_.emplace_back();
    laid_on_top_ = laid_on_top_ % 3 + 1;
    levels_.back().at(slot) = drawn_;
    homes_[std::exchange(drawn_, {})] = {static_cast<int>(levels_.size()) - 1, slot, block.position};
    for (auto& [name, home] : homes_) home.position = session.body(name).value_or(block).position;
    ++moves_;
    return;
  }
}

}  // namespace clatter::game
