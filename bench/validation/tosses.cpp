// The filmed cube tosses of the ContactNets data, with the material values that its authors give.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "base/input_file.hpp"
#include "bench/validation/cases.hpp"
#include "export/recorder.hpp"

namespace clatter::validation {
namespace {

constexpr double side = 0.1048;
constexpr double film_rate = 148;
using Row = std::vector<double>;

/// By the toss in the first column. The first line is a heading.
std::map<double, std::vector<Row>> read_rows(const std::filesystem::path& file, std::size_t columns) {
  std::map<double, std::vector<Row>> rows;
  try {
    std::string text = base::read_file(file, 1LL << 30U, "use fewer tosses");
    std::ranges::replace(text, ',', ' ');
    std::istringstream lines(text);
    std::string line;
    for (int number = 1; std::getline(lines, line); ++number) {
      if (number == 1 || line.find_first_not_of(" \r") == std::string::npos) continue;
      std::istringstream fields(line);
      Row row(columns);
      for (double& value : row) fields >> value;
      if (!fields) throw InputError(fmt::format("line {} should have {} numbers", number, columns));
      rows[row[0]].push_back(row);
    }
    if (rows.empty()) throw InputError("it has no tosses");
  } catch (const InputError& error) {
    throw InputError(file.string() + ": " + error.what());
  }
  return rows;
}

Vec3 vector_at(const Row& row, std::size_t first) { return {row[first], row[first + 1], row[first + 2]}; }
Quat rotation_at(const Row& row, std::size_t first) {
  return glm::normalize(Quat(row[first], vector_at(row, first + 1)));
}

/// The mean over the film: of position as a percentage of the side, and of rotation in degrees.
std::pair<double, double> errors_of(const Row& first, const std::vector<Row>& film) {
  Scene scene = on_floor(0.18, 0.125);
  scene.world.gravity = {0, 0, -g};
  scene.planes[0].normal = {0, 0, 1};
  scene.bodies = {{.shape = Box{Vec3(side)},
                   .position = vector_at(first, 1),
                   .orientation = rotation_at(first, 4),
                   .velocity = vector_at(first, 8),
                   .angular_velocity = vector_at(first, 11),
                   .material = "m",
                   .mass = 0.37,
                   .inertia = Vec3(0.00081)}};
  World world = start(scene);
  std::vector<BodyState> track;
  exports::Recorder recorder(
      world, film_rate, std::ssize(film),
      [&](double /*time*/, const std::vector<BodyState>& states) { track.push_back(states[0]); });
  while (track.size() < film.size()) recorder.step();
  std::pair errors(0.0, 0.0);
  for (std::size_t i = 0; i < film.size(); ++i) {
    const double cosine = std::min(std::abs(glm::dot(track[i].orientation, rotation_at(film[i], 5))), 1.0);
    errors.first +=
        100 * glm::distance(track[i].position, vector_at(film[i], 2)) / side / static_cast<double>(film.size());
    errors.second += glm::degrees(2 * std::acos(cosine)) / static_cast<double>(film.size());
  }
  return errors;
}

exports::Series ranked(std::vector<double> values) {
  std::ranges::sort(values);
  exports::Series series{"Clatter against the film", {}, true, false};
  for (std::size_t i = 0; i < values.size(); ++i)
    series.points.emplace_back(100.0 * static_cast<double>(i + 1) / static_cast<double>(values.size()), values[i]);
  return series;
}

}  // namespace

Finding cube_tosses(const std::filesystem::path& folder) {
  const auto starts = read_rows(folder / "starts.csv", 14);
  std::vector<double> positions;
  std::vector<double> rotations;
  glm::dvec2 total(0);
  for (const auto& [toss, film] : read_rows(folder / "poses.csv", 9)) {
    if (!starts.contains(toss)) throw InputError(fmt::format("starts.csv has no toss {}", toss));
    const auto [position, rotation] = errors_of(starts.at(toss)[0], film);
    positions.push_back(position);
    rotations.push_back(rotation);
    total += glm::dvec2(position, rotation);
  }
  total /= static_cast<double>(positions.size());
  const exports::Axis share{"tosses, best first, %"};
  return {{{"Cube tosses: position", share, {"mean error, % of a side"}, {ranked(positions)}},
           {"Cube tosses: rotation", share, {"mean error, degrees"}, {ranked(rotations)}}},
          fmt::format("{} tosses: position {:.2f}% of a side, rotation {:.2f} degrees", positions.size(), total.x,
                      total.y)};
}

}  // namespace clatter::validation
