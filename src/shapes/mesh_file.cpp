// Reads a mesh file into triangles, through assimp.
#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/input_file.hpp"
#include "base/text.hpp"
#include "clatter/errors.hpp"
#include "clatter/limits.hpp"
#include "clatter/shapes.hpp"
#include "shapes/mesh_checks.hpp"

#ifdef CLATTER_HAS_ASSIMP
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <assimp/Importer.hpp>
#include <glm/gtc/type_ptr.hpp>
#endif

namespace clatter {
namespace {

#ifdef CLATTER_HAS_ASSIMP
void add_mesh(const aiMesh& mesh, const glm::dmat4& transform, Triangles& all) {
  shapes::check_triangle_count(all.corners.size() + mesh.mNumFaces);  // a mesh may be placed many times
  const auto first = static_cast<int>(all.vertices.size());
  for (const aiVector3D& vertex : std::span(mesh.mVertices, mesh.mNumVertices))
    all.vertices.emplace_back(transform * glm::dvec4(vertex.x, vertex.y, vertex.z, 1));
  const int mirrored = glm::determinant(transform) < 0 ? 1 : 0;
  for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
    const auto corner = [&](int k) { return first + static_cast<int>(face.mIndices[k]); };
    if (face.mNumIndices == 3) all.corners.push_back({corner(0), corner(1 + mirrored), corner(2 - mirrored)});
  }
}

Triangles triangles_in(const std::filesystem::path& file, const std::string& bytes, const std::string& format) {
  Assimp::Importer importer;
  constexpr unsigned steps =
      static_cast<unsigned>(aiProcess_Triangulate) | static_cast<unsigned>(aiProcess_ValidateDataStructure);
  // A glTF file may keep its buffers beside it.
  const aiScene* scene = format.starts_with("gl")
                             ? importer.ReadFile(file.string(), steps)
                             : importer.ReadFileFromMemory(bytes.data(), bytes.size(), steps, format.c_str());
  if (scene == nullptr || scene->mRootNode == nullptr)
    throw InputError(fmt::format("it cannot be read as {} ({}); export it again", format,
                                 base::printable(importer.GetErrorString())));
  Triangles all;
  std::vector<std::pair<const aiNode*, glm::dmat4>> waiting{{scene->mRootNode, glm::dmat4(1)}};
  while (!waiting.empty()) {
    const auto [node, above] = waiting.back();
    waiting.pop_back();
    const glm::dmat4 transform = above * glm::dmat4(glm::transpose(glm::make_mat4(&node->mTransformation.a1)));
    for (const unsigned mesh : std::span(node->mMeshes, node->mNumMeshes))
      add_mesh(*scene->mMeshes[mesh], transform, all);
    for (const aiNode* child : std::span(node->mChildren, node->mNumChildren)) waiting.emplace_back(child, transform);
  }
  return all;
}
#else
Triangles triangles_in(const std::filesystem::path& /*file*/, const std::string& /*bytes*/,
                       const std::string& /*format*/) {
  throw InputError("this build cannot read meshes, since assimp was missing; scripts/run installs it and builds again");
}
#endif

}  // namespace

bool is_mesh_file(const std::filesystem::path& file) {
  constexpr std::array extensions{".obj", ".stl", ".ply", ".gltf", ".glb"};
  return std::ranges::count(extensions, base::extension_of(file)) > 0;
}

MeshData load_mesh(const std::filesystem::path& file) {
  try {
    if (!is_mesh_file(file))
      throw InputError("meshes are read from .obj, .stl, .ply, .gltf and .glb files; export it as one of those");
    const std::string format = base::extension_of(file).substr(1);
    std::string bytes = base::read_file(file, limits::mesh_file_bytes, "simplify the mesh");
    shapes::check_mesh_file(bytes, format);
    return MeshData(triangles_in(file, bytes, format));
  } catch (const InputError& error) {
    throw InputError(base::printable(file.string()) + ": " + error.what());
  }
}

}  // namespace clatter
