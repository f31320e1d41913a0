// Meshes with the faults that real ones have, against the solids that they stand for.
#include "shapes/solid.hpp"
#include "shapes/surfaces.hpp"
#include "shapes/winding.hpp"
#include "tests/meshes.hpp"

namespace clatter::test {
namespace {

constexpr Vec3 brick{3, 2, 1};

void expect_brick(const Triangles& triangles, bool closed, double tolerance = 1e-9) {
  const Inspection facts = inspect(mesh_of(triangles));
  EXPECT_NEAR(facts.volume, 6, 6 * tolerance);
  EXPECT_TRUE(near(facts.centroid, Vec3(0), tolerance));
  EXPECT_TRUE(near(facts.principal_moments, {2.5, 5, 6.5}, 20 * tolerance));
  EXPECT_EQ(facts.closed, closed);
  EXPECT_EQ(facts.sheets, 0);
}

/// Every triangle with vertices of its own, each moved by up to `noise`.
Triangles as_soup(const Triangles& mesh, double noise, Random& random) {
  Triangles soup;
  for (const auto& [a, b, c] : mesh.corners) {
    soup = joined(soup, {{mesh.vertices[a] + random.vector(noise), mesh.vertices[b] + random.vector(noise),
                          mesh.vertices[c] + random.vector(noise)},
                         {{0, 1, 2}}});
  }
  return soup;
}

TEST(Mesh, WindingDoesNotMatter) {
  Triangles mesh = box_mesh(brick);
  expect_brick(mesh, true);
  expect_brick(inverted(mesh), true);
  for (const int i : {0, 3, 4, 7, 8, 11}) std::swap(mesh.corners[i][0], mesh.corners[i][2]);
  expect_brick(mesh, true);
}

TEST(Mesh, HolesAreCapped) {
  Triangles mesh = box_mesh(brick);
  mesh.corners.resize(10);
  mesh.corners.erase(mesh.corners.begin() + 8);
  expect_brick(inverted(mesh), false);
  EXPECT_EQ(inspect(mesh_of(mesh)).holes, 2);
}

TEST(Mesh, CracksAndDoubledFacesAreMended) {
  Random random(1);
  expect_brick(as_soup(box_mesh(brick), 5e-4, random), true, 2e-3);
  expect_brick(joined(box_mesh(brick), inverted(box_mesh(brick))), true);
}

TEST(Mesh, TJunctionsAreStitched) {
  Triangles mesh;
  const Triangles whole = box_mesh(brick);
  for (int i = 0; i < 12; ++i) {  // each is cut elsewhere, so no two share a whole edge
    const auto [a, b, c] = whole.corners[i];
    const auto between = [&](int from, int to) {
      return glm::mix(whole.vertices[from], whole.vertices[to], 0.21 + 0.023 * i);
    };
    const Triangles pieces{
        {whole.vertices[a], whole.vertices[b], whole.vertices[c], between(a, b), between(b, c), between(c, a)},
        {{0, 3, 5}, {3, 1, 4}, {4, 2, 5}, {3, 4, 5}}};
    mesh = joined(mesh, i % 3 == 0 ? inverted(pieces) : pieces);
  }
  expect_brick(mesh, true);
}

TEST(Mesh, PartsMayShareAnEdgeOrAFace) {
  const Triangles one = box_mesh(Vec3(1));
  EXPECT_NEAR(inspect(mesh_of(joined(one, inverted(box_mesh(Vec3(1), {1, 1, 0}))))).volume, 2, 1e-9);
  expect_brick(joined(box_mesh({3, 2, 0.5}, {0, 0, 0.25}), box_mesh({3, 2, 0.5}, {0, 0, -0.25})), true);
}

TEST(Mesh, APartInsideAnotherIsAHollowOnlyIfItFacesInwards) {
  const Triangles inner = box_mesh(Vec3(0.5));
  const Triangles hollow = joined(box_mesh(brick), inverted(inner));
  EXPECT_NEAR(inspect(mesh_of(hollow)).volume, 6 - 0.125, 1e-9);
  EXPECT_NEAR(inspect(mesh_of(inverted(hollow))).volume, 6 - 0.125, 1e-9);
  EXPECT_NEAR(inspect(mesh_of(joined(hollow, box_mesh(Vec3(0.1))))).volume, 6 - 0.125 + 0.001, 1e-9);
  expect_brick(joined(box_mesh(brick), inner), true);
}

TEST(Mesh, ASheetBecomesAShell) {
  Mesh mesh = mesh_of(sheet_mesh(2, 3));
  EXPECT_EQ(inspect(mesh).sheets, 1);
  EXPECT_NEAR(inspect(mesh).volume, 4 * 0.02, 1e-9);
  mesh.thickness = 0.1;
  EXPECT_TRUE(near(inspect(mesh).principal_moments, Vec3(4.01, 4.01, 8) * (0.4 / 12), 1e-9));

  Triangles tray = box_mesh(Vec3(1));
  tray.corners.resize(10);
  EXPECT_NEAR(inspect(mesh_of(tray)).volume, 1, 1e-9);
  EXPECT_NEAR(inspect(Mesh{.data = MeshData(tray), .thickness = 0.01}).volume, 0.05, 1e-9);
}

TEST(Mesh, MovedTurnedAndRewoundItIsTheSameBody) {
  const Triangles original =
      joined(shapes::triangles_of(Torus{0.03, 0.01}), box_mesh({0.01, 0.03, 0.02}, {0.004, 0.03, 0.01}));
  const Inspection expected = inspect(mesh_of(original));
  const auto flight = [](const Triangles& triangles, const Vec3& position, const Quat& orientation) {
    Scene scene = on_floor(0.3, 0.3);
    scene.bodies = {moving(shaped("a", mesh_of(triangles), position), {0.1, 0, 0}, {3, 1, 2})};
    scene.bodies[0].orientation = orientation;
    World world(scene, one_cpu);
    run(world, 0.15);  // through its first bounce
    return std::pair(world.centre_of_mass(state_of(world, "a")),
                     state_of(world, "a").orientation * glm::conjugate(orientation));
  };
  const auto [centre, turn] = flight(original, {0, 0.08, 0}, {1, 0, 0, 0});
  for (unsigned seed = 0; seed < 5; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Quat rotation = random.rotation();
    const Vec3 shift = random.vector(50);
    Triangles mesh = original;
    for (Vec3& vertex : mesh.vertices) vertex = rotation * vertex + shift;
    for (auto& corners : mesh.corners) {
      if (random.between(0, 1) < 0.5) std::swap(corners[0], corners[1]);
    }
    std::ranges::shuffle(mesh.corners, std::mt19937(seed));
    const Inspection facts = inspect(mesh_of(mesh));
    EXPECT_NEAR(facts.volume / expected.volume, 1, 1e-9);
    EXPECT_TRUE(near(facts.centroid, rotation * expected.centroid + shift, 1e-9));
    EXPECT_TRUE(near(facts.principal_moments / expected.principal_moments, Vec3(1), 1e-8));

    const Quat back = glm::conjugate(rotation);
    const auto [other_centre, other_turn] = flight(mesh, Vec3(0, 0.08, 0) - back * shift, back);
    EXPECT_TRUE(near(other_centre, centre, 5e-4));
    EXPECT_GT(std::abs(glm::dot(other_turn, turn)), 0.9995);
  }
}

TEST(Mesh, TheFieldIsTheDistanceToTheSurfaceAndAgreesWithTheWindingNumber) {
  const Torus torus{0.03, 0.01};
  const auto solid =
      shapes::solid_of(mesh_of(shapes::triangles_of(torus)), {.frame = shapes::Frame::own}, limits::particles);
  const shapes::Winding winding(solid->triangles);
  Random random(2);
  for (int trial = 0; trial < 2000; ++trial) {
    const Vec3 point = random.vector(0.05) * Vec3(1, 0.4, 1);
    const double exact = std::hypot(std::hypot(point.x, point.z) - torus.radius, point.y) - torus.tube_radius;
    const double distance = kernels::nearest_on(solid->view(), point, 1).distance;
    ASSERT_NEAR(distance, exact, 4e-4);  // the triangles' own error
    ASSERT_NEAR(winding.at(point), distance < 0 ? 1 : 0, 0.1);
  }
}

TEST(Mesh, ParticlesGrowWithTheSurfaceAndAreMadeOnce) {
  const Mesh mesh = tessellated_sphere(0.05, 2000);
  const Inspection coarse = inspect(mesh, 0.004);
  const Inspection fine = inspect(mesh, 0.001);
  EXPECT_NEAR(static_cast<double>(fine.particles) / coarse.particles, 16, 1.5);
  EXPECT_LT(fine.largest_gap, 0.001);
  EXPECT_EQ(fine.volume, coarse.volume);
  EXPECT_EQ(shapes::solid_of(mesh, {0.001}, limits::particles),
            shapes::solid_of(Mesh(mesh), {0.001}, limits::particles));
  EXPECT_TRUE(mentions(message_of<InputError>([&] { return inspect(mesh, 1e-6); }), "larger spacing"));
}

TEST(Mesh, UpAndScaleTurnAndSizeIt) {
  const MeshData data(box_mesh(brick, {0, 0, 5}));
  EXPECT_TRUE(near(inspect(Mesh{data, 0.01, Up::z}).centroid, {0, 0.05, 0}, 1e-12));
  EXPECT_TRUE(near(bounds_of(Mesh{data, 2, Up::z})[1], {3, 11, 2}, 1e-12));
  EXPECT_TRUE(near(bounds_of(Mesh{data, 1, Up::x})[1], {1, 1.5, 5.5}, 1e-12));
}

TEST(Mesh, RefusesWhatIsNoSurface) {
  const auto refusal = [](const Triangles& triangles) {
    return message_of<InputError>([&] { return MeshData(triangles); });
  };
  EXPECT_TRUE(mentions(refusal({}), "no faces"));
  EXPECT_TRUE(mentions(refusal({{{0, 0, 0}, {1, 0, 0}, {2, 0, 0}}, {{0, 1, 2}}}), "no faces"));
  EXPECT_TRUE(mentions(refusal({{{0, 0, 0}, {1, 0, 0}}, {{0, 1, 2}}}), "vertex 2"));
  EXPECT_TRUE(mentions(refusal({{{0, 0, 0}, {1, 0, 0}, {0, NAN, 0}}, {{0, 1, 2}}}), "not finite"));
}

TEST(Primitives, ClosedFormsAgreeWithTheirTriangles) {
  for (const Shape& shape : {Shape(Torus{0.03, 0.01}), Shape(Cylinder{0.01, 0.05}), Shape(Capsule{0.01, 0.03})}) {
    const Inspection exact = inspect(shape);
    const Inspection faceted = inspect(mesh_of(shapes::triangles_of(shape)));
    EXPECT_NEAR(faceted.volume / exact.volume, 0.98, 0.02);
    EXPECT_TRUE(
        near(faceted.principal_moments / faceted.volume / (exact.principal_moments / exact.volume), Vec3(0.99), 0.02));
  }
  const Inspection four = inspect(tetrahedron(2));
  EXPECT_NEAR(four.volume, 8 / (6 * std::numbers::sqrt2), 1e-12);
  EXPECT_TRUE(near(four.principal_moments, Vec3(four.volume * 4 / 20), 1e-12));
}

TEST(Primitives, AClumpCountsItsOverlapOnce) {
  const double lens = pi * 5 / 12;  // of two unit spheres, one radius apart
  const Inspection pair = inspect(Clump{{{{1, 2, 3}, 1}, {{1, 3, 3}, 1}, {{1, 2, 3}, 0.5}}});
  EXPECT_NEAR(pair.volume, 8 * pi / 3 - lens, 1e-3);
  EXPECT_TRUE(near(pair.centroid, {1, 2.5, 3}, 1e-4));
}

TEST(Primitives, ATessellatedSphereHasTheTrianglesAskedFor) {
  double before = 0;
  for (const int count : {4, 6, 8, 10, 50, 322, 5000}) {
    const Inspection facts = inspect(tessellated_sphere(1, count));
    EXPECT_EQ(facts.triangles, count);
    EXPECT_TRUE(facts.closed);
    EXPECT_GT(facts.volume, before);
    before = facts.volume;
  }
  EXPECT_NEAR(before, 4 * pi / 3, 0.015);
  EXPECT_TRUE(mentions(message_of<InputError>([] { return tessellated_sphere(1, 7); }), "even"));
}

}  // namespace
}  // namespace clatter::test
