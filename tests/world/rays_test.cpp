// Rays in bulk.
#include "tests/meshes.hpp"

namespace clatter::test {
namespace {

class Rays : public OnBackend {};

TEST_P(Rays, InBulkAreThoseOfOneAtATimeOnEveryBackEnd) {
  Scene scene = on_floor();
  Random random(3);
  for (const Shape& shape : every_shape()) {
    scene.bodies.push_back(shaped("", shape, Vec3(0.07 * static_cast<double>(scene.bodies.size()), 0.1, 0)));
    scene.bodies.back().orientation = random.rotation();
  }
  const World world(scene, {GetParam()});
  const World cpu(scene, one_cpu);
  std::vector<Vec3> origins;
  std::vector<Vec3> directions;
  for (std::size_t i = 0; i < 300; ++i) {
    origins.push_back(Vec3(0.2, 0.5, 0) + random.vector(0.3));
    directions.push_back(scene.bodies[i % scene.bodies.size()].position + random.vector(0.03) - origins.back());
  }
  const std::vector<RayHit> hits = world.cast_rays(origins, directions, 0.6);
  int on_bodies = 0;
  for (std::size_t i = 0; i < hits.size(); ++i) {
    const std::optional<RayHit> hit = cpu.cast_ray(origins[i], directions[i], 0.6);
    ASSERT_EQ(hits[i].body.index, hit ? hit->body.index : -1) << i;
    if (!hit) continue;
    EXPECT_EQ(hits[i].distance, hit->distance);
    EXPECT_EQ(hits[i].normal, hit->normal);
    EXPECT_LT(glm::dot(hit->normal, directions[i]), 0);
    on_bodies += hit->point.y > 0.01 ? 1 : 0;
  }
  EXPECT_GT(on_bodies, 50);
}

TEST_P(Rays, MeetGrainsAndRoundShapesWhereGeometrySays) {
  Scene scene = open_space();
  scene.bodies = {shaped("can", Cylinder{0.05, 0.2}, {0, 0, 0}), shaped("ring", Torus{0.04, 0.01}, {1, 0, 0})};
  scene.grains = {{"sand", "m", {{{2, 0, 0}, Vec3(0), Vec3(0), 0.005}}}};
  const World world(scene, {GetParam()});
  const std::vector<Vec3> origins{{0.03, 0, 1}, {1, 0.006, 1}, {2.003, 0, 1}, {3, 0, 1}};
  const std::vector<RayHit> hits = world.cast_rays(origins, std::vector{Vec3(0, 0, -5)});
  EXPECT_NEAR(hits[0].distance, 0.96, 1e-6);
  EXPECT_TRUE(near(hits[0].normal, {0.6, 0, 0.8}, 1e-5));
  EXPECT_NEAR(hits[1].distance, 0.952, 1e-5);
  EXPECT_TRUE(near(hits[2].point, {2.003, 0, 0.004}, 1e-6));
  EXPECT_EQ(hits[2].body.index, -1);
  EXPECT_EQ(hits[3].distance, INFINITY);
  EXPECT_THROW((void)world.cast_rays(origins, std::vector{Vec3(0)}), InputError);
}

INSTANTIATE_TEST_SUITE_P(Backends, Rays, testing::Values(Backend::cpu, Backend::emulated, Backend::cuda), backend_name);

}  // namespace
}  // namespace clatter::test
