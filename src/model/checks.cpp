#include "model/checks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "clatter/limits.hpp"
#include "kernels/core/math.hpp"
#include "model/fields.hpp"
#include "model/inertia.hpp"
#include "model/joinery.hpp"

namespace clatter::model {
namespace {

using base::check_fields;
using base::check_range;
using base::check_rotation;
using base::KeyError;
namespace ranges = base::ranges;

void check_name(const std::string& name, const char* key = "name") {
  constexpr std::size_t longest = 1024;
  if (name.size() > longest)
    throw KeyError(key, fmt::format("it is {} bytes long; keep it within {}", name.size(), longest));
  if (std::ranges::any_of(
          name, [](unsigned char c) { return (c < ' ' && c != '\t' && c != '\n' && c != '\r') || c == '\x7f'; })) {
    throw KeyError(key, "it holds a control character; remove that");
  }
}

void check_duration(double duration) {
  if (!(duration > 0))
    throw KeyError(
        "duration",
        fmt::format("{} is no length of time; give more than 0 seconds, or leave it out for no end", duration));
}

void check_softness(const BodyDef& body) {
  if (body.stiffness == 1) {
    if (body.yield_strain)
      throw KeyError("yield_strain", "a rigid body does not yield; give it a stiffness below 1, or leave this out");
    return;
  }
  if (body.is_static) throw KeyError("stiffness", "a static body is rigid; leave this out, or set static = false");
  if (body.surface_velocity != Vec3(0)) throw KeyError("surface_velocity", "a conveyor is rigid; leave this out");
  if (body.inertia) throw KeyError("inertia", "a soft body's inertia is that of its grains; leave this out");
  if (body.centre_of_mass) throw KeyError("centre_of_mass", "a soft body's is that of its grains; leave this out");
  if (body.collider != Collider::shape)
    throw KeyError("collider", "a soft body collides as its grains; leave this out");
}

void check_collision(const BodyDef& body) {
  if (body.collider == Collider::three_spheres && (body.centre_of_mass || body.inertia_products != Vec3(0)))
    throw KeyError("collider",
                   "three spheres lie about the shape's own centre and axes; give a clump as its collision");
  if (!body.collision) return;
  if (body.collider != Collider::shape)
    throw KeyError("collider", "the body has a collision shape; leave one of them out");
  if (body.stiffness < 1) throw KeyError("collision", "a soft body collides as its grains; leave this out");
  base::under([] { return std::string("collision"); }, [&] { shapes::check_shape(*body.collision, true); });
}

void check_kind(const BodyDef& body) {
  if (body.is_kinematic && body.is_static) throw KeyError("static", "a kinematic body moves; leave this out");
  if (body.is_kinematic && body.stiffness < 1) throw KeyError("stiffness", "a kinematic body is rigid; leave this out");
  if (body.path && !body.is_kinematic) throw KeyError("path", "only a kinematic body follows one; make it kinematic");
  check_name(body.group, "group");
  for (const std::string& other : body.ignores) check_name(other, "ignores");
  check_pieces(body);
  if (body.stiffness < 1 && (!body.collides || !body.assembly.empty()))
    throw KeyError(body.collides ? "assembly" : "collides", "a soft body collides with everything; leave it out");
  if (body.stiffness < 1 && (body.group != "default" || !body.ignores.empty()))
    throw KeyError(body.ignores.empty() ? "group" : "ignores",
                   R"(a soft body collides as its grains, which are in the group "default"; leave this out)");
}

/// Any other field must be at its default, so that one which grains do not have is refused, and not ignored.
bool has_only_keys_of_grains(const BodyDef& kind) {
  // A fill names and places its own, and a sphere's collider is a sphere.
  constexpr std::array<std::string_view, 7> allowed{"velocity", "angular_velocity", "material", "name",
                                                    "position", "orientation",      "collider"};
  const BodyDef defaults;
  bool plain = true;
  base::for_fields(kind, [&]<class Member>(const auto& field, const Member& member) {
    if constexpr (std::is_same_v<Member, std::optional<Shape>>) {
      plain = plain && !member;
    } else if constexpr (!std::is_same_v<Member, Shape> && !std::is_same_v<Member, std::optional<Path>>) {
      plain = plain && (member == defaults.*field.member || std::ranges::count(allowed, field.name) > 0);
    }
  });
  return plain;
}

}  // namespace

void check(const WorldDef& world) {
  check_fields(world);
  if (world.contacts < ContactModel::automatic || world.contacts > ContactModel::particles)
    throw KeyError("contacts", "it must be auto, patches or particles");
}

void check(const ViewDef& view) { check_fields(view); }

void check(const PocketDef& pocket) {
  check_name(pocket.name);
  check_fields(pocket);
}

void check(const TableDef& table) {
  check_name(table.name);
  check_fields(table);
  if (table.pocket_width != 0)
    check_range("pocket_width", table.pocket_width, {1e-4, std::min(table.width, table.length / 2) / 2, " m"});
}

void check(const MaterialDef& material) {
  check_name(material.name);
  check_fields(material);
}

void check(const PairDef& pair) { check_fields(pair); }

void check(const BodyDef& body) {
  check_name(body.name);
  shapes::check_shape(body.shape, true);
  check_fields(body);
  check_softness(body);
  check_rotation(body.orientation);
  check_kind(body);
  if (body.is_static && (body.velocity != Vec3(0) || body.angular_velocity != Vec3(0))) {
    throw KeyError(body.velocity != Vec3(0) ? "velocity" : "angular_velocity",
                   "a static body does not move; leave this out, or set static = false");
  }
  check_inertia(body);
  check_collision(body);
}

void check(const PlaneDef& plane) {
  check_name(plane.name);
  check_name(plane.group, "group");
  check_fields(plane);
  const Vec3 normal = base::checked_direction("normal", plane.normal);
  if (kernels::norm(glm::cross(normal, plane.surface_velocity)) < 1e-6 * kernels::norm(plane.surface_velocity))
    throw KeyError("surface_velocity", "it points out of the plane; give a velocity along it");
}

void check(const TowerDef& tower) {
  if (tower.glue) check_bound("glue", *tower.glue);
  check_name(tower.name);
  check_name(tower.group, "group");
  check_fields(tower);
  check_range("variation", tower.variation, {0, tower.block.y / 10, " m"});
}

void check(const BinDef& bin) {
  check_name(bin.name);
  check_fields(bin);
}

void check(const GrainsDef& grains) {
  check_name(grains.name);
  if (grains.grains.empty()) throw KeyError("grains", "there are none; give at least one");
  for (const Grain& grain : grains.grains) {
    base::check_length("radius", grain.radius);
    base::check_point("position", grain.position);
    check_range("velocity", grain.velocity, ranges::speed);
    check_range("angular_velocity", grain.angular_velocity, ranges::angular_speed);
  }
}

void check(const FillDef& fill) {
  check_name(fill.name);
  check_range("count", fill.count, {1, static_cast<double>(fill.grains ? limits::grains : limits::bodies), ""});
  check_fields(fill);
  if (!(kernels::smallest(fill.max - fill.min) > 0))
    throw KeyError("max", "each of its numbers must be above that of min");
  if (fill.kinds.empty()) throw KeyError("shapes", "there are none; give at least one");
  for (const BodyDef& kind : fill.kinds) {
    const bool plain = std::holds_alternative<Sphere>(kind.shape) && kind.material == fill.kinds[0].material &&
                       has_only_keys_of_grains(kind);
    if (kind.path) throw KeyError("path", "a fill places its bodies at random, so they cannot share a path");
    if (fill.grains && !plain)
      throw KeyError(
          "grains",
          "grains are spheres of one material, with no keys but radius and velocities of their own; set grains "
          "= false for others");
  }
}

void check(const EmitterDef& emitter) {
  check_name(emitter.name);
  check_fields(emitter);
  check_duration(emitter.duration);
  base::check_length("radius", emitter.radius * (1 - emitter.spread));
  if (kernels::smallest(emitter.max - emitter.min) < 0)
    throw KeyError("max", "none of its numbers may be below that of min");
}

void check(const SinkDef& sink) {
  check_name(sink.name);
  check_fields(sink);
  if (!(kernels::smallest(sink.max - sink.min) > 0))
    throw KeyError("max", "each of its numbers must be above that of min");
}

void check(const Camera& camera) {
  check_name(camera.name);
  check_fields(camera);
  const Vec3 sight = camera.target - camera.position;
  if (kernels::norm(sight) < ranges::length.low)
    throw KeyError("target", "it is where the camera is; give a point to look at");
  if (camera.up &&
      kernels::norm(glm::cross(base::checked_direction("up", *camera.up), sight)) < 1e-6 * kernels::norm(sight))
    throw KeyError("up", "it lies along the line of sight; give a direction across that, or leave it out");
}

void check(const LightDef& light) {
  check_fields(light);
  if (light.direction && light.position)
    throw KeyError("position", "a sun has a direction and a lamp a position; leave one of them out");
  if (light.direction) base::checked_direction("direction", *light.direction);
}

void check(const Pull& pull) {
  check_range("velocity", pull.velocity, ranges::speed);
  if (kernels::norm(pull.velocity) < 1e-12)
    throw KeyError("velocity", "a pull needs a direction; give a velocity that is not zero");
  check_duration(pull.duration);
  if (!(pull.max_force > 0))
    throw KeyError("max_force",
                   fmt::format("{} N would not pull; give more than 0, or leave it out for no limit", pull.max_force));
}

void check(const Force& force) {
  check_range("force", force.force, {-1e30, 1e30, " N"});
  check_duration(force.duration);
}

void check(const Grip& grip) {
  check_range("velocity", grip.velocity, ranges::speed);
  check_range("angular_velocity", grip.angular_velocity, ranges::angular_speed);
  check_range("max_force", grip.max_force, {1e-30, 1e30, " N"});
  check_range("max_torque", grip.max_torque, {0, 1e30, " N m"});
  check_duration(grip.duration);
}

void check(const Torque& torque) {
  check_range("torque", torque.torque, {-1e30, 1e30, " N m"});
  check_duration(torque.duration);
}

void check(const Servo& servo) {
  constexpr double unlimited = std::numeric_limits<double>::infinity();
  check_range("max_force", servo.max_force, {0, unlimited, " N"});
  check_range("max_torque", servo.max_torque, {0, unlimited, " N m"});
}

void check(const Path& path) {
  if (path.waypoints.empty() || path.waypoints.size() > limits::waypoints)
    throw KeyError("path", fmt::format("give from 1 to {} waypoints", limits::waypoints));
  for (std::size_t i = 0; i < path.waypoints.size(); ++i) {
    base::under([&] { return fmt::format("path.{}", i); },
                [&] {
                  check_range("time", path.waypoints[i].time, {-ranges::seconds.high, ranges::seconds.high, " s"});
                  check_range("position", path.waypoints[i].position, ranges::coordinate);
                  if (const std::optional<Quat>& orientation = path.waypoints[i].orientation)
                    check_rotation(*orientation);
                });
  }
}

void check(const EventDef& event) {
  check_range("time", event.time, ranges::seconds);
  if (const auto* pull = std::get_if<Pull>(&event.action)) check(*pull);
  if (const auto* force = std::get_if<Force>(&event.action)) check(*force);
}

}  // namespace clatter::model
