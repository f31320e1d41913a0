// The shapes that a body can have. Those with an axis have it along y.
#pragma once

#include <array>
#include <filesystem>
#include <glm/gtc/quaternion.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace clatter {

using Vec3 = glm::dvec3;
using Quat = glm::dquat;  ///< constructed as (w, x, y, z)

struct Box {
  Vec3 size{};  ///< full lengths
};

struct Sphere {
  double radius = 0;
};

struct Torus {
  double radius = 0;  ///< to the middle of the tube
  double tube_radius = 0;
};

struct Cylinder {
  double radius = 0, height = 0;
};

struct Capsule {
  double radius = 0;
  double height = 0;  ///< between the centres of its round ends
};

/// Spheres that move as one. Where they overlap, the mass counts once.
struct Clump {
  struct Ball {
    Vec3 centre{0};
    double radius = 0;
  };
  std::vector<Ball> spheres{};
};

struct Triangles {
  std::vector<Vec3> vertices{};
  std::vector<std::array<int, 3>> corners{};
};

/// Triangles as people have them: with holes, seams, mixed winding or several parts. Copies are cheap.
class MeshData {
 public:
  MeshData() = default;
  /// Welds the triangles, and works out their inside. Throws InputError if they hold no surface.
  explicit MeshData(const Triangles& triangles);

  struct Repaired;  ///< not part of the API
  explicit MeshData(std::shared_ptr<const Repaired> repaired) : repaired_(std::move(repaired)) {}

 private:
  friend const Repaired* repaired_of(const MeshData& data) { return data.repaired_.get(); }
  std::shared_ptr<const Repaired> repaired_;
};

enum class Up : int { y, z, x };

struct Mesh {
  MeshData data{};
  double scale = 1;  ///< metres per unit of the data
  Up up = Up::y;     ///< the axis of the data that is turned to point along y
  /// Of an open sheet, in metres; by default 1% of the mesh's length, or next to nothing in a static or kinematic body.
  /// When it is given, every open part is a sheet.
  std::optional<double> thickness{};
};

using Shape = std::variant<Box, Sphere, Torus, Cylinder, Capsule, Clump, Mesh>;

/// Goes by the extension.
[[nodiscard]] bool is_mesh_file(const std::filesystem::path& file);
/// Reads OBJ, STL, PLY, glTF or GLB, with its colours and textures. Throws InputError, naming the file and the cause.
[[nodiscard]] MeshData load_mesh(const std::filesystem::path& file);
/// Why any of those were left out, each with its remedy. That is no reason to refuse a shape.
[[nodiscard]] std::vector<std::string> warnings_of(const MeshData& mesh);
/// The corners of such a file's faces, or all its vertices if it is a cloud of points.
[[nodiscard]] std::vector<Vec3> load_points(const std::filesystem::path& file);

/// A regular one, with its centre at the origin and a corner straight up.
[[nodiscard]] Mesh tetrahedron(double edge);
/// Its corners lie on the sphere. `triangles` is even, and at least 4.
[[nodiscard]] Mesh tessellated_sphere(double radius, int triangles);
/// Turns a line of (radius, y) points about the y axis. One that ends on the axis at both ends, or where it began,
/// makes a solid.
[[nodiscard]] Mesh lathe(const std::vector<glm::dvec2>& profile);

/// The smallest convex solid that holds the points. They must not all lie in one plane.
[[nodiscard]] Mesh hull(const std::vector<Vec3>& points);

struct CompoundPart {
  Shape shape{};
  Vec3 position{0};              ///< of its origin, in the compound's frame
  Quat orientation{1, 0, 0, 0};  ///< need not be of unit length
};

/// Shapes that move as one. Where they overlap, the mass counts once. Spheres and clumps alone make a Clump; anything
/// else makes a Mesh, in which round parts have 64 facets to a turn.
[[nodiscard]] Shape compound(const std::vector<CompoundPart>& parts);

/// A spur gear with involute teeth at 20 degrees, one of which points along +x. Its pitch diameter is module x teeth.
/// `bore` is a diameter. Each tooth is thinner by `backlash` at the pitch circle; by default by a 20th of the module.
[[nodiscard]] Mesh gear(double module, int teeth, double width, double bore = 0, std::optional<double> backlash = {});
/// Its right-hand ISO metric thread runs from y = 0 up to `length`, and its hexagonal head lies below.
/// The thread's radius is smaller by `clearance`; by default by a 32nd of the pitch.
[[nodiscard]] Mesh bolt(double diameter, double pitch, double length, std::optional<double> clearance = {});
/// It is centred on its origin, and fits a bolt that is turned as it is at any whole number of pitches along that.
/// The thread's radius is larger by `clearance`.
[[nodiscard]] Mesh nut(double diameter, double pitch, double length, std::optional<double> clearance = {});

/// What the voxelizer makes of a shape, in the shape's own frame and at unit density.
struct Inspection {
  Vec3 low, high;
  double volume;
  Vec3 centroid;
  Vec3 principal_moments;  ///< ascending
  double spacing;
  int particles;
  double largest_gap;  ///< from a point of the surface to the nearest particle

  // For a mesh.
  int triangles, parts;
  bool closed;  ///< as it came, once its seams are welded
  int holes;    ///< that were capped
  int sheets;   ///< parts with no inside, which became shells
  double thickness;
};

[[nodiscard]] Inspection inspect(const Shape& shape, std::optional<double> spacing = {});

/// The box around the shape in its own frame: the low corner, and the high one.
[[nodiscard]] std::array<Vec3, 2> bounds_of(const Shape& shape);
[[nodiscard]] Shape scaled(const Shape& shape, double factor);

}  // namespace clatter
