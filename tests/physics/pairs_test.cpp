// What physics promises, on seeded random scenes over every pair of shapes.
#include "tests/meshes.hpp"

namespace clatter::test {
namespace {

/// Every kind, and the thin and sharp ones that are hardest to keep apart.
std::vector<Shape> hard_shapes() {
  std::vector<Shape> shapes = every_shape();
  shapes.insert(shapes.end(), {Cylinder{0.02, 0.001}, Cylinder{0.001, 0.04}, Capsule{0.001, 0.04}, Torus{0.02, 0.001},
                               Box{{0.04, 0.001, 0.03}}});
  return shapes;
}

template <class Trial>
void for_every_pair(const Trial& trial) {
  const std::vector<Shape> shapes = hard_shapes();
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    for (std::size_t k = 0; k <= i; ++k) {
      SCOPED_TRACE(testing::Message() << "shapes " << i << " and " << k);
      Random random(static_cast<unsigned>(100 * i + k));
      trial(shapes[i], shapes[k], random);
    }
  }
}

/// With its centre of mass at `centre`.
BodyDef thrown(const std::string& name, const Shape& shape, const Vec3& centre, const Vec3& velocity, Random& random) {
  BodyDef body = moving(shaped(name, shape, centre), velocity, random.vector(10));
  body.orientation = random.rotation();
  body.position -= body.orientation * inspect(shape).centroid;
  return body;
}

double total_energy(const Totals& totals) { return totals.translational + totals.rotational + totals.potential; }

TEST(EveryPair, MeetsInSpaceKeepingItsMomentaAndGainingNoEnergy) {
  for_every_pair([](const Shape& one, const Shape& other, Random& random) {
    const double speed = std::exp(random.between(std::log(0.5), std::log(20.0)));
    Scene scene = open_space(random.between(0, 1), random.between(0, 1));
    scene.bodies = {thrown("a", one, {-0.04, 0, 0}, {speed, 0, 0}, random),
                    thrown("b", other, {0.04, 0, 0}, {-speed, 0, 0}, random)};
    World world(scene, one_cpu);
    const Totals before = world.totals(world.states());
    run(world, 0.15);
    const Totals after = world.totals(world.states());
    const double momentum = speed * (world.mass(id_of(world, "a")) + world.mass(id_of(world, "b")));
    EXPECT_LT(total_energy(after), 1.01 * total_energy(before));
    EXPECT_TRUE(near(after.momentum, before.momentum, 1e-4 * momentum));
    EXPECT_TRUE(near(after.angular_momentum, before.angular_momentum, 0.01 * 0.04 * momentum));
    EXPECT_TRUE(is_calm(world));
  });
}

TEST(EveryPair, StaysAboveAFoilThatItIsThrownAt) {
  const std::array<Shape, 3> foils{Box{{4, 0.0002, 4}}, Cylinder{2, 0.0002}, mesh_of(sheet_mesh(4, 3))};
  std::size_t count = 0;
  for_every_pair([&](const Shape& one, const Shape& other, Random& random) {
    const double speed = std::exp(random.between(0, std::log(30.0)));
    Scene scene = on_floor(random.between(0, 1), random.between(0, 0.5));
    scene.planes.clear();
    scene.bodies = {fixed(shaped("foil", foils.at(count++ % foils.size()), Vec3(0))),
                    thrown("a", one, {0, 0.04, 0}, {0, -speed, 0}, random),
                    thrown("b", other, {0.002, 0.12, 0}, {0, -speed, 0}, random)};
    World world(scene, one_cpu);
    const Totals before = world.totals(world.states());
    for (int frame = 0; frame < 6; ++frame) {
      world.step();
      for (const BodyState& state : world.states()) {
        const Vec3 centre = world.centre_of_mass(state);
        EXPECT_TRUE(centre.y > 0 || std::hypot(centre.x, centre.z) > 1.9) << world.name(state.id);
      }
      EXPECT_LT(total_energy(world.totals(world.states())), 1.01 * total_energy(before));
    }
    EXPECT_TRUE(is_calm(world));
  });
}

TEST(EveryShape, StaysOnAThinPlateUnderAHammer) {
  for (const Shape& shape : hard_shapes()) {
    SCOPED_TRACE(shape.index());
    Scene scene = on_floor(0.5);
    scene.planes.clear();
    const auto [low, high] = bounds_of(shape);
    scene.bodies = {fixed(shaped("plate", mesh_of(sheet_mesh(4)), Vec3(0))), shaped("a", shape, {0, -low.y, 0}),
                    moving(box("hammer", {0, high.y - low.y + 0.06, 0}, Vec3(0.1)), {0, -3, 0})};
    scene.bodies[1].mass = 0.01;
    scene.bodies[2].mass = 2;
    World world(scene, one_cpu);
    for (int frame = 0; frame < 3; ++frame) {
      world.step();
      EXPECT_GT(world.centre_of_mass(state_of(world, "a")).y, 0);
      EXPECT_GT(state_of(world, "hammer").position.y, 0.05);
    }
    EXPECT_TRUE(is_calm(world));
  }
}

TEST(SlenderShapes, StandOnASlopeUntilNearlyTheirTippingAngle) {
  const auto stands = [](const Shape& shape, double degrees) {
    Scene scene = on_floor(0.8);
    scene.world.gravity = g * Vec3(std::sin(glm::radians(degrees)), -std::cos(glm::radians(degrees)), 0);
    scene.bodies = {shaped("a", shape, {0, 0.05, 0})};
    World world(scene, one_cpu);
    run(world, 1.5);
    return state_of(world, "a").position.y > 0.049;
  };
  // Both tip at 11.3 degrees.
  const Shape post = mesh_of(box_mesh({0.02, 0.1, 0.02}));
  EXPECT_TRUE(stands(post, 10));
  EXPECT_FALSE(stands(post, 11.6));
  EXPECT_TRUE(stands(Cylinder{0.01, 0.1}, 9));
  EXPECT_FALSE(stands(Cylinder{0.01, 0.1}, 11.6));
}

TEST(SlenderShapes, ARodThatStrikesAPlateEndFirstAtAHundredMetresASecondStaysAboveIt) {
  Scene scene = open_space(0.5);
  scene.bodies = {fixed(box("plate", Vec3(0), {4, 0.001, 4})),
                  moving(shaped("a", Capsule{0.002, 0.04}, {-0.03, 0.1, 0.01}), {0, -100, 0})};
  scene.bodies[1].orientation = glm::normalize(Quat(1, 0.2, 0.1, 0.3));
  World world(scene, one_cpu);
  run(world, 0.05);
  EXPECT_GT(state_of(world, "a").position.y, 0.002);
  EXPECT_TRUE(is_calm(world));
}

TEST(EveryShape, FeelsNothingOfATableThatItJustClears) {
  for (const Shape& shape : hard_shapes()) {
    for (const Shape& table :
         {Shape(Box{{0.5, 0.05, 0.5}}), Shape(Cylinder{0.25, 0.05}), Shape(mesh_of(box_mesh({0.5, 0.05, 0.5})))}) {
      Scene scene = open_space(0.5, 0.5);
      scene.bodies = {fixed(shaped("table", table, {0, -0.025, 0})),
                      moving(shaped("a", shape, {-0.4, 1e-4 - bounds_of(shape)[0].y, 0}), {20, 0, 0})};
      World world(scene, one_cpu);
      run(world, 0.05);
      EXPECT_TRUE(near(state_of(world, "a").velocity, {20, 0, 0}, 1e-4)) << shape.index() << " over " << table.index();
    }
  }
}

TEST(RandomHeaps, ResumeToTheBitWithGrainsAndTwoKindsOfShape) {
  for (int seed = 1; seed <= 3; ++seed) {
    Scene scene = on_floor();
    scene.world.seed = seed;
    scene.bins = {{.size = {0.07, 0.3, 0.07}}};
    scene.fills = {{.count = 3,
                    .min = {-0.035, 0, -0.035},
                    .max = {0.035, 0.02, 0.035},
                    .kinds = {ball("", Vec3(0), 0.0035)},
                    .grains = true},
                   {.count = 70, .min = {-0.035, 0.02, -0.035}, .max = {0.035, 0.14, 0.035}, .speed = 0.5}};
    const std::array<Shape, 4> shapes{Torus{0.005, 0.002}, Cylinder{0.005, 0.01}, tetrahedron(0.012),
                                      Capsule{0.003, 0.006}};
    for (const int kind : {seed - 1, seed}) scene.fills[1].kinds.push_back(shaped("", shapes.at(kind), Vec3(0)));
    World whole(scene, one_cpu);
    run(whole, 0.15);
    // A new world has less room, so its collision steps start again at other times.
    World resumed({}, one_cpu);
    resumed.restore(snapshot_from_bytes(to_bytes(whole.snapshot())));
    run(whole, 0.1);
    run(resumed, 0.1);
    EXPECT_EQ(resumed.hash(), whole.hash()) << seed;
  }
}

}  // namespace
}  // namespace clatter::test
