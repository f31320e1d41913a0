// Writes bodies and particles for a renderer.
#pragma once

#include "clatter/drawing.hpp"
#include "kernels/pairs.hpp"
#include "kernels/patches.hpp"
#include "kernels/soft.hpp"

namespace clatter::kernels {

/// Adds what the patch says about one of its bodies: that they touch, and how hard the other presses it down.
CLATTER_KERNEL void add_pressure(const State& s, const Patch& patch, int body, Instance& instance) {
  const int other = patch.first == body ? patch.second : patch.first;
  if (s.bodies[other].mode == Mode::removed || compression_of(patch) == 0) return;
  if (s.models[other].kind != ShapeKind::plane) instance.touching = 1;
  float force = 0;
  for (int i = 0; i < patch.count; ++i) force += compression_of(patch.points[i]) * patch.stiffness;
  const float down = glm::dot(rotate(quat(s.bodies[field_of(patch)].orientation), patch.normal), s.gravity);
  const float pressing = body == owner_of(patch) ? down : -down;
  if (pressing > 0) instance.load += force * pressing / (s.models[body].mass * glm::dot(s.gravity, s.gravity));
}

CLATTER_KERNEL Instance instance_of(const State& s, int index) {
  const Body& body = s.bodies[index];
  const BodyModel& model = s.models[index];
  const quat q(body.orientation);
  Instance instance{};
  instance.position = vec3(body.position - s.drawing.origin);
  instance.kind = model.kind <= ShapeKind::plane && body.mode != Mode::soft ? static_cast<Instance::Kind>(model.kind)
                                                                            : Instance::surface;
  if (body.mode == Mode::removed) instance.kind = Instance::none;
  instance.orientation = {q.x, q.y, q.z, q.w};
  instance.half = model.half;
  instance.colour = model.colour;
  instance.is_static = static_cast<int>(body.mode == Mode::fixed);
  instance.asleep = static_cast<int>(body.mode == Mode::asleep);
  if (!in_grid(s, index)) return instance;

  const Cell cell = cell_of(s, index < s.drawing.placed ? s.bounds[index] : padded_bounds(body, model, 0));
  instance.cell_size = static_cast<float>(cell_size_at(s, cell.level));
  instance.cell_corner = vec3(dvec3(cell.index) * cell_size_at(s, cell.level) - s.drawing.origin);
  const Span span = index < s.drawing.placed ? s.spans[index] : Span{0, 0};
  for (int i = span.first; i < span.last; ++i) {
    const Pair& pair = s.pairs()[s.ends[i] / 2];
    for (int k = 0; k < pair.patch_count; ++k) add_pressure(s, s.pool()[pair.first_patch + k], index, instance);
  }
  return instance;
}

struct WriteInstances {
  static constexpr const char* label = "drawing";
  template <class Team>
  CLATTER_KERNEL static void run(Team& team, const State& s) {
    team.for_each(s.drawing.count,
                  [&](int body) { static_cast<Instance*>(s.drawing.target)[body] = instance_of(s, body); });
  }
};

CLATTER_KERNEL StateRow state_row_of(const State& s, int index) {
  const Sample now = sample_of(s.bodies[index], s.models[index]);
  if (now.mode == Mode::removed) return {};
  const quat q = quat(now.orientation) * glm::conjugate(s.drawing.offsets[index].axes);
  return {vec3(now.position - s.drawing.origin) - rotate(q, s.drawing.offsets[index].centre),
          {q.w, q.x, q.y, q.z},
          now.velocity,
          now.angular_velocity,
          now.impulse * (s.models[index].mass / frame_time)};
}

struct WriteStates {
  static constexpr const char* label = "drawing";
  template <class Team>
  CLATTER_KERNEL static void run(Team& team, const State& s) {
    team.for_each(s.drawing.count,
                  [&](int body) { static_cast<StateRow*>(s.drawing.target)[body] = state_row_of(s, body); });
  }
};

struct CountParticles {
  static constexpr const char* label = "drawing";
  template <class Team>
  CLATTER_KERNEL static void run(Team& team, const State& s) {
    team.for_each(s.body_count, [&](int body) {
      if (body == 0) s.control->scan_count = s.body_count;
      s.tally[body] = 0;
      if (!in_grid(s, body) || body >= s.drawing.bodies) return;
      const Voxelization& shape = s.voxelizations[s.models[body].voxelization];
      s.tally[body] = shape.lattice_count + shape.edge_count;
    });
  }
};

CLATTER_KERNEL Particle particle_at(const State& s, int index) {
  const int body = partition_point(s.body_count, [&](int k) { return s.offsets[k] <= index; }) - 1;
  const BodyModel& model = s.models[body];
  const Voxelization& shape = s.voxelizations[model.voxelization];
  const int own = index - s.offsets[body];
  const bool on_edge = own >= shape.lattice_count;
  const vec3 rest =
      on_edge ? s.edge_particles[shape.first_edge + own - shape.lattice_count] : s.lattice[shape.first_lattice + own];
  const vec3 cell = model.half / vec3(shape.cells);
  const float radius = model.kind > ShapeKind::plane ? shape.drawn_radius : greater(smallest(cell), largest(cell) / 4);
  const vec3 position =
      vec3(s.bodies[body].position - s.drawing.origin) + rotate(quat(s.bodies[body].orientation), rest * model.half);
  // An edge particle is a point, and is drawn small.
  return {position, on_edge ? radius / 3 : radius, body, static_cast<int>(on_edge), {0, 0}};
}

/// Runs after the scan of the counts.
struct WriteParticles {
  static constexpr const char* label = "drawing";
  template <class Team>
  CLATTER_KERNEL static void run(Team& team, const State& s) {
    team.for_each(s.drawing.count, [&](int i) { static_cast<Particle*>(s.drawing.target)[i] = particle_at(s, i); });
  }
};

/// The mean rotation of the clusters around a grain, in 16 bits to a component. Fuller clusters count for more.
CLATTER_KERNEL void pack_rotation(const State& s, const SoftSite& site, Particle& particle) {
  const quat reference = s.grains.clusters[site.clusters[0]].orientation;
  quat sum(0, 0, 0, 0);
  for (const int index : site.clusters) {
    const SoftCluster& cluster = s.grains.clusters[index];
    float weight = glm::dot(cluster.orientation, reference) < 0 ? -1.0F : 1.0F;
    for (const int member : cluster.members) weight *= member < 0 ? 1.0F : 4.0F;
    sum += cluster.orientation * weight;
  }
  const quat q = normalized(sum);
  const auto fixed = [](float value) { return static_cast<unsigned>(static_cast<int>(value * 32767)) & 0xffffU; };
  particle.rotation[0] = fixed(q.x) | fixed(q.y) << 16U;
  particle.rotation[1] = fixed(q.z) | fixed(q.w) << 16U;
}

struct WriteGrains {
  static constexpr const char* label = "drawing";
  template <class Team>
  CLATTER_KERNEL static void run(Team& team, const State& s) {
    team.for_each(s.drawing.count, [&](int i) {
      const Grain& grain = s.grains.all[i];
      const GrainGroup& group = s.grains.groups[grain.group];
      Particle particle{
          vec3(grain.position - s.drawing.origin), grain.radius, Particle::loose - grain.group, 0, {0, 0}};
      if (group.body != nobody) {
        particle.body = group.body;
        if (group.gone != 0 || s.bodies[group.body].mode == Mode::removed) particle.radius = 0;
        pack_rotation(s, site_of(s, group, i), particle);
      }
      static_cast<Particle*>(s.drawing.target)[i] = particle;
    });
  }
};

}  // namespace clatter::kernels
