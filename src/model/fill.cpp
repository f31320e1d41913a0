// Scatters a fill's bodies or grains.
#include <fmt/format.h>

#include "model/builders.hpp"
#include "model/checks.hpp"
#include "model/model.hpp"
#include "shapes/scatter.hpp"

namespace clatter::model {

void Model::lay_out(const FillDef& fill, int number) {
  double radius = 0;
  std::vector<Vec3> centres_of_mass;
  const float least_of_rigid_bodies = least_middle_depth_;
  for_kinds_of(fill, [&](const BodyDef& kind, int /*number*/) {
    check(kind);
    const Prepared prepared = prepare(kind);
    radius = std::max<double>(radius, fill.grains ? std::get<Sphere>(kind.shape).radius : prepared.model.radius);
    centres_of_mass.push_back(prepared.solid ? prepared.solid->geometry.centre : Vec3(0));
  });
  // It also tells the kernels whether there are any, and a world with none has a leaner substep loop.
  if (fill.grains) least_middle_depth_ = least_of_rigid_bodies;

  // While a scene is being built, nothing has gone to the device yet.
  std::vector<shapes::Obstacle> obstacles;
  for (const auto& [index, body] : changes_.added) {
    const kernels::BodyModel& model = bodies_[index];
    const shapes::Solid* solid = !kernels::is_simple(model.kind) ? voxels_.solids()[model.voxelization].get() : nullptr;
    obstacles.push_back({model.kind, model.half, body.position, body.orientation, solid});
  }
  for (const kernels::Grain& grain : grains_.waiting().grains)
    obstacles.push_back({kernels::ShapeKind::sphere, Vec3(grain.radius), grain.position, {1, 0, 0, 0}, nullptr});
  shapes::Random random(shapes::Random(settings().seed).bits() + number);
  const std::vector<Vec3> places = shapes::scatter({fill.min, fill.max}, fill.count, radius, obstacles, random);

  GrainsDef grains{name_for(fill.name, "fill", number), fill.kinds[0].material};
  if (fill.grains) grains.grains.reserve(places.size());
  for (std::size_t i = 0; i < places.size(); ++i) {
    BodyDef body = fill.kinds[i % fill.kinds.size()];
    body.velocity += random.in_ball() * fill.speed;
    body.angular_velocity += random.in_ball() * fill.spin;
    if (fill.grains) {
      grains.grains.push_back({places[i], body.velocity, body.angular_velocity, std::get<Sphere>(body.shape).radius});
      continue;
    }
    body.name = fmt::format("{}-{}", grains.name, i);
    body.orientation = random.rotation();
    body.position = places[i] - kernels::rotate(body.orientation, centres_of_mass[i % fill.kinds.size()]);
    add(body);
  }
  if (fill.grains) add(grains);
}

}  // namespace clatter::model
