// Results that have a closed form, which clatter sweep holds each setting against. Errors are shares of that form.
#pragma once

#include "clatter/clatter.hpp"

namespace clatter::cli {

/// The force that draws a block lengthwise out of a tower of equal blocks. It slides against a third of the load on
/// each of its two faces, so with n levels above it the force is friction x its weight x (2 n + 1).
class PullGauge {
 public:
  /// It measures nothing unless the scene's first event is such a pull, and no other is due until it has finished.
  PullGauge(const Scene& scene, const World& world);

  /// Call it after each step.
  void watch(const World& world);
  [[nodiscard]] std::optional<double> error() const;

 private:
  BodyId block_;
  Vec3 direction_{0};
  double start_ = 0, end_ = 0, theory_ = 0;
  double sum_ = 0;
  int steps_ = 0;
};

/// Spins the scene's first moving box flat on a floor, in a world of its own with the scene's settings. Under even
/// pressure, friction acts at the mean radius of its face. There is no result without such a box, friction and gravity.
std::optional<double> twist_error(const Scene& scene, const RunOptions& options);

}  // namespace clatter::cli
