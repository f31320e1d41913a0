// The particles of shapes other than boxes, and of a box or a ball that meets one. They are called probes: each looks
// at the other body's distance field, and remembers what it saw.
#pragma once

#include "kernels/core/math.hpp"
#include "kernels/data/shape_kinds.hpp"

namespace clatter::kernels {

enum class ProbeKind : int {
  point,   // a corner, or a vertex that stands proud
  face,    // spreads the pressure over a face. It is never the first to touch
  ball,    // a whole sphere, which can touch a hollow in several places
  slider,  // moves along its piece of an edge to where the other body is nearest
  arc,     // the same on a circle about the y axis. One Probe stands for all the arcs of its circle
  shaft,   // the same on a cylinder's axis. It touches only with the cylinder's side
};

/// A probe is listed this many times at most: once for each arc of a circle, or for each place that a ball touches.
inline constexpr int probe_parts = 8;

constexpr int parts_of(ProbeKind kind, ShapeKind field) {
  if (kind == ProbeKind::arc) return probe_parts;
  return kind == ProbeKind::ball ? traits_of(field).most_planes : 1;
}

/// A sphere that touches its shape's surface from inside. Its centre is anchor - radius x outward, and its radius
/// follows the pair's slop up to `radius`. Where `outward` is zero it always has that radius.
struct Probe {
  vec3 anchor;
  float radius;
  vec3 outward;
  float area;  // its share of the surface, in cells
  vec3 span;   // how far it slides each way
  ProbeKind kind;
  vec3 outward_span;  // how `outward` changes over that
};

/// A cube of a sampled field has this many cells along each side.
inline constexpr int brick_cells = 4;
inline constexpr int brick_side = brick_cells + 1;

/// Signed distances at the corners of cells near a mesh's surface.
struct Brick {
  Key trusted;  // a bit for each cell in which interpolation is within the tolerance
  float distances[brick_side * brick_side * brick_side];
  float unused;
};

/// A place in the coarse grid of a sampled field.
struct alignas(16) BrickSite {
  vec3 normal;     // of a plane that the whole mesh lies behind: that of its hull, where the site is nearest
  float offset;    // of that plane from the origin
  int brick;       // or no_index, away from the surface
  float distance;  // from its middle to the surface; negative inside
};

/// A mesh's distance field, sampled in a narrow band. A mesh of few triangles has none, and `cell` is zero.
struct SampledField {
  vec3 low;
  float cell, per_cell;
  vec3 last_cell;
  ivec3 sites;
  float tolerance;
  int first_site, first_brick;
};

/// A box round some of a shape's probes. Node n has the children from 4 n + 4 on, and the first four have no parent.
struct ProbeNode {
  vec3 middle, half;  // negative if it is empty
};
inline constexpr int node_children = 4;
inline constexpr int leaf_probes = 8;

/// A shape's probes, in a tree of boxes. All boxes share one set, which each scales by its half extents.
struct ProbeSet {
  int first_probe, probe_count;
  int first_node, first_leaf;  // the latter counts from the former
  float wall;                  // the shape's mean thickness
  int one_sided;  // 1 for a sheet with no thickness. Its probes stand out behind it, and must not touch there
  SampledField field;
};

}  // namespace clatter::kernels
