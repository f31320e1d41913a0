#include "world/exchange.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "model/checks.hpp"
#include "model/fields.hpp"
#include "world/engine.hpp"

namespace clatter::world {
namespace {

using kernels::Transfer;

[[noreturn]] void refuse(const Selection& selection, std::size_t element, const std::string& problem) {
  const std::size_t width = selection.names.size();
  const std::string world = selection.in_batch ? fmt::format("world {}: ", selection.members[element / width].row) : "";
  throw InputError(fmt::format("{}{} {}", world, base::quoted(selection.names[element % width]), problem));
}

/// Why that cannot be done to the body, or null.
const char* objection_to(Transfer transfer, const model::Model& model, int index) {
  if (transfer >= Transfer::read_states) return nullptr;
  const model::Entry& entry = model.entries()[index];
  const int track = model.bodies()[index].track;
  if (!entry.moves) return "is static; name a body that moves, or make it kinematic";
  if (entry.group >= 0) return "is soft; name a rigid body";
  if (track == kernels::no_index) return nullptr;
  if (transfer != Transfer::states)
    return "is kinematic, so no force moves it and its mass does not count; name another body";
  return model.routes()[track].waypoints.empty() ? nullptr : "follows a path; give it another with follow";
}

void check_unique(const Selection& selection) {
  std::vector<std::string_view> names(selection.names.begin(), selection.names.end());
  std::ranges::sort(names);
  if (const auto twice = std::ranges::adjacent_find(names); twice != names.end())
    throw InputError(base::quoted(*twice) + " is named twice; give each once");
}

/// A body may have gone from all the chosen worlds, so only a name that none has ever had is a slip.
void check_known(const Selection& selection, const std::string& name) {
  const auto has_had = [&](const Member& member) {
    return std::ranges::count(member.engine->model.entries(), name, &model::Entry::name) > 0;
  };
  if (selection.members.empty() || std::ranges::any_of(selection.members, has_had)) return;
  std::vector<std::string> known;
  for (const model::Entry& entry : selection.members[0].engine->model.entries()) known.push_back(entry.name);
  throw InputError("there is no body " + base::quoted(name) + "; " +
                   (known.empty() ? "add it first" : base::suggestion(name, known)));
}

/// Each name's index in each world. It is mostly that in the world before.
std::vector<int> bodies_of(const Selection& selection, Transfer transfer) {
  if (transfer < Transfer::read_states) check_unique(selection);
  std::vector<int> last(selection.names.size(), kernels::no_index);
  std::vector<int> chosen;
  chosen.reserve(selection.members.size() * last.size());
  for (const Member& member : selection.members) {
    const model::Model& model = member.engine->model;
    if (model.has_changes()) member.engine->flush();
    for (std::size_t k = 0; k < last.size(); ++k) {
      int index = last[k];
      if (std::cmp_greater_equal(index, model.entries().size()) || !model.entries()[index].present ||
          model.entries()[index].name != selection.names[k])
        index = model.find(selection.names[k]).value_or(BodyId{kernels::no_index}).index;
      chosen.push_back(index);
      if (index == kernels::no_index) continue;
      last[k] = index;
      if (const char* objection = objection_to(transfer, model, index)) refuse(selection, chosen.size() - 1, objection);
    }
  }
  for (std::size_t k = 0; k < last.size(); ++k) {
    if (last[k] == kernels::no_index) check_known(selection, selection.names[k]);
  }
  return chosen;
}

/// Why that cannot be done to the joint, or null.
const char* objection_to_joint(Transfer transfer, model::Model& model, int index) {
  const model::Joint& joint = model.joints()[index];
  if (transfer == Transfer::joint_targets && joint.definition.motor.mode == MotorMode::off)
    return "has no motor; give it one first";
  if (transfer != Transfer::joint_states) return nullptr;
  if (!joint.whole) return "has broken or been removed; name another";
  if (joint.definition.kind != JointKind::hinge && joint.definition.kind != JointKind::slider)
    return "is neither a hinge nor a slider; set the states of its bodies instead";
  if (joint.leader != kernels::no_index && model.joints()[joint.leader].whole)
    return "mimics another joint; name that one";
  const std::shared_ptr<const model::JointTables>& tables = model.joint_tables();
  const kernels::Mechanism& mechanism = tables->mechanisms[tables->joints[index].mechanism];
  return mechanism.couplings > mechanism.links - mechanism.grounds
             ? "is in a mechanism with a closed loop; drive it with a motor, or set the states of its bodies"
             : nullptr;
}

/// As bodies_of.
std::vector<int> joints_of(const Selection& selection, Transfer transfer) {
  std::vector<int> last(selection.names.size(), kernels::no_index);
  std::vector<int> chosen;
  chosen.reserve(selection.members.size() * last.size());
  for (const Member& member : selection.members) {
    model::Model& model = member.engine->model;
    if (model.has_changes() || !member.engine->storage.has_mechanisms(model.joint_tables())) member.engine->link_up();
    for (std::size_t k = 0; k < last.size(); ++k) {
      const bool same = std::cmp_less(last[k], model.joints().size()) && model.joints()[last[k]].whole &&
                        model.joints()[last[k]].definition.name == selection.names[k];
      chosen.push_back(same ? last[k] : model.find_joint(selection.names[k]).value_or(kernels::no_index));
      if (chosen.back() == kernels::no_index) continue;
      last[k] = chosen.back();
      if (const char* objection = objection_to_joint(transfer, model, last[k]))
        refuse(selection, chosen.size() - 1, objection);
    }
  }
  for (std::size_t k = 0; k < last.size() && !selection.members.empty(); ++k) {
    if (last[k] == kernels::no_index)
      static_cast<void>(selection.members[0].engine->model.joint_named("joints", selection.names[k]));
  }
  const bool ascending = std::ranges::adjacent_find(last, std::greater_equal<>()) == last.end();  // as they mostly are
  if (transfer != Transfer::read_joints && !ascending) check_unique(selection);
  return chosen;
}

kernels::Numbers numbers_of(const ArrayView& array, const Selection& selection,
                            std::initializer_list<std::size_t> widths) {
  const auto [worlds, named, columns] = array.shape;
  if ((worlds != selection.rows && worlds != 1) || (named != selection.names.size() && named != 1) ||
      std::ranges::count(widths, columns) == 0) {
    throw InputError(fmt::format("the array has {} worlds, {} names and {} columns; give it {}, {} and {}", worlds,
                                 named, columns, selection.rows, selection.names.size(), fmt::join(widths, " or ")));
  }
  const auto packed = static_cast<std::ptrdiff_t>(columns);
  const auto strides =
      array.strides.value_or(std::array<std::ptrdiff_t, 3>{static_cast<std::ptrdiff_t>(named) * packed, packed, 1});
  return {std::visit([](const auto* start) -> const void* { return start; }, array.data),
          {worlds == 1 ? 0 : strides[0], named == 1 ? 0 : strides[1], strides[2]},
          static_cast<int>(columns),
          static_cast<int>(std::holds_alternative<const double*>(array.data))};
}

/// Of an array with one column that the host needs too: one for each element of `chosen`, all in range.
std::vector<double> checked_column(const ArrayView& array, const Selection& selection, const std::vector<int>& chosen,
                                   const char* what, const base::Range& range) {
  if (array.memory != Memory::host)
    throw InputError(fmt::format("the host needs each {} too; give an array that is there", what));
  const kernels::Numbers numbers = numbers_of(array, selection, {1});
  const std::size_t width = selection.names.size();
  std::vector<double> values(chosen.size());
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    values[i] = numbers.at(selection.members[i / width].row, static_cast<int>(i % width), 0);
    if (chosen[i] != kernels::no_index && !(values[i] >= range.low && values[i] <= range.high))
      refuse(selection, i,
             fmt::format("cannot have a {} of {}; give one from {:g} to {:g}{}", what, values[i], range.low, range.high,
                         range.unit));
  }
  return values;
}

void take_commands(const Selection& selection) {
  for (const auto& [engine, row] : selection.members) {
    if (engine->model.is_commanded()) continue;
    engine->groups.unite();
    engine->model.take_commands();
    engine->storage.reserve_commands();
  }
}

void unite(const Selection& selection) {
  for (const Member& member : selection.members) member.engine->groups.unite();
}

void announce_edits(const Selection& selection) {
  for (const Member& member : selection.members) {
    kernels::Control& control = member.engine->storage.host_control;
    control.removal = 1;
    control.watch.settled = 0;
  }
}

}  // namespace

