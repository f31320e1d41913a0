// Where the groups' records are. regroup.cpp decides who is in which.
#include "world/groups.hpp"

#include <map>
#include <numeric>

#include "kernels/broadphase/grid.hpp"
#include "kernels/solver/actuators.hpp"
#include "kernels/solver/reactions.hpp"

namespace clatter::world {
namespace {

std::vector<int> numbers_below(std::size_t count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

/// A group in which everything sleeps is not run, so its static bodies get here what a frame would leave them.
void load_beds(Persistent& records, float step_time) {
  std::map<int, kernels::Reaction> sums;
  for (int i = 0; std::cmp_less(i, records.bodies.size()); ++i) {
    if (records.bodies[i].mode == kernels::BodyMode::fixed) sums[i] = {};
  }
  const std::vector<kernels::ParticleList>& lists = records.particles.lists;
  for (std::size_t i = 0; i < records.pairs.size(); ++i) {
    const kernels::Pair& pair = records.pairs[i];
    const int bed =
        kernels::bed_of(pair.first, records.bodies[pair.first].mode, pair.second, records.bodies[pair.second].mode);
    if (bed != kernels::no_index)
      kernels::add_sleeping_load(pair, records.pool.data(), lists.empty() ? nullptr : &lists[2 * i], step_time,
                                 sums[bed]);
  }
  for (const auto& [body, sum] : sums) kernels::report_reaction(sum, records.bodies[body]);
}

int local_number(const Group& group, int body) {
  return static_cast<int>(std::ranges::lower_bound(group.members, body) - group.members.begin());
}

}  // namespace

/// Newcomers have the whole world look for pairs again. If they turn out to be far away, the rest must not.
void Groups::set_clock_aside() {
  const kernels::Control& control = whole_.storage.host_control;
  if (!grouping_.clocks.empty() || control.rebuild != 0 || model_.is_one_group()) return;
  grouping_.clocks = {clock_of(control)};
  for (const kernels::Body& body : whole_.storage.read_bodies())
    grouping_.group_of.push_back(kernels::is_moving(body.mode) ? 0 : kernels::no_index);
}

void Groups::apply(const model::Changes& changes) {
  schedules_written_ = schedules_written_ && !changes.actions && !changes.tracks;
  const bool unites = !changes.grains.grains.empty() || !changes.joints.empty();
  if (unites || !changes.added.empty() || !changes.removed.empty()) dissolve();
  if (!changes.added.empty()) set_clock_aside();
  whole_.storage.apply(model_, changes);
  if (unites) grouping_ = {};
  if (grouping_.clocks.empty()) return;
  grouping_.group_of.resize(model_.bodies().size(), kernels::no_index);
  bool fixture_gone = false;
  for (const int body : changes.removed) {
    const int group = std::exchange(grouping_.group_of[body], kernels::no_index);
    (group != kernels::no_index ? grouping_.clocks[group].removal : fixture_gone) = true;
  }
  const bool fixture_added = std::ranges::any_of(
      changes.added, [](const auto& added) { return added.second.mode == kernels::BodyMode::fixed; });
  for (model::Clock& clock : grouping_.clocks) {
    clock.rebuild = clock.rebuild || fixture_added;
    clock.removal = clock.removal || fixture_gone;
  }
}

void Groups::sum_loads() {
  if (parts_.empty() || std::exchange(loads_summed_, true)) return;
  std::map<int, kernels::Reaction> sums;
  for (const int body : common_fixtures_) sums[body] = {};
  for (const auto& [body, bounds] : local_fixtures_) sums[body] = {};
  for (const auto& part : parts_) {
    const std::vector<kernels::Body> bodies = part->group.storage.read_bodies();
    for (std::size_t i = 0; i < bodies.size(); ++i) {
      if (bodies[i].mode == kernels::BodyMode::fixed)
        sums[part->group.members[i]].add(bodies[i].impulse, bodies[i].angular_impulse);
    }
  }
  std::vector<kernels::Body> bodies = whole_.storage.read_bodies();
  for (const auto& [body, sum] : sums) kernels::report_reaction(sum, bodies[body]);
  whole_.storage.arrays.write(whole_.storage.state.bodies, bodies);
}

void Groups::unite() {
  dissolve();
  grouping_ = {};
}

void Groups::clear() {
  parts_.clear();
  running_.clear();
  grouping_ = {};
}

void Groups::gather() {
  sum_loads();
  if (parts_.empty() || std::exchange(gathered_, true)) return;
  const std::vector<kernels::Body> bodies = whole_.storage.read_bodies();
  Order order{clock_of(parts_[0]->group.storage.host_control), {}, numbers_below(bodies.size())};
  std::vector<Portion> sources;
  for (const auto& part : parts_) {
    if (!sources.empty()) order.clock = joined(order.clock, clock_of(part->group.storage.host_control));
    order.movers.insert(order.movers.end(), part->movers.begin(), part->movers.end());
    sources.push_back({part->group.members, part->group.storage.read()});
  }
  std::ranges::sort(order.movers);
  whole_.storage.write_records(deal_out(model_, sources, {&order, 1}, [&](int i) { return bodies[i]; })[0].records);
}

Grouping Groups::current_grouping() const {
  if (parts_.empty()) return grouping_;
  Grouping grouping{std::vector(part_of_.size(), kernels::no_index), {}};
  for (const auto& part : parts_) {
    for (const int body : part->movers) grouping.group_of[body] = static_cast<int>(grouping.clocks.size());
    grouping.clocks.push_back(clock_of(part->group.storage.host_control));
  }
  return grouping;
}

void Groups::dissolve() {
  if (parts_.empty()) return;
  gather();
  grouping_ = parts_.size() > 1 ? current_grouping() : Grouping();
  parts_.clear();
  running_.clear();
  bodies_ = {};
}

Persistent Groups::read() {
  gather();
  Persistent persistent = whole_.storage.read();
  persistent.grouping = current_grouping();
  return persistent;
}

void Groups::write(const Persistent& persistent) {
  clear();
  grouping_ = persistent.grouping;
  whole_.storage.write(model_, persistent);
}

std::vector<model::Clock> Groups::clocks() const {
  std::vector<model::Clock> clocks = grouping_.clocks;
  for (const auto& part : parts_) clocks.push_back(clock_of(part->group.storage.host_control));
  if (clocks.empty()) clocks.push_back(clock_of(whole_.storage.host_control));
  return clocks;
}

void Groups::split() {
  whole_.storage.device.expect_many_arrays();
  Portion source{numbers_below(model_.bodies().size()), whole_.storage.read()};
  bodies_ = source.records.bodies;
  part_of_.assign(bodies_.size(), nullptr);
  common_fixtures_.clear();
  local_fixtures_.clear();
  std::vector<Order> orders;
  orders.reserve(grouping_.clocks.size());
  for (const model::Clock& clock : grouping_.clocks) orders.push_back({clock, {}, {}});
  std::vector<int> newcomers;
  std::vector<kernels::Body> their_records;
  for (const int i : source.members) {
    const kernels::BodyModel& model = model_.bodies()[i];
    if (bodies_[i].mode == kernels::BodyMode::fixed) {
      if (model.kind == kernels::ShapeKind::plane) {
        common_fixtures_.push_back(i);
      } else {
        local_fixtures_.emplace_back(i, kernels::padded_bounds(bodies_[i], model, 0));
      }
    }
    if (!kernels::is_moving(bodies_[i].mode)) continue;
    (grouping_.group_of[i] != kernels::no_index ? orders[grouping_.group_of[i]].movers : newcomers).push_back(i);
    if (grouping_.group_of[i] == kernels::no_index) their_records.push_back(bodies_[i]);
  }
  if (std::ssize(local_fixtures_) <= kernels::most_common_fixtures) {
    for (const auto& [body, bounds] : std::exchange(local_fixtures_, {})) common_fixtures_.push_back(body);
    std::ranges::sort(common_fixtures_);
  }
  std::erase_if(orders, [](const Order& order) { return order.movers.empty(); });
  model::Clock fresh = clock_of(first_control());
  fresh.substep_control.substeps = model_.settings().substeps.value_or(kernels::fewest_substeps);
  fresh.rebuild = true;
  for (Order& order : clusters_of(newcomers, their_records, kernels::most_small_groups))
    orders.emplace_back(std::move(order)).clock = fresh;
  grouping_ = {};
  std::vector<Portion> sources;
  sources.push_back(std::move(source));
  replace({}, std::move(orders), std::move(sources));
}

void Groups::replace(const std::vector<Part*>& old, std::vector<Order> orders, std::vector<Portion> sources) {
  for (Part* part : old) {
    sources.push_back({part->group.members, part->group.storage.read()});
    part->movers.clear();
  }
  for (Order& order : orders)
    order.fixtures.insert(order.fixtures.end(), common_fixtures_.begin(), common_fixtures_.end());
  std::vector<Portion> portions = deal_out(model_, sources, orders, [&](int i) { return bodies_[i]; });
  for (std::size_t i = 0; i < orders.size(); ++i) {
    Part& part = i < old.size() ? *old[i] : *parts_.emplace_back(std::make_unique<Part>(model_, whole_.storage.device));
    part.movers = std::move(orders[i].movers);
    install(part, std::move(portions[i]));
  }
  std::erase_if(parts_, [](const auto& part) { return part->movers.empty(); });
  std::ranges::sort(parts_, {}, [](const auto& part) { return part->movers[0]; });
  gathered_ = schedules_written_ = false;
}

void Groups::install(Part& part, Portion portion) {
  part.group.members = std::move(portion.members);
  part.counted = {};
  part.seen = {};
  for (const int body : part.movers) {
    part_of_[body] = &part;
    part.counted.count(model_.bodies()[body]);
  }
  Roster roster;
  int tracks = 0;
  for (const int body : part.group.members) {
    const bool moves = std::ranges::binary_search(part.movers, body);
    kernels::BodyModel& model = roster.bodies.emplace_back(model_.bodies()[body]);
    if (model.track != kernels::no_index) model.track = moves ? tracks++ : kernels::no_index;
    roster.places.push_back(moves ? body : kernels::no_index);
  }
  for (const int plane : model_.planes()) roster.planes.push_back(local_number(part.group, plane));
  part.group.storage.share(whole_.storage);
  part.group.storage.write_roster(roster);
  load_beds(portion.records, kernels::step_time_of(whole_.storage.state.model));
  part.group.storage.write_records(portion.records);
}

void Groups::write_schedules() {
  if (std::exchange(schedules_written_, true)) return;
  struct Schedule {
    std::vector<kernels::Action> actions;
    std::vector<model::Route> routes;
  };
  std::unordered_map<const Part*, Schedule> schedules;
  const auto add_action = [&](const Part& part, const kernels::Action& action) {
    schedules[&part].actions.emplace_back(action).body = local_number(part.group, action.body);
  };
  for (const kernels::Action& action : model_.actions()) {
    if (const Part* part = part_of_[action.body]) {
      add_action(*part, action);
    } else {
      for (const auto& every : parts_) {
        if (std::ranges::binary_search(every->group.members, action.body)) add_action(*every, action);
      }
    }
  }
  std::vector<const model::Route*> routes;
  for (const model::Route& route : model_.routes()) {
    if (route.in_use) routes.push_back(&route);
  }
  std::ranges::sort(routes, {}, [](const model::Route* route) { return route->track.body; });
  for (const model::Route* route : routes) {
    const Part& part = *part_of_[route->track.body];
    schedules[&part].routes.emplace_back(*route).track.body = local_number(part.group, route->track.body);
  }
  for (const auto& part : parts_) {
    const Schedule& schedule = schedules[part.get()];
    part->group.storage.write_actions(schedule.actions);
    part->group.storage.write_routes(schedule.routes);
  }
}

void Groups::forget_removed() {
  std::vector<Part*> changed;
  std::vector<Order> orders;
  for (const auto& part : parts_) {
    std::vector<int> left;
    for (const int body : part->movers) {
      if (model_.entries()[body].present) left.push_back(body);
      part_of_[body] = model_.entries()[body].present ? part.get() : nullptr;
    }
    if (left.size() == part->movers.size()) continue;
    changed.push_back(part.get());
    if (!left.empty()) orders.push_back({clock_of(part->group.storage.host_control), std::move(left), {}});
  }
  if (changed.empty()) return;
  sum_loads();
  running_.clear();
  // With nothing left to move, the world keeps the contacts of one empty group.
  if (orders.empty() && changed.size() == parts_.size()) {
    std::ranges::for_each(parts_, [](const auto& part) { part->movers.clear(); });
    dissolve();
    grouping_ = {};
    return;
  }
  replace(changed, std::move(orders));
  if (parts_.size() == 1) dissolve();
}

}  // namespace clatter::world
