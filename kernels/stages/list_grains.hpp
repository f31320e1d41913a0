// The stage `grains`: finds the bodies near each grain, and its neighbours too if some grain has used up the slack.
#pragma once

#include "kernels/grains/body_contacts.hpp"
#include "kernels/grains/neighbours.hpp"

namespace clatter::kernels {

CLATTER_KERNEL void drive_group(Access<Control, const Bodies, Grains> s, int index) {
  GrainGroup& group = s.grains().groups[index];
  const int gone = group.gone;
  begin_group(s, group);
  s.grains().drives[index] = {row_of(group.applied), {group.linear_damping, group.angular_damping, 0, 0}};
  GrainControl& control = s.control().grains;
  if (group.gone != gone || control.stale != 0 || control.rolls != s.model().grains.rolls)
    atomic_store(control.neighbours_hold, 0);
  if (index > 0) return;
  if (s.model().grains.sticks != 0) note_work(s.control(), false);  // the watch does not count what cohesion holds
  control.kept_found = control.neighbours_found = control.body_contacts_found = 0;
  control.top_shift = 0;
  clear_measures(control.grid);
  for (int k = 0; k < 3; ++k) {
    control.movers_low[k] = ~0U;
    control.movers_high[k] = 0;
  }
}

/// Leaves the grains' keys to be sorted, if they need new lists of neighbours.
struct PlaceGrains {
  static constexpr const char* label = "grains";
  template <class Team>
  CLATTER_KERNEL static void run(Team& team, Access<Control, const Bodies, const Grid, Sort, Grains> s) {
    if (team.read(s.control().halted) != 0 || team.read(s.control().grains.listed) != 0) return;
    team.for_each(s.model().grains.group_count, [&](int group) { drive_group(s, group); });
    for_bodies(team, s.group(), [&](int body) { note_mover(s, body); });
    if (team.read(s.control().grains.neighbours_hold) != 0) return;
    team.for_each(s.model().grains.count, [&](int i) { measure_grain(s, i); });
    team.once([&] {
      lay_grain_grid(s);
      s.control().sort_count = s.model().grains.count;
    });
    team.for_each(s.model().grains.count, [&](int i) { s.sort().keys[i] = grain_key(s, i); });
  }
};

/// Calls visit(crew, the first of its block, a workspace) so as to cover `count` grains.
template <class Workspace, class Team, class Visit>
CLATTER_KERNEL void for_grain_crews(Team& team, int count, const Visit& visit) {
  team.template for_crews_with<Workspace, BodyContactWorkspace>(
      (count + Workspace::block - 1) / Workspace::block,
      [&](const auto& crew, int i, Workspace& workspace) { visit(crew, i * Workspace::block, workspace); });
}

// Where one of these three halts, the host grows the lists, and the collision step starts again.

template <class Team>
CLATTER_KERNEL void empty_grain_tiles(Team& team, Access<Control, Grains> s) {
  GrainControl& grains = s.control().grains;
  for_grain_crews<NeighbourWorkspace>(
      team, team.read(grains.placed),
      [&](const auto& crew, int first, NeighbourWorkspace& workspace) { keep_springs(crew, s, first, workspace); });
  team.once([&] {
    s.control().sort_count = 0;
    s.control().halted = static_cast<int>(grains.kept_found > s.grains().kept_capacity);
    if (s.control().halted != 0) return;
    if (grains.placed > 0) grains.kept = grains.kept_found;
    grains.rolls = s.model().grains.rolls;
    grains.placed = 0;
  });
}

template <class Team>
CLATTER_KERNEL void fill_grain_tiles(Team& team, Access<Control, const Sort, Grains> s) {
  const GrainModel& model = s.model().grains;
  const int places = tiles_for(model.count) * tile_width;
  for_grain_crews<PlaceWorkspace>(team, model.count, [&](const auto& crew, int first, PlaceWorkspace& workspace) {
    place_block(crew, s, first, workspace);
  });
  if (model.cluster_count > 0)
    team.for_each(tiles_for(model.cluster_count) * tile_width, [&](int i) { place_cluster(s, i); });
  for_grain_crews<NeighbourWorkspace>(team, places, [&](const auto& crew, int first, NeighbourWorkspace& workspace) {
    list_neighbours(crew, s, first, workspace);
  });
  team.once([&] {
    GrainControl& grains = s.control().grains;
    s.control().halted = static_cast<int>(grains.neighbours_found > s.group().neighbour_capacity);
    if (s.control().halted != 0) return;
    grains.neighbours = grains.neighbours_found;
    grains.placed = model.count;
    grains.neighbours_hold = 1;
  });
}

template <class Team>
CLATTER_KERNEL void find_grain_bodies(Team& team, BodyContactSearch::Data s) {
  const float lead_time = margin_substeps * frame_time / static_cast<float>(s.control().substep_control.substeps);
  team.template for_each_with<BodyContactWorkspace>(
      s.model().grains.count,
      [&](int place, BodyContactWorkspace& workspace) { list_body_contacts(s, place, lead_time, workspace); });
  team.once([&] {
    GrainControl& grains = s.control().grains;
    s.control().halted = static_cast<int>(grains.body_contacts_found > s.group().body_contact_capacity);
    if (s.control().halted != 0) return;
    grains.side = 1 - grains.side;
    grains.stale = 0;
    grains.listed = 1;
    grains.body_contacts = grains.body_contacts_found;
  });
}

struct ListGrains {
  static constexpr const char* label = "grains";
  using Workspace = BodyContactWorkspace;
  template <class Team>
  CLATTER_KERNEL static void run(Team& team, Access<Control, Bodies, Scratch, const Grid, const Sort, Grains> s) {
    const Control& control = s.control();
    const auto going = [&] { return team.read(control.halted) == 0; };
    if (going() && team.read(control.grains.neighbours_hold) == 0) {
      empty_grain_tiles(team, s);
      if (going()) fill_grain_tiles(team, s);
    }
    if (going() && team.read(control.grains.listed) == 0) find_grain_bodies(team, s);
    if (!going()) return;
    team.for_each(static_cast<int>(team.read(control.grains.body_contacts)), [&](int i) { load_body(s, i); });
    wake_islands(team, s);
  }
};

}  // namespace clatter::kernels
