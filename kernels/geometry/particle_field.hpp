// A particle against a box. T is a float or a batch of them, and points are taken from a list's origin.
#pragma once

#include "kernels/geometry/distance.hpp"

namespace clatter::kernels {

/// The nearest point of a surface.
template <class T>
struct FieldSample {
  T distance;  // negative inside
  Vector<T> normal, point;
};

template <class Mask, class T>
CLATTER_KERNEL FieldSample<T> select(Mask condition, const FieldSample<T>& yes, const FieldSample<T>& no) {
  return {select(condition, yes.distance, no.distance), select(condition, yes.normal, no.normal),
          select(condition, yes.point, no.point)};
}

/// The derivative of half the squared distance along `span`, which is linear near an edge.
template <class T>
CLATTER_KERNEL T slope_of(const FieldSample<T>& sample, const Vector<T>& span) {
  return glm::dot(sample.normal, span) * greater(sample.distance, -sample.distance);
}

/// A box, or a plane, which is a box with all but one of its faces far away.
template <class T>
struct BoxField {
  Vector<T> low, high;

  CLATTER_KERNEL FieldSample<T> at(const Vector<T>& point) const {
    const Vector<T> nearest = nearest_to(point);
    const Vector<T> out = point - nearest;
    const T squared = glm::dot(out, out);
    const T least(negligible_square);
    const T distance = root(squared);
    // The division does not wait for the root.
    FieldSample<T> sample{distance, out * (distance * (T(1.0F) / greater(squared, least))), nearest};
    const auto within = squared < least;
    if (rarely(any(within))) sample = select(within, from_inside(point), sample);
    return sample;
  }

  /// The distance times the normal's part along `span`. It takes no root.
  CLATTER_KERNEL T slope_at(const Vector<T>& point, const Vector<T>& span) const {
    const Vector<T> out = point - nearest_to(point);
    const auto within = glm::dot(out, out) < T(negligible_square);
    if (rarely(any(within))) return select(within, slope_of(from_inside(point), span), glm::dot(out, span));
    return glm::dot(out, span);
  }

  CLATTER_KERNEL Vector<T> nearest_to(const Vector<T>& point) const {
    return {clamped(point.x, low.x, high.x), clamped(point.y, low.y, high.y), clamped(point.z, low.z, high.z)};
  }

