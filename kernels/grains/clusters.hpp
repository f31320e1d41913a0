// Soft bodies: shape matching over overlapping clusters (Mueller et al. 2005). Each grain is pulled towards its place
// in its clusters' matched shapes by a spring of a fixed rate, so the substeps do not change how stiff the body is.
#pragma once

#include "kernels/data/access.hpp"

namespace clatter::kernels {

/// The columns of a matrix.
template <class T>
struct Axes {
  Vector<T> x, y, z;

  CLATTER_KERNEL Vector<T> times(const Vector<T>& v) const { return x * v.x + y * v.y + z * v.z; }
  CLATTER_KERNEL Vector<T> transposed_times(const Vector<T>& v) const {
    return {glm::dot(x, v), glm::dot(y, v), glm::dot(z, v)};
  }
};

template <class T>
CLATTER_KERNEL Axes<T> axes_of(const Rotation<T>& q) {
  const Vector<T> twice(q.x + q.x, q.y + q.y, q.z + q.z);
  const Vector<T> squares(twice.x * q.x, twice.y * q.y, twice.z * q.z);
  const Vector<T> mixed(twice.y * q.z, twice.z * q.x, twice.x * q.y);
  const Vector<T> skew = twice * q.w;
  const T one(1.0F);
  return {{one - (squares.y + squares.z), mixed.z + skew.z, mixed.y - skew.y},
          {mixed.z - skew.z, one - (squares.z + squares.x), mixed.x + skew.x},
          {mixed.y + skew.y, mixed.x - skew.x, one - (squares.x + squares.y)}};
}

/// One Newton step towards the polar rotation of `moment`, which is near the identity and in squared spacings. Returns
/// a Gibbs vector. The small term on the diagonal keeps a rod or a single grain from turning about what it cannot tell.
template <class T>
CLATTER_KERNEL Vector<T> polar_step(const Axes<T>& moment) {
  const auto sizes = [](const Vector<T>& v) CLATTER_LAMBDA {
    return Vector<T>(greater(v.x, -v.x), greater(v.y, -v.y), greater(v.z, -v.z));
  };
  const T least(1 / polar_step_divisor);
  const Vector<T> upper(moment.y.z, moment.z.x, moment.x.y);
  const Vector<T> lower(moment.z.y, moment.x.z, moment.y.x);
  const Vector<T> stretch = sizes({moment.x.x, moment.y.y, moment.z.z});
  const Vector<T> off = (upper + lower) * T(-0.5F);
  const Vector<T> size = sizes(off);
  // It outweighs the rest of its row, so that there is a solution however the cluster is crushed.
  const Vector<T> diagonal(greater(stretch.y + stretch.z, size.y + size.z) + least,
                           greater(stretch.z + stretch.x, size.z + size.x) + least,
                           greater(stretch.x + stretch.y, size.x + size.y) + least);
  const Vector<T> gibbs = solve_symmetric(diagonal, off, (upper - lower) * T(0.5F));
  return gibbs * scale_within(T(most_polar_step), glm::dot(gibbs, gibbs));
}

/// Where the pulls on member k of all clusters begin.
CLATTER_KERNEL int first_pull(Access<> s, int k) { return k * tiles_for(s.model().grains.cluster_count) * tile_width; }

/// Each lane takes one cluster, and leaves the acceleration that it gives each member in `pulls`.
struct MatchClusters {
  template <class T>
  CLATTER_KERNEL static void run(Access<Grains> s, const SubstepParams& params, int first) {
    const Slot<T> at(first);
    ClusterTile& tile = s.grains().clusters[at.tile];
    const auto live = T(0.0F) < at(tile.live);
    if (!any(live)) return;
    const Vector<T> none(T(0.0F));
    const T scale = T(1.0F) / square(at(tile.spacing));

    const BallRow* balls = s.grains().balls.data();
    BallRow origins[Lanes<T>::width];
    for (int lane = 0; lane < Lanes<T>::width; ++lane) origins[lane] = balls[at(tile.places[cell_corners - 1])[lane]];
    Vector<T> places[cell_corners];
    Vector<T> mean = none;
    Axes<T> moment{none, none, none};
    T count = at(tile.present[cell_corners - 1]);
    places[cell_corners - 1] = none;
    for (int k = 0; k < cell_corners - 1; ++k) {
      places[k] = -vector_of(Lanes<T>::apart(&origins[0], balls, at(tile.places[k])));
      const Vector<T> rest = at(tile.rest[k]);
      mean += places[k];
      moment = {moment.x + places[k] * rest.x, moment.y + places[k] * rest.y, moment.z + places[k] * rest.z};
      count += at(tile.present[k]);
    }
    mean *= T(1.0F) / count;
    const Axes<T> axes = turn(tile, at, live, {moment.x * scale, moment.y * scale, moment.z * scale});

    // A dashpot beside the spring acts on the change of shape alone, and damps the lattice's own mode by a half.
    const T spring = square(at(tile.elastic_rate)) * T(1.0F / cell_corners);
    const T drag = at(tile.elastic_rate) / T(cell_corners * params.h);
    T strain_squared(0.0F);
    Vector<T> pulls[cell_corners];
    Vector<T> torque = none;
    Vector<T> squares = none;
    Vector<T> products = none;
    for (int k = 0; k < cell_corners; ++k) {
      const Vector<T> place = axes.transposed_times(places[k] - mean) * at(tile.present[k]);
      const Vector<T> strain = place - at(tile.rest[k]);
      places[k] = place;
      pulls[k] = (at(tile.strain[k]) - strain) * drag - strain * spring;
      at.set(tile.strain[k], select(live, strain, at(tile.strain[k])));
      strain_squared += glm::dot(strain, strain);
      torque += glm::cross(place, pulls[k]);
      squares += place * place;
      products -= Vector<T>(place.y * place.z, place.z * place.x, place.x * place.y);
    }

    // The matched rotation lags a little behind a turning body, and would brake it. So the net torque is taken out.
    const Vector<T> inertia = (squares.x + squares.y + squares.z - squares) * scale + T(least_cluster_inertia);
    const Vector<T> turning = solve_symmetric(inertia, products * scale, torque * scale);
    for (int k = 0; k < cell_corners; ++k) {
      OwnRecords<T>().set(s.grains().pulls.data() + first_pull(s, k) + first, &ClusterPull::acceleration,
                          axes.times(pulls[k] - glm::cross(turning, places[k])), T(0.0F));
    }

    const T limit_squared = square(at(tile.yield_strain) * at(tile.spacing) * T(0.5F)) * count;
    if (const auto yields = live && limit_squared < strain_squared; any(yields))
      flow(tile, at, yields, T(1.0F) - root(limit_squared / strain_squared));
  }

