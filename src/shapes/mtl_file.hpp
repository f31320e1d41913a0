// Reads the diffuse colours and textures of an OBJ file's materials.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "shapes/paint.hpp"

namespace clatter::shapes {

struct ObjMaterial {
  unsigned colour = 0;  // zero for none
  std::string texture;
  glm::dvec2 scale{1}, offset{0};  // of the texture's coordinates
};

/// `names` is what follows "mtllib". Returns whether all of them could be read.
bool read_mtl(std::string_view names, Palette& palette, std::map<std::string, ObjMaterial>& materials);

/// Without the blanks at its ends.
std::string_view trimmed(std::string_view text);

}  // namespace clatter::shapes
