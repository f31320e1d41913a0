// Reads the vertices, faces and paint of an OBJ file. A fault in a material or a texture is no reason to refuse a
// shape.
#include <fmt/format.h>

#include "base/text.hpp"
#include "clatter/errors.hpp"
#include "kernels/core/math.hpp"
#include "shapes/mesh_formats.hpp"
#include "shapes/mtl_file.hpp"

namespace clatter::shapes {
namespace {

class ObjPaint {
 public:
  explicit ObjPaint(Palette& palette) : palette_(palette) {}

  /// Any line but a vertex or a face.
  void read(std::string_view kind, std::string_view line, std::size_t faces) {
    if (kind == "mtllib") whole_ = read_mtl(line, palette_, materials_) && whole_;
    if (kind == "usemtl") uses_[faces] = trimmed(line);
    if (kind != "vt") return;
    const double u = number_in(next_word(line)).value_or(0);
    uvs_.emplace_back(u, number_in(next_word(line)).value_or(0));
  }

  /// After x, y and z, some programs write red, green and blue: up to 1, or up to 255.
  void add_vertex(std::span<const std::string_view> words, long long number) {
    if (words.size() < 6) return;
    colours_.resize(number, glm::vec3(-1));
    colours_.emplace_back(number_in(words[3]).value_or(-1), number_in(words[4]).value_or(-1),
                          number_in(words[5]).value_or(-1));
    if (kernels::largest(colours_.back()) > 2) full_ = 255;
  }

  void add_corner(std::string_view word, std::size_t number) {
    const std::size_t slash = word.find('/');
    if (slash == std::string_view::npos) return;
    const double index = number_in(word.substr(slash + 1, word.find('/', slash + 1) - slash - 1)).value_or(0);
    uv_of_.resize(number, -1);
    uv_of_.push_back(
        static_cast<int>(std::clamp(index < 0 ? static_cast<double>(uvs_.size()) + index : index - 1, -1.0, 1e9)));
  }

  [[nodiscard]] bool has_any() const { return !colours_.empty() || !materials_.empty(); }

  /// A texture replaces the material's colour, which exporters leave at any grey.
  void add_triangle(std::size_t face, const std::array<Polygons::Corner, 3>& corners) {
    const ObjMaterial& material = material_of(face);
    int image = material.texture.empty() ? -1 : palette_.image_in_file(material.texture);
    std::array<Paint::Corner, 3> painted{};
    for (std::size_t k = 0; image >= 0 && k < 3; ++k) {
      const int index = corners.at(k).number < uv_of_.size() ? uv_of_[corners.at(k).number] : -1;
      if (index < 0 || index >= std::ssize(uvs_)) {
        palette_.warn(
            "some faces have a texture but no place in it, so they are drawn without; export it with its UVs");
        image = -1;
      } else {
        const glm::vec2 uv = Vec2(uvs_[index]) * material.scale + material.offset;
        painted.at(k).uv = {uv.x, 1 - uv.y};
      }
    }
    for (std::size_t k = 0; image < 0 && k < 3; ++k) {
      const std::size_t vertex = corners.at(k).vertex;
      const bool own = vertex < colours_.size() && kernels::smallest(colours_[vertex]) >= 0;
      painted.at(k).colour = own ? packed_colour(colours_[vertex] / full_) : material.colour;
    }
    palette_.add_triangle(painted, image);
  }

 private:
  using Vec2 = glm::dvec2;

  /// Faces before any "usemtl" take the file's material, if it has just one.
  const ObjMaterial& material_of(std::size_t face) {
    const auto next = uses_.upper_bound(face);
    if (next == uses_.begin()) return materials_.size() == 1 && uses_.empty() ? materials_.begin()->second : none_;
    const std::string& name = std::prev(next)->second;
    if (const auto found = materials_.find(name); found != materials_.end()) return found->second;
    if (whole_ && !materials_.empty())
      palette_.warn("its material " + base::quoted(name) + " is not in its material file; export both again");
    return none_;
  }

  Palette& palette_;
  std::map<std::string, ObjMaterial> materials_;
  ObjMaterial none_;
  bool whole_ = true;
  std::map<std::size_t, std::string> uses_;  // by their first face
  std::vector<glm::vec2> uvs_;
  std::vector<int> uv_of_;          // by corner
  std::vector<glm::vec3> colours_;  // by vertex
  float full_ = 1;
};

class ObjReader {
 public:
  ObjReader(std::string_view text, Palette* palette) : rest_(text) {
    if (palette != nullptr) paint_.emplace(*palette);
  }

  Triangles read() && {
    while (!rest_.empty()) {
      std::string_view line = take_line();
      const std::string_view kind = next_word(line);
      if (paint_) paint_->read(kind, line, polygons_.face_count());
      if (kind != "v" && kind != "f") continue;
      take_words(line);
      if (words_.size() < 3 && rest_.empty()) refuse_cut_off(fmt::format("its last line, {}, is incomplete", number_));
      if (words_.size() < 3)
        throw InputError(fmt::format("line {}: a {} needs three numbers; correct it, or export the mesh again", number_,
                                     kind == "v" ? "vertex" : "face"));
      kind == "v" ? add_vertex() : add_face();
    }
    Polygons::Visit visit;
    if (paint_ && paint_->has_any()) visit = std::bind_front(&ObjPaint::add_triangle, &*paint_);
    return std::move(polygons_).triangulated(1, visit);
  }

 private:
  /// Without its comment.
  std::string_view take_line() {
    ++number_;
    const std::string_view line = next_line(rest_);
    return line.substr(0, line.find('#'));
  }

  /// A backslash at the end goes on to the next line. In a comment or a name it is only part of a Windows path.
  void take_words(std::string_view line) {
    for (words_.clear();; line = take_line()) {
      line = line.substr(0, line.find_last_not_of(" \t") + 1);
      const bool goes_on = line.ends_with('\\');
      if (goes_on) line.remove_suffix(1);
      for (std::string_view word; !(word = next_word(line)).empty();) words_.push_back(word);
      if (!goes_on) return;
    }
  }

  void add_vertex() {
    Vec3 vertex;
    for (int k = 0; k < 3; ++k) vertex[k] = coordinate_in(words_[k], number_);
    if (paint_) paint_->add_vertex(words_, polygons_.vertex_count());
    polygons_.add_vertex(vertex);
  }

  void add_face() {
    corners_.clear();
    for (const std::string_view word : words_) {
      const long long index = index_in(word.substr(0, word.find('/')), number_);
      if (paint_) paint_->add_corner(word, polygons_.corner_count() + corners_.size());
      corners_.push_back(index < 0 ? polygons_.vertex_count() + index : index - 1);
      if (corners_.back() < 0)
        throw InputError(
            fmt::format("line {}: there is no vertex {}; they are counted from 1, or back from -1", number_, index));
    }
    polygons_.add_face(corners_);
  }

  std::string_view rest_;
  std::size_t number_ = 0;  // of the line
  std::vector<std::string_view> words_;
  std::vector<long long> corners_;
  Polygons polygons_;
  std::optional<ObjPaint> paint_;
};

}  // namespace

Triangles read_obj(std::string bytes, Palette* palette) {
  tidy_text(bytes);
  return ObjReader(bytes, palette).read();
}

}  // namespace clatter::shapes
