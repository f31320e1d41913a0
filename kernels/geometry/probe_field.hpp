// The distance field that probes look at: exact for a primitive and for a mesh of few triangles, and sampled in a
// narrow band for a fine mesh, so that a look costs the same however many triangles it has.
#pragma once

#include "kernels/geometry/distance.hpp"

namespace clatter::kernels {

/// Trilinear interpolation in one cell, with that interpolant's own gradient. `place` is from 0 to 1 on each axis.
CLATTER_KERNEL Nearest interpolated(const Brick& brick, const ivec3& cell, const vec3& place) {
  const float* corner = &brick.distances[(cell.z * brick_side + cell.y) * brick_side + cell.x];
  const auto row = [&](int at) {
    return glm::vec2(corner[at] + (corner[at + 1] - corner[at]) * place.x, corner[at + 1] - corner[at]);
  };
  const auto layer = [&](int at) {
    const glm::vec2 low = row(at);
    const glm::vec2 rise = row(at + brick_side) - low;
    return vec3(low + rise * place.y, rise.x);
  };
  const vec3 low = layer(0);
  const vec3 rise = layer(brick_side * brick_side) - low;
  const vec3 here = low + rise * place.z;  // the value, and its slopes along x and y
  const vec3 gradient(here.y, here.z, rise.x);
  return {here.x, gradient * (1 / greater(norm(gradient), negligible_length))};
}

constexpr unsigned bit_of_cell(const ivec3& cell) { return (cell.z * brick_cells + cell.y) * brick_cells + cell.x; }

/// Points are in the frame of the field's body.
class ProbeField {
 public:
  CLATTER_KERNEL ProbeField(Access<> s, const BodyModel& model, float slop) : s_(s), model_(model), slop_(slop) {}

  CLATTER_KERNEL ShapeKind kind() const { return model_.kind; }
  CLATTER_KERNEL ShapeView view() const { return view_of(s_, model_); }

  /// With no normal, the distance is only a lower bound, and at least `limit`.
  CLATTER_CALLED Nearest at(vec3 point, float limit) const {
    if (model_.kind != ShapeKind::mesh) return nearest_on(view(), point, limit);
    const Nearest sampled = sample(point);
    if (sampled.found() || sampled.distance >= limit) return sampled;
    return nearest_on_mesh(view(), point, limit, nullptr);
  }

  /// The distance or less, and no more work than telling whether it is below `limit` takes.
  CLATTER_CALLED float bound(vec3 point, float limit) const {
    if (model_.kind != ShapeKind::mesh) return nearest_on(view(), point, limit).distance;
    const float sampled = sample(point).distance;
    return sampled >= limit || sampled_field().cell > 0 ? sampled
                                                        : nearest_on_mesh(view(), point, limit, nullptr).distance;
  }

 private:
  CLATTER_KERNEL const SampledField& sampled_field() const { return s_.model().probes.sets[model_.probes].field; }

  /// It has a normal where the samples can be trusted. Elsewhere it is a lower bound.
  CLATTER_KERNEL Nearest sample(const vec3& point) const {
    const SampledField& field = sampled_field();
    const vec3 place = field.cell > 0 ? (point - field.low) * (1 / field.cell) : vec3(-1);
    const vec3 end(field.sites * brick_cells);
    if (!(smallest(place) >= 0 && largest(place - end) < 0)) {
      const float outside = box_distance(point, model_.half);
      return {outside > 0 ? outside : -runaway, vec3(0)};
    }
    const ivec3 cell(place);
    const ivec3 index = cell / brick_cells;
    const BrickSite site =
        s_.model().probes.sites[field.first_site + (index.z * field.sites.y + index.y) * field.sites.x + index.x];
    if (site.brick == no_index)
      return {site.distance - field.cell * norm(place - (vec3(index) + 0.5F) * static_cast<float>(brick_cells)),
              vec3(0)};
    const Brick& brick = s_.model().probes.bricks[field.first_brick + site.brick];
    const ivec3 within = cell - index * brick_cells;
    const vec3 share = place - vec3(cell);
    const Nearest near = interpolated(brick, within, share);
    if ((brick.trusted >> bit_of_cell(within)) % 2 == 1)
      return field.tolerance <= slop_ ? near : Nearest{near.distance - field.tolerance, vec3(0)};
    // No distance changes faster than the point moves, so this is the most that interpolation can be off by.
    return {near.distance - field.cell * root(glm::dot(share, 1.0F - share)), vec3(0)};
  }

  Access<> s_;
  const BodyModel& model_;
  float slop_;
};

}  // namespace clatter::kernels
