// Parts that overlap, hulls and compounds, against closed forms.
#include "tests/meshes.hpp"

namespace clatter::test {
namespace {

void expect_same_mass(const Inspection& got, const Inspection& expected, double share) {
  EXPECT_NEAR(got.volume / expected.volume, 1, share);
  EXPECT_TRUE(near(got.centroid, expected.centroid, share * glm::distance(expected.low, expected.high)));
  EXPECT_TRUE(near(got.principal_moments / expected.principal_moments, Vec3(1), 2 * share));
}

TEST(Union, OverlappingPartsWithFlushFacesWeighOnce) {
  const Triangles parts = joined(box_mesh({2, 2, 1}, {-0.5, 0, 0}), box_mesh({2.2, 2, 1}, {0.4, 0, 0}));
  expect_same_mass(inspect(mesh_of(parts)), inspect(Box{{3, 2, 1}}), 5e-4);
}

TEST(Union, ACrossHasTheMomentsOfItsBarsLessTheirCommonCube) {
  const Inspection cross = inspect(mesh_of(joined(box_mesh({5, 1, 1}), box_mesh({1, 5, 1}))));
  EXPECT_NEAR(cross.volume, 9, 5e-3);
  EXPECT_TRUE(near(cross.principal_moments, Vec3(138, 138, 258) / 12.0, 0.01));
}

TEST(Union, PartsMayLieHundredsDeep) {
  Triangles parts;
  for (int i = 0; i <= 200; ++i) parts = joined(parts, box_mesh({2, 2, 1}, {i / 200.0 - 0.5, 0, 0}));
  expect_same_mass(inspect(mesh_of(parts)), inspect(Box{{3, 2, 1}}), 2e-3);
}

TEST(Union, BricksMayShareAllTheirFaces) {
  Triangles parts;
  for (int i = 0; i < 27; ++i) parts = joined(parts, box_mesh(Vec3(1), glm::ivec3(i, i / 3, i / 9) % 3 - 1));
  expect_same_mass(inspect(mesh_of(parts)), inspect(Box{Vec3(3)}), 1e-6);
  EXPECT_EQ(inspect(mesh_of(parts)).parts, 27);
}

TEST(Union, SmallPartsMayLieFarApart) {
  Triangles parts;
  for (const double x : {-200.0, 200.0})
    parts = joined(parts, joined(box_mesh(Vec3(1), {x, 0, 0}), box_mesh(Vec3(1), {x + 0.5, 0.5, 0.5})));
  EXPECT_NEAR(inspect(mesh_of(parts)).volume, 4 - 0.25, 2e-3);
}

TEST(Union, ABarThroughAHollowFillsOnlyWhatWasEmpty) {
  const Triangles shell = joined(box_mesh(Vec3(4)), inverted(box_mesh(Vec3(2))));
  EXPECT_NEAR(inspect(mesh_of(joined(shell, box_mesh({6, 1, 1})))).volume, 64 - 8 + 2 + 2, 0.02);
}

TEST(ConvexHull, LeavesOutInnerCoplanarAndRepeatedPoints) {
  std::vector<Vec3> points(686);
  for (int i = 0; i < 686; ++i) points[i] = (Vec3(glm::ivec3(i, i / 7, i / 49) % 7) / 6.0 - 0.5) * Vec3(3, 2, 1);
  Random random(1);
  for (int trial = 0; trial < 20; ++trial) {
    const Inspection facts = inspect(hull(points));
    expect_same_mass(facts, inspect(Box{{3, 2, 1}}), 1e-6);
    EXPECT_TRUE(facts.closed);
    const Quat rotation = random.rotation();
    for (Vec3& point : points) point = rotation * point;
  }
}

TEST(ConvexHull, OfPointsOnASphereHasThemAllAsCorners) {
  Random random(2);
  std::vector<Vec3> points(3000);
  for (Vec3& point : points) point = glm::normalize(random.vector(1));
  const Inspection facts = inspect(hull(points));
  EXPECT_EQ(facts.triangles, 2 * 3000 - 4);  // by Euler's formula
  EXPECT_NEAR(facts.volume, 4 * pi / 3, 0.03);
}

TEST(ConvexHull, RefusesPointsWithNoInside) {
  const auto refusal = [](const std::vector<Vec3>& points) {
    return message_of<InputError>([&] { return hull(points); });
  };
  EXPECT_TRUE(mentions(refusal({}), "from 4"));
  EXPECT_TRUE(mentions(refusal(std::vector(5, Vec3(1))), "one plane"));
  EXPECT_TRUE(mentions(refusal({{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0.3, 0.3, 0.4}}), "one plane"));
  EXPECT_TRUE(mentions(refusal({{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {NAN, 0, 0}}), "points"));
}

TEST(Compound, PlacesAndTurnsItsParts) {
  const Quat quarter(1, 0, 0, 1);
  const Shape halves =
      compound({{Box{{2, 2, 1}}, {-0.5, 0, 0}}, {mesh_of(box_mesh({2, 1.5, 1})), {0.75, 0, 0}, quarter}});
  expect_same_mass(inspect(halves), inspect(Box{{3, 2, 1}}), 5e-4);
  expect_same_mass(inspect(compound({{halves}, {halves}, {Sphere{0.4}}})), inspect(Box{{3, 2, 1}}), 1e-3);
}

TEST(Compound, CrossedCylindersShareASteinmetzSolid) {
  const Cylinder pipe{1, 4};
  EXPECT_NEAR(inspect(compound({{pipe}, {pipe, Vec3(0), {1, 1, 0, 0}}})).volume / (8 * pi - 16.0 / 3), 1, 2e-3);
}

TEST(Compound, OfSpheresIsAClump) {
  const Shape pair = compound({{Sphere{1}}, {Clump{{{{3, 0, 0}, 1}}}, {0, 1, 0}, {1, 0, 0, 1}}});
  EXPECT_TRUE(near(std::get<Clump>(pair).spheres.at(1).centre, {0, 4, 0}, 1e-12));
}

TEST(Compound, EachPartKeepsItsOwnSheets) {
  Triangles tray = box_mesh(Vec3(1));
  tray.corners.resize(10);
  const Mesh shell{.data = MeshData(tray), .thickness = 0.01};
  EXPECT_NEAR(inspect(compound({{shell}, {mesh_of(tray), {2, 0, 0}}})).volume, 1.05, 1e-9);
  const auto mixed = [&] { return compound({{shell}, {Mesh{.data = shell.data, .thickness = 0.02}}}); };
  EXPECT_TRUE(mentions(message_of<InputError>(mixed), "parts.1.thickness"));
}

TEST(Compound, AndHullsAreReadFromScenes) {
  const Folder folder;
  folder.write("cloud.obj", "v 0 0 0\nv 60 0 0\nv 0 60 0\nv 0 0 60\nv 5 5 5\n");
  const auto volume_of = [&](const std::string& keys) {
    return inspect(parse_scene("[[body]]\n" + keys, folder.path("a.toml")).bodies.at(0).shape).volume;
  };
  const std::string of_file = "{ shape = 'hull', file = 'cloud.obj', units = 'cm' }";
  const std::string of_points =
      "{ shape = 'hull', points = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]], scale = 0.3, position = [1, 0, 0] }";
  EXPECT_NEAR(volume_of("shape = 'compound'\nparts = [" + of_file + ", " + of_points + "]"), 0.036 + 0.0045, 1e-12);
  const auto refusal = [&](const std::string& keys) { return message_of<InputError>([&] { return volume_of(keys); }); };
  EXPECT_TRUE(mentions(refusal("shape = 'hull'"), "or a file"));
  EXPECT_TRUE(mentions(refusal("shape = 'compound'\nparts = []"), "a.toml:3: body.0.parts: "));
  EXPECT_TRUE(mentions(refusal("shape = 'compound'\nparts = [{ shape = 'sphere', radius = -1 }]"), "parts.0.radius"));
  EXPECT_TRUE(mentions(refusal("shape = 'compound'\nparts = [{ shape = 'sphere', mass = 1 }]"), "parts.0.mass"));
}

}  // namespace
}  // namespace clatter::test
