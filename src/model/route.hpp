// From a path as users give it to the track that the kernels follow.
#pragma once

#include "clatter/scene.hpp"
#include "kernels/data/state.hpp"

namespace clatter::model {

struct Route {
  kernels::Track track{};
  std::vector<kernels::Waypoint> waypoints{};
  bool in_use = true;

  /// Replaces the waypoints. `start` is the time, and the pose of the body's shape, and `radius` the body's.
  /// Throws KeyError, and then changes nothing.
  void follow(const Path& path, const kernels::Waypoint& start, double radius, int step_rate);
  /// With times counted from frame `now`.
  [[nodiscard]] std::optional<Path> path(double now, int step_rate) const;
};

}  // namespace clatter::model
