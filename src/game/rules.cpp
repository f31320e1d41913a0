#include "game/rules.hpp"

#include <algorithm>

#include "model/checks.hpp"
#include "model/saved.hpp"

namespace clatter::game {
namespace {

constexpr int frames_to_rest = 12;
constexpr double least_drop = 1.5;  // block heights

double level_distance(const Vec3& a, const Vec3& b) { return std::hypot(a.x - b.x, a.z - b.z); }

}  // namespace

Rules::Rules(const TowerDef& tower, long long seed, Players players)
    : state_{.tower = tower, .tally = {.seed = seed, .players = players}, .levels = tower.levels} {
  for (int i = 0; const BodyDef& block : blocks_of(tower, seed, 0)) {
    state_.homes.push_back({block.name, i / 3, i % 3, block.position});
    ++i;
  }
}

Rules::Rules(State state) : state_(std::move(state)) {
  model::check(tower());
  constexpr int most = 1'000'000;
  const auto within = [](int value, int low, int high) { return value >= low && value <= high; };
  const auto fits = [&](const Home& home) {
    return within(home.level, 0, state_.levels - 1) && within(home.slot, 0, 2);
  };
  model::require_valid(within(state_.levels, 1, most) && within(state_.laid_on_top, 1, 3) && full_level() >= 0 &&
                           std::ranges::all_of(state_.homes, fits) && within(moves(), 0, most) &&
                           within(tally().toucher, 0, 1) && within(tally().drops[0], 0, most) &&
                           within(tally().drops[1], 0, most) && (is_free(0) || is_free(1) || is_free(2)),
                       "the state of the game");
}

std::vector<Rules::Level> Rules::levels() const {
  std::vector<Level> levels(state_.levels);
  for (const Home& home : state_.homes) levels[home.level].at(home.slot) = home.block;
  return levels;
}

bool Rules::in_tower(const std::string& name) const { return std::ranges::count(state_.homes, name, &Home::block) > 0; }

bool Rules::in_play(const std::string& name) const {
  return !tally().over() && !name.empty() && (name == drawn() || in_tower(name));
}

std::optional<std::string> Rules::refusal(const std::string& name) const {
  const auto home = std::ranges::find(state_.homes, name, &Home::block);
  if (tally().over() || home == state_.homes.end()) return {};
  if (!drawn().empty()) return "Lay the block that you have drawn on top first";
  if (home->level >= full_level()) return "Take a block from below the highest full level";
  return {};
}

void Rules::touch() {
  if (!tally().over()) state_.tally.toucher = tally().turn();
}

void Rules::concede() {
  touch();
  state_.tally.ending = Ending::conceded;
}

void Rules::enforce(bool enforced) {
  state_.tally.enforced = enforced;
  if (!enforced) make_practice();
}

void Rules::make_practice() { state_.tally.practice = tally().practice || !tally().over(); }

void Rules::find_blocks_out(const Session& session) {
  std::map<std::string, Vec3> positions;
  for (const BodyState& state : session.world().states())
    positions.emplace(session.world().name(state.id), state.position);
  std::erase_if(state_.homes, [&](const Home& home) { return !positions.contains(home.block); });
  if (!positions.contains(drawn())) state_.tally.drawn.clear();
  // A tower may be dragged over the table, or its top over its foot. So a block is in place while it is with the table
  // or with a level next to its own. The sums of the levels' shifts have their counts in w.
  std::map<int, glm::dvec4> shifts;
  for (const Home& home : state_.homes) shifts[home.level] += glm::dvec4(positions.at(home.block) - home.position, 1);
  const auto is_out = [&](const Home& home) {
    const Vec3 shift = positions.at(home.block) - home.position;
    const auto is_with = [&](const Vec3& other) { return level_distance(shift, other) <= 0.6 * tower().block.x; };
    const auto is_with_level = [&](int level) {
      return shifts.contains(level) && is_with(Vec3(shifts.at(level)) / shifts.at(level).w);
    };
    return std::abs(shift.y) > 0.8 * tower().block.y ||
           !(is_with(Vec3(0)) || is_with_level(home.level - 1) || is_with_level(home.level + 1));
  };
  // One block may be out, however it got there. A second means that the tower is coming down.
  const auto out = std::ranges::count_if(state_.homes, is_out);
  if (out + (drawn().empty() ? 0 : 1) > 1) {
    state_.tally.ending = Ending::fell;
  } else if (out == 1) {
    const auto home = std::ranges::find_if(state_.homes, is_out);
    state_.tally.drawn = home->block;
    state_.let_go_at = home->position.y;
    state_.homes.erase(home);
  }
}

void Rules::update(const Session& session, const std::string& held) {
  if (tally().over()) return;
  find_blocks_out(session);
  const std::optional<BodyDef> block = session.body(drawn());
  if (!block || drawn() == held || fallen()) {
    resting_frames_ = 0;
    state_.let_go_at.reset();
    return;
  }
  const double height = block->position.y;
  state_.let_go_at = std::max(state_.let_go_at.value_or(height), height);
  resting_frames_ = glm::length(block->velocity) < tower().block.y / 2 ? resting_frames_ + 1 : 0;
  if (resting_frames_ < frames_to_rest) return;
  // A drop is judged only now, since the first block of a falling tower is no drop.
  const bool dropped = std::exchange(*state_.let_go_at, height) - height > least_drop * tower().block.y;
  if (dropped && tally().enforced && ++state_.tally.drops.at(tally().toucher) >= most_drops) {
    state_.tally.ending = Ending::dropped;
    return;
  }
  try_to_lay(session, *block);
}

Pose Rules::slot_pose(const Session& session, int slot, double height) const {
  // The level below gives the place and the tilt. Its tallest block is the one that counts.
  Pose below{tower().position + Vec3(0, (full_level() + 0.5) * tower().block.y, 0)};
  std::vector<BodyDef> blocks;
  for (const Level level = levels()[full_level()]; const std::string& name : level) {
    if (const auto block = session.body(name)) blocks.push_back(*block);
  }
  double top = tower().block.y / 2;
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
  if (across.x + across.z < 0) across = -across;              // slots count along +x or +z
  const double pitch = tower().block.z * 1.04 + tower().gap;  // a hand needs a little more room than a machine
  return {below.position + up * (top + height / 2) + across * ((slot - 1) * pitch),
          glm::quat_cast(glm::dmat3(glm::cross(up, across), up, across))};
}

bool Rules::is_free(int slot) const {
  const auto fills = [&](const Home& home) { return home.level == state_.levels - 1 && home.slot == slot; };
  return state_.laid_on_top == 3 || std::ranges::none_of(state_.homes, fills);
}

std::vector<Pose> Rules::free_slots(const Session& session, const std::string& name) const {
  std::vector<Pose> slots;
  for (const int slot : {1, 0, 2}) {
    if (is_free(slot)) slots.push_back(slot_pose(session, slot, 2 * render::half_of(session.shape(name)).y));
  }
  return slots;
}

std::vector<Pose> Rules::awaiting_slots(const Session& session) const {
  return in_play(drawn()) && session.body(drawn()) ? free_slots(session, drawn()) : std::vector<Pose>();
}

void Rules::try_to_lay(const Session& session, const BodyDef& block) {
  for (int slot = 0; slot < 3; ++slot) {
    const Pose pose = slot_pose(session, slot, tower().block.y);
    const Vec3 offset = glm::conjugate(pose.orientation) * (block.position - pose.position);
    const bool crosswise =
        std::abs(glm::dot(block.orientation * Vec3(1, 0, 0), pose.orientation * Vec3(1, 0, 0))) > 0.9;
    if (!is_free(slot) || !crosswise ||
        glm::any(glm::greaterThan(glm::abs(offset), tower().block * Vec3(0.3, 0.25, 0.53))))
      continue;
    if (state_.laid_on_top == 3) ++state_.levels;
    state_.laid_on_top = state_.laid_on_top % 3 + 1;
    state_.homes.push_back({std::exchange(state_.tally.drawn, {}), state_.levels - 1, slot, block.position});
    for (Home& home : state_.homes) home.position = session.body(home.block).value_or(block).position;
    ++state_.tally.moves;
    return;
  }
}

}  // namespace clatter::game
