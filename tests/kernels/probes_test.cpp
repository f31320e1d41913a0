// The bounds that let probes be passed over, and the lists that they give, against a search of every triangle.

#include <Eigen/Eigenvalues>

#include "kernels/broadphase/pairs.hpp"
#include "kernels/narrowphase/probe_lists.hpp"
#include "kernels/solver/stiffness.hpp"
#include "tests/meshes.hpp"
#include "world/engine.hpp"

namespace clatter::test {
namespace {

/// Each has a sampled field: one is hollow, one has teeth, and one is flat and has no inside.
std::vector<Shape> fine_meshes() {
  return {nut(0.02, 0.005, 0.01), gear(0.002, 40, 0.01), mesh_of(sheet_mesh(0.05, 24))};
}

float true_distance(const kernels::ProbeField& field, const glm::vec3& point) {
  return kernels::nearest_on(field.view(), point, kernels::runaway).distance;
}

TEST(SampledField, IsNowhereFurtherByItsBoundsThanByItsTriangles) {
  Random random(1);
  for (const Shape& shape : fine_meshes()) {
    Scene scene = open_space();
    scene.bodies = {shaped("a", shape, Vec3(0))};
    World world(scene, one_cpu);
    world.step();
    const kernels::State& state = engine_of(world).storage.state;
    const kernels::BodyModel& model = state.model.bodies[0];
    const kernels::SampledField& samples = state.model.probes.sets[model.probes].field;
    ASSERT_GT(samples.cell, 0);
    const kernels::ProbeField field(state, model, 0);  // with no slop, no sample is taken on trust
    int close = 0;
    for (int i = 0; i < 2000; ++i) {
      const glm::vec3 point(random.vector(1) * (Vec3(model.half) + model.radius * (i % 2 == 0 ? 0.1 : 2)));
      const float distance = true_distance(field, point);
      const kernels::Nearest plane = field.plane_near(point);
      EXPECT_LE(field.rough_bound(point), std::max(distance, 0.0F) + 1e-6);
      // That plane bounds places far from where it was asked for too.
      const glm::vec3 step(random.vector(model.radius));
      EXPECT_LE(plane.distance + glm::dot(plane.normal, step),
                std::max(true_distance(field, point + step), 0.0F) + 1e-6);
      if (distance > 0 && distance < samples.cell) {
        EXPECT_LE(field.bound(point, kernels::runaway), distance + samples.tolerance);
      }
      close += static_cast<int>(i % 2 == 1 && field.rough_bound(point) > 0.8 * distance);
    }
    EXPECT_GT(close, 800);  // or they would be safe, and of no use
  }
}

TEST(ProbeSearch, FindsInOrderEveryProbeThatIsWithinTheSkin) {
  Random random(2);
  const std::vector<Shape> shapes = fine_meshes();
  const auto work = std::make_unique<kernels::SearchWorkspace>();
  for (std::size_t trial = 0; trial < 3; ++trial) {
    Scene scene = open_space();
    scene.bodies = {shaped("a", shapes[trial], Vec3(0)), shaped("b", shapes[(trial + 1) % 3], {1, 0, 0})};
    World world(scene, one_cpu);
    world.step();
    kernels::State state = engine_of(world).storage.state;
    const kernels::Pair pair = kernels::new_pair(state, kernels::make_key(0, 1));
    int near = 0;
    for (int pose = 0; pose < 6; ++pose) {
      state.bodies[1].position = glm::normalize(random.vector(1)) * 0.04;
      state.bodies[1].orientation = random.rotation();
      const kernels::ProbeSearch search(state, pair, false, static_cast<float>(random.between(0.001, 0.02)));
      std::vector<int> found;
      const int count = search.run(kernels::SoloCrew(), *work, [&](int place, int id, float /*gap*/) {
        EXPECT_EQ(place, found.size());
        found.push_back(id / kernels::probe_parts);
      });
      EXPECT_EQ(count, found.size());
      ASSERT_TRUE(std::ranges::is_sorted(found));
      for (int i = 0; i < search.source().count(); ++i) {
        const kernels::FoundProbe probe = search.source().describe(i);
        if (true_distance(search.field(), search.to_field(probe.home)) > 0.9 * search.skin()) continue;
        ++near;
        EXPECT_TRUE(std::ranges::binary_search(found, i)) << "trial " << trial << ", probe " << i;
      }
    }
    EXPECT_GT(near, 20);
  }
}

TEST(Mobility, IsTheLargestEigenvalueOfAPointsInverseMass) {
  Random random(3);
  for (int trial = 0; trial < 200; ++trial) {
    const Vec3 moments(std::exp(random.between(-8, 0)), random.between(0.5, 1), 1);
    const kernels::BodyModel model{.mass = 3, .moment = 0.02F, .inertia = moments};
    const auto exact = [&](const Vec3& arm) {
      const Eigen::Matrix3d cross{{0, -arm.z, arm.y}, {arm.z, 0, -arm.x}, {-arm.y, arm.x, 0}};
      const Eigen::Matrix3d turning =
          cross.transpose() * Eigen::Vector3d(moments.x, moments.y, moments.z).cwiseInverse().asDiagonal() * cross;
      return 1 + Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d>(turning).eigenvalues().maxCoeff() * 3 / 0.02;
    };
    const Vec3 arm = random.vector(0.1);
    const Vec3 step = random.vector(0.02);
    EXPECT_NEAR(kernels::mobility_at(model, arm, 0) / exact(arm), 1, 1e-3);
    EXPECT_GT(kernels::mobility_at(model, arm, static_cast<float>(glm::length(step))), 0.999 * exact(arm + step));
  }
}

}  // namespace
}  // namespace clatter::test
