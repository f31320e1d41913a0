// World::cast_ray and World::cast_rays.
#include <fmt/format.h>

#include "clatter/limits.hpp"
#include "shapes/tree.hpp"
#include "world/engine.hpp"

namespace clatter {
namespace {

void check_reach(double max_distance) {
  if (!(max_distance >= 0)) throw base::KeyError("max_distance", "it must not be negative");
}

/// As kernels::RayBundle has them.
struct Targets {
  explicit Targets(const World::Engine& engine) {
    const model::Model& model = engine.model;
    std::vector<shapes::Extent> boxes;
    std::vector<int> unsorted;
    const auto add = [&](int target, const Vec3& centre, const Vec3& half) {
      if (boxes.empty()) origin = centre;
      const Vec3 room = half + kernels::float_rounding * (kernels::largest(half) + kernels::norm(centre - origin));
      boxes.push_back({centre - origin - room, centre - origin + room});
      unsorted.push_back(target);
    };
    for (int i = 0; const kernels::Body& body : engine.storage.read_bodies()) {
      const kernels::BodyModel& own = model.bodies()[i++];
      if (body.mode == kernels::BodyMode::removed || own.kind == kernels::ShapeKind::plane) continue;
      const glm::dmat3 axes = glm::mat3_cast(body.orientation);
      add(i - 1, body.position, glm::dmat3(glm::abs(axes[0]), glm::abs(axes[1]), glm::abs(axes[2])) * Vec3(own.half));
    }
    for (int i = 0; const kernels::Grain& grain : engine.storage.read_grains()) {
      --i;
      if (grain.gone == 0 && model.grains().groups()[grain.group].body == kernels::no_index)
        add(i, grain.position, Vec3(grain.radius));
    }
    for (const int place : shapes::build_tree(boxes, nodes)) items.push_back(unsorted[place]);
  }

  Vec3 origin{0};
  std::vector<kernels::BvhNode> nodes;
  std::vector<int> items;
};

}  // namespace

std::optional<RayHit> World::cast_ray(const Vec3& origin, const Vec3& direction, double max_distance) const {
  base::check_point("origin", origin);
  const Vec3 unit = base::checked_direction("direction", direction);
  check_reach(max_distance);
  engine_->flush();
  const world::Storage& storage = engine_->storage;
  storage.arrays.set(storage.state.output.ray, 0,
                     {origin, unit, max_distance, kernels::make_key(~0U, kernels::no_index), 0, Vec3(0)});
  engine_->launch<kernels::CastRay>(storage.state.group.body_count);
  const kernels::Ray ray = storage.arrays.at(storage.state.output.ray, 0);
  const int body = kernels::low_of(ray.nearest);
  if (body == kernels::no_index) return {};
  return RayHit{engine_->model.id_of(body), ray.distance, origin + unit * ray.distance, ray.normal};
}

std::vector<RayHit> World::cast_rays(std::span<const Vec3> origins, std::span<const Vec3> directions,
                                     double max_distance) const {
  const std::size_t count = origins.size() == 1 ? directions.size() : origins.size();
  if (directions.size() != count && directions.size() != 1)
    throw InputError(fmt::format("there are {} origins and {} directions; give as many of each, or one for all",
                                 origins.size(), directions.size()));
  if (count > limits::rays)
    throw InputError(fmt::format("{} rays are over the limit of {}; cast them in several calls", count, limits::rays));
  check_reach(max_distance);
  std::vector<kernels::BundledRay> rays(count);
  for (std::size_t i = 0; i < count; ++i) {
    base::under([&] { return fmt::format("ray.{}", i); },
                [&] {
                  base::check_point("origin", origins[i % origins.size()]);
                  rays[i] = {origins[i % origins.size()],
                             base::checked_direction("direction", directions[i % directions.size()]), max_distance,
                             kernels::no_index, 0};
                });
  }
  if (count == 0) return {};

  engine_->flush();
  const Targets targets(*engine_);
  backend::Arrays& arrays = engine_->storage.arrays;
  world::Storage::RayArrays& own = engine_->storage.rays;
  arrays.assign(own.rays, rays);
  arrays.assign(own.nodes, targets.nodes);
  arrays.assign(own.targets, targets.items);
  const kernels::RayBundle bundle{own.rays.start, targets.nodes.empty() ? nullptr : own.nodes.start, own.targets.start,
                                  targets.origin, static_cast<int>(count)};
  arrays.assign(engine_->storage.state.output.bundle, {&bundle, 1});
  engine_->launch<kernels::CastRays>(bundle.count);

  constexpr double far = std::numeric_limits<double>::infinity();
  std::vector<RayHit> hits(count, {{}, far, Vec3(std::numeric_limits<double>::quiet_NaN()), Vec3(0)});
  for (std::size_t i = 0; const kernels::BundledRay& end : arrays.read(own.rays, count)) {
    if (end.target != kernels::no_index)
      hits[i] = {end.target >= 0 ? engine_->model.id_of(end.target) : BodyId{}, end.distance,
                 end.origin + rays[i].direction * end.distance, end.direction};
    ++i;
  }
  return hits;
}

}  // namespace clatter
