// One Wavefront OBJ file for each frame, with an object for each body.
#include <fmt/format.h>

#include <algorithm>

#include "base/numbering.hpp"
#include "base/output_file.hpp"
#include "export/export.hpp"

namespace clatter::exports {
namespace {

/// The format has no quoting: a name ends at a space, # starts a comment, and a backslash joins lines.
std::string plain(std::string name) {
  std::ranges::replace_if(name, [](unsigned char c) { return c <= ' ' || c == '#' || c == '\\'; }, '_');
  return name;
}

class ObjFile {
 public:
  explicit ObjFile(const std::filesystem::path& path) : file(path) {}

  /// `normal_of` gives that of a corner. With `skinned`, each corner has its own.
  void add(const Surface& surface, bool skinned, const auto& place_of, const auto& normal_of) {
    for (const Vertex& point : surface.points) {
      const Vec3 p = place_of(point);
      file.write(fmt::format("v {:.9g} {:.9g} {:.9g}\n", p.x, p.y, p.z));
    }
    const std::size_t normals = skinned ? surface.corners.size() : surface.normals.size();
    for (std::size_t i = 0; i < normals; ++i) {
      const Vec3 n = normal_of(skinned ? surface.corners[i] : Surface::Corner{0, static_cast<int>(i)});
      file.write(fmt::format("vn {:.4f} {:.4f} {:.4f}\n", n.x, n.y, n.z));
    }
    for (std::size_t i = 0; i < surface.corners.size(); ++i) {
      file.write(fmt::format("{} {}//{}{}", i % 3 == 0 ? "f" : "", points_ + surface.corners[i].point,
                             normals_ + (skinned ? i : surface.corners[i].normal), i % 3 == 2 ? "\n" : ""));
    }
    points_ += surface.points.size();
    normals_ += normals;
  }

  base::OutputFile file;

 private:
  std::size_t points_ = 1, normals_ = 1;  // the numbers of the next
};

class ObjSeries final : public Export {
 public:
  ObjSeries(const std::filesystem::path& pattern, const Cast& cast)
      : names_(base::Numbering::of(pattern)), cast_(cast) {
    const base::OutputFile trial(names_.path(0));
  }

  void add(const Frame& frame) override {
    ObjFile obj(names_.path(count_++));
    obj.file.write(fmt::format("# {} s\n", frame.time));
    for (std::size_t i = 0; i < frame.actors.size(); ++i) {
      const Actor& actor = cast_.actors()[i];
      const std::optional<BodyState>& state = frame.actors[i];
      if (!state) continue;
      obj.file.write("o " + plain(actor.name) + "\n");
      obj.add(
          *actor.surface, actor.first_grain >= 0,
          [&](const Vertex& point) { return place_of(actor, *state, frame, point); },
          [&](const Surface::Corner& corner) { return normal_of(actor, *state, frame, corner); });
    }
    if (std::ranges::any_of(frame.grains, &is_loose)) obj.file.write("o grains\n");
    for (const Particle& grain : frame.grains) {
      if (!is_loose(grain)) continue;
      obj.add(
          cast_.grain(), false,
          [&](const Vertex& point) { return grain.position + glm::vec3(point.position) * grain.radius; },
          [&](const Surface::Corner& corner) { return cast_.grain().normals[corner.normal]; });
    }
    obj.file.commit();
  }
  void commit() override {}  // each file was whole as it appeared
  [[nodiscard]] std::optional<std::string> leftovers() const override { return names_.leftovers(count_); }

 private:
  base::Numbering names_;
  const Cast& cast_;
  long long count_ = 0;
};

}  // namespace

std::unique_ptr<Export> open_obj(const std::filesystem::path& pattern, const Cast& cast) {
  return std::make_unique<ObjSeries>(pattern, cast);
}

}  // namespace clatter::exports
