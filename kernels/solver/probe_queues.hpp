// The passes that keep the probes' two queues: of those that have to look in this substep, and of those that press.
#pragma once

#include "kernels/geometry/probe_field.hpp"
#include "kernels/solver/probe_frames.hpp"

namespace clatter::kernels {

/// A probe is queued once, however many of its parts are due.
CLATTER_KERNEL void ask_to_look(Access<Control, Pairs, Solver> s, int list, int probe) {
  ProbePool& pool = s.probes();
  const auto part = static_cast<unsigned>(pool.id(probe)) % probe_parts;
  const int first = probe - static_cast<int>(part);
  if (atomic_add(pool.asked(first), static_cast<int>(1U << part)) == 0)
    s.solver().looks[atomic_add(s.control().probe_queues.looks, 1)] = make_key(list, first);
}

/// Calls visit(probe, how many came before it) for those of a list whose timers the next substep may run out.
/// timer(tile, at) gives those.
template <class Group, class Timer, class Visit, class Finish>
CLATTER_KERNEL void sift_timers(const Group& group, Access<Pairs, const Solver> s, int index, const Timer& timer,
                                const Visit& visit, const Finish& finish) {
  const Slot<float> at(index);
  const int first = *at(s.solver().lists[at.tile].first_tile);
  const ProbeFrame& frame = s.solver().probe_frames[index];
  ProbeTile* const tiles = &s.probes().tiles[first];
  group.sift(
      &s.probes().next_timers[first], *at(s.solver().lists[at.tile].tile_count), frame.odometer + frame.step,
      [&]<class T>(const Slot<T>& lanes) CLATTER_LAMBDA { return timer(tiles[lanes.tile], lanes); },
      [&](int k, int rank) CLATTER_LAMBDA { visit(first * tile_width + k, rank); }, finish);
}

/// Puts the timers of dormant probes off, as far as a rough look allows. Returns them.
template <class T>
CLATTER_KERNEL T put_off(const ProbeFrame& frame, const ProbeField& field, ProbeTile& tile, const Slot<T>& at) {
  const Vector<T> centre = at(tile.centre);
  const auto along = [&](float Row::* axis, float shift) CLATTER_LAMBDA {
    return centre.x * T(frame.x_axis.*axis) + centre.y * T(frame.y_axis.*axis) + centre.z * T(frame.z_axis.*axis) +
           T(shift);
  };
  const T gap = field.rough_bound(Vector<T>(along(&Row::x, frame.base.x + frame.x_axis.w),
                                            along(&Row::y, frame.base.y + frame.y_axis.w),
                                            along(&Row::z, frame.base.z + frame.z_axis.w))) -
                at(tile.radius);
  const T later = greater(gap + T(frame.odometer - near_slops * frame.slop), at(tile.timer));
  const T timer = select(at(tile.radius) < T(runaway), later, at(tile.timer));
  at.set(tile.timer, timer);
  return timer;
}

/// A dormant or a resting probe is due when its timer runs out.
struct AskByTimers {
  static constexpr bool in_lanes = true;
  template <class Group>
  CLATTER_KERNEL static void run(const Group& group, Access<Control, Pairs, Solver> s, const SubstepParams& /*params*/,
                                 int index) {
    const Slot<float> at(index);
    ProbeListTile& probes = s.solver().probe_lists[at.tile];
    if (at(probes.next_timer) >= at(probes.odometer) + at(s.solver().lists[at.tile].step)) return;
    const ProbeFrame& frame = s.solver().probe_frames[index];
    const ProbeField field(s, s.model().bodies[frame.field], frame.slop);
    sift_timers(
        group, s, index,
        [&](ProbeTile& tile, const auto& lanes) CLATTER_LAMBDA { return put_off(frame, field, tile, lanes); },
        [&](int probe, int /*rank*/) CLATTER_LAMBDA { ask_to_look(s, index, probe); },
        [&](int /*count*/, float next) CLATTER_LAMBDA { at.set(probes.next_timer, next); });
  }
};

/// A pressing one is due when the next substep could take it to something that it has not seen.
struct AskByDrift {
  using Tile = PressingTile;

  template <class T>
  CLATTER_KERNEL static void run(Access<Control, Pairs, Solver> s, const SubstepParams& /*params*/, int index) {
    if (index >= s.control().probe_queues.pressing) return;
    const PressingLanes<T> lanes(s, index);
    const FrameAxes<T> axes(lanes);
    const Vector<T> drift =
        axes.origin() + axes.to_field(vector_of(lanes(&ListedProbe::centre))) - vector_of(lanes(&ListedProbe::seen));
    const Quad<T> own = lanes(&ListedProbe::slack);  // slack, swung, length
    const Quad<T> list = lanes(&ProbeFrame::step);   // step, turned
    const T moved = norm(drift) + (own.y + list.y * own.z);
    const T allowed = greater(own.x - list.x, lanes(&ProbeFrame::look_travel).x);
    lanes.for_each_set(allowed < moved, [&](int in, int probe) CLATTER_LAMBDA { ask_to_look(s, in, probe); });
  }
};

/// After the looks, a probe whose timer has still run out begins to press. Its place among its list's pushes does not
/// depend on the order of threads, and so nor does their sum.
struct StartPressing {
  static constexpr bool in_lanes = true;
  template <class Group>
  CLATTER_KERNEL static void run(const Group& group, Access<Control, Pairs, Solver> s, const SubstepParams& /*params*/,
                                 int index) {
    if (s.solver().probe_frames[index].looked == 0) return;
    const Slot<float> at(index);
    ProbeListTile& probes = s.solver().probe_lists[at.tile];
    const int first_push = *at(probes.last_push);
    sift_timers(
        group, s, index, [](const ProbeTile& tile, const auto& lanes) CLATTER_LAMBDA { return lanes(tile.timer); },
        [&](int probe, int rank) CLATTER_LAMBDA {
          const Slot<float> place(atomic_add(s.control().probe_queues.pressing, 1));
          PressingTile& tile = s.solver().pressing[place.tile];
          place.set(tile.list, index);
          place.set(tile.probe, probe);
          place.set(tile.push, first_push + rank);
          s.solver().pushers[first_push + rank] = probe;
          s.probes().set_timer(probe, no_timer);
        },
        [&](int count, float next) CLATTER_LAMBDA {
          at.set(probes.last_push, first_push + count);
          at.set(probes.next_timer, next);
          s.solver().probe_frames[index].looked = 0;
        });
  }
};

}  // namespace clatter::kernels
