// The convex hull of points.
#pragma once

#include "shapes/weld.hpp"

namespace clatter::shapes {

/// Throws KeyError if they lie in one plane.
std::vector<Corners> hull_corners(const std::vector<Vec3>& points);

}  // namespace clatter::shapes
