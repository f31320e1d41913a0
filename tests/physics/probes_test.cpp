// Probes that are passed over while they are far away must still be there when they are needed.
#include "kernels/core/math.hpp"
#include "tests/meshes.hpp"

namespace clatter::test {
namespace {

TEST(Probes, StopABodyThatHasCreptUpForAMinute) {
  for (const Shape& shape : every_shape()) {
    SCOPED_TRACE(shape.index());
    Scene scene = on_floor();
    scene.world.gravity = Vec3(0);
    const auto [low, high] = bounds_of(shape);
    scene.bodies = {moving(shaped("a", shape, {0, 0.0005 - low.y, 0}), {0, -1e-5, 0})};
    World world(scene, one_cpu);
    run(world, 80);  // with no floor, it would be 0.3 mm deep
    EXPECT_GT(state_of(world, "a").velocity.y, -0.99e-5);
    EXPECT_LT(world.statistics().max_penetration, 1e-5);
  }
}

TEST(Probes, KeepTheEnergyOfElasticCapsulesInABox) {
  Scene scene = open_space(0, 1);
  Random random(4);
  for (int i = 0; i < 6; ++i) {
    const Vec3 normal = Vec3(kernels::unit_axis(i / 2)) * (i % 2 == 0 ? 1.0 : -1.0);
    scene.planes.push_back({.point = normal * -0.08, .normal = normal, .material = "m"});
  }
  for (int i = 0; i < 8; ++i) {
    const Vec3 place = (Vec3(glm::ivec3(i, i / 2, i / 4) % 2) - 0.5) * 0.08;
    scene.bodies.push_back(moving(shaped(std::to_string(i), Capsule{0.005, 0.05}, place), random.vector(1)));
  }
  World world(scene, one_cpu);
  const auto energy = [&] {
    return world.totals(world.states()).translational + world.totals(world.states()).rotational;
  };
  const double before = energy();
  run(world, 4);
  EXPECT_NEAR(energy() / before, 1, 0.02);
}

TEST(Probes, LandASlightlyTiltedBlockFlat) {
  // By Housner's law of the rocking block, the second edge leaves it 4% of its spin at most.
  for (const Shape& shape : {Shape(Cylinder{0.02, 0.03}), Shape(mesh_of(box_mesh({0.04, 0.03, 0.04})))}) {
    for (const double degrees : {0.3, 1.0, 3.4, 7.0}) {
      Scene scene = on_floor(0.5);
      scene.bodies = {turned(shaped("a", shape, {0, 0.2, 0}), {1, 0, 0}, degrees)};
      World world(scene, one_cpu);
      for (int frame = 0; frame < 30; ++frame) {
        world.step();
        ASSERT_GT((state_of(world, "a").orientation * Vec3(0, 1, 0)).y, std::cos(glm::radians(degrees + 1))) << degrees;
      }
    }
  }
}

TEST(Probes, KeepASharpTipOutOfAThinPlate) {
  Scene scene = on_floor();
  scene.planes.clear();
  const Shape tip = tetrahedron(0.08);
  const double height = bounds_of(tip)[1].y;
  scene.bodies = {fixed(box("plate", {0, -1e-4, 0}, {0.3, 2e-4, 0.3})),
                  turned(shaped("a", tip, {0, height, 0}), {1, 0, 0}, 180)};
  World world(scene, one_cpu);
  run(world, 0.1);  // before it topples
  EXPECT_NEAR(state_of(world, "a").position.y, height, 1e-4);
}

TEST(Probes, LetANeedleComeToRestUnderARing) {
  Scene scene = on_floor(0.4);
  scene.materials[0].rolling_friction = 0.05;
  scene.bodies = {turned(shaped("needle", Capsule{0.001, 0.046}, {0.035, 0.001, 0}), {0, 0, 1}, 90),
                  turned(shaped("ring", Torus{0.035, 0.006}, {0, 0.0072, 0}), {0, 0, 1}, 1.7)};
  World world(scene, one_cpu);
  run(world, 2);
  for (int frame = 0; frame < 30; ++frame) {
    world.step();
    EXPECT_LT(glm::length(state_of(world, "needle").angular_velocity), 0.1);
  }
  EXPECT_LT(glm::length(state_of(world, "ring").velocity), 1e-4);
  EXPECT_GT(state_of(world, "ring").position.y, 0.0067);  // it is still on the needle
}

TEST(Probes, KeepAHammerOutOfACoinInTheFrameThatItLandsIn) {
  for (const double gap : {0.002, 0.01, 0.04}) {
    Scene scene = on_floor(0.5);
    scene.bodies = {shaped("coin", Cylinder{0.02, 0.001}, {0, 0.0005, 0}),
                    moving(box("hammer", {0, 0.051 + gap, 0}, Vec3(0.1)), {0, -3, 0})};
    scene.bodies[0].mass = 0.01;
    scene.bodies[1].mass = 2;
    World world(scene, one_cpu);
    for (int frame = 0; frame < 4; ++frame) {
      world.step();
      EXPECT_GT(state_of(world, "hammer").position.y, 0.051 - 0.001 / 8) << gap << ", frame " << frame;
    }
  }
}

BodyDef weighing(BodyDef body, double mass) {
  body.mass = mass;
  return body;
}

BodyDef pencil(const std::string& name, double x) {
  return weighing(turned(shaped(name, Cylinder{0.0035, 0.17}, {x, 0.0035, 0}), {1, 0, 0}, 90), 0.005);
}

TEST(Probes, DoNotDriveABoxAlongItsRollers) {
  Scene scene = on_floor(0.5);
  scene.world.sleep = false;
  scene.bodies = {pencil("left", -0.024), pencil("right", 0.024), weighing(box("a", {0, 0.057, 0}, Vec3(0.1)), 5)};
  World world(scene, one_cpu);
  run(world, 2);
  EXPECT_NEAR(state_of(world, "a").position.x, 0, 1e-5);
}

TEST(Probes, CarryAWeightThatHangsFromALightRing) {
  Scene scene = on_floor(0.5);
  scene.planes.clear();
  // Each ring's tube lies on the one above, and its centre is lower.
  scene.bodies = {fixed(turned(shaped("hook", Torus{0.02, 0.003}, Vec3(0)), {1, 0, 0}, 90)),
                  weighing(turned(shaped("link", Torus{0.02, 0.003}, {0, -0.034, 0}), {0, 0, 1}, 90), 0.005),
                  weighing(turned(shaped("weight", Torus{0.02, 0.003}, {0, -0.068, 0}), {1, 0, 0}, 90), 2)};
  World world(scene, one_cpu);
  run(world, 1);
  EXPECT_NEAR(state_of(world, "link").position.y, -0.034, 1.2e-4);  // four slops
  EXPECT_NEAR(state_of(world, "weight").position.y, -0.068, 2.4e-4);
}

TEST(Probes, AreAsStiffOnWakingAsWhenTheyFellAsleep) {
  Scene scene = on_floor(0.5);
  scene.world.sleep = true;
  scene.materials[0].rolling_friction = 0.01;
  scene.bodies = {pencil("prop", 0.035), weighing(turned(box("a", {0, 0.0542, 0}, Vec3(0.1)), {0, 0, 1}, 4.7), 5),
                  moving(ball("far", {1, 0.01, 0}, 0.01), {0.5, 0, 0})};
  World world(scene, one_cpu);
  run(world, 2.5);
  const BodyState asleep = state_of(world, "a");
  ASSERT_TRUE(asleep.asleep);
  world.push(asleep.id, {0, 0, 1e-3}, asleep.position);
  for (int frame = 0; frame < 20; ++frame) {
    world.step();
    EXPECT_NEAR(state_of(world, "a").position.y, asleep.position.y, 2e-5);
  }
}

TEST(Probes, LetACoinComeToRestUnderTheEdgeOfABox) {
  Scene scene = on_floor(0.5);
  scene.world.sleep = true;
  scene.materials[0].rolling_friction = 0.002;
  scene.bodies = {weighing(shaped("coin", Cylinder{0.012, 0.002}, {0.045, 0.001, 0}), 0.007),
                  weighing(box("a", {0, 0.054, 0}, Vec3(0.1)), 1)};
  World world(scene, one_cpu);
  run(world, 3);
  EXPECT_TRUE(state_of(world, "coin").asleep);
}

TEST(Probes, LetADroppedCoinLieFlat) {
  for (const double degrees : {25, 35, 45}) {
    Scene scene = on_floor(0.4);
    scene.materials[0].restitution = 0.3;
    scene.bodies = {moving(turned(shaped("a", Cylinder{0.02, 0.002}, {0, 0.05, 0}), {1, 0, 0}, degrees), {0.1, 0, 0})};
    World world(scene, one_cpu);
    run(world, 3);
    EXPECT_NEAR(state_of(world, "a").position.y, 0.001, 5e-5) << degrees;
  }
}

TEST(Probes, FindBothPlacesWhereARodCrossesARim) {
  for (const double degrees : {0, 15, 30}) {
    Scene scene = on_floor(0.5);
    BodyDef coin = turned(shaped("a", Cylinder{0.025, 0.0007}, {0, 0.012, 0}), {1, 0, 0}, 10);
    coin.orientation *= glm::angleAxis(glm::radians(degrees), Vec3(0, 1, 0));
    scene.bodies = {fixed(turned(shaped("rod", Cylinder{0.0027, 0.1}, {0.022, 0.0027, 0}), {1, 0, 0}, 90)), coin};
    World world(scene, one_cpu);
    run(world, 1);
    const BodyState state = state_of(world, "a");
    double least = 1;
    for (int i = 0; i < 629; ++i) {
      const Vec3 rim =
          state.position + state.orientation * Vec3(0.025 * std::cos(i / 100.0), -0.00035, 0.025 * std::sin(i / 100.0));
      least = std::min(least, std::hypot(rim.x - 0.022, rim.y - 0.0027));
    }
    EXPECT_GT(least, 0.0027 - 0.0007 / 8) << degrees;
  }
}

TEST(Probes, PressEvenlyInAListThatIsTooLongToNote) {
  Scene scene = on_floor(0.3);
  scene.world.spacing = 0.001;
  scene.bodies = {moving(shaped("a", mesh_of(box_mesh({0.06, 0.01, 0.06})), {0, 0.005, 0}), {0.3, 0, 0})};
  World world(scene, one_cpu);
  run(world, 0.25);
  EXPECT_GT(world.statistics().contact_particles, 3000);
  EXPECT_NEAR(state_of(world, "a").position.x, 0.3 * 0.3 / (2 * 0.3 * g), 3e-4);
}

}  // namespace
}  // namespace clatter::test
