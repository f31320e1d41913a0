// Bounces, collisions and fast bodies.
#include "tests/support.hpp"

namespace clatter::test {
namespace {

double height_of_flight(const BodyState& state) {
  return state.position.y + state.velocity.y * state.velocity.y / (2 * g);
}

TEST(Impact, ReboundFollowsRestitutionOnAnySurfaceAtAnySubsteps) {
  for (const BodyDef& target : {fixed(box("t", {0, -0.02, 0}, {0.2, 0.04, 0.2})), fixed(ball("t", {0, -0.1, 0}, 0.1)),
                                fixed(ball("t", {9, 9, 9}))}) {
    for (const int substeps : {16, 100}) {
      Scene scene = on_floor(0, 0.7);
      scene.world.substeps = substeps;
      if (target.position.y < 0) scene.planes.clear();
      scene.bodies = {target, ball("a", {0, 0.22, 0})};
      World world(scene, one_cpu);
      run(world, 0.3);
      EXPECT_NEAR(height_of_flight(state_of(world, "a")) - 0.02, 0.2 * 0.49, 1e-4);
    }
  }
}

TEST(Impact, AnElasticBallKeepsItsHeight) {
  Scene scene = on_floor(0, 1);
  scene.bodies = {ball("a", {0, 0.12, 0})};
  World world(scene, one_cpu);
  run(world, 8);
  EXPECT_NEAR(height_of_flight(state_of(world, "a")), 0.12, 1e-4);
}

TEST(Impact, ABlockDroppedFlatStopsDead) {
  Scene scene = on_floor();
  scene.bodies = {box("a", {0, 0.2, 0})};
  World world(scene, one_cpu);
  double impulse = 0;
  for (int i = 0; i < 15; ++i) {
    world.step();
    impulse += state_of(world, "a").contact_force.y * step_seconds;
  }
  EXPECT_TRUE(near(state_of(world, "a").position, {0, block_size.y / 2, 0}, 2e-5));
  EXPECT_NEAR(impulse / (block_mass * g * world.time()), 1, 0.002);
}

TEST(Impact, ElasticBallsPartAtARightAngle) {
  for (const double degrees : {10.0, 45.0, 80.0}) {
    const double angle = glm::radians(degrees);
    Scene scene = open_space(0, 1);
    scene.bodies = {moving(ball("cue", {-0.2, 0, 0}), {8, 0, 0}), ball("b", {0, 0, 0.04 * std::sin(angle)})};
    World world(scene, one_cpu);
    run(world, 0.1);
    EXPECT_TRUE(
        near(state_of(world, "b").velocity, Vec3(std::cos(angle), 0, std::sin(angle)) * 8.0 * std::cos(angle), 1e-3));
  }
}

TEST(Impact, ANearMissIsAMiss) {
  for (const BodyDef& target : {ball("t", Vec3(0)), box("t", Vec3(0), Vec3(0.04))}) {
    for (const BodyDef& shot : {ball("a", {-0.3, 0.0405, 0}), box("a", {-0.3, 0.0405, 0}, Vec3(0.04))}) {
      Scene scene = open_space();
      scene.bodies = {target, moving(shot, {30, 0, 0})};
      World world(scene, one_cpu);
      run(world, 0.05);
      EXPECT_TRUE(near(state_of(world, "a").velocity, {30, 0, 0}, 1e-5));
    }
  }
}

/// Each blow throws a ball beyond its margin, and the one behind it comes on.
TEST(Impact, AChainOfEverLighterBallsKeepsItsEnergy) {
  Scene scene = open_space(0, 1);
  for (int i = 0; i < 3; ++i) {
    scene.bodies.push_back(ball(std::to_string(i), {0.0205 * i, 0, 0}, 0.01));
    scene.bodies.back().mass = std::pow(0.25, i);
  }
  scene.bodies[0].velocity = {10, 0, 0};
  World world(scene, one_cpu);
  run(world, 0.05);
  EXPECT_NEAR(state_of(world, "0").velocity.x, 6, 1e-3);
  EXPECT_NEAR(state_of(world, "1").velocity.x, 9.6, 1e-3);
  EXPECT_NEAR(state_of(world, "2").velocity.x, 25.6, 1e-3);
}

TEST(Impact, TravelsDownARowOfBalls) {
  Scene scene = open_space(0, 1);
  scene.bodies = {moving(ball("cue", {-0.1, 0, 0}), {1, 0, 0})};
  for (int i = 0; i < 6; ++i) scene.bodies.push_back(ball("b" + std::to_string(i), {0.04 * i, 0, 0}));
  World world(scene, one_cpu);
  run(world, 0.2);
  const std::vector<BodyState> states = world.states();
  for (std::size_t i = 0; i < states.size(); ++i) EXPECT_NEAR(states[i].velocity.x, i == 6 ? 1 : 0, 1e-3);
}

TEST(Impact, FrictionSlowsAGlancingBallOrMakesItRoll) {
  for (const double friction : {0.05, 0.8}) {
    Scene scene = on_floor(friction, 0.9);
    scene.world.gravity = Vec3(0);
    scene.bodies = {moving(ball("a", {0, 0.05, 0}), {3, -2, 0})};
    World world(scene, one_cpu);
    run(world, 0.05);
    EXPECT_TRUE(near(state_of(world, "a").velocity, {std::max(3 - friction * 1.9 * 2, 3 * 5.0 / 7), 1.8, 0}, 1e-3));
  }
}

TEST(Impact, NothingPassesThroughAThinWall) {
  for (const double speed : {2.0, 20.0, 300.0}) {
    for (const BodyDef& shot : {ball("a", {-0.11, 0.003, 0}, 0.01), ball("a", {-0.11, 0, 0}, 0.0005),
                                box("a", {-0.11, 0, 0}, {0.001, 0.02, 0.02})}) {
      Scene scene = open_space(0, 0.5);
      scene.bodies = {fixed(box("wall", Vec3(0), {0.0005, 0.2, 0.2})), moving(shot, {speed, 0, 0})};
      World world(scene, one_cpu);
      run(world, 0.1);
      EXPECT_NEAR(state_of(world, "a").velocity.x / speed, -0.5, 1e-3) << speed;
    }
  }
}

TEST(Impact, ABodyKnockedFromRestDoesNotPassThroughAWallEither) {
  Scene scene = open_space(0, 1);
  scene.bodies = {fixed(box("wall", Vec3(0), {0.0005, 0.2, 0.2})), ball("a", {-0.005, 0, 0}, 0.002),
                  moving(ball("shot", {-0.3, 0, 0}, 0.002), {200, 0, 0})};
  World world(scene, one_cpu);
  run(world, 0.05);
  EXPECT_LT(state_of(world, "a").position.x, 0);
  EXPECT_NEAR(state_of(world, "shot").velocity.x, -200, 0.1);
}

TEST(Impact, RandomCollisionsKeepMomentumAndAddNoEnergy) {
  Random random(7);
  for (int trial = 0; trial < 40; ++trial) {
    SCOPED_TRACE(trial);
    Scene scene = open_space(random.between(0, 1), trial % 4 == 0 ? 1 : random.between(0, 1));
    scene.bodies = {box("a", Vec3(-0.08, 0, 0) + random.vector(0.004)),
                    trial % 3 == 0 ? ball("b", {0.08, 0, 0}) : box("b", {0.08, 0, 0}, {0.03, 0.04, 0.05})};
    for (BodyDef& body : scene.bodies) {
      body.orientation = random.rotation();
      body = moving(body, {-body.position.x * 20, 0, 0}, random.vector(15));
    }
    World world(scene, one_cpu);
    const auto totals = [&] {
      std::tuple<Vec3, Vec3, double> total{Vec3(0), Vec3(0), 0};
      for (const BodyDef& body : scene.bodies) {
        const BodyState state = state_of(world, body.name);
        const Vec3 momentum = state.velocity * mass_of(body.shape);
        std::get<0>(total) += momentum;
        std::get<1>(total) += angular_momentum(state, body.shape) + glm::cross(state.position, momentum);
        std::get<2>(total) += kinetic_energy(state, body.shape);
      }
      return total;
    };
    const auto [linear, angular, energy] = totals();
    run(world, 0.3);
    const auto [linear_after, angular_after, energy_after] = totals();
    EXPECT_GT(glm::distance(state_of(world, "a").velocity, scene.bodies[0].velocity), 0.1) << "they never met";
    EXPECT_TRUE(near(linear_after, linear, 1e-6));
    EXPECT_TRUE(near(angular_after, angular, 2e-7));
    EXPECT_LT(energy_after, energy * 1.001);
  }
}

}  // namespace
}  // namespace clatter::test
