// The work on real scans.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/input_file.hpp"
#include "bench/work.hpp"
#include "clatter/limits.hpp"
#include "shapes/mesh_formats.hpp"
#include "shapes/repair.hpp"
#include "shapes/scatter.hpp"

namespace clatter::bench {
namespace {

/// Each piece's triangles use only its own vertices, which follow those of the piece before.
Pieces pieces_in(const std::filesystem::path& file) {
  const Triangles mesh = shapes::read_obj(base::read_file(file, limits::mesh_file_bytes, "simplify it"));
  std::vector<int> furthest(mesh.vertices.size());
  for (const auto& corners : mesh.corners)
    furthest[std::ranges::min(corners)] = std::max(furthest[std::ranges::min(corners)], std::ranges::max(corners));
  Pieces pieces;
  for (int i = 0, end = -1; std::cmp_less(i, mesh.vertices.size()); ++i) {
    if (i > end) pieces.emplace_back();
    end = std::max({end, i, furthest[i]});
    pieces.back().push_back(mesh.vertices[i]);
  }
  return pieces;
}

MeshData cut_finer(const MeshData& data, int cuts) {
  const Triangles& coarse = repaired_of(data)->mesh;
  Triangles fine;
  for (const auto& [a, b, c] : coarse.corners) {
    const auto add = [&, from = coarse.vertices[a], u = coarse.vertices[b] - coarse.vertices[a],
                      v = coarse.vertices[c] - coarse.vertices[a]](std::array<glm::dvec2, 3> places) {
      const auto first = static_cast<int>(fine.vertices.size());
      for (const glm::dvec2& place : places)
        fine.vertices.push_back(from + (u * place.x + v * place.y) / static_cast<double>(cuts));
      fine.corners.push_back({first, first + 1, first + 2});
    };
    for (int i = 0; i < cuts; ++i) {
      for (int k = 0; i + k < cuts; ++k) {
        add({{{i, k}, {i + 1, k}, {i, k + 1}}});
        if (i + k + 1 < cuts) add({{{i + 1, k}, {i + 1, k + 1}, {i, k + 1}}});
      }
    }
  }
  return MeshData(fine);
}

}  // namespace

Work scans_work(const std::filesystem::path& folder, int cuts) {
  Work work{
      cuts == 1 ? "25 scans" : fmt::format("{}x triangles", cuts * cuts), Kind::scans, {.world = {.sleep = false}}, 4};
  work.scene.materials = {{.name = "goods", .friction = 0.5, .rolling_friction = 0.002}};
  work.scene.planes.push_back({.material = "goods"});
  for (const Vec3& normal : {Vec3(1, 0, 0), Vec3(-1, 0, 0), Vec3(0, 0, 1), Vec3(0, 0, -1)})
    work.scene.planes.push_back({.point = normal * -0.4, .normal = normal, .material = "goods"});

  const auto masses =
      nlohmann::ordered_json::parse(base::read_file(folder / "masses.json", limits::mesh_file_bytes, ""));
  std::vector<std::pair<BodyDef, Pieces>> kinds;
  for (const auto& [name, mass] : masses.items()) {
    const MeshData data = load_mesh(folder / name);
    kinds.emplace_back(
        BodyDef{
            .shape = Mesh{cuts == 1 ? data : cut_finer(data, cuts)}, .material = "goods", .mass = mass.get<double>()},
        pieces_in(folder / (std::filesystem::path(name).stem().string() + "-pieces.obj")));
  }

  for (std::size_t i = 0; i < 25; ++i) {
    BodyDef& body = work.scene.bodies.emplace_back(kinds.at(i % kinds.size()).first);
    body.position = Vec3(glm::ivec3(i % 2, i / 4, i / 2 % 2)) * 0.3 + Vec3(-0.15, 0.25, -0.15);

    work.pieces.push_back(kinds[i % kinds.size()].second);
  }
  return work;
}

void turn_scans(Work& work, unsigned seed) {
  shapes::Random random(seed);
  for (BodyDef& body : work.scene.bodies) body.orientation = random.rotation();
}

}  // namespace clatter::bench
