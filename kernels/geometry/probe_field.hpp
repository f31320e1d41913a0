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
  CLATTER_KERNEL ProbeField(Access<> s, const BodyModel& model, float slop)
      : s_(s),
        model_(model),
        slop_(slop),
        sampled_(model.kind == ShapeKind::mesh && s.model().probes.sets[model.probes].field.cell > 0
                     ? &s.model().probes.sets[model.probes].field
                     : nullptr) {}

  CLATTER_KERNEL const BodyModel& model() const { return model_; }
  CLATTER_KERNEL ShapeKind kind() const { return model_.kind; }
  CLATTER_KERNEL ShapeView view() const { return view_of(s_, model_); }

  /// With no normal, the distance is only a lower bound, and at least `limit`. Where triangles would have to be
  /// searched, a plane of the hull does instead if it is `enough` away.
  CLATTER_CALLED Nearest at(vec3 point, float limit, float enough = runaway) const {
    if (model_.kind != ShapeKind::mesh) return nearest_on(view(), point, limit);
    const Nearest sampled = sampled_ != nullptr ? sample(point, limit) : Nearest{outside_box(point), vec3(0)};
    if (sampled.found() || sampled.distance >= limit) return sampled;
    if (const Nearest hull = plane_near(point); hull.distance >= enough) return hull;
    return nearest_on_mesh(view(), point, limit, nullptr);
  }

  /// See ListedProbe::curve. A shape of revolution looks the same from all round its axis. With a flat plane that spun
  /// with it, a needle would tip over under a ball and be set right by each look, and so would never stop trembling.
  CLATTER_KERNEL vec3 curve_at(const vec3& point, const vec3& normal) const {
    const float outward = normal.x * point.x + normal.z * point.z;
    const float squared = square(point.x) + square(point.z);
    if (!traits_of(model_.kind).revolved || !(outward > 0) || 4 * squared < square(model_.half.x)) return vec3(0);
    return vec3(point.z, 0, -point.x) * (root(outward) / squared);
  }

  /// A plane that the whole field lies behind, as the distance and the normal of a point. There is none if the normal
  /// is zero.
  CLATTER_KERNEL Nearest plane_near(const vec3& point) const {
    if (model_.kind == ShapeKind::plane) return {point.y, {0, 1, 0}};
    if (sampled_ == nullptr) return {-runaway, vec3(0)};
    const BrickSite& site = site_at(brick_of(cell_at((point - sampled_->low) * sampled_->per_cell)));
    return {glm::dot(site.normal, point) - site.offset, site.normal};
  }

  /// The distance or less, or else zero, by the hull and the box alone. It takes lanes.
  template <class T>
  CLATTER_KERNEL T rough_bound(const Vector<T>& point) const {
    if (model_.kind == ShapeKind::plane) return point.y;
    const auto over = [&](const T& x, float half) CLATTER_LAMBDA { return greater(greater(x, -x) - T(half), T(0.0F)); };
    const T by_box =
        norm(Vector<T>(over(point.x, model_.half.x), over(point.y, model_.half.y), over(point.z, model_.half.z)));
    if (sampled_ == nullptr) return by_box;
    const SampledField& field = *sampled_;
    const auto along = [&](const T& x, int axis) CLATTER_LAMBDA {
      return Lanes<T>::whole(clamped((x - T(field.low[axis])) * T(field.per_cell), T(0.0F), T(field.last_cell[axis])) *
                             T(1.0F / brick_cells));
    };
    int sites[Lanes<T>::width];
    Lanes<T>::store_whole(
        &sites[0], (along(point.z, 2) * T(field.sites.y) + along(point.y, 1)) * T(field.sites.x) + along(point.x, 0));
    const Quad<T> plane =
        Lanes<T>::gather(s_.model().probes.sites.data() + field.first_site, &BrickSite::normal, &sites[0]);
    return greater(glm::dot(vector_of(plane), point) - plane.w, by_box);
  }

  /// The distance or less, and no more work than telling whether it is below `limit` takes.
  CLATTER_KERNEL float bound(const vec3& point, float limit) const {
    if (model_.kind == ShapeKind::plane) return point.y;
    return sampled_ != nullptr ? sample(point, lesser(limit, sampled_->cell)).distance : at(point, limit).distance;
  }

 private:
  CLATTER_KERNEL float outside_box(const vec3& point) const {
    const float outside = box_distance(point, model_.half);
    return outside > 0 ? outside : -runaway;
  }

  /// The nearest, for a place outside the grid.
  CLATTER_KERNEL ivec3 cell_at(const vec3& place) const {
    const vec3& last = sampled_->last_cell;
    return {clamped(place.x, 0.0F, last.x), clamped(place.y, 0.0F, last.y), clamped(place.z, 0.0F, last.z)};
  }
  CLATTER_KERNEL static ivec3 brick_of(const ivec3& cell) {
    return {glm::uvec3(cell) / static_cast<unsigned>(brick_cells)};
  }
  CLATTER_KERNEL const BrickSite& site_at(const ivec3& index) const {
    return s_.model()
        .probes.sites[sampled_->first_site + (index.z * sampled_->sites.y + index.y) * sampled_->sites.x + index.x];
  }

  /// It has a normal where the samples can be trusted. Elsewhere it is a lower bound.
  CLATTER_KERNEL Nearest sample(const vec3& point, float limit) const {
    const SampledField& field = *sampled_;
    const vec3 place = (point - field.low) * field.per_cell;
    const ivec3 cell = cell_at(place);
    const ivec3 index = brick_of(cell);
    const BrickSite& site = site_at(index);
    const float beyond =
        greater(glm::dot(site.normal, point) - site.offset,
                site.distance - field.cell * norm(place - (vec3(index) + 0.5F) * static_cast<float>(brick_cells)));
    if (beyond >= limit || site.brick == no_index) return {beyond, vec3(0)};
    const Brick& brick = s_.model().probes.bricks[field.first_brick + site.brick];
    const ivec3 within = cell - index * brick_cells;
    const vec3 share = place - vec3(cell);
    if (!(smallest(share) >= 0 && largest(share) <= 1)) return {beyond, vec3(0)};
    const Nearest near = interpolated(brick, within, share);
    if ((brick.trusted >> bit_of_cell(within)) % 2 == 1)
      return field.tolerance <= slop_ ? near : Nearest{near.distance - field.tolerance, vec3(0)};
    // No distance changes faster than the point moves, so this is the most that interpolation can be off by. Further
    // out it is off by less, since a squared distance curves no more than that from a single point.
    const float most = field.cell * root(glm::dot(share, 1.0F - share));
    return {greater(beyond, near.distance > most ? root(square(near.distance) - square(most)) : near.distance - most),
            vec3(0)};
  }

  Access<> s_;
  const BodyModel& model_;
  float slop_;
  const SampledField* sampled_;
};

}  // namespace clatter::kernels