kernels::Numbers Exchanger::on_device(const kernels::Numbers& numbers, Memory memory, const Selection& selection) {
  if (memory == Memory::device) device_.await_others();
  if (memory == Memory::device || !device_.queues()) return numbers;
  const auto width = static_cast<int>(selection.names.size());
  std::vector<double> packed(selection.rows * width * numbers.columns);
  for (const Member& member : selection.members) {
    for (int k = 0; k < width * numbers.columns; ++k)
      packed[static_cast<std::size_t>(member.row) * width * numbers.columns + k] =
          numbers.at(member.row, k / numbers.columns, k % numbers.columns);
  }
  return {
      given_.assign(packed), {static_cast<long long>(width) * numbers.columns, numbers.columns, 1}, numbers.columns, 1};
}

void Exchanger::run(kernels::Exchange exchange, const Selection& selection, const std::vector<int>& chosen) {
  if (selection.members.empty()) return;
  std::vector<kernels::ExchangedWorld> worlds;
  worlds.reserve(selection.members.size());
  for (const auto& [engine, row] : selection.members) {
    Storage& storage = engine->storage;
    if (exchange.transfer == Transfer::states || exchange.transfer == Transfer::read_states)
      storage.write_offsets(engine->model);
    const kernels::State& state = storage.state;
    worlds.push_back({state.bodies.start, state.model.bodies.start, state.output.drawing.offsets.start,
                      state.model.commands.start, state.model.materials.start, storage.starts.start,
                      state.grid.spans.start, state.model.joints, state.joints.start, storage.joint_starts.start,
                      kernels::step_time_of(state.model), state.group.body_count, row});
  }
  exchange.world_count = static_cast<int>(worlds.size());
  exchange.width = static_cast<int>(selection.names.size());
  exchange.fault = kernels::no_index;
  exchange.worlds = worlds_.assign(worlds);
  exchange.chosen = chosen_.assign(chosen);
  kernels::State state{};
  state.output.exchange = {record_.assign({&exchange, 1})};
  device_.launch(kernels::ExchangeRows::label, kernels::Stages::index_of<kernels::ExchangeRows>(), state,
                 std::max(exchange.world_count, static_cast<int>(chosen.size())));
  // It waits too, so the caller may use the array again.
  if (const int fault = record_.at(0).fault; fault != kernels::no_index)
    refuse(selection, fault,
           fmt::format("has a number that is not finite or is out of range{}; nothing was set",
                       exchange.transfer == Transfer::states ? ", or an orientation of zero" : ""));
}

