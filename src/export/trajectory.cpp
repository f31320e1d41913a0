#include "export/trajectory.hpp"

#include <fmt/format.h>

namespace clatter::exports {

std::string csv_field(std::string_view text) {
  // Spreadsheets skip leading spaces before they look for a formula.
  const std::size_t start = text.find_first_not_of(' ');
  const bool formula =
      start != std::string_view::npos && std::string_view("=+-@\t\r\n").find(text[start]) != std::string_view::npos;
  std::string field = formula ? "'" : "";
  for (const char c : text) field.append(c == '"' ? 2 : 1, c);
  // Some locales split at semicolons, and some readers at tabs.
  return text.find_first_of(",;\"\t\r\n") == std::string_view::npos ? field : '"' + field + '"';
}

std::string csv_fields(const Vec3& v) { return fmt::format(",{},{},{}", v.x, v.y, v.z); }

TrajectoryWriter::TrajectoryWriter(const std::filesystem::path& path, bool batch) : file_(path) {
  file_.write("time,body,x,y,z,qw,qx,qy,qz,vx,vy,vz,wx,wy,wz,fx,fy,fz");
  file_.write(batch ? ",world\n" : "\n");
}

void TrajectoryWriter::write(const World& world, double time, const std::vector<BodyState>& states,
                             std::optional<std::size_t> number) {
  fmt::memory_buffer row;
  for (const BodyState& state : states) {
    row.clear();
    const auto out = std::back_inserter(row);
    const Vec3& x = state.position;
    const Quat& q = state.orientation;
    fmt::format_to(out, "{},{},{},{},{},{},{},{},{}", time, csv_field(world.name(state.id)), x.x, x.y, x.z, q.w, q.x,
                   q.y, q.z);
    for (const Vec3& v : {state.velocity, state.angular_velocity, state.contact_force}) row.append(csv_fields(v));
    if (number) fmt::format_to(out, ",{}", *number);
    row.push_back('\n');
    file_.write({row.data(), row.size()});
  }
}

}  // namespace clatter::exports
