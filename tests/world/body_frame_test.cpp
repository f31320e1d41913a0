// Bodies with a collision shape, a centre of mass or products of inertia of their own.
#include "tests/meshes.hpp"

namespace clatter::test {
namespace {

World floor_with(const BodyDef& body) {
  Scene scene = on_floor();
  scene.bodies = {body};
  return World(scene, one_cpu);
}

/// A box with its weight towards +x.
BodyDef loaded_box(double offset) {
  BodyDef body = box("a", {0, 0.01, 0}, {0.1, 0.02, 0.04});
  body.mass = 0.2;
  body.inertia = Vec3(4e-5, 1e-4, 9e-5);
  body.inertia_products = {1e-5, -2e-5, 5e-6};
  body.centre_of_mass = Vec3(offset, 0.002, 0);
  return body;
}

TEST(BodyFrame, ItIsWeighedAndDrawnAsItsShapeAndRestsOnItsCollisionShape) {
  const Mesh off_centre = mesh_of(box_mesh({0.02, 0.03, 0.04}, {0.001, 0.002, 0}));
  for (const Shape& shape : {Shape(Box{{0.02, 0.03, 0.04}}), Shape(off_centre)}) {
    for (const Shape& collision : std::vector<Shape>{Sphere{0.025}, Box{Vec3(0.05)}, Cylinder{0.03, 0.05}}) {
      BodyDef body = shaped("a", shape, {0, 0.03, 0});
      body.collision = collision;
      World world = floor_with(body);
      run(world, 0.5);
      EXPECT_NEAR(state_of(world, "a").position.y, 0.025, 1e-4);
      EXPECT_NEAR(world.mass(id_of(world, "a")), density * 24e-6, 1e-8);
      const std::vector<DrawnShape> drawn = drawn_shapes(world);
      EXPECT_EQ(drawn.at(0).vertices->size(), 36);
      EXPECT_NEAR(glm::length(glm::vec3(drawn.at(0).vertices->at(0).position)), std::sqrt(29e-4) / 2, 1e-7);
    }
  }
}

TEST(BodyFrame, AGearRollsOnForEverOnACylinderThatStandsInForIt) {
  BodyDef body = turned(shaped("a", gear(0.002, 20, 0.01), {0, 0.022, 0}), {1, 0, 0}, 90);
  body.collision = Cylinder{0.022, 0.01};
  World world = floor_with(moving(body, {0.2, 0, 0}, {0, 0, -0.2 / 0.022}));
  run(world, 1);
  EXPECT_TRUE(near(state_of(world, "a").velocity, {0.2, 0, 0}, 1e-3));
}

TEST(BodyFrame, TheTensorIsTheOneGiven) {
  const World world = floor_with(loaded_box(0.03));
  const BodyState state = state_of(world, "a");
  EXPECT_TRUE(near(state.position, {0, 0.01, 0}, 1e-9));
  EXPECT_TRUE(near(world.centre_of_mass(state), {0.03, 0.012, 0}, 1e-9));
  const glm::dmat3 tensor = world.inertia_tensor(state);
  EXPECT_TRUE(near(tensor[0], {4e-5, 1e-5, -2e-5}, 2e-10));
  EXPECT_TRUE(near(tensor[1], {1e-5, 1e-4, 5e-6}, 2e-10));
  EXPECT_TRUE(near(tensor[2], {-2e-5, 5e-6, 9e-5}, 2e-10));
}

TEST(BodyFrame, ABoxTipsOffALedgeByItsCentreOfMass) {
  const auto drop = [](double offset, double edge) {
    Scene scene = on_floor();
    scene.planes.clear();
    scene.bodies = {loaded_box(offset), fixed(box("ledge", {edge - 0.1, -0.05, 0}, {0.2, 0.1, 0.2}))};
    World world(scene, one_cpu);
    run(world, 0.5);
    return 0.012 - world.centre_of_mass(state_of(world, "a")).y;
  };
  EXPECT_NEAR(drop(-0.03, -0.02), 0, 1e-4);
  EXPECT_GT(drop(0.03, 0.02), 0.01);
}

TEST(BodyFrame, ALoadedBallRocksWithTheRightPeriod) {
  const double radius = 0.02;
  const double offset = 0.005;
  const double gyration = 1.6e-4;  // squared
  BodyDef body = turned(ball("a", {0, radius, 0}, radius), {0, 0, 1}, 5);
  const double mass = density * 4 * pi / 3 * radius * radius * radius;
  body.centre_of_mass = Vec3(0, -offset, 0);
  body.inertia = Vec3(mass * gyration);
  World world = floor_with(body);
  EXPECT_NEAR(world.mass(id_of(world, "a")), mass, 1e-8);
  const double rate = std::sqrt(g * offset / (gyration + (radius - offset) * (radius - offset)));
  run(world, 0.4);
  EXPECT_NEAR(2 * std::asin(state_of(world, "a").orientation.z) * 180 / pi, 5 * std::cos(rate * world.time()), 0.25);
}

TEST(BodyFrame, ItComesFromASceneAndThroughACheckpoint) {
  World world(parse_scene(R"([[plane]]
    [[body]]
    shape = "torus"
    radius = 0.02
    tube_radius = 0.005
    position = [0, 0.031, 0]
    collision = { shape = "box", size = [0.05, 0.02, 0.05], position = [0, -0.02, 0] }
    centre_of_mass = [0.001, 0, 0]
    inertia = [3e-6, 4e-6, 3e-6]
    inertia_products = [1e-7, 0, 2e-7])"),
              one_cpu);
  run(world, 0.1);
  World copy({}, one_cpu);
  copy.restore(snapshot_from_bytes(to_bytes(world.snapshot())));
  run(world, 0.3);
  run(copy, 0.3);
  EXPECT_EQ(copy.hash(), world.hash());
  EXPECT_NEAR(copy.states().at(0).position.y, 0.03, 1e-4);
}

TEST(BodyFrame, WhatCannotBeIsNamed) {
  const auto refusal = [](const std::string& keys) {
    return message_of<InputError>([&] { return parse_scene("[[body]]\nshape = 'sphere'\nradius = 1\n" + keys); });
  };
  const std::string collision = "collision = { shape = 'sphere', radius = 1 }\n";
  EXPECT_TRUE(mentions(refusal("centre_of_mass = [0, 0.1, 0]"), "add inertia"));
  EXPECT_TRUE(mentions(refusal("inertia_products = [1, 0, 0]"), "add inertia"));
  EXPECT_TRUE(
      mentions(refusal("inertia = [1, 1, 1]\ninertia_products = [0.9, 0, 0]"), "scene:5: body.0.inertia_products"));
  EXPECT_TRUE(mentions(refusal("collision = 'a.obj'"), "give a table"));
  EXPECT_TRUE(mentions(refusal("collision = { shape = 'sphere', radius = 0 }"), "body.0.collision.radius"));
  EXPECT_TRUE(mentions(refusal(collision + "collider = 'bounding_sphere'"), "leave one of them out"));
  EXPECT_TRUE(mentions(refusal(collision + "stiffness = 0.5"), "soft body"));
}

}  // namespace
}  // namespace clatter::test
