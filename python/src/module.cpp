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

template <class Work>
auto without_gil(const Work& work) {
  const nb::gil_scoped_release released;
  return work();
}

nb::bytes bytes_of(const std::string& bytes) { return nb::bytes(bytes.data(), bytes.size()); }

Triangles triangles_in(nb::handle vertices, nb::handle corners) {
  Triangles mesh;
  const std::vector<double> v = numbers_in(vertices, "vertices", 3);
  for (std::size_t i = 0; i < v.size(); i += 3) mesh.vertices.emplace_back(v[i], v[i + 1], v[i + 2]);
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
  nb::class_<MeshData>(module, "MeshData", "Triangles as people have them.")
      .def(
          "__init__",
          [](MeshData* self, nb::handle vertices, nb::handle corners) {
            const Triangles triangles = triangles_in(vertices, corners);
            std::construct_at(self, without_gil([&] { return MeshData(triangles); }));
          },
          "vertices"_a, "corners"_a)
      .def("__deepcopy__", [](const MeshData& self, nb::handle /*copied*/) { return self; })  // it never changes
      .def("__getstate__",
           [](const MeshData& self) { return bytes_of(checkpoint::packed(checkpoint::document_of(self))); })
      .def("__setstate__", [](MeshData& self, const nb::bytes& state) {
        std::construct_at(&self, checkpoint::mesh_of(checkpoint::unpacked({state.c_str(), state.size()})));
      });
  module.def(
      "load_mesh", [](const std::filesystem::path& file) { return without_gil([&] { return load_mesh(file); }); },
      "file"_a);
  module.def("tetrahedron", [](double edge) { return Give()(tetrahedron(edge)); }, "edge"_a);
  module.def(
      "tessellated_sphere", [](double radius, int triangles) { return Give()(tessellated_sphere(radius, triangles)); },
      "radius"_a, "triangles"_a);
  module.def(
      "lathe", [](nb::handle profile) { return Give()(lathe(take<std::vector<glm::dvec2>>(profile, "profile"))); },
      "profile"_a);
  module.def(
      "inspect",
      [](nb::handle shape, nb::handle spacing) {
        return Give()(inspect(take<Shape>(shape, "shape"), take<std::optional<double>>(spacing, "spacing")));
      },
      "shape"_a, "spacing"_a = nb::none());
}

void bind_scenes(nb::module_& module) {
  module.def(
      "load_scene",
      [](const std::filesystem::path& file, nb::handle given) {
        const auto overrides = take<std::vector<std::string>>(given, "overrides");
        return Give()(without_gil([&] { return load_scene(file, overrides); }));
      },
      "file_or_name"_a, "overrides"_a = nb::tuple());
  module.def(
      "parse_scene",
      [](const std::string& text, const std::string& origin, nb::handle overrides) {
        return Give()(parse_scene(text, origin, take<std::vector<std::string>>(overrides, "overrides")));
      },
      "text"_a, "origin"_a = "scene", "overrides"_a = nb::tuple());
  module.def("expanded", [](nb::handle scene) { return Give()(expanded(take<Scene>(scene, "scene"))); }, "scene"_a);
  module.def("built_in_scenes", [] { return Give()(built_in_scenes()); });
  module.def("_defaults", [] {
    const auto all = [](const auto&... values) { return nb::make_tuple(Give{false}(values)...); };
    return all(Scene{}, MaterialDef{}, PairDef{}, BodyDef{}, PlaneDef{}, TowerDef{}, BinDef{}, PocketDef{}, TableDef{},
               FillDef{}, EventDef{}, Waypoint{}, Path{}, Mesh{}, Pull{}, Force{}, Torque{}, Servo{}, Grip{});
  });
}

void bind(nb::module_& module) {
  nb::register_exception_translator(&translate);
  module.attr("__version__") = std::string(version());
  module.attr("STEP_SECONDS") = step_seconds;
  module.def(
      "backend_info",
      [](nb::handle kind, nb::handle device) {
        return Give()(backend_info(take<Backend>(kind, "backend"), take_device(device)));
      },
      "backend"_a = "auto", nb::kw_only(), "device"_a = nb::none());
  nb::class_<Snapshot>(module, "Snapshot", "A world's whole state.")
      .def("__getstate__", [](const Snapshot& self) { return bytes_of(to_bytes(self)); })
      .def("__setstate__", [](Snapshot& self, const nb::bytes& state) {
        std::construct_at(&self, snapshot_from_bytes({state.c_str(), state.size()}));
      });
  bind_shapes(module);
  bind_scenes(module);
  bind_world(module);
  bind_batch(module);
}

}  // namespace
}  // namespace clatter::python

NB_MODULE(_core, module) { clatter::python::bind(module); }  // NOLINT: nanobind's macro
