// All that the host knows about each kind of shape. The functions of a Shape visit the overloads here, so a kind that
// lacks one does not compile. docs/development.md has the steps for adding a kind.
#pragma once

#include "base/described.hpp"
#include "shapes/geometry.hpp"

namespace clatter {

constexpr auto words_for(Up /*any*/) {
  return base::by_enumerator<Up, const char*>({{Up::y, "y"}, {Up::z, "z"}, {Up::x, "x"}});
}

}  // namespace clatter

// Scene files, checkpoints and the Python module all go by these keys, so no text in quotes may change.
namespace clatter::base {

CLATTER_FIELDS(Box, "Box", key("size", &T::size, ranges::length));
CLATTER_FIELDS(Sphere, "Sphere", key("radius", &T::radius, ranges::length));
CLATTER_FIELDS(Torus, "Torus", key("radius", &T::radius, ranges::length),
               key("tube_radius", &T::tube_radius, ranges::length));
CLATTER_FIELDS(Cylinder, "Cylinder", key("radius", &T::radius, ranges::length),
               key("height", &T::height, ranges::length));
CLATTER_FIELDS(Capsule, "Capsule", key("radius", &T::radius, ranges::length),
               key("height", &T::height, ranges::length_or_zero));
CLATTER_FIELDS(Clump::Ball, "Ball", key("centre", &T::centre), key("radius", &T::radius));
CLATTER_FIELDS(Clump, "Clump", key("spheres", &T::spheres));
CLATTER_FIELDS(Mesh, "Mesh", key("data", &T::data), key("scale", &T::scale, {1e-15, 1e15, ""}), key("up", &T::up),
               key("thickness", &T::thickness));
CLATTER_FIELDS(CompoundPart, "CompoundPart", key("shape", &T::shape),
               key("position", &T::position, {-ranges::length.high, ranges::length.high, " m"}),
               key("orientation", &T::orientation));

}  // namespace clatter::base

namespace clatter::shapes {

/// A primitive is given by a few lengths, which are all its keys, and is centred on its origin.
template <class Kind>
concept Primitive = !std::is_same_v<Kind, Clump> && !std::is_same_v<Kind, Mesh>;

/// Throws KeyError. A mesh that is only looked at need not be `in_metres`.
void check_shape(const Shape& shape, bool in_metres);

/// What a primitive's closed forms give.
struct Exact {
  Geometry geometry;
  std::vector<kernels::FeatureEdge>
      feature_edges{};  // none for a box or a sphere, whose contacts have closed forms too
};
/// Nothing for a clump or a mesh, which are measured by summing over their parts.
std::optional<Exact> exact_measures_of(const Shape& shape);
/// Of a primitive.
Geometry geometry_of(const Shape& shape);

enum class Facets : int {
  coarse,  // for drawing, and for placing a lattice
  fine,    // to stand in for the shape
};
/// Its surface. Nothing for a mesh, which has its own.
Triangles triangles_of(const Shape& shape, Facets facets = Facets::coarse);

}  // namespace clatter::shapes
