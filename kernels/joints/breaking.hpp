// The load on a joint or a bond, and when it breaks.
#pragma once

#include "kernels/data/access.hpp"

namespace clatter::kernels {

CLATTER_KERNEL bool can_break(const JointModel& model) {
  return lesser(model.break_force, model.break_torque) < runaway;
}

struct JointLoad {
  dvec3 force, torque;
};

/// What an average gains by the impulse of `time`.
CLATTER_KERNEL dvec3 gain_of(const dvec3& average, const dvec3& impulse, double time, double h) {
  return (impulse - average * time) * (1 / greater<double>(breaking_time, h));
}

/// The square of the load's share of the strength.
CLATTER_KERNEL double overload_of(const JointModel& model, const JointLoad& load) {
  return greater(glm::dot(load.force, load.force) / square(model.break_force),
                 glm::dot(load.torque, load.torque) / square(model.break_torque));
}

CLATTER_KERNEL void add_load(JointRecord& record, const JointLoad& impulse, double time, double h) {
  record.force += gain_of(record.force, impulse.force, time, h);
  record.torque += gain_of(record.torque, impulse.torque, time, h);
  record.impulse += impulse.force;
  record.angular_impulse += impulse.torque;
  record.time += time;
}

/// Its bodies may touch from now on, so the collision step ends and the next one looks for pairs.
CLATTER_KERNEL void break_joint(Access<Control> s, JointRecord& record, double time) {
  record.status = JointStatus::broken;
  record.broken_at = time;
  atomic_store(s.control().joints_lost, 1);
  atomic_store(s.control().rebuild, 1);
  atomic_store(s.control().margin_exceeded, 1);
}

/// In frames.
CLATTER_KERNEL double time_of(Access<> s, const SubstepParams& params, int substep) {
  return s.group().frame + static_cast<double>(substep) / params.substeps;
}

}  // namespace clatter::kernels
