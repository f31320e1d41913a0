// Reads the vertices and faces of an OBJ file. A fault in a material or a texture is no reason to refuse a shape.
#include <fmt/format.h>

#include "clatter/errors.hpp"
#include "shapes/mesh_formats.hpp"

namespace clatter::shapes {
namespace {

class ObjReader {
 public:
  explicit ObjReader(std::string_view text) : rest_(text) {}

  Triangles read() && {
    while (!rest_.empty()) {
      std::string_view line = take_line();
      const std::string_view kind = next_word(line);
      if (kind != "v" && kind != "f") continue;
      take_words(line);
      if (words_.size() < 3 && rest_.empty()) refuse_cut_off(fmt::format("its last line, {}, is incomplete", number_));
      if (words_.size() < 3)
        throw InputError(fmt::format("line {}: a {} needs three numbers; correct it, or export the mesh again", number_,
                                     kind == "v" ? "vertex" : "face"));
      kind == "v" ? add_vertex() : add_face();
    }
    return std::move(polygons_).triangulated(1);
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
    polygons_.add_vertex(vertex);
  }

  void add_face() {
    corners_.clear();
    for (const std::string_view word : words_) {
      const long long index = index_in(word.substr(0, word.find('/')), number_);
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
};

}  // namespace

Triangles read_obj(std::string bytes) {
  tidy_text(bytes);
  return ObjReader(bytes).read();
}

}  // namespace clatter::shapes
