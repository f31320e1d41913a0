// Featherstone's spatial vectors, in the world's axes and about one origin, so that none has to be transformed.
#pragma once

#include "kernels/core/math.hpp"

namespace clatter::kernels {

/// A twist, which is an angular velocity and the velocity at the origin; or a wrench, which is a moment about the
/// origin and a force.
struct Spatial {
  double parts[6];

  CLATTER_KERNEL dvec3 angular() const { return {parts[0], parts[1], parts[2]}; }
  CLATTER_KERNEL dvec3 linear() const { return {parts[3], parts[4], parts[5]}; }
  /// Of a twist.
  CLATTER_KERNEL dvec3 velocity_at(const dvec3& point) const { return linear() + glm::cross(angular(), point); }
  /// Of a wrench.
  CLATTER_KERNEL dvec3 moment_about(const dvec3& point) const { return angular() - glm::cross(point, linear()); }

  /// Unlike an assignment it makes no copy on the way, which a CPU would have to wait for.
  template <class... Numbers>
  CLATTER_KERNEL void set(Numbers... numbers) {
    int k = 0;
    ((parts[k++] = numbers), ...);
  }

  CLATTER_KERNEL void add(const Spatial& other, double factor) {
    for (int k = 0; k < 6; ++k) parts[k] += other.parts[k] * factor;
  }
};

CLATTER_KERNEL Spatial spatial(const dvec3& angular, const dvec3& linear) {
  return {{angular.x, angular.y, angular.z, linear.x, linear.y, linear.z}};
}

CLATTER_KERNEL Spatial twist_at(const dvec3& point, const dvec3& angular_velocity, const dvec3& velocity) {
  return spatial(angular_velocity, velocity + glm::cross(point, angular_velocity));
}

CLATTER_KERNEL Spatial wrench_at(const dvec3& point, const dvec3& torque, const dvec3& force) {
  return spatial(torque + glm::cross(point, force), force);
}

/// Of a wrench on a twist.
CLATTER_KERNEL double power_of(const Spatial& a, const Spatial& b) {
  return (a.parts[0] * b.parts[0] + a.parts[2] * b.parts[2] + a.parts[4] * b.parts[4]) +
         (a.parts[1] * b.parts[1] + a.parts[3] * b.parts[3] + a.parts[5] * b.parts[5]);
}

/// A symmetric matrix that takes a twist to a momentum.
struct SpatialInertia {
  Spatial columns[6];

  CLATTER_KERNEL Spatial times(const Spatial& twist) const {
    return {{power_of(columns[0], twist), power_of(columns[1], twist), power_of(columns[2], twist),
             power_of(columns[3], twist), power_of(columns[4], twist), power_of(columns[5], twist)}};
  }

  /// Makes it that of a rigid body, which has `inertia` about its centre.
  CLATTER_KERNEL void set(double mass, const dvec3& centre, const dmat3& inertia) {
    const dvec3 m = centre * mass;
    const dvec3 squares = m * centre;
    const dvec3 off(inertia[1][2] - m.y * centre.z, inertia[2][0] - m.z * centre.x, inertia[0][1] - m.x * centre.y);
    columns[0].set(inertia[0][0] + squares.y + squares.z, off.z, off.y, 0, -m.z, m.y);
    columns[1].set(off.z, inertia[1][1] + squares.z + squares.x, off.x, m.z, 0, -m.x);
    columns[2].set(off.y, off.x, inertia[2][2] + squares.x + squares.y, -m.y, m.x, 0);
    columns[3].set(0, m.z, -m.y, mass, 0, 0);
    columns[4].set(-m.z, 0, m.x, 0, mass, 0);
    columns[5].set(m.y, -m.x, 0, 0, 0, mass);
  }
};

}  // namespace clatter::kernels
