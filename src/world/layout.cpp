// The parts of a scene that stand for many planes or bodies: bins and fills.
#include <fmt/format.h>

#include "shapes/scatter.hpp"
#include "world/checks.hpp"
#include "world/model.hpp"

namespace clatter {
namespace world {
namespace {

std::string name_for(const std::string& given, const char* stem, int number) {
  if (!given.empty()) return given;
  return number == 0 ? stem : stem + std::to_string(number + 1);
}

}  // namespace

void Model::lay_out(const BinDef& bin, int number) {
  check(bin);
  const std::string name = name_for(bin.name, "bin", number);
  const Vec3 middle = bin.position + Vec3(0, bin.size.y / 2, 0);
  const auto add_wall = [&](const char* side, const Vec3& normal) {
    add(PlaneDef{name + "-" + side, middle - normal * bin.size / 2.0, normal, bin.material,
                 bin.size * (1.0 - glm::abs(normal))});
  };
  add_wall("floor", {0, 1, 0});
  add_wall("x-low", {1, 0, 0});
  add_wall("x-high", {-1, 0, 0});
  add_wall("z-low", {0, 0, 1});
  add_wall("z-high", {0, 0, -1});
  if (bin.closed) add_wall("lid", {0, -1, 0});
}

void Model::lay_out(const FillDef& fill, int number) {
  check(fill);
  fill.grains ? grains_.check_room(fill.count) : check_room(fill.count);
  double radius = 0;
  std::vector<Vec3> centres_of_mass;
  for (std::size_t i = 0; i < fill.kinds.size(); ++i) {
    const auto measure = [&] {
      check(fill.kinds[i]);
      const Prepared prepared = prepare(fill.kinds[i]);
      radius =
          std::max<double>(radius, fill.grains ? std::get<Sphere>(fill.kinds[i].shape).radius : prepared.model.radius);
      centres_of_mass.push_back(prepared.solid ? prepared.solid->geometry.centre : Vec3(0));
    };
    fill.kinds.size() == 1 ? measure() : under([&] { return fmt::format("shapes.{}", i); }, measure);
  }

  // While a scene is being built, nothing has gone to the device yet.
  std::vector<shapes::Obstacle> obstacles;
  for (const auto& [index, body] : changes_.added) {
    const kernels::BodyModel& model = bodies_[index];
    const shapes::Solid* solid =
        model.kind > kernels::ShapeKind::plane ? voxels_.solids()[model.voxelization].get() : nullptr;
    obstacles.push_back({model.kind, model.half, body.position, body.orientation, solid});
  }
  for (const kernels::Grain& grain : grains_.waiting().grains)
    obstacles.push_back({kernels::ShapeKind::sphere, Vec3(grain.radius), grain.position, {1, 0, 0, 0}, nullptr});
  shapes::Dice dice(shapes::Dice(settings_.seed).bits() + number);
  const std::vector<Vec3> places = shapes::scatter({fill.min, fill.max}, fill.count, radius, obstacles, dice);

  GrainsDef grains{name_for(fill.name, "fill", number), fill.kinds[0].material};
  if (fill.grains) grains.grains.reserve(places.size());
  for (std::size_t i = 0; i < places.size(); ++i) {
    BodyDef body = fill.kinds[i % fill.kinds.size()];
    body.velocity += dice.in_ball() * fill.speed;
    body.angular_velocity += dice.in_ball() * fill.spin;
    if (fill.grains) {
      grains.grains.push_back({places[i], body.velocity, body.angular_velocity, std::get<Sphere>(body.shape).radius});
      continue;
    }
    body.name = fmt::format("{}-{}", grains.name, i);
    body.orientation = dice.rotation();
    body.position = places[i] - kernels::rotate(body.orientation, centres_of_mass[i % fill.kinds.size()]);
    add(body);
  }
  if (fill.grains) add(grains);
}

}  // namespace world

Scene expanded(const Scene& scene) {
  Scene result{.world = scene.world,
               .materials = scene.materials,
               .pairs = scene.pairs,
               .events = scene.events,
               .warnings = scene.warnings};
  const world::Model model(scene, &result);
  return result;
}

}  // namespace clatter
