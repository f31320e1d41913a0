// Many worlds at once, what a frame asks of a GPU, and the three broad phases.
#include <algorithm>

#include "game/game.hpp"
#include "tests/meshes.hpp"
#include "world/engine.hpp"

namespace clatter::test {
namespace {

class Worlds : public OnBackend {};

TEST_P(Worlds, EachGivesTheBitsThatItGivesAlone) {
  std::vector<Scene> scenes{jumble(1, 20), tower_scene(4, 0.3), tower_scene(2, 0.6), medley(2), Scene{}};
  scenes[1].events = {{0.02, "block-1-1", Pull{{0, 0, 0.1}}}, {0.1, "block-0-0", Remove{}}};
  for (const int k : {0, 1}) {
    scenes.push_back(scenes[k]);
    scenes.back().world.contacts = ContactModel::particles;
  }
  Batch batch(scenes, {GetParam()});
  for (int frame = 0; frame < 9; ++frame) batch.step();
  for (std::size_t k = 0; k < scenes.size(); ++k) {
    World alone(scenes[k], one_cpu);
    run(alone, 9 * step_seconds);
    EXPECT_EQ(batch[k].hash(), alone.hash()) << k;
  }
}

TEST_P(Worlds, OneIsResetWhileTheOthersGoOnAndLaterIdsGoStale) {
  Scene scene = load_scene("shaken-table", {"tower.0.levels=2"});
  scene.materials.push_back({"m"});
  Batch batch(std::vector(2, scene), {GetParam()});
  const BodyId block = id_of(batch[0], "block-0-0");
  const BodyId extra = batch[0].add(ball("extra", {1, 1, 1}));
  batch.step();
  const std::uint64_t after_one = batch[1].hash();
  batch.reset(0);
  batch.step();
  EXPECT_EQ(batch[0].hash(), after_one);
  EXPECT_EQ(batch[1].frame(), 2);
  EXPECT_EQ(batch[0].add(ball("other", {1, 1, 1})).index, extra.index);
  EXPECT_TRUE(batch[0].contains(block));
  EXPECT_FALSE(batch[0].contains(extra));

  EXPECT_THROW(batch.reset(0, tower_scene(-1)), InputError);
  EXPECT_EQ(batch[0].frame(), 1);
  batch.reset(0, tower_scene(3));
  batch.reset(0);
  EXPECT_EQ(batch[0].states().size(), 9U);
  EXPECT_FALSE(batch[0].contains(block));
}

TEST_P(Worlds, ASleepingOneCarriesItsWeightAndWakesForAnEventInMidFrame) {
  Scene scene = tower_scene(2);
  scene.world.sleep = true;
  scene.events = {{1.008, "block-1-0", Force{{0, 2 * block_mass * g, 0}}}};
  World sampled(scene, {GetParam()});
  World plain(scene, one_cpu);
  run(sampled, 1 - step_seconds);
  const BodyState halfway = sampled.step(std::array{0.5})[0][0];
  EXPECT_TRUE(halfway.asleep);
  EXPECT_TRUE(near(halfway.contact_force, {0, block_mass * g, 0}, 1e-6));
  sampled.step();
  EXPECT_NEAR(state_of(sampled, "block-1-0").velocity.y, g * (sampled.time() - 1.008), 0.01);
  run(plain, sampled.time());
  EXPECT_EQ(sampled.hash(), plain.hash());
}

TEST_P(Worlds, RowsOfStatesAreTheStates) {
  World world(medley(1), {GetParam()});
  world.step();
  const BodyId gone = world.states()[0].id;
  world.remove(gone);
  std::vector<StateRow> rows(instance_count(world));
  write_states(world, Vec3(1), rows, Memory::host);
  EXPECT_EQ(rows[gone.index].orientation, glm::vec4(0));
  for (const BodyState& state : world.states()) {
    const StateRow& row = rows[state.id.index];
    EXPECT_TRUE(near(row.position, state.position - 1.0, 1e-6));
    EXPECT_NEAR(row.orientation[0], state.orientation.w, 1e-6);
    EXPECT_TRUE(near(row.angular_velocity, state.angular_velocity, 1e-6));
    EXPECT_TRUE(near(row.contact_force, state.contact_force, 1e-4));
  }
}

TEST_P(Worlds, OneThatFailsIsNamedAndCanBeRestoredWhileTheOthersGoOn) {
  Batch batch(std::vector(3, tower_scene(1)), {GetParam()});
  const Snapshot start = batch[1].snapshot();
  batch[1].push(id_of(batch[1], "block-0-0"), {1e30, 0, 0}, Vec3(0));
  EXPECT_TRUE(mentions(message_of<SimulationError>([&] { batch.step(); }), "world 1: the state of body"));
  batch[1].restore(start);
  batch.step();
  EXPECT_EQ(std::tuple(batch[0].frame(), batch[1].frame(), batch[2].frame()), std::tuple(2, 1, 2));
  EXPECT_THROW(static_cast<void>(batch[3]), InputError);
}

TEST_P(Worlds, EveryBroadPhaseFindsTheSameContacts) {
  Scene scene = jumble(4, 60);
  World grid(scene, one_cpu);
  run(grid, 0.15);
  for (const BroadPhase kind : {BroadPhase::sweep_and_prune, BroadPhase::all_pairs}) {
    scene.world.broad_phase = kind;
    World other(scene, {GetParam()});
    run(other, 0.15);
    EXPECT_EQ(other.hash(), grid.hash());
  }
}

INSTANTIATE_TEST_SUITE_P(Backends, Worlds, testing::Values(Backend::cpu, Backend::emulated, Backend::cuda),
                         backend_name);

template <class Stepped>
backend::Device::Traffic traffic_of_a_frame(Stepped& stepped, const World& world) {
  for (int frame = 0; frame < 3; ++frame) stepped.step();
  backend::Device::Traffic& traffic = engine_of(world).device->traffic;
  traffic = {};
  stepped.step();
  return traffic;
}

TEST(Traffic, SmallWorldsTakeOneLaunchAndOneWaitBetweenThem) {
  Batch batch(std::vector(12, tower_scene(2)), {Backend::emulated});
  const auto many = traffic_of_a_frame(batch, batch[0]);
  EXPECT_EQ(std::pair(many.launches, many.waits), std::pair(1LL, 1LL));
  EXPECT_EQ(many.bytes, 12 * (sizeof(kernels::State) + 2 * sizeof(kernels::Control)));
  World tower(tower_scene(18), {Backend::emulated});
  const auto one = traffic_of_a_frame(tower, tower);
  EXPECT_EQ(std::pair(one.launches, one.waits), std::pair(1LL, 1LL));
}

Scene row_of_balls(int count) {
  Scene scene = on_floor();
  scene.world.substeps = 32;
  for (int i = 0; i < count; ++i) scene.bodies.push_back(ball("", {0.1 * i, 0.02, 0}));
  return scene;
}

TEST(Traffic, AWorldWithAThreadForEachElementIsOneLaunch) {
  Scene in_a_glass = on_floor();
  in_a_glass.bodies = {fixed(shaped("glass", cup(0.03, 0.05, 0.002), Vec3(0)))};
  in_a_glass.grains = {{.material = "m", .grains = {{.position = {0, 0.012, 0}, .radius = 0.01}}}};
  Scene filled = in_a_glass;
  filled.grains.clear();
  filled.fills = {{.count = 2,
                   .min = {-0.02, 0.1, -0.02},
                   .max = {0.02, 0.2, 0.02},
                   .kinds = {ball("", Vec3(0), 0.005)},
                   .grains = true}};
  for (const Scene& scene : {row_of_balls(1100), in_a_glass, filled}) {
    World world(scene, {Backend::emulated});
    const auto traffic = traffic_of_a_frame(world, world);
    EXPECT_EQ(std::pair(traffic.launches, traffic.waits), std::pair(1LL, 1LL));
    EXPECT_EQ(traffic.bytes, sizeof(kernels::State) + 2 * sizeof(kernels::Control));
    EXPECT_TRUE(world.statistics().stage_seconds.contains("substeps"));
  }
}

TEST(Traffic, ALargerWorldWaitsOnceAndCopiesOnlyItsCounts) {
  World world(row_of_balls(1600), {Backend::emulated});
  const auto traffic = traffic_of_a_frame(world, world);
  EXPECT_EQ(traffic.waits, 1);
  EXPECT_EQ(traffic.bytes, 2 * sizeof(kernels::Control));
  EXPECT_GT(traffic.launches, 1);
  EXPECT_LE(traffic.launches, 13 * 3);
}

TEST(Advice, RanksTheLegalBlocksAndWarnsOfAFall) {
  Scene scene = tower_scene(4);
  scene.world.sleep = true;
  game::Game game("tower", scene, one_cpu);
  game::Session table(scene, one_cpu);
  table.world().remove(table.id("block-1-1"));
  const game::Question question(table, game::Rules(scene.towers[0], 1));
  const std::vector<game::Advice> ranking =
      game::Trials(question, one_cpu).run(question.legal, [](int /*done*/, int /*total*/) { return true; });
  ASSERT_EQ(ranking.size(), 8);
  EXPECT_TRUE(std::ranges::is_sorted(ranking, {}, [](const auto& one) { return std::pair(one.fell, one.moved); }));
  for (const char* pillar : {"block-1-0", "block-1-2"})
    EXPECT_TRUE(std::ranges::find(ranking, pillar, &game::Advice::block)->fell) << pillar;
  EXPECT_FALSE(ranking[0].fell);

  game.ask_for_hint();
  while (game.thinking()) game.think();
  EXPECT_EQ(game.selected(), game.hint().ranking.at(0).block);
  game.carry();
  EXPECT_TRUE(game.hint().ranking.empty());
}

}  // namespace
}  // namespace clatter::test
