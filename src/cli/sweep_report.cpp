#include "cli/sweep_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "base/text.hpp"
#include "export/chart.hpp"
#include "export/trajectory.hpp"

namespace clatter::cli {
namespace {

constexpr std::array stages{"bounds", "grid", "grains", "contacts", "patches", "substeps", "islands", "frame"};

double cost_of(const SweepRow& row, const char* stage = nullptr) {
  const auto& times = row.statistics.stage_seconds;
  if (stage != nullptr && !times.contains(stage)) return 0;
  return 1e3 * (stage != nullptr ? times.at(stage) : row.step_seconds) / row.seconds;
}

std::optional<double> number_in(const std::string& text) {
  double value = 0;
  const char* const end = std::to_address(text.end());
  const auto read = std::from_chars(text.data(), end, value);
  return read.ec == std::errc() && read.ptr == end && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::string field_of(const std::optional<double>& value) { return value ? fmt::format("{}", *value) : ""; }

exports::Axis axis_for(const Variation& variation) {
  std::vector<double> numbers;
  for (const std::string& value : variation.values) {
    const std::optional<double> number = number_in(value);
    if (!number) return {variation.key, false, variation.values};
    numbers.push_back(*number);
  }
  const auto [low, high] = std::ranges::minmax(numbers);
  return {variation.key, low > 0 && high >= 10 * low};
}

void add_point(exports::Chart& chart, const std::string& name, double x, double y) {
  auto series = std::ranges::find(chart.series, name, &exports::Series::name);
  if (series == chart.series.end()) series = chart.series.insert(series, {name});
  series->points.emplace_back(x, y);
  std::ranges::sort(series->points);
}

}  // namespace

std::string Sweep::table() const {
  std::string text;
  const auto add_setting = [&](const auto& words_of) {
    for (std::size_t i = 0; i < variations.size(); ++i) {
      const std::size_t width =
          std::max(variations[i].key.size(), std::ranges::max(variations[i].values, {}, &std::string::size).size());
      text += fmt::format("{:<{}}", base::printable(words_of(i)), width + 2);
    }
  };
  add_setting([&](std::size_t i) { return variations[i].key; });
  text +=
      "back end  particles  contacts  substeps   ms per s  x real time  memory MB  error mm  pull %  twist %  most "
      "time in\n";
  const auto percent = [](const std::optional<double>& share) {
    return share ? fmt::format("{:+.2f}", 100 * *share) : "-";
  };
  for (const SweepRow& row : rows) {
    add_setting([&](std::size_t i) { return row.values[i]; });
    text += fmt::format("{:<8}", name_of(row.backend));
    if (!row.failure.empty()) {
      text += "  failed: " + row.failure + "\n";
      continue;
    }
    const char* const busiest = std::ranges::max(stages, {}, [&](const char* stage) { return cost_of(row, stage); });
    text += fmt::format("{:>11}{:>10}{:>10}{:>11.1f}{:>13.3g}{:>11.2f}{:>10}{:>8}{:>9}  {}, {:.0f}%\n",
                        row.statistics.particles, row.contacts, row.substeps, cost_of(row),
                        row.seconds / row.step_seconds, static_cast<double>(row.statistics.memory) / 1e6,
                        row.error ? fmt::format("{:.4f}", *row.error * 1e3) : "-", percent(row.pull_error),
                        percent(row.twist_error), busiest, 100 * cost_of(row, busiest) / cost_of(row));
  }
  return chaotic
             ? text +
                   "There is no error to give: the scene is chaotic, and a push of a millionth changes how it ends.\n"
             : text;
}

std::string Sweep::csv() const {
  std::string text;
  for (const Variation& variation : variations) text += exports::csv_field(variation.key) + ",";
  text += fmt::format(
      "backend,particles,contacts,substeps,seconds,step_seconds,real_time_factor,memory,error,{}_seconds,failure,"
      "contact_particles,pull_error,twist_error\n",
      fmt::join(stages, "_seconds,"));
  for (const SweepRow& row : rows) {
    for (const std::string& value : row.values) text += (number_in(value) ? value : exports::csv_field(value)) + ",";
    text += name_of(row.backend);
    if (!row.failure.empty()) {
      text += std::string(9 + stages.size(), ',') + exports::csv_field(row.failure) + ",,,\n";
      continue;
    }
    text += fmt::format(",{},{},{},{},{},{},{},{}", row.statistics.particles, row.contacts, row.substeps, row.seconds,
                        row.step_seconds, row.seconds / row.step_seconds, row.statistics.memory, field_of(row.error));
    for (const char* stage : stages) text += fmt::format(",{}", cost_of(row, stage) * row.seconds / 1e3);
    text += fmt::format(",,{},{},{}\n", row.statistics.contact_particles, field_of(row.pull_error),
                        field_of(row.twist_error));
  }
  return text;
}

/// The first variation lies along x, and the others and the back ends make the lines.
std::string Sweep::svg() const {
  const exports::Axis across = axis_for(variations[0]);
  exports::Chart cost{"Cost", across, {"ms per simulated second", true}};
  exports::Chart by_stage{"By stage", across, {"ms per simulated second"}};
  exports::Chart particles{"Particles", across, {"at the end", true}};
  exports::Chart memory{"Memory", across, {"MB"}};
  exports::Chart error{"Error against closed forms", across, {"%"}};
  for (const SweepRow& row : rows) {
    if (!row.failure.empty()) continue;
    std::string name(name_of(row.backend));
    for (std::size_t i = 1; i < variations.size(); ++i) name += ", " + variations[i].key + " = " + row.values[i];
    const auto place =
        static_cast<double>(std::ranges::find(variations[0].values, row.values[0]) - variations[0].values.begin());
    const double x = across.categories.empty() ? number_in(row.values[0]).value_or(0) : place;
    add_point(cost, name, x, cost_of(row));
    add_point(memory, name, x, static_cast<double>(row.statistics.memory) / 1e6);
    if (name != cost.series[0].name) continue;
    for (const char* stage : stages) {
      if (cost_of(row, stage) > 0) add_point(by_stage, stage, x, cost_of(row, stage));
    }
    add_point(particles, "all", x, static_cast<double>(row.statistics.particles));
    add_point(particles, "loaded", x, static_cast<double>(row.statistics.contact_particles));
    if (row.pull_error) add_point(error, "force of the pull", x, 100 * row.pull_error.value_or(0));
    if (row.twist_error) add_point(error, "friction against twist", x, 100 * row.twist_error.value_or(0));
  }
  if (cost.series.size() > 1) {
    for (exports::Chart* chart : {&particles, &by_stage, &error}) chart->title += ", for the first line";
  }
  std::vector<exports::Chart> charts{particles, cost, by_stage, memory};
  if (!error.series.empty()) charts.push_back(error);
  return exports::svg_of(charts);
}

}  // namespace clatter::cli
