// Joints with the rest of a world: edits, sleep, batches, checkpoints, back ends and the step rate.
#include "clatter/parity.hpp"
#include "game/hand.hpp"
#include "tests/joints.hpp"
#include "world/poses.hpp"

namespace clatter::test {
namespace {

/// Something of each kind, with impacts, a loop, a hand and joints that break.
Scene workshop() {
  Scene scene = random_linkage(3, 6);
  for (BodyDef& body : scene.bodies) body = moving(body, {0, -3, 0});
  scene.joints[1].break_force = 30;
  const Scene more = parallelogram();
  for (BodyDef body : more.bodies) {
    body.position += Vec3(0, 1, 1);
    scene.bodies.push_back(body);
  }
  for (JointDef joint : more.joints) {
    joint.anchor = joint.anchor.value_or(Vec3(0)) + Vec3(0, 1, 1);
    scene.joints.push_back(joint);
  }
  scene.joints[5].motor = {.mode = MotorMode::position, .max_force = 2, .path = {{0, 0}, {1, 1}}};
  scene.joints[6].friction = 0.01;
  scene.towers = {{.levels = 2, .position = {0.2, 0, 0}, .material = "m", .glue = 1e4}};
  scene.events = {{0.02, "bar", Servo{.max_force = Vec3(1), .max_torque = Vec3(0)}}};
  return scene;
}

class JointParity : public OnBackend {};

TEST_P(JointParity, GivesTheBitsOfTheCpu) {
  World cpu(workshop(), one_cpu);
  World other(workshop(), {GetParam()});
  for (int step = 0; step < 8; ++step) ASSERT_FALSE(step_together(cpu, other, false)) << step;
  EXPECT_FALSE(cpu.breaks().empty());
}

TEST_P(JointParity, ArraysSetAndReadTheJointsOfABatch) {
  Scene scene = on_joint(JointKind::hinge);
  scene.joints[0].motor.mode = MotorMode::torque;
  Batch batch(std::vector(3, scene), {GetParam()});
  const std::vector<std::string> names{"j"};
  const std::array torques{1.0, 2.0, 3.0};
  const std::array states{7.0, -1.0};
  const std::array<std::uint8_t, 3> last{0, 0, 1};
  std::array<float, std::size_t{3} * columns::joint::count> rows{};
  for (int round = 0; round < 2; ++round) {
    batch.set_joint_targets(names, {torques.data(), {3, 1, 1}});
    batch.set_joint_states(names, {states.data(), {1, 1, 2}}, last);
    batch.step();
    batch.joint_rows(names, rows);
    EXPECT_NEAR(rows[columns::joint::velocity], 75.0 / 60, 1e-4);
    EXPECT_NEAR(rows[10 + columns::joint::effort], 2, 1e-5);
    EXPECT_NEAR(rows[20 + columns::joint::position], 7 - 1.0 / 60 + 225.0 / 7200, 1e-5);
    batch.reset(Mask());
  }
  EXPECT_EQ(batch[2].hash(), World(scene, one_cpu).hash());
}

INSTANTIATE_TEST_SUITE_P(Backends, JointParity,
                         testing::Values(Backend::cpu, Backend::baseline, Backend::emulated, Backend::cuda),
                         backend_name);

TEST(JointCalls, ACheckpointOrABatchGoesOnWithTheSameBits) {
  for (const int rate : {60, 500}) {
    Scene scene = workshop();
    scene.world.step_rate = rate;
    World world(scene, one_cpu);
    Batch batch(std::vector(2, scene), one_cpu);
    for (int step = 0; step < rate / 5; ++step) {
      World resumed = reopened(world);
      world.step();
      resumed.step();
      batch.step();
      ASSERT_EQ(resumed.hash(), world.hash()) << step;
    }
    EXPECT_EQ(batch[1].hash(), world.hash());
    EXPECT_EQ(reopened(world).breaks().at(0).time, world.breaks().at(0).time);
    batch.reset(Mask());
    EXPECT_EQ(batch[0].hash(), World(scene, one_cpu).hash());
  }
}

TEST(JointCalls, ARecordingsPosesHaveTheJointsAndTheSceneGoesOnFromWhereItIs) {
  World world(workshop(), one_cpu);
  world::PosedWorld posed(world);
  for (int step = 0; step < 10; ++step) {
    world.step();
    posed.step_to(world::poses_of(world));
  }
  World shown({}, one_cpu);
  shown.restore(posed.snapshot());
  const World rebuilt(world.scene(), one_cpu);
  for (const World* other : std::initializer_list<const World*>{&shown, &rebuilt}) {
    ASSERT_EQ(other->joint_names(), world.joint_names());
    for (const std::string& name : world.joint_names())
      EXPECT_NEAR(joint_of(*other, name).position, joint_of(world, name).position, 1e-4) << name;
  }
  EXPECT_TRUE(near(joint_of(shown, "l").force, joint_of(world, "l").force, 1e-3));
}

TEST(JointCalls, JoinedBodiesSleepAndWakeTogether) {
  Scene scene = in_the_air();
  scene.world.sleep = true;
  scene.bodies = {ball("a", {0, -0.1, 0}), ball("b", {0, -0.2, 0})};
  scene.joints = {hinge("top", {"a"}, Vec3(0)), hinge("low", {"a", "b"}, {0, -0.15, 0})};
  scene.joints[0].motor.mode = MotorMode::position;
  scene.joints[1].damping = 1e-3;
  World world(scene, one_cpu);
  const auto wakes = [&](const auto& disturb) {
    run(world, 6);
    EXPECT_EQ(world.statistics().asleep, std::ssize(world.states()));
    EXPECT_NEAR(joint_of(world, "top").force.y, world.mass(id_of(world, "a")) * g * double(world.states().size()),
                1e-3);
    disturb();
    world.step();
    return world.statistics().asleep == 0;
  };
  EXPECT_FALSE(wakes([] {}));
  EXPECT_TRUE(wakes([&] { world.set_joint_targets(std::vector<std::string>{"top"}, std::array{0.1}); }));
  EXPECT_TRUE(wakes([&] { world.push(id_of(world, "b"), along_x * 0.01, state_of(world, "b").position); }));
  EXPECT_TRUE(wakes([&] { world.remove(id_of(world, "b")); }));
  EXPECT_TRUE(wakes([&] { world.remove_joint("top"); }));
  EXPECT_NEAR(state_of(world, "a").velocity.y, -g / 60, 1e-4);
  EXPECT_TRUE(world.joint_names().empty());
  EXPECT_TRUE(world.breaks().empty());
}

TEST(JointCalls, AJointCanBeAddedBetweenStepGroupsAndLoseABodyInMidStep) {
  Scene scene = in_the_air();
  scene.bodies = {ball("a", Vec3(0)), ball("b", {0, -5, 0}), ball("c", {0, -10, 0})};
  scene.events = {{0.205, "b", Remove{}}};
  World world(scene, one_cpu);
  run(world, 0.1);
  ASSERT_EQ(world.statistics().step_groups, 3);
  EXPECT_EQ(world.add(JointDef{.kind = JointKind::fixed, .bodies = {"a"}}), "joint");
  EXPECT_EQ(world.add(JointDef{.kind = JointKind::distance, .bodies = {"a", "b"}}), "joint2");
  world.add(JointDef{.kind = JointKind::distance, .bodies = {"b", "c"}});
  run(world, 0.2);
  EXPECT_NEAR(state_of(world, "c").velocity.y, -g * 0.095, 0.01);
  EXPECT_NEAR(state_of(world, "a").velocity.y, 0, 1e-5);
  world.add(ball("new", {1, 0, 0}));
  run(world, 0.1);
  EXPECT_EQ(reopened(world).joint_names(), std::vector<std::string>{"joint"});
}

TEST(JointCalls, SettingCoordinatesMovesWhatHangsOnThem) {
  Scene scene = in_the_air();
  scene.world.gravity = Vec3(0);
  scene.bodies = {ball("a", along_x), ball("b", 2.0 * along_x), ball("c", 3.0 * along_x)};
  scene.joints = {hinge("one", {"a"}, Vec3(0)),
                  hinge("two", {"b", "a"}, along_x),
                  {.name = "three",
                   .kind = JointKind::slider,
                   .bodies = {"b", "c"},
                   .axis = along_x,
                   .mimic = "one",
                   .ratio = 0.5}};
  World world(scene, one_cpu);
  const std::vector<std::string> names{"two", "one"};
  const double quarter = std::numbers::pi / 2;
  world.set_joint_states(names, std::array{quarter, quarter}, std::array{0.3, -0.2});
  EXPECT_TRUE(near(state_of(world, "c").position, {2 + quarter / 2, 1, 0}, 1e-9));
  EXPECT_NEAR(joint_of(world, "two").velocity, 0.3, 1e-6);
  EXPECT_NEAR(joint_of(world, "three").velocity, -0.1, 1e-6);
  const double energy = energy_of(world);
  run(world, 0.5);
  EXPECT_NEAR(energy_of(world) / energy, 1, 1e-4);
  EXPECT_TRUE(is_calm(world));
}

TEST(JointCalls, TheHandDragsALinkageByItsLightestLink) {
  Scene scene = in_the_air();
  scene.bodies = {weighing(box("a", {0, -0.1, 0}, {0.02, 0.2, 0.02}), 5),
                  weighing(box("b", {0, -0.3, 0}, {0.02, 0.2, 0.02}), 0.01)};
  scene.joints = {hinge("", {"a"}, Vec3(0)), hinge("", {"a", "b"}, {0, -0.2, 0})};
  scene.world.step_rate = 240;
  game::Session session(scene, one_cpu);
  game::Hand hand(scene.bodies[1], {0, -0.39, 0});
  hand.aim({{0.25, -0.1, 0.05}, {1, 0, 0, 0}}, false);
  while (session.time() < 2) {
    hand.act(session);
    session.step();
  }
  EXPECT_TRUE(near(hand.point(session.body("b").value_or(BodyDef{})), {0.25, -0.1, 0}, 0.002));
  EXPECT_TRUE(is_calm(session.world()));
}

TEST(JointCalls, WhatCannotBeDoneIsRefusedAndChangesNothing) {
  World world(parallelogram(), one_cpu);
  const std::uint64_t hash = world.hash();
  const std::vector<std::string> names{"l"};
  EXPECT_TRUE(
      mentions(message_of<InputError>([&] { world.set_joint_targets(names, std::array{1.0}); }), "has no motor"));
  EXPECT_TRUE(mentions(message_of<InputError>([&] { world.set_joint_states(names, std::array{1.0}); }), "closed loop"));
  EXPECT_TRUE(mentions(message_of<InputError>([&] { world.remove_joint("lbb"); }), R"(did you mean "lb")"));
  EXPECT_TRUE(mentions(message_of<InputError>([&] { world.add(hinge("l", {"bar"}, Vec3(0))); }), "already a joint"));
  EXPECT_TRUE(mentions(
      message_of<InputError>([&] { world.add(Robot{"r", {ball("x", Vec3(9))}, {hinge("", {"y"}, Vec3(0))}}); }),
      "no body"));
  EXPECT_EQ(world.hash(), hash);
  for (int i = 1; i < limits::loops; ++i) world.add(hinge("", {"left"}, Vec3(0)));
  EXPECT_TRUE(mentions(message_of<InputError>([&] { world.add(hinge("", {"left"}, Vec3(0))); }), "limit of 32"));
}

TEST(StepRate, ChangesHowOftenAControllerActsAndNotWhatHappens) {
  for (const int rate : {100, 1000, 2000, 20000}) {
    Scene scene = tower_scene(4);
    scene.world.step_rate = rate;
    scene.world.sleep = true;
    scene.bodies = {moving(box("slid", on_the_floor + along_z), along_x), ball("pushed", {0, 100, 0}),
                    box("carried", {5, 5, 5})};
    scene.bodies[2].path = Path{{{.time = 2, .position = Vec3(7, 5, 5)}}};
    scene.bodies[2].is_kinematic = true;
    scene.events = {{0.1, "pushed", Force{along_x, 0.1}}};
    World world(scene, one_cpu);
    const BodyId pushed = id_of(world, "pushed");
    for (int step = 0; step < rate * 0.4; ++step) {
      world.push(pushed, along_z, state_of(world, "pushed").position);
      world.step();
    }
    EXPECT_EQ(world.time(), 0.4);
    EXPECT_EQ(world.statistics().asleep, 0);
    EXPECT_TRUE(
        near(state_of(world, "pushed").velocity * world.mass(pushed), {0.1, -0.4 * g * world.mass(pushed), 0.4}, 1e-3));
    EXPECT_NEAR(state_of(world, "slid").position.x, 1 / (2 * 0.4 * g), 5e-4);
    EXPECT_NEAR(state_of(world, "carried").position.x, 5.4, 1e-5);
    while (world.time() < 1.5) world.step();
    EXPECT_EQ(world.statistics().asleep, 13);
    EXPECT_NEAR(state_of(world, "block-3-1").position.y, 3.5 * 0.015, 0.015 * 0.015);
    EXPECT_NEAR(world.state(world.states()[0].id).contact_force.y, block_mass * g, 1e-5);
    EXPECT_TRUE(is_calm(world));
  }
}

}  // namespace
}  // namespace clatter::test
