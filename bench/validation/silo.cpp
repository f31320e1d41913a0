// The scene `silo` beside the laws of Beverloo and Janssen.
#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "bench/validation/cases.hpp"

namespace clatter::validation {
namespace {

constexpr double width = 0.08, diameter = 0.005, wall_friction = 0.4;
constexpr double area = std::numbers::pi * width * width / 4;

/// Shut, and with no emitter yet.
struct Silo {
  Scene scene = load_scene("silo");
  World world = start(load_scene("silo", {"emitter=[]", "event=[]"}));

  void pour(double mass) {
    EmitterDef feed = scene.emitters[0];
    feed.name.clear();
    feed.time = world.time();
    feed.duration = mass / feed.rate;
    world.add(feed);
    run(world, feed.duration + 0.6);
  }

  void remove(const std::string& name) { world.remove(world.find(name).value_or(BodyId{})); }

  /// An even bed is twice as deep as its centre of mass is high.
  [[nodiscard]] double bulk_density() const {
    double mass = 0;
    double moment = 0;
    for (const GrainsDef& group : world.grains()) {
      for (const Grain& grain : group.grains) {
        const double own = scene.materials[0].density * 4 * std::numbers::pi / 3 * std::pow(grain.radius, 3);
        mass += own;
        moment += own * grain.position.y;
      }
    }
    return mass / (area * 2 * moment / mass);
  }

  /// As a mass, and the mean over 0.2 s.
  double floor_load() {
    constexpr int steps = 12;
    double sum = 0;
    for (int step = 0; step < steps; ++step) {
      world.step();
      for (const char* name : {"floor", "gate"})
        sum -= world.state(world.find(name).value_or(BodyId{})).contact_force.y;
    }
    return sum / steps / g;
  }
};

}  // namespace

Finding beverloo() {
  Silo silo;
  silo.pour(1.5);
  const double density = silo.bulk_density();
  const auto law = [&](double opening) {
    return 0.58 * density * std::sqrt(g) * std::pow((opening - 1.5) * diameter, 2.5);
  };
  exports::Series found{"Clatter", {}, false, true};
  std::string shares;
  const Snapshot full = silo.world.snapshot();
  for (const double opening : {5.0, 6.0, 7.0, 8.0, 9.0}) {
    silo.world.restore(full);
    silo.remove("gate");
    silo.remove("floor");
    BodyDef floor = silo.scene.bodies[1];
    Mesh ring = lathe({{opening * diameter / 2 + 0.0005, -0.0005}, {width / 2 + 0.001, -0.0005}});
    ring.thickness = 0.001;
    floor.shape = ring;
    silo.world.add(floor);
    run(silo.world, 0.3);
    const double before = silo.world.flows().back().mass;
    const double seconds = std::round(std::min(0.5 / law(opening), 2.0) / step_seconds) * step_seconds;
    run(silo.world, seconds);
    found.points.emplace_back(opening, (silo.world.flows().back().mass - before) / seconds);
    shares += fmt::format(" {:.2f}", found.points.back().second / law(opening));
  }
  return {
      {{"Flow from a silo", {"opening, in grain diameters"}, {"rate, kg/s"}, {curve("Beverloo", 4, 9.5, law), found}}},
      fmt::format("at a bulk density of {:.0f} kg/m^3, the rates over Beverloo's are{}", density, shares)};
}

Finding janssen() {
  Silo silo;
  exports::Series poured{"Clatter, as poured", {}, false, true};
  exports::Series dragged{"Clatter, the wall moving up", {}, false, true};
  for (int layer = 1; layer <= 7; ++layer) {
    silo.pour(0.3);
    poured.points.emplace_back(0.3 * layer, silo.floor_load());
    const Snapshot rested = silo.world.snapshot();
    silo.remove("wall");
    BodyDef wall = silo.scene.bodies[0];
    wall.surface_velocity = {0, 0.005, 0};
    silo.world.add(wall);
    run(silo.world, 0.4);
    dragged.points.emplace_back(0.3 * layer, silo.floor_load());
    silo.world.restore(rested);
  }
  const auto law = [density = silo.bulk_density()](double ratio) {
    const double most = density * area * width / (4 * wall_friction * ratio);
    return [most](double mass) { return most * (1 - std::exp(-mass / most)); };
  };
  const auto fitted = [&](const exports::Series& series) {
    std::pair best{1e9, 0.0};
    for (int hundredths = 5; hundredths <= 200; ++hundredths)
      best = std::min(best, {worst(series, law(hundredths / 100.0), true), hundredths / 100.0});
    return fmt::format("K = {:.2f} within {:.0f}%", best.second, best.first);
  };
  return {
      {{"Load on a silo's floor",
        {"mass in the silo, kg"},
        {"load on the floor, kg"},
        {curve("Janssen, K = 0.4", 0, 2.2, law(0.4)), curve("Janssen, K = 0.8", 0, 2.2, law(0.8)), poured, dragged}}},
      fmt::format("as poured it fits {}, and with the wall moving up {}", fitted(poured), fitted(dragged))};
}

}  // namespace clatter::validation
