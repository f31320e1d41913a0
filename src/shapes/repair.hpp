// Works out a mesh's inside: which way its parts face, which are solids, hollows or sheets, and where their holes are.
#pragma once

#include <mutex>

#include "shapes/weld.hpp"

namespace clatter {
namespace shapes {

struct Solid;

enum class Role : char {
  closed,  // of a solid, or of a hollow in one
  open,    // of a solid with holes
  cap,     // over such a hole
  buried,  // of a part inside another, which adds no mass
  sheet,
};

/// Triangles that cover a loop of vertices. Cutting ears takes cubic time at worst, so a loop of more than `longest`
/// gets a new vertex in its middle instead.
std::vector<Corners> cap_over(std::vector<int> loop, std::vector<Vec3>& vertices, std::size_t longest = 512);

}  // namespace shapes

struct MeshData::Repaired {
  Triangles mesh;  // all facing outwards
  std::vector<shapes::Role> roles;
  shapes::Extent extent;
  int triangles = 0;  // as they came
  int parts = 0, holes = 0, sheets = 0, open_parts = 0;
  bool closed = true;

  /// The last few voxelizations, so that each world made of one scene does not make its own.
  mutable std::mutex lock;
  mutable std::vector<std::pair<std::vector<double>, std::shared_ptr<const shapes::Solid>>> solids;
};

}  // namespace clatter
