// The voxelizer, the grid and the contacts, each against a plain answer worked out here.
#include <set>

#include "kernels/solver/shape_match.hpp"
#include "tests/support.hpp"
#include "world/engine.hpp"

namespace clatter::test {
namespace {

class Collision : public OnBackend {};

TEST_P(Collision, LatticeFillsTheShapeAndHasItsInertia) {
  Random random(3);
  for (int trial = 0; trial < 20; ++trial) {
    SCOPED_TRACE(trial);
    const bool round = trial % 2 == 1;
    const double spacing = random.between(0.002, 0.03);
    Scene scene = open_space();
    scene.world.spacing = spacing;
    scene.bodies = {round ? ball("a", Vec3(0), random.between(0.003, 0.04))
                          : box("a", Vec3(0), Vec3(0.04) + random.vector(0.039))};
    const World world(scene, {GetParam()});
    const world::Storage& storage = engine_of(world).storage;
    const kernels::BodyModel model = engine_of(world).model.bodies()[0];
    const kernels::Voxelization shape = storage.arrays.at(storage.state.model.voxelizations, 0);
    const Vec3 half(model.half);
    const Vec3 scale(kernels::lattice_scale(shape, model));

    std::set<std::array<float, 3>> distinct;
    Vec3 centre(0);
    Vec3 moments(0);
    for (const glm::vec3& particle : storage.arrays.read(storage.state.model.lattice, shape.lattice_count)) {
      ASSERT_LE(round ? glm::length(particle) : kernels::largest(glm::abs(particle)), 1.000001);
      distinct.insert({particle.x, particle.y, particle.z});
      const Vec3 rest = Vec3(particle) * scale;
      centre += rest;
      moments += rest * rest / static_cast<double>(shape.lattice_count);
    }
    EXPECT_EQ(distinct.size(), shape.lattice_count);
    EXPECT_LE(kernels::largest(2.0 * half / Vec3(shape.cells)), spacing * 1.00001);
    const double cells = shape.cells.x * shape.cells.y * shape.cells.z;
    EXPECT_NEAR(shape.lattice_count / cells, round ? pi / 6 : 1, round ? 1.0 / shape.cells.x : 0);
    EXPECT_TRUE(near(centre, Vec3(0), 1e-9));
    EXPECT_TRUE(near(moments, half * half / (round ? 5.0 : 3.0), 1e-6 * glm::dot(half, half)));
    EXPECT_NEAR(world.mass(id_of(world, "a")) / mass_of(scene.bodies[0].shape), 1, 1e-6);
  }
}

TEST_P(Collision, ClustersCoverEveryEdgeFromCornerToCorner) {
  Scene scene = open_space();
  scene.world.spacing = 0.001;
  scene.bodies = {fixed(box("a", Vec3(0), {0.075, 0.0001, 0.031}))};
  const World world(scene, {GetParam()});
  const world::Storage& storage = engine_of(world).storage;
  const kernels::Voxelization shape = storage.arrays.at(storage.state.model.voxelizations, 0);
  const std::vector<glm::vec3> particles = storage.arrays.read(storage.state.model.edge_particles, shape.edge_count);
  std::array<double, 12> lengths{};
  for (const kernels::Cluster& cluster : storage.arrays.read(storage.state.model.clusters, shape.cluster_count)) {
    EXPECT_LE(cluster.count, 32);
    EXPECT_TRUE(near(particles.at(cluster.first), cluster.centre - cluster.span, 1e-6));
    for (int i = cluster.first + 1; i < cluster.first + cluster.count; ++i)
      lengths.at(cluster.edge) += glm::distance(particles.at(i - 1), particles.at(i));
  }
  for (const double length : lengths) EXPECT_NEAR(length, 2, 1e-5);
  EXPECT_EQ(world.statistics().particles, 4 * (76 + 3 + 32));
}

Scene cloud(unsigned seed) {
  Random random(seed);
  Scene scene = open_space();
  scene.world.substeps = 1;
  const Vec3 middle = seed % 2 == 0 ? Vec3(0) : random.vector(1e8);
  const double size_range = seed % 3 == 0 ? 0.1 : 3;
  for (int i = 0; i < 300; ++i) {
    const double size = 0.2 * std::pow(10, random.between(-size_range, 0));
    const Vec3 position = middle + random.vector(0.6);
    BodyDef body = i % 2 == 0 ? ball("", position, size / 2)
                              : box("", position, Vec3(size * (i % 50 == 1 ? 40 : 1), size / 2, size));
    body.orientation = random.rotation();
    scene.bodies.push_back(i % 7 == 0 ? fixed(body) : moving(body, random.vector(1)));
  }
  return scene;
}

TEST_P(Collision, GridFindsWhatAllPairsFinds) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    const Scene scene = cloud(seed);
    World world(scene, {GetParam()});
    world.step();
    const world::Persistent state = engine_of(world).storage.read();
    std::vector<kernels::Key> expected;
    for (unsigned a = 0; a < scene.bodies.size(); ++a) {
      for (unsigned b = a + 1; b < scene.bodies.size(); ++b) {
        const Vec3 shared =
            glm::min(state.bounds[a].high, state.bounds[b].high) - glm::max(state.bounds[a].low, state.bounds[b].low);
        if (kernels::smallest(shared) >= 0 && !(scene.bodies[a].is_static && scene.bodies[b].is_static))
          expected.push_back(kernels::make_key(a, b));
      }
    }
    std::vector<kernels::Key> found;
    found.reserve(state.pairs.size());
    for (const kernels::Pair& pair : state.pairs) found.push_back(pair.key);
    ASSERT_GT(expected.size(), 20);
    ASSERT_EQ(found, expected) << "seed " << seed;
  }
}

INSTANTIATE_TEST_SUITE_P(Backends, Collision, testing::Values(Backend::cpu, Backend::emulated, Backend::cuda),
                         backend_name);

/// Two bodies at random are slid together until the true shapes overlap by a set depth.
TEST(Contacts, FindTheTrueDepthAtAnyPoseAndSpacing) {
  Random random(5);
  constexpr double depth = 0.001;
  for (int trial = 0; trial < 400; ++trial) {
    Scene scene = open_space();
    scene.world.spacing = random.between(0.002, 0.06);
    scene.bodies = {fixed(box("a", Vec3(0), Vec3(0.04) + random.vector(0.03))),
                    trial % 4 == 0 ? ball("b", Vec3(0)) : box("b", Vec3(0))};
    BodyState a{};
    BodyState b{};
    a.orientation = scene.bodies[0].orientation = random.rotation();
    b.orientation = scene.bodies[1].orientation = random.rotation();
    const Vec3 direction = glm::normalize(random.vector(1));
    for (int halvings = 0; halvings < 30; ++halvings) {
      const double stride = std::ldexp(0.1, -halvings);
      b.position +=
          direction * (overlap(a, scene.bodies[0].shape, b, scene.bodies[1].shape) > depth ? stride : -stride);
    }
    scene.bodies[1].position = b.position;
    World world(scene, one_cpu);
    world.step();  // in which they start to part
    const double left = overlap(a, scene.bodies[0].shape, state_of(world, "b"), scene.bodies[1].shape);
    ASSERT_LT(left, depth - 1e-4) << "trial " << trial;
    ASSERT_NEAR(world.statistics().max_penetration, std::max(left, 0.0), 3e-5) << "trial " << trial;
  }
}

}  // namespace
}  // namespace clatter::test
