// Sets a list of particles up for the substep loop, and takes back what the loop found.
#pragma once

#include "kernels/narrowphase/particle_search.hpp"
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
  vec3 relevant{1};
  float sweep_radius = 0, skin = runaway, friction = 0, relaxation = 0, slop = 0, softening = 1;
  vec3 place{0};
  float rolling_friction = 0, rim_radius = 0;
  vec3 rolling_stiffness{0};
  int roller = 0, lighter = 0;
  float fade = 1, most_eased = runaway;
};

/// `number` is its number among all contacts, and `index` that among the lists.
CLATTER_KERNEL void write_list(Access<const Scan, Solver> s, int number, int index, const ParticleList& list,
                               const ListLanes& lanes) {
  const Slot<float> at(index);
  ListTile& tile = s.solver().lists[at.tile];
  for (int side = 0; side < 2; ++side) {
    at.set(tile.solver_body[side], lanes.solver_body[side]);
    if (lanes.solver_body[side] == 0) at.set(tile.wrench[side], idle_wrench(s, number));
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
  at.set(tile.first_place, lanes.place);
  at.set(tile.rolling_friction, lanes.rolling_friction);
  at.set(tile.rolling_stiffness, lanes.rolling_stiffness);
  at.set(tile.roller, lanes.roller);
  at.set(tile.lighter, lanes.lighter);
  at.set(tile.rim_radius, lanes.rim_radius);
  at.set(tile.roll, list.roll * lanes.softening);
  at.set(tile.turned, 0.0F);
  at.set(tile.odometer, 0.0F);
  at.set(tile.turned_before, list.turned);
  at.set(tile.fade, lanes.fade);
  at.set(tile.most_eased, lanes.most_eased);
  at.set(tile.shift, vec3(0));
  at.set(tile.turn, vec3(0));
  at.set(tile.travelled, runaway);  // so that every particle looks at the field in the first substep
  at.set(tile.force, vec3(0));
  at.set(tile.torque, vec3(0));
  at.set(tile.claim, 0.0F);
  at.set(tile.depth, list.count > 0 ? 0.0F : -4 * runaway);
}

/// One body of the pair is the roller: the first if it can roll, or else the second. Boxes do not.
CLATTER_KERNEL void add_rolling(Access<const Bodies> s, const ContactSummary& contact, ListLanes& lanes) {
  const auto rolls = [&](int body) { return s.dynamic(body) && s.model().bodies[body].kind != ShapeKind::box; };
  const int roller = rolls(contact.first) ? contact.first : contact.second;
  if (!rolls(roller) || contact.points == 0) return;
  lanes.roller = static_cast<int>(roller != owner_of(contact));
  lanes.rolling_friction =
      material_between(s.model(), s.model().bodies[contact.first].material, s.model().bodies[contact.second].material)
          .rolling_friction;
  if (traits_of(s.model().bodies[roller].kind).revolved && lanes.roller == 0)
    lanes.rim_radius = s.model().bodies[roller].half.x;
  // A spring that suited a needle's axis alone would leave it to see-saw for good.
  const int lighter =
      inverse_mass_of(s, contact.first) < inverse_mass_of(s, contact.second) ? contact.second : contact.first;
  const int other = contact.first + contact.second - lighter;
  const BodyModel& model = s.model().bodies[lighter];
  lanes.lighter = static_cast<int>(lighter != owner_of(contact));
  const float most = greater(s.model().bodies[other].mass / (model.mass * shared_rolling_contacts), 1.0F) *
                     rolling_stiffness_of(s, other, other);
  for (int k = 0; k < 3; ++k)
    lanes.rolling_stiffness[k] =
        lesser(rolling_stiffness_share * model.inertia[k] * model.moment / model.mass, most) / contact.points;
}

CLATTER_KERNEL void pack_list(Access<const Bodies, const Scratch, const Scan, Pairs, Contacts, Solver> s,
                              const SubstepParams& params, int index) {
  const int number = params.patches + index;
  ContactSummary& summary = s.contacts().summaries[number];
  ParticleList& list = s.lists()[s.contacts().places[number]];
  const Pair& pair = s.pairs()[s.contacts().places[number] / 2];
  const Body& owner = s.bodies()[owner_of(summary)];
  const Body& field = s.bodies()[field_of(summary)];
  const BodyModel& field_model = s.model().bodies[field_of(summary)];
  list.misaligned = summary.misaligned;

  ListLanes lanes;
  lanes.solver_body[0] = summary.solver_body[0] = solver_index(s, owner_of(summary));
  lanes.solver_body[1] = summary.solver_body[1] = solver_index(s, field_of(summary));

  if (field_model.kind == ShapeKind::plane) lanes.relevant = {0, 1, 0};
  const RelativePose pose(owner, field);
  lanes.field_orientation = quat(field.orientation);
  lanes.axes = pose.axes();
  lanes.arm[0] = rotate(quat(owner.orientation), list.origin);
  lanes.arm[1] = vec3(owner.position - field.position) + lanes.arm[0];
  lanes.box = box_from(field_model, pose.apply(list.origin));
  if (summary.flipped == 0) {
    lanes.sweep_radius = norm(list.origin) + sweep_radius_of(s.model().bodies[pair.first]);
    lanes.skin = pair.clearance;
  }
  if (has_probes(s, pair)) {
    lanes.place = vec3(pose.apply(list.origin) - dvec3(list.base)) * lanes.relevant;
    add_rolling(s, summary, lanes);
  } else {
    lanes.fade = claim_time / (claim_time + params.h);
  }
  lanes.friction = summary.friction;
  lanes.relaxation = relaxation_of(size_of(s, summary), params.h);
  // Relaxation is there to damp vibration. It would brake a faceted wheel, so it fades as a pair with probes rolls.
  if (has_probes(s, pair))
    lanes.relaxation /= 1 + square(list.rolling_rate * params.h / (lanes.relaxation * relaxed_turn));
  lanes.slop = pair.slop;
  if (list.count > 0) {
    const float stiffness = summary.points * scaled_stiffness_of(s, summary) / square(params.h);
    lanes.softening = list.stiffness / stiffness;
    list.stiffness = stiffness;
    if (has_probes(s, pair)) lanes.most_eased = easing_force_of(s, pair) / stiffness;
  }
  write_list(s, number, index, list, lanes);
}

/// The mean of the nearest probes' normals. When the list was made they may all have been too far away to have one.
CLATTER_KERNEL void measure_normal(Access<const Pairs> s, float slop, ParticleList& list) {
  vec3 normal(0);
  float total = 0;
  for (int i = 0; i < list.count; ++i) {
    const Slot<float> at(i);
    const ParticleTile& tile = s.tiles()[list.first_tile + at.tile];
    if (at(tile.depth) < -near_slops * slop || at(tile.normal) == vec3(0)) continue;
    const float weight = at(tile.area) / square(1 + greater(-at(tile.depth), 0.0F) / slop);
    normal += at(tile.normal) * weight;
    total += weight;
  }
  list.agreement = total > 0 ? norm(normal) / total : 1;
  if (normal != vec3(0)) list.normal = normal / greater(norm(normal), negligible_length);
}

/// Sums up the list's springs.
CLATTER_KERNEL void measure_list(Access<const Pairs> s, ParticleList& list) {
  list.compression = list.load = 0;
  list.loaded = 0;
  for (int i = 0; i < list.count; ++i) {
    const Slot<float> at(i);
    const ParticleTile& tile = s.tiles()[list.first_tile + at.tile];
    const float compression = at(tile.area) > 0 ? greater(at(tile.depth) - at(tile.rest_offset), 0.0F) : 0.0F;
    list.compression = greater(list.compression, compression);
    list.load += compression * at(tile.area);
    list.loaded += static_cast<int>(compression > 0);
  }
  list.load *= list.stiffness / list.claimed;
}

CLATTER_KERNEL void unpack_list(Access<Pairs, Contacts, const Solver> s, const SubstepParams& params, int index,
                                bool frame_ends) {
  ParticleList& list = s.lists()[s.contacts().places[params.patches + index]];
  if (list.count == 0) return;
  const Slot<float> at(index);
  const ListTile& tile = s.solver().lists[at.tile];
  list.claimed = at(tile.claimed);
  list.roll = at(tile.roll);
  list.turned = at(tile.turned);
  list.rolling_rate = 2 * norm(at(tile.turn)) / (static_cast<float>(s.control().substep - params.first) * params.h);
  list.depth = at(tile.depth);
  if (!frame_ends) return;
  measure_list(s, list);
  if (index >= params.lists - params.probe_lists) measure_normal(s, at(tile.slop), list);
  ContactSummary& summary = s.contacts().summaries[params.patches + index];
  summary.depth = list.depth;
  summary.compression = list.compression;
}

}  // namespace clatter::kernels
