// The particle contact model, against closed forms and invariants.
#include <algorithm>

#include "tests/meshes.hpp"
#include "world/engine.hpp"

namespace clatter::test {
namespace {

constexpr double weight = block_mass * g;

Scene match_by_lattice(Scene scene, std::optional<double> spacing = {}) {
  scene.world.contacts = ContactModel::particles;
  scene.world.spacing = spacing;
  return scene;
}

Scene with(Scene scene, std::vector<BodyDef> bodies) {
  scene.bodies = std::move(bodies);
  return match_by_lattice(std::move(scene));
}

BodyDef as_mesh(BodyDef body) {
  body.shape = mesh_of(box_mesh(std::get<Box>(body.shape).size));
  return body;
}

double energy_of(const World& world) {
  const Totals totals = world.totals(world.states());
  return totals.translational + totals.rotational + totals.potential;
}

TEST(Particles, EachCarriesItsShareOfTheArea) {
  for (const int across : {5, 10}) {
    const double spacing = block_size.z / across;
    World world(match_by_lattice(with(on_floor(), {box("a", on_the_floor)}), spacing), one_cpu);
    run(world, 0.5);
    const std::vector<Contact> contacts = world.contacts();
    ASSERT_EQ(contacts.size(), (3 * across + 1) * (across + 1));
    EXPECT_EQ(world.statistics().contact_particles, contacts.size());
    for (const Contact& contact : contacts) {
      const Vec3 to_border = block_size / 2.0 - glm::abs(contact.point);
      const double share = (to_border.x < spacing / 2 ? 0.5 : 1) * (to_border.z < spacing / 2 ? 0.5 : 1);
      // A compression of a micrometre is a few hundred steps of the floats that place a particle.
      EXPECT_TRUE(near(contact.force, {0, share * weight / (3 * across * across), 0}, 5e-3 * contact.force.y));
    }
  }
}

TEST(Particles, AreWhatABodyRestsOn) {
  World world(with(on_floor(), {box("a", on_the_floor)}), one_cpu);
  const World::Engine& engine = engine_of(world);
  std::vector<kernels::SurfaceParticle> particles = engine.model.surface_plan().surfaces().at(0)->particles;
  for (kernels::SurfaceParticle& particle : particles) particle.anchor.y *= 0.8F;
  // The CPU's device memory is the host's.
  std::ranges::copy(particles, engine.storage.state.model.particles.particles.start);
  run(world, 0.5);
  EXPECT_NEAR(state_of(world, "a").position.y, 0.8 * on_the_floor.y, 2e-5);
}

TEST(Particles, HoldUpEveryBuiltInTower) {
  for (const std::string& name : built_in_scenes()) {
    if (name.starts_with("jenga")) {
      EXPECT_EQ(load_scene(name).world.contacts, ContactModel::particles) << name;
    }
  }
  const auto loaded_at = [](const char* spacing) {
    World world(load_scene("jenga", {"tower.0.levels=4", spacing}), one_cpu);
    run(world, 0.1);
    return static_cast<double>(world.statistics().contact_particles);
  };
  EXPECT_GT(loaded_at("world.spacing=0.0025") / loaded_at("world.spacing=0.005"), 3);
}

TEST(Particles, ATowerStandsAndDoesNotCreep) {
  World world(match_by_lattice(tower_scene()), one_cpu);
  const std::vector<BodyState> start = world.states();
  run(world, 1.5);
  const std::vector<BodyState> settled = world.states();
  run(world, 0.5);
  EXPECT_LT(furthest(world, start), 3e-4);
  EXPECT_LT(furthest(world, settled), 1e-6);
}

TEST(Particles, APulledBlockSlidesAgainstAThirdOfTheLoad) {
  for (const char* name : {"block-2-1", "block-2-0"}) {
    World world(match_by_lattice(tower_scene(8)), one_cpu);
    run(world, 0.3);
    world.drive(id_of(world, name), {{0.05, 0, 0}});
    run(world, 0.05);
    double force = 0;
    for (int step = 0; step < 12; ++step) {
      world.step();
      force -= state_of(world, name).contact_force.x / 12;
    }
    EXPECT_NEAR(force / (0.4 * weight * 11), 1, 0.1) << name;
  }
}

TEST(Particles, ABlockCrossesSeamsWithoutCatching) {
  for (const bool meshes : {false, true}) {
    for (const double yaw : {0.0, 37.0, 90.0}) {
      std::vector<BodyDef> bodies{moving(turned(box("a", on_the_floor), {0, 1, 0}, yaw), {0.8, 0, 0})};
      for (int i = -1; i < 4; ++i) {
        const BodyDef slab = fixed(box("", {0.06 * i, -0.01, 0}, {0.06, 0.02, 0.2}));
        bodies.push_back(meshes ? as_mesh(slab) : slab);
      }
      Scene scene = with(on_floor(0.3), bodies);
      scene.planes.clear();
      World world(scene, one_cpu);
      run(world, 0.4);
      EXPECT_TRUE(near(state_of(world, "a").position, on_the_floor + Vec3(0.64 / (2 * 0.3 * g), 0, 0), 1e-3))
          << meshes << " " << yaw;
    }
  }
}

TEST(Particles, ABoxSlidesOverSlatsThatAreNarrowerThanItsSpacing) {
  std::vector<BodyDef> bodies{moving(box("a", {0, 0.01, 0}, {0.1, 0.02, 0.1}), {1, 0, 0})};
  for (int i = -3; i < 10; ++i) bodies.push_back(fixed(box("", {0.02 * i, -0.01, 0}, {0.003, 0.02, 1})));
  Scene scene = with(on_floor(), bodies);
  scene.planes.clear();
  World world(scene, one_cpu);
  run(world, 0.4);
  EXPECT_TRUE(near(state_of(world, "a").position, {1 / (2 * 0.4 * g), 0.01, 0}, 1e-3));
}

TEST(Particles, ACubeRestsOnARailThatIsNarrowerThanItsSpacing) {
  World world(
      with(on_floor(), {fixed(box("rail", {0, 0.05, 0}, {0.02, 0.1, 1})), box("a", {0.001, 0.15, 0}, Vec3(0.1))}),
      one_cpu);
  run(world, 2);
  EXPECT_LT(glm::length(state_of(world, "a").angular_velocity), 1e-4);
  double load = 0;
  double moment = 0;
  for (const Contact& contact : world.contacts()) {
    load += std::abs(contact.force.y);
    moment += std::abs(contact.force.y) * contact.point.x;
  }
  EXPECT_NEAR(load, density * 1e-3 * g, 0.01 * load);
  EXPECT_NEAR(moment / load, 0.001, 1e-4);
}

/// Two bars of square section cross, edge on edge. The upper is held level, and driven along its own length.
TEST(Particles, CrossedEdgesNeitherSinkNorInterlock) {
  constexpr double side = 0.02;
  const double height = side * std::numbers::sqrt2;
  for (const double spacing : {0.01, 0.003}) {
    World world(match_by_lattice(
                    with(on_floor(0), {fixed(turned(box("lower", {0, 0.1, 0}, {side, side, 0.2}), {0, 0, 1}, 45)),
                                       turned(box("upper", {0, 0.1 + height, 0}, {0.1, side, side}), {1, 0, 0}, 45)}),
                    spacing),
                one_cpu);
    world.servo(id_of(world, "upper"), {.velocity = {0.02, 0, 0}, .max_force = {1e3, 0, 1e3}});
    run(world, 0.2);
    const double load = world.mass(id_of(world, "upper")) * g;
    for (int step = 0; step < 45; ++step) {
      world.step();
      const BodyState state = state_of(world, "upper");
      ASSERT_NEAR(state.position.y, 0.1 + height, 3e-4) << spacing;  // the edge's particles round it
      // A fixed particle is a bump as high as the springs give. Caught between two, it would feel its whole load.
      ASSERT_LT(std::abs(state.contact_force.x), 0.2 * load) << spacing;
    }
  }
}

TEST(Particles, AFlatDropBouncesFlatByItsRestitution) {
  for (const bool on_box : {false, true}) {
    Scene scene = with(open_space(0.4, 0.6), {moving(box("a", {0.003, 0.02, 0.001}), {0, -1, 0})});
    if (on_box) scene.bodies.push_back(fixed(box("slab", {0, -0.02, 0}, {0.2, 0.04, 0.2})));
    if (!on_box) scene.planes = {{.material = "m"}};
    World world(scene, one_cpu);
    run(world, 0.05);
    EXPECT_TRUE(near(state_of(world, "a").velocity, {0, 0.6, 0}, 1e-3));
    EXPECT_TRUE(near(state_of(world, "a").angular_velocity, Vec3(0), 1e-2));
  }
}

TEST(Particles, ASquareHitOnAThinWallBouncesByItsRestitution) {
  for (const double speed : {1.0, 6.0, 7.0, 12.0, 300.0}) {
    World world(with(open_space(0.4, 0.8), {fixed(box("wall", Vec3(0), {0.001, 0.2, 0.2})),
                                            moving(box("a", {-0.03, 0, 0}, Vec3(0.02)), {speed, 0, 0})}),
                one_cpu);
    run(world, 0.05);
    EXPECT_TRUE(near(state_of(world, "a").velocity, {-0.8 * speed, 0, 0}, 1e-3 * speed));
    EXPECT_LT(glm::length(state_of(world, "a").angular_velocity) * 0.01, 1e-3 * speed);
  }
}

TEST(Particles, ALeaningColumnOfCubesDoesNotBuckle) {
  std::vector<BodyDef> cubes;
  cubes.reserve(18);
  for (int i = 0; i < 18; ++i) cubes.push_back(box("", {0.0002 * i, 0.01 + 0.02 * i, 0}, Vec3(0.02)));
  World world(with(on_floor(), cubes), one_cpu);
  const std::vector<BodyState> start = world.states();
  run(world, 2);
  EXPECT_LT(furthest(world, start), 0.004);
}

std::vector<Shape> cornered_shapes() {
  return {Box{block_size}, Box{{0.04, 0.002, 0.03}}, mesh_of(box_mesh(Vec3(0.03))), tetrahedron(0.04),
          cup(0.02, 0.03, 0.002)};
}

TEST(Particles, NothingPassesThroughAThinWall) {
  Random random(11);
  for (const Shape& shape : cornered_shapes()) {
    for (const bool mesh : {false, true}) {
      for (const double speed : {3.0, 30.0}) {
        const BodyDef wall = fixed(box("wall", Vec3(0), {0.002, 0.6, 0.6}));
        BodyDef thrown = moving(shaped("a", shape, {-0.08, 0, 0}), {speed, 0, 0}, random.vector(10));
        thrown.orientation = random.rotation();
        Scene scene = with(open_space(0.3, 0.3), {mesh ? as_mesh(wall) : wall, thrown});
        scene.world.spacing = 0.006;
        World world(scene, one_cpu);
        run(world, speed < 10 ? 0.1 : step_seconds);
        EXPECT_LT(world.centre_of_mass(state_of(world, "a")).x, 0) << shape.index() << " " << mesh << " " << speed;
      }
    }
  }
}

TEST(Particles, EveryPairKeepsItsMomentaAndGainsNoEnergy) {
  Random random(12);
  const std::vector<Shape> shapes = cornered_shapes();
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    for (std::size_t k = i; k < shapes.size(); ++k) {
      SCOPED_TRACE(testing::Message() << i << " and " << k);
      std::vector bodies{moving(shaped("a", shapes[i], {-0.06, 0.002, 0}), {1, 0, 0}, random.vector(10)),
                         moving(shaped("b", shapes[k], {0.06, 0, 0.003}), {-0.5, 0, 0}, random.vector(10))};
      for (BodyDef& body : bodies) body.orientation = random.rotation();
      World world(match_by_lattice(with(open_space(0.3, 0.5), bodies), 0.006), one_cpu);
      const Totals before = world.totals(world.states());
      const double energy = energy_of(world);
      run(world, 0.2);
      const Totals after = world.totals(world.states());
      const double mass = world.mass(id_of(world, "a")) + world.mass(id_of(world, "b"));
      EXPECT_TRUE(near(after.momentum, before.momentum, 1e-5 * mass));
      EXPECT_TRUE(near(after.angular_momentum, before.angular_momentum, 1e-5 * mass));
      EXPECT_LT(energy_of(world), 0.999 * energy) << "they gained energy, or never met";
    }
  }
}

TEST(Particles, AHeapOfBoxesGainsNoEnergyAndComesToRest) {
  for (unsigned seed = 1; seed <= 3; ++seed) {
    const Scene scene = match_by_lattice(jumble(seed, 12, 0.2));
    World world(scene, one_cpu);
    const double first = energy_of(world);
    double least = first;
    for (int step = 0; step < 150; ++step) {
      world.step();
      least = std::min(least, energy_of(world));
      ASSERT_LT(energy_of(world) - least, 0.005 * first) << seed;
    }
    const std::vector<BodyState> states = world.states();
    for (std::size_t i = 0; i < states.size(); ++i) {
      for (std::size_t k = 0; k < i; ++k)
        EXPECT_LT(overlap(states[i], scene.bodies[i].shape, states[k], scene.bodies[k].shape), 1e-3) << seed;
    }
  }
}

TEST(Particles, BodiesThatStartInEachOtherPartGently) {
  for (const Vec3& place : {Vec3(0.01, 0.01, 0.002), Vec3(0), Vec3(0.07, 0, 0)}) {
    World world(with(open_space(), {box("a", Vec3(0)), box("b", place)}), one_cpu);
    for (int step = 0; step < 120; ++step) {
      world.step();
      ASSERT_LT(glm::length(state_of(world, "a").velocity), 0.05);
    }
    EXPECT_LT(overlap(state_of(world, "a"), Box{block_size}, state_of(world, "b"), Box{block_size}), 2e-4) << place.x;
  }
}

TEST(Particles, BoxesThatStartAcrossEachOtherPartGently) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    Random random(seed);
    std::vector<BodyDef> bodies{fixed(box("a", Vec3(0), random.vector(0.02) + 0.03)),
                                box("b", random.vector(0.012), random.vector(0.02) + 0.03)};
    if (seed % 2 == 0) bodies[1].orientation = random.rotation();
    World world(with(open_space(), bodies), one_cpu);
    for (int step = 0; step < 180; ++step) {
      world.step();
      ASSERT_LT(glm::length(state_of(world, "b").velocity), 0.05) << seed;
    }
    EXPECT_LT(overlap(state_of(world, "a"), bodies[0].shape, state_of(world, "b"), bodies[1].shape), 2e-4) << seed;
  }
}

