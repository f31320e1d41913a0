// Meshes and round shapes in contact, against closed forms.
#include "tests/meshes.hpp"

namespace clatter::test {
namespace {

double energy_of(const World& world, const Vec3& gravity) {
  double total = 0;
  for (const BodyState& state : world.states()) {
    total += world.mass(state.id) *
                 (glm::dot(state.velocity, state.velocity) / 2 - glm::dot(gravity, world.centre_of_mass(state))) +
             glm::dot(state.angular_velocity, world.inertia_tensor(state) * state.angular_velocity) / 2;
  }
  return total;
}

TEST(Shapes, RollDownASlopeAsTheirInertiaSays) {
  const double slope = 0.2;
  const double r = 0.02;
  const std::vector<std::pair<Shape, double>> wheels{
      {Cylinder{r, 0.03}, 0.5},
      {Capsule{r, 0.04}, 0.46},
      {Torus{0.015, 0.005}, (0.015 * 0.015 + 0.75 * 0.005 * 0.005) / (r * r)},
      {Clump{{{{0, -0.03, 0}, r}, {{0, 0.03, 0}, r}}}, 0.4}};
  for (const bool on_mesh : {false, true}) {
    for (const auto& [shape, share] : wheels) {
      SCOPED_TRACE(testing::Message() << shape.index() << (on_mesh ? " on a mesh" : ""));
      Scene scene = on_floor(0.6);
      scene.world.gravity = Vec3(std::sin(slope), -std::cos(slope), 0) * g;
      scene.bodies = {turned(shaped("a", shape, {0, r, 0}), {1, 0, 0}, 90)};
      if (on_mesh) {
        scene.planes.clear();
        scene.bodies.push_back(
            fixed(shaped("floor", Mesh{.data = MeshData(sheet_mesh(2, 23)), .thickness = 0.002}, {0, -0.001, 0})));
      }
      World world(scene, one_cpu);
      run(world, 0.5);
      EXPECT_NEAR(state_of(world, "a").velocity.x / (0.5 * g * std::sin(slope) / (1 + share)), 1, 0.01);
    }
  }
}

TEST(Shapes, ATowerOfMeshBlocksStandsAsBoxesDo) {
  Scene scene = expanded(tower_scene(8));
  const Mesh block = mesh_of(box_mesh(block_size));
  for (std::size_t i = 0; i < scene.bodies.size(); ++i) {
    if (i % 5 != 0) scene.bodies[i].shape = block;
  }
  World world(scene, one_cpu);
  const std::vector<BodyState> before = world.states();
  run(world, 2);
  EXPECT_LT(furthest(world, before), 3e-4);
}

TEST(Shapes, AMeshSlidesItsDistanceOverAnothersSeams) {
  Scene scene = on_floor(0.3);
  scene.planes.clear();
  scene.bodies = {fixed(shaped("floor", Mesh{.data = MeshData(sheet_mesh(1, 40)), .thickness = 0.002}, {0, -0.001, 0})),
                  moving(turned(shaped("a", mesh_of(box_mesh(block_size)), {0, 0.0075, 0}), {0, 1, 0}, 37), {1, 0, 0})};
  World world(scene, one_cpu);
  run(world, 0.6);
  EXPECT_TRUE(near(state_of(world, "a").position, {1 / (2 * 0.3 * g), 0.0075, 0}, 0.002));
}

TEST(Shapes, AMeshOverhangsAnEdgeUntilItsCentreDoes) {
  for (const double beyond : {-0.001, 0.001}) {
    Scene scene = on_floor(0.8);
    scene.bodies = {fixed(shaped("table", mesh_of(box_mesh({0.2, 0.1, 0.2})), {-0.1, 0.05, 0})),
                    turned(shaped("a", mesh_of(box_mesh(block_size)), {beyond, 0.1075, 0}), {0, 1, 0}, 25)};
    World world(scene, one_cpu);
    run(world, 1.5);
    EXPECT_NEAR(state_of(world, "a").position.y, beyond < 0 ? 0.1075 : 0.02, beyond < 0 ? 1e-4 : 0.02);
  }
}

TEST(Shapes, ASpikeLiesStillOnItsLongThinFace) {
  const Triangles spike{{{0, 0, 0}, {0.004, 0.1, 0}, {-0.002, 0.1, 0.00346}, {-0.002, 0.1, -0.00346}},
                        {{0, 1, 2}, {0, 2, 3}, {0, 3, 1}, {1, 3, 2}}};
  for (const double degrees : {70.0, 80.0, 85.0, 88.0}) {
    Scene scene = on_floor(0.5);
    scene.bodies = {fixed(box("table", {0, 0.05, 0}, {1, 0.1, 1})),
                    turned(shaped("a", mesh_of(spike), {0, 0.11, 0}), {0, 0, 1}, degrees)};
    World world(scene, one_cpu);
    run(world, 1.5);
    for (int frame = 0; frame < 12; ++frame) {
      world.step();
      EXPECT_LT(glm::length(state_of(world, "a").angular_velocity), 0.01) << degrees;
    }
  }
}

TEST(Shapes, ABarLiesAcrossTwoOthers) {
  const std::vector<Shape> bars{Cylinder{0.01, 0.2}, Capsule{0.01, 0.2}, mesh_of(box_mesh({0.02, 0.2, 0.02})),
                                Box{{0.02, 0.2, 0.02}}};
  for (const Shape& below : bars) {
    for (const Shape& above : bars) {
      SCOPED_TRACE(testing::Message() << above.index() << " on " << below.index());
      Scene scene = on_floor();
      scene.bodies = {fixed(turned(shaped("left", below, {-0.05, 0.1, 0}), {1, 0, 0}, 90)),
                      fixed(turned(shaped("right", below, {0.05, 0.1, 0}), {1, 0, 0}, 90)),
                      turned(shaped("a", above, {0.007, 0.125, 0.013}), {0, 0, 1}, 90)};
      World world(scene, one_cpu);
      run(world, 0.5);
      EXPECT_NEAR(state_of(world, "a").position.y, 0.12, 1e-4);
    }
  }
}

TEST(Shapes, ABallRestsInACupAndInARing) {
  Scene scene = on_floor();
  scene.bodies = {shaped("cup", cup(0.04, 0.05, 0.002), Vec3(0)), ball("in cup", {0.01, 0.07, 0}, 0.01),
                  shaped("ring", Torus{0.02, 0.005}, {0.2, 0.005, 0}), ball("in ring", {0.202, 0.05, 0.001}, 0.03)};
  World world(scene, one_cpu);
  run(world, 1.5);
  EXPECT_NEAR(state_of(world, "in cup").position.y, 0.012, 2e-4);
  EXPECT_NEAR(state_of(world, "in ring").position.y, 0.005 + std::sqrt(0.035 * 0.035 - 0.02 * 0.02), 2e-4);
}

TEST(Shapes, AChainHangsAtItsLength) {
  Scene scene = on_floor();
  scene.planes.clear();
  for (int i = 0; i < 6; ++i) {
    scene.bodies.push_back(turned(shaped(std::to_string(i), Torus{0.02, 0.005}, {0, -0.029 * i, 0}),
                                  i % 2 == 0 ? Vec3(0, 0, 1) : Vec3(1, 0, 0), 90));
  }
  scene.bodies[0].is_static = true;
  World world(scene, one_cpu);
  run(world, 1);
  EXPECT_NEAR(state_of(world, "5").position.y, -5 * 0.03, 3e-4);
}

TEST(Shapes, NoneTunnelsThroughAThinSheet) {
  Random random(4);
  for (const Shape& shape : every_shape()) {
    SCOPED_TRACE(shape.index());
    Scene scene = open_space(0.2, 0.5);
    scene.bodies = {fixed(shaped("wall", Mesh{.data = MeshData(sheet_mesh(2, 9)), .thickness = 0.002}, Vec3(0))),
                    moving(shaped("a", shape, {0.01, 0.31, 0.02}), {0, -20, 0})};
    scene.bodies[1].orientation = random.rotation();
    World world(scene, one_cpu);
    const double before = energy_of(world, Vec3(0));
    run(world, 0.1);
    EXPECT_GT(world.centre_of_mass(state_of(world, "a")).y, 0.005);
    EXPECT_LT(energy_of(world, Vec3(0)), before);
    if (std::holds_alternative<Sphere>(shape)) {
      EXPECT_NEAR(state_of(world, "a").velocity.y, 10, 0.05);
    }
  }
}

TEST(Shapes, AnyTwoKeepTheirMomentaAndGainNoEnergy) {
  Random random(5);
  const std::vector<Shape> shapes = every_shape();
  for (std::size_t i = 0; i < shapes.size() * shapes.size(); ++i) {
    SCOPED_TRACE(testing::Message() << i / shapes.size() << " and " << i % shapes.size());
    Scene scene = open_space(0.3, 0.6);
    for (const double side : {-1.0, 1.0}) {
      BodyDef body =
          moving(shaped(side < 0 ? "a" : "b", shapes[side < 0 ? i / shapes.size() : i % shapes.size()], Vec3(0)),
                 {-side, 0, 0}, random.vector(3));
      body.orientation = random.rotation();
      body.position = Vec3(0.05 * side, 0.002 * side, 0) - body.orientation * inspect(body.shape).centroid;
      scene.bodies.push_back(body);
    }
    World world(scene, one_cpu);
    const auto momenta = [&] {
      std::pair sums(Vec3(0), Vec3(0));
      for (const BodyState& state : world.states()) {
        sums.first += state.velocity * world.mass(state.id);
        sums.second += glm::cross(world.centre_of_mass(state), state.velocity) * world.mass(state.id) +
                       world.inertia_tensor(state) * state.angular_velocity;
      }
      return sums;
    };
    const auto [linear, angular] = momenta();
    const double energy = energy_of(world, Vec3(0));
    double deepest = 0;
    for (int frame = 0; frame < 8; ++frame) {
      world.step();
      deepest = std::max(deepest, world.statistics().max_penetration);
    }
    EXPECT_TRUE(near(momenta().first, linear, 1e-7));
    EXPECT_TRUE(near(momenta().second, angular, 1e-6));
    EXPECT_LT(energy_of(world, Vec3(0)), 0.999 * energy);
    EXPECT_LT(deepest, 3e-4);
  }
}

TEST(Shapes, AHeapOfAllKindsComesToRestWithoutOverlap) {
  Scene scene = medley(3);
  scene.world.spacing.reset();
  scene.bodies.clear();
  scene.fills.resize(1);
  scene.fills[0].count = 27;
  scene.fills[0].max.y = 0.5;
  World world(scene, one_cpu);
  double energy = energy_of(world, scene.world.gravity);
  for (int frame = 0; frame < 150; ++frame) {
    world.step();
    const double now = energy_of(world, scene.world.gravity);
    ASSERT_LT(now, energy * 1.002) << frame;
    energy = std::min(energy, now);
  }
  EXPECT_LT(world.statistics().max_penetration, 2e-4);
  EXPECT_LT(energy_of(world, Vec3(0)), 1e-4 * energy);
}

TEST(Shapes, AMeshIsPlacedByItsOwnOriginAndTurnsAboutItsCentre) {
  Scene scene = open_space();
  scene.bodies = {moving(shaped("a", mesh_of(box_mesh(block_size, {1, 0, 0})), {0, 2, 0}), Vec3(0), {0, pi, 0})};
  World world(scene, one_cpu);
  EXPECT_TRUE(near(state_of(world, "a").position, {0, 2, 0}, 1e-12));
  EXPECT_NEAR(world.mass(id_of(world, "a")), block_mass, 1e-8);
  run(world, 0.5);
  EXPECT_TRUE(near(state_of(world, "a").position, {1, 2, 1}, 1e-4));
  world.push(id_of(world, "a"), {0, 1, 0}, {1, 2, 0});
  world.step();
  EXPECT_TRUE(near(state_of(world, "a").angular_velocity, {0, pi, 0}, 1e-3));
}

TEST(Shapes, PerParticleShapeMatchingAgreesWithTheClosedForm) {
  for (const Shape& shape : every_shape()) {
    Scene scene = open_space();
    scene.bodies = {moving(shaped("a", shape, Vec3(0)), {1, 0, 0}, {3, 5, 7})};
    World closed(scene, one_cpu);
    scene.world.shape_matching = ShapeMatching::particles;
    World summed(scene, one_cpu);
    run(closed, 0.2);
    run(summed, 0.2);
    EXPECT_LT(glm::length(state_of(closed, "a").orientation - state_of(summed, "a").orientation), 1e-4)
        << shape.index();
  }
}

TEST(Shapes, CoarseModelsKeepTheMassAndChangeTheContact) {
  Scene scene = on_floor();
  scene.bodies = {box("three", {0, 0.02, 0}), box("one", {1, 0.06, 0})};
  scene.bodies[0].collider = Collider::three_spheres;
  scene.bodies[1].collider = Collider::bounding_sphere;
  World world(scene, one_cpu);
  run(world, 0.3);
  EXPECT_NEAR(state_of(world, "three").position.y, 0.0075, 1e-4);
  EXPECT_NEAR(state_of(world, "one").position.y, glm::length(block_size) / 2, 3e-4);
  EXPECT_FALSE(world.cast_ray({0.0125, 0.0075, 1}, {0, 0, -1}));  // between two of the spheres
  for (const char* name : {"three", "one"}) EXPECT_NEAR(world.mass(id_of(world, name)), block_mass, 1e-8);
}

}  // namespace
}  // namespace clatter::test
