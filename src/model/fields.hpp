// The keys, ranges and words of the public types; those of shapes are in shapes/kinds.hpp. Scene files, checkpoints and
// the Python module all go by them, so no text in quotes may change.
#pragma once

#include "clatter/limits.hpp"
#include "clatter/world.hpp"
#include "shapes/kinds.hpp"

namespace clatter {

constexpr auto words_for(ShapeMatching /*any*/) {
  return base::by_enumerator<ShapeMatching, const char*>(
      {{ShapeMatching::closed, "closed"}, {ShapeMatching::particles, "particles"}});
}
constexpr auto words_for(Integrator /*any*/) {
  return base::by_enumerator<Integrator, const char*>({{Integrator::verlet, "verlet"},
                                                       {Integrator::euler, "euler"},
                                                       {Integrator::midpoint, "midpoint"},
                                                       {Integrator::rk4, "rk4"}});
}
constexpr auto words_for(BroadPhase /*any*/) {
  return base::by_enumerator<BroadPhase, const char*>({{BroadPhase::grid, "grid"},
                                                       {BroadPhase::sweep_and_prune, "sweep_and_prune"},
                                                       {BroadPhase::all_pairs, "all_pairs"}});
}
constexpr auto words_for(ContactModel /*any*/) {
  return base::by_enumerator<ContactModel, const char*>(
      {{ContactModel::automatic, "auto"}, {ContactModel::patches, "patches"}, {ContactModel::particles, "particles"}});
}
constexpr auto words_for(Collider /*any*/) {
  return base::by_enumerator<Collider, const char*>({{Collider::shape, "shape"},
                                                     {Collider::three_spheres, "three_spheres"},
                                                     {Collider::bounding_sphere, "bounding_sphere"}});
}
constexpr auto words_for(JointKind /*any*/) {
  return base::by_enumerator<JointKind, const char*>({{JointKind::hinge, "hinge"},
                                                      {JointKind::ball, "ball"},
                                                      {JointKind::slider, "slider"},
                                                      {JointKind::fixed, "fixed"},
                                                      {JointKind::distance, "distance"},
                                                      {JointKind::bond, "bond"}});
}
constexpr auto words_for(MotorMode /*any*/) {
  return base::by_enumerator<MotorMode, const char*>({{MotorMode::off, "off"},
                                                      {MotorMode::position, "position"},
                                                      {MotorMode::velocity, "velocity"},
                                                      {MotorMode::torque, "torque"}});
}
constexpr auto words_for(Backend /*any*/) {
  return base::by_enumerator<Backend, const char*>({{Backend::automatic, "auto"},
                                                    {Backend::cpu, "cpu"},
                                                    {Backend::cuda, "cuda"},
                                                    {Backend::emulated, "emulated"},
                                                    {Backend::baseline, "baseline"}});
}

}  // namespace clatter

