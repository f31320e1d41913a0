#include "shapes/mesh_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <vector>

#include "base/text.hpp"
#include "clatter/errors.hpp"
#include "clatter/limits.hpp"

namespace clatter::shapes {
namespace {

constexpr std::size_t not_found = std::string::npos;

[[noreturn]] void cut_off(const std::string& sign) {
  throw InputError("the file is cut off: " + sign + "; copy or export it again");
}

std::uint64_t number_at(std::string_view bytes, std::size_t at, std::size_t width, bool big_endian = false) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < width; ++i)
    value = value << 8U | static_cast<unsigned char>(bytes[at + (big_endian ? i : width - 1 - i)]);
  return value;
}

/// Takes the next piece off the front of `text`.
std::string_view next(std::string_view& text, const char* separators) {
  const std::string_view piece = text.substr(0, text.find_first_of(separators));
  text.remove_prefix(std::min(piece.size() + 1, text.size()));
  return piece;
}

std::string_view next_word(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  return next(text, " \t\r\n");
}

std::uint64_t count_in(std::string_view word) {
  std::uint64_t count = 0;
  std::from_chars(std::to_address(word.begin()), std::to_address(word.end()), count);
  return count;
}

void tidy_text(std::string& text) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    throw InputError("the file is in UTF-16; save it as UTF-8");
  if (text.find('\0') != not_found)
    throw InputError("the file should be text, but holds a zero byte; see whether its extension is right");
  while (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  std::size_t kept = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\r' || text[i + 1] != '\n') text[kept++] = text[i] == '\r' ? '\n' : text[i];
  }
  text.resize(kept);
}

void check_coordinate(std::string_view word, std::size_t line) {
  std::string plain(word.substr(word.starts_with('+') ? 1 : 0));
  std::ranges::replace(plain, ',', '.');  // as some locales write it
  double value = 0;
  const char* const end = std::to_address(plain.end());
  const auto read = std::from_chars(plain.data(), end, value);
  if (read.ec == std::errc() && read.ptr == end && std::isfinite(value)) return;
  throw InputError(
      fmt::format("line {}: the coordinate {} is not a finite number; correct it, or export the mesh again", line,
                  base::quoted(word)));
}

/// Of a vertex or a face. Returns how many there are.
int copy_numbers(std::string_view kind, std::string_view line, std::size_t number, std::string& plain,
                 std::size_t& highest) {
  plain += kind;
  int count = 0;
  for (std::string_view word; (kind == "f" || count < 3) && !(word = next_word(line)).empty(); ++count) {
    if (kind == "v") check_coordinate(word, number);
    if (kind == "f") highest = std::max<std::size_t>(highest, count_in(word));
    (plain += ' ') += word.substr(0, word.find('/'));
  }
  return count;
}

/// Leaves only the vertices and the faces, since a fault in a material or a texture is no reason to refuse a shape.
void check_obj(std::string& text) {
  tidy_text(text);
  for (std::size_t at = 0; (at = text.find("\\\n", at)) != not_found;) text.replace(at, 2, "  ");
  std::string plain;
  std::size_t vertices = 0;
  std::uint64_t triangles = 0;
  std::size_t highest = 0;
  std::size_t number = 1;
  for (std::string_view rest = text; !rest.empty(); ++number) {
    std::string_view whole = next(rest, "\n");
    std::string_view line = next(whole, "#");
    const std::string_view kind = next_word(line);
    if (kind != "v" && kind != "f") continue;
    const int count = copy_numbers(kind, line, number, plain, highest);
    plain += '\n';
    vertices += kind == "v" ? 1 : 0;
    if (count < 3 && rest.empty()) cut_off(fmt::format("its last line, {}, is incomplete", number));
    if (count < 3)
      throw InputError(fmt::format("line {}: a {} needs three numbers; correct it, or export the mesh again", number,
                                   kind == "v" ? "vertex" : "face"));
    if (kind == "f") check_triangle_count(triangles += count - 2);
  }
  if (highest > vertices) cut_off(fmt::format("a face names vertex {}, and there are only {}", highest, vertices));
  if (highest == 0 && plain.find("\nf") == not_found)
    throw InputError(
        "the file has no faces; it may be cut off, or a cloud of points, which has to be given a surface first");
  std::ranges::replace(plain, ',', '.');
  text = std::move(plain);
}

void check_stl(std::string& bytes) {
  constexpr std::size_t header = 84;
  constexpr std::size_t triangle = 50;
  const std::uint64_t promised = bytes.size() >= header ? header + triangle * number_at(bytes, header - 4, 4) : header;
  if (promised == bytes.size() || (bytes.find('\0') != not_found && !bytes.starts_with("\xff\xfe"))) {
    if (bytes.size() < promised)
      cut_off(fmt::format("it has {} bytes, and its header promises {}", bytes.size(), promised));
    check_triangle_count((promised - header) / triangle);
    bytes.resize(promised);  // some programs pad it
    return;
  }
  tidy_text(bytes);
  bytes = base::lower_case(bytes);
  const std::size_t end = bytes.rfind("endsolid");
  if (end == not_found || bytes.find("endfacet", end) != not_found) cut_off("it does not end with \"endsolid\"");
  std::uint64_t triangles = 0;
  for (std::size_t at = 0; (at = bytes.find("endfacet", at + 1)) != not_found;) check_triangle_count(++triangles);
}

struct PlyElement {
  std::uint64_t count;
  bool faces;
  std::vector<std::pair<std::size_t, std::size_t>> properties;  // bytes of a list's length, or 0; and of a value
};

