#include "world/storage.hpp"

#include <bit>

#include "clatter/limits.hpp"
#include "kernels/data/numbering.hpp"

namespace clatter::world {
namespace {

template <class T>
int count_of(const std::vector<T>& values) {
  return static_cast<int>(values.size());
}

}  // namespace

kernels::Control first_control() {
  kernels::Control control{};
  control.substep_control.substeps = kernels::fewest_substeps;
  control.substep_control.allowed_slops = 1;
  control.collision_step = 1;
  control.runaway_body = control.pool_refused = control.particles.refused = control.probes.refused = kernels::no_index;
  return control;
}

int buckets_for(std::size_t bodies) { return static_cast<int>(std::bit_ceil(2 * bodies)); }

Storage::Storage(backend::Device& owner) : device(owner) {
  arrays.reserve(state.group.control, 1);
  arrays.reserve(state.output.ray, 1);
  host_control = first_control();
  upload_control();
}

void Storage::reserve_bodies(std::size_t count) {
  const std::size_t kept = state.group.body_count;
  const std::size_t tiles = kernels::tiles_for(static_cast<int>(count) + 1);
  state.output.drawing.offsets = {};
  arrays.reserve(state.bodies, count, kept);
  arrays.reserve(state.grid.bounds, count, placed);
  arrays.reserve(state.grid.spans, count, placed);
  arrays.write(state.grid.spans, std::vector<kernels::Span>(count - placed), placed);
  arrays.reserve(state.scratch, count);
  arrays.reserve(state.pairs.sweeps, count);
  arrays.reserve(state.impacts.reactions, count);
  arrays.reserve(state.grid.cells, count);  // these three are written afresh by the rebuild that new bodies cause
  arrays.reserve(state.grid.residents, count);
  state.model.bucket_count = buckets_for(count);
  arrays.reserve(state.grid.buckets, state.model.bucket_count);
  arrays.reserve(state.solver.bodies, tiles);
  arrays.reserve(state.solver.motions, tiles * kernels::tile_width);
  arrays.reserve(state.impacts.slots, tiles * kernels::tile_width);
  if (state.model.match_by_lattice != 0)
    arrays.reserve(state.solver.particle_sums, (count + 1) * kernels::particle_sums);
  if (state.model.grains.count > 0) arrays.reserve(state.grains.pushes, count + 1);
  state.group.body_count = static_cast<int>(count);
  state.group.pair_limit = limits::pairs + kernels::Key{limits::pairs_per_body} * count;
  reserve_pairs(std::max(state.group.pair_capacity, kernels::tile_width));
  reserve_pool(std::max(state.group.pool_capacity, kernels::tile_width));
}

void Storage::reserve_pairs(int capacity) {
  const std::size_t count = capacity;
  const std::size_t kept = host_control.pair_count;
  for (int side = 0; side < 2; ++side) {
    arrays.reserve(state.pairs.pairs[side], count, side == host_control.pair_side ? kept : 0);
    arrays.reserve(state.pairs.briefs[side], count, side == host_control.pair_side ? kept : 0);
  }
  arrays.reserve(state.grid.ends, 2 * count, 2 * kept);
  arrays.reserve(state.contacts.live_ends, 2 * count);
  arrays.reserve(state.contacts.stale, count);
  const int keys = std::max({2 * capacity, state.group.body_count, state.model.grains.count});
  arrays.reserve(state.sort.keys, keys);
  arrays.reserve(state.sort.sorted, keys);
  state.group.scan_capacity = kernels::tally_length(state, capacity);
  reserve_tally(state.group.scan_capacity);
  state.group.pair_capacity = capacity;
  reserve_lists(kernels::list_capacity(state));
  reserve_contacts();
}

void Storage::reserve_pool(int capacity) {
  host_control.pool_used =
      std::min(host_control.pool_used, std::exchange(host_control.pool_refused, kernels::no_index));
  for (int side = 0; side < 2; ++side)
    arrays.reserve(state.pairs.pools[side], capacity, side == host_control.pair_side ? host_control.pool_used : 0);
  arrays.reserve(state.solver.patches, kernels::tiles_for(capacity));
  state.group.pool_capacity = capacity;
  reserve_contacts();
}

void Storage::reserve_contacts() {
  const std::size_t count = kernels::contact_capacity(state);
  arrays.reserve(state.contacts.places, count);
  arrays.reserve(state.contacts.summaries, count);
  arrays.reserve(state.contacts.wrenches, 2 * count);
  arrays.reserve(state.solver.wrenches, kernels::wrench_capacity(state));
  arrays.reserve(state.solver.wrench_contact, 2 * count + state.group.body_count);
  for (kernels::Array<int>& queue : state.impacts.queues) arrays.reserve(queue, count);
  arrays.reserve(state.impacts.meetings, count);
  arrays.reserve(state.impacts.found, count);
}

void Storage::reserve_log(int capacity) {
  if (capacity != state.group.log_capacity) host_control.logged = 0;
  arrays.reserve(state.impacts.log, capacity);
  state.group.log_capacity = capacity;
}

bool Storage::overflowed() const {
  return host_control.pairs_found > static_cast<kernels::Key>(state.group.pair_capacity) ||
         host_control.pool_used > state.group.pool_capacity ||
         host_control.particles.used > state.group.tile_capacity ||
         host_control.probes.used > state.group.probe_capacity || grains_overflowed();
}

void Storage::grow() {
  const kernels::Control& control = host_control;
  const kernels::StepGroup& group = state.group;
  if (control.pairs_found > static_cast<kernels::Key>(group.pair_capacity))
    reserve_pairs(static_cast<int>(std::min(control.pairs_found + control.pairs_found / 4, group.pair_limit)));
  if (control.pool_used > group.pool_capacity) reserve_pool(control.pool_used + control.pool_used / 2);
  if (control.particles.used > group.tile_capacity) reserve_tiles(control.particles.used + control.particles.used / 2);
  if (control.probes.used > group.probe_capacity) reserve_probes(control.probes.used + control.probes.used / 2);
  grow_grain_lists();
}

void Storage::reserve_tally(std::size_t count) {
  arrays.reserve(state.scan.tally, count);
  arrays.reserve(state.scan.offsets, count);
}

void Storage::write_shapes(const shapes::VoxelPlan& plan, const shapes::VoxelCounts& done) {
  const shapes::VoxelCounts& counts = plan.counts();
  arrays.assign(state.model.voxelizations, std::span(plan.voxelizations()).subspan(done.shapes), done.shapes);
  arrays.reserve(state.model.lattice, counts.lattice, done.lattice);
  arrays.reserve(state.model.edge_particles, counts.edge_particles, done.edge_particles);
  arrays.reserve(state.model.clusters, counts.clusters, done.clusters);
  arrays.reserve(state.model.feature_edges, counts.feature_edges, done.feature_edges);
  arrays.reserve(state.model.triangles, counts.triangles, done.triangles);
  arrays.reserve(state.model.nodes, counts.nodes, done.nodes);
  for (int i = done.shapes; i < counts.shapes; ++i) {
    const shapes::Solid* solid = plan.solids()[i].get();
    if (solid == nullptr) continue;
    const kernels::Voxelization& shape = plan.voxelizations()[i];
    arrays.write(state.model.lattice, solid->lattice, shape.first_lattice);
    arrays.write(state.model.feature_edges, solid->feature_edges, shape.first_feature_edge);
    arrays.write(state.model.triangles, solid->triangles, shape.first_triangle);
    arrays.write(state.model.nodes, solid->edge_nodes, shape.first_edge_node);
    arrays.write(state.model.nodes, solid->triangle_nodes, shape.first_triangle_node);
  }
}

void Storage::set_sample_times(std::span<const double> shares) {
  state.output.sample_count = 0;
  if (shares.empty()) return;
  arrays.assign(state.output.sample_times, shares);
  arrays.reserve(state.output.before, state.group.body_count);
  arrays.reserve(state.output.samples, shares.size() * state.group.body_count);
  state.output.sample_count = static_cast<int>(shares.size());
}

void Storage::write_tables(const model::Model& model) {
  const WorldDef& settings = model.settings();
  state.model.gravity = settings.gravity;
  state.model.step_rate = settings.step_rate;
  state.model.tolerance = static_cast<float>(settings.tolerance);
  state.model.fixed_substeps = settings.substeps.value_or(0);
  if (settings.substeps) host_control.substep_control.substeps = *settings.substeps;
  state.model.sleep = settings.sleep ? 1 : 0;
  state.model.match_by_lattice = settings.shape_matching == ShapeMatching::particles ? 1 : 0;
  state.model.method = static_cast<kernels::IntegratorKind>(settings.integrator);
  state.model.search = static_cast<kernels::BroadPhaseKind>(settings.broad_phase);
  arrays.assign(state.model.pockets, model.pockets());
  state.model.pocket_count = count_of(model.pockets());
  std::vector<kernels::Sink> sinks;
  for (const model::Sink& sink : model.sinks()) sinks.push_back({sink.definition.min, sink.definition.max});
  arrays.assign(state.model.grains.sinks, sinks);
  state.model.grains.sink_count = count_of(sinks);
  arrays.assign(state.model.planes, model.planes());
  state.model.plane_count = count_of(model.planes());
  arrays.assign(state.model.materials, model.materials());
  arrays.assign(state.model.overrides, model.overrides());
  state.model.override_count = count_of(model.overrides());
  write_mixes(model.grains().mixes(model.materials(), model.overrides()));
  state.model.grains.material_count = count_of(model.materials());
  state.model.least_substeps = model.grains().least_substeps();
}

void Storage::share(const Storage& whole) {
  const kernels::Model own = std::exchange(state.model, whole.state.model);
  state.model.bodies = own.bodies;
  state.model.bucket_count = own.bucket_count;
  state.model.planes = own.planes;
  state.model.actions = own.actions;
  state.model.action_count = own.action_count;
  state.model.tracks = own.tracks;
  state.model.track_count = own.track_count;
  state.model.waypoints = own.waypoints;
  state.group.frame = whole.state.group.frame;
  state.group.pair_limit = whole.state.group.pair_limit;
  state.output.world_bodies = whole.state.bodies;
  const int logged = whole.state.group.log_capacity;
  if ((logged > 0) != (state.group.log_capacity > 0)) reserve_log(logged);
}

void Storage::write_roster(const Roster& roster) {
  arrays.assign(state.model.bodies, roster.bodies);
  arrays.assign(state.model.planes, roster.planes);
  arrays.assign(state.output.places, roster.places);
}

void Storage::write_actions(std::span<const kernels::Action> actions) {
  arrays.assign(state.model.actions, actions);
  state.model.action_count = static_cast<int>(actions.size());
}

void Storage::write_routes(std::span<const model::Route> routes) {
  std::vector<kernels::Track> all;
  std::vector<kernels::Waypoint> points;
  for (const model::Route& route : routes) {
    all.emplace_back(route.track).first = count_of(points);
    points.insert(points.end(), route.waypoints.begin(), route.waypoints.end());
  }
  arrays.assign(state.model.tracks, all);
  arrays.assign(state.model.waypoints, points);

  state.model.track_count = count_of(all);
}

void Storage::write_offsets(const model::Model& model) {
  if (state.output.drawing.offsets.start != nullptr) return;
  std::vector<kernels::Offset> all;
  for (const model::Entry& entry : model.entries()) all.push_back({entry.centre(), entry.axes()});
  arrays.assign(state.output.drawing.offsets, all);
}

void Storage::reserve_commands() {
  if (state.model.commands.start == nullptr)
    arrays.assign(state.model.commands, std::vector<kernels::Command>(state.group.body_count));
}

void Storage::write_mechanisms(const std::shared_ptr<const model::JointTables>& tables) {
  if (std::exchange(joint_tables_, tables) == tables) return;
  kernels::JointTables& own = state.model.joints;
  arrays.assign(own.joints, tables->joints);
  arrays.assign(own.knots, tables->knots);
  arrays.assign(own.mechanisms, tables->mechanisms);
  arrays.assign(own.links, tables->links);
  arrays.assign(own.couplings, tables->couplings);
  arrays.assign(own.mimics, tables->mimics);
  arrays.assign(own.bonds, tables->bonds);
  arrays.assign(own.joined, tables->joined);
  arrays.assign(own.ends, tables->ends);
  own.mechanism_count = count_of(tables->mechanisms);
  own.bond_count = count_of(tables->bonds);
  own.joined_count = count_of(tables->joined);
  arrays.reserve(state.linkages.mechanisms, own.mechanism_count);
  arrays.reserve(state.linkages.links, tables->links.size());
  arrays.reserve(state.linkages.couplings, tables->couplings.size());
  arrays.reserve(state.linkages.rows, tables->rows);
  arrays.reserve(state.linkages.entries, tables->entries);
  arrays.reserve(state.linkages.bonds, own.bond_count > 0 ? own.count : 0);
  arrays.reserve(state.linkages.bonded, own.joined_count);
}

void Storage::rewind() {
  host_control = first_control();
  if (state.model.fixed_substeps > 0) host_control.substep_control.substeps = state.model.fixed_substeps;
  host_control.rebuild = host_control.grains.stale = 1;
  state.group.frame = 0;
  state.group.log_capacity = placed = 0;
}

void Storage::apply(const model::Model& model, const model::Changes& changes) {
  if (changes.tables) write_tables(model);
  if (changes.tracks) write_routes(model.routes());
  if (changes.actions) write_actions(model.actions());
  if (!changes.grains.grains.empty()) append_grains(model.grains(), changes.grains);
  if (!changes.added.empty() || !changes.grains.grains.empty() || state.group.pair_capacity == 0) {
    host_control.rebuild = 1;
    host_control.grains.stale = 1;
    arrays.reserve(state.model.bodies, model.bodies().size(), state.group.body_count);
    if (state.model.commands.start != nullptr)
      arrays.reserve(state.model.commands, model.bodies().size(), state.group.body_count);
    write_surfaces(model.surface_plan());
    reserve_bodies(model.bodies().size());
  }
  if (!changes.joints.empty()) {
    arrays.assign(state.joints, changes.joints, state.model.joints.count);
    state.model.joints.count += count_of(changes.joints);
    host_control.rebuild = 1;
  }
  // Neighbouring places go in one copy.
  std::vector<kernels::Body> run;
  for (std::size_t i = 0; i < changes.added.size(); ++i) {
    const auto& [index, body] = changes.added[i];
    run.push_back(body);
    if (i + 1 < changes.added.size() && changes.added[i + 1].first == index + 1) continue;
    const std::size_t first = index + 1 - run.size();
    arrays.write(state.bodies, run, first);
    arrays.write(state.model.bodies, std::span(model.bodies()).subspan(first, run.size()), first);
    if (state.model.commands.start != nullptr)
      arrays.write(state.model.commands, std::vector<kernels::Command>(run.size()), first);
    run.clear();
  }
  for (const int index : changes.removed) {
    kernels::Body body = arrays.at(state.bodies, index);
    body.mode = kernels::BodyMode::removed;
    arrays.set(state.bodies, index, body);
    host_control.removal = 1;
  }
  if (!changes.added.empty() || !changes.removed.empty() || !changes.grains.grains.empty())
    host_control.watch.settled = 0;
  state.model.heaviest = model.heaviest();
  if (std::exchange(state.model.has_belts, static_cast<int>(model.has_belts())) == 0 && model.has_belts())
    reserve_grain_lists(state.grains.kept_capacity, state.group.neighbour_capacity, state.group.body_contact_capacity);
  state.model.least_middle_depth = model.least_middle_depth();
  state.model.cell_size = model.cell_size();
  state.group.frame = static_cast<double>(model.frame());
}

void Storage::scan(const char* label, int capacity) const {
  device.scan(label, state.scan.tally.start, state.scan.offsets.start,
              {&state.group.control.start->scan_count, capacity});
}

Persistent Storage::read() const {
  // Only grains look into the grid between its rebuilds.
  const int in_grid = host_control.rebuild != 0 || state.model.grains.count == 0 ? 0 : state.group.body_count;
  return {host_control,
          read_bodies(),
          arrays.read(state.grid.bounds, placed),
          read_pairs(),
          arrays.read(state.grid.spans, placed),
          arrays.read(state.grid.ends, std::size_t{2} * host_control.pair_count),
          read_pool(),
          arrays.read(state.grid.cells, in_grid),
          arrays.read(state.grid.residents, in_grid),
          arrays.read(state.grid.buckets, in_grid > 0 ? state.model.bucket_count : 0),
          read_persistent_grains(),
          read_persistent_lists(),
          {},
          arrays.read(state.model.commands, state.model.commands.start != nullptr ? state.group.body_count : 0),
          read_joints()};
}

void Storage::write(const model::Model& model, const Persistent& persistent) {
  const kernels::GrainControl grains = write_grains(model.grains(), persistent);
  write_tables(model);
  write_surfaces(model.surface_plan());
  arrays.assign(state.model.bodies, model.bodies());
  write_records(persistent);
  host_control.grains = grains;
  arrays.assign(state.model.commands, persistent.commands);
  if (persistent.commands.empty()) state.model.commands = {};
  arrays.assign(state.joints, persistent.joints);
  state.model.joints.count = count_of(persistent.joints);
  if (persistent.joints.empty() && joint_tables_) write_mechanisms(std::make_shared<model::JointTables>());
  apply(model, {});
}

void Storage::write_records(const Persistent& persistent) {
  host_control.pair_count = host_control.pool_used = state.group.body_count = placed = 0;  // nothing of the old is kept
  host_control.particles.used = host_control.probes.used = 0;
  reserve_bodies(persistent.bodies.size());
  reserve_pairs(std::max(state.group.pair_capacity, persistent.control.pair_count));
  reserve_pool(std::max(state.group.pool_capacity, persistent.control.pool_used));
  reserve_tiles(std::max(state.group.tile_capacity, persistent.control.particles.used));
  reserve_probes(std::max(state.group.probe_capacity, persistent.control.probes.used));
  host_control = persistent.control;
  write_lists(persistent.particles);
  host_control.logged = 0;
  placed = count_of(persistent.bounds);
  arrays.write(state.bodies, persistent.bodies);
  arrays.write(state.grid.bounds, persistent.bounds);
  arrays.write(state.pairs.pairs[host_control.pair_side], persistent.pairs);
  std::vector<kernels::PairBrief> briefs;
  briefs.reserve(persistent.pairs.size());
  for (const kernels::Pair& pair : persistent.pairs) briefs.push_back({pair.first, pair.second, 0, 0});
  arrays.write(state.pairs.briefs[host_control.pair_side], briefs);
  arrays.write(state.grid.spans, persistent.spans);
  arrays.write(state.grid.ends, persistent.ends);
  arrays.write(state.pairs.pools[host_control.pair_side], persistent.pool);
  arrays.write(state.grid.cells, persistent.cells);
  arrays.write(state.grid.residents, persistent.residents);
  arrays.write(state.grid.buckets, persistent.buckets);
}

}  // namespace clatter::world
