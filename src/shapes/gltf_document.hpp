// A glTF file with its buffers in memory, which can be written out again in the plain form that every reader takes.
#pragma once

#include <glm/mat4x4.hpp>
#include <nlohmann/json.hpp>

#include "clatter/shapes.hpp"

namespace clatter::shapes {

/// Throws InputError, or nlohmann::json::exception where the file does not keep to glTF.
class GltfDocument {
 public:
  /// Of glTF or GLB. Its buffers may lie in `folder`.
  GltfDocument(std::string_view bytes, const std::filesystem::path& folder);

  /// A GLB of the geometry alone, with positions as floats. Each node is named by its number, and has no transform.
  [[nodiscard]] std::string plain_glb() const;
  /// By node, in double precision.
  [[nodiscard]] const std::vector<glm::dmat4>& transforms() const { return transforms_; }

 private:
  void gather_buffers(std::string_view chunk, const std::filesystem::path& folder);
  void keep_geometry();
  void widen_positions(nlohmann::json& accessor);

  nlohmann::json json_;
  std::string buffer_;  // all of them, end to end
  std::vector<glm::dmat4> transforms_;
};

}  // namespace clatter::shapes
