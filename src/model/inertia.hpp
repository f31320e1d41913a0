// An inertia that the user gives.
#pragma once

#include "clatter/scene.hpp"

namespace clatter::model {

struct PrincipalInertia {
  Vec3 moments;
  Quat axes;  // in the shape's own frame
};

/// Of a body that has an `inertia`. With no products, its axes are the shape's.
PrincipalInertia principal_inertia(const BodyDef& body);

/// Throws KeyError if no body could have its inertia, or if that is missing where it is needed.
void check_inertia(const BodyDef& body);

}  // namespace clatter::model
