// A scene's materials, by name.
#pragma once

#include <algorithm>

#include "clatter/scene.hpp"

namespace clatter::model {

/// The defaults, for a body that names none.
inline MaterialDef material_in(const Scene& scene, const std::string& name) {
  const auto found = std::ranges::find(scene.materials, name, &MaterialDef::name);
  return found == scene.materials.end() ? MaterialDef{} : *found;
}

}  // namespace clatter::model
