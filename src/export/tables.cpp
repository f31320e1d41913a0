#include "export/tables.hpp"

#include <fmt/format.h>

#include "export/trajectory.hpp"
#include "world/engine.hpp"
#include "world/readout.hpp"

namespace clatter::exports {
namespace {

std::string contact_row(const World& world, double time, const Contact& contact, const char* kind) {
  return fmt::format("{},{},{}{}{},{}{},{}\n", time, csv_field(world.name(contact.first)),
                     csv_field(world.name(contact.second)), csv_fields(contact.point), csv_fields(contact.normal),
                     contact.depth, csv_fields(contact.force), kind);
}

}  // namespace

std::string grain_rows(const World& world, double time) {
  std::string rows;
  engine_of(world).flush();
  for (const auto& [group, numbers] : world::read_grains(engine_of(world).model, engine_of(world).storage)) {
    const std::string start = fmt::format("{},{}", time, csv_field(group.name));
    for (int number = 0; const Grain& grain : group.grains) {
      rows += fmt::format("{},{},{}{}{}{}\n", start, numbers[number++], grain.radius, csv_fields(grain.position),
                          csv_fields(grain.velocity), csv_fields(grain.angular_velocity));
    }
  }
  return rows;
}

std::string contact_rows(const World& world, double time) {
  std::string rows;
  for (const Contact& contact : world.contacts()) rows += contact_row(world, time, contact, "lasting");
  return rows;
}

std::string impact_rows(const World& world, double time) {
  std::string rows;
  for (const Impact& hit : world.impacts())
    rows += contact_row(world, hit.time + (time - world.time()),
                        {hit.first, hit.second, hit.point, hit.normal, 0, hit.impulse / world.step_time()}, "impact");
  return rows;
}

std::string joint_rows(const World& world, double time) {
  std::string rows;
  for (const JointState& joint : world.joint_states(world.joint_names())) {
    rows += fmt::format("{},{},{},{},{}{}{}\n", time, csv_field(joint.name), joint.position, joint.velocity,
                        joint.effort, csv_fields(joint.force), csv_fields(joint.torque));
  }
  return rows;
}

std::string energy_row(double time, const Totals& totals) {
  const double kinetic = totals.translational + totals.rotational;
  return fmt::format("{},{},{},{},{},{}{}{}\n", time, kinetic, totals.potential, kinetic + totals.potential,
                     totals.translational, totals.rotational, csv_fields(totals.momentum),
                     csv_fields(totals.angular_momentum));
}

}  // namespace clatter::exports
