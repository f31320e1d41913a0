// Hands a pair whose bodies overlap deeply from particles to patches, and back when it has been eased apart.
//
// A buried particle knows only the face nearest to itself. Those on the two sides of a body then push against each
// other, and working off their overlap winds them up like a clamp. A patch has one normal for all its points.
#pragma once

#include "kernels/narrowphase/particle_refresh.hpp"
#include "kernels/narrowphase/patch_refresh.hpp"

namespace clatter::kernels {

struct PairWorkspace {
  PatchWorkspace patches;
  ListWorkspace lists;
  Pair trial;  // the pair under the other model
};

CLATTER_KERNEL float tangled_depth(Access<const Bodies> s, const Pair& pair) {
  return tangled_depths * lesser(list_slops_of(s, pair), most_list_slops) * slop_share * size_of(s, pair);
}

/// Patches are kept down to half of that, so that the pair does not go to and fro.
CLATTER_KERNEL bool needs_patches(Access<const Bodies, const Pairs> s, const Pair& pair) {
  float depth = -runaway;
  for (int i = 0; i < pair.patch_count; ++i) depth = greater(depth, depth_of(s.pool()[pair.first_patch + i]));
  return depth > tangled_depth(s, pair) / 2;
}

CLATTER_KERNEL Pair& start_trial(const Pair& pair, PairWorkspace& workspace) {
  Pair& trial = workspace.trial = pair;
  trial.patch_count = trial.active = 0;
  trial.built_margin = -1;
  return trial;
}

/// Returns false as update_lists does.
CLATTER_KERNEL bool update_lists_or_patches(Access<Control, const Bodies, const Scratch, Pairs, Contacts> s, int index,
                                            float margin, PairWorkspace& workspace) {
  Pair& pair = s.pairs()[index];
  ParticleList* lists = s.lists() + 2L * index;
  if (pair.patch_count > 0) {
    if (!update_patches(s, pair, margin, workspace.patches)) return false;
    if (needs_patches(s, pair)) return true;
    pair = start_trial(pair, workspace);
  }
  if (!update_lists(s, index, margin, workspace.lists)) return false;
  // A flat list has one normal already. Probes that a blow has driven in know the way back.
  const float depth =
      has_probes(s, pair) ? greater(lists[0].buried, lists[1].buried) : greater(lists[0].depth, lists[1].depth);
  if (lists[0].flat != 0 || pair.active == 0 || depth <= tangled_depth(s, pair)) return true;
  Pair& trial = start_trial(pair, workspace);
  if (!update_patches(s, trial, margin, workspace.patches)) return false;
  pair.first_patch = trial.first_patch;
  pair.room = trial.room;
  if (!needs_patches(s, trial)) return true;
  pair = trial;
  lists[0] = lists[1] = list_for({}, {}, 0);
  return true;
}

}  // namespace clatter::kernels
