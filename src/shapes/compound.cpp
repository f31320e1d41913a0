#include "shapes/compound.hpp"

#include <fmt/format.h>

#include "clatter/limits.hpp"
#include "shapes/paint.hpp"
#include "shapes/solid.hpp"

namespace clatter {
namespace shapes {
namespace {

bool is_of_spheres(const CompoundPart& part) {
  return std::holds_alternative<Sphere>(part.shape) || std::holds_alternative<Clump>(part.shape);
}

Mesh as_mesh(const Shape& shape) {
  const auto* mesh = std::get_if<Mesh>(&shape);
  return mesh != nullptr ? *mesh : Mesh{MeshData(triangles_of(shape, Facets::fine))};
}

Clump clump_of(const std::vector<CompoundPart>& parts) {
  Clump all;
  for (const CompoundPart& part : parts) {
    const Clump own = std::get<Clump>(as_clump_or_mesh(part.shape));
    for (const Clump::Ball& ball : own.spheres)
      all.spheres.push_back(
          {part.position + kernels::rotate(kernels::normalized(part.orientation), ball.centre), ball.radius});
    if (all.spheres.size() > limits::clump_spheres)
      throw base::KeyError("parts",
                           fmt::format("they have over {} spheres together; use fewer", limits::clump_spheres));
  }
  return all;
}

/// Lays repaired meshes side by side. They are not welded again, so each keeps its own inside.
class Assembly {
 public:
  explicit Assembly(bool painted) : paintwork_(painted ? std::make_shared<Paintwork>() : nullptr) {}

  void add(const CompoundPart& part) {
    const Mesh mesh = as_mesh(part.shape);
    const MeshData::Repaired& data = *repaired_of(mesh.data);
    if (all_->roles.size() + data.roles.size() > limits::triangles)
      throw base::KeyError("shape",
                           fmt::format("it takes the compound over the limit of {} triangles", limits::triangles));
    const bool opens = mesh.thickness && data.open_parts > 0;
    take_thickness(mesh.thickness);

    const auto first = static_cast<int>(all_->mesh.vertices.size());
    const glm::dmat3 placement = glm::mat3_cast(kernels::normalized(part.orientation)) * placement_of(mesh);
    for (const Vec3& vertex : data.mesh.vertices) all_->mesh.vertices.push_back(part.position + placement * vertex);
    for (std::size_t i = 0; i < data.roles.size(); ++i) {
      if (opens && data.roles[i] == Role::cap) continue;
      const auto [a, b, c] = data.mesh.corners[i];
      all_->mesh.corners.push_back({first + a, first + b, first + c});
      all_->roles.push_back(settled(data.roles[i], opens));
      all_->fixed_roles.push_back(settled((data.fixed_roles.empty() ? data.roles : data.fixed_roles)[i], opens));
    }
    if (paintwork_) paintwork_->add(data.mesh, data.paintwork.get(), placement, part.position);
    all_->triangles += data.triangles;
    all_->parts += data.parts;
    all_->holes += opens ? 0 : data.holes;
    all_->sheets += data.sheets + (opens ? data.open_parts : 0);
    all_->closed = all_->closed && data.closed;
  }

  Mesh finished() && {
    all_->extent = extent_of(all_->mesh);
    all_->paintwork = paintwork_;
    all_->weighs_as_union = all_->parts - all_->sheets > 1;
    return {.data = MeshData(std::move(all_)), .thickness = thickness_};
  }

 private:
  /// Each part's own thickness says whether its open surfaces are sheets, and that of the whole must not.
  static Role settled(Role role, bool opens) {
    if (role == Role::open) return opens ? Role::sheet : Role::closed;
    return role == Role::cap ? Role::closed : role;
  }

  void take_thickness(std::optional<double> thickness) {
    if (thickness && thickness_ && thickness != thickness_)
      throw base::KeyError("thickness",
                           fmt::format("the sheets of a compound share one; give {:g} here too", *thickness_));
    if (thickness) thickness_ = thickness;
  }

  std::shared_ptr<MeshData::Repaired> all_ = std::make_shared<MeshData::Repaired>();
  std::optional<double> thickness_;
  std::shared_ptr<Paintwork> paintwork_;
};

}  // namespace

void check_part(const CompoundPart& part) {
  check_shape(part.shape, true);
  base::check_fields(part);
  base::check_rotation(part.orientation);
}

Shape as_clump_or_mesh(const Shape& shape) {
  if (const auto* sphere = std::get_if<Sphere>(&shape)) return Clump{{{Vec3(0), sphere->radius}}};
  return std::holds_alternative<Clump>(shape) ? shape : as_mesh(shape);
}

}  // namespace shapes

Shape compound(const std::vector<CompoundPart>& parts) {
  if (parts.empty() || parts.size() > limits::compound_parts)
    throw base::KeyError("parts", fmt::format("give from 1 to {} shapes", limits::compound_parts));
  const bool spheres = std::ranges::all_of(parts, shapes::is_of_spheres);
  shapes::Assembly assembly(
      std::ranges::any_of(parts, [](const CompoundPart& part) { return shapes::paintwork_of(part.shape) != nullptr; }));
  for (std::size_t i = 0; i < parts.size(); ++i) {
    base::under([&] { return fmt::format("parts.{}", i); },
                [&] {
                  shapes::check_part(parts[i]);
                  if (!spheres) assembly.add(parts[i]);
                });
  }
  return spheres ? Shape(shapes::clump_of(parts)) : std::move(assembly).finished();
}

}  // namespace clatter
