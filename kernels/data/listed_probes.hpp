// The records of a list of probes. A listed probe is in one of three states, and most never leave the first:
//
//   dormant   only its lane of a ProbeTile is written
//   resting   it has a record too, but cannot touch before its timer runs out
//   pressing  it is in the force pass, until the collision step ends
#pragma once

#include "kernels/core/array.hpp"
#include "kernels/core/lanes.hpp"
#include "kernels/data/probes.hpp"

namespace clatter::kernels {

struct ProbeTile {
  Column timer;
  // A sphere round a dormant probe, from the list's origin and in the owner's axes. Any other's has the radius
  // `runaway`.
  VectorColumn centre;
  Column radius;
  IndexColumn id;     // its index in its set x probe_parts + its part. Lists ascend by it
  IndexColumn asked;  // of a probe's first part: a bit for each part that has to look in this substep
};

/// One lane of that.
struct ProbeEntry {
  int id = no_index;
  float timer = runaway;
  vec3 centre{0};
  float radius = 0;

  CLATTER_KERNEL bool dormant() const { return radius < runaway; }
};

/// A timer is the reading of its list's odometer before which a probe cannot touch. A pressing one has this instead.
inline constexpr float no_timer = -1;

/// Between two looks a probe is the sphere of `centre` and `radius`, against a plane. Each four floats are a Row.
struct alignas(16) ListedProbe {
  vec3 centre;   // from the list's origin, in the owner's axes
  float radius;  // its `core`, plus the radius of the curve along which it rolls
  vec3 seen;     // where its centre was at the last look: in the field's axes, from the list's base
  float seen_depth;
  float slack;   // how far it could move from there and touch nothing
  float swung;   // how far the ends of its span have turned since, less what its list's `turned` gives
  float length;  // of its span
  float area;
  vec3 normal;  // in the field's axes
  float core;
  vec3 tip;            // from its centre to the point of the surface that it stands for. Of a shaft, to the end
  float own_mobility;  // where it last touched: see claim_at
  vec3 curve;          // the way in which the field curves off from that plane x the root of its curvature
  float field_mobility;
  vec3 stretch;
  float depth;
  vec3 rubbed;  // where its friction last acted: from the owner's centre, in the world's axes
  float rest_offset;
  vec3 home;    // the middle of its span, in the owner's frame
  float slide;  // from -1 to 1 along the span
  vec3 span;
  ProbeKind kind;
};

/// The listed probes of a world. Each list has whole tiles, and blank entries fill up its last.
struct ProbePool {
  Array<ProbeTile> tiles;
  Array<float> next_timers;  // by tile: the earliest, or zero while one of its timers is new
  Array<ListedProbe> records;

  CLATTER_KERNEL float timer(int i) const { return Slot<float>(i)(tile_of(i).timer); }
  CLATTER_KERNEL int id(int i) const { return *Slot<float>(i)(tile_of(i).id); }
  CLATTER_KERNEL bool dormant(int i) const { return Slot<float>(i)(tile_of(i).radius) < runaway; }
  CLATTER_KERNEL ProbeEntry entry(int i) const {
    const Slot<float> at(i);
    return {id(i), timer(i), at(tile_of(i).centre), at(tile_of(i).radius)};
  }
  CLATTER_KERNEL int& asked(int i) { return tiles[Slot<float>(i).tile].asked.lane[Slot<float>(i).lane]; }

  /// These leave `next_timers` to the caller.
  CLATTER_KERNEL void set_timer(int i, float timer) { Slot<float>(i).set(tiles[Slot<float>(i).tile].timer, timer); }
  CLATTER_KERNEL void set_entry(int i, const ProbeEntry& entry) {
    const Slot<float> at(i);
    ProbeTile& tile = tiles[at.tile];
    at.set(tile.timer, entry.timer);
    at.set(tile.centre, entry.centre);
    at.set(tile.radius, entry.radius);
    at.set(tile.id, entry.id);
    at.set(tile.asked, 0);
  }
  /// Once its record has been written.
  CLATTER_KERNEL void end_dormancy(int i) { Slot<float>(i).set(tiles[Slot<float>(i).tile].radius, runaway); }

  /// While none of the tile's probes is pressing.
  CLATTER_KERNEL void find_next_timer(int tile) {
    float next = runaway;
    for (const float timer : tiles[tile].timer.lane) next = lesser(timer, next);
    next_timers[tile] = next;
  }

 private:
  CLATTER_KERNEL const ProbeTile& tile_of(int i) const { return tiles[Slot<float>(i).tile]; }
};

/// Eight lists of probes in the substep loop: what they have beyond their ListTile.
struct ProbeListTile {
  IndexColumn index;                  // of each list, among all
  Column probed;                      // 1 for a list of probes, and 0 for any other in the tile
  VectorColumn first_place;           // the origin, from the list's base
  Column odometer;                    // the most that its probes can have travelled against the field since it was made
  Column turned;                      // the angle by which they have turned
  Column next_timer;                  // the earliest
  IndexColumn first_push, last_push;  // those of its pressing probes

  Column rolling_friction;
  Column rim_radius;               // of a cylinder or a torus that rolls on its own probes, else zero
  VectorColumn rolling_stiffness;  // about the lighter side's axes
  Column lighter;
  Column roller;  // the side whose height over the contact is the rolling radius
  VectorColumn roll;
};

/// What one probe needs of its list in a substep. Each four floats are a Row, and vectors are in the field's axes.
struct alignas(16) ProbeFrame {
  Row x_axis, y_axis, z_axis;  // the owner's. Their last elements are the origin's place, from the list's base
  float step, turned, odometer, softening;
  vec3 motion;
  float rim_radius;
  Row angular_motion;
  Row orientation;  // of the field
  Row arm;          // from the owner's centre to the origin, in the world's axes
  Row roller_arm;   // from the roller's

  // Constant through a collision step.
  float slop, friction, relaxation, most_eased;
  float own_claim, field_claim;  // for each unit of mobility
  float own_share, field_share;  // the list's, of each body's L
  float look_travel;             // after which a probe that touches looks again
  vec3 base;
  int list, owner, field;
  int one_sided;

  int looked;  // 1 when one of its timers has been set in this substep
};

/// Eight pressing probes, of any lists and in any order.
struct PressingTile {
  IndexColumn list, probe, push;
};

/// What a pressing probe does. Forces are lengths times areas.
struct alignas(32) ProbePush {
  Row force;   // and its claim
  Row torque;  // and its normal force times its rolling radius
};

}  // namespace clatter::kernels
