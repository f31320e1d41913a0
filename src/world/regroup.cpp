// Decides which bodies share a clock. It goes by what a checkpoint holds and by nothing else, so a resumed run, and one
// on another back end, forms the same groups.
#include "kernels/broadphase/grid.hpp"
#include "kernels/solver/actuators.hpp"
#include "kernels/stages/end_frame.hpp"
#include "world/groups.hpp"

namespace clatter::world {
namespace {

/// What the action can add to the speed of any point of its body within a frame.
double speed_from(const kernels::Action& action, const kernels::BodyModel& body) {
  const double size = kernels::norm(action.vector);
  const double spun = body.radius * kernels::frame_time / (body.moment * kernels::smallest(body.inertia));
  switch (action.kind) {
    case kernels::ActionKind::force:
      return size * (kernels::frame_time / body.mass + kernels::norm(action.point) * spun);
    case kernels::ActionKind::torque:
      return size * spun;
    case kernels::ActionKind::pull:
    case kernels::ActionKind::grip:
      return size + 2 * kernels::norm(action.angular_velocity) * body.radius;
    case kernels::ActionKind::remove:
      break;
  }
  return 0;
}

/// Calls visit(body, the speed that it may gain) for each action and path of the next frame.
template <class Visit>
void for_drives(const model::Model& model, const Visit& visit) {
  for (const kernels::Action& action : model.actions()) {
    if (kernels::has_come(action.start, static_cast<double>(model.frame() + 1)))
      visit(action.body, speed_from(action, model.bodies()[action.body]));
  }
  for (const model::Route& route : model.routes()) {
    if (route.in_use) visit(route.track.body, route.track.top_speed);
  }
}

double gravity_of(const model::Model& model) { return kernels::norm(model.settings().gravity); }

/// Whether nothing in it can change in the next frame.
bool is_resting(const kernels::Control& control) {
  return control.substep_control.resting != 0 && control.rebuild + control.removal + control.wake_requested == 0;
}

/// Bodies that lie this near together make one cluster, so they need not be fetched.
bool is_compact(const kernels::Control& control, const model::Model& model) {
  if (control.rebuild != 0 || control.whereabouts.above[0] == 0) return false;
  const kernels::Bounds box = box_of(control.whereabouts);
  return kernels::largest(box.high - box.low) <
         2 * (kernels::parting_slack + 1) * kernels::territory_radii * model.least_radius();
}

}  // namespace

std::vector<Order> Groups::clusters_of(const std::vector<int>& movers, std::span<const kernels::Body> bodies,
                                       int most_small) const {
  std::vector<Territory> territories(movers.size());
  for (std::size_t i = 0; i < movers.size(); ++i) {
    kernels::Whereabouts whereabouts{};
    kernels::note_whereabouts(whereabouts, bodies[i], model_.bodies()[movers[i]]);
    territories[i].count(model_.bodies()[movers[i]]);
    territories[i].place(whereabouts, gravity_of(model_));
  }
  for_drives(model_, [&](int body, double speed) {
    const auto found = std::ranges::lower_bound(movers, body);
    if (found != movers.end() && *found == body) territories[found - movers.begin()].drive(speed);
  });
  const std::vector<int> sets = find_clusters(territories, most_small);
  std::vector<Order> orders(territories.size());
  for (std::size_t i = 0; i < movers.size(); ++i) orders[sets[i]].movers.push_back(movers[i]);
  return orders;
}

void Groups::look_at_whole() {
  const Grouping aside = std::exchange(grouping_, {});
  const kernels::Control& control = whole_.storage.host_control;
  const bool due = control.rebuild != 0 || model_.begins_beats(kernels::regroup_frames);
  if (!due || model_.is_one_group() || is_resting(control) || is_compact(control, model_)) return;
  std::vector<kernels::Body> bodies = whole_.storage.read_bodies();
  // Its old pairs say what has to wake.
  if (std::ranges::count(bodies, kernels::displaced, &kernels::Body::edited) > 0) return;
  std::vector<int> movers;
  for (int i = 0; std::cmp_less(i, bodies.size()); ++i) {
    if (kernels::is_moving(bodies[i].mode)) movers.push_back(i);
  }
  std::erase_if(bodies, [](const kernels::Body& body) { return !kernels::is_moving(body.mode); });
  const std::vector<Order> orders = clusters_of(movers, bodies, kernels::most_small_groups);
  if (orders.size() < 2) return;
  grouping_ = aside;
  if (!aside.clocks.empty()) return;
  grouping_ = {std::vector(model_.bodies().size(), kernels::no_index), std::vector(orders.size(), clock_of(control))};
  for (int i = 0; std::cmp_less(i, orders.size()); ++i) {
    for (const int body : orders[i].movers) grouping_.group_of[body] = i;
  }
}

void Groups::look_at_parts() {
  const auto is_small = [](const auto& part) { return part->counted.is_small(); };
  auto room = kernels::most_small_groups - static_cast<int>(std::ranges::count_if(parts_, is_small));
  std::vector<Part*> parting;
  std::vector<Order> orders;
  for (const auto& part : parts_) {
    const kernels::Control& control = part->group.storage.host_control;
    if (part->movers.size() == 1 || is_resting(control) || is_compact(control, model_)) continue;
    std::vector<kernels::Body> bodies = part->group.storage.read_bodies();
    std::erase_if(bodies, [](const kernels::Body& body) { return !kernels::is_moving(body.mode); });
    std::vector<Order> clusters = clusters_of(part->movers, bodies, room + static_cast<int>(is_small(part)));
    if (clusters.size() < 2) continue;
    parting.push_back(part.get());
    for (Order& order : clusters) {
      room -= static_cast<int>(std::cmp_less(order.movers.size(), kernels::small_group_bodies));
      orders.emplace_back(std::move(order)).clock = clock_of(control);
    }
  }
  if (parting.empty()) return;
  replace(parting, std::move(orders));
  survey();
}

void Groups::survey() {
  for (const auto& part : parts_) {
    part->territory = part->counted;
    part->territory.place(part->group.storage.host_control.whereabouts, gravity_of(model_));
    part->has_action = false;
  }

  for_drives(model_, [&](int body, double speed) {
    if (Part* part = part_of_[body]) {
      part->territory.drive(speed);
      part->has_action = true;
    } else {
      for (const auto& every : parts_) every->has_action = true;  // a static body goes
    }
  });
}

void Groups::join_parts() {
  std::vector<Territory> territories;
  for (const auto& part : parts_) territories.push_back(part->territory);
  const std::vector<int> sets = join_neighbours(territories, 1, 1);
  if (territories.size() == parts_.size()) return;
  std::vector<Part*> joining;
  std::vector<Order> orders(territories.size());
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    if (territories[sets[i]].bodies == parts_[i]->territory.bodies) continue;
    Order& order = orders[sets[i]];
    const model::Clock clock = clock_of(parts_[i]->group.storage.host_control);
    order.clock = order.movers.empty() ? clock : joined(order.clock, clock);
    order.movers.insert(order.movers.end(), parts_[i]->movers.begin(), parts_[i]->movers.end());
    joining.push_back(parts_[i].get());
  }
  std::erase_if(orders, [](const Order& order) { return order.movers.empty(); });
  for (Order& order : orders) std::ranges::sort(order.movers);
  replace(joining, std::move(orders));
  survey();
}

