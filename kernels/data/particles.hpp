// The particle contact model's records: a shape's surface particles, and the lists of those that are near another body.
#pragma once

#include "kernels/core/portable.hpp"
#include "kernels/data/probes.hpp"

namespace clatter::kernels {

/// A sphere that touches its shape's surface from inside. Its centre is anchor - radius x outward.
struct SurfaceParticle {
  vec3 anchor;
  float radius;
  vec3 outward;
  float area;  // its share of the surface, in cells of the lattice
  vec3 span;   // a slider moves along its edge by up to this much each way; zero for the others
};

/// A surface keeps its particles in this order.
enum Layer : int {
  corner_layer,
  face_layer,    // with those that are fixed along the edges
  slider_layer,  // one between each two neighbours on a sharp edge
  layer_count,
};

/// The particles of one layer whose anchors lie in one cell of the surface's grid, and the box around them.
struct SurfaceCluster {
  vec3 centre, half;
  int first, count;
};

/// A shape's particles, in a uniform grid of clusters that is fixed in the body. Boxes of nearly the same size share
/// one, and each stretches the anchors to its own half extents.
struct ParticleSurface {
  vec3 half;  // that it was made for
  ivec3 cells;
  float spacing;
  float wall;   // the shape's thickness
  float reach;  // no particle extends further from its anchor
  int first_particle, fixed_count;
  int first_cluster;
  int first_cell;  // by layer, z, y and x: the cell's cluster, or -1
};

/// A particle in a list, as a record. The substep loop has the same in tiles.
struct ListedParticle {
  vec3 centre;  // from the list's origin, in the owner's axes
  float radius, area;
  float claim;  // its area times its leverage: what it can add to the list's stiffest mode
  float depth, rest_offset;
  vec3 normal, stretch;  // in the field's axes
  vec3 span;
  float slide;  // from -1 to 1 along the span
  int id;       // its place among its surface's particles. Lists ascend by it
};

/// The particles of one body, the owner, that lie within the pair's skin of the other's distance field.
/// A pair has two lists. The first has any of one body's particles, and the second the other's corners.
struct ParticleList {
  int count, fixed_count;  // sliders come last
  int first_tile;          // threads take places as they come, so no result may depend on it
  int active, misaligned;  // as in Patch
  int flat;                // 1 when all that they can meet is one face, with `normal`: of a plane, or of a flush box

  vec3 origin;             // the mean of the anchors by area, or of some probes, in the owner's frame
  vec3 squares, products;  // their covariance: xx, yy, zz and yz, zx, xy. Probes have none
  float reach;             // of the centres from the origin
  float points;            // of a patch, that it is as stiff as
  float area;              // of them all: the most that they can claim. Probes have no such limit
  vec3 normal;             // the mean of the nearest ones', in the field's axes
  vec3 flush_axis;  // of two boxes that lie flush: the owner's face normal over the tilt that ends that. Else zero

  float stiffness;  // of the whole list (N/m)
  float claimed;    // the area that shares it: the most that has lately been claimed

  float depth;                       // of the deepest
  float compression;                 // these three as of the last frame's end: the most of any spring,
  float load;                        // the sum of the springs' forces (N),
  int loaded;                        // and how many carry one
  vec3 ground_force, ground_torque;  // as in Patch

  // The rest is for probes, whose first_tile is one of their own pool.
  vec3 base;               // the point of the field's frame that they remember their places from
  vec3 roll;               // the rolling spring, in the field's axes
  float odometer, turned;  // as ListTile has them, when the origin was at `place` and the owner had `orientation`
  vec3 place;
  quat orientation;
  float buried;        // how deep the deepest new one lies, until the pair has been refreshed
  float rolling_rate;  // its net turn in the last collision step, over the time (rad/s)
  float agreement;     // the length of the mean of the nearest ones' normals: less than 1 in a wedge
};

}  // namespace clatter::kernels
