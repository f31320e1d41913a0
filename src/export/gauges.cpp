#include "export/gauges.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "export/trajectory.hpp"
#include "world/engine.hpp"

namespace clatter::exports {
namespace {

/// The few that reach highest, since a chart of many cannot be read.
std::vector<Series> highest_of(const std::map<std::string, Series>& all) {
  constexpr std::size_t most = 6;
  const auto height = [](const Series& series) {
    double highest = 0;
    for (const auto& [time, value] : series.points) highest = std::max(highest, value);
    return highest;
  };
  std::vector<Series> kept;
  for (const auto& [name, series] : all) {
    if (height(series) > 0) kept.push_back({name, series.points, true, false});
  }
  std::ranges::stable_sort(kept, std::greater<>(), height);
  kept.resize(std::min(kept.size(), most));
  return kept;
}

}  // namespace

Gauges::Gauges(const World& world, bool charted) : world_(world), charted_(charted), last_(world.flows()) {}

void Gauges::take_step() {
  ++steps_;
  const model::Model& model = engine_of(world_).model;
  for (int i = 0; std::cmp_less(i, model.entries().size()); ++i) {
    if (!model.entries()[i].present || model.is_dynamic(i)) continue;
    const BodyState state = world_.state(model.id_of(i));
    Sum& sum = sums_[model.entries()[i].name];
    sum.force += state.contact_force;
    sum.torque += state.contact_torque;
  }
}

Gauges::Rows Gauges::read(double time) {
  Rows rows;
  const double steps = std::exchange(steps_, 0);
  if (steps == 0) return rows;
  for (const auto& [name, sum] : std::exchange(sums_, {})) {
    const Vec3 force = sum.force / steps;
    rows.loads += fmt::format("{},{}{}{}\n", time, csv_field(name), csv_fields(force), csv_fields(sum.torque / steps));
    if (charted_) loads_[name].points.emplace_back(time, glm::length(force));
  }
  const std::vector<Flow> flows = world_.flows();
  for (const Flow& flow : flows) {
    const auto before = std::ranges::find_if(
        last_, [&](const Flow& old) { return old.is_sink == flow.is_sink && old.name == flow.name; });
    const double rate = (flow.mass - (before != last_.end() ? before->mass : 0)) / (steps * world_.step_time());
    const char* const kind = flow.is_sink ? "sink" : "emitter";
    rows.flows += fmt::format("{},{},{},{},{},{}\n", time, csv_field(flow.name), kind, flow.count, flow.mass, rate);
    if (charted_)
      rates_[flow.name == kind ? flow.name : fmt::format("{} ({})", flow.name, kind)].points.emplace_back(time, rate);
  }
  last_ = flows;
  return rows;
}

std::vector<Chart> Gauges::charts() const {
  std::vector<Chart> charts{{"Loads", {"time, s"}, {"size of the force, N"}, highest_of(loads_)}};
  if (!rates_.empty()) charts.push_back({"Flows", {"time, s"}, {"rate, kg/s"}, highest_of(rates_)});
  return charts;
}

}  // namespace clatter::exports
