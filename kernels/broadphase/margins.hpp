// How far each body may travel before contacts have to be found again.
#pragma once

#include "kernels/broadphase/grid.hpp"

namespace clatter::kernels {

/// Tells each of the two how fast the other is.
CLATTER_KERNEL void spread_speed(Access<Scratch> s, const PairBrief& pair) {
  BodyScratch& one = s.scratch()[pair.first];
  BodyScratch& other = s.scratch()[pair.second];
  atomic_max(one.neighbour_speed, bits_of(other.speed));
  atomic_max(other.neighbour_speed, bits_of(one.speed));
}

/// The margin has two parts. One covers the speed that a blow could give the body: that of its fastest neighbour in a
/// heap, and otherwise that of the fastest body of all. The other covers its own speed. So where all is slow, margins
/// are small, and few contacts are made that do not touch. It also asks for a new grid if the body may leave its
/// bounds.
CLATTER_KERNEL void set_motion_margin(Access<Control, const Bodies, Scratch, const Grid> s, int index) {
  if (!is_moving(s.bodies()[index].mode)) return;
  const BodyModel& model = s.model().bodies[index];
  BodyScratch& scratch = s.scratch()[index];
  const float h = frame_time / static_cast<float>(s.control().substep_control.substeps);
  const bool heap = is_heap(s.control().substep_control);
  const float neighbour_speed =
      heap ? greater(scratch.speed, number_of(scratch.neighbour_speed)) : number_of(s.control().top_speed);
  float shared =
      clamped(struck_margin_frames * neighbour_speed * frame_time, slop_share * model.size, margin_share * model.size);
  if (s.model().grains.count > 0) shared = lesser(margin_share * model.size, s.model().grains.skin / 2);
  const float speed = scratch.speed + h * norm(s.model().gravity);
  const float own = lesser(speed * frame_time / collision_steps_for_speed, most_speed_margin * shared);
  const float struck =
      heap ? lesser(neighbour_speed / 2 * frame_time / collision_steps_for_speed, most_struck_margin * shared) : 0.0F;
  const float motion_margin = shared + greater(margin_substeps * h * speed, greater(own, struck));
  scratch.motion_margin = motion_margin;
  scratch.neighbour_speed = bits_of(neighbour_speed);
  if (model.ignores == all_groups) scratch.motion_margin = 0;
  if (model.ignores == all_groups || atomic_load(s.control().rebuild) != 0) return;
  if (!contains(s.grid().bounds[index], bounds_of(s.bodies()[index], model, motion_margin)))
    atomic_store(s.control().rebuild, 1);
}

}  // namespace clatter::kernels
