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

void paint_face(const aiMesh& mesh, const GltfMaterial& material, const std::array<unsigned, 3>& corners,
                Palette& palette) {
  const int image = mesh.HasTextureCoords(0) ? material.image : -1;
  if (image != material.image)
    palette.warn("some faces have a texture but no place in it, so they are drawn without; export it with its UVs");
  std::array<Paint::Corner, 3> painted{};
  for (std::size_t k = 0; k < 3; ++k) {
    const aiColor4D own = mesh.HasVertexColors(0) ? mesh.mColors[0][corners.at(k)] : aiColor4D(1);
    if (material.colour || mesh.HasVertexColors(0))
      painted.at(k).colour = packed_linear_colour(material.colour.value_or(Vec3(1)) * Vec3(own.r, own.g, own.b));
    if (image < 0) continue;
    const aiVector3D& place = mesh.mTextureCoords[0][corners.at(k)];
    const glm::vec3 uv = material.uv_transform * Vec3(place.x, 1 - place.y, 1);  // assimp counts from the bottom
    painted.at(k).uv = {uv.x, uv.y};
    if (!material.repeats && std::max(std::abs(uv.x - 0.5F), std::abs(uv.y - 0.5F)) > 0.51F)
      palette.warn("a texture is clamped or mirrored beyond its edge, and is drawn repeated; keep its UVs from 0 to 1");
  }
  palette.add_triangle(painted, image);
}

void add_mesh(const aiMesh& mesh, const glm::dmat4& transform, const GltfMaterial& material, Palette* palette,
              Triangles& all) {
  check_triangle_count(all.corners.size() + mesh.mNumFaces);  // a mesh may be placed many times
  const auto first = static_cast<int>(all.vertices.size());
  for (const aiVector3D& vertex : std::span(mesh.mVertices, mesh.mNumVertices))
    all.vertices.emplace_back(transform * glm::dvec4(vertex.x, vertex.y, vertex.z, 1));
  const int mirrored = glm::determinant(transform) < 0 ? 1 : 0;
  for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
    const auto corner = [&](int k) { return first + static_cast<int>(face.mIndices[k]); };
    if (face.mNumIndices != 3) continue;
    all.corners.push_back({corner(0), corner(1 + mirrored), corner(2 - mirrored)});
    if (palette != nullptr)
      paint_face(mesh, material, {face.mIndices[0], face.mIndices[1 + mirrored], face.mIndices[2 - mirrored]},
                 *palette);
  }
}

/// The document's own record for a node or a material. What assimp adds has no number for a name.
template <class T>
T numbered(const aiString& text, const std::vector<T>& records, const T& otherwise) {
  const std::string_view name = text.C_Str();
  std::size_t number = records.size();
  std::from_chars(std::to_address(name.begin()), std::to_address(name.end()), number);
  return number < records.size() ? records[number] : otherwise;
}

Triangles triangles_in(const GltfDocument& document, Palette* palette) {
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
    const glm::dmat4 transform =
        above * numbered(node->mName, document.transforms(), glm::dmat4(1));  // assimp's are floats
    for (const unsigned number : std::span(node->mMeshes, node->mNumMeshes)) {
      const aiMesh& mesh = *scene->mMeshes[number];
      add_mesh(mesh, transform, numbered(scene->mMaterials[mesh.mMaterialIndex]->GetName(), document.materials(), {}),
               palette, all);
    }
    for (const aiNode* child : std::span(node->mChildren, node->mNumChildren)) waiting.emplace_back(child, transform);
  }
  return all;
}

}  // namespace

/// A fault in a material, a texture or an animation is no reason to refuse a shape.
Triangles read_gltf(std::string_view bytes, const std::filesystem::path& folder, Palette* palette) {
  const auto give_up_paint = [&](const char* cause) {
    palette->clear();
    palette->warn("its colours and textures cannot be read (" + base::printable(cause) +
                  "), so it is drawn without; export it again");
  };
  try {
    if (palette != nullptr) return triangles_in(GltfDocument(bytes, folder, palette), palette);
  } catch (const InputError& error) {
    give_up_paint(error.what());
  } catch (const nlohmann::json::exception& error) {
    give_up_paint(error.what());
  }
  try {
    return triangles_in(GltfDocument(bytes, folder, nullptr), nullptr);
  } catch (const nlohmann::json::exception& error) {
    refuse_gltf(error.what());
  }
}
#else
Triangles read_gltf(std::string_view /*bytes*/, const std::filesystem::path& /*folder*/, Palette* /*palette*/) {
  throw InputError("this build cannot read glTF, since assimp was missing; scripts/run installs it and builds again");
}
#endif

}  // namespace clatter::shapes
