// Copies the grains and their contacts with bodies back from the tiles, at the end of a collision step.
#pragma once

#include "kernels/grains/body_forces.hpp"
#include "kernels/grains/soft.hpp"

namespace clatter::kernels {

/// Takes a grain out of the world, without waiting for new lists of neighbours: it goes where it touches nothing.
CLATTER_KERNEL void sink_grain(Access<Control, Grains> s, int place, int sink) {
  const Slot<float> at(place);
  GrainTile& tile = s.grains().tiles[at.tile];
  s.grains().all[*at(tile.index)].gone = 1 + sink;
  GrainLists& lists = s.grain_side().lists[*at(tile.index)];
  lists.body_contacts = 0;
  lists.covered = 0;
  at.set(tile.live, 0.0F);
  s.grains().balls[place].x = runaway + out_of_reach * place;
  Row& velocity = s.grains().motions[place].velocity;
  velocity = {0, 0, 0, velocity.w};
  note_work(s.control(), false);
}

/// A grain whose state has run away is reported as the number of bodies plus the number of its group.
CLATTER_KERNEL void unpack_grain(Access<Control, Grains> s, int place) {
  const Slot<float> at(place);
  const GrainTile& tile = s.grains().tiles[at.tile];
  if (at(tile.live) == 0) return;
  const GrainMotion motion = s.grains().motions[place];
  const dvec3 position = centre_of(s.grains().balls[place]);
  Grain& grain = s.grains().all[*at(tile.index)];
  grain.position = position;
  grain.velocity = vector_of(motion.velocity);
  grain.angular_velocity = vector_of(motion.angular_velocity);
  grain.touching = static_cast<int>(at(tile.touching));
  s.grain_side().lists[*at(tile.index)].covered -= norm(vector_of(motion.travelled));

  const dvec3 drift = position - centre_of(s.grains().anchors[*at(tile.rank)]);
  if (glm::dot(drift, drift) > square(s.control().grains.grid.slack))
    atomic_store(s.control().grains.neighbours_hold, 0);
  const vec3 total =
      magnitude(vec3(position)) + magnitude(vector_of(motion.velocity)) + magnitude(vector_of(motion.angular_velocity));
  if (!(total.x + total.y + total.z < runaway))
    atomic_min(s.control().runaway_body, s.group().body_count + *at(tile.group));
  for (int i = 0; i < s.model().grains.sink_count && motion.traits.lever > 0; ++i) {
    const Sink& sink = s.model().grains.sinks[i];
    if (in_order(sink.low, position) + in_order(position, sink.high) < 6) continue;
    sink_grain(s, place, i);
    return;
  }
}

CLATTER_KERNEL void unpack_body_contact(Access<const Solver, Impacts, Grains> s, int index) {
  const Slot<float> at(index);
  const BodyContactTile& tile = s.grains().body_contacts[at.tile];
  const PlaneNow<float> now = plane_now(s, tile, at, vector_of(s.grains().motions[*at(tile.place)].travelled));
  GrainBodyContact& contact = s.grain_side().body_contacts[index];
  const GrainSprings springs{at(tile.springs.rest_offset), at(tile.springs.stretch), at(tile.roll)};
  contact = {contact.body, now.gap, now.normal, now.arm, springs};
  const float h = s.control().params.h;
  if (at(tile.moves) == 0 && at(tile.ground_force) != vec3(0))
    s.impacts().reactions[contact.body].add(at(tile.ground_force) * h, at(tile.ground_torque) * h);
}

template <class Team>
CLATTER_KERNEL void unpack_grains(Team& team, Access<Control, const Solver, Impacts, Grains> s) {
  team.for_each(s.model().grains.count, [&](int place) { unpack_grain(s, place); });
  team.for_each(static_cast<int>(team.read(s.control().grains.body_contacts)),
                [&](int i) { unpack_body_contact(s, i); });
}

}  // namespace clatter::kernels
