// A run says so when it has gone wrong.
#include "tests/meshes.hpp"

namespace clatter::test {
namespace {

Warning warning_of(const World& world, const std::string& kind) {
  const std::vector<Warning> all = world.warnings();
  EXPECT_EQ(std::ranges::count(all, kind, &Warning::kind), 1) << kind;
  const auto found = std::ranges::find(all, kind, &Warning::kind);
  return found != all.end() ? *found : Warning{};
}

TEST(Warnings, NameBodiesThatStartInEachOther) {
  Scene scene = open_space();
  scene.bodies = {ball("a", Vec3(0)), ball("b", {0.02, 0, 0})};
  World world(scene, one_cpu);
  run(world, 0.2);
  const Warning warning = warning_of(world, "overlap");
  EXPECT_LE(warning.time, step_seconds);
  EXPECT_EQ(warning.bodies, (std::vector<std::string>{"a", "b"}));
  EXPECT_TRUE(mentions(warning.message, "place them apart"));
  EXPECT_EQ(world.statistics().warnings.at(0).message, warning.message);
}

TEST(Warnings, NameALidThatCrushesGrains) {
  for (const double mass : {1e-4, 20.0}) {
    Scene scene = on_floor();
    scene.grains = {{.material = "m"}};
    for (const double x : {-0.01, 0.01}) {
      for (const double z : {-0.01, 0.01})
        scene.grains[0].grains.push_back({.position = {x, 0.003, z}, .radius = 0.003});
    }
    scene.bodies = {box("lid", {0, 0.016, 0}, {0.04, 0.02, 0.04})};
    scene.bodies[0].mass = mass;
    World world(scene, one_cpu);
    run(world, 0.2);
    if (mass < 1) {
      EXPECT_TRUE(is_calm(world));
    } else {
      EXPECT_EQ(warning_of(world, "overlap").bodies, std::vector<std::string>{"lid"});
    }
  }
}

TEST(Warnings, NameWhatAPressDrivesThroughAWall) {
  Scene scene = open_space();
  scene.bodies = {fixed(box("wall", Vec3(0), {0.001, 0.2, 0.2})), box("a", {-0.003, 0, 0}, Vec3(0.004)),
                  moving(box("press", {-0.06, 0, 0}, Vec3(0.1)), {1, 0, 0})};
  scene.bodies[2].is_kinematic = true;
  World world(scene, one_cpu);
  run(world, 0.05);
  const Warning warning = warning_of(world, "overlap");
  EXPECT_EQ(std::ranges::count(warning.bodies, "a"), 1);
  EXPECT_TRUE(mentions(warning.message, "world.substeps"));
}

TEST(Warnings, NameABodyThatIsKnockedFromRestThroughAWallWithinOneStep) {
  for (const double speed : {1, 3, 30}) {
    Scene scene = open_space();
    if (speed < 10) scene.world.substeps = 1;
    scene.bodies = {fixed(box("wall", Vec3(0), {0.001, 2, 2})), box("a", {-0.0035, 0, 0}, Vec3(0.004)),
                    moving(box("press", {-0.06, 0, 0}, Vec3(0.1)), {speed, 0, 0})};
    scene.bodies[2].is_kinematic = true;
    World world(scene, one_cpu);
    run(world, 0.05);
    EXPECT_EQ(std::ranges::count(warning_of(world, "crossing").bodies, "a"), 1) << speed;
  }
}

TEST(Warnings, NameEnergyThatAnIntegratorAdds) {
  Scene scene = open_space();
  scene.world.integrator = Integrator::euler;
  scene.world.substeps = 1;
  scene.bodies = {moving(box("a", Vec3(0)), Vec3(0), {5, 30, 1})};
  World world(scene, one_cpu);
  run(world, 2);
  const Warning warning = warning_of(world, "energy");
  EXPECT_EQ(warning.bodies, std::vector<std::string>{"a"});
  EXPECT_TRUE(mentions(warning.message, "world.integrator"));
}

TEST(Warnings, LeaveWorkThatIsDoneOnPurposeAlone) {
  Scene scene = on_floor();
  scene.bodies = {box("a", on_the_floor)};
  scene.events = {{.time = 0.1, .body = "a", .action = Force{{0, 1, 0}, 0.2}}};
  World world(scene, one_cpu);
  run(world, 0.5);
  world.add(ball("b", {1, 5, 0}));
  run(world, 0.5);
  EXPECT_TRUE(is_calm(world));
}

TEST(Warnings, NameAWallThatIsTooThinForItsSpacing) {
  Scene scene = on_floor();
  scene.world.spacing = 0.01;
  scene.bodies = {box("skin", {0, 0.01, 0}, {0.04, 0.001, 0.04})};
  scene.bodies[0].stiffness = 0.5;
  EXPECT_TRUE(mentions(warning_of(World(scene, one_cpu), "thin_wall").message, "set world.spacing to 0.001"));
}

}  // namespace
}  // namespace clatter::test
