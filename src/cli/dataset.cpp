// clatter dataset
#include "clatter/dataset.hpp"

#include <fmt/format.h>

#include <iostream>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "scene/shape_reader.hpp"

namespace clatter::cli {
namespace {

DatasetDef definition_of(const DatasetArguments& arguments) {
  std::error_code error;
  const bool only_meshes = arguments.meshes.empty() &&
                           (std::filesystem::is_directory(arguments.scene, error) || is_mesh_file(arguments.scene));
  if (arguments.meshes.empty() && !only_meshes) throw InputError("--meshes: name the folder of the meshes to drop");
  DatasetDef dataset{.scene = only_meshes || arguments.scene.empty()
                                  ? parse_scene("[world]", "the scene", arguments.overrides)
                                  : load_scene(arguments.scene, arguments.overrides),
                     .scenes = arguments.scenes,
                     .views = arguments.views,
                     .count = arguments.count};
  dataset.scene.world.seed = arguments.seed.value_or(dataset.scene.world.seed);
  for (const std::string& warning : dataset.scene.warnings) warn(warning);
  const std::vector<std::string> paths = only_meshes ? std::vector{arguments.scene} : arguments.meshes;
  const auto out = std::filesystem::weakly_canonical(std::filesystem::absolute(arguments.out), error);
  for (const std::string& path : paths) {
    const auto way = out.lexically_relative(std::filesystem::weakly_canonical(std::filesystem::absolute(path), error));
    if (!way.empty() && *way.begin() != "..")
      throw InputError("--out: it lies among the meshes, so its models would be dropped too; name a folder elsewhere");
  }
  dataset.objects =
      load_objects({paths.begin(), paths.end()}, arguments.scale.value_or(1) * scene::unit_metres.at(arguments.units));
  for (const DatasetObject& object : dataset.objects) {
    for (const std::string& warning : warnings_of(object.mesh.data)) warn(warning);
    const auto [low, high] = bounds_of(object.mesh);
    const double length = std::max({high.x - low.x, high.y - low.y, high.z - low.z});
    if (!arguments.units_given && !arguments.scale && scene::doubt_about(length, false))
      throw InputError(
          fmt::format("{} would be {:.4g} m long; say what the files are in, as with --units mm or --units m",
                      base::quoted(object.name), length));
    if (length < 0.001)
      warn(fmt::format("{} is only {:.3g} mm long; see whether --units and --scale are right",
                       base::quoted(object.name), length * 1e3));
  }
  return dataset;
}

}  // namespace

Status make_dataset(const DatasetArguments& arguments) {
  const DatasetDef definition = definition_of(arguments);
  const std::vector<int> lacking = begin_dataset(definition, arguments.out);
  const long long kept = definition.scenes - std::ssize(lacking);
  if (kept > 0) std::cerr << fmt::format("clatter: {} of {} scenes are there already\n", kept, definition.scenes);
  const base::Stopwatch watch;
  // No file is ever half written, so a signal may end it at once.
  for (long long made = 0; const int number : lacking) {
    store_dataset_scene(arguments.out, number,
                        make_dataset_scene(definition, number, arguments.options(arguments.backend)));
    ++made;
    const double left = watch.seconds() * static_cast<double>(std::ssize(lacking) - made) / static_cast<double>(made);
    std::cerr << fmt::format("clatter: scene {} of {}, about {:.0f} s to go\n", kept + made, definition.scenes, left);
  }
  finish_dataset(definition, arguments.out);
  print_row("objects", fmt::format("{}", definition.objects.size()));
  print_row("pictures", fmt::format("{}, of {} scenes", static_cast<long long>(definition.scenes) * definition.views,
                                    definition.scenes));
  print_row("took", fmt::format("{:.1f} s", watch.seconds()));
  return done;
}

}  // namespace clatter::cli
