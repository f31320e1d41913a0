// The triangles of meshes and other shapes, in graphics buffers.
#pragma once

#include <map>
#include <optional>

#include "clatter/drawing.hpp"
#include "render/gl.hpp"

namespace clatter::render {

class Surfaces {
 public:
  /// Uploads the shapes that are new, and lets go of those that have gone.
  void capture(const World& world);
  /// With the body program in use. Sheets are seen from both sides.
  void draw(bool sheets) const;

 private:
  /// A Paint::Coat. `first` is its place among the indices.
  struct Coat {
    std::optional<GlObject> texture;
    std::size_t first;
    int count;
  };
  struct Uploaded {
    explicit Uploaded(const DrawnShape& shape);
    GlObject triangles = make_buffer(), tints = make_buffer(), indices = make_buffer();
    std::vector<Coat> coats;  // none if it has no paint
  };
  struct Batch {
    const Uploaded* shape;
    int vertices, first_body, bodies, first_grain;
    bool sheet;
  };

  std::map<std::shared_ptr<const std::vector<Vertex>>, Uploaded> buffers_;
  std::vector<Batch> batches_;
  GlObject bodies_ = make_buffer();
  GlObject layout_ = make_vertex_array();
};

}  // namespace clatter::render
