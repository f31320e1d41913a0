// Surfaces of revolution.
#pragma once

#include "clatter/shapes.hpp"

namespace clatter::shapes {

/// Points (radius, y).
using Profile = std::vector<glm::dvec2>;

/// 4 x 2^halvings points around the unit circle from (0, -1), and the first again. Halving needs no sine.
Profile circle(int halvings);
Profile capsule_profile(double radius, double height, int halvings);
/// Turns the profile about the y axis, and adds that to `mesh`. One that goes up on the outside faces outwards.
void revolve(const Profile& profile, int halvings, const Vec3& centre, Triangles& mesh);

}  // namespace clatter::shapes
