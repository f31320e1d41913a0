// Cuts a solid into the cells of a Voronoi diagram.
#pragma once

#include <cstdint>

#include "clatter/shapes.hpp"

namespace clatter::shapes {

/// Of any shape, in its own frame and facing outwards.
Triangles surface_triangles(const Shape& shape);

struct Shard {
  Triangles mesh;
  double volume;
  Vec3 centre;
};

struct Shards {
  std::vector<Shard> all;
  double crack;  // the width of the gaps between them
};

/// There are more than `count` where a cell has several parts of a concave shape. Throws KeyError for a sheet.
Shards shards_of(const Shape& shape, int count, std::uint64_t seed);

}  // namespace clatter::shapes
