#include "shapes/paint.hpp"

#include <algorithm>
#include <glm/gtc/packing.hpp>

#include "base/input_file.hpp"
#include "base/text.hpp"
#include "clatter/limits.hpp"
#include "kernels/geometry/distance.hpp"
#include "shapes/tolerances.hpp"
#include "shapes/weld.hpp"

namespace clatter::shapes {
namespace {

/// The shares of a triangle's corners in the point of its plane that is nearest.
Vec3 shares_in(const std::array<Vec3, 3>& corners, const Vec3& point) {
  const Vec3 normal = glm::cross(corners[1] - corners[0], corners[2] - corners[0]);
  const auto share = [&](const Vec3& a, const Vec3& b) { return glm::dot(glm::cross(a - point, b - point), normal); };
  return Vec3(share(corners[1], corners[2]), share(corners[2], corners[0]), share(corners[0], corners[1])) /
         glm::dot(normal, normal);
}

Paint::Corner blended(std::span<const Paint::Corner> corners, const Vec3& shares) {
  glm::dvec2 uv(0);
  Vec3 colour(0);
  for (int k = 0; k < 3; ++k) {
    uv += glm::dvec2(corners[k].uv[0], corners[k].uv[1]) * shares[k];
    colour += Vec3(glm::unpackUnorm4x8(corners[k].colour)) * shares[k];
  }
  return {{static_cast<float>(uv.x), static_cast<float>(uv.y)}, packed_colour(colour)};
}

/// The painted triangles, scaled into a unit box.
class Canvas {
 public:
  explicit Canvas(const Triangles& mesh) : extent_(extent_of(mesh)) {
    for (int i = 0; std::cmp_less(i, mesh.corners.size()); ++i) {
      const auto [a, b, c] = mesh.corners[i];
      const Vec3 normal = normal_of(mesh.vertices, mesh.corners[i]);
      if (glm::dot(normal, normal) > 0)
        items_.push_back(
            {{scaled(mesh.vertices[a]), scaled(mesh.vertices[b]), scaled(mesh.vertices[c]), 0, glm::normalize(normal)},
             i});
    }
    nodes_ = tree_over(items_, [](const Item& item) {
      Extent box;
      for (const glm::vec3& corner : {item.triangle.a, item.triangle.b, item.triangle.c}) box.include(corner);
      return box;
    });
  }

  /// The number of the nearest, and whether the point lies on it.
  [[nodiscard]] std::pair<int, bool> nearest(const Vec3& place) const {
    const glm::vec3 point = scaled(place);
    float reach = kernels::runaway;
    int best = 0;
    if (nodes_.empty()) return {best, false};
    kernels::search_tree(nodes_.data(), point, reach, [&](int i) {
      const kernels::Triangle& triangle = items_[i].triangle;
      const float distance = std::abs(
          kernels::nearest_on_triangle(triangle, point, glm::dot(point - triangle.a, triangle.normal)).distance);
      if (distance < reach) std::tie(reach, best) = std::pair(distance, items_[i].number);
    });
    return {best, reach < painted_share};
  }

 private:
  struct Item {
    kernels::Triangle triangle;
    int number;
  };
  [[nodiscard]] glm::vec3 scaled(const Vec3& point) const {
    return (point - extent_.low) / kernels::largest(extent_.size());
  }

