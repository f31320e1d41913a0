// clatter._core: errors, meshes, snapshots and the free functions.
#include "checkpoint/codec.hpp"
#include "python/src/handles.hpp"

namespace clatter::python {
namespace {

using nb::literals::operator""_a;

void translate(const std::exception_ptr& thrown, void* /*unused*/) {
  const auto raise = [](const char* type, std::string_view message) {
    PyErr_SetObject(class_named(type).ptr(),
                    nb::bytes(message.data(), message.size()).attr("decode")("utf-8", "replace").ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    raise("InputError", error.what());
  } catch (const DeviceError& error) {
    raise("DeviceError", error.what());
  } catch (const SimulationError& error) {
    raise("SimulationError", error.what());
  } catch (const Error& error) {
    raise("Error", error.what());
  }
}

nb::bytes bytes_of(const std::string& bytes) { return nb::bytes(bytes.data(), bytes.size()); }

Triangles triangles_in(nb::handle vertices, nb::handle corners) {
  check_count(corners, "corners", limits::triangles);
  Triangles mesh{points_in(vertices, "vertices")};
  const std::vector<double> c = numbers_in(corners, "corners", 3);
  for (std::size_t i = 0; i < c.size(); ++i) {
    if (!(c[i] >= 0 && c[i] < static_cast<double>(mesh.vertices.size())) || c[i] != std::floor(c[i]))
      throw InputError("corners: each must be the number of a vertex, from 0");
    if (i % 3 == 0) mesh.corners.emplace_back();
    mesh.corners.back().at(i % 3) = static_cast<int>(c[i]);
  }
  return mesh;
}

void bind_shapes(nb::module_& module) {
  nb::class_<MeshData> mesh(module, "MeshData", "Triangles as people have them.");
  def(
      mesh, "__init__",
      [](MeshData* self, nb::handle vertices, nb::handle corners) {
        const Triangles triangles = triangles_in(vertices, corners);
        std::construct_at(self, without_gil([&] { return MeshData(triangles); }));
      },
      "vertices"_a, "corners"_a);
  def(mesh, "__deepcopy__", [](const MeshData& self, nb::handle /*copied*/) { return self; });  // it never changes
  def(mesh, "__getstate__",
      [](const MeshData& self) { return bytes_of(checkpoint::packed(checkpoint::document_of(self))); });
  def(mesh, "__setstate__", [](MeshData& self, const nb::bytes& state) {
    const auto read = [&] { return checkpoint::mesh_of(checkpoint::unpacked({state.c_str(), state.size()})); };
    std::construct_at(&self, checkpoint::reading("pickled mesh", read));
  });
  def(
      module, "load_mesh",
      [](nb::handle given) {
        const auto file = take<std::filesystem::path>(given, "file");
        const MeshData data = without_gil([&] { return load_mesh(file); });
        warn_about(data);
        return data;
      },
      "file"_a);
  def(
      module, "load_points",
      [](nb::handle given) {
        const auto file = take<std::filesystem::path>(given, "file");
        std::vector<double> numbers;
        for (const Vec3& point : without_gil([&] { return load_points(file); }))
          numbers.insert(numbers.end(), {point.x, point.y, point.z});
        const std::size_t count = numbers.size() / 3;
        return array_of(std::move(numbers), {count, 3});
      },
      "file"_a);
  def(
      module, "hull",
      [](nb::handle given) {
        const std::vector<Vec3> points = points_in(given, "points");
        return Give()(without_gil([&] { return hull(points); }));
      },
      "points"_a);
  def(
      module, "compound",
      [](nb::handle given) {
        const auto parts = take<std::vector<CompoundPart>>(given, "parts");
        return Give{false}(without_gil([&] { return compound(parts); }));
      },
      "parts"_a);
  def(
      module, "gear",
      [](double size, int teeth, double width, double bore, nb::handle backlash) {
        return Give()(gear(size, teeth, width, bore, take<std::optional<double>>(backlash, "backlash")));
      },
      "module"_a, "teeth"_a, "width"_a, "bore"_a = 0, "backlash"_a = nb::none());
  for (const auto& [name, screw] : {std::pair("bolt", &bolt), std::pair("nut", &nut)}) {
    def(
        module, name,
        [make = screw](double diameter, double pitch, double length, nb::handle clearance) {
          return Give()(make(diameter, pitch, length, take<std::optional<double>>(clearance, "clearance")));
        },
        "diameter"_a, "pitch"_a, "length"_a, "clearance"_a = nb::none());
  }
  def(module, "tetrahedron", [](double edge) { return Give()(tetrahedron(edge)); }, "edge"_a);
  def(
      module, "tessellated_sphere",
      [](double radius, int triangles) { return Give()(tessellated_sphere(radius, triangles)); }, "radius"_a,
      "triangles"_a);
  def(
      module, "lathe",
      [](nb::handle profile) { return Give()(lathe(take<std::vector<glm::dvec2>>(profile, "profile"))); }, "profile"_a);
  def(
      module, "inspect",
      [](nb::handle shape, nb::handle spacing) {
        return Give()(inspect(take<Shape>(shape, "shape"), take<std::optional<double>>(spacing, "spacing")));
      },
      "shape"_a, "spacing"_a = nb::none());
}

void bind_scenes(nb::module_& module) {
  def(
      module, "load_scene",
      [](nb::handle file_or_name, nb::handle given) {
        const auto file = take<std::filesystem::path>(file_or_name, "file_or_name");
        const auto overrides = take<std::vector<std::string>>(given, "overrides");
        return Give()(without_gil([&] { return load_scene(file, overrides); }));
      },
      "file_or_name"_a, "overrides"_a = nb::tuple());
  def(
      module, "parse_scene",
      [](const std::string& text, const std::string& origin, nb::handle overrides) {
        return Give()(parse_scene(text, origin, take<std::vector<std::string>>(overrides, "overrides")));
      },
      "text"_a, "origin"_a = "scene", "overrides"_a = nb::tuple());
  def(
      module, "load_robot",
      [](nb::handle given) {
        const auto definition = take<RobotDef>(given, "robot");
        const Robot robot = without_gil([&] { return load_robot(definition); });
        for (const std::string& warning : robot.warnings) nb::module_::import_("warnings").attr("warn")(warning);
        return Give()(robot);
      },
      "robot"_a);
  def(module, "expanded", [](nb::handle scene) { return Give()(expanded(take<Scene>(scene, "scene"))); }, "scene"_a);
  def(module, "built_in_scenes", [] { return Give()(built_in_scenes()); });
  def(module, "_defaults", [] {
    const auto all = [](const auto&... values) { return nb::make_tuple(Give{false}(values)...); };
    return all(Scene{}, MaterialDef{}, PairDef{}, BodyDef{}, PlaneDef{}, TowerDef{}, BinDef{}, PocketDef{}, TableDef{},
               FillDef{}, EventDef{}, Waypoint{}, Path{}, Mesh{}, Pull{}, Force{}, Torque{}, Servo{}, Grip{},
               CompoundPart{}, EmitterDef{}, SinkDef{}, Camera{}, LightDef{}, Motor{}, GlueDef{}, Robot{});
  });
}

void bind(nb::module_& module) {
  nb::register_exception_translator(&translate);
  watch_for_exit_and_fork();
  module.attr("__version__") = std::string(version());
  module.attr("STEP_SECONDS") = step_seconds;
  def(
      module, "backend_info",
      [](nb::handle kind, nb::handle device) {
        return Give()(backend_info(take<Backend>(kind, "backend"), take_device(device)));
      },
      "backend"_a = "auto", nb::kw_only(), "device"_a = nb::none());
  nb::class_<Snapshot> snapshot(module, "Snapshot", "A world's whole state.");
  def(snapshot, "__getstate__", [](const Snapshot& self) { return bytes_of(to_bytes(self)); });
  def(snapshot, "__setstate__", [](Snapshot& self, const nb::bytes& state) {
    std::construct_at(&self, snapshot_from_bytes({state.c_str(), state.size()}));
  });
  bind_shapes(module);
  bind_scenes(module);
  bind_world(module);
  bind_batch(module);
  bind_dataset(module);
}

}  // namespace
}  // namespace clatter::python

NB_MODULE(_core, module) { clatter::python::bind(module); }  // NOLINT: nanobind's macro
