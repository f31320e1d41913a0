// A mesh's colours and textures. They stay on the triangles as the file has them, and are carried over to whatever is
// drawn, which has been welded, capped or divided.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "clatter/drawing.hpp"

namespace clatter::shapes {

inline constexpr unsigned white = 0xffffffff;
/// For the faces that have no paint, in a mesh where others have.
inline constexpr unsigned primer = 0xffb4b4b4;

struct Paintwork {
  Triangles mesh;
  std::vector<Paint::Corner> corners;  // three to a triangle
  std::vector<int> image_of;           // by triangle, or -1
  std::vector<std::shared_ptr<const std::string>> images;

  /// Adds a part of a compound, which `own` paints unless it is null.
  void add(const Triangles& part, const Paintwork* own, const glm::dmat3& placement, const Vec3& position);
};

/// For triangles whose corners, three to each, lie at these points of the paintwork's frame. Each takes the paint of
/// the nearest.
std::shared_ptr<const Paint> paint_at(const Paintwork& work, std::span<const Vec3> points);

/// Each component is from 0 to 1.
unsigned packed_colour(const Vec3& srgb);
unsigned packed_linear_colour(const Vec3& linear);

/// Gathers the paint of a file while it is read.
class Palette {
 public:
  explicit Palette(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// The bytes of a file that the mesh names. `what` is for the warning if there are none.
  std::optional<std::string> read(std::string name, const char* what);
  /// These two return the number of the image, or warn and return -1.
  int image_in_file(const std::string& name);
  int add_image(std::string bytes, const std::string& name);
  void warn(const std::string& warning);

  /// For each triangle in turn. A corner with no colour has zero.
  void add_triangle(std::array<Paint::Corner, 3> corners, int image);
  /// Forgets the triangles.
  void clear() { work_ = {{}, {}, {}, work_.images}; }
  /// Null if nothing is painted.
  [[nodiscard]] std::shared_ptr<const Paintwork> finished(const Triangles& mesh);
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  std::filesystem::path folder_;
  std::map<std::string, int> files_;
  Paintwork work_;
  bool painted_ = false;
  std::vector<std::string> warnings_;
};

}  // namespace clatter::shapes
