// Trigonometry from + - * / and square root, so that it gives the same bits on every back end.
#pragma once

#include <numbers>

#include "kernels/core/math.hpp"

namespace clatter::kernels {

inline constexpr double full_turn = 2 * std::numbers::pi;

/// The angle whose sine and cosine are as `sine` is to `cosine`, from -pi/2 to pi/2. The cosine must not be negative.
CLATTER_KERNEL double angle_from(double sine, double cosine) {
  double scale = 1;
  for (; 8 * magnitude(sine) > cosine; scale *= 2) cosine += root(square(sine) + square(cosine));  // halves the angle
  if (!(cosine > 0)) return 0;
  const double t = sine / cosine;
  const double u = t * t;
  return scale * t *
         (1 - u * (1.0 / 3 - u * (1.0 / 5 - u * (1.0 / 7 - u * (1.0 / 9 - u * (1.0 / 11 - u * (1.0 / 13)))))));
}

/// The angle that differs from `angle` by whole turns and is nearest to `near`.
CLATTER_KERNEL double wound_near(double angle, double near) {
  if (magnitude(near - angle) < std::numbers::pi) return angle;
  return angle + full_turn * std::floor((near - angle) / full_turn + 0.5);
}

/// The rotation about a unit axis, by the series of the sine and the cosine.
CLATTER_KERNEL dquat turn_about(const dvec3& axis, double angle) {
  const double half = wound_near(angle, 0) / 2;
  double sine = 1;
  double cosine = 1;
  for (int k = 22; k > 0; k -= 2) {
    sine = 1 - sine * square(half) / (k * (k + 1));
    cosine = 1 - cosine * square(half) / (k * (k - 1));
  }
  return {cosine, axis * (sine * half)};
}

CLATTER_KERNEL dvec3 axis_part(const dquat& q) { return {q.x, q.y, q.z}; }

/// The axis times the angle, the shorter way round.
CLATTER_KERNEL dvec3 rotation_vector(const dquat& q) {
  const double sine = norm(axis_part(q));
  if (!(sine > 0)) return dvec3(0);
  return axis_part(q) * ((q.w < 0 ? -2 : 2) * angle_from(sine, magnitude(q.w)) / sine);
}

}  // namespace clatter::kernels
