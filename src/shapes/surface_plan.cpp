#include "shapes/surface_plan.hpp"

#include "clatter/limits.hpp"
#include "shapes/tolerances.hpp"
#include "shapes/voxel_plan.hpp"

namespace clatter::shapes {
namespace {

/// To six bits, which is within 3%.
double rounded_down(double length) {
  int exponent = 0;
  const double fraction = std::frexp(length, &exponent);
  return std::ldexp(std::floor(fraction * 64) / 64, exponent);
}

}  // namespace

int SurfacePlan::add_probes(const std::shared_ptr<const Solid>& solid, const SolidRequest& request) {
  const std::shared_ptr<const Probes> made = probes_of(solid, request);
  if (const auto found = numbers_.find(made.get()); found != numbers_.end()) return found->second;
  check_room(static_cast<double>(made->probes.size()));
  particles_ += made->probes.size();
  if (probes_.empty()) probes_.push_back(std::make_shared<const Probes>(probes_of_boxes()));
  probes_.push_back(made);
  return numbers_[made.get()] = static_cast<int>(probes_.size()) - 1;
}

void SurfacePlan::note(kernels::ShapeKind kind, float radius) {
  if (kind == kernels::ShapeKind::sphere) largest_ball_ = std::max(largest_ball_, radius);
  if (kind == kernels::ShapeKind::box) smallest_box_ = std::min(smallest_box_, radius);
  if (probes_.empty() && largest_ball_ > kernels::large_ball_radii * smallest_box_)
    probes_.push_back(std::make_shared<const Probes>(probes_of_boxes()));
}

int SurfacePlan::add_box(const Geometry& geometry, const SolidRequest& request) {
  double spacing = request.spacing.value_or(default_spacing(geometry));
  if (!request.moves) spacing = std::max(spacing, 2 * kernels::largest(geometry.half) / most_static_cells);
  const Vec3 cells = cells_for(geometry, spacing);
  const Vec3 half(rounded_down(geometry.half.x), rounded_down(geometry.half.y), rounded_down(geometry.half.z));
  const std::array key{cells.x, cells.y, cells.z, half.x, half.y, half.z};
  if (const auto found = boxes_.find(key); found != boxes_.end()) return found->second;
  check_room(2 * (cells.x * cells.y + cells.y * cells.z + cells.z * cells.x));
  const int number = keep(cover_box(geometry_of(Box{half * 2.0}), cells));
  return boxes_[key] = number;
}

void SurfacePlan::check_room(double count) const {
  if (static_cast<double>(particles_) + count > limits::particles) refuse_particles();
}

int SurfacePlan::keep(SurfaceParticles surface) {
  check_room(static_cast<double>(surface.particles.size()));
  particles_ += surface.particles.size();
  surfaces_.push_back(std::make_shared<const SurfaceParticles>(std::move(surface)));
  return static_cast<int>(surfaces_.size()) - 1;
}

}  // namespace clatter::shapes
