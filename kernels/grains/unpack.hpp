// Copies the grains and their contacts with bodies back from the tiles, at the end of a collision step.
#pragma once

#include "kernels/grains/body_forces.hpp"
#include "kernels/grains/soft.hpp"

namespace clatter::kernels {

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
}

CLATTER_KERNEL void unpack_body_contact(Access<const Solver, Grains> s, int index) {
  const Slot<float> at(index);
  const BodyContactTile& tile = s.grains().body_contacts[at.tile];
  const PlaneNow<float> now = plane_now(s, tile, at, vector_of(s.grains().motions[*at(tile.place)].travelled));
  GrainBodyContact& contact = s.grain_side().body_contacts[index];
  const GrainSprings springs{greater(at(tile.springs.rest_offset), 0.0F), at(tile.springs.stretch), at(tile.roll)};
  contact = {contact.body, now.gap, now.normal, now.arm, springs};
}

template <class Team>
CLATTER_KERNEL void unpack_grains(Team& team, Access<Control, const Solver, Grains> s) {
  team.for_each(s.model().grains.count, [&](int place) { unpack_grain(s, place); });
  team.for_each(static_cast<int>(team.read(s.control().grains.body_contacts)),
                [&](int i) { unpack_body_contact(s, i); });
}

}  // namespace clatter::kernels
