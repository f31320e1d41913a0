// A shape made ready for the kernels: its measures, its particles, and the trees that its field is searched by.
#pragma once

#include <mutex>

#include "clatter/drawing.hpp"
#include "shapes/kinds.hpp"
#include "shapes/repair.hpp"

namespace clatter::shapes {

using Vertices = std::shared_ptr<const std::vector<Vertex>>;

/// Where the body's frame lies in the shape's own.
enum class Frame : int {
  principal,
  centred,  // at the centre of mass, with the shape's axes: for an inertia that the user gives
  own,      // for a collider, which is already in its body's frame
  given,    // at the request's centre and axes. A primitive becomes a clump or a mesh, since it need not lie there
};

/// All in the body's frame.
struct Solid {
  Geometry geometry{};
  Triangles surface;
  std::vector<Role> roles;
  double area = 0;
  double sheet_thickness = 0;  // zero when it has no sheets
  double spacing = 0;
  double wall = 0;  // its mean thickness

  std::vector<kernels::FeatureEdge> feature_edges;
  std::vector<kernels::Triangle> triangles;
  std::vector<kernels::BvhNode> edge_nodes, triangle_nodes;
  std::vector<glm::vec3> lattice;  // one particle in each cell that the surface passes through, over the half extents
  double lattice_spacing = 0;

  [[nodiscard]] kernels::ShapeView view() const {
    return {geometry.kind,     geometry.half,    feature_edges.data(),
            edge_nodes.data(), triangles.data(), triangle_nodes.data()};
  }
  /// Made when they are first asked for.
  [[nodiscard]] Vertices vertices() const;
  /// Of those vertices; null if the shape has none.
  [[nodiscard]] std::shared_ptr<const Paint> paint() const;
  /// The same for any triangles of its surface.
  [[nodiscard]] std::shared_ptr<const Paint> paint_at(std::vector<Vec3> corners) const;
  std::shared_ptr<const Paintwork> paintwork;
  glm::dmat3 placement{1};  // of the mesh that it was made of

  /// Likewise by probes_of: for a static body, and for one that moves.
  mutable std::array<std::once_flag, 2> probed;
  mutable std::array<std::shared_ptr<const struct Probes>, 2> probes;

 private:
  mutable std::once_flag drawn_, painted_;
  mutable std::shared_ptr<const Paint> paint_;
  mutable Vertices vertices_;
};

struct SolidRequest {
  std::optional<double> spacing{};
  Frame frame = Frame::principal;
  bool moves = true;
  bool fixed = false;  // static or kinematic
  Vec3 centre{0};
  Quat axes{1, 0, 0, 0};

  /// Whether kernels voxelize the shape, so that it needs no Solid.
  [[nodiscard]] bool is_regular(const Shape& shape) const { return shapes::is_regular(shape) && frame != Frame::given; }

  /// Equal for requests that give the same solid, if the shapes are not different meshes.
  [[nodiscard]] std::vector<double> key_for(const Shape& shape) const;
};

/// Throws KeyError if it would need more than `room` particles.
std::shared_ptr<const Solid> solid_of(const Shape& shape, const SolidRequest& request, long long room);
[[noreturn]] void refuse_particles();

/// Null unless it is a mesh that has paint.
const Paintwork* paintwork_of(const Shape& shape);
/// Takes a mesh's data to the shape's own frame.
glm::dmat3 placement_of(const Mesh& mesh);

// The steps of solid_of that place particles.
void place_feature_edges(Solid& solid);
void place_lattice(Solid& solid);

/// Normals are smooth except across creases.
std::vector<Vertex> shaded(const Triangles& surface);

}  // namespace clatter::shapes