 private:
  /// Turns the cluster towards the rotation that fits best, and returns its new axes.
  template <class T, class Mask>
  CLATTER_KERNEL static Axes<T> turn(ClusterTile& tile, const Slot<T>& at, Mask live, const Axes<T>& moment) {
    const Vector<T> vector = at(tile.orientation);
    const Rotation<T> old(at(tile.orientation_w), vector.x, vector.y, vector.z);
    const Axes<T> before = axes_of(old);
    const Rotation<T> now =
        turned(old, before.times(polar_step<T>({before.transposed_times(moment.x), before.transposed_times(moment.y),
                                                before.transposed_times(moment.z)})));
    at.set(tile.orientation, select(live, Vector<T>(now.x, now.y, now.z), vector));
    at.set(tile.orientation_w, select(live, now.w, old.w));
    return axes_of(now);
  }

  /// Moves a share of the strain into the shape at rest.
  template <class T, class Mask>
  CLATTER_KERNEL static void flow(ClusterTile& tile, const Slot<T>& at, Mask yields, const T& share) {
    for (int k = 0; k < cell_corners; ++k) {
      const Vector<T> rest = at(tile.rest[k]);
      const Vector<T> strain = at(tile.strain[k]);
      at.set(tile.rest[k], select(yields, rest + strain * share, rest));
      at.set(tile.strain[k], select(yields, strain - strain * share, strain));
    }
  }
};

/// Adds what its clusters do to a grain of a soft body.
template <class T>
CLATTER_KERNEL void add_elastic_pull(Access<const Grains> s, const Slot<T>& at, Vector<T>& acceleration) {
  const SiteTile& site = s.grains().sites[at.tile];
  const auto soft = T(0.0F) < at(site.soft);
  if (!any(soft)) return;
  Vector<T> total(T(0.0F));
  for (int k = 0; k < cell_corners; ++k)
    total += at.vector(s.grains().pulls.data() + first_pull(s, k), &ClusterPull::acceleration, site.clusters[k]);
  acceleration = select(soft, acceleration + total, acceleration);
}

}  // namespace clatter::kernels
