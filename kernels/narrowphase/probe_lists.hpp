// Makes a pair's lists of probes, and hands on what the near ones remember from the old list.
#pragma once

#include "kernels/narrowphase/pair_motion.hpp"
#include "kernels/narrowphase/probe_search.hpp"

namespace clatter::kernels {

/// A crew's.
struct ProbeWorkspace {
  SearchWorkspace search;
  // What the search found, so that a list of ordinary length needs no second one.
  static constexpr int most_noted = 2048;
  struct Noted {
    int id;
    float gap;
  } noted[most_noted];
  ParticleList lists[2];  // the new ones, while the old are still read
};

/// Writes one list's timers and records. Its entries are there, with their gaps in place of their timers.
class ProbeListWriter {
 public:
  struct Totals {
    float reach = 0, depth = -runaway, buried = 0;
    vec3 normal{0};
    float nearest_gap = runaway;
    int nearest = 0;

    CLATTER_KERNEL void add(const Totals& other) {
      reach = greater(other.reach, reach);
      depth = greater(other.depth, depth);
      buried = greater(other.buried, buried);
      normal += other.normal;
      nearest = select(other.nearest_gap < nearest_gap, other.nearest, nearest);
      nearest_gap = lesser(other.nearest_gap, nearest_gap);
    }
  };

  CLATTER_KERNEL ProbeListWriter(Access<Pairs> s, const ProbeSearch& search, const ParticleList& old, float slop,
                                 const ParticleList& list)
      : search_(search),
        old_(old),
        list_(list),
        pool_(s.probes()),

        slop_(slop) {}

  CLATTER_KERNEL void write(int index, Totals& totals) const {
    const int at = list_.first_tile * tile_width + index;
    const int id = pool_.id(at);
    const float gap = pool_.timer(at);
    const FoundProbe found = search_.describe(id / probe_parts);
    totals.nearest = select(gap < totals.nearest_gap, id / probe_parts, totals.nearest);
    totals.nearest_gap = lesser(gap, totals.nearest_gap);
    const float near = near_slops * slop_;
    // The parts of a probe look together, and nothing else remembers how a slider was trimmed.
    const bool needs_record = found.trimmed || parts_of(found.kind, search_.field().kind()) > 1;
    // One that has been driven through a thin wall has a gap again.
    if ((needs_record || gap <= near + 2 * greater(old_.depth, 0.0F)) && record(found, at, needs_record, totals))
      return;
    pool_.set_entry(at, {id, greater(gap - near, 0.0F), found.home - list_.origin, found.radius + found.length});
    totals.reach = greater(totals.reach, norm(found.home - list_.origin) + found.length);
    totals.depth = greater(totals.depth, -greater(gap, near));
  }

  /// That of the probes that have looked, or else that of the nearest.
  CLATTER_KERNEL vec3 normal_of(const Totals& totals) const {
    const FoundProbe nearest = search_.describe(totals.nearest);
    vec3 normal = totals.normal;
    if (normal == vec3(0) && search_.field().kind() == ShapeKind::mesh) normal = search_.axes() * -nearest.outward;
    if (normal == vec3(0)) {
      const float reach =
          search_.skin() + nearest.radius + nearest.length + (nearest.kind == ProbeKind::arc ? nearest.home.x : 0.0F);
      normal = search_.field().at(search_.to_field(nearest.home), 2 * (reach + near_slops * slop_)).normal;
    }
    return normal / greater(norm(normal), negligible_length);
  }

 private:
  /// Returns false if it can stay dormant.
  CLATTER_KERNEL bool record(const FoundProbe& found, int at, bool needed, Totals& totals) const {
    const int id = pool_.id(at);
    const float gap = pool_.timer(at);
    const int first = old_.first_tile * tile_width;
    const int before = first + partition_point(old_.count, [&](int k) { return pool_.id(first + k) < id; });
    ListedProbe& probe = pool_.records[at];
    if (before < first + old_.count && pool_.id(before) == id && !pool_.dormant(before) &&
        pool_.records[before].area > 0) {
      carry_over(found, probe = pool_.records[before]);
    } else if (needed || old_.count == 0) {
      search_.source().start(found, id % probe_parts, gap, list_, 0, probe);
      probe.seen = search_.axes() * probe.centre;
      if (old_.count == 0 && probe.slack <= near_slops * slop_) ease_in(found, id % probe_parts, probe, totals);
    } else {
      return false;
    }

    pool_.set_entry(at, {id, 0, vec3(0), runaway});
    totals.reach = greater(totals.reach, norm(probe.home - list_.origin) + probe.length);
    totals.depth = greater(totals.depth, probe.depth);
    totals.normal += probe.normal * (probe.area / square(1 + greater(-probe.depth, 0.0F) / slop_));
    return true;
  }