void Exchanger::set_forces(const Selection& selection, const ArrayView& loads) {
  const kernels::Numbers numbers = numbers_of(loads, selection, {columns::load::torque, columns::load::count});
  const std::vector<int> chosen = bodies_of(selection, Transfer::forces);
  take_commands(selection);
  run({.transfer = Transfer::forces, .given = on_device(numbers, loads.memory, selection)}, selection, chosen);
}

void Exchanger::set_servos(const Selection& selection, const ArrayView& targets, const Servo& limits) {
  model::check(limits);
  const kernels::Numbers numbers = numbers_of(targets, selection, {columns::servo::count});
  const std::vector<int> chosen = bodies_of(selection, Transfer::servos);
  take_commands(selection);
  run({.transfer = Transfer::servos,
       .given = on_device(numbers, targets.memory, selection),
       .max_force = glm::min(limits.max_force, double{kernels::unlimited}),
       .max_torque = glm::min(limits.max_torque, double{kernels::unlimited})},
      selection, chosen);
}

void Exchanger::set_states(const Selection& selection, const ArrayView& states) {
  const kernels::Numbers numbers =
      numbers_of(states, selection, {columns::state::contact_force, columns::state::count});
  const std::vector<int> chosen = bodies_of(selection, Transfer::states);
  unite(selection);
  run({.transfer = Transfer::states, .given = on_device(numbers, states.memory, selection)}, selection, chosen);
  announce_edits(selection);
}

