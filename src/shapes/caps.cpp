// Covers a hole by cutting ears off its outline, which stays inside a concave one as a fan would not.
#include "shapes/repair.hpp"

namespace clatter::shapes {
namespace {

bool is_ear(const std::vector<int>& loop, const Corners& ear, const std::vector<Vec3>& vertices, const Vec3& normal,
            double slack) {
  const auto side = [&](int from, int to, int point) {
    return glm::dot(normal_of(vertices, {from, to, point}), normal);
  };
  const double flat = slack * glm::dot(normal, normal);
  return side(ear[0], ear[1], ear[2]) > flat && std::ranges::none_of(loop, [&](int other) {
           return std::ranges::count(ear, other) == 0 && side(ear[0], ear[1], other) >= -flat &&
                  side(ear[1], ear[2], other) >= -flat && side(ear[2], ear[0], other) >= -flat;
         });
}

}  // namespace

std::vector<Corners> cap_over(std::vector<int> loop, std::vector<Vec3>& vertices, std::size_t longest, double slack) {
  Vec3 normal(0);
  for (std::size_t i = 2; i < loop.size(); ++i) normal += normal_of(vertices, {loop[0], loop[i - 1], loop[i]});
  std::vector<Corners> cap;
  for (std::size_t at = 0, misses = 0; loop.size() > 3 && loop.size() <= longest && misses < loop.size(); ++misses) {
    at = (at + 1) % loop.size();
    const Corners ear{loop[(at + loop.size() - 1) % loop.size()], loop[at], loop[(at + 1) % loop.size()]};
    if (!is_ear(loop, ear, vertices, normal, slack)) continue;
    cap.push_back(ear);
    loop.erase(loop.begin() + static_cast<std::ptrdiff_t>(at));
    misses = 0;
  }
  if (loop.size() == 3) cap.push_back({loop[0], loop[1], loop[2]});
  if (loop.size() <= 3) return cap;

  Vec3 middle(0);
  for (const int vertex : loop) middle += vertices[vertex] / static_cast<double>(loop.size());
  for (std::size_t i = 0; i < loop.size(); ++i)
    cap.push_back({loop[i], loop[(i + 1) % loop.size()], static_cast<int>(vertices.size())});
  vertices.push_back(middle);
  return cap;
}

}  // namespace clatter::shapes
