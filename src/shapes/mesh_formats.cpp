#include "shapes/mesh_formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.hpp"
#include "clatter/errors.hpp"
#include "clatter/limits.hpp"
#include "shapes/repair.hpp"

namespace clatter::shapes {
namespace {

template <class Number>
bool parse_whole_word(std::string_view word, Number& value) {
  if (word.starts_with('+')) word.remove_prefix(1);
  const char* const end = std::to_address(word.end());
  const auto read = std::from_chars(std::to_address(word.begin()), end, value);
  return read.ec == std::errc() && read.ptr == end;
}

bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

}  // namespace

void Polygons::add_vertex(const Vec3& vertex) {
  check_vertex_count(vertices_.size() + 1);
  vertices_.push_back(vertex);
}

void Polygons::add_face(std::span<const long long> corners) {
  if (corners.size() < 3) return;
  check_triangle_count(triangles_ += corners.size() - 2);
  corners_.insert(corners_.end(), corners.begin(), corners.end());
  sizes_.push_back(static_cast<int>(corners.size()));
}

Triangles Polygons::triangulated(int first_number, const Visit& visit) && {
  constexpr std::size_t most_ears = 4096;  // by trial: the outline of a drawing may have thousands of corners
  for (const long long corner : corners_) {
    if (corner < 0 || corner >= vertex_count())
      throw InputError(fmt::format("a face names vertex {}, and there are only {}; the file may be cut off",
                                   corner + first_number, vertex_count()));
  }
  Triangles mesh{std::move(vertices_), {}};
  mesh.corners.reserve(triangles_);
  auto corner = corners_.begin();
  for (std::size_t face = 0; face < sizes_.size(); ++face) {
    const int size = sizes_[face];
    // A vertex that is put in the middle counts as the first corner.
    const auto source = [&](int vertex) {
      const auto found = corner + (std::find(corner, corner + size, vertex) - corner) % size;
      return Corner{static_cast<std::size_t>(*found), static_cast<std::size_t>(found - corners_.begin())};
    };
    for (const auto& [a, b, c] : cap_over({corner, corner + size}, mesh.vertices, most_ears)) {
      mesh.corners.push_back({a, b, c});
      if (visit) visit(face, {source(a), source(b), source(c)});
    }
    corner += size;
  }
  return mesh;
}

void check_triangle_count(std::uint64_t count) {
  if (count > limits::triangles)
    throw InputError(fmt::format("the mesh is over the limit of {} triangles; simplify it", limits::triangles));
}

void check_vertex_count(std::uint64_t count) {
  if (count > limits::vertices)
    throw InputError(fmt::format("the mesh is over the limit of {} vertices; simplify it", limits::vertices));
}

void refuse_cut_off(const std::string& sign) {
  throw InputError("the file is cut off: " + sign + "; copy or export it again");
}

std::uint64_t unsigned_at(std::string_view bytes, std::size_t at, std::size_t width, bool big_endian) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < width; ++i)
    value = value << 8U | static_cast<unsigned char>(bytes[at + (big_endian ? i : width - 1 - i)]);
  return value;
}

bool is_padding(std::string_view bytes) {
  return std::ranges::all_of(bytes, [](char c) { return c == 0 || is_blank(c) || (c > ' ' && c <= '~'); });
}

void tidy_text(std::string& text) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    throw InputError("the file is in UTF-16; save it as UTF-8");
  if (text.find('\0') != std::string::npos)
    throw InputError("the file should be text, but holds a zero byte; see whether its extension is right");
  while (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  std::size_t kept = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\r' || text[i + 1] != '\n') text[kept++] = text[i] == '\r' ? '\n' : text[i];
  }
  text.resize(kept);
}

std::string_view next_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

std::string_view next_word(std::string_view& text) {
  text.remove_prefix(std::ranges::find_if_not(text, is_blank) - text.begin());
  const std::string_view word = text.substr(0, std::ranges::find_if(text, is_blank) - text.begin());
  text.remove_prefix(word.size());
  return word;
}

std::optional<double> number_in(std::string_view word) {
  std::string plain(word);
  std::ranges::replace(plain, ',', '.');  // as some locales write it
  if (double value = 0; parse_whole_word(plain, value) && std::isfinite(value)) return value;
  return {};
}

double coordinate_in(std::string_view word, std::size_t line) {
  if (const std::optional<double> value = number_in(word)) return *value;
  throw InputError(
      fmt::format("line {}: the coordinate {} is not a finite number; correct it, or export the mesh again", line,
                  base::quoted(word)));
}

long long index_in(std::string_view word, std::size_t line) {
  if (int value = 0; parse_whole_word(word, value)) return value;
  throw InputError(fmt::format("line {}: {} is not a whole number in range; correct it, or export the mesh again", line,
                               base::quoted(word)));
}

}  // namespace clatter::shapes
