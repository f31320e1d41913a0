// What can be heard of one step. docs/sound.md has the model.
#pragma once

#include <vector>

#include "clatter/world.hpp"

namespace clatter::sound {

/// How a body sounds.
struct Voice {
  double click;  // Hz: of the air that it shoves when it is jolted
  double ring;   // Hz: its first bending mode
  double loss;   // the share of a mode's energy that goes in one radian
};

/// `size` is that of the box around the body.
Voice voice_of(const Vec3& size, double density);
/// Of a plane, which is taken for a table top.
inline constexpr Voice table_voice{700, 260, 0.09};

struct Sound {
  enum class Kind : int { knock, scrape };

  Kind kind;
  double delay;  // simulated seconds from the start of the step. A scrape lasts the whole step
  Vec3 place;
  double strength;  // a speed times the body's radius, in m^2/s; the pressure at an ear goes as this over the distance
  Voice voice;
};

using Sounds = std::vector<Sound>;

}  // namespace clatter::sound
