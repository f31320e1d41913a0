// A series of VTK's XML PolyData files, and the .pvd index by which ParaView knows their times.
#include <fmt/format.h>

#include <algorithm>

#include "base/numbering.hpp"
#include "base/output_file.hpp"
#include "base/text.hpp"
#include "clatter/errors.hpp"
#include "export/export.hpp"

namespace clatter::exports {
namespace {

std::string attribute(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    const bool special = std::string_view("<>&\"\t\r\n").find(c) != std::string_view::npos;
    escaped += special ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return escaped;
}

/// The arrays follow the XML as raw bytes.
class Piece {
 public:
  void add_point(const Vec3& place, const Vec3& velocity, int body, float radius) {
    places_.push_back(place);
    velocities_.emplace_back(velocity);
    bodies_.push_back(body);
    radii_.push_back(radius);
  }
  /// A point that is a cell by itself.
  void add_ball(const Vec3& place, const Vec3& velocity, int body, float radius) {
    balls_.push_back(size());
    add_point(place, velocity, body, radius);
  }
  void add_corner(std::int64_t point) { corners_.push_back(point); }
  [[nodiscard]] std::int64_t size() const { return std::ssize(places_); }

  void write(const std::filesystem::path& path, double time, const std::vector<std::string>& names) {
    std::string codes;
    for (const std::string& name : names) {
      for (const char c : name) codes += fmt::format("{} ", static_cast<int>(static_cast<signed char>(c)));
      codes += "0 ";
    }
    std::string xml = fmt::format(R"(<?xml version="1.0"?>
<VTKFile type="PolyData" version="1.0" byte_order="LittleEndian" header_type="UInt64">
<PolyData>
<FieldData>
<DataArray type="Float64" Name="TimeValue" NumberOfTuples="1" format="ascii">{}</DataArray>
<Array type="String" Name="names" NumberOfTuples="{}" format="ascii">{}</Array>
</FieldData>
<Piece NumberOfPoints="{}" NumberOfVerts="{}" NumberOfLines="0" NumberOfStrips="0" NumberOfPolys="{}">
)",
                                  time, names.size(), codes, size(), balls_.size(), corners_.size() / 3);
    xml += "<PointData>\n" + array("Int32", "body", 1, bodies_);
    xml += array("Float32", "velocity", 3, velocities_);
    xml += array("Float32", "radius", 1, radii_) + "</PointData>\n";
    xml += "<Points>\n" + array("Float64", "points", 3, places_) + "</Points>\n";
    xml += cells("Verts", balls_, 1);
    xml += cells("Polys", corners_, 3);
    base::OutputFile file(path);
    file.write(xml + "</Piece>\n</PolyData>\n<AppendedData encoding=\"raw\">\n_");
    file.write(appended_);
    file.write("\n</AppendedData>\n</VTKFile>\n");
    file.commit();
  }

 private:
  template <class T>
  std::string array(const char* type, const char* name, int components, const std::vector<T>& values) {
    const std::size_t offset = appended_.size();
    const std::uint64_t bytes = values.size() * sizeof(T);
    appended_.append(reinterpret_cast<const char*>(&bytes), sizeof bytes);
    if (bytes > 0) appended_.append(reinterpret_cast<const char*>(values.data()), bytes);
    return fmt::format(
        "<DataArray type=\"{}\" Name=\"{}\" NumberOfComponents=\"{}\" format=\"appended\" offset=\"{}\"/>\n", type,
        name, components, offset);
  }
  std::string cells(const char* kind, const std::vector<std::int64_t>& points, std::int64_t each) {
    std::vector<std::int64_t> ends;
    for (std::int64_t end = each; end <= std::ssize(points); end += each) ends.push_back(end);
    const std::string first = array("Int64", "connectivity", 1, points);
    return fmt::format("<{0}>\n{1}{2}</{0}>\n", kind, first, array("Int64", "offsets", 1, ends));
  }

