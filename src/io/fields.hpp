// The names of the public types' fields. Checkpoints and the Python module both go by them, so none may change.
#pragma once

#include <tuple>

#include "clatter/world.hpp"

namespace clatter::io {

template <class T>
struct Fields;

template <class T>
concept Described = requires { Fields<T>::listed; };

/// The list binds every member in order, so one that is left out does not compile.
#define CLATTER_FIELDS(Type, ...)                            \
  template <>                                                \
  struct Fields<Type> {                                      \
    static constexpr const char* type = #Type;               \
    static constexpr std::string_view listed = #__VA_ARGS__; \
    static auto of(auto& value) {                            \
      auto& [__VA_ARGS__] = value;                           \
      return std::tie(__VA_ARGS__);                          \
    }                                                        \
  }

/// Calls visit(name, member) for each.
template <class T, class Visit>
void for_fields(T& value, const Visit& visit) {
  using Table = Fields<std::remove_const_t<T>>;
  std::string_view rest = Table::listed;
  const auto next = [&] {
    const std::string_view name = rest.substr(0, rest.find(','));
    rest.remove_prefix(std::min(name.size() + 2, rest.size()));
    return std::string(name);
  };
  std::apply([&](auto&... members) { (visit(next(), members), ...); }, Table::of(value));
}

constexpr auto words_for(ShapeMatching /*any*/) { return std::array{"closed", "particles"}; }
constexpr auto words_for(Integrator /*any*/) { return std::array{"verlet", "euler", "midpoint", "rk4"}; }
constexpr auto words_for(BroadPhase /*any*/) { return std::array{"grid", "sweep_and_prune", "all_pairs"}; }
constexpr auto words_for(ContactModel /*any*/) { return std::array{"auto", "patches", "particles"}; }
constexpr auto words_for(Collider /*any*/) { return std::array{"shape", "three_spheres", "bounding_sphere"}; }
constexpr auto words_for(Up /*any*/) { return std::array{"y", "z", "x"}; }
constexpr auto words_for(Backend /*any*/) { return std::array{"auto", "cpu", "cuda", "emulated", "baseline"}; }

template <class T>
concept Worded = requires(T value) { words_for(value); };

using Ball = Clump::Ball;

CLATTER_FIELDS(Box, size);
CLATTER_FIELDS(Sphere, radius);
CLATTER_FIELDS(Torus, radius, tube_radius);
CLATTER_FIELDS(Cylinder, radius, height);
CLATTER_FIELDS(Capsule, radius, height);
CLATTER_FIELDS(Ball, centre, radius);
CLATTER_FIELDS(Clump, spheres);
CLATTER_FIELDS(Mesh, data, scale, up, thickness);
CLATTER_FIELDS(WorldDef, gravity, spacing, substeps, sleep, shape_matching, seed, duration, integrator, linear_damping,
               angular_damping, broad_phase, contacts);
CLATTER_FIELDS(ViewDef, yaw, pitch, distance, target, wait, cue);
CLATTER_FIELDS(MaterialDef, name, density, friction, restitution, rolling_friction);
CLATTER_FIELDS(PairDef, first, second, friction, restitution, rolling_friction);
CLATTER_FIELDS(Waypoint, time, position, orientation);
CLATTER_FIELDS(Path, waypoints, loop, smooth);
CLATTER_FIELDS(BodyDef, name, shape, position, orientation, velocity, angular_velocity, material, is_static, mass,
               inertia, collider, stiffness, yield_strain, linear_damping, angular_damping, colour, is_kinematic, path,
               group, ignores);
CLATTER_FIELDS(PlaneDef, name, point, normal, material, drawn_size, group);
CLATTER_FIELDS(TowerDef, name, levels, block, gap, position, material, variation, collider, group);
CLATTER_FIELDS(BinDef, name, position, size, closed, material);
CLATTER_FIELDS(PocketDef, name, position, radius);
CLATTER_FIELDS(TableDef, name, position, width, length, cushion_height, pocket_width, material, cushion_material);
CLATTER_FIELDS(GrainsDef, name, material, grains);
CLATTER_FIELDS(FillDef, name, count, min, max, kinds, speed, spin, grains);
CLATTER_FIELDS(Pull, velocity, duration, max_force);
CLATTER_FIELDS(Force, force, duration);
CLATTER_FIELDS(Torque, torque, duration);
CLATTER_FIELDS(Servo, velocity, angular_velocity, max_force, max_torque, duration);
CLATTER_FIELDS(Grip, point, velocity, angular_velocity, max_force, max_torque, duration);
CLATTER_FIELDS(EventDef, time, body, action);
CLATTER_FIELDS(Scene, world, materials, pairs, planes, bodies, towers, events, bins, grains, fills, tables, pockets,
               view, warnings);
CLATTER_FIELDS(BodyId, index, generation);
CLATTER_FIELDS(Pocketed, time, body, pocket);

template <>
struct Fields<Remove> {
  static constexpr const char* type = "Remove";
  static constexpr std::string_view listed{};
  static std::tuple<> of(const Remove& /*value*/) { return {}; }
};

}  // namespace clatter::io