void Exchanger::set_masses(const Selection& selection, const ArrayView& masses) {
  const std::vector<int> chosen = bodies_of(selection, Transfer::masses);
  const std::vector<double> values = checked_column(masses, selection, chosen, "mass", base::mass_range);
  unite(selection);
  const std::size_t width = selection.names.size();
  std::vector<float> pairs(2 * selection.rows * width);
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    if (chosen[i] == kernels::no_index) continue;
    const auto& [engine, row] = selection.members[i / width];
    engine->model.set_mass(chosen[i], values[i]);
    pairs[2 * (row * width + i % width)] = engine->model.bodies()[chosen[i]].mass;
    pairs[2 * (row * width + i % width) + 1] = engine->model.bodies()[chosen[i]].moment;
  }
  const kernels::Numbers numbers = numbers_of({pairs.data(), {selection.rows, width, 2}}, selection, {2});
  run({.transfer = Transfer::masses, .given = on_device(numbers, Memory::host, selection)}, selection, chosen);
  announce_edits(selection);
}

void Exchanger::set_frictions(const Selection& selection, const ArrayView& frictions) {
  check_unique(selection);
  if (std::ranges::count(selection.names, "") > 0)
    throw InputError("the default material cannot be changed; give the bodies a material with a name");
  std::vector<int> chosen;
  for (const Member& member : selection.members) {
    if (member.engine->model.has_changes()) member.engine->flush();
    for (const std::string& name : selection.names)
      chosen.push_back(member.engine->model.material_of("material", name));
  }
  const std::vector<double> values =
      checked_column(frictions, selection, chosen, "friction", base::ranges::coefficient);
  unite(selection);
  for (std::size_t i = 0; i < chosen.size(); ++i)
    selection.members[i / selection.names.size()].engine->model.set_friction(chosen[i], values[i]);
  const kernels::Numbers numbers = numbers_of(frictions, selection, {1});
  run({.transfer = Transfer::frictions, .given = on_device(numbers, Memory::host, selection)}, selection, chosen);
  announce_edits(selection);
}

void Exchanger::set_joint_targets(const Selection& selection, const ArrayView& targets) {
  const kernels::Numbers numbers = numbers_of(targets, selection, {1});
  const std::vector<int> chosen = joints_of(selection, Transfer::joint_targets);
  run({.transfer = Transfer::joint_targets, .given = on_device(numbers, targets.memory, selection)}, selection, chosen);
}

void Exchanger::set_joint_states(const Selection& selection, const ArrayView& states) {
  const kernels::Numbers numbers = numbers_of(states, selection, {1, 2});
  const std::vector<int> chosen = joints_of(selection, Transfer::joint_states);
  run({.transfer = Transfer::joint_states, .given = on_device(numbers, states.memory, selection)}, selection, chosen);
  announce_edits(selection);
}

void Exchanger::restart(const Selection& selection) { run({.transfer = Transfer::restart}, selection, {}); }

void Exchanger::read(Transfer transfer, const Selection& selection, std::span<float> rows, Memory memory) {
  static_assert(columns::joint::count == kernels::joint_columns);
  const bool joints = transfer == Transfer::read_joints;
  const int width = transfer == Transfer::read_states ? columns::state::count : columns::load::count;
  const std::size_t count = selection.rows * selection.names.size() * (joints ? columns::joint::count : width);
  if (rows.size() != count)
    throw InputError(fmt::format("the array has room for {} numbers; give it {}", rows.size(), count));
  const std::vector<int> chosen = (joints ? joints_of : bodies_of)(selection, transfer);
  for (const Member& member : selection.members) member.engine->groups.sum_loads();
  if (memory == Memory::device) device_.await_others();
  const bool direct = memory == Memory::device || !device_.queues();
  run({.transfer = transfer, .taken = direct ? rows.data() : taken_.reserve(count)}, selection, chosen);
  if (!direct && count > 0) device_.download(rows.data(), taken_.data(), rows.size_bytes());
}

}  // namespace clatter::world
