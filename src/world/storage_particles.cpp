// The particle contact model's part of a world's memory.
#include "world/storage.hpp"

namespace clatter::world {

void Storage::write_surfaces(const shapes::SurfacePlan& plan) {
  kernels::ParticleModel& known = state.model.particles;
  const auto send = [&](auto& array, const auto& values, int& sent) {
    arrays.assign(array, values, std::exchange(sent, sent + static_cast<int>(values.size())));
  };
  for (const auto& surface : std::span(plan.surfaces()).subspan(sent_.surfaces)) {
    kernels::ParticleSurface record = surface->record;
    record.first_particle = sent_.particles;
    record.first_cluster = sent_.clusters;
    record.first_cell = sent_.cells;
    send(known.surfaces, std::array{record}, sent_.surfaces);
    send(known.particles, surface->particles, sent_.particles);
    send(known.clusters, surface->clusters, sent_.clusters);
    send(known.cells, surface->cells, sent_.cells);
  }
  kernels::ProbeModel& probes = state.model.probes;
  for (const auto& set : std::span(plan.probes()).subspan(sent_.sets)) {
    kernels::ProbeSet record = set->record;
    record.first_probe = sent_.probes;
    record.first_node = sent_.nodes;
    record.field.first_site = sent_.sites;
    record.field.first_brick = sent_.bricks;
    send(probes.sets, std::array{record}, sent_.sets);
    send(probes.probes, set->probes, sent_.probes);
    send(probes.nodes, set->nodes, sent_.nodes);
    send(probes.sites, set->sites, sent_.sites);
    send(probes.bricks, set->bricks, sent_.bricks);
  }
  probes.enabled = static_cast<int>(sent_.sets > 0);
  known.enabled = static_cast<int>(sent_.surfaces + sent_.sets > 0);
}

void Storage::reserve_lists(int capacity) {
  const bool had_lists = std::exchange(has_lists_, capacity > 0);
  if (!has_lists_) return;
  const std::size_t kept = std::size_t{2} * host_control.pair_count;
  for (int side = 0; side < 2; ++side)
    arrays.reserve(state.pairs.lists[side], capacity, had_lists && side == host_control.pair_side ? kept : 0);
  // The first box may come into a world that already has pairs.
  if (!had_lists) arrays.write(state.pairs.lists[host_control.pair_side], std::vector<kernels::ParticleList>(kept));
  arrays.reserve(state.solver.lists, kernels::tiles_for(capacity));
  if (state.model.probes.enabled == 0) return;
  arrays.reserve(state.solver.probe_lists, kernels::tiles_for(capacity));
  arrays.reserve(state.solver.probe_frames, capacity + kernels::tile_width);
  arrays.reserve(state.contacts.relistings, capacity / 2);
}

void Storage::reserve_tiles(int capacity) {
  kernels::PoolControl& control = host_control.particles;
  control.used = std::min(control.used, std::exchange(control.refused, kernels::no_index));
  for (int side = 0; side < 2; ++side)
    arrays.reserve_exactly(state.pairs.tiles[side], capacity, side == control.side ? control.used : 0);
  state.group.tile_capacity = capacity;
}

void Storage::reserve_probes(int capacity) {
  kernels::PoolControl& control = host_control.probes;
  control.used = std::min(control.used, std::exchange(control.refused, kernels::no_index));
  const std::size_t count = static_cast<std::size_t>(capacity) * kernels::tile_width;
  for (int side = 0; side < 2; ++side) {
    const std::size_t kept = side == control.side ? control.used : 0;
    arrays.reserve_exactly(state.pairs.probes[side].tiles, capacity, kept);
    arrays.reserve_exactly(state.pairs.probes[side].next_timers, capacity, kept);
    arrays.reserve_exactly(state.pairs.probes[side].records, count, kept * kernels::tile_width);
    // Those of dormant probes are never written, and are read back with the rest.
    if (device.queues())
      arrays.write(state.pairs.probes[side].records,
                   std::vector<kernels::ListedProbe>(count - kept * kernels::tile_width), kept * kernels::tile_width);
  }
  arrays.reserve_exactly(state.solver.looks, count);
  arrays.reserve_exactly(state.solver.pressing, capacity);
  arrays.reserve_exactly(state.solver.pushes, count);
  arrays.reserve_exactly(state.solver.pushers, count);
  state.group.probe_capacity = capacity;
}

std::vector<kernels::ParticleList> Storage::read_lists() const {
  return arrays.read(state.pairs.lists[host_control.pair_side], has_lists_ ? 2 * host_control.pair_count : 0);
}

PersistentLists Storage::read_persistent_lists() const {
  const auto tiles_in = [](const kernels::PoolControl& pool) -> std::size_t {
    return std::min(pool.used, pool.refused);
  };
  const kernels::ProbePool& pool = state.pairs.probes[host_control.probes.side];
  const std::size_t probes = tiles_in(host_control.probes);
  return {read_lists(), arrays.read(state.pairs.tiles[host_control.particles.side], tiles_in(host_control.particles)),
          arrays.read(pool.tiles, probes), arrays.read(pool.next_timers, probes),
          arrays.read(pool.records, probes * kernels::tile_width)};
}

void Storage::write_lists(const PersistentLists& persistent) {
  // A model can have a surface that its device never needed.
  const std::vector<kernels::ParticleList> none(has_lists_ && persistent.lists.empty() ? 2 * host_control.pair_count
                                                                                       : 0);
  arrays.write(state.pairs.lists[host_control.pair_side], none.empty() ? persistent.lists : none);
  arrays.write(state.pairs.tiles[host_control.particles.side], persistent.tiles);
  const kernels::ProbePool& pool = state.pairs.probes[host_control.probes.side];
  arrays.write(pool.tiles, persistent.probe_tiles);
  arrays.write(pool.next_timers, persistent.next_timers);
  arrays.write(pool.records, persistent.records);
}

}  // namespace clatter::world
