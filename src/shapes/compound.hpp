// Turns shapes into the two kinds that can lie anywhere in their body's frame: clumps and meshes.
#pragma once

#include "clatter/shapes.hpp"

namespace clatter::shapes {

/// Throws KeyError.
void check_part(const CompoundPart& part);

/// A sphere becomes a clump, and any other primitive a mesh.
Shape as_clump_or_mesh(const Shape& shape);

}  // namespace clatter::shapes
