// Steps a world and samples it at a frame rate of the caller's choice.
#pragma once

#include <functional>

#include "clatter/world.hpp"

namespace clatter::exports {

/// Output frames against steps.
struct Pace {
  double fps;
  double step_time = step_seconds;
};

/// Steps that it takes to reach output frame `frames`.
long long steps_for(long long frames, const Pace& pace);
/// The first output frame that lies beyond that many steps.
long long frame_after(long long steps, const Pace& pace);

/// For what is known only at the ends of steps: each output frame goes to the first one that is not before it.
class Cadence {
 public:
  explicit Cadence(const Pace& pace, long long steps_taken = 0) : pace_(pace), next_(frame_after(steps_taken, pace)) {}

  /// Call it for each step in turn.
  bool due(long long step) {
    const long long before = next_;
    while (steps_for(next_, pace_) <= step) ++next_;
    return next_ > before;
  }

 private:
  Pace pace_;
  long long next_;
};

/// A run from some moment on.
struct Stepping {
  std::vector<BodyState> states;  // at that moment
  long long steps;                // before it
  double time;
  /// As World::step.
  std::function<std::vector<std::vector<BodyState>>(std::span<const double>)> step;
};

class Recorder {
 public:
  /// Gets the world as it is, and then each output frame up to number `frames`. Contact loads are means since the
  /// frame before.
  using Sink = std::function<void(double time, const std::vector<BodyState>& states)>;

  Recorder(World& world, double fps, long long frames, Sink sink);
  Recorder(Stepping run, const Pace& pace, long long frames, Sink sink);

  /// Takes one step, and returns the seconds that the stepping itself took.
  double step();

 private:
  struct Tally {
    Vec3 impulse{0},
        angular_impulse{0};  // over the steps since the last output frame, less the part of one that lies before it
    unsigned generation = 0;
  };
  Tally& tally_of(BodyId body);

  Stepping run_;
  Pace pace_;
  long long frames_;
  Sink sink_;
  long long next_;
  std::vector<Tally> tallies_;
};

}  // namespace clatter::exports
