// What stands by statics alone has to stand at the default tolerance, and what does not has to fall.
#include "tests/meshes.hpp"

namespace clatter::test {
namespace {

/// Block k from the top reaches 1 / 2k of a length beyond the next, at the most.
bool overhang_stands(int count, double share, ContactModel contacts) {
  Scene scene = on_floor();
  scene.world.contacts = contacts;
  scene.bodies = {fixed(box("table", {-0.1, 0.05, 0}, {0.2, 0.1, 0.1}))};
  double end = 0;
  for (int k = count; k > 0; --k) {
    end += share * block_size.x / (2 * k);
    scene.bodies.push_back(box("", {end - block_size.x / 2, 0.1 + (count - k + 0.5) * block_size.y, 0}));
  }
  World world(scene, one_cpu);
  const std::vector<BodyState> start = world.states();
  run(world, 1);
  return furthest(world, start) < 0.001;
}

TEST(Structures, AnOverhangReachesTheHarmonicSum) {
  for (const int count : {4, 8, 14}) {
    EXPECT_TRUE(overhang_stands(count, 0.97, ContactModel::automatic)) << count;
    EXPECT_FALSE(overhang_stands(count, 1.02, ContactModel::automatic)) << count;
  }
  // Particles may leave up to a third of a spacing at an edge unsupported, and their rounding takes more.
  EXPECT_TRUE(overhang_stands(10, 0.9, ContactModel::particles));
}

/// A semicircle of twelve stones, of radius 0.5 m to their middles.
bool arch_stands(double thickness_over_radius, int rings = 1) {
  constexpr int stones = 12;
  constexpr double radius = 0.5;
  Triangles stone = box_mesh(Vec3(1));
  for (Vec3& vertex : stone.vertices) {
    const double out = radius * (1 + vertex.y * thickness_over_radius);
    const double angle = vertex.x * pi / stones;
    vertex = {out * std::sin(angle), out * std::cos(angle), vertex.z * 0.1};
  }
  Scene scene = on_floor(0.8);
  const Mesh mesh = mesh_of(stone);
  for (int i = 0; i < rings * stones; ++i) {
    const int ring = i / stones;
    scene.bodies.push_back(
        turned(shaped("", mesh, {0, 0, 0.1 * ring}), {0, 0, 1}, (i % stones + 0.5) * 180 / stones - 90));
  }
  World world(scene, one_cpu);
  const std::vector<BodyState> start = world.states();
  run(world, 0.7);
  return furthest(world, start) < 0.01 * radius;
}

/// Milankovitch's least thickness is 0.1075 of the radius.
TEST(Structures, AnArchStandsIfItIsThickEnough) {
  EXPECT_TRUE(arch_stands(0.122));
  EXPECT_FALSE(arch_stands(0.095));
}

TEST(Structures, AVaultOfFlushRingsStandsAsOneRingDoes) { EXPECT_TRUE(arch_stands(0.122, 3)); }

TEST(Structures, ARoundTowerOfPlanksIsNoHeap) {
  Scene scene = on_floor(0.45);
  constexpr int planks = 6;
  constexpr Vec3 plank{0.117, 0.0078, 0.0234};
  for (int i = 0; i < 25 * planks; ++i) {
    const int level = i / planks;
    const double angle = 2 * pi * (i + level % 2 / 2.0) / planks;
    const Vec3 place(0.15 * std::sin(angle), plank.y * (level + 0.5), 0.15 * std::cos(angle));
    scene.bodies.push_back(turned(box("", place, plank), {0, 1, 0}, angle * 180 / pi));
  }
  World world(scene, one_cpu);
  const std::vector<BodyState> start = world.states();
  run(world, 0.3);
  EXPECT_LT(furthest(world, start), 0.016 * 0.015);  // a plank's size is a quarter of its radius
}

TEST(Structures, APegThatIsPressedOnARimStaysOnIt) {
  const Mesh hole = lathe({{0.00405, -0.01}, {0.02, -0.01}, {0.02, 0}, {0.00405, 0}, {0.00405, -0.01}});
  BodyDef peg = shaped("peg", Cylinder{0.004, 0.05}, {0.0007, 0.026, 0});
  peg.mass = 0.003;
  for (const double force : {2.0, 30.0}) {
    for (const bool servo : {true, false}) {
      Scene scene = open_space(0.3);
      scene.bodies = {fixed(shaped("hole", hole, Vec3(0))), peg};
      if (!servo) scene.bodies[1].position.y = 0.025;
      scene.events = {{0, "peg", Servo{.velocity = {0, -0.05, 0}, .max_force = {1e3, servo ? force : 0, 1e3}}}};
      if (!servo) scene.events.push_back({0.05, "peg", Force{{0, -force, 0}}});
      World world(scene, one_cpu);
      run(world, 0.2);
      EXPECT_NEAR(state_of(world, "peg").position.y, 0.025, 0.015 * 0.008) << force << " N, servo " << servo;
    }
  }
}

TEST(Tolerance, SetsHowFarATowerSinks) {
  for (const double tolerance : {0.001, 0.004, 0.06}) {
    Scene scene = tower_scene(12);
    scene.world.tolerance = tolerance;
    World world(scene, one_cpu);
    const std::vector<BodyState> start = world.states();
    run(world, 0.4);
    EXPECT_LT(furthest(world, start), 1.05 * tolerance * block_size.y);
    EXPECT_GT(furthest(world, start), 0.5 * tolerance * block_size.y);
    EXPECT_TRUE(is_calm(world));
  }
}

TEST(Tolerance, HoldsForAForceOnAColumnAndAServoOnARow) {
  constexpr double side = 0.05;
  for (const auto& [count, force] : {std::pair(3, 2000.0), {5, 8000.0}, {20, 100.0}}) {
    Scene scene = on_floor();
    for (int i = 0; i < count; ++i)
      scene.bodies.push_back(box(std::to_string(i), {0, side * (i + 0.5), 0}, Vec3(side)));
    scene.events = {{0.105, std::to_string(count - 1), Force{{0, -force, 0}}}};
    World world(scene, one_cpu);
    const std::vector<BodyState> start = world.states();
    run(world, 0.5);
    EXPECT_LT(furthest(world, start), 1.1 * 0.015 * side) << count << " cubes";
    EXPECT_TRUE(is_calm(world));
  }

  Scene scene = on_floor(0);
  scene.planes.push_back({.normal = {1, 0, 0}, .material = "m"});
  for (int i = 0; i < 20; ++i)
    scene.bodies.push_back(box(std::to_string(i), {side * (i + 0.5), side / 2, 0}, Vec3(side)));
  scene.events = {{0, "19", Servo{.velocity = {-0.02, 0, 0}, .max_force = {100, 0, 0}}}};
  World world(scene, one_cpu);
  run(world, 1);
  EXPECT_NEAR(state_of(world, "19").contact_force.x, 100, 1);
  EXPECT_NEAR(state_of(world, "19").position.x, 19.5 * side, 1.1 * 0.015 * side);
}

TEST(Tolerance, HoldsForAServoThatPressesProbes) {
  for (const Shape& shape : {Shape(Capsule{0.01, 0.03}), Shape(Cylinder{0.01, 0.03})}) {
    Scene scene = on_floor();
    scene.bodies = {turned(shaped("work", shape, {0, 0.01, 0}), {1, 0, 0}, 90),
                    box("press", {0, 0.035, 0}, {0.08, 0.02, 0.08})};
    scene.events = {{0, "press", Servo{.velocity = {0, -0.05, 0}, .max_force = {1e9, 300, 1e9}}}};
    World world(scene, one_cpu);
    run(world, 1);
    EXPECT_NEAR(state_of(world, "press").contact_force.y, 300, 3);
    EXPECT_NEAR(state_of(world, "press").position.y, 0.03, 1.1 * 0.015 * 0.02);
  }
}

TEST(Tolerance, ARunSaysWhenItCannotMeetIt) {
  Scene scene = on_floor();
  scene.world.tolerance = 1e-4;
  scene.bodies = {box("light", on_the_floor), box("heavy", on_the_floor * 3.0)};
  scene.bodies[1].mass = 200 * block_mass;
  World world(scene, one_cpu);
  run(world, 0.6);
  ASSERT_EQ(world.warnings().size(), 1);
  EXPECT_EQ(world.warnings()[0].kind, "too_soft");
  EXPECT_TRUE(mentions(world.warnings()[0].message, "world.tolerance of 0.0001"));
}

}  // namespace
}  // namespace clatter::test
