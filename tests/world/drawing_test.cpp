// What the kernels write for a renderer, and the grip that a viewer's hand uses.

#include "tests/support.hpp"

namespace clatter::test {
namespace {

using Drawing = OnBackend;

TEST_P(Drawing, InstancesHavePosesAndLoads) {
  World world(tower_scene(3), {GetParam()});
  run(world, 0.4);
  world.remove(world.add(ball("gone", {1, 1, 1})));
  std::vector<Instance> instances(instance_count(world));
  write_instances(world, {0, 1, 0}, instances, Memory::host);
  ASSERT_EQ(instances.size(), 11);
  EXPECT_EQ(instances[0].kind, Instance::plane);
  EXPECT_EQ(instances[10].kind, Instance::none);
  for (const BodyState& state : world.states()) {
    EXPECT_TRUE(near(instances[state.id.index].position, state.position - Vec3(0, 1, 0), 1e-6));
    EXPECT_EQ(instances[state.id.index].touching, 1);
  }
  EXPECT_NEAR(instances[1].load + instances[2].load + instances[3].load, 6, 0.05);
  EXPECT_EQ(instances[9].load, 0);
}

TEST_P(Drawing, ParticlesLieInTheirBodiesAndDrawingChangesNoRun) {
  World world(tower_scene(2), {GetParam()});
  World undrawn(tower_scene(2), one_cpu);
  std::vector<Particle> particles(particle_count(world));
  ASSERT_EQ(particles.size(), 6 * (15 * 3 * 5 + 4 * (15 + 3 + 5) + 12));
  for (int frame = 0; frame < 3; ++frame) {
    write_particles(world, Vec3(0), particles, Memory::host);
    EXPECT_FALSE(step_together(world, undrawn));
  }
  const std::vector<BodyState> states = world.states();
  for (const Particle& particle : particles) {
    const BodyState& body = states.at(particle.body - 1);
    const Vec3 own = glm::abs(glm::conjugate(body.orientation) * (Vec3(particle.position) - body.position));
    EXPECT_TRUE(glm::all(glm::lessThan(own, block_size / 2.0 + 1e-4)));
  }
}

TEST_P(Drawing, AGripCarriesABodyByItsEndOrGivesItsWholeStrength) {
  Scene scene = on_floor();
  scene.bodies = {box("held", {0, 1, 0}), box("slipping", {1, 1, 0})};
  World world(scene, {GetParam()});
  World cpu(scene, one_cpu);
  for (World* each : {&world, &cpu}) {
    each->grip(id_of(*each, "held"), {{0.03, 1, 0}, {0.1, 0, 0}, Vec3(0), 1, 0.1, 1});
    each->grip(id_of(*each, "slipping"), {{1, 1, 0}, {0, 1, 0}, Vec3(0), block_mass * g / 4, 0, 1});
    run(*each, 0.2);
  }
  EXPECT_TRUE(near(state_of(world, "held").position, {0.02, 1, 0}, 2e-4));
  EXPECT_NEAR(state_of(world, "held").orientation.w, 1, 1e-6);
  EXPECT_NEAR(state_of(world, "slipping").velocity.y, -0.75 * g * 0.2, 1e-3);
  EXPECT_EQ(world.hash(), cpu.hash());
}

INSTANTIATE_TEST_SUITE_P(Backends, Drawing, testing::Values(Backend::cpu, Backend::emulated, Backend::cuda),
                         backend_name);

}  // namespace
}  // namespace clatter::test
