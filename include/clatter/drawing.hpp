// What a renderer needs, written by kernels. On CUDA it can go straight into a mapped graphics buffer.
#pragma once

#include "clatter/world.hpp"

namespace clatter {

/// One for each BodyId::index. It is five vec4s, as GLSL's std430 lays them out.
struct Instance {
  enum Kind : int { box, sphere, plane, none };

  glm::vec3 position;
  Kind kind;
  glm::vec4 orientation;  ///< x, y, z, w
  glm::vec3 half;         ///< extents
  float load;             ///< the force that presses on it from above, over its own weight
  glm::vec3 cell_corner;  ///< of the grid cell that it lives in
  float cell_size;
  int is_static, touching, asleep, unused;  ///< touching: another body, not a plane
};

struct Particle {
  glm::vec3 position;
  float radius;
  int body;  ///< BodyId::index
  int on_edge;
  int unused[2];
};

/// Where the caller's array is. `device` is the world's: GPU memory on CUDA, and otherwise the same as `host`.
enum class Memory : int { host, device };

[[nodiscard]] std::size_t instance_count(const World& world);
/// Those that fill the bodies, and those on their edges.
[[nodiscard]] std::size_t particle_count(const World& world);

// Positions are relative to `origin`, so that floats serve far from the world's own. What does not fit is left out.
// The array is complete when the call returns.
void write_instances(const World& world, const Vec3& origin, std::span<Instance> instances, Memory memory);
void write_particles(const World& world, const Vec3& origin, std::span<Particle> particles, Memory memory);

}  // namespace clatter
