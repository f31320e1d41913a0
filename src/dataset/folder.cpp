// A data set on the disk: its meshes going in, and its files coming out.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/digest.hpp"
#include "base/input_file.hpp"
#include "base/output_file.hpp"
#include "base/text.hpp"
#include "checkpoint/codec.hpp"
#include "clatter/checkpoint.hpp"
#include "clatter/limits.hpp"
#include "dataset/drawn.hpp"
#include "dataset/drop.hpp"
#include "dataset/models.hpp"
#include "dataset/scene.hpp"
#include "render/camera.hpp"

namespace clatter {
namespace dataset {
namespace {

namespace fs = std::filesystem;

constexpr const char* info_name = "dataset_info.json";

fs::path scene_folder(const fs::path& folder, int number) { return folder / "train" / fmt::format("{:06}", number); }

void write_file(const fs::path& path, std::string_view bytes) {
  std::error_code error;
  fs::create_directories(path.parent_path(), error);  // if that fails, the next line says why
  base::OutputFile file(path);
  file.write(bytes);
  file.commit();
}

void write_folder(const fs::path& folder, const DatasetFiles& files) {
  const fs::path partial = folder.parent_path() / ("." + folder.filename().string() + ".partial");
  std::error_code error;
  fs::remove_all(partial, error);
  for (const auto& [name, bytes] : files) {
    const fs::path path = fs::path(name).lexically_normal();
    if (path.empty() || path.is_absolute() || *path.begin() == "..")
      throw InputError(base::quoted(name) + " is no file of a scene");
    write_file(partial / path, bytes);
  }
  fs::rename(partial, folder, error);
  if (error) throw Error(base::printable(folder.string()) + ": " + error.message());
}

Json read_json(const fs::path& path) {
  return base::naming(path, [&] {
    Json json = Json::parse(base::read_file(path, limits::checkpoint_bytes, "delete it"), nullptr, false);
    if (!json.is_object()) throw InputError("it is damaged; delete its folder, and run this again");
    return json;
  });
}

/// Of all that a scene's files depend on, but the graphics driver.
std::string fingerprint_of(const DatasetDef& dataset) {
  base::Digest digest;
  const auto add = [&](const std::string& bytes) {
    for (const char byte : bytes) digest.add(byte);
  };
  add(to_bytes(World(dataset.scene, {Backend::cpu, 1}).snapshot()));
  for (const DatasetObject& object : dataset.objects) {
    add(fmt::format("{}/{}/{}/{}", object.name, object.mesh.scale, static_cast<int>(object.mesh.up),
                    object.mesh.thickness.value_or(0)));
    add(checkpoint::packed(checkpoint::document_of(object.mesh.data)));
  }
  add(fmt::format("{}/{}", dataset.views, dataset.count));
  return fmt::format("{:016x}", digest.value());
}

void claim(const fs::path& folder, const Json& info) {
  std::error_code error;
  const bool begun = fs::exists(folder / info_name, error);
  if (!begun && fs::exists(folder, error) && !(fs::is_directory(folder, error) && fs::is_empty(folder, error)))
    throw InputError(base::printable(folder.string()) + ": something else is there already; name a new folder");
  if (begun && read_json(folder / info_name).value("fingerprint", Json()) != info["fingerprint"])
    throw InputError(base::printable(folder.string()) +
                     ": it holds a data set of other meshes, settings or release; name a new folder, or give the same "
                     "ones to go on");
  if (!begun) write_file(folder / info_name, text_of(info, 1));
}

/// Each with its name, which is its path from the folder with no extension.
std::map<fs::path, std::string> meshes_in(const fs::path& folder) {
  std::map<fs::path, std::string> found;
  std::error_code error;
  for (auto entry = fs::recursive_directory_iterator(folder, error); !error && entry != fs::end(entry);
       entry.increment(error)) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (std::error_code unused; is_mesh_file(entry->path()) && !entry->is_directory(unused)) {
      found.emplace(entry->path(), entry->path().lexically_relative(folder).replace_extension().string());
    }
  }
  if (error) throw InputError(base::printable(folder.string()) + ": " + error.message());
  if (found.empty())
    throw InputError(base::printable(folder.string()) +
                     ": it has no .obj, .stl, .ply, .gltf or .glb file; name the folder of the meshes");
  return found;
}

}  // namespace
}  // namespace dataset

