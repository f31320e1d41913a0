#include "dataset/models.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <glm/gtc/packing.hpp>
#include <nlohmann/json.hpp>

#include "dataset/drawn.hpp"
#include "shapes/paint.hpp"
#include "shapes/repair.hpp"
#include "shapes/solid.hpp"

namespace clatter::dataset {
namespace {

/// The greatest distance between two of the points. Two that are that far apart lie at least half of it from the middle
/// on average, so most pairs need no look.
double diameter_of(std::vector<Vec3> points, const Vec3& middle) {
  const auto reach = [&](const Vec3& point) { return glm::distance(point, middle); };
  std::ranges::sort(points, std::greater<>(), reach);
  double best = 0;
  for (std::size_t i = 0; i < points.size() && 2 * reach(points[i]) > best; ++i) {
    const auto end =
        std::ranges::partition_point(points, [&](const Vec3& other) { return reach(points[i]) + reach(other) > best; });
    for (auto other = points.begin(); other != end; ++other) best = std::max(best, glm::distance(points[i], *other));
  }
  return best;
}

glm::vec3 tint_of(const Paint::Corner& corner) { return glm::unpackUnorm4x8(corner.colour); }

/// BOP's toolkit takes one texture and no tint, or else a colour for each vertex. This returns the first if it can.
/// Otherwise it puts the textures into the corners' colours.
std::optional<std::string> flatten(Paint& paint) {
  const Paint::Corner first = paint.corners.at(0);
  const bool even =
      std::cmp_equal(std::ranges::count(paint.corners, first.colour, &Paint::Corner::colour), paint.corners.size());
  if (even && paint.coats.size() == 1 && paint.coats[0].image) {
    if (first.colour == shapes::white) return *paint.coats[0].image;
    render::Picture picture = decoded(*paint.coats[0].image);
    for (int channel = 0; unsigned char& value : picture.rgb) {
      value = static_cast<unsigned char>(std::lround(static_cast<float>(value) * tint_of(first)[channel]));
      channel = (channel + 1) % 3;
    }
    return png_of(picture);
  }
  for (const Paint::Coat& coat : paint.coats) {
    if (!coat.image) continue;
    const render::Picture picture = decoded(*coat.image);
    const glm::ivec2 size(picture.width, picture.height);
    for (const unsigned number : coat.corners) {
      Paint::Corner& corner = paint.corners[number];
      // From a little inside the triangle, since the texture repeats.
      const auto uv_of = [&](unsigned k) { return glm::vec2(paint.corners[k].uv[0], paint.corners[k].uv[1]); };
      const unsigned start = number / 3 * 3;
      const glm::vec2 uv = glm::mix(uv_of(number), (uv_of(start) + uv_of(start + 1) + uv_of(start + 2)) / 3.0F, 1e-3F);
      const glm::ivec2 pixel = glm::clamp(glm::ivec2(glm::fract(uv) * glm::vec2(size)), glm::ivec2(0), size - 1);
      const auto rgb = std::span(picture.rgb).subspan(3 * (static_cast<std::size_t>(pixel.y) * size.x + pixel.x));
      corner.colour = shapes::packed_colour(tint_of(corner) * glm::vec3(rgb[0], rgb[1], rgb[2]) / 255.0F);
    }
  }
  return {};
}

void add_model(const Mesh& mesh, const std::string& stem, DatasetFiles& files) {
  const MeshData::Repaired& data = *repaired_of(mesh.data);
  Triangles surface{data.mesh.vertices, {}};
  for (Vec3& vertex : surface.vertices) vertex -= data.extent.low;  // so that floats serve far from the origin
  for (std::size_t i = 0; i < data.roles.size(); ++i) {
    if (data.roles[i] != shapes::Role::cap &&
        glm::length(shapes::normal_of(surface.vertices, data.mesh.corners[i])) > 0)
      surface.corners.push_back(data.mesh.corners[i]);
  }
  const std::vector<Vertex> vertices = shapes::shaded(surface);
  std::vector<Vec3> points;
  for (const auto& corners : surface.corners) {
    for (const int corner : corners) points.push_back(data.mesh.vertices[corner]);
  }
  Paint paint = data.paintwork ? *shapes::paint_at(*data.paintwork, points)
                               : Paint{std::vector(points.size(), Paint::Corner{{}, shapes::primer}), {}};
  const std::optional<std::string> image = flatten(paint);

  std::map<std::string, int> numbers;
  std::string rows;
  std::string faces;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Vec3 point = points[i] * (mesh.scale * millimetres);
    const glm::vec4& normal = vertices[i].normal;
    const Paint::Corner tint = paint.corners[i];
    const std::string row = fmt::format(
        "{:.9g} {:.9g} {:.9g} {:.3f} {:.3f} {:.3f} {}\n", point.x, point.y, point.z, normal.x, normal.y, normal.z,
        image ? fmt::format("{:.5f} {:.5f}", tint.uv[0], 1 - tint.uv[1])
              : fmt::format("{} {} {}", tint.colour % 256, tint.colour / 256 % 256, tint.colour / 65536 % 256));
    const auto [number, fresh] = numbers.try_emplace(row, numbers.size());
    if (fresh) rows += row;
    faces += fmt::format("{} {}{}", i % 3 == 0 ? "3" : "", number->second, i % 3 == 2 ? "\n" : "");
  }
  const std::string texture = stem + (image && image->starts_with("\x89PNG") ? ".png" : ".jpg");
  if (image) files[texture] = *image;
  files[stem + ".ply"] = fmt::format(
      "ply\nformat ascii 1.0\n{}element vertex {}\nproperty float x\nproperty float y\nproperty float z\n"
      "property float nx\nproperty float ny\nproperty float nz\n{}element face {}\n"
      "property list uchar int vertex_indices\nend_header\n{}{}",
      image ? "comment TextureFile " + texture + "\n" : "", numbers.size(),
      image ? "property float texture_u\nproperty float texture_v\n"
            : "property uchar red\nproperty uchar green\nproperty uchar blue\n",
      surface.corners.size(), rows, faces);
}

}  // namespace

DatasetFiles model_files(const std::vector<DatasetObject>& objects) {
  DatasetFiles files;
  nlohmann::ordered_json info;
  for (int id = 1; const DatasetObject& object : objects) {
    add_model(object.mesh, fmt::format("obj_{:06}", id), files);
    const MeshData::Repaired& data = *repaired_of(object.mesh.data);
    const double scale = object.mesh.scale * millimetres;
    const Vec3 low = data.extent.low * scale;
    const Vec3 size = data.extent.size() * scale;
    info[std::to_string(id++)] = {
        {"diameter", scale * diameter_of(data.mesh.vertices, (data.extent.low + data.extent.high) / 2.0)},
        {"min_x", low.x},
        {"min_y", low.y},
        {"min_z", low.z},
        {"size_x", size.x},
        {"size_y", size.y},
        {"size_z", size.z}};
  }
  files["models_info.json"] = info.dump(1);
  return files;
}

}  // namespace clatter::dataset
