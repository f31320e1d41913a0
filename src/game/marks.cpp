// What the game draws among the bodies.
#include "game/game.hpp"
#include "game/guidance.hpp"

namespace clatter::game {
namespace {

constexpr glm::vec4 free_colour{0.75, 0.88, 1, 0.10};
constexpr glm::vec4 chosen_colour{0.35, 1, 0.5, 0.40};
constexpr glm::vec4 drop_colour{1, 0.4, 0.3, 0.25};
constexpr glm::vec4 candidate_colour{0.35, 1, 0.5, 0.22};

}  // namespace

render::Marks Game::marks() const {
  render::Marks marks{session_.id(hovered_).index, session_.id(selected_).index, refusal(hovered_).has_value(), aim()};
  if (!paused_ && session_.body(hovered_).value_or(BodyDef{}).is_static) marks.hovered = -1;
  if (const int step = replayed_step().value_or(0); step > 0 && hovered_.empty())
    marks = {session_.id(recording_.step(step - 1).held).index, marks.selected};
  const auto add = [&](const Shape& like, const Pose& pose, const glm::vec4& colour) {
    const Vec3 half = render::half_of(like);
    marks.ghosts.push_back({pose.position, pose.orientation, half + half.y / 30, colour});
  };
  for (const Advice& advice : candidates_in(hint_)) {
    if (const auto block = session_.body(advice.block))
      add(block->shape, {block->position, block->orientation}, candidate_colour);
  }
  if (rules_ && !replay_) {
    for (int i = 0; const Pose& slot : rules_->awaiting_slots(session_))
      add(session_.shape(rules_->drawn()), slot, dragging_ && dragging_->slot == i++ ? chosen_colour : free_colour);
  }
  const std::optional<BodyDef> held =
      hand_ && !hand_->carrying() && !over_slot() ? session_.body(hand_->body()) : std::nullopt;
  if (!held || !hand_) return marks;
  marks.pull = {hand_->point(*held), hand_->target().position};
  if (!std::holds_alternative<Box>(held->shape)) return marks;
  const std::optional<Pose> landing = landing_of(session_, *held);
  if (landing && glm::distance(landing->position, held->position) > render::half_of(held->shape).y)
    add(held->shape, *landing, drop_colour);
  return marks;
}

}  // namespace clatter::game
