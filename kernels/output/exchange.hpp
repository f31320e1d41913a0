// The stage `arrays`: moves rows of numbers into the worlds of a batch, or out of them.
#pragma once

#include <limits>

#include "clatter/drawing.hpp"
#include "kernels/data/access.hpp"
#include "kernels/joints/placing.hpp"

namespace clatter::kernels {

CLATTER_KERNEL StateRow state_row_of(const Body& body, const BodyModel& model, const Offset& offset,
                                     const dvec3& origin, float step_time) {
  if (body.mode == BodyMode::removed) return {};
  const Sample now = sample_of(body, model);
  const dquat q = now.orientation * glm::conjugate(offset.axes);
  return {now.position - origin - rotate(q, offset.centre), vec4(q.w, q.x, q.y, q.z), now.velocity,
          now.angular_velocity, contact_load(now, model, step_time)[0]};
}

/// One body's or material's part of the array.
class ExchangedRow {
 public:
  CLATTER_KERNEL ExchangedRow(const Exchange& exchange, int element)
      : exchange_(exchange),
        world_(exchange.worlds[element / exchange.width]),
        place_(element % exchange.width),
        index_(exchange.chosen[element]) {}

  /// The limits are those of a scene.
  CLATTER_KERNEL bool is_in_range() const {
    if (index_ == no_index || exchange_.transfer > Transfer::states) return true;  // the host has seen those
    const bool state = exchange_.transfer == Transfer::states;
    const bool speeds = state || exchange_.transfer == Transfer::servos || exchange_.transfer == Transfer::joint_states;
    bool good = !state || glm::dot(orientation(), orientation()) > negligible_square;
    for (int k = 0; k < lesser(exchange_.given.columns, state_columns); ++k) {
      const double most = speeds ? most_given_speed : unlimited;
      good = good && magnitude(number(k)) <= (state && k < 7 ? most_given_coordinate : most);
    }
    return good;
  }

  CLATTER_KERNEL void write() const {
    if (index_ == no_index) return;
    if (exchange_.transfer == Transfer::forces) {
      world_.commands[index_].force = vector(0);
      world_.commands[index_].torque = exchange_.given.columns > 3 ? vector(3) : dvec3(0);
    } else if (exchange_.transfer == Transfer::servos) {
      Command& command = world_.commands[index_];
      command = {command.force, command.torque, vector(0), vector(3), exchange_.max_force, exchange_.max_torque};
    } else if (exchange_.transfer == Transfer::joint_targets) {
      JointRecord& record = world_.joint_records[index_];
      record.edited = greater(record.edited, static_cast<int>(record.target != number(0) || record.follows_path != 0));
      record.target = number(0);
      record.follows_path = 0;
    } else if (exchange_.transfer == Transfer::joint_states) {
      place_joint({world_.joints, world_.joint_records, world_.bodies, world_.models}, index_, number(0),
                  exchange_.given.columns > 1 ? number(1) : 0);
    } else if (exchange_.transfer == Transfer::states) {
      place_body();
    } else if (exchange_.transfer == Transfer::masses) {
      world_.models[index_].mass = static_cast<float>(number(0));
      world_.models[index_].moment = static_cast<float>(number(1));
      retune(index_);
    } else {
      world_.materials[index_].friction = static_cast<float>(number(0));
    }
  }

  CLATTER_KERNEL void read() const {
    const bool states = exchange_.transfer == Transfer::read_states;
    const bool joints = exchange_.transfer == Transfer::read_joints;
    const int columns = states ? static_cast<int>(sizeof(StateRow) / sizeof(float)) : select(joints, joint_columns, 6);
    float* const row = exchange_.taken + (static_cast<long long>(world_.row) * exchange_.width + place_) * columns;
    if (index_ == no_index) {
      for (int k = 0; k < columns; ++k) row[k] = std::numeric_limits<float>::quiet_NaN();
    } else if (joints) {
      read_joint_row(row);
    } else if (states) {
      *reinterpret_cast<StateRow*>(row) = state_row_of(world_.bodies[index_], world_.models[index_],
                                                       world_.offsets[index_], dvec3(0), world_.step_time);
    } else {
      const std::array<dvec3, 2> load = contact_load(world_.bodies[index_], world_.models[index_], world_.step_time);
      reinterpret_cast<vec3*>(row)[0] = load[0];
      reinterpret_cast<vec3*>(row)[1] = load[1];
    }
  }

