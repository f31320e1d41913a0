// Emitters and sinks.
#include <algorithm>

#include "tests/meshes.hpp"

namespace clatter::test {
namespace {

/// Sand falls from a tap on to a ridge, and slides off it into a drain.
Scene running_sand(double rate = 0.02) {
  Scene scene = on_floor(0.2);
  scene.emitters = {{.name = "tap",
                     .min = {-0.02, 0.06, -0.02},
                     .max = {0.02, 0.06, 0.02},
                     .rate = rate,
                     .radius = 0.002,
                     .spread = 0.3,
                     .velocity = {0, -0.5, 0},
                     .speed = 0.05,
                     .material = "m"}};
  scene.bodies = {fixed(turned(box("ridge", Vec3(0), {0.05, 0.05, 0.1}), {0, 0, 1}, 45))};
  scene.sinks = {{"drain", {-1, -1, -1}, {1, 0.01, 1}}};
  return scene;
}

std::vector<Grain> loose_in(const World& world) {
  std::vector<Grain> all;
  for (const GrainsDef& group : world.grains()) all.insert(all.end(), group.grains.begin(), group.grains.end());
  return all;
}

TEST(Flows, WhatWasEmittedIsInTheWorldOrWasTaken) {
  World world(running_sand(), one_cpu);
  std::size_t places = 0;
  for (int step = 1; step <= 180; ++step) {
    world.step();
    const std::vector<Flow> flows = world.flows();
    double mass = 0;
    for (const Grain& grain : loose_in(world)) mass += mass_of(Sphere{grain.radius});
    ASSERT_NEAR(flows[0].mass, 0.02 * world.time(), mass_of(Sphere{0.0026}));
    ASSERT_NEAR(flows[0].mass, flows[1].mass + mass, 1e-6 * flows[0].mass);
    ASSERT_EQ(flows[0].count, flows[1].count + std::ssize(loose_in(world)));
    if (step == 60) places = grain_count(world);
  }
  EXPECT_GT(world.flows()[1].mass, 0.05);
  EXPECT_LE(grain_count(world), 2 * places);  // the places of those that were taken are used again
  EXPECT_TRUE(is_calm(world));
}

TEST(Flows, GrainsStartApartWithTheSizesAndSpeedsThatWereAskedForInTheirTime) {
  Scene scene = open_space();
  scene.emitters = {{.min = Vec3(-0.1),
                     .max = Vec3(0.1),
                     .rate = 0.2,
                     .radius = 0.002,
                     .spread = 0.5,
                     .velocity = {0.02, 0, 0},
                     .material = "m",
                     .time = 0.105,
                     .duration = 0.2}};
  scene.bodies = {fixed(ball("rock", Vec3(0), 0.02))};
  World world(scene, one_cpu);
  run(world, 0.1);
  EXPECT_EQ(world.flows()[0].count, 0);
  run(world, 0.3);
  EXPECT_NEAR(world.flows()[0].mass, 0.04, mass_of(Sphere{0.003}));
  std::array<double, 4> quarters{};
  const std::vector<Grain> grains = loose_in(world);
  double untouched = 0;
  for (const Grain& grain : grains) {
    quarters.at(static_cast<std::size_t>((grain.radius - 0.001) / 0.0005)) += 1.0 / static_cast<double>(grains.size());
    untouched += near(grain.velocity, {0.02, 0, 0}, 1e-6) ? 1 : 0;
    ASSERT_GT(glm::length(grain.position), 0.02);
  }
  for (const double share : quarters) EXPECT_NEAR(share, 0.25, 0.04);
  EXPECT_GT(untouched, 0.99 * static_cast<double>(grains.size()));
}

TEST(Flows, AnEmitterWithNoRoomSaysSo) {
  EXPECT_TRUE(mentions(message_of<InputError>([] { World(running_sand(5), one_cpu); }), "give at most"));
  Scene scene = running_sand();
  scene.bodies.push_back(fixed(box("plug", {0, 0.06, 0}, {0.05, 0.01, 0.05})));
  World world(scene, one_cpu);
  run(world, 0.5);
  EXPECT_EQ(world.flows()[0].count, 0);
  ASSERT_EQ(world.warnings().size(), 1U);
  EXPECT_EQ(world.warnings()[0].kind, "emitter");
  EXPECT_TRUE(mentions(world.warnings()[0].message, "tap"));
}

TEST(Flows, ASinkTakesFastGrainsThatCrossItWithinAStepAndNoBody) {
  Scene scene = open_space();
  scene.grains = {
      {"shot", "m", {{{0, 0.1, 0}, {0, -10, 0}, Vec3(0), 0.002}, {{0.3, 0.1, 0}, {0, -10, 0}, Vec3(0), 0.002}}}};
  scene.bodies = {ball("a", {0.1, 0, 0})};
  scene.sinks = {{"", {-0.2, -0.005, -0.2}, {0.2, 0.005, 0.2}}};
  World world(scene, one_cpu);
  run(world, 0.1);
  EXPECT_EQ(world.flows().at(0).count, 1);
  EXPECT_EQ(loose_in(world).size(), 1U);
  EXPECT_EQ(world.states().size(), 1U);
}

class Flowing : public OnBackend {};

TEST_P(Flowing, GivesTheBitsOfTheCpuAlsoFromACheckpoint) {
  Scene scene = running_sand();
  scene.materials[0].cohesion = 0.02;
  scene.bodies[0].surface_velocity = {0, 0, 0.2};
  scene.sinks[0].max.y = 0.025;
  scene.bodies.push_back(moving(box("parcel", {0, 0.045, 0.035}, Vec3(0.015)), {0, -1, 0}));
  World cpu(scene, one_cpu);
  run(cpu, 0.05);
  World other = reopened(cpu, {GetParam()});
  for (int step = 0; step < 4; ++step) ASSERT_FALSE(step_together(cpu, other, step == 0)) << step;
  EXPECT_GT(cpu.flows()[1].count, 0);
  EXPECT_EQ(cpu.flows()[1].mass, other.flows()[1].mass);
  EXPECT_EQ(state_of(cpu, "ridge").contact_torque, state_of(other, "ridge").contact_torque);
}

INSTANTIATE_TEST_SUITE_P(Backends, Flowing, testing::Values(Backend::baseline, Backend::emulated, Backend::cuda),
                         backend_name);

}  // namespace
}  // namespace clatter::test
