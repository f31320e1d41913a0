#include "world/grain_storage.hpp"

#include <bit>

#include "clatter/limits.hpp"

namespace clatter::world {

void GrainStorage::append(const model::GrainModel& model, const model::NewGrains& added) {
  const std::size_t count = model.count();
  state.all = all.append(added.grains, state.count);
  state.groups = groups.append(std::span(model.groups()).subspan(state.group_count), state.group_count);
  state.sites = sites.append(added.sites, site_count);
  state.clusters = clusters.append(added.clusters, state.cluster_count);
  for (int side = 0; side < 2; ++side)
    state.lists[side] = lists.at(side).append(std::vector<kernels::GrainLists>(added.grains.size()), state.count);
  state.count = model.count();
  state.group_count = static_cast<int>(model.groups().size());
  state.cluster_count = model.clusters();
  site_count = model.sites();

  state.bucket_count = static_cast<int>(std::bit_ceil(2 * count + 512));
  state.buckets = buckets.reserve(state.bucket_count + 1);
  state.steps = steps.reserve(count);
  state.pulls = pulls.reserve(static_cast<std::size_t>(state.cluster_count) * kernels::cell_corners);
  state.skin = model.skin();
  state.cell_size = model.cell_size();
  state.touch_limit = limits::pairs + kernels::Key{limits::pairs_per_body} * count;
}

void GrainStorage::reserve_lists(kernels::Key touch_count, kernels::Key wall_count) {
  for (int side = 0; side < 2; ++side) {
    const bool kept = side == control.side && state.count > 0;
    state.touches[side] = touches.at(side).reserve_exactly(touch_count, kept ? control.touches : 0);
    state.walls[side] = walls.at(side).reserve_exactly(wall_count, kept ? control.walls : 0);
  }
  state.touch_capacity = touches[0].capacity();
  state.wall_capacity = walls[0].capacity();
}

LastingGrains GrainStorage::read() const {
  return {{all.read(state.count), sites.read(site_count), clusters.read(state.cluster_count)},
          groups.read(state.group_count),
          lists.at(control.side).read(state.count),
          touches.at(control.side).read(control.touches),
          walls.at(control.side).read(control.walls)};
}

void GrainStorage::write(const model::GrainModel& model, const LastingGrains& lasting) {
  state.count = state.group_count = state.cluster_count = site_count = 0;
  reserve_lists(control.touches, control.walls);
  append(model, lasting.records);
  groups.write(lasting.groups);
  lists.at(control.side).write(lasting.lists);
  touches.at(control.side).write(lasting.touches);
  walls.at(control.side).write(lasting.walls);
}

}  // namespace clatter::world
