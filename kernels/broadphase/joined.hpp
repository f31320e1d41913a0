// Finds the joints of a body.
#pragma once

#include "kernels/data/access.hpp"

namespace clatter::kernels {

/// Calls visit(joint, side) for those that are whole.
template <class Visit>
CLATTER_KERNEL void for_joints_of(Access<const Joints> s, const JoinedBody& joined, const Visit& visit) {
  for (int i = joined.first; i < joined.last; ++i) {
    const int end = s.model().joints.ends[i];
    if (s.joints()[end / 2].status == JointStatus::whole) visit(end / 2, end % 2);
  }
}

template <class Visit>
CLATTER_KERNEL void for_joints_of(Access<const Joints> s, int body, const Visit& visit) {
  const JointTables& tables = s.model().joints;
  const int place = partition_point(tables.joined_count, [&](int k) { return tables.joined[k].body < body; });
  if (place < tables.joined_count && tables.joined[place].body == body) for_joints_of(s, tables.joined[place], visit);
}

/// Whether a joint between them keeps them from colliding. One of them must be dynamic.
CLATTER_KERNEL bool are_joined(Access<const Bodies, const Joints> s, int a, int b) {
  const int body = s.dynamic(a) ? a : b;
  bool joined = false;
  for_joints_of(s, body, [&](int joint, int side) {
    const JointModel& model = s.model().joints.joints[joint];
    joined = joined || (model.collide == 0 && model.seat.bodies[1 - side] == a + b - body);
  });
  return joined;
}

}  // namespace clatter::kernels
