// Step groups: what is far away changes nothing, what comes near is met, and nobody can tell where the records are.
#include "clatter/batch.hpp"
#include "clatter/checkpoint.hpp"
#include "clatter/parity.hpp"
#include "tests/meshes.hpp"
#include "world/engine.hpp"

namespace clatter::test {
namespace {

int groups_in(const World& world) { return world.statistics().step_groups; }

TEST(StepGroups, FarThingsChangeNoBitOfAFall) {
  for (const ContactModel contacts : {ContactModel::automatic, ContactModel::particles}) {
    Scene near_only = jumble(3, 12);
    near_only.world.contacts = contacts;
    near_only.bins.clear();
    near_only.planes = on_floor().planes;
    Scene crowded = near_only;
    crowded.bodies.push_back(moving(ball("bullet", {10, 1000, 0}, 0.003), {100, 0, 0}));
    crowded.bodies.push_back(shaped("ring", Torus{0.04, 0.012}, {-20, 0.1, 0}));
    crowded.towers.push_back({.levels = 6, .position = {30, 0, 0}, .material = "m"});
    crowded.bodies.push_back(fixed(box("going", {-50, 0, 0})));
    crowded.events = {{0.105, "going", Remove{}}};
    for (int i = 0; i < 100; ++i)
      crowded.bodies.push_back(ball("", {100 * (i % 10) - 450, 0.02, 100 * (i / 10) - 450}));
    World alone(near_only, one_cpu);
    World world(crowded, one_cpu);
    run(alone, 0.4);
    run(world, 0.4);
    EXPECT_EQ(groups_in(world), groups_in(alone) + 103);
    for (const BodyState& state : alone.states()) {
      const BodyState other = state_of(world, alone.name(state.id));
      EXPECT_EQ(other.position, state.position);
      EXPECT_EQ(other.angular_velocity, state.angular_velocity);
    }
  }
}

TEST(StepGroups, AFarNewcomerChangesNoBitOfAFall) {
  Scene scene = on_floor();
  Random random(5);
  for (int i = 0; i < 12; ++i)
    scene.bodies.push_back(turned(shaped("", Cylinder{0.01, 0.02}, {0, 0.02 + 0.03 * i, 0}), random.vector(1), 50));
  for (const int frames : {4, 13}) {
    World alone(scene, one_cpu);
    World world(scene, one_cpu);
    run(alone, frames * step_seconds);
    run(world, frames * step_seconds);
    world.add(ball("newcomer", {400, 1, 0}));
    World resumed(scene, one_cpu);
    resumed.restore(world.snapshot());
    for (World* one : {&alone, &world, &resumed}) run(*one, 0.2);
    for (const BodyState& state : alone.states()) EXPECT_EQ(world.state(state.id).position, state.position);
    EXPECT_EQ(resumed.hash(), world.hash());
  }
}

TEST(StepGroups, AStaticBodyGoesOnTimeAndDisturbsOnlyWhatIsNearIt) {
  Scene scene = open_space();
  scene.world.gravity = {0, -g, 0};
  scene.world.sleep = true;
  scene.bodies = {fixed(box("shelf", -on_the_floor)), box("a", on_the_floor), fixed(box("far", {1000, 0, 0}))};
  scene.events = {{1.005, "shelf", Remove{}}};
  World plain(scene, one_cpu);
  scene.events.push_back({1.105, "far", Remove{}});
  World world(scene, one_cpu);
  run(plain, 1.2);
  run(world, 1.2);
  EXPECT_NEAR(state_of(world, "a").velocity.y, -g * 0.195, 0.006);
  EXPECT_EQ(state_of(world, "a").position, state_of(plain, "a").position);
  EXPECT_FALSE(world.find("far"));
}

TEST(StepGroups, BallsFromAfarMeetAtAnySpeedAndPartAgain) {
  for (const double speed : {1.0, 10.0, 200.0}) {
    Scene scene = open_space(0, 1);
    scene.bodies = {moving(ball("a", {-0.04 - 0.41 * speed, 0, 0}), {speed, 0, 0}), ball("b", {0, 0, 0})};
    World world(scene, one_cpu);
    world.step();
    EXPECT_EQ(groups_in(world), 2);
    run(world, 1.1);
    EXPECT_TRUE(near(state_of(world, "a").position, {-0.04, 0, 0}, 1e-4 * speed));
    EXPECT_TRUE(near(state_of(world, "b").velocity, {speed, 0, 0}, 1e-4 * speed));
    EXPECT_EQ(groups_in(world), 2);
    EXPECT_TRUE(is_calm(world));
  }
}

TEST(StepGroups, AForceOrAPathCannotCarryABodyPastAnother) {
  Scene scene = open_space(0, 0);
  BodyDef ram = box("ram", {0, 50, 0}, Vec3(0.04));
  ram.is_kinematic = true;
  ram.path = Path{{{.time = 0.1}, {.time = 0.15, .position = Vec3(3, 50, 0)}}};
  scene.bodies = {ball("a", {0, 0, 0}), ball("b", {0.5, 0, 0}), ram, ball("c", {2.6, 50, 0})};
  const double mass = mass_of(scene.bodies[0].shape);
  scene.events = {{0.1, "a", Force{{mass * 2e4, 0, 0}, 0.005}}};
  World world(scene, one_cpu);
  run(world, 0.05);
  EXPECT_EQ(groups_in(world), 4);
  run(world, 0.15);
  EXPECT_NEAR(state_of(world, "b").velocity.x, 50, 1);
  EXPECT_GT(state_of(world, "c").position.x, 3);
}

TEST(StepGroups, SleepersAreNotRunUntilSomethingComes) {
  Scene scene = tower_scene(3);
  scene.world.sleep = true;
  scene.bodies = {moving(ball("ball", {-2, 0.02, 0}), {1, 0, 0}, {0, 0, -50})};
  World world(scene, one_cpu);
  run(world, 1);
  ASSERT_EQ(engine_of(world).groups.running().size(), 1);
  const std::vector<BodyState> sampled = world.step(std::array{0.5})[0];
  EXPECT_EQ(engine_of(world).groups.running()[0]->members.size(), 2);
  EXPECT_TRUE(sampled.back().asleep);
  EXPECT_TRUE(near(sampled.back().contact_force, {0, block_mass * g, 0}, 1e-6));
  run(world, 1.2);
  EXPECT_EQ(world.statistics().asleep, 0);
  EXPECT_LT(state_of(world, "ball").position.x, 0);
}

TEST(StepGroups, AGroupTakesInTheStaticBodiesThatItNears) {
  Scene scene = open_space(0, 1);
  for (int i = 0; i < 50; ++i) scene.bodies.push_back(fixed(box("", {0.5 * i, 0.3, 0})));
  scene.bodies.push_back(fixed(box("wall", {10.02 + block_size.x / 2, 0, 0})));
  scene.bodies.push_back(moving(ball("a", {0, 0, 0}), {20, 0, 0}));
  scene.bodies.push_back(ball("far", {0, 100, 0}));
  World world(scene, one_cpu);
  run(world, 1);
  EXPECT_TRUE(near(state_of(world, "a").position, Vec3(0), 0.002));
  EXPECT_EQ(engine_of(world).groups.running()[1]->members.size(), 1);
}

TEST(StepGroups, ManyLoneBodiesShareAFew) {
  Scene scene = open_space();
  for (int i = 0; i < 1600; ++i) scene.bodies.push_back(ball("", {i % 40, 0, i / 40}));
  scene.bodies.push_back(moving(ball("bullet", {0, 1000, 0}), {100, 0, 0}));
  World world(scene, one_cpu);
  world.step();
  const std::vector<world::Group*>& groups = engine_of(world).groups.running();
  const auto is_small = [](const world::Group* group) { return group->members.size() < kernels::small_group_bodies; };
  EXPECT_LE(std::ranges::count_if(groups, is_small), kernels::most_small_groups);
  EXPECT_EQ(groups.back()->members.size(), 1);
}

/// Each ball is a hundredth as heavy as the one before, so the last of eight leaves at over a hundred times its speed.
TEST(StepGroups, ABlowBeyondForesightIsWarnedOf) {
  Scene scene = open_space(0, 1);
  for (int i = 0; i < 8; ++i) {
    BodyDef one = moving(ball("", {0.0401 * i, 0, 0}), {i == 0 ? 1 : 0, 0, 0});
    one.mass = 1e7 * std::pow(0.01, i);
    scene.bodies.push_back(one);
  }
  scene.bodies.push_back(ball("target", {1.5, 0, 0}));
  World world(scene, one_cpu);
  run(world, 0.05);
  const std::vector<Warning> warnings = world.warnings();
  const auto found = std::ranges::find(warnings, "crossing", &Warning::kind);
  ASSERT_NE(found, warnings.end());
  EXPECT_EQ(found->bodies.at(1), "target");
}

/// Clusters of every kind of contact that run into each other, with all that can come, go or be driven.
Scene scattered(unsigned seed) {
  Random random(seed);
  Scene scene = on_floor(0.3, 0.4);
  scene.world.sleep = true;
  scene.world.contacts = seed % 2 == 0 ? ContactModel::automatic : ContactModel::particles;
  scene.towers = {{.levels = 2, .material = "m"}};
  for (int i = 0; i < 36; ++i) scene.bodies.push_back(fixed(box("post" + std::to_string(i), {0.3 * i - 5, 0.01, 2})));
  scene.bodies.push_back(box("rider", {-5, 0.025, 2}));
  scene.bodies.push_back(moving(ball("shot", {-2, 0.02, 0}), Vec3(4, 0, 0) + random.vector(0.01)));
  scene.bodies.push_back(moving(shaped("can", Cylinder{0.02, 0.05}, {3, 0.05, 1}), {0, 0, 2}, random.vector(5)));
  scene.bodies.push_back(moving(ball("lost", {6, 0.02, 0}), {1, 0, 0}));
  scene.bodies.push_back(box("pulled", Vec3(9, 0, 0) + on_the_floor));
  BodyDef lift = box("lift", {12, 0.01, 0}, {0.1, 0.02, 0.1});
  lift.is_kinematic = true;
  lift.path = Path{{{.time = 0.2}, {.time = 0.6, .position = Vec3(12, 0.05, 0)}}};
  scene.bodies.push_back(lift);
  scene.bodies.push_back(box("lifted", Vec3(12, 0.02, 0) + on_the_floor));
  scene.pockets = {{"hole", {6.2, 0, 0}, 0.05}};
  scene.events = {{0.31, "pulled", Pull{{0.2, 0, 0}, 0.1}}, {0.69, "post0", Remove{}}, {0.71, "pulled", Remove{}}};
  return scene;
}

void edit(World& world) {
  if (world.frame() == 10) world.add(ball("late", {20, 0.1, 0}));
  if (world.frame() == 14) world.add(fixed(box("kerb", {20, 0.01, 0})));
  if (world.frame() == 20) world.add(box("on top", {0, 0.05, 0}));
  if (world.frame() == 38) world.remove(id_of(world, "block-0-0"));
  if (world.frame() == 44) world.push(id_of(world, "late"), {1, 0, 0}, state_of(world, "late").position, 0.02);
}

constexpr int scattered_frames = 50;

TEST(StepGroups, ReadingSavingAndBatchingChangeNoBit) {
  for (unsigned seed = 1; seed <= 2; ++seed) {
    const Scene scene = scattered(seed);
    World untouched(scene, one_cpu);
    World watched(scene, {Backend::cpu, 2});
    World resumed(scene, one_cpu);
    Batch batch(std::vector(2, scene), {Backend::cpu, 2});
    watched.record_impacts(true);
    std::size_t impacts = 0;
    for (int frame = 0; frame < scattered_frames; ++frame) {
      for (World* world : {&untouched, &watched, &resumed, &batch[1]}) edit(*world);
      if (frame % 2 == 0) resumed.restore(snapshot_from_bytes(to_bytes(resumed.snapshot())));
      untouched.step();
      resumed.step();
      batch.step();
      const std::vector<std::vector<BodyState>> samples = watched.step(std::array{0.999999, 1.0});
      for (const BodyState& state : samples[1]) {
        const auto sample = std::ranges::find(samples[0], state.id, &BodyState::id);
        ASSERT_TRUE(near(sample->position, state.position, 1e-6));
      }
      impacts += std::ranges::count_if(watched.impacts(), [&](const Impact& impact) {
        return watched.name(impact.first) == "shot" && watched.name(impact.second).starts_with("block");
      });
      ASSERT_EQ(resumed.hash(), watched.hash()) << "seed " << seed << ", frame " << frame;
    }
    EXPECT_EQ(untouched.hash(), watched.hash());
    EXPECT_EQ(untouched.hash(), batch[1].hash());
    EXPECT_GT(impacts, 0);
    EXPECT_GE(groups_in(untouched), 4);
    EXPECT_EQ(untouched.pocketed().size(), 1);
    EXPECT_NEAR(state_of(untouched, "rider").position.y, on_the_floor.y, 0.004);
    EXPECT_NEAR(state_of(untouched, "lifted").position.y, 0.06 + on_the_floor.y, 0.001);
    EXPECT_TRUE(is_calm(untouched));
  }
}

TEST(StepGroups, AWorldGoesOnWhenAllItsGroupsAreGoneOrGrainsCome) {
  Scene scene = on_floor();
  scene.bodies = {ball("a", {0, 0.02, 0}), ball("b", {5, 0.02, 0})};
  World emptied(scene, one_cpu);
  emptied.add(EventDef{0.02, "a", Remove{}});
  emptied.add(EventDef{0.02, "b", Remove{}});
  run(emptied, 0.1);
  emptied.add(ball("c", {0, 0.03, 0}));
  run(emptied, 0.2);
  EXPECT_NEAR(state_of(emptied, "c").position.y, 0.02, 1e-4);

  World sanded(scene, one_cpu);
  run(sanded, 0.1);
  sanded.add(GrainsDef{"sand", "m", {{.position = {5, 0.045, 0}, .radius = 0.004}}});
  run(sanded, 0.1);
  EXPECT_EQ(groups_in(sanded), 1);
  EXPECT_NEAR(sanded.grains()[0].grains[0].position.y, 0.044, 5e-4);
}

using GroupsOn = OnBackend;

TEST_P(GroupsOn, TheSameBitsAsOnTheCpu) {
  Scene scene = on_floor();
  scene.bodies = {moving(ball("shot", {-0.9, 0.02, 0}), {6, 0, 0}), box("a", on_the_floor),
                  shaped("can", Cylinder{0.02, 0.05}, {5, 0.025, 0})};
  World cpu(scene, one_cpu);
  World other(scene, {GetParam(), 1});
  for (int frame = 0; frame < 11; ++frame) {
    ASSERT_FALSE(step_together(cpu, other, frame == 1));
    EXPECT_EQ(groups_in(other), frame == 0 ? 3 : groups_in(cpu));
  }
  EXPECT_EQ(groups_in(other), 2);
  EXPECT_GT(state_of(other, "a").velocity.x, 1);
}

INSTANTIATE_TEST_SUITE_P(Backends, GroupsOn, testing::Values(Backend::emulated, Backend::cuda), backend_name);

}  // namespace
}  // namespace clatter::test
