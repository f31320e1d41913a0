// The integrators, and damping.
#include "tests/meshes.hpp"

namespace clatter::test {
namespace {

TEST(Integrators, ConvergeAtTheirOrders) {
  // A damped fall, and a symmetric top, whose axis turns about its angular momentum.
  constexpr double damping = 30;
  const Vec3 spin(20, 12, 0);
  const Vec3 momentum = spin * Vec3(1, 2.5, 1);
  const double time = 0.2;
  const Vec3 axis = glm::angleAxis(glm::length(momentum) * time, glm::normalize(momentum)) * Vec3(0, 1, 0);
  const Vec3 terminal(0, -g / damping, 0);
  const Vec3 place = terminal * time + (Vec3(30, 0, 0) - terminal) * (1 - std::exp(-damping * time)) / damping;
  const auto errors = [&](Integrator integrator, int substeps) {
    Scene scene{.world = {.substeps = substeps, .integrator = integrator}};
    scene.bodies = {{.name = "a", .shape = Sphere{1}, .velocity = {30, 0, 0}, .linear_damping = damping},
                    {.name = "top",
                     .shape = Box{Vec3(1)},
                     .position = {0, 9, 0},
                     .angular_velocity = spin * Vec3(1, 1.25, 1),
                     .inertia = Vec3(1, 2, 1)}};
    World world(scene, one_cpu);
    world.step();
    const Vec3 early = state_of(world, "a").velocity;
    run(world, time - step_seconds);
    const double fall =
        glm::distance(early, terminal + (Vec3(30, 0, 0) - terminal) * std::exp(-damping * step_seconds));
    EXPECT_TRUE(near(state_of(world, "a").position, place, 0.05));
    return std::pair(fall, glm::distance(state_of(world, "top").orientation * Vec3(0, 1, 0), axis));
  };
  for (const auto& [integrator, order, substeps] : {std::tuple(Integrator::euler, 1, 64),
                                                    {Integrator::verlet, 2, 8},
                                                    {Integrator::midpoint, 2, 8},
                                                    {Integrator::rk4, 4, 1}}) {
    SCOPED_TRACE(static_cast<int>(integrator));
    const auto coarse = errors(integrator, substeps);
    const auto fine = errors(integrator, 2 * substeps);
    EXPECT_NEAR(std::log2(coarse.first / fine.first), order, 0.35);
    EXPECT_NEAR(std::log2(coarse.second / fine.second), order, 0.35);
  }
}

TEST(Integrators, HandOverToContactsAndBack) {
  for (const Integrator integrator : {Integrator::midpoint, Integrator::rk4}) {
    Scene scene = tower_scene(3);
    scene.world.integrator = integrator;
    scene.materials.push_back({"lively", 1000, 0, 1});
    scene.bodies = {ball("a", {1, 0.12, 0})};
    scene.bodies[0].material = "lively";
    World world(scene, one_cpu);
    run(world, 1);
    const BodyState state = state_of(world, "a");
    EXPECT_NEAR(state.position.y + state.velocity.y * state.velocity.y / (2 * g), 0.12, 1e-4);
    EXPECT_NEAR(state_of(world, "block-2-1").position.y, 0.0375, 1e-4);
  }
}

TEST(Damping, IsPerSecondForBodiesGrainsAndSoftBodies) {
  for (const int substeps : {40, 200}) {
    Scene scene = open_space();
    scene.world = {
        .gravity = Vec3(0), .spacing = 0.01, .substeps = substeps, .linear_damping = 2, .angular_damping = 4};
    scene.bodies = {moving(ball("a", Vec3(0)), {1, 0, 0}, {0, 5, 0}), moving(ball("own", {0, 1, 0}), {1, 0, 0}),
                    moving(ball("soft", {0, 2, 0}), {1, 0, 0})};
    scene.bodies[1].linear_damping = 0;
    scene.bodies[2].stiffness = 0.1;
    scene.grains = {{.grains = {{{0, 3, 0}, {1, 0, 0}, {0, 5, 0}, 0.01}}}};
    World world(scene, one_cpu);
    run(world, 0.5);
    EXPECT_NEAR(state_of(world, "a").velocity.x, std::exp(-1), 1e-4);
    EXPECT_NEAR(state_of(world, "a").angular_velocity.y, 5 * std::exp(-2), 1e-3);
    EXPECT_EQ(state_of(world, "own").velocity.x, 1);
    EXPECT_NEAR(state_of(world, "soft").velocity.x, std::exp(-1), 1e-3);
    EXPECT_NEAR(world.grains()[0].grains[0].angular_velocity.y, 5 * std::exp(-2), 1e-3);
  }
}

}  // namespace
}  // namespace clatter::test
