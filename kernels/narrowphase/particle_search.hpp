// Finds the surface particles of one body that are within a skin of another's field.
#pragma once

#include "kernels/geometry/particle_field.hpp"

namespace clatter::kernels {

/// One of a body's particles in the body's own frame.
CLATTER_KERNEL SurfaceParticle particle_of(Access<> s, const ParticleSurface& surface, const vec3& scale, int id) {
  SurfaceParticle particle = s.model().particles.particles[surface.first_particle + id];
  particle.anchor *= scale;
  particle.span *= scale;
  return particle;
}

CLATTER_KERNEL vec3 centre_of(const SurfaceParticle& particle) {
  return particle.anchor - particle.outward * particle.radius;
}

/// Where the owner lies in the field's frame. Depths are tiny beside a body, so this is in double precision.
struct RelativePose {
  dquat orientation;
  dvec3 position;

  CLATTER_KERNEL RelativePose(const Body& owner, const Body& field)
      : orientation(reversed(field.orientation) * owner.orientation),
        position(rotate(reversed(field.orientation), owner.position - field.position)) {}
  CLATTER_KERNEL mat3 axes() const { return {glm::mat3_cast(orientation)}; }
  CLATTER_KERNEL dvec3 apply(const vec3& point) const { return position + rotate(orientation, dvec3(point)); }
};

/// Which of a surface's particles a list may take.
struct Selection {
  int layers = 0;  // from the first
  vec3 face{0};    // of a box: only those on the face with this normal that can come over the other's. Zero for any
};

/// It works in the field's axes, from the owner's centre.
class SurfaceSearch {
 public:
  using Data = Access<const Bodies>;

  CLATTER_KERNEL SurfaceSearch(Data s, int owner, int field, float skin)
      : s_(s),
        surface_(s.model().particles.surfaces[s.model().bodies[owner].surface]),
        field_(s.model().bodies[field]),
        scale_(s.model().bodies[owner].half / surface_.half),
        skin_(skin) {
    const RelativePose pose(s.bodies()[owner], s.bodies()[field]);
    axes_ = pose.axes();
    box_ = box_from(field_, pose.position);
  }

  CLATTER_KERNEL const mat3& axes() const { return axes_; }
  CLATTER_KERNEL const BoxField<float>& box() const { return box_; }
  CLATTER_KERNEL float spacing() const { return surface_.spacing; }

  CLATTER_CALLED ParticleTouch<float> touch_along_span(const SurfaceParticle& slider) const {
    const vec3 centre = axes_ * centre_of(slider);
    const vec3 span = axes_ * slider.span;
    return touch_of(box_, centre, span, slider.radius);
  }

  /// Calls visit(id, particle, touch) for each, in the order of their ids. A slider's touch is that of its middle,
  /// with a depth that its span cannot exceed.
  template <class Visit>
  CLATTER_KERNEL void run(const Selection& selection, const Visit& visit) const {
    ivec3 low(0);
    ivec3 high = surface_.cells - 1;
    if (field_.kind != ShapeKind::plane) {
      const vec3 middle = ((box_.low + box_.high) * 0.5F) * axes_;
      const vec3 reach = field_.half * spread() + (skin_ + surface_.reach * largest(scale_));
      low = cell_at(middle - reach);
      high = cell_at(middle + reach);
    }
    const ivec3 cells = surface_.cells;
    for (int layer = 0; layer < selection.layers; ++layer) {
      for (int z = low.z; z <= high.z; ++z) {
        for (int y = low.y; y <= high.y; ++y) {
          const int first = surface_.first_cell + ((layer * cells.z + z) * cells.y + y) * cells.x;
          const int* row = s_.model().particles.cells.data() + first;
          for (int x = low.x; x <= high.x; ++x) {
            if (row[x] >= 0) search(s_.model().particles.clusters[surface_.first_cluster + row[x]], selection, visit);
          }
        }
      }
    }
  }

 private:
  CLATTER_KERNEL mat3 spread() const { return {magnitude(axes_[0]), magnitude(axes_[1]), magnitude(axes_[2])}; }

  CLATTER_KERNEL ivec3 cell_at(const vec3& point) const {
    const vec3 cells(surface_.cells);
    const vec3 place = (point / (surface_.half * scale_) + 1.0F) * cells * 0.5F;
    return {clamped(place.x, 0.0F, cells.x - 1), clamped(place.y, 0.0F, cells.y - 1),
            clamped(place.z, 0.0F, cells.z - 1)};
  }

  CLATTER_KERNEL bool beyond_box(const vec3& centre, const vec3& half, float distance) const {
    const vec3 out = positive_part(box_.low - (centre + half)) + positive_part((centre - half) - box_.high);
    return glm::dot(out, out) > square(distance);
  }

  template <class Visit>
  CLATTER_KERNEL void search(const SurfaceCluster& cluster, const Selection& selection, const Visit& visit) const {
    const vec3 middle = axes_ * (cluster.centre * scale_);
    if (beyond_box(middle, spread() * (cluster.half * scale_), skin_)) return;

    const bool any_face = selection.face == vec3(0);
    for (int id = cluster.first; id < cluster.first + cluster.count; ++id) {
      const SurfaceParticle particle = particle_of(s_, surface_, scale_, id);
      if (!any_face && glm::dot(particle.outward, selection.face) <= 0) continue;
      const vec3 centre = axes_ * centre_of(particle);
      const vec3 span = id < surface_.fixed_count ? vec3(0) : axes_ * particle.span;
      if (beyond_box(centre, magnitude(span), skin_ + particle.radius)) continue;
      const FieldSample<float> sample = box_.at(centre);
      if (!any_face && norm(across(centre - sample.point, axes_ * selection.face)) > skin_) continue;
      // Along a span, a convex field lies above its tangent.
      const float nearer = magnitude(glm::dot(sample.normal, span));
      if (const float depth = particle.radius - sample.distance + nearer; depth > -skin_)
        visit(id, particle, ParticleTouch<float>{sample, depth, 0});
    }
  }

  Data s_;
  const ParticleSurface& surface_;
  const BodyModel& field_;
  vec3 scale_;
  float skin_;
  mat3 axes_{1};
  BoxField<float> box_{};
};

}  // namespace clatter::kernels
