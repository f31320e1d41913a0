// Kinematic bodies, servos, torques and collision groups.
#include "tests/meshes.hpp"

namespace clatter::test {
namespace {

constexpr double unlimited = std::numeric_limits<double>::infinity();

BodyDef kinematic(BodyDef body, std::optional<Path> path = {}) {
  body.is_kinematic = true;
  body.path = std::move(path);
  return body;
}

/// A block on a table whose top is at y = 0.
Scene table_with_block(const Path& path, double friction = 0.4) {
  Scene scene = on_floor(friction);
  scene.planes.clear();
  scene.bodies = {kinematic(box("table", {0, -0.01, 0}, {1, 0.02, 1}), path), box("block", {0, 0.0075, 0})};
  return scene;
}

Path shaking(double amplitude, double period) {
  return {{{period / 2, Vec3(2 * amplitude, -0.01, 0)}, {period, Vec3(0, -0.01, 0)}}, true, true};
}

TEST(Kinematic, ASmoothLoopIsASineWave) {
  World world(table_with_block(shaking(0.01, 0.37)), one_cpu);
  for (int frame = 0; frame < 90; ++frame) {
    world.step();
    const double phase = 2 * pi * world.time() / 0.37;
    const BodyState table = state_of(world, "table");
    ASSERT_TRUE(near(table.position, {0.01 * (1 - std::cos(phase)), -0.01, 0}, 1e-8)) << frame;
    ASSERT_NEAR(table.velocity.x, 0.01 * 2 * pi / 0.37 * std::sin(phase), 1e-3) << frame;
  }
}

TEST(Kinematic, AShakenTableCarriesABlockUntilItsAccelerationPassesFriction) {
  const auto slip_at = [](double share_of_friction) {
    const double rate = 2 * pi / 0.2;
    World world(table_with_block(shaking(share_of_friction * 0.4 * g / (rate * rate), 0.2)), one_cpu);
    run(world, 0.25);  // the block takes its weight
    const auto offset = [&] { return state_of(world, "block").position.x - state_of(world, "table").position.x; };
    const double start = offset();
    double most = 0;
    for (int frame = 0; frame < 60; ++frame, world.step()) most = std::max(most, std::abs(offset() - start));
    return most;
  };
  EXPECT_LT(slip_at(0.9), 5e-5);
  EXPECT_GT(slip_at(1.5), 1e-3);
}

TEST(Kinematic, ABeltBringsABlockUpToItsSpeedByFrictionAndReportsItsWeight) {
  Scene scene = table_with_block({});
  scene.bodies[0] = moving(kinematic(scene.bodies[0]), {0.5, 0, 0});
  World world(scene, one_cpu);
  run(world, 0.1);
  EXPECT_NEAR(state_of(world, "block").velocity.x, 0.4 * g * 0.1, 0.004);
  run(world, 0.4);
  EXPECT_NEAR(state_of(world, "block").velocity.x, 0.5, 1e-4);
  EXPECT_TRUE(near(state_of(world, "table").position, {0.25, -0.01, 0}, 1e-7));
  EXPECT_TRUE(near(state_of(world, "table").contact_force, {0, -block_mass * g, 0}, 1e-3));
  EXPECT_TRUE(std::isinf(world.mass(id_of(world, "table"))));
  EXPECT_NEAR(world.totals(world.states()).translational, block_mass * 0.125, 1e-5);
}

TEST(Kinematic, APaddleStrikesManyBallsAtOnceAsAWallOfInfiniteMass) {
  Scene scene = open_space(0, 0.5);
  scene.bodies = {kinematic(box("paddle", Vec3(0), {0.002, 1, 1}), Path{{{0.01}, {0.11, Vec3(2, 0, 0)}}})};
  for (int y = -3; y <= 3; ++y) {
    for (int z = -3; z <= 3; ++z) scene.bodies.push_back(ball("", {0.05, 0.1 * y, 0.1 * z}));
  }
  World world(scene, one_cpu);
  world.step();
  EXPECT_NEAR(state_of(world, "paddle").contact_force.x * step_seconds, -49 * 30 * mass_of(Sphere{0.02}), 0.05);
  run(world, 0.2);
  EXPECT_TRUE(near(state_of(world, "paddle").position, {2, 0, 0}, 1e-7));
  for (const BodyState& state : world.states())
    EXPECT_NEAR(state.velocity.x, world.name(state.id) == "paddle" ? 0 : 30, 0.01);
}

TEST(Kinematic, AnyShapeTurnsSteadilyAboutItsOwnOrigin) {
  Random random(3);
  for (const Shape& shape : every_shape()) {
    const Vec3 axis = glm::normalize(random.vector(1));
    Scene scene = open_space();
    scene.bodies = {kinematic(shaped("a", shape, Vec3(1)), Path{{{0.25, {}, glm::angleAxis(3.0, axis)}}})};
    World world(scene, one_cpu);
    run(world, 0.1);
    const BodyState state = state_of(world, "a");
    EXPECT_TRUE(near(state.position, Vec3(1), 1e-6));
    EXPECT_TRUE(near(glm::axis(state.orientation) * glm::angle(state.orientation), axis * 1.2, 1e-4));
    EXPECT_TRUE(near(state.angular_velocity, axis * 12.0, 0.01));
  }
}

TEST(Kinematic, FollowsANewPathEachStepAndWakesWhatItMeets) {
  Scene scene = on_floor();
  scene.world.sleep = true;
  scene.bodies = {kinematic(box("pusher", {-0.06, 0.01, 0}, Vec3(0.02))), box("block", {0, 0.0075, 0})};
  World world(scene, one_cpu);
  run(world, 1);
  ASSERT_TRUE(state_of(world, "block").asleep);
  const BodyId pusher = id_of(world, "pusher");
  for (int i = 1; i <= 60; ++i, world.step()) world.follow(pusher, {{{step_seconds, Vec3(-0.06 + i * 1e-3, 0.01, 0)}}});
  EXPECT_NEAR(state_of(world, "block").position.x, 0.0475, 1e-4);
  const Vec3 felt = state_of(world, "pusher").contact_force;  // its face carries some of the weight
  EXPECT_NEAR(felt.x, -0.4 * (block_mass * g + felt.y), 1e-3);
  EXPECT_TRUE(mentions(message_of<InputError>([&] { world.drive(pusher, {{1, 0, 0}}); }), "is kinematic"));
  EXPECT_TRUE(mentions(message_of<InputError>([&] { world.follow(id_of(world, "block"), {{{1}}}); }), "not kinematic"));
  EXPECT_TRUE(mentions(message_of<InputError>([&] { world.follow(pusher, {{{0}, {1}}}); }), "above 0"));
}

TEST(Kinematic, LiftsGrains) {
  Scene scene = table_with_block({{{0.2}, {0.7, Vec3(0, 0.04, 0)}}, false, true});
  scene.bodies.pop_back();
  scene.grains = {{"", "m", {{.position = {0, 0.005, 0}, .radius = 0.005}}}};
  World world(scene, one_cpu);
  run(world, 1);
  EXPECT_NEAR(world.grains()[0].grains[0].position.y, 0.055, 1e-4);
  EXPECT_NEAR(state_of(world, "table").contact_force.y, -mass_of(Sphere{0.005}) * g, 2e-5);
}

TEST(Servo, TheGripperHoldsItsBlockWithNoCreep) {
  World world(load_scene("gripper"), one_cpu);
  run(world, 3);
  const BodyState held = state_of(world, "block");
  EXPECT_NEAR(held.position.y, 0.0675, 1e-4);
  const Vec3 left = state_of(world, "left").contact_force;
  EXPECT_NEAR(left.z, -2, 1e-4);
  EXPECT_TRUE(near(left + state_of(world, "right").contact_force, {0, -block_mass * g, 0}, 1e-4));
  run(world, 10);
  EXPECT_TRUE(near(state_of(world, "block").position, held.position, 1e-7));
}

TEST(Servo, AGripTooWeakForFrictionDropsTheBlock) {
  const double needed = block_mass * g / (2 * 0.6);
  for (const double share : {0.9, 1.1}) {
    World world(load_scene("gripper"), one_cpu);
    run(world, 2);
    for (int frame = 0; frame < 120; ++frame, world.step()) {  // let go all at once, the finger would spring back
      const double force = std::max(2 * std::pow(0.95, frame), share * needed);
      world.servo(id_of(world, "right"), {.velocity = {0, 0, -0.03}, .max_force = {unlimited, unlimited, force}});
    }
    EXPECT_NEAR(state_of(world, "block").position.y, share < 1 ? 0.0075 : 0.0675, 2e-4) << share;
  }
}

TEST(Servo, EachAxisHasItsOwnLimitAndZeroLeavesItFree) {
  Scene scene = on_floor();
  scene.bodies = {moving(box("a", {0, 9, 0}), Vec3(0), {0, 3, 0})};
  World world(scene, one_cpu);
  const double moment = world.inertia(id_of(world, "a")).y;
  world.servo(id_of(world, "a"), {{5, 0, 1}, Vec3(0), {2 * block_mass, 0, unlimited}, {unlimited, 0, unlimited}});
  run(world, 0.5);
  EXPECT_TRUE(near(state_of(world, "a").velocity, {1, -g / 2, 1}, 1e-3));
  EXPECT_TRUE(near(state_of(world, "a").angular_velocity, {0, 3, 0}, 1e-4));
  world.servo(id_of(world, "a"), {.angular_velocity = {0, 50, 0}, .max_torque = {1, 4 * moment, 1}});
  run(world, 0.5);
  EXPECT_TRUE(near(state_of(world, "a").angular_velocity, {0, 5, 0}, 1e-3));
}

TEST(Torque, ChangesTheAngularMomentumByItsImpulse) {
  Scene scene = open_space();
  scene.bodies = {turned(box("a", Vec3(0)), {1, 2, 3}, 40)};
  scene.events = {{0.1, "a", Torque{{1e-5, 0, 2e-5}, 0.25}}};
  World world(scene, one_cpu);
  world.step();
  world.twist(id_of(world, "a"), {0, 3e-5, 0}, 0.2);
  run(world, 0.5);
  EXPECT_TRUE(near(world.totals(world.states()).angular_momentum, {2.5e-6, 6e-6, 5e-6}, 1e-9));
  EXPECT_TRUE(near(state_of(world, "a").position, Vec3(0), 0));
}

TEST(Groups, ABodyPassesThroughWhatItIgnoresAndWhatIgnoresIt) {
  Scene scene = on_floor();
  scene.bodies = {fixed(box("shelf", {0, 0.1, 0}, {1, 0.01, 1}))};
  scene.bodies[0].group = "shelves";
  scene.bodies[0].ignores = {"ghosts"};
  for (const char* name : {"plain", "ghost", "picky", "lost"})
    scene.bodies.push_back(ball(name, {0.1 * static_cast<double>(scene.bodies.size()), 0.2, 0}));
  scene.bodies[2].group = "ghosts";
  scene.bodies[3].ignores = {"shelves"};
  scene.bodies[4].ignores = {"shelves", "default"};
  scene.grains = {{"", "m", {{.position = {-0.2, 0.2, 0}, .radius = 0.005}}}};
  World world(scene, one_cpu);
  run(world, 0.5);
  EXPECT_NEAR(state_of(world, "plain").position.y, 0.125, 1e-3);
  EXPECT_NEAR(state_of(world, "ghost").position.y, 0.02, 1e-3);
  EXPECT_NEAR(state_of(world, "picky").position.y, 0.02, 1e-3);
  EXPECT_NEAR(state_of(world, "lost").position.y, 0.2 - g / 8, 1e-3);
  EXPECT_NEAR(world.grains()[0].grains[0].position.y, 0.11, 2e-3);
}

TEST(Robotics, MistakesInAFileAreNamed) {
  const std::string body = "[[body]]\nname = 'a'\nshape = 'sphere'\nradius = 1\n";
  const std::string event = "[[event]]\nbody = 'a'\n";
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"path = [{ time = 1, position = [1, 0, 0] }]\nloop = true", ":6: body.0.loop: the path does not end"},
           {"path = [{ time = 2 }, { time = 1 }]", ":5: body.0.path: each waypoint must come later"},
           {"path = [{ time = 1, postion = [1, 0, 0] }]", R"(did you mean "position"?)"},
           {"path = []", "give from 1 to"},
           {"path = [{ time = 1 }]\nkinematic = false", "only a kinematic body"},
           {"smooth = true", "a body with no path"},
           {"kinematic = true\nstatic = true", "a kinematic body moves"},
           {"group = 'hand'\nignores = 'hands'", R"(:6: body.0.ignores: nothing is in a group "hands"; did you mean)"},
           {event + "action = 'servo'\nmax_force = -1", ":8: event.0.max_force: -1 is out of range"},
           {event + "action = 'servo'\nvelocity = [nan, 0, 0]", "event.0.velocity"},
           {event + "action = 'torque'", "event.0.torque: it is missing"},
           {"kinematic = true\n" + event + "action = 'servo'", "is kinematic"}}) {
    EXPECT_TRUE(mentions(message_of<InputError>([&] { static_cast<void>(parse_scene(body + text)); }), message));
  }
}

}  // namespace
}  // namespace clatter::test
