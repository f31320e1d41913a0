// The particle model's tiles: of listed particles, and of what the substep loop knows of each list.
#pragma once

#include "kernels/core/lanes.hpp"
#include "kernels/data/particles.hpp"

namespace clatter::kernels {

/// Eight ListedParticles. They persist in this form, so that they need no packing for the substep loop.
struct ParticleTile {
  VectorColumn centre;
  Column radius, area, claim, depth, rest_offset;
  VectorColumn normal, stretch, span;
  Column slide;
  IndexColumn id;
};

CLATTER_KERNEL ListedParticle listed_particle(const ParticleTile* tiles, int index) {
  const Slot<float> at(index);
  const ParticleTile& tile = tiles[at.tile];
  return {at(tile.centre), at(tile.radius),  at(tile.area), at(tile.claim), at(tile.depth), at(tile.rest_offset),
          at(tile.normal), at(tile.stretch), at(tile.span), at(tile.slide), *at(tile.id)};
}

CLATTER_KERNEL void set_listed_particle(ParticleTile* tiles, int index, const ListedParticle& particle) {
  const Slot<float> at(index);
  ParticleTile& tile = tiles[at.tile];
  at.set(tile.centre, particle.centre);
  at.set(tile.radius, particle.radius);
  at.set(tile.area, particle.area);
  at.set(tile.claim, particle.claim);
  at.set(tile.depth, particle.depth);
  at.set(tile.rest_offset, particle.rest_offset);
  at.set(tile.normal, particle.normal);
  at.set(tile.stretch, particle.stretch);
  at.set(tile.span, particle.span);
  at.set(tile.slide, particle.slide);
  at.set(tile.id, particle.id);
}

/// Fills up a list's last tile with particles that lie where its first does, and can touch nothing.
CLATTER_KERNEL void pad_list(ParticleTile* tiles, int count) {
  ListedParticle pad{};
  if (count > 0) pad.centre = Slot<float>(0)(tiles->centre);
  pad.radius = pad.depth = untouchable;
  pad.id = no_index;
  for (int i = count; i < tiles_for(count) * tile_width; ++i) set_listed_particle(tiles, i, pad);
}

/// This and those below take a ListedParticle or a ListedProbe.
template <class Listed>
CLATTER_KERNEL float spring_compression(const Listed& particle) {
  return greater(particle.depth - particle.rest_offset, 0.0F);
}

/// The force of a particle's springs for each metre that they are stretched.
template <class Listed>
CLATTER_KERNEL float stiffness_of(const ParticleList& list, const Listed& particle) {
  return list.stiffness * (particle.area / list.claimed);
}

CLATTER_KERNEL void clear_springs(ParticleList& list) {
  list.compression = list.load = 0;
  list.loaded = 0;
}

/// Adds a particle's spring to its list's figures.
template <class Listed>
CLATTER_KERNEL void count_spring(const Listed& particle, ParticleList& list) {
  const float compression = particle.area > 0 ? spring_compression(particle) : 0.0F;
  if (compression == 0) return;
  list.compression = greater(list.compression, compression);
  list.load += compression * stiffness_of(list, particle);
  ++list.loaded;
}

/// Eight lists in the substep loop. Side 0 owns the particles, and side 1 the field. Points of the field are taken
/// from the list's origin, so that floats resolve a depth however large the field's body is.
struct ListTile {
  // Constant through a collision step.
  IndexColumn solver_body[2], wrench[2];
  IndexColumn first_tile, tile_count, fixed_tiles;  // fixed_tiles: how many of the list's hold no slider
  IndexColumn face_axis;                            // of a flat list's normal
  VectorColumn field_orientation;
  Column field_orientation_w;
  VectorColumn first_axes[3];          // the owner's, in the field's
  VectorColumn first_arm[2];           // from each side's centre to the origin, in the world's axes
  VectorColumn first_low, first_high;  // the field's box
  VectorColumn relevant;               // 1 for each of the field's axes along which it changes
  VectorColumn flush_axis, normal;
  Column reach, sweep_radius;  // from the origin to the furthest listed particle, and to any particle at all
  Column skin;                 // how much of the pair's skin is left
  Column stiffness, area, friction, relaxation, slop;
  Column fade;    // what is left of the claimed area after a substep
  Column ground;  // these two as in PatchTile, but in the field's axes
  VectorColumn belt;

  // How the list lies now.
  VectorColumn axes[3], low, high;
  VectorColumn motion, angular_motion;  // of the origin in one substep, in the field's axes
  VectorColumn arm[2], orientation;     // as the first_ ones; the field's
  Column orientation_w;
  VectorColumn shift, turn;  // against the field, since the collision step began
  Column travelled;          // by any of its particles, since they last looked at the field

  Column step;       // what they may travel in this substep
  Column due;        // 1 when they have to look again
  Column expiring;   // 1 when the list has to be made again after this substep
  Column softening;  // the old stiffness over the new, until the springs are rescaled; then 1

  // What its particles found. Forces are lengths times areas.
  VectorColumn force, torque;
  Column claim, depth;
  Column claimed;
};

}  // namespace clatter::kernels
