// Sets a list of particles up for the substep loop, and takes back what the loop found.
#pragma once

#include "kernels/narrowphase/particle_search.hpp"
#include "kernels/solver/pack_probes.hpp"
#include "kernels/solver/reactions.hpp"
#include "kernels/solver/springs.hpp"
#include "kernels/solver/stiffness.hpp"

namespace clatter::kernels {

/// What is left out makes a list that does nothing, as those that fill up the last tile must.
struct ListLanes {
  int solver_body[2] = {0, 0};

  quat field_orientation{1, 0, 0, 0};
  mat3 axes{1};
  vec3 arm[2] = {vec3(0), vec3(0)};
  BoxField<float> box{vec3(0), vec3(0)};
  vec3 relevant{1}, belt{0};
  float sweep_radius = 0, skin = runaway, friction = 0, relaxation = 0, slop = 0, softening = 1;
  float fade = 1;
};

/// `number` is its number among all contacts, and `index` that among the lists.
CLATTER_KERNEL void write_list(Access<const Scan, const Contacts, Solver> s, int number, int index,
                               const ParticleList& list, const ListLanes& lanes) {
  const Slot<float> at(index);
  ListTile& tile = s.solver().lists[at.tile];
  for (int side = 0; side < 2; ++side) {
    at.set(tile.solver_body[side], lanes.solver_body[side]);
    at.set(tile.wrench[side], wrench_of(s, number, side, lanes.solver_body[side]));
    at.set(tile.first_arm[side], lanes.arm[side]);
  }
  at.set(tile.first_tile, list.first_tile);
  at.set(tile.tile_count, tiles_for(list.count));
  at.set(tile.fixed_tiles, list.fixed_count < list.count ? list.fixed_count / tile_width : tiles_for(list.count));
  at.set(tile.face_axis, largest_axis(magnitude(list.normal)));

  const quat& q = lanes.field_orientation;
  at.set(tile.field_orientation, vec3(q.x, q.y, q.z));
  at.set(tile.field_orientation_w, q.w);
  for (int k = 0; k < 3; ++k) at.set(tile.first_axes[k], lanes.axes[k]);
  at.set(tile.first_low, lanes.box.low);
  at.set(tile.first_high, lanes.box.high);
  at.set(tile.relevant, lanes.relevant);
  at.set(tile.flush_axis, list.flush_axis);
  at.set(tile.normal, list.normal);
  at.set(tile.reach, list.reach);
  at.set(tile.sweep_radius, lanes.sweep_radius);
  at.set(tile.skin, lanes.skin);
  at.set(tile.stiffness, list.stiffness);
  at.set(tile.area, list.area);
  at.set(tile.friction, lanes.friction);
  at.set(tile.relaxation, lanes.relaxation);
  at.set(tile.slop, lanes.slop);
  at.set(tile.softening, lanes.softening);
  at.set(tile.claimed, list.claimed);

  at.set(tile.fade, lanes.fade);
  at.set(tile.ground, begin_reaction(s, number, lanes.solver_body));
  at.set(tile.belt, lanes.belt);

  at.set(tile.shift, vec3(0));
  at.set(tile.turn, vec3(0));
  at.set(tile.travelled, runaway);  // so that every particle looks at the field in the first substep
  at.set(tile.force, vec3(0));
  at.set(tile.torque, vec3(0));
  at.set(tile.claim, 0.0F);
  at.set(tile.depth, list.count > 0 ? 0.0F : -4 * runaway);
}

CLATTER_KERNEL void pack_list(Access<const Bodies, const Scratch, const Scan, Pairs, Contacts, Solver, Impacts> s,
                              const SubstepParams& params, int index) {
  const int number = params.patches + index;
  const ContactSummary& summary = s.contacts().summaries[number];
  ParticleList& list = s.lists()[s.contacts().places[number]];
  const Pair& pair = s.pairs()[s.contacts().places[number] / 2];
  const Body& owner = s.bodies()[owner_of(summary)];
  const Body& field = s.bodies()[field_of(summary)];
  const BodyModel& field_model = s.model().bodies[field_of(summary)];
  list.misaligned = summary.misaligned;

  ListLanes lanes;
  lanes.solver_body[0] = solver_index(s, owner_of(summary));
  lanes.solver_body[1] = solver_index(s, field_of(summary));
  s.impacts().meetings[number] = {{lanes.solver_body[0], lanes.solver_body[1]}, 0, 0};

  if (field_model.kind == ShapeKind::plane) lanes.relevant = {0, 1, 0};
  const RelativePose pose(owner, field);
  lanes.field_orientation = quat(field.orientation);
  lanes.axes = pose.axes();
  lanes.belt = rotate(reversed(lanes.field_orientation), belt_of(s, summary));
  lanes.arm[0] = rotate(quat(owner.orientation), list.origin);
  lanes.arm[1] = vec3(owner.position - field.position) + lanes.arm[0];
  lanes.box = box_from(field_model, pose.apply(list.origin));
  if (summary.flipped == 0) {
    lanes.sweep_radius = norm(list.origin) + sweep_radius_of(s.model().bodies[pair.first]);
    lanes.skin = pair.clearance;
  }
  const bool probed = index >= params.first_probe_list();
  if (!probed) lanes.fade = claim_time / (claim_time + params.h);
  lanes.friction = summary.friction;
  lanes.relaxation = relaxation_of(size_of(s, summary), params.h);
  // Relaxation is there to damp vibration. It would brake a faceted wheel, so it fades as a pair with probes rolls.
  if (probed) lanes.relaxation /= 1 + square(list.rolling_rate * params.h / (lanes.relaxation * relaxed_turn));
  lanes.slop = pair.slop;
  if (list.count > 0) {
    const float stiffness = summary.points * scaled_stiffness_of(s, summary) / square(params.h);
    lanes.softening = list.stiffness / stiffness;
    list.stiffness = stiffness;
  }
  write_list(s, number, index, list, lanes);
  if (probed) pack_probes(s, number, index, pose);
}

/// Sums up the list's springs.
CLATTER_KERNEL void measure_list(Access<const Pairs> s, ParticleList& list) {
  clear_springs(list);
  for (int i = 0; i < list.count; ++i) {
    count_spring(listed_particle(s.tiles() + list.first_tile, i), list);
  }
}

CLATTER_KERNEL void unpack_list(Access<Pairs, Contacts, const Solver> s, const SubstepParams& params, int index,
                                bool frame_ends) {
  ParticleList& list = s.lists()[s.contacts().places[params.patches + index]];
  if (list.count == 0) return;
  const Slot<float> at(index);
  const ListTile& tile = s.solver().lists[at.tile];
  list.claimed = at(tile.claimed);
  if (index >= params.first_probe_list()) {
    unpack_probes(s, params, index, frame_ends);
  } else {
    list.depth = at(tile.depth);
    if (frame_ends) measure_list(s, list);
  }
  if (!frame_ends) return;
  ContactSummary& summary = s.contacts().summaries[params.patches + index];
  summary.depth = list.depth;
  summary.compression = list.compression;
}

}  // namespace clatter::kernels
