#include "render/camera.hpp"

#include "game/pacer.hpp"
#include "tests/support.hpp"

namespace clatter::test {
namespace {

using render::Camera;

Camera any_camera(Random& random) {
  return {random.vector(5),
          random.between(0.1, 9),
          random.between(-180, 180),
          random.between(-89, 89),
          {random.between(200, 2000), random.between(200, 2000)}};
}

TEST(Camera, RaysPixelsAndTheMatrixAgree) {
  Random random(1);
  for (int i = 0; i < 100; ++i) {
    const Camera camera = any_camera(random);
    const glm::dvec2 pixel = camera.size * glm::dvec2(random.between(0, 1), random.between(0, 1));
    const render::Ray ray = camera.ray(pixel);
    const Vec3 point = ray.origin + ray.direction * camera.distance;
    EXPECT_LT(glm::distance(camera.project(point), pixel), 1e-6);
    const glm::dvec4 clip = camera.sight().view_projection(camera.target) * glm::dvec4(point - camera.target, 1);
    EXPECT_LT(glm::distance((glm::dvec2(clip.x, -clip.y) / clip.w + 1.0) * camera.size / 2.0, pixel), 1e-6);
  }
}

TEST(Camera, FramingShowsTheWholeExtent) {
  Random random(2);
  for (int i = 0; i < 100; ++i) {
    Camera camera = any_camera(random);
    const render::Extent extent{random.vector(3), random.between(0.01, 5)};
    camera.frame(extent);
    const glm::dvec2 pixel = camera.project(extent.centre + glm::normalize(random.vector(1)) * extent.radius);
    EXPECT_LT(glm::distance(pixel, camera.size / 2.0), std::min(camera.size.x, camera.size.y) / 2);
  }
}

TEST(Camera, PansWithTheMouseOrbitsItsTargetAndWalksLevel) {
  Camera camera;
  camera.pan({30, -20});
  EXPECT_LT(glm::distance(camera.project(Vec3(0)), camera.size / 2.0 + glm::dvec2(30, -20)), 1e-9);
  const Vec3 target = camera.target;
  camera.orbit({100, 9999});
  camera.zoom(2);
  EXPECT_EQ(camera.pitch, 89);
  EXPECT_EQ(camera.target, target);
  EXPECT_LT(camera.distance, 1);
  camera.walk({0, 0, 1});
  EXPECT_EQ(camera.target.y, target.y);
  EXPECT_NEAR(glm::distance(camera.target, target), camera.distance, 1e-12);
}

TEST(StepClock, GivesSixtyStepsASecondAtAnyFrameRateAndDropsABacklog) {
  for (const int rate : {13, 60, 144}) {
    game::StepClock clock;
    int steps = 0;
    for (int frame = 0; frame < 10 * rate; ++frame) {
      clock.advance(1.0 / rate, 1);
      steps += clock.take();
    }
    EXPECT_NEAR(steps, 600, 1);
    clock.advance(100, 1);
    EXPECT_LE(clock.take(), 15);
  }
}

}  // namespace
}  // namespace clatter::test
