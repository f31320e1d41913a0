// The records that describe shapes. Bodies of one shape share them.
#pragma once

#include "kernels/data/shape_kinds.hpp"

namespace clatter::kernels {

/// The particles of a shape, in coordinates from -1 to 1 that each body scales by its half extents.
struct Voxelization {
  ShapeKind kind;
  ivec3 cells;
  int first_lattice, lattice_count;  // particles that fill the volume and carry the mass
  int first_edge, edge_count;        // particles of radius zero along sharp edges
  int first_cluster, cluster_count;
  Key spread[3];  // sum of (coordinate x cells)^2 over the lattice

  // Shapes that are not simple are prepared on the host, at their true size. Their lattice covers the surface alone.
  int first_feature_edge, feature_edge_count, first_edge_node;
  int first_triangle, first_triangle_node;
  float spacing, most_inset;
  float drawn_radius;
  vec3 mean;       // of the lattice
  mat3 whitening;  // takes the lattice, less its mean, to second moments of 1
};

/// A line of contact particles. They are placed along it as they are needed, and between two of them if that is
/// where the other body is nearest.
struct FeatureEdge {
  enum Kind : int {
    line,    // with equal ends, a single particle
    edge,    // a line whose ends are other feature edges
    circle,  // about the y axis, through ends[0]
    shaft,   // a cylinder's axis, whose ends are not round
  };
  vec3 ends[2];
  vec3 outward[2];  // a particle of radius r at end - r x outward touches the faces there from inside
  float radius;     // where `outward` is zero
  Kind kind;
};

/// A triangle of a solid, anticlockwise from outside; or of a shell, which reaches `rounding` to both sides.
struct Triangle {
  vec3 a, b, c;
  float rounding;
  vec3 normal;
};

/// A node of a tree of boxes. A leaf holds `count` feature edges or triangles, from `first` on. Any other node has a
/// count of zero, and its two children start at `first`, which is odd. Every level but the last is full, so such a
/// node number n has the parent (n - 1) / 2.
struct BvhNode {
  vec3 low;
  int first;
  vec3 high;
  int count;
};

/// A run of neighbouring particles on one edge. It shares its last particle with the next run.
struct Cluster {
  vec3 centre;
  vec3 span;  // from the centre to the last particle
  int first, count;
  int edge;
  unsigned faces;  // bit 2 x axis + (1 if positive) for the two faces that meet at the edge
};

}  // namespace clatter::kernels
