#include "cli/outputs.hpp"

#include <set>

#include "backend/stopwatch.hpp"
#include "io/tables.hpp"

namespace clatter::cli {

void Outputs::check(const RunArguments& arguments) {
  std::set<std::filesystem::path> taken;
  for (const auto& [option, path] : {std::pair("--out", arguments.out),
                                     {"--grains", arguments.grains},
                                     {"--contacts", arguments.contacts},
                                     {"--energy", arguments.energy}}) {
    if (!path) continue;
    check_extension(option, *path, ".csv");
    std::error_code error;
    if (!taken.insert(std::filesystem::weakly_canonical(std::filesystem::absolute(*path), error)).second && !error)
      throw InputError(std::string(option) + ": another option names the same file; give each its own");
  }
}

Outputs::Outputs(World& world, const RunArguments& arguments, long long frames)
    : world_(world), energy_at_step_ends_(grain_count(world) > 0), cadence_(arguments.fps) {
  if (arguments.out) trajectory_.emplace(*arguments.out);
  if (arguments.grains) grains_.emplace(*arguments.grains).write(io::grain_heading);
  if (arguments.contacts) contacts_.emplace(*arguments.contacts).write(io::contact_heading);
  if (arguments.energy) energy_.emplace(*arguments.energy).write(io::energy_heading);
  world.record_impacts(contacts_.has_value());
  write_at_step_end();
  if (!trajectory_ && !energy_) return;
  recorder_.emplace(world, arguments.fps, frames, [this](double time, const std::vector<BodyState>& states) {
    if (trajectory_) trajectory_->write(world_, time, states);
    if (energy_ && !energy_at_step_ends_) energy_->write(io::energy_row(time, world_.totals(states)));
  });
}

void Outputs::write_at_step_end() {
  if (grains_) grains_->write(io::grain_rows(world_));
  if (contacts_) contacts_->write(io::contact_rows(world_));
  if (energy_ && energy_at_step_ends_) energy_->write(io::energy_row(world_.time(), world_.totals(world_.states())));
}

double Outputs::step() {
  const backend::Stopwatch watch;
  if (!recorder_) world_.step();
  const double seconds = recorder_ ? recorder_->step() : watch.seconds();
  if (contacts_) contacts_->write(io::impact_rows(world_));
  if (cadence_.due(world_.frame())) write_at_step_end();
  return seconds;
}

void Outputs::commit() {
  if (trajectory_) trajectory_->commit();
  for (std::optional<io::OutputFile>* file : {&grains_, &contacts_, &energy_}) {
    if (*file) (*file)->commit();
  }
}

}  // namespace clatter::cli
