// What a stage may ask of the threads that run it.
#pragma once

#include "kernels/core/portable.hpp"

namespace clatter::kernels {

/// What one element of a loop costs. The CPU uses it to tell whether the loop pays for threads.
enum class Cost : int { light, heavy };

// A stage is a struct with a `label` and a `run(team, s)`, which every thread of the team executes.
// The team has these members; each of those before `read` ends with a barrier.
//
//   for_each(count, [cost,] f)         f(i) for each i, in any order
//   for_lanes<Pass>(count, s, params)  Pass::run<T>(s, params, i) over whole tiles, with the back end's lane type
//   for_lists<Pass>(a, b, s, params)   Pass::run(lanes, s, params, i) for the lists of particles from a to before b.
//                                      `lanes` is a LaneGroup, or eight threads that do the same
//   for_crews(count, cost, f)          f(crew, i) for each i; see crew.hpp
//   for_crews_with<W, Own>(count, f)   f(crew, i, a W). `Own` is the stage's Workspace
//   once(f)                            f() on one thread
//   read(value)                        a value that steers the team. The very next phase must not change it,
//                                      because a slow thread may still be reading.
//   narrow_for(count)                  If phases of `count` elements are too short to pay for a grid's barriers, one
//                                      block goes on alone. The others get false, and must go straight to `widen`.
//                                      A phase must come between this and the last `read`.
//   widen()                            makes the team whole again, with a barrier if it had been narrowed

}  // namespace clatter::kernels
