// The file of a film's camera moves.
#pragma once

#include "clatter/scene.hpp"

namespace clatter::scene {

/// What is left out stays as it was at the keyframe before.
struct Keyframe {
  double time = 0;  // simulated seconds
  std::optional<double> yaw{}, pitch{}, distance{}, fov{}, speed{};
  std::optional<Vec3> target{};
};

/// In order of time. Throws InputError, naming the file, line and key.
std::vector<Keyframe> load_keyframes(const std::filesystem::path& file);

}  // namespace clatter::scene
