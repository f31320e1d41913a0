#include "shapes/scatter.hpp"

#include <fmt/format.h>

#include <map>

#include "base/checks.hpp"
#include "shapes/winding.hpp"

namespace clatter::shapes {
namespace {

class Cells {
 public:
  Cells(const Extent& region, const Vec3& counts, double radius, std::uint64_t seed)
      : region_(region),
        counts_(counts),
        size_(region.size() / counts),
        radius_(radius),
        seed_(seed),
        blocked_(static_cast<std::size_t>(counts.x * counts.y * counts.z)) {}

  [[nodiscard]] Vec3 centre(int index) const {
    const glm::ivec3 cell(index % counts_.x, index / counts_.x / counts_.z, index / counts_.x % counts_.z);
    return region_.low + (Vec3(cell) + 0.5) * size_ +
           Random(Random(seed_ + index).bits()).in_cube() * (size_ / 2.0 - radius_);
  }

  void block(const Obstacle& obstacle, const Winding* winding) {
    const double reach = obstacle.kind == kernels::ShapeKind::plane ? 1e300 : glm::length(obstacle.half) + radius_;
    const auto cell_at = [&](const Vec3& point) {
      return glm::ivec3(glm::clamp(glm::floor((point - region_.low) / size_), Vec3(-1), Vec3(counts_)));
    };
    const glm::ivec3 low = glm::max(cell_at(obstacle.position - reach), 0);
    const glm::ivec3 span = glm::max(glm::min(cell_at(obstacle.position + reach), counts_ - 1) - low + 1, 0);
    const kernels::ShapeView view =
        obstacle.solid != nullptr ? obstacle.solid->view() : kernels::ShapeView{obstacle.kind, obstacle.half, nullptr,
                                                                                nullptr,       nullptr,       nullptr};
    const auto limit = static_cast<float>(radius_);
    for (int k = 0; k < span.x * span.y * span.z; ++k) {
      const glm::ivec3 cell = low + glm::ivec3(k % span.x, k / span.x % span.y, k / span.x / span.y);
      const int index = cell.x + counts_.x * (cell.z + counts_.z * cell.y);
      if (blocked_[index]) continue;
      const Vec3 point = kernels::rotate(kernels::reversed(obstacle.orientation), centre(index) - obstacle.position);
      blocked_[index] =
          kernels::nearest_on(view, point, limit).distance < limit || (winding != nullptr && winding->encloses(point));
    }
  }

  [[nodiscard]] long long free() const { return std::count(blocked_.begin(), blocked_.end(), false); }

  /// Every choice of cells is as likely as any other (Knuth's algorithm S).
  std::vector<Vec3> choose(int count, Random& random) const {
    std::vector<Vec3> centres;
    centres.reserve(count);
    auto left = static_cast<double>(free());
    for (int index = 0; std::cmp_less(centres.size(), count); ++index) {
      if (!blocked_[index] && random.share() * left-- < count - static_cast<double>(centres.size()))
        centres.push_back(centre(index));
    }
    return centres;
  }

 private:
  Extent region_;
  glm::ivec3 counts_;
  Vec3 size_;
  double radius_;
  std::uint64_t seed_;
  std::vector<bool> blocked_;
};

}  // namespace

std::uint64_t Random::bits() {
  std::uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
  mixed = (mixed ^ (mixed >> 30U)) * 0xbf58476d1ce4e5b9;
  mixed = (mixed ^ (mixed >> 27U)) * 0x94d049bb133111eb;
  return mixed ^ (mixed >> 31U);
}

Vec3 Random::in_ball() {
  Vec3 point = in_cube();
  while (glm::dot(point, point) > 1) point = in_cube();
  return point;
}

Quat Random::rotation() {
  while (true) {
    const Quat q{2 * share() - 1, in_cube()};
    if (glm::dot(q, q) <= 1 && glm::dot(q, q) > 1e-6) return kernels::normalized(q);
  }
}

std::vector<Vec3> scatter(const Extent& region, int count, double radius, const std::vector<Obstacle>& obstacles,
                          Random& random) {
  const double diameter = 2 * radius;
  if (kernels::smallest(region.size()) < diameter * (1 - 1e-9))
    throw base::KeyError(
        "max",
        fmt::format("the region must be at least {:.4g} m each way, for one body to fit in any orientation", diameter));
  std::map<const Solid*, Winding> windings;
  for (const Obstacle& obstacle : obstacles) {
    if (obstacle.kind == kernels::ShapeKind::mesh) windings.try_emplace(obstacle.solid, obstacle.solid->triangles);
  }

  constexpr double finer = 0.95;
  const double most_cells = 16.0 * count + 4096;
  const std::uint64_t seed = random.bits();
  long long room = 0;
  for (double pitch = kernels::largest(region.size()), wanted = count; pitch > diameter * finer;) {
    const Vec3 counts = glm::max(glm::floor(region.size() / std::max(pitch, diameter) + 1e-9), 1.0);
    const double total = counts.x * counts.y * counts.z;
    const bool last = (pitch *= finer) <= diameter * finer || total > most_cells;
    if (total < wanted && !last) continue;
    Cells cells(region, counts, radius, seed);
    for (const Obstacle& obstacle : obstacles)
      cells.block(obstacle, windings.contains(obstacle.solid) ? &windings.at(obstacle.solid) : nullptr);
    room = std::max(room, cells.free());
    if (cells.free() >= count) return cells.choose(count, random);
    if (last) break;
    wanted = total * count / static_cast<double>(cells.free() + 1);
  }
  throw base::KeyError("count", fmt::format("only about {} fit there, clear of each other and of what else is in the "
                                            "scene; give fewer, or a larger region",
                                            room));
}

}  // namespace clatter::shapes
