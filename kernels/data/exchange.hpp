// The records with which one launch moves an array into all the worlds of a batch, or out of them.
#pragma once

#include "kernels/data/actions.hpp"
#include "kernels/data/contacts.hpp"
#include "kernels/data/mechanisms.hpp"
#include "kernels/data/output.hpp"

namespace clatter::kernels {

enum class Transfer : int {
  forces,
  servos,
  joint_targets,
  joint_states,
  states,
  masses,
  frictions,
  restart,
  read_states,
  read_loads,
  read_joints
};

/// Position, velocity, effort, force, torque, and whether it is lost.
inline constexpr int joint_columns = 10;

/// The arrays of one world.
struct ExchangedWorld {
  Body* bodies;
  BodyModel* models;
  const Offset* offsets;
  Command* commands;
  ContactMaterial* materials;
  const Body* starts;
  Span* spans;
  JointTables joints;
  JointRecord* joint_records;
  const JointRecord* joint_starts;
  float step_time;
  int body_count;
  int row;  // its place along the array's first axis
};

/// Numbers by world, by body and by column.
struct Numbers {
  const void* start;
  long long strides[3];  // in elements
  int columns;
  int doubles;  // 0 for floats

  CLATTER_KERNEL double at(int world, int body, int column) const {
    const long long place = world * strides[0] + body * strides[1] + column * strides[2];
    return doubles != 0 ? static_cast<const double*>(start)[place] : static_cast<const float*>(start)[place];
  }
};

struct Exchange {
  Transfer transfer;
  int world_count = 0, width = 0;  // width: bodies or materials in each world
  int fault = 0;                   // the first element of `chosen` with a number out of range, or no_index
  const ExchangedWorld* worlds = nullptr;
  const int* chosen = nullptr;  // `width` for each world, of which those that it lacks are no_index
  Numbers given{};
  float* taken = nullptr;            // has no gaps
  vec3 max_force{0}, max_torque{0};  // of servos
};

}  // namespace clatter::kernels
