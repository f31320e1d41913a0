// Soft bodies: shape matching over overlapping clusters (Mueller et al. 2005). Each grain is pulled towards its place
// in its clusters' matched shapes by a spring of a fixed rate, so the substeps do not change how stiff the body is.
#pragma once

#include "kernels/core/polar.hpp"
#include "kernels/solver/actuators.hpp"

namespace clatter::kernels {

CLATTER_KERNEL const SoftSite& site_of(Access<> s, const GrainGroup& group, int grain) {
  return s.model().grains.sites[group.first_site + grain - group.first];
}

/// One Newton step towards the polar rotation of `moment`, which is near the identity. Returns a Gibbs vector.
/// The small term on the diagonal keeps a rod or a single grain from turning about what it cannot tell.
CLATTER_KERNEL vec3 polar_step(const mat3& moment, float scale) {
  const vec3 torque(moment[1][2] - moment[2][1], moment[2][0] - moment[0][2], moment[0][1] - moment[1][0]);
  const vec3 stretch = magnitude(vec3(moment[0][0], moment[1][1], moment[2][2]));
  const vec3 off = vec3(moment[1][2] + moment[2][1], moment[2][0] + moment[0][2], moment[0][1] + moment[1][0]) * -0.5F;
  vec3 diagonal = (stretch.x + stretch.y + stretch.z + scale / polar_step_divisor) - stretch;
  const vec3 size = magnitude(off);
  for (int k = 0; k < 3; ++k)  // so that it has a solution however the cluster is crushed
    diagonal[k] = greater(diagonal[k], size[(k + 1) % 3] + size[(k + 2) % 3] + scale / polar_step_divisor);
  const vec3 gibbs = solve_symmetric(diagonal / scale, off / scale, torque / (2 * scale));
  return gibbs * scale_within(most_polar_step, glm::dot(gibbs, gibbs));
}

/// Leaves the acceleration that the cluster gives each member in `pulls`.
CLATTER_KERNEL void match_cluster(Access<Grains> s, float h, int index) {
  SoftCluster& cluster = s.grains().clusters[index];
  const auto for_members = [&](auto visit) {
    for (int k = 0; k < cell_corners; ++k) {
      if (cluster.members[k] >= 0) visit(k);
    }
  };
  int anchor = 0;
  for_members([&](int k) { anchor = cluster.members[k]; });
  const GrainGroup& group = s.grains().groups[s.grains().all[anchor].group];
  if (group.gone != 0) return;

  vec3 places[cell_corners];
  vec3 mean(0);
  mat3 moment(0);
  float count = 0;
  for_members([&](int k) {
    places[k] = vec3(s.grains().all[cluster.members[k]].position - s.grains().all[anchor].position);
    mean += places[k];
    moment += mat3(places[k] * cluster.rest[k].x, places[k] * cluster.rest[k].y, places[k] * cluster.rest[k].z);
    ++count;
  });
  mean /= count;
  const mat3 before = glm::mat3_cast(cluster.orientation);
  cluster.orientation =
      turned(cluster.orientation, before * polar_step(glm::transpose(before) * moment, square(group.spacing)));
  const mat3 axes = glm::mat3_cast(cluster.orientation);

  // A dashpot beside the spring acts on the change of shape alone, and damps the lattice's own mode by a half.
  const float spring = square(group.elastic_rate) / cell_corners;
  const float drag = group.elastic_rate / (cell_corners * h);
  float strain_squared = 0;
  vec3 pulls[cell_corners];
  vec3 torque(0);
  vec3 squares(0);
  vec3 products(0);
  for_members([&](int k) {
    const vec3 place = places[k] = (places[k] - mean) * axes;
    const vec3 strain = place - cluster.rest[k];
    pulls[k] = (cluster.strain[k] - strain) * drag - strain * spring;
    cluster.strain[k] = strain;
    strain_squared += glm::dot(strain, strain);
    torque += glm::cross(place, pulls[k]);
    squares += place * place;
    products -= vec3(place.y * place.z, place.z * place.x, place.x * place.y);
  });

  // The matched rotation lags a little behind a turning body, and would brake it. So the net torque is taken out.
  const float scale = 1 / square(group.spacing);
  const vec3 inertia = (squares.x + squares.y + squares.z - squares) * scale + least_cluster_inertia;
  const vec3 turning = solve_symmetric(inertia, products * scale, torque * scale);
  for_members(
      [&](int k) { s.grains().pulls[index * cell_corners + k] = axes * (pulls[k] - glm::cross(turning, places[k])); });

  const float limit_squared = square(group.yield_strain * group.spacing / 2) * count;
  if (strain_squared <= limit_squared) return;
  const float flow = 1 - root(limit_squared / strain_squared);
  for_members([&](int k) {
    cluster.rest[k] += cluster.strain[k] * flow;
    cluster.strain[k] -= cluster.strain[k] * flow;
  });
}

CLATTER_KERNEL vec3 elastic_pull(Access<const Grains> s, const GrainGroup& group, int grain) {
  vec3 total(0);
  for (int k = 0; k < cell_corners; ++k)
    total += s.grains().pulls[site_of(s, group, grain).clusters[k] * cell_corners + k];
  return total;
}

/// Forces, pulls and grips act on all of a soft body's grains alike. The last two reach their speed in about a frame.
CLATTER_KERNEL void begin_group(Access<const Bodies> s, GrainGroup& group) {
  group.applied = s.model().gravity;
  if (group.body == no_index || group.gone != 0) return;
  const Body& body = s.bodies()[group.body];
  group.gone = static_cast<int>(body.mode == BodyMode::removed);
  const Applied applied = applied_to(s, group.body);
  const float mass = s.model().bodies[group.body].mass;
  group.applied += applied.force / mass;
  const auto needed = [&](const vec3& velocity) {
    return (velocity - body.velocity) / frame_time - group.applied - group.resistance;
  };
  if (applied.grip.max_force > 0) {
    const vec3 push = within_axes(needed(applied.grip.vector), applied.grip.axis_force / mass);
    group.applied += push * scale_within(lesser(applied.grip.max_force / mass, runaway), glm::dot(push, push));
  }
  if (applied.max_force > 0) {
    const vec3 direction = applied.pull / norm(applied.pull);
    const float limit = lesser(applied.max_force / mass, runaway);
    group.applied += direction * clamped(glm::dot(needed(applied.pull), direction), -limit, limit);
  }
}

/// The rigid motion that fits the body's grains best, `elapsed` seconds into the frame.
CLATTER_CALLED Body summed_up(Access<const Bodies, const Grains> s, int index, float elapsed) {
  Body body = s.bodies()[index];
  const SubstepParams& params = s.control().params;
  const float time = elapsed - static_cast<float>(params.first) * params.h;
  if (time <= 0) return body;
  const GrainGroup& group = s.grains().groups[body.group];
  dvec3 shift(0);
  dvec3 rest(0);
  dvec3 velocity(0);
  dvec3 acceleration(0);
  dvec3 turning(0);
  dmat3 moment(0);
  const double share = 1.0 / group.count;
  for (int i = group.first; i < group.first + group.count; ++i) {
    const Grain& grain = s.grains().all[i];
    const dvec3 place = (grain.position - body.position) * share;
    const dvec3 site(site_of(s, group, i).rest);
    shift += place;
    rest += site * share;
    velocity += dvec3(grain.velocity) * share;
    acceleration += dvec3(s.grains().steps[i].acceleration) * share;
    turning += glm::cross(place, dvec3(grain.velocity));
    moment += dmat3(place * site.x, place * site.y, place * site.z);
  }
  const dquat rotation = polar_rotation(moment - dmat3(shift * rest.x, shift * rest.y, shift * rest.z));
  body.orientation = glm::dot(rotation, body.orientation) < 0 ? -rotation : rotation;
  body.position += shift - rotate(rotation, rest);
  body.impulse +=
      vec3(velocity) - body.velocity - group.applied * (time + s.control().grains.velocity_time_offset - params.h / 2);
  body.velocity = vec3(velocity);
  body.angular_momentum =
      vec3(turning - glm::cross(shift, velocity)) * (s.model().bodies[index].mass / s.model().bodies[index].moment);
  body.acceleration = vec3(acceleration);
  body.velocity_time_offset = params.h / 2;
  return body;
}

CLATTER_KERNEL void unpack_soft_body(Access<Bodies, Grains> s, int index, float elapsed) {
  const Body body = summed_up(s, index, elapsed);
  const SubstepParams& params = s.control().params;
  s.grains().groups[body.group].resistance =
      (body.impulse - s.bodies()[index].impulse) / (elapsed - static_cast<float>(params.first) * params.h);
  s.bodies()[index] = body;
}

}  // namespace clatter::kernels
