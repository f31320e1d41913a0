// Random places that are clear of each other: one in each cell of a grid, as coarse a one as holds them all.
#pragma once

#include "shapes/solid.hpp"

namespace clatter::shapes {

/// SplitMix64 (Steele et al. 2014). The standard library's distributions differ from one maker to the next.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t bits();
  double share() { return static_cast<double>(bits() >> 11U) * 0x1p-53; }  // in [0, 1)
  Vec3 in_cube() { return Vec3{share(), share(), share()} * 2.0 - 1.0; }
  Vec3 in_ball();
  Quat rotation();

 private:
  std::uint64_t state_;
};

struct Obstacle {
  kernels::ShapeKind kind;
  Vec3 half;
  Vec3 position;
  Quat orientation;
  const Solid* solid;  // unless it is a box, a ball or a plane
};

/// Centres for `count` spheres that lie wholly in the region, from the bottom up. Throws KeyError if they do not fit.
std::vector<Vec3> scatter(const Extent& region, int count, double radius, const std::vector<Obstacle>& obstacles,
                          Random& random);

}  // namespace clatter::shapes
