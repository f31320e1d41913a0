// Most pairs of a heap have no contact. Each keeps a slack, which its bodies' motion uses up, and is not looked at
// until then. A look would have changed nothing, so results do not depend on the slack.
#pragma once

#include "kernels/data/numbering.hpp"
#include "kernels/narrowphase/pair_motion.hpp"

namespace clatter::kernels {

CLATTER_KERNEL float margin_of(Access<const Scratch> s, const PairBrief& pair) {
  return s.scratch()[pair.first].motion_margin + s.scratch()[pair.second].motion_margin;
}

/// Whether the last search found no patch, and still holds for `margin`. It gives the pair its slack.
CLATTER_KERNEL bool is_clear(Access<const Bodies, Pairs> s, int index, float margin) {
  const Pair& pair = s.pairs()[index];
  PairBrief& brief = s.briefs()[index];
  brief.slack = 0;
  if (pair.patch_count > 0 || pair.built_margin < 0 || has_lists(s, pair)) return false;
  const float gap = pair.clearance - PairMotion(s, pair).moved;
  if (!(gap > margin)) return false;
  brief.lever = norm(vec3(s.bodies()[pair.first].position - s.bodies()[pair.second].position)) + gap +
                sweep_radius_of(s.model().bodies[pair.first]);
  brief.slack = gap - slack_rounding * brief.lever;
  return true;
}

CLATTER_KERNEL Sweep sweep_of(Access<const Bodies, const Scan, const Solver> s, int body) {
  const BodyModel& model = s.model().bodies[body];
  const Motion& motion = s.solver().motions[solver_index(s, body)];
  const float sine = norm(vector_of(motion.turn));
  return {.shift = vector_of(motion.shift),
          .angle = 2 * sine,
          .turning = 2 * sine * sweep_radius_of(model),
          .travel = norm(vector_of(motion.shift)) + sine * norm(model.middle),
          .depth = s.awake_dynamic(body) ? model.middle_depth : runaway,
          .mode = s.bodies()[body].mode};
}

/// Takes off the most that PairMotion::moved can have grown by. Returns whether one may have gone through the other.
CLATTER_KERNEL bool use_slack(Access<Pairs> s, int index) {
  PairBrief& brief = s.briefs()[index];
  const Sweep& first = s.sweeps()[brief.first];
  const Sweep& second = s.sweeps()[brief.second];
  const float used = norm(first.shift - second.shift) + first.turning + second.angle * brief.lever;
  brief.slack = greater(brief.slack - (used + slack_rounding * brief.lever), 0.0F);
  return first.travel + second.travel > lesser(first.depth, second.depth);
}

}  // namespace clatter::kernels
