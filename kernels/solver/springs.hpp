// The normal force law that both contact models share, in lengths: a spring that partly relaxes, and a dashpot.
#pragma once

#include "kernels/data/access.hpp"

namespace clatter::kernels {

/// `closed` is how far the point has come in during the last substep.
template <class T>
CLATTER_KERNEL T spring_force(T compression, T closed) {
  return greater(compression + T(dashpot) * lesser(closed, compression), T(0.0F));
}

/// The share of the way that a rest offset relaxes in a substep.
CLATTER_KERNEL float relaxation_of(float size, float h) { return h / (h + relaxation_time * root(size)); }

/// A standard linear solid: the offset creeps towards the share of the compression that does not last. It is
/// worked off only while the compression is below `most_eased`, or the force in a jam would grow without limit.
template <class T>
CLATTER_KERNEL T relaxed_offset(const SubstepParams& params, T depth, T offset, T relaxation, T most_eased) {
  const T zero(0.0F);
  const T creep = (greater(depth - offset, zero) * T(1 / lasting_stiffness - 1) - offset) * relaxation;
  const T relaxed =
      flushed(offset + greater(creep, select(depth - offset < most_eased, T(-separation_speed * params.h), zero)),
              T(faint_length));
  return lesser(relaxed, greater(depth, zero));
}

/// The rest offset that keeps the force when the stiffness is divided by `ratio`, so that a loaded tower feels no kick.
/// A softer spring stores more energy at the same force; the slop bounds what that can add.
template <class T>
CLATTER_KERNEL T offset_after_softening(T depth, T offset, T ratio, T slop) {
  return select(offset < depth, greater(depth - (depth - offset) * ratio, lesser(offset, -slop)), offset);
}

/// Leapfrog's velocities are those of half a substep ago, and so must the arm between the two bodies be. Otherwise
/// what rides on a turntable creeps. `whirl` is the field's angular velocity x the velocity of one centre against the
/// other.
template <class T>
CLATTER_KERNEL Vector<T> lagging_velocity(const SubstepParams& params, const Vector<T>& velocity,
                                          const Vector<T>& whirl) {
  return velocity + whirl * T(params.h / 2);
}

/// A point that closes faster than this in a substep is an impact. A loaded spring rings faster than a slack one.
template <class T>
CLATTER_KERNEL T impact_step(const SubstepParams& params, T compression) {
  return T(params.impact_step) + T(ringing_share) * compression;
}

/// A spring is compressed no faster than by an approach that is too slow for an impact. Overlap beyond that was found
/// late, or is that of a graze. It becomes a rest offset, so that it adds no energy.
template <class T>
CLATTER_KERNEL T offset_after_jump(const SubstepParams& params, T depth, T last_depth, T offset, T allowed) {
  return greater(offset, depth - (greater(last_depth - offset, T(0.0F)) * T(2.0F) +
                                  T(jump_impact_steps * params.impact_step) + allowed));
}

/// Only a guess at the next substep, with room for acceleration; the impact pass decides.
template <class T>
CLATTER_KERNEL auto may_strike(const SubstepParams& params, T overlap, T closed) {
  return greater(impact_step(params, greater(overlap, T(0.0F))), overlap * T(-impact_warning_share)) < closed;
}

/// Returns false if it already was.
CLATTER_KERNEL bool mark_queued(Access<Impacts> s, int contact) {
  return atomic_exchange(s.impacts().meetings[contact].queued, 1) == 0;
}

CLATTER_KERNEL void queue_impact(Access<Control, Impacts> s, int queue, int contact) {
  if (!mark_queued(s, contact)) return;
  s.impacts().queues[queue][atomic_add(s.control().queued[queue], 1)] = contact;
}

/// A contact's first touch in this substep, in the world's axes.
template <class T>
struct Approach {
  T speed{0.0F};  // zero when there is no impact
  T time{0.0F};
  Vector<T> normal{T{0.0F}};   // out of the field
  Vector<T> arm{T{0.0F}};      // from the centre of the particles' body
  Vector<T> between{T{0.0F}};  // from the field's centre to that one, when the substep began
};

}  // namespace clatter::kernels
