// The results of clatter sweep, as a table, CSV and a chart.
#pragma once

#include "cli/commands.hpp"

namespace clatter::cli {

struct SweepRow {
  std::vector<std::string> values;  // one for each variation
  Backend backend;
  std::string failure{};
  Statistics statistics{};  // at the end of the median run, with its own times only
  std::size_t contacts = 0;
  bool on_particles = false;
  int substeps = 0;
  double seconds = 0, step_seconds = 0;
  std::map<std::string, Vec3> ends{};  // where the bodies are
  std::optional<double> error{};
  std::optional<double> pull_error{}, twist_error{};  // against closed forms, as shares of them
};

struct Sweep {
  std::vector<Variation> variations;
  std::vector<SweepRow> rows{};
  bool chaotic = false;

  [[nodiscard]] std::string table() const;
  [[nodiscard]] std::string csv() const;
  [[nodiscard]] std::string svg() const;
};

}  // namespace clatter::cli
