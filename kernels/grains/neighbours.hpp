// Each grain's list of the grains near it.
#pragma once

#include "kernels/broadphase/grid.hpp"
#include "kernels/grains/soft.hpp"

namespace clatter::kernels {

/// Cells that follow each other along x get buckets that do, so a search reads nine runs and not 27 cells.
/// The strides are the R2 sequence's (Roberts 2018): they spread any heap evenly, and keep the nine runs at least 6%
/// of the table apart.
CLATTER_KERNEL int grain_bucket(Access<> s, const ivec3& cell) {
  const auto count = static_cast<unsigned>(s.model().grains.bucket_count);
  const auto stride = [&](Key share) { return static_cast<unsigned>(share * count >> 32U) | 1U; };
  const glm::uvec3 index(cell);
  return static_cast<int>((index.x + index.y * stride(3242174889U) + index.z * stride(2447445414U)) & (count - 1));
}

CLATTER_KERNEL bool is_gone(Access<const Grains> s, int grain) {
  return s.grains().groups[s.grains().all[grain].group].gone != 0;
}

/// Neighbours in a soft body's lattice are held apart by that.
CLATTER_KERNEL bool are_joined(Access<const Grains> s, int one, int other) {
  const GrainGroup& group = s.grains().groups[s.grains().all[one].group];
  if (s.grains().all[other].group != s.grains().all[one].group) return false;
  const vec3 between = site_of(s, group, one).rest - site_of(s, group, other).rest;
  return glm::dot(between, between) < square(joined_spacings * group.spacing);
}

/// Calls visit(other) for each grain within the skin, in an order that depends on the positions alone.
template <class Visit>
CLATTER_KERNEL void for_grains_near(Access<const Sort, const Grains> s, int index, Visit visit) {
  const Grain grain = s.grains().all[index];
  const ivec3 home = cell_at(grain.position, s.model().grains.cell_size);
  const bool soft = s.grains().groups[grain.group].body != no_index;
  // Which ones are near cannot be foreseen, so they are gathered without a branch and visited in batches.
  constexpr int batch = 32;
  int near[batch];
  int count = 0;
  const auto flush = [&] {
    for (int i = 0; i < count; ++i) {
      if (near[i] != index && !(soft && are_joined(s, index, near[i]))) visit(near[i]);
    }
    count = 0;
  };
  const auto search = [&](int first_bucket, int last_bucket) {
    for (int i = s.grains().buckets[first_bucket], last = s.grains().buckets[last_bucket]; i < last; ++i) {
      const int other = low_of(s.sort().sorted[i]);
      const dvec3 between = grain.position - s.grains().all[other].position;
      near[count] = other;
      count += static_cast<int>(glm::dot(between, between) <=
                                square(grain.radius + s.grains().all[other].radius + s.model().grains.skin));
      if (count == batch) flush();
    }
  };
  for (int k = 0; k < 9; ++k) {
    const int first = grain_bucket(s, home + ivec3(-1, k % 3 - 1, k / 3 - 1));
    search(first, lesser(first + 3, s.model().grains.bucket_count));
    if (first + 3 > s.model().grains.bucket_count) search(0, first + 3 - s.model().grains.bucket_count);
  }
  flush();
}

CLATTER_KERNEL void list_neighbours(Access<Control, const Sort, Grains> s, int index, GrainLists& lists) {
  constexpr int usual = 24;  // a longer list is searched for twice
  int others[usual];
  int count = 0;
  for_grains_near(s, index, [&](int other) { others[lesser(count++, usual - 1)] = other; });
  const Key place = atomic_add(s.control().grains.neighbours_found, static_cast<Key>(count));
  if (place + count > s.group().neighbour_capacity) return;

  const GrainSide& before = s.grain_side();
  const GrainLists old = before.lists[index];
  lists.first_neighbour = static_cast<int>(place);
  const Grain& grain = s.grains().all[index];
  GrainPair* neighbours = s.spare_grain_side().neighbours.data() + lists.first_neighbour;
  const auto add = [&](int other) {
    const float overlap =
        grain.radius + s.grains().all[other].radius - norm(vec3(grain.position - s.grains().all[other].position));
    int found = -1;
    for (int i = old.first_neighbour; i < old.first_neighbour + old.neighbours; ++i)
      found = select(before.neighbours[i].other == other, i, found);
    neighbours[lists.neighbours++] =
        found >= 0 ? before.neighbours[found] : GrainPair{other, {greater(overlap, 0.0F), vec3(0), vec3(0)}};
  };
  if (count > usual) for_grains_near(s, index, add);
  for (int i = 0; count <= usual && i < count; ++i) add(others[i]);
}

}  // namespace clatter::kernels
