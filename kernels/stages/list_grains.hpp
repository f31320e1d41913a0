// The stage `grains`: makes each grain's lists anew.
#pragma once

#include "kernels/grains/body_contacts.hpp"
#include "kernels/grains/neighbours.hpp"

namespace clatter::kernels {

/// Leaves the grains' keys to be sorted.
struct PlaceGrains {
  static constexpr const char* label = "grains";
  template <class Team>
  CLATTER_KERNEL static void run(Team& team, Access<Control, const Bodies, Sort, Grains> s) {
    if (team.read(s.control().halted) != 0 || team.read(s.control().grains.listed) != 0) return;
    team.for_each(s.model().grains.group_count, [&](int group) {
      begin_group(s, s.grains().groups[group]);
      if (group > 0) return;
      s.control().sort_count = s.model().grains.count;
      s.control().grains.neighbours_found = s.control().grains.body_contacts_found = 0;
    });
    team.for_each(s.model().grains.count, [&](int i) {
      s.sort().keys[i] =
          make_key(is_gone(s, i) ? s.model().grains.bucket_count
                                 : grain_bucket(s, cell_at(s.grains().all[i].position, s.model().grains.cell_size)),
                   i);
      s.grains().steps[i].travelled = vec3(0);
    });
  }
};

template <class Team>
CLATTER_KERNEL void make_grain_lists(Team& team,
                                     Access<Control, const Bodies, const Scratch, const Grid, const Sort, Grains> s) {
  Control& control = s.control();
  team.for_each(s.model().grains.count + 1, [&](int i) {
    const int last = i < s.model().grains.count ? high_of(s.sort().sorted[i]) : s.model().grains.bucket_count;
    for (int bucket = i == 0 ? 0 : high_of(s.sort().sorted[i - 1]) + 1; bucket <= last; ++bucket)
      s.grains().buckets[bucket] = i;
  });
  team.template for_each_with<BodyContactWorkspace>(
      s.model().grains.count, [&](int i, BodyContactWorkspace& workspace) {
        GrainLists lists{0, 0, 0, 0, s.grain_side().lists[i].covered};
        if (!is_gone(s, i) && atomic_load(control.grains.neighbours_found) <= s.group().neighbour_limit) {
          list_neighbours(s, i, lists);
          BodyContactSearch(s, i, workspace).run(lists);
        }
        s.spare_grain_side().lists[i] = lists;
      });
  team.once([&] {
    GrainControl& grains = control.grains;
    control.sort_count = 0;
    control.halted = static_cast<int>(grains.neighbours_found > s.group().neighbour_capacity ||
                                      grains.body_contacts_found > s.group().body_contact_capacity);
    if (control.halted != 0) return;  // the host grows the lists, and the collision step starts again
    grains.side = 1 - grains.side;
    grains.stale = 0;
    grains.listed = 1;
    grains.neighbours = grains.neighbours_found;
    grains.body_contacts = grains.body_contacts_found;
  });
}

struct ListGrains {
  static constexpr const char* label = "grains";
  using Workspace = BodyContactWorkspace;
  template <class Team>
  CLATTER_KERNEL static void run(Team& team, Access<Control, Bodies, Scratch, const Grid, const Sort, Grains> s) {
    if (team.read(s.control().halted) != 0) return;
    if (team.read(s.control().grains.listed) == 0) make_grain_lists(team, s);
    if (team.read(s.control().halted) != 0) return;
    team.for_each(s.model().grains.count, [&](int i) { load_bodies(s, i); });
    wake_islands(team, s);
  }
};

}  // namespace clatter::kernels
