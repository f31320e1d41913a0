#include "model/route.hpp"

#include <fmt/format.h>

#include <numbers>

#include "model/checks.hpp"
#include "shapes/tolerances.hpp"

namespace clatter::model {
namespace {

/// The chord between two rotations, which is never under 0.9 of half the angle between them.
double chord(const Quat& a, const Quat& b) { return glm::length(glm::dot(a, b) < 0 ? a + b : a - b); }

}  // namespace

void Route::follow(const Path& path, const kernels::Waypoint& start, double radius, int step_rate) {
  check(path);
  std::vector<kernels::Waypoint> points;
  kernels::Waypoint last = start;
  if (path.waypoints[0].time > 0) points.push_back(start);
  for (const Waypoint& given : path.waypoints) {
    last = {start.time + given.time * step_rate, given.position.value_or(last.position),
            kernels::normalized(given.orientation.value_or(last.orientation))};
    if (!points.empty() && !(last.time > points.back().time))
      throw base::KeyError("path", "each waypoint must come later than the one before it");
    points.push_back(last);
  }
  if (points.size() < 2) throw base::KeyError("path", "it goes nowhere; add a waypoint with a time above 0");
  if (path.loop) {
    if (glm::distance(last.position, points[0].position) > shapes::loop_closing_share * radius ||
        chord(last.orientation, points[0].orientation) > shapes::loop_closing_share)
      throw base::KeyError("loop", "the path does not end where it began; add a last waypoint that goes back there");
    points.back() = {last.time, points[0].position, points[0].orientation};
  }

  double top_speed = 0;
  for (std::size_t i = 1; i < points.size(); ++i) {
    const double turning = 2.25 * chord(points[i - 1].orientation, points[i].orientation);
    const double travel =
        glm::distance(points[i - 1].position, points[i].position) + turning * (radius + glm::length(track.centre));
    top_speed = std::max(top_speed, travel * step_rate / (points[i].time - points[i - 1].time));
  }
  if (top_speed > 1e6)
    throw base::KeyError("path",
                         fmt::format("it would reach {:.3g} m/s; leave more time between its waypoints", top_speed));
  track.top_speed = static_cast<float>(top_speed * (path.smooth ? std::numbers::pi / 2 : 1));
  track.count = static_cast<int>(points.size());
  track.loop = static_cast<int>(path.loop);
  track.smooth = static_cast<int>(path.smooth);
  waypoints = std::move(points);
}

std::optional<Path> Route::path(double now, int step_rate) const {
  if (waypoints.empty()) return {};
  Path result{.loop = track.loop != 0, .smooth = track.smooth != 0};
  for (const kernels::Waypoint& point : waypoints)
    result.waypoints.push_back({(point.time - now) / step_rate, point.position, point.orientation});
  return result;
}

}  // namespace clatter::model
