// Grains and soft bodies, against closed forms.
#include "tests/meshes.hpp"

namespace clatter::test {
namespace {

constexpr double grain_radius = 0.003;
constexpr double grain_mass = density * 4 * pi / 3 * grain_radius * grain_radius * grain_radius;

Scene with_grains(Scene scene, const std::vector<Grain>& grains) {
  scene.grains = {{"sand", "m", grains}};
  return scene;
}

FillDef sand(int count, const Vec3& min, const Vec3& max) {
  return {.name = "sand",
          .count = count,
          .min = min,
          .max = max,
          .kinds = {ball("", Vec3(0), grain_radius)},
          .grains = true};
}

Grain first_grain(const World& world) { return world.grains().at(0).grains.at(0); }

// Each start meets the other at another moment of a substep.
TEST(Grains, BounceByTheirRestitution) {
  Random random(1);
  for (int trial = 0; trial < 150; ++trial) {
    const double restitution = trial / 149.0;
    const double speed = 0.1 * std::pow(30, random.between(0, 1));
    const double gap = speed * random.between(0.002, 0.02);
    const Grain first{{0, grain_radius + gap, 0}, {0, -speed, 0}, Vec3(0), grain_radius};
    Scene scene = with_grains(open_space(0.4, restitution), {first});
    const double other = random.between(0.5, 2) * grain_radius;
    if (trial % 3 == 0) scene.grains[0].grains.push_back({{0, -other, 0}, Vec3(0), Vec3(0), other});
    if (trial % 3 == 1) scene.planes = {{.material = "m"}};
    if (trial % 3 == 2) scene.bodies = {fixed(shaped("cup", mesh_of(box_mesh(Vec3(0.1))), {0.01, -0.05, 0.02}))};
    World world(scene, one_cpu);
    run(world, 0.1);
    const std::vector<Grain> grains = world.grains().at(0).grains;
    const double parting = grains[0].velocity.y - (grains.size() > 1 ? grains[1].velocity.y : 0);
    EXPECT_NEAR(parting / speed, restitution, 0.02) << trial;
  }
}

TEST(Grains, HangByCohesionUpToTheForceThatPartsThem) {
  for (const double share : {0.9, 1.1}) {
    Scene scene = with_grains(on_floor(), {{{0, -0.97 * grain_radius, 0}, Vec3(0), Vec3(0), grain_radius}});
    scene.planes = {{.name = "roof", .normal = {0, -1, 0}, .material = "m"}};
    scene.materials[0].cohesion = grain_mass * g / (2 * pi * grain_radius) / share;
    World world(scene, one_cpu);
    run(world, 0.3);
    EXPECT_EQ(first_grain(world).position.y > -1.01 * grain_radius, share < 1) << share;
    EXPECT_NEAR(state_of(world, "roof").contact_force.y / (grain_mass * g), share < 1 ? -1 : 0, 0.01);
  }
}

// It gains the film's work on the way in, keeps at most e^2 of all that, and has to pay the work again to leave.
TEST(Grains, StickIfTheyArriveTooSlowlyToBounceOutOfTheirFilm) {
  const double force = 20 * grain_mass * g;
  const double least_speed = std::sqrt(2 * force * 0.03 * grain_radius / grain_mass * (1 / 0.25 - 1));
  for (const double share : {0.1, 0.95, 3.0}) {
    Scene scene = with_grains(open_space(0, 0.5),
                              {{{0, 1.1 * grain_radius, 0}, {0, -share * least_speed, 0}, Vec3(0), grain_radius}});
    scene.planes = {{.material = "m"}};
    scene.materials[0].cohesion = force / (2 * pi * grain_radius);
    World world(scene, one_cpu);
    run(world, 0.3);
    EXPECT_EQ(first_grain(world).position.y < grain_radius, share < 1) << share;
  }
}

TEST(Grains, TwoThatCohereHoldTheLowerOneByHalfThatForce) {
  for (const double share : {0.85, 1.15}) {
    Scene scene = with_grains(on_floor(), {{{0, -0.97 * grain_radius, 0}, Vec3(0), Vec3(0), grain_radius},
                                           {{0, -2.955 * grain_radius, 0}, Vec3(0), Vec3(0), grain_radius}});
    scene.materials[0].cohesion = grain_mass * g / (pi * grain_radius) / share;
    scene.materials.push_back({"glue"});
    scene.pairs = {{.first = "m", .second = "glue", .cohesion = 3 * scene.materials[0].cohesion}};
    scene.planes = {{.normal = {0, -1, 0}, .material = "glue"}};
    World world(scene, one_cpu);
    run(world, 0.3);
    EXPECT_GT(first_grain(world).position.y, -1.01 * grain_radius);
    EXPECT_EQ(world.grains()[0].grains[1].position.y > -3.1 * grain_radius, share < 1) << share;
  }
}

TEST(Grains, SlideIntoRollingAndStopByRollingFriction) {
  Scene scene = with_grains(on_floor(0.3), {{{0, grain_radius, 0}, {0.35, 0, 0}, Vec3(0), grain_radius}});
  World free(scene, one_cpu);
  run(free, 0.2);
  EXPECT_NEAR(first_grain(free).velocity.x, 0.25, 0.002);

  scene.materials[0].rolling_friction = 0.05;
  scene.grains[0].grains[0].angular_velocity.z = -0.35 / grain_radius;
  World braked(scene, one_cpu);
  run(braked, 1.5);
  EXPECT_NEAR(first_grain(braked).position.x / (0.35 * 0.35 / (2 * 0.05 * g / 1.4)), 1, 0.02);
}

TEST(Grains, WeighOnTheBodyThatHoldsThem) {
  Scene scene = on_floor();
  scene.materials[0].rolling_friction = 0.1;
  scene.bodies = {shaped("cup", cup(0.025, 0.07, 0.001), Vec3(0))};
  scene.fills = {sand(150, {-0.016, 0.002, -0.016}, {0.016, 0.06, 0.016})};
  World world(scene, one_cpu);
  run(world, 1);
  double carried = 0;
  for (const Contact& contact : world.contacts()) carried += contact.force.y;
  EXPECT_NEAR(carried / ((world.mass(id_of(world, "cup")) + 150 * grain_mass) * g), 1, 0.02);
  EXPECT_LT(world.statistics().max_penetration, 0.05 * grain_radius);
  const std::vector<GrainsDef> groups = world.grains();
  for (const Grain& grain : groups[0].grains) {
    ASSERT_LT(std::hypot(grain.position.x, grain.position.z), 0.0215);
    ASSERT_GT(grain.position.y, 0.0038);
  }
}

TEST(Grains, AndBodiesPushEachOtherWithMomentumKept) {
  Scene scene = open_space(0.4, 0.3);
  scene.bodies = {moving(turned(box("plough", {-0.05, 0, 0}, {0.01, 0.03, 0.03}), {0, 1, 1}, 20), {0.5, 0, 0})};
  scene.fills = {sand(200, Vec3(-0.02), Vec3(0.02))};
  World world(scene, one_cpu);
  run(world, 0.3);
  const double mass = world.mass(id_of(world, "plough"));
  Vec3 momentum = state_of(world, "plough").velocity * mass;
  EXPECT_LT(momentum.x, 0.7 * 0.5 * mass);
  const std::vector<GrainsDef> groups = world.grains();
  for (const Grain& grain : groups[0].grains) momentum += grain.velocity * grain_mass;
  EXPECT_TRUE(near(momentum / mass, {0.5, 0, 0}, 1e-4));
}

TEST(Grains, DoNotPassAThinSheetAndFallWhenItGoes) {
  Scene scene = with_grains(on_floor(), {{{0.01, 0.3, 0}, {0, -20, 0}, Vec3(0), grain_radius}});
  scene.bodies = {fixed(shaped("sheet", Mesh{.data = MeshData(sheet_mesh(1, 5)), .thickness = 0.0005}, {0, 0.1, 0}))};
  World world(scene, one_cpu);
  run(world, 1.5);
  EXPECT_NEAR(first_grain(world).position.y, 0.10025 + grain_radius, 1e-4);
  world.remove(id_of(world, "sheet"));
  world.add(fixed(box("shelf", {0, 0.05, 0}, {0.1, 0.01, 0.1})));
  run(world, 0.5);
  EXPECT_NEAR(first_grain(world).position.y, 0.055 + grain_radius, 1e-4);
}

/// Two sizes and two materials fall on a soft block. One grain is large enough to have over a hundred neighbours.
Scene mixed_pour() {
  Scene scene = on_floor();
  scene.world.spacing = 0.008;
  scene.materials.push_back({.name = "rough", .friction = 0.8, .rolling_friction = 0.1});
  scene.bodies = {box("pad", {0.03, 0.008, 0}, {0.024, 0.016, 0.024}), ball("stone", {-0.02, 0.09, 0}, 0.008)};
  scene.bodies[0].stiffness = 0.1;
  scene.grains = {{"boulder", "rough", {{{0, 0.03, 0}, Vec3(0), Vec3(0), 5 * grain_radius}}}};
  scene.fills = {sand(450, {-0.03, 0, -0.03}, {0.03, 0.07, 0.03})};
  return scene;
}

TEST(Grains, GiveTheSameBitsWheneverTheirListsAreMade) {
  World straight(mixed_pour(), one_cpu);
  World relisted(mixed_pour(), one_cpu);
  for (int frame = 0; frame < 30; ++frame) {
    straight.step();
    relisted.step();
    relisted.restore(relisted.snapshot());  // which leaves only the pairs that touch
    ASSERT_EQ(relisted.hash(), straight.hash()) << frame;
  }
}

TEST(Grains, GiveTheSameBitsInLanesOfAnyWidth) {
  World wide(mixed_pour(), one_cpu);
  World narrow(mixed_pour(), {.backend = Backend::baseline});
  World single(mixed_pour(), {.backend = Backend::emulated});
  for (World* world : {&wide, &narrow, &single}) run(*world, 0.15);
  EXPECT_EQ(narrow.hash(), wide.hash());
  EXPECT_EQ(single.hash(), wide.hash());
}

TEST(Grains, MissNoContactInACompactHeapOrAScatteredOne) {
  for (const double far : {0.05, 1e4}) {
    Scene scene = with_grains(open_space(0.3, 0.9), {{Vec3(far), Vec3(0), Vec3(0), grain_radius}});
    scene.fills = {sand(300, Vec3(-0.025), Vec3(0.025))};
    scene.fills[0].name = "gas";
    scene = expanded(scene);
    for (Grain& grain : scene.grains[1].grains) grain.velocity = grain.position * -20.0;
    World world(scene, one_cpu);
    for (int frame = 0; frame < 6; ++frame) {
      world.step();
      const std::vector<Grain> grains = world.grains()[1].grains;
      for (std::size_t i = 0; i < grains.size(); ++i) {
        for (std::size_t k = 0; k < i; ++k)
          ASSERT_GT(glm::distance(grains[i].position, grains[k].position), 1.5 * grain_radius) << far;
      }
    }
  }
}

TEST(Grains, KeepTheirOrderAndTheirSpringsWhenMoreAreAdded) {
  Scene scene = on_floor();
  scene.materials[0].rolling_friction = 0.3;
  scene.fills = {sand(60, {-0.012, 0, -0.012}, {0.012, 0.04, 0.012})};
  scene.world.substeps = 64;
  World alone(scene, one_cpu);
  World joined(scene, one_cpu);
  run(alone, 0.1);
  run(joined, 0.1);
  GrainsDef more{"more", "m"};
  for (int i = 0; i < 21; ++i)
    more.grains.push_back({{-1 - 0.01 * (i * 8 % 21), grain_radius, 0}, Vec3(0), Vec3(0), grain_radius});
  joined.add(more);
  alone.step();
  joined.step();
  const std::vector<GrainsDef> groups = joined.grains();
  EXPECT_TRUE(near(groups[0].grains[7].position, alone.grains()[0].grains[7].position, 1e-7));
  for (std::size_t i = 0; i < more.grains.size(); ++i)
    EXPECT_TRUE(near(groups[1].grains[i].position, more.grains[i].position, 1e-4));
}

TEST(Grains, GainRollingFrictionWithANewMaterial) {
  World world(with_grains(on_floor(), {{{1, grain_radius, 0}, Vec3(0), Vec3(0), grain_radius}}), one_cpu);
  world.step();
  world.add(MaterialDef{.name = "rough", .rolling_friction = 0.2});
  world.add(GrainsDef{"pair",
                      "rough",
                      {{{0, grain_radius, 0}, Vec3(0), Vec3(0), grain_radius},
                       {{0.0003, 3 * grain_radius, 0}, Vec3(0), Vec3(0), grain_radius}}});
  run(world, 0.5);
  EXPECT_GT(world.grains()[1].grains[1].position.y, 2.9 * grain_radius);  // without it, the upper one rolls off
}

TEST(Grains, ThatAreGivenOverlappingEaseApart) {
  const Grain one{Vec3(0), Vec3(0), Vec3(0), grain_radius};
  World world(with_grains(open_space(), {one}), one_cpu);
  world.step();
  world.add(GrainsDef{"twin", "m", {one}});
  run(world, 0.5);
  const Grain twin = world.grains()[1].grains[0];
  EXPECT_GT(twin.position.y, grain_radius);
  EXPECT_LT(twin.velocity.y, 0.03);
  EXPECT_EQ(first_grain(world).velocity, -twin.velocity);
}

TEST(Grains, TakeUnderAKilobyteEachInAHeap) {
  constexpr int count = 2000;
  Scene scene = on_floor();
  scene.bins = {{.size = {0.09, 0.1, 0.09}, .material = "m"}};
  scene.planes.clear();
  scene.fills = {sand(count, {-0.045, 0, -0.045}, {0.045, 0.07, 0.045})};
  World world(scene, one_cpu);
  run(world, 0.15);
  EXPECT_LT(world.statistics().memory, 1000 * count);
}

TEST(Fill, IsSeededAndClearOfEverything) {
  Scene scene = open_space();
  scene.planes = {{.normal = {1, 1, 0}}};
  scene.bodies = {fixed(shaped("rock", tessellated_sphere(0.06, 500), {0.05, 0.05, 0}))};
  scene.fills = {{.count = 40,
                  .min = Vec3(-0.15),
                  .max = Vec3(0.15),
                  .kinds = {box("", Vec3(0), Vec3(0.02)), ball("", Vec3(0), 0.015)},
                  .speed = 2,
                  .spin = 3},
                 sand(3000, Vec3(-0.1), Vec3(0.12))};
  const Scene placed = expanded(scene);
  ASSERT_EQ(placed.bodies.size(), 41);
  EXPECT_EQ(placed.bodies[40].name, "fill-39");
  std::vector<std::pair<Vec3, double>> balls{{placed.bodies[0].position, 0.059}};
  for (const BodyDef& body : std::span(placed.bodies).subspan(1)) {
    balls.emplace_back(body.position, std::holds_alternative<Box>(body.shape) ? 0.01 : 0.015);
    EXPECT_LE(glm::length(body.velocity), 2);
  }
  for (const Grain& grain : placed.grains.at(0).grains) balls.emplace_back(grain.position, grain_radius);
  for (std::size_t i = 1; i < balls.size(); i += i < 41 ? 1 : 37) {
    ASSERT_GE((balls[i].first.x + balls[i].first.y) / std::numbers::sqrt2, balls[i].second - 1e-8);
    for (std::size_t k = 0; k < balls.size(); ++k)
      ASSERT_GE(k == i ? 1 : glm::distance(balls[i].first, balls[k].first), balls[i].second + balls[k].second - 1e-8);
  }
  EXPECT_EQ(World(scene, one_cpu).hash(), World(placed, one_cpu).hash());
  scene.world.seed = 2;
  EXPECT_NE(expanded(scene).bodies[1].position, placed.bodies[1].position);
  scene.fills[1].count = 100'000;
  EXPECT_TRUE(mentions(message_of<InputError>([&] { return expanded(scene); }), "fill.1.count: only about"));
}

Scene column(double stiffness) {
  Scene scene = on_floor();
  scene.world.spacing = 0.01;
  scene.bodies = {box("a", {0, 0.03, 0}, {0.04, 0.06, 0.04})};
  scene.bodies[0].stiffness = stiffness;
  return scene;
}

/// The mean over a second, so that what is left of its wobble does not count.
double sag_of(const Scene& scene) {
  World world(scene, one_cpu);
  run(world, 0.5);
  double sag = 0;
  for (int frame = 0; frame < 30; ++frame) {
    world.step();
    sag += (0.03 - state_of(world, "a").position.y) / 30;
  }
  return sag;
}

TEST(Soft, SagsByItsModulusWhateverTheSubsteps) {
  Scene scene = column(0.1);
  scene.world.substeps = 64;
  const double sag = sag_of(scene);
  // The centre of a column of n layers sinks by (rho g H^2 / 3 E) (1 - 1/n) (1 - 1/2n).
  EXPECT_NEAR(sag / (density * g * 0.06 * 0.06 / (3 * 1e4) * (5.0 / 6) * (11.0 / 12)), 1, 0.15);
  scene.world.substeps = 256;
  EXPECT_NEAR(sag_of(scene) / sag, 1, 0.01);
  scene.world.substeps = 4;
  EXPECT_TRUE(mentions(message_of<InputError>([&] { return World(scene, one_cpu); }), "substeps"));
}

TEST(Soft, SpringsBackUnlessItYields) {
  const auto dent = [](std::optional<double> yield_strain) {
    Scene scene = column(0.2);
    scene.bodies[0].yield_strain = yield_strain;
    scene.bodies.push_back(box("weight", {0, 0.071, 0}, {0.06, 0.02, 0.06}));
    scene.bodies[1].mass = 0.3;
    scene.events = {{0.25, "weight", Remove{}}};
    return sag_of(scene);
  };
  EXPECT_LT(dent({}), 3e-4);
  EXPECT_GT(dent(0.03), 1e-3);
}

TEST(Soft, KeepsItsMomentaInFlight) {
  Scene scene = column(0.2);
  scene.world.gravity = Vec3(0);
  scene.planes.clear();
  scene.bodies[0] = moving(scene.bodies[0], {1, 0, 0}, {0, 4, 0});
  World world(scene, one_cpu);
  world.step();
  const Vec3 spin = state_of(world, "a").angular_velocity;
  run(world, 59 * step_seconds);
  const BodyState state = state_of(world, "a");
  EXPECT_TRUE(near(state.position, {1, 0.03, 0}, 1e-4));
  EXPECT_TRUE(near(state.angular_velocity, spin, 0.01));
  EXPECT_GT(std::abs(glm::dot(state.orientation, glm::angleAxis(4.0, Vec3(0, 1, 0)))), 0.9999);
}

TEST(Soft, RestsOnAnotherAndTakesEvents) {
  Scene scene = column(0.2);
  scene.bodies.push_back(scene.bodies[0]);
  scene.bodies[1].name = "b";
  scene.bodies[1].shape = Box{{0.04, 0.02, 0.04}};
  scene.bodies[1].position = {0.003, 0.075, 0.004};
  scene.events = {{0.5, "a", Remove{}}, {1, "b", Pull{{0.1, 0, 0}}}};
  World world(scene, one_cpu);
  run(world, 0.45);
  EXPECT_NEAR(state_of(world, "b").position.y, 0.069, 0.003);
  run(world, 1.05);
  EXPECT_EQ(world.states().size(), 1);
  EXPECT_NEAR(state_of(world, "b").position.y, 0.01, 5e-4);
  EXPECT_NEAR(state_of(world, "b").velocity.x, 0.1, 0.01);
  EXPECT_NEAR(state_of(world, "b").contact_force.y / (world.mass(id_of(world, "b")) * g), 1, 0.1);
}

}  // namespace
}  // namespace clatter::test
