// The methods of clatter.World that take and give arrays of joints.
#include "python/src/handles.hpp"

namespace clatter::python {
namespace {

using nb::literals::operator""_a;

/// One name stands for a list of one.
std::vector<std::string> joint_names_in(nb::handle from) {
  return nb::isinstance<nb::str>(from) ? std::vector{take<std::string>(from, "joints")}
                                       : take<std::vector<std::string>>(from, "joints");
}

/// One number stands for all.
std::vector<double> one_for_each(nb::handle from, const char* key, std::size_t count) {
  double one = 0;
  return nb::len_hint(from) == 0 && nb::try_cast(from, one) ? std::vector(count, one) : numbers_in(from, key);
}

nb::object joint_arrays(const std::vector<JointState>& states) {
  const auto numbers = [&](double JointState::* member) {
    std::vector<double> column(states.size());
    std::ranges::transform(states, column.begin(), member);
    return array_of(std::move(column), {states.size()});
  };
  const auto vectors = [&](Vec3 JointState::* member) {
    std::vector<double> rows;
    for (const JointState& state : states)
      rows.insert(rows.end(), {(state.*member).x, (state.*member).y, (state.*member).z});
    return array_of(std::move(rows), {states.size(), 3});
  };
  nb::list names;
  std::vector<std::uint8_t> broken;
  for (const JointState& state : states) {
    names.append(state.name);
    broken.push_back(state.broken ? 1 : 0);
  }
  return class_named("JointStates")(
      names, numbers(&JointState::position), numbers(&JointState::velocity), numbers(&JointState::effort),
      vectors(&JointState::force), vectors(&JointState::torque), vectors(&JointState::anchor),
      vectors(&JointState::axis), array_of(std::move(broken), {states.size()}).attr("view")("bool"));
}

}  // namespace

void bind_joints(nb::class_<WorldHandle>& world) {
  def(
      world, "joint_states",
      [](const WorldHandle& self, nb::handle given) {
        const auto names = given.is_none() ? std::nullopt : std::optional(joint_names_in(given));
        return joint_arrays(
            self.owner->with([&] { return self.world->joint_states(names ? *names : self.world->joint_names()); }));
      },
      "joints"_a = nb::none());
  def(
      world, "set_joint_targets",
      [](const WorldHandle& self, nb::handle joints, nb::handle given) {
        const std::vector<std::string> names = joint_names_in(joints);
        const std::vector<double> targets = one_for_each(given, "targets", names.size());
        self.owner->with([&] { self.world->set_joint_targets(names, targets); });
      },
      "joints"_a, "targets"_a);
  def(
      world, "set_joint_states",
      [](const WorldHandle& self, nb::handle joints, nb::handle given_positions, nb::handle given_velocities) {
        const std::vector<std::string> names = joint_names_in(joints);
        const std::vector<double> positions = one_for_each(given_positions, "positions", names.size());
        const std::vector<double> velocities = one_for_each(given_velocities, "velocities", names.size());
        self.owner->with([&] { self.world->set_joint_states(names, positions, velocities); });
      },
      "joints"_a, "positions"_a, "velocities"_a = 0.0);
}

}  // namespace clatter::python
