// The public API.
#include "tests/support.hpp"

namespace clatter::test {
namespace {

class Api : public OnBackend {};

TEST(Ids, FitTheSameBodyInAnotherWorldAndNoOtherBody) {
  const auto world_with = [](const BodyDef& body) {
    Scene scene = on_floor();
    scene.bodies = {body};
    return World(scene, one_cpu);
  };
  const BodyId id = id_of(world_with(box("crate", on_the_floor)), "crate");
  EXPECT_EQ(world_with(box("crate", {1, 2, 3})).name(id), "crate");
  const World other = world_with(box("chest", on_the_floor));
  EXPECT_FALSE(other.contains(id));
  EXPECT_TRUE(mentions(message_of<InputError>([&] { static_cast<void>(other.name(id)); }), "another scene"));
  EXPECT_FALSE(world_with(ball("", {0, 1, 0})).contains(world_with(box("", on_the_floor)).states()[0].id));

  const World unnamed = world_with(ball("", {0, 1, 0}));
  EXPECT_TRUE(World(unnamed.scene(), one_cpu).contains(unnamed.states()[0].id));

  World restored({}, one_cpu);
  restored.restore(snapshot_from_bytes(to_bytes(other.snapshot())));
  EXPECT_EQ(id_of(restored, "chest"), id_of(other, "chest"));
  EXPECT_EQ(other.name({1, 2}), "chest");  // as release 16d2e3c numbered it
}

TEST_P(Api, BodiesComeAndGoWhileItRuns) {
  World world(on_floor(), {GetParam()});
  world.step();
  const BodyId lower = world.add(box("lower", {0, 0.0075, 0}));
  run(world, 0.05);
  const BodyId upper = world.add(ball("upper", {0, 0.035, 0}));
  run(world, 0.1);
  EXPECT_NEAR(world.state(upper).position.y, 0.035, 1e-4);
  world.remove(lower);
  EXPECT_EQ(world.states().size(), 1);
  run(world, 0.15);
  EXPECT_NEAR(world.state(upper).position.y, 0.02, 1e-4);

  const BodyId reused = world.add(box("lower", {1, 0.0075, 0}));
  EXPECT_EQ(reused.index, lower.index);
  EXPECT_FALSE(world.contains(lower));
  EXPECT_THROW(world.remove(lower), InputError);
  EXPECT_THROW(static_cast<void>(world.state(lower)), InputError);
  run(world, 0.1);
  EXPECT_TRUE(near(world.state(reused).position, {1, 0.0075, 0}, 1e-4));
}

TEST_P(Api, AnEmptyWorldSteps) {
  World world({}, {GetParam()});
  EXPECT_TRUE(world.step(std::vector{0.5, 1.0}).at(1).empty());
  world.restore(world.snapshot());
  world.step();
  EXPECT_EQ(world.frame(), 2);
  EXPECT_FALSE(world.cast_ray(Vec3(0), {1, 0, 0}));
}

TEST_P(Api, RaysFindTheNearestSurface) {
  Scene scene = on_floor();
  scene.bodies = {turned(box("diamond", {0, 1, 0}, Vec3(0.2)), {0, 0, 1}, 45), ball("ball", {0, 2, 0}, 0.1)};
  World world(scene, {GetParam()});
  const auto cast = [&](const Vec3& origin, double reach = 100) {
    return world.cast_ray(origin, {0, -3, 0}, reach).value_or(RayHit{});
  };
  EXPECT_EQ(cast({0.06, 3, 0}).body, id_of(world, "ball"));
  EXPECT_TRUE(near(cast({0.06, 3, 0}).normal, {0.6, 0.8, 0}, 1e-6));
  EXPECT_NEAR(cast({0.06, 3, 0}).distance, 0.92, 1e-6);
  EXPECT_TRUE(
      near(cast({0.06, 2, 0}).point, {0.06, 1 + 0.1 * std::numbers::sqrt2 - 0.06, 0}, 1e-6));  // from inside the ball
  EXPECT_TRUE(near(cast({0.06, 2, 0}).normal, glm::normalize(Vec3(1, 1, 0)), 1e-6));
  EXPECT_EQ(cast({0.2, 3, 0}).body, id_of(world, "floor"));
  EXPECT_EQ(cast({0.2, 3, 0}, 2.9).body, BodyId{});
  world.remove(id_of(world, "ball"));
  EXPECT_EQ(cast({0.06, 3, 0}).body, id_of(world, "diamond"));
}

TEST_P(Api, ARunawayBodyIsNamedAndASnapshotRecovers) {
  Scene scene = open_space();
  scene.bodies = {box("calm", {0, 9, 0}), box("rocket", Vec3(0))};
  World world(scene, {GetParam()});
  run(world, 0.05);
  const Snapshot before = world.snapshot();
  world.push(id_of(world, "rocket"), {1e30, 0, 0}, Vec3(0));
  const std::string message = message_of<SimulationError>([&] { world.step(); });
  EXPECT_TRUE(mentions(message, "\"rocket\""));
  EXPECT_TRUE(mentions(message, "frame 4"));
  EXPECT_THROW(world.step(), SimulationError);
  world.restore(before);
  world.step();
  EXPECT_EQ(state_of(world, "rocket").position, Vec3(0));
}

INSTANTIATE_TEST_SUITE_P(Backends, Api, testing::Values(Backend::cpu, Backend::emulated, Backend::cuda), backend_name);

TEST(Snapshots, ReplayBitForBitFromAnyMoment) {
  Random random(9);
  Scene scene = jumble(9, 12);
  scene.events = {{0.21, "b1", Remove{}}, {0.1, "b2", Pull{{0.1, 0, 0}, 0.3}}};
  World world(scene, one_cpu);
  for (int round = 0; round < 8; ++round) {
    const BodyId extra = world.add(ball("", {0, 0.4, 0}, random.between(0.01, 0.02)));
    const Snapshot snapshot = world.snapshot();
    const auto play = [&] {
      run(world, 0.05);
      world.remove(extra);
      world.add(box("", {0, 0.5 + 0.1 * round, 0}, Vec3(0.01 + 0.002 * round)));
      run(world, 0.05);
      return world.hash();
    };
    const std::uint64_t first = play();
    world.restore(snapshot);
    EXPECT_NE(world.hash(), first);
    ASSERT_EQ(play(), first) << "round " << round;
  }
}

TEST(Sampling, NeverChangesTheRun) {
  World plain(jumble(4, 12), one_cpu);
  World sampled(jumble(4, 12), one_cpu);
  for (int i = 0; i < 30; ++i) {
    plain.step();
    sampled.step(std::vector{0.1, 0.11, 0.9});
    static_cast<void>(sampled.contacts());
    static_cast<void>(sampled.snapshot());
  }
  EXPECT_EQ(plain.hash(), sampled.hash());
  EXPECT_THROW(sampled.step(std::vector{0.5, 0.4}), InputError);
  EXPECT_THROW(sampled.step(std::vector{1.5}), InputError);
}

TEST(Removal, ByAnEventTakesEffectAtItsSubstep) {
  Scene scene = open_space();
  scene.bodies = {box("a", Vec3(0))};
  scene.events = {{1.5 / 60, "a", Remove{}}};
  World world(scene, one_cpu);
  const BodyId id = id_of(world, "a");
  world.step();
  const auto samples = world.step(std::vector{0.5, 0.6});
  EXPECT_EQ(samples[0].size(), 1);
  EXPECT_EQ(samples[1].size(), 0);
  EXPECT_FALSE(world.contains(id));
  EXPECT_EQ(world.name(id), "a");
}

TEST(Definitions, ARefusedOneChangesNothing) {
  Scene scene = tower_scene(2);
  scene.world.spacing = 0.005;
  World world(scene, one_cpu);
  const std::uint64_t before = world.hash();
  const auto refusal = [&](const auto& definition) { return message_of<InputError>([&] { world.add(definition); }); };
  EXPECT_TRUE(mentions(refusal(box("block-0-0", Vec3(0))), "already"));
  EXPECT_TRUE(mentions(refusal(box("a", {0, std::nan(""), 0})), "position"));
  EXPECT_TRUE(mentions(refusal(box("a", Vec3(0), Vec3(100))), "spacing"));
  EXPECT_TRUE(mentions(refusal(BodyDef{}), "size"));
  EXPECT_TRUE(mentions(refusal(TowerDef{.name = "block"}), "block-0-0"));
  EXPECT_TRUE(mentions(refusal(MaterialDef{"m"}), "already"));
  EXPECT_THROW(world.drive(id_of(world, "floor"), {{1, 0, 0}}), InputError);
  EXPECT_THROW(world.drive({}, {{1, 0, 0}}), InputError);
  EXPECT_EQ(world.hash(), before);
  EXPECT_FALSE(world.find("a"));
  EXPECT_EQ(world.name(world.add(TowerDef{.levels = 1, .position = {1, 0, 0}}).at(2)), "block2-0-2");
}

TEST(Definitions, TowersAreLaidOutAsDocumented) {
  const World world(tower_scene(2), one_cpu);
  EXPECT_TRUE(near(state_of(world, "block-0-2").position, {0, 0.0075, 0.0255}, 1e-12));
  EXPECT_TRUE(near(state_of(world, "block-1-2").position, {0.0255, 0.0225, 0}, 1e-12));
  EXPECT_TRUE(near(state_of(world, "block-1-2").orientation * Vec3(1, 0, 0), {0, 0, 1}, 1e-12));
}

TEST(Definitions, APlaneFacesTheWayOfItsNormal) {
  Random random(6);
  for (int trial = 0; trial < 20; ++trial) {
    const Vec3 normal = trial == 0 ? Vec3(0, -1, 0) : glm::normalize(random.vector(1));
    const World world({.planes = {{.normal = normal}}}, one_cpu);
    EXPECT_TRUE(near(world.cast_ray(normal, -normal).value_or(RayHit{}).normal, normal, 1e-12));
  }
}

TEST(Limits, BodiesPiledInOnePlaceEndTheRunAndNotTheMachine) {
  Scene scene = open_space();
  scene.bodies.assign(1600, ball("", Vec3(0)));
  World world(scene, one_cpu);
  EXPECT_TRUE(mentions(message_of<SimulationError>([&] { world.step(); }), "same place"));
}

}  // namespace
}  // namespace clatter::test
