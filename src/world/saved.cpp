// The solver's part of a checkpoint. Places in the pools depend on the order of threads, so they are dealt out again,
// and the grid and each body's list of pairs are made again. So equal worlds give equal files.
#include "world/saved.hpp"

#include "clatter/errors.hpp"
#include "clatter/limits.hpp"
#include "kernels/broadphase/pairs.hpp"
#include "kernels/solver/reactions.hpp"
#include "world/portions.hpp"
#include "world/readout.hpp"
#include "world/saved_lists.hpp"

namespace clatter::world {
namespace {

template <class T>
void append(std::vector<T>& to, const std::vector<T>& from, int first, int count) {
  std::ranges::copy(std::span(from).subspan(first, count), std::back_inserter(to));
}

model::SavedSolver solver_of(const model::Model& model, const Persistent& persistent) {
  const kernels::Control& control = persistent.control;
  model::SavedSolver solver{};
  solver.substep_control = control.substep_control;
  solver.collision_step = control.collision_step;
  solver.rebuild = control.rebuild != 0;
  solver.removal = control.removal != 0;
  solver.stale = control.grains.stale != 0;
  solver.has_probes = true;
  solver.group_of = persistent.grouping.group_of;
  solver.clocks = persistent.grouping.clocks;
  solver.bodies = persistent.bodies;
  solver.bounds = persistent.bounds;
  for (const kernels::Pair& pair : persistent.pairs) {
    append(solver.patches, persistent.pool, pair.first_patch, pair.patch_count);
    solver.pairs.emplace_back(pair).first_patch = 0;
  }
  save_lists(model, persistent, solver);
  for (std::size_t i = 0; i < model.bodies().size(); ++i) {
    if (model.bodies()[i].track == kernels::no_index || !model.entries()[i].present) continue;
    const model::Route& route = model.routes()[model.bodies()[i].track];
    solver.tracks.push_back(route.track);
    append(solver.waypoints, route.waypoints, 0, route.track.count);
  }
  for (const kernels::GrainLists& lists : persistent.grains.lists) {
    append(solver.neighbours, persistent.grains.neighbours, lists.first_neighbour, lists.neighbours);
    append(solver.body_contacts, persistent.grains.body_contacts, lists.first_body_contact, lists.body_contacts);
    solver.lists.push_back({0, lists.neighbours, 0, lists.body_contacts, lists.covered, lists.known});
  }
  return solver;
}

void take_bodies(const model::SavedSolver& solver, const model::Model& model, Persistent& persistent) {
  const std::size_t count = persistent.bodies.size();
  model::require_valid(solver.bodies.size() == count && solver.bounds.size() <= count &&
                           (solver.rebuild || solver.bounds.size() == count),
                       "the number of bodies");
  for (std::size_t i = 0; i < count; ++i) {
    const kernels::Body& body = solver.bodies[i];
    const kernels::Body& defined = persistent.bodies[i];
    const bool known_group = body.mode == kernels::BodyMode::soft ? body.group == defined.group : true;
    model::require_valid(
        (body.mode == defined.mode ||
         (body.mode == kernels::BodyMode::asleep && model.is_dynamic(static_cast<int>(i)) &&
          defined.mode == kernels::BodyMode::awake)) &&
            known_group && model::is_index(body.island, count) && model::is_index(body.quiet_frames, 1U << 20U) &&
            std::abs(glm::length(body.orientation) - 1) < 1e-3 &&
            kernels::norm(body.position) + kernels::norm(body.velocity) + kernels::norm(body.angular_momentum) <
                2 * kernels::runaway,
        "a body's state");
    // As sleep_until_next_step leaves it.
    if (body.mode == kernels::BodyMode::asleep && solver.bodies[body.island].woken == solver.collision_step)
      persistent.control.wake_requested = 1;
  }
  for (const kernels::Bounds& bounds : solver.bounds)
    model::require_valid(
        kernels::in_order(bounds.low, bounds.high) == 3 && kernels::norm(bounds.high - bounds.low) < 1e18, "a bound");
  persistent.bodies = solver.bodies;
  persistent.bounds = solver.bounds;
}

/// Older files do not say what a sleeper's patch puts on a static body, but its springs do.
void recall_ground_load(const kernels::State& state, kernels::Patch& patch) {
  const kernels::Body& owner = state.bodies[kernels::owner_of(patch)];
  const kernels::Body& field = state.bodies[kernels::field_of(patch)];
  const int bed =
      kernels::bed_of(patch.first, state.bodies[patch.first].mode, patch.second, state.bodies[patch.second].mode);
  if (bed == kernels::no_index || patch.ground_force != glm::vec3(0)) return;
  for (const Contact& contact : contacts_of(patch, owner, field)) {
    const Vec3 force = bed == patch.first ? contact.force : -contact.force;
    patch.ground_force += force;
    patch.ground_torque += glm::cross(contact.point - state.bodies[bed].position, force);
  }
}

void take_pairs(const model::SavedSolver& solver, const kernels::State& state, Persistent& persistent) {
  const auto has_load = [](const kernels::Body& body) {
    return body.mode == kernels::BodyMode::fixed && body.impulse != glm::vec3(0);
  };
  const bool has_loads = std::ranges::any_of(solver.bodies, has_load);
  std::span<const kernels::Patch> rest = solver.patches;
  const auto touchable = [&](int body) { return kernels::is_solid(state.bodies[body].mode); };
  for (kernels::Pair pair : solver.pairs) {
    const int low = kernels::high_of(pair.key);
    const int high = kernels::low_of(pair.key);
    model::require_valid(model::is_index(high, persistent.bounds.size()) && model::is_index(low, high) &&
                             (persistent.pairs.empty() || pair.key > persistent.pairs.back().key),
                         "a pair");
    const kernels::Pair fresh = kernels::new_pair(state, pair.key);
    model::require_valid(pair.first == fresh.first && pair.second == fresh.second && pair.slop > 0 &&
                             state.model.bodies[pair.first].kind != kernels::ShapeKind::plane &&
                             model::is_index(pair.room, kernels::most_patches + 1) &&
                             model::is_index(pair.patch_count, pair.room + 1) &&
                             std::cmp_less_equal(pair.patch_count, rest.size()) &&
                             (solver.removal || solver.rebuild ||
                              (kernels::may_touch(state, low, high) && touchable(low) && touchable(high))),
                         "a pair");
    if (pair.refreshed >= solver.collision_step) pair.refreshed = 0;
    pair.first_patch = static_cast<int>(persistent.pool.size());
    const bool ball = state.model.bodies[pair.first].kind == kernels::ShapeKind::sphere &&
                      state.model.bodies[pair.second].kind == kernels::ShapeKind::box;
    for (const kernels::Patch& patch : rest.first(pair.patch_count)) {
      model::require_valid(patch.first == pair.first && patch.second == pair.second && patch.count > 0 &&
                               patch.count <= kernels::patch_points && (!ball || patch.feature < 6),
                           "a contact");
      persistent.pool.push_back(patch);
      if (!has_loads) recall_ground_load(state, persistent.pool.back());
    }
    rest = rest.subspan(pair.patch_count);
    persistent.pool.resize(pair.first_patch + pair.room);
    persistent.pairs.push_back(pair);
  }
  persistent.control.pair_count = static_cast<int>(persistent.pairs.size());
  persistent.control.pool_used = static_cast<int>(persistent.pool.size());
}

/// Grains look for bodies in it.
void lay_grid(const model::Model& model, kernels::State state, Persistent& persistent) {
  state.model.search = static_cast<kernels::BroadPhaseKind>(model.settings().broad_phase);
  state.model.cell_size = model.cell_size();
  state.model.bucket_count = buckets_for(persistent.bodies.size());
  persistent.cells.resize(state.group.body_count);
  persistent.residents.resize(state.group.body_count);
  persistent.buckets.assign(state.group.body_count > 0 ? state.model.bucket_count : 0, state.group.body_count);
  state.grid.bounds = {persistent.bounds.data()};
  state.grid.cells = {persistent.cells.data()};
  state.grid.buckets = {persistent.buckets.data()};
  state.grid.residents = state.sort.keys = state.sort.sorted = {persistent.residents.data()};
  for (int body = 0; body < state.group.body_count; ++body) kernels::place_in_grid(state, body);
  std::ranges::sort(persistent.residents);
  for (int i = 0; i < state.group.body_count; ++i) kernels::list_resident(state, i);
}

void take_grain_lists(const model::SavedSolver& solver, Persistent& persistent) {
  PersistentGrains& grains = persistent.grains;
  kernels::GrainControl& control = persistent.control.grains;
  model::require_valid(solver.lists.size() == grains.lists.size(), "the grains' contacts");
  grains.lists = solver.lists;
  grains.neighbours = solver.neighbours;
  grains.body_contacts = solver.body_contacts;
  for (kernels::GrainLists& lists : grains.lists) {
    model::require_valid(lists.neighbours >= 0 && model::is_index(lists.body_contacts, kernels::most_body_contacts + 1),
                         "a grain's contacts");
    lists.first_neighbour = static_cast<int>(std::exchange(control.neighbours, control.neighbours + lists.neighbours));
    lists.first_body_contact =
        static_cast<int>(std::exchange(control.body_contacts, control.body_contacts + lists.body_contacts));
  }
  model::require_valid(
      control.neighbours == grains.neighbours.size() && control.body_contacts == grains.body_contacts.size(),
      "the grains' contacts");
  for (const kernels::GrainPair& pair : grains.neighbours)
    model::require_valid(model::is_index(pair.other, grains.lists.size()), "a touch");
  for (const kernels::GrainBodyContact& contact : grains.body_contacts)
    model::require_valid(model::is_index(contact.body, persistent.bodies.size()), "a grain's wall");
}

void check_substeps(const kernels::SubstepControl& substep_control) {
  model::require_valid(substep_control.substeps > 0 && substep_control.substeps <= limits::substeps &&
                           substep_control.allowed_slops >= 1 &&
                           substep_control.allowed_slops <= kernels::most_allowed_slops &&
                           model::is_index(substep_control.calm_frames, 1U << 20U),
                       "the choice of substeps");
}

void take_grouping(const model::SavedSolver& solver, Persistent& persistent) {
  const auto in_a_group = [&](int group) {
    return group == kernels::no_index || model::is_index(group, solver.clocks.size());
  };
  model::require_valid(solver.group_of.size() == (solver.clocks.empty() ? 0 : solver.bodies.size()) &&
                           std::ranges::all_of(solver.group_of, in_a_group) &&
                           (solver.clocks.empty() || (solver.rebuild && persistent.grains.lists.empty())),
                       "the step groups");
  for (const model::Clock& clock : solver.clocks) check_substeps(clock.substep_control);
  persistent.grouping = {solver.group_of, solver.clocks};
}

void take_solver(const model::SavedSolver& solver, const model::Model& model, Persistent& persistent) {
  check_substeps(solver.substep_control);
  persistent.control.substep_control = solver.substep_control;
  persistent.control.collision_step = solver.collision_step;
  persistent.control.rebuild = static_cast<int>(solver.rebuild);
  persistent.control.removal = static_cast<int>(solver.removal);
  persistent.control.grains.stale = static_cast<int>(solver.stale);
  take_bodies(solver, model, persistent);
  kernels::State state{};
  state.group.control = {&persistent.control};
  state.model.bodies = {const_cast<kernels::BodyModel*>(model.bodies().data())};  // it is only read
  state.bodies = {{persistent.bodies.data()}};
  state.group.body_count = static_cast<int>(persistent.bodies.size());
  take_pairs(solver, state, persistent);
  link_pairs(persistent);
  take_lists(solver, model, persistent);
  if (!solver.rebuild) lay_grid(model, state, persistent);
  take_grain_lists(solver, persistent);
  take_grouping(solver, persistent);
}

/// Whether its contacts are of the kinds that the model's pairs have.
bool fits(const model::SavedSolver& solver, const model::Model& model) {
  const auto probed = [&](const kernels::Pair& pair) {
    return model::is_index(pair.first, model.bodies().size()) && model::is_index(pair.second, model.bodies().size()) &&
           kernels::has_probes(model.bodies().data(), pair);
  };
  return solver.has_probes || std::ranges::none_of(solver.pairs, probed);
}

}  // namespace

void sleep_until_next_step(Persistent& persistent, int body) {
  persistent.bodies[body].mode = kernels::BodyMode::asleep;
  persistent.bodies[body].island = body;
  persistent.bodies[body].woken = persistent.control.collision_step;
  persistent.control.wake_requested = 1;
}

model::Saved saved_from(const Snapshot::Contents& snapshot) {
  const auto& [model, persistent, failure] = snapshot;
  if (!failure.empty()) throw SimulationError("a world that has failed cannot be saved: " + failure);
  model::Saved saved;
  model.save(saved);
  for (int i = 0; std::cmp_less(i, saved.bodies.size()); ++i) {
    auto* body = std::get_if<BodyDef>(&saved.bodies[i].definition);
    if (body == nullptr) continue;
    BodyState state = state_of(model, i, persistent.bodies[i]);
    saved.bodies[i].asleep = state.asleep;
    // A run may go beyond what a definition may say.
    state.position = glm::clamp(state.position, -1e9, 1e9);
    state.velocity = glm::clamp(state.velocity, -1e6, 1e6);
    state.angular_velocity = glm::clamp(state.angular_velocity, -1e6, 1e6);
    *body = model.definition_of(state);
  }
  saved.grains.groups = persistent.grains.groups;
  saved.grains.grains = persistent.grains.records.grains;
  saved.grains.sites = persistent.grains.records.sites;
  saved.grains.clusters = persistent.grains.records.clusters;
  saved.grains.velocity_time_offset = persistent.control.grains.velocity_time_offset;
  saved.commands = persistent.commands;
  saved.joint_records = persistent.joints;
  saved.solver = solver_of(model, persistent);
  return saved;
}

Snapshot::Contents snapshot_from(const model::Saved& saved) {
  Persistent persistent{};
  model::Model model(saved, persistent.bodies);
  persistent.control = first_control();
  persistent.control.rebuild = persistent.control.grains.stale = 1;
  persistent.control.grains.velocity_time_offset = saved.grains.velocity_time_offset;
  persistent.grains.records = {saved.grains.grains, saved.grains.sites, saved.grains.clusters};
  persistent.grains.groups = saved.grains.groups;
  persistent.commands = saved.commands;
  persistent.joints = saved.joint_records;
  persistent.grains.lists.resize(saved.grains.grains.size());
  const bool exact = saved.solver && fits(*saved.solver, model);
  if (exact) take_solver(*saved.solver, model, persistent);
  for (int i = 0; !exact && std::cmp_less(i, saved.bodies.size()); ++i) {
    if (!saved.bodies[i].asleep) continue;
    model::require_valid(model.is_dynamic(i) && persistent.bodies[i].mode == kernels::BodyMode::awake,
                         "a sleeping body");
    sleep_until_next_step(persistent, i);
  }
  return {std::move(model), std::move(persistent), {}};
}

Snapshot::Contents without_contacts(const Snapshot::Contents& snapshot, ContactModel contacts) {
  model::Saved saved = saved_from(snapshot);
  saved.world.contacts = contacts;
  saved.solver.reset();
  return snapshot_from(saved);
}

}  // namespace clatter::world
