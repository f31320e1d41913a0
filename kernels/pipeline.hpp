// The step: which stages run, and in what order, for every back end and size of world.
#pragma once

#include "kernels/stages.hpp"

namespace clatter::kernels {

CLATTER_KERNEL Loop loop_for(const State& s) {
  const bool particles = s.particles.enabled != 0;
  if (s.by_particles != 0 || s.method != Method::verlet || s.particles.meshes != 0) return Loop::general;
  if (s.grains.count > 0) return particles ? Loop::general : Loop::with_grains;
  return particles ? Loop::with_particles : Loop::plain;
}

/// Whether the world needs only what a runner with `rigid_only` has.
CLATTER_KERNEL bool is_rigid_only(const State& s) {
  return loop_for(s) == Loop::plain || loop_for(s) == Loop::with_particles;
}

/// One collision pass and the substeps that it covers. Each stage finds out on the device whether it has work:
/// the grid is searched only when a body has left its bounds, and a tick past the frame's end does nothing.
///
/// The runner launches each stage from the host, or calls it inside a block that has a small world to itself. It has
/// stage<Stage>(), sort(label, most keys) and scan(label, most values).
template <class Runner>
CLATTER_KERNEL void run_tick(Runner& run, const State& s) {
  run.template stage<BeginTick>();
  run.sort(FindPairs::label, s.body_count);
  run.template stage<FindPairs>();
  run.sort(AdoptPairs::label, s.pair_capacity);
  run.template stage<AdoptPairs>();
  run.sort(LinkPairs::label, 2 * s.pair_capacity);
  run.template stage<LinkPairs>();
  if constexpr (!Runner::rigid_only) {
    if (s.grains.count > 0) {
      run.template stage<PlaceGrains>();
      run.sort(PlaceGrains::label, s.grains.count);
      run.template stage<ListGrains>();
    }
  }
  run.template stage<UpdateContacts>();
  run.scan(Pack::label, tally_length(s, s.pair_capacity));
  run.template stage<Pack>();
  const Loop loop = loop_for(s);
  if (loop == Loop::plain) run.template stage<Substeps<Loop::plain>>();
  if (loop == Loop::with_particles) run.template stage<Substeps<Loop::with_particles>>();
  if constexpr (!Runner::rigid_only) {
    if (loop == Loop::with_grains) run.template stage<Substeps<Loop::with_grains>>();
    if (loop == Loop::general) run.template stage<Substeps<Loop::general>>();
  }
  run.template stage<Unpack>();
}

/// Ticks for as long as run.another_tick() asks for, and then what ends a frame, if they have come that far.
template <class Runner>
CLATTER_KERNEL void run_frame(Runner& run, const State& s) {
  while (run.another_tick()) run_tick(run, s);
  run.template stage<Islands>();
}

}  // namespace clatter::kernels
