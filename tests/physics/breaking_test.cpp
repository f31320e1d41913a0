// Joints and bonds that break, glue, and bodies in pieces.
#include "tests/joints.hpp"

namespace clatter::test {
namespace {

TEST(Breaking, ComesAtTheForceOrTheTorqueAndAddsNoSpeed) {
  for (const JointKind kind : {JointKind::fixed, JointKind::bond}) {
    for (const bool twisted : {false, true}) {
      Scene scene = on_joint(kind);
      (twisted ? scene.joints[0].break_torque : scene.joints[0].break_force) = 20;
      World world(scene, one_cpu);
      for (int step = 1; step <= 105 && world.breaks().empty(); ++step) {
        const Vec3 load = along_x * (0.2 * step + 0.1);
        twisted ? world.twist(id_of(world, "a"), load) : world.push(id_of(world, "a"), load, Vec3(0));
        world.step();
      }
      ASSERT_EQ(world.breaks().size(), 1U);
      EXPECT_NEAR(world.time(), 100.0 / 60, 1e-12);
      EXPECT_GE(world.breaks()[0].time, 99.0 / 60 - 1e-12);
      EXPECT_NEAR(twisted ? world.breaks()[0].torque : world.breaks()[0].force, 20, 0.1);
      const BodyState state = state_of(world, "a");
      const double momentum = twisted ? state.angular_velocity.x / 75 : state.velocity.x * 2;
      EXPECT_NEAR(momentum, 20.1 * (world.time() - world.breaks()[0].time), 0.02);
      EXPECT_TRUE(joint_of(world, "j").broken);
    }
  }
}

TEST(Breaking, ByABlowDoesNotDependOnTheSubsteps) {
  for (const JointKind kind : {JointKind::fixed, JointKind::bond}) {
    for (const int substeps : {256, 2048}) {
      for (const double speed : {0.5, 1.5}) {
        Scene scene = on_joint(kind);
        scene.world.substeps = substeps;
        scene.joints[0].break_force = 100;  // which is 0.1 N s in a millisecond
        scene.bodies.push_back(weighing(moving(ball("b", {-0.13, 0, 0}), along_x * speed), 0.1));
        World world(scene, one_cpu);
        const double start = energy_of(world);
        run(world, 0.1);
        EXPECT_EQ(world.breaks().size(), speed > 1 ? 1U : 0U) << substeps;
        EXPECT_LT(energy_of(world), start);
      }
    }
  }
}

TEST(Breaking, TakesTheWeakestLinkAndItsBodiesThenCollide) {
  Scene scene = on_floor();
  scene.bodies = {weighing(box("top", {0, 0.3, 0}), 1), weighing(box("load", {0, 0.4, 0}), 1)};
  scene.joints = {{.name = "strong", .kind = JointKind::fixed, .bodies = {"top"}, .break_force = 500},
                  {.name = "weak", .kind = JointKind::fixed, .bodies = {"top", "load"}, .break_force = 9}};
  scene.bodies[1].position.y = 0.3 + block_size.y + 0.001;
  World world(scene, one_cpu);
  run(world, 0.5);
  EXPECT_EQ(world.joint_names(), std::vector<std::string>{"strong"});
  EXPECT_NEAR(state_of(world, "load").position.y, 0.3 + block_size.y, 1e-4);
  EXPECT_NEAR(joint_of(world, "strong").force.y, 2 * g, 0.01);
}

Scene glued_beam(double strength) {
  Scene scene = in_the_air();
  for (int i = 0; i <= 6; ++i)
    scene.bodies.push_back(weighing(box("b" + std::to_string(i), along_x * (0.05 * i), Vec3(0.05)), 0.1));
  scene.bodies[0].is_static = true;
  scene.bodies[0].mass.reset();
  scene.glues = {{.bodies = {"b*"}, .strength = strength}};
  return scene;
}

TEST(Glue, ACantileverCarriesItsMomentAndBreaksAtItsRoot) {
  const double moment = 0.6 * g * 0.15;
  const double stress = moment / (0.05 * 0.05 * 0.05 / 6);
  World strong(glued_beam(2.2 * stress), one_cpu);  // gravity comes on at once, which can double it
  run(strong, 1.5);
  EXPECT_TRUE(near(joint_of(strong, "b0+b1").force, {0, 0.6 * g, 0}, 0.01));
  EXPECT_TRUE(near(joint_of(strong, "b0+b1").torque, along_z * moment, 0.002));
  EXPECT_NEAR(state_of(strong, "b6").position.y, 0, 3 * 0.015 * 0.05);
  EXPECT_TRUE(is_calm(strong));
  World weak(glued_beam(0.95 * stress), one_cpu);
  run(weak, 0.5);
  EXPECT_EQ(weak.breaks().at(0).joint, "b0+b1");
}

TEST(Glue, AGluedTowerStandsSleepsAndTipsAsOne) {
  Scene scene = tower_scene(8);
  scene.world.sleep = true;
  scene.towers[0].glue = 1e6;
  World world(scene, one_cpu);
  EXPECT_EQ(world.joint_names().size(), 7U * 9);
  const std::vector<BodyState> before = world.states();
  run(world, 2);
  EXPECT_EQ(world.statistics().asleep, 24);
  EXPECT_LT(furthest(world, before), 0.015 * 0.015);
  world.push(id_of(world, "block-7-1"), along_x * 3.0, state_of(world, "block-7-1").position, 0.2);
  run(world, 2);
  EXPECT_LT(state_of(world, "block-7-1").position.y, 0.05);
  EXPECT_NEAR(glm::distance(state_of(world, "block-7-1").position, state_of(world, "block-0-1").position), 7 * 0.015,
              2e-4);
  EXPECT_TRUE(world.breaks().empty());
  EXPECT_TRUE(is_calm(world));
}

TEST(Glue, JoinsBallsAndPlanesAndIsNotBrokenByCompression) {
  Scene scene = on_floor();
  scene.planes[0].name = "floor";
  scene.bodies = {box("a", on_the_floor), ball("b", {0, 0.035, 0}), ball("c", {0, 0.075, 0})};
  scene.glues = {{.bodies = {"*"}, .strength = 100}};
  World world(scene, one_cpu);
  EXPECT_EQ(world.joint_names(), (std::vector<std::string>{"floor+a", "a+b", "b+c"}));
  EXPECT_NEAR(world.scene().joints[0].break_force, 100 * 0.075 * 0.025, 1e-9);
  EXPECT_NEAR(world.scene().joints[0].break_torque, 100 * 0.075 * 0.025 * 0.025 / 6, 1e-9);
  run(world, 0.5);
  EXPECT_TRUE(world.breaks().empty());
}

TEST(Glue, ASpinningBodyKeepsItsMomentaAndItsEnergy) {
  Scene scene = open_space();
  scene.bodies = {moving(box("a", Vec3(0), {0.2, 0.1, 0.05}), along_x, {0, 0, 10})};
  scene.bodies[0].pieces = 6;
  scene.bodies[0].strength = 1e9;
  World world(scene, one_cpu);
  const Totals start = world.totals(world.states());
  run(world, 2);
  const Totals end = world.totals(world.states());
  EXPECT_TRUE(near(end.angular_momentum, start.angular_momentum, 1e-3 * glm::length(start.angular_momentum)));
  EXPECT_NEAR(energy_of(world) / (start.translational + start.rotational), 1, 2e-3);
}

TEST(Pieces, AddUpToTheWholeForConvexConcaveAndHollowShapes) {
  const Shape tube = lathe({{0.02, 0}, {0.03, 0}, {0.03, 0.3}, {0.02, 0.3}, {0.02, 0}});
  for (const Shape& shape :
       {Shape(Box{{0.2, 0.01, 0.1}}), Shape(tessellated_sphere(0.05, 200)), tube, Shape(gear(0.004, 12, 0.01, 0.01))}) {
    for (const int pieces : {2, 9}) {
      Scene scene = open_space();
      scene.bodies = {moving(turned(shaped("a", shape, {1, 2, 3}), {1, 1, 0}, 30), along_x, {1, 2, 3})};
      const World whole(scene, one_cpu);
      scene.bodies[0].pieces = pieces;
      scene.bodies[0].strength = 1e6;
      const World cut(scene, one_cpu);
      EXPECT_GE(std::ssize(cut.states()), pieces);
      EXPECT_GE(cut.joint_names().size(), cut.states().size() - 1);
      const Totals expected = whole.totals(whole.states());
      const Totals sums = cut.totals(cut.states());
      EXPECT_TRUE(near(sums.momentum, expected.momentum, 1e-4 * expected.momentum.x));
      EXPECT_NEAR((sums.rotational + sums.translational) / (expected.rotational + expected.translational), 1,
                  2e-3);  // the cracks move a little mass
      for (const BodyDef& piece : cut.scene().bodies) EXPECT_EQ(inspect(piece.shape).sheets, 0);
    }
  }
}

TEST(Pieces, APlateSurvivesBeingSetDownAndShattersWhenDropped) {
  World gentle(
      load_scene("plate", {"body.0.velocity=[0,0,0]", "body.0.position=[0,0.001,0]", "body.0.orientation=[1,0,0,0]"}),
      one_cpu);
  run(gentle, 0.5);
  EXPECT_TRUE(gentle.breaks().empty());
  World world(load_scene("plate"), one_cpu);
  const double start = energy_of(world);
  for (int step = 0; step < 30; ++step) {
    world.step();
    ASSERT_LT(energy_of(world), start * 1.001);
  }
  EXPECT_GT(world.breaks().size(), 20U);
  EXPECT_TRUE(is_calm(world));
}

}  // namespace
}  // namespace clatter::test
