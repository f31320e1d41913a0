// Trigonometry from + - * / and square root, so that it gives the same bits on every back end.
#pragma once

#include <numbers>

#include "kernels/core/math.hpp"

namespace clatter::kernels {

inline constexpr double full_turn = 2 * std::numbers::pi;

/// The angle whose sine and cosine are as `sine` is to `cosine`, from -pi/2 to pi/2. The cosine must not be negative.
CLATTER_KERNEL double angle_from(double sine, double cosine) {
  if (sine == 0) return 0;
  // Turning back by a quarter of pi and by an eighth, where it is that far round, leaves a tangent under a fifth.
  constexpr double eighth = std::numbers::sqrt2 - 1;  // the tangent of that
  const double sign = sine < 0 ? -1 : 1;
  double angle = 0;
  sine = magnitude(sine);
  const auto turn_back = [&](double tangent, double by) {
    const double less = sine - tangent * cosine;
    cosine += tangent * sine;
    sine = less;
    angle += by;
  };
  while (sine > cosine) turn_back(1, std::numbers::pi / 4);
  while (5 * sine > cosine) turn_back(eighth, std::numbers::pi / 8);
  const double t = sine / cosine;
  const double u = t * t;
  const double low = (1 - u * (1.0 / 3)) + u * u * (1.0 / 5 - u * (1.0 / 7));
  const double high = (1.0 / 9 - u * (1.0 / 11)) + u * u * (1.0 / 13 - u * (1.0 / 15));
  return sign * (angle + t * (low + square(u * u) * high));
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
