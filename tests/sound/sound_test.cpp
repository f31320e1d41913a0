// What is heard of a world, and the samples that it becomes.
#include <algorithm>
#include <complex>

#include "game/game.hpp"
#include "sound/mixer.hpp"
#include "tests/support.hpp"

namespace clatter::test {
namespace {

using sound::Sound;

/// With the time of each in its `delay`.
sound::Sounds heard_in(const Scene& scene, int steps) {
  World world(scene, one_cpu);
  sound::Hearing hearing;
  sound::Sounds all;
  for (int step = 0; step < steps; ++step) {
    hearing.prepare(world, false);
    world.step();
    for (Sound one : hearing.hear(world)) {
      one.delay += step * step_seconds;
      all.push_back(one);
    }
  }
  return all;
}

/// The amplitude of that frequency in one channel.
double tone_in(const sound::Samples& samples, double frequency, std::size_t channel = 0) {
  std::complex<double> sum = 0;
  for (std::size_t i = 0; 2 * i < samples.size(); ++i)
    sum += std::polar(1.0, 2 * pi * frequency * static_cast<double>(i) / sound::sample_rate) *
           static_cast<double>(samples[2 * i + channel]);
  return std::abs(sum);
}

TEST(Hearing, AKnockComesAtTheImpactAndGoesWithItsImpulse) {
  for (const double height : {0.05, 0.2}) {
    Scene scene = on_floor(0.4, 0.5);
    scene.bodies = {ball("a", {0, 0.02 + height, 0})};
    const Sound first = heard_in(scene, 14).at(0);
    EXPECT_EQ(first.kind, Sound::Kind::knock);
    EXPECT_NEAR(first.delay, std::sqrt(2 * height / g), 1e-3);
    EXPECT_NEAR(first.strength, 1.5 * std::sqrt(2 * g * height) * 0.02, 0.02 * first.strength);
  }
}

TEST(Hearing, ASlideScrapesByTheWorkOfFrictionUntilItStops) {
  for (const ContactModel contacts : {ContactModel::patches, ContactModel::particles}) {
    Scene scene = on_floor();
    scene.world.contacts = contacts;
    scene.bodies = {box("a", on_the_floor)};
    scene.events = {{0.3, "a", Pull{{0.1, 0, 0}, 0.5}}};
    const double radius = std::cbrt(block_size.x * block_size.y * block_size.z) / 2;
    int scrapes = 0;
    for (const Sound& one : heard_in(scene, 70)) {
      if (one.kind != Sound::Kind::scrape || one.delay < 0.4 || (one.delay > 0.75 && one.delay < 0.9)) continue;
      // World::contacts has the springs' part of the force, and not the dampers', so it is a decibel short.
      EXPECT_NEAR(20 * std::log10(one.strength / radius / std::sqrt(2 * 0.4 * g * 0.1 * step_seconds)), -0.5, 0.6)
          << one.delay;
      ++scrapes;
    }
    EXPECT_NEAR(scrapes, 2 * 22, 2);  // the block and the table each have one
  }
}

TEST(Hearing, RollingAndRestAreSilent) {
  Scene scene = tower_scene(6);
  scene.bodies = {moving(ball("a", {0.2, 0.02, 0}), {0.5, 0, 0}, {0, 0, -25})};
  EXPECT_EQ(std::ranges::count_if(heard_in(scene, 60), [](const Sound& one) { return one.delay > 0.3; }), 0);
}

TEST(Hearing, AReplaySoundsAsTheGameDidAndListeningChangesNothing) {
  Scene scene = tower_scene(3);
  scene.towers[0].position.y = 4.85;  // it lands in the step before a take
  game::Game game("", scene, one_cpu);
  game::Game deaf("", scene, one_cpu);
  const auto strengths = [&] {
    for (int step = 0; step < 90; ++step) game.step();
    std::vector<double> all;
    for (const sound::Sounds& step : game.take_sounds())
      std::ranges::transform(step, std::back_inserter(all), &Sound::strength);
    return all;
  };
  game.listen(true);
  const std::vector<double> live = strengths();
  for (int step = 0; step < 90; ++step) deaf.step();
  EXPECT_EQ(game.session().world().hash(), deaf.session().world().hash());
  ASSERT_FALSE(live.empty());
  game.toggle_replay();
  EXPECT_EQ(strengths(), live);
}

TEST(Mixer, ASteelBarRingsAtItsPitchAndLongerThanWoodFromWhereItIs) {
  const Vec3 bar(0.3, 0.02, 0.02);
  const auto mixed = [&](double of_density) {
    sound::Mixer mixer;
    mixer.add({{Sound::Kind::knock, 0.01, {1, 0, -1}, 0.02, sound::voice_of(bar, of_density)}}, 0.06, 0.25,
              {Vec3(0), {1, 0, 0}});
    return mixer.take(mixer.pending());
  };
  const sound::Samples steel = mixed(7800);
  // 4.730^2 / (2 pi L^2) sqrt(E I / (rho A)), with 200 GPa.
  const double pitch = 22.373 / (2 * pi * 0.09) * std::sqrt(200e9 / 7800 * 0.0004 / 12);
  EXPECT_NEAR(sound::voice_of(bar, 7800).ring, pitch, 0.02 * pitch);
  const double ring = sound::voice_of(bar, 7800).ring;
  EXPECT_GT(tone_in(steel, ring), 20 * tone_in(steel, 1.2 * ring));
  EXPECT_GT(tone_in(steel, ring, 1), 3 * tone_in(steel, ring, 0));
  const auto onset = std::ranges::find_if(steel, [](int sample) { return sample != 0; }) - steel.begin();
  EXPECT_NEAR(onset / 2.0 / sound::sample_rate, 0.1, 1e-4);
  EXPECT_LT(mixed(650).size(), steel.size() / 4);
}

}  // namespace
}  // namespace clatter::test
