// The files that clatter run writes.
#pragma once

#include "cli/commands.hpp"
#include "export/export.hpp"
#include "export/gauges.hpp"
#include "export/recorder.hpp"
#include "export/trajectory.hpp"

namespace clatter::cli {

class Outputs {
 public:
  /// Throws InputError for a bad name, before any time is spent.
  static void check(const RunArguments& arguments);

  /// `frames` is the number of the last, counted from time 0.
  Outputs(game::Timeline& timeline, const RunArguments& arguments, long long frames);

  /// Takes one step, and returns the seconds that the stepping itself took.
  double step();
  void commit();

 private:
  void open_out(const std::string& path, const RunArguments& arguments, long long frames);
  void write_at_step_end();
  /// Of the bodies of the whole run.
  const exports::Cast& gather_cast();

  game::Timeline& timeline_;
  World& world_;
  bool energy_at_step_ends_, export_at_step_ends_;  // since grains and particles are known only then
  exports::Cadence cadence_;
  std::optional<exports::TrajectoryWriter> trajectory_;
  std::optional<exports::Cast> cast_;
  std::unique_ptr<exports::Export> export_;
  std::optional<base::OutputFile> grains_, contacts_, energy_, loads_, flows_, joints_, chart_;
  std::optional<exports::Gauges> gauges_;
  std::optional<exports::Recorder> recorder_;
};

}  // namespace clatter::cli
