#include "game/report.hpp"

namespace clatter::game {
namespace {

Vec3 angular_momentum(const Session& session, const BodyState& state) {
  return session.world().inertia_tensor(state) * state.angular_velocity;
}

Candidate candidate_of(const Advice& advice, const BodyDef& block) {
  const auto face = [&](const Vec3& way) {
    return block.position + block.orientation * (way * render::half_of(block.shape));
  };
  return {advice, block.position, {face({1, 0, 0}), face({-1, 0, 0}), face({0, 0, 1}), face({0, 0, -1})}};
}

}  // namespace

Report report_on(const Game& game) {
  const Session& session = game.session();
  const World& world = session.world();
  Report report;
  report.scene = game.name();
  report.hovered = game.hovered();
  report.time = session.time();
  report.paused = game.paused();
  report.waiting = game.waiting();
  report.thinking = game.thinking();
  report.untried = game.hint().untried;
  for (const Advice& advice : candidates_in(game.hint())) {
    if (const auto block = session.body(advice.block)) report.hint.push_back(candidate_of(advice, *block));
  }
  report.at_rest = game.at_rest();
  report.over_slot = game.over_slot();
  report.in_excerpt = game.in_excerpt();
  report.effort = game.effort();
  report.has_cue = !session.scene().view.cue.empty();
  report.can_undo = game.can_undo();
  report.recorded_steps = game.recorded_steps();
  report.replayed_step = game.replayed_step();
  report.approximate_recording = game.recording_is_approximate();
  report.substeps = world.substeps();
  report.backend = world.backend();
  report.settings = session.scene().world;
  report.material = session.scene().materials.at(0);
  if (const std::optional<Hand>& hand = game.hand()) {
    report.held = hand->body();
    report.carrying = hand->carrying();
  }
  if (const std::optional<Rules>& rules = game.rules()) {
    report.tally = rules->tally();
    report.levels = rules->state().levels;
    for (const Pose& slot : rules->awaiting_slots(session)) report.slots.push_back(slot.position);
  }
  if (const std::optional<BodyDef> body = session.body(game.selected())) {
    const BodyState state = world.state(session.id(body->name));
    const double mass = world.mass(state.id);
    report.selected = body->name;
    report.selection = std::isinf(mass)
                           ? BodyReport{state, mass, Vec3(0), Vec3(0)}
                           : BodyReport{state, mass, state.velocity * mass, angular_momentum(session, state)};
  }
  return report;
}

Gauges gauges_of(const Session& session) {
  const Totals totals = session.world().totals(session.world().states());
  return {totals.translational + totals.rotational, totals.potential, session.world().statistics()};
}

}  // namespace clatter::game
