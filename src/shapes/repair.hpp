// Works out a mesh's inside: which way its parts face, which are solids, hollows or sheets, and where their holes are.
#pragma once

#include <mutex>
#include <string>

#include "shapes/weld.hpp"

namespace clatter {
namespace shapes {

struct Paintwork;
struct Solid;

enum class Role : char {
  closed,  // of a solid, or of a hollow in one
  open,    // of a solid with holes
  cap,     // over such a hole
  buried,  // of a part inside another, which adds no mass
  sheet,
  absent,  // a sheet inside a solid, or a cap over the opening of a sheet
};

/// What MeshData holds.
std::shared_ptr<MeshData::Repaired> repaired(const Triangles& triangles);

/// Triangles that cover a loop of vertices. Cutting ears takes cubic time at worst, so a loop of more than `longest`
/// gets a new vertex in its middle instead. Three vertices are in line if they span under `slack` of the loop's area.
std::vector<Corners> cap_over(std::vector<int> loop, std::vector<Vec3>& vertices, std::size_t longest = 512,
                              double slack = 0);

}  // namespace shapes

struct MeshData::Repaired {
  Triangles mesh;  // all facing outwards
  std::vector<shapes::Role> roles;
  shapes::Extent extent;
  int triangles = 0;  // as they came
  int parts = 0, holes = 0, sheets = 0, open_parts = 0;
  bool closed = true;
  /// The roles in a static or kinematic body, whose vessels and open surfaces are thin sheets. It is empty for a mesh
  /// from an older file, which is the same in any body.
  std::vector<shapes::Role> fixed_roles;
  /// Its parts may overlap, and weigh once there. Those of a mesh from an older file weigh twice.
  bool weighs_as_union = false;
  std::shared_ptr<const shapes::Paintwork> paintwork;  // null if it has no colours
  std::vector<std::string> warnings;                   // of the file that it was read from; they are not stored

  /// The last few voxelizations, so that each world made of one scene does not make its own.
  mutable std::mutex lock;
  mutable std::vector<std::pair<std::vector<double>, std::shared_ptr<const shapes::Solid>>> solids;
};

}  // namespace clatter
