// What a renderer needs, written by kernels. On CUDA it can go straight into a mapped graphics buffer.
#pragma once

#include <array>
#include <bit>
#include <string>

#include "clatter/world.hpp"

namespace clatter {

/// One for each BodyId::index. It is five vec4s, as GLSL's std430 lays them out.
struct Instance {
  enum Kind : int { box, sphere, plane, none, surface };  ///< for the last, see drawn_shapes

  glm::vec3 position;  ///< of the centre of mass
  Kind kind;
  glm::vec4 orientation;  ///< of the principal axes: x, y, z, w
  glm::vec3 half;         ///< extents
  float load;             ///< the force that presses on it from above, over its own weight
  glm::vec3 cell_corner;  ///< of the grid cell that it lives in
  float cell_size;
  int is_static, touching, asleep;  ///< touching: another body, not a plane
  unsigned colour;                  ///< as GLSL's packUnorm4x8 has it; zero when none was given
};

struct Particle {
  static constexpr int loose = -2;
  static constexpr int colliding = 2;

  glm::vec3 position;
  float radius;  ///< zero for a grain that is not in the world
  int body;      ///< BodyId::index; for a grain, `loose` less the number of its group
  int on_edge;   ///< 0 or 1; or `colliding` for each surface particle of a body that collides by them
  /// Of a soft body around this grain: x, y, z, w as GLSL's packSnorm2x16 has them.
  /// A colliding particle has the bits of the two floats below here.
  unsigned rotation[2];

  /// What its normal springs carry, in newtons.
  [[nodiscard]] float force() const { return on_edge == colliding ? std::bit_cast<float>(rotation[0]) : 0; }
  /// The same over what it would carry if its body lay alone on the largest face of the box around it.
  [[nodiscard]] float load() const { return on_edge == colliding ? std::bit_cast<float>(rotation[1]) : 0; }
};

/// A BodyState in floats, one for each BodyId::index. That of a removed body is all zeros.
struct StateRow {
  glm::vec3 position;
  glm::vec4 orientation;  ///< w, x, y, z
  glm::vec3 velocity, angular_velocity, contact_force;
};

/// A corner of a triangle, in the frame of the Instance. A soft body's lies at the weighted mean of four grains,
/// counted from DrawnShape::first_grain, plus `position` turned by their rotations.
struct Vertex {
  glm::vec4 position, normal;
  glm::ivec4 grains;
  glm::vec4 weights;
};

/// The colours and textures that a mesh file gave a shape's triangles.
struct Paint {
  /// The triangles that have one texture, or none.
  struct Coat {
    std::shared_ptr<const std::string> image;  ///< the bytes of a PNG or JPEG file, or null
    std::vector<unsigned> corners;             ///< three to a triangle
  };
  /// One for each Vertex. The colour multiplies the texture.
  struct Corner {
    std::array<float, 2> uv;  ///< from the image's top left corner; it repeats
    unsigned colour;          ///< sRGB, as GLSL's packUnorm4x8 has it
  };
  std::vector<Corner> corners;
  std::vector<Coat> coats;
};

/// The triangles of a shape, and the bodies that have it.
struct DrawnShape {
  std::shared_ptr<const std::vector<Vertex>>
      vertices;                          ///< three to a triangle; the same pointer for as long as the shape lasts
  bool sheet;                            ///< it is seen from both sides
  std::vector<int> bodies;               ///< BodyId::index
  int first_grain;                       ///< of a soft body, else -1
  std::shared_ptr<const Paint> paint{};  ///< null if it has none; it lasts as `vertices` does
};

[[nodiscard]] std::vector<DrawnShape> drawn_shapes(const World& world);

/// Where the caller's array is. `device` is the world's: GPU memory on CUDA, and otherwise the same as `host`.
enum class Memory : int { host, device };

[[nodiscard]] std::size_t instance_count(const World& world);
/// Of a body that collides by particles, those on its surface. Of others, those that fill it and those on its edges.
[[nodiscard]] std::size_t particle_count(const World& world);
/// With those of soft bodies, those that sinks have taken, and the empty places of emitters.
[[nodiscard]] std::size_t grain_count(const World& world);

// Positions are relative to `origin`, so that floats serve far from the world's own. What does not fit is left out.
// The array is complete when the call returns.
void write_instances(const World& world, const Vec3& origin, std::span<Instance> instances, Memory memory);
void write_states(const World& world, const Vec3& origin, std::span<StateRow> rows, Memory memory);
void write_particles(const World& world, const Vec3& origin, std::span<Particle> particles, Memory memory);
void write_grains(const World& world, const Vec3& origin, std::span<Particle> grains, Memory memory);

}  // namespace clatter
