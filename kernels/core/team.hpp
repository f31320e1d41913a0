// What a stage may ask of the threads that run it.
#pragma once

#include "kernels/core/portable.hpp"

namespace clatter::kernels {

/// What one element of a loop costs. The CPU uses it to tell whether the loop pays for threads.
enum class Cost : int { light, heavy };

/// The body of a loop whose records are scattered. A CPU calls `fetch` for an element a little before it visits it, on
/// the same thread, so it may read what the visit may. It must change nothing.
template <class Fetch, class Visit>
struct Fetching {
  Fetch fetch;
  Visit visit;

  template <class... Arguments>
  CLATTER_KERNEL void operator()(int i, Arguments&... arguments) const {
    visit(i, arguments...);
  }
};
template <class Fetch, class Visit>
CLATTER_KERNEL Fetching<Fetch, Visit> fetching(const Fetch& fetch, const Visit& visit) {
  return {fetch, visit};
}

/// The body of a loop that passes over many elements. `chosen` is called once for each, and should have no branch: a
/// CPU first lists the elements that it takes, and then visits those.
template <class Chosen, class Visit>
struct Choosing {
  Chosen chosen;
  Visit visit;

  template <class... Arguments>
  CLATTER_KERNEL void operator()(int i, Arguments&... arguments) const {
    if (chosen(i)) visit(i, arguments...);
  }
};
template <class Chosen, class Visit>
CLATTER_KERNEL Choosing<Chosen, Visit> choosing(const Chosen& chosen, const Visit& visit) {
  return {chosen, visit};
}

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
//   diverges(count)                    whether a warp takes its lanes' branches in turn, and has several turns in a
//                                      loop this long. Then a long branch that few take is better queued
//   narrow_for(count)                  If phases of `count` elements are too short to pay for a grid's barriers, one
//                                      block goes on alone. The others get false, and must go straight to `widen`.
//                                      A phase must come between this and the last `read`.
//   widen()                            makes the team whole again, with a barrier if it had been narrowed

}  // namespace clatter::kernels
