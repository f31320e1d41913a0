// The forces and torques that bodies report, against weight and against the change of momentum.
#include "tests/meshes.hpp"

namespace clatter::test {
namespace {

constexpr std::array every_model{ContactModel::automatic, ContactModel::particles, ContactModel::patches};

/// About the origin.
struct Load {
  Vec3 force{0}, torque{0};
};

Load load_on(const World& world, const std::vector<std::string>& names) {
  Load sum;
  for (const std::string& name : names) {
    const BodyState state = state_of(world, name);
    sum.force += state.contact_force;
    sum.torque += state.contact_torque + glm::cross(world.centre_of_mass(state), state.contact_force);
  }
  return sum;
}

Load weight_in(const World& world) {
  Load sum;
  const auto add = [&](double mass, const Vec3& centre) {
    sum.force.y -= mass * g;
    sum.torque += glm::cross(centre, Vec3(0, -mass * g, 0));
  };
  for (const BodyState& state : world.states()) {
    if (std::isfinite(world.mass(state.id))) add(world.mass(state.id), world.centre_of_mass(state));
  }
  for (const GrainsDef& group : world.grains()) {
    for (const Grain& grain : group.grains) add(mass_of(Sphere{grain.radius}), grain.position);
  }
  return sum;
}

Vec3 momentum_in(const World& world) { return world.totals(world.states()).momentum; }

void expect_carried(const World& world, const std::vector<std::string>& supports, double share = 0.005) {
  const Load load = load_on(world, supports);
  const Load weight = weight_in(world);
  EXPECT_TRUE(near(load.force, weight.force, share * glm::length(weight.force)));
  EXPECT_TRUE(near(load.torque, weight.torque, share * glm::length(weight.torque)));
}

TEST(Loads, AFloorCarriesEveryShapeAwakeAndAsleep) {
  for (const Shape& shape : every_shape()) {
    for (const bool on_plane : {true, false}) {
      Scene scene = on_floor();
      scene.world.sleep = on_plane;
      scene.materials[0].rolling_friction = 0.05;
      scene.planes = {{.name = "floor", .point = {0.3, 0, 0}, .material = "m"}};
      scene.bodies = {shaped("a", shape, {0.1, 0.001 - bounds_of(shape)[0].y, -0.05})};
      if (!on_plane) {
        scene.planes.clear();
        scene.bodies.push_back(fixed(turned(box("floor", {0, -0.05, 0.02}, {0.6, 0.1, 0.6}), {0, 1, 0}, 20)));
      }
      World world(scene, one_cpu);
      run(world, 2);
      SCOPED_TRACE(testing::Message() << shape.index() << on_plane);
      expect_carried(world, {"floor"});
    }
  }
}

TEST(Loads, TowersFarApartAddUpWhileOneSleepsAndOneIsPressedAndAfterACheckpoint) {
  for (const ContactModel model : every_model) {
    Scene scene = tower_scene(3);
    scene.world.sleep = true;
    scene.world.contacts = model;
    scene.planes[0].name = "floor";
    scene.towers.push_back(scene.towers[0]);
    scene.towers[1].position = {5, 0, 1};
    World world(scene, one_cpu);
    run(world, 1.5);
    ASSERT_TRUE(state_of(world, "block-0-0").asleep);
    expect_carried(world, {"floor"});
    expect_carried(reopened(world), {"floor"});

    world.push(id_of(world, "block2-2-1"), {0, -1, 0}, state_of(world, "block2-2-1").position, 10);
    run(world, 0.5);
    EXPECT_TRUE(state_of(world, "block-0-0").asleep);
    EXPECT_NEAR(state_of(world, "floor").contact_force.y, -18 * block_mass * g - 1, 0.02);
    for (const BodyState& state : world.states()) world.remove(state.id);
    world.step();
    EXPECT_EQ(state_of(world, "floor").contact_force, Vec3(0));
  }
}

TEST(Loads, TwoSupportsShareABeamByTheLeverRule) {
  for (const ContactModel model : every_model) {
    Scene scene = on_floor();
    scene.world.contacts = model;
    scene.bodies = {box("beam", {0.05, 0.05, 0}, {0.4, 0.02, 0.05}),
                    fixed(box("left", {-0.1, 0.02, 0}, {0.01, 0.04, 0.1})),
                    fixed(box("right", {0.1, 0.02, 0}, {0.01, 0.04, 0.1}))};
    World world(scene, one_cpu);
    run(world, 1);
    expect_carried(world, {"left", "right"});
    EXPECT_NEAR(state_of(world, "right").contact_force.y / weight_in(world).force.y, 0.75, 0.02);
  }
}

TEST(Loads, ABinCarriesItsGrainsAndABodyOnThem) {
  Scene scene = open_space();
  scene.world.gravity = {0, -g, 0};
  scene.materials[0].rolling_friction = 0.1;
  scene.bodies = {fixed(shaped("cup", cup(0.025, 0.1, 0.002), {0.1, 0, 0})),
                  box("lid", {0.1, 0.08, 0}, {0.02, 0.01, 0.02})};
  scene.fills = {{.count = 150,
                  .min = {0.084, 0.003, -0.016},
                  .max = {0.116, 0.07, 0.016},
                  .kinds = {ball("", Vec3(0), 0.0025)},
                  .grains = true}};
  World world(scene, one_cpu);
  run(world, 1);
  expect_carried(world, {"cup"});
}

// Gravity, the walls and a paddle are all that acts. A step's velocities have half a substep more of its last forces in
// them, so the books balance but for that, which does not grow.
TEST(Loads, AddUpToTheChangeOfMomentumThroughImpacts) {
  for (int seed = 0; seed < 9; ++seed) {
    Scene scene = seed < 6 ? jumble(seed, 12, 0.7) : medley(seed);
    scene.world.contacts = every_model.at(seed % 3);
    scene.world.sleep = false;
    scene.bodies.push_back(box("paddle", {0, 0.3, 0}, {0.05, 0.01, 0.05}));
    scene.bodies.back().is_kinematic = true;
    scene.bodies.back().path = Path{{{0.3, Vec3(0, 0.09, 0), {}}}};
    std::vector<std::string> supports{"paddle"};
    scene = expanded(scene);
    for (PlaneDef& plane : scene.planes) supports.push_back(plane.name = "wall" + std::to_string(supports.size()));
    World world(scene, one_cpu);
    const Vec3 pull = weight_in(world).force * step_seconds;
    Vec3 expected = momentum_in(world);
    for (int step = 0; step < 60; ++step) {
      world.step();
      const Vec3 given = load_on(world, supports).force * step_seconds;
      expected += pull - given;
      Vec3 all = given;
      for (const BodyState& state : world.states())
        all += world.name(state.id) == "paddle" ? Vec3(0) : state.contact_force * step_seconds;
      ASSERT_TRUE(seed >= 6 || near(all, Vec3(0), -1e-5 * pull.y)) << seed << ' ' << step;
      ASSERT_TRUE(near(momentum_in(world), expected, -0.05 * pull.y)) << seed << ' ' << step;
    }
  }
}

TEST(Loads, AGlancingBounceIsInTheMeansOfBothSides) {
  Scene scene = open_space(0.3, 0.8);
  scene.planes = {{.name = "floor", .material = "m"}};
  scene.bodies = {moving(ball("a", {0.2, 0.04, 0}), {1, -2, 0})};
  World world(scene, one_cpu);
  world.step();
  const BodyState state = state_of(world, "a");
  const Vec3 impulse = mass_of(Sphere{0.02}) * (state.velocity - Vec3(1, -2, 0));
  EXPECT_NEAR(state.velocity.y, 1.6, 1e-3);
  EXPECT_TRUE(near(state.contact_force * step_seconds, impulse, 1e-5));
  EXPECT_TRUE(near(state.contact_torque * step_seconds, angular_momentum(state, Sphere{0.02}), 1e-7));
  EXPECT_TRUE(near(state_of(world, "floor").contact_force * step_seconds, -impulse, 1e-5));
  EXPECT_TRUE(
      near(state_of(world, "floor").contact_torque * step_seconds, glm::cross(Vec3(0.21, 0, 0), -impulse), 5e-5));
  world.step();
  EXPECT_EQ(state_of(world, "floor").contact_force, Vec3(0));
}

}  // namespace
}  // namespace clatter::test
