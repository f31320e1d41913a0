// A glTF file with its buffers in memory, which can be written out again in the plain form that every reader takes.
#pragma once

#include <glm/mat4x4.hpp>
#include <nlohmann/json.hpp>

#include "clatter/shapes.hpp"
#include "shapes/paint.hpp"

namespace clatter::shapes {

/// What a glTF material has of a Paint.
struct GltfMaterial {
  std::optional<Vec3> colour;  // linear
  int image = -1;
  int uv_set = 0;
  bool repeats = true;
  glm::dmat3 uv_transform{1};
};

/// Throws InputError, or nlohmann::json::exception where the file does not keep to glTF.
class GltfDocument {
 public:
  /// Of glTF or GLB. Its buffers may lie in `folder`.
  GltfDocument(std::string_view bytes, const std::filesystem::path& folder, Palette* palette);

  /// A GLB of the geometry, and with a palette of what its paint needs, with positions as floats. Each node and
  /// material is named by its number, and has no transform.
  [[nodiscard]] std::string plain_glb() const;
  /// By node, in double precision.
  [[nodiscard]] const std::vector<glm::dmat4>& transforms() const { return transforms_; }

  [[nodiscard]] const std::vector<GltfMaterial>& materials() const { return materials_; }

 private:
  void gather_buffers(std::string_view chunk, const std::filesystem::path& folder);
  void read_materials(const nlohmann::json& looks, Palette& palette);
  int image_of(const nlohmann::json& image, Palette& palette) const;
  void keep_geometry(bool painted);
  void widen(nlohmann::json& accessor);

  nlohmann::json json_;
  std::string buffer_;  // all of them, end to end
  std::vector<glm::dmat4> transforms_;
  std::vector<GltfMaterial> materials_;
};

}  // namespace clatter::shapes
