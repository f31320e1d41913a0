// Reads a glTF or GLB file, through assimp.
#include "base/text.hpp"
#include "clatter/errors.hpp"
#include "shapes/gltf_document.hpp"
#include "shapes/mesh_formats.hpp"

#ifdef CLATTER_HAS_ASSIMP
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <assimp/Importer.hpp>
#include <charconv>
#endif

namespace clatter::shapes {

#ifdef CLATTER_HAS_ASSIMP
namespace {

[[noreturn]] void refuse_gltf(const char* cause) {
  throw InputError("it cannot be read as glTF (" + base::printable(cause) + "); export it again");
}

void add_mesh(const aiMesh& mesh, const glm::dmat4& transform, Triangles& all) {
  check_triangle_count(all.corners.size() + mesh.mNumFaces);  // a mesh may be placed many times
  const auto first = static_cast<int>(all.vertices.size());
  for (const aiVector3D& vertex : std::span(mesh.mVertices, mesh.mNumVertices))
    all.vertices.emplace_back(transform * glm::dvec4(vertex.x, vertex.y, vertex.z, 1));
  const int mirrored = glm::determinant(transform) < 0 ? 1 : 0;
  for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
    const auto corner = [&](int k) { return first + static_cast<int>(face.mIndices[k]); };
    if (face.mNumIndices == 3) all.corners.push_back({corner(0), corner(1 + mirrored), corner(2 - mirrored)});
  }
}

/// Assimp's own are floats. A root that it adds has no number for a name.
glm::dmat4 transform_for(const aiNode& node, const GltfDocument& document) {
  const std::string_view name = node.mName.C_Str();
  std::size_t number = document.transforms().size();
  std::from_chars(std::to_address(name.begin()), std::to_address(name.end()), number);
  return number < document.transforms().size() ? document.transforms()[number] : glm::dmat4(1);
}

Triangles triangles_in(const GltfDocument& document) {
  Assimp::Importer importer;
  const std::string bytes = document.plain_glb();
  const aiScene* scene =
      importer.ReadFileFromMemory(bytes.data(), bytes.size(), aiProcess_ValidateDataStructure, "glb");
  if (scene == nullptr || scene->mRootNode == nullptr) refuse_gltf(importer.GetErrorString());
  Triangles all;
  std::vector<std::pair<const aiNode*, glm::dmat4>> waiting{{scene->mRootNode, glm::dmat4(1)}};
  while (!waiting.empty()) {
    const auto [node, above] = waiting.back();
    waiting.pop_back();
    const glm::dmat4 transform = above * transform_for(*node, document);
    for (const unsigned mesh : std::span(node->mMeshes, node->mNumMeshes))
      add_mesh(*scene->mMeshes[mesh], transform, all);
    for (const aiNode* child : std::span(node->mChildren, node->mNumChildren)) waiting.emplace_back(child, transform);
  }
  return all;
}

}  // namespace

Triangles read_gltf(std::string_view bytes, const std::filesystem::path& folder) {
  try {
    return triangles_in(GltfDocument(bytes, folder));
  } catch (const nlohmann::json::exception& error) {
    refuse_gltf(error.what());
  }
}
#else
Triangles read_gltf(std::string_view /*bytes*/, const std::filesystem::path& /*folder*/) {
  throw InputError("this build cannot read glTF, since assimp was missing; scripts/run installs it and builds again");
}
#endif

}  // namespace clatter::shapes
