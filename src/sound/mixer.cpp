#include "sound/mixer.hpp"

#include <algorithm>
#include <complex>
#include <numbers>
#include <utility>

namespace clatter::sound {
namespace {

constexpr double pi = std::numbers::pi;
constexpr double highest = 0.42 * sample_rate;  // Hz
constexpr double lowest = 60;
constexpr double longest_ring = 0.8;  // s
constexpr double fade = 7;            // a mode is cut off at exp(-fade)

// Set by trial, so that a falling tower comes to about full scale and a block in the hand is some 25 dB below that.
constexpr double knock_gain = 4;
constexpr double scrape_gain = 1.2;
constexpr double compression = 0.7;  // decibels in the speaker for each one at the table
constexpr double click_loss = 0.35;

/// Of a free bar, over its first: the frequencies, and how much a blow puts into each, by trial.
constexpr std::array<std::pair<double, float>, 3> bar_modes{{{1, 0.45F}, {2.756, 0.25F}, {5.404, 0.12F}}};

/// It falls off with distance, and is panned at equal power.
glm::vec2 gains_at(const Ear& ear, const Sound& sound, double gain) {
  const Vec3 way = sound.place - ear.place;
  const double distance = std::max(glm::length(way), 1e-6);
  const double angle = (1 + glm::dot(way, ear.right) / distance) * pi / 4;
  return glm::dvec2(std::cos(angle), std::sin(angle)) *
         std::min(std::pow(gain * sound.strength / distance, compression), 2.0);
}

}  // namespace

std::span<glm::vec2> Mixer::room(double start, double seconds) {
  const auto first = static_cast<std::size_t>(std::max(start, 0.0) * sample_rate);
  const auto count = static_cast<std::size_t>(seconds * sample_rate);
  if (sum_.size() < first + count) sum_.resize(first + count, glm::vec2(0));
  return std::span(sum_).subspan(first, count);
}

void Mixer::add_mode(double start, double frequency, double loss, const glm::vec2& gains) {
  const double decay = std::max(pi * frequency * loss, fade / longest_ring);
  const std::complex<double> turn = std::exp(std::complex(-decay, 2 * pi * frequency) / double{sample_rate});
  std::complex<double> phase = 1;
  for (glm::vec2& sample : room(start, fade / decay)) {
    sample += gains * static_cast<float>(phase.imag());
    phase *= turn;
  }
}

/// White noise through a broad resonator. Its window is half a sine, so that the steps of a slide join at even power.
void Mixer::add_noise(double start, double seconds, double frequency, const glm::vec2& gains) {
  const double angle = 2 * pi * frequency / sample_rate;
  const double radius = std::exp(-angle / 2);
  const double pull = 2 * radius * std::cos(angle);
  const double level = std::sqrt(1 - radius * radius) * std::sin(angle);
  const std::span<glm::vec2> samples = room(start, seconds);
  double last = 0;
  double before = 0;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const double noise = 2 * static_cast<double>(random_()) / std::minstd_rand::max() - 1;
    before = std::exchange(last, level * noise + pull * last - radius * radius * before);
    samples[i] +=
        gains * static_cast<float>(last * std::sin(pi * static_cast<double>(i) / static_cast<double>(samples.size())));
  }
}

void Mixer::add(const Sounds& sounds, double start, double speed, const Ear& ear) {
  for (const Sound& sound : sounds) {
    const double at = start + sound.delay / speed;
    const double click = std::clamp(sound.voice.click, lowest, highest / 2);
    if (sound.kind == Sound::Kind::scrape) {
      add_noise(at, 2 * step_seconds / speed, click, gains_at(ear, sound, scrape_gain));
      continue;
    }
    const glm::vec2 gains = gains_at(ear, sound, knock_gain);
    add_mode(at, click, click_loss, gains);
    for (const auto& [ratio, share] : bar_modes) {
      const double frequency = ratio * sound.voice.ring;
      if (frequency > lowest && frequency < highest) add_mode(at, frequency, sound.voice.loss, gains * share);
    }
  }
}

Samples Mixer::take(std::size_t count) {
  if (sum_.size() < count) sum_.resize(count, glm::vec2(0));
  Samples samples;
  samples.reserve(2 * count);
  for (const glm::vec2& sum : std::span(sum_).first(count)) {
    // What is too loud is rounded off, and not cut.
    for (const float side : {sum.x, sum.y}) samples.push_back(static_cast<std::int16_t>(32000 * std::tanh(side)));
  }
  sum_.erase(sum_.begin(), sum_.begin() + static_cast<std::ptrdiff_t>(count));
  return samples;
}

}  // namespace clatter::sound
