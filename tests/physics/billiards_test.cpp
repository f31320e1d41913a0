// Balls on tables, and what is reported of them.
#include <algorithm>
#include <utility>

#include "tests/meshes.hpp"

namespace clatter::test {
namespace {

constexpr double ball_radius = 0.028575;

Scene lone_ball(const Vec3& from, const Vec3& velocity) {
  Scene scene = load_scene("billiards");
  scene.bodies.resize(1);
  scene.bodies[0].position = from + Vec3(0, ball_radius, 0);
  scene.bodies[0].velocity = velocity;
  return scene;
}

TEST(Billiards, SpinAboutTheNormalDiesAway) {
  Scene scene = on_floor(0.2);
  scene.bodies = {moving(ball("a", {0, ball_radius, 0}, ball_radius), Vec3(0), {0, 3, 0})};
  World world(scene, one_cpu);
  run(world, 0.5);
  EXPECT_NEAR(state_of(world, "a").angular_velocity.y, 3 - 0.5 * 0.2 * g * 0.02 / (0.4 * ball_radius), 0.02);
  run(world, 1);
  EXPECT_NEAR(state_of(world, "a").angular_velocity.y, 0, 1e-6);
}

TEST(Billiards, RestitutionIsTheSameOnEveryShapeAndSpacing) {
  const std::vector<Shape> targets{Cylinder{0.05, 0.1}, Capsule{0.03, 0.04}, Clump{{{Vec3(0), 0.05}}},
                                   mesh_of(box_mesh(Vec3(0.1)))};
  for (const Shape& target : targets) {
    for (const double spacing : {0.002, 0.02}) {
      Scene scene = open_space(0.3, 0.6);
      scene.world.spacing = spacing;
      scene.bodies = {fixed(shaped("t", target, Vec3(0))), moving(ball("a", {0, 0.2, 0}), {0, -3, 0})};
      World world(scene, one_cpu);
      run(world, 0.1);
      EXPECT_TRUE(near(state_of(world, "a").velocity, {0, 1.8, 0}, 1e-3)) << target.index();
    }
  }
}

TEST(Billiards, EachPocketTakesABallAndTheCushionsDoNot) {
  for (const auto& [x, z, pocket] : {std::tuple(-1, -1, "table-left-far"),
                                     {1, -1, "table-right-far"},
                                     {-1, 0, "table-left-middle"},
                                     {1, 0, "table-right-middle"},
                                     {-1, 1, "table-left-near"},
                                     {1, 1, "table-right-near"}}) {
    for (const double speed : {0.7, 5.0}) {
      World world(lone_ball(Vec3(0.335 * x, 0, 0.97 * z), glm::normalize(Vec3(x, 0, z)) * speed), one_cpu);
      run(world, 2);
      ASSERT_EQ(world.pocketed().size(), 1) << pocket << " at " << speed;
      EXPECT_EQ(world.pocketed()[0].body + " " + world.pocketed()[0].pocket, std::string("cue ") + pocket);
      EXPECT_TRUE(world.states().empty());
    }
  }
  World world(lone_ball({0, 0, 0.5}, {2, 0, 0}), one_cpu);
  run(world, 2);
  EXPECT_TRUE(world.pocketed().empty());
}

TEST(Billiards, TheBreakAddsNoEnergyAndEndsAtRestOnTheCloth) {
  World world(load_scene("billiards"), one_cpu);
  double energy = std::numeric_limits<double>::infinity();
  std::size_t balls = 0;
  for (int frame = 0; frame < 720; ++frame) {
    const Totals totals = world.totals(world.states());
    const double now = totals.translational + totals.rotational + totals.potential;
    if (std::exchange(balls, world.states().size()) == world.states().size()) {
      ASSERT_LT(now, energy + 1e-4) << frame;
    }
    energy = now;
    world.step();
  }
  EXPECT_EQ(world.states().size() + world.pocketed().size(), 16);
  for (const BodyState& ball : world.states()) {
    EXPECT_TRUE(ball.asleep);
    EXPECT_NEAR(ball.position.y, ball_radius, 1e-4);
  }
}

TEST(Billiards, TheCradlePassesItsBlowOnAndItsImpactsAreRecorded) {
  World world(load_scene("cradle"), one_cpu);
  World unrecorded(load_scene("cradle"), one_cpu);
  world.record_impacts(true);
  std::vector<Impact> impacts;
  for (int frame = 0; frame < 24; ++frame) {
    world.step();
    unrecorded.step();
    std::ranges::copy(world.impacts(), std::back_inserter(impacts));
  }
  EXPECT_EQ(world.hash(), unrecorded.hash());
  for (const BodyState& ball : world.states())
    EXPECT_NEAR(ball.velocity.x, world.name(ball.id) == "ball-5" ? 0.5 : 0, 1e-4);
  ASSERT_EQ(impacts.size(), 5);
  EXPECT_NEAR(impacts[0].time, 0.2, 1e-4);
  for (const Impact& impact : impacts)
    EXPECT_NEAR(glm::dot(impact.impulse, impact.normal), 0.5 * world.mass(impact.first), 1e-5);
  EXPECT_NEAR(std::ranges::min(impacts, {}, [](const Impact& impact) { return impact.point.x; }).point.x, -0.1, 1e-4);
}

TEST(Billiards, NoImpactIsLeftOutOfALongLog) {
  Scene scene = on_floor(0, 0.5);
  for (int i = 0; i < 300; ++i) scene.bodies.push_back(moving(ball("", {0.1 * i, 0.025, 0}), {0, -1, 0}));
  World world(scene, one_cpu);
  World unrecorded(scene, one_cpu);
  world.record_impacts(true);
  world.step();
  unrecorded.step();
  EXPECT_EQ(world.impacts().size(), 300);
  EXPECT_EQ(world.hash(), unrecorded.hash());
}

}  // namespace
}  // namespace clatter::test