TEST(Particles, TakeOverAgainWhenASunkenBlockHasRisen) {
  World world(with(on_floor(), {box("a", on_the_floor), turned(box("b", {0, 0.0145, 0}), {0, 1, 0}, 90)}), one_cpu);
  run(world, 0.1);
  World restored(Scene{}, one_cpu);
  restored.restore(world.snapshot());
  for (World* each : {&world, &restored}) run(*each, 0.9);
  EXPECT_EQ(restored.hash(), world.hash());
  EXPECT_TRUE(near(state_of(world, "b").position, on_the_floor * 3.0, 1e-4));
  EXPECT_EQ(world.statistics().contact_particles, 16 * 6 + 6 * 6);
}

TEST(Particles, ACubeThatIsPressedOnAThinPlateStaysFlat) {
  Scene scene =
      with(on_floor(), {fixed(box("plate", {0, 0.0995, 0}, {0.3, 0.001, 0.3})), box("a", {0, 0.125, 0}, Vec3(0.05))});
  scene.events = {{0.1, "a", Force{{0, -200, 0}, 0.4}}};
  World world(scene, one_cpu);
  for (const double seconds : {0.45, 0.55}) {
    run(world, seconds);
    EXPECT_TRUE(near(state_of(world, "a").position, {0, 0.125, 0}, 5e-4));
    EXPECT_NEAR(state_of(world, "a").orientation.w, 1, 1e-6);
  }
}

