// Whole batches set and read by arrays, and one body's state, mass and friction.
#include <algorithm>

#include "tests/meshes.hpp"
#include "world/engine.hpp"

namespace clatter::test {
namespace {

std::vector<std::string> only_a() { return {"a"}; }
using Flags = std::vector<std::uint8_t>;

ArrayView rows_of(const std::vector<double>& numbers, std::size_t worlds, std::size_t bodies = 1) {
  return {numbers.data(), {worlds, bodies, numbers.size() / worlds / bodies}};
}

Scene block_on_floor() {
  Scene scene = on_floor();
  scene.world.sleep = true;
  scene.planes[0].name = "floor";
  scene.bodies = {box("a", on_the_floor)};
  return scene;
}

void advance(Batch& batch, int steps) {
  for (int step = 0; step < steps; ++step) batch.step();
}

class Arrays : public OnBackend {};

TEST_P(Arrays, ForcesAndServosHoldUntilTheyAreSetAgain) {
  Scene scene = open_space();
  scene.bodies = {ball("a", Vec3(0)), ball("b", {1, 0, 0})};
  const double mass = mass_of(Sphere{0.02});
  Batch batch(std::vector(3, scene), {GetParam()});
  batch.set_forces(only_a(), rows_of({mass, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0.4 * mass * 4e-4, 0, 9, 9, 9, 9, 9, 9}, 3),
                   Flags{1, 1, 0});
  batch.set_servos(std::vector<std::string>{"b"}, rows_of({0, 0.1, 0, 0, 0, 2}, 1), {0, mass / 2, 0});
  advance(batch, 6);
  EXPECT_TRUE(near(state_of(batch[0], "a").velocity, {0.1, 0, 0}, 1e-5));
  EXPECT_TRUE(near(state_of(batch[1], "a").angular_velocity, {0, 0.1, 0}, 1e-5));
  EXPECT_EQ(state_of(batch[2], "a").velocity, Vec3(0));
  EXPECT_TRUE(near(state_of(batch[2], "b").velocity, {0, 0.05, 0}, 1e-3));
  EXPECT_TRUE(near(state_of(batch[2], "b").angular_velocity, {0, 0, 2}, 1e-4));

  World copy = reopened(batch[1]);
  batch.set_forces(only_a(), rows_of({0, 0, 0}, 1), Flags{1, 0, 0});
  batch[2].release(id_of(batch[2], "b"));
  advance(batch, 3);
  run(copy, 3 * step_seconds);
  EXPECT_EQ(copy.hash(), batch[1].hash());
  EXPECT_TRUE(near(state_of(batch[0], "a").velocity, {0.1, 0, 0}, 3e-4));  // less half a substep
  EXPECT_TRUE(near(state_of(batch[2], "b").velocity, {0, 0.05, 0}, 1e-3));
}

TEST_P(Arrays, AResetWorldGoesOnAsANewOneDoes) {
  std::vector<Scene> scenes{jumble(1, 8), tower_scene(2), tower_scene(2), block_on_floor()};
  scenes[2].world.contacts = ContactModel::particles;
  scenes[1].events = {{0.02, "block-1-1", Pull{{0, 0, 0.1}}}};
  scenes[3].bodies.push_back(shaped("ring", Torus{0.02, 0.005}, {0, 0.021, 0}));
  scenes.push_back(scenes[0]);
  Batch batch(scenes, {GetParam()});
  for (int round = 0; round < 2; ++round) {
    batch.set_forces(std::vector<std::string>{"a", "b0"}, rows_of({1, 0, 0}, 1));
    advance(batch, 3);
    batch.reset(Flags{1, 1, 1, 1, 0});
  }
  advance(batch, 4);
  for (std::size_t k = 0; k < 4; ++k) {
    World alone(scenes[k], one_cpu);
    run(alone, 4 * step_seconds);
    EXPECT_EQ(batch[k].hash(), alone.hash()) << k;
  }
  EXPECT_EQ(batch[4].frame(), 10);
}

TEST_P(Arrays, StatesGoInAndOutAsThoseOfOneWorldDo) {
  Scene scene = block_on_floor();
  scene.bodies.push_back(shaped("b", mesh_of(box_mesh(Vec3(0.02), {0.05, 0.01, 0})), {0.2, 0, 0}));
  const std::vector<std::string> names{"b", "floor"};
  const std::vector<double> row{1, 2, 3, 0, 0.6, 0.8, 0, 0.1, 0.2, 0.3, 4, 5, 6};
  Batch batch(std::vector{scene, block_on_floor()}, {GetParam()});
  World alone(scene, one_cpu);
  advance(batch, 2);
  run(alone, 2 * step_seconds);
  batch.set_states(std::span(names).first(1), rows_of(row, 1));
  alone.set_state({id_of(alone, "b"), {1, 2, 3}, {0, 0.6, 0.8, 0}, {0.1, 0.2, 0.3}, {4, 5, 6}});
  std::vector<float> rows(4 * std::size_t{columns::state::count});
  batch.state_rows(names, rows);
  const double sign = rows[4] > 0 ? 1 : -1;
  for (std::size_t i = 0; i < row.size(); ++i) EXPECT_NEAR(rows[i] * (i >= 3 && i < 7 ? sign : 1), row[i], 2e-6) << i;
  EXPECT_TRUE(std::isnan(rows[2 * std::size_t{columns::state::count}]));
  batch.step();
  alone.step();
  EXPECT_EQ(batch[0].hash(), alone.hash());

  std::vector<float> loads(4 * std::size_t{columns::load::count});
  batch.contact_forces(names, loads);
  const BodyState floor = state_of(alone, "floor");
  EXPECT_TRUE(near({loads[6], loads[7], loads[8]}, floor.contact_force, 1e-6));
  EXPECT_TRUE(near({loads[9], loads[10], loads[11]}, floor.contact_torque, 1e-6));
  EXPECT_NEAR(loads[7] / (block_mass * g), -1, 0.02);
}

TEST_P(Arrays, OnTheDeviceAreReadAndWrittenWhereTheyLie) {
  std::vector scenes(2, open_space());
  scenes[0].bodies = {moving(ball("a", {1, 0, 0}), {0, 2, 0})};
  scenes[1].bodies = {moving(ball("a", {3, 0, 0}), {0, 4, 0})};
  Batch batch(scenes, {GetParam()});
  constexpr std::size_t width = columns::state::count;
  backend::Buffer<float> rows(*engine_of(batch[0]).device);
  batch.state_rows(only_a(), {rows.reserve(2 * width), 2 * width}, Memory::device);
  // Backwards, so that the worlds change places.
  const float* const last = rows.data() + width;
  batch.set_states(only_a(), {last, {2, 1, width}, Memory::device, {{-columns::state::count, 0, 1}}});
  EXPECT_EQ(state_of(batch[0], "a").position, Vec3(3, 0, 0));
  EXPECT_EQ(state_of(batch[1], "a").velocity, Vec3(0, 2, 0));
}

TEST_P(Arrays, MassesAndFrictionsAreEachWorldsOwnAndOutlastAReset) {
  Scene scene = block_on_floor();
  scene.bodies[0].velocity.x = 1;
  Batch batch(std::vector(2, scene), {GetParam()});
  const BodyId block = id_of(batch[0], "a");
  batch.set_masses(only_a(), rows_of({1, 30}, 2));
  batch.set_frictions(std::vector<std::string>{"m"}, rows_of({0.2, 0.6}, 2));
  for (int round = 0; round < 2; ++round) {
    advance(batch, 6);
    EXPECT_NEAR(batch[0].state(block).velocity.x, 1 - 0.02 * g, 0.005);
    EXPECT_NEAR(batch[1].state(block).velocity.x, 1 - 0.06 * g, 0.005);
    EXPECT_NEAR(state_of(batch[1], "floor").contact_force.y, -30 * g, 1);
    batch.reset(Mask{});
  }
  EXPECT_EQ(reopened(batch[1]).mass(block), 30);
}

TEST_P(Arrays, OneBadNumberChangesNothingAndIsNamed) {
  Batch batch(std::vector(2, block_on_floor()), {GetParam()});
  const std::uint64_t before = batch[0].hash();
  const auto refusal = [](const auto& action) { return message_of<InputError>(action); };
  EXPECT_TRUE(mentions(refusal([&] { batch.set_forces(only_a(), rows_of({1, 0, 0, 0, NAN, 0}, 2)); }), "world 1"));
  EXPECT_TRUE(mentions(refusal([&] { batch.set_states(only_a(), rows_of(std::vector(13, 0.0), 1)); }), "orientation"));
  EXPECT_TRUE(mentions(refusal([&] { batch.set_masses(only_a(), rows_of({1, -1}, 2)); }), "world 1"));
  EXPECT_TRUE(
      mentions(refusal([&] { batch.set_forces(std::vector<std::string>{"floor"}, rows_of({1, 0, 0}, 1)); }), "floor"));
  EXPECT_TRUE(
      mentions(refusal([&] { batch.set_forces(std::vector<std::string>{"z"}, rows_of({1, 0, 0}, 1)); }), "\"z\""));
  EXPECT_TRUE(mentions(refusal([&] { batch.reset(Flags{1}); }), "mask"));
  EXPECT_EQ(batch[0].hash(), before);
  batch.step();
  EXPECT_EQ(batch[0].hash(), batch[1].hash());
}

INSTANTIATE_TEST_SUITE_P(Backends, Arrays, testing::Values(Backend::cpu, Backend::emulated, Backend::cuda),
                         backend_name);

TEST(SetState, WakesWhatLayOnTheBodyAndWhatItIsPutBeside) {
  for (const ContactModel model : {ContactModel::automatic, ContactModel::particles}) {
    Scene scene = block_on_floor();
    scene.world.contacts = model;
    scene.bodies.push_back(box("top", 3.0 * on_the_floor));
    scene.bodies.push_back(box("far", on_the_floor + Vec3(10, 0, 0)));
    World world(scene, one_cpu);
    run(world, 1.5);
    BodyState state = state_of(world, "a");
    ASSERT_TRUE(state.asleep);
    state.position.x = 9.92;
    state.velocity.x = 1;
    world.set_state(state);
    run(world, 1);
    EXPECT_NEAR(state_of(world, "top").position.y, on_the_floor.y, 1e-4);
    EXPECT_NEAR(state_of(world, "far").position.x, 10 + (1 - 0.8 * g * 0.005) / 4 / (0.8 * g), 0.002);
    EXPECT_TRUE(is_calm(world));
  }
}

}  // namespace
}  // namespace clatter::test
