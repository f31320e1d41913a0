// Meshes made in code.
#pragma once

#include "tests/support.hpp"

namespace clatter::test {

/// Facing outwards, two triangles to a face: -z, +z, -y, +y, -x, +x.
Triangles box_mesh(const Vec3& size, const Vec3& centre = Vec3(0));
Triangles joined(Triangles one, const Triangles& other);
Triangles inverted(Triangles mesh);
/// A square in the plane y = 0, of cells x cells quads.
Triangles sheet_mesh(double side, int cells = 1);
/// A round cup that stands on y = 0.
Mesh cup(double radius, double height, double wall);

Mesh mesh_of(const Triangles& triangles);
BodyDef shaped(const std::string& name, const Shape& shape, const Vec3& position);
/// One of every kind, each about 4 cm across.
std::vector<Shape> every_shape();
/// Bodies of every shape, a soft one and grains, thrown into a bin.
Scene medley(int seed);

}  // namespace clatter::test