  CLATTER_KERNEL FieldSample<T> from_inside(const Vector<T>& point) const {
    const T zero(0.0F);
    const Vector<T> above = point - high;
    const Vector<T> below = low - point;
    const Vector<T> over(greater(above.x, below.x), greater(above.y, below.y), greater(above.z, below.z));
    const auto side = [](T up, T down) CLATTER_LAMBDA { return select(up < down, T(-1.0F), T(1.0F)); };
    Vector<T> normal = select(over.x < over.y, Vector<T>(zero, side(above.y, below.y), zero),
                              Vector<T>(side(above.x, below.x), zero, zero));
    normal = select(greater(over.x, over.y) < over.z, Vector<T>(zero, zero, side(above.z, below.z)), normal);
    return {largest(over), normal, point};
  }
};

/// The box around a body as seen from `origin`, a point of its own frame.
CLATTER_KERNEL BoxField<float> box_from(const BodyModel& model, const dvec3& origin) {
  if (model.kind == ShapeKind::plane) return {vec3(-runaway), vec3(runaway, -origin.y, runaway)};
  return {vec3(-dvec3(model.half) - origin), vec3(dvec3(model.half) - origin)};
}

/// How a particle meets a field.
template <class T>
struct ParticleTouch {
  FieldSample<T> sample;
  T depth;  // that its spring feels
  T slide;
};

template <class T>
CLATTER_KERNEL ParticleTouch<T> touch_fixed(const BoxField<T>& field, const Vector<T>& centre, T radius) {
  const FieldSample<T> sample = field.at(centre);
  return {sample, radius - sample.distance, T(0.0F)};
}

/// A slider goes to the point of its span that is nearest to the field, so two edges cannot pass into each other
/// between fixed particles. Its spring takes only the depth that those at the span's ends do not have. So it carries
/// nothing while its edge lies flat, when that point could be anywhere. With no span it is a fixed particle.
template <class T>
CLATTER_KERNEL ParticleTouch<T> touch_sliding(const BoxField<T>& field, const Vector<T>& centre, const Vector<T>& span,
                                              T radius) {
  const T zero(0.0F);
  const T length_squared = glm::dot(span, span);

  const FieldSample<T> start = field.at(centre - span);
  const FieldSample<T> end = field.at(centre + span);
  const auto at_end = end.distance < start.distance;
  FieldSample<T> nearest = select(at_end, end, start);
  T slide = select(at_end, T(1.0F), T(-1.0F));
  const T shared = select(zero < length_squared, greater(radius - nearest.distance, zero), zero);

  T low_slope = slope_of(start, span);
  T high_slope = slope_of(end, span);
  const auto dips = low_slope < zero && zero < high_slope;
  if (any(dips)) {
    T low(-1.0F);
    T high(1.0F);
    for (int i = 0; i < slider_halvings; ++i) {
      const T middle = (low + high) * T(0.5F);
      const T slope = field.slope_at(centre + span * middle, span);
      const auto falls = slope < zero;
      low = select(falls, middle, low);
      low_slope = select(falls, slope, low_slope);
      high = select(falls, high, middle);
      high_slope = select(falls, high_slope, slope);
    }
    const T place = low + (high - low) * (low_slope / select(dips, low_slope - high_slope, T(1.0F)));
    FieldSample<T> found = field.at(centre + span * place);
    const Vector<T> square_on =
        found.normal - span * (glm::dot(found.normal, span) / select(dips, length_squared, T(1.0F)));
    const T size = norm(square_on);
    const T least(piercing_sine);
    found.normal = select(least < size, square_on * (T(1.0F) / greater(size, least)), found.normal);
    const auto nearer = dips && found.distance < nearest.distance;
    nearest = select(nearer, found, nearest);
    slide = select(nearer, place, slide);
  }
  return {nearest, radius - nearest.distance - shared, select(zero < length_squared, slide, zero)};
}

CLATTER_CALLED ParticleTouch<float> touch_one_sliding(const BoxField<float>& field, vec3 centre, vec3 span,
                                                      float radius) {
  return touch_sliding(field, centre, span, radius);
}

CLATTER_KERNEL ParticleTouch<float> touch_of(const BoxField<float>& field, const vec3& centre, const vec3& span,
                                             float radius) {
  return span == vec3(0) ? touch_fixed(field, centre, radius) : touch_one_sliding(field, centre, span, radius);
}

/// A particle whose centre has been pressed into the field keeps the side that it came from, so it is not pushed out
/// through another face, or on through a thin wall. `step` bounds its motion since it last looked; the last two give
/// the normal that it saw then, and that motion.
template <class T, class Normal, class Moved>
CLATTER_KERNEL void keep_side(ParticleTouch<T>& touch, T radius, T last_depth, T step, const Normal& normal_before,
                              const Moved& moved) {
  const auto inside = touch.sample.distance < T(0.0F);
  if (!rarely(any(inside || (radius < last_depth + step && T(0.0F) < radius)))) return;
  const Vector<T> last_normal = normal_before();
  const T depth = last_depth - glm::dot(moved(), last_normal);
  const T cosine = glm::dot(touch.sample.normal, last_normal);
  const auto known = T(0.5F) < glm::dot(last_normal, last_normal) && T(0.0F) < radius;
  const auto at_another_face = inside && cosine < T(other_face_cosine);
  const auto came_through = radius < last_depth && cosine < T(came_through_cosine);
  const auto jumped_through = radius < lesser(depth, last_depth + step) && cosine < T(jumped_through_cosine);
  const auto kept = known && (at_another_face || came_through || jumped_through);
  touch.depth = select(kept, depth, touch.depth);
  touch.sample.normal = select(kept, last_normal, touch.sample.normal);
}

}  // namespace clatter::kernels
