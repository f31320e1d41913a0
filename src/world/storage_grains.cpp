// The grains' part of a world's memory.
#include <bit>

#include "clatter/limits.hpp"
#include "kernels/grains/contact_law.hpp"
#include "world/storage.hpp"

namespace clatter::world {
namespace {

using kernels::tile_width;
using kernels::tiles_for;
using Slot = kernels::Slot<float>;

/// As tiles_for, for counts that an int may not hold.
std::size_t rows_for(kernels::Key count) { return (count + tile_width - 1) / tile_width; }

/// For rows that the kernels fill only in part, and the host reads whole.
template <class T>
void reserve_cleared(backend::Arrays& arrays, kernels::Array<T>& array, std::size_t count, std::size_t kept) {
  const T* const before = array.start;
  arrays.reserve_exactly(array, count, kept);
  if (array.start == before) return;
  const std::vector<T> zeros(std::min<std::size_t>(count, 1U << 14U));
  for (std::size_t first = kept; first < count; first += zeros.size())
    arrays.write(array, std::span(zeros).first(std::min(zeros.size(), count - first)), first);
}

/// Missing members must have no rest and no strain, since every lane works on all eight.
void set_cluster(kernels::ClusterTile& tile, const Slot& at, const kernels::SoftCluster& cluster) {
  at.set(tile.orientation, {cluster.orientation.x, cluster.orientation.y, cluster.orientation.z});
  at.set(tile.orientation_w, cluster.orientation.w);
  for (int k = 0; k < kernels::cell_corners; ++k) {
    const bool present = cluster.members[k] >= 0;
    at.set(tile.members[k], cluster.members[k]);
    at.set(tile.rest[k], present ? cluster.rest[k] : glm::vec3(0));
    at.set(tile.strain[k], present ? cluster.strain[k] : glm::vec3(0));
  }
}

bool touch(const kernels::Grain& one, const kernels::Grain& other) {
  return one.gone == 0 && other.gone == 0 &&
         kernels::balls_touch(glm::vec4(one.position - other.position, static_cast<double>(one.radius) + other.radius));
}

/// Leaves each grain the neighbours that it still touches, in the order of their indices. The next substep would let
/// the others' springs go.
void keep_touching(PersistentGrains& persistent) {
  const std::vector<kernels::Grain>& grains = persistent.records.grains;
  std::vector<kernels::GrainPair> kept;
  kept.reserve(persistent.neighbours.size());
  for (std::size_t i = 0; i < grains.size(); ++i) {
    kernels::GrainLists& lists = persistent.lists[i];
    const auto first = static_cast<int>(kept.size());
    std::ranges::copy_if(std::span(persistent.neighbours).subspan(lists.first_neighbour, lists.neighbours),
                         std::back_inserter(kept),
                         [&](const kernels::GrainPair& pair) { return touch(grains[i], grains[pair.other]); });
    std::ranges::sort(std::span(kept).subspan(first), {}, &kernels::GrainPair::other);
    lists.first_neighbour = first;
    lists.neighbours = static_cast<int>(kept.size()) - first;
  }
  persistent.neighbours = std::move(kept);
}

/// As kernels::keep_springs does.
void read_springs(const Storage& storage, PersistentGrains& persistent) {
  const kernels::GrainControl& control = storage.host_control.grains;
  const auto tiles = storage.arrays.read(storage.state.grains.tiles, tiles_for(control.placed));
  const auto others = storage.arrays.read(storage.state.grains.neighbours, rows_for(control.neighbours));
  const auto springs = storage.arrays.read(storage.state.grains.springs, rows_for(control.neighbours));
  const auto rolls = storage.arrays.read(storage.state.grains.rolls, control.rolls != 0 ? springs.size() : 0);
  const auto index_at = [&](int place) { return tiles[place / tile_width].index.lane[place % tile_width]; };
  for (int place = 0; place < control.placed; ++place) {
    const Slot at(place);
    const int first_row = *at(tiles[at.tile].first_row);
    kernels::GrainLists& lists = persistent.lists[index_at(place)];
    lists.first_neighbour = static_cast<int>(persistent.neighbours.size());
    for (int row = first_row; row < first_row + static_cast<int>(at(tiles[at.tile].held)); ++row) {
      if (at(springs[row].rest_offset) == kernels::parted) continue;
      const glm::vec3 roll = rolls.empty() ? glm::vec3(0) : at(rolls[row]);
      persistent.neighbours.push_back(
          {index_at(*at(others[row])), {at(springs[row].rest_offset), at(springs[row].stretch), roll}});
    }
    lists.neighbours = static_cast<int>(persistent.neighbours.size()) - lists.first_neighbour;
  }
}

}  // namespace

void Storage::write_mixes(const std::vector<kernels::GrainMix>& mixes) {
  arrays.assign(state.model.grains.mixes, mixes);
  state.model.grains.rolls = static_cast<int>(
      std::ranges::any_of(mixes, [](const kernels::GrainMix& mix) { return mix.rolling_friction > 0; }));
  state.model.grains.sticks =
      static_cast<int>(std::ranges::any_of(mixes, [](const kernels::GrainMix& mix) { return mix.adhesion > 0; }));
  reserve_grain_lists(state.grains.kept_capacity, state.group.neighbour_capacity, state.group.body_contact_capacity);
}

void Storage::append_clusters(std::span<const kernels::SoftCluster> added) {
  if (added.empty()) return;
  int& count = state.model.grains.cluster_count;
  const int first_tile = count / tile_width;
  int next = count % tile_width;
  std::vector<kernels::ClusterTile> tiles(tiles_for(next + static_cast<int>(added.size())));
  if (next > 0) tiles[0] = arrays.at(state.grains.clusters, first_tile);
  for (const kernels::SoftCluster& cluster : added) {
    const Slot at(next++);
    set_cluster(tiles[at.tile], at, cluster);
  }
  arrays.assign(state.grains.clusters, tiles, first_tile);
  count += static_cast<int>(added.size());
  arrays.reserve(state.grains.pulls, rows_for(count) * tile_width * kernels::cell_corners);
}

void Storage::append_grains(const model::GrainModel& grains, const model::NewGrains& added) {
  kernels::GrainModel& known = state.model.grains;
  arrays.assign(state.grains.all, added.grains, known.count);
  arrays.assign(state.grains.groups, std::span(grains.groups()).subspan(known.group_count), known.group_count);
  arrays.assign(known.sites, added.sites, site_count_);
  append_clusters(added.clusters);
  for (kernels::GrainSide& side : state.grains.sides)
    arrays.assign(side.lists, std::vector<kernels::GrainLists>(added.grains.size()), known.count);
  known.count = grains.count();
  known.group_count = static_cast<int>(grains.groups().size());
  site_count_ = grains.sites();

  const std::size_t count = known.count;
  const std::size_t tiles = rows_for(count);
  // A small world can afford more, so that its cells are numbered in rows and layers.
  known.bucket_count =
      static_cast<int>(std::bit_ceil(std::max(2 * count + 512, std::min<std::size_t>(4 * count, 1U << 16U))));
  known.skin = grains.skin();
  known.largest_diameter = grains.largest_diameter();
  arrays.reserve(state.grains.buckets, known.bucket_count + 1);
  arrays.reserve(state.grains.places, count);
  arrays.reserve(state.grains.ranked, count);
  arrays.reserve(state.grains.anchors, count);
  arrays.reserve(state.grains.balls, tiles * tile_width);
  arrays.reserve(state.grains.motions, tiles * tile_width);
  const std::size_t filled = tiles_for(host_control.grains.placed);
  arrays.assign(state.grains.tiles, std::vector<kernels::GrainTile>(tiles - filled), filled);
  if (known.cluster_count > 0) arrays.reserve(state.grains.sites, tiles);
  arrays.reserve(state.grains.drives, known.group_count);
  state.group.neighbour_limit = limits::pairs + kernels::Key{limits::pairs_per_body} * count;
}

void Storage::reserve_grain_lists(kernels::Key kept_count, kernels::Key neighbour_count,
                                  kernels::Key body_contact_count) {
  const kernels::GrainControl& control = host_control.grains;
  kernels::Grains& grains = state.grains;
  const std::size_t used_rows = control.placed > 0 ? rows_for(control.neighbours) : 0;
  arrays.reserve_exactly(grains.kept, kept_count, control.placed > 0 ? 0 : control.kept);
  arrays.reserve_exactly(grains.neighbours, rows_for(neighbour_count), used_rows);
  reserve_cleared(arrays, grains.springs, rows_for(neighbour_count), used_rows);
  if (state.model.grains.rolls != 0)
    reserve_cleared(arrays, grains.rolls, rows_for(neighbour_count), control.rolls != 0 ? used_rows : 0);
  for (int side = 0; side < 2; ++side) {
    arrays.reserve_exactly(grains.sides[side].body_contacts, body_contact_count,
                           side == control.side ? control.body_contacts : 0);
  }
  arrays.reserve_exactly(grains.body_contacts, rows_for(body_contact_count));
  if (state.model.has_belts != 0) arrays.reserve_exactly(grains.belts, rows_for(body_contact_count));
  arrays.reserve_exactly(grains.wrenches, rows_for(body_contact_count) * tile_width);
  grains.kept_capacity = std::max(grains.kept_capacity, kept_count);
  state.group.neighbour_capacity = std::max(state.group.neighbour_capacity, neighbour_count);
  state.group.body_contact_capacity = std::max(state.group.body_contact_capacity, body_contact_count);
}

bool Storage::grains_overflowed() const {
  const kernels::GrainControl& control = host_control.grains;
  return control.kept_found > state.grains.kept_capacity || control.neighbours_found > state.group.neighbour_capacity ||
         control.body_contacts_found > state.group.body_contact_capacity;
}

void Storage::grow_grain_lists() {
  // The lists are most of a grain's memory, so they grow in small steps.
  const auto roomy = [](kernels::Key found, kernels::Key capacity) {
    return found > capacity ? found + found / 16 + 64 : capacity;
  };
  const kernels::GrainControl& control = host_control.grains;
  reserve_grain_lists(roomy(control.kept_found, state.grains.kept_capacity),
                      roomy(control.neighbours_found, state.group.neighbour_capacity),
                      roomy(control.body_contacts_found, state.group.body_contact_capacity));
}

std::vector<kernels::SoftCluster> Storage::read_clusters() const {
  const int count = state.model.grains.cluster_count;
  const std::vector<kernels::ClusterTile> tiles = arrays.read(state.grains.clusters, tiles_for(count));
  std::vector<kernels::SoftCluster> clusters(count);
  for (int i = 0; i < count; ++i) clusters[i] = kernels::cluster_at(tiles.data(), i);
  return clusters;
}

PersistentGrains Storage::read_persistent_grains() const {
  const kernels::GrainModel& known = state.model.grains;
  const kernels::GrainControl& control = host_control.grains;
  const kernels::GrainSide& side = state.grains.sides[control.side];
  PersistentGrains persistent{{read_grains(), arrays.read(known.sites, site_count_), read_clusters()},
                              arrays.read(state.grains.groups, known.group_count),
                              arrays.read(side.lists, known.count),
                              arrays.read(state.grains.kept, control.placed > 0 ? 0 : control.kept),
                              arrays.read(side.body_contacts, control.body_contacts)};
  if (control.placed > 0) read_springs(*this, persistent);
  keep_touching(persistent);
  return persistent;
}

kernels::GrainControl Storage::write_grains(const model::GrainModel& grains, const Persistent& persistent) {
  PersistentGrains records = persistent.grains;
  keep_touching(records);
  kernels::GrainModel& known = state.model.grains;
  known.count = known.group_count = known.cluster_count = site_count_ = 0;
  kernels::GrainControl& control = host_control.grains = {};
  reserve_grain_lists(records.neighbours.size(), 0, records.body_contacts.size());
  append_grains(grains, records.records);
  control.velocity_time_offset = persistent.control.grains.velocity_time_offset;
  control.stale = persistent.control.grains.stale;
  control.kept = records.neighbours.size();
  control.body_contacts = records.body_contacts.size();
  const kernels::GrainSide& side = state.grains.sides[control.side];
  arrays.write(state.grains.groups, records.groups);
  arrays.write(side.lists, records.lists);
  arrays.write(state.grains.kept, records.neighbours);
  arrays.write(side.body_contacts, records.body_contacts);
  return control;
}

}  // namespace clatter::world
