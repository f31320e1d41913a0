#include "render/surfaces.hpp"

namespace clatter::render {

namespace {

template <class T>
void fill(const GlObject& buffer, const std::vector<T>& values) {
  glNamedBufferData(*buffer, static_cast<GLsizeiptr>(std::span(values).size_bytes()), values.data(), GL_STATIC_DRAW);
}

}  // namespace

Surfaces::Uploaded::Uploaded(const DrawnShape& shape) {
  fill(triangles, *shape.vertices);
  if (!shape.paint) return;
  std::vector<unsigned> all;
  for (const Paint::Coat& coat : shape.paint->coats) {
    coats.push_back({coat.image ? std::optional(make_texture(*coat.image)) : std::nullopt, all.size(),
                     static_cast<int>(coat.corners.size())});
    all.insert(all.end(), coat.corners.begin(), coat.corners.end());
  }
  fill(tints, shape.paint->corners);
  fill(indices, all);
}

void Surfaces::capture(const World& world) {
  decltype(buffers_) kept;
  std::vector<int> bodies;
  batches_.clear();
  for (const DrawnShape& shape : drawn_shapes(world)) {
    kept.insert(buffers_.extract(shape.vertices));
    batches_.push_back({&kept.try_emplace(shape.vertices, shape).first->second,
                        static_cast<int>(shape.vertices->size()), static_cast<int>(bodies.size()),
                        static_cast<int>(shape.bodies.size()), shape.first_grain, shape.sheet});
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
  glVertexArrayAttribFormat(*layout_, 4, 2, GL_FLOAT, GL_FALSE, offsetof(Paint::Corner, uv));
  glVertexArrayAttribFormat(*layout_, 5, 4, GL_UNSIGNED_BYTE, GL_TRUE, offsetof(Paint::Corner, colour));
  for (const GLuint attribute : {4, 5}) glVertexArrayAttribBinding(*layout_, attribute, 1);
}

void Surfaces::draw(bool sheets) const {
  if (batches_.empty()) return;
  glBindVertexArray(*layout_);
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 2, *bodies_);
  if (sheets) glDisable(GL_CULL_FACE);
  for (const Batch& batch : batches_) {
    if (batch.sheet != sheets) continue;
    glVertexArrayVertexBuffer(*layout_, 0, *batch.shape->triangles, 0, sizeof(Vertex));
    glUniform1i(3, batch.first_body);
    glUniform1i(4, batch.first_grain);
    const std::vector<Coat>& coats = batch.shape->coats;
    for (const GLuint attribute : {4, 5})
      (coats.empty() ? glDisableVertexArrayAttrib : glEnableVertexArrayAttrib)(*layout_, attribute);
    if (coats.empty()) {
      glDrawArraysInstanced(GL_TRIANGLES, 0, batch.vertices, batch.bodies);
      continue;
    }
    glVertexArrayVertexBuffer(*layout_, 1, *batch.shape->tints, 0, sizeof(Paint::Corner));
    glVertexArrayElementBuffer(*layout_, *batch.shape->indices);
    for (const Coat& coat : coats) {
      glUniform1i(6, coat.texture ? 2 : 1);
      glBindTextureUnit(1, coat.texture ? **coat.texture : 0);
      // NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes an offset as a pointer
      const auto* const start = reinterpret_cast<const void*>(coat.first * sizeof(unsigned));
      glDrawElementsInstanced(GL_TRIANGLES, coat.count, GL_UNSIGNED_INT, start, batch.bodies);
    }
    glUniform1i(6, 0);
  }
  glEnable(GL_CULL_FACE);
}

}  // namespace clatter::render
