#include "render/surfaces.hpp"

namespace clatter::render {

void Surfaces::capture(const World& world) {
  decltype(buffers_) kept;
  std::vector<int> bodies;
  batches_.clear();
  for (const DrawnShape& shape : drawn_shapes(world)) {
    kept.insert(buffers_.extract(shape.vertices));
    if (!kept.contains(shape.vertices)) {
      const GlObject& buffer = kept.emplace(shape.vertices, make_buffer()).first->second;
      glNamedBufferData(*buffer, static_cast<GLsizeiptr>(std::span(*shape.vertices).size_bytes()),
                        shape.vertices->data(), GL_STATIC_DRAW);
    }
    batches_.push_back({&kept.at(shape.vertices), static_cast<int>(shape.vertices->size()),
                        static_cast<int>(bodies.size()), static_cast<int>(shape.bodies.size()), shape.first_grain,
                        shape.sheet});
    bodies.insert(bodies.end(), shape.bodies.begin(), shape.bodies.end());
  }
  buffers_ = std::move(kept);
  if (bodies.empty()) return;
  glNamedBufferData(*bodies_, static_cast<GLsizeiptr>(std::span(bodies).size_bytes()), bodies.data(), GL_STREAM_DRAW);
  glVertexArrayAttribFormat(*layout_, 0, 3, GL_FLOAT, GL_FALSE, offsetof(Vertex, position));
  glVertexArrayAttribFormat(*layout_, 1, 3, GL_FLOAT, GL_FALSE, offsetof(Vertex, normal));
  glVertexArrayAttribIFormat(*layout_, 2, 4, GL_INT, offsetof(Vertex, grains));
  glVertexArrayAttribFormat(*layout_, 3, 4, GL_FLOAT, GL_FALSE, offsetof(Vertex, weights));
  for (GLuint attribute = 0; attribute < 4; ++attribute) {
    glEnableVertexArrayAttrib(*layout_, attribute);
    glVertexArrayAttribBinding(*layout_, attribute, 0);
  }
}

void Surfaces::draw(bool sheets) const {
  if (batches_.empty()) return;
  glBindVertexArray(*layout_);
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 2, *bodies_);
  if (sheets) glDisable(GL_CULL_FACE);
  for (const Batch& batch : batches_) {
    if (batch.sheet != sheets) continue;
    glVertexArrayVertexBuffer(*layout_, 0, **batch.triangles, 0, sizeof(Vertex));
    glUniform1i(3, batch.first_body);
    glUniform1i(4, batch.first_grain);
    glDrawArraysInstanced(GL_TRIANGLES, 0, batch.vertices, batch.bodies);
  }
  glEnable(GL_CULL_FACE);
}

}  // namespace clatter::render
