#include "export/recorder.hpp"

#include <cmath>
#include <utility>

#include "base/stopwatch.hpp"

namespace clatter::exports {
namespace {

/// When an output frame falls, in steps. One within rounding of a step's end is put on it.
double step_of(long long frame, const Pace& pace) {
  const double exact = static_cast<double>(frame) / (pace.fps * pace.step_time);
  const double nearest = std::round(exact);
  return std::abs(exact - nearest) < 1e-12 * nearest ? nearest : exact;
}

}  // namespace

long long steps_for(long long frames, const Pace& pace) {
  return static_cast<long long>(std::ceil(step_of(frames, pace)));
}

long long frame_after(long long steps, const Pace& pace) {
  long long frame = std::max(1LL, static_cast<long long>(static_cast<double>(steps) * pace.step_time * pace.fps) - 1);
  while (steps_for(frame, pace) <= steps) ++frame;
  return frame;
}

Recorder::Recorder(World& world, double fps, long long frames, Sink sink)
    : Recorder({world.states(), world.frame(), world.time(),
                [&world](std::span<const double> shares) { return world.step(shares); }},
               {fps, world.step_time()}, frames, std::move(sink)) {}

Recorder::Recorder(Stepping run, const Pace& pace, long long frames, Sink sink)
    : run_(std::move(run)), pace_(pace), frames_(frames), sink_(std::move(sink)), next_(frame_after(run_.steps, pace)) {
  std::vector<BodyState> states = std::exchange(run_.states, {});
  // By way of the impulse, as for the later frames, so that a resumed run repeats its last rows to the bit.
  for (BodyState& state : states) state.contact_force = state.contact_force * pace_.step_time * (1 / pace_.step_time);
  sink_(run_.time, states);
}

Recorder::Tally& Recorder::tally_of(BodyId body) {
  if (std::cmp_greater_equal(body.index, tallies_.size())) tallies_.resize(body.index + 1);
  Tally& tally = tallies_[body.index];
  if (tally.generation != body.generation) tally = {Vec3(0), Vec3(0), body.generation};
  return tally;
}

double Recorder::step() {
  const auto start = static_cast<double>(run_.steps++);
  std::vector<double> shares;
  for (long long frame = next_; frame <= frames_ && step_of(frame, pace_) <= start + 1; ++frame)
    shares.push_back(step_of(frame, pace_) - start);
  const std::size_t due = shares.size();
  if (shares.empty() || shares.back() < 1) shares.push_back(1);

  const base::Stopwatch watch;
  std::vector<std::vector<BodyState>> samples = run_.step(shares);
  const double seconds = watch.seconds();

  const std::vector<BodyState> at_end = samples.back();
  for (std::size_t i = 0; i < due; ++i) {
    for (BodyState& state : samples[i]) {
      const auto average = [&](Vec3& load, Vec3& impulse) {
        const Vec3 so_far = load * (shares[i] * pace_.step_time);
        load = (impulse + so_far) * pace_.fps;
        impulse = -so_far;
      };
      average(state.contact_force, tally_of(state.id).impulse);
      average(state.contact_torque, tally_of(state.id).angular_impulse);
    }
    sink_(static_cast<double>(next_++) / pace_.fps, samples[i]);
  }
  for (const BodyState& state : at_end) {
    tally_of(state.id).impulse += state.contact_force * pace_.step_time;
    tally_of(state.id).angular_impulse += state.contact_torque * pace_.step_time;
  }
  return seconds;
}

}  // namespace clatter::exports
