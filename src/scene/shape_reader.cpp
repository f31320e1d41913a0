#include "scene/shape_reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "base/checks.hpp"
#include "base/text.hpp"
#include "kernels/core/math.hpp"
#include "shapes/compound.hpp"
#include "shapes/kinds.hpp"

namespace clatter::scene {
namespace {

struct Kind {
  std::string name;
  std::vector<std::string> keys{};
  Shape (*read)(const Table&) = nullptr;  // of a primitive
};

const char* example_of(double /*length*/) { return "0.02"; }
const char* example_of(const Vec3& /*size*/) { return "[0.075, 0.015, 0.025]"; }

std::string snake_case(std::string_view type) {
  std::string name;
  for (const char letter : type) {
    if (!name.empty() && letter >= 'A' && letter <= 'Z') name += '_';
    name += letter;
  }
  return base::lower_case(name);
}

/// A primitive's name is that of its type, and all its keys are required.
template <class T>
void add_primitive(std::vector<Kind>& kinds) {
  if constexpr (shapes::Primitive<T>) {
    Kind& kind = kinds.emplace_back(Kind{snake_case(base::Fields<T>::type)});
    const T sample{};
    base::for_fields(sample, [&](const auto& field, const auto& /*length*/) { kind.keys.emplace_back(field.name); });
    kind.read = [](const Table& table) -> Shape {
      T shape;
      base::for_fields(shape, [&]<class Length>(const auto& field, Length& length) {
        length = table.require<Length>(field.name, example_of(length));
      });
      return shape;
    };
  }
}

const std::vector<Kind>& kinds() {
  static const std::vector<Kind> all = []<class... Types>(std::type_identity<std::variant<Types...>> /*shape*/) {
    std::vector<Kind> list;
    (add_primitive<Types>(list), ...);
    list.insert(list.end(), {{"tetrahedron", {"edge"}},
                             {"tessellated_sphere", {"radius", "triangles"}},
                             {"clump", {"spheres"}},
                             {"lathe", {"profile", "thickness"}},
                             {"mesh", {"file", "scale", "units", "up", "thickness"}},
                             {"hull", {"file", "points", "scale", "units", "up"}},
                             {"compound", {"parts"}},
                             {"gear", {"module", "teeth", "width", "bore", "backlash"}},
                             {"bolt", {"diameter", "pitch", "length", "clearance"}},
                             {"nut", {"diameter", "pitch", "length", "clearance"}}});
    return list;
  }(std::type_identity<Shape>());
  return all;
}

const Kind& read_kind(const Table& table) {
  std::vector<std::string> names;
  for (const Kind& kind : kinds()) names.push_back(kind.name);
  const Kind& kind = *std::ranges::find(kinds(), table.word("shape", names, true), &Kind::name);
  for (const Kind& other : kinds()) {
    for (const std::string& key : other.keys) {
      if (table.has(key.c_str()) && std::ranges::count(kind.keys, key) == 0)
        table.forbid({key.c_str()}, fmt::format("a {}, which takes {}", kind.name, fmt::join(kind.keys, ", ")));
    }
  }
  return kind;
}

/// Equal for tables that have the same values for these keys.
std::string text_of(const Table& table, const std::vector<std::string>& keys) {
  std::ostringstream text;
  for (const std::string& key : keys) {
    if (table.has(key.c_str())) text << key << '=' << toml::node_view(table.node(key.c_str())) << '\n';
  }
  return text.str();
}

/// Returns make(), and puts the table's path before the key of any error.
template <class Make>
auto made_for(const Table& table, const Make& make) {
  decltype(make()) made;
  base::under([&] { return table.path(); }, [&] { made = make(); });
  return made;
}

bool says_static(const Table& table) {
  bool is_static = false;
  table.read("static", is_static);
  return is_static;
}

void read_placement(const Table& table, Mesh& mesh) {
  table.read("scale", mesh.scale);
  mesh.scale *= unit_metres.at(table.choice("units", {unit_names.begin(), unit_names.end()}));
  table.read("up", mesh.up);
}

Mesh read_lathe(const Table& table) {
  std::vector<glm::dvec2> profile;
  for (const std::vector<double>& row : table.rows("profile", 2, "[0.03, 0.1]")) profile.emplace_back(row[0], row[1]);
  Mesh mesh = made_for(table, [&] { return lathe(profile); });
  table.read("thickness", mesh.thickness);
  return mesh;
}

Mesh read_hull_of_points(const Table& table) {
  if (!table.has("points")) table.fail("points", R"(a hull needs points = [[x, y, z], ...], or a file = "rock.obj")");
  std::vector<Vec3> points;
  for (const std::vector<double>& row : table.rows("points", 3, "[0, 0.02, 0]"))
    points.emplace_back(row[0], row[1], row[2]);
  Mesh mesh = made_for(table, [&] { return hull(points); });
  read_placement(table, mesh);
  return mesh;
}

Mesh read_gear(const Table& table) {
  const auto module = table.require<double>("module", "0.002");
  const auto teeth = table.require<int>("teeth", "20");
  const auto width = table.require<double>("width", "0.01");
  double bore = 0;
  std::optional<double> backlash;
  table.read("bore", bore);
  table.read("backlash", backlash);
  return made_for(table, [&] { return gear(module, teeth, width, bore, backlash); });
}

Mesh read_screw(const Table& table, decltype(bolt)& make) {
  const auto diameter = table.require<double>("diameter", "0.01");
  const auto pitch = table.require<double>("pitch", "0.0015");
  const auto length = table.require<double>("length", "0.02");
  std::optional<double> clearance;
  table.read("clearance", clearance);
  return made_for(table, [&] { return make(diameter, pitch, length, clearance); });
}

Clump read_clump(const Table& table) {
  Clump clump;
  for (const std::vector<double>& row : table.rows("spheres", 4, "[0, 0.02, 0, 0.01]"))
    clump.spheres.push_back({{row[0], row[1], row[2]}, row[3]});
  return clump;
}

}  // namespace

std::vector<std::string> shape_keys() {
  std::vector<std::string> keys{"shape"};
  for (const Kind& kind : kinds()) {
    std::ranges::copy_if(kind.keys, std::back_inserter(keys),
                         [&](const std::string& key) { return std::ranges::count(keys, key) == 0; });
  }
  return keys;
}

std::optional<std::string> doubt_about(double length, bool is_static) {
  if (length < 0.001)
    return fmt::format("the mesh is only {:.3g} mm long; if the file is in metres, leave out units and scale",
                       length * 1e3);
  if (length <= (is_static ? 50 : 5)) return {};
  return fmt::format(
      R"(the mesh is {:.4g} m long; if the file is in millimetres, add units = "mm" (or "cm" or "in"), and if not, units = "m")",
      length);
}

Mesh ShapeReader::read_file(const Table& table, bool as_hull, bool is_static) {
  table.forbid({"points"}, "the hull of a file");
  auto name = table.require<std::string>("file", "\"bunny.obj\"");
  if (std::error_code error; !std::filesystem::exists(folder_ / name, error))
    std::ranges::replace(name, '\\', '/');  // from Windows
  const std::pair file((folder_ / name).lexically_normal(), as_hull);
  Mesh mesh;
  read_placement(table, mesh);
  table.read("thickness", mesh.thickness);
  try {
    if (!files_.contains(file)) {
      files_.emplace(file, as_hull ? hull(load_points(folder_ / name)).data : load_mesh(folder_ / name));
      if (!table.has("colour") && !table.has("color")) {
        for (const std::string& warning : warnings_of(files_.at(file)))
          warnings.emplace_back(table.path() + ".file", warning);
      }
    }
  } catch (const base::KeyError& error) {
    table.fail("file", error.problem());
  } catch (const InputError& error) {
    table.fail("file", error.what());
  }
  mesh.data = files_.at(file);
  base::under([&] { return table.path(); }, [&] { shapes::check_shape(mesh, true); });

  const auto [low, high] = bounds_of(mesh);
  const double length = kernels::largest(high - low);
  const bool meant = length > 1 && (table.has("units") || table.has("scale"));
  if (const auto doubt = doubt_about(length, is_static); doubt && !meant)
    warnings.emplace_back(table.path() + ".file", *doubt);
  return mesh;
}

Mesh ShapeReader::read_generated(const Table& table, const std::string& kind) {
  if (kind == "lathe") return read_lathe(table);
  if (kind == "hull") return read_hull_of_points(table);
  if (kind == "gear") return read_gear(table);
  if (kind == "bolt" || kind == "nut") return read_screw(table, kind == "bolt" ? bolt : nut);
  if (kind == "tetrahedron")
    return made_for(table, [edge = table.require<double>("edge", "0.05")] { return tetrahedron(edge); });
  const auto radius = table.require<double>("radius", "0.02");
  int triangles = 80;
  table.read("triangles", triangles);
  return made_for(table, [&] {
    base::check_length("radius", radius);
    if (!spheres_.contains(triangles)) spheres_.emplace(triangles, tessellated_sphere(radius, triangles).data);
    return Mesh{spheres_.at(triangles), radius};
  });
}

// NOLINTBEGIN(misc-no-recursion): a part may be a compound, and the nesting of a scene has a limit
CompoundPart ShapeReader::read_part(const toml::node& node, const std::string& path, bool is_static) {
  if (!node.is_table()) throw base::KeyError(path, R"(give a table, such as { shape = "sphere", radius = 0.01 })");
  std::vector<std::string> keys = shape_keys();
  keys.insert(keys.end(), {"position", "orientation"});
  const Table table(node, path, keys);
  CompoundPart part{read_shape(table, is_static)};
  table.read("position", part.position);
  table.read("orientation", part.orientation);
  return part;
}

Shape ShapeReader::read_compound(const Table& table, bool is_static) {
  const toml::array* list = table.has("parts") ? table.node("parts")->as_array() : nullptr;
  if (list == nullptr)
    table.fail("parts",
               R"(give a list of tables, such as [{ shape = "sphere", radius = 0.01, position = [0, 0.1, 0] }])");
  std::vector<CompoundPart> parts;
  for (const toml::node& node : *list)
    parts.push_back(read_part(node, fmt::format("{}.parts.{}", table.path(), parts.size()), is_static));
  return made_for(table, [&] { return compound(parts); });
}

Shape ShapeReader::read_shape(const Table& table, bool is_static) {
  const Kind& kind = read_kind(table);
  if (kind.read != nullptr) return kind.read(table);
  if (kind.name == "clump") return read_clump(table);
  if (kind.name == "mesh" || table.has("file")) return read_file(table, kind.name == "hull", is_static);
  const std::string text = kind.name + text_of(table, kind.keys);
  if (!made_.contains(text))
    made_.emplace(text, kind.name == "compound" ? read_compound(table, is_static) : read_generated(table, kind.name));
  return made_.at(text);
}
// NOLINTEND(misc-no-recursion)

Shape ShapeReader::read(const Table& table) { return read_shape(table, says_static(table)); }

Shape ShapeReader::read_collision(const Table& body) {
  const std::string text = text_of(body, {"collision"});
  if (made_.contains(text)) return made_.at(text);
  const std::string path = body.path() + ".collision";
  const CompoundPart part = read_part(*body.node("collision"), path, says_static(body));
  const bool placed = part.position != Vec3(0) || part.orientation != Quat(1, 0, 0, 0);
  base::under([&]() -> const std::string& { return path; }, [&] { shapes::check_part(part); });
  return made_[text] = placed ? compound({part}) : part.shape;
}

}  // namespace clatter::scene
