#include "tests/meshes.hpp"

#include "shapes/kinds.hpp"

namespace clatter::test {

Triangles box_mesh(const Vec3& size, const Vec3& centre) {
  Triangles mesh = shapes::triangles_of(Box{size});
  for (Vec3& vertex : mesh.vertices) vertex += centre;
  return mesh;
}

Triangles joined(Triangles one, const Triangles& other) {
  const auto first = static_cast<int>(one.vertices.size());
  one.vertices.insert(one.vertices.end(), other.vertices.begin(), other.vertices.end());
  for (const auto& [a, b, c] : other.corners) one.corners.push_back({first + a, first + b, first + c});
  return one;
}

Triangles inverted(Triangles mesh) {
  for (auto& corners : mesh.corners) std::swap(corners[0], corners[1]);
  return mesh;
}

Triangles sheet_mesh(double side, int cells) {
  Triangles mesh;
  for (int z = 0; z <= cells; ++z) {
    for (int x = 0; x <= cells; ++x) {
      const int here = static_cast<int>(mesh.vertices.size());
      mesh.vertices.push_back(Vec3(x - cells / 2.0, 0, z - cells / 2.0) * (side / cells));
      if (x < cells && z < cells)
        mesh.corners.insert(mesh.corners.end(),
                            {{here, here + cells + 1, here + 1}, {here + 1, here + cells + 1, here + cells + 2}});
    }
  }
  return mesh;
}

Mesh cup(double radius, double height, double wall) {
  return lathe({{0, 0}, {radius, 0}, {radius, height}, {radius - wall, height}, {radius - wall, wall}, {0, wall}});
}

Mesh mesh_of(const Triangles& triangles) { return {MeshData(triangles)}; }

BodyDef shaped(const std::string& name, const Shape& shape, const Vec3& position) {
  return {.name = name, .shape = shape, .position = position, .material = "m"};
}

std::vector<Shape> every_shape() {
  const Triangles corner =
      joined(box_mesh({0.04, 0.01, 0.015}, {0.02, 0.005, 0}), box_mesh({0.01, 0.02, 0.012}, {0.005, 0.02, 0}));
  return {Box{{0.04, 0.02, 0.03}}, Sphere{0.015},
          Torus{0.016, 0.005},     Cylinder{0.012, 0.035},
          Capsule{0.008, 0.025},   Clump{{{{0, 0, 0}, 0.01}, {{0.014, 0, 0}, 0.008}, {{0, 0.014, 0.003}, 0.007}}},
          tetrahedron(0.04),       tessellated_sphere(0.016, 30),
          mesh_of(corner)};
}

Scene medley(int seed) {
  Scene scene = open_space(0.4, 0.2);
  scene.world.gravity = {0, -g, 0};
  scene.world.seed = seed;
  scene.materials[0].rolling_friction = 0.05;
  scene.bins = {{.size = {0.14, 0.1, 0.14}, .material = "m"}};
  scene.bodies = {box("jelly", {0, 0.012, 0}, {0.03, 0.02, 0.03})};
  scene.bodies[0].stiffness = 0.1;
  scene.bodies[0].yield_strain = 0.1;
  scene.world.spacing = 0.01;
  FillDef bodies{.count = 9, .min = {-0.07, 0, -0.07}, .max = {0.07, 0.22, 0.07}, .speed = 0.3, .spin = 5};
  for (const Shape& shape : every_shape()) bodies.kinds.push_back(shaped("", shape, Vec3(0)));
  scene.fills = {bodies,
                 {.count = 60,
                  .min = {-0.07, 0, -0.07},
                  .max = {0.07, 0.03, 0.07},
                  .kinds = {ball("", Vec3(0), 0.005)},
                  .grains = true}};
  return scene;
}

}  // namespace clatter::test
