// The calls of a World that concern joints.
#include <fmt/format.h>

#include <algorithm>

#include "base/checks.hpp"
#include "kernels/joints/placing.hpp"
#include "world/engine.hpp"

namespace clatter {
namespace {

void check_one_each(const char* key, std::span<const double> numbers, std::span<const std::string> joints) {
  if (numbers.size() != joints.size())
    throw base::KeyError(
        key, fmt::format("there are {}; give one for each of the {} joints", numbers.size(), joints.size()));
}

}  // namespace

std::string World::add(const JointDef& joint) {
  engine_->flush();
  return engine_->model.add(joint,
                            [&](int body) { return engine_->storage.arrays.at(engine_->storage.state.bodies, body); });
}

std::vector<std::string> World::add(const GlueDef& glue) {
  engine_->flush();
  const std::vector<kernels::Body> bodies = engine_->storage.read_bodies();
  return engine_->model.add(glue, [&](int body) { return bodies[body]; });
}

std::vector<std::string> World::add(const Robot& robot) { return engine_->model.add(robot); }

void World::remove_joint(const std::string& name) {
  const int number = engine_->model.whole_joint_named(name);
  engine_->flush();
  world::Storage& storage = engine_->storage;
  kernels::JointRecord record = storage.arrays.at(storage.state.joints, number);
  record.status = kernels::JointStatus::gone;
  record.edited = storage.host_control.rebuild = 1;
  storage.arrays.set(storage.state.joints, number, record);
  engine_->model.lose_joint(number);
}

void World::set_motor(const std::string& joint, const Motor& motor) {
  const int number = engine_->model.whole_joint_named(joint);
  const double position = joint_states({&joint, 1})[0].position;
  kernels::JointRecord record = engine_->storage.arrays.at(engine_->storage.state.joints, number);
  engine_->model.set_motor(number, motor, position, record);
  engine_->storage.arrays.set(engine_->storage.state.joints, number, record);
}

void World::set_joint_targets(std::span<const std::string> joints, std::span<const double> targets) {
  check_one_each("targets", targets, joints);
  engine_->exchanger.set_joint_targets({{{engine_.get(), 0}}, joints}, {targets.data(), {1, joints.size(), 1}});
}

void World::set_joint_states(std::span<const std::string> joints, std::span<const double> positions,
                             std::span<const double> velocities) {
  check_one_each("positions", positions, joints);
  if (!velocities.empty()) check_one_each("velocities", velocities, joints);
  std::vector<double> rows;
  for (std::size_t i = 0; i < joints.size(); ++i)
    rows.insert(rows.end(), {positions[i], velocities.empty() ? 0 : velocities[i]});
  engine_->exchanger.set_joint_states({{{engine_.get(), 0}}, joints}, {rows.data(), {1, joints.size(), 2}});
}

std::vector<std::string> World::joint_names() const {
  std::vector<std::string> names;
  for (const model::Joint& joint : engine_->model.joints()) {
    if (joint.whole) names.push_back(joint.definition.name);
  }
  return names;
}

std::vector<JointState> World::joint_states(std::span<const std::string> joints) const {
  engine_->flush();
  const model::Model& model = engine_->model;
  const std::vector<kernels::Body> bodies = engine_->storage.read_bodies();
  const std::vector<kernels::JointRecord> records = engine_->storage.read_joints();
  std::vector<JointState> states;
  states.reserve(joints.size());
  for (const std::string& name : joints) {
    const int number = model.joint_named("joints", name);
    const model::Joint& joint = model.joints()[number];
    constexpr Vec3 nowhere(std::numeric_limits<double>::quiet_NaN());
    kernels::JointReading now{records[number].position, 0, {nowhere, nowhere}, nowhere};
    if (joint.whole)
      kernels::read_joint(model::model_of(joint), bodies.data(), model.bodies().data(), now.position, now);
    const kernels::JointMeans means(records[number]);
    states.push_back({name, now.position, now.velocity, means.effort, means.force, means.torque, now.anchors[1],
                      now.axis, !joint.whole});
  }
  return states;
}

std::vector<Break> World::breaks() const {
  const std::vector<kernels::JointRecord> records = engine_->storage.read_joints();
  std::vector<Break> all;
  for (std::size_t i = 0; i < records.size(); ++i) {
    if (records[i].status != kernels::JointStatus::broken) continue;
    all.push_back({records[i].broken_at * step_time(), engine_->model.joints()[i].definition.name,
                   glm::length(records[i].force), glm::length(records[i].torque)});
  }
  std::ranges::stable_sort(all, {}, &Break::time);
  return all;
}

}  // namespace clatter