namespace clatter::base {

inline constexpr int most_levels = limits::bodies / 3;
inline constexpr Range cohesion_range{0, 1e6, " J/m^2"};
inline constexpr Range mass_range{1e-15, 1e15, " kg"};
inline constexpr Range focal_range{1e-3, 1e9, " pixels"};
inline constexpr Range gain_range{0, 1e15, ""};
inline constexpr Range target_range{-1e15, 1e15, ""};
inline constexpr Range table_side{1e-3, 1e4, " m"};

CLATTER_FIELDS(WorldDef, "WorldDef", key("gravity", &T::gravity, {-1e6, 1e6, " m/s^2"}),
               key("spacing", &T::spacing, ranges::length), key("substeps", &T::substeps, {1, limits::substeps, ""}),
               key("sleep", &T::sleep), key("shape_matching", &T::shape_matching), key("seed", &T::seed),
               key("duration", &T::duration, ranges::seconds), key("integrator", &T::integrator),
               key("linear_damping", &T::linear_damping, ranges::damping),
               key("angular_damping", &T::angular_damping, ranges::damping), key("broad_phase", &T::broad_phase),
               later("contacts", &T::contacts, ContactModel::patches),
               later("tolerance", &T::tolerance, 0.015, {1e-4, 0.25, ""}),
               later("step_rate", &T::step_rate, 60, {60, limits::step_rate, " a second"}));
CLATTER_FIELDS(ViewDef, "ViewDef", key("yaw", &T::yaw, {-360, 360, " degrees"}),
               key("pitch", &T::pitch, {-89, 89, " degrees"}), key("distance", &T::distance, {1e-5, 1e8, " m"}),
               key("target", &T::target, ranges::coordinate), key("wait", &T::wait), key("cue", &T::cue),
               later("fov", &T::fov, Blank(), {1, 150, " degrees"}));
CLATTER_FIELDS(MaterialDef, "MaterialDef", key("name", &T::name), key("density", &T::density, {1e-3, 1e6, " kg/m^3"}),
               key("friction", &T::friction, ranges::coefficient), key("restitution", &T::restitution, ranges::share),
               key("rolling_friction", &T::rolling_friction, ranges::coefficient),
               later("cohesion", &T::cohesion, 0, cohesion_range));
CLATTER_FIELDS(PairDef, "PairDef", key("first", &T::first), key("second", &T::second),
               key("friction", &T::friction, ranges::coefficient), key("restitution", &T::restitution, ranges::share),
               key("rolling_friction", &T::rolling_friction, ranges::coefficient),
               later("cohesion", &T::cohesion, Blank(), cohesion_range));
CLATTER_FIELDS(Waypoint, "Waypoint", key("time", &T::time), key("position", &T::position),
               key("orientation", &T::orientation));
CLATTER_FIELDS(Path, "Path", key("waypoints", &T::waypoints), key("loop", &T::loop), key("smooth", &T::smooth));
CLATTER_FIELDS(BodyDef, "BodyDef", key("name", &T::name), key("shape", &T::shape),
               key("position", &T::position, ranges::coordinate), key("orientation", &T::orientation),
               key("velocity", &T::velocity, ranges::speed),
               key("angular_velocity", &T::angular_velocity, ranges::angular_speed), key("material", &T::material),
               key("is_static", &T::is_static), key("mass", &T::mass, mass_range),
               key("inertia", &T::inertia, {1e-30, 1e30, " kg m^2"}), key("collider", &T::collider),
               key("stiffness", &T::stiffness, {1e-3, 1, ""}), key("yield_strain", &T::yield_strain, {0, 100, ""}),
               key("linear_damping", &T::linear_damping, ranges::damping),
               key("angular_damping", &T::angular_damping, ranges::damping), key("colour", &T::colour, ranges::share),
               key("is_kinematic", &T::is_kinematic), key("path", &T::path), key("group", &T::group),
               key("ignores", &T::ignores), later("collision", &T::collision, Blank()),
               later("centre_of_mass", &T::centre_of_mass, Blank(), ranges::coordinate),
               later("inertia_products", &T::inertia_products, Blank(), {-1e30, 1e30, " kg m^2"}),
               later("surface_velocity", &T::surface_velocity, Blank(), ranges::speed),
               later("collides", &T::collides, true), later("assembly", &T::assembly, Blank()),
               later("pieces", &T::pieces, 1, {1, limits::pieces, ""}), later("strength", &T::strength, Blank()));
CLATTER_FIELDS(PlaneDef, "PlaneDef", key("name", &T::name), key("point", &T::point, ranges::coordinate),
               key("normal", &T::normal), key("material", &T::material),
               key("drawn_size", &T::drawn_size, ranges::length_or_zero), key("group", &T::group),
               later("surface_velocity", &T::surface_velocity, Blank(), ranges::speed),
               later("colour", &T::colour, Blank(), ranges::share));
CLATTER_FIELDS(TowerDef, "TowerDef", key("name", &T::name), key("levels", &T::levels, {1, most_levels, ""}),
               key("block", &T::block, ranges::length), key("gap", &T::gap, ranges::length_or_zero),
               key("position", &T::position, ranges::coordinate), key("material", &T::material),
               key("variation", &T::variation), key("collider", &T::collider), key("group", &T::group),
               later("glue", &T::glue, Blank()));
CLATTER_FIELDS(BinDef, "BinDef", key("name", &T::name), key("position", &T::position, ranges::coordinate),
               key("size", &T::size, ranges::length), key("closed", &T::closed), key("material", &T::material));
CLATTER_FIELDS(PocketDef, "PocketDef", key("name", &T::name), key("position", &T::position, ranges::coordinate),
               key("radius", &T::radius, ranges::length));
CLATTER_FIELDS(TableDef, "TableDef", key("name", &T::name), key("position", &T::position, ranges::coordinate),
               key("width", &T::width, table_side), key("length", &T::length, table_side),
               key("cushion_height", &T::cushion_height, table_side), key("pocket_width", &T::pocket_width),
               key("material", &T::material), key("cushion_material", &T::cushion_material));
CLATTER_FIELDS(GrainsDef, "GrainsDef", key("name", &T::name), key("material", &T::material), key("grains", &T::grains));
CLATTER_FIELDS(FillDef, "FillDef", key("name", &T::name), key("count", &T::count),
               key("min", &T::min, ranges::coordinate), key("max", &T::max, ranges::coordinate),
               key("kinds", &T::kinds), key("speed", &T::speed, {0, ranges::speed.high, " m/s"}),
               key("spin", &T::spin, {0, ranges::angular_speed.high, " rad/s"}), key("grains", &T::grains));
CLATTER_FIELDS(EmitterDef, "EmitterDef", key("name", &T::name), key("min", &T::min, ranges::coordinate),
               key("max", &T::max, ranges::coordinate), key("rate", &T::rate, {1e-20, 1e15, " kg/s"}),
               key("radius", &T::radius, ranges::length), key("spread", &T::spread, {0, 0.9, ""}),
               key("velocity", &T::velocity, ranges::speed), key("speed", &T::speed, {0, ranges::speed.high, " m/s"}),
               key("material", &T::material), key("time", &T::time, ranges::seconds), key("duration", &T::duration));
CLATTER_FIELDS(SinkDef, "SinkDef", key("name", &T::name), key("min", &T::min, ranges::coordinate),
               key("max", &T::max, ranges::coordinate));
CLATTER_FIELDS(Camera, "Camera", key("position", &T::position, ranges::coordinate),
               key("target", &T::target, ranges::coordinate), key("fov", &T::fov, {0.01, 170, " degrees"}),
               key("width", &T::width, {1, limits::picture_side, " pixels"}),
               key("height", &T::height, {1, limits::picture_side, " pixels"}), key("up", &T::up),
               key("fx", &T::fx, focal_range), key("fy", &T::fy, focal_range),
               key("cx", &T::cx, {-1e6, 1e6, " pixels"}), key("cy", &T::cy, {-1e6, 1e6, " pixels"}),
               key("name", &T::name));
CLATTER_FIELDS(LightDef, "LightDef", key("direction", &T::direction), key("position", &T::position, ranges::coordinate),
               key("colour", &T::colour, ranges::share), key("intensity", &T::intensity, {0, 1e12, ""}));
CLATTER_FIELDS(Pull, "Pull", key("velocity", &T::velocity), key("duration", &T::duration),
               key("max_force", &T::max_force));
CLATTER_FIELDS(Force, "Force", key("force", &T::force), key("duration", &T::duration));
CLATTER_FIELDS(Torque, "Torque", key("torque", &T::torque), key("duration", &T::duration));
CLATTER_FIELDS(Servo, "Servo", key("velocity", &T::velocity), key("angular_velocity", &T::angular_velocity),
               key("max_force", &T::max_force), key("max_torque", &T::max_torque), key("duration", &T::duration));
CLATTER_FIELDS(Grip, "Grip", key("point", &T::point), key("velocity", &T::velocity),
               key("angular_velocity", &T::angular_velocity), key("max_force", &T::max_force),
               key("max_torque", &T::max_torque), key("duration", &T::duration));
CLATTER_FIELDS(Remove, "Remove", );
CLATTER_FIELDS(EventDef, "EventDef", key("time", &T::time), key("body", &T::body), key("action", &T::action));
CLATTER_FIELDS(Motor, "Motor", key("mode", &T::mode), key("target", &T::target, target_range),
               key("max_force", &T::max_force), key("max_speed", &T::max_speed),
               key("stiffness", &T::stiffness, gain_range), key("damping", &T::damping, gain_range),
               key("path", &T::path), key("smooth", &T::smooth));
CLATTER_FIELDS(JointDef, "JointDef", key("name", &T::name), key("kind", &T::kind), key("bodies", &T::bodies),
               key("anchor", &T::anchor, ranges::coordinate), key("axis", &T::axis),
               key("second_anchor", &T::second_anchor, ranges::coordinate), key("second_axis", &T::second_axis),
               key("position", &T::position, {-1e9, 1e9, ""}), key("limits", &T::limits),
               key("stiffness", &T::stiffness, gain_range), key("rest", &T::rest, {-1e9, 1e9, ""}),
               key("damping", &T::damping, gain_range), key("friction", &T::friction, gain_range),
               key("motor", &T::motor), key("mimic", &T::mimic), key("ratio", &T::ratio, {-1e6, 1e6, ""}),
               key("offset", &T::offset, target_range), key("break_force", &T::break_force),
               key("break_torque", &T::break_torque), key("collide", &T::collide));
CLATTER_FIELDS(GlueDef, "GlueDef", key("bodies", &T::bodies), key("strength", &T::strength),
               key("gap", &T::gap, ranges::length));
CLATTER_FIELDS(RobotDef, "RobotDef", key("name", &T::name), key("file", &T::file), key("fixed", &T::fixed),
               key("up", &T::up), key("position", &T::position, ranges::coordinate),
               key("orientation", &T::orientation), key("material", &T::material), key("packages", &T::packages),
               key("self_collision", &T::self_collision), key("motor", &T::motor), key("joints", &T::joints),
               key("positions", &T::positions), key("max_forces", &T::max_forces), key("path", &T::path),
               key("smooth", &T::smooth));
CLATTER_FIELDS(Robot, "Robot", key("name", &T::name), key("bodies", &T::bodies), key("joints", &T::joints),
               key("warnings", &T::warnings));
CLATTER_FIELDS(Scene, "Scene", key("world", &T::world), key("materials", &T::materials), key("pairs", &T::pairs),
               key("planes", &T::planes), key("bodies", &T::bodies), key("towers", &T::towers),
               key("events", &T::events), key("bins", &T::bins), key("grains", &T::grains), key("fills", &T::fills),
               key("tables", &T::tables), key("pockets", &T::pockets), key("view", &T::view),
               key("warnings", &T::warnings), key("emitters", &T::emitters), key("sinks", &T::sinks),
               key("cameras", &T::cameras), key("lights", &T::lights), key("joints", &T::joints),
               key("glues", &T::glues), key("robots", &T::robots));
CLATTER_FIELDS(BodyId, "BodyId", key("index", &T::index), key("generation", &T::generation));
CLATTER_FIELDS(Pocketed, "Pocketed", key("time", &T::time), key("body", &T::body), key("pocket", &T::pocket));

}  // namespace clatter::base
