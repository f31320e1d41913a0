// Lays out the blocks of a tower.
#include <random>

#include "shapes/primitives.hpp"
#include "world/checks.hpp"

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
  world::check(tower);
  std::string name = tower.name;
  if (name.empty()) name = number == 0 ? "block" : "block" + std::to_string(number + 1);
  constexpr std::uint64_t odd_stride = 0x9e3779b97f4a7c15;
  std::mt19937_64 random(static_cast<std::uint64_t>(seed) + odd_stride * static_cast<std::uint64_t>(number));
  std::vector<BodyDef> blocks;
  double surplus = 0;  // by which the tallest blocks of the levels below exceed the stated height
  for (int level = 0; level < tower.levels; ++level) {
    const bool along_x = level % 2 == 0;
    double tallest = -tower.block.y;
    for (int slot = 0; slot < shapes::tower_slots; ++slot) {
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

}  // namespace clatter
