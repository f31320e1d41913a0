// What a list of probes needs in the substep loop beyond any other list, and what it takes back.
#pragma once

#include "kernels/solver/loads.hpp"
#include "kernels/solver/probe_looks.hpp"

namespace clatter::kernels {

/// A lane that does nothing, as those must that share a tile with lists of probes.
CLATTER_KERNEL void clear_probe_lane(Access<Solver> s, int index) {
  const Slot<float> at(index);
  ProbeListTile& tile = s.solver().probe_lists[at.tile];
  for (Column* column : {&tile.probed, &tile.odometer, &tile.turned, &tile.rolling_friction, &tile.rim_radius,
                         &tile.lighter, &tile.roller})
    at.set(*column, 0.0F);
  for (VectorColumn* column : {&tile.first_place, &tile.rolling_stiffness, &tile.roll}) at.set(*column, vec3(0));
  at.set(tile.first_push, 0);
  at.set(tile.last_push, 0);
  at.set(tile.index, index);
}

/// One body of the pair is the roller: the first if it can roll, or else the second. Boxes do not.
CLATTER_KERNEL void pack_rolling(Access<const Bodies> s, const ContactSummary& contact, ProbeListTile& tile,
                                 const Slot<float>& at) {
  const auto rolls = [&](int body) { return s.dynamic(body) && s.model().bodies[body].kind != ShapeKind::box; };
  const int roller = rolls(contact.first) ? contact.first : contact.second;
  if (!rolls(roller) || contact.points == 0) return;
  at.set(tile.roller, static_cast<float>(roller != owner_of(contact)));
  at.set(tile.rolling_friction, material_between(s.model(), s.model().bodies[contact.first].material,
                                                 s.model().bodies[contact.second].material)
                                    .rolling_friction);
  if (traits_of(s.model().bodies[roller].kind).revolved && roller == owner_of(contact))
    at.set(tile.rim_radius, s.model().bodies[roller].half.x);
  // A spring that suited a needle's axis alone would leave it to see-saw for good.
  const int lighter =
      inverse_mass_of(s, contact.first) < inverse_mass_of(s, contact.second) ? contact.second : contact.first;
  const int other = contact.first + contact.second - lighter;
  const BodyModel& model = s.model().bodies[lighter];
  at.set(tile.lighter, static_cast<float>(lighter != owner_of(contact)));
  const float most = greater(s.model().bodies[other].mass / (model.mass * shared_rolling_contacts), 1.0F) *
                     rolling_stiffness_of(s, other, other);
  for (int k = 0; k < 3; ++k)
    at.set(tile.rolling_stiffness[k],
           lesser(rolling_stiffness_share * model.inertia[k] * model.moment / model.mass, most) / contact.points);
}

/// A plane's error grows with the square of the travel. So in a heap it stays the same share of how far things may
/// sink.
CLATTER_KERNEL float look_travel_of(Access<> s, const ContactSummary& contact, float slop) {
  const float heap = contact.misaligned == heaped ? std::floor(s.control().substep_control.allowed_slops) : 1.0F;
  return look_slops * slop * root(clamped(allowed_slops_of(s, contact), 1.0F, heap));
}

/// Runs when the list's ListTile has been written. `number` is its number among all contacts.
CLATTER_KERNEL void pack_probes(Access<const Bodies, const Scratch, Pairs, const Contacts, Solver> s, int number,
                                int index, const RelativePose& pose) {
  const Slot<float> at(index);
  const ListTile& lanes = s.solver().lists[at.tile];
  const ContactSummary& contact = s.contacts().summaries[number];
  ParticleList& list = s.lists()[s.contacts().places[number]];
  ProbeListTile& tile = s.solver().probe_lists[at.tile];
  ProbeFrame& frame = s.solver().probe_frames[index];
  frame.looked = 0;
  at.set(tile.next_timer, list.count > 0 ? 0.0F : runaway);
  if (list.count == 0) return;

  // The odometer has not seen the last substep's motion, nor that of an edit.
  const vec3 place = vec3(pose.apply(list.origin) - dvec3(list.base)) * at(lanes.relevant);
  const float turn = angle_between(list.orientation, quat(pose.orientation));
  at.set(tile.odometer, list.odometer + norm(place - list.place) + turn * list.reach);
  at.set(tile.turned, list.turned + turn);
  list.place = place;
  list.orientation = quat(pose.orientation);
  list.buried = 0;
  at.set(tile.probed, 1.0F);
  at.set(tile.first_place, place);
  at.set(tile.first_push, list.first_tile * tile_width);
  at.set(tile.last_push, list.first_tile * tile_width);
  pack_rolling(s, contact, tile, at);
  if (at(tile.rolling_friction) > 0) at.set(tile.roll, list.roll * at(lanes.softening));

  frame.slop = at(lanes.slop);
  frame.friction = contact.friction;
  frame.look_travel = look_travel_of(s, contact, frame.slop);
  frame.relaxation = at(lanes.relaxation);
  // A few probes have to be compressed further for that force than all of them would.
  frame.most_eased = easing_force_of(s, s.pairs()[s.contacts().places[number] / 2]) *
                     greater(1 / list.stiffness, list.load > 0 ? list.compression / list.load : 0.0F);
  const float own = s.scratch()[owner_of(contact)].mobility;
  const float other = s.scratch()[field_of(contact)].mobility;
  frame.own_claim = own / (probe_mobility * (own + other));
  frame.field_claim = other / (probe_mobility * (own + other));
  frame.own_share = own > 0 ? probed_mobility_of(s, contact, owner_of(contact)) / own : 0.0F;
  frame.field_share = other > 0 ? probed_mobility_of(s, contact, field_of(contact)) / other : 0.0F;
  frame.base = list.base;
  frame.list = s.contacts().places[number];
  frame.owner = owner_of(contact);
  frame.field = field_of(contact);
  frame.one_sided = ProbeSource(s, s.model().bodies[frame.owner], s.model().bodies[frame.field], 0).set().one_sided;
}

/// The depth of a list whose probes are all too far away to press, or more.
CLATTER_KERNEL float distant_depth(const ProbePool& pool, const ProbePose& pose) {
  const ParticleList& list = pose.list;
  float depth = -runaway;
  for (int tile = list.first_tile; tile < list.first_tile + tiles_for(list.count); ++tile) {
    for (int i = tile * tile_width; list.odometer - pool.next_timers[tile] > depth && i < (tile + 1) * tile_width;
         ++i) {
      const float way = pool.timer(i) - list.odometer;
      if (-way > depth)
        depth = greater(depth, pool.dormant(i) ? -way - near_slops * pose.slop : pose.reach_of(pool.records[i]));
    }
  }
  return depth;
}

/// The mean of the nearest probes' normals. When the list was made they may all have been too far away to have one.
CLATTER_KERNEL void measure_normal(const ProbePool& pool, float slop, ParticleList& list) {
  vec3 normal(0);
  float total = 0;
  for (int i = list.first_tile * tile_width; i < list.first_tile * tile_width + list.count; ++i) {
    const ListedProbe& probe = pool.records[i];
    if (pool.dormant(i) || probe.depth < -near_slops * slop || probe.normal == vec3(0)) continue;
    const float weight = probe.area / square(1 + greater(-probe.depth, 0.0F) / slop);
    normal += probe.normal * weight;
    total += weight;
  }
  list.agreement = total > 0 ? norm(normal) / total : 1;
  if (normal != vec3(0)) list.normal = normal / greater(norm(normal), negligible_length);
}

/// Its pressing probes get timers that have run out, so that the next collision step asks each whether it still is
/// near.
CLATTER_KERNEL void unpack_probes(Access<Pairs, const Solver> s, const SubstepParams& params, int index,
                                  bool frame_ends) {
  const Slot<float> at(index);
  const ProbeListTile& tile = s.solver().probe_lists[at.tile];
  const ProbeFrame& frame = s.solver().probe_frames[index];
  ParticleList& list = s.lists()[frame.list];
  const vec3 turn = at(s.solver().lists[at.tile].turn);
  list.roll = at(tile.roll);
  list.odometer = frame.odometer;
  list.turned = frame.turned;
  list.place = {frame.x_axis.w, frame.y_axis.w, frame.z_axis.w};
  list.orientation = quat(root(greater(1 - glm::dot(turn, turn), 0.0F)), turn) * list.orientation;
  list.rolling_rate = 2 * norm(turn) / (static_cast<float>(s.control().substep - params.first) * params.h);

  ProbePool& pool = s.probes();
  list.depth = -runaway;
  if (frame_ends) clear_springs(list);
  for (int i = *at(tile.first_push); i < *at(tile.last_push); ++i) {
    const ListedProbe& probe = pool.records[s.solver().pushers[i]];
    pool.set_timer(s.solver().pushers[i], 0);
    pool.next_timers[s.solver().pushers[i] / tile_width] = 0;
    list.depth = greater(list.depth, probe.depth);
    if (frame_ends) count_spring(probe, list);
  }
  if (list.depth < -claim_gap_slops * frame.slop) list.depth = distant_depth(pool, pose_of(s, frame));
  if (frame_ends) measure_normal(pool, frame.slop, list);
}

}  // namespace clatter::kernels
