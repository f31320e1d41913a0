// The checks on joints, motors and glue that need no world.
#include <fmt/format.h>

#include <cmath>

#include "model/fields.hpp"
#include "model/joinery.hpp"

namespace clatter::model {
namespace {

void check_motor_path(const Motor& motor) {
  if (motor.path.size() > limits::waypoints)
    throw base::KeyError("path", fmt::format("it is over the limit of {} rows; use fewer", limits::waypoints));
  for (std::size_t i = 0; i < motor.path.size(); ++i) {
    const std::string key = fmt::format("path.{}", i);
    if (motor.path[i].size() != 2) throw base::KeyError(key, "give a time and a target, such as [1, 0.5]");
    base::check_range(key, motor.path[i][0], {-base::ranges::seconds.high, base::ranges::seconds.high, " s"});
    base::check_range(key, motor.path[i][1], base::target_range);
    if (i > 0 && !(motor.path[i][0] > motor.path[i - 1][0]))
      throw base::KeyError(key, "each row must come later than the one before it");
  }
  if (!motor.path.empty() && motor.target)
    throw base::KeyError("target", "the path gives the targets; leave one of the two out");
}

void check_joint_limits(const JointDef& joint) {
  if (joint.limits.empty()) return;
  if (joint.limits.size() != 2 || std::isnan(joint.limits[0]) || std::isnan(joint.limits[1]))
    throw base::KeyError("limits",
                         "give the lowest coordinate and the highest, such as [-1, 1]; either may be -inf or inf");
  const double low = joint.limits[0];
  const double high = joint.limits[1];
  if (low > high) throw base::KeyError("limits", fmt::format("they are in the wrong order; write [{}, {}]", high, low));
  if (joint.position < low || joint.position > high) {
    throw base::KeyError(
        "limits",
        fmt::format(
            "the joint starts at {}, which is outside them; count them from the start, or give the joint its position",
            joint.position));
  }
  if (joint.kind == JointKind::ball && (low != 0 || !(high > 0) || high >= std::numbers::pi))
    throw base::KeyError("limits",
                         "a ball joint has a cone about its axis; give [0, its half angle], in radians and under pi");
}

/// Refuses the keys that mean nothing for its kind.
void check_joint_keys(const JointDef& joint) {
  const auto forbid = [&](const char* key, bool given, const char* remedy = "leave it out") {
    if (given)
      throw base::KeyError(key, fmt::format("this means nothing for a joint of kind \"{}\"; {}",
                                            words_for(joint.kind).at(static_cast<std::size_t>(joint.kind)), remedy));
  };
  const bool rigid = joint.kind == JointKind::fixed || joint.kind == JointKind::bond;
  const bool ball = joint.kind == JointKind::ball;
  forbid("limits", rigid && !joint.limits.empty());
  forbid("stiffness", rigid && joint.stiffness > 0);
  forbid("damping", rigid && joint.damping > 0);
  forbid("friction", rigid && joint.friction > 0);
  forbid("position", (rigid || ball) && joint.position != 0);
  forbid("rest", (rigid || ball) && joint.rest != 0);
  forbid("motor", (rigid || ball) && joint.motor.mode != MotorMode::off, "use hinges");
  forbid("mimic", joint.kind != JointKind::hinge && joint.kind != JointKind::slider && !joint.mimic.empty());
  forbid("second_anchor", joint.kind != JointKind::distance && joint.second_anchor);
  forbid("second_axis", !ball && joint.second_axis);
  if (joint.mimic.empty() && (joint.ratio != 1 || joint.offset != 0))
    throw base::KeyError(joint.ratio != 1 ? "ratio" : "offset", "it needs a joint to mimic; add mimic = \"NAME\"");
}

}  // namespace

void check_bound(const char* key, double value) {
  constexpr double least = 1e-30;
  if (!(value >= least))
    throw base::KeyError(key, fmt::format("{} is out of range; give a number above 0, or inf for no limit", value));
}

void check(const Motor& motor) {
  base::check_fields(motor);
  if (motor.max_force != 0) check_bound("max_force", motor.max_force);
  check_bound("max_speed", motor.max_speed);
  check_motor_path(motor);
  if (motor.mode == MotorMode::off && (motor.target || !motor.path.empty()))
    throw base::KeyError("mode", R"(a motor with a target needs one; give "position", "velocity" or "torque")");
  if (motor.stiffness > 0 && motor.mode != MotorMode::position)
    throw base::KeyError("stiffness", "only a position motor has one; leave it out");
  if (motor.damping > 0 && motor.mode == MotorMode::torque)
    throw base::KeyError("damping", "a torque motor has none; give it to the joint");
}

void check(const JointDef& joint) {
  base::check_fields(joint);
  if (joint.bodies.empty() || joint.bodies.size() > 2)
    throw base::KeyError("bodies",
                         R"(give two names, such as ["frame", "door"], or one to join that body to the world)");
  if (joint.bodies.size() == 2 && joint.bodies[0] == joint.bodies[1])
    throw base::KeyError(
        "bodies", "a body cannot be joined to itself; name another, or give its name once to join it to the world");
  const bool cone = joint.kind == JointKind::ball && (!joint.limits.empty() || joint.second_axis);
  if (!joint.axis && (joint.kind == JointKind::hinge || joint.kind == JointKind::slider || cone))
    throw base::KeyError("axis", "it is missing; add a line such as axis = [0, 0, 1]");
  if (joint.axis) base::checked_direction("axis", *joint.axis);
  if (joint.second_axis) base::checked_direction("second_axis", *joint.second_axis);
  if (joint.kind == JointKind::distance && joint.bodies.size() == 1 && !joint.anchor)
    throw base::KeyError("anchor", "it is missing; give the point of the world that the body hangs from");
  check_joint_keys(joint);
  check_joint_limits(joint);
  check_bound("break_force", joint.break_force);
  check_bound("break_torque", joint.break_torque);
  base::under([] { return std::string("motor"); }, [&] { check(joint.motor); });
}

void check(const GlueDef& glue) {
  base::check_fields(glue);
  check_bound("strength", glue.strength);
  if (glue.bodies.empty())
    throw base::KeyError("bodies", R"(give the names of the bodies, such as ["brick-*", "floor"])");
}

}  // namespace clatter::model
