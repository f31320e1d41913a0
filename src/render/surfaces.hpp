// The triangles of meshes and other shapes, in graphics buffers.
#pragma once

#include <map>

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
  struct Batch {
    const GlObject* triangles;
    int vertices, first_body, bodies, first_grain;
    bool sheet;
  };

  std::map<std::shared_ptr<const std::vector<Vertex>>, GlObject> buffers_;
  std::vector<Batch> batches_;
  GlObject bodies_ = make_buffer();
  GlObject layout_ = make_vertex_array();
};

}  // namespace clatter::render
