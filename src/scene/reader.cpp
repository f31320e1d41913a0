// The scene format: which keys there are, and which definition each one fills.
#include <fmt/format.h>

#include "scene/source.hpp"
#include "scene/table.hpp"
#include "world/checks.hpp"
#include "world/model.hpp"
#include "world/words.hpp"

namespace clatter {
namespace {

using scene::Table;

WorldDef read_world(const toml::node& node) {
  const Table table(node, "world", {"gravity", "spacing", "substeps", "sleep", "shape_matching", "seed", "duration"});
  WorldDef world;
  table.read("gravity", world.gravity);
  table.read("spacing", world.spacing);
  table.read("substeps", world.substeps);
  table.read("sleep", world.sleep);
  table.read("seed", world.seed);
  table.read("duration", world.duration);
  if (table.word("shape_matching", {"closed", "particles"}, false) == "particles")
    world.shape_matching = ShapeMatching::particles;
  return world;
}

template <class Definition>
void read_surface(const Table& table, Definition& definition) {
  table.read("friction", definition.friction);
  table.read("restitution", definition.restitution);
  table.read("rolling_friction", definition.rolling_friction);
}

std::vector<MaterialDef> read_materials(const toml::node& node) {
  const char* const remedy = "each material needs a heading with its name, such as [material.wood]";
  if (!node.is_table()) throw world::KeyError("material", remedy);
  std::vector<MaterialDef> materials;
  for (const auto& [name, keys] : *node.as_table()) {
    const std::string path = "material." + world::printable(name.str());
    if (!keys.is_table()) throw world::KeyError(path, remedy);
    const Table table(keys, path, {"density", "friction", "restitution", "rolling_friction"});
    MaterialDef& material = materials.emplace_back();
    material.name = name.str();
    table.read("density", material.density);
    read_surface(table, material);
  }
  return materials;
}

PairDef read_pair(const Table& table) {
  PairDef pair;
  std::tie(pair.first, pair.second) =
      table.require<std::pair<std::string, std::string>>("materials", R"(["wood", "steel"])");
  read_surface(table, pair);
  return pair;
}

PlaneDef read_plane(const Table& table) {
  PlaneDef plane;
  table.read("name", plane.name);
  table.read("point", plane.point);
  table.read("normal", plane.normal);
  table.read("material", plane.material);
  return plane;
}

Shape read_shape(const Table& table) {
  if (table.word("shape", {"box", "sphere"}, true) == "box") {
    table.forbid({"radius"}, "a box, which takes a size");
    return Box{table.require<Vec3>("size", "[0.075, 0.015, 0.025]")};
  }
  table.forbid({"size"}, "a sphere, which takes a radius");
  return Sphere{table.require<double>("radius", "0.02")};
}

BodyDef read_body(const Table& table) {
  BodyDef body;
  body.shape = read_shape(table);
  table.read("name", body.name);
  table.read("position", body.position);
  table.read("orientation", body.orientation);
  table.read("velocity", body.velocity);
  table.read("angular_velocity", body.angular_velocity);
  table.read("material", body.material);
  table.read("static", body.is_static);
  table.read("mass", body.mass);
  table.read("inertia", body.inertia);
  return body;
}

TowerDef read_tower(const Table& table) {
  TowerDef tower;
  table.read("name", tower.name);
  table.read("levels", tower.levels);
  table.read("block", tower.block);
  table.read("gap", tower.gap);
  table.read("variation", tower.variation);
  table.read("position", tower.position);
  table.read("material", tower.material);
  return tower;
}

EventDef read_event(const Table& table) {
  EventDef event;
  table.read("time", event.time);
  event.body = table.require<std::string>("body", "\"block-6-1\"");
  const std::string action = table.word("action", {"pull", "force", "remove"}, true);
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
  } else {
    table.forbid({"velocity", "force", "max_force", "duration"}, "a removal");
    event.action = Remove{};
  }
  return event;
}

template <class Definition>
std::vector<Definition> read_list(const Table& top, const char* key, Definition (*read)(const Table&),
                                  const std::vector<std::string>& known) {
  std::vector<Definition> definitions;
  if (!top.has(key)) return definitions;
  const toml::array* list = top.node(key)->as_array();
  if (list == nullptr)
    top.fail(key,
             fmt::format("this must be a list of tables; start each with the heading [[{}]], in double brackets", key));
  for (const toml::node& node : *list)
    definitions.push_back(read(Table(node, fmt::format("{}.{}", key, definitions.size()), known)));
  return definitions;
}

Scene read_scene(const toml::table& document) {
  const Table top(document, "", {"world", "material", "pair", "plane", "body", "tower", "event"});
  Scene scene;
  if (top.has("world")) scene.world = read_world(*top.node("world"));
  if (top.has("material")) scene.materials = read_materials(*top.node("material"));
  scene.pairs = read_list(top, "pair", &read_pair, {"materials", "friction", "restitution", "rolling_friction"});
  scene.planes = read_list(top, "plane", &read_plane, {"name", "point", "normal", "material"});
  scene.bodies = read_list(top, "body", &read_body,
                           {"name", "shape", "size", "radius", "position", "orientation", "velocity",
                            "angular_velocity", "material", "static", "mass", "inertia"});
  scene.towers =
      read_list(top, "tower", &read_tower, {"name", "levels", "block", "gap", "variation", "position", "material"});
  scene.events =
      read_list(top, "event", &read_event, {"time", "body", "action", "velocity", "force", "duration", "max_force"});
  return scene;
}

}  // namespace

Scene parse_scene(std::string_view text, const std::string& origin, const std::vector<std::string>& overrides) {
  toml::table document = scene::parse_toml(text, origin);
  for (const std::string& assignment : overrides) scene::apply_override(document, assignment);
  try {
    Scene scene = read_scene(document);
    const world::Model checked(scene);
    return scene;
  } catch (const world::KeyError& error) {
    throw InputError(scene::locate(document, error.key(), origin) + ": " + error.what());
  }
}

Scene load_scene(const std::filesystem::path& file_or_name, const std::vector<std::string>& overrides) {
  return parse_scene(scene::read_source(file_or_name), world::printable(file_or_name.string()), overrides);
}

}  // namespace clatter
