// How far each body may travel before contacts have to be found again.
#pragma once

#include "kernels/broadphase/grid.hpp"

namespace clatter::kernels {

/// Tells each of the two how fast the other is.
CLATTER_KERNEL void threaten(Access<Scratch> s, const Pair& pair) {
  atomic_max(s.scratch()[pair.first].threat, bits_of(s.scratch()[pair.second].speed));
  atomic_max(s.scratch()[pair.second].threat, bits_of(s.scratch()[pair.first].speed));
}

/// A body gets room to be struck: in a heap by its fastest neighbour, and otherwise by the fastest body of all.
/// Where all is quiet margins stay small, and with them the number of idle patches. On top comes room for a few
/// substeps at its own speed.
CLATTER_KERNEL void grant_allowance(Access<Control, const Bodies, Scratch, const Grid> s, int index) {
  if (!is_moving(s.bodies()[index].mode)) return;
  const BodyModel& model = s.model().bodies[index];
  Working& working = s.scratch()[index];
  const float h = frame_time / static_cast<float>(s.control().ladder.substeps);
  const bool heap = is_heap(s.control().ladder);
  const float threat = heap ? greater(working.speed, number_of(working.threat)) : number_of(s.control().top_speed);
  float shared =
      clamped(struck_margin_frames * threat * frame_time, slop_share * model.size, margin_share * model.size);
  if (s.model().grains.count > 0) shared = lesser(margin_share * model.size, s.model().grains.skin / 2);
  const float speed = working.speed + h * norm(s.model().gravity);
  const float own = lesser(speed * frame_time / ticks_for_speed, most_speed_margin * shared);
  const float struck = heap ? lesser(threat / 2 * frame_time / ticks_for_speed, most_struck_margin * shared) : 0.0F;
  const float allowance = shared + greater(margin_substeps * h * speed, greater(own, struck));
  working.allowance = allowance;
  working.threat = bits_of(threat);
  if (atomic_load(s.control().rebuild) != 0) return;
  if (!contains(s.grid().bounds[index], bounds_of(s.bodies()[index], model, allowance)))
    atomic_store(s.control().rebuild, 1);
}

}  // namespace clatter::kernels
