// Keeps each pair's patches up to date. They are rebuilt only when the bodies have moved against each other.
#pragma once

#include "kernels/narrowphase/ball_contacts.hpp"
#include "kernels/narrowphase/box_contacts.hpp"
#include "kernels/narrowphase/pair_motion.hpp"
#include "kernels/narrowphase/shape_contacts.hpp"
#include "kernels/narrowphase/summaries.hpp"

namespace clatter::kernels {

/// The arrays that rebuilding one pair's patches takes. They are too large for a GPU thread's stack.
struct PatchWorkspace {
  Contact contacts[most_contacts];
  Patch blank;
  Patch patches[most_patches];
  Candidate candidates[most_contacts];
  EdgeWorkspace stacks;
  Axis axes[separating_axes];
};

CLATTER_KERNEL const Patch& blank_patch(Access<> s, const Pair& pair, PatchWorkspace& workspace) {
  Patch& patch = workspace.blank;
  patch = {};
  patch.first = pair.first;
  patch.second = pair.second;
  set_material(s, patch);
  patch.slop = pair.slop;
  patch.misaligned = heaped;
  return patch;
}

/// The patch that the contacts make, with the springs of the old one.
CLATTER_CALLED void follow_patch(Access<const Bodies> s, const Manifold& manifold, const Patch& old, Patch& patch) {
  patch = old;
  patch.count = 0;
  patch.flipped = manifold.flipped;
  patch.feature = manifold.feature;
  patch.curved = manifold.curved;
  patch.normal = manifold.normal;
  patch.edge = manifold.edge;
  patch.bend = manifold.bend;
  patch.lift = manifold.lift;
  patch.radius = manifold.radius;
  keep_points(manifold, old, patch.slop, patch);
  measure_depths(s, patch);
  inherit_springs(old, patch);
}

/// Returns false, and leaves the pair as it was, when the pool is full.
CLATTER_KERNEL bool store_patches(Access<Control, Pairs> s, Pair& pair, const Patch* patches, int count) {
  if (count > pair.room) {
    if (!take_places(s.control().pool_used, s.control().pool_refused, s.group().pool_capacity, count, pair.first_patch))
      return false;
    pair.room = count;
  }
  pair.patch_count = count;
  for (int i = 0; i < count; ++i) s.pool()[pair.first_patch + i] = patches[i];
  return true;
}

/// Boxes, balls and planes meet in one patch at most, which has a closed form.
CLATTER_CALLED bool rebuild_convex(Access<Control, const Bodies, Pairs> s, Pair& pair, const PairFrame& pair_frame,
                                   PatchWorkspace& workspace) {
  const BodyModel& first = s.model().bodies[pair.first];
  const BodyModel& second = s.model().bodies[pair.second];
  const Patch* old = s.pool() + pair.first_patch;
  const int last_feature = pair.patch_count > 0 ? old->feature : -1;
  Manifold manifold{&workspace.contacts[0]};
  if (first.kind == ShapeKind::sphere) {
    touch_ball(first, second, pair_frame, last_feature, manifold);
  } else if (second.kind == ShapeKind::plane) {
    touch_plane(s, first, second, pair_frame, manifold);
  } else {
    touch_boxes(s, first, second, pair_frame, last_feature, workspace.axes, manifold);
  }
  Patch& patch = workspace.patches[0];
  if (manifold.count > 0)
    follow_patch(s, manifold, pair.patch_count > 0 ? *old : blank_patch(s, pair, workspace), patch);
  if (!store_patches(s, pair, &patch, lesser(manifold.count, 1))) return false;
  pair.clearance = manifold.clearance;
  return true;
}

/// Of the old patches that are not `taken`, the one that faces the same way and lies nearest; or -1.
CLATTER_KERNEL int matching_patch(const Manifold& manifold, const Patch* old, int count, unsigned taken,
                                  const Pose& pose, float radius) {
  const auto to_first = [&](int flipped, const vec3& normal) { return flipped != 0 ? -(pose.axes * normal) : normal; };
  const vec3 normal = to_first(manifold.flipped, manifold.normal);
  int best = -1;
  float least = runaway;
  for (int i = 0; i < count; ++i) {
    const float turn = 1 - glm::dot(normal, to_first(old[i].flipped, old[i].normal));
    if ((taken >> static_cast<unsigned>(i)) % 2 == 1 || turn > same_patch_turn) continue;
    float distance_squared = 0;
    nearest_point(old[i], on_first(manifold, 0), distance_squared);
    const float unlikeness = turn + distance_squared / square(same_patch_reach * radius);
    if (unlikeness < least) {
      least = unlikeness;
      best = i;
    }
  }
  return best;
}

CLATTER_CALLED bool rebuild_any(Access<Control, const Bodies, Pairs> s, Pair& pair, const PairFrame& pair_frame,
                                PatchWorkspace& workspace) {
  const BodyModel& first = s.model().bodies[pair.first];
  const BodyModel& second = s.model().bodies[pair.second];
  Candidates found(pair_frame, &workspace.candidates[0]);
  const float clearance = touch_shapes(s, first, second, pair_frame, found, workspace.stacks);

  const float radius = second.kind == ShapeKind::plane ? first.radius : lesser(first.radius, second.radius);
  const Patch* old = s.pool() + pair.first_patch;
  Patch* const patches = &workspace.patches[0];
  Manifold manifold{&workspace.contacts[0]};
  int count = 0;
  for (unsigned taken = 0;
       count < most_patches && found.take_patch(spot_share * radius, first.kind == ShapeKind::sphere, manifold);
       ++count) {
    const int before = matching_patch(manifold, old, pair.patch_count, taken, pair_frame.pose, radius);
    if (before < 0) {
      follow_patch(s, manifold, blank_patch(s, pair, workspace), patches[count]);
    } else {
      follow_patch(s, manifold, old[before], patches[count]);
      taken |= 1U << static_cast<unsigned>(before);
    }
  }
  if (!store_patches(s, pair, patches, count)) return false;
  pair.clearance = clearance;
  return true;
}

/// Whether stale patches are rebuilt at once, or left as they are.
enum class Rebuild { now, later };

/// Rebuilds the patches, unless the last search still tells all that is within `margin`.
CLATTER_KERNEL bool cover_margin(Access<Control, const Bodies, const Scratch, Pairs> s, Pair& pair, float margin,
                                 PatchWorkspace& workspace, Rebuild rebuild) {
  const BodyModel& first_model = s.model().bodies[pair.first];
  const BodyModel& second_model = s.model().bodies[pair.second];
  const PairMotion motion(s, pair);
  const float moved = motion.moved;
  const float slop = pair.slop;
  const float loose_slop = slop * (1 + (s.control().substep_control.allowed_slops - 1) * stale_patch_share);
  const bool misaligned = pair.patch_count > 0 && s.pool()[pair.first_patch].misaligned == heaped;
  const bool convex = is_simple(first_model.kind) && is_simple(second_model.kind);
  bool loaded = false;
  float gap = pair.patch_count > 0 ? margin : 0.0F;
  for (int i = 0; i < pair.patch_count; ++i) {
    Patch& patch = s.pool()[pair.first_patch + i];
    measure_depths(s, patch);
    loaded = loaded || compression_of(patch) > 0;
    gap = lesser(gap, -depth_of(patch));
  }
  if (pair.built_margin >= 0) {
    if (pair.patch_count == 0 && pair.clearance - moved > margin) return true;
    const bool quick = convex && first_model.kind == ShapeKind::sphere;  // as quick to rebuild as to check
    if (!quick && moved < greater(misaligned ? loose_slop : slop, gap / 2) && moved + margin <= pair.built_margin)
      return true;
  }

  if (rebuild == Rebuild::later) return false;

  const vec3 velocity = motion.velocity(s, pair);
  const vec3 angular_velocity = convex ? vec3(0) : motion.angular_velocity(s, pair);
  const float speed = norm(velocity) + norm(angular_velocity) * sweep_radius_of(first_model);
  const PairFrame pair_frame{.pose = {glm::mat3_cast(motion.orientation), motion.position},
                             .velocity = velocity,
                             .angular_velocity = angular_velocity,
                             .horizon = speed * frame_time > margin ? margin / speed : frame_time,
                             .margin = patch_headroom * margin + loose_slop,
                             .slop = slop,
                             .loaded = loaded};
  if (!(convex ? rebuild_convex(s, pair, pair_frame, workspace) : rebuild_any(s, pair, pair_frame, workspace)))
    return false;
  motion.remember(pair, pair_frame.margin);
  return true;
}

/// Returns false when the pool is full, or the patches have been left stale. `margin` is how far the two may come
/// against each other in this collision step.
CLATTER_CALLED bool update_patches(Access<Control, const Bodies, const Scratch, Pairs> s, Pair& pair, float margin,
                                   PatchWorkspace& workspace, Rebuild rebuild = Rebuild::now) {
  if (!cover_margin(s, pair, margin, workspace, rebuild)) return false;
  for (int i = 0; i < pair.patch_count; ++i) {
    Patch& patch = s.pool()[pair.first_patch + i];
    const float depth = depth_of(patch);
    patch.active = static_cast<int>(depth >= -margin);
    patch.weight = weight_of(s, pair, depth);
    pair.active += patch.active;
  }
  return true;
}

}  // namespace clatter::kernels
