#include "scene/shape_reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/checks.hpp"
#include "base/text.hpp"
#include "kernels/core/math.hpp"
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
                             {"mesh", {"file", "scale", "units", "up", "thickness"}}});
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

Mesh ShapeReader::read_file(const Table& table) {
  auto name = table.require<std::string>("file", "\"bunny.obj\"");
  if (std::error_code error; !std::filesystem::exists(folder_ / name, error))
    std::ranges::replace(name, '\\', '/');  // from Windows
  const std::filesystem::path file = (folder_ / name).lexically_normal();
  Mesh mesh;
  table.read("scale", mesh.scale);
  table.read("thickness", mesh.thickness);
  constexpr std::array metres{1.0, 0.001, 0.01, 0.0254};
  mesh.scale *= metres.at(table.choice("units", {"m", "mm", "cm", "in"}));
  table.read("up", mesh.up);
  try {
    if (!files_.contains(file)) files_.emplace(file, load_mesh(folder_ / name));
  } catch (const InputError& error) {
    table.fail("file", error.what());
  }
  mesh.data = files_.at(file);
  base::under([&] { return table.path(); }, [&] { shapes::check_shape(mesh, true); });

  bool is_static = false;
  table.read("static", is_static);
  const auto [low, high] = bounds_of(mesh);
  const double length = kernels::largest(high - low);
  const bool meant = length > 1 && (table.has("units") || table.has("scale"));
  if (const auto doubt = doubt_about(length, is_static); doubt && !meant)
    warnings.emplace_back(table.path() + ".file", *doubt);
  return mesh;
}

Mesh ShapeReader::read_generated(const Table& table, const std::string& kind) {
  const auto checked = [&](const auto& make) {
    Mesh mesh;
    base::under([&] { return table.path(); }, [&] { mesh = make(); });
    return mesh;
  };
  if (kind == "tetrahedron")
    return checked([edge = table.require<double>("edge", "0.05")] { return tetrahedron(edge); });
  if (kind == "tessellated_sphere") {
    const auto radius = table.require<double>("radius", "0.02");
    int triangles = 80;
    table.read("triangles", triangles);
    return checked([&] {
      base::check_length("radius", radius);
      if (!spheres_.contains(triangles)) spheres_.emplace(triangles, tessellated_sphere(radius, triangles).data);
      return Mesh{spheres_.at(triangles), radius};
    });
  }
  const std::vector<std::vector<double>> rows = table.rows("profile", 2, "[0.03, 0.1]");
  std::vector<glm::dvec2> profile;
  profile.reserve(rows.size());
  for (const std::vector<double>& row : rows) profile.emplace_back(row[0], row[1]);
  if (!lathes_.contains(rows)) lathes_.emplace(rows, checked([&] { return lathe(profile); }).data);
  Mesh mesh{lathes_.at(rows)};
  table.read("thickness", mesh.thickness);
  return mesh;
}

Shape ShapeReader::read(const Table& table) {
  const Kind& kind = read_kind(table);
  if (kind.read != nullptr) return kind.read(table);
  if (kind.name == "mesh") return read_file(table);
  if (kind.name != "clump") return read_generated(table, kind.name);
  Clump clump;
  for (const std::vector<double>& row : table.rows("spheres", 4, "[0, 0.02, 0, 0.01]"))
    clump.spheres.push_back({{row[0], row[1], row[2]}, row[3]});
  return clump;
}

}  // namespace clatter::scene
