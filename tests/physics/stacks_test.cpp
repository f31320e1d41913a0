// Towers and heaps: standing, giving up a block, falling and sleeping.
#include "tests/support.hpp"

namespace clatter::test {
namespace {

TEST(Tower, StandsAndDoesNotCreep) {
  for (const Vec3& place : {Vec3(0), Vec3(1e5, 0, -1e5)}) {
    Scene scene = tower_scene();
    scene.towers[0].position = place;
    World world(scene, one_cpu);
    const std::vector<BodyState> start = world.states();
    run(world, 1);
    const std::vector<BodyState> settled = world.states();
    run(world, 1);
    EXPECT_LT(furthest(world, start), 0.00025);
    EXPECT_LT(furthest(world, settled), 1e-6);
    EXPECT_TRUE(near(state_of(world, "block-17-1").contact_force, {0, block_mass * g, 0}, 1e-4));
  }
}

TEST(Tower, SagsTheSameShareAtAnyHeightAndScale) {
  for (const auto& [levels, scale] : {std::pair(4, 1.0), {30, 1.0}, {12, 20.0}, {6, 0.1}}) {
    Scene scene = tower_scene(levels);
    scene.towers[0].block *= scale;
    World world(scene, one_cpu);
    const std::vector<BodyState> start = world.states();
    run(world, 0.25 * std::sqrt(scale) + 0.05);
    EXPECT_LT(furthest(world, start), 0.016 * block_size.y * scale) << levels << " levels at scale " << scale;
  }
}

TEST(Tower, FloorCarriesItsWeight) {
  World world(tower_scene(6), one_cpu);
  run(world, 0.5);
  Vec3 total(0);
  for (const Contact& contact : world.contacts()) {
    if (contact.second != id_of(world, "floor")) continue;
    total += contact.force;
    EXPECT_NEAR(contact.point.y, 0, 1e-4);
    EXPECT_TRUE(near(contact.normal, {0, 1, 0}, 1e-9));
  }
  EXPECT_TRUE(near(total, {0, 18 * block_mass * g, 0}, 1e-3));
}

/// The block slides against a third of the load on each of its two faces.
void expect_clean_pull(int level, int slot, double friction) {
  SCOPED_TRACE(testing::Message() << "level " << level << ", slot " << slot << ", friction " << friction);
  World world(tower_scene(18, friction), one_cpu);
  run(world, 0.3);
  const std::vector<BodyState> before = world.states();
  const BodyId block = id_of(world, "block-" + std::to_string(level) + "-" + std::to_string(slot));
  const Vec3 direction = level % 2 == 0 ? Vec3(1, 0, 0) : Vec3(0, 0, 1);
  world.drive(block, {direction * 0.05});
  run(world, 0.05);
  double force = 0;
  for (int i = 0; i < 12; ++i) {
    world.step();
    force -= glm::dot(world.state(block).contact_force, direction) / 12;
  }
  EXPECT_NEAR(force / (friction * block_mass * g * (2 * (17 - level) + 1)), 1, 0.06);
  run(world, 1.4);
  world.remove(block);
  run(world, 0.6);
  // A side block turns the tower above it, against friction at the lever of even pressure.
  EXPECT_LT(furthest(world, before), slot == 1 ? 0.0005 : 0.003);
}

TEST(Tower, GivesUpACentreBlock) { expect_clean_pull(3, 1, 0.4); }
TEST(Tower, GivesUpASideBlock) { expect_clean_pull(8, 0, 0.4); }
TEST(Tower, DoesNotSquealAndWalkAtHighFriction) { expect_clean_pull(6, 1, 0.6); }

/// Runs until `seconds`, and checks that no energy appears and that it ends as a still heap of true shapes.
void expect_settling(World& world, const std::function<Shape(std::size_t)>& shape_of, double seconds) {
  const auto energy = [&] {
    double total = 0;
    const std::vector<BodyState> states = world.states();
    for (std::size_t i = 0; i < states.size(); ++i)
      total += kinetic_energy(states[i], shape_of(i)) + mass_of(shape_of(i)) * g * states[i].position.y;
    return total;
  };
  const double start = energy();
  double least = start;
  while (world.time() < seconds) {
    world.step();
    const double now = energy();
    ASSERT_LT(now - least, 0.01 * start) << "at " << world.time() << " s";  // the springs' own energy is not counted
    least = std::min(least, now);
  }
  const std::vector<BodyState> end = world.states();
  for (std::size_t i = 0; i < end.size(); ++i) {
    if (std::holds_alternative<Box>(shape_of(i))) {
      EXPECT_LT(glm::length(end[i].velocity), 0.001);
    }
    for (std::size_t j = 0; j < i; ++j) EXPECT_LT(overlap(end[i], shape_of(i), end[j], shape_of(j)), 0.0003);
  }
}

TEST(Tower, CollapsesIntoAStillHeap) {
  World world(tower_scene(), one_cpu);
  world.remove(id_of(world, "block-3-0"));
  world.remove(id_of(world, "block-3-1"));
  expect_settling(world, [](std::size_t) { return Box{block_size}; }, 3);
  for (const BodyState& state : world.states()) EXPECT_LT(state.position.y, 0.12);
}

TEST(Heap, OfRandomShapesSettles) {
  for (unsigned seed = 1; seed <= 3; ++seed) {
    SCOPED_TRACE(seed);
    Scene scene = jumble(seed, 12);
    scene.materials[0].rolling_friction = 0.05;
    World world(scene, one_cpu);
    expect_settling(world, [&](std::size_t i) { return scene.bodies[i].shape; }, 2.5);
  }
}

TEST(Stack, LightBodyCarriesAHeavyOne) {
  Scene scene = on_floor();
  scene.bodies = {box("light", {0, 0.025, 0}, Vec3(0.05)), box("heavy", {0.005, 0.075, 0}, Vec3(0.05))};
  scene.bodies[0].mass = 0.1;
  scene.bodies[1].mass = 100;
  World world(scene, one_cpu);
  const std::vector<BodyState> start = world.states();
  run(world, 1);
  EXPECT_LT(furthest(world, start), 0.0005);
  EXPECT_NEAR(state_of(world, "heavy").contact_force.y / (100 * g), 1, 0.001);
  EXPECT_FALSE(world.statistics().too_soft);
}

TEST(Stack, SaysWhenNoNumberOfSubstepsIsEnough) {
  Scene scene = on_floor();
  scene.bodies = {box("light", {0, 0.025, 0}, Vec3(0.05)), box("heavy", {0, 0.075, 0}, Vec3(0.05))};
  scene.bodies[1].mass = 2e4;
  World world(scene, one_cpu);
  run(world, 0.6);
  EXPECT_TRUE(world.statistics().too_soft);
}

TEST(Stack, OverhangHoldsUntilTheCentrePassesTheEdge) {
  for (const double overhang : {-0.0005, 0.0005}) {
    Scene scene = on_floor();
    scene.bodies = {fixed(box("table", {-0.1, 0.1, 0}, Vec3(0.2))), box("a", {overhang, 0.2075, 0})};
    World world(scene, one_cpu);
    run(world, 1.5);
    EXPECT_EQ(state_of(world, "a").position.y > 0.207, overhang < 0);
  }
}

TEST(Stack, SheetsThinnerThanTheSpacingCollide) {
  Scene scene = on_floor();
  scene.world.spacing = 0.01;
  for (int i = 0; i < 4; ++i)
    scene.bodies.push_back(
        turned(box("s" + std::to_string(i), {0, 0.01 * (i + 1), 0}, {0.08, 0.0002, 0.06}), {0, 1, 0}, 25 * i));
  World world(scene, one_cpu);
  run(world, 1);
  for (int i = 0; i < 4; ++i) EXPECT_NEAR(world.states()[i].position.y, 0.0002 * (i + 0.5), 1e-4);
}

TEST(Stack, OverlapAtTheStartIsWorkedOffGently) {
  Scene scene = open_space();
  scene.bodies = {box("a", Vec3(0)), box("b", {0.01, 0.01, 0.002}), ball("c", {1, 0, 0}), ball("d", {1, 0, 0})};
  World world(scene, one_cpu);
  for (int i = 0; i < 150; ++i) {
    world.step();
    for (const BodyState& state : world.states()) ASSERT_LT(glm::length(state.velocity), 0.05);
  }
  EXPECT_LT(world.statistics().max_penetration, 1e-5);
}

World sleeping_tower() {
  Scene scene = tower_scene();
  scene.world.sleep = true;
  World world(scene, one_cpu);
  run(world, 2);
  return world;
}

TEST(Sleep, AStillTowerSleepsAndIsStillCarried) {
  const World world = sleeping_tower();
  EXPECT_EQ(world.statistics().asleep, 54);
  EXPECT_TRUE(near(state_of(world, "block-9-0").contact_force, {0, block_mass * g, 0}, 1e-6));
}

TEST(Sleep, WakingInMidFrameDoesNotKickTheTower) {
  World world = sleeping_tower();
  const std::vector<BodyState> before = world.states();
  world.add(EventDef{world.time() + 0.003, "block-17-0", Force{{1e-6, 0, 0}, 0.01}});
  for (int i = 0; i < 10; ++i) {
    world.step();
    EXPECT_LT(furthest(world, before), 1e-6);
  }
  EXPECT_EQ(world.statistics().asleep, 0);
}

TEST(Sleep, EndsOnATouch) {
  World world = sleeping_tower();
  world.add(moving(ball("shot", {0, 0.2625, -0.2}, 0.007), {0, 0, 20}));
  const std::vector<BodyState> before = world.states();
  run(world, 0.05);
  EXPECT_GT(furthest(world, before), 0.005);
}

TEST(Sleep, EndsWhenASupportGoes) {
  World world = sleeping_tower();
  const auto mean_height = [&] {
    double total = 0;
    for (const BodyState& state : world.states()) total += state.position.y;
    return total / 54;
  };
  const double height = mean_height();
  world.remove(id_of(world, "floor"));
  run(world, 0.2);
  EXPECT_NEAR(height - mean_height(), g * 0.2 * 0.2 / 2, 1e-4);
}

TEST(Sleep, NeverStopsASlowDrifter) {
  Scene scene = open_space();
  scene.world.sleep = true;
  scene.bodies = {moving(box("a", Vec3(0)), {1e-5, 0, 0})};
  World world(scene, one_cpu);
  run(world, 3);
  EXPECT_NEAR(state_of(world, "a").position.x, 3e-5, 1e-9);
}

}  // namespace
}  // namespace clatter::test
