// Wheels, coins and tops, against closed forms.
#include "tests/meshes.hpp"

namespace clatter::test {
namespace {

BodyDef rolling_along_x(const Shape& shape, double radius, double speed) {
  return moving(turned(shaped("a", shape, {0, radius, 0}), {1, 0, 0}, 90), {speed, 0, 0}, {0, 0, -speed / radius});
}

TEST(Rolling, AWheelNeitherHopsNorSlows) {
  for (const Shape& wheel : {Shape(Cylinder{0.05, 0.03}), Shape(Torus{0.04, 0.01})}) {
    Scene scene = on_floor();
    scene.bodies = {rolling_along_x(wheel, 0.05, 10)};
    World world(scene, one_cpu);
    for (int frame = 0; frame < 30; ++frame) {
      world.step();
      EXPECT_NEAR(state_of(world, "a").position.y, 0.05, 5e-5);
    }
    EXPECT_TRUE(near(state_of(world, "a").velocity, {10, 0, 0}, 0.01));
  }
}

TEST(Rolling, ACanLiesStillAtAnyAngle) {
  for (const double degrees : {0.0, 11.0, 22.5, 40.0}) {
    Scene scene = on_floor();
    scene.bodies = {rolling_along_x(Cylinder{0.01, 0.03}, 0.01, 0)};
    scene.bodies[0].orientation *= glm::angleAxis(glm::radians(degrees), Vec3(0, 1, 0));
    World world(scene, one_cpu);
    const std::vector<BodyState> before = world.states();
    run(world, 3);
    EXPECT_LT(furthest(world, before), 1e-4) << degrees;
  }
}

TEST(Rolling, FrictionStopsARollerInItsDistance) {
  const double r = 0.02;
  std::vector<std::pair<Shape, double>> rollers;  // g++ 13 crashes on these as one list in braces
  rollers.emplace_back(Cylinder{r, 0.06}, 0.5);
  rollers.emplace_back(Capsule{r, 0.04}, 0.46);
  rollers.emplace_back(Torus{0.015, 0.005}, 0.609375);
  for (const auto& [shape, share] : rollers) {
    Scene scene = on_floor();
    scene.materials[0].rolling_friction = 0.03;
    scene.bodies = {rolling_along_x(shape, r, 0.4)};
    World world(scene, one_cpu);
    run(world, 1.5);  // a ring falls over before it stops
    const double braking = 0.03 * g / (1 + share);
    EXPECT_NEAR(state_of(world, "a").position.x / (0.4 * 1.5 - braking * 1.5 * 1.5 / 2), 1, 0.005) << shape.index();
    if (std::holds_alternative<Torus>(shape)) continue;
    run(world, 1);
    EXPECT_NEAR(state_of(world, "a").position.x / (0.16 / (2 * braking)), 1, 0.01) << shape.index();
  }
}

/// A thin disc whose centre is at rest goes round at sqrt(4 g / (r sin tilt)).
TEST(Rolling, ACoinWobblesAtEulersRate) {
  const double r = 0.05;
  const double tilt = 0.4;
  const double rate = std::sqrt(4 * g / (r * std::sin(tilt)));
  const Vec3 axis(-std::sin(tilt), std::cos(tilt), 0);
  Scene scene = on_floor(0.8);
  scene.bodies = {moving(turned(shaped("a", Cylinder{r, 0.0005}, {0, r * std::sin(tilt) + 0.00025 * std::cos(tilt), 0}),
                                {0, 0, 1}, glm::degrees(tilt)),
                         Vec3(0), (Vec3(0, 1, 0) - axis * std::cos(tilt)) * rate)};
  World world(scene, one_cpu);
  double angle = 0;
  Vec3 last = axis;
  for (int frame = 0; frame < 60; ++frame) {
    world.step();
    const Vec3 now = state_of(world, "a").orientation * Vec3(0, 1, 0);
    angle += std::atan2(glm::cross(last, now).y, last.x * now.x + last.z * now.z);
    last = now;
  }
  EXPECT_NEAR(angle / rate, 1, 0.02);
  EXPECT_NEAR(std::acos(last.y), tilt, 0.02);
}

/// Under even pressure the torque is 2/3 of friction x weight x radius.
TEST(Rolling, AFlatSpinBrakesAsUnderEvenPressure) {
  Scene scene = on_floor(0.3);
  scene.bodies = {moving(shaped("a", Cylinder{0.04, 0.01}, {0, 0.005, 0}), Vec3(0), {0, 40, 0})};
  World world(scene, one_cpu);
  run(world, 0.2);
  EXPECT_NEAR((40 - state_of(world, "a").angular_velocity.y) / (0.2 * 4 * 0.3 * g / (3 * 0.04)), 1, 0.02);
}

TEST(Rolling, APointedTopStaysOnItsTip) {
  Scene scene = on_floor(0.5);
  const Vec3 axis = glm::angleAxis(glm::radians(10.0), Vec3(0, 0, 1)) * Vec3(0, 1, 0);
  scene.bodies = {moving(turned(shaped("a", lathe({{0, 0}, {0.03, 0.03}, {0, 0.03}}), Vec3(0)), {0, 0, 1}, 10), Vec3(0),
                         axis * 300.0)};
  World world(scene, one_cpu);
  run(world, 1);
  EXPECT_LT(glm::length(state_of(world, "a").position), 0.001);
}

TEST(Rolling, WhatRidesOnATurntableDoesNotCreep) {
  for (const Shape& shape : {Shape(Box{{0.02, 0.01, 0.02}}), Shape(Cylinder{0.01, 0.01})}) {
    Scene scene = on_floor();
    scene.planes.clear();
    scene.bodies = {moving(box("table", {0, -0.01, 0}, {0.5, 0.02, 0.5}), Vec3(0), {0, 5, 0}),
                    moving(shaped("a", shape, {0.1, 0.005, 0}), {0, 0, -0.5}, {0, 5, 0})};
    scene.bodies[0].is_kinematic = true;
    World world(scene, one_cpu);
    run(world, 2);
    EXPECT_TRUE(near(glm::conjugate(state_of(world, "table").orientation) * state_of(world, "a").position,
                     {0.1, 0.005, 0}, 5e-5));
  }
}

TEST(Rolling, SleepDoesNotStopABallOnAGentleSlope) {
  const double slope = 0.001;
  Scene scene = on_floor();
  scene.world.sleep = true;
  scene.world.gravity = Vec3(std::sin(slope), -std::cos(slope), 0) * g;
  scene.bodies = {ball("a", {0, 1, 0}, 1)};
  World world(scene, one_cpu);
  run(world, 4);
  EXPECT_NEAR(state_of(world, "a").position.x / (5.0 / 14 * g * slope * 16), 1, 0.02);
}

}  // namespace
}  // namespace clatter::test