  std::vector<Vec3> places_;
  std::vector<glm::vec3> velocities_;
  std::vector<int> bodies_;
  std::vector<float> radii_;
  std::vector<std::int64_t> balls_, corners_;
  std::string appended_;
};

class VtkSeries final : public Export {
 public:
  VtkSeries(const std::filesystem::path& path, const Cast& cast, bool particles)
      : pieces_(base::Numbering::of(std::filesystem::path(path).replace_extension(".vtp"))),
        cast_(cast),
        particles_(particles) {
    const base::OutputFile trial(pieces_.path(0));
    for (const Actor& actor : cast.actors()) names_.push_back(actor.name);
    if (base::extension_of(path) != ".pvd") return;
    index_.emplace(path).write(
        "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"1.0\">\n<Collection>\n");
  }

  void add(const Frame& frame) override {
    Piece piece;
    particles_ ? add_particles(frame, piece) : add_surfaces(frame, piece);
    for (const GrainsDef& group : cast_.world().grains()) {
      for (const Grain& grain : group.grains)
        piece.add_ball(grain.position, grain.velocity, -1, static_cast<float>(grain.radius));
    }
    const std::filesystem::path path = pieces_.path(count_++);
    piece.write(path, frame.time, names_);
    if (index_)
      index_->write(
          fmt::format("<DataSet timestep=\"{}\" file=\"{}\"/>\n", frame.time, attribute(path.filename().string())));
  }

  void commit() override {
    if (!index_) return;
    index_->write("</Collection>\n</VTKFile>\n");
    index_->commit();
  }
  [[nodiscard]] std::optional<std::string> leftovers() const override { return pieces_.leftovers(count_); }

 private:
  [[nodiscard]] Vec3 velocity_at(const BodyState& state, const Vec3& place) const {
    const Vec3 centre = cast_.world().contains(state.id) ? cast_.world().centre_of_mass(state) : state.position;
    return state.velocity + glm::cross(state.angular_velocity, place - centre);
  }

  void add_surfaces(const Frame& frame, Piece& piece) const {
    for (std::size_t i = 0; i < frame.actors.size(); ++i) {
      const Actor& actor = cast_.actors()[i];
      const std::optional<BodyState>& state = frame.actors[i];
      if (!state) continue;
      for (const Surface::Corner& corner : actor.surface->corners) piece.add_corner(piece.size() + corner.point);
      for (const Vertex& point : actor.surface->points) {
        const Vec3 place = place_of(actor, *state, frame, point);
        piece.add_point(place, velocity_at(*state, place), static_cast<int>(i), 0);
      }
    }
  }

  void add_particles(const Frame& frame, Piece& piece) const {
    std::vector<Particle> particles(particle_count(cast_.world()));
    write_particles(cast_.world(), Vec3(0), particles, Memory::host);
    std::ranges::copy_if(frame.grains, std::back_inserter(particles),
                         [](const Particle& grain) { return grain.body >= 0; });
    std::map<int, int> numbers;  // of the actors, by BodyId::index
    for (int i = 0; const Actor& actor : cast_.actors()) numbers[actor.id.index] = i++;
    for (const Particle& particle : particles) {
      const auto number = numbers.find(particle.body);
      if (number == numbers.end() || particle.on_edge != 0) continue;
      if (const std::optional<BodyState>& state = frame.actors[number->second])
        piece.add_ball(particle.position, velocity_at(*state, particle.position), number->second, particle.radius);
    }
  }

  base::Numbering pieces_;
  const Cast& cast_;
  bool particles_;
  std::vector<std::string> names_;
  std::optional<base::OutputFile> index_;
  long long count_ = 0;
};

}  // namespace

std::unique_ptr<Export> open_vtk(const std::filesystem::path& path, const Cast& cast, bool particles) {
  return std::make_unique<VtkSeries>(path, cast, particles);
}

}  // namespace clatter::exports
