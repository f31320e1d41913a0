// Sorts the joints into mechanisms, and finds a spanning tree of each.
#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "clatter/limits.hpp"
#include "kernels/core/tolerances.hpp"
#include "model/joinery.hpp"

namespace clatter::model {
namespace {

using kernels::no_index;
using IsDynamic = std::function<bool(int)>;

bool is_exact(const Joint& joint) { return joint.whole && joint.definition.kind != JointKind::bond; }

/// Sets of dynamic bodies.
class Unions {
 public:
  int root_of(int body) {
    while (parents_.try_emplace(body, body).first->second != body) body = parents_[body] = parents_[parents_[body]];
    return body;
  }

  /// Returns the root of the two.
  int unite(int one, int other) {
    const int low = std::min(root_of(one), root_of(other));
    return parents_[root_of(one)] = parents_[root_of(other)] = low;
  }

 private:
  std::unordered_map<int, int> parents_;
};

/// Its two bodies, of which one stands for both if the other does not yield.
std::pair<int, int> movers_of(const Joint& joint, const IsDynamic& dynamic) {
  const int first = joint.seat.bodies[0];
  const int second = joint.seat.bodies[1];
  const bool first_moves = first != no_index && dynamic(first);
  return {first_moves ? first : second, dynamic(second) ? second : first};
}

bool follows(const Joint& joint, std::span<const Joint> joints) {
  return joint.leader != no_index && joints[joint.leader].whole;
}

/// The joints of each mechanism, by its lowest body.
std::map<int, std::vector<int>> mechanisms_in(std::span<const Joint> joints, const IsDynamic& dynamic) {
  Unions sets;
  for (const Joint& joint : joints) {
    if (!is_exact(joint)) continue;
    const auto [one, other] = movers_of(joint, dynamic);
    sets.unite(one, other);
    if (follows(joint, joints)) sets.unite(one, movers_of(joints[joint.leader], dynamic).first);
  }
  std::map<int, std::vector<int>> mechanisms;
  for (int i = 0; std::cmp_less(i, joints.size()); ++i) {
    if (is_exact(joints[i])) mechanisms[sets.root_of(movers_of(joints[i], dynamic).first)].push_back(i);
  }
  return mechanisms;
}

/// Whether each joint closes a loop. The earlier ones make the tree, and all that does not yield is one body of it.
class LoopFinder {
 public:
  explicit LoopFinder(const IsDynamic& dynamic) : dynamic_(dynamic) {}

  bool closes_loop(const Joint& joint) {
    const auto [one, other] = movers_of(joint, dynamic_);
    const int far = one != other ? other : -1;
    if (sets_.root_of(one) == sets_.root_of(far)) return true;
    sets_.unite(one, far);
    return false;
  }

 private:
  const IsDynamic& dynamic_;
  Unions sets_;
};

/// Appends one mechanism to the tables.
class TreeGrower {
 public:
  TreeGrower(std::span<const Joint> joints, const IsDynamic& dynamic, JointTables& tables)
      : joints_(joints), dynamic_(dynamic), tables_(tables) {}

  void grow(const std::vector<int>& members) && {
    shape_.first_link = static_cast<int>(tables_.links.size());
    shape_.first_coupling = static_cast<int>(tables_.couplings.size());
    shape_.first_mimic = static_cast<int>(tables_.mimics.size());
    add_link(no_index, 0);
    std::vector<int> loops;
    LoopFinder finder(dynamic_);
    for (const int joint : members) {
      const bool loop = finder.closes_loop(joints_[joint]);
      if (loop) loops.push_back(joint);
      for (const int body : joints_[joint].seat.bodies) {
        if (!loop) branches_[body].push_back(joint);
        if (!link_of_.contains(body) && !dynamic_(body)) add_link(body, 0);
      }
    }
    shape_.grounds = shape_.links;
    for (int ground = 0; ground < shape_.grounds; ++ground) descend(ground);
    for (const auto& [body, joints] : branches_) {
      if (link_of_.contains(body)) continue;
      const int root = add_link(body, 0);
      tables_.couplings.push_back({no_index, {0, root}, 6 * shape_.couplings++});
      descend(root);
    }
    shape_.tree_rows = 6 * shape_.couplings;
    for (const int joint : loops) add_coupling(joint);
    finish(members, static_cast<int>(loops.size()));
  }

