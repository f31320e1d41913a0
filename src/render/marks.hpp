// What is drawn besides the bodies.
#pragma once

#include <optional>
#include <vector>

#include "clatter/shapes.hpp"

namespace clatter::render {

/// A box that can be seen through, with bright edges.
struct Ghost {
  Vec3 position;
  Quat orientation;
  Vec3 half;
  glm::vec4 colour;  // sRGB, and how opaque its faces are

  bool operator==(const Ghost&) const = default;
};

struct Marks {
  int hovered = -1, selected = -1;  // BodyId::index
  bool refused = false;             // the hovered one
  std::optional<std::pair<Vec3, Vec3>> pull{};
  std::vector<Ghost> ghosts{};

  bool operator==(const Marks&) const = default;
};

}  // namespace clatter::render
