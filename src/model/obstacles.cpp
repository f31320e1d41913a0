#include "model/obstacles.hpp"

#include <algorithm>
#include <limits>

namespace clatter::model {

Obstacles::Obstacles(const Model& model, std::span<const kernels::Body> bodies, const shapes::Extent& region) {
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const kernels::BodyModel& own = model.bodies()[i];
    const Vec3& position = bodies[i].position;
    const double radius = own.kind == kernels::ShapeKind::plane ? std::numeric_limits<double>::infinity() : own.radius;
    if (!kernels::is_solid(bodies[i].mode) || own.ignores % 2 == 1 ||
        glm::distance(position, glm::clamp(position, region.low, region.high)) > radius)
      continue;
    const kernels::ShapeView view = kernels::is_simple(own.kind)
                                        ? kernels::ShapeView{own.kind, own.half, nullptr, nullptr, nullptr, nullptr}
                                        : model.voxels().solids()[own.voxelization]->view();
    all_.push_back({view, position, bodies[i].orientation, radius});
  }
}

bool Obstacles::block(const Vec3& centre, double radius, bool with_planes) const {
  return std::ranges::any_of(all_, [&](const Placed& one) {
    if (glm::distance(centre, one.position) > one.radius + radius) return false;
    if (!with_planes && one.view.kind == kernels::ShapeKind::plane) return false;
    const Vec3 point = kernels::rotate(kernels::reversed(one.orientation), centre - one.position);
    return kernels::nearest_on(one.view, point, kernels::runaway).distance < radius;
  });
}

}  // namespace clatter::model
