// The grains' part of a world's memory.
#include <bit>

#include "clatter/limits.hpp"
#include "world/storage.hpp"

namespace clatter::world {

void Storage::append_grains(const model::GrainModel& grains, const model::NewGrains& added) {
  kernels::GrainModel& known = state.model.grains;
  arrays.assign(state.grains.all, added.grains, known.count);
  arrays.assign(state.grains.groups, std::span(grains.groups()).subspan(known.group_count), known.group_count);
  arrays.assign(known.sites, added.sites, site_count_);
  arrays.assign(state.grains.clusters, added.clusters, known.cluster_count);
  for (kernels::GrainSide& side : state.grains.sides)
    arrays.assign(side.lists, std::vector<kernels::GrainLists>(added.grains.size()), known.count);
  known.count = grains.count();
  known.group_count = static_cast<int>(grains.groups().size());
  known.cluster_count = grains.clusters();
  site_count_ = grains.sites();

  const std::size_t count = known.count;
  known.bucket_count = static_cast<int>(std::bit_ceil(2 * count + 512));
  known.skin = grains.skin();
  known.cell_size = grains.cell_size();
  arrays.reserve(state.grains.buckets, known.bucket_count + 1);
  arrays.reserve(state.grains.steps, count);
  arrays.reserve(state.grains.pulls, static_cast<std::size_t>(known.cluster_count) * kernels::cell_corners);
  state.group.neighbour_limit = limits::pairs + kernels::Key{limits::pairs_per_body} * count;
}

void Storage::reserve_grain_lists(kernels::Key neighbour_count, kernels::Key body_contact_count) {
  const kernels::GrainControl& control = host_control.grains;
  for (int side = 0; side < 2; ++side) {
    const bool kept = side == control.side && state.model.grains.count > 0;
    arrays.reserve_exactly(state.grains.sides[side].neighbours, neighbour_count, kept ? control.neighbours : 0);
    arrays.reserve_exactly(state.grains.sides[side].body_contacts, body_contact_count,
                           kept ? control.body_contacts : 0);
  }
  state.group.neighbour_capacity = std::max(state.group.neighbour_capacity, neighbour_count);
  state.group.body_contact_capacity = std::max(state.group.body_contact_capacity, body_contact_count);
}

PersistentGrains Storage::read_persistent_grains() const {
  const kernels::GrainModel& known = state.model.grains;
  const kernels::GrainSide& side = state.grains.sides[host_control.grains.side];
  return {
      {read_grains(), arrays.read(known.sites, site_count_), arrays.read(state.grains.clusters, known.cluster_count)},
      arrays.read(state.grains.groups, known.group_count),
      arrays.read(side.lists, known.count),
      arrays.read(side.neighbours, host_control.grains.neighbours),
      arrays.read(side.body_contacts, host_control.grains.body_contacts)};
}

void Storage::write_grains(const model::GrainModel& grains, const PersistentGrains& persistent) {
  kernels::GrainModel& known = state.model.grains;
  known.count = known.group_count = known.cluster_count = site_count_ = 0;
  reserve_grain_lists(host_control.grains.neighbours, host_control.grains.body_contacts);
  append_grains(grains, persistent.records);
  const kernels::GrainSide& side = state.grains.sides[host_control.grains.side];
  arrays.write(state.grains.groups, persistent.groups);
  arrays.write(side.lists, persistent.lists);
  arrays.write(side.neighbours, persistent.neighbours);
  arrays.write(side.body_contacts, persistent.body_contacts);
}

}  // namespace clatter::world
