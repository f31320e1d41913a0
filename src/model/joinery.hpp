// The host's register of joints. It only grows, so a joint keeps its number after it is lost.
#pragma once

#include <functional>
#include <span>
#include <unordered_map>

#include "clatter/joints.hpp"
#include "kernels/data/bodies.hpp"
#include "kernels/data/mechanisms.hpp"

namespace clatter::model {

struct Joint {
  JointDef definition;  // with its name. The seat stands in for its points and directions
  kernels::JointSeat seat;
  long long motor_frame = 0;       // in which its motor was given
  int leader = kernels::no_index;  // that it mimics
  bool whole = true;
};

/// What kernels::JointTables points to, and the room that the substep loop needs.
struct JointTables {
  std::vector<kernels::JointModel> joints;
  std::vector<kernels::Knot> knots;
  std::vector<kernels::Mechanism> mechanisms;
  std::vector<kernels::Link> links;
  std::vector<kernels::Coupling> couplings;
  std::vector<kernels::Mimic> mimics;
  std::vector<int> bonds, ends;
  std::vector<kernels::JoinedBody> joined;
  int rows = 0;
  long long entries = 0;
};

/// The state of a body, by its index.
using BodySource = std::function<kernels::Body(int)>;

// In joint_checks.cpp.
void check(const Motor& motor);
void check(const JointDef& joint);
void check(const GlueDef& glue);
/// Of a force, a speed or a strength: above zero, and perhaps infinite.
void check_bound(const char* key, double value);

/// But for what follows from the other joints.
kernels::JointModel model_of(const Joint& joint);

/// In mechanisms.cpp. It depends on nothing but its arguments, so a resumed run has the same trees. `dynamic` says
/// whether forces move a body.
JointTables tables_of(std::span<const Joint> joints, std::span<const kernels::BodyModel> bodies,
                      const std::function<bool(int)>& dynamic, int step_rate);

/// The joint that takes its mechanism over the limit of loops, or no_index.
int first_excess_loop(std::span<const Joint> joints, const std::function<bool(int)>& dynamic);

}  // namespace clatter::model