  Extent extent_;
  std::vector<Item> items_;
  std::vector<kernels::BvhNode> nodes_;
};

/// Why a texture cannot be used, or null.
const char* fault_of_image(std::string_view bytes) {
  const bool png = bytes.starts_with("\x89PNG");
  if (bytes.starts_with("version https://git-lfs")) return "is only a pointer to it; fetch it with git lfs pull";
  if (!png && !bytes.starts_with("\xff\xd8")) return "is neither PNG nor JPEG; convert it to one of those";
  return bytes.rfind(png ? "IEND" : "\xff\xd9") == std::string_view::npos ? "is cut off; copy it again" : nullptr;
}

}  // namespace

unsigned packed_colour(const Vec3& srgb) { return glm::packUnorm4x8(glm::vec4(srgb, 1)); }

/// The engine calls no pow, so it compares the 12th power of a level with the 5th of the value.
unsigned packed_linear_colour(const Vec3& linear) {
  Vec3 levels;
  for (int k = 0; k < 3; ++k) {
    const double value = linear[k];
    levels[k] = kernels::partition_point(255, [&](int level) {
      const double srgb = (level + 0.5) / 255;
      const double cube = kernels::square((srgb + 0.055) / 1.055) * (srgb + 0.055) / 1.055;
      return srgb <= 0.04045 ? srgb / 12.92 < value
                             : kernels::square(kernels::square(cube)) < kernels::square(value * value) * value;
    });
  }
  return packed_colour(levels / 255.0);
}

void Paintwork::add(const Triangles& part, const Paintwork* own, const glm::dmat3& placement, const Vec3& position) {
  const Triangles& source = own != nullptr ? own->mesh : part;
  const auto first = static_cast<int>(mesh.vertices.size());
  for (const Vec3& vertex : source.vertices) mesh.vertices.push_back(position + placement * vertex);
  for (const auto& [a, b, c] : source.corners) mesh.corners.push_back({first + a, first + b, first + c});
  if (own != nullptr) {
    corners.insert(corners.end(), own->corners.begin(), own->corners.end());
    std::vector<int> numbers;
    for (const auto& image : own->images) {
      numbers.push_back(static_cast<int>(std::ranges::find(images, image) - images.begin()));
      if (std::cmp_equal(numbers.back(), images.size())) images.push_back(image);
    }
    for (const int image : own->image_of) image_of.push_back(image < 0 ? -1 : numbers[image]);
  }
  corners.resize(3 * mesh.corners.size(), {{}, primer});
  image_of.resize(mesh.corners.size(), -1);
}

std::shared_ptr<const Paint> paint_at(const Paintwork& work, std::span<const Vec3> points) {
  const Canvas canvas(work.mesh);
  auto paint = std::make_shared<Paint>();
  paint->coats.resize(1 + work.images.size());
  for (std::size_t i = 0; i < work.images.size(); ++i) paint->coats[1 + i].image = work.images[i];
  for (unsigned first = 0; first < points.size(); first += 3) {
    const auto [source, on_it] = canvas.nearest((points[first] + points[first + 1] + points[first + 2]) / 3.0);
    const auto [a, b, c] = work.mesh.corners[source];
    for (unsigned k = first; k < first + 3; ++k) {
      // A cap over a hole takes one colour from the rim.
      const Vec3 shares =
          on_it ? shares_in({work.mesh.vertices[a], work.mesh.vertices[b], work.mesh.vertices[c]}, points[k])
                : Vec3(1.0 / 3);
      paint->corners.push_back(blended(std::span(work.corners).subspan(std::size_t{3} * source, 3), shares));
      paint->coats[1 + work.image_of[source]].corners.push_back(k);
    }
  }
  std::erase_if(paint->coats, [](const Paint::Coat& coat) { return coat.corners.empty(); });
  return paint;
}

/// Exporters often leave a path from the machine that they ran on, so the name alone is tried too.
std::optional<std::string> Palette::read(std::string name, const char* what) {
  std::ranges::replace(name, '\\', '/');
  for (const std::filesystem::path& path : {folder_ / name, folder_ / std::filesystem::path(name).filename()}) {
    if (std::error_code error; !std::filesystem::is_regular_file(path, error)) continue;
    try {
      return base::read_file(path, limits::mesh_file_bytes, "make it smaller");
    } catch (const InputError& error) {
      warn(std::string("its ") + what + " " + base::quoted(name) + ": " + error.what());
      return {};
    }
  }
  warn(std::string("its ") + what + " " + base::quoted(name) +
       " is missing, so it is drawn without; put that beside the mesh");
  return {};
}

int Palette::image_in_file(const std::string& name) {
  const auto [known, fresh] = files_.try_emplace(name, -1);
  if (!fresh) return known->second;
  if (std::optional<std::string> bytes = read(name, "texture")) known->second = add_image(*std::move(bytes), name);
  return known->second;
}

int Palette::add_image(std::string bytes, const std::string& name) {
  if (const char* fault = fault_of_image(bytes)) {
    warn("its texture " + base::quoted(name) + " " + fault);
    return -1;
  }
  work_.images.push_back(std::make_shared<const std::string>(std::move(bytes)));
  return static_cast<int>(work_.images.size()) - 1;
}

void Palette::warn(const std::string& warning) {
  constexpr std::size_t most = 8;
  if (warnings_.size() < most && std::ranges::count(warnings_, warning) == 0) warnings_.push_back(warning);
}

void Palette::add_triangle(std::array<Paint::Corner, 3> corners, int image) {
  for (Paint::Corner& corner : corners) {
    painted_ = painted_ || image >= 0 || corner.colour != 0;
    if (corner.colour == 0) corner.colour = image >= 0 ? white : primer;
    if (!std::isfinite(corner.uv[0] + corner.uv[1])) corner.uv = {};
    work_.corners.push_back(corner);
  }
  work_.image_of.push_back(image);
}

std::shared_ptr<const Paintwork> Palette::finished(const Triangles& mesh) {
  if (!painted_ || work_.image_of.size() != mesh.corners.size()) return nullptr;
  work_.mesh = mesh;
  return std::make_shared<const Paintwork>(std::move(work_));
}

}  // namespace clatter::shapes