std::vector<int> Groups::fixtures_in(const kernels::Bounds& bounds) const {
  std::vector<int> found;
  for (const auto& [body, own] : local_fixtures_) {
    if (kernels::overlap(own, bounds)) found.push_back(body);
  }
  return found;
}

/// Gives each part the static bodies that it may reach, and more so that it lasts. No result depends on those.
void Groups::widen_parts() {
  std::vector<Part*> lacking;
  std::vector<Order> orders;
  std::vector<kernels::Bounds> seen;
  for (const auto& part : parts_) {
    const kernels::Bounds needed = part->territory.surroundings();
    if (local_fixtures_.empty() || kernels::contains(part->seen, needed)) continue;
    part->seen = widened(needed, kernels::smallest(needed.high - needed.low));
    std::vector<int> fixtures = fixtures_in(part->seen);
    if (std::ranges::includes(part->group.members, fixtures)) continue;
    lacking.push_back(part.get());
    seen.push_back(part->seen);
    orders.push_back({clock_of(part->group.storage.host_control), part->movers, std::move(fixtures)});
  }
  if (lacking.empty()) return;
  replace(lacking, std::move(orders));
  for (std::size_t i = 0; i < lacking.size(); ++i) lacking[i]->seen = seen[i];
}

const std::vector<Group*>& Groups::begin_frame(std::span<const double> sample_times) {
  if (parts_.empty() && grouping_.clocks.size() < 2) look_at_whole();
  if (!grouping_.clocks.empty()) split();
  if (!parts_.empty()) {
    survey();
    join_parts();
    if (model_.begins_beats(kernels::regroup_frames)) look_at_parts();
    if (parts_.size() == 1) dissolve();
  }
  loads_summed_ = false;
  running_.clear();
  if (parts_.empty()) {
    running_.push_back(&whole_);
  } else {
    widen_parts();
    write_schedules();
  }
  for (const auto& part : parts_) {
    if (is_resting(part->group.storage.host_control) && !part->has_action) continue;
    part->group.storage.share(whole_.storage);
    running_.push_back(&part->group);
    gathered_ = false;
  }
  for (Group* group : running_) group->begin_frame(sample_times);
  return running_;
}

std::optional<std::pair<int, int>> Groups::trespass() const {
  const auto box_now = [](const Part& part) {
    const kernels::Whereabouts& whereabouts = part.group.storage.host_control.whereabouts;
    return whereabouts.above[0] != 0 ? box_of(whereabouts) : part.territory.box;
  };
  for (const auto& part : parts_) {
    if (kernels::contains(part->territory.fence(), box_now(*part))) continue;
    // Boxes reach a radius beyond the bodies, so a small excess misses nothing.
    const kernels::Bounds swept = widened(hull_of(part->territory.box, box_now(*part)), -model_.least_radius());
    for (const auto& other : parts_) {
      if (other != part && kernels::overlap(swept, hull_of(other->territory.box, box_now(*other))))
        return std::pair(part->movers[0], other->movers[0]);
    }
    for (const int body : fixtures_in(swept)) {
      if (!std::ranges::binary_search(part->group.members, body)) return std::pair(part->movers[0], body);
    }
  }
  return {};
}

}  // namespace clatter::world
