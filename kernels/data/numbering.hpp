// How the bodies, contacts and wrenches of a collision step are numbered, and how much room they take.
#pragma once

#include "kernels/data/access.hpp"

namespace clatter::kernels {

CLATTER_KERNEL int list_capacity(Access<> s) {
  return s.model().particles.enabled != 0 ? 2 * s.group().pair_capacity : 0;
}
CLATTER_KERNEL int contact_capacity(Access<> s) { return s.group().pool_capacity + list_capacity(s); }
/// Each contact has a wrench for each of its two bodies, and each body one for its grains. After those come the idle
/// ones, one for each contact's lane.
CLATTER_KERNEL int wrench_capacity(Access<> s) { return 3 * contact_capacity(s) + tile_width + s.group().body_count; }

/// The arrays that the substep loop works on. Every collision step writes them afresh, so they can live in shared
/// memory.
struct LoopBytes {
  std::size_t solver_bodies, motions, patches, wrenches;

  CLATTER_KERNEL explicit LoopBytes(Access<> s)
      : solver_bodies(sizeof(SolverBodyTile) * tiles_for(s.group().body_count + 1)),
        motions(sizeof(Motion) * tile_width * tiles_for(s.group().body_count + 1)),
        patches(sizeof(PatchTile) * tiles_for(s.group().pool_capacity)),
        wrenches(sizeof(Wrench) * wrench_capacity(s)) {}
  CLATTER_KERNEL std::size_t total() const { return solver_bodies + motions + patches + wrenches; }
};

CLATTER_KERNEL bool has_probes(const BodyModel* models, const Pair& pair) {
  const BodyModel& first = models[pair.first];
  const BodyModel& second = models[pair.second];
  // Under a much larger ball, a slight tilt takes the contact right across a box's face and off it.
  const bool dwarfs = first.may_probe != 0 && first.kind == ShapeKind::sphere && second.kind == ShapeKind::box &&
                      first.radius > large_ball_radii * second.radius;
  return first.probes != no_index || second.probes != no_index || dwarfs;
}
CLATTER_KERNEL bool has_probes(Access<> s, const Pair& pair) {
  return s.model().probes.enabled != 0 && has_probes(s.model().bodies.data(), pair);
}

/// Of probes, or of the surface particles of boxes.
CLATTER_KERNEL bool has_lists(const BodyModel* models, const Pair& pair) {
  if (has_probes(models, pair)) return true;
  return models[pair.first].surface != no_index &&
         (models[pair.second].surface != no_index || models[pair.second].kind == ShapeKind::plane);
}
CLATTER_KERNEL bool has_lists(Access<> s, const Pair& pair) {
  return s.model().particles.enabled != 0 && has_lists(s.model().bodies.data(), pair);
}
/// A pair whose bodies overlap deeply has patches, and empty lists, until it has been eased apart.
CLATTER_KERNEL bool uses_particles(Access<> s, const Pair& pair) { return has_lists(s, pair) && pair.patch_count == 0; }

// One scan numbers the solver bodies, their wrenches and the contacts, so its array has three parts. The functions
// named _part give places in it. The contacts' part has a slot for each pair's patches. In a world with particles, two
// more runs of slots follow: for flat lists, and for the others. With probes, their lists have a last run. So contacts
// of one kind are numbered together, and fill the lanes together.
CLATTER_KERNEL int body_part(Access<> /*s*/, int body) { return body; }
CLATTER_KERNEL int wrench_part(Access<> s, int body) { return s.group().body_count + body; }
CLATTER_KERNEL int contact_part(Access<> s, int slot) { return 2 * s.group().body_count + slot; }
CLATTER_KERNEL int contact_slot(Access<const Pairs> s, const Pair& pair, int index) {
  if (!uses_particles(s, pair)) return index;
  if (has_probes(s, pair)) return 3 * s.control().pair_count + index;
  return (s.lists()[2 * index].flat != 0 ? 1 : 2) * s.control().pair_count + index;  // NOLINT(*-implicit-widening-*)
}
CLATTER_KERNEL int slot_count(Access<> s, int pairs) {
  return (1 + 2 * s.model().particles.enabled + s.model().probes.enabled) * pairs;
}
CLATTER_KERNEL int tally_length(Access<> s, int pairs) { return 2 * s.group().body_count + slot_count(s, pairs) + 1; }

CLATTER_KERNEL int solver_index(Access<const Bodies, const Scan> s, int body) {
  return s.awake(body) ? 1 + s.scan().offsets[body_part(s, body)] : 0;
}
CLATTER_KERNEL int wrench_index(Access<const Scan> s, int body) {
  return s.scan().offsets[wrench_part(s, body)] - s.scan().offsets[wrench_part(s, 0)];
}
/// The number of the slot's first contact among those that take part in this collision step.
CLATTER_KERNEL int contact_index(Access<const Scan> s, int slot) {
  return s.scan().offsets[contact_part(s, slot)] - s.scan().offsets[contact_part(s, 0)];
}
/// Where a contact puts its wrench on a body that does not move. Nothing reads it, and lanes need no branch.
CLATTER_KERNEL int idle_wrench(Access<const Scan> s, int contact) {
  return wrench_index(s, s.group().body_count) + contact;
}

/// Where a contact puts its wrench on one side, which is that solver body.
CLATTER_KERNEL int wrench_of(Access<const Scan, const Contacts> s, int contact, int side, int solver_body) {
  if (solver_body == 0) return idle_wrench(s, contact);
  return s.contacts().wrenches[2 * contact + static_cast<int>(side != s.contacts().summaries[contact].flipped)];
}

/// BodyScratch::grain_load counts in these parts of 1.
inline constexpr float grain_load_unit = 65536;

CLATTER_KERNEL float grain_load_of(Access<const Scratch> s, int body) {
  return static_cast<float>(s.scratch()[body].grain_load) / grain_load_unit;
}

/// The time at which the current collision step begins, in frames.
CLATTER_KERNEL double now_of(Access<> s) {
  return s.group().frame + static_cast<double>(s.control().substep) / greater(s.control().frame_substeps, 1);
}

CLATTER_KERNEL bool on_beat(Access<> s) {
  return is_beat(static_cast<long long>(s.group().frame), s.model().step_rate);
}

/// The substeps of this frame, counted per frame_time as the rules are.
CLATTER_KERNEL float substeps_per_beat(Access<> s) {
  return static_cast<float>(s.control().frame_substeps) * (static_cast<float>(s.model().step_rate) / frame_rate);
}

}  // namespace clatter::kernels
