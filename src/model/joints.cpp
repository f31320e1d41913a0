// The part of the model that concerns joints: adding, editing and losing them.
#include <fmt/format.h>

#include "base/text.hpp"
#include "kernels/joints/placing.hpp"
#include "model/builders.hpp"
#include "model/checks.hpp"
#include "model/fields.hpp"
#include "model/model.hpp"

namespace clatter::model {
namespace {

using kernels::no_index;

/// Takes frames in the world to the bodies' own.
void seat_ends(kernels::JointSeat& seat, const std::array<kernels::JointEnd, 2>& ends, const BodySource& state_of) {
  for (int side = 0; side < 2; ++side) {
    seat.anchors[side] = ends.at(side).anchor;
    seat.frames[side] = ends.at(side).frame;
    if (seat.bodies[side] == no_index) continue;
    const kernels::Body body = state_of(seat.bodies[side]);
    seat.anchors[side] = kernels::rotate(kernels::reversed(body.orientation), seat.anchors[side] - body.position);
    seat.frames[side] = glm::conjugate(body.orientation) * seat.frames[side];
  }
}

/// `origins` are those of the bodies' shapes.
std::array<kernels::JointEnd, 2> ends_of(const JointDef& joint, const std::array<Vec3, 2>& origins) {
  const Vec3 axis = base::checked_direction("axis", joint.axis.value_or(Vec3(0, -1, 0)));
  const Quat frame = kernels::frame_along(axis);
  if (joint.kind == JointKind::distance)
    return {{{joint.anchor.value_or(origins[0]), frame}, {joint.second_anchor.value_or(origins[1]), frame}}};
  const Vec3 anchor = joint.anchor.value_or(origins[1]);
  if (joint.kind == JointKind::slider) return {{{anchor - axis * joint.position, frame}, {anchor, frame}}};
  if (!joint.second_axis) return {{{anchor, frame}, {anchor, kernels::turn_about(axis, joint.position) * frame}}};
  const Vec3 swung =
      kernels::rotate(kernels::reversed(frame), base::checked_direction("second_axis", *joint.second_axis));
  return {{{anchor, frame}, {anchor, frame * kernels::frame_along(swung)}}};
}

std::string excess_loops(const Joint& joint) {
  return fmt::format(
      R"({} takes its mechanism over the limit of {} closed loops and mimic joints; use fewer, or kind = "bond" for those that do not move)",
      base::quoted(joint.definition.name), limits::loops);
}

base::KeyError unknown_name(const char* key, const char* kind, const std::string& name,
                            const std::vector<std::string>& known) {
  return {key, fmt::format("there is no {} {}; {}", kind, base::quoted(name),
                           known.empty() ? "add it first" : base::suggestion(name, known))};
}

double first_target(const Motor& motor, double position) {
  return motor.target.value_or(motor.mode == MotorMode::position ? position : 0);
}

}  // namespace

int Model::body_named(const char* key, const std::string& name) const {
  if (const std::optional<BodyId> id = find(name)) return id->index;
  std::vector<std::string> known;
  for (const Entry& entry : entries_) {
    if (entry.present) known.push_back(entry.name);
  }
  throw unknown_name(key, "body", name, known);
}

int Model::joint_named(const char* key, const std::string& name) const {
  if (const std::optional<int> found = find_joint(name)) return *found;
  std::vector<std::string> known;
  known.reserve(joints_.size());
  for (const Joint& joint : joints_) known.push_back(joint.definition.name);
  throw unknown_name(key, "joint", name, known);
}

std::optional<int> Model::find_joint(const std::string& name) const {
  const auto found = joint_numbers_.find(name);
  return found != joint_numbers_.end() ? std::optional(found->second) : std::nullopt;
}

bool Model::has_whole_joint(const std::string& name) const {
  const std::optional<int> found = find_joint(name);
  return found && joints_[*found].whole;
}

void Model::check_ends(const kernels::JointSeat& seat) const {
  bool moves = false;
  for (const int body : seat.bodies) {
    if (body == no_index) continue;
    if (entries_[body].group >= 0)
      throw base::KeyError("bodies",
                           base::quoted(entries_[body].name) + " is soft, and takes no joint; name a rigid body");
    moves = moves || is_dynamic(body);
  }
  if (!moves)
    throw base::KeyError("bodies", "no force moves any of them; name a body that is neither static nor kinematic");
}

Joint Model::seated(const JointDef& definition, const BodySource& state_of) const {
  check(definition);
  Joint joint{definition, {}, frame_};
  std::string& name = joint.definition.name;
  if (has_whole_joint(name))
    throw base::KeyError("name", "there is already a joint " + base::quoted(name) + "; give each its own name");
  for (auto number = static_cast<int>(joints_.size()); name.empty() || (definition.name.empty() && find_joint(name));
       ++number)
    name = name_for("", "joint", number);
  kernels::JointSeat& seat = joint.seat;
  seat.bodies[0] = definition.bodies.size() == 2 ? body_named("bodies", definition.bodies[0]) : no_index;
  seat.bodies[1] = body_named("bodies", definition.bodies.back());
  check_ends(seat);

  const auto origin_of = [&](int body) {
    if (body == no_index) return Vec3(0);
    const kernels::Body state = state_of(body);
    return state.position -
           kernels::rotate(state.orientation * glm::conjugate(entries_[body].axes()), entries_[body].centre());
  };
  const std::array<kernels::JointEnd, 2> ends =
      ends_of(definition, {origin_of(seat.bodies[0]), origin_of(seat.bodies[1])});
  seat_ends(seat, ends, state_of);
  if (definition.kind == JointKind::distance) {
    seat.length = glm::distance(ends[0].anchor, ends[1].anchor) - definition.position;
    if (seat.length < base::ranges::length.low)
      throw base::KeyError("anchor",
                           "a distance joint needs a length; move its anchor away from its second_anchor, which is by "
                           "default the second body's position");
  }
  if (definition.mimic.empty()) return joint;

  joint.leader = joint_named("mimic", definition.mimic);
  const JointKind kind = joints_[joint.leader].definition.kind;
  if (!joints_[joint.leader].whole || (kind != JointKind::hinge && kind != JointKind::slider))
    throw base::KeyError("mimic", "name a hinge or a slider that is whole");
  return joint;
}

void Model::keep(Joint joint) {
  joint_numbers_[joint.definition.name] = static_cast<int>(joints_.size());
  jointed_.insert({joint.seat.bodies[0], joint.seat.bodies[1]});
  joints_.push_back(std::move(joint));
  joint_tables_.reset();
}

void Model::enrol(Joint joint) {
  kernels::JointRecord record{};
  record.edited = 1;
  record.follows_path = static_cast<int>(!joint.definition.motor.path.empty());
  record.position = joint.definition.position;
  record.target = first_target(joint.definition.motor, record.position);
  changes_.joints.push_back(record);
  if (written_out_ != nullptr) written_out_->joints.push_back(joint.definition);
  keep(std::move(joint));
}

void Model::check_joint_room(std::size_t count) const {
  if (joints_.size() + count > limits::joints)
    throw base::KeyError("bodies",
                         fmt::format("the world would be over the limit of {} joints; use fewer", limits::joints));
}

void Model::check_loops(std::size_t first) const {
  const int joint = first_excess_loop(joints_, [&](int body) { return is_dynamic(body); });
  if (joint == no_index) return;
  throw base::KeyError(std::cmp_greater_equal(joint, first) ? fmt::format("joint.{}.kind", joint - first) : "joint",
                       excess_loops(joints_[joint]));
}

std::string Model::add(const JointDef& definition, const BodySource& state_of) {
  check_joint_room(1);
  Joint joint = seated(definition, state_of);
  const auto is_loose = [&](int body) { return body != no_index && is_dynamic(body) && !jointed_.contains(body); };
  const bool may_close = joint.leader != no_index || std::ranges::none_of(joint.seat.bodies, is_loose);
  if (!building_ && may_close && definition.kind != JointKind::bond) {
    joints_.push_back(joint);
    const bool fits = first_excess_loop(joints_, [&](int body) { return is_dynamic(body); }) == no_index;
    joints_.pop_back();
    if (!fits) throw base::KeyError("kind", excess_loops(joint));
  }
  enrol(std::move(joint));
  return joints_.back().definition.name;
}

std::vector<std::string> Model::add(const Robot& robot) {
  const auto add_to = [&](Model& model) {
    const std::size_t first = model.changes_.added.size();
    for_each_in("bodies", robot.bodies, [&](const BodyDef& body, int /*number*/) { model.add(body); });
    std::vector<std::string> names;
    for_each_in("joints", robot.joints, [&](const JointDef& joint, int /*number*/) {
      names.push_back(model.add(joint, [&](int body) { return model.added_state(body, first); }));
    });
    return names;
  };
  if (building_) return add_to(*this);
  Model trial = *this;  // so that it fails whole
  std::vector<std::string> names = add_to(trial);
  *this = std::move(trial);
  return names;
}

kernels::Body Model::added_state(int body, std::size_t first) const {
  const auto added = std::span(changes_.added).subspan(first);
  if (const int guess = added.empty() ? -1 : body - added[0].first;
      guess >= 0 && guess < std::ssize(added) && added[guess].first == body)
    return added[guess].second;
  const auto found = std::ranges::find(added, body, &std::pair<int, kernels::Body>::first);
  if (found == added.end())
    throw base::KeyError("bodies",
                         base::quoted(entries_[body].name) + " is not a part of it; add that joint by itself");
  return found->second;
}

void Model::lose_joint(int number) {
  joints_[number].whole = false;
  joint_tables_.reset();
  changes_.mechanisms = true;
}

int Model::whole_joint_named(const std::string& name) const {
  const int number = joint_named("joint", name);
  if (!joints_[number].whole)
    throw base::KeyError("joint", base::quoted(name) + " has broken or been removed; name another");
  return number;
}

void Model::set_motor(int number, const Motor& motor, double position, kernels::JointRecord& record) {
  JointDef trial = joints_[number].definition;
  trial.motor = motor;
  check(trial);
  joints_[number].definition = std::move(trial);
  joints_[number].motor_frame = frame_;
  joint_tables_.reset();
  changes_.mechanisms = true;
  record.target = first_target(motor, position);
  record.follows_path = static_cast<int>(!motor.path.empty());
  record.edited = 1;
}

const std::shared_ptr<const JointTables>& Model::joint_tables() {
  if (!joint_tables_)
    joint_tables_ = std::make_shared<JointTables>(
        tables_of(joints_, bodies_, [&](int body) { return is_dynamic(body); }, step_rate()));
  return joint_tables_;
}

JointDef Model::definition_of(int number, const kernels::JointRecord& record,
                              std::span<const kernels::Body> bodies) const {
  const Joint& joint = joints_[number];
  JointDef now = joint.definition;
  kernels::JointReading reading{};
  kernels::read_joint(model_of(joint), bodies.data(), bodies_.data(), record.position, reading);
  now.anchor = reading.anchors[now.kind == JointKind::distance ? 0 : 1];
  if (now.axis) now.axis = reading.axis;
  if (now.kind == JointKind::distance) now.second_anchor = reading.anchors[1];
  if (now.kind == JointKind::ball) {
    now.axis = reading.axis;
    now.second_axis = kernels::first_axis(bodies[joint.seat.bodies[1]].orientation * joint.seat.frames[1]);
  } else {
    now.position = now.limits.empty() ? reading.position : std::clamp(reading.position, now.limits[0], now.limits[1]);
  }
  if (joint.leader != no_index && !joints_[joint.leader].whole)
    std::tie(now.mimic, now.ratio, now.offset) = std::tuple("", 1, 0);
  if (record.follows_path == 0 && now.motor.mode != MotorMode::off) {
    now.motor.path.clear();
    now.motor.target = record.target;
  }
  for (std::vector<double>& row : now.motor.path)
    row[0] -= static_cast<double>(frame_ - joint.motor_frame) / step_rate();
  return now;
}

}  // namespace clatter::model
