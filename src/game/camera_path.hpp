// A camera and a speed that go by keyframes.
#pragma once

#include <array>
#include <span>

#include "render/camera.hpp"
#include "scene/keyframes.hpp"

namespace clatter::game {

/// Each quantity follows a cubic through its keyframes that never overshoots them.
class CameraPath {
 public:
  struct Shot {
    render::Camera camera;
    double speed;
  };

  /// It begins as `first` at `start`, unless a keyframe is that early.
  CameraPath(const Shot& first, double start, std::span<const scene::Keyframe> keyframes);

  [[nodiscard]] Shot at(double time) const;

 private:
  /// Yaw, pitch, field of view, the logarithms of the distance and of the speed, and the target.
  using Values = std::array<double, 8>;
  [[nodiscard]] double slope_at(std::size_t knot, std::size_t value) const;

  Shot first_;
  std::vector<double> times_;
  std::vector<Values> values_;
};

}  // namespace clatter::game