std::vector<DatasetObject> load_objects(const std::vector<std::filesystem::path>& paths, double scale) {
  std::map<std::filesystem::path, std::string> files;
  for (const std::filesystem::path& path : paths) {
    std::error_code error;
    if (!std::filesystem::exists(path, error))
      throw InputError(base::printable(path.string()) + ": there is no such file or folder");
    files.merge(std::filesystem::is_directory(path, error) ? dataset::meshes_in(path)
                                                           : decltype(files){{path, path.stem().string()}});
  }
  std::multiset<std::string> names;
  for (const auto& [path, name] : files) names.insert(name);
  std::vector<DatasetObject> objects;
  objects.reserve(files.size());
  for (const auto& [path, name] : files)
    objects.push_back({names.count(name) > 1 ? path.string() : name, {load_mesh(path), scale}});
  return objects;
}

std::vector<int> begin_dataset(const DatasetDef& dataset, const std::filesystem::path& folder) {
  dataset::check_drawing();
  dataset::check(dataset);
  dataset::Json info{{"generator", fmt::format("Clatter {}", version())},
                     {"fingerprint", dataset::fingerprint_of(dataset)},
                     {"seed", dataset.scene.world.seed},
                     {"views", dataset.views},
                     {"count", dataset.count}};
  for (int id = 1; const DatasetObject& object : dataset.objects) info["objects"][std::to_string(id++)] = object.name;
  dataset::claim(folder, info);
  const render::Sight sight = render::sight_of(dataset::lens_of(dataset), dataset.scene.world.gravity);
  dataset::write_file(folder / "camera.json", dataset::text_of({{"fx", sight.focal.x},
                                                                {"fy", sight.focal.y},
                                                                {"cx", sight.centre.x},
                                                                {"cy", sight.centre.y},
                                                                {"width", static_cast<int>(sight.size.x)},
                                                                {"height", static_cast<int>(sight.size.y)}},
                                                               1));
  if (!std::filesystem::exists(folder / "models"))
    dataset::write_folder(folder / "models", dataset::model_files(dataset.objects));
  std::vector<int> lacking;
  for (int number = 0; number < dataset.scenes; ++number) {
    if (!std::filesystem::exists(dataset::scene_folder(folder, number))) lacking.push_back(number);
  }
  return lacking;
}

void store_dataset_scene(const std::filesystem::path& folder, int number, const DatasetFiles& files) {
  dataset::write_folder(dataset::scene_folder(folder, number), files);
}

/// Only one scene's annotations are in memory at a time.
void finish_dataset(const DatasetDef& dataset, const std::filesystem::path& folder) {
  dataset::Json head = dataset::empty_coco(dataset);
  head.erase("images");
  head.erase("annotations");
  std::string opening = dataset::text_of(head);
  opening.back() = ',';
  base::OutputFile file(folder / "coco.json");
  file.write(opening + R"("annotations":[)");
  std::string images;
  long long annotations = 0;
  // A larger run may have left more.
  for (int number = 0; number < dataset.scenes || std::filesystem::exists(dataset::scene_folder(folder, number));
       ++number) {
    const std::filesystem::path own = dataset::scene_folder("", number);
    dataset::Json coco = dataset::read_json(folder / own / dataset::coco_name);
    const long long first = static_cast<long long>(number) * dataset.views;
    for (dataset::Json& image : coco.at("images")) {
      image["id"] = first + image.at("id").get<int>();
      image["file_name"] = (own / image.at("file_name").get<std::string>()).string();
      images += (images.empty() ? "" : ",") + image.dump();
    }
    for (dataset::Json& annotation : coco.at("annotations")) {
      annotation["id"] = ++annotations;
      annotation["image_id"] = first + annotation.at("image_id").get<int>();
      file.write((annotations == 1 ? "" : ",") + annotation.dump());
    }
  }
  file.write(R"(],"images":[)" + images + "]}\n");
  file.commit();
}

void write_dataset(const DatasetDef& dataset, const std::filesystem::path& folder, const RunOptions& options) {
  for (const int number : begin_dataset(dataset, folder))
    store_dataset_scene(folder, number, make_dataset_scene(dataset, number, options));
  finish_dataset(dataset, folder);
}

}  // namespace clatter
