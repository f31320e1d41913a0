#include "world/warnings.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "clatter/limits.hpp"

namespace clatter::world {

void warn_of_trespass(int body, int other, model::Model& model) {
  model.warn(
      {"crossing",
       static_cast<double>(model.frame() + 1) * model.step_time(),
       {model.name_of(body), model.name_of(other)},
       fmt::format("a blow threw {} or a body near it over {:.0f} times as fast as any of them had been, so it may "
                   "have gone through {} or a body near that; bring their masses closer together",
                   base::quoted(model.name_of(body)), kernels::most_speed_gain, base::quoted(model.name_of(other)))});
}

void take_warnings(const Group& group, model::Model& model) {
  const kernels::Control& control = group.storage.host_control;
  const kernels::Watch& watch = control.watch;
  // The count may have fallen again since the fault.
  const int more =
      std::min(4 * std::max(control.substep_control.substeps, kernels::most_substeps_for_speed), limits::substeps);
  const auto name_of = [&](int body) { return model.name_of(group.in_world(body)); };
  const auto name = [&](int body) { return base::quoted(name_of(body)); };
  const auto is_new = [&](const char* kind, const kernels::Alarm& alarm) {
    return alarm.time > 0 && !model.has_warned(kind);
  };
  const auto warn = [&](const char* kind, const kernels::Alarm& alarm, const std::string& message) {
    Warning warning{kind, alarm.time * model.step_time(), {name_of(alarm.first)}, message};
    if (alarm.second != kernels::no_index) warning.bodies.push_back(name_of(alarm.second));
    model.warn(std::move(warning));
  };

  if (const kernels::Alarm& alarm = watch.crossing; is_new("crossing", alarm)) {
    warn("crossing", alarm,
         fmt::format("{} and {} went into or through each other; see whether something drives one through, or set "
                     "world.substeps to {}",
                     name(alarm.first), name(alarm.second), more));
  }
  if (const kernels::Alarm& alarm = watch.overlap; is_new("overlap", alarm) && alarm.second == kernels::no_index) {
    warn(
        "overlap", alarm,
        fmt::format("grains are {:.3g} mm deep in {}, which is over their radius; their springs are made for their own "
                    "weight, so lighten what presses them, or make them rigid balls",
                    alarm.amount * 1e3, name(alarm.first)));
  } else if (is_new("overlap", alarm)) {
    const std::string cure = fmt::format(
        "place them apart if they started in each other (a lathe or a closed mesh is solid unless it has a thickness), "
        "see whether something crushes them, or set world.substeps to {}",
        more);
    warn("overlap", alarm,
         fmt::format("{} and {} overlap by {:.3g} mm; {}", name(alarm.first), name(alarm.second), alarm.amount * 1e3,
                     cure));
  }
  if (const kernels::Alarm& alarm = watch.energy; is_new("energy", alarm)) {
    const std::string cure =
        model.settings().integrator == Integrator::euler
            ? R"(set world.integrator to "verlet")"
            : fmt::format("see whether bodies start inside each other, or set world.substeps to {}", more);
    warn("energy", alarm,
         fmt::format("the world has energy that no force put in, {:.0f}% of the most kinetic energy so far, and {} "
                     "moves most; {}",
                     alarm.amount * 100, name(alarm.first), cure));
  }
  if (const kernels::Alarm& alarm = watch.joint; is_new("joint", alarm)) {
    const JointDef& joint = model.joints()[alarm.first].definition;
    model.warn({"joint", alarm.time * model.step_time(), joint.bodies,
                fmt::format("the joint {} has come apart; see whether a body was put out of place, or whether a motor "
                            "with no max_force or a kinematic body drives its mechanism further than it can go",
                            base::quoted(joint.name))});
  }
  if (control.substep_control.exceeded == kernels::too_soft_frames && !model.has_warned("too_soft")) {
    model.warn(
        {"too_soft",
         static_cast<double>(model.frame() + 1) * model.step_time(),
         {},
         fmt::format("the loads need more than {} substeps for a world.tolerance of {}, so bodies sank further than "
                     "that; set world.substeps higher, widen the tolerance, or bring the masses closer together",
                     kernels::most_substeps, model.settings().tolerance)});
  }
}

}  // namespace clatter::world
