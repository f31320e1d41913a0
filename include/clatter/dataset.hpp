// Pictures of dropped meshes with their labels, in the BOP layout and as COCO annotations.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "clatter/world.hpp"

namespace clatter {

struct DatasetObject {
  std::string name{};  ///< of its category
  Mesh mesh{};
};

struct DatasetDef {
  std::vector<DatasetObject> objects{};
  /// What they are dropped into; if it has nothing to land on, a floor.
  /// Its first camera gives the lens and the picture's size, and they are of its material
  /// "objects" if it has one.
  Scene scene{};
  int scenes = 10;  ///< heaps
  int views = 10;   ///< pictures of each
  int count = 8;    ///< objects in each. Every kind is taken once before any is taken again
};

/// By path, from the folder of a scene.
using DatasetFiles = std::map<std::string, std::string>;

/// Mesh files, and all those in folders and below, in the order of their paths. `scale` is in metres to their unit.
[[nodiscard]] std::vector<DatasetObject> load_objects(const std::vector<std::filesystem::path>& paths,
                                                      double scale = 1);

/// Does the four steps below. It goes on from what the folder has already.
void write_dataset(const DatasetDef& dataset, const std::filesystem::path& folder, const RunOptions& options = {});

/// Writes the models, and returns the numbers of the scenes that the folder lacks. Throws InputError if it holds
/// anything but the same data set.
[[nodiscard]] std::vector<int> begin_dataset(const DatasetDef& dataset, const std::filesystem::path& folder);
/// It touches no file, and depends on nothing but its first two arguments and the graphics driver.
[[nodiscard]] DatasetFiles make_dataset_scene(const DatasetDef& dataset, int number, const RunOptions& options = {});
/// The scene appears whole or not at all.
void store_dataset_scene(const std::filesystem::path& folder, int number, const DatasetFiles& files);
/// Joins the scenes' COCO annotations.
void finish_dataset(const DatasetDef& dataset, const std::filesystem::path& folder);

}  // namespace clatter
