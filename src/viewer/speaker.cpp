#include "viewer/speaker.hpp"

#include <algorithm>
#include <cstdio>
#include <utility>

#ifdef CLATTER_HAS_OPENAL
#define AL_ALEXT_PROTOTYPES
#include <AL/alext.h>
#include <unistd.h>
#endif

namespace clatter::viewer {

#ifdef CLATTER_HAS_OPENAL
struct Speaker::Device {
  struct Playing {
    ALuint source = 0, buffer = 0;
  };

  /// With no sound card ALSA and OpenAL print a page of errors, and neither can be asked not to from here.
  static std::unique_ptr<Device> open() {
    using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;
    const File nowhere(std::fopen("/dev/null", "we"), &std::fclose);
    const int errors = nowhere ? dup(STDERR_FILENO) : -1;
    if (errors < 0) return nullptr;
    dup2(fileno(nowhere.get()), STDERR_FILENO);
    auto made = std::make_unique<Device>();
    made->device.reset(alcOpenDevice(nullptr));
    if (made->device) made->context.reset(alcCreateContext(made->device.get(), nullptr));
    dup2(errors, STDERR_FILENO);
    close(errors);
    return made->context && alcMakeContextCurrent(made->context.get()) == ALC_TRUE ? std::move(made) : nullptr;
  }

  void start(const sound::Samples& samples) {
    constexpr std::size_t most_playing = 128;
    if (playing.size() == most_playing) return;
    if (!std::exchange(running, true)) alcDeviceResumeSOFT(device.get());
    Playing& one = playing.emplace_back();
    alGenSources(1, &one.source);
    alGenBuffers(1, &one.buffer);
    alBufferData(one.buffer, AL_FORMAT_STEREO16, samples.data(), static_cast<ALsizei>(std::span(samples).size_bytes()),
                 sound::sample_rate);
    alSourcei(one.source, AL_BUFFER, static_cast<ALint>(one.buffer));
    alSourcePlay(one.source);
  }

  bool tidy() {
    // A call later than the last sound's end, so that the card has had time to play what it was given.
    if (playing.empty() && std::exchange(running, false)) alcDevicePauseSOFT(device.get());
    std::erase_if(playing, [](const Playing& one) {
      ALint state = AL_STOPPED;
      alGetSourcei(one.source, AL_SOURCE_STATE, &state);
      if (state == AL_PLAYING) return false;
      alDeleteSources(1, &one.source);
      alDeleteBuffers(1, &one.buffer);
      return true;
    });
    return running;
  }

  std::unique_ptr<ALCdevice, decltype(&alcCloseDevice)> device{nullptr, &alcCloseDevice};
  std::unique_ptr<ALCcontext, decltype(&alcDestroyContext)> context{nullptr, &alcDestroyContext};
  std::vector<Playing> playing;
  bool running = true;
};
#else
struct Speaker::Device {
  static std::unique_ptr<Device> open() { return nullptr; }
  static void start(const sound::Samples& /*samples*/) {}
  static bool tidy() { return false; }
};
#endif

Speaker::Speaker() : device_(Device::open()) {}
Speaker::~Speaker() = default;

void Speaker::play(std::span<const sound::Sounds> steps, double speed, const sound::Ear& ear, double now) {
  if (!device_) return;
  constexpr double most_lag = 0.06;  // s
  next_step_ = std::clamp(next_step_, now, now + most_lag);
  for (const sound::Sounds& step : steps) {
    mixer_.add(step, next_step_ - now, speed, ear);
    next_step_ += step_seconds / speed;
  }
  if (mixer_.pending() > 0) device_->start(mixer_.take(mixer_.pending()));
}

bool Speaker::tidy() { return device_ && device_->tidy(); }

}  // namespace clatter::viewer
