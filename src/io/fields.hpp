// The keys and words of the public types. Checkpoints and the Python module both go by them, so no text in quotes may
// change.
#pragma once

#include "clatter/world.hpp"
#include "io/described.hpp"

namespace clatter::io {

constexpr auto words_for(ShapeMatching /*any*/) {
  return by_enumerator<ShapeMatching, const char*>(
      {{ShapeMatching::closed, "closed"}, {ShapeMatching::particles, "particles"}});
}
constexpr auto words_for(Integrator /*any*/) {
  return by_enumerator<Integrator, const char*>({{Integrator::verlet, "verlet"},
                                                 {Integrator::euler, "euler"},
                                                 {Integrator::midpoint, "midpoint"},
                                                 {Integrator::rk4, "rk4"}});
}
constexpr auto words_for(BroadPhase /*any*/) {
  return by_enumerator<BroadPhase, const char*>({{BroadPhase::grid, "grid"},
                                                 {BroadPhase::sweep_and_prune, "sweep_and_prune"},
                                                 {BroadPhase::all_pairs, "all_pairs"}});
}
constexpr auto words_for(ContactModel /*any*/) {
  return by_enumerator<ContactModel, const char*>(
      {{ContactModel::automatic, "auto"}, {ContactModel::patches, "patches"}, {ContactModel::particles, "particles"}});
}
constexpr auto words_for(Collider /*any*/) {
  return by_enumerator<Collider, const char*>({{Collider::shape, "shape"},
                                               {Collider::three_spheres, "three_spheres"},
                                               {Collider::bounding_sphere, "bounding_sphere"}});
}
constexpr auto words_for(Up /*any*/) {
  return by_enumerator<Up, const char*>({{Up::y, "y"}, {Up::z, "z"}, {Up::x, "x"}});
}
constexpr auto words_for(Backend /*any*/) {
  return by_enumerator<Backend, const char*>({{Backend::automatic, "auto"},
                                              {Backend::cpu, "cpu"},
                                              {Backend::cuda, "cuda"},
                                              {Backend::emulated, "emulated"},
                                              {Backend::baseline, "baseline"}});
}

/// An enum that is stored as a word.
template <class T>
concept Worded = requires(T value) { words_for(value); };

CLATTER_FIELDS(Box, "Box", key("size", &T::size));
CLATTER_FIELDS(Sphere, "Sphere", key("radius", &T::radius));
CLATTER_FIELDS(Torus, "Torus", key("radius", &T::radius), key("tube_radius", &T::tube_radius));
CLATTER_FIELDS(Cylinder, "Cylinder", key("radius", &T::radius), key("height", &T::height));
CLATTER_FIELDS(Capsule, "Capsule", key("radius", &T::radius), key("height", &T::height));
CLATTER_FIELDS(Clump::Ball, "Ball", key("centre", &T::centre), key("radius", &T::radius));
CLATTER_FIELDS(Clump, "Clump", key("spheres", &T::spheres));
CLATTER_FIELDS(Mesh, "Mesh", key("data", &T::data), key("scale", &T::scale), key("up", &T::up),
               key("thickness", &T::thickness));
CLATTER_FIELDS(WorldDef, "WorldDef", key("gravity", &T::gravity), key("spacing", &T::spacing),
               key("substeps", &T::substeps), key("sleep", &T::sleep), key("shape_matching", &T::shape_matching),
               key("seed", &T::seed), key("duration", &T::duration), key("integrator", &T::integrator),
               key("linear_damping", &T::linear_damping), key("angular_damping", &T::angular_damping),
               key("broad_phase", &T::broad_phase), later("contacts", &T::contacts, ContactModel::patches));
CLATTER_FIELDS(ViewDef, "ViewDef", key("yaw", &T::yaw), key("pitch", &T::pitch), key("distance", &T::distance),
               key("target", &T::target), key("wait", &T::wait), key("cue", &T::cue));
CLATTER_FIELDS(MaterialDef, "MaterialDef", key("name", &T::name), key("density", &T::density),
               key("friction", &T::friction), key("restitution", &T::restitution),
               key("rolling_friction", &T::rolling_friction));
CLATTER_FIELDS(PairDef, "PairDef", key("first", &T::first), key("second", &T::second), key("friction", &T::friction),
               key("restitution", &T::restitution), key("rolling_friction", &T::rolling_friction));
CLATTER_FIELDS(Waypoint, "Waypoint", key("time", &T::time), key("position", &T::position),
               key("orientation", &T::orientation));
CLATTER_FIELDS(Path, "Path", key("waypoints", &T::waypoints), key("loop", &T::loop), key("smooth", &T::smooth));
CLATTER_FIELDS(BodyDef, "BodyDef", key("name", &T::name), key("shape", &T::shape), key("position", &T::position),
               key("orientation", &T::orientation), key("velocity", &T::velocity),
               key("angular_velocity", &T::angular_velocity), key("material", &T::material),
               key("is_static", &T::is_static), key("mass", &T::mass), key("inertia", &T::inertia),
               key("collider", &T::collider), key("stiffness", &T::stiffness), key("yield_strain", &T::yield_strain),
               key("linear_damping", &T::linear_damping), key("angular_damping", &T::angular_damping),
               key("colour", &T::colour), key("is_kinematic", &T::is_kinematic), key("path", &T::path),
               key("group", &T::group), key("ignores", &T::ignores));
CLATTER_FIELDS(PlaneDef, "PlaneDef", key("name", &T::name), key("point", &T::point), key("normal", &T::normal),
               key("material", &T::material), key("drawn_size", &T::drawn_size), key("group", &T::group));
CLATTER_FIELDS(TowerDef, "TowerDef", key("name", &T::name), key("levels", &T::levels), key("block", &T::block),
               key("gap", &T::gap), key("position", &T::position), key("material", &T::material),
               key("variation", &T::variation), key("collider", &T::collider), key("group", &T::group));
CLATTER_FIELDS(BinDef, "BinDef", key("name", &T::name), key("position", &T::position), key("size", &T::size),
               key("closed", &T::closed), key("material", &T::material));
CLATTER_FIELDS(PocketDef, "PocketDef", key("name", &T::name), key("position", &T::position), key("radius", &T::radius));
CLATTER_FIELDS(TableDef, "TableDef", key("name", &T::name), key("position", &T::position), key("width", &T::width),
               key("length", &T::length), key("cushion_height", &T::cushion_height),
               key("pocket_width", &T::pocket_width), key("material", &T::material),
               key("cushion_material", &T::cushion_material));
CLATTER_FIELDS(GrainsDef, "GrainsDef", key("name", &T::name), key("material", &T::material), key("grains", &T::grains));
CLATTER_FIELDS(FillDef, "FillDef", key("name", &T::name), key("count", &T::count), key("min", &T::min),
               key("max", &T::max), key("kinds", &T::kinds), key("speed", &T::speed), key("spin", &T::spin),
               key("grains", &T::grains));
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
CLATTER_FIELDS(Scene, "Scene", key("world", &T::world), key("materials", &T::materials), key("pairs", &T::pairs),
               key("planes", &T::planes), key("bodies", &T::bodies), key("towers", &T::towers),
               key("events", &T::events), key("bins", &T::bins), key("grains", &T::grains), key("fills", &T::fills),
               key("tables", &T::tables), key("pockets", &T::pockets), key("view", &T::view),
               key("warnings", &T::warnings));
CLATTER_FIELDS(BodyId, "BodyId", key("index", &T::index), key("generation", &T::generation));
CLATTER_FIELDS(Pocketed, "Pocketed", key("time", &T::time), key("body", &T::body), key("pocket", &T::pocket));

}  // namespace clatter::io