 private:
  kernels::Link& link(int number) { return tables_.links[shape_.first_link + number]; }

  int add_link(int body, int parent) {
    tables_.links.push_back({body, parent, shape_.links + 1});
    return link_of_[body] = shape_.links++;
  }

  void add_coupling(int joint) {
    const int first = joints_[joint].seat.bodies[0];
    const int second = joints_[joint].seat.bodies[1];
    tables_.joints[joint].mechanism = static_cast<int>(tables_.mechanisms.size());
    tables_.joints[joint].coupling = shape_.couplings;
    tables_.couplings.push_back({joint, {link_of_.at(first), link_of_.at(second)}, 6 * shape_.couplings++});
  }

  /// Depth first, with a stack of its own, since a chain may be long.
  void descend(int root) {
    std::vector<std::pair<int, std::size_t>> stack{{root, 0}};
    while (!stack.empty()) {
      const auto [parent, next] = stack.back();
      const int body = link(parent).body;
      if (++stack.back().second > branches_[body].size()) {
        link(parent).end = shape_.links;
        stack.pop_back();
        continue;
      }
      const int joint = branches_[body][next];
      const int other = joints_[joint].seat.bodies[joints_[joint].seat.bodies[0] == body ? 1 : 0];
      if (link_of_.contains(other)) continue;
      stack.emplace_back(add_link(other, parent), 0);
      add_coupling(joint);
    }
  }

  void finish(const std::vector<int>& members, int loops) {
    for (const int number : members) {
      const Joint& joint = joints_[number];
      if (!follows(joint, joints_)) continue;
      tables_.mimics.push_back({tables_.joints[number].coupling, tables_.joints[joint.leader].coupling,
                                joint.definition.ratio, joint.definition.offset});
      ++shape_.mimics;
    }
    shape_.most_loop_rows =
        6 * loops + shape_.mimics + kernels::hand_rows * std::min(shape_.links - shape_.grounds, kernels::most_hands);
    shape_.first_row = std::exchange(tables_.rows, tables_.rows + shape_.tree_rows + shape_.most_loop_rows);
    shape_.first_entry =
        std::exchange(tables_.entries, tables_.entries + kernels::square<long long>(shape_.most_loop_rows));
    tables_.mechanisms.push_back(shape_);
  }

