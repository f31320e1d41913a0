// Reads the vertices, faces and strips of a PLY file, as text or binary.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>

#include "base/text.hpp"
#include "clatter/errors.hpp"
#include "shapes/mesh_formats.hpp"

namespace clatter::shapes {
namespace {

struct PlyType {
  enum Kind : char { natural, whole, real };
  Kind kind = natural;
  std::size_t width = 0;  // bytes
};

PlyType ply_type(std::string_view name) {
  using enum PlyType::Kind;
  static const std::map<std::string_view, PlyType> types{
      {"char", {whole, 1}},  {"int8", {whole, 1}},   {"uchar", {natural, 1}},  {"uint8", {natural, 1}},
      {"short", {whole, 2}}, {"int16", {whole, 2}},  {"ushort", {natural, 2}}, {"uint16", {natural, 2}},
      {"int", {whole, 4}},   {"int32", {whole, 4}},  {"uint", {natural, 4}},   {"uint32", {natural, 4}},
      {"float", {real, 4}},  {"float32", {real, 4}}, {"double", {real, 8}},    {"float64", {real, 8}}};
  if (!types.contains(name))
    throw InputError("the header names the unknown type " + base::quoted(name) + "; export the mesh again");
  return types.at(name);
}

struct PlyProperty {
  enum Use : char { x, y, z, corners, nothing };
  Use use = nothing;
  PlyType length, value;  // the length has no width unless it is a list
};

struct PlyElement {
  std::string_view name;
  long long count;
  std::vector<PlyProperty> properties{};

  [[nodiscard]] bool has(PlyProperty::Use use) const {
    return std::ranges::count(properties, use, &PlyProperty::use) > 0;
  }
};

class PlyReader {
 public:
  explicit PlyReader(std::string_view bytes) : rest_(bytes) {}

  Triangles read() && {
    read_header();
    for (const PlyElement& element : elements_) {
      if (element.name == "vertex" &&
          !(element.has(PlyProperty::x) && element.has(PlyProperty::y) && element.has(PlyProperty::z)))
        throw InputError("its vertices lack x, y or z; export the mesh again");
      for (record_ = 0; record_ < element.count && !element.properties.empty(); ++record_) read_record(element);
    }
    constexpr std::size_t smallest_face = 4;  // bytes
    const bool more =
        text_ ? next_word(rest_).find_first_of("0123456789") == 0 : rest_.size() >= smallest_face && !is_padding(rest_);
    if (more) throw InputError("it holds more vertices or triangles than its header counts; export it again");
    return std::move(polygons_).triangulated(0);
  }

 private:
  void read_header() {
    for (std::string_view kind; kind != "end_header";) {
      if (rest_.empty()) refuse_cut_off("its header does not end");
      take_line();
      kind = next_word(line_);
      const std::string_view what = next_word(line_);
      if (kind == "format") text_ = what == "ascii";
      if (kind == "format") big_endian_ = what == "binary_big_endian";
      if (kind == "element") elements_.push_back({what, index_in(next_word(line_), number_)});
      if (kind == "property" && !elements_.empty()) add_property(what, elements_.back());
    }
  }

  void add_property(std::string_view type, PlyElement& element) {
    PlyProperty property;
    const bool list = type == "list";
    if (list) property.length = ply_type(next_word(line_));
    property.value = ply_type(list ? next_word(line_) : type);
    const std::string name = base::lower_case(next_word(line_));
    if (element.name == "vertex" && !list && (name == "x" || name == "y" || name == "z"))
      property.use = static_cast<PlyProperty::Use>(name[0] - 'x');
    if ((element.name == "face" || element.name == "tristrips") && list && name != "texcoord" &&
        !element.has(PlyProperty::corners))
      property.use = PlyProperty::corners;  // programs differ in its name
    element.properties.push_back(property);
  }

  void take_line() {
    ++number_;
    line_ = next_line(rest_);
  }

  [[noreturn]] void refuse_short_record() const {
    if (!text_ || rest_.empty()) refuse_cut_off(fmt::format("a list ends after {} entries", record_));
    throw InputError(fmt::format(
        "line {}: it has fewer numbers than the header says; correct it, or export the mesh again", number_));
  }

  /// A word, or the bytes of a number.
  std::string_view take(const PlyType& type) {
    const std::string_view piece = text_ ? next_word(line_) : rest_.substr(0, type.width);
    if (piece.size() < (text_ ? 1 : type.width)) refuse_short_record();
    if (!text_) rest_.remove_prefix(type.width);
    return piece;
  }

  double take_number(const PlyType& type) {
    const std::string_view piece = take(type);
    if (text_) return coordinate_in(piece, number_);
    const std::uint64_t bits = unsigned_at(piece, 0, type.width, big_endian_);
    if (type.kind == PlyType::real)
      return type.width == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits)) : std::bit_cast<double>(bits);
    const std::uint64_t sign = type.kind == PlyType::whole ? 1ULL << (8 * type.width - 1) : 0;
    return static_cast<double>(bits ^ sign) - static_cast<double>(sign);
  }

  long long take_index(const PlyType& type) {
    const double value = take_number(type);
    if (!(std::abs(value) < 1e15) || value != std::floor(value))
      throw InputError(fmt::format("a list has {} where a whole number belongs; export the mesh again", value));
    return static_cast<long long>(value);
  }

  void read_record(const PlyElement& element) {
    for (line_ = {}; text_ && !rest_.empty() && line_.find_first_not_of(" \t") == std::string_view::npos;) take_line();
    Vec3 vertex(0);
    corners_.clear();
    for (const PlyProperty& property : element.properties) {
      for (long long left = property.length.width > 0 ? take_index(property.length) : 1; left > 0; --left) {
        if (property.use == PlyProperty::nothing) {
          take(property.value);
        } else if (property.use == PlyProperty::corners) {
          corners_.push_back(take_index(property.value));
        } else {
          vertex[property.use] = take_number(property.value);
        }
      }
    }
    if (element.name == "vertex") polygons_.add_vertex(vertex);
    element.name == "tristrips" ? add_strips() : polygons_.add_face(corners_);
  }

  /// A corner of -1 starts a new strip.
  void add_strips() {
    for (std::size_t i = 0, run = 0; i < corners_.size(); ++i) {
      run = corners_[i] < 0 ? 0 : run + 1;
      if (run >= 3) polygons_.add_face(std::array{corners_[i - 1 - run % 2], corners_[i - 2 + run % 2], corners_[i]});
    }
  }

  std::string_view rest_, line_;
  std::size_t number_ = 0;  // of the line
  long long record_ = 0;
  bool text_ = true, big_endian_ = false;
  std::vector<PlyElement> elements_;
  std::vector<long long> corners_;
  Polygons polygons_;
};

}  // namespace

Triangles read_ply(std::string bytes) {
  if (bytes.substr(0, bytes.find("end_header")).find("format binary") == std::string::npos) tidy_text(bytes);
  if (base::lower_case(bytes.substr(0, 3)) != "ply")
    throw InputError("it does not start with \"ply\"; see whether its extension is right");
  return PlyReader(bytes).read();
}

}  // namespace clatter::shapes
