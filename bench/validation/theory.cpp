// The cases that have a closed form.
#include <fmt/format.h>

#include <algorithm>

#include "bench/validation/cases.hpp"

namespace clatter::validation {
namespace {

constexpr Vec3 block{0.075, 0.015, 0.025};

exports::Series dots(const std::string& name, const std::vector<double>& xs, const Function& function) {
  exports::Series series{name, {}, false, true};
  for (const double x : xs) series.points.emplace_back(x, function(x));
  return series;
}

BodyDef body(const Shape& shape, const Vec3& position) {
  return {.name = "a", .shape = shape, .position = position, .material = "m"};
}

Vec3 tilted_gravity(double degrees) {
  return Vec3(std::sin(glm::radians(degrees)), -std::cos(glm::radians(degrees)), 0) * g;
}

}  // namespace

Finding bounce() {
  const Function theory = [](double restitution) { return restitution * restitution; };
  exports::Chart chart{
      "A ball dropped from 0.2 m", {"restitution"}, {"rebound over drop"}, {curve("theory", 0, 1, theory)}};
  const std::vector<std::pair<std::string, std::optional<Shape>>> surfaces{
      {"a plane", {}}, {"a box", Box{Vec3(0.2)}}, {"a mesh", lathe({{0, -0.1}, {0.1, -0.1}, {0.1, 0.1}, {0, 0.1}})}};
  double error = 0;
  for (const auto& [name, shape] : surfaces) {
    const double first = 0.07 + 0.03 * static_cast<double>(chart.series.size());
    chart.series.push_back(dots(
        "Clatter, on " + name, {first, first + 0.2, first + 0.4, first + 0.6, first + 0.8}, [&](double restitution) {
          Scene scene = on_floor(0, restitution);
          scene.bodies = {body(Sphere{0.02}, {0.003, 0.22, 0.001})};
          if (shape) {
            scene.planes.clear();
            scene.bodies.push_back({.shape = *shape, .position = {0, -0.1, 0}, .material = "m", .is_static = true});
          }
          World world = start(scene);
          run(world, 13 * step_seconds);
          const BodyState state = world.states()[0];
          return (state.position.y - 0.02 + state.velocity.y * state.velocity.y / (2 * g)) / 0.2;
        }));
    error = std::max(error, worst(chart.series.back(), theory));
  }
  return {{chart}, fmt::format("rebound within {:.3f}% of the drop", 100 * error)};
}

Finding slide_to_roll() {
  constexpr double radius = 0.028575;
  Scene scene = on_floor(0.2);
  scene.bodies = {body(Sphere{radius}, {0, radius, 0})};
  scene.bodies[0].velocity.x = 2;
  World world = start(scene);
  const Function centre = [](double time) { return std::max(2 - 0.2 * g * time, 10.0 / 7); };
  const Function rim = [](double time) { return std::min(0.5 * g * time, 10.0 / 7); };
  exports::Series speeds{"Clatter, centre", {}, false, true};
  exports::Series spins{"Clatter, spin x radius", {}, false, true};
  for (; world.time() < 0.51; world.step()) {
    speeds.points.emplace_back(world.time(), world.states()[0].velocity.x);
    spins.points.emplace_back(world.time(), -world.states()[0].angular_velocity.z * radius);
  }
  return {{{"A ball struck at 2 m/s, friction 0.2",
            {"time, s"},
            {"m/s"},
            {curve("theory, centre", 0, 0.5, centre), curve("theory, spin x radius", 0, 0.5, rim), speeds, spins}}},
          fmt::format("speeds within {:.4f} m/s; it rolls at {:.4f} of its speed (5/7 = 0.7143)",
                      std::max(worst(speeds, centre), worst(spins, rim)), speeds.points.back().second / 2)};
}

Finding slope() {
  const auto measure = [](const BodyDef& slider) {
    return [=](double degrees) {
      Scene scene = on_floor(0.5);
      scene.world.gravity = tilted_gravity(degrees);
      scene.bodies = {slider};
      World world = start(scene);
      run(world, 0.25);
      const double before = world.states()[0].velocity.x;
      run(world, 0.5);
      return (world.states()[0].velocity.x - before) / 0.5;
    };
  };
  const Function slides = [](double degrees) {
    return std::max(glm::dot(tilted_gravity(degrees), Vec3(1, 0.5, 0)), 0.0);
  };
  const Function rolls = [&](double degrees) { return std::max(tilted_gravity(degrees).x * 2 / 3, slides(degrees)); };
  BodyDef wheel = body(Cylinder{0.02, 0.03}, {0, 0.02, 0});
  wheel.orientation = {1, 1, 0, 0};
  const std::vector<double> angles{5, 15, 25, 26.4, 28, 35, 45, 55, 60};
  const exports::Series blocks = dots("Clatter, block", angles, measure(body(Box{block}, {0, block.y / 2, 0})));
  const exports::Series wheels = dots("Clatter, cylinder", angles, measure(wheel));
  return {{{"On a slope, friction 0.5",
            {"slope, degrees"},
            {"acceleration, m/s²"},
            {curve("theory, block", 0, 60, slides), curve("theory, cylinder", 0, 60, rolls), blocks, wheels}}},
          fmt::format("block within {:.4f} m/s^2, cylinder within {:.3f} m/s^2", worst(blocks, slides),
                      worst(wheels, rolls))};
}

Finding tipping() {
  const Function theory = [](double ratio) { return glm::degrees(std::atan(ratio)); };
  const exports::Series found = dots("Clatter", {0.1, 0.2, 0.33, 0.5, 0.75, 1}, [](double ratio) {
    double stands = 0;
    double falls = 60;
    for (int round = 0; round < 12; ++round) {
      Scene scene = on_floor(3);
      scene.world.gravity = tilted_gravity((stands + falls) / 2);
      scene.bodies = {body(Box{{0.075 * ratio, 0.075, 0.025}}, {0, 0.0375, 0})};
      World world = start(scene);
      run(world, 1.5);
      (world.states()[0].position.x > 0.01 ? falls : stands) = (stands + falls) / 2;
    }
    return (stands + falls) / 2;
  });
  return {
      {{"The slope at which a block tips", {"width over height"}, {"degrees"}, {curve("theory", 0, 1, theory), found}}},
      fmt::format("within {:.2f} degrees", worst(found, theory))};
}

/// The reference is Euler's equations, in steps of 17 microseconds by the midpoint method.
Finding tumble() {
  Vec3 spin(0.5, 0, 20);
  World world = start({.world = {.gravity = Vec3(0)}, .bodies = {{.shape = Box{block}, .angular_velocity = spin}}});
  const Vec3 inertia = world.inertia(world.states()[0].id);
  const auto rate = [&](const Vec3& now) { return glm::cross(inertia * now, now) / inertia; };
  const Totals first = world.totals(world.states());
  exports::Series theory{"Euler's equations", {}, true, false};
  exports::Series found{"Clatter", {}, false, true};
  double error = 0;
  double drift = 0;
  for (; world.time() < 4; world.step()) {
    const BodyState state = world.states()[0];
    const Vec3 own = glm::conjugate(state.orientation) * state.angular_velocity;
    theory.points.emplace_back(world.time(), spin.z);
    if (world.frame() % 3 == 0) found.points.emplace_back(world.time(), own.z);
    error = std::max(error, glm::distance(own, spin));
    drift = std::max(drift, std::abs(world.totals(world.states()).rotational / first.rotational - 1));
    for (int i = 0; i < 1000; ++i) spin += rate(spin + rate(spin) * (step_seconds / 2000)) * (step_seconds / 1000);
  }
  return {{{"A block spun about its middle axis flips", {"time, s"}, {"spin about that axis, rad/s"}, {theory, found}}},
          fmt::format("spin within {:.3f} of 20 rad/s through 4 s; energy within {:.4f}%", error, 100 * drift)};
}

Finding pull_force() {
  const Function theory = [](double level) {
    return 0.4 * 650 * block.x * block.y * block.z * g * (2 * (17 - level) + 1);
  };
  const auto measure = [](int slot) {
    return [=](double level) {
      Scene scene = on_floor(0.4);
      scene.towers = {{.material = "m"}};
      const std::string name = fmt::format("block-{}-{}", level, slot);
      scene.events = {{0.3, name, Pull{{0.05, 0, 0}}}};
      World world = start(scene);
      run(world, 0.35);
      double force = 0;
      for (int frame = 0; frame < 12; ++frame) {
        world.step();
        force -= world.state(world.find(name).value_or(BodyId{})).contact_force.x / 12;
      }
      return force;
    };
  };
  const exports::Series centre = dots("Clatter, centre block", {0, 2, 4, 6, 8, 10, 12, 14}, measure(1));
  const exports::Series side = dots("Clatter, side block", {0, 2, 4, 6, 8, 10, 12, 14}, measure(0));
  return {{{"Pulling a block from 18 levels, friction 0.4",
            {"level"},
            {"force, N"},
            {curve("μ m g (2 × levels above + 1)", 0, 16, theory), centre, side}}},
          fmt::format("centre within {:.1f}%, side within {:.1f}%", worst(centre, theory, true),
                      worst(side, theory, true))};
}

/// The measurements are those of Kharaz, Gorham and Salman (2001), for a 5 mm alumina ball on glass at 3.9 m/s.
Finding oblique_impact() {
  const Function theory = [](double degrees) {
    return std::max(5.0 / 7, 1 - 0.092 * 1.98 / std::tan(glm::radians(degrees)));
  };
  const Function measure = [](double degrees) {
    Scene scene = on_floor(0.092, 0.98);
    scene.world.gravity = Vec3(0);
    scene.bodies = {body(Sphere{0.0025}, {0, 0.02, 0})};
    scene.bodies[0].velocity = tilted_gravity(degrees) * (3.9 / g);
    World world = start(scene);
    run(world, 0.1);
    return world.states()[0].velocity.x / scene.bodies[0].velocity.x;
  };
  const exports::Series found = dots("Clatter", {5, 15, 25, 32, 36, 45, 55, 65, 75}, measure);
  const exports::Series measured{"measured", {{39.38, 0.771}, {49.69, 0.848}, {60.02, 0.901}}, false, true};
  return {{{"A ball strikes glass at a slant",
            {"angle from the normal, degrees"},
            {"share of its sideways speed kept"},
            {curve("rigid-body theory", 2, 80, theory), found, measured}}},
          fmt::format("within {:.4f} of theory, and {:.3f} of the measurements", worst(found, theory),
                      worst(measured, measure))};
}

}  // namespace clatter::validation
