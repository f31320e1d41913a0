#include "render/framing.hpp"

#include <algorithm>

namespace clatter::render {

Vec3 half_of(const Shape& shape) {
  const auto [low, high] = bounds_of(shape);
  return (high - low) / 2.0;
}

bool is_ball(const BodyDef& body) {
  return std::holds_alternative<Sphere>(body.shape) || body.collider == Collider::bounding_sphere;
}

bool has_balls(const Scene& scene) { return std::ranges::any_of(scene.bodies, &is_ball); }

Extent extent_of(const Scene& scene) {
  Vec3 low(std::numeric_limits<double>::infinity());
  Vec3 high = -low;
  const auto include = [&](const Vec3& centre, const Vec3& reach) {
    low = glm::min(low, centre - reach);
    high = glm::max(high, centre + reach);
  };
  const auto include_body = [&](const BodyDef& body) {
    const auto [own_low, own_high] = bounds_of(body.shape);
    const Vec3 half = (own_high - own_low) / 2.0;
    const glm::dmat3 axes = glm::mat3_cast(glm::normalize(body.orientation));
    const Vec3 reach = glm::abs(axes[0]) * half.x + glm::abs(axes[1]) * half.y + glm::abs(axes[2]) * half.z;
    // A block's room to turn keeps a tower from filling the picture.
    include(body.position + axes * (own_low + half),
            std::holds_alternative<Box>(body.shape) && half.x < 30 * half.y ? Vec3(glm::length(half)) : reach);
  };
  for (const BodyDef& body : scene.bodies) {
    if (!body.is_static) include_body(body);
  }
  for (const GrainsDef& group : scene.grains) {
    for (const Grain& grain : group.grains) include(grain.position, Vec3(grain.radius));
  }
  for (const EmitterDef& emitter : scene.emitters) {
    // With the floor under it, where its grains will lie.
    include((emitter.min + emitter.max) / 2.0, (emitter.max - emitter.min) / 2.0 + emitter.radius);
    for (const PlaneDef& plane : scene.planes) {
      const Vec3 normal = glm::normalize(plane.normal);
      const double height = glm::dot(emitter.min - plane.point, normal);
      if (glm::dot(normal, scene.world.gravity) < 0) include(emitter.min - normal * height, Vec3(emitter.radius));
    }
  }
  // What holds them is part of the picture, unless it would dwarf them.
  const double largest = low.x > high.x ? std::numeric_limits<double>::infinity() : 3 * glm::distance(low, high);
  for (const BodyDef& body : scene.bodies) {
    if (body.is_static && glm::length(half_of(body.shape)) < largest) include_body(body);
  }
  for (const PlaneDef& plane : scene.planes) {
    if (plane.drawn_size != Vec3(0) && glm::length(plane.drawn_size) < 2 * largest)
      include(plane.point, plane.drawn_size / 2.0);
  }
  const Quat upright = upright_for(scene.world.gravity);
  return low.x > high.x ? Extent{.upright = upright}
                        : Extent{(low + high) / 2.0, glm::distance(low, high) / 2, upright};
}

}  // namespace clatter::render
