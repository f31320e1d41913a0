// Arithmetic that gives the same bits on every back end: + - * / and square root, in a fixed order.
// T is float, double or a batch of floats.
#pragma once

#include <glm/glm.hpp>
#include <glm/gtc/quaternion.hpp>

#include "kernels/core/portable.hpp"
#include "kernels/core/tolerances.hpp"

namespace clatter::kernels {

using glm::dmat3;
using glm::dquat;
using glm::dvec3;
using glm::ivec3;
using glm::mat3;
using glm::quat;
using glm::vec3;
using glm::vec4;

template <class T>
using Vector = glm::vec<3, T>;
template <class T>
using Quad = glm::vec<4, T>;
template <class T>
using Rotation = glm::qua<T>;

/// GLM 1.0 negates by subtracting from zero, which gives +0 where earlier versions give -0. This one is the same in
/// all.
template <class T>
CLATTER_KERNEL Vector<T> operator-(const Vector<T>& v) {
  return {-v.x, -v.y, -v.z};
}

// nvcc turns a plain `a < b ? a : b` into min.f32, which orders -0 and +0 otherwise than the host does.
#ifdef __CUDA_ARCH__
CLATTER_KERNEL float select(bool condition, float yes, float no) {
  float result;
  asm("{ .reg .pred p; setp.ne.s32 p, %1, 0; selp.f32 %0, %2, %3, p; }"
      : "=f"(result)
      : "r"(static_cast<int>(condition)), "f"(yes), "f"(no));
  return result;
}
CLATTER_KERNEL double select(bool condition, double yes, double no) {
  double result;
  asm("{ .reg .pred p; setp.ne.s32 p, %1, 0; selp.f64 %0, %2, %3, p; }"
      : "=d"(result)
      : "r"(static_cast<int>(condition)), "d"(yes), "d"(no));
  return result;
}
#else
CLATTER_KERNEL float select(bool condition, float yes, float no) { return condition ? yes : no; }
CLATTER_KERNEL double select(bool condition, double yes, double no) { return condition ? yes : no; }
#endif
CLATTER_KERNEL int select(bool condition, int yes, int no) { return condition ? yes : no; }
CLATTER_KERNEL bool any(bool condition) { return condition; }
CLATTER_KERNEL float root(float value) { return std::sqrt(value); }
CLATTER_KERNEL double root(double value) { return std::sqrt(value); }
CLATTER_KERNEL float magnitude(float value) { return std::fabs(value); }
CLATTER_KERNEL double magnitude(double value) { return std::fabs(value); }
CLATTER_KERNEL float sign_of(float value) { return select(value < 0, -1.0F, 1.0F); }

template <class Mask, class T>
CLATTER_KERNEL Vector<T> select(Mask condition, const Vector<T>& yes, const Vector<T>& no) {
  return {select(condition, yes.x, no.x), select(condition, yes.y, no.y), select(condition, yes.z, no.z)};
}
template <class T>
CLATTER_KERNEL T lesser(T a, T b) {
  return select(a < b, a, b);
}
template <class T>
CLATTER_KERNEL T greater(T a, T b) {
  return select(b < a, a, b);
}
template <class T>
CLATTER_KERNEL T clamped(T value, T low, T high) {
  return lesser(greater(value, low), high);
}
template <class T>
CLATTER_KERNEL Vector<T> within_axes(const Vector<T>& v, const Vector<T>& limits) {
  return {clamped(v.x, -limits.x, limits.x), clamped(v.y, -limits.y, limits.y), clamped(v.z, -limits.z, limits.z)};
}
template <class T>
CLATTER_KERNEL T square(T value) {
  return value * value;
}
template <class T>
CLATTER_KERNEL T norm(const Vector<T>& v) {
  return root(glm::dot(v, v));
}
template <class T>
CLATTER_KERNEL Vector<T> magnitude(const Vector<T>& v) {
  return {magnitude(v.x), magnitude(v.y), magnitude(v.z)};
}
template <class T>
CLATTER_KERNEL T largest(const Vector<T>& v) {
  return greater(greater(v.x, v.y), v.z);
}
template <class T>
CLATTER_KERNEL T smallest(const Vector<T>& v) {
  return lesser(lesser(v.x, v.y), v.z);
}
CLATTER_KERNEL int largest_axis(const vec3& v) {
  return v.x >= v.y && v.x >= v.z ? 0 : 2 - static_cast<int>(v.y >= v.z);
}
CLATTER_KERNEL vec3 unit_axis(int axis) {
  return {static_cast<float>(axis == 0), static_cast<float>(axis == 1), static_cast<float>(axis == 2)};
}

/// a_y b_z, a_z b_x and a_x b_y: for parallel vectors, their outer product off its diagonal.
CLATTER_KERNEL vec3 mixed_products(const vec3& a, const vec3& b) { return {a.y * b.z, a.z * b.x, a.x * b.y}; }

/// The part of `v` at right angles to the unit (or zero) vector `axis`.
template <class T>
CLATTER_KERNEL Vector<T> across(const Vector<T>& v, const Vector<T>& axis) {
  return v - axis * glm::dot(v, axis);
}

/// Rounds away what lies below about 1e-7 of `scale`, so that decaying state reaches zero and never turns denormal.
template <class V, class T>
CLATTER_KERNEL V flushed(const V& value, T scale) {
  return (value + scale) - scale;
}

/// What a vector is scaled by so that its size stays within `limit`.
template <class T>
CLATTER_KERNEL T scale_within(T limit, T size_squared) {
  return limit / greater(root(size_squared), greater(limit, T(negligible_length)));
}

/// The mean rate of change over `time` of a value that is driven at `rate` and decays by `damping` a second.
/// It is of second order, stable for any damping, and gives the exact terminal value.
template <class T>
CLATTER_KERNEL Vector<T> damped_rate(const Vector<T>& value, const Vector<T>& rate, T damping, T time) {
  const T half = T(1.0F) + damping * time * T(0.5F);
  return (rate - value * damping) * (half / (T(1.0F) + damping * time * half));
}

/// q v - v, with no cancellation when the rotation is small.
template <class T>
CLATTER_KERNEL Vector<T> swing(const Rotation<T>& q, const Vector<T>& v) {
  const Vector<T> axis(q.x, q.y, q.z);
  const Vector<T> once = glm::cross(axis, v);
  const Vector<T> twice = once + once;
  return twice * q.w + glm::cross(axis, twice);
}
template <class T>
CLATTER_KERNEL Vector<T> rotate(const Rotation<T>& q, const Vector<T>& v) {
  return v + swing(q, v);
}
/// The opposite rotation; -q is the same rotation as q, so one sign does it.
template <class T>
CLATTER_KERNEL Rotation<T> reversed(const Rotation<T>& q) {
  return {-q.w, q.x, q.y, q.z};
}

/// Twice the sine of half of it, which is also the most that a point at a unit distance moves by.
CLATTER_KERNEL float angle_between(const quat& one, const quat& other) {
  const quat change = other * reversed(one);
  return 2 * norm(vec3(change.x, change.y, change.z));
}

template <class T>
CLATTER_KERNEL Rotation<T> normalized(const Rotation<T>& q) {
  const T scale = T(1.0F) / root((q.w * q.w + q.x * q.x) + (q.y * q.y + q.z * q.z));
  return {q.w * scale, q.x * scale, q.y * scale, q.z * scale};
}

/// `q` followed by the rotation with Gibbs vector `gibbs` (the axis times the tangent of half the angle).
template <class T>
CLATTER_KERNEL Rotation<T> turned(const Rotation<T>& q, const Vector<T>& gibbs) {
  const Vector<T> axis(q.x, q.y, q.z);
  const Vector<T> next = axis + (gibbs * q.w + glm::cross(gibbs, axis));
  return normalized(Rotation<T>(q.w - glm::dot(gibbs, axis), next.x, next.y, next.z));
}

/// Solves M x = b for a symmetric M with the given diagonal and `off` = (m_yz, m_zx, m_xy).
template <class T>
CLATTER_KERNEL Vector<T> solve_symmetric(const Vector<T>& diagonal, const Vector<T>& off, const Vector<T>& b) {
  const Vector<T> minor(diagonal.y * diagonal.z - off.x * off.x, diagonal.z * diagonal.x - off.y * off.y,
                        diagonal.x * diagonal.y - off.z * off.z);
  const Vector<T> mixed(off.y * off.z - off.x * diagonal.x, off.z * off.x - off.y * diagonal.y,
                        off.x * off.y - off.z * diagonal.z);
  const T scale = T(1.0F) / (diagonal.x * minor.x + off.z * mixed.z + off.y * mixed.y);
  return Vector<T>(minor.x * b.x + mixed.z * b.y + mixed.y * b.z, mixed.z * b.x + minor.y * b.y + mixed.x * b.z,
                   mixed.y * b.x + mixed.x * b.y + minor.z * b.z) *
         scale;
}

/// The half extents of the upright box around one that is turned by `axes`.
CLATTER_KERNEL vec3 extent_of(const mat3& axes, const vec3& half) {
  return magnitude(axes[0]) * half.x + magnitude(axes[1]) * half.y + magnitude(axes[2]) * half.z;
}

}  // namespace clatter::kernels
