// The step: which stages run, and in what order, for every back end and size of world.
#pragma once

#include "kernels/broadphase/pairs.hpp"
#include "kernels/stages/begin.hpp"
#include "kernels/stages/end_frame.hpp"
#include "kernels/stages/list_grains.hpp"
#include "kernels/stages/pack.hpp"
#include "kernels/stages/substeps.hpp"
#include "kernels/stages/unpack.hpp"
#include "kernels/stages/update_contacts.hpp"

namespace clatter::kernels {

/// The leanest build of the substep loop that has all that the world needs.
CLATTER_KERNEL Loop loop_for(const Model& model) {
  const bool particles = model.particles.enabled != 0;
  if (model.match_by_lattice != 0 || model.method != IntegratorKind::verlet) return Loop::general;
  if (model.joints.count > 0) return model.grains.count > 0 ? Loop::general : Loop::with_joints;
  const bool pairs = model.least_middle_depth < runaway;  // there are none until some body is dynamic
  if (model.grains.count > 0) return particles && pairs ? Loop::general : Loop::with_grains;
  return particles ? Loop::with_particles : Loop::plain;
}

/// Whether the world needs only what a runner with `rigid_only` has.
CLATTER_KERNEL bool is_rigid_only(const Model& model) { return !has_grains(loop_for(model)); }

/// One search for contacts, and the substeps that use them. Each stage finds out on the device whether it has work:
/// the grid is searched only when a body has left its bounds, and a collision step past the frame's end does nothing.
///
/// A Runner is what carries the list out. It launches each stage from the host, or calls it inside a block that has a
/// small world to itself. It has stage<Stage>(), sort(label, most keys) and scan(label, most values).
template <class Runner>
CLATTER_KERNEL void run_collision_step(Runner& run, const Model& model, const StepGroup& group) {
  run.template stage<BeginCollisionStep>();             // events, waking and margins
  run.sort(FindPairs::label, group.body_count);         // bodies, by cell
  run.template stage<FindPairs>();                      // whose bounds overlap
  run.sort(AdoptPairs::label, group.pair_capacity);     // pairs, by their two bodies
  run.template stage<AdoptPairs>();                     // those that were there before keep their contacts
  run.sort(LinkPairs::label, 2 * group.pair_capacity);  // both ends of each pair, by body
  run.template stage<LinkPairs>();                      // lists each body's pairs
  if constexpr (!Runner::rigid_only) {
    if (model.grains.count > 0) {
      run.template stage<PlaceGrains>();
      run.sort(PlaceGrains::label, model.grains.count);  // by cell
      run.template stage<ListGrains>();
    }
  }
  run.template stage<UpdateContacts>();        // the narrow phase
  run.scan(Pack::label, group.scan_capacity);  // numbers the bodies and contacts that take part
  run.template stage<Pack>();                  // stiffness, the count of substeps, and the tiles
  const Loop loop = loop_for(model);
  if (loop == Loop::plain) run.template stage<Substeps<Loop::plain>>();
  if (loop == Loop::with_particles) run.template stage<Substeps<Loop::with_particles>>();
  if (loop == Loop::with_joints) run.template stage<Substeps<Loop::with_joints>>();
  if constexpr (!Runner::rigid_only) {
    if (loop == Loop::with_grains) run.template stage<Substeps<Loop::with_grains>>();
    if (loop == Loop::general) run.template stage<Substeps<Loop::general>>();
  }
  run.template stage<Unpack>();
}

/// The runner says how many collision steps to take. The last stage does nothing unless they have finished the frame.
template <class Runner>
CLATTER_KERNEL void run_frame(Runner& run, const Model& model, const StepGroup& group) {
  while (run.another_collision_step()) run_collision_step(run, model, group);
  run.template stage<EndFrame>();
}

}  // namespace clatter::kernels
