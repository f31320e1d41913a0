// Sticking, sliding, twisting and rolling.
#include "tests/support.hpp"

namespace clatter::test {
namespace {

Scene slope(double degrees, double friction) {
  Scene scene = on_floor(friction);
  scene.world.gravity = Vec3(std::sin(glm::radians(degrees)), -std::cos(glm::radians(degrees)), 0) * g;
  return scene;
}

double acceleration_along_x(World& world, const std::string& name) {
  run(world, 0.25);
  const double before = state_of(world, name).velocity.x;
  run(world, 0.25);
  return (state_of(world, name).velocity.x - before) / 0.25;
}

TEST(Friction, HoldsOnASlopeWithNoCreep) {
  for (const double friction : {0.1, 0.4, 0.9}) {
    Scene scene = slope(glm::degrees(std::atan(friction)) - 0.3, friction);
    scene.bodies = {turned(box("a", on_the_floor), {0, 1, 0}, 30)};
    World world(scene, one_cpu);
    run(world, 0.5);
    const std::vector<BodyState> settled = world.states();
    run(world, 3);
    EXPECT_LT(furthest(world, settled), 1e-7) << friction;
  }
}

TEST(Friction, SlidesDownASteeperSlope) {
  Scene scene = slope(35, 0.5);
  scene.bodies = {box("a", on_the_floor)};
  World world(scene, one_cpu);
  EXPECT_NEAR(acceleration_along_x(world, "a"), g * (std::sin(glm::radians(35.0)) - 0.5 * std::cos(glm::radians(35.0))),
              0.002);
}

TEST(Friction, ATiltedPlaneIsASlopeToo) {
  const Vec3 normal = glm::normalize(Vec3(1, 2, 0));
  Scene scene = on_floor(0);
  scene.planes[0].normal = normal * 7.0;
  scene.bodies = {ball("a", normal * 0.02)};
  World world(scene, one_cpu);
  EXPECT_NEAR(acceleration_along_x(world, "a"), g * normal.x * normal.y, 0.002);
}

TEST(Friction, MixesByGeometricMeanUnlessAPairSaysOtherwise) {
  for (const bool overridden : {false, true}) {
    Scene scene = on_floor(0.1);
    scene.materials.push_back({.name = "rough", .friction = 0.9});
    if (overridden) scene.pairs = {{.first = "rough", .second = "m", .friction = 0.2}};
    scene.bodies = {moving(box("a", on_the_floor), {3, 0, 0})};
    scene.bodies[0].material = "rough";
    World world(scene, one_cpu);
    EXPECT_NEAR(acceleration_along_x(world, "a"), -g * (overridden ? 0.2 : 0.3), 0.002);
  }
}

Scene row_of_slabs(double friction) {
  Scene scene = on_floor(friction);
  scene.planes.clear();
  for (int i = -1; i < 12; ++i)
    scene.bodies.push_back(fixed(box("slab" + std::to_string(i), {0.06 * i, -0.01, 0}, {0.06, 0.02, 0.2})));
  return scene;
}

TEST(Friction, ABlockSlidesOverSeamsAtAnyYawAndSpacing) {
  Random random(4);
  for (int trial = 0; trial < 12; ++trial) {
    const double yaw = trial < 3 ? 45 * trial : random.between(0, 180);
    const double speed = random.between(0.4, 1.5);
    Scene scene = row_of_slabs(0.3);
    scene.world.spacing = random.between(0.002, 0.02);
    scene.bodies.push_back(moving(turned(box("a", on_the_floor), {0, 1, 0}, yaw), {speed, 0, 0}));
    World world(scene, one_cpu);
    run(world, 0.6);
    EXPECT_TRUE(near(state_of(world, "a").position, on_the_floor + Vec3(speed * speed / (2 * 0.3 * g), 0, 0), 0.0003))
        << "yaw " << yaw;
  }
}

TEST(Friction, ASlowlyPulledBlockDoesNotCatchOnASeam) {
  Scene scene = row_of_slabs(0.3);
  scene.bodies.push_back(box("a", on_the_floor + Vec3(0.0525, 0, 0)));  // its front is at a seam
  World world(scene, one_cpu);
  run(world, 0.2);
  world.drive(id_of(world, "a"), {.velocity = {0.002, 0, 0}, .max_force = 0.4 * block_mass * g});
  run(world, 1);
  EXPECT_NEAR(state_of(world, "a").position.x, 0.0545, 1e-5);
}

TEST(Friction, ABallRollsOverSeamsWithoutHopping) {
  Scene scene = row_of_slabs(0.3);
  scene.bodies.push_back(moving(ball("a", {0, 0.02, 0}), {1, 0, 0}, {0, 0, -50}));
  World world(scene, one_cpu);
  for (int i = 0; i < 36; ++i) {
    world.step();
    EXPECT_NEAR(state_of(world, "a").position.y, 0.02, 3e-5);
  }
  EXPECT_NEAR(state_of(world, "a").velocity.x, 1, 0.002);
}

/// The share by which a body that spins flat on a floor brakes faster than it would under even pressure.
double twist_error(const Shape& shape, double height, double mean_radius, const WorldDef& settings) {
  Scene scene = on_floor(0.2);
  scene.world = settings;
  scene.bodies = {
      {.name = "a", .shape = shape, .position = {0, height / 2, 0}, .angular_velocity = {0, 60, 0}, .material = "m"}};
  World world(scene, one_cpu);
  run(world, 0.2);
  const BodyId id = id_of(world, "a");
  const double braking = 0.2 * world.mass(id) * g * mean_radius / world.inertia(id).y;
  return (60 - world.state(id).angular_velocity.y) / (0.2 * braking) - 1;
}

double mean_radius_of(const Vec3& size) {
  constexpr int steps = 200;
  double sum = 0;
  for (int i = 0; i < steps; ++i) {
    for (int k = 0; k < steps; ++k) sum += std::hypot((i + 0.5) * size.x, (k + 0.5) * size.z) / (2 * steps);
  }
  return sum / (steps * steps);
}

TEST(Friction, APatchResistsTwistAsEvenPressureDoes) {
  const WorldDef patches{.contacts = ContactModel::patches};
  for (const Vec3& size : {block_size, Vec3(0.05, 0.01, 0.05), Vec3(0.1, 0.005, 0.01)})
    EXPECT_NEAR(twist_error(Box{size}, size.y, mean_radius_of(size), patches), 0, 0.01) << size.x;
  EXPECT_NEAR(twist_error(Cylinder{0.03, 0.01}, 0.01, 0.02, patches), 0, 0.03);
}

TEST(Friction, ParticlesResistTwistAsEvenPressureDoesWhenTheyAreFineEnough) {
  const auto error_at = [](double spacing) {
    return std::abs(twist_error(Box{block_size}, block_size.y, mean_radius_of(block_size),
                                {.spacing = spacing, .contacts = ContactModel::particles}));
  };
  EXPECT_LT(error_at(0.005), 0.01);
  EXPECT_GT(error_at(0.015), 4 * error_at(0.005));
}

TEST(Rolling, SlidingTurnsIntoRollingAtFiveSevenths) {
  Scene scene = on_floor(0.2);
  scene.bodies = {moving(ball("a", {0, 0.02, 0}), {2, 0, 0})};
  World world(scene, one_cpu);
  run(world, 1);
  EXPECT_NEAR(state_of(world, "a").velocity.x, 2 * 5.0 / 7, 1e-3);
  EXPECT_NEAR(state_of(world, "a").angular_velocity.z * 0.02, -2 * 5.0 / 7, 1e-3);
}

TEST(Rolling, FrictionSlowsABallAndThenHoldsIt) {
  Scene scene = on_floor();
  scene.materials[0].rolling_friction = 0.05;
  scene.bodies = {moving(ball("a", {0, 0.02, 0}), {0.5, 0, 0}, {0, 0, -25})};
  World world(scene, one_cpu);
  EXPECT_NEAR(acceleration_along_x(world, "a"), -5.0 / 7 * 0.05 * g, 0.002);
  run(world, 2);
  EXPECT_LT(glm::length(state_of(world, "a").velocity), 1e-6);
}

TEST(Rolling, ASlickBallLeavesASphereAtTwoThirdsOfItsHeight) {
  Scene scene = on_floor(0);
  scene.planes.clear();
  const double start = 0.05;  // radians from the top
  scene.bodies = {fixed(ball("dome", Vec3(0), 0.1)), ball("a", Vec3(std::sin(start), std::cos(start), 0) * 0.12)};
  World world(scene, one_cpu);
  run(world, 0.8);
  const double cosine = 2.0 / 3 * std::cos(start);
  EXPECT_NEAR(state_of(world, "a").velocity.x, std::sqrt(g * 0.12 * cosine) * cosine, 0.004);
}

}  // namespace
}  // namespace clatter::test
