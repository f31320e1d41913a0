#include "shapes/solid.hpp"

#include <fmt/format.h>

#include "base/checks.hpp"
#include "clatter/limits.hpp"
#include "shapes/compound.hpp"
#include "shapes/overlap.hpp"
#include "shapes/paint.hpp"
#include "shapes/tolerances.hpp"

namespace clatter::shapes {
namespace {

using kernels::FeatureEdge;
using kernels::ShapeKind;

/// A sheet with no thickness given has this share of its mesh's length. By trial.
constexpr double sheet_share = 0.01;
/// The same in a fixed body, which carries things where it is drawn. Derived: some tens of a float's rounding.
constexpr double fixed_sheet_share = 2e-6;

/// Whether being fixed makes another solid of it.
bool differs_if_fixed(const Shape& shape) {
  const auto* mesh = std::get_if<Mesh>(&shape);
  if (mesh == nullptr) return false;
  const std::vector<Role>& roles = repaired_of(mesh->data)->fixed_roles;
  return std::ranges::find(roles, Role::sheet) != roles.end();
}

/// Returns the thickness that its sheets are weighed with. A fixed body's mass only scales the forces on it that are
/// summed, so it is kept that of a real sheet.
double take_mesh(const Mesh& mesh, bool fixed, Solid& solid) {
  const MeshData::Repaired& data = *repaired_of(mesh.data);
  const bool thin = fixed && !data.fixed_roles.empty();
  const std::vector<Role>& roles = thin ? data.fixed_roles : data.roles;
  const glm::dmat3 placement = placement_of(mesh);
  solid.placement = placement;
  solid.paintwork = data.paintwork;
  for (const Vec3& vertex : data.mesh.vertices) solid.surface.vertices.push_back(placement * vertex);
  for (std::size_t i = 0; i < roles.size(); ++i) {
    if (roles[i] == Role::absent || (mesh.thickness && roles[i] == Role::cap)) continue;
    solid.surface.corners.push_back(data.mesh.corners[i]);
    solid.roles.push_back(mesh.thickness && roles[i] == Role::open ? Role::sheet : roles[i]);
  }
  if (std::ranges::count(solid.roles, Role::sheet) == 0) return 0;
  const double length = kernels::largest(data.extent.size()) * mesh.scale;
  solid.sheet_thickness = mesh.thickness.value_or(length * (thin ? fixed_sheet_share : sheet_share));
  return mesh.thickness.value_or(length * sheet_share);
}

Moments moments_of(const Mesh& mesh, const Solid& solid, const Vec3& origin, double sheet_thickness) {
  Triangles closed{solid.surface.vertices, {}};
  for (Vec3& vertex : closed.vertices) vertex -= origin;
  Moments sheets;
  Moments solids;
  for (std::size_t i = 0; i < solid.roles.size(); ++i) {
    const auto corner = [&](int k) { return closed.vertices[solid.surface.corners[i].at(k)]; };
    if (solid.roles[i] == Role::sheet) {
      sheets.add_plate(corner(0), corner(1), corner(2), sheet_thickness);
    } else if (solid.roles[i] != Role::buried) {
      solids.add_cone(corner(0), corner(1), corner(2));
      closed.corners.push_back(solid.surface.corners[i]);
    }
  }
  if (repaired_of(mesh.data)->weighs_as_union) solids = union_of(closed, solids);
  solids.add(sheets, 1);
  return solids;
}

/// Sums about a point of the shape, so that one far from its origin loses no digits.
void weigh(const Shape& shape, const SolidRequest& request, double sheet_thickness, Solid& solid) {
  const Vec3 origin = solid.surface.vertices[solid.surface.corners[0][0]];
  const auto* clump = std::get_if<Clump>(&shape);
  Moments moments;
  if (clump != nullptr) moments.add_clump(*clump, origin);
  if (clump == nullptr) moments = moments_of(std::get<Mesh>(shape), solid, origin, sheet_thickness);
  Geometry& geometry = solid.geometry;
  geometry.kind = clump != nullptr ? ShapeKind::clump : ShapeKind::mesh;
  geometry.volume = moments.volume;
  if (request.frame != Frame::own)
    geometry.centre = request.frame == Frame::given ? request.centre : origin + moments.centre();
  if (request.frame == Frame::given) geometry.axes = request.axes;
  if (request.frame == Frame::principal) geometry.axes = principal_axes(moments.inertia());
  geometry.inertia = moments_about(moments.inertia(), geometry.axes);
  if (!(moments.volume > 0 && kernels::smallest(geometry.inertia) > 0))
    throw base::KeyError(
        "shape", "its surface passes through itself so that it encloses nothing; repair it, or export it again");
}

void move_to_body_frame(const Shape& shape, Solid& solid) {
  Geometry& geometry = solid.geometry;
  const glm::dmat3 axes = glm::mat3_cast(geometry.axes);
  const auto include = [&](const Vec3& point, double radius) {
    geometry.half = glm::max(geometry.half, glm::abs(point) + radius);
    geometry.radius = std::max(geometry.radius, glm::length(point) + radius);
  };
  for (Vec3& vertex : solid.surface.vertices) vertex = (vertex - geometry.centre) * axes;
  if (const auto* clump = std::get_if<Clump>(&shape)) {
    for (const Clump::Ball& ball : clump->spheres) {
      const Vec3 centre = (ball.centre - geometry.centre) * axes;
      include(centre, ball.radius);
      solid.feature_edges.push_back(
          {{centre, centre}, {Vec3(0), Vec3(0)}, static_cast<float>(ball.radius), FeatureEdge::line});
      geometry.thickness = std::max(geometry.thickness, 2 * ball.radius);
    }
    return;
  }
  for (std::size_t i = 0; i < solid.roles.size(); ++i) {
    const auto corner = [&](int k) { return solid.surface.vertices[solid.surface.corners[i].at(k)]; };
    const double rounding = solid.roles[i] == Role::sheet ? solid.sheet_thickness / 2 : 0;
    for (int k = 0; k < 3; ++k) include(corner(k), rounding);
    const Vec3 normal = normal_of(solid.surface.vertices, solid.surface.corners[i]);
    const double longest = std::max({glm::distance(corner(0), corner(1)), glm::distance(corner(1), corner(2)),
                                     glm::distance(corner(2), corner(0))});
    if (glm::length(normal) > sliver_share * longest * longest)
      solid.triangles.push_back(
          {corner(0), corner(1), corner(2), static_cast<float>(rounding), glm::normalize(normal)});
  }
  if (solid.triangles.empty()) throw base::KeyError("shape", "all its triangles are slivers; use a capsule for a wire");
  solid.triangle_nodes = tree_over(solid.triangles);
  geometry.thickness =
      std::min(6 * geometry.volume / solid.area, 2 * kernels::smallest(geometry.half));  // a cube's side
}

Extent box_around(const FeatureEdge& feature) {
  Extent box;
  for (const glm::vec3& end : feature.ends) {
    box.include(end + (feature.kind == FeatureEdge::circle ? glm::vec3(0, 0, end.x) : glm::vec3(0)), feature.radius);
    if (feature.kind == FeatureEdge::circle) box.include({-end.x, end.y, -end.x}, feature.radius);
  }
  return box;
}

/// A mesh of few triangles has its edges tested, which is exact at any spacing.
double default_spacing(const Solid& solid) {
  const double length = kernels::largest(extent_of(solid.surface).size());
  if (solid.geometry.kind != ShapeKind::mesh)
    return std::max(solid.geometry.thickness / 2, length / most_default_cells);
  return length / std::clamp(std::floor(std::sqrt(static_cast<double>(solid.roles.size()))), least_mesh_cells,
                             most_default_cells);
}

void add_to_key(std::vector<double>& key, double number) { key.push_back(number); }
void add_to_key(std::vector<double>& key, const Vec3& v) { key.insert(key.end(), {v.x, v.y, v.z}); }
void add_to_key(std::vector<double>& key, const Mesh& mesh) {
  key.insert(key.end(), {mesh.scale, static_cast<double>(mesh.up), mesh.thickness.value_or(0)});
}
void add_to_key(std::vector<double>& key, const Clump& clump) {
  for (const Clump::Ball& ball : clump.spheres)
    key.insert(key.end(), {ball.centre.x, ball.centre.y, ball.centre.z, ball.radius});
}
void add_to_key(std::vector<double>& key, const Primitive auto& shape) {
  base::for_fields(shape, [&](const auto& /*field*/, const auto& length) { add_to_key(key, length); });
}

std::shared_ptr<Solid> build(const Shape& shape, const SolidRequest& request, long long room) {
  auto solid = std::make_shared<Solid>();
  const auto* mesh = std::get_if<Mesh>(&shape);
  double weighed_thickness = 0;
  if (mesh != nullptr) {
    weighed_thickness = take_mesh(*mesh, request.fixed, *solid);
  } else {
    solid->surface = triangles_of(shape);
    solid->roles.assign(solid->surface.corners.size(), Role::closed);
  }
  for (std::size_t i = 0; i < solid->roles.size(); ++i)
    solid->area += glm::length(normal_of(solid->surface.vertices, solid->surface.corners[i])) /
                   (solid->roles[i] == Role::sheet ? 1 : 2);
  if (std::optional<Exact> exact = exact_measures_of(shape)) {
    solid->geometry = exact->geometry;
    solid->feature_edges = std::move(exact->feature_edges);
  } else {
    weigh(shape, request, weighed_thickness, *solid);
    move_to_body_frame(shape, *solid);
  }
  solid->wall = 2 * solid->geometry.volume / solid->area;
  solid->spacing = request.spacing.value_or(default_spacing(*solid));
  // A static body's lattice carries no mass, and is only drawn.
  const double length = 2 * kernels::largest(solid->geometry.half);
  solid->lattice_spacing = request.moves ? solid->spacing : std::max(solid->spacing, length / most_static_cells);
  if (1.5 * solid->area / kernels::square(solid->lattice_spacing) > static_cast<double>(room) ||
      length > 1e6 * solid->lattice_spacing)
    refuse_particles();

  if (mesh != nullptr) place_feature_edges(*solid);
  solid->edge_nodes = tree_over(solid->feature_edges, [](const FeatureEdge& feature) { return box_around(feature); });
  place_lattice(*solid);
  return solid;
}

}  // namespace

void refuse_particles() {
  throw base::KeyError("world.spacing",
                       fmt::format("the shapes would need more than the limit of {} particles; use a larger spacing",
                                   limits::particles));
}

glm::dmat3 placement_of(const Mesh& mesh) {
  if (mesh.up == Up::z) return glm::dmat3(1, 0, 0, 0, 0, -1, 0, 1, 0) * mesh.scale;
  return mesh.up == Up::x ? glm::dmat3(0, 1, 0, -1, 0, 0, 0, 0, 1) * mesh.scale : glm::dmat3(mesh.scale);
}

std::vector<double> SolidRequest::key_for(const Shape& shape) const {
  // With no spacing given, a static body's solid is the same as a moving one's.
  std::vector<double> key{static_cast<double>(shape.index()), spacing.value_or(0), static_cast<double>(frame),
                          moves || !spacing ? 1.0 : 0.0, fixed && differs_if_fixed(shape) ? 1.0 : 0.0};
  if (frame == Frame::given) key.insert(key.end(), {centre.x, centre.y, centre.z, axes.w, axes.x, axes.y, axes.z});
  std::visit([&](const auto& kind) { add_to_key(key, kind); }, shape);
  return key;
}

std::shared_ptr<const Solid> solid_of(const Shape& shape, const SolidRequest& request, long long room) {
  const auto* mesh = std::get_if<Mesh>(&shape);
  if (mesh == nullptr) {
    const std::shared_ptr<Solid> solid =
        build(request.frame == Frame::given ? as_clump_or_mesh(shape) : shape, request, room);
    // Facets that stand in for a primitive do not change its mass.
    if (const std::optional<Exact> exact = exact_measures_of(shape)) solid->geometry.volume = exact->geometry.volume;
    return solid;
  }
  constexpr std::size_t most_kept = 4;
  const MeshData::Repaired& data = *repaired_of(mesh->data);
  const std::vector<double> key = request.key_for(shape);
  const std::scoped_lock lock(data.lock);
  for (const auto& [known, solid] : data.solids) {
    if (known == key) return solid;
  }
  if (data.solids.size() == most_kept) data.solids.erase(data.solids.begin());
  return data.solids.emplace_back(key, build(shape, request, room)).second;
}

const Paintwork* paintwork_of(const Shape& shape) {
  const auto* mesh = std::get_if<Mesh>(&shape);
  return mesh != nullptr && repaired_of(mesh->data) != nullptr ? repaired_of(mesh->data)->paintwork.get() : nullptr;
}

std::shared_ptr<const Paint> Solid::paint_at(std::vector<Vec3> corners) const {
  const glm::dmat3 back = glm::inverse(placement);
  for (Vec3& corner : corners) corner = back * (geometry.centre + kernels::rotate(geometry.axes, corner));
  return shapes::paint_at(*paintwork, corners);
}

std::shared_ptr<const Paint> Solid::paint() const {
  if (!paintwork) return nullptr;
  std::call_once(painted_, [&] {
    std::vector<Vec3> corners;
    for (const Vertex& vertex : *vertices()) corners.emplace_back(vertex.position);
    paint_ = paint_at(std::move(corners));
  });
  return paint_;
}

Vertices Solid::vertices() const {
  std::call_once(drawn_, [&] { vertices_ = std::make_shared<const std::vector<Vertex>>(shaded(surface)); });
  return vertices_;
}

}  // namespace clatter::shapes
