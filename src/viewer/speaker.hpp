// Plays sounds through OpenAL. With no device, or in a build without that library, it is silent.
#pragma once

#include <memory>

#include "sound/mixer.hpp"

namespace clatter::viewer {

class Speaker {
 public:
  Speaker();
  Speaker(const Speaker&) = delete;
  Speaker(Speaker&&) = delete;
  Speaker& operator=(const Speaker&) = delete;
  Speaker& operator=(Speaker&&) = delete;
  ~Speaker();

  [[nodiscard]] bool works() const { return device_ != nullptr; }
  /// The sounds of some steps in turn, at `speed` simulated seconds per second. `now` is in seconds.
  void play(std::span<const sound::Sounds> steps, double speed, const sound::Ear& ear, double now);
  /// Stops the device's thread once all has been played. Returns whether anything still sounds.
  bool tidy();

 private:
  struct Device;
  std::unique_ptr<Device> device_;
  sound::Mixer mixer_;
  double next_step_ = 0;  // when it should sound, if the steps are to follow each other evenly
};

}  // namespace clatter::viewer
