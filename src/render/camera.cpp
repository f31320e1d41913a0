#include "render/camera.hpp"

#include <algorithm>
#include <glm/gtc/matrix_transform.hpp>

namespace clatter::render {

double Camera::pixels_per_slope() const { return size.y / 2 / std::tan(glm::radians(field_of_view / 2)); }

void Camera::frame(const Extent& extent) {
  const double slope = std::min(size.x, size.y) / 2 / pixels_per_slope();
  target = extent.centre;
  distance = 1.03 * extent.radius / std::sin(std::atan(slope));
}

void Camera::orbit(const glm::dvec2& pixels) {
  constexpr double degrees_per_pixel = 0.3;
  yaw -= pixels.x * degrees_per_pixel;
  pitch = std::clamp(pitch + pixels.y * degrees_per_pixel, -89.0, 89.0);
}

void Camera::pan(const glm::dvec2& pixels) {
  target += (up() * pixels.y - right() * pixels.x) * (distance / pixels_per_slope());
}

void Camera::zoom(double notches) { distance = std::clamp(distance * std::pow(0.88, notches), 1e-5, 1e8); }

void Camera::walk(const Vec3& steps) {
  const Vec3 sky(0, 1, 0);
  target += (right() * steps.x + sky * steps.y + glm::cross(sky, right()) * steps.z) * distance;
}

Vec3 Camera::forward() const {
  const double level = std::cos(glm::radians(pitch));
  return -Vec3(std::sin(glm::radians(yaw)) * level, std::sin(glm::radians(pitch)), std::cos(glm::radians(yaw)) * level);
}

Vec3 Camera::right() const { return {std::cos(glm::radians(yaw)), 0, -std::sin(glm::radians(yaw))}; }

Ray Camera::ray(const glm::dvec2& pixel) const {
  const glm::dvec2 slope = (pixel - size / 2.0) / pixels_per_slope();
  return {eye(), glm::normalize(forward() + right() * slope.x - up() * slope.y)};
}

glm::dvec2 Camera::project(const Vec3& point) const {
  const Vec3 seen = point - eye();
  return size / 2.0 +
         glm::dvec2(glm::dot(seen, right()), -glm::dot(seen, up())) * (pixels_per_slope() / glm::dot(seen, forward()));
}

glm::dmat4 Camera::view_projection(const Vec3& origin) const {
  return glm::perspective(glm::radians(field_of_view), size.x / size.y, distance / 30, distance * 300) *
         glm::lookAt(eye() - origin, target - origin, up());
}

}  // namespace clatter::render