TEST(Particles, ThinCardsPileUpToTheirThickness) {
  constexpr double thickness = 0.0003;
  std::vector<BodyDef> cards;
  cards.reserve(6);
  for (int i = 0; i < 6; ++i) {
    cards.push_back(turned(box("", {0.004 * std::sin(2.4 * i), 0.004 * (i + 1), 0}, {0.088, thickness, 0.063}),
                           {0.03 * std::sin(i), 1, 0.03}, 25 * std::sin(5 * i)));
  }
  World world(match_by_lattice(with(on_floor(), cards), 0.008), one_cpu);
  run(world, 0.6);
  const std::vector<BodyState> states = world.states();
  for (int i = 0; i < 6; ++i) EXPECT_NEAR(states[i].position.y, (i + 0.5) * thickness, 0.1 * (i + 1) * thickness);
}

TEST(Particles, AKinematicBeltCarriesABlock) {
  BodyDef belt = moving(box("belt", {0, -0.01, 0}, {1, 0.02, 0.2}), {0.2, 0, 0});
  belt.is_kinematic = true;
  Scene scene = with(on_floor(), {belt, box("a", on_the_floor)});
  scene.planes.clear();
  World world(scene, one_cpu);
  run(world, 0.5);
  EXPECT_NEAR(state_of(world, "a").position.x, 0.1 - 0.04 / (2 * 0.4 * g), 2e-4);
  EXPECT_NEAR(state_of(world, "belt").contact_force.y, -weight, 1e-3 * weight);
}

