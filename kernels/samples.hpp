// States at chosen times inside a frame. Sampling only reads the run, so it cannot change it.
#pragma once

#include "kernels/unpack.hpp"

namespace clatter::kernels {

CLATTER_KERNEL Sample sample_at(const State& s, const Pace& pace, int body, int substep) {
  return sample_of(current_body(s, body, static_cast<float>(substep) * pace.h), s.models[body]);
}

CLATTER_KERNEL Sample blend(const Sample& from, const Sample& to, double share) {
  const auto mix = [&](const vec3& a, const vec3& b) { return a + (b - a) * static_cast<float>(share); };
  return {.position = from.position + (to.position - from.position) * share,
          .orientation = normalized(from.orientation * (1 - share) + to.orientation * share),
          .velocity = mix(from.velocity, to.velocity),
          .angular_velocity = mix(from.angular_velocity, to.angular_velocity),
          .impulse = mix(from.impulse, to.impulse),
          .mode = to.mode};
}

/// Steps through the frame's sample times along with the substeps. Each thread holds its own copy.
template <class Team>
class Sampler {
 public:
  CLATTER_KERNEL Sampler(Team& team, const State& s, const Pace& pace) : team_(team), s_(s), pace_(pace) {
    while (due_by(pace.first)) ++next_;
  }

  CLATTER_KERNEL void before(int substep) {
    if (due_by(substep + 1))
      team_.for_each(s_.body_count, [&](int body) { s_.before[body] = sample_at(s_, pace_, body, substep); });
  }

  CLATTER_KERNEL void after(int substep) {
    for (; due_by(substep + 1); ++next_) {
      team_.for_each(s_.body_count, [&](int body) {
        const double share = s_.sample_times[next_] * pace_.substeps - substep;
        s_.samples[next_ * s_.body_count + body] =
            blend(s_.before[body], sample_at(s_, pace_, body, substep + 1), share);
      });
    }
  }

 private:
  CLATTER_KERNEL bool due_by(int substep) const {
    return next_ < s_.sample_count && team_.read(s_.sample_times[next_]) * pace_.substeps <= substep;
  }

  Team& team_;
  const State& s_;
  const Pace& pace_;
  int next_ = 0;
};

}  // namespace clatter::kernels
