// The grains' own grid, and the places that it gives them in the tiles.
#pragma once

#include "kernels/broadphase/grid.hpp"
#include "kernels/grains/contact_law.hpp"
#include "kernels/grains/soft.hpp"

namespace clatter::kernels {

CLATTER_KERNEL void clear_measures(GrainGrid& grid) {
  grid.top_speed = 0;
  for (int k = 0; k < 3; ++k) {
    grid.low[k] = no_index;
    grid.high[k] = -no_index;
  }
}

CLATTER_KERNEL void measure_grain(Access<Control, const Grains> s, int index) {
  if (is_gone(s, index)) return;
  const Grain& grain = s.grains().all[index];
  GrainGrid& grid = s.control().grains.grid;
  const unsigned speed = bits_of(glm::dot(grain.velocity, grain.velocity));
  if (speed > atomic_load(grid.top_speed)) atomic_max(grid.top_speed, speed);
  const dvec3 scaled = grain.position * (1.0 / s.model().grains.largest_diameter);
  for (int k = 0; k < 3; ++k) {
    const auto step = static_cast<int>(clamped(scaled[k], -outermost_cell, outermost_cell));
    if (step < atomic_load(grid.low[k])) atomic_min(grid.low[k], step);
    if (step > atomic_load(grid.high[k])) atomic_max(grid.high[k], step);
  }
}

/// Cells that follow each other along x get buckets that do, so a search reads nine runs and not 27 cells. A compact
/// heap is numbered in rows and layers, which keeps neighbours near each other in memory. Any other gets the strides
/// of the R2 sequence (Roberts 2018): they spread it evenly, and keep the nine runs at least 6% of the table apart.
CLATTER_KERNEL void choose_strides(const GrainModel& model, GrainGrid& grid) {
  dvec3 cells;
  for (int k = 0; k < 3; ++k) {
    const double extent = greater(1.0 + grid.high[k] - grid.low[k], 0.0) * model.largest_diameter;
    cells[k] = greater(std::floor(extent * grid.cells_per_metre) + 2, 3.0);  // exact: the width of a search
  }
  const double layer = cells.x * cells.y;
  if (2 * (layer + cells.x + 2) < model.bucket_count && layer * cells.z < most_cells_per_bucket * model.bucket_count) {
    grid.strides[0] = static_cast<unsigned>(cells.x);
    grid.strides[1] = static_cast<unsigned>(layer);
    return;
  }
  grid.strides[0] = static_cast<unsigned>(Key{3242174889U} * model.bucket_count >> 32U) | 1U;
  grid.strides[1] = static_cast<unsigned>(Key{2447445414U} * model.bucket_count >> 32U) | 1U;
}

/// Looking at neighbours costs in proportion to the slack, and searching in proportion to the speed over it. The root
/// makes their sum least.
CLATTER_KERNEL void lay_grain_grid(Access<Control> s) {
  const GrainModel& model = s.model().grains;
  GrainGrid& grid = s.control().grains.grid;
  const float speed = greater(root(number_of(grid.top_speed)), faint_velocity);
  const float stride = speed * frame_time / static_cast<float>(s.control().substep_control.substeps);
  grid.slack = model.skin * clamped(root(search_cost_substeps * stride / model.skin), least_slack, most_slack);
  grid.lead_time = lesser(anchor_lead * grid.slack / speed, frame_time);
  grid.gap = (model.skin + 2 * grid.slack) * grain_search_padding;
  grid.cells_per_metre = 1 / ((model.largest_diameter + grid.gap) * grain_search_padding);
  choose_strides(model, grid);
}

CLATTER_KERNEL dvec3 anchor_of(Access<> s, const Grain& grain) {
  return grain.position + dvec3(grain.velocity * s.control().grains.grid.lead_time);
}

CLATTER_KERNEL dvec3 in_cells(Access<> s, const dvec3& point) {
  return point * static_cast<double>(s.control().grains.grid.cells_per_metre);
}

/// The bucket of the cell that lies `shift` from one in bucket `from`.
CLATTER_KERNEL int grain_bucket(Access<> s, int from, const ivec3& shift) {
  const GrainGrid& grid = s.control().grains.grid;
  const glm::uvec3 steps(shift);
  return static_cast<int>((from + steps.x + steps.y * grid.strides[0] + steps.z * grid.strides[1]) &
                          static_cast<unsigned>(s.model().grains.bucket_count - 1));
}

/// Calls visit(first, last) for the runs of buckets in which an anchor may have neighbours. `home` is its own bucket.
/// A run may go past the last bucket, and then goes on from the first.
template <class Visit>
CLATTER_KERNEL void for_runs_near(Access<> s, int home, const BallRow& anchor, const Visit& visit) {
  const GrainGrid& grid = s.control().grains.grid;
  const dvec3 cells = in_cells(s, centre_of(anchor));
  const vec3 inside(cells - dvec3(cell_at(cells, 1)));
  const vec3 below = inside * inside;  // the squared distances to the cells on either side, in cells
  const vec3 above = (1.0F - inside) * (1.0F - inside);
  const float reach = static_cast<float>(anchor.radius) + s.model().grains.largest_diameter / 2 + grid.gap;
  const float room = square(reach * grain_search_padding * grid.cells_per_metre);
  const auto across = [&](int axis, int step)
                          CLATTER_LAMBDA { return step == 0 ? 0.0F : select(step < 0, below[axis], above[axis]); };
  for (int z = -1; z <= 1; ++z) {
    for (int y = -1; y <= 1; ++y) {
      const float left = room - across(1, y) - across(2, z);
      const int before = static_cast<int>(below.x < left);
      const int first = grain_bucket(s, home, ivec3(-before, y, z));
      visit(first, first + before + static_cast<int>(0 < left) + static_cast<int>(above.x < left));
    }
  }
}

/// One that has gone sorts after every bucket.
CLATTER_KERNEL Key grain_key(Access<const Grains> s, int index) {
  if (is_gone(s, index)) return make_key(s.model().grains.bucket_count, index);
  const ivec3 cell = cell_at(in_cells(s, anchor_of(s, s.grains().all[index])), 1);
  return make_key(grain_bucket(s, 0, cell), index);
}

/// Sets where the buckets begin that lie between a rank and the one before it. It takes one after the last too.
CLATTER_KERNEL void open_buckets(Access<const Sort, Grains> s, int rank) {
  const int last = rank < s.model().grains.count ? high_of(s.sort().sorted[rank]) : s.model().grains.bucket_count;
  for (int bucket = rank == 0 ? 0 : high_of(s.sort().sorted[rank - 1]) + 1; bucket <= last; ++bucket)
    s.grains().buckets[bucket] = rank;
}

/// A place after the last gets a copy of the first grain, and is not live.
CLATTER_KERNEL void place_grain(Access<const Sort, Grains> s, int rank, int place) {
  const bool used = rank < s.model().grains.count;
  const int index = used ? low_of(s.sort().sorted[rank]) : 0;
  const Grain grain = s.grains().all[index];
  const GrainGroup& group = s.grains().groups[grain.group];
  const bool live = used && !is_gone(s, index);
  if (used) {
    s.grains().places[index] = s.grains().ranked[rank] = place;
    const dvec3 anchor = anchor_of(s, grain);
    s.grains().anchors[rank] = {anchor.x, anchor.y, anchor.z, grain.radius};
  }
  s.grains().balls[place] = {grain.position.x, grain.position.y, grain.position.z, grain.radius};
  const vec3 velocity = live ? grain.velocity : vec3(0);
  const vec3 spin = grain.angular_velocity;
  s.grains().motions[place] = {
      {velocity.x, velocity.y, velocity.z, grain.mass},
      {spin.x, spin.y, spin.z, dashpot_share(static_cast<float>(grain.touching))},
      {lever_of(grain, group), group.rate, static_cast<float>(group.material), static_cast<float>(group.mixes)},
      {0, 0, 0, grain.radius}};

  const Slot<float> at(place);
  GrainTile& tile = s.grains().tiles[at.tile];
  at.set(tile.index, index);
  at.set(tile.rank, rank);
  at.set(tile.group, grain.group);
  at.set(tile.live, static_cast<float>(live));
  at.set(tile.clearance, 0.0F);
  at.set(tile.body_contacts, 0.0F);
  at.set(tile.first_wrench, 0);
  at.set(tile.last_wrench, 0);
  if (s.model().grains.cluster_count == 0) return;
  const bool soft = live && group.body != no_index;
  SiteTile& site = s.grains().sites[at.tile];
  at.set(site.soft, static_cast<float>(soft));
  for (int k = 0; k < cell_corners; ++k) at.set(site.clusters[k], soft ? site_of(s, group, index).clusters[k] : 0);
}

struct PlaceWorkspace {
  static constexpr int block = 128;
  static constexpr int most_contacts = 15;  // that are told apart
  int places[block];
  int firsts[most_contacts + 2];
};

/// A tile takes as long as its grain with the most contacts. So within a block of ranks, grains are placed in the order
/// of how many they have.
template <class Crew>
CLATTER_KERNEL void place_block(const Crew& crew, Access<const Sort, Grains> s, int first, PlaceWorkspace& workspace) {
  const int count = s.model().grains.count;
  const int size = lesser(count - first, PlaceWorkspace::block);
  crew.each(size, [&](int i) {
    const GrainLists& lists = s.grain_side().lists[low_of(s.sort().sorted[first + i])];
    workspace.places[i] = lesser(lists.neighbours, PlaceWorkspace::most_contacts);
  });
  crew.once([&] {
    for (int& start : workspace.firsts) start = 0;
    for (int i = 0; i < size; ++i) ++workspace.firsts[workspace.places[i] + 1];
    for (int k = 0; k < PlaceWorkspace::most_contacts; ++k) workspace.firsts[k + 1] += workspace.firsts[k];
    for (int i = 0; i < size; ++i) workspace.places[i] = workspace.firsts[workspace.places[i]]++;
    return 0;
  });
  crew.each(tiles_for(size) * tile_width, [&](int i) {
    if (i < size) open_buckets(s, first + i);
    if (first + i == count - 1) open_buckets(s, count);
    place_grain(s, first + i, first + (i < size ? workspace.places[i] : i));
  });
}

/// Tells a cluster where its members are. It takes the lanes after the last cluster too.
CLATTER_KERNEL void place_cluster(Access<Grains> s, int index) {
  const Slot<float> at(index);
  ClusterTile& tile = s.grains().clusters[at.tile];
  int last = 0;
  for (const IndexColumn& members : tile.members) last = *at(members) >= 0 ? *at(members) : last;
  for (int k = 0; k < cell_corners; ++k) {
    const int member = *at(tile.members[k]);
    at.set(tile.places[k], s.grains().places[member >= 0 ? member : last]);
    at.set(tile.present[k], static_cast<float>(member >= 0));
  }
  const GrainGroup& group = s.grains().groups[s.grains().all[last].group];
  at.set(tile.live, static_cast<float>(index < s.model().grains.cluster_count && group.gone == 0));
  at.set(tile.spacing, group.spacing);
  at.set(tile.elastic_rate, group.elastic_rate);
  at.set(tile.yield_strain, group.yield_strain);
}

}  // namespace clatter::kernels
