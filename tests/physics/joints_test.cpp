// Joints, their laws and their motors, against closed forms and invariants.
#include "tests/joints.hpp"

#include <limits>
#include <numbers>

namespace clatter::test {
namespace {

constexpr double cube_moment = 2 * 0.08 / 12;

double inertia_along(JointKind kind) { return kind == JointKind::slider ? 2 : cube_moment; }

void start_at_rate(Scene& scene, double rate) {
  (scene.joints[0].kind == JointKind::slider ? scene.bodies[0].velocity : scene.bodies[0].angular_velocity) =
      along_z * rate;
}

TEST(Joints, APendulumKeepsItsEnergyAndPullsOnItsHingeAsTheoryHasIt) {
  for (const double length : {0.01, 0.3, 10.0}) {
    Scene scene = in_the_air();
    scene.bodies = {weighing(box("a", {length / 2, 0, 0}, Vec3(1, 0.02, 0.02) * length), 1)};
    scene.joints = {hinge("j", {"a"}, Vec3(0))};
    scene.world.step_rate = 2000;
    World world(scene, one_cpu);
    double hardest = 0;
    while (world.time() < 5 * std::sqrt(length)) {
      world.step();
      hardest = std::max(hardest, joint_of(world, "j").force.y);
      // Leapfrog's energy swings by about the square of the turn in a substep. Gravity's kick is added to a velocity
      // in float, so it may be off by half of that velocity's last bit.
      const double fastest = std::sqrt(3 * g * length) / 2;
      const double rounding = std::numeric_limits<float>::epsilon() / 2 * fastest / (g / 2000);
      ASSERT_NEAR(energy_of(world) / (g * length / 2), 0, 2 * 3 * g / length / (2000.0 * 2000) + rounding);
    }
    EXPECT_NEAR(hardest / g, 2.5, 0.005);
    EXPECT_TRUE(is_calm(world));
  }
}

TEST(Joints, ABeamThatSleepsOnAHingeAndAPropStillPutsHalfItsWeightOnEach) {
  Scene scene = in_the_air();
  BodyDef prop = box("prop", {0.3, -0.0199, 0}, {0.002, 0.02, 0.1});
  prop.is_static = true;
  scene.bodies = {weighing(box("a", {0.15, 0, 0}, {0.304, 0.02, 0.02}), 1), prop};
  scene.joints = {hinge("j", {"a"}, Vec3(0))};
  scene.world.sleep = true;
  World world(scene, one_cpu);
  run(world, 4);
  ASSERT_TRUE(state_of(world, "a").asleep);
  EXPECT_NEAR(state_of(world, "a").contact_force.y / g, 0.5, 0.01);
  EXPECT_NEAR(joint_of(world, "j").force.y / g, 0.5, 0.01);
}

TEST(Joints, ALongChainThatWhipsOntoTheFloorGainsNoEnergy) {
  Scene scene = in_the_air();
  scene.planes = {{.point = {0, -0.5, 0}}};
  for (int i = 0; i < 100; ++i) {
    const std::string name = "c" + std::to_string(i);
    JointDef joint = hinge(name, {name}, {0.02 * i, 0, 0});
    if (i > 0) joint.bodies.insert(joint.bodies.begin(), scene.bodies.back().name);
    scene.joints.push_back(joint);
    scene.bodies.push_back(box(name, {0.02 * i + 0.01, 0, 0}, {0.018, 0.01, 0.01}));
  }
  World world(scene, one_cpu);
  const double fall = 100 * density * 0.018 * 0.01 * 0.01 * g * 0.5;
  while (world.time() < 0.6) {
    world.step();
    ASSERT_LT(energy_of(world), 0.001 * fall);
  }
  EXPECT_TRUE(is_calm(world));
}

TEST(Joints, APendulumsEnergyDoesNotDriftInAMinute) {
  Scene scene = in_the_air();
  scene.bodies = {weighing(box("a", {0.15, 0, 0}, {0.3, 0.01, 0.01}), 1)};
  scene.joints = {hinge("j", {"a"}, Vec3(0))};
  World world(scene, one_cpu);
  run(world, 60);
  EXPECT_NEAR(energy_of(world) / (g * 0.15), 0, 1e-4);
}

TEST(Joints, AHeavyBallSwingsOnALightChainWithoutStretchingItOrLosingEnergy) {
  constexpr int links = 20;
  Scene scene = in_the_air();
  const Vec3 pitch = Vec3(0.6, -0.8, 0) * 0.03;
  for (int i = 0; i < links; ++i) {
    scene.bodies.push_back(
        weighing(ball("l" + std::to_string(i), pitch * (i + 0.5), 0.01), i == links - 1 ? 5 : 0.005));
    scene.joints.push_back(
        {.kind = JointKind::ball, .bodies = {scene.bodies.back().name}, .anchor = pitch * static_cast<double>(i)});
    if (i > 0) scene.joints.back().bodies.insert(scene.joints.back().bodies.begin(), scene.bodies[i - 1].name);
  }
  World world(scene, one_cpu);
  const double start = energy_of(world);
  for (int step = 0; step < 180; ++step) {
    world.step();
    ASSERT_LT(glm::length(state_of(world, "l19").position), 0.03 * (links - 0.5) + 1e-5);
    ASSERT_NEAR(energy_of(world), start, 0.002 * 5 * g * 0.117);
  }
  EXPECT_TRUE(is_calm(world));
}

TEST(Joints, AGyroscopePrecessesAtItsWeightsMomentOverItsSpin) {
  Scene scene = in_the_air();
  scene.bodies = {weighing(
      moving(turned(shaped("a", Cylinder{0.05, 0.01}, {0.04, 0, 0}), along_z, 90), Vec3(0), along_x * 400.0), 1)};
  const double rate = g * 0.04 / (0.00125 * 400);
  scene.bodies[0].angular_velocity.y = rate;
  scene.bodies[0].velocity.z = -0.04 * rate;
  scene.joints = {{.kind = JointKind::ball, .bodies = {"a"}, .anchor = Vec3(0)}};
  World world(scene, one_cpu);
  run(world, 2);
  EXPECT_TRUE(near(state_of(world, "a").position, Vec3(std::cos(2 * rate), 0, -std::sin(2 * rate)) * 0.04, 2e-4));
}

TEST(Joints, SpringsDampersAndFrictionFollowTheirClosedForms) {
  for (const JointKind kind : {JointKind::hinge, JointKind::slider, JointKind::ball}) {
    const double inertia = inertia_along(kind);
    const auto after = [&](double seconds, double stiffness, double damping, double friction) {
      Scene scene = on_joint(kind);
      if (kind == JointKind::ball) scene.joints[0].axis = along_x;
      std::tie(scene.joints[0].stiffness, scene.joints[0].damping, scene.joints[0].friction) =
          std::tuple(stiffness * inertia, damping * inertia, friction * inertia);
      start_at_rate(scene, 2);
      World world(scene, one_cpu);
      run(world, seconds);
      return joint_of(world, "j");
    };
    EXPECT_NEAR(after(20.0, 16, 0, 0).position, 0.5 * (kind == JointKind::ball ? std::abs(std::sin(80)) : std::sin(80)),
                1e-3);
    EXPECT_NEAR(after(0.5, 0, 3, 0).velocity, 2 * std::exp(-1.5), 1e-3);
    EXPECT_NEAR(after(1, 0, 0, 4).position, 0.5, 1e-3);
    EXPECT_NEAR(after(1, 0, 0, 4).velocity, 0, 1e-6);
    EXPECT_LT(std::abs(after(1, 1e12, 0, 0).position), 1e-3);  // it is stable at any stiffness
  }
}

TEST(Joints, FrictionHoldsALoadUnderItsLimitWithNoCreep) {
  for (const double share : {0.99, 1.05}) {
    Scene scene = on_joint(JointKind::slider);
    scene.joints[0].friction = 10;
    scene.events = {{0, "a", Force{along_z * (10 * share)}}};
    World world(scene, one_cpu);
    run(world, 2);
    EXPECT_NEAR(joint_of(world, "j").position, std::max(share - 1, 0.0) * 10, share < 1 ? 1e-6 : 1e-3);
  }
}

TEST(Joints, LimitsStopDeadAndBearTheLoad) {
  for (const JointKind kind : {JointKind::hinge, JointKind::slider}) {
    Scene scene = on_joint(kind);
    scene.joints[0].limits = {-0.5, 8};  // more than a turn
    start_at_rate(scene, 30);
    World world(scene, one_cpu);
    run(world, 0.5);
    EXPECT_NEAR(joint_of(world, "j").position, 8, 1e-6);
    EXPECT_NEAR(joint_of(world, "j").velocity, 0, 1e-4);
    world.set_motor("j", {.mode = MotorMode::torque, .target = -100 * inertia_along(kind)});
    run(world, 1);
    EXPECT_NEAR(joint_of(world, "j").position, -0.5, 1e-6);
    EXPECT_NEAR(joint_of(world, "j").effort, -100 * inertia_along(kind), 1e-6);
  }
}

TEST(Joints, ABallJointStaysInItsConeAndARopeGoesSlackAndTaut) {
  Scene scene = in_the_air();
  scene.bodies = {moving(ball("a", {0, -0.2, 0}), {2, 0, 0.5}, {-2.5, 0, 10}), weighing(ball("b", {1, -0.1, 0}), 3)};
  scene.joints = {
      {.name = "cone",
       .kind = JointKind::ball,
       .bodies = {"a"},
       .anchor = Vec3(0),
       .axis = Vec3(0, -1, 0),
       .limits = {0, 0.4}},
      {.name = "rope", .kind = JointKind::distance, .bodies = {"b"}, .anchor = along_x, .limits = {-0.1, 0.3}}};
  World world(scene, one_cpu);
  double widest = 0;
  for (int step = 1; step <= 60; ++step) {
    world.step();
    widest = std::max(widest, joint_of(world, "cone").position);
    EXPECT_NEAR(joint_of(world, "rope").position, std::min(g / 2 * world.time() * world.time(), 0.3), 1e-5);
  }
  EXPECT_NEAR(widest, 0.39, 0.0101);
  EXPECT_TRUE(near(joint_of(world, "rope").force, {0, 3 * g, 0}, 1e-3));
}

TEST(Motors, ReachTheirTargetsWithinTheirLimits) {
  for (const JointKind kind : {JointKind::hinge, JointKind::slider}) {
    const double force = 10 * inertia_along(kind);
    World world(on_joint(kind), one_cpu);
    world.set_motor("j", {.mode = MotorMode::velocity, .target = 4, .max_force = force});
    run(world, 0.2);
    EXPECT_NEAR(joint_of(world, "j").velocity, 2, 1e-3);
    EXPECT_NEAR(joint_of(world, "j").effort, force, 1e-6);
    run(world, 1.8);
    EXPECT_NEAR(joint_of(world, "j").position, 7.2, 1e-3);
    world.set_motor("j", {.mode = MotorMode::position, .target = 9.5, .max_force = force, .max_speed = 4});
    for (int step = 0; step < 120; ++step) {
      world.step();
      ASSERT_LT(joint_of(world, "j").position, 9.5 + 1e-5);
      ASSERT_LT(joint_of(world, "j").velocity, 4.01);
    }
    EXPECT_NEAR(joint_of(world, "j").position, 9.5, 1e-6);
    world.set_motor("j", {.mode = MotorMode::position, .path = {{0, 9.5}, {1, 7.5}}, .smooth = true});
    run(world, 0.5);
    EXPECT_NEAR(joint_of(world, "j").position, 8.5, 1e-5);
    EXPECT_NEAR(joint_of(world, "j").velocity, -std::numbers::pi, 1e-3);
  }
}

TEST(Motors, WithGainsAreADampedSpringThatSagsUnderALoad) {
  Scene scene = on_joint(JointKind::slider);
  scene.joints[0].motor = {.mode = MotorMode::position, .target = 1, .stiffness = 200, .damping = 40};
  World world(scene, one_cpu);
  run(world, 0.2);
  EXPECT_NEAR(joint_of(world, "j").position, 1 - 3 * std::exp(-2), 2e-3);  // critically damped
  world.add(EventDef{0, "a", Force{along_z * -20.0}});
  run(world, 3);
  EXPECT_NEAR(joint_of(world, "j").position, 0.9, 1e-5);
  EXPECT_NEAR(joint_of(world, "j").effort, 20, 1e-2);
}

TEST(Loops, AParallelogramSwingsAsOnePendulumThroughItsDeadPoints) {
  World world(parallelogram(), one_cpu);
  const double start = energy_of(world);
  Scene alone = in_the_air();
  const double moment = 2 * 0.1 * (0.01 / 3 + 1e-4 / 12) + 0.5 * 0.01;
  const double lever = (0.2 * 0.05 + 0.5 * 0.1) / 0.7;
  alone.bodies = {weighing(ball("a", along_x * lever), 0.7)};
  alone.bodies[0].inertia = Vec3(moment - 0.7 * lever * lever);
  alone.joints = {hinge("l", {"a"}, Vec3(0))};
  World pendulum(alone, one_cpu);
  for (int step = 0; step < 180; ++step) {
    world.step();
    pendulum.step();
    ASSERT_NEAR(joint_of(world, "r").position, joint_of(pendulum, "l").position, 0.005) << step;
  }
  EXPECT_NEAR(energy_of(world), start, 1e-3 * 0.7 * g * lever);
  EXPECT_TRUE(is_calm(world));
}

TEST(Loops, AMotorStallsAgainstALimitOnAnotherJoint) {
  Scene scene = parallelogram();
  scene.joints[0].motor = {.mode = MotorMode::velocity, .target = 1, .max_force = 3};
  scene.joints[1].limits = {-1, 0.5};
  World world(scene, one_cpu);
  run(world, 1);
  EXPECT_NEAR(joint_of(world, "l").position, 0.5, 1e-4);
  EXPECT_NEAR(joint_of(world, "l").effort, 3, 1e-6);
  EXPECT_TRUE(is_calm(world));

  world.set_motor("l", {.mode = MotorMode::velocity, .target = 1});
  run(world, 1);
  EXPECT_EQ(world.warnings().at(0).kind, "joint");
}

TEST(Loops, AMimicJointIsAGear) {
  Scene scene = on_joint(JointKind::hinge);
  scene.bodies.push_back(weighing(box("b", along_x, Vec3(0.2)), 2));
  scene.joints.push_back(
      {.name = "rack", .kind = JointKind::slider, .bodies = {"b"}, .axis = along_x, .mimic = "j", .ratio = -0.1});
  scene.joints[0].motor = {.mode = MotorMode::torque, .target = 0.1};
  World world(scene, one_cpu);
  run(world, 2);
  const double turned = 0.1 / (cube_moment + 2 * 0.01) * 2;
  EXPECT_NEAR(joint_of(world, "j").position, turned, 1e-3);
  EXPECT_NEAR(state_of(world, "b").position.x, 1 - 0.1 * turned, 1e-4);
}

TEST(Linkages, KeepMomentaAndEnergyInFlight) {
  for (unsigned seed = 1; seed <= 12; ++seed) {
    Scene scene = random_linkage(seed, 6);
    scene.world.gravity = Vec3(0);
    Random random(seed);
    for (BodyDef& body : scene.bodies) (body = moving(body, random.vector(0.5), random.vector(5))).collides = false;
    for (JointDef& joint : scene.joints) joint.limits.clear();
    World world(scene, one_cpu);
    const Totals start = world.totals(world.states());
    world.step();
    const double energy = energy_of(world);
    run(world, 2);
    const Totals end = world.totals(world.states());
    EXPECT_TRUE(near(end.momentum, start.momentum, 1e-4)) << seed;
    EXPECT_TRUE(near(end.angular_momentum, start.angular_momentum, 1e-4)) << seed;
    EXPECT_NEAR(energy_of(world) / energy, 1, 2e-3) << seed;
  }
}

TEST(Linkages, FallOnAFloorAndGainNoEnergy) {
  for (unsigned seed = 1; seed <= 16; ++seed) {
    World world(random_linkage(seed, 6), one_cpu);
    const double start = energy_of(world);
    for (int step = 0; step < 90; ++step) {
      world.step();
      ASSERT_LT(energy_of(world), start * 1.002) << seed;
      ASSERT_LT(world.statistics().max_penetration, 0.002) << seed;
    }
    EXPECT_TRUE(is_calm(world)) << seed;
  }
}

TEST(Linkages, ALightTipBouncesAHeavyArmWithItsRestitution) {
  Scene scene = on_floor(0, 0.6);
  scene.world.gravity = Vec3(0);
  scene.bodies = {weighing(moving(box("arm", {0.25, 0.1, 0}, {0.5, 0.02, 0.02}), {0, -0.5, 0}, along_z * -2.0), 10),
                  weighing(moving(ball("tip", {0.5, 0.05, 0}, 0.01), {-0.1, -1, 0}, along_z * -2.0), 0.01)};
  scene.joints = {hinge("j", {"arm"}, {0, 0.1, 0}), {.kind = JointKind::fixed, .bodies = {"arm", "tip"}}};
  World world(scene, one_cpu);
  run(world, 0.2);
  EXPECT_NEAR(joint_of(world, "j").velocity, 1.2, 0.01);
  EXPECT_TRUE(is_calm(world));
}

TEST(Linkages, ABallMeetsADoorsOwnInertiaOrWhatHoldsIt) {
  const auto rebound = [](const Motor& motor, const std::vector<double>& limits) {
    Scene scene = on_joint(JointKind::hinge);
    scene.materials[0].restitution = 1;
    scene.materials[0].friction = 0;
    scene.bodies.push_back(weighing(moving(ball("b", {0.08, -0.2, 0}, 0.01), {0, 3, 0}), 1));
    std::tie(scene.joints[0].motor, scene.joints[0].limits) = std::tuple(motor, limits);
    World world(scene, one_cpu);
    run(world, 0.05);
    return state_of(world, "b").velocity.y;
  };
  const double mass = cube_moment / (0.08 * 0.08);
  EXPECT_NEAR(rebound({}, {}), 3 * (1 - mass) / (1 + mass), 0.01);
  EXPECT_NEAR(rebound({}, {0, 1}), 3 * (1 - mass) / (1 + mass), 0.01);
  EXPECT_NEAR(rebound({.mode = MotorMode::velocity, .max_force = 0.01}, {}), 3 * (1 - mass) / (1 + mass), 0.01);
  EXPECT_NEAR(rebound({.mode = MotorMode::velocity}, {}), -3, 0.01);
  EXPECT_NEAR(rebound({}, {-1, 0}), -3, 0.01);
}

TEST(Linkages, AHeavyCartRollsOnLightWheels) {
  Scene scene = on_floor(1);
  scene.bodies = {weighing(box("cart", {0, 0.08, 0}, {0.4, 0.04, 0.2}), 100)};
  for (const Vec3& place :
       {Vec3(0.15, 0.05, 0.13), Vec3(-0.15, 0.05, 0.13), Vec3(0.15, 0.05, -0.13), Vec3(-0.15, 0.05, -0.13)}) {
    const std::string name = "w" + std::to_string(scene.joints.size());
    scene.bodies.push_back(weighing(turned(shaped(name, Cylinder{0.05, 0.02}, place), along_x, 90), 0.1));
    scene.joints.push_back(hinge(name, {"cart", name}, place));
    scene.joints.back().motor = {.mode = MotorMode::torque, .target = -1};
  }
  World world(scene, one_cpu);
  for (int step = 0; step < 60; ++step) {
    world.step();
    ASSERT_NEAR(state_of(world, "cart").position.y, 0.08, 3e-4);
  }
  EXPECT_NEAR(state_of(world, "cart").velocity.x, 80 / 100.6, 0.004);
  EXPECT_TRUE(is_calm(world));
}

TEST(Linkages, FollowAKinematicBodyAndAPullOnALightLink) {
  Scene scene = in_the_air();
  scene.bodies = {weighing(box("heavy", Vec3(0)), 10), weighing(ball("handle", {0.1, 0, 0}), 0.01),
                  moving(box("crane", {0, 1, 1}), along_x), ball("load", {0, 0.5, 1})};
  scene.bodies[2].is_kinematic = true;
  scene.bodies[3].velocity = along_x;
  scene.joints = {{.kind = JointKind::slider, .bodies = {"heavy"}, .axis = along_x, .friction = 30},
                  {.name = "j", .kind = JointKind::fixed, .bodies = {"heavy", "handle"}},
                  {.kind = JointKind::distance, .bodies = {"crane", "load"}}};
  scene.events = {{0, "handle", Pull{along_x * 0.05}}};
  World world(scene, one_cpu);
  run(world, 1);
  EXPECT_NEAR(state_of(world, "heavy").velocity.x, 0.05, 1e-5);
  EXPECT_TRUE(near(joint_of(world, "j").force, {-30, 0.01 * g, 0}, 0.01));
  EXPECT_TRUE(near(state_of(world, "load").position, {1, 0.5, 1}, 1e-4));
}

TEST(Linkages, MoveAlikeWithEveryIntegratorAndAmongGrains) {
  const auto angle = [](const Scene& scene) {
    World world(scene, one_cpu);
    run(world, 0.3);
    return joint_of(world, "r").position;
  };
  std::vector scenes(4, parallelogram());
  scenes[0].world.integrator = Integrator::rk4;
  scenes[1].world.shape_matching = ShapeMatching::particles;
  scenes[2].grains = {{"sand", "m", {{{5, 0, 0}, Vec3(0), Vec3(0), 0.01}}}};
  for (BodyDef& body : scenes[3].bodies) body.position.z += 1e5;
  for (JointDef& joint : scenes[3].joints) joint.anchor = joint.anchor.value_or(Vec3(0)) + along_z * 1e5;
  for (const Scene& scene : scenes) EXPECT_NEAR(angle(scene), angle(parallelogram()), 1e-3);
}

}  // namespace
}  // namespace clatter::test
