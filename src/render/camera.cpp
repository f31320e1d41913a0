#include "render/camera.hpp"

#include <algorithm>
#include <glm/gtc/matrix_transform.hpp>

namespace clatter::render {

double Camera::pixels_per_slope() const { return size.y / 2 / std::tan(glm::radians(field_of_view / 2)); }

void Camera::frame(const Extent& extent) {
  const double slope = std::min(size.x, size.y) / 2 / pixels_per_slope();
  target = extent.centre;
  upright = extent.upright;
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
  const Vec3 sky = upright * Vec3(0, 1, 0);
  target += (right() * steps.x + sky * steps.y + glm::cross(sky, right()) * steps.z) * distance;
}

Vec3 Camera::forward() const {
  const double level = std::cos(glm::radians(pitch));
  return upright *
         -Vec3(std::sin(glm::radians(yaw)) * level, std::sin(glm::radians(pitch)), std::cos(glm::radians(yaw)) * level);
}

Vec3 Camera::right() const { return upright * Vec3(std::cos(glm::radians(yaw)), 0, -std::sin(glm::radians(yaw))); }

Ray Camera::ray(const glm::dvec2& pixel) const {
  const glm::dvec2 slope = (pixel - size / 2.0) / pixels_per_slope();
  return {eye(), glm::normalize(forward() + right() * slope.x - up() * slope.y)};
}

glm::dvec2 Camera::project(const Vec3& point) const {
  const Vec3 seen = point - eye();
  return size / 2.0 +
         glm::dvec2(glm::dot(seen, right()), -glm::dot(seen, up())) * (pixels_per_slope() / glm::dot(seen, forward()));
}

Sight Camera::sight() const {
  return {eye(), right(), up(), forward(), target, size, glm::dvec2(pixels_per_slope()), (size - 1.0) / 2.0};
}

Quat upright_for(const Vec3& gravity) {
  constexpr double near_axis = 0.9;  // cosine
  const double least = near_axis * glm::length(gravity);
  const double half = std::sqrt(0.5);
  if (std::abs(gravity.z) > least) return {half, std::copysign(half, -gravity.z), 0, 0};
  if (std::abs(gravity.x) > least) return {half, 0, 0, std::copysign(half, gravity.x)};
  return gravity.y > least ? Quat(0, 0, 0, 1) : Quat(1, 0, 0, 0);
}

Sight sight_of(const clatter::Camera& camera, const Vec3& gravity) {
  const Vec3 forward = glm::normalize(camera.target - camera.position);
  const Quat upright = upright_for(gravity);
  Vec3 right = glm::cross(forward, glm::normalize(camera.up.value_or(upright * Vec3(0, 1, 0))));
  if (glm::length(right) < 1e-9) right = glm::cross(forward, upright * Vec3(0, 0, -1));  // straight down, or up
  right = glm::normalize(right);
  const glm::dvec2 size(camera.width, camera.height);
  const double focal = camera.fy.value_or(camera.fx.value_or(size.y / 2 / std::tan(glm::radians(camera.fov / 2))));
  return {camera.position,
          right,
          glm::cross(right, forward),
          forward,
          camera.target,
          size,
          {camera.fx.value_or(focal), focal},
          {camera.cx.value_or((size.x - 1) / 2), camera.cy.value_or((size.y - 1) / 2)}};
}

glm::dmat3 Sight::intrinsics() const { return {focal.x, 0, 0, 0, focal.y, 0, centre.x, centre.y, 1}; }

glm::dmat4 Sight::extrinsics() const {
  const glm::dmat3 turn = glm::transpose(glm::dmat3(right, -up, forward));
  glm::dmat4 matrix(turn);
  matrix[3] = {turn * -eye, 1};
  return matrix;
}

glm::dmat4 Sight::view_projection(const Vec3& origin) const {
  const glm::dvec2 scale = 2.0 * focal / size;
  const glm::dvec2 shift = 2.0 * (centre + 0.5) / size - 1.0;
  const double nearest = 1e-4 * glm::distance(eye, target);
  Sight shifted = *this;
  shifted.eye -= origin;
  return glm::dmat4(scale.x, 0, 0, 0, 0, -scale.y, 0, 0, shift.x, -shift.y, 0, 1, 0, 0, nearest, 0) *
         shifted.extrinsics();
}

}  // namespace clatter::render
