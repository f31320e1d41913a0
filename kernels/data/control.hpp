// What steers a step group through a frame.
#pragma once

#include "kernels/core/portable.hpp"
#include "kernels/core/tolerances.hpp"
#include "kernels/data/grain_tiles.hpp"
#include "kernels/data/watch.hpp"

namespace clatter::kernels {

/// The choice of substeps per frame_time.
struct SubstepControl {
  int substeps;
  int calm_frames;              // frames in a row for which fewer substeps would have done
  float calm_required;          // the most substeps that any of those frames needed
  float required_for_depth[2];  // substeps that the deepest spring asked for at the end of the last two frames
  float allowed_slops;          // how many times further than the others a misaligned patch may sink
  int exceeded;  // frames in a row that needed more than most_substeps. It stops counting at too_soft_frames
  int resting;   // 1 when nothing was awake in the last frame, and no new pair has been found since
};

/// Whether so many contacts between awake bodies are misaligned that the group counts as a heap.
CLATTER_KERNEL bool is_heap(const SubstepControl& substep_control) {
  return substep_control.allowed_slops > heap_slops;
}

/// A pool of particles or of probes, in tiles. A list that is made again takes new tiles, and now and then all move to
/// the spare pool.
struct PoolControl {
  int side;     // which pool is current
  int used;     // above the capacity when the host has to grow the pools
  int refused;  // the first tile that could not be given out, or no_index
  int kept;     // what was used after the last move
};

/// The lengths of the probes' queues.
struct ProbeQueues {
  int relistings, looks, pressing;
};

struct GrainControl {
  int side;                    // which of the two sets of lists is current
  float velocity_time_offset;  // by which the velocities are behind the positions (s)
  int stale;                   // 1 when bodies have been added since the grains last searched for static ones
  int listed;                  // 1 once the lists are those of this collision step, which may yet start again
  int placed;                  // how many grains are in the tiles. With none, their springs are in Grains::kept
  int neighbours_hold;         // 1 while the lists of neighbours are good for another collision step
  int rolls;                   // 1 when the lists have rolling springs
  unsigned top_shift;          // bits of the largest squared shift of a grain in a substep of this collision step
  unsigned movers_low[3], movers_high[3];  // sweep keys of the bounds round all bodies that can move
  GrainGrid grid;
  Key kept, neighbours, body_contacts;  // in the current lists
  Key unused[4];  // keeps the counts below, which all threads add to, out of the cache line of the grid
  Key kept_found, neighbours_found, body_contacts_found;  // above the capacities when the host has to grow the lists
};

/// What a substep needs to know. It is constant through a collision step.
struct SubstepParams {
  float h;                     // seconds
  float impact_step;           // closing by more than this in a substep is an impact
  int substeps;                // in the frame
  int first, last;             // the collision step starts at substep `first`, and stops before `last` at the latest
  int bodies, patches, lists;  // how many take part. Contacts are numbered with the patches first
  int flat_lists;              // which come first among the lists
  int probe_lists;             // which come last
  float grain_kick_time = 0;   // step_grains sets it in its own copy, for each substep
  int substep = 0, queue = 0;  // resolve_impacts does likewise, for each round

  CLATTER_KERNEL int first_probe_list() const { return lists - probe_lists; }
};

/// Where a group's moving bodies are as a frame ends, and how fast. All zero while it has none.
struct Whereabouts {
  Key below[3], above[3];  // ranks of the sides of a box around them, the lower ones negated
  unsigned top_speed;      // bits
  int unused;
};

/// Counts and flags. They stay on the device through a frame, and the host reads them once at its end.
struct Control {
  SubstepControl substep_control;
  unsigned collision_step;  // counts up from 1
  unsigned begun;           // the last collision step whose margins have been set
  int pair_count;
  int pair_side;     // which of the two buffers of pairs, and of patches, is current
  int pool_used;     // above the capacity when the host has to grow the pool of patches
  int pool_refused;  // see take_places
  int rebuild;       // 1 when the list of pairs is out of date
  int removal;       // 1 when a body has gone or been edited, and its neighbours have not been told

  int substep;       // within the frame
  int halted;        // 1 when the rest of the queued collision steps must do nothing
  int finished;      // 1 when the frame is complete
  int runaway_body;  // the first body whose state ran away, or no_index
  Key pairs_found;   // above the capacity when the host has to grow the buffers
  Key grid_levels;   // bit n is set when a body lives in the cells of level n
  Key driven_sag;    // see solver/driven_loads.hpp
  Key next_action;   // bits of the time at which an action next starts or ends
  int sort_count, scan_count;
  int stale_pairs;     // the length of Contacts::stale
  int frame_substeps;  // in this frame, once Pack has chosen them
  unsigned top_speed, required_substeps, required_for_depth, required_for_load;  // bits of maxima over the bodies
  unsigned carrier_speed, driving_force;  // likewise: of kinematic bodies, and of those that actions press
  int wake_requested;                     // 1 when some island is to be woken
  int unsettled;                          // the last pass down the stacks in which a load still changed
  int any_quiet;                          // 1 when some body has been quiet for long enough to sleep
  int misaligned;                         // how many contacts of bodies that have tumbled are
  int propped;                            // how many of the others bear on a point or an edge
  int lively;                             // 1 when some body is fast enough for the substeps to come down at once
  SubstepParams params;
  int margin_exceeded;      // 1 when a body has used up its margin
  int queued[2];            // lengths of the two impact queues
  int pocketed;             // 1 when a pocket has taken a body in this frame
  int logged;               // impacts in this frame; above the capacity when the log is too short
  int joints_lost, unused;  // 1 when a joint has broken or gone in this frame
  PoolControl particles, probes;
  ProbeQueues probe_queues;
  GrainControl grains;
  Watch watch;
  Whereabouts whereabouts;
};

/// Tells the watch that something other than gravity and contacts is doing work.
CLATTER_KERNEL void note_work(Control& control, bool soft_bodies) {
  atomic_store(control.watch.settled, 0);
  if (soft_bodies) atomic_store(control.watch.strained, 1);
}

/// The substep loop is built apart for each of these, so that a plain world does not pay in registers for the others.
enum class Loop : int { plain, with_particles, with_grains, general, with_joints };

constexpr bool has_particles(Loop loop) { return loop != Loop::plain && loop != Loop::with_grains; }
constexpr bool has_joints(Loop loop) { return loop == Loop::with_joints || loop == Loop::general; }
constexpr bool has_grains(Loop loop) { return loop == Loop::with_grains || loop == Loop::general; }

}  // namespace clatter::kernels
