// Motion with no contact: free flight, tumbling, forces and pulls, in both forms of shape matching.
#include "tests/support.hpp"

namespace clatter::test {
namespace {

TEST(Motion, FreeFlightIsAParabolaAlsoBetweenSubsteps) {
  Scene scene = open_space();
  scene.world.gravity = {0, -g, 0};
  scene.bodies = {moving(ball("a", Vec3(0), 0.002), {1, 3, 0})};  // small, so that the substeps change on the way
  World world(scene, one_cpu);
  const std::vector<double> shares{0.013, 0.5, 0.77, 1};
  for (int frame = 0; frame < 60; ++frame) {
    const auto samples = world.step(shares);
    for (std::size_t i = 0; i < shares.size(); ++i) {
      const double t = (frame + shares[i]) * step_seconds;
      ASSERT_TRUE(near(samples[i][0].position, {t, 3 * t - g * t * t / 2, 0}, 2e-4));
      ASSERT_TRUE(near(samples[i][0].velocity, {1, 3 - g * t, 0}, 1e-3));
    }
  }
}

class Tumbling : public testing::TestWithParam<ShapeMatching> {
 protected:
  static World world_with(const BodyDef& body) {
    Scene scene = open_space();
    scene.world.shape_matching = GetParam();
    scene.world.spacing = 0.01;
    scene.bodies = {body};
    return World(scene, one_cpu);
  }
};

TEST_P(Tumbling, ABlockFlipsAndKeepsItsEnergyAndMomentum) {
  const BodyDef block = moving(box("a", Vec3(0)), Vec3(0), {0.3, 0.2, 20});
  World world = world_with(block);
  const BodyState start = world.states()[0];
  double lowest = 1;
  for (int i = 0; i < 240; ++i) {
    world.step();
    lowest = std::min(lowest, (world.states()[0].orientation * Vec3(0, 0, 1)).z);
  }
  const BodyState end = world.states()[0];
  const Vec3 momentum = angular_momentum(start, block.shape);
  EXPECT_LT(lowest, -0.99);
  EXPECT_TRUE(near(angular_momentum(end, block.shape), momentum, 1e-5 * glm::length(momentum)));
  EXPECT_NEAR(kinetic_energy(end, block.shape) / kinetic_energy(start, block.shape), 1, 1e-4);
  EXPECT_TRUE(near(end.position, Vec3(0), 1e-7));
}

TEST_P(Tumbling, ASymmetricTopPrecessesAboutItsMomentum) {
  BodyDef top = moving(ball("a", Vec3(0)), Vec3(0), {3, 10, 0});
  top.inertia = Vec3(2e-6, 3e-6, 2e-6);
  World world = world_with(top);
  run(world, 1);
  const Vec3 momentum(3 * 2e-6, 10 * 3e-6, 0);
  const Quat precession = glm::angleAxis(glm::length(momentum) / 2e-6, glm::normalize(momentum));
  EXPECT_TRUE(near(world.states()[0].orientation * Vec3(0, 1, 0), precession * Vec3(0, 1, 0), 1e-4));
}

TEST_P(Tumbling, WiresAndFoilsStayFinite) {
  for (const Vec3& size : {Vec3(0.1, 1e-4, 1e-4), Vec3(0.1, 1e-5, 0.05)}) {
    const BodyDef body = moving(box("a", Vec3(0), size), Vec3(0), {5, 7, 3});
    World world = world_with(body);
    const double energy = kinetic_energy(world.states()[0], body.shape);
    run(world, 1);
    EXPECT_NEAR(kinetic_energy(world.states()[0], body.shape) / energy, 1, 1e-3);
  }
}

INSTANTIATE_TEST_SUITE_P(Forms, Tumbling, testing::Values(ShapeMatching::closed, ShapeMatching::particles),
                         [](const auto& form) { return form.param == ShapeMatching::closed ? "closed" : "particles"; });

TEST(ShapeMatching, BothFormsGiveTheSameMotionThroughContact) {
  Scene scene = on_floor();
  scene.world.spacing = 0.008;
  scene.bodies = {moving(turned(box("a", {0, 0.03, 0}), {1, 0, 2}, 20), {0.3, 0, 0}, {1, 4, 2}),
                  moving(ball("b", {0.3, 0.02, 0}), {0, 0, 0.5})};
  World closed(scene, one_cpu);
  scene.world.shape_matching = ShapeMatching::particles;
  World particles(scene, one_cpu);
  run(closed, 0.4);
  run(particles, 0.4);
  for (const BodyState& state : closed.states()) {
    const BodyState other = particles.state(state.id);
    EXPECT_TRUE(near(other.position, state.position, 1e-5));
    EXPECT_TRUE(near(other.orientation * Vec3(1, 1, 0), state.orientation * Vec3(1, 1, 0), 1e-3));
  }
  EXPECT_NE(closed.hash(), particles.hash()) << "the same code ran twice";
}

TEST(Events, ForcesAddUpAndActForExactlyTheirTime) {
  Scene scene = open_space();
  scene.world.substeps = 100;
  scene.bodies = {box("a", Vec3(0))};
  scene.events = {{0.1, "a", Force{{0.02, 0, 0}, 0.205}}, {0.2015, "a", Force{{0.01, 0.01, 0}, 0.002}}};
  World world(scene, one_cpu);
  run(world, 0.5);
  EXPECT_TRUE(near(state_of(world, "a").velocity * block_mass, {0.02 * 0.205 + 0.01 * 0.002, 0.01 * 0.002, 0}, 2e-7));
}

TEST(Events, APullHoldsOneFreedomAndLeavesTheRest) {
  Scene scene = open_space();
  scene.world.gravity = {-1, -g, 0};
  scene.bodies = {moving(box("a", Vec3(0)), {0, 0, 0.3}, {0, 2, 0})};
  scene.events = {{0, "a", Pull{{0.05, 0, 0}, 0.5}}};
  World world(scene, one_cpu);
  run(world, 0.5);
  EXPECT_TRUE(near(state_of(world, "a").position, {0.025, -g / 8, 0.15}, 1e-4));
  EXPECT_TRUE(near(state_of(world, "a").angular_velocity, {0, 2, 0}, 1e-5));
  run(world, 0.5);
  EXPECT_NEAR(state_of(world, "a").velocity.x, 0.05 - 0.5, 1e-3);
}

TEST(Events, APullGivesNoMoreThanItsMaximumForce) {
  Scene scene = open_space();
  scene.bodies = {box("a", Vec3(0))};
  World world(scene, one_cpu);
  world.drive(id_of(world, "a"), {.velocity = {0, 0, 1}, .max_force = 2 * block_mass});
  run(world, 0.25);
  EXPECT_NEAR(state_of(world, "a").velocity.z, 0.5, 1e-4);
  world.release(id_of(world, "a"));
  run(world, 0.25);
  EXPECT_NEAR(state_of(world, "a").velocity.z, 0.5, 1e-3);
}

TEST(Events, ABodyHeldAtOnePointSwingsAsAPendulum) {
  Scene scene = open_space();
  scene.world.gravity = {0, -g, 0};
  scene.bodies = {turned(ball("a", Vec3(0)), {0, 0, 1}, 3)};
  World world(scene, one_cpu);
  const BodyId id = id_of(world, "a");
  const Vec3 arm = world.state(id).orientation * Vec3(0, 0.02, 0);
  world.push(id, {0, world.mass(id) * g, 0}, arm, 10);
  run(world, 1);
  const double frequency = std::sqrt(g * 0.02 / (0.4 * 0.02 * 0.02)) * (1 - std::pow(glm::radians(3.0), 2) / 16);
  EXPECT_NEAR(-(world.state(id).orientation * Vec3(0, 1, 0)).x, glm::radians(3.0) * std::cos(frequency), 1e-4);
  EXPECT_TRUE(near(world.state(id).position, Vec3(0), 1e-5));
}

}  // namespace
}  // namespace clatter::test