 private:
  static constexpr int state_columns = 13;

  CLATTER_KERNEL double number(int column) const { return exchange_.given.at(world_.row, place_, column); }

  CLATTER_KERNEL dvec3 vector(int first) const { return {number(first), number(first + 1), number(first + 2)}; }
  CLATTER_KERNEL dquat orientation() const { return {number(3), vector(4)}; }

  CLATTER_KERNEL void read_joint_row(float* row) const {
    const JointRecord& record = world_.joint_records[index_];
    JointReading now{.position = record.position, .velocity = 0, .anchors = {}, .axis = {}};
    if (record.status == JointStatus::whole)
      read_joint(world_.joints.joints[index_], world_.bodies, world_.models, record.position, now);
    const JointMeans means(record);
    reinterpret_cast<vec3*>(row)[0] = vec3(now.position, now.velocity, means.effort);
    reinterpret_cast<vec3*>(row)[1] = means.force;
    reinterpret_cast<vec3*>(row)[2] = means.torque;
    row[joint_columns - 1] = static_cast<float>(record.status != JointStatus::whole);
  }

  CLATTER_KERNEL void retune(int body) const {
    world_.bodies[body].edited = greater<int>(world_.bodies[body].edited, retuned);
  }

  /// It starts afresh, as a body that has just been added.
  CLATTER_KERNEL void place_body() const {
    const Offset& offset = world_.offsets[index_];
    const dquat turn = normalized(orientation());
    Body body{};
    body.position = vector(0) + rotate(turn, offset.centre);
    body.orientation = normalized(turn * offset.axes);
    body.velocity = vector(7);
    body.angular_momentum =
        rotate(body.orientation, rotate(reversed(body.orientation), vector(10)) * dvec3(world_.models[index_].inertia));
    body.woken = world_.bodies[index_].woken;
    body.edited = displaced;
    world_.bodies[index_] = body;
  }

  const Exchange& exchange_;
  const ExchangedWorld& world_;
  int place_, index_;
};

/// For the transfers that go through all of a world's bodies.
CLATTER_KERNEL void visit_whole(const Exchange& exchange, int number, int body) {
  const ExchangedWorld& world = exchange.worlds[number];
  if (exchange.transfer == Transfer::restart) {
    world.bodies[body] = world.starts[body];
    world.spans[body] = {0, 0};
    if (world.commands != nullptr) world.commands[body] = {};
    return;
  }
  for (int k = 0; k < exchange.width; ++k) {
    if (exchange.chosen[number * exchange.width + k] == world.models[body].material)
      world.bodies[body].edited = greater<int>(world.bodies[body].edited, retuned);
  }
}

/// It writes nothing if any number is out of range.
struct ExchangeRows {
  static constexpr const char* label = "arrays";

  template <class Team>
  CLATTER_KERNEL static void run(Team& team, Access<Output> s) {
    Exchange& exchange = s.output().exchange[0];
    const int count = exchange.world_count * exchange.width;
    if (exchange.transfer >= Transfer::read_states) {
      team.for_each(count, [&](int i) { ExchangedRow(exchange, i).read(); });
      return;
    }
    team.for_each(count, [&](int i) {
      if (!ExchangedRow(exchange, i).is_in_range()) atomic_min(exchange.fault, i);
    });
    if (team.read(exchange.fault) != no_index) return;
    // A joint moves the bodies of others, so one thread takes all those of a world.
    const int run = exchange.transfer == Transfer::joint_states ? greater(exchange.width, 1) : 1;
    team.for_each(count / run, [&](int i) {
      for (int k = 0; k < run; ++k) ExchangedRow(exchange, i * run + k).write();
    });
    if (exchange.transfer != Transfer::frictions && exchange.transfer != Transfer::restart) return;
    team.for_each(exchange.world_count, [&](int number) {
      for (int body = 0; body < exchange.worlds[number].body_count; ++body) visit_whole(exchange, number, body);
      const ExchangedWorld& world = exchange.worlds[number];
      for (int k = 0; exchange.transfer == Transfer::restart && k < world.joints.count; ++k)
        world.joint_records[k] = world.joint_starts[k];
    });
  }
};

}  // namespace clatter::kernels
