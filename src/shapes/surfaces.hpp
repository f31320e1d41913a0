// Triangles for shapes that are given by numbers.
#pragma once

#include "clatter/shapes.hpp"

namespace clatter::shapes {

/// For drawing and for placing particles; contacts use the exact shape. Not for a mesh.
Triangles triangles_of(const Shape& shape);

}  // namespace clatter::shapes
