#include "world/checks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "clatter/limits.hpp"
#include "kernels/math.hpp"
#include "shapes/repair.hpp"

namespace clatter::world {
namespace {

/// The ranges keep every product that the step forms within what a float holds.
struct Range {
  double low, high;
  const char* unit;
};
constexpr Range length{1e-6, 1e6, " m"};
constexpr Range coordinate{-1e9, 1e9, " m"};
constexpr Range speed{-1e6, 1e6, " m/s"};
constexpr Range seconds{0, 1e9, " s"};
constexpr Range coefficient{0, 100, ""};
constexpr Range share{0, 1, ""};
constexpr Range damping{0, 1e6, " per second"};

void check_range(const std::string& key, double value, const Range& range) {
  if (value >= range.low && value <= range.high) return;
  throw KeyError(key, fmt::format("{} is out of range; give a number from {:g} to {:g}{}", value, range.low, range.high,
                                  range.unit));
}

void check_range(const std::string& key, const Vec3& value, const Range& range) {
  for (int k = 0; k < 3; ++k) check_range(key, value[k], range);
}

template <class T>
void check_range(const std::string& key, const std::optional<T>& value, const Range& range) {
  if (value) check_range(key, *value, range);
}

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

void check_inertia(const Vec3& inertia) {
  check_range("inertia", inertia, {1e-30, 1e30, " kg m^2"});
  constexpr double rounding = 1.001;  // a flat body's moments, typed to three digits
  if (2 * kernels::largest(inertia) > (inertia.x + inertia.y + inertia.z) * rounding) {
    throw KeyError("inertia", "no body has one moment larger than the other two together; correct it, or leave it out");
  }
}

void check_clump(const Clump& clump) {
  if (clump.spheres.empty() || clump.spheres.size() > limits::clump_spheres)
    throw KeyError("spheres",
                   fmt::format("give from 1 to {} spheres, each as [x, y, z, radius]", limits::clump_spheres));
  for (const Clump::Ball& ball : clump.spheres) {
    check_range("spheres", ball.centre, {-length.high, length.high, " m"});
    check_range("spheres", ball.radius, length);
  }
}

void check_mesh(const Mesh& mesh, bool in_metres) {
  const MeshData::Repaired* data = repaired_of(mesh.data);
  if (data == nullptr) throw KeyError("shape", "the mesh is empty; make its data with load_mesh, or from triangles");
  check_range("scale", mesh.scale, {1e-15, 1e15, ""});
  const double size = kernels::largest(data->extent.size()) * mesh.scale;
  if (in_metres && (size < length.low || size > length.high))
    throw KeyError("scale",
                   fmt::format("the mesh would be {:g} m long; set units or scale so that it is from {:g} to {:g} m",
                               size, length.low, length.high));
  check_range("thickness", mesh.thickness, {size * 1e-5, size, in_metres ? " m" : ""});
}

void check_softness(const BodyDef& body) {
  check_range("stiffness", body.stiffness, {1e-3, 1, ""});
  check_range("yield_strain", body.yield_strain, {0, 100, ""});
  if (body.stiffness == 1) {
    if (body.yield_strain)
      throw KeyError("yield_strain", "a rigid body does not yield; give it a stiffness below 1, or leave this out");
    return;
  }
  if (body.is_static) throw KeyError("stiffness", "a static body is rigid; leave this out, or set static = false");
  if (body.inertia) throw KeyError("inertia", "a soft body's inertia is that of its grains; leave this out");
  if (body.collider != Collider::shape)
    throw KeyError("collider", "a soft body collides as its grains; leave this out");
}

void check_rotation(const Quat& orientation) {
  const double size_squared = glm::dot(orientation, orientation);
  if (!std::isfinite(size_squared) || size_squared < 1e-100)
    throw KeyError("orientation", "it is not a rotation; give a quaternion [w, x, y, z] such as [1, 0, 0, 0]");
}

void check_kind(const BodyDef& body) {
  if (body.is_kinematic && body.is_static) throw KeyError("static", "a kinematic body moves; leave this out");
  if (body.is_kinematic && body.stiffness < 1) throw KeyError("stiffness", "a kinematic body is rigid; leave this out");
  if (body.path && !body.is_kinematic) throw KeyError("path", "only a kinematic body follows one; make it kinematic");
  check_name(body.group, "group");
  for (const std::string& other : body.ignores) check_name(other, "ignores");
  if (body.stiffness < 1 && (body.group != "default" || !body.ignores.empty()))
    throw KeyError(body.ignores.empty() ? "group" : "ignores",
                   R"(a soft body collides as its grains, which are in the group "default"; leave this out)");
}

}  // namespace

void check_point(const std::string& key, const Vec3& point) { check_range(key, point, coordinate); }

void check_length(const std::string& key, double value) { check_range(key, value, length); }

void check_shape(const Shape& shape, bool in_metres) {
  if (const auto* box = std::get_if<Box>(&shape)) check_range("size", box->size, length);
  if (const auto* sphere = std::get_if<Sphere>(&shape)) check_length("radius", sphere->radius);
  if (const auto* torus = std::get_if<Torus>(&shape)) {
    check_length("radius", torus->radius);
    check_length("tube_radius", torus->tube_radius);
    if (torus->tube_radius >= torus->radius)
      throw KeyError("tube_radius",
                     "the ring would have no hole; give less than its radius, which runs to the middle of the tube");
  }
  if (const auto* cylinder = std::get_if<Cylinder>(&shape)) {
    check_length("radius", cylinder->radius);
    check_length("height", cylinder->height);
  }
  if (const auto* capsule = std::get_if<Capsule>(&shape)) {
    check_length("radius", capsule->radius);
    check_range("height", capsule->height, {0, length.high, " m"});
  }
  if (const auto* clump = std::get_if<Clump>(&shape)) check_clump(*clump);
  if (const auto* mesh = std::get_if<Mesh>(&shape)) check_mesh(*mesh, in_metres);
}

Vec3 checked_direction(const std::string& key, const Vec3& direction) {
  check_range(key, direction, {-1e30, 1e30, ""});
  const double size = kernels::norm(direction);
  if (size < 1e-100) throw KeyError(key, "it is zero, and so has no direction; give one such as [0, 1, 0]");
  return direction / size;
}

void check(const WorldDef& world) {
  check_range("gravity", world.gravity, {-1e6, 1e6, " m/s^2"});
  check_range("spacing", world.spacing, length);
  check_range("substeps", world.substeps, {1, limits::substeps, ""});
  check_range("duration", world.duration, seconds);
  check_range("linear_damping", world.linear_damping, damping);
  check_range("angular_damping", world.angular_damping, damping);
  if (world.contacts < ContactModel::automatic || world.contacts > ContactModel::particles)
    throw KeyError("contacts", "it must be auto, patches or particles");
}

void check(const ViewDef& view) {
  check_range("yaw", view.yaw, {-360, 360, " degrees"});
  check_range("pitch", view.pitch, {-89, 89, " degrees"});
  check_range("distance", view.distance, {1e-5, 1e8, " m"});
  check_range("target", view.target, coordinate);
}

void check(const PocketDef& pocket) {
  check_name(pocket.name);
  check_point("position", pocket.position);
  check_length("radius", pocket.radius);
}

void check(const TableDef& table) {
  constexpr Range side{1e-3, 1e4, " m"};
  check_name(table.name);
  check_point("position", table.position);
  check_range("width", table.width, side);
  check_range("length", table.length, side);
  check_range("cushion_height", table.cushion_height, side);
  if (table.pocket_width != 0)
    check_range("pocket_width", table.pocket_width, {side.low / 10, std::min(table.width, table.length / 2) / 2, " m"});
}

void check(const MaterialDef& material) {
  check_name(material.name);
  check_range("density", material.density, {1e-3, 1e6, " kg/m^3"});
  check(PairDef{.friction = material.friction,
                .restitution = material.restitution,
                .rolling_friction = material.rolling_friction});
}

void check(const PairDef& pair) {
  check_range("friction", pair.friction, coefficient);
  check_range("restitution", pair.restitution, share);
  check_range("rolling_friction", pair.rolling_friction, coefficient);
}

void check(const BodyDef& body) {
  check_name(body.name);
  check_shape(body.shape, true);
  check_softness(body);
  check_point("position", body.position);
  check_rotation(body.orientation);
  check_kind(body);
  check_range("velocity", body.velocity, speed);
  check_range("angular_velocity", body.angular_velocity, {-1e6, 1e6, " rad/s"});
  if (body.is_static && (body.velocity != Vec3(0) || body.angular_velocity != Vec3(0))) {
    throw KeyError(body.velocity != Vec3(0) ? "velocity" : "angular_velocity",
                   "a static body does not move; leave this out, or set static = false");
  }
  check_range("mass", body.mass, {1e-15, 1e15, " kg"});
  if (body.inertia) check_inertia(*body.inertia);
  check_range("linear_damping", body.linear_damping, damping);
  check_range("angular_damping", body.angular_damping, damping);
  check_range("colour", body.colour, share);
}

void check(const PlaneDef& plane) {
  check_name(plane.name);
  check_name(plane.group, "group");
  check_point("point", plane.point);
  checked_direction("normal", plane.normal);
  check_range("drawn_size", plane.drawn_size, {0, length.high, " m"});
}

void check(const TowerDef& tower) {
  check_name(tower.name);
  check_name(tower.group, "group");
  constexpr int most_levels = limits::bodies / 3;
  check_range("levels", tower.levels, {1, most_levels, ""});
  check_range("block", tower.block, length);
  check_range("gap", tower.gap, {0, length.high, " m"});
  check_range("variation", tower.variation, {0, tower.block.y / 10, " m"});
  check_point("position", tower.position);
}

void check(const BinDef& bin) {
  check_name(bin.name);
  check_point("position", bin.position);
  check_range("size", bin.size, length);
}

void check(const GrainsDef& grains) {
  check_name(grains.name);
  if (grains.grains.empty()) throw KeyError("grains", "there are none; give at least one");
  for (const Grain& grain : grains.grains) {
    check_length("radius", grain.radius);
    check_point("position", grain.position);
    check_range("velocity", grain.velocity, speed);
    check_range("angular_velocity", grain.angular_velocity, {-1e6, 1e6, " rad/s"});
  }
}

void check(const FillDef& fill) {
  check_name(fill.name);
  check_range("count", fill.count, {1, static_cast<double>(fill.grains ? limits::grains : limits::bodies), ""});
  check_point("min", fill.min);
  check_point("max", fill.max);
  if (!(kernels::smallest(fill.max - fill.min) > 0))
    throw KeyError("max", "each of its numbers must be above that of min");
  check_range("speed", fill.speed, {0, speed.high, " m/s"});
  check_range("spin", fill.spin, {0, 1e6, " rad/s"});
  if (fill.kinds.empty()) throw KeyError("shapes", "there are none; give at least one");
  for (const BodyDef& kind : fill.kinds) {
    const bool plain = std::holds_alternative<Sphere>(kind.shape) && kind.material == fill.kinds[0].material &&
                       !kind.is_static && !kind.mass && !kind.inertia && kind.stiffness == 1 && !kind.linear_damping &&
                       !kind.angular_damping && !kind.colour && !kind.is_kinematic && kind.group == "default" &&
                       kind.ignores.empty();
    if (kind.path) throw KeyError("path", "a fill places its bodies at random, so they cannot share a path");
    if (fill.grains && !plain)
      throw KeyError(
          "grains",
          "grains are spheres of one material, with no keys but radius and velocities of their own; set grains "
          "= false for others");
  }
}

void check(const Pull& pull) {
  check_range("velocity", pull.velocity, speed);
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
  check_range("velocity", grip.velocity, speed);
  check_range("angular_velocity", grip.angular_velocity, {-1e6, 1e6, " rad/s"});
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
    under([&] { return fmt::format("path.{}", i); },
          [&] {
            check_range("time", path.waypoints[i].time, {-seconds.high, seconds.high, " s"});
            check_range("position", path.waypoints[i].position, coordinate);
            if (const std::optional<Quat>& orientation = path.waypoints[i].orientation) check_rotation(*orientation);
          });
  }
}

void check(const EventDef& event) {
  check_range("time", event.time, seconds);
  if (const auto* pull = std::get_if<Pull>(&event.action)) check(*pull);
  if (const auto* force = std::get_if<Force>(&event.action)) check(*force);
}

}  // namespace clatter::world
