// Fixed surfaces that hold things where they are drawn.
#include "checkpoint/codec.hpp"
#include "shapes/kinds.hpp"
#include "tests/meshes.hpp"

namespace clatter::test {
namespace {

/// Where the bottom of a small ball comes to rest, from the origin.
double resting_height(const BodyDef& holder) {
  Scene scene = on_floor();
  scene.planes.clear();
  scene.bodies = {holder, ball("a", {0.003, 0.01, 0.002}, 0.005)};
  World world(scene, one_cpu);
  run(world, 0.6);
  return state_of(world, "a").position.y - 0.005;
}

BodyDef holder_of(const Shape& shape) { return fixed(shaped("holder", shape, Vec3(0))); }

Triangles with_no_lid(const Vec3& size) {
  Triangles mesh = box_mesh(size);
  mesh.corners.erase(mesh.corners.begin() + 6, mesh.corners.begin() + 8);
  return mesh;
}

bool is_sheet(const BodyDef& body) {
  return drawn_shapes(World({.materials = {{"m"}}, .bodies = {body}}, one_cpu)).at(0).sheet;
}

TEST(Vessel, ASurfaceThatFacesInwardsKeepsThingsInIfItIsFixed) {
  const Mesh room = mesh_of(inverted(box_mesh(Vec3(0.1))));
  EXPECT_NEAR(resting_height(holder_of(room)), -0.05, 5e-5);
  BodyDef lift = shaped("lift", room, Vec3(0));
  EXPECT_FALSE(is_sheet(lift));
  lift.is_kinematic = true;
  EXPECT_NEAR(resting_height(lift), -0.05, 5e-5);
}

TEST(Vessel, ItKeepsItsShelvesAndFurniture) {
  const Triangles room = inverted(box_mesh(Vec3(0.1)));
  EXPECT_NEAR(resting_height(holder_of(mesh_of(joined(room, sheet_mesh(0.04))))), 0, 5e-5);
  EXPECT_NEAR(resting_height(holder_of(mesh_of(joined(room, box_mesh(Vec3(0.02), {0, -0.03, 0}))))), -0.02, 5e-5);
  EXPECT_NEAR(inspect(mesh_of(joined(room, sheet_mesh(0.04)))).volume, 0.001, 1e-12);
}

TEST(Vessel, AnOpenSurfaceCarriesThingsWhereItIsDrawn) {
  EXPECT_NEAR(resting_height(holder_of(mesh_of(sheet_mesh(5, 4)))), 0, 5e-5);
  EXPECT_NEAR(resting_height(holder_of(mesh_of(with_no_lid(Vec3(0.1))))), -0.05, 5e-5);
  EXPECT_NEAR(resting_height(holder_of(mesh_of(with_no_lid({0.02, 0.4, 0.02})))), -0.2, 5e-5);
  EXPECT_NEAR(resting_height(holder_of(Mesh{.data = MeshData(sheet_mesh(1)), .thickness = 0.004})), 0.002, 5e-5);
}

TEST(Vessel, ScansAndGeneratedShapesStaySolid) {
  Triangles scan = shapes::triangles_of(Sphere{0.05});
  for (const int i : {700, 500, 300}) scan.corners.erase(scan.corners.begin() + i);
  const Shape down_the_outside = lathe({{0, 0.02}, {0.01, 0.02}, {0.01, 0}, {0, 0}});
  for (const Shape& shape : std::vector<Shape>{
           mesh_of(scan), down_the_outside, tetrahedron(0.1), tessellated_sphere(0.1, 4), tessellated_sphere(0.1, 80),
           hull(scan.vertices), gear(0.002, 12, 0.01, 0.005), bolt(0.01, 0.0015, 0.01), nut(0.01, 0.0015, 0.008)})
    EXPECT_FALSE(is_sheet(holder_of(shape)));
  for (const Shape& shape : every_shape()) {
    if (!std::holds_alternative<Mesh>(shape)) {
      EXPECT_FALSE(is_sheet(holder_of(compound({{shape}, {Box{Vec3(0.01)}}}))));
    }
  }
}

TEST(Vessel, AStoredMeshMeansWhatItDid) {
  const Triangles bars = joined(box_mesh({5, 1, 1}), box_mesh({1, 5, 1}));
  checkpoint::Document stored = checkpoint::document_of(MeshData(inverted(bars)));
  EXPECT_TRUE(is_sheet(holder_of(Mesh{checkpoint::mesh_of(stored)})));
  EXPECT_NEAR(inspect(Mesh{checkpoint::mesh_of(stored)}).volume, 9, 5e-3);
  stored.erase("fixed_roles");
  stored.erase("weighs_as_union");
  EXPECT_FALSE(is_sheet(holder_of(Mesh{checkpoint::mesh_of(stored)})));
  EXPECT_NEAR(inspect(Mesh{checkpoint::mesh_of(stored)}).volume, 10, 1e-9);
}

}  // namespace
}  // namespace clatter::test
