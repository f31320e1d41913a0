#include "world/storage.hpp"

#include <bit>

#include "clatter/limits.hpp"

namespace clatter::world {
namespace {

template <class T>
int count_of(const std::vector<T>& values) {
  return static_cast<int>(values.size());
}

}  // namespace

kernels::Control first_control() {
  kernels::Control control{};
  control.ladder.substeps = kernels::fewest_substeps;
  control.ladder.leeway = 1;
  control.tick = 1;
  control.broken = control.pool_refused = control.particles.refused = kernels::nobody;
  return control;
}

int buckets_for(std::size_t bodies) { return static_cast<int>(std::bit_ceil(2 * bodies)); }

Storage::Storage(backend::Device& owner) : device(owner) {
  state.control = control.reserve(1);
  state.ray = ray.reserve(1);
  host_control = first_control();
  control.write(host_control);
}

void Storage::reserve_bodies(const model::Model& model) {
  const std::size_t count = model.bodies().size();
  const std::size_t kept = state.body_count;
  const std::size_t tiles = kernels::tiles_for(static_cast<int>(count) + 1);
  state.models = models.reserve(count, kept);
  state.drawing.offsets = nullptr;
  state.bodies = bodies.reserve(count, kept);
  state.bounds = bounds.reserve(count, placed);
  state.spans = spans.reserve(count, placed);
  state.working = working.reserve(count);
  state.cells = cells.reserve(count);  // these three are written afresh by the rebuild that new bodies cause
  state.residents = residents.reserve(count);
  state.bucket_count = buckets_for(count);
  state.buckets = buckets.reserve(state.bucket_count);
  state.movers = movers.reserve(tiles);
  state.motions = motions.reserve(tiles * kernels::tile_width);
  state.strikes = strikes.reserve(tiles * kernels::tile_width);
  if (model.settings().shape_matching == ShapeMatching::particles)
    state.particle_sums = particle_sums.reserve((count + 1) * kernels::particle_sums);
  if (model.grains().count() > 0) state.grains.pushes = grains.pushes.reserve(count + 1);
  state.body_count = static_cast<int>(count);
  particles.write_surfaces(model.surface_plan());
  state.pair_limit = limits::pairs + kernels::Key{limits::pairs_per_body} * count;
  reserve_pairs(std::max(state.pair_capacity, kernels::tile_width));
  reserve_pool(std::max(state.pool_capacity, kernels::tile_width));
}

void Storage::reserve_pairs(int capacity) {
  const std::size_t count = capacity;
  const std::size_t kept = host_control.pair_count;
  for (int side = 0; side < 2; ++side)
    state.pair_buffers[side] = pair_buffers.at(side).reserve(count, side == host_control.pair_side ? kept : 0);
  state.ends = ends.reserve(2 * count, 2 * kept);
  state.live_ends = live_ends.reserve(2 * count);
  state.keys = keys.reserve(std::max({2 * capacity, state.body_count, state.grains.count}));
  state.sorted = sorted.reserve(keys.capacity());
  reserve_tally(kernels::tally_length(state, capacity));
  state.pair_capacity = capacity;
  particles.reserve_lists(kernels::list_capacity(state));
  reserve_contacts();
}

void Storage::reserve_pool(int capacity) {
  host_control.pool_used = std::min(host_control.pool_used, std::exchange(host_control.pool_refused, kernels::nobody));
  for (int side = 0; side < 2; ++side)
    state.pools[side] = pools.at(side).reserve(capacity, side == host_control.pair_side ? host_control.pool_used : 0);
  state.patches = patches.reserve(kernels::tiles_for(capacity));
  state.pool_capacity = capacity;
  reserve_contacts();
}

void Storage::reserve_contacts() {
  const std::size_t count = kernels::contact_capacity(state);
  state.active = active.reserve(count);
  state.summaries = summaries.reserve(count);
  state.wrenches = wrenches.reserve(kernels::wrench_capacity(state));
  state.wrench_contact = wrench_contact.reserve(2 * count + state.body_count);
  state.queues[0] = queues.reserve(2 * count);
  state.queues[1] = state.queues[0] + count;
  state.impacts = impacts.reserve(count);
}

void Storage::reserve_log(int capacity) {
  if (capacity != state.log_capacity) host_control.logged = 0;
  state.log = log.reserve(capacity);
  state.log_capacity = capacity;
}

bool Storage::overflowed() const {
  return host_control.pairs_found > static_cast<kernels::Key>(state.pair_capacity) ||
         host_control.pool_used > state.pool_capacity || host_control.particles.used > state.particles.tile_capacity ||
         host_control.grains.touches_found > state.grains.touch_capacity ||
         host_control.grains.walls_found > state.grains.wall_capacity;
}

void Storage::reserve_tally(std::size_t count) {
  state.tally = tally.reserve(count);
  state.offsets = offsets.reserve(count);
}

void Storage::write_shapes(const shapes::VoxelPlan& plan, const shapes::VoxelCounts& done) {
  const shapes::VoxelCounts& counts = plan.counts();
  state.voxelizations = voxelizations.append(std::span(plan.voxelizations()).subspan(done.shapes), done.shapes);
  state.lattice = lattice.reserve(counts.lattice, done.lattice);
  state.edge_particles = edge_particles.reserve(counts.edge_particles, done.edge_particles);
  state.clusters = clusters.reserve(counts.clusters, done.clusters);
  state.struts = struts.reserve(counts.struts, done.struts);
  state.facets = facets.reserve(counts.facets, done.facets);
  state.nodes = nodes.reserve(counts.nodes, done.nodes);
  for (int i = done.shapes; i < counts.shapes; ++i) {
    const shapes::Solid* solid = plan.solids()[i].get();
    if (solid == nullptr) continue;
    const kernels::Voxelization& shape = plan.voxelizations()[i];
    lattice.write(solid->lattice, shape.first_lattice);
    struts.write(solid->struts, shape.first_strut);
    facets.write(solid->facets, shape.first_facet);
    nodes.write(solid->strut_nodes, shape.first_strut_node);
    nodes.write(solid->facet_nodes, shape.first_facet_node);
  }
}

void Storage::set_sample_times(std::span<const double> shares) {
  state.sample_count = 0;
  if (shares.empty()) return;
  state.sample_times = sample_times.assign(shares);
  state.before = before.reserve(state.body_count);
  state.samples = samples.reserve(shares.size() * state.body_count);
  state.sample_count = static_cast<int>(shares.size());
}

void Storage::write_tables(const model::Model& model) {
  const WorldDef& settings = model.settings();
  state.gravity = settings.gravity;
  state.fixed_substeps = settings.substeps.value_or(0);
  if (settings.substeps) host_control.ladder.substeps = *settings.substeps;
  state.sleep = settings.sleep ? 1 : 0;
  state.by_particles = settings.shape_matching == ShapeMatching::particles ? 1 : 0;
  state.method = static_cast<kernels::Method>(settings.integrator);
  state.search = static_cast<kernels::Search>(settings.broad_phase);
  state.pockets = pockets.assign(model.pockets());
  state.pocket_count = count_of(model.pockets());
  state.planes = planes.assign(model.planes());
  state.plane_count = count_of(model.planes());
  state.surfaces = surfaces.assign(model.surfaces());
  state.overrides = overrides.assign(model.overrides());
  state.override_count = count_of(model.overrides());
  state.grains.mixes = grains.mixes.assign(model.grains().mixes(model.surfaces(), model.overrides()));
  state.grains.material_count = count_of(model.surfaces());
  state.least_substeps = model.grains().least_substeps();
}

void Storage::write_tracks(const model::Model& model) {
  std::vector<kernels::Track> all;
  std::vector<kernels::Waypoint> points;
  for (const model::Route& route : model.routes()) {
    all.emplace_back(route.track).first = count_of(points);
    points.insert(points.end(), route.waypoints.begin(), route.waypoints.end());
  }
  state.tracks = tracks.assign(all);
  state.waypoints = waypoints.assign(points);
  state.blows = blows.reserve(all.size());
  state.track_count = count_of(all);
}

void Storage::write_offsets(const model::Model& model) {
  if (state.drawing.offsets != nullptr) return;
  std::vector<kernels::Offset> all;
  for (const model::Entry& entry : model.entries()) all.push_back({entry.centre(), entry.axes()});
  state.drawing.offsets = shape_offsets.assign(all);
}

void Storage::apply(const model::Model& model, const model::Changes& changes) {
  if (changes.tables) write_tables(model);
  if (changes.tracks) write_tracks(model);
  if (changes.actions) {
    state.actions = actions.assign(model.actions());
    state.action_count = count_of(model.actions());
  }
  if (!changes.grains.grains.empty()) grains.append(model.grains(), changes.grains);
  if (!changes.added.empty() || !changes.grains.grains.empty() || state.pair_capacity == 0) {
    host_control.rebuild = 1;
    host_control.grains.stale = 1;
    reserve_bodies(model);
  }
  // Neighbouring places go in one copy.
  std::vector<kernels::Body> run;
  for (std::size_t i = 0; i < changes.added.size(); ++i) {
    const auto& [index, body] = changes.added[i];
    run.push_back(body);
    if (i + 1 < changes.added.size() && changes.added[i + 1].first == index + 1) continue;
    const std::size_t first = index + 1 - run.size();
    bodies.write(run, first);
    models.write(std::span(model.bodies()).subspan(first, run.size()), first);
    run.clear();
  }
  for (const int index : changes.removed) {
    kernels::Body body = bodies.at(index);
    body.mode = kernels::Mode::removed;
    bodies.write(body, index);
    host_control.removal = 1;
  }
  state.cell_size = model.cell_size();
  state.frame = static_cast<double>(model.frame());
}

Lasting Storage::read() const {
  const int in_grid = host_control.rebuild != 0 ? 0 : state.body_count;
  return {host_control,
          read_bodies(),
          bounds.read(placed),
          read_pairs(),
          spans.read(placed),
          ends.read(std::size_t{2} * host_control.pair_count),
          read_pool(),
          cells.read(in_grid),
          residents.read(in_grid),
          buckets.read(in_grid > 0 ? state.bucket_count : 0),
          grains.read(),
          particles.read()};
}

void Storage::write(const model::Model& model, const Lasting& lasting) {
  host_control.pair_count = host_control.pool_used = state.body_count = placed = 0;  // nothing of the old is kept
  host_control.particles.used = 0;
  host_control.grains = lasting.control.grains;
  grains.write(model.grains(), lasting.grains);
  reserve_bodies(model);
  reserve_pairs(std::max(state.pair_capacity, lasting.control.pair_count));
  reserve_pool(std::max(state.pool_capacity, lasting.control.pool_used));
  particles.reserve_tiles(std::max(state.particles.tile_capacity, lasting.control.particles.used));
  host_control = lasting.control;
  particles.write(lasting.particles);
  host_control.logged = 0;
  placed = count_of(lasting.bounds);
  models.write(model.bodies());
  bodies.write(lasting.bodies);
  bounds.write(lasting.bounds);
  pair_buffers.at(host_control.pair_side).write(lasting.pairs);
  spans.write(lasting.spans);
  ends.write(lasting.ends);
  pools.at(host_control.pair_side).write(lasting.pool);
  cells.write(lasting.cells);
  residents.write(lasting.residents);
  buckets.write(lasting.buckets);
  apply(model, {});
}

}  // namespace clatter::world
