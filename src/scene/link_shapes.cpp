#include "scene/link_shapes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "clatter/errors.hpp"
#include "kernels/core/math.hpp"
#include "shapes/kinds.hpp"
#include "shapes/voronoi.hpp"

namespace clatter::scene {

/// A package's files are looked for under its name and, since it may have been renamed or flattened, without it.
std::filesystem::path LinkShapes::find(std::string name) const {
  std::ranges::replace(name, '\\', '/');
  constexpr std::string_view package = "package://";
  constexpr std::string_view local = "file://";
  const std::filesystem::path folder = robot_.file.parent_path();
  if (!name.starts_with(package)) return folder / name.substr(name.starts_with(local) ? local.size() : 0);
  const std::string whole = name.substr(package.size());
  std::vector<std::filesystem::path> folders = robot_.packages;
  for (auto around = std::filesystem::absolute(robot_.file).lexically_normal(); around.has_relative_path();)
    folders.push_back(around = around.parent_path());
  for (const std::string& rest : {whole, whole.substr(whole.find('/') + 1)}) {
    for (const std::filesystem::path& one : folders) {
      if (std::error_code error; std::filesystem::is_regular_file(one / rest, error)) return one / rest;
    }
  }
  throw InputError(base::quoted(name) +
                   R"( is in no folder around the file; give its package's, as in packages = ["../src"])");
}

Mesh LinkShapes::mesh_of(const UrdfShape& part, std::vector<std::string>& doubts) {
  const std::filesystem::path file = find(part.file).lexically_normal();
  if (!files_.contains(file))
    std::ranges::copy(warnings_of(files_.emplace(file, load_mesh(file)).first->second), std::back_inserter(doubts));
  const MeshData& data = files_.at(file);
  if (part.scale == Vec3(part.scale.x) && part.scale.x > 0) return {data, part.scale.x};
  Triangles stretched = shapes::surface_triangles(Mesh{data});
  for (Vec3& vertex : stretched.vertices) vertex *= part.scale;
  for (auto& [a, b, c] : stretched.corners) {
    if (part.scale.x * part.scale.y * part.scale.z < 0) std::swap(b, c);
  }
  return {MeshData(stretched)};
}

Shape LinkShapes::shape_of(const std::vector<UrdfShape>& parts, const Placed& frame, std::vector<std::string>& doubts) {
  std::vector<CompoundPart> all;
  for (const UrdfShape& part : parts) {
    const Placed pose = frame.inverse() * part.pose;
    all.push_back({part.file.empty() ? part.shape : mesh_of(part, doubts), pose.position, pose.orientation});
    shapes::check_shape(all.back().shape, true);
  }
  constexpr double rounding = 1e-12;
  const Quat& turn = all[0].orientation;
  const bool in_place = glm::length(all[0].position) + glm::length(Vec3(turn.x, turn.y, turn.z)) < rounding;
  return all.size() == 1 && in_place ? all[0].shape : compound(all);
}

}  // namespace clatter::scene
