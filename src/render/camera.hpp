// An orbiting camera, and the rays that it casts through pixels.
#pragma once

#include <glm/glm.hpp>

#include "clatter/scene.hpp"

namespace clatter::render {

struct Ray {
  Vec3 origin{0}, direction{0, 0, -1};
};

/// A sphere that holds what should be seen.
struct Extent {
  Vec3 centre{0};
  double radius = 1;
  Quat upright{1, 0, 0, 0};  // takes +y to what is up in a picture
};

/// Gravity that lies near an axis makes the opposite of that up. Any other leaves it at +y, as for a slope that is
/// modelled by tilting gravity.
Quat upright_for(const Vec3& gravity);

/// A pinhole, as OpenCV has it: the middle of the top left pixel is (0, 0).
struct Sight {
  Vec3 eye, right, up, forward;
  Vec3 target;
  glm::dvec2 size, focal, centre;  // pixels

  /// For positions that are relative to `origin`. Its depths run from 1 just before the eye to 0 at infinity.
  [[nodiscard]] glm::dmat4 view_projection(const Vec3& origin) const;
  [[nodiscard]] glm::dmat3 intrinsics() const;
  [[nodiscard]] glm::dmat4 extrinsics() const;
};

/// The camera must have been checked.
Sight sight_of(const clatter::Camera& camera, const Vec3& gravity);

struct Camera {
  Vec3 target{0};
  double distance = 1;
  double yaw = 35, pitch = 16;  // degrees
  glm::dvec2 size{1280, 720};   // of the picture; pixels count from its top left corner
  double field_of_view = 32;    // degrees, vertical
  Quat upright{1, 0, 0, 0};     // as in Extent; yaw and pitch are taken in its frame

  bool operator==(const Camera&) const = default;

  void frame(const Extent& extent);
  void orbit(const glm::dvec2& pixels);
  /// What is at the target's depth follows the mouse.
  void pan(const glm::dvec2& pixels);
  void zoom(double notches);
  /// Right, up and forward over the ground, in shares of the distance.
  void walk(const Vec3& steps);

  [[nodiscard]] Vec3 forward() const;
  [[nodiscard]] Vec3 right() const;
  [[nodiscard]] Vec3 up() const { return glm::cross(right(), forward()); }
  [[nodiscard]] Vec3 eye() const { return target - forward() * distance; }
  [[nodiscard]] Ray ray(const glm::dvec2& pixel) const;
  [[nodiscard]] glm::dvec2 project(const Vec3& point) const;
  [[nodiscard]] Sight sight() const;

 private:
  [[nodiscard]] double pixels_per_slope() const;
};

}  // namespace clatter::render
