// Makes the parts of a mesh weigh once where they pass through each other.
#pragma once

#include "shapes/mass.hpp"

namespace clatter::shapes {

/// The moments of the union of closed surfaces, given their exact `sum`. Both are about the origin of the vertices.
/// Where nothing overlaps, that sum comes back.
Moments union_of(const Triangles& surfaces, const Moments& sum);

}  // namespace clatter::shapes
