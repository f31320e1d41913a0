// The model's part in a run's checks on itself. The rest is in world/warnings.cpp and kernels/solver/watch.hpp.
#include <fmt/format.h>

#include "base/text.hpp"
#include "model/model.hpp"

namespace clatter::model {
namespace {

/// The centre of mass if that is well inside, and otherwise the deepest of some of the lattice's particles.
void find_middle(const shapes::Solid& solid, kernels::BodyModel& model) {
  const auto offer = [&](const glm::vec3& point) {
    const float depth = -kernels::nearest_on(solid.view(), point, model.radius).distance;
    if (depth <= model.middle_depth) return;
    model.middle = point;
    model.middle_depth = depth;
  };
  offer(glm::vec3(0));
  constexpr std::size_t tried = 4;
  for (std::size_t i = 0; i < solid.lattice.size() && model.middle_depth < solid.wall / 4;
       i += 1 + solid.lattice.size() / tried)
    offer(solid.lattice[i] * model.half);
  if (model.middle_depth == 0) model.middle_depth = kernels::runaway;  // it is then not followed
}

}  // namespace

void Model::warn(Warning warning) {
  if (has_warned(warning.kind)) return;
  warning.message = fmt::format("at {:.3f} s {}", warning.time, warning.message);
  warnings_.push_back(std::move(warning));
}

void Model::prepare_watch(const BodyDef& body, Prepared& prepared) {
  kernels::BodyModel& model = prepared.model;
  if (!body.is_static) least_radius_ = std::min(least_radius_, model.radius);
  if (body.is_static || body.is_kinematic) return;
  const std::shared_ptr<const shapes::Solid>& solid = voxels_.solids()[model.voxelization];
  if (solid) find_middle(*solid, model);
  if (!solid) model.middle_depth = kernels::smallest(model.half);
  heaviest_ = std::max(heaviest_, model.mass);
  least_middle_depth_ = std::min(least_middle_depth_, model.middle_depth);

  const double wall = model.kind == kernels::ShapeKind::mesh ? solid->wall : 2 * kernels::smallest(model.half);
  const auto too_thin = [&](const std::string& why) {
    const std::string who = body.name.empty() ? "a body with no name" : base::quoted(body.name);
    warn({"thin_wall",
          static_cast<double>(frame_) * step_time(),
          {body.name},
          fmt::format("{} has walls of {:.3g} mm, {}", who, wall * 1e3, why)});
  };
  if (!body.collides) return;
  if (prepared.lattice && wall < kernels::alarming_wall_share * prepared.lattice->spacing) {
    too_thin(fmt::format(
        "but its grains are {:.3g} mm apart, so it collides as if it were thicker; set world.spacing to {:.3g} or less",
        prepared.lattice->spacing * 1e3, wall));
  } else if (const double sink = kernels::least_list_slops * kernels::slop_share * model.size;
             sink > kernels::alarming_wall_share * wall) {
    too_thin(fmt::format(
        "but may sink by {:.3g} mm, so others like it can pass through; make it thicker, or set world.substeps higher",
        sink * 1e3));
  }
}

}  // namespace clatter::model