  std::span<const Joint> joints_;
  const IsDynamic& dynamic_;
  JointTables& tables_;
  kernels::Mechanism shape_{};
  std::map<int, std::vector<int>> branches_;  // the joints of the tree, by body
  std::unordered_map<int, int> link_of_;
};

void list_ends(std::span<const Joint> joints, const IsDynamic& dynamic, JointTables& tables) {
  std::vector<std::pair<int, int>> ends;
  for (int i = 0; std::cmp_less(i, joints.size()); ++i) {
    for (int side = 0; joints[i].whole && side < 2; ++side) {
      const int body = joints[i].seat.bodies[side];
      if (body != no_index && dynamic(body)) ends.emplace_back(body, 2 * i + side);
    }
  }
  std::ranges::sort(ends);
  for (const auto& [body, end] : ends) {
    const auto place = static_cast<int>(tables.ends.size());
    if (tables.joined.empty() || tables.joined.back().body != body) tables.joined.push_back({body, place, place, 0});
    ++tables.joined.back().last;
    if (!is_exact(joints[end / 2])) tables.joined.back().has_bonds = 1;
    tables.ends.push_back(end);
  }
}

/// The places in JointTables::joined of all that is joined to the one at `start`, from the nearest to the furthest,
/// each with how many joints away it is.
std::vector<std::pair<int, int>> spread_from(const JointTables& tables, int start, std::vector<int>& seen, int mark) {
  std::vector<std::pair<int, int>> found{{start, 0}};
  seen[start] = mark;
  for (std::size_t k = 0; k < found.size(); ++k) {
    const auto [place, distance] = found[k];
    for (int i = tables.joined[place].first; i < tables.joined[place].last; ++i) {
      const int other = tables.joints[tables.ends[i] / 2].seat.bodies[1 - tables.ends[i] % 2];
      const auto next = std::ranges::lower_bound(tables.joined, other, {}, &kernels::JoinedBody::body);
      if (next == tables.joined.end() || next->body != other) continue;
      const auto number = static_cast<int>(next - tables.joined.begin());
      if (std::exchange(seen[number], mark) != mark) found.emplace_back(number, distance + 1);
    }
  }
  return found;
}

/// Gives each joint the measures of what it is a part of.
void measure_assemblies(std::span<const Joint> joints, std::span<const kernels::BodyModel> bodies,
                        const IsDynamic& dynamic, JointTables& tables) {
  std::vector<int> seen(tables.joined.size());
  for (int start = 0; std::cmp_less(start, seen.size()); ++start) {
    if (seen[start] != 0) continue;
    const auto found = spread_from(tables, spread_from(tables, start, seen, 1).back().first, seen, 2);
    std::vector<int> members;
    float mass = 0;
    for (const auto& [place, distance] : found) {
      mass += bodies[tables.joined[place].body].mass;
      for (int i = tables.joined[place].first; i < tables.joined[place].last; ++i)
        members.push_back(tables.ends[i] / 2);
    }
    const auto grounds = [&](int joint) {
      const auto [one, other] = movers_of(joints[joint], dynamic);
      return one == other;
    };
    const bool grounded = std::ranges::any_of(members, grounds);
    for (const int joint : members) {
      tables.joints[joint].span = static_cast<float>(found.back().second + 1);
      tables.joints[joint].mass = mass;
      tables.joints[joint].grounded = static_cast<int>(grounded);
    }
  }
}

}  // namespace

kernels::JointModel model_of(const Joint& joint) {
  const JointDef& given = joint.definition;
  const auto finite = [](double value) { return std::clamp<double>(value, -kernels::unlimited, kernels::unlimited); };
  const bool rod = given.kind == JointKind::distance && given.limits.empty() && given.motor.mode == MotorMode::off &&
                   given.stiffness + given.damping + given.friction == 0;
  const double free = rod ? 0 : kernels::unlimited;
  return {.seat = joint.seat,
          .kind = static_cast<kernels::JointType>(given.kind),
          .collide = static_cast<int>(given.collide),
          .is_rod = static_cast<int>(rod),
          .one_sided = static_cast<int>(given.axis.has_value()),
          .low = given.limits.empty() || given.kind == JointKind::ball ? -free : finite(given.limits[0]),
          .high = given.limits.empty() ? free : finite(given.limits[1]),
          .stiffness = given.stiffness,
          .rest = given.rest,
          .damping = given.damping,
          .friction = given.friction,
          .motor = static_cast<kernels::MotorType>(given.motor.mode),
          .first_knot = 0,
          .knot_count = static_cast<int>(given.motor.path.size()),
          .smooth = static_cast<int>(given.motor.smooth),
          .max_force = finite(given.motor.max_force),
          .max_speed = finite(given.motor.max_speed),
          .motor_stiffness = given.motor.stiffness,
          .motor_damping = given.motor.damping,
          .break_force = finite(given.break_force),
          .break_torque = finite(given.break_torque),
          .mechanism = no_index,
          .coupling = no_index,
          .span = 1,
          .mass = 0,
          .grounded = 0};
}

JointTables tables_of(std::span<const Joint> joints, std::span<const kernels::BodyModel> bodies,
                      const IsDynamic& dynamic, int step_rate) {
  JointTables tables;
  for (const Joint& joint : joints) {
    if (joint.whole && !is_exact(joint)) tables.bonds.push_back(static_cast<int>(tables.joints.size()));
    tables.joints.emplace_back(model_of(joint)).first_knot = static_cast<int>(tables.knots.size());
    for (const std::vector<double>& row : joint.definition.motor.path)
      tables.knots.push_back({static_cast<double>(joint.motor_frame) + row[0] * step_rate, row[1]});
  }
  for (const auto& [lowest, members] : mechanisms_in(joints, dynamic))
    TreeGrower(joints, dynamic, tables).grow(members);
  list_ends(joints, dynamic, tables);
  measure_assemblies(joints, bodies, dynamic, tables);
  return tables;
}

int first_excess_loop(std::span<const Joint> joints, const IsDynamic& dynamic) {
  for (const auto& [lowest, members] : mechanisms_in(joints, dynamic)) {
    LoopFinder finder(dynamic);
    int loops = 0;
    for (const int joint : members) {
      loops += static_cast<int>(finder.closes_loop(joints[joint])) + static_cast<int>(follows(joints[joint], joints));
      if (loops > limits::loops) return joint;
    }
  }
  return no_index;
}

}  // namespace clatter::model