  CLATTER_KERNEL void carry_over(const FoundProbe& found, ListedProbe& probe) const {
    probe.centre += old_.origin - list_.origin;
    probe.seen += old_.base - list_.base;
    if (probe.slack == runaway) probe.slack = 0;  // so that a look clears the rounding of these
    const float unseen_turn = angle_between(old_.orientation, list_.orientation);
    probe.swung += (old_.turned + unseen_turn) * probe.length;
    if (found.kind != ProbeKind::slider || (found.home == probe.home && found.span == probe.span)) return;
    // Its span has been trimmed otherwise.
    probe.slide = clamped(
        glm::dot(probe.home - found.home + probe.span * probe.slide, found.span) / square(found.length), -1.0F, 1.0F);
    probe.home = found.home;
    probe.span = found.span;
    probe.length = found.length;
    probe.swung = runaway;
  }

  /// One that is found in the other body exerts no force at first, and none at all if its way out would lead deeper.
  CLATTER_KERNEL void ease_in(const FoundProbe& found, int part, ListedProbe& probe, Totals& totals) const {
    if (search_.source().set().one_sided != 0 || found.kind == ProbeKind::shaft ||
        (found.kind == ProbeKind::ball && part > 0))
      return;
    const Nearest near = search_.field().at(search_.to_field(probe.home),
                                            2 * found.radius + near_slops * slop_ * tangled_depths * most_list_slops);
    probe.depth = probe.seen_depth = found.radius - near.distance;
    probe.rest_offset = greater(probe.depth, 0.0F);
    probe.normal = near.normal;
    if (search_.field().kind() == ShapeKind::plane) return;
    totals.buried = greater(totals.buried, probe.depth);
    if (near.distance < 0 && found.kind != ProbeKind::arc &&
        glm::dot(search_.axes() * found.outward, near.normal) > escape_cosine * norm(found.outward))
      probe.area = 0;
  }

  const ProbeSearch& search_;
  const ParticleList& old_;
  const ParticleList& list_;
  ProbePool& pool_;

  float slop_;
};

struct PlaceSum {
  vec3 sum{0};

