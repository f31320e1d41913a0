#include "io/grain_table.hpp"

#include <fmt/format.h>

namespace clatter::io {

GrainWriter::GrainWriter(const std::filesystem::path& path) : file_(path) {
  file_.write("time,group,grain,radius,x,y,z,vx,vy,vz,wx,wy,wz\n");
}

void GrainWriter::write(const World& world) {
  for (const GrainsDef& group : world.grains()) {
    const std::string start = fmt::format("{},{}", world.time(), csv_field(group.name));
    for (int number = 0; const Grain& grain : group.grains) {
      file_.write(fmt::format("{},{},{}{}{}{}\n", start, number++, grain.radius, csv_fields(grain.position),
                              csv_fields(grain.velocity), csv_fields(grain.angular_velocity)));
    }
  }
}

}  // namespace clatter::io
