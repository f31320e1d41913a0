// Writes bodies and particles for a renderer.
#pragma once

#include "clatter/drawing.hpp"
#include "kernels/broadphase/grid.hpp"
#include "kernels/grains/soft.hpp"
#include "kernels/narrowphase/particle_search.hpp"
#include "kernels/narrowphase/summaries.hpp"
#include "kernels/output/exchange.hpp"

namespace clatter::kernels {

/// Adds what the contact says about one of its bodies: that they touch, and how hard the other presses it down.
CLATTER_KERNEL void add_pressure(Access<const Bodies> s, const ContactSummary& contact, int body, Instance& instance) {
  const int other = contact.first == body ? contact.second : contact.first;
  if (s.bodies()[other].mode == BodyMode::removed || contact.compression == 0) return;
  if (s.model().bodies[other].kind != ShapeKind::plane) instance.touching = 1;
  const float down = glm::dot(contact.normal, s.model().gravity);
  const float pressing = body == contact.first ? down : -down;
  if (pressing > 0)
    instance.load +=
        contact.load * pressing / (s.model().bodies[body].mass * glm::dot(s.model().gravity, s.model().gravity));
}

/// The pairs that a body is in, unless it has been added since the last step.
CLATTER_KERNEL Span drawn_span(Access<const Grid, const Output> s, int body) {
  return body < s.output().drawing.placed ? s.grid().spans[body] : Span{0, 0};
}

CLATTER_KERNEL Instance instance_of(Access<const Bodies, const Grid, const Pairs, const Output> s, int index) {
  const Body& body = s.bodies()[index];
  const BodyModel& model = s.model().bodies[index];
  const quat q(body.orientation);
  Instance instance{};
  instance.position = vec3(body.position - s.output().drawing.origin);
  instance.kind = is_simple(model.kind) && body.mode != BodyMode::soft ? static_cast<Instance::Kind>(model.kind)
                                                                       : Instance::surface;
  if (body.mode == BodyMode::removed) instance.kind = Instance::none;
  instance.orientation = {q.x, q.y, q.z, q.w};
  instance.half = model.half;
  instance.colour = model.colour;
  instance.is_static = static_cast<int>(body.mode == BodyMode::fixed);
  instance.asleep = static_cast<int>(body.mode == BodyMode::asleep);
  if (!in_grid(s, index)) return instance;

  const Cell cell =
      cell_of(s, index < s.output().drawing.placed ? s.grid().bounds[index] : padded_bounds(body, model, 0));
  instance.cell_size = static_cast<float>(cell_size_at(s, cell.level));
  instance.cell_corner = vec3(dvec3(cell.index) * cell_size_at(s, cell.level) - s.output().drawing.origin);
  const Span span = drawn_span(s, index);
  for (int i = span.first; i < span.last; ++i)
    for_contacts_of_pair(s, s.grid().ends[i] / 2,
                         [&](const ContactSummary& contact) { add_pressure(s, contact, index, instance); });
  return instance;
}

struct WriteInstances {
  static constexpr const char* label = "drawing";
  template <class Team>
  CLATTER_KERNEL static void run(Team& team, Access<const Bodies, const Grid, const Pairs, const Output> s) {
    team.for_each(s.output().drawing.count,
                  [&](int body) { static_cast<Instance*>(s.output().drawing.target)[body] = instance_of(s, body); });
  }
};

struct WriteStates {
  static constexpr const char* label = "drawing";
  template <class Team>
  CLATTER_KERNEL static void run(Team& team, Access<const Bodies, const Output> s) {
    team.for_each(s.output().drawing.count, [&](int body) {
      static_cast<StateRow*>(s.output().drawing.target)[body] =
          state_row_of(s.bodies()[body], s.model().bodies[body], s.output().drawing.offsets[body],
                       s.output().drawing.origin, step_time_of(s.model()));
    });
  }
};

struct CountParticles {
  static constexpr const char* label = "drawing";
  template <class Team>
  CLATTER_KERNEL static void run(Team& team, Access<Control, const Bodies, Scan, const Output> s) {
    for_bodies(team, s.group(), [&](int body) {
      if (body == 0) s.control().scan_count = s.group().body_count;
      s.scan().tally[body] = 0;
      if (!in_grid(s, body) || body >= s.output().drawing.bodies) return;
      const BodyModel& model = s.model().bodies[body];
      const Voxelization& shape = s.model().voxelizations[model.voxelization];
      s.scan().tally[body] = model.surface != no_index ? s.model().particles.surfaces[model.surface].fixed_count
                                                       : shape.lattice_count + shape.edge_count;
    });
  }
};

/// Sliders are not drawn. The particles at the ends of each share its force by the lever rule.
CLATTER_KERNEL float force_of_sliders(const ParticleList& list, const ParticleTile* tiles, const vec3& centre) {
  float force = 0;
  for (int i = list.fixed_count; i < list.count; ++i) {
    const Slot<float> at(i);
    if (at(tiles[at.tile].depth) <= at(tiles[at.tile].rest_offset)) continue;
    const ListedParticle slider = listed_particle(tiles, i);
    const vec3 arm = centre - (list.origin + slider.centre);
    const float end = sign_of(glm::dot(arm, slider.span));
    if (norm(arm - slider.span * end) < slider.radius / 2)
      force += spring_compression(slider) * stiffness_of(list, slider) * (1 + end * slider.slide) / 2;
  }
  return force;
}

/// The force of the normal springs of one of a body's surface particles, over all the lists that it is in.
CLATTER_KERNEL float force_on(Access<const Bodies, const Grid, const Pairs, const Output> s, int body, int id,
                              const vec3& centre) {
  float force = 0;
  const Span span = drawn_span(s, body);
  for (int i = span.first; i < span.last; ++i) {
    const Pair& pair = s.pairs()[s.grid().ends[i] / 2];
    const ParticleList& list = s.lists()[s.grid().ends[i]];
    if (list.loaded == 0 || has_probes(s, pair) ||
        s.bodies()[pair.first == body ? pair.second : pair.first].mode == BodyMode::removed)
      continue;
    const ParticleTile* tiles = s.tiles() + list.first_tile;
    force += force_of_sliders(list, tiles, centre);
    const int place = partition_point(list.count, [&](int k) { return listed_particle(tiles, k).id < id; });
    if (place == list.count) continue;
    if (const ListedParticle particle = listed_particle(tiles, place); particle.id == id)
      force += spring_compression(particle) * stiffness_of(list, particle);
  }
  return force;
}

CLATTER_KERNEL Particle surface_particle_at(Access<const Bodies, const Grid, const Pairs, const Output> s, int body,
                                            int id) {
  const BodyModel& model = s.model().bodies[body];
  const ParticleSurface& surface = s.model().particles.surfaces[model.surface];
  const vec3 scale = model.half / surface.half;
  const SurfaceParticle particle = particle_of(s, surface, scale, id);
  const vec3 position = vec3(s.bodies()[body].position - s.output().drawing.origin) +
                        rotate(quat(s.bodies()[body].orientation), centre_of(particle));
  const float force = force_on(s, body, id, centre_of(particle));
  constexpr float standard_gravity = 9.81F;  // exact: only the scale of a colour depends on it
  const float gravity = norm(s.model().gravity) > 0 ? norm(s.model().gravity) : standard_gravity;
  const float face = 4 * model.half.x * model.half.y * model.half.z /
                     (smallest(model.half) * square(surface.spacing * largest(scale)));
  const float share = force > 0 ? force * face / (particle.area * model.mass * gravity) : 0.0F;
  // Those on edges are too small to see.
  return {position,
          greater(particle.radius, surface.spacing / 3),
          body,
          Particle::colliding,
          {bits_of(force), bits_of(share)}};
}

CLATTER_KERNEL Particle particle_at(Access<const Bodies, const Grid, const Scan, const Pairs, const Output> s,
                                    int index) {
  const int body = partition_point(s.group().body_count, [&](int k) { return s.scan().offsets[k] <= index; }) - 1;
  const BodyModel& model = s.model().bodies[body];
  const int own = index - s.scan().offsets[body];
  if (model.surface != no_index) return surface_particle_at(s, body, own);
  const Voxelization& shape = s.model().voxelizations[model.voxelization];
  const bool on_edge = own >= shape.lattice_count;
  const vec3 rest = on_edge ? s.model().edge_particles[shape.first_edge + own - shape.lattice_count]
                            : s.model().lattice[shape.first_lattice + own];
  const vec3 cell = model.half / vec3(shape.cells);
  const float radius = !is_simple(model.kind) ? shape.drawn_radius : greater(smallest(cell), largest(cell) / 4);
  const vec3 position = vec3(s.bodies()[body].position - s.output().drawing.origin) +
                        rotate(quat(s.bodies()[body].orientation), rest * model.half);
  // An edge particle is a point, and is drawn small.
  return {position, on_edge ? radius / 3 : radius, body, static_cast<int>(on_edge), {0, 0}};
}

/// Runs after the scan of the counts.
struct WriteParticles {
  static constexpr const char* label = "drawing";
  template <class Team>
  CLATTER_KERNEL static void run(Team& team,
                                 Access<const Bodies, const Grid, const Scan, const Pairs, const Output> s) {
    team.for_each(s.output().drawing.count,
                  [&](int i) { static_cast<Particle*>(s.output().drawing.target)[i] = particle_at(s, i); });
  }
};

/// The mean rotation of the clusters around a grain, in 16 bits to a component. Fuller clusters count for more.
CLATTER_KERNEL void pack_rotation(Access<const Grains> s, const SoftSite& site, Particle& particle) {
  const quat reference = cluster_at(s.grains().clusters.data(), site.clusters[0]).orientation;
  quat sum(0, 0, 0, 0);
  for (const int index : site.clusters) {
    const SoftCluster cluster = cluster_at(s.grains().clusters.data(), index);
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
  CLATTER_KERNEL static void run(Team& team, Access<const Bodies, const Grains, const Output> s) {
    team.for_each(s.output().drawing.count, [&](int i) {
      const Grain& grain = s.grains().all[i];
      const GrainGroup& group = s.grains().groups[grain.group];
      Particle particle{vec3(grain.position - s.output().drawing.origin),
                        grain.gone != 0 ? 0 : grain.radius,
                        Particle::loose - (grain.group - group.after_lead),
                        0,
                        {0, 0}};
      if (group.body != no_index) {
        particle.body = group.body;
        if (group.gone != 0 || s.bodies()[group.body].mode == BodyMode::removed) particle.radius = 0;
        pack_rotation(s, site_of(s, group, i), particle);
      }
      static_cast<Particle*>(s.output().drawing.target)[i] = particle;
    });
  }
};

}  // namespace clatter::kernels
