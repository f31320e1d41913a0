#include "shapes/mass.hpp"

#include <numbers>

#include "kernels/core/polar.hpp"
#include "shapes/tolerances.hpp"
#include "shapes/tree.hpp"

namespace clatter::shapes {
namespace {

glm::dmat3 squared(const Vec3& v) { return glm::outerProduct(v, v); }

/// What both a tetrahedron's and a triangle's second moment are a multiple of.
glm::dmat3 spread_of(const Vec3& a, const Vec3& b, const Vec3& c) {
  return squared(a) + squared(b) + squared(c) + squared(a + b + c);
}

/// Takes off what the ball shares with those before it, along lines through it. Each line is cut exactly.
void remove_overlap(Moments& moments, const Clump::Ball& ball, const std::vector<Clump::Ball>& earlier) {
  const int lines = earlier.size() > 16 ? 48 : 128;  // each way
  const double pitch = 2 * ball.radius / lines;
  std::vector<std::pair<double, double>> chords;
  for (int line = 0; line < lines * lines; ++line) {
    const int row = line / lines;
    const Vec3 through = ball.centre + Vec3(0, line % lines + 0.5 - lines / 2.0, row + 0.5 - lines / 2.0) * pitch;
    const auto chord = [&](const Clump::Ball& of) {
      const Vec3 off = through - of.centre;
      const double half = std::sqrt(std::max(of.radius * of.radius - off.y * off.y - off.z * off.z, 0.0));
      return std::pair(of.centre.x - half, of.centre.x + half);
    };
    auto [done, end] = chord(ball);
    chords.resize(earlier.size());
    std::ranges::transform(earlier, chords.begin(), chord);
    std::ranges::sort(chords);
    for (const auto& [enter, leave] : chords) {
      const double low = std::max(enter, done);
      const double length = std::min(leave, end) - low;
      if (length <= 0) continue;
      const Vec3 middle(low + length / 2, through.y, through.z);
      const double volume = length * pitch * pitch;
      moments.volume -= volume;
      moments.first -= middle * volume;
      moments.second -= (squared(middle) + squared({length, 0, 0}) / 12.0) * volume;
      done = low + length;
    }
  }
}

}  // namespace

void Moments::add_cone(const Vec3& a, const Vec3& b, const Vec3& c) {
  const double part = glm::dot(a, glm::cross(b, c)) / 6;
  volume += part;
  first += (a + b + c) * (part / 4);
  second += spread_of(a, b, c) * (part / 20);
}

void Moments::add_plate(const Vec3& a, const Vec3& b, const Vec3& c, double thickness) {
  const Vec3 normal = glm::cross(b - a, c - a);
  const double part = glm::length(normal) / 2 * thickness;
  if (part == 0) return;
  volume += part;
  first += (a + b + c) * (part / 3);
  second += (spread_of(a, b, c) + squared(glm::normalize(normal) * thickness)) * (part / 12);
}

void Moments::add_rod(const Vec3& from, const Vec3& to, double area) {
  const Vec3 middle = (from + to) / 2.0;
  const double part = glm::distance(from, to) * area;
  volume += part;
  first += middle * part;
  second += (squared(middle) + squared(to - from) / 12.0) * part;
}

void Moments::add(const Moments& other, double factor) {
  volume += other.volume * factor;
  first += other.first * factor;
  second += other.second * factor;
}

void Moments::add_clump(const Clump& clump, const Vec3& origin) {
  // The largest first, so that what is cut off by lines is small.
  std::vector<Clump::Ball> balls = clump.spheres;
  std::ranges::stable_sort(balls, std::greater<>(), &Clump::Ball::radius);
  for (Clump::Ball& ball : balls) ball.centre -= origin;
  for (auto ball = balls.begin(); ball != balls.end(); ++ball) {
    std::vector<Clump::Ball> earlier;
    std::copy_if(balls.begin(), ball, std::back_inserter(earlier), [&](const Clump::Ball& other) {
      return glm::distance(other.centre, ball->centre) < other.radius + ball->radius;
    });
    const auto holds = [&](const Clump::Ball& other) {
      return glm::distance(other.centre, ball->centre) <= other.radius - ball->radius;
    };
    if (std::ranges::any_of(earlier, holds)) continue;
    const double part = 4 * std::numbers::pi / 3 * ball->radius * ball->radius * ball->radius;
    volume += part;
    first += ball->centre * part;
    second += (squared(ball->centre) + glm::dmat3(ball->radius * ball->radius / 5)) * part;
    if (!earlier.empty()) remove_overlap(*this, *ball, earlier);
  }
}

glm::dmat3 Moments::inertia() const {
  const glm::dmat3 spread = second / volume - squared(centre());
  return glm::dmat3(spread[0][0] + spread[1][1] + spread[2][2]) - spread;
}

Vec3 moments_about(const glm::dmat3& tensor, const Quat& axes) {
  const glm::dmat3 columns = glm::mat3_cast(axes);
  Vec3 moments;
  for (int k = 0; k < 3; ++k) moments[k] = glm::dot(columns[k], tensor * columns[k]);
  return moments;
}

Quat principal_axes(const glm::dmat3& tensor) {
  constexpr int sweeps = 8;
  glm::dmat4 scaled(tensor / (tensor[0][0] + tensor[1][1] + tensor[2][2]));
  glm::dmat4 basis(1);
  for (int step = 0; step < 3 * sweeps; ++step) {
    const int p = step % 3 == 2 ? 1 : 0;
    const int q = step % 3 == 0 ? 1 : 2;
    if (std::abs(scaled[p][q]) > principal_axes_negligible) kernels::jacobi_rotate(scaled, basis, p, q);
  }
  return kernels::normalized(glm::quat_cast(glm::dmat3(basis)));
}

}  // namespace clatter::shapes
