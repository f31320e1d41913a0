// Synthesizes sounds, and adds them up into stereo samples.
#pragma once

#include <cstdint>
#include <random>

#include "sound/sound.hpp"

namespace clatter::sound {

inline constexpr int sample_rate = 48000;

struct Ear {
  Vec3 place, right;
};

/// Left and right in turn.
using Samples = std::vector<std::int16_t>;

class Mixer {
 public:
  /// Adds the sounds of a step that begins `start` seconds after the last sample taken. `speed` is in simulated
  /// seconds per second: it spreads or crowds the sounds, and leaves their pitch.
  void add(const Sounds& sounds, double start, double speed, const Ear& ear);
  /// The next `count` pairs of samples.
  Samples take(std::size_t count);
  /// Pairs of samples until all is silent.
  [[nodiscard]] std::size_t pending() const { return sum_.size(); }

 private:
  /// Those from `start` seconds on.
  std::span<glm::vec2> room(double start, double seconds);
  void add_mode(double start, double frequency, double loss, const glm::vec2& gains);
  void add_noise(double start, double seconds, double frequency, const glm::vec2& gains);

  std::vector<glm::vec2> sum_;
  std::minstd_rand random_{1};  // NOLINT(bugprone-random-generator-seed): a film sounds the same each time it is made
};

}  // namespace clatter::sound
