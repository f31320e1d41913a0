// What a new grain or body must be clear of.
#pragma once

#include <span>
#include <vector>

#include "model/model.hpp"
#include "shapes/tree.hpp"

namespace clatter::model {

/// The rigid bodies and planes that reach into a region, and that things of the group "default" collide with.
class Obstacles {
 public:
  Obstacles(const Model& model, std::span<const kernels::Body> bodies, const shapes::Extent& region);
  /// Whether a ball there would touch one, or lie inside it.
  [[nodiscard]] bool block(const Vec3& centre, double radius, bool with_planes = true) const;

 private:
  struct Placed {
    kernels::ShapeView view;
    Vec3 position;
    Quat orientation;
    double radius;
  };
  std::vector<Placed> all_;
};

}  // namespace clatter::model
