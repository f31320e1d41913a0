// The steps of a data set. clatter/dataset.py joins them.
#include "clatter/dataset.hpp"

#include "python/src/handles.hpp"

namespace clatter::python {

void bind_dataset(nb::module_& module) {
  using nb::literals::operator""_a;
  using std::filesystem::path;
  def(
      module, "load_objects",
      [](nb::handle given, double scale) {
        const bool one = nb::isinstance<nb::str>(given) || nb::hasattr(given, "__fspath__");
        const auto paths = one ? std::vector{take<path>(given, "paths")} : take<std::vector<path>>(given, "paths");
        const std::vector<DatasetObject> objects = without_gil([&] { return load_objects(paths, scale); });
        for (const DatasetObject& object : objects) warn_about(object.mesh.data);
        return Give()(objects);
      },
      "paths"_a, "scale"_a = 1);
  def(
      module, "begin_dataset",
      [](nb::handle given, nb::handle out) {
        const auto dataset = take<DatasetDef>(given, "dataset");
        const auto folder = take<path>(out, "folder");
        return Give()(without_gil([&] { return begin_dataset(dataset, folder); }));
      },
      "dataset"_a, "folder"_a);
  def(
      module, "make_dataset_scene",
      [](nb::handle given, int number, nb::handle backend, int threads) {
        const auto dataset = take<DatasetDef>(given, "dataset");
        const RunOptions options{take<Backend>(backend, "backend"), threads};
        nb::dict files;
        for (const auto& [name, bytes] : without_gil([&] { return make_dataset_scene(dataset, number, options); }))
          files[name.c_str()] = nb::bytes(bytes.data(), bytes.size());
        return files;
      },
      "dataset"_a, "number"_a, nb::kw_only(), "backend"_a = "auto", "threads"_a = 0);
  def(
      module, "store_dataset_scene",
      [](nb::handle out, int number, const nb::dict& given) {
        const auto folder = take<path>(out, "folder");
        DatasetFiles files;
        for (const auto [name, bytes] : given) {
          if (!nb::isinstance<nb::bytes>(bytes)) wrong_type(bytes, "files", "bytes");
          files[take<std::string>(name, "files")].assign(nb::borrow<nb::bytes>(bytes).c_str(), nb::len(bytes));
        }
        without_gil([&] { store_dataset_scene(folder, number, files); });
      },
      "folder"_a, "number"_a, "files"_a);
  def(
      module, "finish_dataset",
      [](nb::handle given, nb::handle out) {
        const auto dataset = take<DatasetDef>(given, "dataset");
        const auto folder = take<path>(out, "folder");
        without_gil([&] { finish_dataset(dataset, folder); });
      },
      "dataset"_a, "folder"_a);
}

}  // namespace clatter::python
