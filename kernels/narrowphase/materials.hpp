// How two surfaces meet: their materials, and how fast they run if they are conveyors.
#pragma once

#include "kernels/data/access.hpp"
#include "kernels/data/model.hpp"

namespace clatter::kernels {

CLATTER_KERNEL ContactMaterial material_between(const Model& model, int one, int other) {
  const ContactMaterial a = model.materials[one];
  const ContactMaterial b = model.materials[other];
  ContactMaterial mixed{root(a.friction * b.friction), greater(a.restitution, b.restitution),
                        greater(a.rolling_friction, b.rolling_friction), root(a.cohesion * b.cohesion)};
  const Key key = make_key(lesser(one, other), greater(one, other));
  const int i = partition_point(model.override_count, [&](int k) { return model.overrides[k].materials < key; });
  if (i == model.override_count || model.overrides[i].materials != key) return mixed;
  const ContactMaterial given = model.overrides[i].material;
  if (given.friction >= 0) mixed.friction = given.friction;
  if (given.restitution >= 0) mixed.restitution = given.restitution;
  if (given.rolling_friction >= 0) mixed.rolling_friction = given.rolling_friction;
  if (given.cohesion >= 0) mixed.cohesion = given.cohesion;
  return mixed;
}

CLATTER_KERNEL void set_material(Access<> s, Patch& patch) {
  const ContactMaterial material =
      material_between(s.model(), s.model().bodies[patch.first].material, s.model().bodies[patch.second].material);
  patch.friction = material.friction;
  patch.restitution = material.restitution;
  patch.rolling_friction = material.rolling_friction;
}

/// In the world's axes. Only the part along a contact counts.
CLATTER_KERNEL vec3 belt_of(Access<const Bodies> s, int body) {
  return rotate(quat(s.bodies()[body].orientation), s.model().bodies[body].belt);
}

/// What conveyor surfaces add to the velocity of the particles' body against the field's.
CLATTER_KERNEL vec3 belt_of(Access<const Bodies> s, const ContactSummary& contact) {
  if (s.model().has_belts == 0) return vec3(0);
  return across(belt_of(s, owner_of(contact)) - belt_of(s, field_of(contact)), contact.normal);
}

}  // namespace clatter::kernels
