#include "game/camera_path.hpp"

#include <algorithm>

namespace clatter::game {

CameraPath::CameraPath(const Shot& first, double start, std::span<const scene::Keyframe> keyframes) : first_(first) {
  if (keyframes.empty()) return;
  Shot now = first;
  const auto add = [&](double time) {
    const render::Camera& camera = now.camera;
    times_.push_back(time);
    values_.push_back({camera.yaw, camera.pitch, camera.field_of_view, std::log(camera.distance), std::log(now.speed),
                       camera.target.x, camera.target.y, camera.target.z});
  };
  if (keyframes[0].time > start) add(start);
  for (const scene::Keyframe& keyframe : keyframes) {
    now.camera.yaw = keyframe.yaw.value_or(now.camera.yaw);
    now.camera.pitch = keyframe.pitch.value_or(now.camera.pitch);
    now.camera.field_of_view = keyframe.fov.value_or(now.camera.field_of_view);
    now.camera.distance = keyframe.distance.value_or(now.camera.distance);
    now.camera.target = keyframe.target.value_or(now.camera.target);
    now.speed = keyframe.speed.value_or(now.speed);
    add(keyframe.time);
  }
}

/// The harmonic mean of the slopes on its two sides, as Fritsch and Butland have it. It is zero at a turn or an end.
double CameraPath::slope_at(std::size_t knot, std::size_t value) const {
  if (knot == 0 || knot + 1 == times_.size()) return 0;
  const auto after = [&](std::size_t i) {
    return (values_[i + 1].at(value) - values_[i].at(value)) / (times_[i + 1] - times_[i]);
  };
  const double product = after(knot - 1) * after(knot);
  return product > 0 ? 2 * product / (after(knot - 1) + after(knot)) : 0;
}

CameraPath::Shot CameraPath::at(double time) const {
  if (times_.empty()) return first_;
  const auto next = static_cast<std::size_t>(std::ranges::upper_bound(times_, time) - times_.begin());
  Values now = values_[std::max<std::size_t>(next, 1) - 1];
  for (std::size_t k = 0; k < now.size() && next > 0 && next < times_.size(); ++k) {
    const double span = times_[next] - times_[next - 1];
    const double t = (time - times_[next - 1]) / span;
    now.at(k) += (values_[next].at(k) - now.at(k)) * t * t * (3 - 2 * t) +
                 span * t * (1 - t) * (slope_at(next - 1, k) * (1 - t) - slope_at(next, k) * t);
  }
  return {{{now[5], now[6], now[7]}, std::exp(now[3]), now[0], now[1], first_.camera.size, now[2]}, std::exp(now[4])};
}

}  // namespace clatter::game
