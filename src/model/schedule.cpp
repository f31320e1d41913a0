// The part of the model that concerns time: actions, removals, and the end of a frame.
#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "kernels/solver/actuators.hpp"
#include "model/checks.hpp"
#include "model/model.hpp"

namespace clatter::model {

using kernels::Action;
using kernels::ActionKind;

void Model::add(const EventDef& event) {
  check(event);
  const std::optional<BodyId> id = find(event.body);
  if (!id) {
    std::vector<std::string> known;
    for (const Entry& entry : entries_) {
      if (entry.present && entry.moves) known.push_back(entry.name);
    }
    throw base::KeyError("body", "there is no body " + base::quoted(event.body) + "; " +
                                     (known.empty() ? "add it first" : base::suggestion(event.body, known)));
  }
  const double start = event.time * step_rate();
  if (const auto* pull = std::get_if<Pull>(&event.action)) {
    schedule(id->index, start, *pull);
  } else if (const auto* force = std::get_if<Force>(&event.action)) {
    schedule(id->index, start, *force, glm::vec3(0));
  } else if (const auto* torque = std::get_if<Torque>(&event.action)) {
    schedule(id->index, start, *torque);
  } else if (const auto* servo = std::get_if<Servo>(&event.action)) {
    schedule(id->index, start, *servo);
  } else {
    actions_.push_back({start, std::numeric_limits<double>::infinity(), id->index, ActionKind::remove, {}, {}, 0, 0});
    changes_.actions = true;
  }
}

void Model::check_moves(int index) const {
  if (!entries_[index].moves)
    throw base::KeyError("body",
                         base::quoted(entries_[index].name) + " is static, so nothing can move it; name another body");
  if (!is_dynamic(index))
    throw base::KeyError("body",
                         base::quoted(entries_[index].name) + " is kinematic, so no force moves it; give it a path");
}

void Model::schedule(int index, double start, const Pull& pull) {
  check(pull);
  check_moves(index);
  const auto max_force = static_cast<float>(std::min<double>(pull.max_force, std::numeric_limits<float>::max()));
  actions_.push_back(
      {start, start + pull.duration * step_rate(), index, ActionKind::pull, pull.velocity, {}, max_force, 0});
  changes_.actions = true;
}

void Model::schedule(int index, double start, const Force& force, const glm::vec3& point) {
  check(force);
  check_moves(index);
  actions_.push_back({start, start + force.duration * step_rate(), index, ActionKind::force, force.force, point, 0, 0});
  changes_.actions = true;
}

void Model::schedule(int index, double start, const Grip& grip) {
  check(grip);
  check_moves(index);
  actions_.push_back({start, start + grip.duration * step_rate(), index, ActionKind::grip, grip.velocity, grip.point,
                      static_cast<float>(grip.max_force), 0, grip.angular_velocity,
                      static_cast<float>(grip.max_torque)});
  changes_.actions = true;
}

void Model::schedule(int index, double start, const Torque& torque) {
  check(torque);
  check_moves(index);
  if (entries_[index].group >= 0)
    throw base::KeyError("body",
                         base::quoted(entries_[index].name) + " is soft, and takes no torque; name a rigid body");
  actions_.push_back(
      {start, start + torque.duration * step_rate(), index, ActionKind::torque, torque.torque, {}, 0, 0});
  changes_.actions = true;
}

void Model::schedule(int index, double start, const Servo& servo) {
  check(servo);
  constexpr double no_limit = 1e30;
  schedule(index, start, Grip{Vec3(0), servo.velocity, servo.angular_velocity, no_limit, no_limit, servo.duration});
  actions_.back().axis_force = glm::min(servo.max_force, no_limit);
  actions_.back().axis_torque = glm::min(servo.max_torque, no_limit);
}

int Model::add_route(int index, Route route) {
  route.track.body = index;
  auto place = std::ranges::find_if(routes_, [](const Route& other) { return !other.in_use; });
  if (place == routes_.end()) place = routes_.emplace(place);
  *place = std::move(route);
  changes_.tracks = true;
  return static_cast<int>(place - routes_.begin());
}

void Model::follow(const BodyState& body, const Path& path) {
  const kernels::BodyModel& model = bodies_[body.id.index];
  if (model.track == kernels::no_index)
    throw base::KeyError("body",
                         base::quoted(entries_[body.id.index].name) + " is not kinematic; drive it with a servo");
  if (!path.waypoints.empty() && path.waypoints[0].time <= 0)
    throw base::KeyError("path", "it starts where the body is now; give its first waypoint a time above 0");
  routes_[model.track].follow(path, {static_cast<double>(frame_), body.position, body.orientation}, model.radius,
                              step_rate());
  changes_.tracks = true;
}

void Model::release(int index) {
  std::erase_if(actions_, [&](const Action& action) {
    return action.body == index && action.kind != ActionKind::remove &&
           kernels::has_come(action.start, static_cast<double>(frame_));
  });
  changes_.actions = true;
}

/// The body's index is not given out again until the next step is over. Until then the device's pairs refer to it, and
/// samples of that step need its name.
void Model::retire(int index) {
  entries_[index].present = false;
  names_.erase(entries_[index].name);
  free_.emplace_back(frame_ + 1, index);
  if (bodies_[index].track != kernels::no_index) routes_[bodies_[index].track].in_use = false;
  for (int i = 0; std::cmp_less(i, joints_.size()); ++i) {
    if (joints_[i].whole && std::ranges::count(joints_[i].seat.bodies, index) > 0) lose_joint(i);
  }
  if (std::erase(planes_, index) > 0) changes_.tables = true;
  changes_.actions = true;
}

void Model::remove(int index) {
  retire(index);
  changes_.removed.push_back(index);
}

bool Model::removal_is_due() const {
  return std::ranges::any_of(actions_, [&](const Action& action) {
    return action.kind == ActionKind::remove && action.start < static_cast<double>(frame_ + 1);
  });
}

void Model::end_frame(const std::vector<kernels::Body>& bodies) {
  ++frame_;
  for (int index = 0; std::cmp_less(index, bodies.size()); ++index) {
    if (!entries_[index].present || bodies[index].mode != kernels::BodyMode::removed) continue;
    if (bodies[index].group != kernels::no_index)
      pocketed_.push_back({static_cast<double>(frame_) / step_rate(), entries_[index].name,
                           fixtures_.pockets[bodies[index].group].name});
    retire(index);
  }
  const auto over = [&](const Action& action) {
    return !entries_[action.body].present || kernels::has_come(action.end, static_cast<double>(frame_));
  };
  if (std::erase_if(actions_, over) > 0) changes_.actions = true;
}

void Model::rewind(const std::vector<Action>& actions, std::size_t warnings) {
  frame_ = 0;
  changes_.actions = changes_.actions || !actions_.empty() || !actions.empty();
  actions_ = actions;
  warnings_.resize(warnings);
}

Changes Model::take_changes() {
  if (changes_.actions) {
    std::ranges::stable_sort(actions_, {}, [](const Action& action) { return std::pair(action.body, action.start); });
  }
  changes_.grains = grains_.take_new();
  return std::exchange(changes_, {.added = {}, .removed = {}, .tables = false, .actions = false, .tracks = false});
}

}  // namespace clatter::model
