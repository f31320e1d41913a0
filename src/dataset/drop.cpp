#include "dataset/drop.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "base/text.hpp"
#include "model/checks.hpp"
#include "model/obstacles.hpp"
#include "render/camera.hpp"
#include "shapes/kinds.hpp"
#include "world/engine.hpp"

namespace clatter::dataset {
namespace {

constexpr const char* object_material = "objects";
constexpr int most_drops = 8;
constexpr double longest_wait = 10;  // s, for objects of 0.1 m; it grows with the root of their size
// A heap that does not sleep is at rest when no body has moved by more than this in half a second.
constexpr double resting_share = 2e-3;  // of its radius

double between(shapes::Random& random, double low, double high) { return low + (high - low) * random.share(); }

struct Ball {
  Vec3 centre;
  double radius;
};

Ball ball_around(const Shape& shape) {
  const auto [low, high] = bounds_of(shape);
  return {(low + high) / 2.0, glm::distance(low, high) / 2};
}

/// `upright` takes +y to what is up.
Vec3 direction_at(const Quat& upright, double azimuth, double elevation) {
  return upright *
         Vec3(std::cos(elevation) * std::cos(azimuth), std::sin(elevation), std::cos(elevation) * std::sin(azimuth));
}

Vec3 from_above(const Quat& upright, shapes::Random& random, double lowest_degrees) {
  const double azimuth = between(random, 0, 2 * std::numbers::pi);
  // Even over the sphere, but for its pole.
  return direction_at(upright, azimuth, std::asin(between(random, std::sin(glm::radians(lowest_degrees)), 0.995)));
}

/// Gives the scene what it lacks. Its lights, and the colours of its planes, are drawn at random.
Scene dressed(Scene scene, shapes::Random& random) {
  if (!scene.view.target && !scene.bins.empty())
    scene.view.target = scene.bins[0].position + Vec3(0, scene.bins[0].size.y / 2, 0);
  if (std::ranges::count(scene.materials, object_material, &MaterialDef::name) == 0)
    scene.materials.push_back({.name = object_material, .density = 500, .friction = 0.6, .rolling_friction = 0.03});
  if (scene.planes.empty() && scene.bodies.empty() && scene.bins.empty() && scene.tables.empty())
    scene.planes.push_back({.normal = -scene.world.gravity, .material = object_material});
  if (scene.lights.empty()) {
    const Vec3 direction = -from_above(render::upright_for(scene.world.gravity), random, 35);
    const Vec3 colour = 0.94 + 0.06 * random.in_cube();
    scene.lights = {{.direction = direction, .colour = colour, .intensity = between(random, 0.4, 1)}};
    scene.lights.push_back({.intensity = between(random, 0.7, 1.6)});
  }
  scene = expanded(scene);
  for (PlaneDef& plane : scene.planes) {
    const double grey = between(random, 0.25, 0.7);
    const Vec3 tint = random.in_cube();
    if (!plane.colour) plane.colour = grey + 0.15 * tint;
  }
  return scene;
}

model::Obstacles obstacles_in(const World& world, const Ball& region) {
  World::Engine& engine = engine_of(world);
  engine.flush();
  return {engine.model, engine.storage.read_bodies(), {region.centre - region.radius, region.centre + region.radius}};
}

/// The first thing under the view's target, or else under the sky over the origin.
Vec3 landing_place(const World& world, const Scene& scene, double radius) {
  const Vec3 down = glm::normalize(scene.world.gravity);
  const Vec3 start = scene.view.target ? *scene.view.target - down * (radius / 10) : -down * (1000 * radius);
  if (const std::optional<RayHit> hit = world.cast_ray(start, down)) return hit->point;
  throw InputError(
      "the objects have nothing to land on; add a [[plane]], or put view.target over what is to hold them");
}

std::vector<int> kinds_for(const DatasetDef& dataset, shapes::Random& random) {
  std::vector<int> kinds;
  std::vector<int> left;
  while (std::cmp_less(kinds.size(), dataset.count)) {
    if (left.empty()) {
      left.resize(dataset.objects.size());
      std::iota(left.begin(), left.end(), 0);
    }
    std::swap(left[random.bits() % left.size()], left.back());
    kinds.push_back(left.back());
    left.pop_back();
  }
  return kinds;
}

/// Puts each as low as it can over a disc that they would cover about once.
void place(const DatasetDef& dataset, const std::vector<int>& kinds, const Vec3& ground, shapes::Random& random,
           Heap& heap) {
  constexpr int most_tries = 2000;
  const Quat upright = render::upright_for(dataset.scene.world.gravity);
  const Vec3 up = -glm::normalize(dataset.scene.world.gravity);
  double squares = 0;
  for (const int kind : kinds) squares += kernels::square(ball_around(dataset.objects[kind].mesh).radius);
  const double spread = 0.55 * std::sqrt(squares);
  const model::Obstacles obstacles = obstacles_in(heap.world, {ground, 100 * spread});
  std::vector<Ball> taken;
  for (const int kind : kinds) {
    const Ball own = ball_around(dataset.objects[kind].mesh);
    const auto is_clear = [&](const Vec3& centre) {
      return !obstacles.block(centre, own.radius) && std::ranges::none_of(taken, [&](const Ball& other) {
        return glm::distance(centre, other.centre) < own.radius + other.radius;
      });
    };
    Vec3 centre;
    int tries = 0;
    for (bool clear = false; !clear; ++tries) {
      if (tries == most_tries)
        throw InputError(
            fmt::format("{} needs a clear ball {:.3g} m across, over the place where they land; drop fewer, give them "
                        "more room, or move view.target",
                        base::quoted(dataset.objects[kind].name), 2 * own.radius));
      const Vec3 outward = direction_at(upright, between(random, 0, 2 * std::numbers::pi), 0);
      // The later tries keep to the middle, which a narrow bin leaves free.
      centre = ground + outward * (spread * std::sqrt(random.share()) * std::max(1 - tries / 300.0, 0.0)) +
               up * own.radius * (1.05 + 0.02 * tries);
      clear = is_clear(centre);
    }
    taken.push_back({centre, own.radius});
    const Quat orientation = random.rotation();
    const BodyId id = heap.world.add(BodyDef{.shape = dataset.objects[kind].mesh,
                                             .position = centre - orientation * own.centre,
                                             .orientation = orientation,
                                             .material = object_material});
    heap.members.push_back({id, kind});
  }
}

/// Returns whether they came to rest. Those that fall past the place where they were to land are taken away.
bool settle(const DatasetDef& dataset, const Vec3& ground, double radius, Heap& heap) {
  constexpr int steps_between_looks = 30;
  World& world = heap.world;
  const Vec3 gravity = dataset.scene.world.gravity;
  const double seconds = longest_wait * std::max(std::sqrt(radius / 0.1 * 9.81 / glm::length(gravity)), 1.0);
  std::map<BodyId, BodyState> before;
  while (world.time() < seconds) {
    for (int step = 0; step * world.step_time() < (steps_between_looks - 0.5) * step_seconds; ++step) world.step();
    bool rests = true;
    std::erase_if(heap.members, [&](const Heap::Member& member) {
      if (!world.contains(member.id)) return true;
      BodyState now = world.state(member.id);
      now.position = world.centre_of_mass(now);
      const double own = ball_around(dataset.objects[member.kind].mesh).radius;
      const auto [last, first] = before.try_emplace(member.id, now);
      const double turn = 2 * glm::length(now.orientation - last->second.orientation);
      rests = rests && !first &&
              (now.asleep || glm::distance(now.position, last->second.position) + own * turn < resting_share * own);
      last->second = now;
      const bool fallen = glm::dot(now.position - ground, glm::normalize(gravity)) > 50 * radius;
      if (fallen) world.remove(member.id);
      return fallen;
    });
    if (rests) return !heap.members.empty();
  }
  return false;
}

}  // namespace

void check(const DatasetDef& dataset) {
  if (dataset.objects.empty()) throw InputError("objects: there are none; give at least one mesh");
  base::check_range("scenes", dataset.scenes, {1, 1e6, ""});
  base::check_range("views", dataset.views, {1, 1000, ""});
  base::check_range("count", dataset.count, {1, 1000, ""});
  model::for_each_in("objects", dataset.objects,
                     [](const DatasetObject& object, int /*number*/) { shapes::check_shape(object.mesh, true); });
  if (dataset.scene.world.gravity == Vec3(0)) throw InputError("world.gravity: with none, nothing drops; give some");
  if (!dataset.scene.bins.empty() && glm::normalize(dataset.scene.world.gravity).y > -0.5)
    throw InputError(
        "bin: it opens along +y, and gravity is not along -y; leave world.gravity out, or build one of boxes");
}

Heap drop(const DatasetDef& dataset, shapes::Random& random, const RunOptions& options) {
  const Scene scene = dressed(dataset.scene, random);
  std::string fault;
  for (int attempt = 0; attempt < most_drops; ++attempt) {
    const std::vector<int> kinds = kinds_for(dataset, random);
    double radius = 0;
    for (const int kind : kinds) radius = std::max(radius, ball_around(dataset.objects[kind].mesh).radius);
    Heap heap{World(scene, options), {}};
    const Vec3 ground = landing_place(heap.world, scene, radius);
    place(dataset, kinds, ground, random, heap);
    fault = settle(dataset, ground, radius, heap) ? ""
                                                  : "they did not come to rest on anything; see whether they roll or "
                                                    "fall away, and add a [[bin]] or more rolling_friction";
    for (const Warning& warning : heap.world.warnings()) {
      if (warning.kind == "overlap" || warning.kind == "crossing") fault = warning.message;
    }
    if (fault.empty()) return heap;
  }
  throw SimulationError(fmt::format("the objects were dropped {} times, and in the last {}", most_drops, fault));
}

Camera lens_of(const DatasetDef& dataset) {
  return dataset.scene.cameras.empty() ? Camera{.position = Vec3(1)} : dataset.scene.cameras[0];
}

Camera random_view(const Heap& heap, Camera lens, double lowest_degrees, shapes::Random& random) {
  constexpr int most_tries = 100;
  const model::Model& model = engine_of(heap.world).model;
  // By the mean distance, so that one that has rolled away does not make all the others small.
  const auto count = static_cast<double>(heap.members.size());
  const auto centre_of = [&](BodyId id) { return heap.world.centre_of_mass(heap.world.state(id)); };
  Ball all{Vec3(0), 0};
  for (const Heap::Member& member : heap.members) all.centre += centre_of(member.id) / count;
  for (const Heap::Member& member : heap.members)
    all.radius +=
        (1.2 * glm::distance(centre_of(member.id), all.centre) + model.bodies()[member.id.index].radius) / count;

  const Vec3 gravity = model.settings().gravity;
  const Quat upright = render::upright_for(gravity);
  const render::Sight sight = render::sight_of(lens, gravity);
  const double fitting =
      all.radius / std::sin(std::atan(std::min(sight.size.x / sight.focal.x, sight.size.y / sight.focal.y) / 2));
  const model::Obstacles obstacles = obstacles_in(heap.world, {all.centre, 2 * fitting});
  // It may be behind a plane, which is outside a bin.
  for (int tries = 0; tries < most_tries; ++tries) {
    const Vec3 outward = from_above(upright, random, lowest_degrees);
    lens.target = all.centre + random.in_ball() * (0.2 * all.radius);
    lens.position = lens.target + outward * (fitting * between(random, 0.85, 1.3));
    lens.up = glm::angleAxis(glm::radians(between(random, -10, 10)), outward) * (upright * Vec3(0, 1, 0));
    if (!obstacles.block(lens.position, all.radius / 10, false)) break;
  }
  return lens;
}

}  // namespace clatter::dataset
