// How near a standing body is to turning about an edge, as the stones of an arch and the blocks of an overhang are.
//
// Where the thrust through a joint runs close to its edge, few springs resist rocking. The joint then tilts, which
// moves the weight above it and takes the thrust further out. So such a joint's sag counts for more than a centred
// one's.
#pragma once

#include "kernels/narrowphase/summaries.hpp"

namespace clatter::kernels {

/// Sums over springs, each weighted by its force. Arms are from one body's centre, in the world's axes.
struct Thrust {
  float force = 0;
  vec3 normal{0};
  ArmMoments arms{};
  float compression = 0;
  float stiffness = 0;  // that its contacts would have if all their springs bore (N/m)

  CLATTER_KERNEL void add(const vec3& arm, float compressed, float spring) {
    const float push = compressed * spring;
    force += push;
    compression += compressed * push;
    arms.sum += arm * push;
    arms.squares += arm * arm * push;
    arms.products += mixed_products(arm, arm) * push;
  }
};

/// Calls visit(place in the owner's frame, compression, stiffness) for each of the contact's springs along the normal.
/// Returns the stiffness that the contact has been granted.
template <class Visit>
CLATTER_KERNEL float for_springs(Access<const Pairs, const Contacts> s, int number, bool is_patch, const Visit& visit) {
  const int place = s.contacts().places[number];
  if (is_patch) {
    const Patch& patch = s.pool()[place];
    for (int i = 0; i < patch.count; ++i)
      visit(particle_of(patch, i), compression_of(patch.points[i]), patch.stiffness);
    return patch.stiffness * static_cast<float>(patch.count);
  }
  const ParticleList& list = s.lists()[place];
  const float stiffness = list.stiffness / list.claimed;
  for (int i = list.first_tile * tile_width; i < list.first_tile * tile_width + list.count; ++i) {
    if (s.contacts().summaries[number].probed == 0) {
      const Slot<float> at(i);
      const ParticleTile& tile = s.tiles()[at.tile];
      if (const float compression = at(tile.depth) - at(tile.rest_offset); compression > 0)
        visit(list.origin + at(tile.centre), compression, at(tile.area) * stiffness);
    } else if (!s.probes().dormant(i)) {
      const ListedProbe& probe = s.probes().records[i];
      visit(list.origin + probe.centre, spring_compression(probe), probe.area * stiffness);
    }
  }
  return list.stiffness;
}

/// The normal of the body's hardest pressed contact, towards the body; or upwards, if none is pressed.
CLATTER_KERNEL vec3 thrust_axis(Access<const Scratch, const Grid, const Scan, const Contacts> s, int body) {
  vec3 axis = s.model().gravity / -greater(norm(s.model().gravity), negligible_length);
  float hardest = 0;
  for_contacts_of(s, body, [&](int /*number*/, const ContactSummary& contact, bool second) {
    if (contact.load <= hardest) return;
    hardest = contact.load;
    axis = second ? -contact.normal : contact.normal;
  });
  return axis;
}

/// Whether the other lies wholly to one side of the body, as a stone of the next ring of a vault does.
CLATTER_KERNEL bool is_beside(Access<const Bodies> s, int body, int other, const vec3& axis) {
  const quat back = reversed(quat(s.bodies()[body].orientation));
  const mat3 axes = glm::mat3_cast(back * quat(s.bodies()[other].orientation));
  const vec3 reach = extent_of(axes, s.model().bodies[other].half);
  const vec3 gap = magnitude(rotate(back, vec3(s.bodies()[other].position - s.bodies()[body].position))) - reach -
                   s.model().bodies[body].half;
  const vec3 along = magnitude(rotate(back, axis));
  bool beside = false;
  for (int k = 0; k < 3; ++k)
    beside = beside || (along[k] < support_cosine && gap[k] > -near_slops * slop_share * s.model().bodies[body].size);
  return beside && s.dynamic(other);
}

/// The bodies that it touches before and behind along the axis.
struct Abutments {
  int others[2] = {no_index, no_index};
  bool branches = false;  // there are more than two

  CLATTER_KERNEL Abutments(Access<const Bodies, const Scratch, const Grid, const Scan, const Contacts> s, int body,
                           const vec3& axis) {
    for_contacts_of(s, body, [&](int /*number*/, const ContactSummary& contact, bool second) {
      const int other = second ? contact.first : contact.second;
      if (magnitude(glm::dot(contact.normal, axis)) < 0.5F || other == others[0] || other == others[1]) return;
      if (branches || is_beside(s, body, other, axis)) return;
      branches = others[1] != no_index;
      others[1] = others[0];
      others[0] = other;
    });
  }
};

/// Whether the thrust has one way through it and its neighbours. Where it has several, one joint cannot tilt alone.
CLATTER_KERNEL bool is_link(Access<const Bodies, const Scratch, const Grid, const Scan, const Contacts> s, int body,
                            const vec3& axis) {
  const Abutments joints(s, body, axis);
  const auto branches = [&](int other) {
    return other != no_index && s.awake_dynamic(other) && Abutments(s, other, axis).branches;
  };
  return !joints.branches && !branches(joints.others[0]) && !branches(joints.others[1]);
}

/// On the side of the body that pushes it along the axis.
CLATTER_KERNEL Thrust
thrust_on(Access<const Bodies, const Scratch, const Grid, const Scan, const Pairs, const Contacts> s, int body,
          const vec3& axis) {
  Thrust thrust{.normal = axis};
  const int patches = contact_index(s, s.control().pair_count);
  for_contacts_of(s, body, [&](int number, const ContactSummary& contact, bool second) {
    if (!(contact.load > 0) || glm::dot(contact.normal, thrust.normal) * (second ? -1.0F : 1.0F) < similar_cosine)
      return;
    const Body& owner = s.bodies()[owner_of(contact)];
    const mat3 axes = glm::mat3_cast(quat(owner.orientation));
    const vec3 between(owner.position - s.bodies()[body].position);
    thrust.stiffness +=
        for_springs(s, number, number < patches, [&](const vec3& place, float compressed, float spring) {
          thrust.add(between + axes * place, compressed, spring);
        });
  });
  return thrust;
}

/// Half the body's length along the thrust, over the variance of the pressure towards the edge (1/m). It fades to zero
/// as the thrust comes to the middle, where it does not tilt the joint.
CLATTER_KERNEL float hinge_leverage(const Thrust& thrust, float size) {
  if (!(thrust.force > 0)) return 0;
  const vec3 centre = thrust.arms.sum / thrust.force;
  const vec3 offset = across(centre, thrust.normal);
  const float least = square(least_hinge_spread) * greater(glm::dot(offset, offset), square(size / 2));
  // The offset over the covariance points the way in which the joint tilts.
  const vec3 tilt =
      solve_symmetric((thrust.arms.squares / thrust.force - centre * centre) / least + 1.0F,
                      (thrust.arms.products / thrust.force - mixed_products(centre, centre)) / least, offset / least);
  const float softness = thrust.compression / thrust.force * (thrust.stiffness / thrust.force);
  return softness * magnitude(glm::dot(centre, thrust.normal)) * glm::dot(tilt, tilt) / (1 + glm::dot(tilt, offset));
}

}  // namespace clatter::kernels
