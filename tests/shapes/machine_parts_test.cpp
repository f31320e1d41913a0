// Gears, bolts and nuts, against their standards.
#include "shapes/loops.hpp"
#include "tests/meshes.hpp"

namespace clatter::test {
namespace {

/// The share of their volume that two parts have in common.
double shared_volume(const CompoundPart& one, const CompoundPart& other) {
  return 1 - inspect(compound({one, other})).volume / (inspect(one.shape).volume + inspect(other.shape).volume);
}

Quat about_y(double angle) { return glm::angleAxis(angle, Vec3(0, 1, 0)); }

void expect_one_closed_part(const Inspection& facts) {
  EXPECT_TRUE(facts.closed);
  EXPECT_EQ(facts.parts, 1);
}

/// Of a rod with the basic profile, over whole turns: the mean of pi r^2 over a crest, two flanks and a root.
double threaded_area(double major, double pitch) {
  const double minor = major - 5 * std::numbers::sqrt3 / 16 * pitch;
  return pi * (major * major / 8 + minor * minor / 4 + 5.0 / 8 * (major * major + major * minor + minor * minor) / 3);
}

TEST(MachineParts, TheSeriesGivesTheCircle) {
  for (int i = -200; i <= 200; ++i) {
    const double turns = i / 97.0;
    ASSERT_TRUE(near(shapes::around_axis(1, turns, 0), about_y(2 * pi * turns) * Vec3(1, 0, 0), 1e-14));
  }
}

TEST(MachineParts, AToothIsAnInvolute) {
  const double size = 0.002;
  const double backlash = 1e-4;
  const auto involute = [](double angle) { return std::tan(angle) - angle; };
  for (const int teeth : {6, 20, 75}) {
    const Mesh mesh = gear(size, teeth, 0.01, teeth == 20 ? 0 : 0.9 * size * (teeth - 2.5) - 1e-9, backlash);
    expect_one_closed_part(inspect(mesh));
    EXPECT_TRUE(near(inspect(mesh).centroid, Vec3(0), 1e-9));
    const World world({.bodies = {{.shape = mesh}}}, one_cpu);
    const double pitch_radius = size * teeth / 2;
    for (const double radius : {pitch_radius, pitch_radius + 0.7 * size}) {
      const double half_angle = (pi * size / 2 - backlash) / (2 * pitch_radius) + involute(pi / 9) -
                                involute(std::acos(pitch_radius * std::cos(pi / 9) / radius));
      const Vec3 in_the_gap(radius * std::cos(half_angle), 0.001, 1.2 * size);
      EXPECT_NEAR(world.cast_ray(in_the_gap, {0, 0, -1}).value_or(RayHit{}).point.z, radius * std::sin(half_angle),
                  size / 200);
    }
  }
}

TEST(MachineParts, GearsRollClearOfEachOtherOnlyAtTheirRatio) {
  const Mesh pinion = gear(0.003, 18, 0.012, 0.012);
  const Mesh wheel = gear(0.003, 31, 0.01, 0.02);
  for (const double angle : {0.0, 0.1, 0.2, 0.3})
    EXPECT_NEAR(shared_volume({pinion, Vec3(0), about_y(angle)}, {wheel, {0.0735, 0, 0}, about_y(-angle * 18 / 31)}), 0,
                1e-9);
  EXPECT_GT(shared_volume({pinion, Vec3(0), about_y(0.02)}, {wheel, {0.0735, 0, 0}}), 1e-5);
}

TEST(MachineParts, AThreadHasTheBasicProfile) {
  const double hexagon = std::numbers::sqrt3 / 2 * 0.016 * 0.016;
  for (const double length : {0.0015, 0.006, 0.00837}) {
    const Inspection male = inspect(bolt(0.01, 0.0015, length, 1e-4));
    const Inspection female = inspect(nut(0.01, 0.0015, length, 1e-4));
    expect_one_closed_part(male);
    expect_one_closed_part(female);
    EXPECT_NEAR((male.volume - hexagon * 0.0065) / (threaded_area(0.0049, 0.0015) * length), 1, 1e-3);
    EXPECT_NEAR((hexagon * length - female.volume) / (threaded_area(0.0051, 0.0015) * length), 1, 1e-3);
  }
}

TEST(MachineParts, ANutFitsAlongARightHandHelix) {
  const Mesh male = bolt(0.01, 0.0015, 0.02);
  const Mesh female = nut(0.01, 0.0015, 0.008);
  const auto shared_at = [&](double pitches, double turns) {
    return shared_volume({male}, {female, {0, pitches * 0.0015, 0}, about_y(2 * pi * turns)});
  };
  EXPECT_NEAR(shared_at(6, 0), 0, 1e-9);
  EXPECT_NEAR(shared_at(6.27, 0.27), 0, 1e-9);
  EXPECT_GT(shared_at(6.27, -0.27), 0.005);
}

TEST(MachineParts, ImpossibleSizesAreNamed) {
  const auto refusal = [](const std::string& keys) {
    return message_of<InputError>([&] { return parse_scene("[[body]]\n" + keys); });
  };
  const std::string gear = "shape = 'gear'\nmodule = 0.002\nwidth = 0.01\n";
  EXPECT_TRUE(mentions(refusal(gear + "teeth = 3"), "scene:5: body.0.teeth"));
  EXPECT_TRUE(mentions(refusal(gear + "teeth = 20\nbore = 0.04"), "body.0.bore"));
  EXPECT_TRUE(mentions(refusal("shape = 'bolt'\ndiameter = 0.01\npitch = 1.5\nlength = 0.02"), "body.0.pitch"));
  EXPECT_TRUE(mentions(refusal("shape = 'nut'\ndiameter = 0.01\npitch = 0.0015"), "body.0.length"));
}

}  // namespace
}  // namespace clatter::test
