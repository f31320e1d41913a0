// Compacts the pools of particles and of probes. A list that is made again takes new tiles, and leaves the old behind.
#pragma once

#include "kernels/data/numbering.hpp"

namespace clatter::kernels {

/// Moves a pool's lists to its spare, once a third of what is used has been left behind. copy(crew, list, its new first
/// tile) moves one.
template <class Team, class Copy>
CLATTER_KERNEL void compact_pool(Team& team, Access<Control, Pairs> s, bool probes, const Copy& copy) {
  PoolControl& control = probes ? s.control().probes : s.control().particles;
  if (team.read(control.used) <= least_compacted_tiles + team.read(control.kept) * 3 / 2) return;
  team.once([&] { control.side = 1 - control.side; });
  team.once([&] { control.used = 0; });
  team.for_crews(2 * team.read(s.control().pair_count), Cost::light, [&](const auto& crew, int i) {
    ParticleList& list = s.lists()[i];
    if (list.count == 0 || has_probes(s, s.pairs()[i / 2]) != probes) return;
    const int place = crew.once([&] { return atomic_add(control.used, tiles_for(list.count)); });
    copy(crew, list, place);
    crew.each(1, [&](int /*i*/) { list.first_tile = place; });
  });
  team.once([&] { control.kept = control.used; });
}

/// A column to a thread.
template <class Crew, class Tile>
CLATTER_KERNEL void copy_tiles(const Crew& crew, const Tile* from, Tile* to, int count) {
  crew.each(count * static_cast<int>(sizeof(Tile) / sizeof(Column)),
            [&](int i) { reinterpret_cast<Column*>(to)[i] = reinterpret_cast<const Column*>(from)[i]; });
}

template <class Team>
CLATTER_KERNEL void compact_lists(Team& team, Access<Control, Pairs> s) {
  compact_pool(team, s, false, [&](const auto& crew, const ParticleList& list, int place) {
    copy_tiles(crew, s.spare_tiles() + list.first_tile, s.tiles() + place, tiles_for(list.count));
  });
  compact_pool(team, s, true, [&](const auto& crew, const ParticleList& list, int place) {
    const ProbePool& from = s.spare_probes();
    ProbePool& to = s.probes();
    copy_tiles(crew, &from.tiles[list.first_tile], &to.tiles[place], tiles_for(list.count));
    crew.each(tiles_for(list.count), [&](int k) { to.next_timers[place + k] = from.next_timers[list.first_tile + k]; });
    crew.each(list.count, [&](int k) {
      const int before = list.first_tile * tile_width + k;
      if (!from.dormant(before)) to.records[place * tile_width + k] = from.records[before];
    });
  });
}

}  // namespace clatter::kernels
