// OpenGL objects that free themselves. All need a current 4.5 core context.
#pragma once

#include <glad/gl.h>

#include <glm/vec2.hpp>
#include <glm/vec4.hpp>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "render/picture.hpp"

namespace clatter::render {

/// Loads the functions of the current context. Throws if it is older than 4.5.
void load_gl(GLADloadfunc loader);
inline constexpr const char* gl_remedy =
    "update the graphics driver, or install Mesa (libgl1-mesa-dri) and set LIBGL_ALWAYS_SOFTWARE=1";
std::string renderer_name();

class GlObject {
 public:
  GlObject(GLuint name, void (*destroy)(GLuint)) : name_(name), destroy_(destroy) {}
  GlObject(const GlObject&) = delete;
  GlObject(GlObject&& other) noexcept : name_(std::exchange(other.name_, 0)), destroy_(other.destroy_) {}
  GlObject& operator=(const GlObject&) = delete;
  GlObject& operator=(GlObject&&) = delete;
  ~GlObject() { destroy_(name_); }

  GLuint operator*() const { return name_; }

 private:
  GLuint name_;
  void (*destroy_)(GLuint);
};

GlObject make_buffer();
GlObject make_vertex_array();
/// From two files of shaders/.
GlObject make_program(std::string_view vertex, std::string_view fragment);

/// A picture to draw into, with as many of `samples` as the driver has.
class Canvas {
 public:
  Canvas(const glm::ivec2& size, int samples);

  [[nodiscard]] glm::ivec2 size() const { return size_; }
  void bind() const;
  /// Copies it to the window, stretched to `size`.
  void show(const glm::ivec2& size) const;
  [[nodiscard]] Picture read() const;

 private:
  void resolve() const;

  glm::ivec2 size_;
  GlObject colour_, depth_, drawn_, plain_colour_, plain_;
};

/// What each pixel shows, from the top row down.
struct Labels {
  std::vector<glm::vec4> surfaces;  // the normal, and the depth
  std::vector<int> ids;
};

class LabelCanvas {
 public:
  explicit LabelCanvas(const glm::ivec2& size);
  [[nodiscard]] glm::ivec2 size() const { return size_; }
  /// It clears it too.
  void bind() const;
  [[nodiscard]] Labels read() const;

 private:
  glm::ivec2 size_;
  GlObject surfaces_, ids_, depth_, drawn_;
};

/// Of a PNG or JPEG file. Throws InputError if it cannot be decoded.
GlObject make_texture(std::string_view image);

class ShadowMap {
 public:
  explicit ShadowMap(int size);

  [[nodiscard]] int size() const { return size_; }
  void bind_for_drawing() const;
  void bind_for_reading() const;

 private:
  int size_;
  GlObject texture_, framebuffer_;
};

}  // namespace clatter::render
