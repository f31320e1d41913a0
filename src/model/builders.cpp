#include "model/builders.hpp"

#include <fmt/format.h>

#include <numbers>
#include <random>

#include "model/checks.hpp"

namespace clatter {
namespace {

/// Mean 0 and deviation 1, and never beyond 3: the sum of three even draws. The standard fixes the engine's numbers,
/// but not those of its distributions.
double bell(std::mt19937_64& random) {
  constexpr unsigned spare_bits = 11;
  double sum = 0;
  for (int i = 0; i < 3; ++i) sum += static_cast<double>(random() >> spare_bits) * 0x1p-52 - 1;
  return sum;
}

}  // namespace

std::vector<BodyDef> blocks_of(const TowerDef& tower, long long seed, int number) {
  model::check(tower);
  std::string name = tower.name;
  if (name.empty()) name = number == 0 ? "block" : "block" + std::to_string(number + 1);
  constexpr std::uint64_t odd_stride = 0x9e3779b97f4a7c15;
  std::mt19937_64 random(static_cast<std::uint64_t>(seed) + odd_stride * static_cast<std::uint64_t>(number));
  std::vector<BodyDef> blocks;
  double surplus = 0;  // by which the tallest blocks of the levels below exceed the stated height
  for (int level = 0; level < tower.levels; ++level) {
    const bool along_x = level % 2 == 0;
    double tallest = -tower.block.y;
    for (int slot = 0; slot < model::tower_slots; ++slot) {
      const double extra = tower.variation * bell(random);
      const double aside = (slot - 1) * (tower.block.z + tower.gap);
      const double height = (level + 0.5) * tower.block.y + (surplus + extra / 2);
      blocks.push_back(
          {.name = name + "-" + std::to_string(level) + "-" + std::to_string(slot),
           .shape = Box{tower.block + Vec3(0, extra, 0)},
           .position = tower.position + (along_x ? Vec3(0, height, aside) : Vec3(aside, height, 0)),
           .orientation = along_x ? Quat(1, 0, 0, 0) : Quat(1, 0, -1, 0),  // a quarter turn takes its x to +z
           .material = tower.material,
           .collider = tower.collider,
           .group = tower.group});
      tallest = std::max(tallest, extra);
    }
    surplus += tallest;
  }
  return blocks;
}

namespace model {

std::string name_for(const std::string& given, const char* stem, int number) {
  if (!given.empty()) return given;
  return number == 0 ? stem : stem + std::to_string(number + 1);
}

std::vector<PlaneDef> planes_of(const BinDef& bin, int number) {
  check(bin);
  const std::string name = name_for(bin.name, "bin", number);
  const Vec3 middle = bin.position + Vec3(0, bin.size.y / 2, 0);
  std::vector<PlaneDef> planes;
  const auto add_wall = [&](const char* side, const Vec3& normal) {
    planes.push_back({name + "-" + side, middle - normal * bin.size / 2.0, normal, bin.material,
                      bin.size * (1.0 - glm::abs(normal))});
  };
  add_wall("floor", {0, 1, 0});
  add_wall("x-low", {1, 0, 0});
  add_wall("x-high", {-1, 0, 0});
  add_wall("z-low", {0, 0, 1});
  add_wall("z-high", {0, 0, -1});
  if (bin.closed) add_wall("lid", {0, -1, 0});
  return planes;
}

/// A pocket is a real hole: the cushions stop short of it, and the bed has a notch at each corner.
TableParts parts_of(const TableDef& table, int number) {
  check(table);
  const std::string name = name_for(table.name, "table", number);
  const double mouth = table.pocket_width;
  const double x = table.width / 2;
  const double z = table.length / 2;
  const double top = table.cushion_height;
  const double cushion = mouth > 0 ? 0.8 * mouth : top;  // its width
  const double bottom = -std::max(mouth, top);
  TableParts parts;
  const auto add_box = [&](const char* part, const Vec3& one, const Vec3& other, const std::string& material,
                           const Vec3& colour) {
    parts.boxes.push_back({.name = fmt::format("{}-{}-{}", name, part, parts.boxes.size()),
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
      parts.pockets.push_back(
          {fmt::format("{}-{}-{}", name, side < 0 ? "left" : "right", std::array{"far", "middle", "near"}.at(end + 1)),
           table.position + Vec3(side * (x + mouth / 4), bottom, end * (z + mouth / 4)), -0.95 * bottom});
    }
  }
  return parts;
}

}  // namespace model
}  // namespace clatter
