// Reads the vertices, faces, strips and paint of a PLY file, as text or binary.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>

#include "base/text.hpp"
#include "clatter/errors.hpp"
#include "shapes/mesh_formats.hpp"
#include "shapes/mtl_file.hpp"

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
  enum Use : char { x, y, z, corners, nothing, red, green, blue, u, v, texture, texcoord };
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

PlyProperty::Use paint_named(std::string name) {
  using enum PlyProperty::Use;
  static const std::map<std::string, PlyProperty::Use> uses{
      {"red", red},          {"green", green}, {"blue", blue},   {"r", red},       {"g", green},
      {"b", blue},           {"s", u},         {"t", v},         {"u", u},         {"v", v},
      {"texture_u", u},      {"texture_v", v}, {"texture_s", u}, {"texture_t", v}, {"texnumber", texture},
      {"texcoord", texcoord}};
  if (name.starts_with("diffuse_")) name.erase(0, name.find('_') + 1);
  return uses.contains(name) ? uses.at(name) : nothing;
}

/// What a vertex or a face says about its paint.
struct PlyPaint {
  Vec3 colour{-1};
  glm::dvec2 uv{0};
  double texture = 0;
  std::vector<double> texcoords{};

  void take(const PlyProperty& property, double value) {
    if (property.use <= PlyProperty::blue) {
      const double whole = property.value.width == 2 ? 65535 : 255;
      const double full = property.value.kind == PlyType::real ? 1 : whole;
      colour[property.use - PlyProperty::red] = value / (value > 2 * full ? 255 : full);
    }
    if (property.use == PlyProperty::u || property.use == PlyProperty::v) uv[property.use - PlyProperty::u] = value;
    if (property.use == PlyProperty::texture) texture = value;
    if (property.use == PlyProperty::texcoord) texcoords.push_back(value);
  }

  [[nodiscard]] Paint::Corner at(const glm::dvec2& place) const {
    return {{static_cast<float>(place.x), static_cast<float>(1 - place.y)},
            colour.x >= 0 && colour.y >= 0 && colour.z >= 0 ? packed_colour(colour) : 0};
  }
};

class PlyReader {
 public:
  PlyReader(std::string_view bytes, Palette* palette) : rest_(bytes), palette_(palette) {}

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
    if (!textures_.empty() && !has_uvs_)
      palette_->warn("it has a texture but no places in it, so it is drawn without; export it with its UVs");

    if (!is_painted()) return std::move(polygons_).triangulated(0);
    return std::move(polygons_).triangulated(0, std::bind_front(&PlyReader::paint_triangle, this));
  }

 private:
  [[nodiscard]] bool is_painted() const { return has_colours_ || (has_uvs_ && !textures_.empty()); }

  void paint_triangle(std::size_t face, const std::array<Polygons::Corner, 3>& corners) {
    const auto [texture, own_uvs] = face_textures_[face];
    const int image = has_uvs_ && texture >= 0 ? palette_->image_in_file(textures_[texture]) : -1;
    std::array<Paint::Corner, 3> painted{};
    for (std::size_t k = 0; k < 3; ++k) {
      const Paint::Corner& of_face = corner_paint_[corners.at(k).number];
      const Paint::Corner& of_vertex = vertex_paint_[corners.at(k).vertex];
      const unsigned colour = of_vertex.colour != 0 ? of_vertex.colour : of_face.colour;
      painted.at(k) = {own_uvs ? of_face.uv : of_vertex.uv, image >= 0 ? 0 : colour};
    }
    palette_->add_triangle(painted, image);
  }

  /// For the faces that a record has just added.
  void keep_face_paint(const PlyPaint& paint) {
    const std::size_t count = polygons_.corner_count() - corner_paint_.size();
    const bool own_uvs = paint.texcoords.size() == 2 * count;
    for (std::size_t k = 0; k < count; ++k)
      corner_paint_.push_back(
          paint.at(own_uvs ? glm::dvec2(paint.texcoords[2 * k], paint.texcoords[2 * k + 1]) : paint.uv));
    const bool known = paint.texture >= 0 && paint.texture < static_cast<double>(textures_.size());
    face_textures_.resize(polygons_.face_count(), {known ? static_cast<int>(paint.texture) : -1, own_uvs});
  }

  void read_header() {
    for (std::string_view kind; kind != "end_header";) {
      if (rest_.empty()) refuse_cut_off("its header does not end");
      take_line();
      kind = next_word(line_);
      const std::string_view what = next_word(line_);
      if (kind == "format") text_ = what == "ascii";
      if (kind == "format") big_endian_ = what == "binary_big_endian";
      if (kind == "comment" && palette_ != nullptr && base::lower_case(what) == "texturefile")
        textures_.emplace_back(trimmed(line_.substr(0, line_.find('\r'))));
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
    if (palette_ != nullptr && property.use == PlyProperty::nothing &&
        (element.name == "vertex" || element.name == "face"))
      property.use = paint_named(name);
    has_colours_ = has_colours_ || property.use == PlyProperty::red;
    has_uvs_ = has_uvs_ || property.use == PlyProperty::u || property.use == PlyProperty::texcoord;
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

  /// With `needed`, text that is no number is refused.
  double take_number(const PlyType& type, bool needed = true) {
    const std::string_view piece = take(type);
    if (text_) return needed ? coordinate_in(piece, number_) : number_in(piece).value_or(0);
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
    PlyPaint paint;
    corners_.clear();
    for (const PlyProperty& property : element.properties) {
      for (long long left = property.length.width > 0 ? take_index(property.length) : 1; left > 0; --left) {
        if (property.use == PlyProperty::nothing) {
          take(property.value);
        } else if (property.use > PlyProperty::nothing) {
          paint.take(property, take_number(property.value, false));
        } else if (property.use == PlyProperty::corners) {
          corners_.push_back(take_index(property.value));
        } else {
          vertex[property.use] = take_number(property.value);
        }
      }
    }
    if (element.name == "vertex") polygons_.add_vertex(vertex);
    element.name == "tristrips" ? add_strips() : polygons_.add_face(corners_);
    if (!is_painted()) return;
    element.name == "vertex" ? vertex_paint_.push_back(paint.at(paint.uv)) : keep_face_paint(paint);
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
  Palette* palette_;
  bool has_colours_ = false, has_uvs_ = false;
  std::vector<std::string> textures_;
  std::vector<Paint::Corner> vertex_paint_, corner_paint_;
  std::vector<std::pair<int, bool>> face_textures_;  // its number or -1, and whether the face has places of its own
};

}  // namespace

Triangles read_ply(std::string bytes, Palette* palette) {
  if (bytes.substr(0, bytes.find("end_header")).find("format binary") == std::string::npos) tidy_text(bytes);
  if (base::lower_case(bytes.substr(0, 3)) != "ply")
    throw InputError("it does not start with \"ply\"; see whether its extension is right");
  return PlyReader(bytes, palette).read();
}

}  // namespace clatter::shapes
