// Reads an STL file, as text or binary. Its normals are passed over: the order of the corners says as much.
#include <fmt/format.h>

#include <bit>

#include "base/text.hpp"
#include "clatter/errors.hpp"
#include "shapes/mesh_formats.hpp"

namespace clatter::shapes {
namespace {

constexpr std::size_t stl_header = 84;  // bytes, of which the last four are the count of triangles
constexpr std::size_t stl_record = 50;  // a normal, three corners and two spare bytes

/// A program that writes as it goes may leave the count too low, or at zero.
std::size_t count_stl_records(std::string_view bytes, std::uint64_t promised) {
  if (bytes.size() < promised)
    refuse_cut_off(fmt::format("it has {} bytes, and its header promises {}", bytes.size(), promised));
  const std::string_view extra = bytes.substr(promised);
  const std::size_t counted = (promised - stl_header) / stl_record;
  if (extra.size() < stl_record || extra.find_first_not_of(extra[0]) == std::string_view::npos) return counted;
  if (extra.size() % stl_record == 0) return counted + extra.size() / stl_record;
  if (is_padding(extra)) return counted;
  throw InputError(fmt::format("its header counts {} triangles, and {} more bytes follow them; export it again",
                               counted, extra.size()));
}

Triangles read_binary_stl(std::string_view bytes, std::size_t count) {
  check_triangle_count(count);
  Triangles mesh;
  for (int i = 0; std::cmp_less(i, count); ++i) {
    const auto number = [&](std::size_t k) {
      const std::size_t at = stl_header + stl_record * i + sizeof(float) * k;
      return std::bit_cast<float>(static_cast<std::uint32_t>(unsigned_at(bytes, at, sizeof(float))));
    };
    for (const std::size_t k : {3, 6, 9}) mesh.vertices.emplace_back(number(k), number(k + 1), number(k + 2));
    mesh.corners.push_back({3 * i, 3 * i + 1, 3 * i + 2});
  }
  return mesh;
}

Vec3 take_stl_vertex(std::string_view& line, std::size_t number) {
  Vec3 vertex;
  for (int k = 0; k < 3; ++k) vertex[k] = coordinate_in(next_word(line), number);
  return vertex;
}

Triangles read_text_stl(std::string_view text) {
  const std::size_t end = text.rfind("endsolid");
  if (end == std::string_view::npos || text.find("endfacet", end) != std::string_view::npos)
    refuse_cut_off("it does not end with \"endsolid\"");
  Polygons polygons;
  std::vector<long long> corners;
  bool in_facet = false;  // outside one, words are the names of solids
  for (std::size_t number = 1; !text.empty(); ++number) {
    std::string_view line = next_line(text);
    for (std::string_view before, word; !(word = next_word(line)).empty(); before = word) {
      in_facet = in_facet || (word == "facet" && before.empty()) || (word == "loop" && before == "outer");
      if (in_facet && word == "vertex") {
        corners.push_back(polygons.vertex_count());
        polygons.add_vertex(take_stl_vertex(line, number));
      }
      if (!in_facet || word != "endfacet") continue;
      if (corners.size() < 3)
        throw InputError(
            fmt::format("line {}: a facet needs three vertices; correct it, or export the mesh again", number));
      polygons.add_face(corners);
      corners.clear();
      in_facet = false;
    }
  }
  return std::move(polygons).triangulated(0);
}

}  // namespace

Triangles read_stl(std::string bytes) {
  const std::uint64_t promised =
      stl_header + (bytes.size() >= stl_header ? stl_record * unsigned_at(bytes, stl_header - 4, 4) : 0);
  // A binary file may start with "solid" too.
  if (promised == bytes.size() || (bytes.find('\0') != std::string::npos && !bytes.starts_with("\xff\xfe")))
    return read_binary_stl(bytes, count_stl_records(bytes, promised));
  tidy_text(bytes);
  return read_text_stl(base::lower_case(bytes));
}

}  // namespace clatter::shapes
