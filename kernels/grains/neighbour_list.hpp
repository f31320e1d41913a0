// One grain's list of neighbours, which is a lane of its tile's rows.
#pragma once

#include "kernels/data/access.hpp"
#include "kernels/grains/contact_law.hpp"

namespace clatter::kernels {

CLATTER_KERNEL int index_at(Access<const Grains> s, int place) {
  const Slot<float> at(place);
  return *at(s.grains().tiles[at.tile].index);
}

/// Null where grains have no rolling friction.
CLATTER_KERNEL VectorColumn* rolling_springs(Access<Grains> s, int first_row) {
  return s.control().grains.rolls != 0 ? s.grains().rolls.data() + first_row : nullptr;
}

class NeighbourList {
 public:
  CLATTER_KERNEL NeighbourList(Access<Grains> s, int place)
      : s_(s),
        place_(place),
        at_(place),
        tile_(s.grains().tiles[at_.tile]),
        others_(s.grains().neighbours.data() + *at_(tile_.first_row)),
        springs_(s.grains().springs.data() + *at_(tile_.first_row)),
        rolls_(rolling_springs(s, *at_(tile_.first_row))) {}

  CLATTER_KERNEL int size() const { return static_cast<int>(at_(tile_.neighbours)); }
  CLATTER_KERNEL int held() const { return static_cast<int>(at_(tile_.held)); }
  /// The place of a neighbour.
  CLATTER_KERNEL int& other(int row) const { return others_[row].lane[at_.lane]; }
  CLATTER_KERNEL GrainSprings springs(int row) const {
    return {at_(springs_[row].rest_offset), at_(springs_[row].stretch), rolls_ != nullptr ? at_(rolls_[row]) : vec3(0)};
  }
  CLATTER_KERNEL bool has_parted(int row) const { return at_(springs_[row].rest_offset) == parted; }

  CLATTER_KERNEL vec4 apart(int row) const {
    return Lanes<float>::apart(&s_.grains().balls[place_], s_.grains().balls.data(), &other(row));
  }

  /// Fills a row. The caller sees to the order of the held ones.
  CLATTER_KERNEL void put_held(int row, int place, const GrainSprings& springs) {
    other(row) = place;
    at_.set(springs_[row].rest_offset, springs.rest_offset);
    at_.set(springs_[row].stretch, springs.stretch);
    if (rolls_ != nullptr) at_.set(rolls_[row], springs.roll);
  }

  /// Holds the neighbour in a row. One that no longer touches gives way to it, which keeps the held rows few.
  CLATTER_KERNEL void hold(int row, float rest_offset) {
    int count = held();
    int hole = 0;
    while (hole < count && !(has_parted(hole) && !balls_touch(apart(hole)))) ++hole;
    count = greater(count, hole + 1);
    at_.set(tile_.held, static_cast<float>(count));
    const int newcomer = other(row);
    const int index = index_at(s_, newcomer);
    other(row) = other(hole);
    for (; hole > 0 && index_at(s_, other(hole - 1)) > index; --hole) move(hole - 1, hole);
    for (; hole + 1 < count && index_at(s_, other(hole + 1)) < index; ++hole) move(hole + 1, hole);
    put_held(hole, newcomer, {rest_offset, vec3(0), vec3(0)});
  }

 private:
  CLATTER_KERNEL void move(int from, int to) { put_held(to, other(from), springs(from)); }

  Access<Grains> s_;
  int place_;
  Slot<float> at_;
  GrainTile& tile_;
  IndexColumn* others_;
  SpringTile* springs_;
  VectorColumn* rolls_;
};

}  // namespace clatter::kernels
