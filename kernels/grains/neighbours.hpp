// Makes each grain's list of the grains near it. A crew takes as many places as it has threads.
#pragma once

#include "kernels/core/crew.hpp"
#include "kernels/grains/neighbour_list.hpp"
#include "kernels/grains/places.hpp"

namespace clatter::kernels {

struct NeighbourWorkspace {
  static constexpr int block = crew_size;
  static constexpr int usual = 64;  // a longer list is searched for twice
  int counts[crew_size], firsts[crew_size], rows[crew_size];
  int others[usual][crew_size];
};

/// Copies the springs of grains that touch out of the tiles, under the grains' indices.
template <class Crew>
CLATTER_KERNEL void keep_springs(const Crew& crew, Access<Control, Grains> s, int first,
                                 NeighbourWorkspace& workspace) {
  const int size = lesser(s.control().grains.placed - first, crew_size);
  crew.each(size, [&](int i) {
    const NeighbourList list(s, first + i);
    int count = 0;
    for (int row = 0; row < list.held(); ++row) count += static_cast<int>(!list.has_parted(row));
    workspace.counts[i] = count;
  });
  const int fits = crew.once([&] {
    int total = 0;
    for (int i = 0; i < size; total += workspace.counts[i++]) workspace.firsts[i] = total;
    const Key start = atomic_add(s.control().grains.kept_found, static_cast<Key>(total));
    if (start + total > s.grains().kept_capacity) return 0;
    for (int i = 0; i < size; ++i) workspace.firsts[i] += static_cast<int>(start);
    return 1;
  });
  if (fits == 0) return;
  crew.each(size, [&](int i) {
    const NeighbourList list(s, first + i);
    GrainLists& lists = s.grain_side().lists[index_at(s, first + i)];
    lists.first_neighbour = workspace.firsts[i];
    lists.neighbours = workspace.counts[i];
    int next = lists.first_neighbour;
    for (int row = 0, held = list.held(); row < held; ++row) {
      if (!list.has_parted(row)) s.grains().kept[next++] = {index_at(s, list.other(row)), list.springs(row)};
    }
  });
}

/// Neighbours in a soft body's lattice are held apart by that.
CLATTER_KERNEL bool are_joined(Access<const Grains> s, const GrainGroup& group, int one, int other) {
  if (other < group.first || other >= group.first + group.count) return false;
  const vec3 between = site_of(s, group, one).rest - site_of(s, group, other).rest;
  return glm::dot(between, between) < square(joined_spacings * group.spacing);
}

/// Calls visit(its place) for each neighbour of the grain at a place.
template <class Visit>
CLATTER_KERNEL void for_grains_near(Access<const Sort, const Grains> s, int place, Visit visit) {
  const Slot<float> at(place);
  const GrainTile& tile = s.grains().tiles[at.tile];
  if (at(tile.live) == 0) return;
  const GrainGroup& group = s.grains().groups[*at(tile.group)];
  const bool soft = group.body != no_index;
  const BallRow* anchors = s.grains().anchors.data();
  const int rank = *at(tile.rank);
  const dvec3 centre = centre_of(anchors[rank]);
  const double reach = anchors[rank].radius + s.control().grains.grid.gap;
  // Which ones are near cannot be foreseen, so they are gathered without a branch and visited in batches.
  constexpr int batch = 48;
  int near[batch];
  int count = 0;
  const auto flush = [&]() CLATTER_LAMBDA {
    for (int k = 0; k < count; ++k) {
      const int i = near[k];
      if (i != rank && !(soft && are_joined(s, group, *at(tile.index), low_of(s.sort().sorted[i]))))
        visit(s.grains().ranked[i]);
    }
    count = 0;
  };
  const auto search = [&](int first_bucket, int last_bucket) CLATTER_LAMBDA {
    for (int i = s.grains().buckets[first_bucket], last = s.grains().buckets[last_bucket];; flush()) {
      for (const int stop = lesser(last, i + batch - count); i < stop; ++i) {
        const dvec3 between = centre - centre_of(anchors[i]);
        near[count] = i;
        count += static_cast<int>(glm::dot(between, between) < square(reach + anchors[i].radius));
      }
      if (!rarely(i < last)) return;
    }
  };
  const int buckets = s.model().grains.bucket_count;
  for_runs_near(s, high_of(s.sort().sorted[rank]), anchors[rank], [&](int first, int last) CLATTER_LAMBDA {
    search(first, lesser(last, buckets));
    if (rarely(last > buckets)) search(0, last - buckets);
  });
  flush();
}

/// Gives a new list the springs that were kept.
CLATTER_KERNEL void take_up_springs(Access<Grains> s, int place) {
  NeighbourList list(s, place);
  const GrainLists lists = s.grain_side().lists[index_at(s, place)];
  const int size = list.size();
  int held = 0;
  for (int i = lists.first_neighbour; i < lists.first_neighbour + lists.neighbours; ++i) {
    const GrainPair& pair = s.grains().kept[i];
    const int other = s.grains().places[pair.other];
    int row = held;
    while (row < size && list.other(row) != other) ++row;
    if (row == size) continue;
    list.other(row) = list.other(held);
    list.put_held(held++, other, pair.springs);
  }
  const Slot<float> at(place);
  at.set(s.grains().tiles[at.tile].held, static_cast<float>(held));
  for (int row = held; s.control().grains.stale != 0 && row < size; ++row) {
    const vec4 apart = list.apart(row);
    if (balls_touch(apart) && (lists.known == 0 || s.grain_side().lists[index_at(s, list.other(row))].known == 0))
      list.hold(row, greater(apart.w - norm(vector_of(apart)), 0.0F));
  }
}

/// Takes rows for the tiles of `size` places. It leaves each place's first row in `firsts`, and returns whether they
/// fit.
CLATTER_KERNEL bool take_rows(Access<Control> s, int size, NeighbourWorkspace& workspace) {
  int total = 0;
  for (int first = 0; first < size; first += tile_width) {
    int rows = 0;
    for (int i = first; i < first + tile_width; ++i) {
      workspace.firsts[i] = total;
      rows = greater(rows, workspace.counts[i]);
    }
    for (int i = first; i < first + tile_width; ++i) workspace.rows[i] = rows;
    total += rows;
  }
  const Key count = static_cast<Key>(total) * tile_width;
  const Key start = atomic_add(s.control().grains.neighbours_found, count);
  if (start + count > s.group().neighbour_capacity) return false;
  for (int i = 0; i < size; ++i) workspace.firsts[i] += static_cast<int>(start / tile_width);
  return true;
}

template <class Crew>
CLATTER_KERNEL void list_neighbours(const Crew& crew, Access<Control, const Sort, Grains> s, int first,
                                    NeighbourWorkspace& workspace) {
  constexpr int usual = NeighbourWorkspace::usual;
  const int size = lesser(tiles_for(s.model().grains.count) * tile_width - first, crew_size);
  crew.each(size, [&](int i) {
    const Key found = atomic_load(s.control().grains.neighbours_found);
    int count = 0;
    if (found <= s.group().neighbour_limit || found <= s.group().neighbour_capacity)
      for_grains_near(s, first + i, [&](int other) { workspace.others[lesser(count++, usual - 1)][i] = other; });
    workspace.counts[i] = count;
  });
  if (crew.once([&] { return static_cast<int>(take_rows(s, size, workspace)); }) == 0) return;
  crew.each(size, [&](int i) {
    const int place = first + i;
    const int count = workspace.counts[i];
    const Slot<float> at(place);
    GrainTile& tile = s.grains().tiles[at.tile];
    at.set(tile.first_row, workspace.firsts[i]);
    at.set(tile.neighbours, static_cast<float>(count));
    const NeighbourList list(s, place);
    // After its last neighbour the other lanes go on, and this one must have something to fetch.
    for (int row = 0, rows = workspace.rows[i]; row < rows; ++row)
      list.other(row) = row < count ? workspace.others[lesser(row, usual - 1)][i] : place ^ 1;
    if (int row = 0; count > usual) for_grains_near(s, place, [&](int other) { list.other(row++) = other; });
    take_up_springs(s, place);
  });
}

}  // namespace clatter::kernels
