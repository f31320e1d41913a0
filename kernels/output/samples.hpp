// States at chosen times inside a frame. Sampling only reads the run, so it cannot change it.
#pragma once

#include "kernels/grains/soft.hpp"

namespace clatter::kernels {

/// The body as the substep loop has it now. `elapsed` is the time since the frame began.
CLATTER_KERNEL Body current_body(Access<const Bodies, const Scan, const Solver, const Impacts, const Grains> s,
                                 int index, float elapsed) {
  if (s.bodies()[index].mode == BodyMode::soft) return summed_up(s, index, elapsed);
  Body body = s.bodies()[index];
  if (body.mode == BodyMode::asleep) carry_asleep(body, s.model().gravity, elapsed);
  if (body.mode != BodyMode::awake) return body;
  const int solver_body = solver_index(s, index);
  const Slot<float> at(solver_body);
  const SolverBodyTile& tile = s.solver().bodies[at.tile];
  const Motion& motion = s.solver().motions[solver_body];
  body.position += dvec3(vector_of(motion.shift));
  body.orientation = normalized(dquat(rotation_of(motion.turn)) * body.orientation);
  body.velocity = vector_of(motion.velocity);
  body.angular_momentum = at(tile.angular_momentum);
  body.acceleration = at(tile.acceleration);
  body.angular_momentum_rate = at(tile.angular_momentum_rate);
  body.impulse = at(tile.impulse);
  body.angular_impulse = at(tile.angular_impulse);
  if (s.kinematic(index)) {
    body.impulse += s.impacts().reactions[index].linear.value() / s.model().bodies[index].mass;
    body.angular_impulse += s.impacts().reactions[index].angular.value() / s.model().bodies[index].moment;
  }
  body.velocity_time_offset = at(tile.velocity_time_offset);
  return body;
}

/// A Sample that it returned would take room on the stack.
CLATTER_CALLED void take_sample(Access<const Bodies, const Scan, const Solver, const Impacts, const Grains> s,
                                const SubstepParams& params, int body, int substep, Sample& sample) {
  sample = sample_of(current_body(s, body, static_cast<float>(substep) * params.h), s.model().bodies[body]);
}

CLATTER_KERNEL Sample blend(const Sample& from, const Sample& to, double share) {
  const auto mix = [&](const vec3& a, const vec3& b) { return a + (b - a) * static_cast<float>(share); };
  return {.position = from.position + (to.position - from.position) * share,
          .orientation = normalized(from.orientation * (1 - share) + to.orientation * share),
          .velocity = mix(from.velocity, to.velocity),
          .angular_velocity = mix(from.angular_velocity, to.angular_velocity),
          .impulse = mix(from.impulse, to.impulse),
          .angular_impulse = mix(from.angular_impulse, to.angular_impulse),
          .mode = to.mode};
}

/// Steps through the frame's sample times along with the substeps. Each thread holds its own copy.
template <class Team>
class Sampler {
 public:
  using Data = Access<const Bodies, const Scan, const Solver, const Impacts, const Grains, Output>;

  CLATTER_KERNEL Sampler(Team& team, Data s, const SubstepParams& params) : team_(team), s_(s), params_(params) {
    while (due_by(params.first)) ++next_;
  }

  CLATTER_KERNEL void before(int substep) {
    if (due_by(substep + 1))
      for_bodies(team_, s_.group(),
                 [&](int body) { take_sample(s_, params_, body, substep, s_.output().before[body]); });
  }

  CLATTER_KERNEL void after(int substep) {
    for (; due_by(substep + 1); ++next_) {
      for_bodies(team_, s_.group(), [&](int body) {
        const double share = s_.output().sample_times[next_] * params_.substeps - substep;
        Sample& sample = s_.output().samples[next_ * s_.group().body_count + body];
        take_sample(s_, params_, body, substep + 1, sample);
        sample = blend(s_.output().before[body], sample, share);
      });
    }
  }

 private:
  CLATTER_KERNEL bool due_by(int substep) const {
    return next_ < s_.output().sample_count &&
           team_.read(s_.output().sample_times[next_]) * params_.substeps <= substep;
  }

  Team& team_;
  Data s_;
  const SubstepParams& params_;
  int next_ = 0;
};

}  // namespace clatter::kernels
