// A frame in which everything sleeps and nothing is due. It looks at no pair, and takes no substep.
#pragma once

#include "kernels/state.hpp"

namespace clatter::kernels {

template <class Team>
CLATTER_KERNEL void sleep_through_frame(Team& team, const State& s) {
  team.for_each(s.body_count, [&](int index) {
    Body& body = s.bodies[index];
    if (body.mode == Mode::asleep) body.impulse = s.gravity * -frame_time;  // its contacts carry its weight
    for (int k = 0; k < s.sample_count; ++k) {
      Sample& sample = s.samples[k * s.body_count + index];
      sample = sample_of(body, s.models[index]);
      sample.impulse *= static_cast<float>(s.sample_times[k]);
    }
  });
  team.once([&] {
    ++s.control->tick;
    s.control->halted = s.control->finished = 1;
  });
}

}  // namespace clatter::kernels
