#include "viewer/report.hpp"

namespace clatter::viewer {
namespace {

Vec3 angular_momentum(const Table& table, const BodyState& state) {
  return table.world().inertia_tensor(state) * state.angular_velocity;
}

}  // namespace

Report report_on(const Game& game) {
  const Table& table = game.table();
  const World& world = table.world();
  Report report;
  report.scene = game.name();
  report.hovered = game.hovered();
  report.time = table.time();
  report.paused = game.paused();
  report.waiting = game.waiting();
  report.thinking = game.thinking();
  report.hint = game.hint();
  report.has_cue = !table.scene().view.cue.empty();
  report.can_undo = game.can_undo();
  report.recorded_steps = game.recorded_steps();
  report.replayed_step = game.replayed_step();
  report.approximate_recording = game.recording_is_approximate();
  report.enforced = game.enforced();
  report.substeps = world.substeps();
  report.backend = world.backend();
  report.settings = table.scene().world;
  report.material = table.scene().materials.at(0);
  if (const std::optional<Hand>& hand = game.hand()) {
    report.held = hand->body();
    report.carrying = hand->carrying();
  }
  if (const std::optional<Rules>& rules = game.rules()) {
    report.has_rules = true;
    report.drawn = rules->drawn();
    report.fallen = rules->fallen();
    report.moves = rules->moves();
    report.levels = static_cast<int>(rules->levels().size());
  }
  if (const std::optional<BodyDef> body = table.body(game.selected())) {
    const BodyState state = world.state(table.id(body->name));
    const double mass = world.mass(state.id);
    report.selected = body->name;
    report.selection = std::isinf(mass)
                           ? BodyReport{state, mass, Vec3(0), Vec3(0)}
                           : BodyReport{state, mass, state.velocity * mass, angular_momentum(table, state)};
  }
  return report;
}

Gauges gauges_of(const Table& table) {
  const Totals totals = table.world().totals(table.world().states());
  return {totals.translational + totals.rotational, totals.potential, table.world().statistics()};
}

}  // namespace clatter::viewer
