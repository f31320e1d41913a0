// Every back end against the CPU, bit for bit.
#include <algorithm>
#include <set>

#include "tests/meshes.hpp"
#include "world/engine.hpp"

namespace clatter::test {
namespace {

testing::AssertionResult agree(World& one, World& other, int frames, bool every_stage) {
  for (int i = 0; i < frames; ++i) {
    if (const auto divergence = step_together(one, other, every_stage)) {
      return testing::AssertionFailure() << "frame " << divergence->frame << ", stage " << divergence->stage
                                         << ", body " << divergence->body;
    }
  }
  return testing::AssertionResult(one.hash() == other.hash());
}

/// A little of everything that has a branch of its own in the kernels.
Scene oddments() {
  Scene scene = jumble(2, 11, 0.6);
  scene.world.sleep = true;
  scene.materials[0].rolling_friction = 0.02;
  scene.bodies.push_back(fixed(turned(box("ridge", Vec3(0), {0.02, 0.02, 0.2}), {0, 0, 1}, 45)));
  scene.events = {{0.02, "b0", Pull{{0.3, 0, 0}, 0.1, 0.5}},
                  {0.051, "b1", Force{{0, 0.2, 0}, 0.05}},
                  {0.123, "b3", Remove{}},
                  {0.03, "b2", Torque{{0, 1e-4, 0}, 0.1}},
                  {0.04, "b5", Servo{{0.1, 0, 0}, {0, 2, 0}, {1, 0, 0.1}, {0, 1, 0}}}};
  BodyDef paddle = box("paddle", {-0.05, 0.05, 0}, {0.01, 0.1, 0.2});
  paddle.is_kinematic = true;
  paddle.path =
      Path{{{0.1, Vec3(0.05, 0.05, 0), Quat(1, 0, 0.3, 0)}, {0.2, paddle.position, paddle.orientation}}, true, true};
  paddle.ignores = {"shy"};
  scene.bodies[6].group = "shy";
  scene.bodies.push_back(paddle);
  return scene;
}

class Parity : public OnBackend {
 protected:
  static testing::AssertionResult holds(const Scene& scene, int frames, bool every_stage = false) {
    World cpu(scene, one_cpu);
    World other(scene, {GetParam()});
    return agree(cpu, other, frames, every_stage);
  }
};

TEST_P(Parity, StageByStage) {
  World cpu(oddments(), one_cpu);
  World other(oddments(), {GetParam()});
  for (World* world : {&cpu, &other})
    world->push(id_of(*world, "b4"), {0.1, 0, 0}, state_of(*world, "b4").position + 0.01, 0.1);
  EXPECT_TRUE(agree(cpu, other, 15, true));
}

TEST_P(Parity, StageByStageWithParticleShapeMatching) {
  Scene scene = oddments();
  scene.world.shape_matching = ShapeMatching::particles;
  scene.world.spacing = 0.012;
  EXPECT_TRUE(holds(scene, 8, true));
}

TEST_P(Parity, WithEveryShapeAndGrainsAndASoftBody) {
  Scene scene = medley(1);
  scene.events = {{0.03, "jelly", Pull{{0.1, 0, 0}}}, {0.15, "jelly", Remove{}}};
  World cpu(scene, one_cpu);
  World other(scene, {GetParam()});
  engine_of(cpu).storage.reserve_pool(1000);  // so that only one of them starts collision steps again
  engine_of(cpu).storage.reserve_grain_lists(10'000, 10'000, 10'000);
  engine_of(cpu).storage.reserve_probes(1000);
  EXPECT_TRUE(agree(cpu, other, 6, true));
  World restored(tower_scene(2), {GetParam()});
  restored.restore(cpu.snapshot());
  EXPECT_TRUE(agree(cpu, restored, 6, false));
}

TEST_P(Parity, StageByStageOnParticles) {
  Scene scene = oddments();
  scene.world.contacts = ContactModel::particles;
  scene.towers = {{.levels = 2, .position = {0.07, 0, 0}, .material = "m"}};
  scene.planes.resize(1);
  World cpu(scene, one_cpu);
  World other(scene, {GetParam()});
  engine_of(cpu).storage.reserve_tiles(10'000);  // so that only one of them starts collision steps again
  EXPECT_TRUE(agree(cpu, other, 10, true));
  EXPECT_TRUE(agree(cpu, other, 10, false));
  EXPECT_GT(other.statistics().contact_particles, 100);
}

TEST_P(Parity, OnParticlesOutOfAnOverlapAndOnARail) {
  Scene scene = on_floor();
  scene.world.contacts = ContactModel::particles;
  scene.world.spacing = 0.0125;
  scene.bodies = {box("under", {0, 0.0075, 0}), turned(box("sunken", {0, 0.0213, 0}), {0, 1, 0}, 90),
                  fixed(box("rail", {0.2, 0.005, 0}, {0.004, 0.01, 0.2})), box("cube", {0.2, 0.0225, 0}, Vec3(0.025))};
  EXPECT_TRUE(holds(scene, 5, true));
}

TEST_P(Parity, OnParticlesWithMeshesAndGrains) {
  Scene scene = medley(1);
  scene.world.contacts = ContactModel::particles;
  scene.bodies.push_back(shaped("cup", cup(0.02, 0.03, 0.002), {0, 0.5, 0}));
  scene.bodies.push_back(moving(turned(box("die", {0.003, 0.52, 0}, Vec3(0.015)), {1, 2, 3}, 40), {0, -0.3, 0}));
  EXPECT_TRUE(holds(scene, 6, true));
}

TEST_P(Parity, WithSampledFieldsAndAListThatIsTooLongToNote) {
  Scene scene = on_floor();
  scene.world.spacing = 0.001;
  const Shape fine = gear(0.001, 40, 0.005);
  scene.bodies = {shaped("plate", mesh_of(box_mesh({0.045, 0.01, 0.045})), {0.2, 0.005, 0}),
                  shaped("under", fine, {0, 0.003, 0}),
                  moving(turned(shaped("over", fine, {0.004, 0.035, 0}), {1, 0, 2}, 70), {0, -0.6, 0}, {5, 0, 0})};
  World cpu(scene, one_cpu);
  World other(scene, {GetParam()});
  EXPECT_TRUE(agree(cpu, other, 2, false));
  EXPECT_GT(other.statistics().contact_particles, 2048);
  EXPECT_GT(state_of(other, "over").velocity.y, -0.6);  // they have met
}

TEST_P(Parity, ThroughTheBreakTheCradleAndTheToss) {
  for (const char* name : {"billiards", "cradle", "toss"}) EXPECT_TRUE(holds(load_scene(name), 30)) << name;
}

TEST_P(Parity, WithEachIntegratorAndDamping) {
  for (const Integrator integrator : {Integrator::verlet, Integrator::euler, Integrator::midpoint, Integrator::rk4}) {
    Scene scene = oddments();
    scene.world.integrator = integrator;
    scene.bodies[2].linear_damping = scene.bodies[5].angular_damping = 3;
    scene.pockets = {{.position = scene.bodies[4].position - Vec3(0, 0.02, 0), .radius = 0.015}};
    EXPECT_TRUE(holds(scene, 8));
  }
}

TEST_P(Parity, AtTheStartOfEveryBuiltInScene) {
  for (const std::string& name : built_in_scenes()) EXPECT_TRUE(holds(load_scene(name), 1)) << name;
}

TEST_P(Parity, ThroughAPull) {
  EXPECT_TRUE(holds(load_scene("jenga-pull", {"tower.0.levels=9", "event.0.time=0.05"}), 30));
}

TEST_P(Parity, ThroughACollapse) {
  EXPECT_TRUE(holds(load_scene("jenga-collapse", {"event.0.time=0", "event.1.time=0"}), 50));
}

TEST_P(Parity, IntoSleepAndOutOfIt) {
  Scene scene = tower_scene(3);
  scene.world.sleep = true;
  scene.events = {{1.01, "block-0-0", Remove{}}};
  World cpu(scene, one_cpu);
  World other(scene, {GetParam()});
  EXPECT_TRUE(agree(cpu, other, 60, false));
  EXPECT_EQ(other.statistics().asleep, 9);
  EXPECT_TRUE(agree(cpu, other, 3, true));
  EXPECT_EQ(other.statistics().asleep, 0);
}

TEST_P(Parity, InAWorldOfManyBlocksOfThreads) {
  Scene scene = jumble(3, 1100);
  scene.world.substeps = 16;
  EXPECT_TRUE(holds(scene, 4));
}

TEST_P(Parity, InSamplesAndRays) {
  World cpu(oddments(), one_cpu);
  World other(oddments(), {GetParam()});
  const std::vector<double> shares{0.001, 0.002, 0.4, 0.999};
  for (int frame = 0; frame < 10; ++frame) {
    const auto same = [](const BodyState& a, const BodyState& b) {
      return a.position == b.position && a.orientation == b.orientation && a.angular_velocity == b.angular_velocity &&
             a.contact_force == b.contact_force;
    };
    const auto ours = cpu.step(shares);
    const auto theirs = other.step(shares);
    for (std::size_t i = 0; i < shares.size(); ++i) EXPECT_TRUE(std::ranges::equal(ours[i], theirs[i], same));
    const auto cast = [](const World& world) {
      return world.cast_ray({0.03, 1, 0.04}, {0.01, -1, 0}).value_or(RayHit{});
    };
    EXPECT_GT(cast(cpu).distance, 0);
    EXPECT_EQ(cast(cpu).point, cast(other).point);
  }
}

TEST_P(Parity, ASnapshotMovesBetweenBackEnds) {
  World cpu(oddments(), one_cpu);
  run(cpu, 0.1);
  World other(tower_scene(2), {GetParam()});
  other.step();
  other.restore(cpu.snapshot());
  EXPECT_TRUE(agree(cpu, other, 6, false));
}

/// One world starts with the least room there is and has to grow in mid-frame; the other never does.
TEST_P(Parity, ResultsDoNotDependOnCapacity) {
  for (unsigned seed = 1; seed <= 4; ++seed) {
    World tight(jumble(seed, 24), {GetParam()});
    World roomy(jumble(seed, 24), one_cpu);
    engine_of(roomy).storage.reserve_pairs(1000);
    std::set<int> capacities;
    for (int frame = 0; frame < 12; ++frame) {
      capacities.insert(engine_of(tight).storage.state.group.pair_capacity);
      ASSERT_TRUE(agree(tight, roomy, 1, seed == 1)) << "seed " << seed;
    }
    EXPECT_GE(capacities.size(), 3);
    EXPECT_EQ(engine_of(roomy).storage.state.group.pair_capacity, 1000);
  }
}

INSTANTIATE_TEST_SUITE_P(Backends, Parity, testing::Values(Backend::baseline, Backend::emulated, Backend::cuda),
                         backend_name);

TEST(Threads, ChangeNoBit) {
  Scene scene = jumble(5, 2200);
  scene.world.substeps = 16;
  World one(scene, one_cpu);
  World several(scene, {Backend::cpu, 4});
  EXPECT_TRUE(agree(one, several, 7, false));
  EXPECT_GT(several.statistics().patches, 1024) << "too few to be split";
}

/// With real threads in every phase, ThreadSanitizer sees any race that a GPU could have.
TEST(Threads, InTheEmulatedBackEndChangeNoBit) {
  Scene colliding = oddments();
  colliding.world.substeps = 16;
  Scene resting = tower_scene(2);
  resting.world = {.spacing = 0.02, .substeps = 16, .shape_matching = ShapeMatching::particles};
  resting.events = {{0.8, "block-0-0", Remove{}}};
  Scene on_particles = colliding;
  on_particles.world.contacts = ContactModel::particles;
  for (const auto& [scene, frames] : {std::pair(colliding, 14), {resting, 50}, {on_particles, 10}}) {
    World one(scene, one_cpu);
    World several(scene, {Backend::emulated, 2});
    EXPECT_TRUE(agree(one, several, frames, false));
  }
}

TEST(Divergence, NamesTheFrameTheStageAndTheBody) {
  Scene scene = tower_scene(3);
  World one(scene, one_cpu);
  scene.events = {{2.0 / 60, "block-1-2", Force{{1e-4, 0, 0}}}};
  World other(scene, one_cpu);
  EXPECT_TRUE(agree(one, other, 2, false));
  const Divergence divergence = step_together(one, other).value_or(Divergence{});
  EXPECT_EQ(divergence.frame, 3);
  EXPECT_EQ(divergence.stage, "patches");  // which hands the force to the substep loop
  EXPECT_EQ(divergence.body, "block-1-2");
}

}  // namespace
}  // namespace clatter::test
