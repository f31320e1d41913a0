// Chooses the reader for a mesh file, and refuses what is no mesh at all.
#include <algorithm>

#include "base/input_file.hpp"
#include "base/text.hpp"
#include "clatter/errors.hpp"
#include "clatter/limits.hpp"
#include "shapes/mesh_formats.hpp"
#include "shapes/repair.hpp"

namespace clatter {
namespace {

void check_is_mesh(std::string_view bytes) {
  if (bytes.find_first_not_of(" \t\r\n") == std::string_view::npos)
    throw InputError("the file is empty; copy or export it again");
  if (bytes.starts_with("version https://git-lfs"))
    throw InputError("this is only a pointer to the mesh; fetch it with git lfs pull");
  const std::string start = base::lower_case(bytes.substr(0, 256));
  if (start.find("<!doctype html") != std::string::npos || start.find("<html") != std::string::npos)
    throw InputError("this is a web page; download the raw file instead");
}

Triangles contents_of(const std::filesystem::path& file, shapes::Palette* palette) {
  if (!is_mesh_file(file))
    throw InputError("meshes are read from .obj, .stl, .ply, .gltf and .glb files; export it as one of those");
  std::string bytes = base::read_file(file, limits::mesh_file_bytes, "simplify the mesh");
  check_is_mesh(bytes);
  const std::string extension = base::extension_of(file);
  if (extension == ".obj") return shapes::read_obj(std::move(bytes), palette);
  if (extension == ".stl") return shapes::read_stl(std::move(bytes));
  if (extension == ".ply") return shapes::read_ply(std::move(bytes), palette);
  return shapes::read_gltf(bytes, file.parent_path(), palette);
}

/// Returns use(the contents), and puts the file's name before any error.
template <class Use>
auto with_contents_of(const std::filesystem::path& file, shapes::Palette* palette, const Use& use) {
  return base::naming(file, [&] { return use(contents_of(file, palette)); });
}

}  // namespace

bool is_mesh_file(const std::filesystem::path& file) {
  constexpr std::array extensions{".obj", ".stl", ".ply", ".gltf", ".glb"};
  return std::ranges::count(extensions, base::extension_of(file)) > 0;
}

MeshData load_mesh(const std::filesystem::path& file) {
  shapes::Palette palette(file.parent_path());
  return with_contents_of(file, &palette, [&](const Triangles& mesh) {
    if (mesh.corners.empty())
      throw InputError(
          "the file has no faces; it may be cut off, or a cloud of points, which has to be given a surface first or "
          "used as a hull");
    const std::shared_ptr<MeshData::Repaired> repaired = shapes::repaired(mesh);
    repaired->paintwork = palette.finished(mesh);
    for (const std::string& warning : palette.warnings())
      repaired->warnings.push_back(base::printable(file.string()) + ": " + warning);
    return MeshData(repaired);
  });
}

std::vector<std::string> warnings_of(const MeshData& mesh) {
  return repaired_of(mesh) != nullptr ? repaired_of(mesh)->warnings : std::vector<std::string>();
}

std::vector<Vec3> load_points(const std::filesystem::path& file) {
  return with_contents_of(file, nullptr, [](const Triangles& mesh) {
    std::vector<bool> used(mesh.vertices.size(), mesh.corners.empty());
    for (const auto& [a, b, c] : mesh.corners) used[a] = used[b] = used[c] = true;
    std::vector<Vec3> points;
    for (std::size_t i = 0; i < used.size(); ++i) {
      if (used[i]) points.push_back(mesh.vertices[i]);
    }
    if (points.empty()) throw InputError("the file has no points; copy or export it again");
    return points;
  });
}

}  // namespace clatter
