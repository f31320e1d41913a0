#include "model/seams.hpp"

#include <numbers>

#include "kernels/joints/coordinates.hpp"
#include "shapes/voronoi.hpp"

namespace clatter::model {
namespace {

constexpr double facing_cosine = 0.999;  // of faces that lie against each other; by trial
constexpr double flat_share = 0.9;       // of the area, that the mean normal of a flat seam has; by trial

using Polygon = std::vector<Vec3>;

/// The part that is behind the plane.
Polygon cut_back(const Polygon& polygon, const Vec3& point, const Vec3& normal) {
  Polygon kept;
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const Vec3& from = polygon[i];
    const Vec3& to = polygon[(i + 1) % polygon.size()];
    const double height = glm::dot(from - point, normal);
    const double next = glm::dot(to - point, normal);
    if (height <= 0) kept.push_back(from);
    if ((height <= 0) != (next <= 0)) kept.push_back(from + (to - from) * (height / (height - next)));
  }
  return kept;
}

/// The part of a polygon that lies over a triangle.
Polygon part_over(Polygon polygon, const std::array<Vec3, 3>& corners, const Vec3& normal) {
  for (int k = 0; k < 3; ++k)
    polygon = cut_back(polygon, corners.at(k), glm::cross(corners.at((k + 1) % 3) - corners.at(k), normal));
  return polygon;
}

/// Integrals over an area.
struct AreaSums {
  Vec3 origin;
  double area = 0;
  Vec3 first{0}, normal{0};
  glm::dmat3 second{0};

  void add(const Polygon& polygon, const Vec3& facing) {
    for (std::size_t i = 2; i < polygon.size(); ++i) {
      const Vec3 a = polygon[0] - origin;
      const Vec3 b = polygon[i - 1] - origin;
      const Vec3 c = polygon[i] - origin;
      const double own = glm::length(glm::cross(b - a, c - a)) / 2;
      area += own;
      first += (a + b + c) * (own / 3);
      normal += facing * own;
      for (const Vec3& middle : {(a + b) / 2.0, (b + c) / 2.0, (c + a) / 2.0})
        second += glm::outerProduct(middle, middle) * (own / 3);
    }
  }

  [[nodiscard]] Seam seam() const {
    const Vec3 mean = first / area;
    const glm::dmat3 spread = second / area - glm::outerProduct(mean, mean);
    const double sum = spread[0][0] + spread[1][1] + spread[2][2];
    const double squares =
        glm::dot(spread[0], spread[0]) + glm::dot(spread[1], spread[1]) + glm::dot(spread[2], spread[2]);
    const double least =
        (sum - std::sqrt(std::max(2 * squares - sum * sum, 0.0))) / 2;  // of the two eigenvalues in its plane
    const bool flat = glm::length(normal) > flat_share * area;
    return {origin + mean, flat ? std::optional(glm::normalize(normal)) : std::nullopt, area,
            std::sqrt(12 * std::max(least, 0.0))};
  }
};

}  // namespace

Outline::Outline(const BodyDef& body) : low(kernels::runaway), high(-kernels::runaway), centre_(body.position) {
  if (const auto* ball = std::get_if<Sphere>(&body.shape)) {
    radius_ = ball->radius;
    low = centre_ - radius_;
    high = centre_ + radius_;
    return;
  }
  Triangles mesh = shapes::surface_triangles(body.shape);
  for (Vec3& vertex : mesh.vertices) {
    vertex = body.position + kernels::rotate(kernels::normalized(body.orientation), vertex);
    low = glm::min(low, vertex);
    high = glm::max(high, vertex);
  }
  for (const auto& [a, b, c] : mesh.corners) {
    const Vec3 normal = glm::cross(mesh.vertices[b] - mesh.vertices[a], mesh.vertices[c] - mesh.vertices[a]);
    if (glm::length(normal) > 0)
      faces_.push_back({{mesh.vertices[a], mesh.vertices[b], mesh.vertices[c]}, glm::normalize(normal)});
  }
}

Outline::Outline(const Vec3& point, const Vec3& normal)
    : low(-kernels::runaway), high(kernels::runaway), centre_(point), normal_(normal) {}

std::vector<Outline::Face> Outline::faces_near(const Outline& other, double gap) const {
  if (normal_ != Vec3(0)) {
    const Vec3 middle = centre_ + kernels::across((other.low + other.high) / 2.0 - centre_, normal_);
    const glm::dmat3 axes = glm::mat3_cast(kernels::frame_along(normal_)) * (2 * glm::distance(other.low, other.high));
    return {{{middle + axes[1], middle - axes[1] + axes[2], middle - axes[1] - axes[2]}, normal_}};
  }
  std::vector<Face> near;
  for (const Face& face : faces_) {
    const auto& [a, b, c] = face.corners;
    if (kernels::largest(glm::max(glm::min(a, glm::min(b, c)) - other.high, other.low - glm::max(a, glm::max(b, c)))) <=
        gap)
      near.push_back(face);
  }
  return near;
}

std::optional<Seam> Outline::seam_of_ball(const Outline& other, double gap) const {
  const double radius = (other.radius_ > 0 ? std::min(radius_, other.radius_) : radius_) / 2;
  const auto towards = [&](const Vec3& way) {
    return Seam{centre_ + way * radius_, way, std::numbers::pi * radius * radius, 1.5 * radius};
  };
  if (other.radius_ > 0 && std::abs(glm::distance(centre_, other.centre_) - radius_ - other.radius_) <= gap &&
      centre_ != other.centre_)
    return towards(glm::normalize(other.centre_ - centre_));
  for (const Face& face : other.faces_near(*this, gap)) {
    if (std::abs(glm::dot(centre_ - face.corners[0], face.normal) - radius_) <= gap &&
        !part_over({centre_}, face.corners, face.normal).empty())
      return towards(-face.normal);
  }
  return {};
}

std::optional<Seam> Outline::seam_with(const Outline& other, double gap) const {
  if (radius_ > 0) return seam_of_ball(other, gap);
  if (other.radius_ > 0) {
    std::optional<Seam> seam = other.seam_of_ball(*this, gap);
    if (seam && seam->normal) seam->normal = -*seam->normal;
    return seam;
  }
  AreaSums sums{normal_ == Vec3(0) ? centre_ : other.centre_};
  const std::vector<Face> others = other.faces_near(*this, gap);
  for (const Face& face : faces_near(other, gap)) {
    for (const Face& against : others) {
      if (glm::dot(face.normal, against.normal) > -facing_cosine) continue;
      const Polygon shared = part_over({against.corners.begin(), against.corners.end()}, face.corners, face.normal);
      sums.add(cut_back(cut_back(shared, face.corners[0] + face.normal * gap, face.normal),
                        face.corners[0] - face.normal * gap, -face.normal),
               face.normal);
    }
  }
  if (!(sums.area > 0)) return {};
  const Seam seam = sums.seam();
  return seam.width > 1e-3 * std::sqrt(seam.area) && seam.area > gap * gap / 100 ? std::optional(seam) : std::nullopt;
}

}  // namespace clatter::model
