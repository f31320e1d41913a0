// A bolt and a nut with a right-hand thread of the basic profile of ISO 68-1: flanks at 60 degrees to each other, a
// flat of an eighth of the pitch at the major diameter, and one of a quarter at the minor.
#include <algorithm>
#include <numbers>

#include "base/checks.hpp"
#include "shapes/loops.hpp"

namespace clatter {
namespace shapes {
namespace {

/// Around the axis. A facet then lies within 0.06% of the radius. A multiple of 6, for the hexagon.
constexpr int thread_sides = 96;
constexpr double thread_depth = 5 * std::numbers::sqrt3 / 16;  // pitches
constexpr double most_thread_turns = 1000;
// Near the sizes of ISO 4017 and ISO 4032.
constexpr double across_flats = 1.6, head_height = 0.65;  // diameters

class Thread {
 public:
  /// `outward` is 1 for a nut, which the clearance widens, and -1 for a bolt.
  Thread(double diameter, double pitch, double length, std::optional<double> clearance, double outward)
      : pitch_(pitch) {
    base::check_range("diameter", diameter, {1e-4, 10, " m"});
    base::check_range("pitch", pitch, {diameter / 200, diameter / 4, " m"});
    base::check_range("length", length, {pitch, most_thread_turns * pitch, " m"});
    base::check_range("clearance", clearance, {0, pitch / 4, " m"});
    major_ = diameter / 2 + outward * clearance.value_or(pitch / 32);
  }

  /// The surface from `low` to `high`.
  void add_to(Skin& skin, double low, double high, bool faces_out) const {
    const int first = 4 * (static_cast<int>(std::floor(low / pitch_)) - 2);
    const int last = 4 * (static_cast<int>(std::ceil(high / pitch_)) + 1);
    for (int rail = first; rail < last; ++rail) {
      for (int side = 0; side < thread_sides; ++side) {
        const auto at = [&](int more_sides, int more_rails) {
          return point(side + more_sides, height(side + more_sides, rail + more_rails, low, high));
        };
        // Both are split along the same diagonal, so that a nut's facets lie on its bolt's.
        skin.add(at(0, 0), faces_out ? at(1, 0) : at(0, 1), at(1, 1), faces_out ? at(0, 1) : at(1, 0));
      }
    }
  }

  /// Where the plane at that height cuts it.
  [[nodiscard]] Loop rim(double y) const {
    Loop loop(thread_sides);
    for (int side = 0; side < thread_sides; ++side) loop[side] = point(side, y);
    return loop;
  }

 private:
  /// Four rails wind up the screw, at the corners of its profile. Beyond an end, or very near it, they lie on it.
  [[nodiscard]] double height(int side, int rail, double low, double high) const {
    constexpr std::array sixteenths{-6, -1, 1, 6};
    const int corner = (rail % 4 + 4) % 4;
    const int steps = side + (rail - corner) / 4 * thread_sides + sixteenths.at(corner) * (thread_sides / 16);
    const double step = pitch_ / thread_sides;
    const double y = steps * step;
    if (y < low + step / 2) return low;
    return y > high - step / 2 ? high : y;
  }

  /// The middle of a crest passes through +x at y = 0.
  [[nodiscard]] Vec3 point(int side, double y) const {
    const double turns = static_cast<double>(side % thread_sides) / thread_sides;
    const double along = y / pitch_ - turns;
    const double from_crest = std::abs(along - std::floor(along + 0.5));
    const double depth = std::clamp((from_crest - 1.0 / 16) * std::numbers::sqrt3, 0.0, thread_depth);
    return around_axis(major_ - depth * pitch_, turns, y);
  }

  double pitch_;
  double major_ = 0;  // radius
};

Loop hexagon(double diameter, double y) { return round_loop(across_flats * diameter / std::numbers::sqrt3, 6, y); }

}  // namespace
}  // namespace shapes

Mesh bolt(double diameter, double pitch, double length, std::optional<double> clearance) {
  const shapes::Thread thread(diameter, pitch, length, clearance, -1);
  const shapes::Loop top_of_head = shapes::hexagon(diameter, -shapes::head_height * diameter);
  const shapes::Loop shoulder = shapes::hexagon(diameter, 0);
  shapes::Skin skin;
  skin.cap(top_of_head, false);
  skin.join(top_of_head, shoulder);
  skin.join(shoulder, thread.rim(0));
  thread.add_to(skin, 0, length, true);
  skin.cap(thread.rim(length), true);
  return skin.mesh();
}

Mesh nut(double diameter, double pitch, double length, std::optional<double> clearance) {
  const shapes::Thread thread(diameter, pitch, length, clearance, 1);
  const shapes::Loop low = shapes::hexagon(diameter, -length / 2);
  const shapes::Loop high = shapes::hexagon(diameter, length / 2);
  shapes::Skin skin;
  skin.join(thread.rim(-length / 2), low);
  skin.join(low, high);
  skin.join(high, thread.rim(length / 2));
  thread.add_to(skin, -length / 2, length / 2, false);
  return skin.mesh();
}

}  // namespace clatter
