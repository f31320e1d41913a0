// Surfaces that move while their bodies do not.
#include "tests/meshes.hpp"

namespace clatter::test {
namespace {

constexpr Vec3 belt_speed{0.5, 0, 0};

/// A plane, a box that is turned about, and a mesh. Each one's top moves at `belt_speed`.
std::vector<Scene> belts() {
  std::vector scenes(3, on_floor(0.3));
  scenes[0].planes = {{.name = "belt", .material = "m", .surface_velocity = belt_speed + Vec3(0, 7, 0)}};
  scenes[1].bodies = {fixed(turned(box("belt", {0, -0.05, 0}, {2, 0.1, 2}), {0, 1, 0}, 90))};
  scenes[1].bodies[0].surface_velocity = {0, 0, 0.5};
  scenes[2].bodies = {fixed(shaped("belt", mesh_of(box_mesh({2, 0.1, 2})), {0, -0.05, 0}))};
  scenes[2].bodies[0].surface_velocity = belt_speed;
  scenes[1].planes = scenes[2].planes = {};
  for (Scene& scene : scenes) scene.world.sleep = true;
  return scenes;
}

TEST(Conveyors, DragABlockByFrictionUntilItKeepsUp) {
  for (Scene scene : belts()) {
    scene.bodies.push_back(box("a", on_the_floor));
    for (const ContactModel model : {ContactModel::automatic, ContactModel::particles, ContactModel::patches}) {
      scene.world.contacts = model;
      World world(scene, one_cpu);
      run(world, 0.1);
      EXPECT_NEAR(state_of(world, "a").velocity.x, 0.3 * g * 0.1, 0.006);
      EXPECT_NEAR(state_of(world, "belt").contact_force.x / (block_mass * g), -0.3, 0.01);
      run(world, 1.4);
      EXPECT_TRUE(near(state_of(world, "a").velocity, belt_speed, 1e-3));
      EXPECT_NEAR(state_of(world, "a").position.x, 0.75 - 0.25 / (2 * 0.3 * g), 0.003);
      EXPECT_TRUE(is_calm(world));
    }
  }
}

TEST(Conveyors, GiveABallAndAGrainTwoSeventhsOfTheirSpeed) {
  for (Scene scene : belts()) {
    scene.bodies.push_back(ball("a", {0, 0.05, 0}));
    scene.grains = {{"sand", "m", {{{0, 0.003, 0.2}, Vec3(0), Vec3(0), 0.003}}}};
    World world(scene, one_cpu);
    run(world, 0.5);
    EXPECT_TRUE(near(state_of(world, "a").velocity, belt_speed * 2.0 / 7.0, 0.003));
    EXPECT_TRUE(near(world.grains().at(0).grains.at(0).velocity, belt_speed * 2.0 / 7.0, 0.003));
  }
}

TEST(Conveyors, PressABlockAgainstAStopAndLetItGoWhenThatGoes) {
  Scene scene = belts()[0];
  scene.materials.push_back({"slick", density, 0});
  scene.bodies = {box("a", on_the_floor), fixed(box("stop", {0.05, 0.02, 0}, {0.02, 0.04, 0.1}))};
  scene.bodies[1].material = "slick";
  World world(scene, one_cpu);
  run(world, 2);
  EXPECT_NEAR(state_of(world, "stop").contact_force.x / (block_mass * g), 0.3, 0.003);
  world.remove(id_of(world, "stop"));
  run(world, 0.5);
  EXPECT_TRUE(near(state_of(world, "a").velocity, belt_speed, 1e-3));
}

TEST(Conveyors, OnAMovingBodyAreTracks) {
  Scene scene = on_floor(0.3);
  scene.world.sleep = true;
  scene.bodies = {box("a", on_the_floor)};
  scene.bodies[0].surface_velocity = {-0.1, 0, 0};
  World world(scene, one_cpu);
  run(world, 1);
  EXPECT_TRUE(near(state_of(world, "a").velocity, {0.1, 0, 0}, 1e-3));
}

}  // namespace
}  // namespace clatter::test
