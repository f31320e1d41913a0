// The scene format: which keys there are, and which definition each one fills.
#include <fmt/format.h>

#include <set>

#include "base/text.hpp"
#include "model/checks.hpp"
#include "model/fields.hpp"
#include "model/model.hpp"
#include "scene/shape_reader.hpp"
#include "scene/shot.hpp"
#include "scene/source.hpp"

namespace clatter {
namespace {

using scene::Table;

using Keys = std::vector<std::string>;

Keys joined(Keys keys, const Keys& more) {
  keys.insert(keys.end(), more.begin(), more.end());
  return keys;
}

/// A file has a definition's own keys (model/fields.hpp), but for those that are `left_out`.
template <class Definition>
Keys keys_of(const Keys& left_out = {}) {
  Keys keys;
  const Definition sample{};
  base::for_fields(sample, [&](const auto& field, const auto& /*member*/) {
    if (std::ranges::count(left_out, field.name) == 0) keys.emplace_back(field.name);
  });
  return keys;
}

/// Reads each of the definition's keys that the table has. Shapes, paths and motors have readers of their own.
template <class Definition>
void read_fields(const Table& table, Definition& definition) {
  base::for_fields(definition, [&]<class Member>(const auto& field, Member& member) {
    if constexpr (!std::is_same_v<Member, Shape> && !std::is_same_v<Member, std::optional<Shape>> &&
                  !std::is_same_v<Member, std::optional<Path>> && !std::is_same_v<Member, Motor>)
      table.read(field.name, member);
  });
}

template <class Definition>
Definition read_plain(const Table& table) {
  Definition definition;
  read_fields(table, definition);
  return definition;
}

PocketDef read_pocket(const Table& table) {
  auto pocket = read_plain<PocketDef>(table);
  pocket.radius = table.require<double>("radius", "0.1");
  return pocket;
}

EmitterDef read_emitter(const Table& table) {
  auto emitter = read_plain<EmitterDef>(table);
  emitter.min = table.require<Vec3>("min", "[-0.02, 0.3, -0.02]");
  emitter.max = table.require<Vec3>("max", "[0.02, 0.32, 0.02]");
  emitter.rate = table.require<double>("rate", "0.1  # kg/s");
  emitter.radius = table.require<double>("radius", "0.002");
  return emitter;
}

SinkDef read_sink(const Table& table) {
  auto sink = read_plain<SinkDef>(table);
  sink.min = table.require<Vec3>("min", "[-1, -1, -1]");
  sink.max = table.require<Vec3>("max", "[1, -0.1, 1]");
  return sink;
}

Camera read_camera(const Table& table) {
  auto camera = read_plain<Camera>(table);
  camera.position = table.require<Vec3>("position", "[0.5, 0.4, 0.5]");
  return camera;
}

template <class Definition>
Definition read_coloured(const Table& table) {
  auto definition = read_plain<Definition>(table);
  if (!table.has("colour")) table.read("color", definition.colour);
  return definition;
}

std::vector<MaterialDef> read_materials(const toml::node& node) {
  const char* const remedy = "each material needs a heading with its name, such as [material.wood]";
  if (!node.is_table()) throw base::KeyError("material", remedy);
  std::vector<MaterialDef> materials;
  for (const auto& [name, keys] : *node.as_table()) {
    const std::string path = "material." + base::printable(name.str());
    if (!keys.is_table()) throw base::KeyError(path, remedy);
    materials.push_back(read_plain<MaterialDef>(Table(keys, path, keys_of<MaterialDef>({"name"}))));
    materials.back().name = name.str();
  }
  return materials;
}

PairDef read_pair(const Table& table) {
  auto pair = read_plain<PairDef>(table);
  std::tie(pair.first, pair.second) =
      table.require<std::pair<std::string, std::string>>("materials", R"(["wood", "steel"])");
  return pair;
}

/// The keys of a body that say nothing about where it is.
Keys kind_keys() {
  const Keys own = keys_of<BodyDef>({"name", "shape", "position", "orientation", "path", "is_static", "is_kinematic"});
  return joined(joined(scene::shape_keys(), own), {"static", "kinematic", "color"});
}

void read_properties(const Table& table, scene::ShapeReader& shapes, BodyDef& body) {
  read_fields(table, body);
  if (table.has("collision")) body.collision = shapes.read_collision(table);
  table.read("static", body.is_static);
  table.read("kinematic", body.is_kinematic);
  if (!table.has("colour")) table.read("color", body.colour);
}

Path read_path(const Table& table) {
  table.forbid({"velocity", "angular_velocity"}, "a body with a path");
  Path path;
  table.read("loop", path.loop);
  table.read("smooth", path.smooth);
  const toml::array* list = table.node("path")->as_array();
  if (list == nullptr) table.fail("path", "give a list of waypoints, such as [{ time = 1, position = [0.1, 0, 0] }]");
  for (const toml::node& node : *list) {
    const Table keys(node, fmt::format("{}.path.{}", table.path(), path.waypoints.size()),
                     {"time", "position", "orientation"});
    Waypoint& waypoint = path.waypoints.emplace_back();
    waypoint.time = keys.require<double>("time", "1");
    keys.read("position", waypoint.position);
    keys.read("orientation", waypoint.orientation);
  }
  return path;
}

BodyDef read_body(const Table& table, scene::ShapeReader& shapes) {
  BodyDef body;
  body.shape = shapes.read(table);
  body.is_kinematic = table.has("path");
  read_properties(table, shapes, body);
  if (table.has("path")) body.path = read_path(table);
  if (!body.path) table.forbid({"loop", "smooth"}, "a body with no path");
  return body;
}

BinDef read_bin(const Table& table) {
  auto bin = read_plain<BinDef>(table);
  bin.size = table.require<Vec3>("size", "[0.5, 0.3, 0.5]");
  return bin;
}

/// It has the keys of one shape, or a list of `shapes` whose own keys override its.
FillDef read_fill(const Table& table, scene::ShapeReader& shapes) {
  FillDef fill;
  table.read("name", fill.name);
  fill.count = table.require<int>("count", "100");
  fill.min = table.require<Vec3>("min", "[-0.2, 0, -0.2]");
  fill.max = table.require<Vec3>("max", "[0.2, 0.5, 0.2]");
  table.read("speed", fill.speed);
  table.read("spin", fill.spin);
  table.read("grains", fill.grains);
  BodyDef common;
  read_properties(table, shapes, common);
  common.name.clear();  // it is the fill's
  if (!table.has("shapes")) {
    fill.kinds.emplace_back(common).shape = shapes.read(table);
    return fill;
  }
  for (const std::string& key : scene::shape_keys()) table.forbid({key.c_str()}, "a fill with a list of shapes");
  const toml::array* list = table.node("shapes")->as_array();
  if (list == nullptr) table.fail("shapes", R"(give a list of tables, such as [{ shape = "sphere", radius = 0.01 }])");
  for (const toml::node& node : *list) {
    const Table kind(node, fmt::format("{}.shapes.{}", table.path(), fill.kinds.size()), kind_keys());
    fill.kinds.emplace_back(common).shape = shapes.read(kind);
    read_properties(kind, shapes, fill.kinds.back());
  }
  return fill;
}

/// One number stands for all three axes.
void read_limits(const Table& table, const char* key, Vec3& limits) {
  if (!table.has(key)) return;
  limits = table.node(key)->is_array() ? table.require<Vec3>(key, "") : Vec3(table.require<double>(key, ""));
}

EventDef read_event(const Table& table) {
  EventDef event;
  table.read("time", event.time);
  event.body = table.require<std::string>("body", "\"block-6-1\"");
  const std::string action = table.word("action", {"pull", "force", "remove", "torque", "servo"}, true);
  if (action != "servo") table.forbid({"angular_velocity", "max_torque"}, "anything but a servo");
  if (action != "torque") table.forbid({"torque"}, "anything but a torque");
  if (action == "pull") {
    table.forbid({"force"}, "a pull, which takes a velocity");
    Pull pull{table.require<Vec3>("velocity", "[0.05, 0, 0]")};
    table.read("duration", pull.duration);
    table.read("max_force", pull.max_force);
    event.action = pull;
  } else if (action == "force") {
    table.forbid({"velocity", "max_force"}, "a force");
    Force force{table.require<Vec3>("force", "[1, 0, 0]")};
    table.read("duration", force.duration);
    event.action = force;
  } else if (action == "torque") {
    table.forbid({"velocity", "force", "max_force"}, "a torque");
    Torque torque{table.require<Vec3>("torque", "[0, 0.001, 0]")};
    table.read("duration", torque.duration);
    event.action = torque;
  } else if (action == "servo") {
    table.forbid({"force"}, "a servo, which takes a max_force");
    Servo servo;
    table.read("velocity", servo.velocity);
    table.read("angular_velocity", servo.angular_velocity);
    read_limits(table, "max_force", servo.max_force);
    read_limits(table, "max_torque", servo.max_torque);
    table.read("duration", servo.duration);
    event.action = servo;
  } else {
    table.forbid({"velocity", "force", "max_force", "duration"}, "a removal");
    event.action = Remove{};
  }
  return event;
}

JointDef read_joint(const Table& table) {
  auto joint = read_plain<JointDef>(table);
  joint.kind = table.require<JointKind>("kind", R"("hinge")");
  if (!table.has("motor")) return joint;
  if (!table.node("motor")->is_table())
    table.fail("motor", R"(give a table, such as { mode = "velocity", target = 1, max_force = 5 })");
  const Table keys(*table.node("motor"), table.path() + ".motor", keys_of<Motor>());
  joint.motor = read_plain<Motor>(keys);
  joint.motor.mode = keys.require<MotorMode>("mode", R"("position")");
  return joint;
}

Robot read_robot(const Table& table, const std::filesystem::path& folder) {
  auto robot = read_plain<RobotDef>(table);
  robot.file = folder / table.require<std::string>("file", R"("arm.urdf")");
  for (std::filesystem::path& package : robot.packages) package = folder / package;
  try {
    return load_robot(robot);
  } catch (const base::KeyError& error) {
    table.fail(error.key(), error.problem());
  } catch (const InputError& error) {
    table.fail("file", error.what());
  }
}

/// A program may add a group's bodies later, but in a file a group with none is a slip of the keys.
void check_ignored_groups(const Scene& scene) {
  std::set<std::string> groups{"default"};
  const auto for_bodies = [&](const auto& visit) {
    for (std::size_t i = 0; i < scene.bodies.size(); ++i) visit("body", i, scene.bodies[i]);
    for (std::size_t i = 0; i < scene.fills.size(); ++i) {
      for (const BodyDef& kind : scene.fills[i].kinds) visit("fill", i, kind);
    }
  };
  for (const PlaneDef& plane : scene.planes) groups.insert(plane.group);
  for (const TowerDef& tower : scene.towers) groups.insert(tower.group);
  for_bodies([&](const char* /*list*/, std::size_t /*i*/, const BodyDef& body) { groups.insert(body.group); });
  for_bodies([&](const char* list, std::size_t i, const BodyDef& body) {
    for (const std::string& name : body.ignores) {
      if (groups.contains(name)) continue;
      throw base::KeyError(fmt::format("{}.{}.ignores", list, i),
                           "nothing is in a group " + base::quoted(name) + "; " +
                               base::suggestion(name, {groups.begin(), groups.end()}));
    }
  });
}

template <class Read>
auto read_list(const Table& top, const char* key, const Read& read, const std::vector<std::string>& known) {
  std::vector<decltype(read(top))> definitions;
  if (!top.has(key)) return definitions;
  const toml::array* list = top.node(key)->as_array();
  if (list == nullptr)
    top.fail(key,
             fmt::format("this must be a list of tables; start each with the heading [[{}]], in double brackets", key));
  for (const toml::node& node : *list)
    definitions.push_back(read(Table(node, fmt::format("{}.{}", key, definitions.size()), known)));
  return definitions;
}

Scene read_scene(const toml::table& document, const std::filesystem::path& folder, scene::ShapeReader& shapes) {
  const Table top(document, "",
                  {"world", "material", "pair", "plane", "bin", "body", "tower", "fill", "table", "pocket", "event",
                   "view", "emitter", "sink", "camera", "light", "joint", "glue", "robot"});
  Scene scene;
  if (top.has("world")) scene.world = read_plain<WorldDef>(Table(*top.node("world"), "world", keys_of<WorldDef>()));
  if (top.has("material")) scene.materials = read_materials(*top.node("material"));
  scene.pairs = read_list(top, "pair", &read_pair, joined({"materials"}, keys_of<PairDef>({"first", "second"})));
  scene.planes =
      read_list(top, "plane", &read_coloured<PlaneDef>, joined({"color"}, keys_of<PlaneDef>({"drawn_size"})));
  scene.bins = read_list(top, "bin", &read_bin, keys_of<BinDef>());
  scene.bodies = read_list(
      top, "body", [&](const Table& table) { return read_body(table, shapes); },
      joined({"name", "position", "orientation", "path", "loop", "smooth"}, kind_keys()));
  scene.fills = read_list(
      top, "fill", [&](const Table& table) { return read_fill(table, shapes); },
      joined({"name", "count", "min", "max", "speed", "spin", "grains", "shapes"}, kind_keys()));
  scene.towers = read_list(top, "tower", &read_plain<TowerDef>, keys_of<TowerDef>());
  if (top.has("view")) scene.view = read_plain<ViewDef>(Table(*top.node("view"), "view", keys_of<ViewDef>()));
  scene.pockets = read_list(top, "pocket", &read_pocket, keys_of<PocketDef>());
  scene.tables = read_list(top, "table", &read_plain<TableDef>, keys_of<TableDef>());
  scene.events = read_list(top, "event", &read_event,
                           {"time", "body", "action", "velocity", "force", "duration", "max_force", "torque",
                            "angular_velocity", "max_torque"});
  scene.emitters = read_list(top, "emitter", &read_emitter, keys_of<EmitterDef>());
  scene.sinks = read_list(top, "sink", &read_sink, keys_of<SinkDef>());
  scene.cameras = read_list(top, "camera", &read_camera, keys_of<Camera>());
  scene.lights = read_list(top, "light", &read_coloured<LightDef>, joined({"color"}, keys_of<LightDef>()));
  scene.joints = read_list(top, "joint", &read_joint, keys_of<JointDef>());
  scene.glues = read_list(top, "glue", &read_plain<GlueDef>, keys_of<GlueDef>());
  scene.robots =
      read_list(top, "robot", [&](const Table& table) { return read_robot(table, folder); }, keys_of<RobotDef>());
  for (const Robot& robot : scene.robots) std::ranges::copy(robot.warnings, std::back_inserter(scene.warnings));
  check_ignored_groups(scene);
  return scene;
}

}  // namespace

Scene parse_scene(std::string_view text, const std::string& origin, const std::vector<std::string>& overrides) {
  toml::table document = scene::parse_toml(text, origin);
  for (const std::string& assignment : overrides) scene::apply_override(document, assignment);
  try {
    const std::filesystem::path folder = std::filesystem::path(origin).parent_path();
    scene::ShapeReader shapes(folder);
    Scene scene = read_scene(document, folder, shapes);
    const model::Model checked(scene);
    for (const MaterialDef& material : scene.materials) {
      if (material.cohesion > 0 && checked.grains().count() == 0)
        shapes.warnings.emplace_back("material." + base::printable(material.name) + ".cohesion",
                                     "it acts only on grains, and the scene has none; add grains = true to a fill");
    }
    if (!scene.sinks.empty() && checked.grains().count() == 0)
      shapes.warnings.emplace_back("sink.0", "it takes only grains, and the scene has none; a [[pocket]] takes bodies");
    for (const auto& [key, doubt] : shapes.warnings)
      scene.warnings.push_back(fmt::format("{}: {}: {}", scene::locate(document, key, origin), key, doubt));
    return scene;
  } catch (const base::KeyError& error) {
    throw InputError(scene::locate(document, error.key(), origin) + ": " + error.what());
  }
}

Scene load_scene(const std::filesystem::path& file_or_name, const std::vector<std::string>& overrides) {
  const std::string text = scene::read_source(file_or_name);
  const std::string origin = base::printable(file_or_name.string());
  return scene::is_shot(file_or_name, text) ? scene::parse_shot(text, origin, overrides)
                                            : parse_scene(text, origin, overrides);
}

}  // namespace clatter
