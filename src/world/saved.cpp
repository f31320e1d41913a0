// The solver's part of a checkpoint. Places in the pools depend on the order of threads, so they are dealt out again,
// and the grid and each body's list of pairs are made again. So equal worlds give equal files.
#include "world/saved.hpp"

#include "clatter/errors.hpp"
#include "clatter/limits.hpp"
#include "kernels/broadphase/pairs.hpp"
#include "world/readout.hpp"

namespace clatter::world {
namespace {

template <class T>
void append(std::vector<T>& to, const std::vector<T>& from, int first, int count) {
  std::ranges::copy(std::span(from).subspan(first, count), std::back_inserter(to));
}

model::SavedSolver solver_of(const model::Model& model, const Lasting& lasting) {
  const kernels::Control& control = lasting.control;
  model::SavedSolver solver{};
  solver.ladder = control.ladder;
  solver.tick = control.tick;
  solver.rebuild = control.rebuild != 0;
  solver.removal = control.removal != 0;
  solver.stale = control.grains.stale != 0;
  solver.bodies = lasting.bodies;
  solver.bounds = lasting.bounds;
  for (const kernels::Pair& pair : lasting.pairs) {
    append(solver.patches, lasting.pool, pair.first_patch, pair.patch_count);
    solver.pairs.emplace_back(pair).first_patch = 0;
  }
  for (std::size_t i = 0; i < lasting.particles.lists.size(); ++i) {
    if (!kernels::has_lists(model.bodies().data(), lasting.pairs[i / 2])) continue;
    kernels::ParticleList& list = solver.particle_lists.emplace_back(lasting.particles.lists[i]);
    const int first = std::exchange(list.first_tile, 0);
    for (int k = 0; k < list.count; ++k)
      solver.particles.push_back(kernels::listed_particle(&lasting.particles.tiles[first], k));
  }
  for (std::size_t i = 0; i < model.bodies().size(); ++i) {
    if (model.bodies()[i].track == kernels::nobody || !model.entries()[i].present) continue;
    const model::Route& route = model.routes()[model.bodies()[i].track];
    solver.tracks.push_back(route.track);
    append(solver.waypoints, route.waypoints, 0, route.track.count);
  }
  for (const kernels::GrainLists& lists : lasting.grains.lists) {
    append(solver.touches, lasting.grains.touches, lists.first_touch, lists.touches);
    append(solver.walls, lasting.grains.walls, lists.first_wall, lists.walls);
    solver.lists.push_back({0, lists.touches, 0, lists.walls, lists.covered});
  }
  return solver;
}

void take_bodies(const model::SavedSolver& solver, const model::Model& model, Lasting& lasting) {
  const std::size_t count = lasting.bodies.size();
  model::insist(solver.bodies.size() == count && solver.bounds.size() <= count &&
                    (solver.rebuild || solver.bounds.size() == count),
                "the number of bodies");
  for (std::size_t i = 0; i < count; ++i) {
    const kernels::Body& body = solver.bodies[i];
    const kernels::Body& defined = lasting.bodies[i];
    const bool known_group = body.mode == kernels::Mode::soft ? body.group == defined.group : true;
    model::insist(
        (body.mode == defined.mode || (body.mode == kernels::Mode::asleep && model.yields(static_cast<int>(i)) &&
                                       defined.mode == kernels::Mode::awake)) &&
            known_group && model::is_index(body.island, count) && model::is_index(body.quiet_frames, 1U << 20U) &&
            std::abs(glm::length(body.orientation) - 1) < 1e-3 &&
            kernels::norm(body.position) + kernels::norm(body.velocity) + kernels::norm(body.spin) <
                2 * kernels::runaway,
        "a body's state");
    // As sleep_until_next_step leaves it.
    if (body.mode == kernels::Mode::asleep && solver.bodies[body.island].woken == solver.tick) lasting.control.woke = 1;
  }
  for (const kernels::Bounds& bounds : solver.bounds)
    model::insist(kernels::in_order(bounds.low, bounds.high) == 3 && kernels::norm(bounds.high - bounds.low) < 1e18,
                  "a bound");
  lasting.bodies = solver.bodies;
  lasting.bounds = solver.bounds;
}

void take_pairs(const model::SavedSolver& solver, const kernels::State& state, Lasting& lasting) {
  std::span<const kernels::Patch> rest = solver.patches;
  const auto touchable = [&](int body) { return kernels::is_solid(state.bodies[body].mode); };
  for (kernels::Pair pair : solver.pairs) {
    const int low = kernels::high_of(pair.key);
    const int high = kernels::low_of(pair.key);
    model::insist(model::is_index(high, lasting.bounds.size()) && model::is_index(low, high) &&
                      (lasting.pairs.empty() || pair.key > lasting.pairs.back().key),
                  "a pair");
    const kernels::Pair fresh = kernels::new_pair(state, pair.key);
    model::insist(pair.first == fresh.first && pair.second == fresh.second && pair.slop > 0 &&
                      state.model.bodies[pair.first].kind != kernels::ShapeKind::plane &&
                      model::is_index(pair.room, kernels::most_patches + 1) &&
                      model::is_index(pair.patch_count, pair.room + 1) &&
                      std::cmp_less_equal(pair.patch_count, rest.size()) &&
                      (solver.removal || solver.rebuild ||
                       (kernels::may_touch(state, low, high) && touchable(low) && touchable(high))),
                  "a pair");
    if (pair.refreshed >= solver.tick) pair.refreshed = 0;
    pair.first_patch = static_cast<int>(lasting.pool.size());
    const bool ball = state.model.bodies[pair.first].kind == kernels::ShapeKind::sphere &&
                      state.model.bodies[pair.second].kind == kernels::ShapeKind::box;
    for (const kernels::Patch& patch : rest.first(pair.patch_count)) {
      model::insist(patch.first == pair.first && patch.second == pair.second && patch.count > 0 &&
                        patch.count <= kernels::patch_points && (!ball || patch.feature < 6),
                    "a contact");
      lasting.pool.push_back(patch);
    }
    rest = rest.subspan(pair.patch_count);
    lasting.pool.resize(pair.first_patch + pair.room);
    lasting.pairs.push_back(pair);
  }
  lasting.control.pair_count = static_cast<int>(lasting.pairs.size());
  lasting.control.pool_used = static_cast<int>(lasting.pool.size());
}

/// As the stage `grid` does.
void link_pairs(kernels::State state, Lasting& lasting) {
  std::vector<kernels::Key> keys(2 * lasting.pairs.size());
  for (int i = 0; std::cmp_less(i, lasting.pairs.size()); ++i) kernels::key_ends(lasting.pairs[i], i, keys.data());
  std::ranges::sort(keys);
  lasting.spans.resize(lasting.bounds.size());
  lasting.ends.resize(keys.size());
  state.sort.sorted = {keys.data()};
  state.grid.spans = {lasting.spans.data()};
  state.grid.ends = {lasting.ends.data()};
  for (int i = 0, count = static_cast<int>(keys.size()); i < count; ++i) kernels::link_end(state, i, count);
}

void take_particle_lists(const model::SavedSolver& solver, const model::Model& model, Lasting& lasting) {
  std::span<const kernels::ParticleList> lists = solver.particle_lists;
  std::span<const kernels::ListedParticle> particles = solver.particles;
  std::vector<kernels::ParticleTile>& tiles = lasting.particles.tiles;
  if (!model.surface_plan().surfaces().empty()) lasting.particles.lists.resize(2 * lasting.pairs.size());
  for (std::size_t i = 0; i < lasting.particles.lists.size(); ++i) {
    const kernels::Pair& pair = lasting.pairs[i / 2];
    if (!kernels::has_lists(model.bodies().data(), pair)) continue;
    model::insist(!lists.empty() && (pair.patch_count == 0 || lists.front().count == 0), "a list of particles");
    kernels::ParticleList& list = lasting.particles.lists[i] = lists.front();
    lists = lists.subspan(1);
    model::insist(model::is_index(list.count, particles.size() + 1) &&
                      model::is_index(list.fixed_count, list.count + 1) &&
                      (list.count == 0 || (list.claimed > 0 && list.area > 0)),
                  "a list of particles");
    if (list.count == 0) continue;
    list.first_tile = static_cast<int>(tiles.size());
    tiles.resize(tiles.size() + kernels::tiles_for(list.count));
    for (int k = 0; k < list.count; ++k) kernels::set_listed_particle(&tiles[list.first_tile], k, particles[k]);
    kernels::pad_list(&tiles[list.first_tile], list.count);
    particles = particles.subspan(list.count);
  }
  model::insist(lists.empty() && particles.empty(), "the lists of particles");
  lasting.control.particles.used = lasting.control.particles.kept = static_cast<int>(tiles.size());
}

/// Grains look for their walls in it.
void lay_grid(const model::Model& model, kernels::State state, Lasting& lasting) {
  state.model.search = static_cast<kernels::Search>(model.settings().broad_phase);
  state.model.cell_size = model.cell_size();
  state.model.bucket_count = buckets_for(lasting.bodies.size());
  lasting.cells.resize(state.group.body_count);
  lasting.residents.resize(state.group.body_count);
  lasting.buckets.assign(state.group.body_count > 0 ? state.model.bucket_count : 0, state.group.body_count);
  state.grid.bounds = {lasting.bounds.data()};
  state.grid.cells = {lasting.cells.data()};
  state.grid.residents = state.sort.keys = state.sort.sorted = {lasting.residents.data()};
  for (int body = 0; body < state.group.body_count; ++body) kernels::place_in_grid(state, body);
  std::ranges::sort(lasting.residents);
  for (int i = 0; i < state.group.body_count; ++i) kernels::list_resident(state, i);
}

void take_grain_lists(const model::SavedSolver& solver, Lasting& lasting) {
  LastingGrains& grains = lasting.grains;
  kernels::GrainControl& control = lasting.control.grains;
  model::insist(solver.lists.size() == grains.lists.size(), "the grains' contacts");
  grains.lists = solver.lists;
  grains.touches = solver.touches;
  grains.walls = solver.walls;
  for (kernels::GrainLists& lists : grains.lists) {
    model::insist(lists.touches >= 0 && model::is_index(lists.walls, kernels::most_walls + 1), "a grain's contacts");
    lists.first_touch = static_cast<int>(std::exchange(control.touches, control.touches + lists.touches));
    lists.first_wall = static_cast<int>(std::exchange(control.walls, control.walls + lists.walls));
  }
  model::insist(control.touches == grains.touches.size() && control.walls == grains.walls.size(),
                "the grains' contacts");
  for (const kernels::Touch& touch : grains.touches)
    model::insist(model::is_index(touch.other, grains.lists.size()), "a touch");
  for (const kernels::Wall& wall : grains.walls)
    model::insist(model::is_index(wall.body, lasting.bodies.size()), "a grain's wall");
}

void take_solver(const model::SavedSolver& solver, const model::Model& model, Lasting& lasting) {
  const kernels::Ladder& ladder = solver.ladder;
  model::insist(ladder.substeps > 0 && ladder.substeps <= limits::substeps && ladder.leeway >= 1 &&
                    ladder.leeway <= kernels::most_leeway && model::is_index(ladder.calm_frames, 1U << 20U),
                "the choice of substeps");
  lasting.control.ladder = ladder;
  lasting.control.tick = solver.tick;
  lasting.control.rebuild = static_cast<int>(solver.rebuild);
  lasting.control.removal = static_cast<int>(solver.removal);
  lasting.control.grains.stale = static_cast<int>(solver.stale);
  take_bodies(solver, model, lasting);
  kernels::State state{};
  state.group.control = {&lasting.control};
  state.model.bodies = {const_cast<kernels::BodyModel*>(model.bodies().data())};  // it is only read
  state.bodies = {{lasting.bodies.data()}};
  state.group.body_count = static_cast<int>(lasting.bodies.size());
  take_pairs(solver, state, lasting);
  link_pairs(state, lasting);
  take_particle_lists(solver, model, lasting);
  if (!solver.rebuild) lay_grid(model, state, lasting);
  take_grain_lists(solver, lasting);
}

}  // namespace

void sleep_until_next_step(Lasting& lasting, int body) {
  lasting.bodies[body].mode = kernels::Mode::asleep;
  lasting.bodies[body].island = body;
  lasting.bodies[body].woken = lasting.control.tick;
  lasting.control.woke = 1;
}

model::Saved saved_from(const Snapshot::Contents& snapshot) {
  const auto& [model, lasting, failure] = snapshot;
  if (!failure.empty()) throw SimulationError("a world that has failed cannot be saved: " + failure);
  model::Saved saved;
  model.save(saved);
  for (int i = 0; std::cmp_less(i, saved.bodies.size()); ++i) {
    auto* body = std::get_if<BodyDef>(&saved.bodies[i].definition);
    if (body == nullptr) continue;
    BodyState state = state_of(model, i, lasting.bodies[i]);
    saved.bodies[i].asleep = state.asleep;
    // A run may go beyond what a definition may say.
    state.position = glm::clamp(state.position, -1e9, 1e9);
    state.velocity = glm::clamp(state.velocity, -1e6, 1e6);
    state.angular_velocity = glm::clamp(state.angular_velocity, -1e6, 1e6);
    *body = model.definition_of(state);
  }
  saved.grains.groups = lasting.grains.groups;
  saved.grains.grains = lasting.grains.records.grains;
  saved.grains.sites = lasting.grains.records.sites;
  saved.grains.clusters = lasting.grains.records.clusters;
  saved.grains.lag = lasting.control.grains.lag;
  saved.solver = solver_of(model, lasting);
  return saved;
}

Snapshot::Contents snapshot_from(const model::Saved& saved) {
  Lasting lasting{};
  model::Model model(saved, lasting.bodies);
  lasting.control = first_control();
  lasting.control.rebuild = lasting.control.grains.stale = 1;
  lasting.control.grains.lag = saved.grains.lag;
  lasting.grains.records = {saved.grains.grains, saved.grains.sites, saved.grains.clusters};
  lasting.grains.groups = saved.grains.groups;
  lasting.grains.lists.resize(saved.grains.grains.size());
  if (saved.solver) take_solver(*saved.solver, model, lasting);
  for (int i = 0; !saved.solver && std::cmp_less(i, saved.bodies.size()); ++i) {
    if (!saved.bodies[i].asleep) continue;
    model::insist(model.yields(i) && lasting.bodies[i].mode == kernels::Mode::awake, "a sleeping body");
    sleep_until_next_step(lasting, i);
  }
  return {std::move(model), std::move(lasting), {}};
}

}  // namespace clatter::world
