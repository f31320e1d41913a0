// Shape matching particle by particle (Mueller et al. 2005): drift every particle, reduce A = sum m (x - c) r^T,
// and take its polar rotation. It works in the body's own axes, and on displacements, which floats hold well.
#pragma once

#include "kernels/solver/flight.hpp"

namespace clatter::kernels {

/// Second moments of the body's mass along its axes, per unit mass.
CLATTER_KERNEL vec3 second_moments(const BodyModel& model) {
  const vec3 moments = (model.inertia.x + model.inertia.y + model.inertia.z) / 2 - model.inertia;
  return vec3(greater(moments.x, 0.0F), greater(moments.y, 0.0F), greater(moments.z, 0.0F)) *
         (model.moment / model.mass);
}

/// Scales a lattice of equal masses so that it has exactly the body's inertia, at any spacing.
CLATTER_KERNEL vec3 lattice_scale(const Voxelization& shape, const BodyModel& model) {
  const dvec3 spread(static_cast<double>(shape.spread[0]), static_cast<double>(shape.spread[1]),
                     static_cast<double>(shape.spread[2]));
  const dvec3 cells(shape.cells);
  const vec3 ratio(dvec3(second_moments(model)) * cells * cells * static_cast<double>(shape.lattice_count) / spread);
  return {root(ratio.x), root(ratio.y), root(ratio.z)};
}

/// Share `part` of a body takes every 32nd particle, so that a warp reads neighbours together.
CLATTER_KERNEL void drift_particles(Access<Solver> s, const SubstepParams& params, int index, int part) {
  const Slot<float> at(index);
  const SolverBodyTile& tile = s.solver().bodies[at.tile];
  const SolverBody<float> body(s, tile, at);
  const BodyModel& model = s.model().bodies[*at(tile.body)];
  const Voxelization& shape = s.model().voxelizations[model.voxelization];
  const bool regular = is_simple(shape.kind);
  const vec3 moments = second_moments(model);
  const vec3 scale = regular ? lattice_scale(shape, model) : vec3(root(moments.x), root(moments.y), root(moments.z));
  const vec3 step = body.own_angular_velocity(tile, at) * params.h;
  ParticleSum sum{vec3(0), mat3(0)};
  for (int i = part; i < shape.lattice_count; i += particle_sums) {
    const vec3 particle = s.model().lattice[shape.first_lattice + i];
    const vec3 rest = (regular ? particle : shape.whitening * (particle - shape.mean)) * scale;
    const vec3 displacement = glm::cross(step, rest);  // beyond the drift that all of them share
    sum.shift += displacement;
    sum.moment += mat3(displacement * rest.x, displacement * rest.y, displacement * rest.z);
  }
  s.solver().particle_sums[index * particle_sums + part] = sum;
}

CLATTER_KERNEL void match_particles(Access<Control, Solver> s, const SubstepParams& params, int index) {
  const Slot<float> at(index);
  const SolverBodyTile& tile = s.solver().bodies[at.tile];
  SolverBody<float> body(s, tile, at);
  const BodyModel& model = s.model().bodies[*at(tile.body)];
  dvec3 shift(0);
  dmat3 moment(0);
  for (int part = 0; part < particle_sums; ++part) {
    const ParticleSum& sum = s.solver().particle_sums[index * particle_sums + part];
    shift += dvec3(sum.shift);
    moment += dmat3(sum.moment);
  }
  const double share = 1.0 / s.model().voxelizations[model.voxelization].lattice_count;
  const vec3 rest = second_moments(model);
  const dquat rotation = polar_rotation(moment * share + dmat3(rest.x, 0, 0, 0, rest.y, 0, 0, 0, rest.z));
  const vec3 gibbs(dvec3(rotation.x, rotation.y, rotation.z) / rotation.w);
  move(s, tile, at, body, body.velocity * params.h + body.axes * vec3(shift * share), body.axes * gibbs);
}

template <class Team>
CLATTER_KERNEL void match_by_particles(Team& team, Access<Control, Solver> s, const SubstepParams& params) {
  team.for_each((params.bodies - 1) * particle_sums, Cost::heavy, [&](int i) {
    if (!in_flight(s, 1 + i / particle_sums)) drift_particles(s, params, 1 + i / particle_sums, i % particle_sums);
  });
  team.for_each(params.bodies - 1, Cost::heavy, [&](int i) {
    if (!in_flight(s, 1 + i)) match_particles(s, params, 1 + i);
  });
}

}  // namespace clatter::kernels
