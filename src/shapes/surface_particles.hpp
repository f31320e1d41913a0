// Covers a box with the particles that it collides by, and sorts them into clusters.
#pragma once

#include "kernels/data/particles.hpp"
#include "shapes/solid.hpp"

namespace clatter::shapes {

/// In the body's frame. The record's `first_` places are left for the device's owner to fill in.
struct SurfaceParticles {
  kernels::ParticleSurface record{};
  std::vector<kernels::SurfaceParticle> particles;
  std::vector<kernels::SurfaceCluster> clusters;
  std::vector<int> cells;
};

/// One particle at each point of the lattice that lies on the box's faces, edges and corners.
SurfaceParticles cover_box(const Geometry& box, const glm::ivec3& cells);

}  // namespace clatter::shapes
