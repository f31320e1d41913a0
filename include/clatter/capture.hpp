// Pictures with their ground truth. They are drawn by OpenGL 4.5 through EGL, with no display.
#pragma once

#include <cstdint>
#include <vector>

#include "clatter/world.hpp"

namespace clatter {

/// Rows run from the top. The matrices are OpenCV's: the camera looks along +z, x runs right and y down, and the middle
/// of the top left pixel is (0, 0). Depths, ids and normals are those at the middle of each pixel.
struct Capture {
  int width, height;
  std::vector<std::uint8_t> rgb;
  std::vector<float> depth;        ///< metres along the camera's axis; infinite where there is nothing
  std::vector<int> ids;            ///< BodyId::index; -1 for nothing, and for loose grains
  std::vector<glm::vec3> normals;  ///< in the world's axes; zero where there is nothing
  glm::dmat3 intrinsics;
  glm::dmat4 extrinsics;  ///< from the world to the camera
};

/// Throws DeviceError if there is no driver to draw with, or the library was built without drawing.
[[nodiscard]] Capture capture(const World& world, const Camera& camera);

/// One of the scene's cameras. Throws InputError if it has none of that name.
[[nodiscard]] Camera camera_named(const World& world, std::string_view name);

}  // namespace clatter
