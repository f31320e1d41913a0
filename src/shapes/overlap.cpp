// Parallel lines are cut exactly by the triangles, and the depth of nesting is counted along each. That needs no
// intersections between triangles, so faces that coincide are no special case, and the time does not grow with the
// number of pairs of parts.
#include "shapes/overlap.hpp"

#include "shapes/weld.hpp"

namespace clatter::shapes {
namespace {

// All by trial. They keep the volume within about 0.1%.
constexpr double least_crossings = 1U << 18U;
constexpr double crossings_per_triangle = 4;
constexpr double most_crossings = 1U << 23U;  // 128 MiB
constexpr double most_rows = 1U << 27U;       // over all triangles, which bounds the time for slivers
constexpr double least_lines = 1U << 15U;
/// Less overlap than this share of the volume is the rounding of faces that abut. By trial.
constexpr double negligible_overlap = 1e-9;

/// The lines run along its z. It is askew, so that they do not fall in step with the edges of a drawing.
glm::dmat3 frame_of_lines() { return glm::mat3_cast(kernels::normalized(Quat(0.8317, 0.3691, -0.2819, 0.3037))); }

struct Crossing {
  int row, column;
  float depth;
  int step;  // 1 where the line goes in, and -1 where it comes out
};

/// Where an edge passes a row. Both of its triangles get the same bits, so no line slips between them.
Vec3 on_row(const Vec3& low, const Vec3& high, int row) {
  return low + (high - low) * ((row - low.y) / (high.y - low.y));
}

int next_whole(double value) { return static_cast<int>(std::ceil(value)); }

/// The lines pass through whole x and y.
void cross_triangle(std::array<Vec3, 3> corners, std::vector<Crossing>& crossings) {
  int turn = 1;
  for (const int k : {0, 1, 0}) {
    if (corners.at(k).y <= corners.at(k + 1).y) continue;
    std::swap(corners.at(k), corners.at(k + 1));
    turn = -turn;
  }
  const auto& [low, middle, high] = corners;
  for (int row = next_whole(low.y); row < high.y; ++row) {
    Vec3 left = on_row(low, high, row);
    Vec3 right = row < middle.y ? on_row(low, middle, row) : on_row(middle, high, row);
    const int step = left.x < right.x ? -turn : turn;
    if (right.x < left.x) std::swap(left, right);
    for (int column = next_whole(left.x); column < right.x; ++column) {
      const double depth = left.z + (right.z - left.z) * ((column - left.x) / (right.x - left.x));
      crossings.push_back({row, column, static_cast<float>(depth), step});
    }
  }
}

struct Survey {
  Moments sum, excess;  // of all that the lines meet, and of what counts more than once
  double lines = 0;
};

Survey survey(const Triangles& surfaces, const glm::dmat3& frame, double pitch) {
  std::vector<Crossing> crossings;
  // No line passes through the origin, which is a vertex.
  constexpr Vec3 shift(0.382, 0.618, 0);
  const auto placed = [&](int vertex) { return surfaces.vertices[vertex] * frame / pitch + shift; };
  for (const auto& [a, b, c] : surfaces.corners) cross_triangle({placed(a), placed(b), placed(c)}, crossings);
  std::ranges::sort(crossings, {},
                    [](const Crossing& one) { return std::tie(one.row, one.column, one.depth, one.step); });

  Survey result;
  int nesting = 0;
  for (std::size_t i = 1; i < crossings.size(); ++i) {
    const Crossing& from = crossings[i - 1];
    const Crossing& to = crossings[i];
    const bool same_line = from.row == to.row && from.column == to.column;
    nesting = same_line ? nesting + from.step : 0;
    result.lines += same_line ? 0 : 1;
    if (nesting == 0) continue;
    const auto point = [&](float depth) { return frame * (Vec3(to.column, to.row, depth) - shift) * pitch; };
    result.sum.add_rod(point(from.depth), point(to.depth), nesting * pitch * pitch);
    const int excess = nesting > 0 ? nesting - 1 : nesting;  // hollows may overlap too
    if (excess != 0) result.excess.add_rod(point(from.depth), point(to.depth), excess * pitch * pitch);
  }
  return result;
}

}  // namespace

Moments union_of(const Triangles& surfaces, const Moments& sum) {
  const glm::dmat3 frame = frame_of_lines();
  double shadow = 0;  // the area that the lines see, front and back
  double heights = 0;
  for (const Corners& corners : surfaces.corners) {
    shadow += std::abs(glm::dot(normal_of(surfaces.vertices, corners), frame[2])) / 2;
    const Vec3 y = frame[1] * glm::dmat3(surfaces.vertices[corners[0]], surfaces.vertices[corners[1]],
                                         surfaces.vertices[corners[2]]);
    heights += kernels::largest(y) - kernels::smallest(y);
  }
  if (!(shadow > 0)) return sum;
  const double finest = std::max(heights, glm::length(extent_of(surfaces).size())) / most_rows;
  const auto survey_with = [&](double crossings) {
    return survey(surfaces, frame, std::max(std::sqrt(shadow / std::min(crossings, most_crossings)), finest));
  };
  const double crossings = least_crossings + crossings_per_triangle * static_cast<double>(surfaces.corners.size());
  Survey found = survey_with(crossings);
  if (!(found.sum.volume > 0) || std::abs(found.excess.volume) <= negligible_overlap * sum.volume) return sum;
  // Parts that lie many deep have used the crossings up on few lines.
  if (found.lines < least_lines / 2) found = survey_with(crossings * least_lines / std::max(found.lines, 1.0));

  // What the lines miss of the exact sum, they miss of the union too, in proportion.
  const double share = 1 - found.excess.volume / found.sum.volume;
  Moments result;
  result.add(sum, share);
  result.add(found.sum, 1 - share);
  result.add(found.excess, -1);
  return result;
}

}  // namespace clatter::shapes