std::size_t ply_width(std::string_view type) {
  static const std::map<std::string_view, std::size_t> widths{
      {"char", 1},  {"uchar", 1},   {"int8", 1},   {"uint8", 1},  {"short", 2}, {"ushort", 2},
      {"int16", 2}, {"uint16", 2},  {"int", 4},    {"uint", 4},   {"int32", 4}, {"uint32", 4},
      {"float", 4}, {"float32", 4}, {"double", 8}, {"float64", 8}};
  if (!widths.contains(type))
    throw InputError("the header names the unknown type " + base::quoted(type) + "; export the mesh again");
  return widths.at(type);
}

/// Takes one record off the front of `body`, and counts a face's triangles. Returns false if it is not all there.
bool skip_ply_record(std::string_view& body, const PlyElement& element, std::string_view format,
                     std::uint64_t& triangles) {
  bool corners_ahead = element.faces;  // they are a face's first list
  const bool text = format == "ascii";
  for (const auto& [length_width, width] : element.properties) {
    if (text ? body.find_first_not_of(" \t\n") == not_found : body.size() < length_width) return false;
    std::uint64_t count = 1;
    if (length_width > 0)
      count = text ? count_in(next_word(body)) : number_at(body, 0, length_width, format == "binary_big_endian");
    if (count > body.size() || (!text && body.size() < length_width + count * width)) return false;
    if (length_width > 0 && std::exchange(corners_ahead, false))
      check_triangle_count(triangles += std::max<std::uint64_t>(count, 3) - 2);
    if (!text) body.remove_prefix(length_width + count * width);
    for (std::uint64_t i = 0; text && i < count; ++i) {
      if (next_word(body).empty()) return false;
    }
  }
  return !element.properties.empty();
}

void check_ply(std::string& bytes) {
  if (bytes.substr(0, bytes.find("end_header")).find("format binary") == not_found) tidy_text(bytes);
  if (!bytes.starts_with("ply")) throw InputError("it does not start with \"ply\"; see whether its extension is right");
  std::string_view body = bytes;
  std::string_view format;
  std::vector<PlyElement> elements;
  for (std::string_view kind; kind != "end_header";) {
    if (body.empty()) cut_off("its header does not end");
    std::string_view line = next(body, "\n");
    kind = next_word(line);
    const std::string_view what = next_word(line);
    if (kind == "format") format = what;
    if (kind == "element") elements.push_back({count_in(next_word(line)), what == "face", {}});
    if (kind != "property" || elements.empty()) continue;
    const std::size_t length_width = what == "list" ? ply_width(next_word(line)) : 0;
    elements.back().properties.emplace_back(length_width, ply_width(what == "list" ? next_word(line) : what));
  }
  std::uint64_t triangles = 0;
  for (const PlyElement& element : elements) {
    for (std::uint64_t i = 0; i < element.count; ++i) {
      if (!skip_ply_record(body, element, format, triangles))
        cut_off(fmt::format("a list ends after {} of its {} entries", i, element.count));
    }
  }
  if (format == "ascii") bytes += '\n';
}

/// Counts the triangles of each mesh once. What is not valid glTF is left for the library to report.
void check_gltf(std::string_view text) {
  const auto document = nlohmann::json::parse(text, nullptr, false);
  std::uint64_t triangles = 0;
  try {
    for (const auto& mesh : document.at("meshes")) {
      for (const auto& part : mesh.at("primitives")) {
        constexpr int separate = 4;  // the modes below it are points and lines, and those above strips and fans
        const auto& accessor = part.contains("indices") ? part["indices"] : part.at("attributes").at("POSITION");
        const std::uint64_t corners = document.at("accessors").at(accessor.get<std::size_t>()).at("count");
        const int mode = part.value("mode", separate);
        if (mode == separate) check_triangle_count(triangles += corners / 3);
        if (mode > separate && corners > 2) check_triangle_count(triangles += corners - 2);
      }
    }
  } catch (const nlohmann::json::exception&) {  // NOLINT(bugprone-empty-catch): see above
  }
}

void check_glb(const std::string& bytes) {
  constexpr std::size_t header = 12;
  if (!bytes.starts_with("glTF"))
    throw InputError("it does not start with \"glTF\"; see whether its extension is right");
  if (bytes.size() < header || bytes.size() < number_at(bytes, header - 4, 4))
    cut_off("it is shorter than its header promises");
  constexpr std::size_t json_at = header + 8;  // after its chunk's length and type
  if (bytes.size() > json_at) check_gltf(std::string_view(bytes).substr(json_at, number_at(bytes, header, 4)));
}

}  // namespace

void check_triangle_count(std::uint64_t count) {
  if (count > limits::triangles)
    throw InputError(fmt::format("the mesh is over the limit of {} triangles; simplify it", limits::triangles));
}

void check_mesh_file(std::string& bytes, const std::string& format) {
  if (bytes.find_first_not_of(" \t\r\n") == not_found) throw InputError("the file is empty; copy or export it again");
  if (bytes.starts_with("version https://git-lfs"))
    throw InputError("this is only a pointer to the mesh; fetch it with git lfs pull");
  const std::string start = base::lower_case(std::string_view(bytes).substr(0, 256));
  if (start.find("<!doctype html") != not_found || start.find("<html") != not_found)
    throw InputError("this is a web page; download the raw file instead");
  if (format == "obj") check_obj(bytes);
  if (format == "stl") check_stl(bytes);
  if (format == "ply") check_ply(bytes);
  if (format == "gltf") check_gltf(bytes);
  if (format == "glb") check_glb(bytes);
}

}  // namespace clatter::shapes