TEST(Particles, AStackSleepsAndWakesWhenItsSupportGoes) {
  Scene scene = with(on_floor(), {box("a", on_the_floor), box("b", on_the_floor * 3.0)});
  scene.world.sleep = true;
  World world(scene, one_cpu);
  run(world, 1);
  EXPECT_EQ(world.statistics().asleep, 2);
  world.remove(id_of(world, "a"));
  run(world, 0.2);
  EXPECT_NEAR(state_of(world, "b").position.y, on_the_floor.y, 1e-4);
}

TEST(Particles, TheFirstBoxMayComeLate) {
  World world(with(on_floor(), {ball("ball", {0.2, 0.02, 0})}), one_cpu);
  run(world, 0.1);
  world.add(box("a", on_the_floor));
  World copy({}, one_cpu);
  copy.restore(snapshot_from_bytes(to_bytes(world.snapshot())));
  for (World* one : {&world, &copy}) run(*one, 0.2);
  EXPECT_EQ(world.statistics().contact_particles, 16 * 6 + 1);
  EXPECT_EQ(copy.hash(), world.hash());
}

TEST(Particles, AreDrawnWithTheirForces) {
  World world(with(on_floor(), {box("a", on_the_floor)}), one_cpu);
  run(world, 0.5);
  std::vector<Particle> particles(particle_count(world));
  ASSERT_EQ(particles.size(), 16 * 4 * 6 - 14 * 2 * 4);
  write_particles(world, Vec3(0), particles, Memory::host);
  double total = 0;
  for (const Particle& particle : particles) {
    total += particle.force();
    EXPECT_NEAR(particle.load(), particle.force() > 0 ? 1 : 0, 0.01);
  }
  EXPECT_NEAR(total, weight, 1e-3 * weight);
}

TEST(Particles, TheForceBetweenTwoOnAnEdgeIsDrawnAtBoth) {
  const Vec3 bar{0.1, 0.02, 0.02};
  World world(with(on_floor(), {fixed(turned(box("lower", {0, 0.1, 0}, {0.02, 0.02, 0.2}), {0, 0, 1}, 45)),
                                turned(box("upper", {0, 0.1 + 0.02 * std::numbers::sqrt2, 0}, bar), {1, 0, 0}, 45)}),
              one_cpu);
  world.servo(id_of(world, "upper"), {.max_force = {1e3, 0, 1e3}});
  run(world, 0.5);
  std::vector<Particle> particles(particle_count(world));
  write_particles(world, Vec3(0), particles, Memory::host);
  double total = 0;
  for (const Particle& particle : particles) total += particle.force();
  EXPECT_NEAR(total, mass_of(Box{bar}) * g, 0.01 * total);
}

}  // namespace
}  // namespace clatter::test
