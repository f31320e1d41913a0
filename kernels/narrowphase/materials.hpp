// The friction and restitution between two materials.
#pragma once

#include "kernels/data/model.hpp"

namespace clatter::kernels {

CLATTER_KERNEL ContactMaterial material_between(const Model& model, int one, int other) {
  const ContactMaterial a = model.materials[one];
  const ContactMaterial b = model.materials[other];
  ContactMaterial mixed{root(a.friction * b.friction), greater(a.restitution, b.restitution),
                        greater(a.rolling_friction, b.rolling_friction)};
  const Key key = make_key(lesser(one, other), greater(one, other));
  const int i = partition_point(model.override_count, [&](int k) { return model.overrides[k].materials < key; });
  if (i == model.override_count || model.overrides[i].materials != key) return mixed;
  const ContactMaterial given = model.overrides[i].material;
  if (given.friction >= 0) mixed.friction = given.friction;
  if (given.restitution >= 0) mixed.restitution = given.restitution;
  if (given.rolling_friction >= 0) mixed.rolling_friction = given.rolling_friction;
  return mixed;
}

}  // namespace clatter::kernels
