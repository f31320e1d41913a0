// The parts of a scene that stand for many planes or bodies: bins, tables and fills.
#include <fmt/format.h>

#include <numbers>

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

/// A pocket is a real hole: the cushions stop short of it, and the bed has a notch at each corner.
void Model::lay_out(const TableDef& table, int number) {
  check(table);
  static_cast<void>(material_of("cushion_material", table.cushion_material));
  const std::string name = name_for(table.name, "table", number);
  const double mouth = table.pocket_width;
  const double x = table.width / 2;
  const double z = table.length / 2;
  const double top = table.cushion_height;
  const double cushion = mouth > 0 ? 0.8 * mouth : top;  // its width
  const double bottom = -std::max(mouth, top);
  int parts = 0;
  const auto add_box = [&](const char* part, const Vec3& one, const Vec3& other, const std::string& material,
                           const Vec3& colour) {
    add(BodyDef{.name = fmt::format("{}-{}-{}", name, part, parts++),
                .shape = Box{glm::abs(other - one)},
                .position = table.position + (one + other) / 2.0,
                .material = material,
                .is_static = true,
                .colour = colour});
  };
  const Vec3 cloth(0.08, 0.42, 0.3);
  const Vec3 wood(0.33, 0.17, 0.08);
  const double notch = 0.37 * mouth;
  add_box("bed", {notch - x, bottom / 5, -z}, {x - notch, 0, z}, table.material, cloth);
  if (mouth > 0) {
    add_box("bed", {-x, bottom / 5, notch - z}, {x, 0, z - notch}, table.material, cloth);
    add_box("tray", {-x - cushion, 1.1 * bottom, -z - cushion}, {x + cushion, bottom, z + cushion}, table.material,
            Vec3(0.03));
  }

  const double corner = mouth > 0 ? mouth / std::numbers::sqrt2 : 0;
  for (const double side : {-1.0, 1.0}) {
    const auto add_cushion = [&](const Vec3& one, const Vec3& other) {
      add_box("cushion", one, other, table.cushion_material, cloth * 0.8);
    };
    add_cushion({corner - x, bottom, side * z}, {x - corner, top, side * (z + cushion)});
    if (mouth == 0) add_cushion({side * x, bottom, -z - cushion}, {side * (x + cushion), top, z + cushion});
    for (const double end : {-1.0, 1.0}) {
      if (mouth > 0)
        add_cushion({side * x, bottom, end * 0.55 * mouth}, {side * (x + cushion), top, end * (z - corner)});
    }
    add_box("rail", {-x - cushion, bottom, side * (z + cushion)}, {x + cushion, 1.1 * top, side * (z + 1.5 * cushion)},
            table.material, wood);
    add_box("rail", {side * (x + cushion), bottom, -z - 1.5 * cushion},
            {side * (x + 1.5 * cushion), 1.1 * top, z + 1.5 * cushion}, table.material, wood);
    for (int end = -1; mouth > 0 && end <= 1; ++end) {
      add(PocketDef{
          fmt::format("{}-{}-{}", name, side < 0 ? "left" : "right", std::array{"far", "middle", "near"}.at(end + 1)),
          table.position + Vec3(side * (x + mouth / 4), bottom, end * (z + mouth / 4)), -0.95 * bottom});
    }
  }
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
               .view = scene.view,
               .warnings = scene.warnings};
  const world::Model model(scene, &result);
  return result;
}

}  // namespace clatter
