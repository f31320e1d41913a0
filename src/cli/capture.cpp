// clatter capture
#include "clatter/capture.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/output_file.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "dataset/drawn.hpp"
#include "dataset/scene.hpp"

namespace clatter::cli {
namespace {

/// NumPy's format 1.0. `shape` is the inside of a Python tuple.
template <class T>
std::string npy_of(const std::vector<T>& values, const char* type, const std::string& shape) {
  constexpr std::size_t before_header = 10;
  std::string header = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({})}}", type, shape);
  header.append(63 - (before_header + header.size()) % 64, ' ').push_back('\n');
  const std::string start{'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, static_cast<char>(header.size()), 0};
  return (start + header).append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
}

template <class Matrix>
dataset::Json rows_in(const Matrix& matrix) {
  dataset::Json rows;
  for (int row = 0; row < Matrix::length(); ++row) {
    for (int column = 0; column < Matrix::length(); ++column) rows[row][column] = matrix[column][row];
  }
  return rows;
}

}  // namespace

Status capture(const CaptureArguments& arguments) {
  dataset::check_drawing();
  game::Timeline timeline = arguments.timeline(arguments.backend);
  const World& world = timeline.world();
  if (world.scene().cameras.empty())
    throw InputError(base::printable(arguments.scene) +
                     ": the scene has no camera; add a [[camera]] with a position and a target");
  const std::filesystem::path folder = arguments.out;
  std::error_code error;
  std::filesystem::create_directories(folder, error);  // if that fails, the next line says why
  base::OutputFile labels(folder / "labels.json");
  announce_backend(arguments.backend, world);
  const long long steps = std::llround(seconds_to_run(arguments, timeline, 0) / timeline.step_time());
  Progress progress(steps, timeline.step_time());
  for (long long step = 1; step <= steps; progress.show(step++)) timeline.step();
  for (const Warning& warning : world.warnings()) warn(warning.message);

  const Scene scene = world.scene();
  dataset::Json json{{"time", timeline.time()}, {"cameras", {}}, {"bodies", dataset::Json::array()}};
  for (const Camera& camera : scene.cameras) {
    const Capture taken = clatter::capture(world, camera);
    const std::string shape = fmt::format("{}, {}", taken.height, taken.width);
    for (const auto& [name, bytes] : {std::pair("rgb.png", dataset::png_of({taken.width, taken.height, taken.rgb})),
                                      {"depth.npy", npy_of(taken.depth, "<f4", shape)},
                                      {"ids.npy", npy_of(taken.ids, "<i4", shape)},
                                      {"normals.npy", npy_of(taken.normals, "<f4", shape + ", 3")}}) {
      base::OutputFile file(folder / fmt::format("{}-{}", json["cameras"].size(), name));
      file.write(bytes);
      file.commit();
    }
    json["cameras"].push_back(
        {{"name", camera.name}, {"intrinsics", rows_in(taken.intrinsics)}, {"extrinsics", rows_in(taken.extrinsics)}});
  }
  const auto add = [&](const std::string& name) {
    const BodyState state = world.state(world.find(name).value_or(BodyId{}));
    json["bodies"].push_back({{"id", state.id.index}, {"name", name}, {"transform", rows_in(world.transform(state))}});
  };
  for (const PlaneDef& plane : scene.planes) add(plane.name);
  for (const BodyDef& body : scene.bodies) add(body.name);
  labels.write(dataset::text_of(json) + "\n");
  labels.commit();
  return done;
}

}  // namespace clatter::cli
