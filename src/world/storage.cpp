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

Storage::Storage(backend::Device& owner) : device(owner) {
  state.control = control.reserve(1);
  state.ray = ray.reserve(1);
  host_control.ladder.substeps = kernels::fewest_substeps;
  host_control.tick = 1;
  host_control.broken = kernels::nobody;
  control.write(host_control);
}

void Storage::reserve_bodies(const Model& model) {
  const std::size_t count = model.bodies().size();
  const std::size_t kept = state.body_count;
  const std::size_t tiles = kernels::tiles_for(static_cast<int>(count) + 1);
  state.models = models.reserve(count, kept);
  state.bodies = bodies.reserve(count, kept);
  state.bounds = bounds.reserve(count, placed);
  state.spans = spans.reserve(count, placed);
  state.working = working.reserve(count);
  state.cells = cells.reserve(count);
  state.bucket_count = static_cast<int>(std::bit_ceil(2 * count));
  state.buckets = buckets.reserve(state.bucket_count);
  state.movers = movers.reserve(tiles);
  state.motions = motions.reserve(tiles * kernels::tile_width);
  state.strikes = strikes.reserve(tiles * kernels::tile_width);
  if (model.settings().shape_matching == ShapeMatching::particles)
    state.particle_sums = particle_sums.reserve((count + 1) * kernels::particle_sums);
  state.body_count = static_cast<int>(count);
  state.pair_limit = limits::pairs + kernels::Key{limits::pairs_per_body} * count;
  reserve_pairs(std::max(state.pair_capacity, kernels::tile_width));
}

void Storage::reserve_pairs(int capacity) {
  const std::size_t count = capacity;
  const std::size_t kept = host_control.pair_count;
  const std::size_t lanes = static_cast<std::size_t>(kernels::tiles_for(capacity)) * kernels::tile_width;
  for (int side = 0; side < 2; ++side)
    state.pair_buffers[side] = pair_buffers.at(side).reserve(count, side == host_control.pair_side ? kept : 0);
  state.ends = ends.reserve(2 * count);  // these grow only for a rebuild, which writes them afresh
  state.keys = keys.reserve(std::max<std::size_t>(2 * count, state.body_count));
  state.sorted = sorted.reserve(keys.capacity());
  reserve_tally(2 * static_cast<std::size_t>(state.body_count) + count + 1);
  state.patches = patches.reserve(lanes / kernels::tile_width);
  state.wrenches = wrenches.reserve(2 * count + lanes);
  state.wrench_patch = wrench_patch.reserve(2 * count);
  state.queues[0] = queues.reserve(2 * count);
  state.queues[1] = state.queues[0] + count;
  state.impacts = impacts.reserve(count);
  state.pair_capacity = capacity;
}

void Storage::reserve_tally(std::size_t count) {
  state.tally = tally.reserve(count);
  state.offsets = offsets.reserve(count);
}

void Storage::reserve_shapes(const shapes::VoxelPlan& plan, const shapes::VoxelPlan& done) {
  state.voxelizations = voxelizations.reserve(plan.voxelizations().size(), done.voxelizations().size());
  state.lattice = lattice.reserve(plan.lattice_particles(), done.lattice_particles());
  state.edge_particles = edge_particles.reserve(plan.edge_particles(), done.edge_particles());
  state.clusters = clusters.reserve(plan.clusters(), done.clusters());
}

void Storage::set_sample_times(std::span<const double> shares) {
  state.sample_count = 0;
  if (shares.empty()) return;
  state.sample_times = sample_times.assign(shares);
  state.before = before.reserve(state.body_count);
  state.samples = samples.reserve(shares.size() * state.body_count);
  state.sample_count = static_cast<int>(shares.size());
}

void Storage::write_tables(const Model& model) {
  const WorldDef& settings = model.settings();
  state.gravity = settings.gravity;
  state.fixed_substeps = settings.substeps.value_or(0);
  if (settings.substeps) host_control.ladder.substeps = *settings.substeps;
  state.sleep = settings.sleep ? 1 : 0;
  state.planes = planes.assign(model.planes());
  state.plane_count = count_of(model.planes());
  state.surfaces = surfaces.assign(model.surfaces());
  state.overrides = overrides.assign(model.overrides());
  state.override_count = count_of(model.overrides());
}

void Storage::apply(const Model& model, const Changes& changes) {
  if (changes.tables) write_tables(model);
  if (changes.actions) {
    state.actions = actions.assign(model.actions());
    state.action_count = count_of(model.actions());
  }
  if (!changes.added.empty() || state.pair_capacity == 0) {
    host_control.rebuild = 1;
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
  return {host_control, read_bodies(),      bounds.read(placed),
          read_pairs(), spans.read(placed), ends.read(std::size_t{2} * host_control.pair_count)};
}

void Storage::write(const Model& model, const Lasting& lasting) {
  host_control.pair_count = state.body_count = placed = 0;  // nothing of the old is kept
  reserve_bodies(model);
  reserve_pairs(std::max(state.pair_capacity, lasting.control.pair_count));
  host_control = lasting.control;
  placed = count_of(lasting.bounds);
  models.write(model.bodies());
  bodies.write(lasting.bodies);
  bounds.write(lasting.bounds);
  pair_buffers.at(host_control.pair_side).write(lasting.pairs);
  spans.write(lasting.spans);
  ends.write(lasting.ends);
  apply(model, {});
}

}  // namespace clatter::world
