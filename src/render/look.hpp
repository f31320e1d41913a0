// The choices of how a scene is shown.
#pragma once

#include <array>
#include <optional>

#include "render/camera.hpp"

namespace clatter::render {

/// In the order of the constants in shaders/common.glsl.
enum class View : int { solid, particles, grid, contacts, collisions, load };
inline constexpr std::array view_names{"solid", "particles", "grid", "contacts", "collisions", "load"};

enum class Quality : int { automatic, high, low };
inline constexpr std::array quality_names{"auto", "high", "low"};

constexpr auto words_for(View /*any*/) { return view_names; }
constexpr auto words_for(Quality /*any*/) { return quality_names; }

struct Look {
  View view = View::solid;
  Quality quality = Quality::automatic;
  glm::ivec2 size{1280, 720};
  std::optional<double> yaw{}, pitch{}, distance{};
  std::optional<Vec3> target{};
  std::optional<double> fov{};

  /// Whether the scene or the user has said where the camera is, and not only from which side it looks.
  [[nodiscard]] bool is_placed(const ViewDef& scene) const {
    return distance || target || scene.distance || scene.target;
  }

  /// Frames the extent, and then applies whatever the scene, and after it the user, has given.
  [[nodiscard]] Camera camera(const Extent& extent, const ViewDef& scene) const {
    Camera result{.size = size};
    result.field_of_view = fov.value_or(scene.fov.value_or(result.field_of_view));
    result.frame(extent);
    result.yaw = yaw.value_or(scene.yaw.value_or(result.yaw));
    result.pitch = pitch.value_or(scene.pitch.value_or(result.pitch));
    result.distance = distance.value_or(scene.distance.value_or(result.distance));
    result.target = target.value_or(scene.target.value_or(result.target));
    return result;
  }
};

}  // namespace clatter::render