  CLATTER_KERNEL void add(const PlaceSum& other) { sum += other.sum; }
};

/// A point among a list's probes, so that their arms from it are short. A circle counts as its middle.
template <class Crew>
CLATTER_KERNEL vec3 origin_of(const Crew& crew, const ProbeSearch& search, const ProbePool& pool, int first,
                              int count) {
  const int taken = lesser(count, origin_probes);
  const auto places = crew.template sum<PlaceSum>(taken, [&](int i, PlaceSum& part) CLATTER_LAMBDA {
    const FoundProbe probe = search.describe(pool.id(first + (2 * i + 1) * count / (2 * taken)) / probe_parts);
    part.sum += probe.kind == ProbeKind::arc ? vec3(0, probe.home.y, 0) : probe.home;
  });
  return places.sum / static_cast<float>(taken);
}

/// A list before its timers are set.
CLATTER_KERNEL void start_probe_list(const ProbeSearch& search, int count, const vec3& origin, const ParticleList& old,
                                     ParticleList& list) {
  list = list_for({}, old, 0);
  list.count = list.fixed_count = count;
  list.origin = origin;
  list.area = runaway;
  list.points = static_cast<float>(lesser(count, patch_points));
  // Most of them are far from the field, so nothing is claimed until they touch.
  list.claimed = old.count > 0 ? old.claimed : least_claim;
  list.stiffness = old.stiffness;
  list.base = search.to_field(list.origin);
  if (search.field().kind() == ShapeKind::plane) list.base.x = list.base.z = 0;
  list.orientation = search.orientation();
  list.roll = old.roll;
  list.loaded = old.loaded;
  list.load = old.load;
  list.compression = old.compression;
  list.rolling_rate = old.rolling_rate;
  list.agreement = old.count > 0 ? old.agreement : 1;
}

/// Finds a list's entries, and takes room for them. Returns their count, and `first_tile` is no_index if there is no
/// room.
template <class Crew>
CLATTER_KERNEL int enter_probes(const Crew& crew, Access<Control, Pairs> s, const ProbeSearch& search,
                                ProbeWorkspace& work, int& first_tile) {
  ProbePool& pool = s.probes();
  const auto enter = [&](int place, int id, float gap) CLATTER_LAMBDA {
    const Slot<float> at(place);
    at.set(pool.tiles[first_tile + at.tile].id, id);
    at.set(pool.tiles[first_tile + at.tile].timer, gap);
  };
  for (first_tile = no_index;;) {
    const int count = search.run(crew, work.search, [&](int place, int id, float gap) CLATTER_LAMBDA {
      if (place < ProbeWorkspace::most_noted) {
        work.noted[place] = {id, gap};
      } else if (first_tile != no_index) {
        enter(place, id, gap);
      }
    });
    if (count == 0) return 0;
    if (first_tile == no_index) {
      first_tile = crew.once([&] {
        int first = no_index;
        take_places(s.control().probes.used, s.control().probes.refused, s.group().probe_capacity, tiles_for(count),
                    first);
        return first;
      });
      if (first_tile == no_index) return count;
      if (count > ProbeWorkspace::most_noted) continue;
    }
    crew.each(lesser(count, ProbeWorkspace::most_noted), [&](int i) { enter(i, work.noted[i].id, work.noted[i].gap); });
    crew.each(tiles_for(count) * tile_width - count,
              [&](int i) { pool.set_entry(first_tile * tile_width + count + i, {}); });
    return count;
  }
}

/// Returns false when the pool is full.
template <class Crew>
CLATTER_CALLED bool make_probe_list(const Crew& crew, Access<Control, const Bodies, Pairs> s, int index, float skin,
                                    ProbeWorkspace& work) {
  const Pair& pair = s.pairs()[index / 2];
  const ProbeSearch search(s, pair, index % 2 == 1, skin);
  const ParticleList& old = s.lists()[index];
  ParticleList& list = work.lists[index % 2];
  int first_tile = no_index;
  const int count = enter_probes(crew, s, search, work, first_tile);
  if (count == 0 || first_tile == no_index) return count == 0;

  ProbePool& pool = s.probes();
  const vec3 origin = origin_of(crew, search, pool, first_tile * tile_width, count);
  crew.each(1, [&](int /*i*/) {
    start_probe_list(search, count, origin, old, list);
    list.first_tile = first_tile;
  });
  const ProbeListWriter writer(s, search, old, pair.slop, list);
  const auto totals = crew.template sum<ProbeListWriter::Totals>(
      count, [&](int i, ProbeListWriter::Totals& sum) CLATTER_LAMBDA { writer.write(i, sum); });
  crew.each(tiles_for(count), [&](int i) { pool.find_next_timer(first_tile + i); });
  crew.each(1, [&](int /*i*/) {
    list.reach = totals.reach;
    list.depth = totals.depth;
    list.buried = totals.buried;
    list.normal = writer.normal_of(totals);
  });
  return true;
}

/// Makes both of the pair's lists again. Returns false, and leaves them as they were, when the pool is full.
template <class Crew>
CLATTER_KERNEL bool make_probe_lists(const Crew& crew, Access<Control, const Bodies, Pairs> s, int index, float skin,
                                     ProbeWorkspace& work) {
  Pair& pair = s.pairs()[index];
  ParticleList* lists = s.lists() + 2L * index;
  // A probe that has been driven through a thin wall has to stay listed.
  const float wider = skin + greater(greater(lists[0].depth, lists[1].depth), 0.0F);
  const int sides = probes_both_ways(s.model().bodies[pair.first].kind, s.model().bodies[pair.second].kind) ? 2 : 1;
  crew.each(2, [&](int side) { work.lists[side] = list_for({}, lists[side], 0); });
  for (int side = 0; side < sides; ++side) {
    if (!make_probe_list(crew, s, 2 * index + side, wider, work)) return false;
  }
  crew.each(2, [&](int side) {
    lists[side] = work.lists[side];
    if (side == 0) PairMotion(s, pair).remember(pair, skin);
  });
  return true;
}

}  // namespace clatter::kernels
