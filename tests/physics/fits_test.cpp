// Parts that fit, floors made of pieces, and blows that land in several places at once.
#include "tests/meshes.hpp"

namespace clatter::test {
namespace {

TEST(Fits, ConesNestAsFarApartAsTheirWallsSay) {
  const Mesh cone = lathe({{0, 0}, {0.02, 0}, {0.03, 0.05}, {0.029, 0.05}, {0.0194, 0.002}, {0, 0.002}});
  Scene scene = on_floor(0.3);
  scene.bodies = {shaped("low", cone, Vec3(0)), shaped("high", cone, {0, 0.006, 0})};
  World world(scene, one_cpu);
  run(world, 0.3);
  EXPECT_NEAR(state_of(world, "high").position.y - state_of(world, "low").position.y, 0.005,
              3e-4);  // a slope of 1 in 5
  EXPECT_TRUE(is_calm(world));
}

TEST(Fits, APegGoesInWithAClearanceOfFiftyMicrometresAndNotWithThatExcess) {
  for (const double clearance : {5e-5, -5e-5}) {
    // The flats of its 64 sides are the narrowest.
    const double bore = (0.002 + clearance / 2) / std::cos(pi / 64);
    Scene scene = on_floor(0.1);
    scene.bodies = {
        fixed(shaped("socket", lathe({{bore, 0}, {0.006, 0}, {0.006, 0.005}, {bore, 0.005}, {bore, 0}}), Vec3(0))),
        shaped("peg", Cylinder{0.002, 0.01}, {0, 0.0101, 0})};
    World world(scene, one_cpu);
    run(world, 0.2);
    EXPECT_NEAR(state_of(world, "peg").position.y, clearance > 0 ? 0.005 : 0.01, 1e-4);
  }
}

TEST(Fits, EveryFlatBaseSlidesItsDistanceOverPaving) {
  const Vec3 slab(0.1, 0.02, 0.1);
  const Vec3 size(0.04, 0.02, 0.04);
  for (const Shape& piece : {Shape(Box{slab}), Shape(mesh_of(box_mesh(slab)))}) {
    for (const Shape& slider : {Shape(mesh_of(box_mesh(size))), Shape(Cylinder{0.02, 0.02})}) {
      Scene scene = on_floor(0.2);
      scene.planes.clear();
      for (int i = 0; i < 8; ++i)
        scene.bodies.push_back(fixed(shaped("", piece, Vec3(glm::ivec3(i % 4, 0, i / 4)) * 0.1 - Vec3(0, 0.01, 0))));
      scene.bodies.push_back(moving(shaped("a", slider, {0, 0.01, 0}), {0.96, 0, 0.28}));
      World world(scene, one_cpu);
      run(world, 0.6);
      EXPECT_TRUE(near(state_of(world, "a").position, Vec3(0, 0.01, 0) + Vec3(0.96, 0, 0.28) / (0.4 * g), 0.003));
    }
  }
}

/// Tilted, the box's plane would touch the ball far beyond its face.
TEST(Fits, ABoxRestsOnABallFarLargerThanItself) {
  Scene scene = on_floor(0.6);
  scene.planes.clear();
  scene.bodies = {fixed(ball("planet", {0, -20, 0}, 20)),
                  turned(box("a", {0, 0.055, 0}, {0.2, 0.1, 0.2}), {1, 0, 0}, 1)};
  World world(scene, one_cpu);
  run(world, 1);
  EXPECT_NEAR(state_of(world, "a").position.y, 0.05, 2e-4);
  EXPECT_LT(glm::length(state_of(world, "a").velocity), std::sqrt(2 * g * 0.005) / 4);  // it still rocks
}

TEST(Fits, APinLiesOnAJelly) {
  Scene scene = on_floor(0.5);
  scene.bodies = {box("jelly", {0, 0.015, 0}, Vec3(0.03)),
                  turned(shaped("a", Capsule{0.0005, 0.02}, {0, 0.05, 0}), {1, 0, 0}, 90)};
  scene.bodies[0].stiffness = 0.1;
  World world(scene, one_cpu);
  run(world, 0.2);
  EXPECT_GT(state_of(world, "a").position.y, 0.025);
}

TEST(Blows, AFlatDropOnASeamLeavesFlat) {
  const Vec3 size(0.06, 0.03, 0.06);
  for (const Shape& shape : {Shape(Box{size}), Shape(mesh_of(box_mesh(size))), Shape(Cylinder{0.03, 0.03})}) {
    Scene scene = open_space(0.3, 0.7);
    scene.bodies = {fixed(box("", {-0.1, -0.02, 0}, {0.2, 0.04, 0.2})),
                    fixed(box("", {0.1, -0.02, 0}, {0.2, 0.04, 0.2})),
                    moving(shaped("a", shape, {0.005, 0.05, 0}), {0, -1, 0})};
    World world(scene, one_cpu);
    run(world, 0.1);
    EXPECT_TRUE(near(state_of(world, "a").velocity, {0, 0.7, 0}, 0.01));
    EXPECT_LT(glm::length(state_of(world, "a").angular_velocity), 0.2);
  }
}

TEST(Blows, ABallSplitsTwoEvenly) {
  Scene scene = open_space(0, 1);
  scene.bodies = {moving(ball("cue", {-0.1, 0, 0}), {1, 0, 0}), ball("left", {0, 0, 0.02}),
                  ball("right", {0, 0, -0.02})};
  World world(scene, one_cpu);
  run(world, 0.2);
  EXPECT_TRUE(near(state_of(world, "cue").velocity, {-0.2, 0, 0}, 0.002));
  EXPECT_TRUE(near(state_of(world, "left").velocity, {0.6, 0, 0.2 * std::sqrt(3)}, 0.002));
  EXPECT_TRUE(near(state_of(world, "right").velocity, {0.6, 0, -0.2 * std::sqrt(3)}, 0.002));
}

TEST(Blows, AServoTakesOneAsItsStrengthSays) {
  for (const double strength : {1e6, 1.0}) {
    Scene scene = open_space(0, 0.8);
    scene.bodies = {box("held", Vec3(0), Vec3(0.04)), moving(ball("a", {-0.05, 0, 0}, 0.01), {2, 0, 0})};
    scene.bodies[0].mass = scene.bodies[1].mass = 0.1;
    scene.events = {{.body = "held", .action = Servo{.max_force = Vec3(strength)}}};
    World world(scene, one_cpu);
    run(world, 0.05);
    // A wall, or an equal mass that the servo then brakes at 10 m/s^2 for 0.04 s.
    EXPECT_NEAR(state_of(world, "a").velocity.x, strength > 1 ? -1.6 : 0.2, 0.01);
    EXPECT_NEAR(state_of(world, "held").velocity.x, strength > 1 ? 0 : 1.4, 0.01);
  }
}

TEST(Blows, AServoMayStrikeAFixedAndALooseBodyAtOnce) {
  for (const bool fixed_first : {false, true}) {
    Scene scene = open_space(0, 0);
    scene.bodies = {box("a", {-0.03, 0, 0}, Vec3(0.02)), box("b", {0.03, 0, 0}, Vec3(0.02)),
                    moving(box("ram", {0, 0.03, 0}, {0.1, 0.02, 0.02}), {0, -1, 0})};
    scene.bodies[fixed_first ? 0 : 1].is_static = true;
    scene.events = {{.body = "ram", .action = Servo{.velocity = {0, -1, 0}, .duration = 0.0101}}};
    World world(scene, one_cpu);
    run(world, 0.05);
    EXPECT_TRUE(is_calm(world));
    EXPECT_LT(state_of(world, fixed_first ? "b" : "a").velocity.y, -0.5);
    EXPECT_GT(state_of(world, "ram").velocity.y, -0.7);
  }
}

TEST(Blows, AThinFastBatKeepsTheBallAhead) {
  Scene scene = open_space();
  scene.bodies = {moving(box("bat", {-0.1, 0, 0}, {0.001, 1, 1}), {40, 0, 0}), ball("a", Vec3(0), 0.005)};
  scene.bodies[0].is_kinematic = true;
  World world(scene, one_cpu);
  run(world, 0.05);
  EXPECT_GT(state_of(world, "a").position.x, state_of(world, "bat").position.x);
}

}  // namespace
}  // namespace clatter::test
