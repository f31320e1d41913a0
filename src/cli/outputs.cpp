#include "cli/outputs.hpp"

#include <set>

#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "export/tables.hpp"

namespace clatter::cli {

void Outputs::check(const RunArguments& arguments) {
  const std::string kind = base::extension_of(arguments.out.value_or("none.csv"));
  if (!std::set<std::string>{".csv", ".glb", ".pvd", ".vtp", ".obj"}.contains(kind))
    throw InputError("--out " + base::quoted(arguments.out.value_or("")) +
                     ": give a name that ends in .csv, .glb (glTF), .pvd or .vtp (VTK), or .obj");
  if (arguments.particles && kind != ".pvd" && kind != ".vtp")
    throw InputError("--particles: only VTK holds them; add --out F.pvd");
  std::set<std::filesystem::path> taken;
  for (const auto& [option, path] : {std::pair<std::string, const std::optional<std::string>&>("--out", arguments.out),
                                     {"--grains", arguments.grains},
                                     {"--contacts", arguments.contacts},
                                     {"--energy", arguments.energy},
                                     {"--loads", arguments.loads},
                                     {"--flows", arguments.flows},
                                     {"--joints", arguments.joints},
                                     {"--chart", arguments.chart},
                                     {"--save", arguments.save}}) {
    if (!path) continue;
    if (option != "--out" && option != "--save")
      check_extension(option.c_str(), *path, option == "--chart" ? ".svg" : ".csv");
    std::error_code error;
    if (!taken.insert(std::filesystem::weakly_canonical(std::filesystem::absolute(*path), error)).second && !error)
      throw InputError(option + ": another option names the same file; give each its own");
  }
  if (!arguments.save) return;
  const base::OutputFile trial(*arguments.save);
  std::error_code error;
  if (std::filesystem::equivalent(*arguments.save, arguments.scene, error))
    throw InputError("--save: that is the scene's own file; name another, such as run.clatter");
}

const exports::Cast& Outputs::gather_cast() {
  exports::Cast& cast = cast_.emplace(world_);
  if (!timeline_.last_frame()) return cast;
  timeline_.tour([&] { cast.meet(); });
  cast.meet();
  return cast;
}

void Outputs::open_out(const std::string& path, const RunArguments& arguments, long long frames) {
  const std::string kind = base::extension_of(path);
  if (kind == ".csv") {
    trajectory_.emplace(path);
  } else if (kind == ".glb") {
    export_ = exports::open_gltf(
        path, gather_cast(), frames - exports::frame_after(world_.frame(), {arguments.fps, world_.step_time()}) + 2);
  } else if (kind == ".obj") {
    export_ = exports::open_obj(path, gather_cast());
  } else {
    export_ = exports::open_vtk(path, gather_cast(), arguments.particles);
  }
}

Outputs::Outputs(game::Timeline& timeline, const RunArguments& arguments, long long frames)
    : timeline_(timeline),
      world_(timeline.world()),
      energy_at_step_ends_(grain_count(world_) > 0),
      export_at_step_ends_(energy_at_step_ends_ || arguments.particles),
      cadence_({arguments.fps, timeline.step_time()}, timeline.frame()) {
  if (arguments.out) open_out(*arguments.out, arguments, frames);
  if (arguments.grains) grains_.emplace(*arguments.grains).write(exports::grain_heading);
  if (arguments.contacts) contacts_.emplace(*arguments.contacts).write(exports::contact_heading);
  if (arguments.energy) energy_.emplace(*arguments.energy).write(exports::energy_heading);
  if (arguments.loads) loads_.emplace(*arguments.loads).write(exports::Gauges::load_heading);
  if (arguments.flows) flows_.emplace(*arguments.flows).write(exports::Gauges::flow_heading);
  if (arguments.joints) joints_.emplace(*arguments.joints).write(exports::joint_heading);
  if (arguments.chart) chart_.emplace(*arguments.chart);
  if (loads_ || flows_ || chart_) gauges_.emplace(world_, chart_.has_value());
  write_at_step_end();
  if (!arguments.out && !energy_) return;
  const auto stepper = [this](std::span<const double> shares) {
    auto samples = timeline_.step(shares);
    if (cast_ && timeline_.edited()) cast_->meet();
    return samples;
  };
  recorder_.emplace(exports::Stepping{world_.states(), timeline.frame(), timeline.time(), stepper},
                    exports::Pace{arguments.fps, timeline.step_time()}, frames,
                    [this](double time, const std::vector<BodyState>& states) {
                      if (trajectory_) trajectory_->write(world_, time, states);
                      if (cast_ && !export_at_step_ends_) export_->add(cast_->frame(time, states));
                      if (energy_ && !energy_at_step_ends_)
                        energy_->write(exports::energy_row(time, world_.totals(states)));
                    });
}

void Outputs::write_at_step_end() {
  const double time = timeline_.time();
  if (cast_ && export_at_step_ends_) export_->add(cast_->frame(time, world_.states()));
  if (grains_) grains_->write(exports::grain_rows(world_, time));
  if (contacts_) contacts_->write(exports::contact_rows(world_, time));
  if (joints_) joints_->write(exports::joint_rows(world_, time));
  if (energy_ && energy_at_step_ends_) energy_->write(exports::energy_row(time, world_.totals(world_.states())));
  if (!gauges_) return;
  const exports::Gauges::Rows rows = gauges_->read(time);
  if (loads_) loads_->write(rows.loads);
  if (flows_) flows_->write(rows.flows);
}

double Outputs::step() {
  if (contacts_) world_.record_impacts(true);  // each time, since a recording restores the world as it goes
  const base::Stopwatch watch;
  if (!recorder_) timeline_.step();
  const double seconds = recorder_ ? recorder_->step() : watch.seconds();
  if (contacts_) contacts_->write(exports::impact_rows(world_, timeline_.time()));
  if (gauges_) gauges_->take_step();
  if (cadence_.due(timeline_.frame())) write_at_step_end();
  return seconds;
}

void Outputs::commit() {
  if (trajectory_) trajectory_->commit();
  if (export_) export_->commit();
  if (export_) warn(export_->leftovers());
  if (chart_ && gauges_) chart_->write(exports::svg_of(gauges_->charts()));
  for (std::optional<base::OutputFile>* file : {&grains_, &contacts_, &energy_, &loads_, &flows_, &joints_, &chart_}) {
    if (*file) (*file)->commit();
  }
}

}  // namespace clatter::cli
