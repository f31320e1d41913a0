// The readers of mesh files, and what they share. Each throws InputError with the cause, but not the path.
//
// Coordinates are read as doubles: a float cannot hold a part that lies at survey coordinates.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "clatter/shapes.hpp"
#include "shapes/paint.hpp"

namespace clatter::shapes {

// A cloud of points comes back as vertices with no triangles.
// With a palette they read the colours and textures too.
Triangles read_obj(std::string bytes, Palette* palette = nullptr);
Triangles read_stl(std::string bytes);
Triangles read_ply(std::string bytes, Palette* palette = nullptr);
/// Of glTF or GLB. Its buffers may lie in `folder`.
Triangles read_gltf(std::string_view bytes, const std::filesystem::path& folder, Palette* palette = nullptr);

/// Gathers faces of any number of corners, which may name vertices that are still to come.
class Polygons {
 public:
  void add_vertex(const Vec3& vertex);
  /// Vertices are counted from 0.
  void add_face(std::span<const long long> corners);
  [[nodiscard]] long long vertex_count() const { return std::ssize(vertices_); }
  [[nodiscard]] std::size_t face_count() const { return sizes_.size(); }
  [[nodiscard]] std::size_t corner_count() const { return corners_.size(); }
  /// A corner of a triangle: its vertex, and its number among the corners of all faces.
  struct Corner {
    std::size_t vertex, number;
  };
  using Visit = std::function<void(std::size_t face, const std::array<Corner, 3>& corners)>;
  /// `first_number` is what the file calls its first vertex. `visit` gets each triangle in turn.
  [[nodiscard]] Triangles triangulated(int first_number, const Visit& visit = {}) &&;

 private:
  std::vector<Vec3> vertices_;
  std::vector<long long> corners_;
  std::vector<int> sizes_;
  std::uint64_t triangles_ = 0;
};

void check_triangle_count(std::uint64_t count);
void check_vertex_count(std::uint64_t count);
[[noreturn]] void refuse_cut_off(const std::string& sign);

/// Of `width` bytes.
std::uint64_t unsigned_at(std::string_view bytes, std::size_t at, std::size_t width, bool big_endian = false);
/// Whether these bytes after the end of binary data are only zeros or text, as some programs leave there.
bool is_padding(std::string_view bytes);

/// Takes off a byte-order mark, and makes the line ends plain.
void tidy_text(std::string& text);
// These two take their piece off the front of `text`. It is empty if there is none left.
std::string_view next_line(std::string_view& text);
std::string_view next_word(std::string_view& text);
/// Nothing unless it is a finite number.
std::optional<double> number_in(std::string_view word);
/// It must be finite. `line` is for the message.
double coordinate_in(std::string_view word, std::size_t line);
long long index_in(std::string_view word, std::size_t line);

}  // namespace clatter::shapes
